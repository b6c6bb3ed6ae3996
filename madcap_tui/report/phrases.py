"""Puts the parts of a run into words, the same on the screen, in the terminal and in exports."""

import re
from collections.abc import Collection, Iterable, Sequence
from typing import Any

from madcap_tui.core import domain, pipelines
from madcap_tui.core.domain import Confidence, Objection, ReceiptLine, Usage, short_name
from madcap_tui.core.events import (
    Arbitrated,
    Looked,
    Preparing,
    Recalled,
    Restated,
    RunStarted,
    Scored,
    UserDecided,
    Verified,
)
from madcap_tui.core.evidence import Look, ToolResult
from madcap_tui.core.panels import Candidate, PipelineStep
from madcap_tui.core.state import Flag, RunState, Turn
from madcap_tui.core.steps import PIPELINE_STEPS, Step
from madcap_tui.core.text import clipped, counted, one_line
from madcap_tui.llm.builtin.catalog import is_weak
from madcap_tui.parsing.json_replies import read_partial
from madcap_tui.report.result import readable

UNCERTAIN_TITLE = "Still uncertain"
_DOTS: dict[Confidence, str] = {"low": "●○○", "medium": "●●○", "high": "●●●"}
_RECEIPT_LINES = 12
_BRIEF = 48


def badge(confidence: Confidence) -> str:
    return f"{_DOTS[confidence]} {confidence.upper()}"


def label_summary(label: domain.Label, uncertainty: str = "") -> str:
    """Write the sentence that leads into the `chain`. It points to the Judge's `uncertainty`, if given."""
    if label.judged is None:
        return f"{label.confidence.title()}, on these grounds:"
    if label.confidence != label.judged:
        return f"The Judge said {label.judged}, lowered to {label.confidence} because:"
    if label.reasons:
        return f"The Judge said {label.judged}. Also:"
    if label.confidence == "high":
        return "The Judge said high, and nothing lowered it."
    doubts = f" Its doubts are under “{UNCERTAIN_TITLE}”." if uncertainty else ""
    return f"{label.confidence.title()} is the Judge's own label: no check lowered it.{doubts}"


def chain(state: RunState) -> list[tuple[bool, str]]:
    """List whether each link of the label holds, with its line. A verdict of 1.0.0 has only reasons."""
    assert state.decision
    label = state.decision.label
    if not label.chain:
        return [(False, readable(reason, state)) for reason in label.reasons]
    links = sorted(label.chain, key=lambda link: (not link.lowers, link.holds))
    return [(link.holds, f"{_mark(link)} {readable(link.text, state)}") for link in links]


def _mark(link: domain.Link) -> str:
    return "✓" if link.holds else "✗" if link.lowers else "–"


def flag(drift: domain.Drift) -> str:
    """Say what drifted, and in which words."""
    quote = one_line(drift.quote)
    return f"{drift.text} (“{quote}”)" if quote and quote not in drift.text else drift.text


def flagged_words(flag: Flag, state: RunState) -> str:
    """The words that a flag is on. One that quotes none is on its whole passage."""
    restated = state.rounds[flag.round - 1].restated if flag.round else None
    return flag.drift.quote or (restated.passages[flag.passage].source if restated else "")


def restatement_summary(restated: Restated, state: RunState) -> str:
    flags = sum(each.round == restated.round for each in state.firm_flags)
    parts = [counted(len(restated.claims), "claim")]
    if flags:
        parts.append(f"{counted(flags, 'change')} of meaning")
    if restated.mended:
        parts.append(f"{len(restated.mended)} mended")
    return ", ".join(parts)


def round_title(number: int, state: RunState) -> str:
    """Name a round. The reply to a debate's last objections is no further round."""
    past_the_limit = state.is_debate and number > state.round_limit
    return "Last reply" if past_the_limit else f"Round {number}"


def activity(turn: Turn) -> str:
    if turn.is_given:
        return "from you, which no seat wrote"
    return "replies" if turn.step == Step.ANSWER and turn.round != 1 else turn.step.verb


def is_thinking(turn: Turn) -> bool:
    return turn.status == "live" and bool(turn.thinking) and not turn.text


def thinking_so_far(turn: Turn) -> str:
    return f"thinking, {counted(len(turn.thinking.split()), 'word')}"


def raised_by(objection: Objection, state: RunState) -> str:
    titles = {turn.member: turn.title for turn in state.turns.values() if turn.step == Step.CRITIQUE}
    return ", ".join(titles[critic] for critic in objection.critics) or "you"


