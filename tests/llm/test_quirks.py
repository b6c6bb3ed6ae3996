"""Servers word one refusal in many ways, and the request is mended for each."""

import json
from contextlib import suppress

import pytest

from madcap_tui.core.domain import Message
from madcap_tui.llm.call import MendedError, RateLimitError, Request
from tests.debaters import refusal
from tests.llm.calls import REPLY_IN, SCHEMA, ask, failure, named_events

MESSAGES = [Message(role="system", content="Be brief."), Message(role="user", content="Hello")]
ONLY_HIGH = "Unsupported value: 'none' is not supported with the 'gpt-5' model. Supported values are: 'high'."


@pytest.mark.parametrize(
    ("api", "refused", "message", "instead"),
    [
        ("openai", '"none"', ONLY_HIGH, '"reasoning_effort": "high"'),
        ("responses", '"none"', ONLY_HIGH, '"effort": "high"'),
        ("openai", "reasoning_effort", "reasoning_effort: Extra inputs are not permitted", "json_schema"),
        ("anthropic", "output_config", "output_config: Extra inputs are not permitted", "Hello"),
        ("anthropic", '"format"', "output_config.format: Extra inputs are not permitted", '"effort"'),
        ("anthropic", "thinking", "budget_tokens: Field required", '"effort"'),
        ("openai", "32768", "<400> InvalidParameter: Range of max_tokens should be [1, 8192]", "8192"),
        ("openai", "32768", "max_tokens参数非法: 限制数值范围[1,16384]", "16384"),
        ("openai", "32768", "This model writes 16,000 tokens or fewer; you asked for 32768", "16000"),
        ("openai", '"system"', "This model doesn't support system messages.", "Be brief."),
        ("openai", '"system"', "The 'system' role is not supported by this model", "Be brief."),
        ("openai", '"system"', "messages.0.role: Input should be 'user' or 'assistant'", "Be brief."),
    ],
)
async def test_the_second_try_does_without_what_was_refused(connect, api, refused, message, instead):
    def answer(sent):
        return refusal(400, message) if refused in json.dumps(sent.body) else REPLY_IN[api]("Hi.")

    gateway, server = connect(answer, api=api)
    request = Request(MESSAGES, SCHEMA, effort="none")
    with suppress(MendedError):
        await ask(gateway, request=request)
    assert (await ask(gateway, request=request)).text == "Hi."
    second = json.dumps(server.received[1].body)
    assert (refused in second, instead in second) == (False, True)
    assert refused in json.dumps(server.received[0].body)


@pytest.mark.parametrize("message", ["Error 400: max_tokens is odd", "Tenant 8192 is closed"])
async def test_a_figure_that_is_no_limit_leaves_the_cap_alone(connect, message):
    gateway, _ = connect(refusal(400, message))
    assert not (await failure(gateway)).retryable


async def test_a_rate_limit_inside_a_stream_is_waited_out_as_one(connect):
    error = {"type": "error", "error": {"type": "too_many_requests", "message": "Too Many Requests"}}
    gateway, _ = connect(named_events([error]), api="responses")
    assert isinstance(await failure(gateway), RateLimitError)
