"""OpenAI's Responses format, and the models that only it serves."""

import json
from dataclasses import replace
from threading import Event

import pytest
from openai.types.responses import ResponseStreamEvent
from pydantic import TypeAdapter

from madcap_tui.llm.call import RateLimitError
from madcap_tui.llm.wire.fields import pick
from madcap_tui.llm.wire.frames import FrameReader
from tests.conftest import CAST
from tests.llm.calls import (
    HELLO,
    SCHEMA,
    ask,
    failure,
    named_events,
    reply_at,
    responses_event,
    responses_events,
    responses_message,
    responses_reply,
    responses_text,
    responses_whole,
)
from tests.loopback import Response, sse

KEYS = {"OPENAI_API_KEY": "sk-test-0123456789"}
REFUSAL = responses_message("", content=[{"type": "refusal", "refusal": "Not that."}])
PREAMBLE = responses_message("I will look.", phase="commentary")
SUMMARY = {"type": "reasoning", "id": "t", "summary": [{"type": "summary_text", "text": "Hmm."}]}


def completed(*output):
    return responses_event("completed", response=responses_whole(*output))


def incomplete(reason):
    return responses_events("Par", "incomplete", incomplete_details={"reason": reason})


def failed(code):
    return responses_events("Par", "failed", error={"code": code, "message": "It broke."})


THOUGHTS = [
    responses_event("reasoning_summary_text.delta", delta="One.", summary_index=0),
    responses_event("reasoning_summary_part.added", part=SUMMARY["summary"][0], summary_index=1),
    responses_event("reasoning_text.delta", delta="Two.", content_index=0),
    responses_event("output_item.added", item=PREAMBLE),
    responses_text("I will look."),
    responses_event("output_item.added", item=responses_message("", phase="final_answer")),
    responses_text("Paris."),
    completed(SUMMARY, PREAMBLE, responses_message("Paris.")),
]
REFUSED = [responses_event("refusal.delta", delta="Not that.", content_index=0), completed(REFUSAL)]
ERROR = {"type": "error", "code": "server_error", "message": "It broke.", "sequence_number": 1}


@pytest.fixture
def speaking(connect):
    return lambda events, **settings: connect(named_events(events), api="responses", **settings)[0]


def test_the_events_of_these_tests_are_those_of_the_sdk():
    events = [*THOUGHTS, *REFUSED, ERROR, *incomplete("max_output_tokens"), *failed("server_error")]
    assert len(TypeAdapter(list[ResponseStreamEvent]).validate_python(events)) == len(events)


async def test_summaries_and_preambles_are_thinking(speaking):
    reply = await ask(speaking(THOUGHTS))
    assert (reply.thinking, reply.text) == ("One.\n\nTwo.I will look.", "Paris.")
    assert (reply.finished.reported_model, reply.finished.cut_off) == ("model-2027", False)


async def test_cached_input_is_cheaper_and_reasoning_is_counted_once(serve, open_gateway):
    providers = {"work": {"api": "responses", "base_url": serve(responses_reply("Hi.")).url}}
    prices = {"work/model": {"input": 10, "cached": 1, "output": 100}}
    usage = (await ask(open_gateway(providers=providers, prices=prices))).finished.usage
    assert usage.known_cost == pytest.approx((40 * 10 + 60 * 1 + 20 * 100) / 1e6)


@pytest.mark.parametrize(
    "response",
    [
        Response(responses_whole(SUMMARY, PREAMBLE, responses_message("Paris."), error=None)),
        named_events([THOUGHTS[0] | {"delta": "Hmm."}, THOUGHTS[-1]]),
    ],
)
async def test_a_reply_that_comes_all_at_once_is_read(connect, response):
    reply = await ask(connect(response, api="responses")[0])
    assert (reply.thinking, reply.text) == ("Hmm.", "Paris.")


async def test_a_reply_that_ends_at_the_cap_is_cut_off_whatever_it_is_called(speaking):
    assert (await ask(speaking(incomplete("max_output_tokens")))).finished.cut_off
    assert (await ask(speaking(responses_events("Par"), max_tokens=20))).finished.cut_off


@pytest.mark.parametrize(
    ("events", "words", "retryable"),
    [
        (REFUSED, "declined to answer: Not that", False),
        ([completed(REFUSAL)], "declined to answer: Not that", False),
        (incomplete("content_filter"), "declined to answer", False),
        (failed("invalid_prompt"), "It broke. Reword", False),
        (failed("bio_policy"), "It broke. Reword", False),
        (failed("server_error"), "It broke. Try again", True),
        ([responses_text("Par"), ERROR], "It broke. Try again", True),
        (incomplete("reasoning_deadline_exceeded"), "did not finish its reply: reasoning_deadline", True),
        (responses_events("Par", "incomplete"), "did not finish its reply: incomplete", True),
        (responses_events("Par", "failed"), "did not finish its reply: failed", True),
        (responses_events("Par")[:-1], "ended early", True),
    ],
)
async def test_a_response_that_is_not_whole_is_a_failure(speaking, events, words, retryable):
    error = await failure(speaking(events))
    assert words in str(error)
    assert error.retryable == retryable


async def test_a_rate_limit_in_the_stream_is_waited_out(speaking):
    assert isinstance(await failure(speaking(failed("rate_limit_exceeded"))), RateLimitError)


