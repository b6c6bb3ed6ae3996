"""Tiny random checkpoints, converted and then run by the real engine."""

import json
import os
from contextlib import aclosing

import httpx
import numpy as np
import pytest

from madcap_tui.core.errors import UsageError
from madcap_tui.llm.backends.builtin import BuiltinBackend
from madcap_tui.llm.builtin.catalog import provider_for
from madcap_tui.llm.call import ModelError
from madcap_tui.llm.endpoint import Endpoint
from tests.llm.builtin.checkpoints import START, TOKENS, TURN, WORDS, checkpoint, next_token_logprobs
from tests.llm.calls import ask, ignore

PROMPT = np.random.default_rng(1).integers(0, 256, 60).tolist()
GRANITE = {
    "attention_multiplier": 0.1,
    "embedding_multiplier": 3,
    "residual_multiplier": 0.6,
    "logits_scaling": 2,
}
LLAMA_3 = {
    "rope_type": "llama3",
    "factor": 8,
    "low_freq_factor": 1,
    "high_freq_factor": 4,
    "original_max_position_embeddings": 48,
}
THREE_DIGITS = (
    r"(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}{1,3}| ?[^\s\p{L}\p{N}]+[\r\n]*"
    r"|\s*[\r\n]+|\s+(?!\S)|\s+"
)


def sequence(*steps):
    return {"type": "Sequence", "pretokenizers": steps}


def split_by(pattern):
    split = {"type": "Split", "pattern": {"Regex": pattern}, "behavior": "Isolated", "invert": False}
    return sequence(split, {**WORDS, "use_regex": False})


@pytest.fixture
async def run(engine, library, tmp_path):
    """Start a checkpoint from its folder. Returns a function that posts to llama.cpp's own routes."""
    backend = BuiltinBackend(None, library.folder, {})
    async with aclosing(backend), httpx.AsyncClient(trust_env=False, verify=False, timeout=60) as client:

        async def start(model, quantisation="F16"):
            name = f"{model.write(tmp_path / 'own')}:{quantisation}"
            endpoint = Endpoint(f"local/{name}", backend, provider_for(name), name, None)
            await backend.start(endpoint, ignore)
            root, key = endpoint.provider.base_url.removesuffix("/v1"), endpoint.provider.key

            async def post(path, **body):
                return (await client.post(root + path, json=body, headers={"x-api-key": key})).json()

            return post

        yield start


async def largest_error(post, model):
    reply = await post("/completion", prompt=PROMPT, n_predict=1, n_probs=50, grammar='root ::= "a"')
    expected = next_token_logprobs(model, PROMPT)
    found = reply["completion_probabilities"][0]["top_logprobs"]
    return max(abs(each["logprob"] - expected[each["id"]]) for each in found)


@pytest.mark.parametrize(
    ("model_type", "settings"),
    [
        ("llama", {"shards": 3, "intermediate_size": 72}),
        ("llama", {"rope_scaling": LLAMA_3, "head_dim": 32, "tie_word_embeddings": True, "dtype": "F16"}),
        ("llama", {"rope_scaling": {"type": "linear", "factor": 4}, "dtype": "F32"}),
        (
            "granite",
            {**GRANITE, "tie_word_embeddings": True, "rope_parameters": {**LLAMA_3, "rope_theta": 90}},
        ),
        ("olmo2", {}),
        ("olmo2", {"tie_word_embeddings": True, "rope_scaling": {"rope_type": "linear", "factor": 2}}),
    ],
)
async def test_the_engine_predicts_what_the_checkpoint_does(run, model_type, settings):
    model = checkpoint(model_type, **settings)
    assert await largest_error(await run(model), model) < 0.02


@pytest.mark.parametrize(("quantisation", "tolerance"), [("Q8_0", 0.15), ("q4_0", 1.2)])
async def test_quantising_stays_close(run, quantisation, tolerance):
    model = checkpoint(intermediate_size=72)
    assert await largest_error(await run(model, quantisation), model) < tolerance


@pytest.mark.parametrize(
    ("tokenizer", "pieces"),
    [
        ({}, "a b c Ġ1 2 34"),
        (
            {"pre_tokenizer": sequence({"type": "Digits", "individual_digits": True}, WORDS)},
            "a b c Ġ 1 2 3 4",
        ),
        ({"pre_tokenizer": split_by(THREE_DIGITS)}, "a b c Ġ 12 3 4"),
        ({"pre_tokenizer": split_by(THREE_DIGITS), "ignore_merges": True}, "abc Ġ 12 3 4"),
    ],
)
async def test_a_chat_is_split_as_its_tokenizer_says(run, tokenizer, pieces):
    post = await run(checkpoint(tokenizer=tokenizer))
    chat = await post("/apply-template", messages=[{"role": "user", "content": "abc 1234"}])
    reply = await post("/tokenize", content=chat["prompt"], add_special=True)
    assert reply["tokens"] == [START, *map(TOKENS.index, pieces.split())]


async def test_each_stop_token_of_the_checkpoint_ends_a_reply(run):
    post = await run(checkpoint())
    assert (await post("/completion", prompt=PROMPT, n_predict=5, logit_bias=[[TURN, 99]]))[
        "stop_type"
    ] == "eos"


