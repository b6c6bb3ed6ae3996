"""What people type in haste, and a rewrite spells out or converts."""

import math
import re
from collections.abc import Iterator

from madcap_tui.rules.drift.mentions import Name
from madcap_tui.rules.drift.statement import Side, Statement
from madcap_tui.rules.wording.quantities import Quantity
from madcap_tui.rules.wording.units import UNITS
from madcap_tui.rules.wording.words import word_set

_EXPANSIONS = {
    # Or "p99 900ms" would be read as 99,900.
    r"(?<![A-Za-z])([A-Za-z]{1,12}\d{1,3}) (?=\d{3})": r"\1, ",
    r"(?<=\d) ?k(loc|rps|qps|tps|req|msg)": r"k \1",
    r"(?<=\d) ?mil\b": " million",
    r"(?<=\d) ?(?:yo|y/o|y)\b": " years",
    r"(?<=\d)d\b": " days",
    r"(?<=\d\d) ?°?F\b": " °F",
    r"(?<=\d\d) ?°?C\b": " °C",
    r"(?<=\d) ?퍼(?!센)": "%",
}
# These abbreviate common nouns, which have synonyms and translations.
_COMMON_NOUNS = word_set("""
    isp msa psu ups nic lan wan ap vpn vps az mq fe be spa ssr csr ssg tdd ddd oop fp e2e sso otp rag ocr nlp
    cv rl cms crm erp bi dw dwh kpi okr mau dau ccu arr mrr cac ltv dsr dti apr apy etf hysa hoa cc fx ipo rsu
    pm po em vp cfo coo swe ic pto wfh rto ot si ev ice suv ac hvac diy gp er bp bmi otc pt dm oss
""")
# Each dimension in the metric one that it converts to, as a factor and an offset.
_METRIC = {
    "miles": ("metres", 1609.34, 0),
    "inches": ("metres", 0.0254, 0),
    "fahrenheit": ("celsius", 5 / 9, -160 / 9),
}
_ROUNDING = 0.03
_LOOSE_SIZE = re.compile(r"(?i)(?:megs?|gigs?|메가|기가)$")


def expanded(text: str) -> str:
    for shorthand, expansion in _EXPANSIONS.items():
        text = re.sub(shorthand, expansion, text)
    return text


def as_rewritten(sentence: Statement, question: Side, rewrite: Side) -> Statement:
    """The sentence, with the rewrite's words for each figure and name that it only put differently."""
    text = sentence.text
    for old, new in _respellings(sentence, question, rewrite):
        text = re.sub(rf"(?<![A-Za-z\d.]){re.escape(old)}(?![A-Za-z\d])", new, text)
    return sentence if text == sentence.text else Statement(text)


def _respellings(sentence: Statement, question: Side, rewrite: Side) -> Iterator[tuple[str, str]]:
    figures = [new for new in rewrite.quantities if new.sure and not question.states(new)]
    for old in sentence.quantities:
        if not rewrite.states(old):
            yield from ((old.text, new.text) for new in figures if _converts(old, new))
            # A rate's period stands apart from its figure, so the figure goes and is not replaced.
            yield from ((old.text, "") for new in figures if _is_same_rate(old, new))
    for name in sentence.names:
        if not rewrite.mentions.include(name):
            singular = name.text.removesuffix("s")
            if any(other.text == singular for other in rewrite.names):
                yield name.text, singular
            elif singular.isupper() and _is_put_in_words(name, question, rewrite):
                yield name.text, ""


def _is_put_in_words(abbreviation: Name, question: Side, rewrite: Side) -> bool:
    """An abbreviation of a common noun may go, unless another abbreviation takes its place."""
    return abbreviation.key.removesuffix("s") in _COMMON_NOUNS and not any(
        new.text.isupper() and not question.mentions.include(new) for new in rewrite.names
    )


def _is_same_rate(old: Quantity, new: Quantity) -> bool:
    rates = [
        each.value / UNITS[each.period][0].factor
        for each in (old, new)
        if each.period and not isinstance(each.value, str)
    ]
    is_converted = len(rates) == 2 and old.period != new.period and old.dimension == new.dimension
    return is_converted and math.isclose(*rates, rel_tol=_ROUNDING)


def _converts(old: Quantity, new: Quantity) -> bool:
    if isinstance(old.value, str) or isinstance(new.value, str):
        return False
    if _LOOSE_SIZE.search(old.text) and new.dimension == "bandwidth":
        return old.value * old.scales[0].factor == new.value * new.scales[0].factor
    # Only a change of system excuses rounding.
    return old.dimension != new.dimension and any(
        ours == theirs and math.isclose(amount, other, rel_tol=_ROUNDING)
        for ours, amount in _in_metric(old.value, old)
        for theirs, other in _in_metric(new.value, new)
    )


def _in_metric(value: float, quantity: Quantity) -> Iterator[tuple[str, float]]:
    for scale in quantity.scales:
        dimension, factor, offset = _METRIC.get(scale.dimension, (scale.dimension, 1, 0))
        yield dimension, value * scale.factor * factor + offset
