import socket

import httpx
import pytest

from madcap_tui.core.domain import Offer
from madcap_tui.core.errors import UsageError
from madcap_tui.llm.call import ModelError
from tests.llm.calls import SEAT, ask, failure, ignore, openai_reply
from tests.loopback import Response

OLLAMA_TAGS = [
    {"name": "qwen3:latest", "size": 5000},
    {"name": "alias:latest", "size": 300, "remote_host": "https://ollama.com:443"},
    {"name": "vectors:latest", "capabilities": ["embedding"]},
]


def models(*entries):
    return Response({"data": [{"id": each} if isinstance(each, str) else each for each in entries]})


def ollama(request):
    shown = {"model_info": {"general.architecture": "qwen3", "qwen3.context_length": 8000}}
    return Response(shown if request.path == "/api/show" else {"models": OLLAMA_TAGS})


@pytest.fixture
def dead_address():
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        yield f"127.0.0.1:{unheard.getsockname()[1]}"


@pytest.mark.parametrize(
    ("owner", "answer"),
    [
        ("vllm", Response({})),
        ("openai", Response({"error": "Invalid model name passed in model=qwen3-23b."}, 400)),
        (None, Response({"error": {"message": "The model `qwen3-23b` does not exist."}}, 404)),
    ],
)
async def test_a_model_that_is_not_listed_is_refused_with_the_nearest(connect, owner, answer):
    listing = models("llama-3.3", {"id": "qwen3-32b", "owned_by": owner})
    gateway, _ = connect(lambda sent: answer if sent.body else listing)
    with pytest.raises(UsageError, match="nearest are qwen3-32b"):
        await gateway.prepare(["work/qwen3-23b"], ignore)


@pytest.mark.parametrize("name", ["work", "openai"])
@pytest.mark.parametrize("answer", [Response({"error": "`messages` is too short."}, 400), Response(b"", 500)])
async def test_a_gateway_may_have_an_alias_that_it_does_not_list(connect, name, answer):
    gateway, server = connect(lambda sent: answer if sent.body else models("one", "two"), name)
    assert await gateway.prepare([f"{name}/team-default"], ignore)
    assert [each.body for each in server.received] == [None, {"model": "team-default", "messages": []}]


async def test_openais_own_list_is_believed(open_gateway):
    transport = httpx.MockTransport(lambda _: httpx.Response(200, json=models("one", "two").body))
    with pytest.raises(UsageError, match="nearest are one"):
        await open_gateway({"OPENAI_API_KEY": "key"}, transport).prepare(["openai/on"], ignore)


async def test_togethers_list_is_an_array_with_models_that_cannot_be_called(connect):
    def entry(name, kind, price):
        return {"id": name, "type": kind, "pricing": {"hourly": 0, "input": price, "output": price}}

    listing = [entry("served", "chat", 0.2), entry("rented", "chat", 0), entry("base", "language", 0.2)]
    gateway, _ = connect(Response(listing), "together", {"MADCAP_DISCOVER": "together"})
    [found] = await gateway.discover()
    assert [offer.seat for offer in found.offers] == ["together/served"]


@pytest.fixture
def llama_cpp_moved(serve, open_gateway, dead_address):
    def make(listing, base_url=f"http://{dead_address}/v1"):
        server = serve(lambda sent: openai_reply("Hi.") if sent.body else listing)
        settings = {"base_url": base_url, "fallback_url": f"{server.url}/v1", "api_key_env": "KEY"}
        return open_gateway({"KEY": "key"}, discover="llamacpp", providers={"llamacpp": settings}), server

    return make


async def test_llama_cpp_is_found_and_called_on_its_other_port(llama_cpp_moved):
    gateway, server = llama_cpp_moved(models({"id": "qwen3", "owned_by": "llamacpp"}))
    [found] = await gateway.discover()
    assert (found.address, [offer.seat for offer in found.offers]) == (f"{server.url}/v1", ["llamacpp/qwen3"])
    await gateway.prepare(["llamacpp/qwen3"], ignore)
    assert (await ask(gateway, "llamacpp/qwen3")).text == "Hi."
    assert server.received[-1].headers["authorization"] == "Bearer key"


