"""Rewrites an answer's LaTeX and typographic signs, and tokenises it into words, signs and exact amounts."""

import re
import unicodedata
from fractions import Fraction

from madcap_tui.parsing.words import units
from madcap_tui.parsing.words.quantities import one_of, quantities_in
from madcap_tui.voting.equality.amounts import SPELLINGS, Amount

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
_SIGNS = str.maketrans({"−": "-", "–": "-", "⁄": "/", "’": "'", "÷": "/", "≤": "<=", "≥": ">=", "≠": "!="})

Token = str | Amount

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
# A label is compared as written: a date, a time, a version, or a number too large to compute.
_TOKEN = re.compile(
    rf"""
      (?P<label>\d+(?:\.\d+){{2,}} | \d+(?:[/:-]\d+){{2,}} | \d+:\d+ | (?<![\d.])0\d+(?![.\d])
        | \d[\d.]{{39,}} | \d[\d.]{{0,39}}e[+-]?\d{{3,}})
    | (?P<sign>(?<![\w)])(?<![\d)]\ )[-+])? (?P<currency>[$€£₩¥]\ ?)? (?P<minus>(?<=[$€£₩¥])-)?
      (?P<number>(?<![\^√/])(?:\d{{1,9}}\ )?\d{{1,15}}\ ?/\ ?[1-9]\d{{0,14}}(?![\d^/!]|[.,]\d)
        | (?:[1-9]\d{{0,2}}(?:,\d{{3}}){{1,12}}(?!\d) | \d{{1,39}} | (?<![\w.])(?=\.\d))
          (?:\.\d{{1,39}})? (?:e[+-]?\d\d?)? (?<=\d)(?!\d))
      (?:\ ?(?P<unit>{one_of(SPELLINGS)}(?:(?<=[a-z]{{2}})s)?)(?![a-z]))?
    | [^\W\d_](?:[^\W\d_]|[\u0300-\u036f\u0900-\u0e7f])* | [<>!=]= | \S
    """,
    re.IGNORECASE | re.VERBOSE,
)


def without_notation(text: str) -> str:
    # Normalising alone would turn 2² into 22 and 1½ into 11/2.
    text = re.sub("(?=[¼-¾⅐-⅞])", " ", _SUPERSCRIPT.sub(r"^\g<0>", text))
    text = unicodedata.normalize("NFKC", text).translate(_SIGNS)
    for _ in range(4):  # Commands nest, though hardly deeper than this.
        for pattern, replacement in _REWRITES.items():
            text = re.sub(pattern, replacement, text)
    return text.strip()


def tokens_in(text: str) -> tuple[Token, ...]:
    matches = _TOKEN.finditer(_SPELLED.sub(_figure, re.sub(r"(?<=\w)n't\b", " not", text)))
    return tuple(_amount(match) if match["number"] else match[0] for match in matches)


def is_figure(token: Token) -> bool:
    return isinstance(token, Amount) or token[0].isdecimal()


def _figure(spelled: re.Match[str]) -> str:
    # A bare Korean numeral is read as one only before a counter.
    found = quantities_in(f"{spelled[0]} 개")
    return f"{found[0].value:.15g}" if len(found) == 1 and isinstance(found[0].value, float) else spelled[0]


def _amount(match: re.Match[str]) -> Amount:
    value = sum(map(Fraction, re.sub(",| (?=/)|(?<=/) ", "", match["number"]).split()), Fraction())
    unit = " ".join(spelling.strip() for spelling in (match["currency"], match["unit"]) if spelling)
    return Amount(-value if "-" in (match["sign"], match["minus"]) else value, unit, match["number"])
