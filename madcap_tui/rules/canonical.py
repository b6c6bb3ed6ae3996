"""Whether two short answers are the same, as far as that can be told without a model.

A false match manufactures consensus and a missed one costs a call, so whatever is in doubt stays apart.
"""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from madcap_tui.rules.drift import units
from madcap_tui.rules.drift.negative_words import NEGATION, NEGATIVE_SENSE
from madcap_tui.rules.drift.quantities import one_of, quantities_in
from madcap_tui.rules.drift.vocabulary import idea_of
from madcap_tui.rules.words import NOT, stems, word_set


class Amount(NamedTuple):
    value: Fraction | str
    """A string for what is not a quantity, such as version 3.10."""
    dimension: str = ""
    face: Fraction | None = None
    """The number as written, before its unit was converted."""

    def agrees_with(self, other: "Amount") -> bool:
        """A unit may be left unsaid."""
        if bool(self.dimension) == bool(other.dimension):
            return self[:2] == other[:2]
        return self.face is not None and self.face == other.face


@dataclass(frozen=True)
class Form:
    text: str
    tokens: tuple[str | Amount, ...]
    """Equal for all ways to write one answer."""
    gists: frozenset[str] = frozenset()
    """The shorter answers that this one states: "Paris" for "The capital is Paris"."""
    amounts: tuple[Amount, ...] = ()
    literals: tuple[str, ...] = ()
    negations: int = 0
    denied: frozenset[str] = frozenset()
    """The word after each negation."""
    affirmed: frozenset[str] = frozenset()
    choice: str = ""
    """An option's letter, "yes" or "no"."""
    bare: bool = False
    """Whether the choice is all there is."""

    @property
    def key(self) -> tuple[object, ...]:
        return tuple(token[:2] if isinstance(token, Amount) else token for token in self.tokens)


def same_answer(one: str, other: str) -> bool:
    first, second = form_of(one), form_of(other)
    return not contradict(first, second) and (_states(first, second) or _states(second, first))


def contradict(one: Form, other: Form) -> bool:
    """Whether two answers differ in a choice, a literal, a number or a negation."""
    if one.text == other.text:
        return False
    if one.literals and other.literals and one.literals != other.literals:
        return True
    if one.choice and other.choice:
        if one.choice != other.choice:
            return True
        if one.bare or other.bare:
            return one.choice in _POLAR.values() and one.amounts != other.amounts
    elif "no" in (one.choice, other.choice):
        return not _same_amounts(one, other) or not (other if one.choice else one).negations
    if one.denied & other.affirmed and other.denied & one.affirmed:  # "X, not Y" and "Y, not X"
        return True
    return one.negations != other.negations or not _same_amounts(one, other)


def _same_amounts(one: Form, other: Form) -> bool:
    return len(one.amounts) == len(other.amounts) and all(map(Amount.agrees_with, one.amounts, other.amounts))


def _states(long: Form, short: Form) -> bool:
    readings = [long, *map(form_of, long.gists)]
    is_plain_number = short.tokens == short.amounts and [amount.dimension for amount in short.amounts] == [""]
    return any(
        form.text == short.text or form.key == short.key or (is_plain_number and form.tokens == form.amounts)
        for form in readings
    )


# Wrappers and literals

_LONGEST = 600
"""A longer text is no short answer: it matches only itself, word for word."""

