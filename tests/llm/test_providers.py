import json
import subprocess
import sys

import httpx
import pytest

from madcap_tui.core.domain import Message
from madcap_tui.core.errors import UsageError
from madcap_tui.llm.call import Request
from madcap_tui.llm.providers import Provider
from tests.llm.calls import HELLO, REPLY_IN, SCHEMA, anthropic_reply, ask, ignore, openai_reply

KEY = "sk-test-0123456789"
MANTLE = "https://bedrock-mantle.eu-west-1.api.aws"
BEARER = ("authorization", f"Bearer {KEY}")


@pytest.mark.parametrize(
    ("name", "variable", "url", "header"),
    [
        ("openai", "OPENAI_API_KEY", "api.openai.com/v1/chat/completions", BEARER),
        ("azure", "AZURE_OPENAI_API_KEY", "azure.invalid/openai/v1/chat/completions", ("api-key", KEY)),
        ("openrouter", "OPENROUTER_API_KEY", "openrouter.ai/api/v1/chat/completions", BEARER),
        ("groq", "GROQ_API_KEY", "api.groq.com/openai/v1/chat/completions", BEARER),
        ("deepseek", "DEEPSEEK_API_KEY", "api.deepseek.com/chat/completions", BEARER),
        ("zai", "ZAI_API_KEY", "api.z.ai/api/paas/v4/chat/completions", BEARER),
        ("moonshot", "MOONSHOT_API_KEY", "api.moonshot.ai/v1/chat/completions", BEARER),
        (
            "gemini",
            "GEMINI_API_KEY",
            "generativelanguage.googleapis.com/v1beta/openai/chat/completions",
            BEARER,
        ),
        ("anthropic", "ANTHROPIC_API_KEY", "api.anthropic.com/v1/messages", BEARER),
        ("mistral", "MISTRAL_API_KEY", "api.mistral.ai/v1/chat/completions", BEARER),
        ("xai", "XAI_API_KEY", "api.x.ai/v1/chat/completions", BEARER),
        ("ollama-cloud", "OLLAMA_API_KEY", "ollama.com/api/chat", BEARER),
        ("together", "TOGETHER_API_KEY", "api.together.xyz/v1/chat/completions", BEARER),
        ("fireworks", "FIREWORKS_API_KEY", "api.fireworks.ai/inference/v1/chat/completions", BEARER),
        ("cerebras", "CEREBRAS_API_KEY", "api.cerebras.ai/v1/chat/completions", BEARER),
        ("anthropic", "ANTHROPIC_AUTH_TOKEN", "api.anthropic.com/v1/messages", BEARER),
        ("azure", "AZURE_OPENAI_AD_TOKEN", "azure.invalid/openai/v1/chat/completions", BEARER),
        (
            "gemini",
            "GOOGLE_API_KEY",
            "generativelanguage.googleapis.com/v1beta/openai/chat/completions",
            BEARER,
        ),
    ],
)
async def test_a_key_in_the_environment_is_enough(sent, name, variable, url, header):
    request = await sent(
        f"{name}/model", {variable: f"{KEY}\n", "AZURE_OPENAI_ENDPOINT": "https://azure.invalid/"}
    )
    assert request.url == f"https://{url}"
    assert header in request.headers.items()


@pytest.mark.parametrize(
    ("name", "first", "second"),
    [
        ("anthropic", "ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"),
        ("gemini", "GEMINI_API_KEY", "GOOGLE_API_KEY"),
        ("azure", "AZURE_OPENAI_API_KEY", "AZURE_OPENAI_AD_TOKEN"),
    ],
)
async def test_of_two_keys_only_the_usual_one_is_sent(sent, name, first, second):
    environ = {first: KEY, second: "second-key", "AZURE_OPENAI_ENDPOINT": "https://azure.invalid"}
    values = " ".join((await sent(f"{name}/model", environ)).headers.values())
    assert (KEY in values, "second-key" in values) == (True, False)


