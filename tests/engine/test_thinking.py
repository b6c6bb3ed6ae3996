"""Whole runs on models that think, and on servers that refuse a call for a while."""

import json
import sys

import pytest

from madcap_tui import ask_stream
from madcap_tui.core.choices import MODES
from madcap_tui.core.replies import Ballot, Reply
from madcap_tui.engine import retries
from madcap_tui.llm.call import ModelError, RateLimitError
from madcap_tui.parsing.json_replies import read_reply
from tests.benchmarks.cache import readings
from tests.debaters import ANSWER, DEFAULTS, refusal
from tests.loopback import Response, openai_end, openai_text, sse

USUAL_DELAYS = {name: getattr(retries, name) for name in ("RETRY_DELAYS", "RATE_LIMIT_DELAYS")}


def thinking_first(times=1):
    thought = sse({"choices": [{"delta": {"reasoning_content": "Let me see. " * 20}}]})
    return Response(thought * times + openai_text(ANSWER) + openai_end())


@pytest.mark.parametrize("mode", MODES)
def test_no_seat_is_asked_for_its_reasoning(models, ask, mode):
    ask("--mode", mode, *(["--pipeline", "research"] if mode == "pipeline" else []))
    asked = json.dumps([call.body for call in models.calls])
    assert models.calls
    for name in ("reasoning", "thinking", "trace"):
        assert f'"{name}":' not in asked
        assert f"`{name}`" not in asked


def test_no_reply_has_such_a_field():
    def kinds(shape):
        return [shape, *(kind for each in shape.__subclasses__() for kind in kinds(each))]

    assert not {"reasoning", "thinking", "trace"} & {
        name for each in kinds(Reply) for name in each.model_fields
    }


@pytest.mark.parametrize(
    "text",
    [
        '{"reasoning": "So.", "answer": "42"}',
        '{"Reasoning": "So.", "answer": "42",}',
        '{"reasoning": "Hmm.", "explanation": "So.", "answer": "42"}',
    ],
)
def test_a_ballot_with_reasoning_is_understood(text):
    assert read_reply(text, Ballot).explanation == "So."


def test_the_json_of_a_vote_keeps_its_key(models, ask):
    models.will(Ballot=[{"reasoning": "It follows.", "answer": "42"}] * 3)
    assert '"reasoning": "It follows."' in json.dumps(ask("--mode", "vote"))


def test_thinking_in_tags_reaches_no_other_seat_and_not_the_result(models, madcap):
    models.will(Answer=f"<thought>private plan</thought>{ANSWER}")
    result = madcap("ask", "Which queue?")
    assert ANSWER in result.out
    assert "private plan" not in "".join([result.out, result.err, *(call.text for call in models.calls)])


def test_the_plain_terminal_says_once_that_a_seat_is_thinking(models, madcap):
    models.will(Answer=thinking_first(3))
    assert madcap("ask", "Which queue?").err.count(f"Answerer is thinking.\n{ANSWER}") == 1


def test_a_terminal_counts_the_words_as_they_come(models, madcap, monkeypatch):
    models.will(Answer=thinking_first(2))
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    first, _, rest = madcap("ask", "Which queue?").err.partition("\r")
    assert ("thinking, 60 words" in first, "thinking, 120 words" in rest) == (True, True)


async def test_the_python_api_says_so_too(models):
    models.will(Answer=thinking_first())
    activities = [getattr(each, "activity", None) async for each in ask_stream("Which queue?")]
    assert "Answerer is thinking" in activities


def waits(error):
    left = retries.Retries()
    return list(iter(lambda: left.wait_after(error), None))


@pytest.mark.parametrize(
    ("error", "expected"),
    [
        (RateLimitError("", retryable=True), [1, 3, 8, 15, 20, 25]),
        (RateLimitError("", retryable=True, retry_after=2), [2, 2, 2, 15, 20, 25]),
        (RateLimitError("", retryable=True, retry_after=60), [60, 60, 60]),
        (ModelError("", retryable=True), [1, 3, 8]),
        (ModelError(""), []),
    ],
)
def test_only_a_rate_limit_is_waited_out_for_a_minute(monkeypatch, error, expected):
    for name, delays in USUAL_DELAYS.items():
        monkeypatch.setattr(retries, name, delays)
    assert waits(error) == expected


def test_a_run_outlasts_a_rate_limit_and_a_mended_request_costs_it_no_try(models, ask):
    models.will(Answer=[refusal(400, "Unknown field stream_options"), *[refusal(429, "Slow down")] * 6])
    assert ask()["status"] == "done"


@pytest.mark.parametrize(
    ("status", "message"),
    [
        (400, "System role not supported"),
        (500, "Jinja Exception: Conversation roles must alternate user/assistant/user/assistant/..."),
        (400, "Developer instruction is not enabled for models/gemma-3-27b-it"),
        (400, "Unsupported value: 'messages[0].role' does not support 'system' with this model."),
    ],
)
def test_a_model_with_no_system_role_gets_its_instructions_in_the_first_turn(models, ask, status, message):
    def reply(call):
        refuses = call.body["model"] == "gemma-3" and call.body["messages"][0]["role"] == "system"
        return refusal(status, message) if refuses else DEFAULTS[call.kind]

    models.will_concede()
    models.will("gemma-3", Critique=reply)
    models.otherwise = reply
    assert ask()["status"] == "done"
    refused, *later = (call.body["messages"] for call in models.asked("Critique"))
    assert later[0] == [{"role": "user", "content": "\n\n".join(each["content"] for each in refused)}]
    assert [each["role"] for each in later[1]] == ["user", "assistant", "user"]


def test_one_reply_that_fails_its_schema_does_not_cost_the_model_its_schemas(models, ask):
    failed = {"error": {"message": "Failed to generate JSON.", "code": "json_validate_failed"}}
    models.otherwise = lambda call: DEFAULTS["Rephrasing" if len(models.calls) == 2 else call.kind]
    models.will(Rephrasing=Response(failed, 400))
    assert ask()["status"] == "done"
    by_the_judge = [call.kind for call in models.calls if call.body["model"] == "llama-3.3"]
    assert by_the_judge == ["Rephrasing", "Answer", "Restatement", "Verdict"]


@pytest.mark.parametrize(
    ("options", "paid"),
    [((), 3.7), (("--rounds", 1), 3.35), (("--mode", "vote", "--thrifty"), 2), (("--mode", "single"), 1)],
)
def test_an_attachment_is_cached_where_it_may_be_read_again(options, paid):
    assert readings(*options) == pytest.approx(paid)


def test_a_look_costs_one_more_reading_from_the_cache():
    assert readings(looks=[{"tool": "python", "argument": "print(2 + 2)"}]) == pytest.approx(3.8)
