"""One run in the plain terminal: settle the cast, play it, print the result."""

from contextlib import aclosing
from typing import Any

from madcap_tui.casting import CastFlags, Seating, as_flags, built_in_choices, offers_of
from madcap_tui.cli.intent import cast_flags
from madcap_tui.cli.printer import Printer, describe_cast
from madcap_tui.cli.stopping import read_line, run_until_stopped
from madcap_tui.cli.terminal import (
    INTERRUPTED,
    NEEDS_A_PERSON,
    can_ask,
    complain,
    print_json,
    tell,
)
from madcap_tui.cli.verdict import show_verdict
from madcap_tui.domain import CONFIDENCE_ORDER, Confidence, Mode
from madcap_tui.errors import UsageError
from madcap_tui.export.as_json import as_json
from madcap_tui.export.wording import money
from madcap_tui.rules.casting import typical_cost
from madcap_tui.run_state import Clarification
from madcap_tui.service import Run, Service


def play_plainly(service: Service, run: Run, base: Seating | None, given: dict[str, Any]) -> int:
    state, shown = run.state, given["as_json"]

    def show_result(_event: object = None) -> None:
        """As soon as there is one: the profile note is written after it."""
        nonlocal shown
        if state.decision and not shown:
            tell()
            show_verdict(state, service.records.track_record(state))
            shown = True

    async def play() -> None:
        async with aclosing(service):
            if state.status not in ("done", "needs_human"):
                seating = await settle_cast(service, cast_flags(given), base, state.started.mode)
                run.listeners += [Printer(state), show_result]
                await service.play(run, seating, given["budget"], _ask_user if can_ask() else None)

    try:
        run_until_stopped(play())
    except KeyboardInterrupt:
        tell("\nStopped.", fg="yellow")
    if given["as_json"]:
        print_json(as_json(run.state) | ({} if run.state.seatings else {"id": None, "status": "stopped"}))
    show_result()
    for alert in service.records.alerts(state) if run.kept else ():
        tell(f"Health: {alert}", fg="yellow")
    return _exit_status(run, given["min_confidence"])


def _exit_status(run: Run, least: Confidence | None) -> int:
    state = run.state
    if decision := state.decision:
        label = decision.label.confidence
        if state.status == "needs_human":
            audit = state.started.mode == "audit" and run.kept
            tell(
                f'Record your decision with: madcap decide {state.id} "..."'
                if audit
                else "Try --mode roundtable, or --mode debate."
            )
            return NEEDS_A_PERSON
        if least and CONFIDENCE_ORDER.index(label) < CONFIDENCE_ORDER.index(least):
            tell(f"The label is {label}, below --min-confidence {least}.", fg="yellow")
            return NEEDS_A_PERSON
        return 0
    if run.failure:
        complain(str(run.failure))
    if run.kept and state.ended:
        broken = next((turn for turn in reversed(state.turns.values()) if turn.status == "failed"), None)
        more = f" --budget {state.next_budget:g}" if state.ended.over_budget else ""
        option = (
            "--panel SEAT,SEAT,..."
            if broken and broken.role == "member"
            else f"--{broken and broken.role} SEAT"
        )
        swap = f" (add {option} to seat another model)" if broken and state.status == "failed" else ""
        tell(f"To go on from here: madcap resume {state.id}{more}{swap}")
    return run.failure.exit_status if run.failure else INTERRUPTED


async def settle_cast(service: Service, flags: CastFlags, base: Seating | None, mode: Mode) -> Seating:
    casting = service.casting
    if seating := casting.chosen(flags, base, mode):
        return seating
    found = await service.gateway.discover()
    if (cast := casting.proposal(flags, found, mode)) is None:
        tiers = "\n".join(f"  --local {name:<9} {summary}" for name, summary in built_in_choices().items())
        raise UsageError(
            "No model is set up, and none was found. The built-in engine needs no key and no "
            f"server:\n{tiers}\n"
            "`madcap doctor` shows where else it looked."
        )

    offers = {offer.seat: offer for offer in offers_of(found)}
    named, allow_echo = casting.named(flags)
    unnamed = set(cast.seats) - {
        named.answerer,
        *named.critic,
        *named.panel,
        named.judge,
        named.restater,
        named.verifier,
        named.embedder,
    }
    remote = [seat for seat in cast.seats if seat in offers and offers[seat].remote]
    echo = None if allow_echo else casting.objection_to(cast, list(offers.values()))
    if not echo and not unnamed & set(remote):
        return Seating(cast, allow_echo)

    lines = [*describe_cast(cast, remote), f"A typical run: {money(typical_cost(cast, offers))}."]
    lines += ["Remote seats get your question and attachments."] * bool(remote)
    lines += [f"{echo} With this cast no verdict is labelled high."] * bool(echo)
    proposal = "\n  ".join(["No cast is set. This one was found:", *lines])
    if not can_ask():
        raise UsageError(
            f"{proposal}\nNothing was sent. To use it, pass: {as_flags(cast)}{' --allow-echo' * bool(echo)}"
        )
    tell(proposal)
    if read_line("Use it, now and from now on? [y/N]").lower() not in ("y", "yes"):
        raise UsageError("Nothing was sent. Name the models with --answerer, --critic and --judge.")
    seating = Seating(cast, allow_echo or bool(echo))
    casting.accept(seating)
    return seating


async def _ask_user(clarification: Clarification) -> str | None:
    tell(clarification.question, bold=True)
    options = {str(number): option for number, option in enumerate(clarification.options, 1)}
    for number, option in options.items():
        tell(f"  {number}. {option}")
    reply = read_line(f"{'A number, your' if options else 'Your'} own words, or Enter to skip:")
    return options.get(reply, reply) or None
