"""A note on how an answering model reasons, as profile.toml holds it."""

from datetime import date
from typing import Annotated, Literal

from pydantic import Field

from madcap_tui.replies import SomeWords
from madcap_tui.settings import AnyCase, Section

Mark = Literal["pinned", "muted"]
NoteStatus = Literal["pending", "surfaced", "dormant", "pinned", "muted"]

SURFACES_AT = 2
MAX_NOTE_LENGTH = 500


class Evidence(Section):
    """A debate behind a note. Its words stay in the history, and go when the run is deleted."""

    run: str
    objections: tuple[int, ...]


class ProfileNote(Section):
    id: str
    model: SomeWords
    text: SomeWords = Field(max_length=MAX_NOTE_LENGTH)
    count: int = Field(default=SURFACES_AT, ge=1)
    mark: Annotated[Mark | None, AnyCase] = None
    author: Annotated[Literal["judge", "user"], AnyCase] = "user"
    last_seen: date | None = None
    quiet_debates: int = Field(default=0, ge=0)
    """Debates of this model since the last sighting."""
    evidence: tuple[Evidence, ...] = ()


Notes = list[ProfileNote]