_WRAPPER = re.compile(
    r"""
      (?:(?:so|thus|therefore),?\ )?(?:(?:the|my)\ )?(?:(?:final|correct|right)\ )?answer(?:\ is\b:?|\ ?:)(.+)
    | (?:the|this)\ (?:study|paper|analysis|data)\ (?:reports|reported|shows|showed|finds|found)\ (.+)
    | (?:정답|답)(?:은\ |\ ?:)(.+) | (.+?)\ ?입니다\.? | \*\*([^*]+)\*\*\.? | \*\*([\w ]+:)\*\*(.+)
    | \$\$([^$]+)\$\$\.? | \$([^$]+)\$\.? | \\[(\[]((?:(?!\\[(\[]).)+)\\[)\]]\.?
    """,
    re.IGNORECASE | re.VERBOSE | re.DOTALL,
)
_QUOTED = r"""```(?:\w*\n)?([\s\S]*?)\n?```|`([^`]+)`|"([^"]*)"|“([^“”]*)”|'((?:[^']|(?<=\w)'(?=\w))*)'"""
_WHOLLY_QUOTED = re.compile(rf"(?:{_QUOTED})\.?")
_COLLECTION = re.compile(r"(?:\[.*\]|\{.*\}|\([^()]*,.*\))\.?", re.DOTALL)
_LAYOUT = re.compile(r"""\s*([\[\]{}(),:])\s*|'((?:[^'\\]|\\.)*)'|"((?:[^"\\]|\\.)*)\"""")
_CODE_WORD = re.compile(
    r"""_\w | \w\w\( | \w\[ | [=!]= | -> | :: | && | \|\| | \\ | ^[a-z]{2,}\.[a-z]{2} | ^[a-z]{2,}[A-Z]
      | ^--\w | ^[.~]*/[a-zA-Z] | ^\.\w*[a-z] | ^[<@#$][a-zA-Z]""",
    re.VERBOSE,
)
# Spacing, case or punctuation that no prose has: a program's output, given without its quotes.
_NOT_PROSE = re.compile(
    r"""\t | \n\s | \s\n | \ {3} | [{}] | [()]{3} | \ -[a-zA-Z]+(?:\ |$) | [a-zA-Z][,;?!][a-zA-Z]
      | [a-z][A-Z]{2,}[a-z] | [A-Z]{2}[a-z]{2} | (?:[a-z][A-Z][a-z]*){2} | (?:\b[a-zA-Z]\ +){4} | ^[\W_]*$""",
    re.VERBOSE,
)
_INNER_QUOTE = re.compile(rf"(?<!\w)(?:{_QUOTED})(?!\w)")


@lru_cache(maxsize=2048)
def form_of(answer: str) -> Form:
    text = answer.strip()
    if len(text) > _LONGEST:
        return replace(_prose(text), tokens=tuple(text.split()))
    while wrapped := _WRAPPER.fullmatch(text):
        text = _captured(wrapped).strip()
    if quoted := _WHOLLY_QUOTED.fullmatch(text):
        return _literal(_captured(quoted))
    if _COLLECTION.fullmatch(text):
        return _literal(text)
    plain = _plain(text)
    code = tuple(word.rstrip(".,") for word in plain.split() if _CODE_WORD.search(word))
    quotes = tuple(map(_captured, _INNER_QUOTE.finditer(text)))
    form = replace(_choice(plain) or _prose(plain), text=text, literals=quotes or code)
    if code or _NOT_PROSE.search(plain):
        return replace(form, tokens=(re.sub(r"(?<=[\w)])\.$", "", plain),))
    return replace(form, gists=form.gists | frozenset(_gists(plain)))


def _captured(match: re.Match[str]) -> str:
    return "".join(filter(None, match.groups()))


def _literal(text: str) -> Form:
    if _COLLECTION.fullmatch(text):
        text = _LAYOUT.sub(lambda part: part[1] or repr(_captured(part)), text.rstrip("."))
    form = _choice(plain := _plain(text)) or _prose(plain)
    return replace(form, text=text, tokens=("`", text), literals=(text,), gists=frozenset())


# Notation

_ARGUMENT = r"\{([^{}]*)\}"
_REWRITES = {
    r"\{,\}": ",",
    r"\\(?:left|right)\b|\\[,!;]|\\(?=[%$ ])": "",
    r"\^\{?\\circ\}?": "°",
    r"\\(?:cdot|times)(?![a-z])|(?<=\d) ?[×·] ?(?=\d)": "*",
    r"\\pi(?![a-z])|(?<=[\d*])pi\b": "π",
    rf"\\(?:boxed|text|textbf|mathrm|mathbf){_ARGUMENT}": r"\1",
    rf"(?<=\d)\\[dt]?frac{_ARGUMENT}{_ARGUMENT}": r" (\1)/(\2)",
    rf"\\[dt]?frac{_ARGUMENT}{_ARGUMENT}": r"(\1)/(\2)",
    rf"\\sqrt{_ARGUMENT}|sqrt\(([^()]*)\)": r"√(\1\2)",
    rf"\^{_ARGUMENT}": r"^(\1)",
    r"(?<=[√^/])\((-?\d+|[a-zπ])\)(?!\.?\d)": r"\1",
    r"(?<![\w√^)/])\((-?\d*√?(?:\d+|[a-zπ]))\)(?=/)": r"\1",
    r" ?\* ?(?=[√π])": "",
}
_SUPERSCRIPT = re.compile("[⁻⁰¹²³⁴-⁹]+")
_SIGNS = str.maketrans({"−": "-", "–": "-", "⁄": "/", "’": "'", "÷": "/", "≤": "<=", "≥": ">="})


