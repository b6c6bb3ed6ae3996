"""What the user can do to the profile. Each function takes the notes as they stand on disk."""

from datetime import date

from madcap_tui.core.errors import UsageError
from madcap_tui.core.text import one_line
from madcap_tui.profile import rules as profile
from madcap_tui.profile.note import MAX_NOTE_LENGTH, NoteMark, Notes, ProfileNote


def find(notes: Notes, note_id: str) -> ProfileNote:
    for note in notes:
        if note.id == note_id:
            return note
    raise UsageError(f"There is no note {note_id}. `madcap profile list` shows the ids.")


def add(notes: Notes, model: str, text: str, today: date, count: int | None = None) -> Notes:
    """The user's word needs no second sighting, so their note surfaces at once."""
    text = _checked(text)
    if twin := profile.same_words(notes, model, text):
        notes = profile.changed(notes, twin, author="user", last_seen=today)
        return set_count(notes, twin.id, twin.count + 1 if count is None else count)
    notes = profile.added(notes, today, model=model, text=text)
    return notes if count is None else set_count(notes, notes[-1].id, count)


def reword(notes: Notes, note_id: str, text: str) -> Notes:
    note = find(notes, note_id)
    return profile.changed(notes, note, text=_checked(text), author="user")


def set_count(notes: Notes, note_id: str, count: int) -> Notes:
    if count < 1:
        raise UsageError("A count is 1 or more. To stop sending a note, mute or delete it.")
    return profile.changed(notes, find(notes, note_id), count=count, quiet_debates=0)


def set_mark(notes: Notes, note_id: str, mark: NoteMark, *, on: bool) -> Notes:
    note = find(notes, note_id)
    return profile.changed(notes, note, mark=mark if on else None) if on or note.mark == mark else notes


def remove(notes: Notes, note_id: str) -> Notes:
    gone = find(notes, note_id)
    return [note for note in notes if note is not gone]


def merge(notes: Notes, note_id: str, into_id: str) -> Notes:
    gone, kept = find(notes, note_id), find(notes, into_id)
    if gone is kept or gone.model != kept.model:
        raise UsageError("Merge two different notes on the same model.")
    return profile.changed(
        remove(notes, note_id),
        kept,
        count=kept.count + gone.count,
        local_only=kept.local_only or gone.local_only,
        evidence=(*kept.evidence, *gone.evidence),
        last_seen=max(filter(None, (kept.last_seen, gone.last_seen)), default=None),
        quiet_debates=min(kept.quiet_debates, gone.quiet_debates),
        author="user" if gone.author == "user" else kept.author,
    )


def adopt(notes: Notes, incoming: Notes, today: date, model: str | None = None) -> Notes:
    """Take in notes from a file or another model. Doing so twice changes nothing."""
    for note in incoming:
        target = model or note.model
        if twin := profile.same_words(notes, target, note.text):
            notes = profile.changed(
                notes, twin, count=max(twin.count, note.count), mark=twin.mark or note.mark
            )
        else:
            fields = {**dict(note), "model": target, "last_seen": note.last_seen or today}
            notes = profile.added(notes, today, **fields)
    return notes


def copy(notes: Notes, model: str, successor: str, today: date) -> Notes:
    if not profile.about(notes, model):
        raise UsageError(f"There are no notes on {model}. `madcap profile list` shows the models.")
    return adopt(notes, profile.about(notes, model), today, successor)


def undo(notes: Notes, before: Notes, after: Notes) -> Notes:
    """Take back one change and nothing else: what was edited or sighted since then stays."""
    was, became = {note.id: note for note in before}, {note.id: note for note in after}
    notes = [note for note in notes if note.id in was or note.id not in became]
    for old in before:
        new, now = became.get(old.id), next((note for note in notes if note.id == old.id), None)
        if now is None and new is None:
            notes.append(old)
        elif now and new:
            fields = {name: value for name, value in old if getattr(now, name) == getattr(new, name)}
            fields["count"] = max(1, now.count + old.count - new.count)
            fields["evidence"] = tuple(
                each for each in now.evidence if each in old.evidence or each not in new.evidence
            )
            notes = profile.changed(notes, now, **fields)
    return notes


def _checked(text: str) -> str:
    text = one_line(text)
    if not 0 < len(text) <= MAX_NOTE_LENGTH:
        raise UsageError(f"A note is a sentence of at most {MAX_NOTE_LENGTH} characters.")
    return text
