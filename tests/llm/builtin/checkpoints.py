"""Tiny checkpoints with random weights, and what Transformers' equations make of them."""

import json
import struct
from dataclasses import dataclass

import numpy as np

CLASSES = {"llama": "LlamaForCausalLM", "granite": "GraniteForCausalLM", "olmo2": "Olmo2ForCausalLM"}
WORDS = {"type": "ByteLevel", "add_prefix_space": False, "use_regex": True}
TEMPLATE = "{{ bos_token }}{% for message in messages %}{{ message['content'] }}{% endfor %}"
# Byte-level BPE writes each byte as a printable character.
_PRINTABLE = [*range(33, 127), *range(161, 173), *range(174, 256)]
TOKENS = [*map(chr, _PRINTABLE), *map(chr, range(256, 324)), "12", "34", "Ġ1", "abc"]
ADDED = ["<start>", "<stop>", "<turn>"]
START, STOP, TURN = range(len(TOKENS), len(TOKENS) + 3)


@dataclass
class Checkpoint:
    config: dict
    weights: dict
    files: dict

    def write(self, folder):
        folder.mkdir(parents=True, exist_ok=True)
        for name, content in self.files.items():
            (folder / name).write_bytes(content)
        return folder


def checkpoint(model_type="llama", *, shards=1, dtype="BF16", tokenizer=None, **settings) -> Checkpoint:
    config = {
        "model_type": model_type,
        "architectures": [CLASSES.get(model_type, "OtherForCausalLM")],
        "vocab_size": 288,
        "hidden_size": 64,
        "intermediate_size": 96,
        "num_hidden_layers": 2,
        "num_attention_heads": 4,
        "num_key_value_heads": 2,
        "max_position_embeddings": 1024,
        "rms_norm_eps": 1e-5,
        "rope_theta": 500,
        **settings,
    }
    weights = _weights(config)
    documents = {
        "config.json": config,
        "generation_config.json": {"eos_token_id": [STOP, TURN]},
        "tokenizer_config.json": {"bos_token": "<start>", "eos_token": "<stop>", "chat_template": TEMPLATE},
        "tokenizer.json": _tokenizer(**tokenizer or {}),
    }
    names = [f"model-{n + 1:05}-of-{shards:05}.safetensors" for n in range(shards)]
    places = {
        name: names[n % shards] if shards > 1 else "model.safetensors" for n, name in enumerate(weights)
    }
    if shards > 1:
        documents["model.safetensors.index.json"] = {"weight_map": places}
    files = {name: json.dumps(document).encode() for name, document in documents.items()}
    for shard in set(places.values()):
        files[shard] = _safetensors({name: weights[name] for name in places if places[name] == shard}, dtype)
    return Checkpoint(config, weights, files)


def _tokenizer(pre_tokenizer=WORDS, normalizer=None, **model):
    vocabulary = {token: number for number, token in enumerate(TOKENS)}
    return {
        "added_tokens": [{"id": START + n, "content": text, "special": True} for n, text in enumerate(ADDED)],
        "normalizer": normalizer,
        "pre_tokenizer": pre_tokenizer,
        "model": {"type": "BPE", "vocab": vocabulary, "merges": ["Ġ 1", "1 2", "3 4"], **model},
    }


def _head_size(config):
    return config.get("head_dim") or config["hidden_size"] // config["num_attention_heads"]


def _weights(config):
    width, inner, vocabulary = config["hidden_size"], config["intermediate_size"], config["vocab_size"]
    queries, keys = (_head_size(config) * config[f"num_{kind}_heads"] for kind in ("attention", "key_value"))
    layer = {
        "self_attn.q_proj": (queries, width),
        "self_attn.k_proj": (keys, width),
        "self_attn.v_proj": (keys, width),
        "self_attn.o_proj": (width, queries),
        "mlp.gate_proj": (inner, width),
        "mlp.up_proj": (inner, width),
        "mlp.down_proj": (width, inner),
        "post_attention_layernorm": (width,),
    }
    if config["model_type"] == "olmo2":
        layer |= {"self_attn.q_norm": (queries,), "self_attn.k_norm": (keys,)}
        layer |= {"post_feedforward_layernorm": (width,)}
    else:
        layer |= {"input_layernorm": (width,)}
    shapes = {"model.embed_tokens": (vocabulary, width), "model.norm": (width,)}
    shapes |= {} if config.get("tie_word_embeddings") else {"lm_head": (vocabulary, width)}
    for number in range(config["num_hidden_layers"]):
        shapes |= {f"model.layers.{number}.{name}": shape for name, shape in layer.items()}
    random = np.random.default_rng(7)
    # Multiples of 1/64 this small are exact in every format that is tested.
    return {
        f"{name}.weight": np.round(random.normal(len(shape) == 1, 0.15, shape) * 64).astype(np.float32) / 64
        for name, shape in shapes.items()
    }


