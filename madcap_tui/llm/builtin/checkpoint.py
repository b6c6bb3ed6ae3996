"""Read the JSON files of a Transformers checkpoint, and refuse one that would not convert faithfully."""

from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any, TypeVar

from pydantic import AliasChoices, BaseModel, Field, PositiveFloat, PositiveInt, ValidationError

CONFIG, INDEX, WEIGHTS = "config.json", "model.safetensors.index.json", "model.safetensors"
TOKENIZER, TOKENIZER_CONFIG = "tokenizer.json", "tokenizer_config.json"
GENERATION_CONFIG, TEMPLATE = "generation_config.json", "chat_template.jinja"
DESCRIPTIONS = (CONFIG, INDEX, TOKENIZER, TOKENIZER_CONFIG, GENERATION_CONFIG, TEMPLATE)
"""Every file but the weights that a conversion reads."""

BITS = {"Q8_0": 8.5, "Q4_0": 4.5, "F16": 16}
"""The quantisations that a conversion can write, and the bits that each takes for a weight."""
DEFAULT_QUANTISATION = "Q8_0"

# llama.cpp's name for each is its `model_type`.
_CLASSES = {"llama": "LlamaForCausalLM", "granite": "GraniteForCausalLM", "olmo2": "Olmo2ForCausalLM"}
_LLAMA_3_WORDS = (
    r"(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}{1,3}| ?[^\s\p{L}\p{N}]+[\r\n]*"
    r"|\s*[\r\n]+|\s+(?!\S)|\s+"
)
# llama.cpp's name for each way of splitting text, by its steps and by whether whole words skip the merges.
_PRE_TOKENIZERS = {
    (("words as bytes",), False): "gpt-2",
    (("digits", "words as bytes"), False): "smollm",
    ((_LLAMA_3_WORDS, "bytes"), False): "dbrx",
    ((_LLAMA_3_WORDS, "bytes"), True): "llama-bpe",
}

_Document = TypeVar("_Document", bound=BaseModel)


class UnsupportedError(Exception):
    """Its message completes "cannot run this model: "."""


class _Kind(BaseModel):
    model_type: str = "unknown"
    architectures: list[str] | None = None


class Rope(BaseModel):
    rope_type: str = Field("default", validation_alias=AliasChoices("rope_type", "type"))
    rope_theta: PositiveFloat | None = None
    partial_rotary_factor: float = 1
    factor: PositiveFloat = 1
    low_freq_factor: PositiveFloat = 1
    high_freq_factor: PositiveFloat = 4
    original_max_position_embeddings: PositiveInt = 8192


class CheckpointConfig(_Kind):
    """The defaults are those of Transformers."""

    vocab_size: PositiveInt
    hidden_size: PositiveInt
    intermediate_size: PositiveInt
    num_hidden_layers: PositiveInt
    num_attention_heads: PositiveInt
    num_key_value_heads: PositiveInt | None = None
    head_dim: PositiveInt | None = None
    max_position_embeddings: PositiveInt = 2048
    rms_norm_eps: float | None = None
    rope_theta: PositiveFloat = 10_000
    rope_scaling: Rope | None = None
    rope_parameters: Rope | None = None
    partial_rotary_factor: float = 1
    hidden_act: str = "silu"
    attention_bias: bool = False
    mlp_bias: bool = False
    quantization_config: Any = None
    quantization: Any = None
    tie_word_embeddings: bool = False
    attention_multiplier: float = 1
    embedding_multiplier: float = 1
    residual_multiplier: float = 1
    logits_scaling: float = 1

    @property
    def key_value_heads(self) -> int:
        return self.num_key_value_heads or self.num_attention_heads

    @property
    def head_size(self) -> int:
        return self.head_dim or self.hidden_size // self.num_attention_heads

    @property
    def norm_epsilon(self) -> float:
        return self.rms_norm_eps or (1e-5 if self.model_type == "olmo2" else 1e-6)

    @property
    def rope(self) -> Rope:
        return self.rope_scaling or self.rope_parameters or Rope()

    @property
    def rope_base(self) -> float:
        return self.rope.rope_theta or (self.rope_parameters or self.rope).rope_theta or self.rope_theta

    @property
    def parameters(self) -> int:
        attention = 2 * self.head_size * (self.num_attention_heads + self.key_value_heads)
        embeddings = self.vocab_size * (1 if self.tie_word_embeddings else 2)
        return self.hidden_size * (
            embeddings + self.num_hidden_layers * (attention + 3 * self.intermediate_size)
        )


class _Pattern(BaseModel):
    regex: str = Field("", alias="Regex")