@pytest.mark.parametrize(
    "ending",
    [
        "",
        "/openai",
        "/openai/",
        "/openai/v1/",
        "/openai/deployments/one/chat/completions?api-version=2024-10-21",
        "/openai/responses?api-version=2025-04-01-preview",
    ],
)
@pytest.mark.parametrize("host", ["https://mine.openai.azure.com", "https://openai"])
async def test_any_address_from_azures_portal_serves_every_deployment(sent, host, ending):
    request = await sent("azure/two", {"AZURE_OPENAI_API_KEY": KEY, "AZURE_OPENAI_ENDPOINT": host + ending})
    assert request.url == f"{host}/openai/v1/chat/completions"


@pytest.mark.parametrize("ending", ["", "/openai", "/openai/v1"])
async def test_an_azure_resource_may_be_the_base_url(sent, ending):
    providers = {"azure": {"base_url": f"https://mine.openai.azure.com{ending}"}}
    request = await sent("azure/one", {"AZURE_OPENAI_API_KEY": KEY}, providers=providers)
    assert request.url.path == "/openai/v1/chat/completions"


@pytest.mark.parametrize("name", ["together", "fireworks", "cerebras"])
@pytest.mark.parametrize("ending", ["", "/v1/"])
async def test_an_sdks_address_variable_moves_its_provider(sent, name, ending):
    environ = {f"{name.upper()}_API_KEY": KEY, f"{name.upper()}_BASE_URL": f"https://other.invalid{ending}"}
    assert (await sent(f"{name}/model", environ)).url == "https://other.invalid/v1/chat/completions"


@pytest.mark.parametrize(
    ("model", "path"),
    [
        ("anthropic.claude-opus-5-6", "anthropic/v1/messages"),
        ("openai.gpt-6.2-sol", "openai/v1/responses"),
        ("openai.gpt-oss-120b", "v1/chat/completions"),
        ("xai.grok-4.3", "openai/v1/chat/completions"),
        ("google.gemma-4-31b", "openai/v1/chat/completions"),
        ("google.gemma-3-27b-it", "v1/chat/completions"),
        ("qwen.qwen3-32b", "v1/chat/completions"),
    ],
)
@pytest.mark.parametrize(
    "where",
    [
        {"AWS_REGION": "eu-west-1"},
        {"AWS_DEFAULT_REGION": "eu-west-1"},
        {"AWS_BEDROCK_BASE_URL": f"{MANTLE}/openai/v1"},
    ],
)
async def test_bedrock_serves_each_maker_at_its_own_address(sent, model, path, where):
    request = await sent(f"bedrock/{model}", {"AWS_BEARER_TOKEN_BEDROCK": KEY, **where})
    assert request.url == f"{MANTLE}/{path}"
    assert BEARER in request.headers.items()


async def test_bedrock_lists_and_prices_the_models_of_every_format_at_once(open_gateway):
    urls, seats = [], ["bedrock/anthropic.claude-opus-5-6", "bedrock/openai.gpt-6.2-sol"]
    transport = httpx.MockTransport(
        lambda sent: urls.append(sent.url) or httpx.Response(200, json={"data": []})
    )
    gateway = open_gateway({"AWS_BEARER_TOKEN_BEDROCK": KEY, "AWS_REGION": "eu-west-1"}, transport)
    assert all(offer.remote and offer.output_price for offer in await gateway.prepare(seats, ignore))
    assert urls == [f"{MANTLE}/v1/models"]


@pytest.mark.parametrize(
    ("base_url", "path", "header"),
    [
        ("https://bedrock-runtime.us-east-1.amazonaws.com/openai/v1", "/anthropic/v1/messages", BEARER[1]),
        ("https://other.invalid/v1", "/v1/chat/completions", None),
    ],
)
async def test_a_gateway_called_bedrock_gets_neither_its_key_nor_its_routes(sent, base_url, path, header):
    environ, providers = {"AWS_BEARER_TOKEN_BEDROCK": KEY}, {"bedrock": {"base_url": base_url}}
    request = await sent("bedrock/us.anthropic.claude-opus-5-6", environ, providers=providers)
    assert (request.url.path, request.headers.get("authorization")) == (path, header)


