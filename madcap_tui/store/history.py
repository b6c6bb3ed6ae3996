"""history.db: every run's events, committed as they happen."""

import json
import sqlite3
import unicodedata
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any, Literal

from pydantic import ValidationError

from madcap_tui import events
from madcap_tui.domain import Confidence, Rating, RunStatus
from madcap_tui.errors import MadcapError, UsageError
from madcap_tui.events import Event
from madcap_tui.run_state import RunState
from madcap_tui.store.home import writing

EVENT_VERSION = 1

# Append only: a database at `user_version` n has had the first n.
_MIGRATIONS = (
    (
        """CREATE TABLE runs (
            number INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, trial TEXT UNIQUE, started TEXT NOT NULL,
            mode TEXT NOT NULL, seats TEXT, status TEXT, confidence TEXT, rating TEXT,
            figures TEXT, taught TEXT, question TEXT NOT NULL, searchable TEXT
        )""",
        """CREATE TABLE events (
            run TEXT NOT NULL REFERENCES runs (id) ON DELETE CASCADE, position INTEGER NOT NULL,
            version INTEGER NOT NULL, kind TEXT NOT NULL, body TEXT NOT NULL, PRIMARY KEY (run, position)
        )""",
        "CREATE INDEX rated_runs ON runs (confidence, rating) WHERE rating IS NOT NULL AND trial IS NULL",
        "CREATE INDEX teaching_runs ON runs (number) WHERE taught IS NOT NULL",
    ),
)
_KINDS = {kind.__name__: kind for base in (Event, events.Result) for kind in base.__subclasses__()}
_SUMMARISED_AT = (
    events.Seated,
    events.Rephrased,
    events.Ruled,
    events.RunEnded,
    events.Rated,
    events.UserDecided,
)
# The runs whose prompts quote run ?1: its follow-ups, and the audits that had it as a precedent.
_QUOTING = """
    SELECT run FROM events, json_each(body, '$.earlier') WHERE position = 0 AND value = ?1
    UNION SELECT run FROM events, json_each(body, '$.sources') WHERE kind = 'MemorySent' AND value = ?1
"""

Annotation = Literal["figures", "taught"]


@dataclass(frozen=True)
class Listing:
    id: str
    started: datetime
    mode: str
    status: RunStatus
    confidence: Confidence | None
    rating: Rating | None
    question: str


