import pytest

from tests.llm.calls import anthropic_reply, ask, ignore, ollama_reply, openai_reply
from tests.loopback import Response, sse


def reply_using(**usage):
    choice = {"delta": {"content": "Hi."}, "finish_reason": "stop"}
    return Response(sse({"choices": [choice], "usage": usage}))


async def cost_of(gateway, seat):
    return (await ask(gateway, seat)).finished.usage.cost


@pytest.mark.parametrize(
    ("seat", "cost"),
    [("work/gpt-4o", None), ("openai/unheard-of", None), ("llamacpp/model", 0), ("openai/gpt-4o", 0.00045)],
)
async def test_a_price_is_known_free_or_unknown(connect, seat, cost):
    gateway, _ = connect(openai_reply("Hi."), seat.partition("/")[0])
    assert await cost_of(gateway, seat) == pytest.approx(cost)


@pytest.mark.parametrize(("model", "cost"), [("qwen3", 0), ("qwen3:cloud", None)])
async def test_ollama_is_free_only_on_this_machine(connect, model, cost):
    gateway, _ = connect(ollama_reply("Hi."), "ollama")
    assert await cost_of(gateway, f"ollama/{model}") == cost


@pytest.mark.parametrize(("prices", "cost"), [({}, 0.5), ({"openai/gpt-4o": {"input": 1, "output": 2}}, 3)])
async def test_the_users_price_beats_the_providers_which_beats_the_table(serve, open_gateway, prices, cost):
    server = serve(reply_using(prompt_tokens=10**6, completion_tokens=10**6, cost=0.5))
    gateway = open_gateway(providers={"openai": {"base_url": server.url}}, prices=prices)
    assert await cost_of(gateway, "openai/gpt-4o") == cost


async def test_openrouters_fee_is_not_the_whole_cost_with_the_users_own_key(connect):
    usage = {"cost": 0.25, "is_byok": True, "cost_details": {"upstream_inference_cost": 5}}
    gateway, _ = connect(reply_using(**usage), "openrouter")
    assert await cost_of(gateway, "openrouter/model") == 5.25


async def test_a_deployment_is_priced_as_the_model_that_answered(connect):
    gateway, _ = connect(openai_reply("Hi.", model="gpt-4o"), "azure", {"AZURE_OPENAI_API_KEY": "key"})
    assert await cost_of(gateway, "azure/house") == pytest.approx(0.00045)


@pytest.mark.parametrize(
    "cached", [{"prompt_tokens_details": {"cached_tokens": 800}}, {"cached_tokens": 800}]
)
async def test_cached_tokens_cost_less(connect, cached):
    usage = {"prompt_tokens": 1000, "completion_tokens": 10, **cached}
    gateway, _ = connect(reply_using(**usage), "openai")
    assert await cost_of(gateway, "openai/gpt-4o") == pytest.approx((200 * 2.5 + 800 * 1.25 + 10 * 10) / 1e6)


@pytest.mark.parametrize(("cached", "cost"), [(0.5, 0.0725), (None, 0.5)])
async def test_the_users_own_price_may_allow_for_the_cache(serve, open_gateway, cached, cost):
    server = serve(reply_using(prompt_tokens=100_000, prompt_tokens_details={"cached_tokens": 95_000}))
    price = {"work/model": {"input": 5, "output": 0, "cached": cached}}
    gateway = open_gateway(providers={"work": {"base_url": server.url}}, prices=price)
    assert await cost_of(gateway, "work/model") == pytest.approx(cost)


async def test_anthropic_counts_its_cache_as_input(connect):
    counts = {"input_tokens": 10, "cache_read_input_tokens": 1000, "cache_creation_input_tokens": 100}
    gateway, _ = connect(anthropic_reply("Hi.", usage=counts), "anthropic")
    usage = (await ask(gateway, "anthropic/claude-haiku-4-5")).finished.usage
    assert usage.input_tokens == 1110
    assert usage.cost == pytest.approx((10 + 1000 * 0.1 + 100 * 1.25 + 20 * 5) / 1e6)


async def test_tokens_are_estimated_when_the_server_counts_none(connect):
    gateway, _ = connect(reply_using())
    usage = (await ask(gateway)).finished.usage
    assert min(usage.input_tokens, usage.output_tokens) > 0


async def test_an_offer_has_the_tables_prices_and_context(connect):
    gateway, _ = connect(Response({"data": [{"id": "gpt-4o"}]}), "openai")
    [offer] = await gateway.prepare(["openai/gpt-4o"], ignore)
    assert (offer.input_price, offer.output_price, offer.context_tokens) == (2.5, 10, 128_000)


@pytest.mark.parametrize(
    ("url", "self_hosted", "remote", "cost", "presumed"),
    [
        ("http://other.invalid", None, True, None, 30),
        ("http://other.invalid", True, True, 0, 0),
        ("http://localhost", None, False, None, 30),
        ("http://localhost", False, True, None, 30),
    ],
)
async def test_what_a_server_with_no_prices_counts_for(
    open_gateway, url, self_hosted, remote, cost, presumed
):
    gateway = open_gateway(providers={"work": {"base_url": url, "self_hosted": self_hosted}})
    usage = gateway.usage("work/model", 10**6, 10**6)
    assert (gateway.offer("work/model").remote, usage.cost, usage.against_budget) == (remote, cost, presumed)
