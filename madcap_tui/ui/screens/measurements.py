"""The lab and the health figures, as screens."""

import asyncio
from dataclasses import replace

from textual.app import ComposeResult
from textual.containers import VerticalScroll
from textual.screen import Screen
from textual.widgets import Footer

from madcap_tui.core.errors import MadcapError
from madcap_tui.measure.lab import Options, run_lab
from madcap_tui.measure.tables import health_tables, lab_tables
from madcap_tui.report.tables import Table
from madcap_tui.service.service import Service
from madcap_tui.store.home import user_path
from madcap_tui.ui import keys
from madcap_tui.ui.panes.base import StaticText
from madcap_tui.ui.panes.report import table_rows
from madcap_tui.ui.screens.dialogs import TextDialog, in_worker


class _TablesScreen(Screen[None]):
    HEADING: str

    def __init__(self, service: Service) -> None:
        super().__init__()
        self._service, self._text = service, StaticText()

    def compose(self) -> ComposeResult:
        with VerticalScroll(classes="pane") as pane:
            pane.border_title = self.HEADING
            yield self._text
        yield Footer(compact=True)

    def _show(self, tables: list[Table]) -> None:
        self._text.draw(tables, lambda: table_rows(tables))


class HealthScreen(_TablesScreen):
    BINDINGS = [*keys.BACK]
    HEADING = "Health: do your models still challenge one another?"

    def on_mount(self) -> None:
        try:
            self._show(list(health_tables(self._service.runs.health())))
        except MadcapError as error:
            self._show(_failure(error))


class LabScreen(_TablesScreen):
    BINDINGS = [*keys.LAB, *keys.BACK]
    HEADING = "Lab: the voting rules under attack"

    _options = Options()

    def on_mount(self) -> None:
        self._run()

    def action_attackers(self) -> None:
        attackers = {None: 1, 1: 2, 2: 3}.get(self._options.attackers)
        self._options = replace(self._options, attackers=attackers)
        self._run()

    @in_worker
    async def action_replay(self) -> None:
        path = await TextDialog("Recorded answers", note="The path of a file of JSON lines.").ask()
        if path and (panel := await TextDialog("Panel", note="The members, with commas between.").ask()):
            members = tuple(name.strip() for name in panel.split(","))
            self._options = Options(user_path(path), members, attackers=self._options.attackers)
            self._run()

    @in_worker
    async def _run(self) -> None:
        options = self._options
        self._show([Table("", notes=["Counting the votes…"])])
        try:
            tables = list(lab_tables(await asyncio.to_thread(run_lab, options, self._service.casts.families)))
        except MadcapError as error:
            tables = _failure(error)
        if options == self._options:
            self._show(tables)


def _failure(error: MadcapError) -> list[Table]:
    return [Table("", notes=[f"✗ {error}"])]
