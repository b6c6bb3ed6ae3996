"""profile.toml. Every change reads the file afresh under a lock, so no other writer's edit is lost."""

import json
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pydantic import ValidationError

from madcap_tui.domain import Record
from madcap_tui.errors import MadcapError, UsageError
from madcap_tui.profile import Notes, ProfileNote
from madcap_tui.rules.profile import note_id, without_runs
from madcap_tui.settings import Section
from madcap_tui.store.home import read_text, replace_text, writing
from madcap_tui.store.toml_file import checked, read_toml

if TYPE_CHECKING:
    from tomlkit.items import Table

VERSION = 1
UNDO_STEPS = 100
_HEADER = """\
# What MADCAP knows of each answering model's weaknesses. Edit it freely.
# A new [[notes]] table needs only `model` and `text`.
"""

Change = Callable[[Notes], Notes]


class _ProfileFile(Section):
    version: int = VERSION
    notes: tuple[ProfileNote, ...] = ()


class _Step(Record):
    """The notes that one of the user's changes touched."""

    what: str
    before: Notes
    after: Notes


class _Steps(Record):
    steps: tuple[_Step, ...] = ()


class ProfileStore:
    def __init__(self, folder: Path) -> None:
        self.path = folder / "profile.toml"
        self._undo_path = folder / "profile-undo.json"

    def read(self) -> Notes:
        return read_notes(self.path) if self.path.exists() else []

    def change(self, change: Change, undo_as: str | None = None) -> Notes:
        with self._locked():
            before = self.read()
            after = self._save(before, change(before))
            if undo_as and after != before:
                touched = (
                    [note for note in before if note not in after],
                    [note for note in after if note not in before],
                )
                self._save_steps([*self._steps(), _Step(what=undo_as, before=touched[0], after=touched[1])])
        return after

    def undo(self) -> str:
        """Take back the user's last change, and say what it was."""
        from madcap_tui.rules import curation

        with self._locked():
            if not (steps := self._steps()):
                raise UsageError("There is no change to undo.")
            last, notes = steps.pop(), self.read()
            self._save(notes, curation.undo(notes, last.before, last.after))
            self._save_steps(steps)
        return last.what

    def forget(self, runs: Collection[str]) -> None:
        """Remove what these runs added, also from what an undo could bring back."""
        if not self.path.exists():
            return
        self.change(lambda notes: without_runs(notes, runs))
        with self._locked():
            self._save_steps(
                [
                    _Step(
                        what=step.what,
                        before=without_runs(step.before, runs),
                        after=without_runs(step.after, runs),
                    )
                    for step in self._steps()
                ]
            )

    @contextmanager
    def _locked(self) -> Iterator[None]:
        from filelock import FileLock, Timeout

        with writing(self.path):
            try:
                with FileLock(self.path.with_suffix(".lock"), timeout=20, mode=0o600):
                    yield
            except Timeout:
                raise MadcapError(f"Another process keeps {self.path} locked. Try again.") from None

    def _save(self, before: Notes, after: Notes) -> Notes:
        if after != before:
            text = read_text(self.path) if self.path.exists() else ""
            replace_text(self.path, written(after, text, [note.id for note in before]))
        return after

    def _steps(self) -> list[_Step]:
        try:
            return list(
                _Steps.model_validate_json(read_text(self._undo_path)).steps
                if self._undo_path.exists()
                else ()
            )
        except ValidationError:
            raise UsageError(
                f"{self._undo_path} is damaged. Delete it: it holds only the steps to undo."
            ) from None

    def _save_steps(self, steps: list[_Step]) -> None:
        replace_text(self._undo_path, _Steps(steps=tuple(steps[-UNDO_STEPS:])).model_dump_json())


def read_notes(path: Path) -> Notes:
    data = read_toml(path)
    if isinstance(version := data.get("version"), int) and version > VERSION:
        raise UsageError(
            f"{path} was written by a newer MADCAP (format {version}). Upgrade MADCAP to use it."
        )
    _give_ids(data.get("notes"))
    return list(checked(_ProfileFile, data, path).notes)


def _give_ids(tables: Any) -> None:
    """A note written or copied by hand has no id of its own yet."""
    taken: set[str] = set()
    for table in tables if isinstance(tables, list) else ():
        if isinstance(table, dict):
            given = str(table.get("id") or "")
            fresh = given and given not in taken
            table["id"] = given if fresh else note_id(str(table.get("model")), str(table.get("text")), taken)
            taken.add(table["id"])


def written(notes: Notes, old_text: str = "", old_ids: Collection[str] = ()) -> str:
    """The notes as TOML, keeping the comments and layout of `old_text`, whose notes have `old_ids`."""
    import tomlkit
    from tomlkit.items import AoT

    document = tomlkit.parse(old_text or _HEADER)
    document.setdefault("version", VERSION)
    if not isinstance(document.get("notes"), AoT):
        document.pop("notes", None)
        document["notes"], old_ids = tomlkit.aot(), ()
    tables = document["notes"]
    assert isinstance(tables, AoT)
    by_id = dict(zip(old_ids, tables, strict=False))
    kept = {note.id for note in notes}
    for index, old_id in reversed(list(enumerate(by_id))):
        if old_id not in kept:
            del tables[index]
    for note in notes:
        if note.id not in by_id:
            tables.append(tomlkit.table())
        _fill(by_id.get(note.id, tables[-1]), note)
    return tomlkit.dumps(document)


def _fill(table: "Table", note: ProfileNote) -> None:
    import tomlkit

    for name, value in note.model_dump().items():
        if value in (None, ()):
            table.pop(name, None)
        elif name == "evidence":
            rows = (
                f"{{run = {json.dumps(each.run)}, objections = {list(each.objections)}}}"
                for each in note.evidence
            )
            table[name] = tomlkit.array(f"[{', '.join(rows)}]").multiline(True)
        elif table.get(name) != value:
            table[name] = value
