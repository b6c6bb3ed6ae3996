"""Creates, opens and migrates history.db, and turns SQLite's errors into advice."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import quote

from madcap_tui.core.errors import MadcapError, UsageError
from madcap_tui.store.files import commit_temp, is_absent, temp_path, write_temp, writing
from madcap_tui.store.locks import WAIT_SECONDS, locked

APPLICATION_ID = int.from_bytes(b"MCAP")

# Append only, one for each release that needs one. A database at `user_version` n has had the first n.
MIGRATIONS = [
    """
    CREATE TABLE runs (
        number INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, trial TEXT UNIQUE, started TEXT NOT NULL,
        mode TEXT NOT NULL, seats TEXT NOT NULL, status TEXT NOT NULL, confidence TEXT, rating TEXT,
        figures TEXT, taught TEXT, question TEXT NOT NULL, searchable TEXT NOT NULL
    );
    CREATE TABLE events (
        run TEXT NOT NULL REFERENCES runs (id) ON DELETE CASCADE, position INTEGER NOT NULL,
        version INTEGER NOT NULL, kind TEXT NOT NULL, body TEXT NOT NULL, PRIMARY KEY (run, position)
    );
    CREATE TABLE quotations (
        source TEXT NOT NULL, run TEXT NOT NULL REFERENCES runs (id) ON DELETE CASCADE,
        PRIMARY KEY (run, source)
    ) WITHOUT ROWID;
    CREATE INDEX quoted_runs ON quotations (source);
    CREATE INDEX rated_runs ON runs (confidence, rating) WHERE rating IS NOT NULL AND trial IS NULL;
    CREATE INDEX teaching_runs ON runs (number) WHERE taught IS NOT NULL;
    """,
    # 1.1.0. Earlier events keep their attachments: moving them would stall a start, and free no disk.
    """
    CREATE TABLE texts (
        id INTEGER PRIMARY KEY AUTOINCREMENT, digest BLOB NOT NULL UNIQUE, text TEXT NOT NULL
    );
    CREATE TABLE cuts (
        run TEXT NOT NULL, position INTEGER NOT NULL, places TEXT NOT NULL, PRIMARY KEY (run, position),
        FOREIGN KEY (run, position) REFERENCES events ON DELETE CASCADE
    );
    CREATE TABLE given_answers (
        run TEXT PRIMARY KEY REFERENCES runs (id) ON DELETE CASCADE, outcome TEXT NOT NULL
    ) WITHOUT ROWID;
    """,
]

_MIN_PAGE_BYTES = 512
_IMMUTABLE = "immutable=1"
# A live run tries again with each event, and a full wait for each would freeze it.
_SECONDS_ONCE_LOCKED = 0.05
_WRITE_ERRORS = (
    sqlite3.SQLITE_READONLY,
    sqlite3.SQLITE_CANTOPEN,
    sqlite3.SQLITE_IOERR,
    sqlite3.SQLITE_FULL,
    sqlite3.SQLITE_PERM,
)


class Database:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._connection: sqlite3.Connection | None = None
        self._found_locked = False

    def rows(self, sql: str, *values: object) -> list[Any]:
        with self._friendly_errors():
            if self._is_missing():
                return []
            try:
                db = self._connect()
            except sqlite3.OperationalError as error:
                # Even a reader makes files beside a WAL database, which a full or read-only disk refuses.
                # With no log waiting to be applied, the file is whole and can be read as it stands.
                log = self._companion_file("-wal")
                if _code(error) not in _WRITE_ERRORS or (log.exists() and log.stat().st_size):
                    raise
                with closing(self._open(_IMMUTABLE)) as db:
                    return db.execute(sql, values).fetchall()
            return db.execute(sql, values).fetchall()

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        with self._friendly_errors(), writing(self.path):
            if self._is_missing():
                self._create()
            with self._connect() as db:
                yield db
            if self._found_locked:
                self._found_locked = False
                self.close()

    def check(self) -> None:
        """Run SQLite's integrity check. Queries notice damage only on the pages that they read."""
        if self.rows("PRAGMA integrity_check(1)") not in ([], [("ok",)]):
            raise self._damaged("it fails SQLite's integrity check")

    def close(self) -> None:
        if self._connection:
            self._connection.close()
            self._connection = None

    def _is_missing(self) -> bool:
        """Whether the file is absent. If so the connection is closed, or later writes would be lost."""
        if gone := is_absent(self.path):
            self.close()
        return gone

    def _connect(self) -> sqlite3.Connection:
        if self._connection is None:
            self._connection = self._open("mode=rw")
        return self._connection

    def _open(self, how: str) -> sqlite3.Connection:
        # SQLite would take such a file for a new database, and drop its log.
        if self.path.stat().st_size < _MIN_PAGE_BYTES:
            raise self._damaged("it is empty or cut short")
        address = f"file:{quote(os.fsencode(self.path), safe='')}?{how}"
        seconds = _SECONDS_ONCE_LOCKED if self._found_locked else WAIT_SECONDS
        db = sqlite3.connect(address, timeout=seconds, isolation_level="IMMEDIATE", uri=True)
        db.text_factory = lambda text: text.decode(errors="replace")
        try:
            if db.execute("PRAGMA application_id").fetchone() != (APPLICATION_ID,):
                raise self._damaged("it is some other database")
            if _version(db) > len(MIGRATIONS):
                raise UsageError(f"{self.path} was written by a newer MADCAP. Upgrade MADCAP to use it.")
            if how == _IMMUTABLE:
                _add_missing_tables_in_memory(db)
            elif _version(db) < len(MIGRATIONS):
                with locked(self.path):
                    _migrate(db)
            # With WAL, NORMAL survives a killed process and spares the screen a sync on every event.
            db.executescript(
                "PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON; PRAGMA synchronous = NORMAL"
            )
        except BaseException:
            db.close()
            raise
        return db

    def _create(self) -> None:
        """Create the database atomically, so that an incomplete file is known to be damaged."""
        with locked(self.path):
            if not is_absent(self.path):
                return
            write_temp(self.path, "")
            with closing(sqlite3.connect(temp_path(self.path))) as db:
                db.executescript(f"PRAGMA journal_mode = MEMORY; PRAGMA application_id = {APPLICATION_ID}")
                _migrate(db)
                db.execute("PRAGMA journal_mode = WAL")
            # What a database that was moved aside left behind would be applied to this one.
            for suffix in ("-wal", "-shm"):
                self._companion_file(suffix).unlink(missing_ok=True)
            commit_temp(self.path)

    def _companion_file(self, suffix: str) -> Path:
        return Path(f"{self.path.resolve()}{suffix}")

    def _damaged(self, how: str) -> MadcapError:
        return MadcapError(
            f"{self.path} is damaged: {how}. Restore a copy, or move it aside, with any "
            f"{self.path.name}-wal, to start a new history."
        )

    @contextmanager
    def _friendly_errors(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.IntegrityError:
            raise MadcapError("Another process has changed or deleted this run. Open it again.") from None
        except OSError as error:
            raise MadcapError(f"Cannot read {self.path}: {error.strerror}. Check its permissions.") from None
        except sqlite3.Error as error:
            # The remedy may be another file in its place.
            self.close()
            if _code(error) in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED):
                self._found_locked = True
                raise MadcapError(f"Another process keeps {self.path} locked. Try again.") from None
            if _code(error) in _WRITE_ERRORS:
                raise MadcapError(
                    f"Cannot use {self.path}: {error}. Check its permissions and the free space."
                ) from None
            raise self._damaged(str(error)) from None


def _code(error: sqlite3.Error) -> int:
    """The primary result code. Errors that Python itself raises have none."""
    return getattr(error, "sqlite_errorcode", 0) & 0xFF


def _version(db: sqlite3.Connection) -> int:
    return int(db.execute("PRAGMA user_version").fetchone()[0])


def _add_missing_tables_in_memory(db: sqlite3.Connection) -> None:
    """Add newer tables as temporary ones, so that a file that cannot be migrated can still be read."""
    db.execute("PRAGMA temp_store = MEMORY")
    for script in MIGRATIONS[_version(db) :]:
        db.executescript(script.replace("CREATE TABLE", "CREATE TEMP TABLE"))


def _migrate(db: sqlite3.Connection) -> None:
    done = _version(db)
    for number, script in enumerate(MIGRATIONS[done:], done + 1):
        db.executescript(f"BEGIN IMMEDIATE; {script}; PRAGMA user_version = {number}; COMMIT")
