import random
import string

import pytest

from madcap_tui.llm.funds import Meter
from madcap_tui.llm.tokens import most_tokens
from tests.debaters import Held, refusal
from tests.llm.billing import SENTENCE, prices
from tests.llm.calls import HELLO, SEAT, ask, ignore, openai_reply
from tests.loopback import Response, openai_end, openai_text, sse

LONG_ANSWER = Response(openai_text("Use the database.") + openai_end(tokens=(100, 200_000)))


def test_files_too_large_for_the_budget_are_refused_before_any_call(models, madcap, tmp_path):
    models.configure(more=prices(3, 15))
    files = [tmp_path / f"{name}.txt" for name in "abc"]
    for file in files:
        file.write_text(f"{file.name} {SENTENCE}\n" * 15_000)
    refused = madcap("ask", "Q?", "--budget", 0.05, *(word for file in files for word in ("-f", file)))
    assert (refused.status, models.calls) == (2, [])
    assert "should cost about $1" in refused.err
    enough = refused.err.partition("--budget ")[2].partition(",")[0]
    assert f"--budget {enough}" in refused.err.partition("madcap resume")[2]
    assert madcap("resume", "last", "--budget", enough).status == 0


def test_a_resume_counts_only_what_is_left_to_do(models, madcap):
    models.configure(more=prices(5, 25))
    question = f"Is it so?\n```\n{SENTENCE * 2000}\n```"
    assert madcap("ask", question, "--budget", 0.6).status == 2
    models.will(Verdict=refusal())
    assert madcap("ask", question, "--budget", 9).status == 1
    assert madcap("resume", "last", "--budget", 0.1).status == 2
    assert madcap("resume", "last", "--budget", 0.6).status == 0


def test_a_gateway_with_no_price_is_stopped_and_its_cost_stays_unknown(models, madcap):
    models.will(Answer=LONG_ANSWER)
    stopped = madcap("ask", "Q?", "--json")
    assert (stopped.status, stopped.json["status"], stopped.json["usage"]["cost"]) == (1, "stopped", None)
    assert "[prices]" in stopped.json["error"]
    assert "self_hosted" in stopped.json["error"]
    assert madcap("resume", "last", "--budget", 9, "--json").json["status"] == "done"


def test_a_server_of_the_users_own_is_never_stopped(models, ask):
    models.configure(provider="self_hosted = true")
    models.will(Answer=LONG_ANSWER)
    assert ask("--budget", 0.0001)["status"] == "done"


@pytest.mark.parametrize(
    ("seat", "settings", "owner", "dollars", "remote"),
    [
        ("work/qwen3", {}, "", 0.03, False),
        ("vllm/deepseek-v4", {}, "openai", 0.03, True),
        ("work/qwen3", {}, "llamacpp", 0, False),
        ("work/gpt-4", {}, "vllm", 0, False),
        ("work/claude-opus-4-1", {}, "openai", 0.09, True),
        ("vllm/bedrock/us.anthropic.claude-opus-4-1-20250805-v1:0", {}, "openai", 0.09, True),
        ("llamacpp/openai/gpt-4o", {}, "", 0.0125, True),
        ("vllm/claude-of-next-year", {}, "", 0.03, True),
        ("vllm/gpt-4o", {"self_hosted": True}, "openai", 0, False),
        ("vllm/gpt-oss-120b", {}, "", 0, False),
        ("vllm/Qwen3.5-27B-Claude-4.6-Opus-Distilled", {}, "", 0, False),
    ],
)
async def test_what_a_model_on_loopback_counts_for(connect, seat, settings, owner, dollars, remote):
    provider, _, model = seat.partition("/")
    gateway, _ = connect(Response({"data": [{"id": model, "owned_by": owner}]}), provider, **settings)
    [offer] = await gateway.prepare([seat], ignore)
    assert (gateway.usage(seat, 1000, 1000).against_budget, offer.remote) == (pytest.approx(dollars), remote)


def refusing(*frames):
    return Response(sse({"choices": [{"delta": {}, "finish_reason": "content_filter"}]}) + b"".join(frames))


async def charged(gateway, meter=None):
    meter = meter or Meter()
    with pytest.raises(Exception, match="work"):
        async for _ in gateway.stream(SEAT, HELLO, meter):
            pass
    return meter.take_usage()


@pytest.mark.parametrize(
    ("response", "calls", "tokens"),
    [
        (refusing(sse({"usage": {"prompt_tokens": 10, "completion_tokens": 700}})), 1, 700),
        (refusing(), 1, 32_768),
        (Response(openai_text("Par")), 1, 32_768),
        (refusal(504), 1, 32_768),
        (refusal(529), 1, 0),
        (refusal(429), 0, 0),
        (refusal(400), 0, 0),
    ],
)
async def test_a_failed_try_counts_for_what_it_may_be_billed(serve, open_gateway, response, calls, tokens):
    price = {SEAT: {"input": 0, "output": 10**6}}
    usage = await charged(open_gateway(providers={"work": {"base_url": serve(response).url}}, prices=price))
    assert (usage.calls, usage.against_budget) == (calls, pytest.approx(tokens))


async def test_a_time_out_in_hidden_thinking_counts_its_whole_cap(connect):
    gateway, _ = connect(Response((held := Held()).chunks()), first_token_seconds=0.1)
    usage = await charged(gateway)
    held.release.set()
    assert (usage.calls, usage.against_budget > 32_768 * 25e-6) == (1, True)


async def test_a_connection_that_never_opened_counts_for_nothing(connect):
    gateway, server = connect(openai_reply("Hi."))
    server.shutdown()
    server.server_close()
    assert (await charged(gateway)).calls == 0


async def test_a_request_that_is_sent_again_counts_twice(connect):
    def drop_the_second(_received):
        if len(server.received) == 2:
            raise ConnectionResetError
        return openai_reply("Hi.")

    gateway, server = connect(drop_the_second)
    await ask(gateway)
    async for _ in gateway.stream(SEAT, HELLO, meter := Meter()):
        pass
    assert (len(server.received), meter.take_usage().calls) == (3, 2)


async def test_embeddings_count(serve, open_gateway):
    server = serve(Response({"data": [{"embedding": [1]}], "usage": {"prompt_tokens": 500}}))
    price = {SEAT: {"input": 2000, "output": 0}}
    gateway = open_gateway(providers={"work": {"base_url": server.url}}, prices=price)
    await gateway.embed(SEAT, ["text"], meter := Meter())
    assert meter.take_usage().cost == pytest.approx(1)


async def test_a_model_that_proves_dearer_than_its_name_is_quoted_higher(connect):
    gateway, _ = connect(openai_reply("Hi.", model="o1"), "azure", {"AZURE_OPENAI_API_KEY": "key"})
    before = gateway.quote("azure/house", 1000).cost(1000)
    await ask(gateway, "azure/house")
    assert gateway.quote("azure/house", 1000).cost(1000) > 2 * before


@pytest.mark.parametrize("seed", range(20))
def test_the_bound_on_tokens_covers_every_digit_and_is_never_lower_for_a_text_in_pieces(seed):
    dice = random.Random(seed)
    text = "".join(dice.choices(string.printable + "éж한🙂", k=500))
    cut = dice.randrange(len(text))
    assert sum(map(str.isdigit, text)) <= most_tokens(text) <= len(text.encode())
    assert most_tokens(text) <= most_tokens(text[:cut]) + most_tokens(text[cut:])
