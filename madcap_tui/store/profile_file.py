"""The text of profile.toml and of an export: notes read from it, and written into it around its comments."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from madcap_tui.errors import UsageError
from madcap_tui.profile import Notes, ProfileNote
from madcap_tui.rules.profile import note_id
from madcap_tui.settings import Section
from madcap_tui.store.home import read_text
from madcap_tui.store.toml_file import checked, parsed, refuse_newer

if TYPE_CHECKING:
    from tomlkit.items import AoT, Table

VERSION = 1
MAX_NOTES = 2_000
_HEADER = """\
# What MADCAP knows of each answering model's weaknesses. Edit it freely.
# A new [[notes]] table needs only `model` and `text`.
"""


class _ProfileFile(Section):
    version: Literal[1] = 1
    """A file written by hand may have none, and is then of the first format."""
    notes: tuple[ProfileNote, ...] = ()


def read_notes(path: Path) -> Notes:
    return notes_in(read_text(path), path)


def notes_in(text: str, path: Path) -> Notes:
    if not text:
        # An editor leaves it so in mid-save, and for good on a full disk.
        raise UsageError(f"{path} is empty. Restore a copy, or delete it to start with no notes.")
    data = parsed(text, path)
    refuse_newer(data, VERSION, path)
    if isinstance(tables := data.get("notes"), list):
        if len(tables) > MAX_NOTES:
            raise UsageError(f"{path} holds more than {MAX_NOTES:,} notes, which is the limit. Delete some.")
        _give_ids(tables)
    return list(checked(_ProfileFile, data, path).notes)


def _give_ids(tables: list[Any]) -> None:
    """A note written or copied by hand has no id of its own yet."""
    taken: set[str] = set()
    for table in tables:
        if isinstance(table, dict):
            given, model, text = (str(table.get(name) or "") for name in ("id", "model", "text"))
            table["id"] = given or note_id(model, text, ())
            if table["id"] in taken:
                table["id"] = note_id(model, f"{text} {len(taken)}", taken)
            taken.add(table["id"])


def written(notes: Notes, old_text: str = "", old_notes: Notes | None = None) -> str:
    """The notes as TOML, keeping the comments and layout of `old_text`, which holds `old_notes`."""
    import tomlkit
    from tomlkit.items import AoT

    if len(notes) > MAX_NOTES:
        raise UsageError(f"A profile holds at most {MAX_NOTES:,} notes. Delete some first.")
    document = tomlkit.parse(old_text or _HEADER)
    document.setdefault("version", VERSION)
    if not isinstance(document.get("notes"), AoT):
        document.pop("notes", None)
        document["notes"], old_notes = tomlkit.aot(), None
    tables = document["notes"]
    assert isinstance(tables, AoT)
    by_id = {note.id: table for note, table in zip(old_notes or (), tables, strict=False)}
    kept = {note.id for note in notes}
    for index, old_id in reversed(list(enumerate(by_id))):
        if old_id not in kept:
            _remove(tables, index)
    for note in notes:
        if note.id not in by_id:
            tables.append(tomlkit.table())
        _fill(by_id.get(note.id, tables[-1]), note)
    return tomlkit.dumps(document)


def _remove(tables: "AoT", index: int) -> None:
    """The comments above a table's heading belong, for tomlkit, to the end of the table before."""
    from tomlkit.items import Comment

    if index + 1 < len(tables):
        above = ""
        for _, item in reversed(tables[index].value.body):
            if not isinstance(item, Comment):
                break
            above = item.as_string() + above
        tables[index + 1].trivia.indent = above + tables[index + 1].trivia.indent
    del tables[index]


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
