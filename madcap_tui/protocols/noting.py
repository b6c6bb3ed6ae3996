"""The profile loop: surfaced notes go to the Critic, and the Judge may write one more."""

from datetime import date

from madcap_tui import events
from madcap_tui.errors import MadcapError
from madcap_tui.profile import Evidence, Notes
from madcap_tui.protocols import briefs, forms
from madcap_tui.protocols.stage import Stage
from madcap_tui.rules import profile as rules
from madcap_tui.rules.note_style import is_style
from madcap_tui.seats import Place
from madcap_tui.store.profile import ProfileStore
from madcap_tui.text import one_line


def send_notes(stage: Stage, profile: ProfileStore | None) -> None:
    if profile and stage.state.notes_sent is None:
        stage.emit(
            events.NotesSent(notes=rules.for_the_critic(profile.read(), stage.answerer.name, date.today()))
        )


async def take_note(stage: Stage, profile: ProfileStore) -> None:
    """The verdict is already out, so nothing that goes wrong here fails the run."""
    state, model = stage.state, stage.answerer.name
    try:
        if rules.backed_by(profile.read(), state.id):
            return
        noted = await _noted(stage, profile)
        if state.noted is None:
            profile.change(lambda notes: rules.after_a_debate(notes, model, state.id))
    except rules.ProfileFullError as error:
        noted = events.Noted(outcome="refused", summary=f"A note was refused. {error}")
    except MadcapError as error:
        noted = events.Noted(outcome="failed", summary=f"No note was written. {error}")
    stage.emit(noted)


async def _noted(stage: Stage, profile: ProfileStore) -> events.Noted:
    state, model = stage.state, stage.answerer.name
    objections = rules.telling_objections(state)
    if not objections:
        return events.Noted(outcome="none", summary="No note: no major objection held.")
    if (
        len({turn.seat for turn in state.turns.values() if turn.step == "answer" and turn.status == "done"})
        > 1
    ):
        return events.Noted(outcome="none", summary="No note: more than one model answered.")

    subject = " ".join(
        [stage.question.text, *(each.label for each in stage.evidence), *(each.text for each in objections)]
    )
    prompt = briefs.for_note_writer([(objection, state.claim_of(objection)) for objection in objections])
    note = await stage.judge.ask(Place(f"{state.verdict_key}/note", "note"), prompt, forms.note(subject))
    text = one_line(note.text)
    if note.kind == "none" or not text:
        return events.Noted(outcome="none", summary="No note: the Judge saw no habit.")
    if note.kind == "style" or is_style(text):
        return events.Noted(outcome="refused", summary="A note on style was refused.", text=text)

    twin = await _twin(stage, profile.read(), text)
    evidence = Evidence(run=state.id, objections=tuple(objection.number for objection in objections))
    today = date.today()

    def record(notes: Notes) -> Notes:
        # Another process may have written the same note, or deleted its twin, while the Judge was asked.
        if known := rules.same_words(notes, model, text) or next(
            (each for each in notes if each.id == twin), None
        ):
            return rules.sighted(notes, known, evidence, today)
        return rules.added(notes, today, model=model, text=text, count=1, author="judge", evidence=[evidence])

    kept = rules.backed_by(profile.change(record), state.id)
    assert kept
    match status := rules.status(kept, today):
        case "pending":
            summary = "Noted once. Critics hear of it at a second sighting."
        case "muted":
            summary = "Seen again. You muted it, so Critics do not hear of it."
        case _:
            summary = f"Seen {kept.count} times. Critics are told to probe it."
    return events.Noted(outcome=status, summary=summary, text=kept.text)


async def _twin(stage: Stage, notes: Notes, text: str) -> str | None:
    """The id of the note that says the same in other words."""
    existing = rules.about(notes, stage.answerer.name)
    if not existing or rules.same_words(notes, stage.answerer.name, text):
        return None
    # The reply is a place in this very list, so a list that has changed since must be asked about again.
    listing = rules.note_id(text, " ".join(note.id for note in existing), ())
    place = Place(f"{stage.state.verdict_key}/match-{listing}", "match")
    prompt = briefs.for_note_matcher(text, [note.text for note in existing])
    reply = await stage.judge.ask(place, prompt, forms.note_match(len(existing)))
    return existing[reply.same_as - 1].id if 1 <= reply.same_as <= len(existing) else None
