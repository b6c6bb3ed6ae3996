"""What the review's panes say: the banner, the overview, and a finding in full."""

from collections.abc import Callable, Iterator, Sequence

from textual.content import Content

from madcap_tui.core.changes import CodeChange
from madcap_tui.core.domain import short_name
from madcap_tui.core.events import FindingsDismissed
from madcap_tui.core.panels import CheckedFinding
from madcap_tui.core.state import RunState, Turn
from madcap_tui.core.steps import Step
from madcap_tui.core.text import counted, one_line
from madcap_tui.report import phrases
from madcap_tui.report.code_review import finders_of, judges_answer, review_of
from madcap_tui.ui import finding_rows
from madcap_tui.ui.code_rows import KnownFile
from madcap_tui.ui.evidence_rows import look_rows, quote_rows
from madcap_tui.ui.layout import Block, Clipped, Indented, Row, Stack, line, plain, spaced
from madcap_tui.ui.panes.base import CONFIDENCE_STYLES
from madcap_tui.ui.panes.result import badge, chain_rows, section
from madcap_tui.ui.panes.turn_rows import status_mark
from madcap_tui.ui.prose import inline, prose

_LATEST_LOOKS = 6
_EVIDENCE_LINES = 6
_STEPS = (Step.FIND, Step.CHALLENGE)
_DOT = plain(" · ", "$muted")


def is_empty(state: RunState) -> bool:
    """Whether every file was left out, so that there was nothing for a label to be about."""
    return bool(state.decision) and not (state.turns or state.unreviewed)


def banner(state: RunState, *, running: bool, problem: str | None, room: int) -> Iterator[Block]:
    """What must be seen at once. A part is cut to about `room` lines; the overview has them whole."""
    review, decision = review_of(state), state.decision
    if is_empty(state):
        yield line(review.headline, "bold")
        return
    if decision:
        style = "$error" if review.blocks else "" if review.standing else "$success"
        yield Clipped(line(review.headline, f"bold {style}"), 2)
    elif running:
        yield Clipped(Row(_at_work(state)), room)
    elif not (state.seatings or problem):
        yield _cause(state, problem)
    else:
        yield line("This review did not finish, so it does not show that the change is safe.", "bold $error")
        yield Clipped(_cause(state, problem), 2)
    if decision and problem:
        yield Clipped(line(f"Not stored: {problem}", "$error"), room)
    if missed := [one_line(each.file) for each in state.unreviewed]:
        yield Clipped(
            line(", ".join(missed[:100]), "$warning", f"Not reviewed ({len(missed)}): ", "bold $warning"),
            room,
        )
    if caps := list(_caps(state)):
        yield Clipped(Stack(caps), room + 1)
    yield from (Clipped(line(text, "$warning"), room) for text in phrases.caveats(state))


def overview(state: RunState, *, running: bool, problem: str | None) -> list[Block]:
    change = state.started.change
    assert change
    missed = section(
        "Not reviewed",
        (line(f"{each.file}: {each.reason}", "", "✗ ", "$warning") for each in state.unreviewed),
        "$warning",
    )
    files = section("Reviewed" if state.decision and state.turns else "The change", _files(change, state))
    work = section("Who did what", _work(state))
    if not (decision := state.decision):
        return spaced([[] if running else [_cause(state, problem)], missed, work, files])
    if is_empty(state):
        return spaced([prose(decision.explanation), files])
    summary = phrases.label_summary(decision.label, decision.uncertainty)
    label = [
        Row(badge(decision.label.confidence) + plain(f"  {summary}")),
        *_caps(state),
        *chain_rows(decision.label),
    ]
    said = [*prose(decision.explanation)]
    if answer := judges_answer(state):
        said.insert(0, Row(inline(answer).stylize_before("bold")))
    ruling = section("The ruling" + ", as it was given" * bool(state.last(FindingsDismissed)), said)
    doubts = section(phrases.UNCERTAIN_TITLE, prose(decision.uncertainty))
    return spaced([ruling, missed, files, section("Behind the label", label), doubts, work])


def overview_source(state: RunState) -> object:
    """All that the overview of a run depends on, less the text that streams."""
    turns = [
        (status_mark(turn, state).plain, len(turn.requests), turn.trouble) for turn in state.turns.values()
    ]
    return turns, len(state.evidence), len(state.results), state.status, state.decision, state.preparing


