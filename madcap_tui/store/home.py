"""Where MADCAP's files live, and how they are written."""

import os
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import platformdirs

from madcap_tui.errors import MadcapError, UsageError

MAX_FILE_BYTES = 5_000_000


@dataclass(frozen=True)
class Home:
    config: Path
    """What the user writes: config.toml, themes and personas."""
    data: Path
    models: Path

    @classmethod
    def locate(cls, environ: Mapping[str, str]) -> Self:
        if folder := environ.get("MADCAP_HOME"):
            home = user_path(folder)
            config, data, models = home, home, home / "models"
        else:
            dirs = platformdirs.PlatformDirs("madcap", appauthor=False)
            config, data, models = dirs.user_config_path, dirs.user_data_path, dirs.user_cache_path / "models"
        return cls(config, data, user_path(environ.get("MADCAP_MODELS") or str(models)))


def user_path(typed: str) -> Path:
    """A path as someone typed it. Unlike Path.expanduser, this leaves an unknown `~name` alone."""
    path = Path(os.path.expanduser(typed))  # noqa: PTH111
    try:
        path.exists()
    except (OSError, ValueError):
        raise UsageError(
            f"`{typed[:80]}` cannot be used as a path. Check its length and permissions."
        ) from None
    return path


def read_text(path: Path, most_bytes: int = MAX_FILE_BYTES) -> str:
    try:
        if path.stat().st_size > most_bytes:
            raise UsageError(f"{path} is larger than the limit of {most_bytes // 1_000_000} MB.")
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise UsageError(f"{path} is not UTF-8 text. Save it with the encoding UTF-8.") from None
    except OSError as error:
        raise UsageError(f"Cannot read {path}: {error.strerror}.") from None


@contextmanager
def writing(path: Path) -> Iterator[None]:
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        yield
    except OSError as error:
        raise MadcapError(
            f"Cannot write {path}: {error.strerror}. Check the folder's permissions and the free space."
        ) from None


def replace_text(path: Path, text: str) -> None:
    """Readers see the old file or the new one, never part of either. Only the owner can read it."""
    target = path.resolve()
    with writing(target), tempfile.TemporaryDirectory(dir=target.parent, prefix=".saving-") as folder:
        draft = Path(folder) / target.name
        draft.touch(mode=0o600)
        with draft.open("w", encoding="utf-8", newline="") as file:
            file.write(text)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