@pytest.mark.parametrize(
    ("host", "url"),
    [
        ("", "http://127.0.0.1:11434"),
        ("0.0.0.0:11434", "http://127.0.0.1:11434"),
        (":11434", "http://127.0.0.1:11434"),
        ("myhost", "http://myhost:11434"),
        ("http://myhost", "http://myhost"),
        ("[::1]:11434", "http://[::1]:11434"),
        ("::", "http://[::1]:11434"),
        ("https://h/prefix/", "https://h/prefix"),
    ],
)
async def test_ollama_host_is_read_as_ollama_reads_it(sent, host, url):
    assert (await sent("ollama/model", {"OLLAMA_HOST": host})).url == f"{url}/api/chat"


@pytest.mark.parametrize(("name", "path"), [("anthropic", "/v1/messages"), ("ollama", "/api/chat")])
async def test_an_address_may_end_in_v1(sent, name, path):
    request = await sent(f"{name}/model", {}, providers={name: {"base_url": "http://other.invalid/v1/"}})
    assert request.url.path == path


@pytest.mark.parametrize(("named", "header"), [(None, None), ("OPENAI_API_KEY", BEARER[1])])
async def test_a_key_goes_to_another_host_only_when_named(connect, named, header):
    gateway, server = connect(openai_reply("Hi."), "openai", {"OPENAI_API_KEY": KEY}, api_key_env=named)
    await ask(gateway, "openai/model")
    assert server.received[0].headers.get("authorization") == header


@pytest.mark.parametrize(("name", "path"), [("openai", "chat/completions"), ("anthropic", "messages")])
async def test_a_key_that_is_set_beside_an_address_goes_only_there(sent, name, path):
    environ = {f"{name.upper()}_API_KEY": KEY, f"{name.upper()}_BASE_URL": "https://other.invalid/v1"}
    request = await sent(f"{name}/model", environ)
    assert (request.url, request.headers["authorization"]) == (f"https://other.invalid/v1/{path}", BEARER[1])


@pytest.mark.parametrize(("host", "header"), [("other.invalid", BEARER[1]), ("api.openai.com", None)])
async def test_a_key_that_is_set_beside_an_address_does_not_follow_base_url_elsewhere(sent, host, header):
    environ = {"OPENAI_API_KEY": KEY, "OPENAI_BASE_URL": "https://other.invalid/v1"}
    request = await sent("openai/model", environ, providers={"openai": {"base_url": f"https://{host}/v1"}})
    assert request.headers.get("authorization") == header


async def test_a_key_from_the_settings_does_not_follow_an_address_from_the_environment(sent):
    environ = {"MY_KEY": KEY, "OPENAI_BASE_URL": "https://other.invalid/v1"}
    with pytest.raises(UsageError, match=r"OPENAI_BASE_URL moves openai to other\.invalid"):
        await sent("openai/model", environ, providers={"openai": {"api_key_env": "MY_KEY"}})


async def test_a_hosted_provider_is_remote_behind_a_gateway_on_this_machine(open_gateway):
    gateway = open_gateway({"OPENAI_API_KEY": KEY, "OPENAI_BASE_URL": "http://localhost:4000"})
    assert gateway.offer("openai/model").remote