@pytest.mark.parametrize("as_gguf", [False, True])
async def test_a_repository_is_seated_and_then_works_without_the_hub(
    engine, open_gateway, hub, fetch, tmp_path, capfd, as_gguf
):
    model, seat = checkpoint("olmo2", shards=2), "local/maker/House"
    if as_gguf:
        converted = await fetch(str(model.write(tmp_path / "own")))
        hub.add("maker/house", {"house-Q8_0.gguf": converted.read_bytes()}, gguf={"architecture": "olmo2"})
    else:
        hub.add("maker/house", {**model.files, "original/model.safetensors": b"", "pytorch_model.bin": b""})
    settings = {"environ": {"HF_ENDPOINT": hub.api.url}, "providers": {"local": {"max_tokens": 4}}}
    await open_gateway(**settings).warm([seat])
    assert not hub.api.received
    await open_gateway(**settings).prepare([seat], ignore)
    assert len(hub.downloaded) == (1 if as_gguf else 2)
    hub.api.received.clear()
    [offer] = await (gateway := open_gateway(**settings)).prepare([seat], ignore)
    parameters = sum(each.size for each in model.weights.values())
    assert (offer.remote, offer.context_tokens, offer.parameters) == (False, 1024, parameters)
    assert (await ask(gateway, seat)).finished.usage.output_tokens > 0
    assert (hub.api.received, capfd.readouterr()) == ([], ("", ""))


async def test_a_folder_is_left_alone_and_converted_again_only_when_it_changes(
    engine, fetch, library, tmp_path
):
    folder = checkpoint().write(tmp_path / "내 model")
    first = await fetch(str(folder))
    assert library.weights(f"{folder}/") == first
    os.utime(folder / "model.safetensors", (1, 1))
    assert library.weights(str(folder)) is None
    second = await fetch(str(folder))
    assert list(library.folder.rglob("*.gguf")) == [second]
    assert {path.name for path in folder.iterdir()} == set(checkpoint().files)


def test_a_folder_of_gguf_files_is_used_where_it_lies(library, tmp_path):
    for name in ("m-Q4_0.gguf", "._m-Q4_0.gguf", "m-Q8_0.gguf"):
        (tmp_path / name).write_bytes(b"GGUF")
    assert library.weights(str(tmp_path)) == tmp_path / "m-Q4_0.gguf"
    assert library.weights(f"{tmp_path}:Q8_0") == tmp_path / "m-Q8_0.gguf"


@pytest.mark.parametrize(
    ("keep", "reason"), [(slice(-9), "is cut short"), (slice(9, 99), "is not a safetensors file")]
)
async def test_damaged_weights_are_named_with_no_traceback(engine, fetch, library, tmp_path, keep, reason):
    model = checkpoint()
    model.files["model.safetensors"] = model.files["model.safetensors"][keep]
    with pytest.raises(ModelError, match=f"own could not be converted: model.safetensors {reason}"):
        await fetch(str(model.write(tmp_path / "own")))
    assert not list(library.folder.rglob("*.gguf"))


def without(name, replacement=None, **settings):
    model = checkpoint(**settings)
    del model.files[name]
    model.files |= {name: replacement} if replacement else {}
    return model


@pytest.mark.parametrize("from_hub", [True, False], ids=["hub", "folder"])
@pytest.mark.parametrize(
    ("model", "reason"),
    [
        (checkpoint("qwen3"), "architecture is OtherForCausalLM, and only Llama, Granite and OLMo 2"),
        (checkpoint(architectures=["LlamaForSequenceClassification"]), "is LlamaForSequenceClassification"),
        (checkpoint(rope_scaling={"rope_type": "yarn", "factor": 4}), "RoPE scaling of the type yarn"),
        (checkpoint(rope_scaling={"type": "dynamic", "factor": 2}), "RoPE scaling of the type dynamic"),
        (checkpoint("olmo2", rope_parameters=LLAMA_3), "RoPE scaling of the type llama3"),
        (checkpoint(partial_rotary_factor=0.5), "partial RoPE"),
        (checkpoint(hidden_act="gelu"), "activation gelu"),
        (checkpoint(attention_bias=True), "biases"),
        (checkpoint(quantization_config={"quant_method": "awq"}), "quantised already"),
        (checkpoint(tokenizer={"byte_fallback": True}), "not byte-level BPE"),
        (checkpoint(tokenizer={"pre_tokenizer": split_by(r"\w+")}), "splits text in a way"),
        (checkpoint(tokenizer={"normalizer": {"type": "NFC"}}), "splits text in a way"),
        (without("tokenizer_config.json", b"{}"), "no chat template"),
        (without("tokenizer.json"), "no tokenizer.json"),
        (without("config.json", b"{"), "config.json cannot be read"),
        (without("config.json", json.dumps({"model_type": "llama"}).encode()), "vocab_size: Field required"),
        (without("model-00002-of-00002.safetensors", shards=2), "no model-00002-of-00002.safetensors"),
        (without("model.safetensors"), "neither GGUF files nor safetensors"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
async def test_what_would_convert_wrongly_is_refused_before_any_weights_of_the_cast_are_fetched(
    fetch, hub, library, tmp_path, from_hub, model, reason
):
    hub.add("maker/good", checkpoint().files)
    hub.add("maker/other", model.files)
    with pytest.raises(UsageError, match=f"{reason}.*Name a GGUF repository"):
        await fetch("maker/good", "maker/other" if from_hub else str(model.write(tmp_path / "own")))
    assert (hub.downloaded, library.folder.exists()) == ([], False)


async def test_a_quantisation_that_the_conversion_cannot_write_is_refused(fetch, hub):
    hub.add("maker/good", checkpoint().files)
    with pytest.raises(UsageError, match="Name one of Q8_0, Q4_0, F16"):
        await fetch("maker/good:Q4_K_M")