def aim(objection: Objection, state: RunState | None = None) -> str:
    """Say an objection's severity and what it attacks. With the state, code is named by its first words."""
    if objection.claim:
        return f"{objection.severity}, on claim {objection.claim}"
    if objection.exhibit:
        return f"{objection.severity}, on {readable(objection.exhibit, state) if state else 'an exhibit'}"
    return objection.severity


def look_line(look: Look, looked: Looked | None) -> str:
    """Say in one line what a look asks for and, once it is done, what came of it."""
    # What leaves through an outside tool is shown whole.
    argument = one_line(look.argument) if look.server else _brief(look.argument)
    if look.tool == "read":
        argument = _path_end(one_line(look.argument))
    asked = f"{_brief(look.tool)} {argument}".strip()
    return f"{asked} → {_outcome(look, looked.result) if looked else 'under way'}"


def _outcome(look: Look, result: ToolResult) -> str:
    tool = look.tool
    if result.outcome != "ok":
        # The line has the path already, and its room is for the reason.
        path = re.sub(r":[\d-]+$", "", look.argument.strip()) if tool in ("read", "list") else ""
        return f"{result.outcome}: {_brief(result.text.removeprefix(f'{path} '))}"
    if tool == "check" and (endings := re.findall(r"(?m)^Exit (status -?\d+)\.$", result.text)):
        return f"exit {endings[-1]}"
    if result.excerpts:
        lines = sum(each.text.removesuffix("\n").count("\n") + 1 for each in result.excerpts)
        # An excerpt has the lines around a match too.
        if tool == "search" and (matching := re.search(r"(\d+) matching line", result.text)):
            lines = int(matching[1])
        files = len({each.path for each in result.excerpts})
        found = counted(lines, "line") + (f" in {counted(files, 'file')}" if tool == "search" else "")
    elif tool == "list" and "\n" in result.text:
        found = counted(len(result.text.splitlines()), "line")
    elif len(one_line(result.text)) > _BRIEF and "\n" in result.text:
        # A script's value or exception comes last.
        found = f"… {_brief(result.text.splitlines()[-1])}"
    else:
        found = _brief(result.text) or "nothing"
    return f"{found} (cut)" if result.cut else found


def _brief(text: str) -> str:
    return clipped(one_line(text), _BRIEF)


def _path_end(path: str) -> str:
    """Drop a long path's first folders, since its end says the most."""
    end = path[1 - _BRIEF :]
    return path if len(path) <= _BRIEF else f"…{end[max(0, end.find('/')) :]}"


def partial_text(turn: Turn, field: str) -> str:
    """Read one text field of a JSON reply, as far as it has come."""
    value = read_partial(turn.text).get(field)
    return value if isinstance(value, str) else ""


def partial_list(turn: Turn, field: str) -> list[Any]:
    value = read_partial(turn.text).get(field)
    return value if isinstance(value, list) else []


def roles_in(cast: domain.Cast, started: RunStarted | None) -> Sequence[tuple[str, str]]:
    """List each seat with its role. In a code review, those of all steps but the last are reviewers."""
    if not (started and started.change and started.pipeline):
        return cast.roles
    seats, (last,) = pipelines.seats_of(started.pipeline, cast), pipelines.ends(started.pipeline)
    judge = seats.pop(last.name)
    roles = [*(("reviewer", seat) for seat in dict.fromkeys(seats.values())), ("judge", judge)]
    return [*roles, *(each for each in cast.roles if each[0] != "member" and each not in roles)]


def describe_cast(cast: domain.Cast, remote: Collection[str], started: RunStarted | None = None) -> list[str]:
    roles = roles_in(cast, started)
    return [f"{role.title():<9}{seat}{' (remote)' if seat in remote else ''}" for role, seat in roles]


def open_tool(name: str) -> str:
    return f"{one_line(name)} (text may leave through it)"


def describe_tools(names: Iterable[str]) -> list[str]:
    return [f"{'Tool':<9}{open_tool(each)}" for each in names]


def describe_repos(repos: Iterable[str]) -> list[str]:
    return [f"{'Repo':<9}{one_line(each)}" for each in repos]


def cast_summary(roles: Iterable[Sequence[str]]) -> str:
    """Name the cast in one line, from pairs of a role and a seat."""
    names: dict[str, list[str]] = {}
    for role, seat in roles:
        names.setdefault("Panel" if role.lower() == "member" else role.title(), []).append(short_name(seat))
    return " · ".join(f"{role} {', '.join(seats)}" for role, seats in names.items())


def money(dollars: float | None) -> str:
    if dollars is None:
        return "cost unknown"
    return "free" if dollars == 0 else f"~${dollars:.2f}" if dollars >= 0.01 else "<$0.01"


