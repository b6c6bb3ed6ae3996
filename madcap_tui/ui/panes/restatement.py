"""What the Answerer wrote beside what the Critic saw, word by word."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import starmap

from textual.content import Content

from madcap_tui.domain import Passage
from madcap_tui.export import wording
from madcap_tui.rules.word_diff import Spans, absent_words
from madcap_tui.run_state import Flag, Round, RunState
from madcap_tui.ui.panes.base import SheetPane
from madcap_tui.ui.prose import bare, prose
from madcap_tui.ui.sheet import BLANK, Beside, Part, Row, Sheet, line, plain

# Struck and underlined, so that the difference does not rest on colour.
REMOVED, ADDED = "strike $muted", "underline $success"


class RestatementPane(SheetPane):
    TITLE = "Restatement"
    HINTS = ("dismiss_flag", "changes", "zoom")

    def show(self, state: RunState, number: int | None) -> None:
        """Round `number`, or else the latest; after the verdict, the latest whose drift caps its label."""
        restating = [
            turn for turn in state.turns.values() if turn.step == "restate" and turn.status != "stopped"
        ]
        capping = [flag.round for flag in state.firm_flags] if state.decision else []
        number = number or max(capping, default=0) or max((turn.round for turn in restating), default=0)
        shown = state.rounds[number - 1] if number else None
        parts = [turn for turn in restating if turn.round == number]
        title = f"Restatement, round {number}" if number else self.TITLE
        self.following = bool(parts) and not (shown and shown.restated)
        if shown and shown.restated:
            self.entitle(title, f" · {wording.restatement_summary(shown.restated, state)}")
            self.draw((state.id, shown.restated, set(state.dismissed)), lambda: _diff(shown, state))
            return
        self.entitle(title)
        if parts:
            claims = [str(claim) for turn in parts for claim in wording.arriving_list(turn, "claims")]
            answer = state.turns[f"round{number}/answer"].text
            self.draw(
                (answer, claims),
                lambda: [
                    _HEADING,
                    Beside(Sheet(prose(answer)), Sheet(starmap(_arriving, enumerate(claims, 1)))),
                ],
            )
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
            self.draw(text, lambda: [line(text, "$muted")])

    def laid_out(self) -> None:
        """The first firm drift is brought into view."""
        first = next((place for place, row in enumerate(self.sheet.rows, 1) if isinstance(row, _Drifted)), 0)
        if self.following:
            super().laid_out()
        else:
            self.scroll_to(y=max(0, self.line_of(first) - self.size.height), animate=False, immediate=True)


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
    text, mark = flag.drift.text, " " * indent
    if flag in state.dismissed:
        return line(f"dismissed: {text}", "$muted", f"{mark}✓ ")
    return (
        line(text, "bold $warning", f"{mark}⚠ ")
        if flag.drift.firm
        else line(text, "italic $muted", f"{mark}~ ")
    )


def _claim(number: int, text: Content) -> Row:
    return Row(text, plain(f"{number:<2} ", "bold $muted"))


@lru_cache(maxsize=256)
def _arriving(number: int, text: str) -> Row:
    return _claim(number, plain(text))


def _diff(shown: Round, state: RunState) -> Iterator[Part]:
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
