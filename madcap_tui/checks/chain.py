"""The chain of records behind a label. A link that a mode needs and has no record of is a cap."""

from collections.abc import Iterable, Iterator, Sequence
from typing import get_args

from madcap_tui.checks.independence import echoes
from madcap_tui.checks.panel_links import panel_links
from madcap_tui.core import events
from madcap_tui.core.domain import Drift, Link, LinkName, Mode, Outcome, SecondReading, short_name
from madcap_tui.core.state import RunState
from madcap_tui.core.steps import Step
from madcap_tui.core.text import counted

_LINKS: tuple[LinkName, ...] = get_args(LinkName)
# A mode needs every link but these.
_NOT_NEEDED: dict[Mode, set[LinkName]] = {
    "debate": {"panel"},
    "vote": {"claims", "objections", "verdict", "evidence"},
    "roundtable": {"claims", "objections"},
    "audit": {"claims", "objections", "verdict"},
    "review": {"claims", "objections"},
    "pipeline": {"claims", "objections", "panel"},
    "single": {"claims", "panel", "independence", "verdict", "evidence"},
    "self-refine": {"claims", "panel", "independence", "verdict", "evidence"},
}
_NO_RECORD: dict[LinkName, str] = {
    "input": "Nothing shows that the debaters got all that you gave.",
    "question": "No second reader checked the rephrased question.",
    "claims": "No restatement was checked.",
    "objections": "No Critic has read the final position.",
    "panel": "Nothing shows how the members stood.",
    "independence": "Nothing shows that the seats were independent.",
    "verdict": "Nothing shows that the ruling is what the other seats had before them.",
    "evidence": "Nothing shows whether a deciding fact was left in doubt.",
}
_MOST_NAMED = 3


def chain(state: RunState, outcomes: dict[int, Outcome]) -> list[Link]:
    """In the order of the run. A link that something lowers is not also said to hold."""
    found = [
        *_input(state),
        *_question(state),
        *_claims(state),
        *_objections(state, outcomes),
        *panel_links(state),
        *_independence(state),
        *_verdict(state),
        *_evidence(state),
    ]
    missing = set(_LINKS) - _NOT_NEEDED.get(state.started.mode, set()) - {link.name for link in found}
    found += [_cap(name, _NO_RECORD[name]) for name in missing]
    broken = {link.name for link in found if link.lowers} - {"panel"}
    kept = dict.fromkeys(link for link in found if link.lowers or link.name not in broken)
    return sorted(kept, key=lambda link: _LINKS.index(link.name))


def _held(name: LinkName, text: str) -> Link:
    return Link(name=name, ceiling="high", text=text)


def _cap(name: LinkName, text: str) -> Link:
    return Link(name=name, ceiling="medium", text=text)


def _listed(names: Iterable[str]) -> str:
    *others, last = distinct = list(dict.fromkeys(names))
    if len(distinct) > _MOST_NAMED + 1:
        others, last = distinct[:_MOST_NAMED], f"{len(distinct) - _MOST_NAMED:,} more"
    return f"{', '.join(others)} and {last}" if others else last


def _input(state: RunState) -> Iterator[Link]:
    if recalled := state.recalled:
        yield _held("input", "The seats got all that you gave.")
        if recalled.unread:
            yield _cap("input", f"No seat read {_listed(recalled.unread)}.")
        if recalled.forgotten:
            yield _cap("input", f"The seats had no room for {counted(recalled.forgotten, 'earlier debate')}.")


def _question(state: RunState) -> Iterator[Link]:
    if not ((rephrased := state.rephrased) and rephrased.checked) and not state.flags:
        return
    yield from _drift(state, "question", "The rephrased question", 0)
    if rephrased and rephrased.own_words:
        yield _cap(
            "question", "The rephrasing lost substance, so the seats also saw your own words, slant and all."
        )
    if rephrased and rephrased.reading:
        yield _reading("question", "the rephrased question", [rephrased.reading], _dismissed(state, [0]))
    elif rephrased and rephrased.checked:
        yield _held("question", "The question was debated as you wrote it.")
    else:
        yield _cap("question", _NO_RECORD["question"])


def _claims(state: RunState) -> Iterator[Link]:
    restatements = [each.restated for each in state.rounds if each.restated]
    for each in restatements:
        yield from _drift(state, "claims", f"The restatement of round {each.round}", each.round)
        if not each.reading:
            yield _cap("claims", f"No second reader checked the restatement of round {each.round}.")
    if readings := [each.reading for each in restatements if each.reading]:
        dismissed = _dismissed(state, [each.round for each in restatements])
        yield _reading("claims", "the claims that the Critic got", readings, dismissed)


def _drift(state: RunState, name: LinkName, subject: str, number: int) -> Iterator[Link]:
    if drift := [flag.drift for flag in state.firm_flags if flag.round == number]:
        yield _cap(name, f"{subject} drifted: {_first_of(drift)}.")


