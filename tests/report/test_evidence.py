"""Looks, quotes and checked facts in the plain terminal and the exports."""

import json
from types import SimpleNamespace

import pytest

from madcap_tui.core.domain import Attachments
from madcap_tui.report.evidence import without_folders
from tests.debaters import looks, verdict

SCRIPT = "price = 17\nprint(price * 23)"
HOSTILE = "# ``` <script>alert(1)</script> ![x](x.png) \x1b[2J"


@pytest.fixture
def repo(tmp_path):
    (root := tmp_path / "shop").mkdir()
    (root / "pay.py").write_text(f"import math\n\n\ndef pay(user):\n    return charge(user)\n{HOSTILE}\n")
    return root


@pytest.fixture
def debate(models, madcap, repo):
    def run(*quotes, facts=(), wanted=(("read", "pay.py"), ("python", SCRIPT)), options=(), **more):
        objection = {"claim": 1, "text": "It is wrong.", "quotes": quotes, "severity": "minor"}
        checked = [{"fact": fact, "quote": quote} for fact, quote in facts]
        ruling = json.dumps({**verdict("open"), "checked": checked, **more})
        models.will(Critique=[looks(*wanted), {"objections": [objection]}], Verdict=ruling)
        return madcap("ask", "Which queue?", "--repo", repo, *options)

    return run


FACTS = [("It imports math.", "import math"), ("The total is known.", "391"), ("It refunds.", "refund(user)")]


def test_the_terminal_shows_each_look_and_quote_live_and_from_the_history(debate, madcap, repo):
    live = debate("return charge(user)", "return refund(user)")
    for shown in (live.err, madcap("history", "show", "last").out):
        assert {
            f"Repo     {repo}",
            "  Critic: read pay.py → 6 lines",
            "  Critic: python price = 17 print(price * 23) → 391",
            "    “return charge(user)” (pay.py:5)",
            "    “return refund(user)” (not found)",
        } <= set(shown.splitlines())
    assert "“return refund(user)” (not found)" in live.out


def test_the_result_separates_what_was_checked_from_what_was_not(debate):
    out = debate(facts=FACTS, unchecked=["The bank is up."]).out
    assert out[out.index("Checked against") : out.index("  - Anything else")].splitlines() == [
        "Checked against evidence:",
        "  - It imports math.",
        "    “import math” (pay.py:1)",
        "  - The total is known.",
        "    “391” (computed)",
        "      price = 17",
        "      print(price * 23)",
        "",
        "Not checked:",
        "  - It refunds. (The Judge's quote for it was not found.)",
        "  - The bank is up.",
    ]


def test_a_fact_is_listed_once_and_never_as_both_checked_and_not(debate):
    out = debate(facts=FACTS * 2, unchecked=["It imports math."] * 2).out
    checked, recalled = out.split("Checked against")[1].split("Objections:")[0].split("Not checked:")
    assert [checked.count(fact) for fact, _ in FACTS] == [0, 1, 0]
    assert [recalled.count(fact) for fact, _ in FACTS] == [1, 0, 1]


def test_a_run_with_no_evidence_has_no_such_sections(models, madcap):
    assert "hecked against" not in (out := madcap("ask", "Which queue?").out)
    assert "Not checked:" not in out


def test_the_note_has_the_facts_and_only_the_full_export_has_every_look(debate, madcap):
    debate("return refund(user)", facts=FACTS)
    note, full = (madcap("history", "export", "last", *more).out for more in ((), ("--full",)))
    checked, recalled = note.split("### Checked against evidence")[1].split("### Not checked")
    assert all(part in checked for part in ("From pay.py:1:", "import math", "print(price * 23)", "391"))
    assert ("It refunds." in checked, "It refunds." in recalled, "not found:**" in recalled) == (
        False,
        True,
        True,
    )
    assert ("4| def pay" in note, "4| def pay" in full, full.count("### Look ")) == (False, True, 2)


def test_the_note_names_no_folder_of_the_user(debate, madcap, repo, tmp_path):
    (log := tmp_path / "out.log").write_text(f"Failed in {repo}/pay.py\n")
    debate(
        f"Failed in {repo}/pay.py",
        facts=[(f"{repo} fails.", f"in {repo}/pay.py")],
        unchecked=[f"{repo} builds."],
        options=("-f", log),
    )
    note = madcap("history", "export", "last").out
    assert all(part in note for part in ("From out.log:1:", "Failed in shop/pay.py", "Repository shop"))
    assert tmp_path.name not in note.replace("\\", "")


def test_text_from_tools_stays_text(debate, madcap):
    quote = "``` <script>alert(1)</script> ![x](x.png)"
    wanted = [("read", "pay.py"), ("python", f"{HOSTILE}\nprint(chr(27) + '[2J')"), ("<img src=x>", "<b>")]
    live = debate(quote, facts=[("It <b>says</b> so.", quote)], wanted=wanted)
    assert "\x1b" not in live.out + live.err
    page = madcap("history", "export", "last", "--full", "--format", "html").out
    assert page.count("``` &lt;script&gt;alert(1)") == 4
    assert not any(markup in page for markup in ("<script", "<img", "<b>", "\x1b"))


@pytest.mark.parametrize("home", ["/", "/home/ann"])
def test_hiding_folders_leaves_code_alone_in_a_container(monkeypatch, home):
    monkeypatch.setenv("HOME", home)
    started = SimpleNamespace(repos=["/app", "/srv/shop"], attachments=Attachments())
    code = 'get("https://a.example/", "/app/static", total / 2)  // '
    hidden = without_folders(f"{code}/srv/shop/pay.py", SimpleNamespace(started=started))
    assert hidden == f"{code}shop/pay.py"
