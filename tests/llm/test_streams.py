import asyncio
import json
import threading
from contextlib import aclosing
from itertools import repeat

import pytest

from madcap_tui.core.domain import Message
from madcap_tui.llm.call import Request, Sent, Text
from tests.llm.calls import (
    HELLO,
    REPLY_IN,
    SEAT,
    anthropic_reply,
    ask,
    failure,
    json_lines,
    ollama_reply,
    openai_reply,
)
from tests.loopback import Response, openai_end, openai_text, sse


@pytest.mark.parametrize("api", REPLY_IN)
async def test_each_format_streams_text_and_counts_tokens(connect, api):
    gateway, _ = connect(REPLY_IN[api]("Paris."), api=api)
    reply = await ask(gateway)
    usage = reply.finished.usage
    assert (reply.text, reply.finished.cut_off) == ("Paris.", False)
    assert (usage.calls, usage.input_tokens, usage.output_tokens) == (1, 100, 20)


@pytest.mark.parametrize(
    ("api", "response"),
    [
        ("openai", openai_reply("Par", finish="length")),
        ("anthropic", anthropic_reply("Par", "max_tokens")),
        ("ollama", ollama_reply("Par", "length")),
    ],
)
async def test_a_reply_that_hit_the_cap_is_marked(connect, api, response):
    gateway, _ = connect(response, api=api)
    assert (await ask(gateway)).finished.cut_off


@pytest.mark.parametrize("field", ["reasoning_content", "reasoning"])
async def test_a_reply_of_thinking_alone_has_no_text_and_can_be_given_more_room(connect, field):
    frame = sse({"choices": [{"delta": {"content": "", field: "Hmm."}}]})
    gateway, server = connect(Response(frame + openai_end("length")))
    reply = await ask(gateway)
    await ask(gateway, request=Request(HELLO.messages, more_room=True))
    assert (reply.text, reply.thinking) == ("", "Hmm.")
    assert [request.body["max_tokens"] for request in server.received] == [32_768, 65_536]


@pytest.mark.parametrize(
    "frame",
    [
        {"choices": [], "prompt_filter_results": []},
        {"choices": None, "error": None},
        {"choices": [{"delta": {"content": None}}], "usage": {"prompt_tokens": "many"}},
        {"choices": [7], "model": 3},
        "null",
    ],
)
async def test_frames_with_no_text_are_passed_over(connect, frame):
    gateway, _ = connect(Response(sse(frame) + openai_reply("Paris.").body))
    assert (await ask(gateway)).text == "Paris."


@pytest.mark.parametrize("text", ["你好🌍", "one\u2028two\u0085three"])
async def test_any_character_survives_arriving_byte_by_byte(connect, text):
    body = sse(json.dumps({"choices": [{"delta": {"content": text}}]}, ensure_ascii=False)) + openai_end()
    gateway, _ = connect(Response(bytes([byte]) for byte in body))
    assert (await ask(gateway)).text == text


async def test_a_surrogate_pair_split_over_two_deltas_is_joined(connect):
    gateway, _ = connect(openai_reply("a\ud83c", "\udf0db", "\ud83d"))
    assert (await ask(gateway)).text == "a🌍b\ufffd"


async def test_a_lone_surrogate_in_a_prompt_is_replaced(connect):
    gateway, server = connect(openai_reply("Fine."))
    await ask(gateway, request=Request([Message.model_construct(role="user", content="a\ud83d")]))
    assert server.received[0].body["messages"][0]["content"] == "a\ufffd"


@pytest.mark.parametrize(
    ("api", "body"),
    [
        ("openai", openai_text("Par") + sse({"choices": [], "error": {"code": 502, "message": "x"}})),
        ("openai", openai_text("Par")),
        ("openai", openai_text("Par") + sse("[DONE]")),
        ("openai", openai_text("Par") + b'data: {"choices":[{"del'),
        ("openai", openai_text("Par") + sse('{"choices":[') + openai_end()),
        ("openai", openai_reply("Par", finish="insufficient_system_resource").body),
        ("openai", openai_reply("Par", finish="function_call_filter: MALFORMED_FUNCTION_CALL").body),
        ("openai", openai_text("Par") + sse({"x_groq": {"error": "over_capacity"}}) + openai_end()),
        ("openai", b""),
        ("anthropic", b"event: error\n" + sse({"type": "error", "error": {"type": "overloaded_error"}})),
        ("ollama", json_lines({"message": {"content": "Par"}}, {"error": "runner stopped"})),
        ("ollama", json_lines({"message": {"content": "Par"}, "done": False})),
    ],
)
async def test_a_stream_that_breaks_after_status_200_fails_and_may_be_retried(connect, api, body):
    gateway, _ = connect(Response(body), api=api)
    assert (await failure(gateway)).retryable


@pytest.mark.parametrize(
    ("api", "response"),
    [
        ("openai", openai_reply("", finish="content_filter")),
        ("openai", openai_reply("Par", finish="content_filter: RECITATION")),
        ("openai", Response(sse({"choices": [{"delta": {"refusal": "No."}}]}) + openai_end())),
        ("anthropic", anthropic_reply("", "refusal")),
    ],
)
async def test_a_refusal_is_final(connect, api, response):
    gateway, _ = connect(response, api=api)
    error = await failure(gateway)
    assert not error.retryable
    assert "declined" in str(error)


