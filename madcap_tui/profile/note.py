"""A note on how an answering model reasons, as profile.toml holds it."""

from datetime import date
from typing import Annotated, Literal

from pydantic import Field

from madcap_tui.core.replies import SomeWords
from madcap_tui.core.settings import AnyCase, Section

NoteMark = Literal["pinned", "muted"]

# What audits remember is kept under these names, beside the answering models.
LESSONS, PRECEDENTS = "audit/lessons", "audit/precedents"

SURFACES_AT = 2
CANDIDATE_AT = 3
MAX_NOTE_LENGTH = 500
MAX_COUNT = 1_000_000


class Sighting(Section):
    """A debate behind a note. Its words stay in the history, and go when the run is deleted."""

    run: str
    objections: tuple[int, ...]


class ProfileNote(Section):
    id: str
    model: SomeWords
    text: SomeWords = Field(max_length=MAX_NOTE_LENGTH)
    count: int = Field(default=SURFACES_AT, ge=1)
    mark: Annotated[NoteMark | None, AnyCase] = None
    author: Annotated[Literal["judge", "user"], AnyCase] = "user"
    last_seen: date | None = None
    quiet_debates: int = Field(default=0, ge=0)
    """Debates of this model since the last sighting."""
    question: str | None = None
    """What a precedent decided."""
    local_only: bool | None = None
    """A precedent from a run on local models, which no remote one may see."""
    evidence: tuple[Sighting, ...] = ()


Notes = list[ProfileNote]
