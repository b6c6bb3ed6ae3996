"""Each wire format against a real server: llama.cpp's for OpenAI and Anthropic, and Ollama."""

import json
import os
import shutil
from contextlib import aclosing
from dataclasses import replace

import pytest
import pytest_asyncio

from madcap_tui.core.choices import MODES
from madcap_tui.core.domain import Message
from madcap_tui.core.errors import UsageError
from madcap_tui.core.settings import Config
from madcap_tui.llm.backends.builtin import BuiltinBackend
from madcap_tui.llm.backends.ollama import OllamaBackend
from madcap_tui.llm.builtin.catalog import provider_for
from madcap_tui.llm.call import Request
from madcap_tui.llm.endpoint import Endpoint
from madcap_tui.llm.gateway import Gateway
from madcap_tui.llm.well_known import PLAIN
from tests.llm.calls import ask, failure, ignore
from tests.real.ollama_server import ollama_serving

pytestmark = [pytest.mark.real, pytest.mark.asyncio(loop_scope="module")]

MODEL = "smollm2-360m"
SEAT = f"real/{MODEL}"
CONTEXT = 4096
SCHEMA = {
    "title": "Choice",
    "type": "object",
    "properties": {"number": {"type": "integer", "enum": [3, 7]}},
    "required": ["number"],
    "additionalProperties": False,
}


def asking(question, schema=None):
    return Request(
        [Message(role="system", content="You help."), Message(role="user", content=question)], schema
    )


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def llama_cpp(models_dir):
    async with aclosing(BuiltinBackend(None, models_dir, os.environ)) as backend:
        endpoint = Endpoint(SEAT, backend, replace(provider_for(MODEL), context_tokens=CONTEXT), MODEL, None)
        await backend.start(endpoint, ignore)
        yield endpoint.provider


@pytest.fixture(scope="module")
def ollama(llama_cpp, models_dir):
    """The address of an Ollama that serves the weights which `llama_cpp` fetched."""
    if not shutil.which("ollama"):
        (pytest.fail if os.environ.get("CI") else pytest.skip)(
            "ollama is not on PATH; .ci/ollama installs it"
        )
    with ollama_serving(models_dir / f"{MODEL}.gguf", MODEL) as address:
        yield address


@pytest.fixture(params=["openai", "anthropic", "ollama"])
def provider(request, llama_cpp):
    if request.param == "ollama":
        return {"api": "ollama", "base_url": request.getfixturevalue("ollama"), "context_tokens": CONTEXT}
    return {"api": request.param, "base_url": llama_cpp.base_url, "api_key_env": "KEY"}


@pytest.fixture
def open_gateway(provider, llama_cpp, models_dir):
    def make(max_tokens=40, key=llama_cpp.key):
        config = Config.model_validate(
            {"discover": "real", "providers": {"real": provider | {"max_tokens": max_tokens}}}
        )
        return aclosing(Gateway(config, {"KEY": key}, models_dir))

    return make


async def test_the_model_is_found_and_answers(open_gateway):
    async with open_gateway() as gateway:
        [found] = await gateway.discover()
        [offer] = await gateway.prepare([SEAT], ignore)
        reply = await ask(gateway, SEAT, asking("What is the capital of France?"))
    assert [each.seat.removesuffix(":latest") for each in found.offers] == [SEAT]
    assert not offer.remote
    assert reply.text.strip()
    assert reply.finished.reported_model == MODEL
    assert 15 < reply.finished.usage.input_tokens < 60


async def test_the_model_does_not_sample_in_these_tests(open_gateway):
    async with open_gateway(max_tokens=12) as gateway:
        # The first call fills the prompt cache, which can move a close choice of word.
        _, one, other = [await ask(gateway, SEAT, asking("Invent a story.")) for _ in range(3)]
    assert one.text == other.text


async def test_a_reply_that_hits_the_cap_is_marked(open_gateway):
    async with open_gateway(max_tokens=2) as gateway:
        finished = (await ask(gateway, SEAT, asking("Write a long story about a lighthouse."))).finished
    assert (finished.cut_off, finished.usage.output_tokens) == (True, 2)


@pytest.mark.parametrize("provider", ["openai", "ollama"], indirect=True)
async def test_a_schema_is_enforced(open_gateway):
    async with open_gateway(max_tokens=200) as gateway:
        reply = await ask(gateway, SEAT, asking("Pick a number.", SCHEMA))
    assert json.loads(reply.text)["number"] in (3, 7)


@pytest.fixture
def schemas_of_every_mode(madcap, models):
    for mode in MODES:
        pipeline = ["--pipeline", "code-review"] * (mode == "pipeline")
        assert madcap("ask", "Which queue?", "--mode", mode, *pipeline).status == 0
    formats = (call.body.get("response_format") for call in models.calls)
    schemas = (each["json_schema"]["schema"] for each in formats if each)
    return {json.dumps(schema): schema for schema in schemas}.values()


@pytest.mark.parametrize("provider", ["openai", "ollama"], indirect=True)
async def test_the_server_takes_the_schemas_of_every_mode(open_gateway, schemas_of_every_mode):
    assert {"Critique", "Fidelity", "Ballot", "Findings"} <= {each["title"] for each in schemas_of_every_mode}
    async with open_gateway(max_tokens=2) as gateway:
        for schema in schemas_of_every_mode:
            reply = await ask(gateway, SEAT, asking("Hello", schema))
            assert reply.text.lstrip().startswith("{"), schema["title"]


async def test_a_prompt_too_long_for_the_context_is_reported_and_not_truncated(open_gateway):
    async with open_gateway() as gateway:
        error = await failure(gateway, SEAT, asking("word " * 9000))
    assert not error.retryable
    assert "does not fit" in str(error)


@pytest.mark.parametrize("provider", ["openai", "anthropic"], indirect=True)
async def test_a_wrong_key_is_final(open_gateway):
    async with open_gateway(key="not-the-key") as gateway:
        error = await failure(gateway, SEAT)
    assert not error.retryable
    assert "Check the key in KEY" in str(error)


@pytest.mark.parametrize("provider", ["ollama"], indirect=True)
async def test_ollama_says_what_it_holds_under_the_name_that_it_lists(open_gateway, ollama):
    server = replace(PLAIN["ollama"], base_url=ollama)
    async with open_gateway() as gateway, aclosing(OllamaBackend(None)) as backend:
        await ask(gateway, SEAT)
        [listed] = await backend.list_models(server)
        assert await backend.loaded_models(server) == {listed.model}


@pytest.mark.parametrize("provider", ["ollama"], indirect=True)
async def test_a_model_that_ollama_lacks_is_refused(open_gateway):
    async with open_gateway() as gateway:
        with pytest.raises(UsageError, match=f"nearest are {MODEL}"):
            await gateway.prepare(["real/smollm"], ignore)
        assert "not installed" in str(await failure(gateway, "real/smollm"))
