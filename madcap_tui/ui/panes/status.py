"""The top line: who is seated, how far the run is, and what it has cost."""

import re
from collections.abc import Iterator
from itertools import starmap
from pathlib import Path

from textual.content import Content
from textual.widget import Widget

from madcap_tui.core.domain import Role, short_name
from madcap_tui.core.text import counted, one_line
from madcap_tui.modes import mode_named
from madcap_tui.report.phrases import money, spending
from madcap_tui.ui.layout import plain
from madcap_tui.ui.panes.base import STATUS_WORDS
from madcap_tui.ui.runner import Runner

_ROOM_FOR_TOKENS = 100
_PART = re.compile(r".[^-:_]*")


class StatusBar(Widget):
    _source: object = None

    def __init__(self, runner: Runner, *, scripted: bool) -> None:
        super().__init__()
        self._runner, self._scripted = runner, scripted

    def show(self) -> None:
        runner = self._runner
        opened = runner.run, runner.repos, runner.tools
        source = (self._progress().plain, runner.seating, runner.options, runner.running, opened)
        if source != self._source:
            self._source = source
            self.refresh()

    def render(self) -> Content:
        name = Content.assemble((" MADCAP ", "bold reverse $accent"), " ", self._mode(), self._repos())
        if tools := self._runner.tools:
            name += plain(f" ↗ {', '.join(tools)}", "$warning").truncate(self.size.width // 6, ellipsis=True)
        progress = self._progress()
        room = max(0, self.size.width - name.cell_length - progress.cell_length - 4)
        cast = next((form for form in self._cast_labels() if form.cell_length <= room), Content())
        return name + "  " + cast.truncate(room, pad=True) + "  " + progress

    def _mode(self) -> Content:
        options = self._runner.options
        if self._scripted:
            return plain("scripted demo", "bold $warning")
        if self._runner.shows_review:
            return plain("code review", "bold")
        pipeline = "pipeline" in mode_named(options.mode).options and options.pipeline
        return plain(Path(pipeline).stem if pipeline else options.mode, "bold")

    def _repos(self) -> Content:
        if not (repos := self._runner.repos):
            return Content()
        name = plain(one_line(Path(repos[0]).name)).truncate(self.size.width // 6, ellipsis=True)
        more = f" +{len(repos) - 1}" if len(repos) > 1 else ""
        return Content.assemble((" in ", "$muted"), (name + f"/{more}").stylize("$accent"))

    def _cast_labels(self) -> Iterator[Content]:
        """Labels for the cast, longest first. Each says whether text leaves the machine."""
        runner = self._runner
        if runner.seating is None:
            yield plain("no models picked yet", "$muted")
            return
        live = runner.state if runner.running or runner.shows_review else None
        cast = live.cast if live and live.seatings else runner.seating.cast
        remote = set(runner.service.casts.remote_seats(cast.seats))
        roles = [each for each in cast.roles if not (cast.step_seats and each == ("member", cast.judge))]
        roles = roles if len(cast.seats) > 1 else roles[:1]
        dot = plain(" · ", "$muted")

        def in_full(role: Role, seat: str) -> Content:
            titled = len(roles) > 1 and role != "member" and not mode_named(cast.mode).titles
            return Content.assemble(
                (f"{role.title()} " if titled else "", "$muted"),
                plain(short_name(seat), f"${role}"),
                (" (remote)" if seat in remote else "", "$muted"),
                (" in every seat" if len(roles) == 1 else "", "$muted"),
            )

        yield dot.join(starmap(in_full, roles))
        remote_count = plain(f" ({len(remote)} remote)" if remote else "", "$muted")
        for names in _abbreviations({seat: short_name(seat) for seat in cast.seats}):
            yield dot.join(plain(names[seat], f"${role}") for role, seat in roles) + remote_count
        yield plain(counted(len(cast.seats), "model"), "$muted") + remote_count

    def _progress(self) -> Content:
        if (state := self._runner.state) is None:
            return Content()
        minutes, seconds = divmod(int(self._runner.seconds), 60)
        stage = STATUS_WORDS.get(state.status, state.status)
        if self._runner.asking:
            stage = "your turn"
        elif not (self._runner.running or state.seatings):
            stage = "not started"
        elif self._runner.running and state.rounds and state.is_debate:
            stage = f"round {min(len(state.rounds), state.round_limit)}/{state.round_limit}"
        parts, usage = [stage, f"{minutes}:{seconds:02}"], state.usage
        if usage.calls and self.size.width >= _ROOM_FOR_TOKENS:
            parts.append(spending(usage))
        elif usage.known_cost:
            parts.append(money(usage.known_cost) + ("+" if usage.cost is None else ""))
        return plain(" · ".join(parts), "$muted")


def _abbreviations(names: dict[str, str]) -> Iterator[dict[str, str]]:
    """Shorten all the names to the same number of parts, one fewer each time, if they stay distinct."""
    yield names
    for most in reversed(range(1, max(len(_PART.findall(name)) for name in names.values()))):
        cuts = {seat: "".join(_PART.findall(name)[:most]) for seat, name in names.items()}
        taken = list(cuts.values())
        names = {seat: cut if taken.count(cut) == 1 else names[seat] for seat, cut in cuts.items()}
        yield names