@pytest.mark.parametrize("listing", [Response(b"<html>"), Response(b"", 404), models("gpt-6-sol")])
async def test_another_program_on_that_port_gets_no_key_and_no_text(llama_cpp_moved, dead_address, listing):
    gateway, server = llama_cpp_moved(listing)
    with pytest.raises(ModelError, match=f"Cannot reach llamacpp at http://{dead_address}"):
        await gateway.prepare(["llamacpp/qwen3"], ignore)
    assert [(each.method, each.headers.get("authorization")) for each in server.received] == [("GET", None)]


async def test_the_other_port_is_left_alone_while_the_first_answers(llama_cpp_moved, serve):
    gateway, other = llama_cpp_moved(models(), serve(models("qwen3")).url)
    assert (await gateway.discover())[0].offers
    assert not other.received


@pytest.mark.parametrize(("base_url", "ports"), [(None, [9931, 8080]), ("http://127.0.0.1:9931/v1", [9931])])
async def test_llama_cpp_has_two_ports_unless_one_is_named(open_gateway, base_url, ports):
    tried = []

    def refuse(request):
        tried.append(request.url.port)
        raise httpx.ConnectError("Refused")

    providers = {"llamacpp": {"base_url": base_url}}
    await open_gateway({}, httpx.MockTransport(refuse), discover="llamacpp", providers=providers).discover()
    assert tried == ports


@pytest.mark.parametrize(
    "listing",
    [
        models("only"),
        models("other", "*"),
        models(),
        Response({"data": [None, 3, {"id": 4}]}),
        Response({}),
        Response(b"Hello"),
        Response({"error": "No."}, 403),
        Response({"error": "Missing scopes: api.model.read"}, 401),
        Response(b"", 404),
        Response(b"", 500),
    ],
)
async def test_a_listing_that_proves_nothing_blocks_nothing(connect, listing):
    gateway, _ = connect(listing)
    assert await gateway.prepare([SEAT], ignore) == [Offer(seat=SEAT, remote=False)]


async def test_one_model_cannot_pass_for_two(connect):
    gateway, _ = connect(models("/weights/qwen3.gguf"), "llamacpp")
    with pytest.raises(UsageError, match="would answer for llamacpp/qwen and llamacpp/gemma"):
        await gateway.prepare(["llamacpp/qwen", "llamacpp/gemma"], ignore)
    assert await gateway.prepare(["llamacpp/qwen"] * 2, ignore)


async def test_a_provider_with_aliases_is_not_held_to_its_listing(connect):
    gateway, _ = connect(models("one", "two"), "openrouter")
    assert await gateway.prepare(["openrouter/one:nitro"], ignore)


async def test_a_rejected_key_stops_the_run_before_it_starts(connect):
    gateway, _ = connect(Response({"error": "No."}, 401), environ={"KEY": "wrong"}, api_key_env="KEY")
    with pytest.raises(ModelError, match="Check the key in KEY"):
        await gateway.prepare([SEAT], ignore)


async def test_success_is_remembered_and_failure_is_not(connect):
    listings = iter([models("one", "two"), models("one", "two", "model")])
    gateway, server = connect(lambda _: next(listings), "vllm")
    with pytest.raises(UsageError):
        await gateway.prepare(["vllm/model"], ignore)
    for _ in range(2):
        await gateway.prepare(["vllm/model", "vllm/one", "vllm/model"], ignore)
    assert len(server.received) == 2


@pytest.mark.parametrize(("setting", "context"), [(None, 2000), (1000, 1000)])
async def test_the_context_is_the_users_or_the_listings_and_bounds_the_cap(connect, setting, context):
    listing = models({"id": "model", "max_model_len": 2000})
    gateway, server = connect(
        lambda sent: openai_reply("Hi.") if sent.body else listing, context_tokens=setting
    )
    [offer] = await gateway.prepare([SEAT], ignore)
    await ask(gateway)
    assert offer.context_tokens == context
    assert server.received[-1].body["max_tokens"] < context


