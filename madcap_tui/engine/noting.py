"""Has the Judge write a note for the profile, and merges it with any that says the same."""

from collections.abc import Awaitable, Callable, Sequence
from datetime import date

from madcap_tui.core import events
from madcap_tui.core.domain import Message
from madcap_tui.core.errors import MadcapError
from madcap_tui.core.steps import Step
from madcap_tui.core.text import counted, digest, one_line
from madcap_tui.engine import prompts, schemas
from madcap_tui.engine.seat import Place
from madcap_tui.engine.stage import Stage
from madcap_tui.profile import rules
from madcap_tui.profile.rules import Notes, Sighting
from madcap_tui.profile.store import ProfileStore
from madcap_tui.profile.style import is_style

_WHAT_FOLLOWS = {
    "pending": "Critics hear of it at a second sighting.",
    "muted": "You muted it, so it is not sent.",
    "correction": "At three sightings you can promote it.",
    "candidate": "Promote it in the profile, and every later audit is told.",
    "promoted": "Every audit is told of it.",
}


async def update_profile(stage: Stage, note: Callable[[ProfileStore], Awaitable[events.Noted]]) -> None:
    """Run `note` once for each question. The verdict is already out, so no error here fails the run."""
    if not (stage.profile and stage.learns):
        return
    try:
        # One question counts once, however often it is resumed, reopened or corrected.
        notes, started = stage.profile.read(), stage.state.started
        if any(rules.backed_by(notes, run) for run in (started.id, started.corrects or "")):
            return
        noted = await note(stage.profile)
    except rules.ProfileFullError as error:
        noted = events.Noted(outcome="refused", summary=f"A note was refused. {error}")
    except MadcapError as error:
        noted = events.Noted(outcome="failed", summary=f"No note was written. {error}")
    stage.emit(noted)


async def write_note(
    stage: Stage, profile: ProfileStore, model: str, prompt: Sequence[Message], objections: Sequence[int]
) -> events.Noted:
    """Ask the Judge for a note about `model`, and store it or count a new sighting of an equal one."""
    state = stage.state
    subject = " ".join(
        [stage.question.text, *(each.label for each in stage.asked.exhibits), prompt[-1].content]
    )
    note = await stage.judge.ask(Place(f"{state.verdict_key}/note", Step.NOTE), prompt, schemas.note(subject))
    text = one_line(note.text)
    if note.kind == "none" or not text:
        return events.Noted(outcome="none", summary="No note: the Judge saw no habit.")
    if note.kind == "style" or is_style(text):
        return events.Noted(outcome="refused", summary="A note on style was refused.", text=text)

    equivalent = await _equivalent_note(stage, rules.about(stage.notes(), model), model, text)
    evidence, today = Sighting(run=state.id, objections=tuple(objections)), date.today()

    def record(notes: Notes) -> Notes:
        # Meanwhile another process may have written the same note, or deleted its equivalent.
        known = rules.same_words(notes, model, text) or next(
            (each for each in notes if each.id == equivalent), None
        )
        if known:
            return rules.sighted(notes, known, evidence, today)
        return rules.added(notes, today, model=model, text=text, count=1, author="judge", evidence=[evidence])

    kept = rules.backed_by(profile.change(record), state.id)
    assert kept
    status = rules.status(kept, today)
    follows = _WHAT_FOLLOWS.get(status, "Critics are told to probe it.")
    return events.Noted(
        outcome=status, summary=f"Seen {counted(kept.count, 'time')}. {follows}", text=kept.text
    )


async def _equivalent_note(stage: Stage, existing: Notes, model: str, text: str) -> str | None:
    """The id of the note that says the same in other words."""
    if not existing or rules.same_words(existing, model, text):
        return None
    # The reply is a place in this very list, so a list that has changed since must be asked about again.
    listing = digest(text, *(note.id for note in existing))
    place = Place(f"{stage.state.verdict_key}/match-{listing}", Step.MATCH)
    prompt = prompts.for_note_matcher(text, [note.text for note in existing])
    reply = await stage.judge.ask(place, prompt, schemas.note_match(len(existing)))
    return existing[reply.same_as - 1].id if 1 <= reply.same_as <= len(existing) else None
