"""What the model in a `local/` seat may be, when it is not one of the catalogue's."""

# os.path answers False for a name that is too long or out of reach, where pathlib raises.
# ruff: noqa: PTH110, PTH112

import os
import re
from dataclasses import dataclass
from pathlib import Path

_PART = r"\w[\w.-]{0,95}"
_TAG = r"\w[\w.+-]{0,199}"
_REPOSITORY = re.compile(rf"({_PART}/{_PART})(?::({_TAG}))?", re.ASCII)
_TAGGED_PATH = re.compile(rf"(.+):({_TAG})", re.ASCII)


@dataclass(frozen=True)
class HubRepository:
    name: str
    quantisation: str | None


def repository_named(model: str) -> HubRepository | None:
    """Read `OWNER/REPO` or `OWNER/REPO:QUANTISATION`."""
    match = _REPOSITORY.fullmatch(model)
    return HubRepository(match[1], match[2]) if match else None


def path_named(model: str) -> tuple[Path, str | None]:
    """A file or folder, and the quantisation that is named after a folder."""
    if (match := _TAGGED_PATH.fullmatch(model)) and os.path.isdir(match[1]) and not os.path.exists(model):
        return Path(match[1]), match[2]
    return Path(model), None
