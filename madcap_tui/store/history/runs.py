"""Saves, loads, searches and deletes runs. Events are the record; a run's row is derived from them."""

import json
import sqlite3
import unicodedata
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cache
from itertools import starmap
from pathlib import Path
from typing import Any, Literal, TypeVar

from pydantic import TypeAdapter
from pydantic_core import to_json

from madcap_tui.core import events
from madcap_tui.core.domain import Confidence, GivenOutcome, Rating, RunStatus
from madcap_tui.core.errors import MadcapError, UsageError
from madcap_tui.core.events import Event
from madcap_tui.core.journal import apply_event
from madcap_tui.core.state import RunState
from madcap_tui.core.text import encodable
from madcap_tui.store.history.database import Database
from madcap_tui.store.history.event_format import NewerEventError, decoded, encoded
from madcap_tui.store.history.shared_texts import Cut, cut_out, put_back, stored_once
from madcap_tui.store.locks import RunLocks

T = TypeVar("T")
Annotation = Literal["figures", "taught"]
"""A column derived from a run's events, for reading many runs at once: health figures, or rated votes."""
ReviewOutcome = Literal["unfinished", "blocked", "incomplete", "passed", "empty"]

_MAX_WORDS = 50
_MAX_ROWS = 2**63 - 1


@dataclass(frozen=True)
class Listing:
    """A run as the history lists it."""

    id: str
    started: datetime
    mode: str
    status: RunStatus
    confidence: Confidence | None
    rating: Rating | None
    question: str
    given_answer: GivenOutcome | None
    review: ReviewOutcome | None = None
    """What a code review concluded. None for any other run."""

    @property
    def kind(self) -> str:
        return "code review" if self.review else "given answer" if self.given_answer else self.mode

    @property
    def outcome(self) -> str | None:
        """What became of the code or the answer under test. The label alone would pass for approval."""
        return self.review or self.given_answer


