"""Cuts an answer into words, signs and exact amounts."""

import re
import unicodedata
from fractions import Fraction

from madcap_tui.rules.canonical.form import Amount
from madcap_tui.rules.wording import units
from madcap_tui.rules.wording.quantities import one_of, quantities_in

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
UNIT = one_of(_UNITS.keys() - {"x"})  # 2x is as often algebra.
# A label is compared as written: a date, a version, or a number too large to compute.
_TOKEN = re.compile(
    rf"""
      (?P<label>\d+(?:\.\d+){{2,}} | \d+(?:[/:-]\d+){{2,}} | (?<![\d.])0\d+(?![.\d]) | \d[\d.]{{39,}}
        | \d[\d.]{{0,39}}e[+-]?\d{{3,}} | (?<=[a-z]{{2}})(?<!is|as|of|at|to)\ \d+\.\d0(?=[.,]?$))
    | (?P<sign>(?<![\w)])(?<![\d)]\ )[-+])? (?P<currency>[$€£₩¥]\ ?)? (?P<minus>(?<=[$€£₩¥])-)?
      (?P<number>(?<![\^√/])(?:\d{{1,9}}\ )?\d{{1,15}}\ ?/\ ?[1-9]\d{{0,14}}(?![\d^/!]|[.,]\d)
        | (?:[1-9]\d{{0,2}}(?:,\d{{3}}){{1,12}}(?!\d) | \d{{1,39}} | (?<![\w.])(?=\.\d))
          (?:\.\d{{1,39}})? (?:e[+-]?\d\d?)? (?<=\d)(?!\d))
      (?:[ -]?(?P<unit>{UNIT}(?:(?<=[a-z]{{2}})s)?|(?-i:[mM][A-Z][a-z]?))(?![a-z]))?
    | [^\W\d_](?:[^\W\d_]|[\u0300-\u036f\u0900-\u0e7f])*(?:\+\+|\#)?
    | (?<![a-z]{{2}})-(?![a-z]{{2}}) | (?<!\w)-(?=\w) | -$
    | (?<=[\d)])! | (?<=\b[a-z])! | (?<=\d):(?=\d) | [^\w\s.,;:!?'"“”‘`—。-]
    """,
    re.IGNORECASE | re.VERBOSE,
)
# Only the question can tell whether 3.10 is 3.1, so that is left to a model.
_MAYBE_VERSION = re.compile(r"[1-9]\d?\.[1-4]0")
# The table of units is blind to case, and lenient where an answer cannot be: Mb is not MB, nor a mile mph.
_UNCONVERTED = re.compile(r"[kKMGTP](?:b|iB|Bps)|M[gms]?|m[A-Z].?|(?i:mph|megabits?|gigabits?|\w+ days?)")


def in_figures(text: str) -> str:
    return _SPELLED.sub(_figure, text)


def _figure(spelled: re.Match[str]) -> str:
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
    measures = [(value * Fraction(str(each.factor)), each.dimension) for each in scale]
    if len(measures) > 1:
        return Amount(value, str(scale), value, frozenset(measures))
    return Amount(*measures[0], value)


def tokens_in(text: str) -> list[str | Amount]:
    tokens = []
    for match in _TOKEN.finditer(text):
        tokens.append(_token(match))
        if _MAYBE_VERSION.fullmatch(match[0]):
            tokens.append("0")
    return tokens


def _token(match: re.Match[str]) -> str | Amount:
    if match["label"]:
        return Amount(match["label"].strip())
    if match["number"]:
        return _amount(match)
    return match[0] if len(match[0]) == 1 else folded(match[0])


def folded(token: str | Amount) -> str | Amount:
    if isinstance(token, Amount):
        return token
    return re.sub("(?<=[a-z])[\u0300-\u036f]+", "", unicodedata.normalize("NFD", token.casefold()))
