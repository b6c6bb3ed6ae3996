"""Caps what all the runs of one server spend together."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field


@dataclass
class Ceiling:
    """Shares a sum of US dollars among runs. While one plays, it holds all that it may still spend."""

    dollars: float
    spent: float = 0.0
    held: list[float] = field(default_factory=list)

    @property
    def room(self) -> float:
        return self.dollars - self.spent - sum(self.held)

    @contextmanager
    def holding(self, budget: float, spent_by_run: Callable[[], float]) -> Iterator[float]:
        """Yield the run's budget, or as much of it as the ceiling has room for."""
        before, room = spent_by_run(), self.room
        share = max(0.0, min(budget - before, room))
        self.held.append(share)
        try:
            yield budget if budget - before <= room else before + share
        finally:
            self.held.remove(share)
            self.spent += spent_by_run() - before

    @property
    def refusal(self) -> str:
        others = f"Other runs hold ${sum(self.held):.2f} until they end. " if any(self.held) else ""
        return (
            f"This server has spent ${self.spent:.2f} of its ceiling of ${self.dollars:g}, and the rest "
            f"cannot pay for this run. {others}Only the user can allow more, by restarting the server or "
            "raising its --ceiling."
        )