def finding_page(
    finding: CheckedFinding, state: RunState, files: Callable[[str], KnownFile], *, compact: bool
) -> list[Block]:
    """With little room there is no pane of code beside it, so it holds the finding's line."""
    head: list[Block] = [Row(finding_rows.title_of(finding).stylize_before("bold"))]
    if (at := files(finding.file).index_of(finding)) is None:
        head += finding_rows.quoted_line(finding)
    elif compact:
        head.append(Clipped(Stack(files(finding.file).rows({at}, range(at, at + 1), dedented=True)), 3))
    title = "What was reported" if finding.status == "refuted" else "Why it fails"
    why = section(f"{title} · found by {finders_of(finding)}", prose(finding.text))
    evidence = quote_rows(finding.quotes, state) if compact else _evidence(finding, state, files)
    parts = [head, why, _challenge(finding, state, [*prose(finding.reason), *evidence])]
    parts += (section(f"Also found by {finders_of(each)}", prose(each.text)) for each in finding.repeats)
    return [row for part in parts for row in part] if compact else spaced(parts)


def _challenge(finding: CheckedFinding, state: RunState, rows: Sequence[Block]) -> Sequence[Block]:
    if not finding.challenger:
        yet = " yet" * (state.status == "running" and not finding.dismissed)
        return section("Challenge", rows or [line(f"No other model has checked this{yet}.", "$muted")])
    verb = "Not confirmed" if finding.status == "unconfirmed" else finding.status.title()
    title = f"{verb} by {short_name(finding.challenger)}"
    return section(title, rows or [line("It gave no reason.", "$muted")], "$critic")


def _evidence(finding: CheckedFinding, state: RunState, files: Callable[[str], KnownFile]) -> Iterator[Block]:
    """Each quote as the code that it stands in, where the run holds that."""
    for quote in finding.quotes:
        if quote.line and (lines := files(quote.source).covered_by(quote)):
            yield line(quote.place, "$success", "✓ ")
            code = files(quote.source).rows((), range(lines[0], lines[-1] + 1), dedented=True)
            yield Clipped(Stack(code), _EVIDENCE_LINES)
        else:
            yield from quote_rows([quote], state)


def _cause(state: RunState, problem: str | None) -> Block:
    if why := problem or state.error:
        return line(why, "$error")
    return line(
        "It was stopped. What arrived is kept." if state.seatings else "It has not started.", "$warning"
    )


def _caps(state: RunState) -> Iterator[Block]:
    if state.decision:
        label = state.decision.label
        style = f"bold {CONFIDENCE_STYLES[label.confidence]}"
        yield from (line(link.text, "", "✗ ", style) for link in label.chain if link.lowers)


def _doing(turn: Turn) -> Content:
    return plain(short_name(turn.seat), f"bold ${turn.role}") + plain(f" {phrases.activity(turn)}", "$muted")


def _at_work(state: RunState) -> Content:
    if state.preparing:
        return plain(phrases.preparation(state.preparing))
    live = {(turn.seat, turn.step): _doing(turn) for turn in state.turns.values() if turn.status == "live"}
    return _DOT.join(live.values()) or plain("Starting…", "$muted")


def _work(state: RunState) -> Iterator[Block]:
    if state.preparing:
        yield line(phrases.preparation(state.preparing))
    # Those at work come first, where a long list would hide them.
    for turn in sorted(
        state.turns.values(),
        key=lambda turn: (turn.status != "live", turn.step not in _STEPS, turn.round, turn.member),
    ):
        mark = plain("✓", "$success") if turn.status == "done" else status_mark(turn, state)
        yield Row(Content.assemble(_doing(turn), plain(f" · {turn.title}  ", "$muted"), mark))
        looks = [*look_rows(turn, state)]
        if earlier := len(looks[:-_LATEST_LOOKS]):
            looks[:earlier] = [line(f"{counted(earlier, 'earlier look')}, in the transcript", "$muted")]
        trouble = [line(turn.trouble, "$warning")] if turn.trouble else []
        yield Indented(Stack([*looks, *trouble]), Content("  "))


def _files(change: CodeChange, state: RunState) -> Iterator[Block]:
    missed = {each.file for each in state.unreviewed}
    for file in (each for each in change.files if each.path not in missed):
        name, detail = plain(one_line(file.path)), _size(file.added, file.removed)
        if file.left_out:
            name, detail = name.stylize("$muted"), plain(f"left out: {file.left_out}", "$muted")
        status = "" if file.status == "modified" else f"{file.status}  "
        yield Row(Content.assemble(name, "  ", plain(status, "$muted"), detail))


def _size(added: int, removed: int) -> Content:
    return plain(f"+{added:,}", "$success") + plain(f" -{removed:,}", "$error")
