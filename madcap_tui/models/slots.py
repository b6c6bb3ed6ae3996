"""Who may call a provider now, first come, first served."""

import asyncio
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field


def room_for_weights() -> int:
    """Bytes of memory that models may fill together, leaving some for their contexts and the system."""
    if sys.platform == "win32":
        return 0
    return os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") * 3 // 5


@dataclass(eq=False)
class _Claim:
    model: str
    size_bytes: int
    granted: asyncio.Event = field(default_factory=asyncio.Event)


class Slots:
    def __init__(self, limit: int) -> None:
        self._limit = limit
        self._room = room_for_weights()
        self._claims: list[_Claim] = []

    @contextmanager
    def claim(self, model: str, size_bytes: int) -> Iterator[asyncio.Event]:
        """Join the queue. The event is set when the call may go; leaving gives up its place or slot."""
        claim = _Claim(model, size_bytes)
        self._claims.append(claim)
        self._grant()
        try:
            yield claim.granted
        finally:
            self._claims.remove(claim)
            self._grant()

    def has_room(self, model: str, size_bytes: int) -> bool:
        """Whether a claim made now would be granted at once."""
        claim = _Claim(model, size_bytes)
        return claim in self._fitting([*self._claims, claim])

    def _grant(self) -> None:
        for claim in self._fitting(self._claims):
            claim.granted.set()

    def _fitting(self, claims: list[_Claim]) -> Iterator[_Claim]:
        loaded: dict[str, int] = {}
        for claim in claims[: self._limit]:
            loaded[claim.model] = claim.size_bytes
            if len(loaded) > 1 and sum(loaded.values()) > self._room:
                return
            yield claim
