"""The models that the built-in engine knows by name, and the casts made of them."""

import os
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

from madcap_tui.core.domain import Cast
from madcap_tui.core.errors import UsageError
from madcap_tui.llm.builtin.names import path_named, repository_named
from madcap_tui.llm.providers import BUILTIN, Provider


@dataclass(frozen=True)
class File:
    path: str
    size_bytes: int
    digest: str
    """The SHA-256 of its content, or its id in git."""
    in_git: bool = False

    @property
    def name(self) -> str:
        return self.path.rpartition("/")[2]


@dataclass(frozen=True)
class Model:
    repository: str
    revision: str
    files: tuple[File, ...]
    """The parts of a GGUF file, or a checkpoint to convert."""
    weak: bool = False
    max_tokens: int = 2048
    temperature: float | None = None
    """None leaves it to the file, or else to llama.cpp."""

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
        # At llama.cpp's 0.8 it often garbles the question, or echoes its prompt.
        temperature=0.3,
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


ALTERNATIVES = (
    "In place of `--local standard` you can use `--local tiny`, `--local` with a GGUF file or a model's "
    "folder, or three other families (11.5 GB to download): "
    "--answerer local/ibm-granite/granite-3.3-2b-instruct "
    "--critic local/allenai/OLMo-2-0425-1B-Instruct --judge local/HuggingFaceTB/SmolLM2-1.7B-Instruct"
)


def local_cast(choice: str) -> Cast:
    """The cast of a tier, or of one file, folder or repository in every seat."""
    models = [tier.answerer, tier.critic, tier.judge] if (tier := TIERS.get(choice)) else [_model(choice)] * 3
    answerer, critic, judge = (f"{BUILTIN}/{model}" for model in models)
    return Cast(answerer=answerer, critics=(critic,), judge=judge)


def _model(choice: str) -> str:
    # Path.expanduser raises for an unknown user, where this leaves the name to be reported as unreadable.
    path = Path(os.path.expanduser(choice)).absolute()  # noqa: PTH111
    if choice and os.path.isdir(path_named(str(path))[0]):  # noqa: PTH112
        return os.path.normpath(path)
    repository = repository_named(choice)
    if repository and not repository.name.endswith(".gguf") and not os.path.exists(path):  # noqa: PTH110
        return choice
    return str(checked_gguf(path))


def checked_gguf(path: Path) -> Path:
    remedy = f"The built-in engine runs {', '.join(TIERS)}, OWNER/REPO, a model's folder or a GGUF file."
    try:
        with path.open("rb") as file:
            magic = file.read(4)
    except OSError as error:
        raise UsageError(f"Cannot read {path}: {error.strerror}. {remedy}") from None
    if magic != b"GGUF":
        raise UsageError(f"{path} is not a GGUF file. {remedy}")
    return path


def catalogued(model: str) -> str | None:
    """The catalogue's name for a model that is given by that name, or by its repository."""
    if model in MODELS:
        return model
    return next((name for name, each in MODELS.items() if each.repository.lower() == model.lower()), None)


def is_reserved(model: str) -> bool:
    """Whether the name is the engine's even where the user has a server called `local`."""
    return model in MODELS or Path(model).is_absolute()


def is_weak(seat: str) -> bool:
    provider, _, model = seat.partition("/")
    name = catalogued(model)
    return provider == BUILTIN and name is not None and MODELS[name].weak


def engine_installed() -> bool:
    return all(map(find_spec, ("xllamacpp", "gguf", "numpy")))


def provider_for(name: str) -> Provider:
    """The engine's row of the providers' table. Its address and key are known once it runs."""
    if not (is_reserved(name) or repository_named(name)):
        raise UsageError(
            f"The built-in engine has no model {name!r}. "
            f"Choose from {', '.join(MODELS)}, name a Hugging Face repository as local/OWNER/REPO, "
            "or give the absolute path of a folder or a GGUF file, as in local//home/me/model."
        )
    model = MODELS.get(catalogued(name) or "")
    sampling = {"temperature": model.temperature} if model and model.temperature else {}
    return Provider(
        name=BUILTIN,
        backend="builtin",
        self_hosted=True,
        listing="none",
        concurrency=1,
        context_tokens=8192,
        thinking_cap=None,
        network_fault="The built-in engine stopped: {detail}. It may be short of memory.",
        max_tokens=model.max_tokens if model else Model.max_tokens,
        # On a processor, thinking takes minutes and most of the output cap.
        extra_body={"chat_template_kwargs": {"enable_thinking": False}, **sampling},
    )
