"""What the Answerer wrote beside what the Critic saw, and how a change of meaning is shown."""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import starmap

from textual.content import Content

from madcap_tui.core.domain import Drift, SecondReading, short_name
from madcap_tui.core.events import Restated
from madcap_tui.core.state import Flag, RunState, Turn
from madcap_tui.core.steps import Step
from madcap_tui.parsing.highlights import Spans, absent_words, quoted_span
from madcap_tui.report import phrases
from madcap_tui.report.result import readable
from madcap_tui.ui.layout import BLANK, Block, Columns, Row, Stack, line, plain
from madcap_tui.ui.panes.base import TextPane
from madcap_tui.ui.prose import exhibit_rows, plain_words, prose

# Struck and underlined, so that the difference does not rest on colour.
REMOVED, ADDED = "strike $muted", "underline $success"
_BEFORE_THE_FIRST = (
    "The Judge restates each answer as neutral claims, and the Critic sees only those. "
    "They appear here, beside the Answerer's words."
)
# Reversed, so that it does not rest on colour.
QUOTED = "not strike reverse $warning"


class RestatementPane(TextPane):
    TITLE = "Restatement"
    HINTS = ("dismiss_flag", "changes", "zoom")

    def show(self, state: RunState, number: int | None) -> None:
        """Show round `number`, else the latest; after the verdict, the latest whose drift caps it."""
        going_on = (turn for turn in state.turns.values() if turn.status != "stopped")
        restating = [turn for turn in going_on if turn.step == Step.RESTATE]
        capping = [flag.round for flag in state.firm_flags] if state.decision else []
        number = number or max(capping, default=0) or max((turn.round for turn in restating), default=0)
        shown = state.rounds[number - 1] if number else None
        parts = [turn for turn in restating if turn.round == number]
        title = f"Restatement, round {number}" if number else self.TITLE
        if shown and shown.restated:
            self.set_heading(title, f" · {phrases.restatement_summary(shown.restated, state)}")
            restated, reader = shown.restated, live_reading(state, number)
            source = state.id, restated, reader is None, state.status, set(state.dismissed)
            self.draw(source, lambda: _diff(restated, reader, state))
            return
        self.set_heading(title)
        if parts:
            written = (claim for turn in parts for claim in phrases.partial_list(turn, "claims"))
            claims = [readable(str(claim), state) for claim in written]
            answer = state.turns[f"round{number}/answer"].text
            self.draw(
                (answer, claims),
                lambda: [_heading(state, number), _InProgress(readable(answer, state), claims)],
            )
        else:
            unread = shown and shown.answer and state.verdict_key in state.turns
            text = "No Critic read this answer." if unread else _BEFORE_THE_FIRST
            self.draw(text, lambda: [line(text, "$muted")])

    def after_layout(self) -> None:
        """Scroll to the claim that is being written, or else to the first firm drift."""
        rows = self.stack.rows
        if rows and isinstance(rows[-1], _InProgress):
            end = self.line_of(len(rows) - 1) + rows[-1].claims.height
        else:
            end = self.line_of(next((at for at, row in enumerate(rows, 1) if isinstance(row, _Drifted)), 0))
        self.scroll_to(y=max(0, end - self.size.height), animate=False, immediate=True)


class _InProgress(Columns):
    """An answer beside its claims, as far as they have come."""

    def __init__(self, answer: str, claims: Sequence[str]) -> None:
        self.claims = Stack(starmap(_arriving, enumerate(claims, 1)))
        super().__init__(Stack(prose(answer)), self.claims)


class _Drifted(Columns):
    """A passage with firm drift."""


_GAP = Columns(BLANK, BLANK)


def _heading(state: RunState, number: int) -> Block:
    source = "You gave" if state.is_given(number) else "Answerer wrote"
    return Columns(line(source, "bold $answerer"), line("Critic saw", "bold $critic"))


def _claim(number: int, text: Content) -> Row:
    return Row(text, plain(f"{number:<2} ", "bold $muted"))


@lru_cache(maxsize=256)
def _arriving(number: int, text: str) -> Row:
    return _claim(number, plain(text))


def _awaits_reading(restated: Restated, state: RunState) -> bool:
    return restated.reading is None and state.status == "running"


def shown_flags(state: RunState) -> list[Flag]:
    """The flags, less the guesses that a second reader is about to replace."""
    unread = {each.number for each in state.rounds if each.restated and _awaits_reading(each.restated, state)}
    return [flag for flag in state.flags if flag.drift.firm or flag.round not in unread]


