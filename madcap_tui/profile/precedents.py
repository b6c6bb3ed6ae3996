"""Precedents: the user's decisions on audits that could not agree, kept as notes for later audits."""

from datetime import date

from madcap_tui.core.state import RunState
from madcap_tui.parsing.words.stems import content_words
from madcap_tui.profile.rules import MAX_NOTE_LENGTH, PRECEDENTS, Notes, Sighting, about, added, backed_by

# The share of the longer question's content words that the other must hold too.
SIMILAR = 0.45
MAX_SENT = 3


def with_precedent(notes: Notes, state: RunState, decision: str, today: date) -> Notes:
    """Add the user's decision on this run as a precedent, replacing any earlier one from the run."""
    assert state.rephrased
    return added(
        [note for note in notes if not (note.model == PRECEDENTS and backed_by([note], state.id))],
        today,
        model=PRECEDENTS,
        text=decision[:MAX_NOTE_LENGTH],
        count=1,
        question=state.rephrased.text,
        local_only=not any(seating.remote for seating in state.seatings),
        evidence=[Sighting(run=state.id, objections=())],
    )


def precedents_for(notes: Notes, question: str, *, remote: bool) -> Notes:
    """The precedents to send with a question: pinned ones first, then the most similar."""
    words = content_words(question)

    def likeness(earlier: str) -> float:
        other = content_words(earlier)
        shared = len(words & other)
        return shared / max(len(words), len(other)) if shared >= 2 else 0.0

    usable = [
        note
        for note in about(notes, PRECEDENTS)
        if note.mark != "muted" and not (remote and note.local_only)
        if note.mark == "pinned" or likeness(note.question or "") >= SIMILAR
    ]
    # The sort is stable, so of two alike the newer comes first.
    usable.reverse()
    return sorted(usable, key=lambda note: (note.mark is None, -likeness(note.question or "")))[:MAX_SENT]
