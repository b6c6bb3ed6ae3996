import os
import shutil
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from threading import Barrier

import pytest

from madcap_tui.core.errors import MadcapError
from madcap_tui.service.service import Service
from madcap_tui.store.history import database, event_format
from madcap_tui.store.history.database import Database
from tests.debaters import verdict


@pytest.fixture
def sql(home):
    def run(statement, *values):
        with closing(sqlite3.connect(home / "history.db")) as db, db:
            return db.execute(statement, values).fetchall()

    return run


@pytest.fixture
def service():
    opened = Service(os.environ)
    yield opened
    opened.history.close()


@pytest.fixture
def disk(monkeypatch):
    """Set `disk["full"]`, and the history takes no more."""
    state, transaction = {"full": False}, Database.transaction

    def unless_full(self):
        if state["full"]:
            raise MadcapError("Cannot use history.db: the disk is full.")
        return transaction(self)

    monkeypatch.setattr(Database, "transaction", unless_full)
    return state


def test_many_can_make_it_at_once_in_a_folder_of_any_name(tmp_path):
    path, start = tmp_path / "내 폴더 #1 %41" / "history.db", Barrier(8)

    def write(number):
        with closing(Database(path)) as file:
            start.wait()
            with file.transaction() as db:
                db.execute(
                    "INSERT INTO runs VALUES (NULL, ?, NULL, '', '', '', '', 0, 0, 0, 0, '', '')", (number,)
                )

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(write, range(8)))
    with closing(Database(path)) as file:
        assert file.rows("SELECT count(*) FROM runs") == [(8,)]
        assert file.rows("PRAGMA journal_mode") == [("wal",)]


def test_a_later_schema_is_migrated_to_whole_or_not_at_all(ask, madcap, sql, monkeypatch):
    run, first = ask(), list(database.MIGRATIONS)
    monkeypatch.setattr(database, "MIGRATIONS", [*first, "ALTER TABLE runs ADD tag TEXT; nonsense"])
    assert (madcap("history", "list").status, sql("PRAGMA user_version")) == (1, [(len(first),)])
    monkeypatch.setattr(database, "MIGRATIONS", [*first, "ALTER TABLE runs ADD tag TEXT"])
    assert madcap("history", "show", "last", "--json").json == run
    assert sql("SELECT tag FROM runs") == [(None,)]


def test_an_older_event_is_upgraded_on_reading(ask, madcap, monkeypatch):
    def shouted(kind, fields):
        return fields | {"question": fields["question"].upper()} if kind == "run_started" else fields

    old = ask()["id"]
    monkeypatch.setattr(event_format, "UPGRADES", [*event_format.UPGRADES, shouted])
    questions = [madcap("history", "show", run, "--json").json["question"] for run in (old, ask()["id"])]
    assert questions == ["WHICH QUEUE?", "Which queue?"]


def test_a_damaged_run_can_be_removed_and_harms_no_other(ask, madcap, sql):
    first, second, third = ask()["id"], ask("--continue")["id"], ask()["id"]
    sql("UPDATE events SET body = '{' WHERE run = ?", second)
    assert f"history rm {second}" in madcap("history", "show", second).err
    assert [madcap("history", "rm", run).status for run in (first, second)] == [0, 0]
    assert [run["id"] for run in madcap("history", "list", "--json").json] == [third]


def test_the_log_of_a_history_that_was_moved_aside_does_not_reach_the_new_one(ask, madcap, home, service):
    ask()
    service.runs.rate(service.open("last"), "right")
    shutil.copy(home / "history.db-wal", home / "log")
    service.history.close()
    (home / "history.db").unlink()
    (home / "log").rename(home / "history.db-wal")
    run = ask()["id"]
    assert [each["id"] for each in madcap("history", "list", "--json").json] == [run]


@pytest.mark.skipif(os.name == "nt", reason="an open file cannot be deleted")
def test_a_history_that_is_deleted_while_open_is_not_written_to(ask, home, service):
    ask()
    run = service.open("last")
    (home / "history.db").unlink()
    with pytest.raises(MadcapError, match="deleted this run"):
        service.runs.rate(run, "right")


def test_a_run_that_has_ended_no_longer_depends_on_the_unsynced_log(ask, madcap, home, service, tmp_path):
    ask()
    # While this connection is open, no other empties the log as it closes.
    service.open("last")
    run = ask()["id"]
    madcap("history", "rate", run, "right")
    with closing(sqlite3.connect(shutil.copy(home / "history.db", tmp_path))) as db:
        assert db.execute("SELECT status, rating FROM runs WHERE id = ?", (run,)).fetchall() == [
            ("done", "right")
        ]


def test_a_key_in_a_pipelines_step_reaches_neither_a_model_nor_the_history(models, ask, home, tmp_path):
    (path := tmp_path / "steps.toml").write_text(
        '[[steps]]\nname = "a"\nrole = "answerer"\nfocus = "Use postgres://app:hunter2hunter2@db/app."'
    )
    assert ask("--pipeline", path)["status"] == "done"
    assert not any("hunter2" in call.text for call in models.calls)
    assert b"hunter2" not in (home / "history.db").read_bytes()


def test_events_that_had_to_wait_are_stored_once_there_is_room(models, ask, madcap, disk):
    models.will(Answer=lambda _: disk.update(full=True) or "A table.")
    models.will(Verdict=lambda _: disk.update(full=False) or verdict())
    run = ask()
    assert (run["error"], madcap("history", "show", "last", "--json").json) == (None, run)


def test_a_run_that_cannot_be_stored_makes_no_call(models, madcap, disk):
    disk["full"] = True
    result = madcap("ask", "Which queue?")
    assert (result.status, "--no-history" in result.err, models.calls) == (1, True, [])


def test_a_run_is_stale_after_another_has_added_to_it_whatever_was_read_since(ask, madcap, service):
    ask()
    run = service.open("last")
    madcap("history", "rate", "last", "right")
    service.history.load(run.state.id)
    assert run.is_stale
    with pytest.raises(MadcapError, match="Open it again"):
        service.runs.rate(run, "wrong")
    assert service.open("last").state.rating == "right"


def test_a_live_run_cannot_be_rated_or_deleted_from_elsewhere(models, ask, home):
    refusals = []

    def meanwhile(_call):
        other = Service(os.environ)
        with closing(other.history):
            run = other.open("last")
            for change in (lambda: other.runs.rate(run, "right"), lambda: other.runs.delete(["last"])):
                with pytest.raises(MadcapError, match="still going on") as refusal:
                    change()
                refusals.append(refusal)
        return {"kind": "none"}

    models.will_concede()
    models.will(Note=meanwhile)
    assert (ask()["error"], len(refusals), list((home / "running").iterdir())) == (None, 2, [])


@pytest.mark.parametrize("args", [("search", "\udcff"), ("list", "--limit", 10**30)])
def test_odd_arguments_are_no_trouble(ask, madcap, args):
    ask()
    assert madcap("history", *args).status == 0


def test_a_lock_that_stays_is_waited_for_only_once(ask, home, monkeypatch):
    ask()
    monkeypatch.setattr("madcap_tui.store.history.database.WAIT_SECONDS", 0.1)
    with closing(Database(home / "history.db")) as db, closing(sqlite3.connect(db.path)) as other:

        def write():
            with db.transaction() as connection:
                connection.execute("DELETE FROM quotations")

        other.execute("BEGIN IMMEDIATE")
        with pytest.raises(MadcapError, match="locked"):
            write()
        assert db.rows("PRAGMA busy_timeout") == [(50,)]
        other.rollback()
        write()
        assert db.rows("PRAGMA busy_timeout") == [(100,)]