def _first_of(drift: Sequence[Drift]) -> str:
    return drift[0].text + (f", and {len(drift) - 1} more" if drift[1:] else "")


def _dismissed(state: RunState, rounds: Sequence[int]) -> int:
    return sum(flag.round in rounds and flag.drift.firm and flag in state.dismissed for flag in state.flags)


def _reading(name: LinkName, subject: str, readings: Sequence[SecondReading], dismissed: int = 0) -> Link:
    worst = next((each for each in readings if each.outcome != "read"), readings[0])
    readers = _listed(
        short_name(each.reader or "The second reader") for each in readings if each.outcome == worst.outcome
    )
    match worst.outcome:
        case "no reader":
            return _cap(
                name,
                f"No second reader checked {subject}: that takes another model of 7B or more, or --reader.",
            )
        case "failed":
            return _cap(name, f"{readers} could not check {subject}.")
        case "same model":
            return _cap(name, f"Only the model that wrote it checked {subject}.")
    but = f", but for {counted(dismissed, 'flag')} that you dismissed" if dismissed else ""
    return _held(name, f"{readers} found the same meaning in {subject}{but}.")


def _objections(state: RunState, outcomes: dict[int, Outcome]) -> Iterator[Link]:
    for objection in state.objections:
        if objection.severity == "major" and outcomes[objection.number].status == "open":
            yield Link(
                name="objections", ceiling="low", text=f"Major objection O{objection.number} is still open."
            )
    if not (rounds := state.answered_rounds):
        return
    critiques = [turn for turn in state.turns.values() if turn.step == Step.CRITIQUE]
    if rounds[-1].critiqued:
        critics = _listed(short_name(turn.seat) for turn in critiques if turn.round == rounds[-1].number)
        yield _held("objections", f"{critics} attacked the final position, and no major objection stands.")
    else:
        yield _cap("objections", _NO_RECORD["objections"])
    if state.verdict_called:
        yield _cap("objections", "The debate was cut short.")
    for turn in critiques:
        critiqued = state.rounds[turn.round - 1].critiqued
        if turn.status == "failed":
            yield _cap("objections", f"{turn.title} dropped out of round {turn.round}.")
        elif critiqued and turn.member in critiqued.only_copied:
            yield _cap("objections", f"{turn.title} only copied the claims in round {turn.round}.")


def _independence(state: RunState) -> Iterator[Link]:
    found = list(echoes(state))
    yield from (_cap("independence", echo) for echo in found)
    if "independence" in _NOT_NEEDED.get(state.started.mode, ()) or not (
        checked := state.last(events.LineagesChecked)
    ):
        return
    families = [set(each) for each in checked.families.values()]
    if unknown := [seat for seat, lineage in checked.families.items() if not lineage]:
        remedy = "it may be a renamed relative. Name it under [families] in config.toml"
        yield _cap("independence", f"The family of {_listed(unknown)} is unknown, so {remedy}.")
    elif found:
        return
    elif not families or set.intersection(*families):
        yield _cap("independence", "The seats that were heard are all of one family.")
    elif checked.judge_related:
        yield _cap("independence", "The Judge is of the Answerer's family.")
    else:
        names = _listed("+".join(each) for each in checked.families.values())
        yield _held("independence", f"The seats were of different families: {names}.")


def _verdict_check(state: RunState) -> events.VerdictChecked | None:
    checked = state.last(events.VerdictChecked)
    return checked if checked and checked.verdict == state.verdict_key else None


def _verdict(state: RunState) -> Iterator[Link]:
    if "verdict" in _NOT_NEEDED.get(state.started.mode, ()) or not (checked := _verdict_check(state)):
        return
    if checked.stance == "overrules":
        yield _cap("verdict", "The Judge overrules the final position, and nobody attacked the Judge's own.")
    elif checked.wants_stance and not checked.stance:
        yield _cap("verdict", "The Judge did not say whether it upholds the final position.")
    yield from (_cap("verdict", f"The Judge brings {novelty}.") for novelty in checked.novelties)
    if checked.changes:
        yield _cap("verdict", f"The ruling departs from what was attacked: {_first_of(checked.changes)}.")
    if checked.reading:
        yield _reading("verdict", "the ruling", [checked.reading])
    else:
        text = "No second reader checked the ruling, since the label could not be high."
        yield Link(name="verdict", ceiling="medium", text=text, skipped=True)


def _evidence(state: RunState) -> Iterator[Link]:
    if checked := _verdict_check(state):
        yield from (_cap("evidence", f"Doubted, and not checked: {fact}") for fact in checked.unchecked)
        yield _held("evidence", "No deciding fact was left in doubt. Facts are as the models recall them.")
    for found in state.all(events.FindingsChecked):
        if astray := sum(not finding.located for finding in found.findings):
            yield _cap("evidence", f"{counted(astray, 'finding')} could not be traced to a real line.")
