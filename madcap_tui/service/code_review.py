"""Starts a review of a change from git, and keeps the findings that the user dismisses."""

import os
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from madcap_tui.checks.secrets.values import MASK
from madcap_tui.core.changes import Selection
from madcap_tui.core.domain import Attachments
from madcap_tui.core.errors import UsageError
from madcap_tui.core.events import FindingsDismissed
from madcap_tui.core.panels import CheckedFinding
from madcap_tui.core.text import one_line
from madcap_tui.report.code_review import place_of
from madcap_tui.service.options import Given, RunOptions, Warn, run_options
from madcap_tui.service.run import Run
from madcap_tui.store.attachments.git_rules import from_any_folder, literal_glob
from madcap_tui.store.attachments.sources import KEY_FILE
from madcap_tui.store.bundled import read_pipeline
from madcap_tui.store.dismissals import Dismissals
from madcap_tui.store.home import user_path
from madcap_tui.tools.git.taking import take_change

if TYPE_CHECKING:
    from madcap_tui.service.service import Service

_PIPELINE = "code-review"


def review_options(given: Given, warn: Warn) -> RunOptions:
    return run_options(given, warn, modes=["pipeline"])


@dataclass(frozen=True)
class CodeReviews:
    """Starts code reviews. That waits for git and touches no database, so it may be done in a thread."""

    _service: "Service"

    def start(self, given: Given, warn: Warn) -> Run:
        """Check the options, take the change, and make a run that `Service.finish` can play."""
        selection = Selection(
            paths=tuple(map(os.fspath, given.get("paths", ()))),
            staged=bool(given.get("staged")),
            base=given.get("base"),
            commit=given.get("commit"),
            about=given.get("about") or "",
            exclude=given.get("exclude", ()),
        )
        options, attachments = review_options(given, warn), self._service.attach_given(given, None)
        folder = os.fspath(given.get("folder") or ".")
        return self.new_run(options, selection, folder, attachments, checks=bool(given.get("checks")))

    def new_run(
        self,
        options: RunOptions,
        selection: Selection | None = None,
        folder: str = ".",
        attachments: Attachments | None = None,
        *,
        checks: bool = False,
    ) -> Run:
        """Make a run that reviews the `selection`, or else all that is uncommitted."""
        service, pipeline = self._service, options.pipeline or _PIPELINE
        self._check_pipeline(pipeline)
        if checks and not options.use_tools:
            raise UsageError("Seats run --checks with tools, which --no-tools turns off. Leave one out.")
        if checks and not service.config.checks:
            raise UsageError("--checks has nothing to run. Name your commands under [checks] in config.toml.")
        selection = selection or Selection(exclude=options.exclude)
        change = take_change(user_path(folder), selection, service.gateway.secrets())
        # A key file that the change renames is no longer known by its name.
        names = (file.path.split(MASK) for file in change.files if file.left_out == KEY_FILE)
        keys = ("/" + "*".join(map(literal_glob, pieces)) for pieces in names)
        return service.new_run(
            one_line(f"Is this change to {Path(change.root).name} fit to merge? {change.title}"),
            replace(options, mode="pipeline", pipeline=pipeline, repos=(change.root,), answer=None),
            attachments or Attachments(),
            change=change,
            exclude=(*from_any_folder(selection.exclude, user_path(folder).resolve()), *keys),
            use_checks=checks,
            dismissed_findings=Dismissals(service.home.data, change.root).read(),
        )

    def at(self, run: Run, place: str) -> CheckedFinding:
        """Find the finding at `path:line`, refuted ones aside. Of several, the first is `path:line#1`."""
        findings = [each for each in run.state.findings if each.status != "refuted"]
        named: dict[str, CheckedFinding] = {}
        for each in findings:
            there = [other for other in findings if place_of(other) == place_of(each)]
            number = f"#{there.index(each) + 1}" if len(there) > 1 else ""
            named[place_of(each) + number] = each
        if place in named:
            return named[place]
        if several := [
            f"{name} ({one_line(each.title)})" for name, each in named.items() if place_of(each) == place
        ]:
            raise UsageError(
                f"Several findings are at `{one_line(place)}`. Choose from {', '.join(several)}."
            )
        places = ", ".join(named)
        remedy = f"Choose from {places}." if places else "It has none."
        raise UsageError(f"Run {run.state.id} has no finding at `{one_line(place)}`. {remedy}")

    def dismiss(self, run: Run, finding: CheckedFinding) -> None:
        """Set a finding aside, here and in later reviews of the repository, until its line changes."""
        dismissals = self._dismissals(run)
        for each in finding.dismissals:
            dismissals.add(each)
        run.journal.emit(FindingsDismissed(reports=finding.dismissals))

    def restore(self, run: Run, finding: CheckedFinding) -> None:
        dismissals = self._dismissals(run)
        for each in finding.dismissals:
            dismissals.remove(each)
        run.journal.emit(FindingsDismissed(reports=finding.dismissals, dismissed=False))

    def _dismissals(self, run: Run) -> Dismissals:
        if not (change := run.state.started.change):
            raise UsageError(f"Run {run.state.id} is not a `madcap code-review`, so it keeps no dismissals.")
        return Dismissals(self._service.home.data, change.root)

    def _check_pipeline(self, name: str) -> None:
        if not read_pipeline(self._service.home, name).has_challenge:
            own = (
                " Your own pipelines/code-review.toml replaces the built-in one." if name == _PIPELINE else ""
            )
            raise UsageError(
                f"The pipeline `{one_line(name)}` has no challenge step, so nobody would test its findings."
                f"{own} Add a step with `challenge = true`, or use the built-in pipeline."
            )
