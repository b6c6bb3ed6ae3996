"""The top line: who is seated, how far the run is, and what it has cost."""

from textual.content import Content
from textual.widget import Widget

from madcap_tui.domain import short_name
from madcap_tui.export.wording import money, spending
from madcap_tui.ui.driver import Driver
from madcap_tui.ui.sheet import plain

_ROOM_FOR_TOKENS = 100


class StatusBar(Widget):
    _source: object = None

    def __init__(self, driver: Driver, *, scripted: bool) -> None:
        super().__init__()
        self._driver, self._scripted = driver, scripted

    def show(self) -> None:
        driver = self._driver
        source = (self._progress().plain, driver.seating, driver.options.mode, driver.running)
        if source != self._source:
            self._source = source
            self.refresh()

    def render(self) -> Content:
        name = Content.assemble(
            (" MADCAP ", "bold reverse $accent"),
            (" scripted demo", "bold $warning")
            if self._scripted
            else (f" {self._driver.options.mode}", "bold"),
            "  ",
        )
        progress = self._progress()
        room = max(0, self.size.width - name.cell_length - progress.cell_length - 2)
        cast = self._cast(titles=self._cast(titles=True).cell_length <= room)
        return name + cast.truncate(room, ellipsis=True, pad=True) + "  " + progress

    def _cast(self, *, titles: bool) -> Content:
        driver = self._driver
        if driver.seating is None:
            return plain("no models picked yet", "$muted")
        live = driver.state if driver.running else None
        cast = live.cast if live and live.seatings else driver.seating.cast
        remote = driver.service.remote_seats(cast.seats)

        def seat(name: str, style: str) -> Content:
            return plain(short_name(name), style) + plain(" (remote)" * (name in remote), "$muted")

        if len(cast.seats) == 1:
            return seat(cast.answerer, "$answerer") + plain(" in every seat", "$muted")
        return plain(" · ", "$muted").join(
            plain(f"{role.title()} " * (titles and role != "member"), "$muted") + seat(name, f"${role}")
            for role, name in cast.roles
        )

    def _progress(self) -> Content:
        if (state := self._driver.state) is None:
            return Content()
        minutes, seconds = divmod(int(self._driver.seconds), 60)
        stage = state.status.replace("_", " ")
        if self._driver.asking:
            stage = "your turn"
        elif self._driver.running and state.rounds and state.started.mode == "debate":
            stage = f"round {min(len(state.rounds), state.round_limit)}/{state.round_limit}"
        spent = spending(state.usage) if self.size.width >= _ROOM_FOR_TOKENS else money(state.usage.cost)
        parts = [stage, f"{minutes}:{seconds:02}", *[spent] * bool(state.usage.calls)]
        return plain(" · ".join(parts), "$muted")