async def test_ollama_says_which_models_are_remote_and_how_much_they_hold(connect):
    gateway, _ = connect(ollama, "ollama")
    here, away, _ = await gateway.prepare(["ollama/qwen3", "ollama/alias", "ollama/unpulled:cloud"], ignore)
    assert (here.remote, here.context_tokens, here.size_bytes, here.input_price) == (False, 8000, 5000, 0)
    assert (away.remote, away.size_bytes, away.input_price) == (True, None, None)


async def test_a_model_that_ollama_lacks_can_be_pulled(connect):
    gateway, _ = connect(Response({"models": []}), "ollama")
    with pytest.raises(UsageError, match="ollama pull qwen3"):
        await gateway.prepare(["ollama/qwen3"], ignore)


async def test_a_server_that_is_down_is_named_everywhere(open_gateway, dead_address):
    gateway = open_gateway({"OLLAMA_HOST": f"http://me:secret@{dead_address}"}, discover=["ollama"])
    [found] = await gateway.discover()
    with pytest.raises(ModelError) as unprepared:
        await gateway.prepare(["ollama/qwen3"], ignore)
    for message in (found.address, found.problem, unprepared.value, await failure(gateway, "ollama/qwen3")):
        assert f"http://{dead_address}" in str(message)


async def test_discovery_offers_only_models_that_chat(serve, open_gateway):
    listing = models(
        {"id": "chat", "created": 1700000000, "pricing": {"prompt": "0.000001", "completion": "0.000002"}},
        {"id": "router", "pricing": {"prompt": "-1", "completion": "-1"}},
        {"id": "retired", "shutdown_date": "2020-01-01"},
        {"id": "painter", "architecture": {"output_modalities": ["image"]}},
        *("text-embedding-3", "whisper-1", "tts-1", "gpt-image-1"),
        *("gpt-6.2-astra-law", "anthropic/claude-fable-5.1:batch"),
        {"id": "reader", "capabilities": {"completion_chat": False}},
    )
    providers = {"work": {"base_url": serve(listing).url}, "ollama": {"base_url": serve(ollama).url}}
    work, local = await open_gateway(providers=providers, discover=["work", "ollama"]).discover()
    assert work.offers == (
        Offer(seat="work/chat", remote=False, released=1700000000, input_price=1, output_price=2),
        Offer(seat="work/router", remote=False),
    )
    assert {offer.seat: offer.remote for offer in local.offers} == {
        "ollama/qwen3:latest": False,
        "ollama/alias:latest": True,
    }


@pytest.mark.parametrize(
    ("environ", "discover", "names"),
    [
        ({"GROQ_API_KEY": "key"}, None, ["work", "ollama", "llamacpp", "vllm", "lmstudio", "groq"]),
        ({"GROQ_API_KEY": "key"}, ["work"], ["work"]),
        ({"MADCAP_DISCOVER": "vllm, ollama"}, ["work"], ["vllm", "ollama"]),
        ({"MADCAP_DISCOVER": ""}, None, []),
    ],
)
async def test_discovery_looks_only_where_it_is_told(open_gateway, environ, discover, names):
    requests = []
    transport = httpx.MockTransport(lambda request: requests.append(request) or httpx.Response(404))
    providers = {"work": {"base_url": "http://other.invalid"}, "local": {"max_tokens": 100}}
    found = await open_gateway(environ, transport, discover=discover, providers=providers).discover()
    assert [each.provider for each in found] == names
    assert len({request.url for request in requests}) == len(names)
    assert all(request.method == "GET" for request in requests)


async def test_discovery_reports_a_bad_setting_and_goes_on(serve, open_gateway):
    providers = {"gemini": {"base_url": serve(models("models/gemini-x")).url}}
    typo, keyless, gemini = await open_gateway(
        providers=providers, discover=["olama", "groq", "gemini"]
    ).discover()
    assert "nearest is ollama" in typo.problem
    assert "GROQ_API_KEY" in keyless.problem
    assert [offer.seat for offer in gemini.offers] == ["gemini/gemini-x"]
