"""What a model costs. An unknown price is never taken for zero."""

from dataclasses import replace
from typing import TYPE_CHECKING

from madcap_tui.core.domain import Offer, Usage
from madcap_tui.core.settings import Price
from madcap_tui.llm.endpoint import Endpoint
from madcap_tui.llm.funds import Quote
from madcap_tui.llm.wire.format import Listed, StreamStats

if TYPE_CHECKING:
    from genai_prices.types import PriceCalculation

PRESUMED_PRICE = Price(input=5, output=25)
"""That of a large hosted model. A call with no known price counts at this, for the budget alone."""

# Few enough to stay under the dearer rates for long prompts.
_SAMPLE_TOKENS = 1000
# Against the price of input. It is Anthropic's, and the other providers ask no more.
_CACHE_WRITE_RATE = 1.25


def priced_offer(seat: Endpoint) -> Offer:
    listed = seat.listed or Listed(seat.model)
    sample = _look_up(seat, StreamStats(input_tokens=_SAMPLE_TOKENS, output_tokens=_SAMPLE_TOKENS))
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


def priced_usage(seat: Endpoint, tally: StreamStats) -> Usage:
    cost = _cost(seat, tally)
    return Usage(
        calls=1,
        input_tokens=tally.input_tokens,
        output_tokens=tally.output_tokens,
        known_cost=cost or 0,
        unpriced_calls=int(cost is None),
        presumed_cost=_presumed(seat, tally) if cost is None else 0,
    )


def most_cost(seat: Endpoint, input_tokens: int, output_tokens: int) -> float:
    """What a call of this size can take from a budget: all its input may be written to a cache."""
    tally = StreamStats(
        input_tokens=input_tokens, cache_write_tokens=input_tokens, output_tokens=output_tokens
    )
    return _expected(seat, tally) * seat.markup


def quoted(seat: Endpoint, most_input_tokens: int, cap: int) -> Quote:
    prompt = most_cost(seat, most_input_tokens, 0)
    return Quote(prompt, (most_cost(seat, most_input_tokens, cap) - prompt) / cap if cap else 0, cap)


def note_markup(seat: Endpoint, tally: StreamStats, usage: Usage) -> None:
    """An alias or a router may prove dearer than its name suggests. Later quotes allow for that."""
    if expected := _expected(seat, replace(tally, model=None, cost=None)):
        seat.markup = max(seat.markup, usage.against_budget / expected)


def _expected(seat: Endpoint, tally: StreamStats) -> float:
    """A provider's own list may be newer than the table."""
    listed = None if seat.own_price else _listed_price(seat)
    return max(priced_usage(seat, tally).against_budget, _at(listed, tally) if listed else 0)


def _presumed(seat: Endpoint, tally: StreamStats) -> float:
    """A gateway is taken to ask what the model's maker does."""
    calculation = _in_the_table([seat.hosted_model], None, tally) if seat.hosted_model else None
    return float(calculation.total_price) if calculation else _at(PRESUMED_PRICE, tally)


def _cost(seat: Endpoint, tally: StreamStats) -> float | None:
    if seat.own_price:
        return _at(seat.own_price, tally)
    if tally.cost is not None:
        return tally.cost
    if calculation := _look_up(seat, tally):
        return float(calculation.total_price)
    price = _listed_price(seat)
    return _at(price, tally) if price else None


def _at(price: Price, tally: StreamStats) -> float:
    read, written = tally.cache_read_tokens, tally.cache_write_tokens
    uncached = max(0, tally.input_tokens - read - written)
    return (
        price.input * (uncached + written * _CACHE_WRITE_RATE)
        + (price.input if price.cached is None else price.cached) * read
        + price.output * tally.output_tokens
    ) / 1_000_000


def _listed_price(seat: Endpoint) -> Price | None:
    if seat.free:
        return Price(input=0, output=0)
    if seat.listed and seat.listed.input_price is not None and seat.listed.output_price is not None:
        return Price(input=seat.listed.input_price, output=seat.listed.output_price)
    return None


def _look_up(seat: Endpoint, tally: StreamStats) -> "PriceCalculation | None":
    if seat.provider.price_id is None or seat.free:
        return None
    # An alias or an Azure deployment is known only by the name that the reply gives.
    return _in_the_table([*filter(None, (tally.model, seat.model))], seat.provider.price_id, tally)


def _in_the_table(
    models: list[str], provider_id: str | None, tally: StreamStats
) -> "PriceCalculation | None":
    """In the data that ships with genai-prices, which is slow to import."""
    import genai_prices

    usage = genai_prices.Usage(
        input_tokens=max(tally.input_tokens, tally.cache_read_tokens + tally.cache_write_tokens),
        cache_read_tokens=tally.cache_read_tokens,
        cache_write_tokens=tally.cache_write_tokens,
        output_tokens=tally.output_tokens,
    )
    for model in models:
        try:
            calculation = genai_prices.calc_price(usage, model, provider_id=provider_id)
        except LookupError:
            continue
        if calculation.total_price:
            return calculation
    return None