class History:
    def __init__(self, folder: Path) -> None:
        self.path = folder / "history.db"
        self._locks = folder / "running"
        self._connection: sqlite3.Connection | None = None
        # Where each run's next event goes. The place is taken if another process has added to the run.
        self._lengths: dict[str, int] = {}

    def append(self, state: RunState, event: Event) -> None:
        if isinstance(event, events.Transient):
            return
        position = self._lengths.get(state.id, 0)
        with self._writing() as db:
            if isinstance(event, events.RunStarted):
                db.execute(
                    "INSERT INTO runs (id, trial, started, mode, question) VALUES (?, ?, ?, ?, ?)",
                    (event.id, event.trial, event.at.isoformat(), event.mode, event.question),
                )
            db.execute(
                "INSERT INTO events (run, position, version, kind, body) VALUES (?, ?, ?, ?, ?)",
                (state.id, position, EVENT_VERSION, type(event).__name__, event.model_dump_json()),
            )
            if isinstance(event, _SUMMARISED_AT):
                confidence = state.decision.label.confidence if state.decision else None
                db.execute(
                    "UPDATE runs SET (seats, status, confidence, rating, searchable) = (?, ?, ?, ?, "
                    "?) WHERE id = ?",
                    (state.cast.key, state.status, confidence, state.rating, _searchable(state), state.id),
                )
        self._lengths[state.id] = position + 1

    def annotate(self, run: str, name: Annotation, value: object) -> None:
        """Keep something worked out from a run's events, to be read later for many runs at once."""
        with self._writing() as db:
            db.execute(f"UPDATE runs SET {name} = nullif(?, 'null') WHERE id = ?", (json.dumps(value), run))

    def annotations(self, name: Annotation, most: int) -> list[tuple[str, Any]]:
        """The newest, oldest first, each with its run's cast."""
        rows = self._rows(
            f"SELECT seats, {name} FROM runs WHERE {name} IS NOT NULL ORDER BY number DESC LIMIT ?", most
        )
        return [(seats, json.loads(value)) for seats, value in reversed(rows)]

    def is_stale(self, run: str) -> bool:
        """Whether another process has added to a run since it was loaded here."""
        return self._length(run) != self._lengths.get(run, 0)

    def load(self, run: str, *, prompts: bool = True) -> RunState:
        self._lengths[run] = self._length(run)
        started, *rest = self.stream(run, prompts=prompts)
        assert isinstance(started, events.RunStarted)
        state = RunState.fold(started, rest)
        if self._status(run, state.status) != state.status:
            state.apply(events.RunEnded(status="stopped", seconds=0))
        return state

    def stream(self, run: str, *, prompts: bool = True) -> list[Event]:
        rows = self._rows(
            "SELECT version, kind, body FROM events WHERE run = ? AND (? OR kind != 'Prompted') "
            "ORDER BY position",
            run,
            prompts,
        )
        if not rows:
            raise UsageError(f"There is no run {run}. `madcap history list` shows the ids.")
        if any(version > EVENT_VERSION or kind not in _KINDS for version, kind, _ in rows):
            raise UsageError(f"Run {run} was stored by a newer MADCAP. Upgrade MADCAP to open it.")
        try:
            return [_KINDS[kind].model_validate_json(body) for _, kind, body in rows]
        except ValidationError:
            raise MadcapError(
                f"Run {run} is damaged in {self.path}. `madcap history rm {run}` removes it."
            ) from None

    def resolve(self, prefix: str) -> str:
        """The id that starts with `prefix`, or the newest for `last`."""
        if prefix == "last":
            rows = self._rows("SELECT id FROM runs WHERE trial IS NULL ORDER BY number DESC LIMIT 1")
        else:
            rows = self._rows("SELECT id FROM runs WHERE id >= ?1 AND id < ?1 || 'z' LIMIT 2", prefix.lower())
        if not rows or not prefix:
            raise UsageError(f"There is no run {prefix}. `madcap history list` shows the ids.")
        if len(rows) > 1:
            raise UsageError(f"Several runs start with {prefix}. Give more of the id.")
        return str(rows[0][0])

    def has(self, run: str) -> bool:
        return bool(self._rows("SELECT 1 FROM runs WHERE id = ?", run))

    def last_decided(self) -> str | None:
        return self._id("confidence IS NOT NULL AND trial IS NULL ORDER BY number DESC")

    def trial(self, key: str) -> str | None:
        return self._id("trial = ?", key)

    def search(self, query: str = "", limit: int | None = None) -> list[Listing]:
        """The runs that hold every word of `query`, also inside longer words, newest first."""
        words = list(dict.fromkeys(_folded(query).split()))[:50]
        rows = self._rows(
            "SELECT id, started, mode, status, confidence, rating, question FROM runs "
            f"WHERE trial IS NULL {'AND instr(searchable, ?) ' * len(words)}ORDER BY number DESC LIMIT ?",
            *words,
            -1 if limit is None else limit,
        )
        return [
            Listing(
                run,
                datetime.fromisoformat(started),
                mode,
                self._status(run, status),
                confidence,
                rating,
                question,
            )
            for run, started, mode, status, confidence, rating, question in rows
        ]

    def record(self, confidence: Confidence) -> tuple[int, int]:
        """How many verdicts with this label were rated right, of how many rated."""
        rows = self._rows(
            "SELECT rating FROM runs WHERE confidence = ? AND rating IS NOT NULL AND trial IS NULL",
            confidence,
        )
        return sum(rating == "right" for (rating,) in rows), len(rows)

    def delete(self, runs: Collection[str]) -> None:
        with self._writing() as db:
            for run in runs:
                db.execute(
                    "UPDATE events SET body = json_replace(body, '$.messages', json_array(), "
                    "'$.precedents', json_array())"
                    f" WHERE kind IN ('Prompted', 'MemorySent') AND run IN ({_QUOTING})",
                    (run,),
                )
                db.execute("DELETE FROM runs WHERE id = ?", (run,))
        self._rows("PRAGMA wal_checkpoint(TRUNCATE)")

    @contextmanager
    def claim(self, run: str) -> Iterator[None]:
        """Held while a run is live. The system frees the lock of a process that was killed."""
        from filelock import FileLock, Timeout

        path = self._locks / run
        lock = FileLock(path, blocking=False, mode=0o600)
        with writing(self.path), writing(path):
            try:
                lock.acquire()
            except Timeout:
                raise UsageError(f"Run {run} is still going on elsewhere. Stop it there first.") from None
        try:
            yield
        finally:
            lock.release()
            with suppress(OSError):
                path.unlink()

    def close(self) -> None:
        if self._connection:
            self._connection.close()
            self._connection = None

    def _id(self, where: str, *values: object) -> str | None:
        return next(
            (run for (run,) in self._rows(f"SELECT id FROM runs WHERE {where} LIMIT 1", *values)), None
        )

    def _length(self, run: str) -> int:
        return next(
            (int(count) for (count,) in self._rows("SELECT count(*) FROM events WHERE run = ?", run)), 0
        )

    def _status(self, run: str, stored: RunStatus | None) -> RunStatus:
        if stored in ("running", None):
            with suppress(MadcapError), self.claim(run):
                return "stopped"
        return stored or "running"

    def _rows(self, sql: str, *values: object) -> list[sqlite3.Row]:
        if not self.path.exists():
            return []
        with self._explained():
            return self._connect().execute(sql, values).fetchall()

    @contextmanager
    def _writing(self) -> Iterator[sqlite3.Connection]:
        with self._explained(), self._connect() as db:
            yield db

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.IntegrityError:
            raise MadcapError("Another process has changed or deleted this run. Open it again.") from None
        except sqlite3.Error as error:
            damaged = not isinstance(error, sqlite3.OperationalError)
            remedy = (
                "Move it aside to start a new one" if damaged else "Check its permissions and the free space"
            )
            raise MadcapError(f"Cannot use {self.path}: {error}. {remedy}, or pass --no-history.") from None

    def _connect(self) -> sqlite3.Connection:
        if self._connection is None:
            db = self._connection = self._open()
            # With WAL, NORMAL survives a killed process and spares the screen a sync on every event.
            db.executescript(
                "PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON; PRAGMA synchronous = NORMAL"
            )
        return self._connection

    def _open(self) -> sqlite3.Connection:
        from filelock import FileLock

        # Switching a new database to WAL fails at once, with no waiting, when two processes try together.
        with writing(self.path), FileLock(self.path.with_suffix(".lock"), mode=0o600):
            if not self.path.exists():
                self.path.touch(mode=0o600)
            db = sqlite3.connect(self.path, timeout=20, isolation_level="IMMEDIATE")
            (version,) = db.execute("PRAGMA user_version").fetchone()
            if version > len(_MIGRATIONS):
                db.close()
                raise UsageError(f"{self.path} was written by a newer MADCAP. Upgrade MADCAP to use it.")
            db.execute("PRAGMA journal_mode = WAL")
            for number, statements in enumerate(_MIGRATIONS[version:], version + 1):
                db.executescript(f"BEGIN; {'; '.join(statements)}; PRAGMA user_version = {number}; COMMIT")
        return db


def _folded(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()


def _searchable(state: RunState) -> str:
    texts = [state.id, state.started.question, state.rephrased.text if state.rephrased else ""]
    if decision := state.decision:
        texts += [decision.answer, decision.explanation, decision.uncertainty]
    return _folded("\n".join(texts))