def _safetensors(weights, dtype):
    header, body = {}, b""
    for name, values in weights.items():
        stored = {"F32": values, "F16": values.astype(np.float16), "BF16": values.view(np.uint16)[..., 1::2]}
        content = stored[dtype].tobytes()
        offsets = [len(body), len(body) + len(content)]
        header[name] = {"dtype": dtype, "shape": values.shape, "data_offsets": offsets}
        body += content
    encoded = json.dumps(header).encode()
    return struct.pack("<Q", len(encoded)) + encoded + body


def _frequencies(config):
    rope = config.get("rope_scaling") or config.get("rope_parameters") or {}
    size = _head_size(config)
    frequencies = rope.get("rope_theta", config["rope_theta"]) ** -(np.arange(0, size, 2) / size)
    slowed = frequencies / rope.get("factor", 1)
    if rope.get("rope_type") != "llama3":
        return slowed
    low, high = rope["low_freq_factor"], rope["high_freq_factor"]
    turns = rope["original_max_position_embeddings"] * frequencies / (2 * np.pi)
    smooth = (turns - low) / (high - low)
    return np.select(
        [turns < low, turns > high], [slowed, frequencies], (1 - smooth) * slowed + smooth * frequencies
    )


def next_token_logprobs(model: Checkpoint, tokens):
    config, size, is_olmo = model.config, _head_size(model.config), model.config["model_type"] == "olmo2"
    angles = np.tile(np.outer(np.arange(len(tokens)), _frequencies(config)), 2)

    def norm(x, name):
        return (
            x
            / np.sqrt((x**2).mean(-1, keepdims=True) + config["rms_norm_eps"])
            * model.weights[f"{name}.weight"]
        )

    def linear(x, name):
        return x @ model.weights[f"{name}.weight"].T

    def heads(x, name):
        x = linear(x, f"{name}_proj")
        x = norm(x, f"{name}_norm") if f"{name}_norm.weight" in model.weights else x
        x = x.reshape(len(tokens), -1, size).swapaxes(0, 1)
        return np.repeat(x, config["num_attention_heads"] // len(x), axis=0)

    def rotated(x):
        first, second = np.split(x, 2, axis=-1)
        return x * np.cos(angles) + np.concatenate([-second, first], axis=-1) * np.sin(angles)

    def attention(x, layer):
        q, k, v = (heads(x, f"{layer}.self_attn.{part}") for part in "qkv")
        scores = rotated(q) @ rotated(k).swapaxes(1, 2) * config.get("attention_multiplier", size**-0.5)
        shares = np.tril(np.exp(scores))
        mixed = shares / shares.sum(-1, keepdims=True) @ v
        return linear(mixed.swapaxes(0, 1).reshape(len(tokens), -1), f"{layer}.self_attn.o_proj")

    def feed_forward(x, layer):
        gate = linear(x, f"{layer}.mlp.gate_proj")
        return linear(
            gate / (1 + np.exp(-gate)) * linear(x, f"{layer}.mlp.up_proj"), f"{layer}.mlp.down_proj"
        )

    x = model.weights["model.embed_tokens.weight"][tokens] * config.get("embedding_multiplier", 1)
    residual = config.get("residual_multiplier", 1)
    for layer in (f"model.layers.{number}" for number in range(config["num_hidden_layers"])):
        if is_olmo:
            x = x + norm(attention(x, layer), f"{layer}.post_attention_layernorm")
            x = x + norm(feed_forward(x, layer), f"{layer}.post_feedforward_layernorm")
        else:
            x = x + residual * attention(norm(x, f"{layer}.input_layernorm"), layer)
            x = x + residual * feed_forward(norm(x, f"{layer}.post_attention_layernorm"), layer)
    output = "model.embed_tokens" if config.get("tie_word_embeddings") else "lm_head"
    logits = linear(norm(x[-1], "model.norm"), output) / config.get("logits_scaling", 1)
    return logits - np.log(np.exp(logits).sum())
