"""history.db: every run's events, committed as they happen."""

import sqlite3
import unicodedata
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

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
            number INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, started TEXT NOT NULL, mode TEXT NOT NULL,
            status TEXT NOT NULL, confidence TEXT, rating TEXT,
            question TEXT NOT NULL, searchable TEXT NOT NULL
        )""",
        """CREATE TABLE events (
            run TEXT NOT NULL REFERENCES runs (id) ON DELETE CASCADE, position INTEGER NOT NULL,
            version INTEGER NOT NULL, kind TEXT NOT NULL, body TEXT NOT NULL, PRIMARY KEY (run, position)
        )""",
        "CREATE INDEX rated_runs ON runs (confidence, rating) WHERE rating IS NOT NULL",
    ),
)
_KINDS = {kind.__name__: kind for kind in Event.__subclasses__()}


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
                    "INSERT INTO runs (id, started, mode, status, question, searchable) VALUES (?, "
                    "?, ?, '', ?, '')",
                    (event.id, event.at.isoformat(), event.mode, event.question),
                )
            db.execute(
                "INSERT INTO events (run, position, version, kind, body) VALUES (?, ?, ?, ?, ?)",
                (state.id, position, EVENT_VERSION, type(event).__name__, event.model_dump_json()),
            )
            if isinstance(
                event, events.Seated | events.Rephrased | events.Ruled | events.RunEnded | events.Rated
            ):
                confidence = state.decision.label.confidence if state.decision else None
                db.execute(
                    "UPDATE runs SET status = ?, confidence = ?, rating = ?, searchable = ? WHERE id = ?",
                    (state.status, confidence, state.rating, _searchable(state), state.id),
                )
        self._lengths[state.id] = position + 1

    def load(self, run: str) -> RunState:
        started, *rest = self.stream(run)
        assert isinstance(started, events.RunStarted)
        self._lengths[run] = 1 + len(rest)
        state = RunState.fold(started, rest)
        if self._status(run, state.status) != state.status:
            state.apply(events.RunEnded(status="stopped", seconds=0))
        return state

    def stream(self, run: str) -> list[Event]:
        rows = self._rows("SELECT version, kind, body FROM events WHERE run = ? ORDER BY position", run)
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
            rows = self._rows("SELECT id FROM runs ORDER BY number DESC LIMIT 1")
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
        rows = self._rows("SELECT id FROM runs WHERE confidence IS NOT NULL ORDER BY number DESC LIMIT 1")
        return rows[0][0] if rows else None

    def search(self, query: str = "", limit: int | None = None) -> list[Listing]:
        """The runs that hold every word of `query`, also inside longer words, newest first."""
        words = list(dict.fromkeys(_folded(query).split()))[:50]
        rows = self._rows(
            "SELECT id, started, mode, status, confidence, rating, question FROM runs "
            f"WHERE 1 {'AND instr(searchable, ?) ' * len(words)}ORDER BY number DESC LIMIT ?",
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
        rows = self._rows("SELECT rating FROM runs WHERE confidence = ? AND rating IS NOT NULL", confidence)
        return sum(rating == "right" for (rating,) in rows), len(rows)

    def delete(self, runs: Collection[str]) -> None:
        with self._writing() as db:
            for run in runs:
                # The prompts of its follow-ups quote it.
                db.execute(
                    "UPDATE events SET body = json_set(body, '$.messages', json_array()) WHERE kind "
                    "= 'Prompted' "
                    "AND run IN (SELECT run FROM events, json_each(body, '$.earlier') AS earlier "
                    "WHERE position = 0 AND earlier.value = ?)",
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

    def _status(self, run: str, stored: RunStatus) -> RunStatus:
        if stored == "running":
            with suppress(MadcapError), self.claim(run):
                return "stopped"
        return stored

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