@pytest.mark.parametrize("headers", [{}, {"Content-Type": "application/json"}])
async def test_a_stream_is_read_whatever_its_content_type(connect, headers):
    gateway, _ = connect(Response(openai_reply("Paris.").body.replace(b"\n", b"\r\n"), headers=headers))
    assert (await ask(gateway)).text == "Paris."


@pytest.mark.parametrize(
    "body", [{"error": "Unexpected endpoint or method."}, b"<html>\n\n<p>Welcome</html>"]
)
async def test_a_wrong_path_answered_with_200_suggests_the_right_one(connect, body):
    gateway, _ = connect(Response(body))
    error = await failure(gateway)
    assert not error.retryable
    assert "/v1" in str(error)


async def test_mistrals_list_of_parts_is_read(connect):
    thought = {"type": "thinking", "thinking": [{"type": "text", "text": "Hmm."}]}
    gateway, _ = connect(openai_reply([thought, {"type": "text", "text": "Par"}], "is."))
    reply = await ask(gateway)
    assert (reply.thinking, reply.text) == ("Hmm.", "Paris.")


async def test_a_reply_that_never_ends_is_cut_off(connect):
    gateway, server = connect(Response(repeat(openai_text("word " * 1000))))
    assert (await ask(gateway)).finished.cut_off
    assert await asyncio.to_thread(server.received[0].hung_up.wait, 30)


@pytest.mark.parametrize("chunk", [b"x" * 50_000, b'"a": {}\n' * 100, b": " * 25_000], ids=len)
@pytest.mark.parametrize("status", [200, 500])
async def test_an_endless_frame_is_refused(connect, chunk, status):
    gateway, server = connect(Response(repeat(chunk), status))
    assert len(str(await failure(gateway))) < 600
    assert await asyncio.to_thread(server.received[0].hung_up.wait, 30)


async def test_a_server_that_cannot_stream_is_understood(connect):
    whole = {"choices": [{"message": {"content": "Paris."}, "finish_reason": "stop"}]}
    gateway, _ = connect(Response(json.dumps(whole, indent=2).encode()))
    assert (await ask(gateway)).text == "Paris."


async def test_the_model_asked_for_is_sent_and_the_one_that_answered_is_reported(connect):
    gateway, server = connect(openai_reply("Paris.", model="another"))
    reply = await ask(gateway, "work/vendor/name:8b")
    assert (server.received[0].body["model"], reply.finished.reported_model) == ("vendor/name:8b", "another")


def then_only_keep_alives(start):
    yield start
    while not threading.Event().wait(0.005):
        yield b": keep-alive\n\n" + openai_text("")


@pytest.mark.parametrize(
    ("start", "setting"), [(b"", "first_token_seconds"), (openai_text("Par"), "stall_seconds")]
)
async def test_keep_alives_do_not_hide_a_stall(connect, start, setting):
    gateway, _ = connect(Response(then_only_keep_alives(start)), **{setting: 0.1})
    error = await failure(gateway)
    assert error.retryable
    assert setting in str(error)


async def test_a_cold_model_is_given_longer_than_a_stalled_one(connect):
    def load_then_answer(_):
        server.closing.wait(0.6)
        return openai_reply("Paris.")

    gateway, server = connect(load_then_answer, stall_seconds=0.3)
    assert (await ask(gateway)).text == "Paris."


async def test_a_finished_reply_does_not_wait_for_the_server_to_close(connect):
    gateway, _ = connect(Response(then_only_keep_alives(openai_reply("Paris.").body)))
    assert (await ask(gateway)).text == "Paris."


@pytest.mark.parametrize("api", REPLY_IN)
async def test_calls_share_one_connection(connect, api):
    handlers = set()

    def answer(_):
        handlers.add(threading.current_thread())
        return REPLY_IN[api]("Paris.")

    gateway, _ = connect(answer, api=api)
    await ask(gateway)
    await ask(gateway)
    assert len(handlers) == 1


async def test_a_kept_connection_that_the_server_dropped_costs_no_try(connect):
    used = set()

    def answer_once_on_each_connection(_):
        if threading.current_thread() in used:
            raise ConnectionError
        used.add(threading.current_thread())
        return openai_reply("Paris.")

    gateway, _ = connect(answer_once_on_each_connection)
    assert [(await ask(gateway)).text for _ in range(3)] == ["Paris."] * 3


async def test_a_new_connection_that_the_server_drops_is_a_failed_try(connect):
    def hang_up(_):
        raise ConnectionError

    gateway, server = connect(hang_up)
    assert (await failure(gateway)).retryable
    assert len(server.received) == 1


async def test_closing_a_stream_hangs_up_and_frees_its_slot(connect):
    gateway, server = connect(Response(then_only_keep_alives(openai_text("Par"))), concurrency=1)
    async with aclosing(gateway.stream(SEAT, HELLO)) as stream:
        assert [await anext(stream), await anext(stream)] == [Sent(), Text("Par")]
    assert await asyncio.to_thread(server.received[0].hung_up.wait, 30)
    async with aclosing(gateway.stream(SEAT, HELLO)) as stream:
        assert await anext(stream) == Sent()


async def test_cancelling_a_call_hangs_up(connect):
    arrived = threading.Event()

    def hang(_):
        arrived.set()
        return Response(then_only_keep_alives(b""))

    gateway, server = connect(hang)
    call = asyncio.create_task(ask(gateway))
    await asyncio.to_thread(arrived.wait, 30)
    call.cancel()
    assert await asyncio.to_thread(server.received[0].hung_up.wait, 30)
