"""Headers and whole addresses, and the secrets in them."""

import json
import logging

import pytest

from madcap_tui.core.errors import UsageError
from tests.llm.calls import REPLY_IN, SEAT, ask, failure, ignore, reply_at
from tests.loopback import Response

KEY = "sk-test-0123456789"
TOKEN = "heron/finch-wren"
HEADERS = {"headers": {"X-Tenant": "blue"}, "header_envs": {"x-token": "WORK_TOKEN"}}
SDK_VARIABLES = {
    "OPENAI_API_KEY": KEY,
    "OPENAI_ORG_ID": "org-1",
    "OPENAI_PROJECT_ID": "proj_2",
    "OPENAI_CUSTOM_HEADERS": "X-Team: a",
    "ANTHROPIC_API_KEY": KEY,
    "ANTHROPIC_CUSTOM_HEADERS": "X-Team: b\r\nX-Url: https://h:1\n\n",
}
SDK_HEADERS = {
    "openai": {"openai-organization": "org-1", "openai-project": "proj_2", "x-team": "a"},
    "anthropic": {"x-team": "b", "x-url": "https://h:1"},
}


@pytest.mark.parametrize("api", REPLY_IN)
async def test_headers_go_with_the_listing_and_with_each_call(connect, api):
    def answer(sent):
        return REPLY_IN[api]("Hi.") if sent.body else Response(b"", 404)

    gateway, server = connect(answer, environ={"WORK_TOKEN": f"{TOKEN}\n"}, api=api, **HEADERS)
    await gateway.prepare([SEAT], ignore)
    await ask(gateway)
    assert [(each.headers["x-tenant"], each.headers["x-token"]) for each in server.received] == [
        ("blue", TOKEN)
    ] * 2


async def test_the_settings_headers_win_in_any_case_of_letters(sent):
    settings = {"headers": {"Anthropic-Version": "1", "X-TEAM": "c"}, "header_envs": {"Authorization": "T"}}
    request = await sent(
        "anthropic/model", SDK_VARIABLES | {"T": "Basic x"}, providers={"anthropic": settings}
    )
    names = ("anthropic-version", "x-team", "authorization")
    assert [request.headers.get_list(name) for name in names] == [["1"], ["c"], ["Basic x"]]


@pytest.mark.parametrize("name", SDK_HEADERS)
async def test_an_sdks_headers_go_where_its_key_goes_and_nowhere_else(sent, name):
    assert SDK_HEADERS[name].items() <= (await sent(f"{name}/model", SDK_VARIABLES)).headers.items()
    elsewhere = {name: {"base_url": "https://other.invalid", "api_key_env": "OPENAI_API_KEY"}}
    request = await sent(f"{name}/model", SDK_VARIABLES, providers=elsewhere)
    assert not SDK_HEADERS[name].keys() & request.headers.keys()


async def test_a_header_may_stand_in_for_the_key(sent):
    request = await sent("anthropic/model", {"ANTHROPIC_CUSTOM_HEADERS": f"Authorization: Bearer {KEY}"})
    assert request.headers["authorization"] == f"Bearer {KEY}"


async def test_a_secret_header_does_not_follow_an_address_from_the_environment(open_gateway):
    environ = {"OPENAI_API_KEY": KEY, "WORK_TOKEN": TOKEN, "OPENAI_BASE_URL": "https://other.invalid"}
    with pytest.raises(UsageError, match=r"key that header_envs names may be meant for api\.openai\.com"):
        open_gateway(environ, providers={"openai": HEADERS}).offer("openai/model")


@pytest.mark.parametrize("status", [301, 302, 307, 308])
async def test_nothing_follows_a_redirect(connect, serve, status):
    other = serve(reply_at(""))
    redirect = Response(b"", status, {"Location": other.url})
    gateway, _ = connect(redirect, environ={"WORK_TOKEN": TOKEN}, **HEADERS)
    await gateway.prepare([SEAT], ignore)
    assert "Check base_url" in str(await failure(gateway))
    assert not other.received


@pytest.mark.parametrize(
    "echo",
    [
        Response({"error": f"No such token: Bearer {TOKEN}"}, 401),
        Response({"error": f"{TOKEN} has expired"}, 403),
        Response(json.dumps({"got": TOKEN}).replace("/", "\\/").encode(), 500),
        Response(f"<html>{TOKEN}".encode()),
    ],
)
async def test_a_secret_header_reaches_no_error_or_log(connect, caplog, echo):
    caplog.set_level(logging.DEBUG)
    gateway, _ = connect(echo, environ={"WORK_TOKEN": f"Bearer {TOKEN}"}, **HEADERS)
    message = str(await failure(gateway))
    assert "[key]" in message
    assert "finch" not in message + caplog.text


