"""The shorter answers that a sentence states."""

import re
from collections.abc import Iterator

from madcap_tui.rules.canonical.negation import NEGATION
from madcap_tui.rules.canonical.tokens import UNIT, in_figures

# With one of these, a sentence may mention an answer without giving it.
QUALIFIER = re.compile(
    r"""\b(?:or|but|if|unless|than|(?:al)?though|however|while|whereas|either|versus|vs|maybe|perhaps|might
      |may(?!\ \d)|could|would|possibl[ey]|depend\w*|wors[et]|inferior|loser|alternative|opposite|other
      |formerly|previously|avoid\w*|except|instead|(?<!the\ )only|rather|until|provided|assuming
      |(?:as|so)\ long\ as)\b|\?|지만|또는|경우|[다라으]면""",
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
    rf"(?P<before>(?:\D* )?)(?P<number>[-$€£₩¥]{{0,2}}\.?\d[\d,./]*(?<![,./]))(?P<unit> ?{UNIT}s?(?![a-z]))?"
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


def gists_of(text: str) -> Iterator[str]:
    if QUALIFIER.search(text):
        return
    for pattern in (_SHORTENED, _ABBREVIATED):
        if found := pattern.fullmatch(text):
            yield captured(found)
    if _SENTENCE_END.search(text) or NEGATION.search(text):
        return
    if count := _COUNT.fullmatch(in_figures(text)):
        yield from _counts(**count.groupdict(""))
    if _STATEMENT.search(text):  # "Kubernetes on AWS" does not answer "AWS".
        yield from [text[lead_in.end() :] for lead_in in _LEAD_IN.finditer(text)][-4:]
    if subject := _SUBJECT.match(text):
        yield subject[1]


def _counts(before: str, number: str, unit: str, noun: str, rate: str) -> list[str]:
    if _MODIFIER.search(before + noun):
        return []
    # 5 km per hour is not 5 km.
    return [number + unit + noun + rate, number if rate and unit != "%" else number + unit]


def captured(match: re.Match[str]) -> str:
    return "".join(filter(None, match.groups()))