def _diff(restated: Restated, reader: Turn | None, state: RunState) -> Iterator[Block]:
    flags = [flag for flag in shown_flags(state) if flag.round == restated.round]
    sources, claims = _compared(restated, state)
    for flag in flags:
        if flag not in state.dismissed:
            own_claims = [number - 1 for number in restated.passages[flag.passage].claims]
            _mark_quote(flag.drift.quote, (sources, [flag.passage]), (claims, own_claims))
    yield from reading_rows(restated.reading, reader, flags)
    yield _heading(state, restated.round)
    labels = {f"[{exhibit.label}]" for exhibit in restated.exhibits}
    for index, passage in enumerate(restated.passages):
        own = [flag for flag in flags if flag.passage == index]
        # An exhibit went unchanged, so it must not look left out.
        has_words = any(map(str.isalnum, passage.source)) and not set(passage.source.splitlines()) <= labels
        if passage.claims or own or has_words:
            seen = [_claim(number, claims[number - 1]) for number in passage.claims]
            beside = _Drifted if any(flag.drift.firm for flag in own) else Columns
            yield _GAP
            yield beside(Row(sources[index]), Stack([*seen, *(flag_row(flag, state) for flag in own)]))
    for exhibit in restated.exhibits:
        yield BLANK
        yield from exhibit_rows(exhibit, "the Critic saw it unchanged")
    for drift in restated.mended:
        yield from (BLANK, mended_row(drift, state))


def _compared(restated: Restated, state: RunState) -> tuple[list[Content], list[Content]]:
    """Each passage and each claim, with the words that the other side lacks marked."""
    sources, claims = [], [plain(readable(claim, state, restated.exhibits)) for claim in restated.claims]
    was_read = restated.reading is not None and restated.reading.outcome == "read"
    for passage in restated.passages:
        source = plain(plain_words(readable(passage.source, state, restated.exhibits)))
        # That a passage has no counterpart is only a guess, and a reader knows better.
        is_guess = not (passage.source and passage.claims) and not any(each.firm for each in passage.drift)
        if _awaits_reading(restated, state) or (is_guess and was_read):
            sources.append(source)
            continue
        said = " ".join(claims[number - 1].plain for number in passage.claims)
        sources.append(marked(source, absent_words(source.plain, said), REMOVED))
        for number in passage.claims:
            claim = claims[number - 1]
            claims[number - 1] = marked(claim, absent_words(claim.plain, source.plain), ADDED)
    return sources, claims


def _mark_quote(quote: str, *sides: tuple[list[Content], Sequence[int]]) -> None:
    """Highlight a quote. Each side is its texts, and the places of those to search first."""
    for anywhere in (False, True):
        found = False
        for texts, own in sides:
            places = range(len(texts)) if anywhere else own
            for at, span in quoted_spans(quote, [texts[place].plain for place in places]):
                texts[places[at]], found = marked(texts[places[at]], [span], QUOTED), True
        if found:
            return


def marked(content: Content, spans: Spans, style: str) -> Content:
    for start, end in spans:
        content = content.stylize(style, start, end)
    return content


def quoted_spans(quote: str, texts: Sequence[str]) -> Iterator[tuple[int, tuple[int, int]]]:
    """The place of each text that holds a part of the quote, with that part. A quote may run over several."""
    start, end = quoted_span(quote, "\n".join(texts)) or (0, 0)
    for place, text in enumerate(texts):
        if start < len(text) and end > 0:
            yield place, (max(0, start), min(len(text), end))
        start, end = start - len(text) - 1, end - len(text) - 1


def with_quotes(content: Content, flags: Iterable[Flag], state: RunState) -> Content:
    quotes = (flag.drift.quote for flag in flags if flag not in state.dismissed)
    return marked(content, [span for quote in quotes if (span := quoted_span(quote, content.plain))], QUOTED)


def flag_row(flag: Flag, state: RunState) -> Row:
    text = readable(phrases.flag(flag.drift), state)
    if flag in state.dismissed:
        return line(f"dismissed: {text}", "$muted", "✓ ")
    return line(text, "bold $warning", "⚠ ") if flag.drift.firm else line(text, "italic $muted", "~ ")


def mended_row(drift: Drift, state: RunState) -> Row:
    return line(f"Mended: {readable(phrases.flag(drift), state)}", "$muted", "✓ ", "$success")


def live_reading(state: RunState, number: int) -> Turn | None:
    """The second reader's turn on that round, while it runs. Round 0 is the rephrased question."""
    if number == 0 and (state.rephrased is None or state.rephrased.checked):
        return None
    turns = (turn for turn in state.turns.values() if turn.step == Step.READ and turn.round == number)
    return next((turn for turn in turns if turn.status == "live"), None)


def reading_rows(reading: SecondReading | None, live: Turn | None, flags: Sequence[Flag]) -> list[Row]:
    """Who compared a rewrite with its original, or why nobody did."""
    if live:
        return [line(f"{short_name(live.seat)} is comparing the meaning…", "italic $muted", "● ", "$reader")]
    if reading is None:
        return []
    reader = short_name(reading.reader or "The reader")
    if reading.outcome != "read":
        why = {
            "failed": f"{reader} failed to compare the meaning.",
            "no reader": "No second model could compare the meaning.",
            "same model": "Only the model that wrote it compared the meaning.",
        }
        return [line(f"Not checked. {why[reading.outcome]}", "$warning", "✗ ")]
    if any(flag.drift.firm for flag in flags):
        return [line(f"Read by {reader}.", "$muted", "• ")]
    return [line(f"Read by {reader}: the same meaning.", "$muted", "✓ ", "$success")]
