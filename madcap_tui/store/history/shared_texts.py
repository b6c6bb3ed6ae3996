"""Cuts attachments and instructions out of events, so that each is stored once, and puts them back."""

import hashlib
import re
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from madcap_tui.core import events
from madcap_tui.core.domain import Record
from madcap_tui.core.events import Event

# A shorter text takes less room than the record of its cut.
_MIN_LENGTH = 100
# An exhibit in a prompt. A wrong match would cost room, but the prompt would still come back exactly.
_EXHIBIT_OPENING = re.compile(r"<exhibit[^\n]{0,200}\n\[[^\n]*\]\n(`{3,}+)[^\n]*\n")


class Cut(NamedTuple):
    part: int
    """Which of the event's messages or attachments."""
    offset: int
    """In what is left of that part."""
    text: str


def cut_out(event: Event) -> tuple[Event, list[Cut]]:
    """The event without the texts that are stored once, and the cuts from which `put_back` restores it."""
    remains, cuts = [], []
    for part, content in enumerate(_contents(event)):
        pieces, done, offset = [], 0, 0
        for start, end in _spans(event, part, content):
            if end - start >= _MIN_LENGTH:
                pieces.append(content[done:start])
                done, offset = end, offset + start - done
                cuts.append(Cut(part, offset, content[start:end]))
        remains.append("".join([*pieces, content[done:]]))
    return _with_contents(event, remains) if cuts else event, cuts


def put_back(event: Event, cuts: Iterable[Cut]) -> Event:
    remains = _contents(event)
    pieces: list[list[str]] = [[] for _ in remains]
    done = [0] * len(remains)
    for part, offset, text in cuts:
        pieces[part] += [remains[part][done[part] : offset], text]
        done[part] = offset
    wholes = ["".join([*each, rest[at:]]) for each, rest, at in zip(pieces, remains, done, strict=True)]
    return _with_contents(event, wholes)


def stored_once(db: sqlite3.Connection, text: str) -> int:
    """The id of this text in `texts`, where it is added if it is new."""
    digest = hashlib.sha256(text.encode()).digest()
    if known := db.execute("SELECT id FROM texts WHERE digest = ?", (digest,)).fetchone():
        return int(known[0])
    return db.execute("INSERT INTO texts (digest, text) VALUES (?, ?)", (digest, text)).lastrowid or 0


def _spans(event: Event, part: int, content: str) -> Iterable[tuple[int, int]]:
    """The spans that other events hold too: attachments, and a seat's instructions."""
    if not isinstance(event, events.Prompted):
        # A prompt's fence holds an attachment without its last line end, and both must share one text.
        return [(0, len(content.removesuffix("\n")))]
    return [(0, len(content))] if event.messages[part].role == "system" else _exhibits_in(content)


def _exhibits_in(prompt: str) -> Iterator[tuple[int, int]]:
    end = 0
    while opening := _EXHIBIT_OPENING.search(prompt, end):
        end = prompt.find(f"\n{opening[1]}\n</exhibit", opening.end() - 1)
        if end < 0:
            return
        yield opening.end(), end


def _all_but_the_last_line_end(attachment: str) -> Iterator[tuple[int, int]]:
    """The span that a prompt's fence holds too, so that both share one stored text."""
    yield 0, len(attachment.removesuffix("\n"))


def _contents(event: Event) -> list[str]:
    if isinstance(event, events.Prompted):
        return [each.content for each in event.messages]
    if isinstance(event, events.RunStarted):
        attached = event.attachments
        return [*(each.content for each in attached.exhibits), *(each.data for each in attached.images)]
    return []


def _with_contents(event: Event, contents: Sequence[str]) -> Event:
    remaining = iter(contents)

    def refilled(parts: Sequence[Record], field: str = "content") -> tuple[Record, ...]:
        return tuple(part.model_copy(update={field: next(remaining)}) for part in parts)

    if isinstance(event, events.Prompted):
        return event.model_copy(update={"messages": refilled(event.messages)})
    if isinstance(event, events.RunStarted):
        attached = event.attachments
        parts = {"exhibits": refilled(attached.exhibits), "images": refilled(attached.images, "data")}
        return event.model_copy(update={"attachments": attached.model_copy(update=parts)})
    return event
