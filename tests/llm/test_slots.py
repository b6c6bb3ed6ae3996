import asyncio
from contextlib import AsyncExitStack, aclosing

import pytest

from madcap_tui.llm.call import Queued, Sent
from tests.llm.calls import HELLO, SEAT, ask, ignore, ollama_reply, openai_reply
from tests.loopback import Response


async def first_pieces(gateway, seats):
    async with AsyncExitStack() as streams:
        return [
            await anext(await streams.enter_async_context(aclosing(gateway.stream(seat, HELLO))))
            for seat in seats
        ]


async def test_calls_beyond_the_limit_queue_and_go_in_order(connect):
    gateway, server = connect(openai_reply("Hi."), concurrency=1)
    seats = [f"work/{number}" for number in range(5)]
    assert await first_pieces(gateway, seats) == [Sent(), *[Queued()] * 4]
    await asyncio.gather(*(ask(gateway, seat) for seat in seats))
    assert [request.body["model"] for request in server.received] == list("01234")


async def test_a_call_that_leaves_the_queue_holds_nobody_up(connect):
    gateway, _ = connect(openai_reply("Hi."), concurrency=1)
    first, second, third = (gateway.stream(SEAT, HELLO) for _ in range(3))
    assert [await anext(stream) for stream in (first, second, third)] == [Sent(), Queued(), Queued()]
    await second.aclose()
    await first.aclose()
    assert await anext(third) == Sent()
    await third.aclose()


async def test_ollama_cloud_has_three_slots_however_it_is_reached(connect):
    gateway, _ = connect(Response({}), "ollama", {"OLLAMA_API_KEY": "key"})
    seats = ["ollama/a:cloud", "ollama-cloud/b", "ollama/c:8b-cloud", "ollama/d:cloud", "ollama/here"]
    assert await first_pieces(gateway, seats) == [Sent(), Sent(), Sent(), Queued(), Sent()]


@pytest.mark.parametrize(
    ("loaded", "second", "piece"), [("a", "b", Queued()), ("a", "a", Sent()), ("ab", "b", Sent())]
)
async def test_ollama_models_take_turns_unless_it_holds_both(connect, loaded, second, piece):
    def answer(request):
        names = loaded if request.path == "/api/ps" else "ab"
        listing = Response({"models": [{"name": f"{name}:latest", "size": 1} for name in names]})
        return ollama_reply("Hi.") if request.path == "/api/chat" else listing

    gateway, _ = connect(answer, "ollama")
    await gateway.prepare(["ollama/a", "ollama/b"], ignore)
    assert await first_pieces(gateway, ["ollama/a", "ollama/b"]) == [Sent(), Queued()]
    await ask(gateway, "ollama/a")
    assert await first_pieces(gateway, ["ollama/a", f"ollama/{second}"]) == [Sent(), piece]