def _plain(text: str) -> str:
    """Without LaTeX or typography."""
    # Normalising alone would turn 2² into 22 and 1½ into 11/2.
    text = re.sub("(?=[¼-¾⅐-⅞])", " ", _SUPERSCRIPT.sub(r"^\g<0>", text))
    text = unicodedata.normalize("NFKC", text).translate(_SIGNS)
    for _ in range(4):  # Commands nest, though hardly deeper than this.
        for pattern, replacement in _REWRITES.items():
            text = re.sub(pattern, replacement, text)
    return text.strip()


# Numbers


_TIMES = one_of(word for word in units.MULTIPLIERS if word.isascii() and word not in ("m", "b"))
_EASTERN_TIMES = one_of(word for word in units.MULTIPLIERS if not word.isascii())
_SMALL = one_of(units.ENGLISH_NUMBERS)
_FIGURES = r"\d[\d,]{0,11}(?:\.\d{1,6})?"
_SPELLED = re.compile(
    rf"""
      (?<![\w.,])(?:{_FIGURES}{_EASTERN_TIMES}{{1,3}}(?:\ ?(?=\d))?){{1,4}}(?:{_FIGURES})?
    | (?<![\w.,]){_FIGURES}(?:\ ?{_TIMES}(?<!(?-i:\ K))|(?-i:M))\b | (?<=[$€£]){_FIGURES}[mb]\b
    | \b(?!one\ of\b)(?<!the\ )(?<!no\ )(?:{_SMALL}|a(?=\ {_TIMES}\b))
      (?:[ -]{_TIMES}(?:\ (?:and\ )?{_SMALL})?|(?<=ty)[ -]{_SMALL}|\ and\ a\ half){{0,6}}\b
    | \b{one_of(units.KOREAN_NUMBERS)}{{1,2}}(?=\ (?:{units.KOREAN_COUNTERS})) | ^(?:하나|둘|셋|넷)$
    | \b(?:[일이삼사오육칠팔구]?[십백천만억]){{1,4}}[일이삼사오육칠팔구]?
      (?=$|\ (?:[원년]|{units.KOREAN_COUNTERS}))
    """,
    re.IGNORECASE | re.VERBOSE,
)
_UNITS = units.UNITS | {"m": units.UNITS["metre"]}
_UNIT = one_of(_UNITS.keys() - {"x"})  # 2x is as often algebra.
# A label is compared as written: a date, a version, or a number too large to compute.
_TOKEN = re.compile(
    rf"""
      (?P<label>\d+(?:\.\d+){{2,}} | \d+(?:[/:-]\d+){{2,}} | (?<![\d.])0\d+(?![.\d]) | \d[\d.]{{39,}}
        | \d[\d.]{{0,39}}e[+-]?\d{{3,}} | (?<=[a-z]{{2}})(?<!is|as|of|at|to)\ \d+\.\d0(?=[.,]?$))
    | (?P<sign>(?<![\w)])(?<![\d)]\ )[-+])? (?P<currency>[$€£₩¥]\ ?)? (?P<minus>(?<=[$€£₩¥])-)?
      (?P<number>(?<![\^√/])(?:\d{{1,9}}\ )?\d{{1,15}}\ ?/\ ?[1-9]\d{{0,14}}(?![\d^/!]|[.,]\d)
        | (?:[1-9]\d{{0,2}}(?:,\d{{3}}){{1,12}}(?!\d) | \d{{1,39}} | (?<![\w.])(?=\.\d))
          (?:\.\d{{1,39}})? (?:e[+-]?\d\d?)? (?<=\d)(?!\d))
      (?:[ -]?(?P<unit>{_UNIT}(?:(?<=[a-z]{{2}})s)?|(?-i:[mM][A-Z][a-z]?))(?![a-z]))?
    | [^\W\d_](?:[^\W\d_]|[\u0300-\u036f\u0900-\u0e7f])*(?:\+\+|\#)?
    | (?<![a-z]{{2}})-(?![a-z]{{2}}) | (?<!\w)-(?=\w) | -$
    | (?<=[\d)])! | (?<=\d):(?=\d) | [^\w\s.,;:!?'"“”‘`—。-]
    """,
    re.IGNORECASE | re.VERBOSE,
)
# The table of units is blind to case, and lenient where an answer cannot be: Mb is not MB, nor a mile mph.
_UNCONVERTED = re.compile(r"[kKMGTP](?:b|iB|Bps)|M[gms]?|m[A-Z].?|(?i:mph|megabits?|gigabits?|\w+ days?)")


