"""The models folder: where the weights of each model lie, or will. Nothing here uses the network."""

import hashlib
import os
from dataclasses import dataclass
from pathlib import Path

from madcap_tui.core.errors import UsageError
from madcap_tui.llm.builtin import gguf_files
from madcap_tui.llm.builtin.catalog import MODELS, Tier, catalogued, checked_gguf
from madcap_tui.llm.builtin.names import HubRepository, path_named, repository_named


@dataclass(frozen=True)
class Library:
    folder: Path

    def weights(self, model: str) -> Path | None:
        """The GGUF file to load. None if it has yet to be downloaded or converted."""
        try:
            path = self._expected(model)
            return path if path and path.is_file() else None
        except OSError as error:
            raise UsageError(
                f"Cannot read {error.filename}: {error.strerror}. Check its permissions."
            ) from None

    def bytes_to_download(self, tier: Tier) -> int:
        return sum(
            MODELS[name].download_bytes for name in tier.models if not self.of_catalogue(name).exists()
        )

    def of_catalogue(self, name: str) -> Path:
        return self.folder / f"{name}.gguf"

    def of_repository(self, repository: HubRepository, file_name: str) -> Path:
        # The hub's names ignore case.
        return self.folder / "hub" / repository.name.lower() / file_name

    def pointer(self, repository: HubRepository) -> Path:
        """A file that holds the name of the chosen weights, so that the hub need not be asked again."""
        return self.of_repository(repository, f"{(repository.quantisation or 'default').lower()}.txt")

    def of_checkpoint(self, source: Path, quantisation: str | None) -> Path:
        """The conversion of a folder. Its name changes when the folder's files do."""
        files = sorted(
            path for path in source.iterdir() if path.suffix in (".safetensors", ".json", ".jinja")
        )
        state = [(path.name, path.stat().st_size, path.stat().st_mtime_ns) for path in files]
        place = _digest((str(source.resolve()), (quantisation or "").upper()))
        return self.folder / "converted" / f"{source.name[:40]}-{place}" / f"{_digest(state)}.gguf"

    def _expected(self, model: str) -> Path | None:
        if name := catalogued(model):
            return self.of_catalogue(name)
        if repository := repository_named(model):
            if not (pointer := self.pointer(repository)).exists():
                return None
            return self.of_repository(repository, pointer.read_text("utf-8", "replace").strip())
        path, quantisation = path_named(model)
        if not os.path.isdir(path):  # noqa: PTH112
            return checked_gguf(path)
        found = (*path.glob("[!.]*"), *path.glob("[!.]*/[!.]*.gguf"))
        names = (each.relative_to(path).as_posix() for each in found)
        if parts := gguf_files.choose(names, quantisation, str(path)):
            return checked_gguf(path / parts[0])
        return self.of_checkpoint(path, quantisation)


def _digest(value: object) -> str:
    return hashlib.sha256(ascii(value).encode()).hexdigest()[:12]
