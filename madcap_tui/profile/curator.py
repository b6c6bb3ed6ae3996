"""The user's changes to the profile, each one a step that can be undone."""

from datetime import date
from pathlib import Path

from madcap_tui.core.errors import UsageError
from madcap_tui.core.text import counted, one_line
from madcap_tui.profile import curation
from madcap_tui.profile.file import read_notes, written
from madcap_tui.profile.note import MAX_COUNT, NoteMark, Notes, ProfileNote
from madcap_tui.profile.rules import about, same_words
from madcap_tui.profile.store import ProfileStore
from madcap_tui.store.home import replace_text


class Curator:
    def __init__(self, store: ProfileStore) -> None:
        self._store = store

    def notes(self, model: str | None = None) -> Notes:
        return about(self._store.read(), model) if model else self._store.read()

    def add(self, model: str, text: str, count: int | None = None) -> ProfileNote:
        _check_count(count)
        model = _seat(model)
        notes = self._store.change(
            lambda notes: curation.add(notes, model, text, date.today(), count), "add a note"
        )
        note = same_words(notes, model, one_line(text))
        assert note
        return note

    def edit(self, note_id: str, text: str | None = None, count: int | None = None) -> None:
        def change(notes: Notes) -> Notes:
            notes = notes if text is None else curation.reword(notes, note_id, text)
            return notes if count is None else curation.set_count(notes, note_id, count)

        _check_count(count)
        self._store.change(change, "edit a note")

    def mark(self, note_id: str, mark: NoteMark, *, on: bool) -> None:
        what = f"{'' if on else 'un'}{'pin' if mark == 'pinned' else 'mute'} a note"
        self._store.change(lambda notes: curation.set_mark(notes, note_id, mark, on=on), what)

    def merge(self, note_id: str, into_id: str) -> None:
        self._store.change(lambda notes: curation.merge(notes, note_id, into_id), "merge two notes")

    def remove(self, note_id: str) -> None:
        self._store.change(lambda notes: curation.remove(notes, note_id), "delete a note")

    def copy(self, model: str, successor: str) -> None:
        self._store.change(
            lambda notes: curation.copy(notes, model, _seat(successor), date.today()), "copy notes"
        )

    def undo(self) -> str:
        return self._store.undo()

    def exported(self, model: str | None = None) -> str:
        """Without the evidence, which points into this history."""
        return written([note.model_copy(update={"evidence": ()}) for note in self.notes(model)])

    def export_to(self, path: Path, model: str | None = None) -> None:
        if path.resolve() == self._store.path.resolve():
            raise UsageError(f"{path} is the profile itself. Export to another file.")
        replace_text(path, self.exported(model))

    def import_from(self, path: Path, model: str | None = None) -> str:
        notes = read_notes(path)
        target = _seat(model) if model else None
        self._store.change(lambda known: curation.adopt(known, notes, date.today(), target), "import notes")
        return f"Imported {counted(len(notes), 'note')}."


def _check_count(count: int | None) -> None:
    if count and count > MAX_COUNT:
        raise UsageError(f"A count is at most {MAX_COUNT:,}. To have a note always sent, pin it.")


def _seat(model: str) -> str:
    provider, _, name = one_line(model).partition("/")
    if not (provider and name):
        raise UsageError(f"Name the model as provider/model, such as ollama/qwen3:8b, not `{model}`.")
    return one_line(model)
