"""One run in the plain terminal: settle the cast, play it, print the result."""

import asyncio
from contextlib import aclosing
from typing import Any

from madcap_tui.casting import CastFlags, Seating, as_flags, built_in_choices, offers_of
from madcap_tui.cli.options import cast_flags
from madcap_tui.cli.printer import Printer, describe_cast, show_verdict
from madcap_tui.cli.terminal import (
    INTERRUPTED,
    NEEDS_A_PERSON,
    can_ask,
    complain,
    print_json,
    read_line,
    tell,
)
from madcap_tui.domain import CONFIDENCE_ORDER, Confidence
from madcap_tui.errors import UsageError
from madcap_tui.export.as_json import as_json
from madcap_tui.export.wording import money
from madcap_tui.rules.casting import typical_cost
from madcap_tui.run_state import Clarification
from madcap_tui.service import Run, Service


def play_plainly(service: Service, run: Run, base: Seating | None, given: dict[str, Any]) -> int:
    async def play() -> None:
        async with aclosing(service):
            if run.state.status != "done":
                seating = await _seating(service, cast_flags(given), base)
                run.listeners.append(Printer(run.state))
                await service.play(run, seating, given["budget"], _ask_user if can_ask() else None)

    try:
        asyncio.run(play())
    except (KeyboardInterrupt, asyncio.CancelledError):
        tell("\nStopped.", fg="yellow")
    if given["as_json"]:
        print_json(as_json(run.state) | ({} if run.state.seatings else {"id": None, "status": "stopped"}))
    elif run.state.decision:
        show_verdict(run.state, service.track_record(run.state))
    return _exit_status(run, given["min_confidence"])


def _exit_status(run: Run, least: Confidence | None) -> int:
    state = run.state
    if decision := state.decision:
        label = decision.label.confidence
        if least and CONFIDENCE_ORDER.index(label) < CONFIDENCE_ORDER.index(least):
            tell(f"The label is {label}, below --min-confidence {least}.", fg="yellow")
            return NEEDS_A_PERSON
        return 0
    if run.failure:
        complain(str(run.failure))
    if run.kept and state.ended:
        broken = next((turn for turn in reversed(state.turns.values()) if turn.status == "failed"), None)
        more = f" --budget {state.seatings[-1].budget * 2:g}" if state.ended.over_budget else ""
        swap = (
            f" (add --{broken.role} SEAT to seat another model)"
            if broken and state.status == "failed"
            else ""
        )
        tell(f"To go on from here: madcap resume {state.id}{more}{swap}")
    return run.failure.exit_status if run.failure else INTERRUPTED


async def _seating(service: Service, flags: CastFlags, base: Seating | None) -> Seating:
    casting = service.casting
    if seating := casting.chosen(flags, base):
        return seating
    found = await service.gateway.discover()
    if (cast := casting.proposal(flags, found)) is None:
        tiers = "\n".join(f"  --local {name:<9} {summary}" for name, summary in built_in_choices().items())
        raise UsageError(
            "No model is set up, and none was found. The built-in engine needs no key and no "
            f"server:\n{tiers}\n"
            "`madcap doctor` shows where else it looked."
        )

    offers = {offer.seat: offer for offer in offers_of(found)}
    named, allow_echo = casting.named(flags)
    unnamed = set(cast.seats) - {named.answerer, *named.critic, named.judge, named.restater}
    remote = [seat for seat in cast.seats if seat in offers and offers[seat].remote]
    echo = None if allow_echo else casting.objection_to(cast, list(offers.values()))
    if not echo and not unnamed & set(remote):
        return Seating(cast, allow_echo)

    lines = [*describe_cast(cast, remote), f"A typical debate: {money(typical_cost(cast, offers))}."]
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
    try:
        reply = read_line(f"{'A number, your' if options else 'Your'} own words, or Enter to skip:")
    except KeyboardInterrupt:
        raise asyncio.CancelledError from None
    return options.get(reply, reply) or None
