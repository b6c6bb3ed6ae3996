"""Estimates a run's cost, whether its budget can pay for a verdict, and what budget would."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from madcap_tui.core.domain import Cast
from madcap_tui.core.errors import BudgetTooSmallError, OverBudgetError
from madcap_tui.core.state import RunState
from madcap_tui.core.steps import Step
from madcap_tui.core.text import estimate_tokens
from madcap_tui.engine.budget import MAX_INSTRUCTION_TOKENS, VERDICT_SHARE, verdict_reserve
from madcap_tui.engine.mode import Mode
from madcap_tui.engine.plan import INSTRUCTION_TOKENS, USUAL_ROUNDS, PlannedCall, calls_left
from madcap_tui.llm.funds import MIN_CAP
from madcap_tui.llm.gateway import Gateway
from madcap_tui.llm.prices import PRESUMED_PRICE
from madcap_tui.llm.tokens import most_tokens

# The lengths of replies, against the usual. A long one includes its thinking.
_SHORT, _LONG = 0.25, 4.0


@dataclass(frozen=True)
class Estimate:
    """A run's expected cost against its budget, in US dollars."""

    budget: float
    spent: float
    cost: float
    """Of what is left to do, in a usual run."""
    fits: bool
    """Whether the shortest run could reach a verdict."""
    enough: float
    """A budget with room for every round, for long replies, and for text that takes many tokens."""
    unpriced: tuple[str, ...]
    """The seats that count at a presumed price."""

    @property
    def summary(self) -> str:
        cost = f"About {_dollars(self.cost)}" + (" at presumed prices" if self.unpriced else "")
        if self.fits:
            return f"{cost}, of a budget of ${self.budget:g}."
        return f"{cost}. The budget of ${self.budget:g} cannot cover that; ${self.enough:g} would."

    def refusal(self) -> BudgetTooSmallError:
        """The error for a run that its budget cannot start."""
        what = "The rest of this run" if self.spent else "This run"
        spent = f", of which up to {_dollars(self.spent)} is used," if self.spent else ""
        return BudgetTooSmallError(
            f"{what} should cost about {_dollars(self.cost)}, and its budget of ${self.budget:g}{spent} "
            f"cannot be sure to pay for a verdict. Nothing was sent. Pass --budget {self.enough:g}, attach "
            f"less, or seat cheaper models.{self._about_prices}",
            self.enough,
        )

    def stop(self) -> OverBudgetError:
        """The error for a run that reached its budget on the way."""
        # Its replies may have been longer than any that the estimate allows for.
        enough = max(self.enough, _rounded_up(2 * self.budget))
        return OverBudgetError(
            f"The run has used up to {_dollars(self.spent)} of its budget of ${self.budget:g}, and the rest "
            f"cannot pay for its next step. A budget of ${enough:g} should see it through."
            f"{self._about_prices}",
            enough,
        )

    @property
    def _about_prices(self) -> str:
        if not self.unpriced:
            return ""
        return (
            f" No price is known for {', '.join(self.unpriced)}. Such a model counts at its maker's price, "
            f"or else at ${PRESUMED_PRICE.input:g} in and ${PRESUMED_PRICE.output:g} out for a million "
            "tokens. Set its own under [prices], or self_hosted = true for a server that is yours."
        )


def estimate(
    mode: Mode, state: RunState, cast: Cast, earlier: Sequence[RunState], gateway: Gateway, budget: float
) -> Estimate:
    remembered = earlier[state.recalled.forgotten :] if state.recalled else earlier
    conversation = [*remembered, state]
    # A given answer, or its claims, is in nearly every prompt, as the question is.
    question = _size(each.started.question + each.started.answer for each in conversation)
    attached = _size(
        f"{each.label} {each.content}"
        for each in {exhibit for run in conversation for exhibit in run.started.attachments.exhibits}
    )
    images = {image for run in conversation for image in run.started.attachments.images}
    attached = _Size(
        attached.likely + sum(image.tokens for image in images),
        attached.most + sum(image.most_tokens for image in images),
    )
    costing, spent = _Costing(gateway, question, attached), state.usage.against_budget

    shortest = [call for call in calls_left(mode, state, cast, 1) if not call.optional]
    usual = calls_left(mode, state, cast, USUAL_ROUNDS)
    longest = calls_left(mode, state, cast, state.round_limit + 1)
    least = costing.needed(shortest, _SHORT, budget)
    ample = costing.needed(longest, _LONG, dense=True)
    return Estimate(
        budget=budget,
        spent=spent,
        cost=sum(costing.likely(call, 1) for call in usual),
        fits=not least or spent + least <= budget,
        enough=_rounded_up((spent + ample) / (1 - VERDICT_SHARE)),
        unpriced=tuple(seat for seat in cast.seats if gateway.usage(seat, 1, 1).presumed_cost),
    )


class _Size(NamedTuple):
    """A text's size in tokens."""

    likely: int
    most: int


def _size(texts: Iterable[str]) -> _Size:
    whole = " ".join(texts)
    most = most_tokens(whole)
    # Figures and encoded data take more tokens than their length suggests.
    return _Size(max(estimate_tokens(whole), most // 2), most)


@dataclass(frozen=True)
class _Costing:
    gateway: Gateway
    question: _Size
    attached: _Size

    def likely(self, call: PlannedCall, length: float) -> float:
        prompt = self._prompt(call, length).likely
        return self.gateway.usage(call.seat, prompt, int(call.step.usual_tokens * length)).against_budget

    def needed(
        self, calls: Sequence[PlannedCall], length: float, budget: float = 0, *, dense: bool = False
    ) -> float:
        """The least budget with which every call can start.

        For one call, that is what those before it cost, the most that it can cost itself, and the verdict's
        reserve. `dense` text is billed as the most that it can be.
        """
        quotes = [self.gateway.quote(call.seat, self._prompt(call, length).most) for call in calls]
        rulings = [at for at, call in enumerate(calls) if call.step in (Step.VERDICT, Step.REPORT)]
        spent = needed = 0.0
        for at, (call, quote) in enumerate(zip(calls, quotes, strict=True)):
            ruling = next((each for each in rulings if each >= at), at)
            reserve = verdict_reserve(quotes[ruling], budget) if ruling > at else 0
            most = quote.cost(min(quote.cap, max(MIN_CAP, call.step.usual_tokens * length)))
            if most:
                needed = max(needed, spent + most + reserve)
            spent += most if dense else self.likely(call, length)
        return needed

    def _prompt(self, call: PlannedCall, length: float) -> _Size:
        attached = _Size(0, 0) if call.step.duty == "clerical" else self.attached
        # No other seat reads a reply's thinking.
        heard = int(call.heard * min(length, _LONG / 2))
        return _Size(
            INSTRUCTION_TOKENS + self.question.likely + attached.likely + heard,
            MAX_INSTRUCTION_TOKENS + self.question.most + attached.most + 2 * heard,
        )


def _dollars(amount: float) -> str:
    return f"${amount:,.2f}" if amount >= 0.01 else f"${amount:.4f}"


def _rounded_up(amount: float) -> float:
    """Round dollars up to two significant figures, and to a cent at least."""
    cents = max(1, math.ceil(round(amount * 100, 6)))
    step: int = 10 ** max(0, len(str(cents)) - 2)
    return math.ceil(cents / step) * step / 100
