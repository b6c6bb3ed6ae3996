"""What a model costs. An unknown price is never taken for zero."""

from typing import TYPE_CHECKING

from madcap_tui.domain import Offer, Usage
from madcap_tui.models.seat import Seat
from madcap_tui.models.wire.format import Listed, Tally
from madcap_tui.settings import Price

if TYPE_CHECKING:
    from genai_prices.types import PriceCalculation

PRESUMED_PRICE = Price(input=5, output=25)
"""That of a large hosted model. A remote call with no known price counts at this, for the budget alone."""

# Few enough to stay under the dearer rates for long prompts.
_SAMPLE_TOKENS = 1000


def priced_offer(seat: Seat) -> Offer:
    listed = seat.listed or Listed(seat.model)
    sample = _look_up(seat, Tally(input_tokens=_SAMPLE_TOKENS, output_tokens=_SAMPLE_TOKENS))
    price = seat.own_price or _listed_price(seat)
    if price is None and sample:
        scale = 1_000_000 // _SAMPLE_TOKENS
        price = Price(input=float(sample.input_price * scale), output=float(sample.output_price * scale))
    return Offer(
        seat=seat.name,
        remote=seat.remote,
        context_tokens=seat.context_tokens or (sample.model.context_window if sample else None),
        size_bytes=None if seat.in_ollama_cloud else listed.size_bytes,
        # A server of the user's own gives the time at which it started.
        released=None if seat.provider.self_hosted else listed.released,
        input_price=price.input if price else None,
        output_price=price.output if price else None,
    )


def priced_usage(seat: Seat, tally: Tally) -> Usage:
    cost = _cost(seat, tally)
    return Usage(
        calls=1,
        input_tokens=tally.input_tokens,
        output_tokens=tally.output_tokens,
        known_cost=cost or 0,
        unpriced_calls=int(cost is None),
        presumed_cost=_at(PRESUMED_PRICE, tally) if cost is None and seat.remote else 0,
    )


def _cost(seat: Seat, tally: Tally) -> float | None:
    if seat.own_price:
        return _at(seat.own_price, tally)
    if tally.cost is not None:
        return tally.cost
    if calculation := _look_up(seat, tally):
        return float(calculation.total_price)
    price = _listed_price(seat)
    return _at(price, tally) if price else None


def _at(price: Price, tally: Tally) -> float:
    return (price.input * tally.input_tokens + price.output * tally.output_tokens) / 1_000_000


def _listed_price(seat: Seat) -> Price | None:
    if seat.free:
        return Price(input=0, output=0)
    if seat.listed and seat.listed.input_price is not None and seat.listed.output_price is not None:
        return Price(input=seat.listed.input_price, output=seat.listed.output_price)
    return None


def _look_up(seat: Seat, tally: Tally) -> "PriceCalculation | None":
    """In the data that ships with genai-prices, which is slow to import."""
    if seat.provider.price_id is None or seat.free:
        return None
    import genai_prices

    usage = genai_prices.Usage(
        input_tokens=max(tally.input_tokens, tally.cache_read_tokens + tally.cache_write_tokens),
        cache_read_tokens=tally.cache_read_tokens,
        cache_write_tokens=tally.cache_write_tokens,
        output_tokens=tally.output_tokens,
    )
    # An alias or an Azure deployment is known only by the name that the reply gives.
    for model in filter(None, (tally.model, seat.model)):
        try:
            calculation = genai_prices.calc_price(usage, model, provider_id=seat.provider.price_id)
        except LookupError:
            continue
        if calculation.total_price:
            return calculation
    return None
