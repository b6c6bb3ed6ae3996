"""Plays one run in the plain terminal, and prints its result."""

from contextlib import aclosing
from typing import Any

from madcap_tui.cli.outcome import report_outcome
from madcap_tui.cli.printer import Printer
from madcap_tui.cli.stopping import read_line, run_until_stopped
from madcap_tui.cli.terminal import can_ask, err, err_failure, err_warning, out_json
from madcap_tui.cli.verdict import print_verdict
from madcap_tui.core.errors import NotSavedError
from madcap_tui.core.state import Clarification
from madcap_tui.service.run import Run
from madcap_tui.service.service import Service


def play_and_print(service: Service, run: Run, given: dict[str, Any]) -> int:
    state, printed = run.state, given["as_json"]

    def print_result(_event: object = None) -> None:
        """Print the verdict as soon as there is one, since the profile note is written after it."""
        nonlocal printed
        if state.decision and not printed:
            err()
            print_verdict(state, service.runs.track_record(state))
            printed = True

    async def play() -> None:
        async with aclosing(service):
            run.listeners += [Printer(state), print_result]
            await service.finish(run, given, *((ask_to_accept, _ask_user) if can_ask() else ()))

    unsaved = None
    try:
        run_until_stopped(play())
    except NotSavedError as error:
        unsaved = str(error)
    except KeyboardInterrupt:
        err_warning("\nStopped.")
    if given["as_json"]:
        from madcap_tui.report.as_json import as_json

        never_began = {} if state.seatings else {"id": None, "status": "stopped"}
        out_json(as_json(state) | never_began | ({"error": unsaved} if unsaved else {}))
    print_result()
    if unsaved:
        err_failure(unsaved)
        return NotSavedError.exit_status
    for alert in service.runs.alerts(state) if run.kept else ():
        err_warning(f"Health: {alert}")
    return report_outcome(run, given["min_confidence"])


def ask_to_accept(proposal: str) -> bool:
    err(proposal)
    return read_line("Use it, now and from now on? [y/N]").lower() in ("y", "yes")


async def _ask_user(clarification: Clarification) -> str | None:
    err(clarification.question, bold=True)
    options = {str(number): option for number, option in enumerate(clarification.options, 1)}
    for number, option in options.items():
        err(f"  {number}. {option}")
    reply = read_line(f"{'A number, your' if options else 'Your'} own words, or Enter to skip:")
    return options.get(reply, reply) or None