class History:
    def __init__(self, folder: Path) -> None:
        self.path = folder / "history.db"
        self.locks = RunLocks(folder / "running")
        self._db = Database(self.path)
        # By run and number of events, since a search lists the same runs again with each key.
        self._reviews: dict[tuple[str, int], ReviewOutcome | None] = {}

    def append(
        self,
        state: RunState,
        position: int,
        added: Sequence[Event],
        annotations: Mapping[Annotation, object] | None,
    ) -> None:
        """Store all of these events or none. With `annotations`, the run's row follows `state` too."""
        with self._db.transaction() as db:
            if annotations is not None:
                row = _row(state) | {
                    name: value and to_json(value).decode() for name, value in annotations.items()
                }
                names, marks = ", ".join(row), ", ".join(f":{name}" for name in row)
                db.execute(
                    f"UPDATE runs SET ({names}) = ({marks}) WHERE id = :id"
                    if position
                    else f"INSERT INTO runs ({names}) VALUES ({marks})",
                    row,
                )
                if state.started.answer:
                    outcome = state.decision.given_answer if state.decision else "unsettled"
                    db.execute("REPLACE INTO given_answers (run, outcome) VALUES (?, ?)", (state.id, outcome))
            for at, event in enumerate(added, position):
                _insert(db, state.id, at, event)
            db.executemany(
                "INSERT OR IGNORE INTO quotations (run, source) VALUES (?, ?)",
                [(state.id, source) for event in added for source in _quoted_by(event)],
            )
        if annotations is not None and state.status != "running":
            # A commit alone is not synced. The events are stored by now, so a failure here loses nothing.
            with suppress(MadcapError):
                self._db.rows("PRAGMA wal_checkpoint(PASSIVE)")

    def annotations(self, name: Annotation, shape: type[T], limit: int) -> list[tuple[str, T]]:
        """The latest `limit` annotations of this name, oldest first, each with its run's cast."""
        rows = self._db.rows(
            f"SELECT id, seats, {name} FROM runs WHERE {name} IS NOT NULL ORDER BY number DESC LIMIT ?", limit
        )
        found, reader = [], TypeAdapter(shape)
        for run, seats, value in reversed(rows):
            with self._reading(run):
                found.append((seats, reader.validate_json(value)))
        return found

    def length(self, run: str) -> int:
        """How many events are stored."""
        return sum(count for (count,) in self._db.rows("SELECT count(*) FROM events WHERE run = ?", run))

    def load(self, run: str, *, prompts: bool = True) -> RunState:
        started, *rest = self.stream(run, prompts=prompts)
        with self._reading(run):
            if not (isinstance(started, events.RunStarted) and isinstance(rest[0], events.Seated)):
                raise ValueError
            state = RunState(started)
            for event in rest:
                apply_event(state, event)
        if state.status == "running" and not self.locks.is_held(run):
            apply_event(state, events.RunEnded(status="stopped", seconds=0))
        return state

    def stream(self, run: str, *, prompts: bool = True) -> list[Event]:
        """The run's stored events, in order."""
        rows = self._db.rows(
            "SELECT position, version, kind, CASE WHEN ? OR kind != 'prompted' THEN CAST(body AS BLOB) END, "
            "places FROM events LEFT JOIN cuts USING (run, position) WHERE run = ? ORDER BY position",
            prompts,
            run,
        )
        text_of = cache(self._text)

        def whole(version: int, kind: str, body: bytes, places: str | None) -> Event:
            event = decoded(version, kind, body)
            if places is None:
                return event
            return put_back(event, [Cut(part, at, text_of(text)) for part, at, text in json.loads(places)])

        with self._reading(run):
            if rows[-1][0] != len(rows) - 1:
                raise ValueError
            return [whole(*row[1:]) for row in rows if row[3] is not None]

    def resolve(self, prefix: str) -> str:
        """The id that starts with `prefix`, or the newest for `last`."""
        prefix = encodable(prefix)
        if prefix == "last":
            found = self._ids("trial IS NULL ORDER BY number DESC LIMIT 1")
        else:
            found = self._ids("id >= ?1 AND id < ?1 || 'z' LIMIT 2", prefix.lower())
        if not found or not prefix:
            raise _no_such_run(prefix)
        if len(found) > 1:
            raise UsageError(f"Several runs start with {prefix}. Give more of the id.")
        return found[0]

    def has(self, run: str) -> bool:
        return bool(self._ids("id = ?", run))

    def last_decided(self) -> str | None:
        found = self._ids("confidence IS NOT NULL AND trial IS NULL ORDER BY number DESC LIMIT 1")
        return found[0] if found else None

    def trial(self, key: str) -> str | None:
        """The id of the eval run that is stored under this key."""
        return next(iter(self._ids("trial = ?", key)), None)

    def search(self, query: str = "", limit: int | None = None) -> list[Listing]:
        """The runs that hold every word of `query`, also inside longer words, newest first."""
        words = list(dict.fromkeys(_folded(encodable(query)).split()))
        if len(words) > _MAX_WORDS:
            raise UsageError(f"A search takes at most {_MAX_WORDS} words. Give fewer.")
        rows = self._db.rows(
            "SELECT id, started, mode, status, confidence, rating, question, outcome "
            "FROM runs LEFT JOIN given_answers ON run = id "
            f"WHERE trial IS NULL {'AND instr(searchable, ?) ' * len(words)}ORDER BY number DESC LIMIT ?",
            *words,
            min(limit or _MAX_ROWS, _MAX_ROWS),
        )
        return [self._listing(*row) for row in rows]

    def track_record(self, confidence: Confidence) -> tuple[int, int]:
        """How many verdicts with this label were rated right, of how many rated."""
        rows = self._db.rows(
            "SELECT rating FROM runs WHERE confidence = ? AND rating IS NOT NULL AND trial IS NULL",
            confidence,
        )
        return rows.count(("right",)), len(rows)

    def delete(self, runs: Collection[str]) -> None:
        """Delete runs with their attachments, and blank the prompts of other runs that quoted them."""
        with self._db.transaction() as db:
            for run in runs:
                db.execute(
                    "UPDATE events SET body = json_replace(body, '$.messages', json_array(), "
                    "'$.precedents', json_array()) WHERE run IN (SELECT run FROM quotations WHERE source = ?)"
                    " AND kind IN ('prompted', 'memory_sent') AND json_valid(body)",
                    (run,),
                )
                # The cuts at position 0 are the quoting run's own attachments.
                db.execute(
                    "DELETE FROM cuts WHERE position > 0 "
                    "AND run IN (SELECT run FROM quotations WHERE source = ?)",
                    (run,),
                )
                db.execute("DELETE FROM runs WHERE id = ?", (run,))
            db.execute(
                "DELETE FROM texts WHERE id NOT IN (SELECT atom FROM cuts, json_tree(places) "
                "WHERE json_valid(places) AND key = 2 AND type = 'integer')"
            )
        self._db.rows("PRAGMA wal_checkpoint(TRUNCATE)")

    def check(self) -> None:
        self._db.check()

    def close(self) -> None:
        self._db.close()

    def _text(self, text_id: int) -> str:
        ((text,),) = self._db.rows("SELECT CAST(text AS BLOB) FROM texts WHERE id = ?", text_id)
        return bytes(text).decode()

    def _ids(self, where: str, *values: object) -> list[str]:
        return [run for (run,) in self._db.rows(f"SELECT id FROM runs WHERE {where}", *values)]

    def _listing(self, run: str, started: str, mode: str, status: RunStatus, *rest: Any) -> Listing:
        if status == "running" and not self.locks.is_held(run):
            # It was killed, unless it ended just now.
            now = self._db.rows("SELECT status FROM runs WHERE id = ? AND status != 'running'", run)
            status = now[0][0] if now else "stopped"
        try:
            listing = Listing(run, datetime.fromisoformat(started), mode, status, *rest)
        except (ValueError, TypeError):
            raise self._damaged(run) from None
        if mode != "pipeline":
            return listing
        if (key := (run, self.length(run))) not in self._reviews:
            self._reviews[key] = self._review(run)
        return replace(listing, review=self._reviews[key])

    def _review(self, run: str) -> ReviewOutcome | None:
        """Read a review's outcome from the few events that decide it. A damaged run is still listed."""
        rows = self._db.rows(
            "SELECT version, kind, CAST(body AS BLOB) FROM events WHERE run = ? AND kind IN ('run_started', "
            "'findings_checked', 'findings_updated', 'findings_dismissed', 'left_unreviewed', 'ruled') "
            "ORDER BY position",
            run,
        )
        try:
            started, *rest = starmap(decoded, rows)
        except (NewerEventError, ValueError, LookupError, TypeError):
            return None
        if not (
            isinstance(started, events.RunStarted) and started.pipeline and started.pipeline.has_challenge
        ):
            return None
        state = RunState(started)
        for event in rest:
            apply_event(state, event)
        if not state.decision:
            return "unfinished"
        if any(each.severity == "major" for each in state.standing_findings):
            return "blocked"
        return "incomplete" if state.unreviewed else "passed" if state.decision.label.judged else "empty"

    @contextmanager
    def _reading(self, run: str) -> Iterator[None]:
        try:
            yield
        except NewerEventError:
            raise UsageError(
                f"Run {run} in {self.path} was stored by a newer MADCAP. Upgrade MADCAP to open it."
            ) from None
        except (ValueError, LookupError, TypeError):
            raise (self._damaged(run) if self.has(run) else _no_such_run(run)) from None

    def _damaged(self, run: str) -> MadcapError:
        return MadcapError(f"Run {run} is damaged in {self.path}. `madcap history rm {run}` removes it.")


