"""How hard each model is asked to think."""

import json

import pytest

from madcap_tui import ask as ask_in_python
from madcap_tui.llm.call import Request
from tests.debaters import refusal
from tests.llm.calls import HELLO, SCHEMA, SEAT, anthropic_reply, ask, failure, ignore, openai_reply
from tests.loopback import Response

CLERICAL = Request(HELLO.messages, clerical=True)
SUMMARISED = {"thinking": {"type": "adaptive", "display": "summarized"}}
NOT_THINKING = {"thinking": {"type": "disabled"}}


def at(effort):
    return Request(HELLO.messages, effort=effort)


def about_thinking(body):
    names = ("reasoning_effort", "reasoning", "think", "thinking", "output_config")
    return {name: body[name] for name in names if name in body}


@pytest.mark.parametrize(
    ("name", "request_", "fields"),
    [
        ("openai", HELLO, {}),
        ("openai", at("high"), {"reasoning_effort": "high"}),
        ("openai", CLERICAL, {"reasoning_effort": "none"}),
        ("anthropic", HELLO, SUMMARISED),
        ("anthropic", at("max"), {"output_config": {"effort": "max"}, **SUMMARISED}),
        ("anthropic", CLERICAL, {"output_config": {"effort": "low"}, **SUMMARISED}),
        ("ollama", HELLO, {}),
        ("ollama", at("minimal"), {"think": "low"}),
        ("ollama", CLERICAL, {"think": False}),
        ("openrouter", at("xhigh"), {"reasoning": {"effort": "xhigh"}}),
        ("gemini", at("max"), {"reasoning_effort": "high"}),
        ("gemini", CLERICAL, {"reasoning_effort": "minimal"}),
        ("zai", at("medium"), {"reasoning_effort": "high"}),
        ("zai", CLERICAL, NOT_THINKING),
        ("mistral", at("low"), {"reasoning_effort": "high"}),
        ("lmstudio", CLERICAL, {}),
        ("lmstudio", at("low"), {"reasoning_effort": "low"}),
    ],
)
async def test_each_provider_is_asked_in_its_own_terms(sent, name, request_, fields):
    request = await sent(f"{name}/model", {f"{name.upper()}_API_KEY": "key"}, request_)
    assert about_thinking(json.loads(request.content)) == fields


async def test_the_runs_effort_overrides_the_providers_and_neither_reaches_a_clerical_step(connect):
    gateway, server = connect(openai_reply("Hi."), effort="High")
    for request in (HELLO, at("low"), CLERICAL):
        await ask(gateway, request=request)
    assert [each.body["reasoning_effort"] for each in server.received] == ["high", "low", "none"]


def taking(levels, message):
    def answer(request):
        level = request.body.get("reasoning_effort")
        return refusal(400, message.format(level)) if level not in (*levels, None) else openai_reply("Hi.")

    return answer


@pytest.mark.parametrize(
    ("levels", "message", "tried"),
    [
        (["low"], "'reasoning_effort' does not support '{}'. Supported values are: 'low', 'high'.", ["low"]),
        (["low"], "Reasoning is mandatory for this endpoint and cannot be disabled.", ["minimal", "low"]),
        ([], "Unrecognized request argument supplied: reasoning_effort", [None]),
        ([], "`reasoning_effort` is not supported with this model", ["minimal", "low", None]),
        (["medium"], "'reasoning_effort' does not support '{}'. Supported values are: 'medium'.", [None]),
    ],
)
async def test_a_clerical_step_finds_the_lowest_effort_once_and_in_silence(connect, levels, message, tried):
    gateway, server = connect(taking(levels, message), effort="high")
    assert [(await ask(gateway, request=CLERICAL)).text for _ in range(2)] == ["Hi.", "Hi."]
    assert [each.body.get("reasoning_effort") for each in server.received] == ["none", *tried, tried[-1]]


@pytest.mark.parametrize(
    ("wanted", "levels", "message", "used"),
    [
        ("max", ["high"], "reasoning_effort must be one of `low`, `medium`, or `high`", "high"),
        ("high", ["none"], "reasoning_effort must be one of `none` or `default`", None),
    ],
)
async def test_the_user_hears_that_their_effort_was_refused(connect, wanted, levels, message, used):
    gateway, server = connect(taking(levels, message), effort=wanted)
    assert "nearest effort" in str(await failure(gateway))
    await ask(gateway)
    assert server.received[-1].body.get("reasoning_effort") == used


def claude(connect, answer=None, **entry):
    listing = Response({"data": [{"id": "model", **entry}]})
    answer = answer or (lambda _: anthropic_reply("Hi."))
    return connect(lambda each: listing if each.method == "GET" else answer(each), api="anthropic")


def capabilities(efforts, kinds):
    def supported(names, *every):
        return {name: {"supported": name in names} for name in every}

    return {
        "effort": {"supported": bool(efforts), **supported(efforts, "low", "medium", "high", "max")},
        "thinking": {"supported": True, "types": supported(kinds, "adaptive", "disabled", "enabled")},
    }


