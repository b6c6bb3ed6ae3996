"""The earned label, and the chain of records behind it. A link that a mode needs and lacks is a cap.

Judges say "high" nearly always, so theirs is only a ceiling.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence, Set
from typing import TYPE_CHECKING, NamedTuple, get_args

from madcap_tui.checks.independence import independence_faults
from madcap_tui.core import events
from madcap_tui.core.domain import (
    CONFIDENCE_ORDER,
    Confidence,
    Drift,
    Label,
    Link,
    LinkName,
    Objection,
    Outcome,
    Quote,
    SecondReading,
    short_name,
)
from madcap_tui.core.state import RunState
from madcap_tui.core.steps import Step
from madcap_tui.core.text import counted

if TYPE_CHECKING:
    from madcap_tui.core.replies import Verdict

_LINKS: tuple[LinkName, ...] = get_args(LinkName)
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
_MAX_NAMED = 3

LinkSource = Callable[[RunState], Iterable[Link]]


class Caps(NamedTuple):
    """The links that limit a mode's label. It needs a record of every link that it does not waive."""

    own: Sequence[LinkSource]
    """Beside the links that all modes share."""
    waived: Set[LinkName]


def chain(state: RunState, outcomes: dict[int, Outcome], caps: Caps) -> list[Link]:
    """Collect a run's links, in order. A link that something lowers is not also said to hold."""
    shared: dict[LinkName, LinkSource] = {
        "input": _input,
        "question": _question,
        "independence": _independence,
        "verdict": _verdict,
        "evidence": _evidence,
    }
    # The question of a review from git is the program's own.
    waived = {*caps.waived, "question"} if state.started.change else caps.waived
    sources = [source for name, source in shared.items() if name not in waived]
    sources += [_dropouts, _outside_tools, *caps.own]
    found = [*_rulings(state, outcomes), *(link for source in sources for link in source(state))]
    found += map(no_record, set(_LINKS) - waived - {link.name for link in found})
    broken = {link.name for link in found if link.lowers} - {"panel"}
    kept = dict.fromkeys(link for link in found if link.lowers or link.name not in broken)
    return sorted(kept, key=lambda link: _LINKS.index(link.name))


def no_record(name: LinkName) -> Link:
    return cap(name, _NO_RECORD[name])


def panel_link(ceiling: Confidence, text: str) -> Link:
    return Link(name="panel", ceiling=ceiling, text=text)


def held(name: LinkName, text: str) -> Link:
    """A link that allows a high label."""
    return Link(name=name, ceiling="high", text=text)


def cap(name: LinkName, text: str) -> Link:
    """A link that limits the label to medium."""
    return Link(name=name, ceiling="medium", text=text)


def join_names(names: Iterable[str]) -> str:
    *others, last = distinct = list(dict.fromkeys(names))
    if len(distinct) > _MAX_NAMED + 1:
        others, last = distinct[:_MAX_NAMED], f"{len(distinct) - _MAX_NAMED:,} more"
    return f"{', '.join(others)} and {last}" if others else last


def _input(state: RunState) -> Iterator[Link]:
    if recalled := state.recalled:
        if change := state.started.change:
            left_out = len(change.files) - len(change.reviewed)
            but = f", but for {counted(left_out, 'file')} left out" if left_out else ""
            yield held("input", f"The reviewers got the whole change{but}.")
        else:
            yield held("input", "The seats got all that you gave.")
        if recalled.unread:
            yield cap("input", f"No seat read {join_names(recalled.unread)}.")
        if recalled.forgotten:
            yield cap("input", f"The seats had no room for {counted(recalled.forgotten, 'earlier debate')}.")


def _question(state: RunState) -> Iterator[Link]:
    if not ((rephrased := state.rephrased) and rephrased.checked) and not state.flags:
        return
    yield from drift_links(state, "question", "The rephrased question", 0)
    if rephrased and rephrased.own_words:
        yield cap(
            "question",
            "The rephrasing may have lost substance, so the seats also saw your own words, slant and all.",
        )
    if rephrased and rephrased.reading:
        yield reading_link("question", "the rephrased question", [rephrased.reading], state.dismissals([0]))
    elif rephrased and rephrased.checked:
        yield held("question", "The question was debated as you wrote it.")
    else:
        yield no_record("question")


