"""What the Answerer wrote beside what the Critic saw, word by word."""

from collections.abc import Iterator

from textual.content import Content
from textual.visual import Visual

from madcap_tui.domain import Passage
from madcap_tui.export import wording
from madcap_tui.rules.word_diff import Spans, absent_words
from madcap_tui.run_state import Flag, Round, RunState
from madcap_tui.ui.panes.base import SheetPane
from madcap_tui.ui.prose import bare, prose
from madcap_tui.ui.sheet import BLANK, Beside, Row, Sheet, line, plain

# Struck and underlined, so that the difference does not rest on colour.
REMOVED, ADDED = "strike $muted", "underline $success"


class RestatementPane(SheetPane):
    TITLE = "Restatement"
    HINTS = ("dismiss_flag", "changes", "zoom")

    def show(self, state: RunState, number: int | None) -> None:
        """Round `number`, or else the latest; after the verdict, the latest whose drift caps its label."""
        restating = {turn.round: turn for turn in state.turns.values() if turn.step == "restate"}
        capping = [flag.round for flag in state.firm_flags] if state.decision else []
        number = number or max(capping, default=0) or max(restating, default=0)
        shown = state.rounds[number - 1] if number else None
        turn = restating.get(number)
        if shown and shown.restated:
            self.border_title = plain(
                f"Restatement, round {number} · {wording.restatement_summary(shown.restated, state)}"
            )
            if self.drawing.draw(
                (state.id, shown.restated, set(state.dismissed)), lambda: _diff(shown, state)
            ):
                self.call_after_refresh(self._reveal_drift)
            return
        self.border_title = f"Restatement, round {number}" if number else self.TITLE
        if shown and turn:
            claims = (
                _claim(place, plain(str(claim)))
                for place, claim in enumerate(wording.arriving_list(turn, "claims"), 1)
            )
            rows = [_HEADING, Beside(Sheet(prose(shown.answer or "")), Sheet(claims))]
            self.drawing.draw((state.id, number, turn.text), lambda: rows)
        else:
            unread = shown and shown.answer and state.verdict_key in state.turns
            text = (
                "No Critic read this answer."
                if unread
                else (
                    "The Judge restates each answer as neutral claims, and the Critic sees only those. "
                    "They appear here, beside the Answerer's words."
                )
            )
            self.drawing.draw(text, lambda: [line(text, "$muted")])

    def _reveal_drift(self) -> None:
        sheet = self.drawing.content
        rows = sheet.rows if isinstance(sheet, Sheet) else ()
        first = next((place for place, row in enumerate(rows, 1) if isinstance(row, _Drifted)), 0)
        bottom = Sheet(rows[:first]).get_height({}, self.drawing.size.width)
        self.scroll_to(y=max(0, bottom - self.size.height), animate=False)


class _Drifted(Beside):
    """A passage with firm drift."""


_HEADING = Beside(line("Answerer wrote", "bold $answerer"), line("Critic saw", "bold $critic"))
_GAP = Beside(BLANK, BLANK)


def marked(text: str, spans: Spans, style: str) -> Content:
    content = plain(text)
    for start, end in spans:
        content = content.stylize(style, start, end)
    return content


def flag_row(flag: Flag, state: RunState, indent: int = 0) -> Row:
    text, mark = f"{flag.drift.kind}: {flag.drift.text}", " " * indent
    if flag in state.dismissed:
        return line(f"dismissed, {text}", "$muted", f"{mark}✓ ")
    return (
        line(text, "bold $warning", f"{mark}⚠ ")
        if flag.drift.firm
        else line(flag.drift.kind, "italic $muted", f"{mark}~ ")
    )


def _claim(number: int, text: Content) -> Row:
    return Row(text, plain(f"{number:<2} ", "bold $muted"))


def _diff(shown: Round, state: RunState) -> Iterator[Visual]:
    assert shown.restated
    yield _HEADING
    for index, passage in enumerate(shown.restated.passages):
        if not (passage.claims or any(map(str.isalnum, passage.source))):
            continue
        flags = [flag_row(Flag(shown.number, index, drift), state) for drift in passage.drift]
        yield _GAP
        yield _passage(passage, shown.restated.claims, flags)
    for exhibit in shown.restated.exhibits:
        yield _GAP
        yield Beside(line(f"[{exhibit.label}]", "$muted"), line("The code, unchanged.", "$muted"))
    for drift in shown.restated.mended:
        yield BLANK
        yield line(f"Mended before the Critic read it: {drift.text}", "$success", "✓ ")


def _passage(passage: Passage, claims: tuple[str, ...], flags: list[Row]) -> Beside:
    source, texts = bare(passage.source), {number: bare(claims[number - 1]) for number in passage.claims}
    left = Row(marked(source, absent_words(source, " ".join(texts.values())), REMOVED))
    right = [
        _claim(number, marked(text, absent_words(text, source), ADDED)) for number, text in texts.items()
    ]
    return (_Drifted if any(drift.firm for drift in passage.drift) else Beside)(left, Sheet([*right, *flags]))
