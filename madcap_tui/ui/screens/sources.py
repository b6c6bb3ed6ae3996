"""Shows the source of a quote as the seats got it: a look's stored result, an exhibit or the claims."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

from textual.app import ComposeResult
from textual.binding import Binding
from textual.highlight import guess_language

from madcap_tui.checks.quotes import quoted_lines
from madcap_tui.core.domain import OWN_WORDS, Exhibit, Objection, Quote
from madcap_tui.core.events import Looked
from madcap_tui.core.panels import CheckedFinding
from madcap_tui.core.state import RunState, Turn
from madcap_tui.core.steps import Step
from madcap_tui.core.text import one_line
from madcap_tui.report.evidence import facts_of
from madcap_tui.ui.code_rows import CodePane, KnownFile, numbered
from madcap_tui.ui.layout import BLANK, Block, TitledRule, line, plain
from madcap_tui.ui.screens.dialogs import Dialog, PageDialog

_LINES_AROUND = 200


class QuotedSource(NamedTuple):
    title: str
    rows: Callable[[], Iterable[Block]]


class Sources:
    """The sources in a run, whose seats may also quote the exhibits of the earlier ones."""

    def __init__(self, earlier: Sequence[RunState], state: RunState) -> None:
        self._earlier, self._state = earlier, state
        self._facts = [each.quote for each in facts_of(state).checked]

    def of_looks(self, key: str | None = None) -> list[QuotedSource]:
        """Every look, or those of one turn, with all that is quoted from it marked."""
        quotes = [*self._facts, *(quote for each in self._state.objections for quote in each.quotes)]
        quotes += (quote for each in self._state.findings for quote in each.quotes)
        return [self._of_look(each, quotes) for each in self._state.evidence if key in (None, each.key)]

    def of_verdict(self) -> list[QuotedSource]:
        return [*self._of_quotes(self._facts), *self.of_findings(self._state.standing_findings)]

    def of_findings(self, findings: Iterable[CheckedFinding]) -> list[QuotedSource]:
        """For each, the challenger's evidence, and then its own line unless that was among it."""
        found: list[QuotedSource] = []
        for each in findings:
            own = Quote(text=each.quote, source=each.file if each.located else "", line=each.line)
            is_new = each.quote and own.place not in (quote.place for quote in each.quotes)
            found += self._of_quotes([*each.quotes, own] if is_new else each.quotes)
        return found

    def of_objections(self, objections: Iterable[Objection]) -> list[QuotedSource]:
        return [source for each in objections for source in self._of_quotes(each.quotes, each.round)]

    def of_turn(self, turn: Turn) -> list[QuotedSource]:
        raised = self._state.rounds[turn.round - 1].objections if turn.step == Step.CRITIQUE else []
        own = (each for each in raised if turn.member in each.critics)
        return self.of_objections(own) or self.of_looks(turn.key)

    def _of_look(self, looked: Looked, quotes: Collection[Quote]) -> QuotedSource:
        look, own = looked.look, [quote for quote in quotes if quote.evidence == looked.id]
        title = "Computed" if look.tool == "python" else one_line(f"{look.tool} {look.argument}")
        return QuotedSource(f"{looked.by} · {title}", partial(_look_rows, looked, own))

    def _of_quotes(self, quotes: Iterable[Quote], number: int = 0) -> Iterator[QuotedSource]:
        for quote in (each for each in quotes if each.verified):
            if looked := next((each for each in self._state.evidence if each.id == quote.evidence), None):
                yield self._of_look(looked, [quote])
            elif exhibit := next(self._exhibits_with(quote), None):
                yield QuotedSource(quote.place, partial(_exhibit_rows, exhibit, quote))
            elif self._state.started.change and quote.line:
                yield QuotedSource(quote.place, partial(_file_rows, self._state, quote))
            elif number and (restated := self._state.rounds[number - 1].restated):
                yield QuotedSource(f"The claims of round {number}", partial(_claims, restated.claims, quote))

    def _exhibits_with(self, quote: Quote) -> Iterator[Exhibit]:
        for state in (self._state, *reversed(self._earlier)):
            exhibits = [*state.started.attachments.exhibits]
            if rephrased := state.rephrased:
                exhibits += [*rephrased.exhibits, Exhibit(label=OWN_WORDS, content=rephrased.own_words or "")]
            exhibits += (each for turn in state.rounds if turn.restated for each in turn.restated.exhibits)
            named = [each for each in exhibits if each.label == quote.source]
            # A quote from a diff goes by its file, which the diff names.
            named += (each for each in exhibits if f"{quote.source}\n" in each.content)
            yield from (each for each in named if quoted_lines(quote.text, each.content))


