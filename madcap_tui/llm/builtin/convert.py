"""Turn a checkpoint's safetensors into a GGUF file, without torch, one tensor at a time."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import gguf
import numpy as np
from gguf import GGMLQuantizationType as Type
from gguf.utility import LocalTensor, SafetensorsLocal
from numpy.typing import NDArray

from madcap_tui.llm.builtin import checkpoint
from madcap_tui.llm.builtin.checkpoint import CheckpointConfig, UnsupportedError

_EMBEDDINGS, _OUTPUT = "token_embd.weight", "output.weight"
_BLOCK = 32
_ROWS_AT_ONCE = 256


@dataclass(frozen=True)
class _Tensor:
    source: LocalTensor
    kind: Type
    heads: int | None
    """The number of heads whose rows must be interleaved."""

    def converted(self) -> NDArray[Any]:
        rows = np.asarray(self.source.mmap_bytes()).reshape(*self.source.shape[:-1], -1)
        if rows.ndim == 1:
            return gguf.dequantize(rows, Type[self.source.dtype])
        batches = np.split(rows, range(_ROWS_AT_ONCE, len(rows), _ROWS_AT_ONCE))
        rows = np.concatenate(
            [gguf.quantize(gguf.dequantize(batch, Type[self.source.dtype]), self.kind) for batch in batches]
        )
        if self.heads:
            # llama.cpp rotates neighbouring rows, where Transformers rotates the two halves of a head.
            return rows.reshape(self.heads, 2, -1, rows.shape[1]).swapaxes(1, 2).reshape(rows.shape)
        return rows


def write_gguf(source: Path, target: Path, quantisation: str) -> None:
    files = checkpoint.descriptions_in(source)
    config = checkpoint.check(files)
    shards = checkpoint.shards(files, [path.name for path in source.iterdir()])
    tensors = _tensors(config, [source / name for name in shards], Type[quantisation])
    writer = gguf.GGUFWriter(target, config.model_type)
    writer.add_file_type(gguf.LlamaFileType[f"MOSTLY_{quantisation}"])
    _add_sizes(writer, config)
    _add_vocabulary(writer, source, files, config.vocab_size)
    computed = {"rope_freqs.weight": _llama_3_factors(config)} if config.rope.rope_type == "llama3" else {}
    for name, values in computed.items():
        writer.add_tensor_info(name, values.shape, values.dtype, values.nbytes)
    for name, tensor in tensors.items():
        shape = gguf.quant_shape_to_byte_shape(tensor.source.shape, tensor.kind)
        writer.add_tensor_info(name, shape, np.dtype(np.uint8), int(np.prod(shape)), tensor.kind)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_ti_data_to_file()
    for values in computed.values():
        writer.write_tensor_data(values)
    for tensor in tensors.values():
        writer.write_tensor_data(tensor.converted())
    writer.close()


def _tensors(config: CheckpointConfig, shards: list[Path], kind: Type) -> dict[str, _Tensor]:
    is_olmo = config.model_type == "olmo2"
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH[config.model_type.upper()], config.num_hidden_layers)
    heads = {} if is_olmo else {"attn_q": config.num_attention_heads, "attn_k": config.key_value_heads}
    tensors = {}
    for shard in shards:
        for source_name, source in _read_shard(shard).items():
            if source_name.endswith("rotary_emb.inv_freq"):
                continue
            name = names.get_name(source_name, try_suffixes=(".weight",))
            if not name or source.dtype not in ("BF16", "F16", "F32"):
                raise UnsupportedError(f"it has an unknown tensor, {source_name} of the type {source.dtype}")
            tensors[name] = _Tensor(source, _stored_as(name, source, kind), heads.get(name.split(".")[-2]))
    # llama.cpp shares tied embeddings by itself for the other architectures.
    if is_olmo and config.tie_word_embeddings and _EMBEDDINGS in tensors:
        tensors.setdefault(_OUTPUT, tensors[_EMBEDDINGS])
    return tensors


def _read_shard(path: Path) -> dict[str, LocalTensor]:
    try:
        tensors = SafetensorsLocal(path).tensors
        end = max(tensor.data_range.offset + tensor.data_range.size for tensor in tensors.values())
    except (ValueError, KeyError):
        raise UnsupportedError(f"{path.name} is not a safetensors file") from None
    if end > path.stat().st_size:
        raise UnsupportedError(f"{path.name} is cut short")
    return tensors


def _stored_as(name: str, source: LocalTensor, wanted: Type) -> Type:
    if len(source.shape) == 1:
        return Type.F32
    if source.shape[-1] % _BLOCK:
        return Type.F16
    # These two lose the most at four bits.
    return Type.Q8_0 if wanted == Type.Q4_0 and name in (_EMBEDDINGS, _OUTPUT) else wanted


def _add_sizes(writer: gguf.GGUFWriter, config: CheckpointConfig) -> None:
    linear = config.rope.factor if config.rope.rope_type == "linear" else None
    writer.add_block_count(config.num_hidden_layers)
    writer.add_context_length(config.max_position_embeddings)
    writer.add_embedding_length(config.hidden_size)
    writer.add_feed_forward_length(config.intermediate_size)
    writer.add_head_count(config.num_attention_heads)
    writer.add_head_count_kv(config.key_value_heads)
    writer.add_key_length(config.head_size)
    writer.add_value_length(config.head_size)
    writer.add_layer_norm_rms_eps(config.norm_epsilon)
    writer.add_rope_freq_base(config.rope_base)
    writer.add_rope_dimension_count(config.head_size)
    writer.add_vocab_size(config.vocab_size)
    if linear:
        writer.add_rope_scaling_type(gguf.RopeScalingType.LINEAR)
        writer.add_rope_scaling_factor(linear)
    if config.model_type == "granite":
        writer.add_attention_scale(config.attention_multiplier)
        writer.add_embedding_scale(config.embedding_multiplier)
        writer.add_residual_scale(config.residual_multiplier)
        writer.add_logit_scale(config.logits_scaling)


def _llama_3_factors(config: CheckpointConfig) -> NDArray[np.float32]:
    """What each frequency is divided by: short waves stay, long ones slow by the factor, the rest blend."""
    rope = config.rope
    wavelengths = 2 * np.pi * config.rope_base ** (np.arange(0, config.head_size, 2) / config.head_size)
    turns = rope.original_max_position_embeddings / wavelengths
    kept = np.interp(turns, (rope.low_freq_factor, rope.high_freq_factor), (0, 1))
    return np.asarray(1 / (kept + (1 - kept) / rope.factor), np.float32)


def _add_vocabulary(writer: gguf.GGUFWriter, source: Path, files: Mapping[str, bytes], size: int) -> None:
    tokenizer = json.loads(files[checkpoint.TOKENIZER])
    known = {number: (text, gguf.TokenType.NORMAL) for text, number in tokenizer["model"]["vocab"].items()}
    for added in tokenizer.get("added_tokens", []):
        kind = gguf.TokenType.CONTROL if added["special"] else gguf.TokenType.USER_DEFINED
        known[added["id"]] = (added["content"], kind)
    tokens = [known.get(number, (f"[PAD{number}]", gguf.TokenType.UNUSED)) for number in range(size)]
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre(checkpoint.pre_tokenizer(files))
    writer.add_token_list([text for text, _ in tokens])
    writer.add_token_types([kind for _, kind in tokens])
    special = gguf.SpecialVocab(source, load_merges=True, n_vocab=size)
    # In Transformers a chat gets no tokens but those that its template writes.
    special.add_special_token = {"bos": False, "eos": False}
    ids = special.special_token_ids
    stops = [number for number in checkpoint.stop_tokens(files) if number != ids.get("eos") and number < size]
    ids.update(zip([role for role in ("eos", "eot", "eom") if role not in ids], stops, strict=False))
    special.add_to_gguf(writer, quiet=True)