@pytest.mark.parametrize(
    ("seat", "environ", "settings", "advice"),
    [
        ("qwen3", {}, {}, "provider/model"),
        ("ollama/", {}, {}, "provider/model"),
        ("olama/qwen3", {}, {}, "nearest is ollama"),
        ("openai/model", {"OPENAI_API_KEY": " "}, {}, "Set OPENAI_API_KEY"),
        ("openai/model", {"OPENAI_API_KEY": "abc\ndef"}, {}, "OPENAI_API_KEY holds"),
        ("openai/model", {"OPENAI_API_KEY": "abcé"}, {}, "OPENAI_API_KEY holds"),
        ("azure/model", {"AZURE_OPENAI_API_KEY": KEY}, {}, "AZURE_OPENAI_ENDPOINT"),
        ("ollama/model", {"OLLAMA_HOST": "host:port"}, {}, "OLLAMA_HOST"),
        ("bedrock/model", {"AWS_BEARER_TOKEN_BEDROCK": KEY}, {}, "AWS_REGION"),
        ("bedrock/model", {"AWS_BEARER_TOKEN_BEDROCK": KEY, "AWS_REGION": "abc/"}, {}, "not a region"),
        ("anthropic/model", {"ANTHROPIC_CUSTOM_HEADERS": "abc def: x"}, {}, "Name: value"),
        ("anthropic/model", {"ANTHROPIC_CUSTOM_HEADERS": "x: abcé"}, {}, "ANTHROPIC_CUSTOM_HEADERS holds"),
        ("work/model", {}, {"base_url": "http://h", "header_envs": {"x": "TOKEN"}}, "x header. Set TOKEN"),
        ("work/model", {}, {"base_url": "http://h", "header_envs": {"x": "sk-abc"}}, "name of a variable"),
        (
            "work/model",
            {},
            {"base_url": "http://h", "header_envs": {"x": "gsk_abc"}},
            "that header_envs names",
        ),
        ("work/model", {}, {"base_url": "http://h", "api_key_env": "gsk_abc"}, "that api_key_env names"),
        ("work/model", {"T": "abc\nd"}, {"base_url": "http://h", "header_envs": {"x": "T"}}, "T holds"),
        ("work/model", {}, {"base_url": "http://h", "fallback_url": "http://other"}, "must be at h too"),
        ("work/model", {}, {}, "Add base_url"),
        ("work/model", {}, {"base_url": "localhost:8000"}, "http://"),
        ("work/model", {}, {"base_url": "http://h", "api_key_env": "WORK_KEY"}, "Set WORK_KEY"),
        ("work/model", {}, {"base_url": "http://h", "api_key_env": "sk-abc-123"}, "name of a variable"),
        ("local/giant", {}, {}, "smollm2-360m"),
    ],
)
async def test_a_seat_that_cannot_work_is_refused_with_advice(open_gateway, seat, environ, settings, advice):
    with pytest.raises(UsageError, match=advice) as refusal:
        open_gateway(environ, providers={"work": settings}).offer(seat)
    assert "abc" not in str(refusal.value)


@pytest.mark.parametrize(
    ("seat", "remote"),
    [
        ("ollama/qwen3:8b", False),
        ("ollama/glm:cloud", True),
        ("ollama/gpt-oss:120b-cloud", True),
        ("lmstudio/model", False),
        ("groq/model", True),
        ("local/house-model", True),
        ("local/smollm2-360m", False),
    ],
)
async def test_a_seat_is_remote_if_its_text_leaves_the_machine(open_gateway, seat, remote):
    gateway = open_gateway({"GROQ_API_KEY": KEY}, providers={"local": {"base_url": "http://other.invalid"}})
    assert gateway.offer(seat).remote == remote


@pytest.mark.parametrize("api", REPLY_IN)
@pytest.mark.parametrize(
    ("model", "remote"), [("qwen3", False), ("glm:cloud", True), ("oss:120b-cloud", True)]
)
async def test_a_model_in_ollamas_cloud_is_remote_in_any_format(open_gateway, api, model, remote):
    assert open_gateway(providers={"ollama": {"api": api}}).offer(f"ollama/{model}").remote == remote


def test_a_provider_with_no_address_is_not_local():
    assert Provider(self_hosted=True).remote


async def test_secrets_are_the_keys_of_known_providers(open_gateway):
    environ = {"GROQ_API_KEY": "one\n", "WORK_KEY": "two", "OPENAI_API_KEY": "", "HOME": "three"}
    assert open_gateway(environ, providers={"work": {"api_key_env": "WORK_KEY"}}).secrets() == ["one", "two"]