class _Step(BaseModel):
    type: str
    pretokenizers: list["_Step"] = []
    normalizers: list["_Step"] = []
    individual_digits: bool = False
    add_prefix_space: bool = False
    use_regex: bool = True
    pattern: _Pattern = _Pattern(Regex="")
    behavior: str = ""
    invert: bool = False

    def flattened(self) -> tuple[str, ...]:
        if self.type == "Sequence":
            return tuple(name for step in self.pretokenizers + self.normalizers for name in step.flattened())
        if self.type == "ByteLevel" and not self.add_prefix_space:
            return ("words as bytes" if self.use_regex else "bytes",)
        if self.type == "Digits" and self.individual_digits:
            return ("digits",)
        if self.type == "Split" and (self.behavior, self.invert) in (("Isolated", False), ("Removed", True)):
            return (self.pattern.regex,)
        return (self.type,)


class _Merging(BaseModel):
    type: str = "BPE"
    byte_fallback: bool = False
    ignore_merges: bool = False


class _Splitting(BaseModel):
    model: _Merging
    normalizer: _Step | None = None
    pre_tokenizer: _Step | None = None


class _Index(BaseModel):
    weight_map: dict[str, str]


class _Chat(BaseModel):
    chat_template: Any = None


class _Generation(BaseModel):
    eos_token_id: int | list[int] | None = None


def descriptions_in(folder: Path) -> dict[str, bytes]:
    return {name: (folder / name).read_bytes() for name in DESCRIPTIONS if (folder / name).exists()}


def read_config(files: Mapping[str, bytes]) -> CheckpointConfig:
    kind = _read(_Kind, CONFIG, files)
    expected = _CLASSES.get(kind.model_type)
    if not expected or expected not in (kind.architectures or [expected]):
        raise UnsupportedError(
            f"its architecture is {(kind.architectures or [kind.model_type])[0]}, "
            "and only Llama, Granite and OLMo 2 are converted from safetensors"
        )
    config = _read(CheckpointConfig, CONFIG, files)
    is_olmo, scaling = config.model_type == "olmo2", config.rope.rope_type
    scalings = ("default", "linear") if is_olmo else ("default", "linear", "llama3")
    own_head_size = config.head_size * config.num_attention_heads != config.hidden_size
    features = {
        "weights that are quantised already": config.quantization_config or config.quantization,
        f"RoPE scaling of the type {scaling}": scaling not in scalings,
        "partial RoPE": {config.partial_rotary_factor, config.rope.partial_rotary_factor} != {1},
        f"the activation {config.hidden_act}": config.hidden_act != "silu",
        "biases": config.attention_bias or config.mlp_bias,
        "a head_dim of its own": is_olmo and own_head_size,
    }
    for feature, present in features.items():
        if present:
            raise UnsupportedError(f"it has {feature}, which the conversion does not cover")
    return config


def pre_tokenizer(files: Mapping[str, bytes]) -> str:
    """llama.cpp's name for the way in which the tokenizer splits text."""
    tokenizer = _read(_Splitting, TOKENIZER, files)
    if tokenizer.model.type != "BPE" or tokenizer.model.byte_fallback:
        raise UnsupportedError("its tokenizer is not byte-level BPE, which is the one kind that is converted")
    steps = tokenizer.pre_tokenizer.flattened() if tokenizer.pre_tokenizer else ()
    name = _PRE_TOKENIZERS.get((steps, tokenizer.model.ignore_merges))
    if not name or (tokenizer.normalizer and tokenizer.normalizer.flattened()):
        raise UnsupportedError("its tokenizer splits text in a way that the conversion does not cover")
    return name


def stop_tokens(files: Mapping[str, bytes]) -> list[int]:
    ids = _read(_Generation, GENERATION_CONFIG if GENERATION_CONFIG in files else CONFIG, files).eos_token_id
    return [ids] if isinstance(ids, int) else ids or []


def shards(files: Mapping[str, bytes], present: Collection[str]) -> list[str]:
    """The names of the safetensors files."""
    sharded = INDEX in files and WEIGHTS not in present
    names = sorted(set(_read(_Index, INDEX, files).weight_map.values())) if sharded else []
    for name in (names := names or [WEIGHTS]):
        if name not in present or not name.endswith(".safetensors"):
            raise UnsupportedError(f"it has no {name}")
    return names


def check(files: Mapping[str, bytes]) -> CheckpointConfig:
    """Everything that can be known without the weights."""
    config = read_config(files)
    pre_tokenizer(files)
    stop_tokens(files)
    if not (_read(_Chat, TOKENIZER_CONFIG, files).chat_template or files.get(TEMPLATE)):
        raise UnsupportedError("it has no chat template, so it is not an instruct model")
    return config


def _read(document: type[_Document], name: str, files: Mapping[str, bytes]) -> _Document:
    if name not in files:
        raise UnsupportedError(f"it has no {name}")
    try:
        return document.model_validate_json(files[name])
    except ValidationError as error:
        fault = error.errors()[0]
        place = "".join(f"{part}: " for part in fault["loc"])
        raise UnsupportedError(f"its {name} cannot be read ({place}{fault['msg']})") from None
