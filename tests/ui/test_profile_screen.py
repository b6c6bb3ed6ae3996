from contextlib import asynccontextmanager

import pytest

from madcap_tui.profile.curator import Curator
from madcap_tui.profile.store import ProfileStore
from tests.debaters import ANSWERER
from tests.ui.using import SMALL

LUCK, TRUST = "Assumes luck.", "Trusts benchmarks."


@pytest.fixture
def curator(home, models):
    curator = Curator(ProfileStore(home))
    curator.add(ANSWERER, TRUST, 3)
    curator.add(ANSWERER, LUCK, 1)
    return curator


@pytest.fixture
def curating(app, curator):
    @asynccontextmanager
    async def opened():
        async with app(SMALL) as user:
            await user.press("f2")
            await user.sees(f"{TRUST} 3 surfaced", f"{LUCK} 1 pending")
            yield user

    return opened


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        (["a", *"Skips tests", "enter"], {(TRUST, 3, None), (LUCK, 1, None), ("Skips tests", 2, None)}),
        (["e", *" Often.", "enter"], {(f"{TRUST} Often.", 3, None), (LUCK, 1, None)}),
        (["d"], {(LUCK, 1, None)}),
        (["down", "c", "7", "enter"], {(TRUST, 3, None), (LUCK, 7, None)}),
        (["down", "p"], {(TRUST, 3, None), (LUCK, 1, "pinned")}),
        (["m"], {(TRUST, 3, "muted"), (LUCK, 1, None)}),
        (["g", "enter"], {(LUCK, 4, None)}),
    ],
    ids=["add", "edit", "delete", "count", "pin", "mute", "merge"],
)
async def test_each_change_is_saved_and_can_be_undone(curating, curator, keys, expected):
    def saved():
        return {(note.text, note.count, note.mark) for note in curator.notes()}

    before = saved()
    async with curating() as user:
        await user.press(*keys)
        await user.until(lambda: saved() == expected)
        await user.press("u")
        await user.until(lambda: saved() == before)


async def test_filter_and_sort(curating):
    async with curating() as user:
        assert user.screen.index(TRUST) < user.screen.index(LUCK)
        await user.press("s", "s", "s")
        await user.sees("by text")
        assert user.screen.index(TRUST) > user.screen.index(LUCK)
        await user.type("/bench")
        await user.until(lambda: LUCK not in user.screen)
        await user.press("escape")
        await user.sees(LUCK)


async def test_copy_to_a_successor_and_switch_models(curating, curator):
    async with curating() as user:
        await user.type("yw/next")
        await user.sees("Profile of w/next", LUCK)
        assert len(curator.notes("w/next")) == 2
        await user.press("o", "enter")
        await user.sees(f"Profile of {ANSWERER}")


async def test_export_and_import(curating, curator):
    async with curating() as user:
        await user.press("x", "enter", "d", "i")
        await user.type("madcap-notes.toml")
        await user.is_told("Imported 2 notes")
        assert len(curator.notes()) == 2


async def test_an_edit_made_elsewhere_meanwhile_shows_and_survives(curating, curator):
    async with curating() as user:
        await user.press("e")
        curator.add(ANSWERER, "Skips tests.")
        await user.type("!")
        await user.sees("Skips tests.", f"{TRUST}!")


async def test_the_users_own_note_is_kept_even_if_it_is_about_style(curating):
    async with curating() as user:
        await user.type("aToo verbose")
        await user.sees("- Too verbose")


async def test_the_evidence_and_the_preview(app, models, curator):
    models.will_concede(TRUST)
    async with app(question="Q?") as user:
        await user.settled()
        await user.press("f2")
        await user.sees("Which queue suits a small team?", "It ignores locking.", f"- {TRUST}")
        assert f"- {LUCK}" not in user.screen