@pytest.mark.parametrize(
    ("name", "present", "absent"),
    [
        ("vllm", ["json_schema", '"name": "Restatement"', "minLength", "maxItems", "max_tokens"], []),
        ("ollama", ['"format"', "minLength", "maxLength", "maxItems"], []),
        (
            "openai",
            ["json_schema", "maxItems", "max_completion_tokens"],
            ["minLength", "maxLength", "max_tokens"],
        ),
        ("anthropic", ["output_config", "enum"], ["minLength", "maxLength", "minItems", "maxItems"]),
        ("gemini", ["json_schema"], ["enum", "minLength", "store"]),
        ("mistral", ["json_schema", "enum"], ["stream_options"]),
        ("deepseek", ["json_object"], ["json_schema"]),
    ],
)
async def test_each_provider_gets_the_schema_in_a_form_that_it_takes(sent, name, present, absent):
    request = await sent(f"{name}/model", {f"{name.upper()}_API_KEY": KEY}, Request(HELLO.messages, SCHEMA))
    body = json.dumps(json.loads(request.content))
    assert [word for word in [*present, *absent, "temperature"] if word in body] == present


async def test_anthropic_caches_the_instructions_and_a_growing_conversation(connect):
    gateway, server = connect(anthropic_reply("Hi."), api="anthropic")
    messages = [Message(role=role, content=role) for role in ("system", "user", "assistant", "user")]
    await ask(gateway, request=Request(messages[:2]))
    await ask(gateway, request=Request(messages))
    marked = [
        ["cache_control" in json.dumps(part) for part in (each.body["system"], *each.body["messages"])]
        for each in server.received
    ]
    assert marked == [[True, False], [True, False, False, True]]


@pytest.mark.parametrize(("model", "marked"), [("anthropic/claude", True), ("qwen/qwen3", False)])
async def test_openrouter_marks_the_cache_for_claude_alone(sent, model, marked):
    instructed = Request([Message(role="system", content="Judge."), *HELLO.messages])
    request = await sent(f"openrouter/{model}", {"OPENROUTER_API_KEY": KEY}, instructed)
    assert (b"cache_control" in request.content) == marked


async def test_ollama_keeps_one_context_size_and_may_not_truncate(connect):
    gateway, server = connect(REPLY_IN["ollama"]("Hi."), api="ollama")
    for words in (9000, 9400):
        await ask(
            gateway, request=Request([Message(role="user", content="a " * words)], more_room=words > 9000)
        )
    asked = [
        (each.body["options"]["num_ctx"], each.body["truncate"], each.body["shift"])
        for each in server.received
    ]
    assert asked == [(16384, False, False)] * 2


@pytest.mark.parametrize(
    ("variable", "value"), [("HTTP_PROXY", None), ("ALL_PROXY", "socks://h"), ("NO_PROXY", "[::1]")]
)
async def test_no_proxy_setting_touches_a_call_on_this_machine(connect, serve, monkeypatch, variable, value):
    monkeypatch.setenv(variable, value or serve(openai_reply("From the proxy.")).url)
    gateway, _ = connect(openai_reply("Direct."))
    assert (await ask(gateway)).text == "Direct."


async def test_a_remote_call_obeys_the_proxy(open_gateway, serve, monkeypatch):
    monkeypatch.setenv("http_proxy", serve(openai_reply("From the proxy.")).url)
    monkeypatch.setenv("no_proxy", "")
    gateway = open_gateway(providers={"work": {"base_url": "http://other.invalid"}})
    assert (await ask(gateway)).text == "From the proxy."


async def test_a_proxy_setting_that_cannot_work_is_explained(open_gateway, monkeypatch):
    monkeypatch.setenv("all_proxy", "socks://user:secret@proxy.invalid")
    with pytest.raises(UsageError, match="ALL_PROXY") as refusal:
        await ask(open_gateway(providers={"work": {"base_url": "http://other.invalid"}}))
    assert "secret" not in str(refusal.value)


def test_naming_a_seat_imports_nothing_heavy():
    script = """
import pathlib, sys
from madcap_tui.llm.gateway import Gateway
from madcap_tui.core.settings import Config
Gateway(Config(), {}, pathlib.Path()).offer("local/smollm2-360m")
print(*sys.modules.keys() & {"httpx", "genai_prices", "numpy", "xllamacpp", "filelock"})
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == ""