@pytest.mark.parametrize(
    ("value", "echo"),
    [
        (TOKEN, "heron%2Ffinch-wren"),
        (f"lang=en; session={TOKEN}", TOKEN),
        (json.dumps({"provider": "anthropic", "api_key": TOKEN}), TOKEN),
    ],
)
async def test_a_secret_is_removed_when_echoed_in_part_or_escaped(connect, value, echo):
    refusal = Response({"error": f"anthropic refused {echo}"}, 403)
    gateway, _ = connect(refusal, environ={"WORK_TOKEN": value}, **HEADERS)
    assert "anthropic refused [key]." in str(await failure(gateway))


async def test_a_whole_address_needs_no_right_to_list_models(serve, open_gateway):
    server = serve(lambda sent: reply_at(sent.path) if sent.body else Response({"error": "No."}, 401))
    gateway = open_gateway({}, providers={"work": {"base_url": f"{server.url}/team/chat/completions"}})
    await gateway.prepare([SEAT], ignore)
    assert (await ask(gateway)).text == "Hi."


@pytest.mark.parametrize(
    ("refusal", "remedy"),
    [
        (Response({"error": "No."}, 401), "Check the key in WORK_TOKEN"),
        (Response({"error": "Request is missing x-session."}, 400), "headers or header_envs under"),
    ],
)
async def test_a_refusal_over_a_header_names_the_remedy(connect, refusal, remedy):
    gateway, _ = connect(refusal, environ={"WORK_TOKEN": TOKEN}, **HEADERS)
    assert remedy in str(await failure(gateway))


async def test_secret_headers_are_known_secrets_and_plain_words_are_not(open_gateway):
    environ = {
        "WORK_TOKEN": "Bearer one",
        "OPENAI_ORG_ID": "org-2",
        "ANTHROPIC_CUSTOM_HEADERS": "x-stage: production\nx-api-key: three\nx-id: f0ur",
    }
    work = HEADERS | {"base_url": "http://h?api-version=1&key=five"}
    secrets = open_gateway(environ, providers={"work": work}).secrets()
    assert set(secrets) == {"Bearer one", "one", "org-2", "three", "f0ur", "five"}


def test_a_secret_header_is_masked_in_the_question_and_reaches_no_file(madcap, models, home, monkeypatch):
    monkeypatch.setenv("WORK_TOKEN", TOKEN)
    models.configure(provider='header_envs = { x-token = "WORK_TOKEN" }')
    result = madcap("ask", f"Why does {TOKEN} fail?", "--json")
    assert result.status == 0
    assert {each.headers["x-token"] for each in models.received} == {TOKEN}
    assert "finch" not in result.out + result.err + json.dumps([each.body for each in models.received])
    assert not [path for path in home.rglob("*") if path.is_file() and b"finch" in path.read_bytes()]


@pytest.mark.parametrize(
    "table", ['{ "X-Key: abc" = "" }', '{ x = "abc\\ndef" }', '{ Content-Length = "1" }']
)
def test_a_header_that_cannot_be_sent_is_a_mistake_in_the_settings(madcap, models, table):
    models.configure(provider=f"headers = {table}")
    result = madcap("ask", "Which queue?")
    assert (result.status, "providers.work.headers" in result.err, "abc" in result.err) == (2, True, False)


@pytest.mark.parametrize(
    "path",
    [
        "/openai/deployments/one/chat/completions?api-version=2024-10-21",
        "/openai/responses?api-version=2025-04-01-preview&team=a%2Fb/",
        "/serving-endpoints/one/invocations",
        "/team/v1/messages",
        "/claude/messages?beta=true",
        "/team/api/chat",
    ],
)
async def test_a_whole_address_is_called_as_written_in_the_format_that_it_names(serve, open_gateway, path):
    server = serve(lambda sent: reply_at(sent.path))
    gateway = open_gateway(providers={"work": {"base_url": server.url + path}})
    assert (await ask(gateway)).text == "Hi."
    assert [each.path for each in server.received] == [path]


async def test_a_query_goes_with_the_listing_and_is_never_shown(serve, open_gateway):
    server = serve(lambda sent: Response({"error": f"Nothing at {sent.path}"}, 404))
    settings = {"api": "anthropic", "base_url": f"{server.url}/?key=secret%2Fvalue"}
    [found] = await open_gateway(discover="work", providers={"work": settings}).discover()
    assert server.received[0].path == "/v1/models?limit=1000&key=secret%2Fvalue"
    assert "secret" not in found.address + found.problem


async def test_an_address_that_names_one_model_cannot_pass_for_two(serve, open_gateway):
    url = f"{serve(Response(b'', 404)).url}/openai/deployments/one/chat/completions?api-version=1"
    gateway = open_gateway(providers={"work": {"base_url": url}})
    with pytest.raises(UsageError, match="would answer for work/gpt and work/grok"):
        await gateway.prepare(["work/gpt", "work/grok"], ignore)
    assert await gateway.prepare(["work/gpt"], ignore)
