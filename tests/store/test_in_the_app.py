"""The app on files that are damaged, or that cannot be written."""

import os
import random
import re

import pytest

from madcap_tui.core.errors import MadcapError
from madcap_tui.store.history.database import Database
from tests.debaters import verdict
from tests.endurance import damage
from tests.endurance.harness import Home
from tests.ui import conftest

app = conftest.app


@pytest.fixture
def place(home, models, madcap):
    damage.furnish(furnished := Home(home, models), madcap)
    return furnished


def full(_database):
    raise MadcapError("The disk is full.")


def said(user):
    notices = [notice.message for notice in user.app._notifications]
    return " ".join([re.sub(r"[\s│]", "", user.screen), user.app.runner.problem or "", *notices])


@pytest.mark.parametrize(
    ("name", "how", "ways"),
    [
        ("history.db", "garbage", [["f3"], ["f8"], ["Q", "enter"]]),
        ("history.db", "with a bad event", [["f3", "enter"]]),
        ("profile.toml", "newer", [["f2"], ["Q", "enter"]]),
        ("profile-undo.json", "truncated", [["f2", "u"], ["f2", "p"]]),
        ("state.toml", "garbage", [["f5", "down", "enter"], ["ctrl+n"]]),
    ],
)
async def test_a_file_that_is_damaged_while_it_runs_is_named(app, models, place, name, how, ways):
    spoil = next(case[2] for case in damage.CASES if case[:2] == (name, how))
    async with app() as user:
        spoil(place, name, random.Random(1))
        damaged = place.contents()
        models.calls.clear()
        for keys in ways:
            user.app.clear_notifications()
            await user.press(*keys)
            await user.until(lambda: name in said(user))
            while len(user.app.screen_stack) > 1:
                await user.press("escape")
    assert (place.contents(), models.calls) == (damaged, [])


async def test_a_verdict_that_cannot_be_saved_is_shown_and_saved_once_there_is_room(
    app, models, madcap, monkeypatch
):
    transaction = Database.transaction
    models.will(Verdict=lambda _: monkeypatch.setattr(Database, "transaction", full) or verdict())
    async with app(question="Q?") as user:
        await user.sees("Use the database.", "The verdict was not saved. The disk is full.")
        monkeypatch.setattr(Database, "transaction", transaction)
    assert madcap("history", "list", "--json").json[0]["status"] == "done"


@pytest.mark.usefixtures("headless")
def test_a_verdict_that_is_still_unsaved_on_leaving_is_printed_and_said_to_be(models, madcap, monkeypatch):
    models.will(Verdict=lambda _: monkeypatch.setattr(Database, "transaction", full) or verdict())
    result = madcap("Which queue?")
    assert (result.status, "Use the database." in result.out) == (1, True)
    assert ("The verdict was not saved" in result.err, "history show" in result.err) == (True, False)


@pytest.mark.skipif(os.name == "nt", reason="an open file cannot be deleted")
@pytest.mark.parametrize("garbage", [None, b"?" * 4096], ids=["deleted", "damaged"])
async def test_a_verdict_can_be_taken_away_when_the_history_is_lost(app, models, home, garbage):
    def lose_it(_call):
        for path in home.glob("history.db*"):
            path.unlink()
        return verdict()

    models.will(Verdict=lose_it)
    async with app(question="Q?") as user:
        await user.sees("The verdict was not saved.")
        if garbage:
            (home / "history.db").write_bytes(garbage)
        await user.app.run_action("on_run('copy_verdict')", user.app.screen)
        await user.until(lambda: "Use the database." in user.app.clipboard)
