"""The findings, most serious first. Those that no longer stand come last, in one line each."""

from collections.abc import Sequence
from functools import partial

from textual.content import Content
from textual.widgets import OptionList
from textual.widgets.option_list import Option

from madcap_tui.core.panels import CheckedFinding
from madcap_tui.core.state import RunState
from madcap_tui.report.code_review import place_of
from madcap_tui.ui import finding_rows
from madcap_tui.ui.layout import Block, Clipped, Indented, Line, RenderContext, Row, Stack, plain
from madcap_tui.ui.panes.base import Pane

_TITLE_LINES = 3
_OVERVIEW = plain("≡ ", "$accent") + "Overview"


class _Ends(Block):
    """One line with a text at each end. The left one gives way."""

    def __init__(self, left: Content, right: Content) -> None:
        self._left, self._right = left, right

    def _lay_out(self, width: int, context: RenderContext) -> Sequence[Line]:
        left = self._left.truncate(max(1, width - self._right.cell_length - 2), ellipsis=True, pad=True)
        return [partial(context.segments, (left + "  " + self._right).truncate(width))]


class _WithPlace(_Ends):
    """Where the place does not fit beside the left text, it goes below, and keeps its end."""

    def _lay_out(self, width: int, context: RenderContext) -> Sequence[Line]:
        if self._left.cell_length + 2 + self._right.cell_length <= width:
            return super()._lay_out(width, context)
        place = self._right if len(self._right) <= width else plain("…", "$muted") + self._right[1 - width :]
        return Stack([Row(self._left), Row(place)]).lines(width, context)


class FindingsPane(OptionList, Pane):
    TITLE = "Findings"
    HINTS = ("next_finding", "previous_finding", "source", "zoom")

    def __init__(self) -> None:
        super().__init__()
        self.findings: list[CheckedFinding] = []
        """In the order of the rows, which start with the overview."""
        self._rows: dict[tuple[CheckedFinding, str, bool], Block] = {}
        self._shown: object = None

    @property
    def selected(self) -> CheckedFinding | None:
        """None for the overview."""
        return self.findings[self.highlighted - 1] if self.highlighted else None

    def select(self, number: int | None) -> None:
        """Go to a finding, or to the one that it was merged into."""
        holds = (
            at
            for at, each in enumerate(self.findings, 1)
            if any(one.number == number for one in (each, *each.repeats))
        )
        self.highlighted = next(holds, 0)

    def leave(self, dismissed: CheckedFinding) -> None:
        """Go on to the next finding that stands, or else back to the last."""
        at, gone = self.findings.index(dismissed), set(dismissed.dismissals)
        others = (*self.findings[at:], *reversed(self.findings[:at]))
        standing = (each for each in others if each.stands and not gone.issuperset(each.dismissals))
        self.select(next((each.number for each in standing), None))

    def show(self, state: RunState, *, brief: bool) -> None:
        if (shown := (state.id, len(state.results), state.status, brief)) == self._shown:
            return
        self._shown, selected = shown, self.selected
        self.findings = sorted(state.findings, key=lambda each: not each.stands)
        sources = [(each, finding_rows.status_of(each, state), brief) for each in self.findings]
        self._rows = {each: self._rows.get(each) or _row(each[0], state, brief=brief) for each in sources}
        standing = sum(each.stands for each in self.findings)
        options: list[Option | None] = [Option(_OVERVIEW)]
        for at, source in enumerate(sources):
            options += [*[None] * (not brief and at <= standing), Option(self._rows[source])]
        self.set_options(options)
        self.select(selected.number if selected else None)
        aside = len(self.findings) - standing
        self.set_heading(f"{self.TITLE} {standing}", f" · {aside} set aside" if aside else "")
        self.update_title()


def _row(finding: CheckedFinding, state: RunState, *, brief: bool) -> Block:
    title, mark = finding_rows.title_of(finding), finding_rows.mark_of(finding, state)
    standing = finding_rows.standing_of(finding, state)
    if not finding.stands:
        status = plain(finding_rows.status_of(finding, state), "$muted")
        return _Ends(mark + plain(title.plain, "$muted"), status)
    if brief:
        return _Ends(mark + title, standing)
    place = plain(place_of(finding), "$muted")
    return Indented(Stack([Clipped(Row(title), _TITLE_LINES), _WithPlace(standing, place)]), mark)
