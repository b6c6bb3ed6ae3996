"""One run in the plain terminal: settle the cast, play it, print the result."""

from contextlib import aclosing
from typing import Any

from madcap_tui.cli.outcome import report_outcome
from madcap_tui.cli.printer import Printer
from madcap_tui.cli.stopping import read_line, run_until_stopped
from madcap_tui.cli.terminal import can_ask, complain, print_json, tell
from madcap_tui.cli.verdict import show_verdict
from madcap_tui.core.errors import NotSavedError
from madcap_tui.core.state import Clarification
from madcap_tui.service.run import Run
from madcap_tui.service.service import Service


def play_plainly(service: Service, run: Run, given: dict[str, Any]) -> int:
    state, shown = run.state, given["as_json"]

    def show_result(_event: object = None) -> None:
        """As soon as there is one: the profile note is written after it."""
        nonlocal shown
        if state.decision and not shown:
            tell()
            show_verdict(state, service.runs.track_record(state))
            shown = True

    async def play() -> None:
        async with aclosing(service):
            run.listeners += [Printer(state), show_result]
            await service.finish(run, given, *((ask_to_accept, _ask_user) if can_ask() else ()))

    unsaved = None
    try:
        run_until_stopped(play())
    except NotSavedError as error:
        unsaved = str(error)
    except KeyboardInterrupt:
        tell("\nStopped.", fg="yellow")
    if given["as_json"]:
        from madcap_tui.report.as_json import as_json

        never_began = {} if state.seatings else {"id": None, "status": "stopped"}
        print_json(as_json(state) | never_began | ({"error": unsaved} if unsaved else {}))
    show_result()
    if unsaved:
        complain(unsaved)
        return NotSavedError.exit_status
    for alert in service.runs.alerts(state) if run.kept else ():
        tell(f"Health: {alert}", fg="yellow")
    return report_outcome(run, given["min_confidence"])


def ask_to_accept(proposal: str) -> bool:
    tell(proposal)
    return read_line("Use it, now and from now on? [y/N]").lower() in ("y", "yes")


async def _ask_user(clarification: Clarification) -> str | None:
    tell(clarification.question, bold=True)
    options = {str(number): option for number, option in enumerate(clarification.options, 1)}
    for number, option in options.items():
        tell(f"  {number}. {option}")
    reply = read_line(f"{'A number, your' if options else 'Your'} own words, or Enter to skip:")
    return options.get(reply, reply) or None
