import sqlite3
import unicodedata
from contextlib import closing

import pytest

from tests.debaters import ANSWER, refusal, rephrasing, verdict
from tests.reviewing import shop, will_find


def test_list_is_newest_first(ask, madcap):
    ids = [ask(question=question)["id"] for question in ("first?", "second?")]
    listed = madcap("history", "list", "--json").json
    assert [(run["id"], run["mode"], run["status"], run["question"]) for run in listed] == [
        (ids[1], "debate", "done", "second?"),
        (ids[0], "debate", "done", "first?"),
    ]


def test_a_stored_run_reads_as_it_did_live(models, ask, madcap):
    models.will_concede("Assumes luck.")
    run = ask()
    assert madcap("history", "show", run["id"], "--json").json == run
    assert all(
        part in madcap("history", "show", "last").out for part in (ANSWER, "It ignores locking.", "HIGH")
    )


@pytest.mark.parametrize(
    "query",
    [
        "베이스",
        "큐",
        unicodedata.normalize("NFD", "데이터"),
        "c++",
        '"near(',
        "100%",
        "a_b",
        "--force",
        "THE peak",
    ],
)
def test_search_finds_parts_of_words_and_takes_punctuation_as_text(ask, madcap, query):
    wanted = ask(question='데이터베이스를 큐로? C++ "NEAR( 100% a_b --force')["id"]
    assert wanted in [run["id"] for run in madcap("history", "search", query, "--json").json]


@pytest.mark.parametrize("query", ["%", "_", "*", "' OR 1=1 --", "queue missing"])
def test_search_has_no_wildcards(ask, madcap, query):
    ask()
    assert madcap("history", "search", query, "--json").json == []


def test_labels_show_their_record(ask, madcap):
    for rating in ("right", "wrong", "right"):
        madcap("history", "rate", ask()["id"], rating)
    assert "high: right 2 times of 3" in madcap("ask", "Which queue?").out


def test_an_unfinished_run_cannot_be_rated_and_exports_as_unfinished(models, ask, madcap):
    models.will(Verdict=refusal())
    ask()
    assert madcap("history", "rate", "last", "right").status == 2
    assert "## No verdict" in madcap("history", "export", "last").out


def test_rm_leaves_no_trace_even_in_its_follow_ups(models, ask, madcap, home):
    models.will(
        Rephrasing=rephrasing("secret-question?"),
        Answer="secret-answer",
        Verdict=verdict(answer="secret-verdict"),
    )
    first = ask(question="secret-words?")["id"]
    second = ask("--continue")["id"]
    assert madcap("history", "rm", first).status == 0
    assert not any(b"secret-" in path.read_bytes() for path in home.glob("history.db*"))
    assert madcap("history", "show", second).status == 0
    ask("--continue")
    assert "secret-" not in models.asked("Answer")[-1].text


def test_a_run_that_is_named_twice_is_counted_once(ask, madcap):
    assert "Deleted 1 run." in madcap("history", "rm", ask()["id"], "last").err


def test_an_unknown_id_is_named(ask, madcap):
    ask()
    result = madcap("history", "show", "zzz")
    assert (result.status, "no run zzz" in result.err) == (2, True)


def test_a_damaged_database_is_named_and_left_alone(models, madcap, home):
    (home / "history.db").write_bytes(junk := b"not a database" * 100)
    result = madcap("ask", "Which queue?")
    assert (result.status, "history.db" in result.err, models.calls) == (1, True, [])
    assert (home / "history.db").read_bytes() == junk


def test_a_newer_database_is_named(ask, madcap, home):
    ask()
    with closing(sqlite3.connect(home / "history.db")) as db:
        db.execute("PRAGMA user_version = 99")
    assert "newer MADCAP" in madcap("history", "list").err


def test_export_takes_its_format_from_the_suffix(ask, madcap, tmp_path):
    ask()
    madcap("history", "export", "last", "-o", tmp_path / "run.HTML")
    assert (tmp_path / "run.HTML").read_text(encoding="utf-8").startswith("<!doctype html>")


def test_a_code_review_is_listed_by_what_it_concluded(models, madcap, tmp_path, monkeypatch):
    monkeypatch.chdir(shop(tmp_path / "shop").root)
    will_find(models)
    madcap("code-review")
    assert all(part in madcap("history").out for part in ("code review", "blocked (high)"))
    madcap("history", "dismiss", "last", "pay.py:2")
    (run,) = madcap("history", "list", "--json").json
    assert (run["mode"], run["confidence"], run["review"]) == ("pipeline", "high", "passed")
