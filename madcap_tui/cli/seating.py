"""Settling the cast in the plain terminal: what was found is used only once the user accepts it."""

from madcap_tui.cli.printer import describe_cast
from madcap_tui.cli.stopping import read_line
from madcap_tui.cli.terminal import can_ask, tell
from madcap_tui.core.choices import ModeName
from madcap_tui.core.errors import UsageError
from madcap_tui.engine.plan import typical_cost
from madcap_tui.modes import mode_named
from madcap_tui.report.phrases import money
from madcap_tui.service.casting import CastFlags, Seating, as_flags, offers_of
from madcap_tui.service.service import Service


async def settle_cast(service: Service, flags: CastFlags, base: Seating | None, mode: ModeName) -> Seating:
    casting = service.casting
    if seating := casting.chosen(flags, base, mode):
        return seating
    found = await service.gateway.discover()
    if (cast := casting.proposal(flags, found, mode)) is None:
        tiers = "\n".join(
            f"  --local {name:<9} {summary}" for name, summary in casting.built_in_choices().items()
        )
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

    lines = [
        *describe_cast(cast, remote),
        f"A typical run: {money(typical_cost(mode_named(mode), cast, offers))}.",
    ]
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