def _insert(db: sqlite3.Connection, run: str, position: int, event: Event) -> None:
    remainder, cuts = cut_out(event)
    db.execute(
        "INSERT INTO events (run, position, version, kind, body) VALUES (?, ?, ?, ?, ?)",
        (run, position, *encoded(remainder)),
    )
    if cuts:
        places = to_json([(part, offset, stored_once(db, text)) for part, offset, text in cuts]).decode()
        db.execute("INSERT INTO cuts (run, position, places) VALUES (?, ?, ?)", (run, position, places))


def _no_such_run(run: str) -> UsageError:
    return UsageError(f"There is no run {run}. `madcap history list` shows the ids.")


def _folded(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()


def _row(state: RunState) -> dict[str, object]:
    started, decision = state.started, state.decision
    texts = [state.id, started.question, started.answer, state.rephrased.text if state.rephrased else ""]
    texts += [decision.answer, decision.explanation, decision.uncertainty] if decision else []
    return {
        "id": state.id,
        "trial": started.trial,
        "started": started.at.isoformat(),
        "mode": started.mode,
        "seats": state.cast.key,
        "status": state.status,
        "confidence": decision.label.confidence if decision else None,
        "rating": state.rating,
        "question": started.question,
        "searchable": _folded("\n".join(texts)),
    }


def _quoted_by(event: Event) -> Sequence[str]:
    """The runs whose words this event brings into later prompts."""
    if isinstance(event, events.RunStarted):
        return event.earlier
    return event.sources if isinstance(event, events.MemorySent) else ()
