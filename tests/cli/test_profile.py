from concurrent.futures import ThreadPoolExecutor

import pytest

from madcap_tui.profile.curator import Curator
from madcap_tui.profile.store import ProfileStore
from tests.debaters import ANSWERER

pytestmark = pytest.mark.usefixtures("models")


@pytest.fixture
def profile(madcap):
    def run(*args):
        result = madcap("profile", *args)
        assert result.status == 0, result.err
        return result.out.strip()

    return run


@pytest.fixture
def notes(madcap):
    return lambda: {
        (each["model"], each["text"], each["count"], each["status"])
        for each in madcap("profile", "list", "--json").json
    }


def test_every_change_can_be_undone(profile, notes):
    first, second = profile("add", "Assumes luck."), profile("add", "Trusts benchmarks.")
    changes = [
        ("edit", first, "Assumes good luck.", "--count", 1),
        ("pin", first),
        ("mute", second),
        ("mute", second, "--off"),
        ("copy", ANSWERER, "work/qwen4"),
        ("merge", second, first),
        ("rm", first),
    ]
    seen = []
    for change in changes:
        seen.append(notes())
        profile(*change)
        assert notes() != seen[-1]
    assert notes() == {
        ("work/qwen4", "Assumes good luck.", 1, "pinned"),
        ("work/qwen4", "Trusts benchmarks.", 2, "surfaced"),
    }
    for earlier in reversed(seen):
        profile("undo")
        assert notes() == earlier


def test_undo_keeps_a_sighting_made_since(models, ask, profile, notes):
    profile("pin", profile("add", "Assumes luck."))
    models.will_concede("Assumes luck.")
    ask()
    profile("undo")
    assert notes() == {(ANSWERER, "Assumes luck.", 3, "surfaced")}


def test_importing_twice_changes_nothing(profile, notes, tmp_path):
    note = profile("add", "상관관계를 인과관계로 단정한다.")
    before = notes()
    profile("export", tmp_path / "notes.toml")
    profile("rm", note)
    for _ in range(2):
        profile("import", tmp_path / "notes.toml")
        assert notes() == before


def test_edits_and_comments_made_by_hand_survive(profile, notes, home):
    first = profile("add", "Assumes luck.")
    path = home / "profile.toml"
    by_hand = f"""
        [[notes]]
        # Seen in review.
        model = "{ANSWERER}"
        text = "Trusts benchmarks."  # twice
        mark = "Pinned"
    """
    path.write_bytes(b"\xef\xbb\xbf" + (path.read_text() + by_hand).replace("\n", "\r\n").encode())
    profile("rm", first)
    assert notes() == {(ANSWERER, "Trusts benchmarks.", 2, "pinned")}
    assert all(comment in path.read_text() for comment in ("# Seen in review.", "# twice"))


def test_writers_at_once_lose_no_count(home, notes):
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda _: Curator(ProfileStore(home)).add(ANSWERER, "Assumes luck."), range(16)))
    assert notes() == {(ANSWERER, "Assumes luck.", 17, "surfaced")}


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("version = 2", "newer MADCAP"),
        ("[[notes]\n", "not valid TOML"),
        ("version =\xa01", "no-break spaces"),
        ('[[notes]]\nmodel = "a/b"\ntxt = "x"', "`text`"),
    ],
)
def test_a_bad_file_is_named_and_never_overwritten(madcap, home, text, named):
    (home / "profile.toml").write_text(text, "utf-8")
    result = madcap("profile", "add", "Assumes luck.")
    assert (result.status, named in result.err, (home / "profile.toml").read_text("utf-8")) == (2, True, text)


@pytest.mark.parametrize("args", [("add", " "), ("rm", "nothing"), ("undo",)])
def test_what_cannot_be_done_exits_2(madcap, args):
    assert madcap("profile", *args).status == 2


@pytest.mark.parametrize(
    "text", ["Gives long lists of options instead of committing to one", "Too verbose.", "말투가 거만하다."]
)
def test_the_users_own_note_is_kept_whatever_it_is_about(models, ask, profile, notes, tmp_path, text):
    kept = {(ANSWERER, text, 2, "surfaced")}
    profile("rm", profile("add", text))
    note = profile("add", "Assumes luck.")
    profile("edit", note, text)
    assert notes() == kept
    profile("export", tmp_path / "notes.toml")
    profile("rm", note)
    profile("import", tmp_path / "notes.toml")
    assert notes() == kept
    ask()
    assert text in models.asked("Critique")[0].text