def cost_of(usage: Usage) -> str:
    if usage.cost is None and usage.known_cost:
        return f"{money(usage.known_cost)} + unknown"
    cost = money(usage.cost)
    # A call that was stopped or broke off is billed for more than arrived, and nobody says how much.
    if usage.cost is not None and usage.presumed_cost >= 0.01:
        cost += f", at most ${usage.against_budget:.2f}"
    if usage.plan_calls:
        return "on your plan" if cost == "free" else f"{cost} + your plan"
    return cost


def spending(usage: Usage) -> str:
    if not usage.calls:
        return "nothing used"
    tokens = usage.input_tokens + usage.output_tokens
    cost = cost_of(usage)
    return f"{tokens / 1000:.1f}k tokens · {cost}" if tokens >= 1000 else f"{tokens} tokens · {cost}"


def preparation(event: Preparing) -> str:
    if event.done_bytes is None or not event.total_bytes:
        return event.doing
    share = event.done_bytes / event.total_bytes
    return f"{event.doing}: {event.done_bytes / 1e6:,.0f} of {event.total_bytes / 1e6:,.0f} MB ({share:.0%})"


def step_turns(state: RunState) -> list[tuple[PipelineStep, Turn | None, str]]:
    """Give each step of a pipeline with its call and its status. Of several calls, an unfinished one."""
    calls = sorted(state.turns.values(), key=lambda turn: (turn.status != "done", turn.status == "live"))
    turns = {turn.title: turn for turn in calls if turn.step in PIPELINE_STEPS}
    # A challenge is not called when there is nothing to challenge.
    unbegun = "skipped" if state.verdict_key in state.turns else "waiting"
    steps = state.started.pipeline.steps if state.started.pipeline else ()
    return [(step, turn := turns.get(step.name), turn.status if turn else unbegun) for step in steps]


def chosen_in(scored: Scored, state: RunState) -> Candidate | None:
    ruled = state.last(Arbitrated)
    return ruled.chosen if ruled and scored is state.last(Scored) else None


def audit_result(state: RunState) -> str | None:
    if state.decision is None or state.started.mode != "audit":
        return None
    return "AUDIT-HUMAN" if state.decision.needs_human else "AUDIT-DONE"


def result_notices(state: RunState) -> list[str]:
    """Say what kind of result this is, where it is not a plain verdict."""
    decided, decision = state.last(UserDecided), state.decision
    found = ["This is opinion, not a checkable answer."] if decision and decision.opinion else []
    if decision and (result := audit_result(state)):
        why = "could not agree, so the decision is yours" if decision.needs_human else "agree"
        found.append(f"{result}: the auditors {why}.")
    elif decision and decision.needs_human:
        doubted = any(not check.agrees for check in state.all(Verified))
        found.append(f"This needs a person: {'the verifier disagrees' if doubted else 'no answer passed'}.")
    return [*found, *([f"You decided: {decided.text}"] if decided else [])]


def memory_notice(recalled: Recalled | None) -> str | None:
    if recalled is None or not (recalled.forgotten or recalled.shrunk):
        return None
    fates = (
        (recalled.forgotten, "left out, with any attachments"),
        (recalled.shrunk, "shrunk to question and verdict"),
    )
    parts = [f"{counted(count, 'earlier debate')} {fate}" for count, fate in fates if count]
    return f"The conversation has outgrown its room: {'; '.join(parts)}."


def caveats(state: RunState) -> list[str]:
    """List what a reader should know about the models before trusting anything they said."""
    seats = {seat for seating in state.seatings for seat in seating.cast.seats}
    found = []
    if any(map(is_weak, seats)):
        found.append("The tiny model shows how MADCAP works. Its answers are weak: do not act on them.")
    if any(seat.startswith("scripted/") for seat in seats):
        kind = "review" if state.started.change else "debate"
        found.append(f"This {kind} is scripted. No model took part.")
    return found


def receipt(lines: tuple[ReceiptLine, ...]) -> list[str]:
    """Say what became of each attachment. A long list of files that were sent whole becomes a count."""
    whole = [line for line in lines if _is_routine(line)]
    if len(whole) <= _RECEIPT_LINES:
        return [one_line(f"{line.outcome} {line.name}: {line.detail}") for line in lines]
    others = tuple(line for line in lines if not _is_routine(line))
    return [f"sent {counted(len(whole), 'file')} unchanged", *receipt(others)]


def _is_routine(line: ReceiptLine) -> bool:
    return line.outcome == "sent" and not (line.unread or line.tell_seats)
