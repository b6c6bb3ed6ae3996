"""Share a budget among concurrent calls, so that together they cannot overspend it."""

import asyncio
import math
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass, field, replace

from madcap_tui.core.domain import Usage
from madcap_tui.core.errors import OverBudgetError

MIN_CAP = 256
USEFUL_CAP = 1024
"""A call would rather wait for those under way than start with less room."""
_AMPLE_CAP = 8192


@dataclass(frozen=True)
class CostQuote:
    """The most that one try can cost, in US dollars."""

    prompt: float = 0.0
    per_token: float = 0.0
    cap: int = 0
    """The output cap that it would have with no budget."""
    needed: int = 0
    """The output that this model has been seen to need."""

    def cost(self, tokens: float) -> float:
        return self.prompt + self.per_token * tokens


@dataclass
class Funds:
    """The dollars that are left of a budget, and the calls that hold or wait for a part of them."""

    left: float = math.inf
    holding: list["Meter"] = field(default_factory=list)
    waiting: list["Meter"] = field(default_factory=list)
    released: asyncio.Event = field(default_factory=asyncio.Event)

    @property
    def unheld(self) -> float:
        return self.left - sum(meter.quote.cost(meter.tokens) for meter in self.holding)


@dataclass(eq=False)
class Meter:
    """Pays for the tries of one call. Each holds the most that it can cost, and is charged when it ends."""

    funds: Funds = field(default_factory=Funds)
    reserve: Callable[[], float] = lambda: 0.0
    """What it must leave in the funds."""
    surcharge: float = 0.0
    """What each token that it writes adds to that reserve."""
    on_wait: Callable[[], None] = lambda: None
    quote: CostQuote = CostQuote()
    tokens: int = 0
    """How many the try may write."""
    _min_cap: int = 0
    """The smallest cap worth trying, after the funds cut a reply off."""
    _cut_off_at: int = 0
    _ran_out: bool = False
    _charged_unmetered: bool = False
    """An earlier try was charged at its most, for lack of a count or a price."""
    _usage: Usage = field(default_factory=Usage)

    @asynccontextmanager
    async def holding(self, quote: CostQuote) -> AsyncIterator[None]:
        """Hold funds for one try, waiting for others to end. Raises OverBudgetError if they fall short."""
        self.quote, self.tokens, self._ran_out = quote, quote.cap, False
        if quote.cost(1) and self.funds.left < math.inf:
            self.quote = replace(quote, per_token=quote.per_token + self.surcharge)
            self.tokens = await self._wait_for_cap()
        if paid := bool(quote.cost(1)):
            self.funds.holding.append(self)
        try:
            yield
        finally:
            if paid:
                self.funds.holding.remove(self)
                self.funds.released.set()

    def extend(self, tokens: int) -> bool:
        """Hold enough for a reply that has grown to this size. False if the funds cannot."""
        if tokens <= self.tokens or not self.quote.per_token:
            return True
        affordable = self.tokens + (self.funds.unheld - self.reserve()) / self.quote.per_token
        self._ran_out = affordable < tokens
        if not self._ran_out:
            self.tokens = int(min(affordable, tokens + USEFUL_CAP))
        return not self._ran_out

    def charge(self, usage: Usage) -> None:
        self._usage += usage
        self._charged_unmetered |= usage.presumed_cost > 0
        self.funds.left -= usage.against_budget

    def take_usage(self) -> Usage:
        """What has been charged since this was last called."""
        usage, self._usage = self._usage, Usage()
        return usage

    def insist_on_more_room(self, cap: int, written: int) -> bool:
        """Raise the smallest cap to accept, after a cut-off at `cap`. False if funds did not cause it."""
        self._cut_off_at = cap
        # With ample room, a reply that used little of it was ended by something else.
        held_back = cap < self.quote.cap and (cap < _AMPLE_CAP or written > cap // 2)
        if self._ran_out:
            self._min_cap = 2 * self.tokens
        elif held_back:
            self._min_cap = min(2 * cap, self.quote.cap)
        return self._ran_out or held_back

    @property
    def _useful_cap(self) -> int:
        return max(
            self._min_cap, min(max(USEFUL_CAP, self.quote.needed, self._cut_off_at * 5 // 4), self.quote.cap)
        )

    @property
    def _more_wanted(self) -> int:
        return max(0, self.quote.cap - self._useful_cap)

    async def _wait_for_cap(self) -> int:
        funds, notified = self.funds, False
        funds.waiting.append(self)
        try:
            # Calls that start together all join the queue before the first takes its share.
            await asyncio.sleep(0)
            while (tokens := self._share()) is None:
                if not funds.holding:
                    return self._all_that_is_left()
                if not notified:
                    notified = True
                    self.on_wait()
                funds.released.clear()
                await funds.released.wait()
            return tokens
        finally:
            funds.waiting.remove(self)

    def _share(self) -> int | None:
        """This call's cap: a useful one, and as large a part of the rest as each queued call that fits."""
        reserve = self.reserve()
        spare = self.funds.unheld - reserve - self.quote.cost(self._useful_cap)
        if spare < 0:
            return None
        wanted = self.quote.per_token * self._more_wanted
        for other in self.funds.waiting:
            if other is not self and (cost := other.quote.cost(other._useful_cap)) <= spare:
                spare -= cost
                wanted += other.quote.per_token * other._more_wanted

        def cap_with(dollars: float) -> int:
            return self._useful_cap + int(self._more_wanted * (1 if dollars >= wanted else dollars / wanted))

        # A try that fails or is stopped counts for its whole cap. So where another may follow it, or start
        # beside it, the room to think comes out of half the funds.
        if reserve or self._charged_unmetered:
            return min(cap_with(spare), max(_AMPLE_CAP, cap_with(spare / 2)))
        return cap_with(spare)

    def _all_that_is_left(self) -> int:
        left = self.funds.left - self.reserve()
        if left < self.quote.cost(max(self._min_cap, min(MIN_CAP, self.quote.cap))):
            raise OverBudgetError("What is left of the budget cannot pay for the next call.")
        return int((left - self.quote.prompt) / self.quote.per_token)