def _in_figures(spelled: re.Match[str]) -> str:
    # A bare Korean numeral is read as one only before a counter.
    found = quantities_in(f"{spelled[0]} 개")
    return f"{found[0].value:.15g}" if len(found) == 1 and isinstance(found[0].value, float) else spelled[0]


def _amount(match: re.Match[str]) -> Amount:
    value = sum(map(Fraction, re.sub(",| (?=/)|(?<=/) ", "", match["number"]).split()), Fraction())
    if "-" in (match["sign"], match["minus"]):
        value = -value
    written = [spelling.strip() for spelling in (match["currency"], match["unit"]) if spelling]
    if not written:
        return Amount(value, face=value)
    scales = {_UNITS.get(unit.lower()) or _UNITS.get(unit.lower()[:-1]) for unit in written}
    if len(scales) > 1 or not (scale := scales.pop()) or _UNCONVERTED.fullmatch(written[-1]):
        return Amount(value, " ".join(written), value)
    if scale[0].dimension == "percent":
        return Amount(value / 100, "percent", value / 100)
    if len(scale) > 1:  # A month is only roughly 30 days.
        return Amount(value, str(scale), value)
    return Amount(value * Fraction(str(scale[0].factor)), scale[0].dimension, value)


# Words

_POLAR = dict.fromkeys(word_set("yes true 예 네 참 맞습니다 그렇습니다"), "yes") | dict.fromkeys(
    word_set("no false 아니요 아니오 아뇨 거짓 아닙니다"), "no"
)
_CHOICE = re.compile(
    rf"(?:(?P<polar>{one_of(_POLAR)})(?:[.!]*$|[,.!:;] | [-—] )"
    r"|(?P<named>(?:option|choice) )?\(?(?P<letter>[a-j])"
    r"(?:[).번]*$|[):] |(?(named)[,.]? |\. (?![a-z]\.))))(?P<rest>.*)",
    re.IGNORECASE | re.DOTALL,
)
# "A" is no article in "A over B".
_ARTICLE = re.compile(
    r"\b(?:the|an|(?:(?-i:a)|^a)(?! (?:and|or|is|over|then|to|vs|[a-z])\b)) (?=[\w$€£\"“'])", re.IGNORECASE
)
_MARKS = re.compile(r"(?<=[a-zA-Z])'(?=[a-zA-Z])|(?<![\w)])\*\*(?=\w)|(?<=\w)\*\*(?![\w(-])")
(_FALSE,) = stems("false")
_OPERATORS = frozenset("+-*/^=<>√")


def _choice(text: str) -> Form | None:
    if not (found := _CHOICE.fullmatch(text)):
        return None
    choice = _POLAR.get((found["polar"] or "").casefold()) or found["letter"].lower()
    rest = found["rest"]
    gists = [] if _QUALIFIER.search(rest) else [choice, rest] if rest and found["letter"] else [choice]
    body = _prose(rest)
    return replace(body, tokens=(choice, *body.tokens), gists=frozenset(gists), choice=choice, bare=not rest)


def _prose(text: str) -> Form:
    figures = _ARTICLE.sub("", _SPELLED.sub(_in_figures, text)).replace("&", " and ")
    tokens = [_token(match) for match in _TOKEN.finditer(_MARKS.sub("", figures))]
    is_formula = not _OPERATORS.isdisjoint(tokens)
    words = stems(text)
    denied = frozenset(word for previous, word in pairwise(words) if previous == NOT)
    return Form(
        text=text,
        tokens=tuple(t if is_formula else _folded(t) for t in tokens if is_formula or t not in ("(", ")")),
        amounts=tuple(token for token in tokens if isinstance(token, Amount)),
        negations=len(NEGATION.findall(text)) + words.count(_FALSE) + sum(not idea_of(w)[1] for w in words),
        denied=denied,
        affirmed=frozenset(words) - denied,
    )


def _token(match: re.Match[str]) -> str | Amount:
    if match["label"]:
        return Amount(match["label"].strip())
    if match["number"]:
        return _amount(match)
    return match[0] if len(match[0]) == 1 else _folded(match[0])


def _folded(token: str | Amount) -> str | Amount:
    if isinstance(token, Amount):
        return token
    return re.sub("(?<=[a-z])[\u0300-\u036f]+", "", unicodedata.normalize("NFD", token.casefold()))


# Answers inside sentences

