"""Keeps the findings that the user dismissed in one repository."""

import hashlib
import os
from contextlib import suppress
from pathlib import Path

from pydantic import ValidationError

from madcap_tui.core.errors import MadcapError
from madcap_tui.core.panels import Dismissal
from madcap_tui.store.files import replace_text, writing


class Dismissals:
    """Each is a file of its own, so processes need no lock and cannot lose one."""

    def __init__(self, data: Path, repository: str) -> None:
        self._folder = data / "dismissed" / _name_for(repository)

    def read(self) -> tuple[Dismissal, ...]:
        """A damaged one is skipped, so its finding stands again."""
        found = []
        try:
            for path in sorted(self._folder.iterdir()):
                with suppress(ValidationError, FileNotFoundError):
                    if path.suffix == ".json":
                        found.append(Dismissal.model_validate_json(path.read_bytes()))
        except (FileNotFoundError, NotADirectoryError):
            return ()
        except OSError as error:
            raise MadcapError(
                f"Cannot read {self._folder}: {error.strerror}. Check its permissions."
            ) from None
        return tuple(found)

    def add(self, dismissal: Dismissal) -> None:
        with writing(self._folder):
            replace_text(self._file_of(dismissal), dismissal.model_dump_json())

    def remove(self, dismissal: Dismissal) -> None:
        with writing(self._folder):
            self._file_of(dismissal).unlink(missing_ok=True)

    def _file_of(self, dismissal: Dismissal) -> Path:
        return self._folder / f"{_name_for(ascii(dismissal.model_dump()))}.json"


def _name_for(text: str) -> str:
    return hashlib.sha256(os.fsencode(text)).hexdigest()[:16]
