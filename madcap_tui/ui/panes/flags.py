"""How a change of meaning is shown: the words that it concerns, its flag, and who looked for it."""

from collections.abc import Iterable, Iterator, Sequence

from textual.content import Content

from madcap_tui.core.domain import Drift, SecondReading, short_name
from madcap_tui.core.state import Flag, RunState, Turn
from madcap_tui.core.steps import Step
from madcap_tui.parsing.highlights import Spans, quoted_span
from madcap_tui.report import phrases
from madcap_tui.report.result import readable
from madcap_tui.ui.layout import Row, line

# Reversed, so that it does not rest on colour.
QUOTED = "not strike reverse $warning"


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