def drift_links(state: RunState, name: LinkName, subject: str, number: int) -> Iterator[Link]:
    if drift := [flag.drift for flag in state.firm_flags if flag.round == number]:
        yield cap(name, f"{subject} drifted: {_first_of(drift)}.")


def _first_of(drift: Sequence[Drift]) -> str:
    return drift[0].text + (f", and {len(drift) - 1} more" if drift[1:] else "")


def reading_link(name: LinkName, subject: str, readings: Sequence[SecondReading], dismissed: int = 0) -> Link:
    """The link for the second readings of `subject`, which the worst of them decides."""
    worst = next((each for each in readings if each.outcome != "read"), readings[0])
    readers = join_names(
        short_name(each.reader or "The second reader") for each in readings if each.outcome == worst.outcome
    )
    match worst.outcome:
        case "no reader":
            return cap(
                name,
                f"No second reader checked {subject}: that takes another model of 7B or more, or --reader.",
            )
        case "failed":
            return cap(name, f"{readers} could not check {subject}.")
        case "same model":
            return cap(name, f"Only the model that wrote it checked {subject}.")
    but = f", but for {counted(dismissed, 'flag')} that you dismissed" if dismissed else ""
    return held(name, f"{readers} found the same meaning in {subject}{but}.")


def _rulings(state: RunState, outcomes: dict[int, Outcome]) -> Iterator[Link]:
    for each in state.objections:
        if each.severity == "major" and outcomes[each.number].status == "open":
            yield Link(
                name="objections", ceiling="low", text=f"Major objection O{each.number} is still open."
            )
        prevails = outcomes[each.number].status in ("conceded", "accepted")
        if prevails and (quote := next((quote for quote in each.quotes if not quote.verified), None)):
            yield cap("evidence", f"O{each.number} prevailed on a quote that is {_flaw(quote)}.")


def _dropouts(state: RunState) -> Iterator[Link]:
    what = "look at the repository" if state.started.repos else "use the outside tools"
    if withheld := state.last(events.LooksWithheld):
        why = "the budget or its context had no room"
        yield cap("evidence", f"{withheld.title} could not {what}: {why}.")
    for turn in state.turns.values():
        if turn.status == "failed" and turn.step in (Step.BALLOT, Step.SCORE):
            yield panel_link("medium", f"{turn.title} dropped out of round {turn.round}.")
        elif turn.status == "failed" and turn.step == Step.CLUSTER:
            text = "The answers could not be compared, so equal ones may be counted apart."
            yield panel_link("medium", text)
        elif turn.status == "failed" and turn.step == Step.LOOK:
            yield cap("evidence", f"{turn.title} could not {what}.")


def _outside_tools(state: RunState) -> Iterator[Link]:
    failures = [each for each in state.results if isinstance(each, events.ToolServerFailed)]
    yield from (cap("evidence", each.text) for each in failures)
    for name in state.started.tool_servers:
        outcomes = [each.result.outcome for each in state.evidence if each.look.server == name]
        if not outcomes or name in (each.server for each in failures):
            continue
        if "ok" not in outcomes:
            yield cap("evidence", f"No look through the tool {name} worked.")
        elif outcomes[-1] == "cannot run here":
            yield cap("evidence", f"The last look through the tool {name} got no answer that could be used.")


def _independence(state: RunState) -> Iterator[Link]:
    found = list(independence_faults(state))
    yield from (cap("independence", fault) for fault in found)
    if not (checked := state.last(events.LineagesChecked)):
        return
    families = [set(each) for each in checked.families.values()]
    if unknown := [seat for seat, lineage in checked.families.items() if not lineage]:
        remedy = "it may be a renamed relative. Name it under [families] in config.toml"
        yield cap("independence", f"The family of {join_names(unknown)} is unknown, so {remedy}.")
    elif found:
        return
    elif not families or set.intersection(*families):
        yield cap("independence", "The seats that were heard are all of one family.")
    elif checked.judge_related:
        yield cap("independence", "The Judge is of the Answerer's family.")
    else:
        names = join_names("+".join(each) for each in checked.families.values())
        yield held("independence", f"The seats were of different families: {names}.")