@pytest.mark.parametrize(("last", "setting"), [(2, "first_token_seconds"), (4, "stall_seconds")])
async def test_silence_after_a_summary_is_more_thinking(connect, last, setting):
    over = Event()

    def then_silent():
        yield b"".join(map(sse, responses_events("Par")[:last]))
        over.wait()

    gateway, _ = connect(Response(then_silent()), api="responses", **{"stall_seconds": 60, setting: 0.3})
    error = await failure(gateway)
    over.set()
    assert f"raise {setting}" in str(error)


@pytest.mark.parametrize(
    ("refusal", "field"),
    [
        ("Your organization must be verified to generate reasoning summaries.", "reasoning"),
        ("Unsupported parameter: 'reasoning' is not supported with this model.", "reasoning"),
        ("Invalid parameter: 'text.format' of type 'json_schema' is not supported.", "text"),
        ("Unsupported parameter: 'stream' is not supported with this model.", "stream"),
    ],
)
async def test_what_a_model_refuses_is_left_out_but_never_the_ban_on_storing(connect, refusal, field):
    def answer(sent):
        error = {"error": {"message": f"{refusal} We store nothing."}}
        return Response(error, 400) if field in sent.body else responses_reply("Hi.")

    gateway, server = connect(answer, api="responses")
    request = replace(HELLO, schema=SCHEMA)
    if field != "reasoning":
        assert (await failure(gateway, request=request)).retryable
    assert (await ask(gateway, request=request)).text == "Hi."
    assert [each.body["store"] for each in server.received] == [False, False]


@pytest.mark.parametrize(
    ("model", "path"),
    [
        ("gpt-5.5-pro", "/v1/responses"),
        ("gpt-5.1-codex-max", "/v1/responses"),
        ("o3-pro-2025-06-10", "/v1/responses"),
        ("gpt-6.2-sol", "/v1/chat/completions"),
    ],
)
async def test_openai_calls_each_model_in_a_format_that_serves_it(sent, model, path):
    assert (await sent(f"openai/{model}", KEYS)).url.path == path


@pytest.mark.parametrize(
    ("environ", "settings", "model", "path"),
    [
        ({"OPENAI_BASE_URL": "https://other.invalid/v1"}, {}, "gpt-5.5-pro", "/v1/chat/completions"),
        ({}, {"api": "openai"}, "gpt-5.5-pro", "/v1/chat/completions"),
        ({}, {"api": "responses"}, "gpt-6.2-sol", "/v1/responses"),
    ],
)
async def test_a_gateway_or_a_setting_decides_the_format(sent, environ, settings, model, path):
    assert (await sent(f"openai/{model}", KEYS | environ, providers={"openai": settings})).url.path == path


async def test_azure_keeps_its_header_and_efforts_in_this_format(sent):
    environ = {"AZURE_OPENAI_API_KEY": "key", "AZURE_OPENAI_ENDPOINT": "https://azure.invalid"}
    request = await sent(
        "azure/m", environ, replace(HELLO, clerical=True), providers={"azure": {"api": "responses"}}
    )
    assert (request.url.path, request.headers["api-key"]) == ("/openai/v1/responses", "key")
    assert json.loads(request.content)["reasoning"] == {"effort": "none"}


@pytest.mark.parametrize(
    ("status", "message"),
    [
        (404, "This model is only supported in v1/responses and not in v1/chat/completions."),
        (404, "This is not a chat model and thus not supported in the v1/chat/completions endpoint."),
        (400, "The chatCompletion operation does not work with the specified model, gpt-5-pro."),
        (400, "The requested operation is unsupported."),
    ],
)
async def test_a_model_that_needs_this_format_gets_it_unasked_from_then_on(connect, status, message):
    refusal = Response({"error": {"message": message}}, status)
    gateway, server = connect(lambda sent: refusal if "chat" in sent.path else reply_at(sent.path))
    assert [(await ask(gateway)).text for _ in range(2)] == ["Hi.", "Hi."]
    assert [each.path for each in server.received] == ["/chat/completions", "/responses", "/responses"]


async def test_a_model_that_neither_format_serves_fails_after_one_try_of_each(connect):
    gateway, server = connect(Response({"error": "This is not a chat model."}, 404))
    assert not (await failure(gateway)).retryable
    assert len(server.received) == 2


def test_a_whole_debate_runs_in_this_format(madcap, models, serve, configure):
    def translate(sent):
        if not sent.body:
            return Response(b"", 404)
        chat = {"model": sent.body["model"], "messages": sent.body["input"]}
        if schema := sent.body.get("text"):
            chat["response_format"] = {"json_schema": schema["format"]}
        reply = b"".join(models.respond(replace(sent, path="/v1/chat/completions", body=chat)).chunks())
        texts = (pick(str, frame, "choices", 0, "delta", "content") for frame in FrameReader().feed(reply))
        return responses_reply("".join(filter(None, texts)))

    expected = madcap("ask", "Which queue?", "--json").json["verdict"]
    configure(f'[providers.work]\nbase_url = "{serve(translate).url}/v1/responses"\n{CAST}')
    verdict = madcap("ask", "Which queue?", "--json").json["verdict"]
    assert (verdict["answer"], verdict["position"]) == (expected["answer"], expected["position"])
