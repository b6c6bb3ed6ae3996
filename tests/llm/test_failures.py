import time
import traceback
from email.utils import formatdate

import pytest

from madcap_tui.llm.call import Request
from tests.llm.calls import HELLO, SCHEMA, ask, failure, openai_reply
from tests.loopback import Response

KEY = "sk-test-0123456789"


def error(status, message="No.", headers=None, **fields):
    return Response({"error": {"message": message, **fields}}, status, headers or {})


@pytest.mark.parametrize(
    ("response", "remedy"),
    [
        (error(429, type="exceeded_current_quota_error"), "Add credit"),
        (error(429, code="insufficient_quota"), "Add credit"),
        (error(429, code="project_spend_limit_exceeded"), "Add credit"),
        (error(429, code=1113), "Add credit"),
        (error(429, details={"error_code": "enforced_spend_limit_reached"}), "Add credit"),
        (Response({"error": "you have reached your weekly usage limit"}, 429), "Add credit"),
        (error(400, "Your credit balance is too low"), "Add credit"),
        (error(402), "Add credit"),
        (error(402, "You requested up to 8192 tokens, but can only afford 12"), "Add credit"),
        (error(429, "Quota exceeded for metric: free_tier_requests, limit: 0, model: m"), "no calls"),
        (Response({"code": "Invalid argument", "error": "Incorrect API key provided"}, 400), "api_key_env"),
        (error(400, "Provider returned error", metadata={"raw": '{"error":{"message":"Why"}}'}), ": Why."),
        (error(429, "Request too large", code="rate_limit_exceeded"), "Attach less"),
        (error(413, "Request too large: Limit 8000, Requested 64000"), "Attach less"),
        (error(400, code="context_length_exceeded"), "context"),
        (error(400, "prompt is too long"), "context"),
        (error(400, "Input is too long for requested model."), "Attach less"),
        (Response(b"<html><h1>413 Request Entity Too Large</h1></html>", 413), "proxy's limit"),
        (error(413, "Request exceeds the maximum allowed number of bytes."), "Attach less"),
        (error(500, "model requires more system memory"), "smaller model"),
        (error(404, "The model is gone"), "retired"),
        (Response(b"404 page not found", 404), "/v1"),
        (Response(b"", 307, {"Location": "/elsewhere"}), "base_url"),
        (error(401), "api_key_env"),
        (Response([{"error": {"message": "API key not valid"}}], 400), "api_key_env"),
        (error(400, code="content_filter"), "Reword"),
        (error(500, headers={"x-should-retry": "false"}), "another model"),
        (error(429, headers={"Retry-After": "3600"}), "60 minutes"),
    ],
)
async def test_what_waiting_cannot_cure_is_final_and_names_its_remedy(connect, response, remedy):
    gateway, _ = connect(response)
    failed = await failure(gateway)
    assert not failed.retryable
    assert remedy in str(failed)


@pytest.mark.parametrize(
    ("response", "wait"),
    [
        (error(429, headers={"Retry-After": "7"}), 7),
        (error(429, headers={"Retry-After": "7", "retry-after-ms": "250"}), 0.25),
        (error(429, headers={"Retry-After": formatdate(time.time() - 60, usegmt=True)}), 0),
        (error(429, headers={"Retry-After": "nan"}), None),
        (error(429, "You exceeded your current quota", details=[{"retryDelay": "12s"}]), 12),
        (error(429, code="1302"), None),
        (error(529), None),
        (error(408), None),
        (Response(b"<html>Bad gateway</html>", 502), None),
        (Response({"error": "timed out waiting for a concurrent request slot"}), None),
    ],
)
async def test_a_passing_fault_may_be_retried_after_the_wait_asked_for(connect, response, wait):
    gateway, _ = connect(response)
    failed = await failure(gateway)
    assert (failed.retryable, failed.retry_after) == (True, wait)


async def test_an_error_gives_the_seat_and_the_reason_on_one_short_clean_line(connect):
    gateway, _ = connect(error(402, "Out of\n\x1b[2Jcredit " + "x" * 9000))
    message = str(await failure(gateway))
    assert "work/model" in message
    assert "Out of [2Jcredit" in message
    assert len(message) < 600


@pytest.mark.parametrize(
    "response",
    [
        error(401, f"Wrong key {KEY}"),
        error(200, f"Wrong key {KEY}"),
        error(500, "x" * 285 + KEY),
        Response(f"Bearer%20{KEY}".encode()),
    ],
)
async def test_a_key_that_the_server_echoes_never_shows(connect, response):
    gateway, _ = connect(response, environ={"KEY": KEY}, api_key_env="KEY")
    assert "sk-test" not in "".join(traceback.format_exception(await failure(gateway)))


@pytest.mark.parametrize(
    ("status", "message"),
    [
        (413, "Request too large on tokens per minute (TPM): Limit 8000, Requested {requested}"),
        (413, "Payload too large"),
        (402, "You requested up to {requested} tokens, but can only afford 3919."),
        (400, "The maximum context length is 8000 tokens. However, you requested {requested} tokens."),
    ],
)
async def test_a_cap_above_the_allowance_is_lowered(connect, status, message):
    def answer(request):
        requested = request.body["max_tokens"] + 10
        return error(status, message.format(requested=requested)) if requested > 8200 else openai_reply("Hi.")

    gateway, _ = connect(answer, max_tokens=32768)
    assert (await failure(gateway)).retryable
    assert (await ask(gateway, request=Request(HELLO.messages, more_room=True))).text == "Hi."


@pytest.mark.parametrize(
    ("field", "message"),
    [
        ("response_format", "response_format is unavailable"),
        ("stream_options", "Unknown field stream_options"),
        ("stream", "Your organization must be verified to stream this model."),
        ("max_tokens", "'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead."),
    ],
)
async def test_a_field_that_the_server_refuses_is_left_out_from_then_on(connect, field, message):
    gateway, _ = connect(lambda request: error(400, message) if field in request.body else openai_reply("{}"))
    request = Request(HELLO.messages, SCHEMA)
    assert (await failure(gateway, request=request)).retryable
    assert [(await ask(gateway, request=request)).text for _ in range(2)] == ["{}", "{}"]


async def test_a_cap_above_the_models_own_is_lowered_to_that(connect):
    refusal = "max_tokens: 16384 > 8192, which is the maximum allowed for claude-3-5-haiku-20241022"
    gateway, _ = connect(error(400, refusal), max_tokens=16384)
    assert "at most 8,192" in str(await failure(gateway))


async def test_a_refusal_that_outlasts_the_field_is_final(connect):
    gateway, _ = connect(error(400, "Unknown field stream_options"))
    assert [(await failure(gateway)).retryable for _ in range(2)] == [True, False]
