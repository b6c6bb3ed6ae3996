"""The result of a run; the verdict as it is written; or why there is none."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from textual.content import Content

from madcap_tui.core.domain import CheckedFact, Confidence, Label
from madcap_tui.core.events import FindingsDismissed
from madcap_tui.core.state import RunState, Turn
from madcap_tui.report import phrases
from madcap_tui.report.code_review import review_of
from madcap_tui.report.evidence import CHECKED_TITLE, RECALLED_TITLE, facts_of
from madcap_tui.report.panel_tables import all_tables
from madcap_tui.report.result import CONCEDED_TITLE, ResultParts, readable, result_parts
from madcap_tui.ui import keys, layout
from madcap_tui.ui.evidence_rows import quote_rows
from madcap_tui.ui.finding_rows import brief_rows
from madcap_tui.ui.layout import Block, Indented, Row, Stack, labelled, line, plain, spaced
from madcap_tui.ui.panes.base import CONFIDENCE_STYLES, PagedPane
from madcap_tui.ui.panes.report import table_rows
from madcap_tui.ui.prose import exhibit_rows, inline, prose, said

_Section = Sequence[Block]

_ROOM_FOR_TWO_COLUMNS = 120
_NARROW_SHARE = 0.4
_GUTTER = Content(" " * 4)
_QUESTION_LINES = 3


class PastRuns(NamedTuple):
    """What earlier runs say of this one."""

    track_record: str | None
    health_alerts: list[str]


class ResultPane(PagedPane):
    TITLE = "Result"
    HINTS = (
        "source",
        "copy_verdict",
        "copy_code",
        "export",
        "rate_right",
        "rate_wrong",
        "object",
        "changes",
        "zoom",
    )

    _shown: object = None

    def show(
        self, state: RunState, *, alone: bool, running: bool, problem: str | None, past: PastRuns
    ) -> None:
        """Draw the result. With `alone`, it includes the question and the report."""
        if (state.id, state.verdict_key, alone) != self._shown:
            self._shown = state.id, state.verdict_key, alone
            self.scroll_home(animate=False, immediate=True)
        if decision := state.decision:
            self.set_heading(Content(f"{self.TITLE} ") + badge(decision.label.confidence))
            source = (state.id, decision, state.status, len(state.results), state.noted, problem, past)
            self.draw((source, alone), lambda: [self._page(state, alone, problem, past)])
        elif not running:
            self.set_heading(plain("No verdict", "bold $error"))
            self.draw((state.id, state.ended, problem), lambda: self._unfinished(state, problem))
        elif turn := state.turns.get(state.verdict_key):
            self.set_heading(self.TITLE)
            self.draw((turn.text, turn.status), lambda: _arriving(turn, state))

    def _page(self, state: RunState, alone: bool, problem: str | None, past: PastRuns) -> Block:
        result = result_parts(state)
        assert result
        urgent: list[Block] = [line(f"Not stored: {problem}", "$error")] if problem else []
        if state.last(FindingsDismissed):
            urgent.append(labelled("Now", review_of(state).headline, "bold $warning", 5))
        if state.status == "needs_human":
            steps = ("decide", "to_roundtable", "to_debate")
            usable = (name for name in steps if self.screen.check_action(name, ()))
            urgent.append(Row(keys.hints(self, *usable)))
        return ResultPage(result, state, urgent, past, alone=alone)

    def _unfinished(self, state: RunState, problem: str | None) -> list[Block]:
        why = problem or state.error
        actions: list[str | tuple[str, str]] = ["resume", "models", "new_conversation"]
        if state.ended and state.ended.over_budget:
            actions[0] = keys.label(self, "resume"), "raise the budget"
        if self.screen.check_action("verdict_now", ()):
            presses = f"{keys.label(self, 'next_pane')} {keys.label(self, 'verdict_now')}"
            actions.append((presses, "verdict now"))
        cause = line(why, "$error") if why else line("Stopped. What arrived is kept.", "$warning")
        earlier = [labelled("Before", state.superseded.answer, "$muted")] if state.superseded else []
        return spaced([[cause], [Row(keys.hints(self, *actions))], earlier])


def _arriving(turn: Turn, state: RunState) -> list[Block]:
    explanation = readable(phrases.partial_text(turn, "explanation"), state)
    if not (answer := readable(phrases.partial_text(turn, "answer"), state)):
        return [line("The Judge is weighing the debate…", "$muted")]
    return spaced([[Row(ruling_text(answer, state).stylize_before("bold"))], prose(explanation)])


def badge(confidence: Confidence) -> Content:
    return plain(phrases.badge(confidence), f"bold {CONFIDENCE_STYLES[confidence]}")


class ResultPage(Block):
    """A result, headed by what must be seen at once: the ruling, its label, and whatever lowers that."""

    def __init__(
        self, result: ResultParts, state: RunState, urgent: _Section, past: PastRuns, *, alone: bool
    ) -> None:
        question = [layout.Clipped(Row(said(result.question, "$muted")), _QUESTION_LINES)] if alone else []
        self._head: list[_Section] = [question, [*_ruling(result, state), *urgent]]
        accepted = (Row(said(text), plain("+ ", "$success")) for text in result.accepted)
        conceded = (Row(said(text), plain("• ", "$muted")) for text in result.conceded)
        self._explanation = prose(result.explanation)
        self._main = [_position(result, state), *(_workings(state) if alone else ())]
        facts = facts_of(state)
        self._footer = [
            section(CONCEDED_TITLE, conceded),
            section("Accepted from the Critic", accepted),
            section(CHECKED_TITLE, _checked(facts.checked, state), "$success"),
            section(RECALLED_TITLE, (Row(said(text), plain("– ", "$muted")) for text in facts.recalled)),
            section(phrases.UNCERTAIN_TITLE, prose(result.uncertainty)),
            section("Behind the label", chain_rows(result.label)),
            [*_notes(state, past)],
        ]
        self._exhibits = [exhibit_rows(exhibit) for exhibit in result.exhibits]

    def _lay_out(self, width: int, context: layout.RenderContext) -> Sequence[layout.Line]:
        body = [self._explanation, *self._main, *self._footer, *self._exhibits]
        if width >= _ROOM_FOR_TWO_COLUMNS:
            body = [[self._in_two_columns(width - len(_GUTTER))]]
        return Stack(spaced([*self._head, *body])).lines(width, context)

    def _in_two_columns(self, room: int) -> Block:
        """The body in two columns. The position starts the wider one, so that its code is in view."""
        narrow = round(room * _NARROW_SHARE)
        if any(self._main):
            left, right = [self._explanation, *self._footer], [*self._main, *self._exhibits]
            widths = narrow, room - narrow
        else:
            left, right = [self._explanation, *self._exhibits], self._footer
            widths = room - narrow, narrow
        return layout.Columns(Stack(spaced(left)), Stack(spaced(right)), widths=widths, divider=_GUTTER)


def ruling_text(answer: str, state: RunState) -> Content:
    """The answer as inline Markdown, or as plain text if it is a ballot."""
    return plain(answer) if state.final_polls else inline(answer)


def _ruling(result: ResultParts, state: RunState) -> Iterator[Block]:
    label, style = result.label, CONFIDENCE_STYLES[result.label.confidence]
    if result.given:
        stood = state.decision is not None and state.decision.given_answer == "stood"
        yield line(result.given, "bold $success" if stood else "bold $error")
    yield Row(ruling_text(result.answer, state).stylize_before("bold"), badge(label.confidence) + "  ")
    yield from (line(text, "$warning") for text in (*phrases.result_notices(state), *phrases.caveats(state)))
    if label.confidence != "high":
        yield line(phrases.label_summary(label, result.uncertainty), style)
    caps = [link.text for link in label.chain if link.lowers] if label.chain else label.reasons
    yield from (line(text, "", "✗ ", f"bold {style}") for text in caps)


def _workings(state: RunState) -> list[_Section]:
    """The run's tables. Findings are set out with their quotes, which a table has no room for."""
    findings = spaced([*brief_rows(each, state)] for each in state.standing_findings)
    aside = [line(text, "$muted")] if findings and (text := review_of(state).set_aside) else []
    tables = (each for each in all_tables(state) if not (findings and each.title == "Findings"))
    return [section("Findings", spaced([findings, aside])), table_rows(tables)]


