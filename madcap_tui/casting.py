"""Who sits where: from flags, picks, config.toml or discovery, and past the family gate."""

import shlex
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from madcap_tui.domain import Cast, Offer
from madcap_tui.errors import UsageError
from madcap_tui.models.builtin.catalog import MODELS, TIERS, local_cast
from madcap_tui.models.call import Found
from madcap_tui.models.gateway import Gateway
from madcap_tui.models.providers import BUILTIN
from madcap_tui.rules.casting import propose, ranked
from madcap_tui.rules.families import Families, breaches
from madcap_tui.settings import CastSettings, Config
from madcap_tui.store.config import read_families, read_picks, save_picks
from madcap_tui.store.home import Home


@dataclass(frozen=True)
class CastFlags:
    answerer: str | None = None
    critics: tuple[str, ...] = ()
    judge: str | None = None
    restater: str | None = None
    local: str | None = None
    allow_echo: bool = False


@dataclass(frozen=True)
class Seating:
    cast: Cast
    allow_echo: bool = False


class Casting:
    def __init__(self, home: Home, config: Config, gateway: Gateway) -> None:
        self._home, self._config, self._gateway = home, config, gateway

    @cached_property
    def families(self) -> Families:
        return read_families(self._config)

    def named(self, flags: CastFlags, base: Seating | None = None) -> tuple[CastSettings, bool]:
        """The seats that the user has named, somewhere, and whether they have waived the gate."""
        if flags.local:
            base = built_in(flags.local)
        base = base or self._picked()
        seats = settings_of(base.cast) if base else self._config.cast
        given = {
            "answerer": flags.answerer,
            "critic": flags.critics,
            "judge": flags.judge,
            "restater": flags.restater,
        }
        changed = seats.model_copy(update={role: seat for role, seat in given.items() if seat})
        # A waiver belongs to the cast that it was given for.
        waived = base is not None and base.allow_echo and (changed == seats or bool(flags.local))
        return changed, flags.allow_echo or waived

    def chosen(self, flags: CastFlags, base: Seating | None = None) -> Seating | None:
        """None while a seat is still open."""
        seats, allow_echo = self.named(flags, base)
        if not (seats.answerer and seats.critic and seats.judge):
            return None
        cast = Cast(answerer=seats.answerer, critics=seats.critic, judge=seats.judge, restater=seats.restater)
        return Seating(cast, allow_echo)

    def proposal(self, flags: CastFlags, found: Iterable[Found]) -> Cast | None:
        return propose(offers_of(found), self.named(flags)[0], self.families)

    def accept(self, seating: Seating) -> None:
        configured = self._config.cast.model_dump_json()
        save_picks(self._home, cast=seating.cast, echo_accepted=seating.allow_echo, configured=configured)

    def passes(self, seating: Seating) -> bool:
        return seating.allow_echo or not breaches(seating.cast, self.families)

    async def check(self, seating: Seating) -> bool:
        """Refuse a cast that cannot be called, or fails the gate. True when the gate was waived for it."""
        for seat in seating.cast.seats:
            self._gateway.offer(seat)
        failed = bool(breaches(seating.cast, self.families))
        if failed and not seating.allow_echo:
            offers = offers_of(await self._gateway.discover())
            raise UsageError(
                f"{self.objection_to(seating.cast, offers)} "
                "With --allow-echo it runs as it is, and its verdict is never labelled high."
            )
        return failed

    def objection_to(self, cast: Cast, offers: list[Offer]) -> str | None:
        """The rule that the cast breaks, and a model that would pass."""
        if not (found := breaches(cast, self.families)):
            return None
        rule, role = found[0].rule, found[0].role
        local_first = [
            ranked([each for each in offers if each.remote == remote], self.families)
            for remote in (False, True)
        ]
        for seat in (*local_first[0], *cast.seats, *local_first[1]):
            swapped = cast.model_copy(update={"critics": (seat,)} if role == "critic" else {role: seat})
            if all(breach.role != role for breach in breaches(swapped, self.families)):
                return f"{rule} {seat} would pass as the {role.title()}."
        return f"{rule} No model of another family was found; the built-in `--local standard` has three."

    def _picked(self) -> Seating | None:
        picks = read_picks(self._home)
        current = picks.cast and picks.configured == self._config.cast.model_dump_json()
        return Seating(picks.cast, picks.echo_accepted) if picks.cast and current else None


def built_in(choice: str) -> Seating:
    cast = local_cast(choice)
    return Seating(cast, allow_echo=len(cast.seats) == 1)


def built_in_choices() -> dict[str, str]:
    return {
        name: f"{tier.summary} ({tier.download_bytes / 1e9:.1f} GB to download)"
        for name, tier in TIERS.items()
    }


def built_in_offers() -> list[Offer]:
    return [Offer(seat=f"{BUILTIN}/{name}", remote=False, input_price=0, output_price=0) for name in MODELS]


def offers_of(found: Iterable[Found]) -> list[Offer]:
    return [offer for each in found for offer in each.offers]


def settings_of(cast: Cast) -> CastSettings:
    return CastSettings(answerer=cast.answerer, critic=cast.critics, judge=cast.judge, restater=cast.restater)


def as_flags(cast: Cast) -> str:
    return " ".join(f"--{role} {shlex.quote(seat)}" for role, seat in cast.named_roles)
