"""The options that a question sets against each other, and those that its rewrite lost."""

import re
from collections.abc import Iterator

from madcap_tui.domain import Drift
from madcap_tui.rules.drift.rhetoric import RHETORIC
from madcap_tui.rules.drift.statement import Side, Statement
from madcap_tui.rules.wording.vocabulary import ideas, shares_root

_ITEM = r"(?:[^\s,?!;:]{1,30}(?<!\.) ){0,2}[^\s,?!;:]{1,30}"
_CHOICE = re.compile(
    rf"\b(?P<first>{_ITEM}(?:, {_ITEM}){{0,4}}),? (?:or|vs\.?|versus|아니면|또는|혹은) (?P<last>{_ITEM})"
    rf"|\b(?:between|compare) (?P<one>{_ITEM}(?:, {_ITEM}){{0,4}}),? (?:and|with) (?P<other>{_ITEM})"
    r"|\b(?P<left>\w{1,20}(?:, \w{1,20}){0,4})(?:이?랑|[와과]|하고|이?나|,) "
    r"(?P<right>\w{1,20}(?: \w{1,20})?) 중",
    re.IGNORECASE,
)
# "Or am I wrong?" and "a week or so" offer nothing to choose.
_NO_OPTION = re.compile(
    r"(?i)(?:not|no|nah|nope|nay|so|what|whatever|something|anything|more|less|two|am|is|are|does|did"
    r"|will|would|was|have|has|nothing|else|similar|말까|그냥 제가|제가|내가)\b"
)
# "Without downtime or data loss" rules out both.
_RULED_OUT = re.compile(r"(?i)\b(?:without|no|any|never|(?:don't|do not) (?:have|want))\b[^,.?!;]{0,40}? or ")
_CONTRAST = re.compile(
    r"compar|differ|\bthan\b|instead of|opposed to|relative to|비교|보다|대신|각각|차이|중 (?:어느|무엇|어떤)"
)
_LISTED = re.compile(r"(?i)\b(?:which of|among) ([^?]{1,120}?),? and ")


def option_drift(question: Side, rephrased: Side) -> Iterator[Drift]:
    for match in _CHOICE.finditer(_RULED_OUT.sub(". ", question.text)):
        first, last = (part for part in match.groups() if part)
        if _NO_OPTION.match(last):
            continue
        options = _options(first, last)
        lost = [option for option in options if not _is_kept(option, rephrased)]
        # With every option reworded, or a choice still on offer, one cannot tell that any is lost.
        if len(lost) < len(options) and (
            _count_options(rephrased) < len(options) or _offers_new_name(question, rephrased)
        ):
            yield from (Drift(kind="name", text=f'lost the option "{option}"') for option in lost)


def _options(first: str, last: str) -> list[str]:
    leading = [_nearest(item, from_end=True) for item in first.split(", ")]
    leading = [option for option in leading if _says_something(option)]
    # "Hetzner or Linode better" names two options of one word each.
    width = min((len(option.split()) for option in leading), default=None)
    final = " ".join(_nearest(last).split()[:width])
    return [*leading, final] if _says_something(final) else leading


def _says_something(option: str) -> bool:
    return not RHETORIC.issuperset(ideas(option))


def _nearest(phrase: str, from_end: bool = False) -> str:
    """The words of a phrase next to the "or", up to the first small word."""
    words = phrase.strip(".").split()
    taken: list[str] = []
    for word in reversed(words) if from_end else words:
        if ideas(word):
            taken.append(word)
        elif taken:
            break
    return " ".join(reversed(taken) if from_end else taken)


def _is_kept(option: str, rephrased: Side) -> bool:
    statement = Statement(option)
    return (
        not statement.ideas.isdisjoint(rephrased.ideas)
        or any(shares_root(idea, rephrased.text.lower()) for idea in statement.ideas)
        or any(rephrased.mentions.include(name) for name in statement.names)
        or any(rephrased.states(quantity) for quantity in statement.quantities)
    )


def _offers_new_name(question: Side, rephrased: Side) -> bool:
    choices = " ".join(match[0] for match in _CHOICE.finditer(rephrased.text))
    return any(
        name.certainty == "sure" and name.text in choices and not question.mentions.include(name)
        for name in rephrased.names
    )


def _count_options(side: Side) -> int:
    counts = [match[0].count(", ") + 2 - match[0].count(", or") for match in _CHOICE.finditer(side.text)]
    listed = [items.count(", ") + 2 for items in _LISTED.findall(side.text)]
    return max([2 if _CONTRAST.search(side.text) else 0, *counts, *listed])