def _checked(facts: Iterable[CheckedFact], state: RunState) -> Iterator[Block]:
    for each in facts:
        yield Row(said(each.fact))
        yield Indented(Stack(quote_rows([each.quote], state)), Content("  "))


def chain_rows(label: Label) -> Iterator[Block]:
    """The links that do not lower the label."""
    if label.confidence == "high" and not label.chain:
        yield line(phrases.label_summary(label))
    for link in label.chain:
        if link.holds:
            yield line(link.text, "", "✓ ", "$success")
        elif not link.lowers:
            yield line(link.text, "$muted", "– ")


def _notes(state: RunState, past: PastRuns) -> Iterator[Block]:
    receipt = phrases.receipt(state.started.attachments.receipt)
    yield from (labelled("Attached", text, "$warning", 10) for text in receipt if not text.startswith("sent"))
    if notice := phrases.memory_notice(state.recalled):
        yield labelled("Memory", notice, "$warning", 10)
    yield from (labelled("Health", alert, "$warning", 10) for alert in past.health_alerts)
    if past.track_record:
        rated = f" (you rated this one {state.rating})" if state.rating else ""
        yield labelled("Record", past.track_record + rated, "", 10)
    if state.noted and state.noted.outcome != "none":
        yield labelled("Profile", f"{state.noted.text} {state.noted.summary}".strip(), "$muted", 10)


def _position(result: ResultParts, state: RunState) -> _Section:
    overruled = state.decision is not None and state.decision.stance == "overrules"
    return section(result.position_title, prose(result.position), "$error" if overruled else "$answerer")


def section(title: str, rows: Iterable[Block], style: str = "$muted") -> _Section:
    body = list(rows)
    return [layout.TitledRule(plain(title, f"bold {style}")), *body] if body else []