def _look_rows(looked: Looked, quotes: Collection[Quote]) -> Iterator[Block]:
    look, result, path = looked.look, looked.result, None

    def marked(text: str, source: str) -> set[int]:
        return {at for each in quotes if each.source == source for at in quoted_lines(each.text, text)}

    if look.server:
        yield from (_rule("Sent"), *numbered(look.argument, "json"), BLANK, _rule("Result"))
    if look.tool == "python":
        origin = "which a model wrote" if looked.seat else "which MADCAP copied from what you gave"
        yield line(f"The output is only as good as the script, {origin}.", "$muted")
        yield from (BLANK, _rule("Script"), *numbered(look.argument, "python"), BLANK)
    for excerpt in result.excerpts:
        if path != (path := excerpt.path):
            language = guess_language(excerpt.text[:1000], path)
            yield _rule(path)
        yield from numbered(excerpt.text, language, marked(excerpt.text, path), excerpt.line)
    if result.excerpts and not marked(result.text, look.tool):
        yield from (BLANK, line(result.text, "$muted")) if result.text else ()
    else:
        yield _rule("Output" if result.outcome == "ok" else result.outcome.capitalize())
        yield from numbered(result.text or "(nothing)", "text", marked(result.text, look.tool))


def _exhibit_rows(exhibit: Exhibit, quote: Quote) -> Iterator[Block]:
    """The lines around the quote, since an attachment may be too long to colour at once."""
    lines, quoted = exhibit.content.removesuffix("\n").split("\n"), quoted_lines(quote.text, exhibit.content)
    first, last = max(1, quoted.start - _LINES_AROUND), min(len(lines), quoted.stop + _LINES_AROUND)
    if last - first + 1 < len(lines):
        yield line(f"Lines {first:,}-{last:,} of {len(lines):,}.", "$muted")
    marked = {at - first + 1 for at in quoted}
    yield from numbered("\n".join(lines[first - 1 : last]), exhibit.language, marked, first)


def _file_rows(state: RunState, quote: Quote) -> Iterable[Block]:
    file = KnownFile(quote.source, state)
    if marked := file.covered_by(quote):
        return file.rows(marked, file.around(marked[0], _LINES_AROUND))
    return numbered(quote.text, file.language, first=quote.line or 1)


def _claims(claims: Sequence[str], quote: Quote) -> Iterator[Block]:
    marked = {at for at in range(1, len(claims) + 1) if quote.source == f"claim {at}"}
    return numbered("\n".join(map(one_line, claims)), "text", marked)


def _rule(title: str) -> Block:
    return TitledRule(plain(title, "bold $muted"))


class SourceDialog(Dialog[None]):
    """Shows one source at a time, open at its quoted lines."""

    BINDINGS = [
        *PageDialog.BINDINGS,
        Binding("left", "step(-1)", show=False, priority=True),
        Binding("right", "step(1)", show=False, priority=True),
    ]

    def __init__(self, sources: Sequence[QuotedSource], first: int = 0) -> None:
        super().__init__()
        self._sources, self._at, self._page = sources, first, CodePane()
        self._page.set_classes("page wide-page")
        self.action_step(0)

    def compose(self) -> ComposeResult:
        yield self._page

    def action_step(self, direction: int) -> None:
        count = len(self._sources)
        self._at = (self._at + direction) % count
        source = self._sources[self._at]
        title = f"← {self._at + 1} of {count} →  " * (count > 1) + source.title
        self._page.show(plain(title), title, source.rows())
