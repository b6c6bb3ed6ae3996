"""Starting a review from the app, and the actions on the selected finding."""

import asyncio
import os
from dataclasses import replace
from pathlib import Path

from textual.widget import Widget

from madcap_tui.core.domain import Attachments, Exhibit
from madcap_tui.core.errors import UsageError
from madcap_tui.core.panels import CheckedFinding
from madcap_tui.core.state import RunState
from madcap_tui.report.code_review import challenge_line, place_of, scope_of, task_text
from madcap_tui.ui import editor, keys
from madcap_tui.ui.code_rows import KnownFile
from madcap_tui.ui.layout import line
from madcap_tui.ui.review.findings_pane import FindingsPane
from madcap_tui.ui.runner import Runner
from madcap_tui.ui.screens.dialogs import ConfirmDialog, copy, in_worker, notify
from madcap_tui.ui.screens.models import ready_to_play
from madcap_tui.ui.screens.repository import providers_of
from madcap_tui.ui.screens.sources import SourceDialog, Sources

_LINES_IN_AN_EXHIBIT = 60
_MAX_ARGUMENT_LENGTH = 4000


async def review_uncommitted(screen: Widget, runner: Runner) -> None:
    options, shown = replace(runner.options, pipeline=None), runner.run
    runner.refuse_while_running(keys.label(screen, "stop"))
    folder = runner.repos[0] if runner.repos else "."
    notify(screen, "Reading the uncommitted change…")
    run = await asyncio.to_thread(runner.service.reviews.new_run, options, folder=folder)
    screen.app.clear_notifications()
    change = run.state.started.change
    assert change
    if runner.running or runner.run is not shown or not await ready_to_play(runner):
        return
    assert runner.seating
    seats = runner.seating.for_mode("pipeline", run.state.started.pipeline).cast.seats
    if remote := providers_of(runner.service.casts.remote_seats(seats)):
        sent = line(f"The change goes to {remote}, with whatever the reviewers read in {change.root}.")
        if not await ConfirmDialog("Review this change?", line(scope_of(change), "bold"), sent).ask():
            return
    await runner.start(run)


class FindingActions:
    """Each public method but `forget` is the action of that name in `keys`."""

    def __init__(self, screen: Widget, runner: Runner, findings: FindingsPane) -> None:
        self._screen, self._runner, self._findings = screen, runner, findings
        self._dismissed: list[CheckedFinding] = []

    @property
    def can_undo(self) -> bool:
        return bool(self._dismissed)

    def forget(self) -> None:
        self._dismissed.clear()

    @property
    def _selected(self) -> CheckedFinding:
        if (finding := self._findings.selected) is None:
            raise UsageError("Select a finding first.")
        return finding

    @property
    def _state(self) -> RunState:
        return self._runner.current().state

    def edit_finding(self) -> None:
        finding, change = self._selected, self._state.started.change
        assert change
        self._wait_for_the_end("The editor can open")
        file = editor.file_within(Path(change.root), finding.file)
        number = editor.line_now(file, finding.line, "" if finding.removed else finding.quote)
        editor.run_editor(self._screen.app, editor.editor_command(os.environ, file, number))

    def dismiss_finding(self) -> None:
        if (finding := self._selected).dismissed:
            self._restore(finding)
            return
        self._runner.service.reviews.dismiss(self._runner.current(), finding)
        self._dismissed.append(finding)
        self._findings.leave(finding)
        undo = keys.label(self._screen, "undo_dismissal")
        notify(self._screen, f"Dismissed until its line changes. Press {undo} to undo.")

    def undo_dismissal(self) -> None:
        if self._dismissed:
            self._restore(self._dismissed[-1])

    def _restore(self, finding: CheckedFinding) -> None:
        self._runner.service.reviews.restore(self._runner.current(), finding)
        self._dismissed = [each for each in self._dismissed if each.number != finding.number]
        self._findings.select(finding.number)
        self._screen.app.clear_notifications()

    def copy_task(self) -> None:
        copy(
            self._screen, task_text(self._selected, self._state), "the finding, as a task for a coding agent,"
        )

    def source(self) -> None:
        if sources := Sources((), self._state).of_findings([self._selected]):
            self._screen.app.push_screen(SourceDialog(sources))

    def debate_finding(self) -> None:
        self._wait_for_the_end("A debate can start")
        _debate(self._screen, self._runner, self._selected, self._state)

    def _wait_for_the_end(self, what: str) -> None:
        if self._runner.running:
            raise UsageError(f"{what} once the review has ended.")


@in_worker
async def _debate(_screen: Widget, runner: Runner, finding: CheckedFinding, review: RunState) -> None:
    runner.set_mode("debate")
    if await ready_to_play(runner):
        options = replace(runner.options, repos=review.started.repos)
        limits = {"use_checks": review.started.use_checks, "exclude": review.started.exclude}
        run = runner.service.new_run(_question(finding), options, _code(finding, review), (), **limits)
        await runner.start(run)


def _question(finding: CheckedFinding) -> str:
    report = " ".join(filter(None, [finding.title and f"{finding.title.rstrip('.')}.", finding.text]))
    return (
        f"Does the code at {place_of(finding)} have the defect reported below? If it does, what is the "
        f"smallest correct fix?\n\nThe report: {report[:_MAX_ARGUMENT_LENGTH]}\n\n"
        + challenge_line(finding)[:_MAX_ARGUMENT_LENGTH]
    )


def _code(finding: CheckedFinding, state: RunState) -> Attachments:
    """The lines around the finding as they were reviewed, which the working tree may no longer hold."""
    file = KnownFile(finding.file, state)
    if (at := file.index_of(finding)) is None:
        return Attachments()
    lines = (file.lines[each] for each in file.around(at, _LINES_IN_AN_EXHIBIT))
    text = "\n".join(
        f"{'' if each.margin == '-' else each.number}|{each.margin}{each.text}" for each in lines
    )
    return Attachments(exhibits=(Exhibit(label=f"The reviewed change to {finding.file}", content=text),))
