"""Work out what a model needs before it can run, and refuse one that never could. No weights are fetched."""

import asyncio
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from madcap_tui.core.domain import short_name
from madcap_tui.core.errors import UsageError
from madcap_tui.core.text import one_line
from madcap_tui.llm.builtin import checkpoint, child, gguf_files
from madcap_tui.llm.builtin.catalog import MODELS, File, Model, catalogued
from madcap_tui.llm.builtin.checkpoint import BITS, DEFAULT_QUANTISATION, UnsupportedError
from madcap_tui.llm.builtin.hub import Hub, Summary
from madcap_tui.llm.builtin.library import Library
from madcap_tui.llm.builtin.names import HubRepository, path_named, repository_named

_OTHER_MODELS = "Name a GGUF repository or file of a chat model instead."
_NOT_FOR_CHAT = re.compile(r"to-(image|video|audio|speech|3d)|classification|extraction|similarity|ranking")


@dataclass(frozen=True)
class Conversion:
    quantisation: str
    parameters: int

    @property
    def size_bytes(self) -> int:
        return int(self.parameters * BITS[self.quantisation] / 8)


@dataclass(frozen=True)
class FetchPlan:
    name: str
    target: Path
    """The GGUF file to make, or the first part of a split one."""
    source: Model | Path
    """What to download, or the user's folder of safetensors."""
    conversion: Conversion | None = None
    pointer: Path | None = None

    @property
    def workspace(self) -> Path:
        return self.target.with_suffix(".download")

    @property
    def files(self) -> tuple[File, ...]:
        """Those still to download. Another name for the model may have fetched them."""
        return () if isinstance(self.source, Path) or self.target.exists() else self.source.files

    @property
    def download_bytes(self) -> int:
        return sum(file.size_bytes for file in self.files)


async def plan_for(model: str, library: Library, hub: Callable[[], Hub]) -> FetchPlan:
    if name := catalogued(model):
        source = MODELS[name]
        # The catalogue's safetensors have two bytes for each weight.
        conversion = Conversion(DEFAULT_QUANTISATION, source.download_bytes // 2)
        return FetchPlan(
            name, library.of_catalogue(name), source, conversion if source.needs_conversion else None
        )
    with _refusing(model):
        if repository := repository_named(model):
            return await _plan_repository(repository, library, hub())
        return await asyncio.to_thread(_plan_folder, *path_named(model), library)


@contextmanager
def _refusing(model: str) -> Iterator[None]:
    try:
        yield
    except UnsupportedError as error:
        raise UsageError(
            f"The built-in engine cannot run {model}: {one_line(str(error))}. {_OTHER_MODELS}"
        ) from None
    except OSError as error:
        raise UsageError(f"Cannot read {error.filename}: {error.strerror}. Check its permissions.") from None


def _plan_folder(folder: Path, quantisation: str | None, library: Library) -> FetchPlan:
    present = [path.name for path in folder.iterdir()]
    _require_safetensors(present)
    descriptions = checkpoint.descriptions_in(folder)
    conversion = _conversion(checkpoint.check(descriptions), quantisation)
    checkpoint.shards(descriptions, present)
    return FetchPlan(short_name(str(folder)), library.of_checkpoint(folder, quantisation), folder, conversion)


async def _plan_repository(repository: HubRepository, library: Library, hub: Hub) -> FetchPlan:
    summary = await hub.summary(repository.name)
    files = await hub.files(repository.name, summary.revision)
    name, conversion = short_name(repository.name), None
    if paths := gguf_files.choose(files, repository.quantisation, repository.name):
        await _check_gguf(summary)
        file_name = files[paths[0]].name
        name = file_name.removesuffix(".gguf")
        if summary.gated:
            # Anyone may list a gated repository's files.
            async with hub.open(repository.name, summary.revision, files[paths[0]]):
                pass
    else:
        _require_safetensors(files)
        descriptions = {}
        for path in filter(files.__contains__, checkpoint.DESCRIPTIONS):
            descriptions[path] = await hub.read(repository.name, summary.revision, files[path])
            checkpoint.read_config(descriptions)
        conversion = _conversion(checkpoint.check(descriptions), repository.quantisation)
        paths = [*descriptions, *checkpoint.shards(descriptions, [path for path in files if "/" not in path])]
        file_name = f"{name.lower()}-{conversion.quantisation}.gguf"
    source = Model(repository.name, summary.revision, tuple(files[path] for path in paths))
    target = library.of_repository(repository, file_name)
    return FetchPlan(name, target, source, conversion, library.pointer(repository))


async def _check_gguf(summary: Summary) -> None:
    if summary.task and _NOT_FOR_CHAT.search(summary.task):
        raise UnsupportedError(f"it is a model for {summary.task}")
    architecture = summary.gguf and summary.gguf.architecture
    if architecture and not await child.run(
        {"work": "knows", "architecture": architecture},
        failure="The built-in engine could not start",
        remedy="Install it again.",
    ):
        raise UnsupportedError(f"its architecture is {architecture}, which this xllamacpp does not know")


def _require_safetensors(paths: Iterable[str]) -> None:
    if not any(path.endswith(".safetensors") for path in paths):
        raise UnsupportedError("it holds neither GGUF files nor safetensors")


def _conversion(config: checkpoint.CheckpointConfig, wanted: str | None) -> Conversion:
    if (quantisation := (wanted or DEFAULT_QUANTISATION).upper()) not in BITS:
        raise UsageError(f"Safetensors cannot be converted to {wanted}. Name one of {', '.join(BITS)}.")
    return Conversion(quantisation, config.parameters)