def _verdict_check(state: RunState) -> events.VerdictChecked | None:
    checked = state.last(events.VerdictChecked)
    return checked if checked and checked.verdict == state.verdict_key else None


def _verdict(state: RunState) -> Iterator[Link]:
    if not (checked := _verdict_check(state)):
        return
    if checked.stance == "overrules":
        yield cap("verdict", "The Judge overrules the final position, and nobody attacked the Judge's own.")
    elif checked.wants_stance and not checked.stance:
        yield cap("verdict", "The Judge did not say whether it upholds the final position.")
    yield from (cap("verdict", f"The Judge brings {novelty}.") for novelty in checked.novelties)
    if checked.changes:
        yield cap("verdict", f"The ruling departs from what was attacked: {_first_of(checked.changes)}.")
    if checked.reading:
        yield reading_link("verdict", "the ruling", [checked.reading])
    else:
        text = "No second reader checked the ruling, since the label could not be high."
        yield Link(name="verdict", ceiling="medium", text=text, skipped=True)


def _evidence(state: RunState) -> Iterator[Link]:
    if (checked := _verdict_check(state)) and checked.unchecked is not None:
        yield from (cap("evidence", f"Doubted, and not checked: {fact}") for fact in checked.unchecked)
        for each in checked.facts:
            if not each.quote.verified:
                yield cap("evidence", f"The Judge's evidence is {_flaw(each.quote)}, for: {each.fact}")
        facts = f"The Judge quotes evidence for {counted(len(checked.facts), 'fact')}; the rest are"
        recalled = f"{facts if checked.facts else 'Facts are'} as the models recall them."
        if state.started.pipeline and state.started.pipeline.has_challenge:
            recalled = "Each standing finding's line was found in the code." * bool(state.standing_findings)
        yield held("evidence", f"No deciding fact was left in doubt. {recalled}".strip())


def outcomes_of(verdict: "Verdict", state: RunState) -> dict[int, Outcome]:
    """Each objection's outcome, by number: the Judge's ruling, or open where the record does not allow it."""
    return {objection.number: _outcome(objection, verdict, state) for objection in state.objections}


def earned_label(
    judged: Confidence | None, outcomes: dict[int, Outcome], state: RunState, caps: Caps
) -> Label:
    """The lowest label that the Judge or any link allows. `judged` is None where no Judge gave one."""
    links = chain(state, outcomes, caps)
    confidence = min([judged or "high", *(link.ceiling for link in links)], key=CONFIDENCE_ORDER.index)
    lowest_first = sorted(links, key=lambda link: CONFIDENCE_ORDER.index(link.ceiling))
    # A poll's label comes with its grounds, high or low.
    polled = bool(state.final_polls)
    reasons = (link.text for link in lowest_first if link.lowers or (polled and link.name == "panel"))
    return Label(confidence=confidence, judged=judged, reasons=tuple(reasons), chain=tuple(links))


def _outcome(objection: Objection, verdict: "Verdict", state: RunState) -> Outcome:
    rulings = [ruling for ruling in verdict.rulings if ruling.objection == objection.number]
    if objection.severity == "major" and state.rebuttal_to(objection) is None:
        return Outcome(status="open", reason="The Answerer never replied to it.")
    if len({ruling.status for ruling in rulings}) != 1:
        return Outcome(status="open", reason="The Judge gave no clear ruling.")
    status = rulings[0].status
    if status == "conceded" and state.rebuttal_to(objection) is None:
        status = "accepted"  # The position has not changed, so the result must carry the correction.
    # A major objection that is right, and that the position does not meet, is too much to fold in.
    unmet = objection.severity == "major" and status == "accepted"
    return Outcome(status="open" if unmet else status, reason=rulings[0].reason)


def _flaw(quote: Quote) -> str:
    return quote.place if quote.slight else "in no source"
