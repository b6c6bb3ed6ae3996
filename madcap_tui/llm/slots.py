"""Limit the concurrent calls to a provider, first come, first served."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field


@dataclass(eq=False)
class _Claim:
    weights: str | None
    granted: asyncio.Event = field(default_factory=asyncio.Event)


class Slots:
    """The queue of calls to one provider.

    `weights` names a model that its server swaps out. Calls to two such overlap only while it holds both.
    """

    def __init__(self, limit: int) -> None:
        self._limit = limit
        self._loaded: set[str] = set()
        self._claims: list[_Claim] = []

    @contextmanager
    def claim(self, weights: str | None) -> Iterator[asyncio.Event]:
        """Join the queue. The event is set when the call may go; leaving gives up its place or slot."""
        claim = _Claim(weights)
        self._claims.append(claim)
        self._grant()
        try:
            yield claim.granted
        finally:
            self._claims.remove(claim)
            self._grant()

    def has_room(self, weights: str | None) -> bool:
        """Whether a claim made now would be granted at once."""
        claim = _Claim(weights)
        return claim in self._fitting([*self._claims, claim])

    def note_loaded(self, models: set[str]) -> None:
        self._loaded = models
        self._grant()

    def _grant(self) -> None:
        for claim in self._fitting(self._claims):
            claim.granted.set()

    def _fitting(self, claims: list[_Claim]) -> Iterator[_Claim]:
        wanted: set[str] = set()
        for claim in claims[: self._limit]:
            wanted.update(filter(None, [claim.weights]))
            if len(wanted) > 1 and not wanted <= self._loaded:
                return
            yield claim
