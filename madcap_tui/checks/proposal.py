"""Proposes a cast from the models at hand."""

import math
import re
from collections.abc import Sequence

from madcap_tui.checks.families import Families, debate_gate, model_identity
from madcap_tui.checks.model_size import is_small, likely_bytes
from madcap_tui.core.domain import Cast, Offer
from madcap_tui.core.settings import CastSettings

_HALF_A_YEAR = 183 * 24 * 3600
_VERSION = re.compile(r"(?<![\d.])\d[\d.]*(?![\d.]*b)")  # Not a size, such as 70b.
# Dollars for a million output tokens. Above this, a default budget buys only a few debates.
_EXPENSIVE = 30.0


def propose(offers: Sequence[Offer], fixed: CastSettings, families: Families) -> Cast | None:
    """Propose a cast for the seats that `fixed` leaves open. Local models win if they pass the gate."""
    casts = [
        cast
        for pool in ([offer for offer in offers if not offer.remote], offers)
        if (cast := _fill(ranked(pool, families), fixed, families))
    ]
    return next((cast for cast in casts if not debate_gate(cast, families)), casts[0] if casts else None)


def ranked(offers: Sequence[Offer], families: Families) -> list[str]:
    """Sort seats, the likeliest to be capable first. No name is built in, since names are retired."""
    newest = max((offer.released or 0 for offer in offers), default=0)
    # Prices fall, so the dearest model of a line is often its oldest.
    latest = {_product_line(offer): offer for offer in sorted(offers, key=_age)}

    def rank(offer: Offer) -> tuple[float, ...]:
        price = offer.output_price or 0
        # A price and a size cannot be compared. Hosted models are, as a rule, the larger.
        hosted = offer.remote and not offer.size_bytes
        recent = not hosted or (offer.released or newest) > newest - _HALF_A_YEAR
        current = not hosted or latest[_product_line(offer)] is offer
        size = likely_bytes(offer)
        strength = not is_small(offer), price if hosted else size, size or math.inf
        known = bool(families.of(offer.seat))
        return known, hosted, recent, current, price <= _EXPENSIVE, *strength, offer.released or 0

    return [offer.seat for offer in sorted(offers, key=rank, reverse=True)]


def _product_line(offer: Offer) -> str:
    return re.sub(r"[-.]+", "-", _VERSION.sub("", offer.seat)).rstrip("-")


def _age(offer: Offer) -> tuple[float, list[int]]:
    return offer.released or 0, [int(number) for number in re.findall(r"\d{1,9}", offer.seat)]


def _fill(pool: Sequence[str], fixed: CastSettings, families: Families) -> Cast | None:
    def furthest_from(*seated: str) -> str | None:
        def relatedness(seat: str) -> tuple[bool, ...]:
            same = [model_identity(seat) == model_identity(other) for other in seated]
            return *same, *(families.related(seat, other) for other in seated)

        return min([*pool, *seated[1:]], key=relatedness, default=None)

    named = [*fixed.critic, *filter(None, [fixed.judge])]
    answerer = fixed.answerer or min(
        pool, key=lambda seat: any(families.related(seat, other) for other in named), default=None
    )
    if answerer is None:
        return None
    critics = fixed.critic or (furthest_from(answerer, *named) or answerer,)
    judge = fixed.judge or furthest_from(answerer, *critics) or answerer
    # The Judge rephrases, restates and rules, so of two that could each be the Critic it is the stronger.
    is_open = not named and judge in pool and not families.related(judge, answerer)
    if is_open and pool.index(critics[0]) < pool.index(judge):
        critics, judge = (judge,), critics[0]
    return Cast(
        answerer=answerer,
        critics=critics,
        judge=judge,
        **fixed.model_dump(exclude={"answerer", "critic", "judge"}),
    )
