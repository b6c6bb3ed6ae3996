"""Several calls at once. Each finishes even if another fails, so that a resume need not pay again."""

import asyncio
from collections.abc import Awaitable, Iterable
from typing import TypeVar

from madcap_tui.seats import SeatError

T = TypeVar("T")


async def everyone(calls: Iterable[Awaitable[T]]) -> list[T]:
    tasks = [asyncio.ensure_future(call) for call in calls]
    await asyncio.gather(*tasks, return_exceptions=True)
    return [task.result() for task in tasks]


async def survivors(calls: Iterable[Awaitable[T]]) -> list[T]:
    """The seats that failed are left out, unless they all did: silence is never taken for assent."""
    outcomes = await everyone(map(or_failure, calls))
    results = [outcome for outcome in outcomes if not isinstance(outcome, SeatError)]
    if not results and isinstance(outcomes[0], SeatError):
        raise outcomes[0]
    return results


async def or_failure(call: Awaitable[T]) -> T | SeatError:
    try:
        return await call
    except SeatError as error:
        return error
