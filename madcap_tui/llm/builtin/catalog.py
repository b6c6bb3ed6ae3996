"""The models that the built-in engine can fetch, and the casts made of them."""

import os
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

from madcap_tui.core.domain import Cast
from madcap_tui.core.errors import UsageError
from madcap_tui.llm.providers import BUILTIN, Provider


@dataclass(frozen=True)
class File:
    name: str
    size_bytes: int
    sha256: str


@dataclass(frozen=True)
class Model:
    repository: str
    revision: str
    files: tuple[File, ...]
    """One GGUF file, or safetensors to convert."""
    weak: bool = False
    max_tokens: int = 2048

    @property
    def download_bytes(self) -> int:
        return sum(file.size_bytes for file in self.files)

    @property
    def needs_conversion(self) -> bool:
        return not self.files[0].name.endswith(".gguf")


def _gguf(repository: str, revision: str, name: str, size_bytes: int, sha256: str) -> Model:
    return Model(repository, revision, (File(name, size_bytes, sha256),))


MODELS = {
    "smollm2-360m": Model(
        "HuggingFaceTB/SmolLM2-360M-Instruct",
        "a10cc1512eabd3dde888204e902eca88bddb4951",
        (
            File("config.json", 846, "224f72354f10d617a359cc82ad15a3c96e866b9b2ffadb81997eeea9e88e22ee"),
            File(
                "tokenizer_config.json",
                3764,
                "4ec77d44f62efeb38d7e044a1db318f6a939438425312dfa333b8382dbad98df",
            ),
            File(
                "tokenizer.json",
                2_104_556,
                "9ca9acddb6525a194ec8ac7a87f24fbba7232a9a15ffa1af0c1224fcd888e47c",
            ),
            File(
                "model.safetensors",
                723_674_912,
                "e6bffe7435d7ddc10fd3b9a9efd429dafbacb1cb17015fb5562664e7532bf86e",
            ),
        ),
        weak=True,
        max_tokens=512,
    ),
    "qwen3-4b": _gguf(
        "Qwen/Qwen3-4B-GGUF",
        "bc640142c66e1fdd12af0bd68f40445458f3869b",
        "Qwen3-4B-Q4_K_M.gguf",
        2_497_280_256,
        "7485fe6f11af29433bc51cab58009521f205840f5b4ae3a32fa7f92e8534fdf5",
    ),
    "gemma-4-e2b": _gguf(
        "ggml-org/gemma-4-E2B-it-GGUF",
        "b4243c156154b6dca9324415f8c7ccc098b4aed1",
        "gemma-4-E2B-it-Q4_0.gguf",
        2_841_481_184,
        "8e30dff3ac4c8434c49a7036fa15564bdbb6044e42bf04550bf1a096ad7e6a52",
    ),
    "granite-4.0-micro": _gguf(
        "ibm-granite/granite-4.0-micro-GGUF",
        "ec48475f0c811d812fbfb61975717a9c36eeb652",
        "granite-4.0-micro-Q4_K_M.gguf",
        2_099_502_528,
        "97c417dcc0534b0737c74016fb2af083cb17c3b51eaac621192d23961b7024eb",
    ),
}


@dataclass(frozen=True)
class Tier:
    summary: str
    answerer: str
    critic: str
    judge: str

    @property
    def models(self) -> set[str]:
        return {self.answerer, self.critic, self.judge}


TIERS = {
    "tiny": Tier(
        "SmolLM2 360M in every seat: runs anywhere, and its answers are weak",
        answerer="smollm2-360m",
        critic="smollm2-360m",
        judge="smollm2-360m",
    ),
    "standard": Tier(
        "Gemma 4, Granite 4 and Qwen3: three small models of different families",
        answerer="gemma-4-e2b",
        critic="granite-4.0-micro",
        judge="qwen3-4b",
    ),
}


def local_cast(choice: str) -> Cast:
    """The cast of a tier, or of one GGUF file in every seat."""
    if tier := TIERS.get(choice):
        models = [tier.answerer, tier.critic, tier.judge]
    else:
        # Path.expanduser raises for an unknown user, where this leaves the name to be reported as unreadable.
        path = Path(os.path.expanduser(choice))  # noqa: PTH111
        models = [str(checked_gguf(path.absolute()))] * 3
    answerer, critic, judge = (f"{BUILTIN}/{model}" for model in models)
    return Cast(answerer=answerer, critics=(critic,), judge=judge)


def checked_gguf(path: Path) -> Path:
    remedy = f"The built-in engine runs {', '.join(TIERS)} or the path of a GGUF file."
    try:
        with path.open("rb") as file:
            magic = file.read(4)
    except OSError as error:
        raise UsageError(f"Cannot read {path}: {error.strerror}. {remedy}") from None
    if magic != b"GGUF":
        raise UsageError(f"{path} is not a GGUF file. {remedy}")
    return path


def can_run(model: str) -> bool:
    return model in MODELS or Path(model).is_absolute()


def is_weak(seat: str) -> bool:
    return any(model.weak and seat == f"{BUILTIN}/{name}" for name, model in MODELS.items())


def engine_installed() -> bool:
    return all(map(find_spec, ("xllamacpp", "gguf", "numpy")))


def provider_for(name: str) -> Provider:
    """The engine's row of the providers' table. Its address and key are known once it runs."""
    if not can_run(name):
        raise UsageError(
            f"The built-in engine has no model {name!r}. "
            f"Choose from {', '.join(MODELS)}, or give the absolute path of a GGUF file."
        )
    model = MODELS.get(name)
    return Provider(
        name=BUILTIN,
        backend="builtin",
        self_hosted=True,
        listing="none",
        concurrency=1,
        context_tokens=8192,
        network_fault="The built-in engine stopped: {detail}. It may be short of memory.",
        max_tokens=model.max_tokens if model else Model.max_tokens,
        # On a processor, thinking takes minutes and most of the output cap.
        extra_body={"chat_template_kwargs": {"enable_thinking": False}},
    )