# With one of these, a sentence may mention an answer without giving it.
_QUALIFIER = re.compile(
    r"""\b(?:or|but|if|unless|than|(?:al)?though|however|while|whereas|either|versus|vs|maybe|perhaps|might
      |may(?!\ \d)|could|would|possibl[ey]|depend\w*|wors[et]|inferior|loser|alternative|opposite|other
      |formerly|previously|avoid\w*|except|instead|(?<!the\ )only|rather|until)\b|\?|지만|또는|경우""",
    re.IGNORECASE | re.VERBOSE,
)
_STATEMENT = re.compile(r" (?:is|was|are|were|be|has|have|\w{3,}ed) |: ")
_SENTENCE_END = re.compile(r"(?<=[\w)\"”][a-z\d)\"”][.!])(?<!Mr\.|Dr\.|St\.|Jr\.|Mt\.)\s|\n|;")
# Each of these comes just before the answer that ends a sentence.
_LEAD_IN = re.compile(
    r"""
      \ (?:is|was|are|were|be|been)\ (?:\w+\ )?(?:\w+e[dn]|held|made|found|sung|won|born|built|set|shot)
      \ (?:by|in|on|at|as|for|after)\ (?=.)
    | (?<=\w)\ (?:is|was|are|were)(?=\ .) | \b(?:called|named|known\ as|referred\ to\ as)\ (?=.)
    | (?<=[\w"”]):\ (?=.)
    | \b(?:in|on|at|(?:city|town|country|state|island|county|sport|name|book|role|character)\ of
        |actor|actress|singer|author|band|artist|composer|director)\ (?=(?:the\ )?[A-Z\d])
    """,
    re.VERBOSE,
)
_SUBJECT = re.compile(
    r"(.+?) (?:(?:is|was|are|were) the|(?:has )?(?:wrote|sang|sings|play(?:s|ed)|won|holds|scored"
    r"|directed|invented|discovered|founded|composed|painted|created|designed|became)) "
)
_SHORTENED = re.compile(
    r"(?:in|on|at|about|approximately|roughly|around|exactly) (.+)|[~≈](.+)"
    r"|[a-z] ?= ?([^=]+)|(.+?) \([^()]+\)\.?",
    re.IGNORECASE,
)
_ABBREVIATED = re.compile(r"[^()]+ \(([A-Z]{2,6})\)\.?")
_COUNT = re.compile(
    rf"(?P<before>(?:\D* )?)(?P<number>[-$€£₩¥]{{0,2}}\.?\d[\d,./]*(?<![,./]))(?P<unit> ?{_UNIT}s?(?![a-z]))?"
    r"(?P<noun>[가-힣]*(?: (?!per )[^\W\d_]+){0,4})(?P<rate>(?: per |/)[a-z]{3,})?\.?",
    re.IGNORECASE,
)
# These make another number of the one beside them.
_MODIFIER = re.compile(
    r"""\b(?:over|above|after|before|least|most|up\ to|almost|nearly|more|less|fewer|under|below|too|plus
      |minus|negative|times|twice|double|half|halves|quarters?|(?:thi|four|fif|six|ten)(?:rd|th)s?|root|power
      |squared|cubed|factorial|log|ln|sin|cos|tan|pi|bce?|[ap]m|(?:dozen|hundred|thousand|\w+illion)s?|lakh
      |crore|[b-z])\b|[-+*/^=<>√π]|이상|이하|초과|미만|반""",
    re.IGNORECASE | re.VERBOSE,
)


def _gists(text: str) -> Iterator[str]:
    if _QUALIFIER.search(text):
        return
    for pattern in (_SHORTENED, _ABBREVIATED):
        if found := pattern.fullmatch(text):
            yield _captured(found)
    if _SENTENCE_END.search(text) or NEGATION.search(text):
        return
    if count := _COUNT.fullmatch(_SPELLED.sub(_in_figures, text)):
        yield from _counts(**count.groupdict(""))
    if _STATEMENT.search(text):  # "Kubernetes on AWS" does not answer "AWS".
        yield from [text[lead_in.end() :] for lead_in in _LEAD_IN.finditer(text)][-4:]
    if subject := _SUBJECT.match(text):
        yield subject[1]


def _counts(before: str, number: str, unit: str, noun: str, rate: str) -> list[str]:
    if _MODIFIER.search(before + noun) or NEGATIVE_SENSE.search(before):
        return []
    # 5 km per hour is not 5 km.
    return [number + unit + noun + rate, number if rate and unit != "%" else number + unit]
