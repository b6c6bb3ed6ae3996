"""Each file, damaged in each way, through each command that uses it."""

import re
from functools import partial

from madcap_tui.store.config import save_picks
from madcap_tui.store.home import Home as Folders
from tests.endurance.harness import HABIT, fresh_home, report

ASK = ("ask", "Which queue?")
READ_A_RUN = [
    ("history", "show", "last"),
    ("history", "export", "last"),
    ("history", "rate", "last", "right"),
    ("decide", "last", "Wait."),
    ("resume", "last"),
    (*ASK, "--continue"),
]
READ_THE_RUNS = [("history", "list"), ("history", "search", "queue"), ("health",)]
CHANGE_NOTES = [
    ("profile", "add", "Trusts benchmarks."),
    ("profile", "edit", "NOTE", "--count", "7"),
    ("profile", "pin", "NOTE"),
    ("profile", "mute", "NOTE"),
    ("profile", "rm", "NOTE"),
    ("profile", "copy", "work/qwen3", "work/qwen4"),
    ("profile", "import", "EXPORT", "--model", "work/qwen4"),
    ("profile", "undo"),
    ("history", "rm", "last"),
]
USERS = {
    "history.db": [
        ASK,
        ("eval", "QUESTIONS"),
        *READ_A_RUN,
        *READ_THE_RUNS,
        ("history", "rm", "last"),
        ("doctor",),
    ],
    "profile.toml": [
        ASK,
        (*ASK, "--mode", "audit"),
        ("decide", "last", "Wait."),
        ("profile", "list"),
        ("profile", "export"),
        *CHANGE_NOTES,
        ("doctor",),
    ],
    "profile-undo.json": [*CHANGE_NOTES, ("doctor",)],
    "state.toml": [ASK, ("eval", "QUESTIONS"), ("profile", "add", "Trusts benchmarks."), ("doctor",)],
}
REMEDY = re.compile(r"Restore|Upgrade|Delete it|Correct|Save it|Add it|Did you mean|history rm")


def _bytes(change):
    return lambda home, name, chance: (home.path / name).write_bytes(
        change((home.path / name).read_bytes(), chance)
    )


def _sql(statement):
    return lambda home, _name, _chance: home.sql(statement)


def _overwritten(data, chance, start, length):
    return data[:start] + chance.randbytes(length) + data[start + length :]


def _pages_of(table):
    def damage(home, name, chance):
        ((size,),) = home.sql("PRAGMA page_size")
        for (page,) in home.sql("SELECT rootpage FROM sqlite_schema WHERE tbl_name = ?", table):
            (home.path / name).write_bytes(
                _overwritten((home.path / name).read_bytes(), chance, (page - 1) * size, size)
            )

    return damage


_ANY_FILE = {
    "garbage": _bytes(lambda data, chance: chance.randbytes(len(data))),
    "empty": _bytes(lambda _data, _chance: b""),
}
_TEXT = {
    **_ANY_FILE,
    "truncated": _bytes(lambda data, _chance: data[: data.rindex(b'"')]),
    "damaged in the middle": _bytes(
        lambda data, _chance: data[: len(data) // 2] + bytes(4) + data[len(data) // 2 + 4 :]
    ),
    "newer": _bytes(lambda data, _chance: re.sub(rb'(version"? ?[=:] ?)1', rb"\g<1>2", data)),
}
_ROW = "UPDATE events SET {} WHERE kind = 'turn_started'"
CASES = [
    *((name, how, damage, USERS[name]) for name in list(USERS)[1:] for how, damage in _TEXT.items()),
    *(
        ("history.db", how, damage, USERS["history.db"])
        for how, damage in {
            **_ANY_FILE,
            "truncated": _bytes(lambda data, _chance: data[: len(data) // 2]),
            "damaged in the middle, in the runs": _pages_of("runs"),
            "newer": _sql("PRAGMA user_version = 99"),
            "another program's": _sql("PRAGMA application_id = 0"),
        }.items()
    ),
    (
        "history.db",
        "damaged in the middle, in the events",
        _pages_of("events"),
        [ASK, *READ_A_RUN, ("doctor",)],
    ),
    ("history.db", "with a bad event", _sql(_ROW.format("body = x'7bff'")), READ_A_RUN),
    (
        "history.db",
        "with an event that cannot follow",
        _sql(_ROW.format("body = json_set(body, '$.key', 'x')")),
        READ_A_RUN,
    ),
    ("history.db", "with an event missing", _sql("DELETE FROM events WHERE kind = 'rephrased'"), READ_A_RUN),
    ("history.db", "with a newer event", _sql(_ROW.format("version = 99")), READ_A_RUN),
    ("history.db", "with a bad row", _sql("UPDATE runs SET started = 'x', figures = 'x'"), READ_THE_RUNS),
]


def furnish(home, run):
    """Every store gets some content. Returns what the capitals in the commands above stand for."""
    assert [run(*ASK).status, run(*ASK, "--mode", "audit").status] == [0, 0]
    note = run("profile", "add", HABIT).out.strip()
    run("profile", "export", home.path / "notes.toml")
    (home.path / "questions.csv").write_text("question,gold\nWhich?,42\n")
    save_picks(Folders.locate({"MADCAP_HOME": str(home.path)}), theme="light")
    return {"NOTE": note, "EXPORT": home.path / "notes.toml", "QUESTIONS": home.path / "questions.csv"}


def survives(home, run, names, case, chance):
    name, how, damage, commands = case
    healthy = home.contents()
    damage(home, name, chance)
    damaged = home.contents()
    for command in commands:
        home.models.calls.clear()
        ran = run(*(names.get(word, word) for word in command))
        said = ran.err + ran.out
        assert ran.status in (1, 2), (name, how, command, ran)
        assert name in said, (name, how, command, ran)
        assert REMEDY.search(said), (name, how, command, ran)
        assert ("newer" in how) == ("newer MADCAP" in said), (name, how, command, ran)
        assert home.contents() == damaged, (name, how, command)
        assert command == ("doctor",) or not home.models.calls, (name, how, command)
    if name != "state.toml":
        ran = run(*ASK, "--mode", "vote", "--no-history", "--no-profile", "--json")
        assert (ran.status, ran.json["verdict"]["answer"], home.contents()) == (0, "42", damaged), (
            name,
            how,
            ran,
        )
    for each, data in healthy.items():
        (home.path / each).write_bytes(data)


def main(chance):
    with fresh_home() as home:
        check = partial(survives, home, home.run, furnish(home, home.run))
        for case in CASES:
            check(case, chance)
    for name in USERS:
        cases = [case for case in CASES if case[0] == name]
        tried = sum(len(commands) for *_, commands in cases)
        report(
            f"{name}, in {len(cases)} ways: commands that name it and change no byte", f"{tried} of {tried}"
        )
