"""Who sits where: from flags, picks, config.toml or discovery, and past the family gate."""

import shlex
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import cycle, islice

from madcap_tui.checks.families import Breach, Families, model_identity
from madcap_tui.checks.proposal import propose, ranked
from madcap_tui.core import pipelines
from madcap_tui.core.choices import ModeName
from madcap_tui.core.domain import Cast, Offer
from madcap_tui.core.errors import UsageError
from madcap_tui.core.limits import MAX_CRITICS, MAX_MEMBERS
from madcap_tui.core.panels import Pipeline
from madcap_tui.core.settings import CastSettings, Config
from madcap_tui.llm.builtin.catalog import MODELS, TIERS, local_cast
from madcap_tui.llm.call import Found
from madcap_tui.llm.gateway import Gateway
from madcap_tui.llm.providers import BUILTIN
from madcap_tui.modes import mode_named
from madcap_tui.store.config import read_families, read_picks, save_picks
from madcap_tui.store.home import Home


@dataclass(frozen=True)
class CastFlags:
    answerer: str | None = None
    critics: tuple[str, ...] = ()
    judge: str | None = None
    restater: str | None = None
    reader: str | None = None
    panel: tuple[str, ...] = ()
    verifier: str | None = None
    embedder: str | None = None
    local: str | None = None
    allow_echo: bool = False

    @property
    def seats(self) -> list[str]:
        singles = (self.answerer, self.judge, self.restater, self.reader, self.verifier, self.embedder)
        return [*filter(None, singles), *self.critics, *self.panel]


@dataclass(frozen=True)
class Seating:
    cast: Cast
    allow_echo: bool = False

    def for_mode(self, mode: ModeName, pipeline: Pipeline | None = None) -> "Seating":
        steps = (
            dict.fromkeys(pipelines.seat_of(step, self.cast) for step in pipeline.steps) if pipeline else ()
        )
        fields = {"mode": mode, "in_use": mode_named(mode).roles, "step_seats": tuple(steps)}
        return Seating(self.cast.model_copy(update=fields), self.allow_echo)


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
        given = {**vars(flags), "critic": flags.critics}
        changed = seats.model_copy(
            update={role: given[role] for role in CastSettings.model_fields if given[role]}
        )
        # A waiver belongs to the cast that it was given for.
        waived = base is not None and base.allow_echo and (changed == seats or bool(flags.local))
        return changed, flags.allow_echo or waived

    def chosen(
        self, flags: CastFlags, base: Seating | None = None, mode: ModeName = "debate"
    ) -> Seating | None:
        """None while a seat that the mode needs is still open."""
        for seat in flags.seats:
            self._gateway.offer(seat)
        seats, allow_echo = self.named(flags, base)
        # Seats that the mode can do without are filled from those that were named.
        roles = mode_named(mode).roles
        spare = seats.panel if "member" in roles else () if "critic" in roles else [seats.answerer]
        judge, answerer, critic = islice(cycle(spare or [None]), 3)
        critics = seats.critic or tuple(filter(None, [critic]))
        answerer, judge = seats.answerer or answerer, seats.judge or judge
        if not (answerer and critics and judge):
            return None
        optional = seats.model_dump(exclude={"answerer", "critic", "judge"})
        return Seating(
            Cast(answerer=answerer, critics=critics, judge=judge, **optional), allow_echo
        ).for_mode(mode)

    def proposal(self, flags: CastFlags, found: Iterable[Found], mode: ModeName = "debate") -> Cast | None:
        cast = propose(offers_of(found), self.named(flags)[0], self.families)
        return Seating(cast).for_mode(mode).cast if cast else None

    def accept(self, seating: Seating) -> None:
        save_picks(
            self._home,
            cast=seating.for_mode("debate").cast,
            echo_accepted=seating.allow_echo,
            config_cast=self._config.cast,
        )

    def passes(self, seating: Seating) -> bool:
        return seating.allow_echo or not self._breaches(seating.cast)

    async def check(self, seating: Seating, pipeline: Pipeline | None = None) -> bool:
        """Refuse a cast that cannot be called, or fails the gate. True when the gate was waived for it."""
        cast = seating.cast
        if len(cast.critics) > MAX_CRITICS or len(cast.panel) > MAX_MEMBERS:
            raise UsageError(
                f"A run has at most {MAX_CRITICS} Critics, or {MAX_MEMBERS} members. Name fewer."
            )
        if cast.is_panel and len(cast.members) < 2:
            raise UsageError("A panel needs at least two members. Name them as --panel SEAT,SEAT,SEAT.")
        verifier = dict(cast.roles).get("verifier")
        if verifier and model_identity(verifier) in map(model_identity, cast.members.values()):
            raise UsageError(
                f"The verifier must be outside the panel, but {cast.verifier} is a member. Name another."
            )
        for seat in cast.seats:
            self._gateway.offer(seat)
        found = self._breaches(cast, pipeline)
        if found and not seating.allow_echo:
            objection = self.objection_to(cast, offers_of(await self._gateway.discover())) or found[0].rule
            raise UsageError(
                f"{objection} With --allow-echo it runs as it is, and its verdict is never labelled high."
            )
        return bool(found)

    def objection_to(self, cast: Cast, offers: list[Offer]) -> str | None:
        """The rule that the cast breaks, and a model that would pass."""
        if not (found := self._breaches(cast)):
            return None
        rule, role = found[0].rule, found[0].role or "judge"
        local_first = [
            ranked([each for each in offers if each.remote == remote], self.families)
            for remote in (False, True)
        ]
        for seat in (*local_first[0], *cast.seats, *local_first[1]):
            lists: dict[str, dict[str, object]] = {
                "critic": {"critics": (seat,)},
                "member": {"panel": (*cast.members.values(), seat)},
            }
            swapped = cast.model_copy(update=lists.get(role) or {str(role): seat})
            if all(breach.role != role for breach in self._breaches(swapped)):
                return f"{rule} {seat} would pass as {role.title()}."
        return f"{rule} No model of another family was found; the built-in `--local standard` has three."

    def built_in_choices(self) -> dict[str, str]:
        choices = {}
        for name, tier in TIERS.items():
            size = self._gateway.bytes_to_download(tier)
            choices[name] = f"{tier.summary} ({f'{size / 1e9:.1f} GB to download' if size else 'downloaded'})"
        return choices

    def _breaches(self, cast: Cast, pipeline: Pipeline | None = None) -> list[Breach]:
        return mode_named(cast.mode).breaches(cast, self.families, pipeline)

    def _picked(self) -> Seating | None:
        picks = read_picks(self._home)
        current = picks.cast and picks.config_cast == self._config.cast
        return Seating(picks.cast, picks.echo_accepted) if picks.cast and current else None


def built_in(choice: str) -> Seating:
    cast = local_cast(choice)
    return Seating(cast, allow_echo=len(cast.seats) == 1)


def built_in_offers() -> list[Offer]:
    return [Offer(seat=f"{BUILTIN}/{name}", remote=False, input_price=0, output_price=0) for name in MODELS]


def offers_of(found: Iterable[Found]) -> list[Offer]:
    return [offer for each in found for offer in each.offers]


def settings_of(cast: Cast) -> CastSettings:
    return CastSettings(critic=cast.critics, **cast.model_dump(include=set(CastSettings.model_fields)))


def as_flags(cast: Cast) -> str:
    flags = [("panel", ",".join(cast.members.values()))] if cast.is_panel else []
    flags += [(role, seat) for role, seat in cast.roles if role != "member"]
    return " ".join(f"--{name} {shlex.quote(value)}" for name, value in flags)