@pytest.mark.parametrize(
    ("efforts", "kinds", "clerical", "at_most"),
    [
        (["low", "high"], ["adaptive"], SUMMARISED, "high"),
        (["low", "max"], ["adaptive", "disabled"], NOT_THINKING, "max"),
        ([], ["enabled", "disabled"], None, None),
    ],
)
async def test_anthropics_listing_says_what_each_model_takes(connect, efforts, kinds, clerical, at_most):
    gateway, server = claude(connect, capabilities=capabilities(efforts, kinds))
    await gateway.prepare([SEAT], ignore)
    for request in (CLERICAL, at("max")):
        await ask(gateway, request=request)
    assert [about_thinking(each.body) for each in server.received[1:]] == [
        {"output_config": {"effort": "low"}, **clerical} if clerical else {},
        {"output_config": {"effort": at_most}, **SUMMARISED} if at_most else {},
    ]


async def test_thinking_that_would_be_hidden_past_the_deadline_is_asked_for_as_a_summary(connect):
    def answer(request):
        if request.body.get("thinking", {}).get("display") != "summarized":
            return Response(b'data: {"type": "ping"}\n\n')
        return anthropic_reply("Hi.")

    reply = await ask(claude(connect, answer)[0])
    assert (reply.thinking, reply.text) == ("Hmm.", "Hi.")


@pytest.mark.parametrize(
    ("refused", "message", "kept"),
    [
        ("adaptive", "adaptive thinking is not supported on this model", ["effort", "json_schema"]),
        ("effort", "output_config.effort: Extra inputs are not permitted", ["adaptive", "json_schema"]),
        ("json_schema", "output_config.format: Extra inputs are not permitted", ["adaptive", "effort"]),
    ],
)
async def test_only_the_part_that_was_refused_is_left_out(connect, refused, message, kept):
    gateway, server = claude(
        connect, lambda each: refusal(400, message) if refused in str(each.body) else anthropic_reply("{}")
    )
    request = Request(HELLO.messages, SCHEMA, effort="high")
    if refused != "adaptive":
        assert (await failure(gateway, request=request)).retryable
    await ask(gateway, request=request)
    body = str(server.received[-1].body)
    assert [word for word in ("adaptive", "effort", "json_schema") if word in body] == kept


@pytest.mark.parametrize(
    ("entry", "thinks"),
    [
        ({"capabilities": ["completion"]}, [None, None]),
        ({"capabilities": ["completion", "thinking"]}, [False, "high"]),
        ({"capabilities": ["completion", "thinking"], "details": {"family": "gptoss"}}, ["low", "high"]),
    ],
)
async def test_ollamas_listing_says_which_models_think(connect, entry, thinks):
    reply = Response({"models": [{"name": "model", **entry}], "message": {"content": "Hi."}, "done": True})
    gateway, server = connect(reply, api="ollama")
    await gateway.prepare([SEAT], ignore)
    for request in (CLERICAL, at("high")):
        await ask(gateway, request=request)
    assert [each.body.get("think") for each in server.received[-2:]] == thinks


def efforts(calls):
    return {(call.kind, call.body.get("reasoning_effort")) for call in calls}


def debate_at(effort, lowest="none"):
    return {(kind, effort) for kind in ("Answer", "Critique", "Verdict")} | {
        (kind, lowest) for kind in ("Rephrasing", "Restatement", "Fidelity")
    }


@pytest.mark.usefixtures("headless")
@pytest.mark.parametrize("command", [["ask"], []], ids=["plain", "app"])
def test_the_option_sets_the_steps_that_reason(models, madcap, command):
    assert madcap(*command, "Which queue?", "--effort", "HIGH").status == 0
    assert efforts(models.calls) == debate_at("high")


def test_so_does_the_python_api(models):
    ask_in_python("Which queue?", effort="medium")
    assert efforts(models.calls) == debate_at("medium")


def test_an_unknown_provider_is_sent_no_effort_unasked(models, ask):
    ask()
    assert efforts(models.calls) == debate_at(None, None)


def test_a_resume_keeps_the_effort_unless_it_is_given_another(models, madcap):
    models.will(Verdict=[refusal(), refusal()])
    madcap("ask", "Which queue?", "--effort", "high")
    madcap("resume", "last")
    assert madcap("resume", "last", "--effort", "low").status == 0
    assert [call.body["reasoning_effort"] for call in models.asked("Verdict")] == ["high", "high", "low"]


def test_an_eval_at_another_effort_is_another_trial(models, madcap, tmp_path):
    (questions := tmp_path / "questions.csv").write_text("question,gold\nHow many?,42\n")
    for effort in ("low", "high", "high"):
        assert madcap("eval", questions, "--mode", "single", "--effort", effort).status == 0
    assert [call.body["reasoning_effort"] for call in models.asked("Answer")] == ["low", "high"]


def test_a_level_that_does_not_exist_is_refused_with_those_that_do(models, madcap):
    assert "xhigh" in madcap("ask", "Q?", "--effort", "huge").err
    models.configure('effort = "huge"')
    assert ("xhigh" in madcap("ask", "Q?").err, models.calls) == (True, [])
