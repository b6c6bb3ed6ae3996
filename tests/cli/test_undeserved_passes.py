"""Ways in which a review of a real repository could pass, or look whole, and not deserve to."""

import pytest

from tests.debaters import ANSWERER, challenged, found, looks, refusal, verdict
from tests.reviewing import AFTER, FIRST, LINE, SECOND, finding, will_find

PROMISE = "Callers have capped the amount"
GUARD = "assert amount <= order.total"
TOKEN = "ghp_" + "aB3d" * 9

pytestmark = pytest.mark.usefixtures("repo")


def sarif_of(madcap):
    (run,) = madcap("history", "export", "last", "--format", "sarif").json["runs"]
    notices = run["invocations"][0]["toolExecutionNotifications"]
    return run, {each["level"]: each["message"]["text"] for each in notices}


def test_one_reviewer_of_two_is_no_whole_review(models, madcap):
    models.will(SECOND, Findings=refusal())
    result = madcap("code-review")
    assert (result.status, result.out.split(":")[0]) == (3, "Incomplete")
    assert "pay.py: one of its reviews failed" in result.out
    assert [each["ruleId"] for each in sarif_of(madcap)[0]["results"]] == ["not-reviewed"]

    models.will(SECOND, Findings=refusal())
    attached = madcap("ask", "Fit?", "--pipeline", "code-review", "-f", "pay.py", "--json")
    assert attached.json["verdict"]["answer"].startswith("Incomplete: ")


def test_a_pass_with_a_lowered_label_says_so_in_its_headline_and_in_sarif(models, madcap):
    models.will(Verdict={**verdict(), "unchecked": ["Whether amounts can be negative."]})
    assert madcap("code-review").out.startswith("Passed. No finding stands. Confidence is only medium.")
    run, notices = sarif_of(madcap)
    assert (run["properties"]["confidence"], "can be negative" in notices["warning"]) == ("medium", True)


def test_a_judge_that_objects_with_no_finding_is_shown_as_advice(models, madcap):
    def review(*options):
        models.will(Verdict=verdict(answer="Do not merge.", confidence="low"))
        return madcap("code-review", *options)

    assert "The Judge's advice: Do not merge." in review().out
    assert (review().status, review("--min-confidence", "high").status) == (0, 3)


def test_a_refutation_by_an_unknown_family_counts_and_lowers_the_label(models, madcap):
    will_find(models, outcome="refuted")
    result = madcap("code-review", "--answerer", "work/house")
    assert result.out.startswith("Passed. No finding stands. Confidence is only medium.")


@pytest.mark.parametrize("mark", ["--assume-unchanged", "--skip-worktree"])
def test_an_edit_that_git_is_told_to_overlook_is_no_change(repo, madcap, mark):
    repo.git("update-index", mark, "pay.py")
    assert (repo.git("diff", "HEAD"), madcap("code-review").status) == ("", 2)


def test_the_label_speaks_of_the_change_and_not_of_a_debate(repo, madcap):
    repo.write({"uv.lock": "version = 1\n"})
    result = madcap("code-review").out
    assert "✓ The reviewers got the whole change, but for 1 file left out." in result
    assert not any(word in result for word in ("debated", "recall", "✗"))


@pytest.mark.parametrize(
    ("name", "status", "headline"), [("uv.lock", 0, "Nothing to review."), (".env", 3, "Incomplete: 1 file")]
)
def test_a_change_with_nothing_to_read_costs_no_call_and_ends_as_it_would_beside_code(
    repo, models, madcap, name, status, headline
):
    repo.git("checkout", "pay.py")
    repo.write({name: "version = 1\n"})
    result = madcap("code-review")
    assert (result.status, models.calls) == (status, [])
    assert (result.out.startswith(headline), name in result.out, "Judge" in result.out) == (True, True, False)
    assert madcap("history", "export", "last").out.startswith(f"## {headline}")
    assert len(sarif_of(madcap)[0]["results"]) == bool(status)
    assert madcap("resume", "last", "--json").json["blocks"] == bool(status)
    assert madcap("code-review", "--min-confidence", "medium").status == 3
    assert madcap("ask", "Is it safe?", "--continue").status == 0


@pytest.mark.parametrize(
    ("name", "text", "quote", "status"),
    [
        ("caps.py", f'def cap():\n    """Caps.\n\n    {PROMISE}\n    """\n', PROMISE, 3),
        ("caps.py", f"limit = None  # {PROMISE}\n", PROMISE, 3),
        ("caps.js", f"/*\n{PROMISE}\n*/\n", PROMISE, 3),
        (f"{TOKEN}.js", f"/*\n{PROMISE}\n*/\n", PROMISE, 3),
        ("caps", f"#!/bin/sh\nlimit=  # {GUARD}\n", GUARD, 3),
        ("NOTES.md", f"{PROMISE}\n", PROMISE, 3),
        ("old.patch", f"--- a/api.py\n+++ b/api.py\n@@ -1,0 +2 @@\n+{GUARD}\n", GUARD, 3),
        ("caps.py", f"{GUARD}  # {PROMISE}\n", f"{GUARD}  # {PROMISE}", 0),
        ("caps.py", 'run(\n    """\n    CHECK (amount <= total)\n    """\n)\n', "CHECK (amount <= total)", 0),
    ],
    ids=[
        "docstring",
        "end of a line",
        "block",
        "masked name",
        "script",
        "document",
        "patch",
        "code",
        "query",
    ],
)
def test_only_code_refutes(repo, models, madcap, name, text, quote, status):
    repo.write({name: text})
    models.will(FIRST, Findings=found(finding()))
    models.will(Challenge=[looks(("read", name)), challenged("refuted", quote)])
    assert madcap("code-review").status == status


@pytest.mark.parametrize(
    ("name", "text", "status"),
    [
        *((name, "Refunds are capped", 3) for name in ("NOTES.txt", "README", "CHANGELOG", "old.log")),
        ("docs/refunds.html", GUARD, 3),
        ("pay.py.orig", GUARD, 3),
        ("DESIGN", f"{PROMISE} (see the API).", 3),
        ("help.html", f'<p class="note">{PROMISE}</p>', 3),
        ("form.html", '<input name="amount" max="100">', 0),
        ("mail.txt", "{% if amount <= total %}", 0),
        ("limits.conf.j2", "max_refund {{ total }}", 0),
        ("Makefile", "deploy: lint test check caps", 0),
        ("Dockerfile", "USER nobody", 0),
        ("Jenkinsfile", "sh 'make check'", 0),
        ("requirements-dev.txt", "payments>=2.1", 0),
        ("sshd.conf", "PermitRootLogin no", 0),
        ("history.py", "assert amount is not None", 0),
        ("install", "#!/usr/bin/env python3\nassert amount is not None", 0),
    ],
)
def test_code_and_settings_refute_and_prose_does_not(repo, models, madcap, name, text, status):
    repo.write({name: f"{text}\n"})
    models.will(FIRST, Findings=found(finding()))
    models.will(Challenge=challenged("refuted", text.splitlines()[-1]))
    assert madcap("code-review").status == status


@pytest.mark.parametrize("name", ["ticket.txt", "ticket"])
def test_attached_prose_does_not_refute(repo, models, madcap, name):
    repo.write({f"../{name}": f"{PROMISE}\n"})
    models.will(FIRST, Findings=found(finding()))
    models.will(Challenge=challenged("refuted", PROMISE))
    assert madcap("code-review", "-f", f"../{name}").status == 3


@pytest.mark.parametrize(
    ("fields", "located", "status_by_other_code"),
    [
        ({"quote": "return order.pay_back(amt)"}, False, 0),
        ({"quote": ""}, False, 0),
        ({"file": "api.py", "quote": "order.pay_back(amount)"}, False, 3),
        ({"file": "billing.py", "quote": "pay_back(amt)"}, False, 3),
        ({"file": "src/pay.py", "quote": "order.pay_back(amount)"}, True, 0),
        ({"file": "pay.py:2", "quote": "order.pay_back(amount)"}, True, 0),
        ({"line": 1, "quote": AFTER}, True, 0),
    ],
    ids=["misquoted", "no quote", "other file", "no such file", "wrong folder", "with its line", "two lines"],
)
def test_a_finding_is_never_refuted_by_a_line_that_it_may_mean(
    models, madcap, fields, located, status_by_other_code
):
    models.will(FIRST, Findings=found(finding(**fields)))
    models.will(Challenge=[looks(("read", "api.py")), challenged("refuted", LINE)])
    (standing,) = madcap("code-review", "--json").json["findings"]
    assert (standing["status"], standing["located"]) == ("unconfirmed", located)

    will_find(models, finding(**fields), outcome="refuted")
    assert madcap("code-review").status == status_by_other_code


def test_a_finding_on_a_piped_diff_may_mean_any_file_in_it(repo, models, madcap):
    models.will(FIRST, Findings=found(finding(file="stdin", quote="pay_back(amt)")))
    models.will(Challenge=challenged("refuted", LINE))
    run = madcap("ask", "Fit?", "--pipeline", "code-review", "--json", stdin=repo.git("diff") + "\n").json
    assert [each["status"] for each in run["findings"]] == ["unconfirmed"]


def test_a_dismissal_does_not_cover_a_like_line_that_a_later_change_adds(repo, models, madcap):
    will_find(models)
    madcap("code-review")
    madcap("history", "dismiss", "last", "pay.py:2")
    repo.commit({})
    repo.write({"pay.py": f"{AFTER}\n\ndef goodwill(order, amount):\n    {LINE}\n"})
    will_find(models, finding(), finding(line=6))
    run = madcap("code-review", "--json").json
    assert [[each["line"] for each in run[fate]] for fate in ("findings", "dismissed")] == [[6], [2]]


@pytest.mark.parametrize("reviewer", [FIRST, SECOND])
def test_two_defects_on_one_line_are_dismissed_one_by_one(models, madcap, reviewer):
    other = finding(text="A negative amount charges the customer.", title="A refund can be negative")
    models.will(FIRST, Findings=found(finding(), *[other] * (reviewer == FIRST)))
    models.will(SECOND, Findings=found(*[other] * (reviewer == SECOND)))
    madcap("code-review")
    unclear = madcap("history", "dismiss", "last", "pay.py:2")
    assert (unclear.status, "pay.py:2#2 (A refund can be negative)" in unclear.err) == (2, True)
    assert "1 major finding stands" in madcap("history", "dismiss", "last", "pay.py:2#1").err
    assert "Passed" in madcap("history", "dismiss", "last", "pay.py:2#2").err


@pytest.mark.parametrize(
    ("challenger", "same_as", "status"),
    [(ANSWERER, 1, 0), (ANSWERER, 0, 3), (ANSWERER, 2, 3), ("work/qwen3-4b", 1, 3)],
)
def test_a_dismissal_covers_only_what_an_able_model_calls_the_same_defect(
    models, madcap, challenger, same_as, status
):
    def review():
        models.will(FIRST, Findings=found(finding(text="In other words, or another defect.")))
        models.will(Challenge=challenged("confirmed", LINE, same_as=same_as))
        return madcap("code-review", "--answerer", challenger).status

    will_find(models)
    madcap("code-review")
    madcap("history", "dismiss", "last", "pay.py:2")
    assert (review(), madcap("resume", "last").status) == (status, status)
    assert (finding()["text"] in models.asked("Challenge")[-1].text) == (challenger == ANSWERER)
    assert "Do not merge" in madcap("history", "dismiss", "last", "pay.py:2", "--undo").err
    assert review() == 3


@pytest.mark.parametrize("form", [[], ["--commit", "HEAD"]])
def test_no_look_shows_an_excluded_file_or_a_renamed_key_file(repo, models, madcap, monkeypatch, form):
    repo.commit({"app/data/people.csv": "Kim,PRIVATE-1\n", ".env": "HOST=PRIVATE-2\n", "app/main.py": "1\n"})
    repo.git("mv", ".env", "env [old].txt")
    (repo.root / "alias.csv").symlink_to("app/data/people.csv")
    (repo.commit if form else repo.write)({"pay.py": f"{AFTER}\n"})
    paths = ("app/data/people.csv", "alias.csv", "env [old].txt", "api.py")
    prying = looks(("search", "PRIVATE-"), *(("read", path) for path in paths))
    models.will(Findings=[refusal(), refusal(), prying], Critique=prying)

    monkeypatch.chdir(repo.root / "app")
    madcap("code-review", *form, "--exclude", "data/*.csv")
    monkeypatch.chdir(repo.root.parent)
    madcap("resume", "last")
    madcap("ask", "And the data?", "--continue")

    for kind in ("Findings", "Critique"):
        assert any("def handle" in call.text for call in models.asked(kind))
    assert not any(f"PRIVATE-{number}" in call.text for call in models.calls for number in (1, 2))


def test_a_question_on_a_repository_keeps_excluded_files_from_its_seats(repo, models, madcap):
    models.will(Looks=looks(("search", "def "), ("read", "api.py")))
    madcap("ask", "Is it safe?", "--repo", ".", "--exclude", "api.py")
    assert [each in models.asked("Answer")[0].text for each in ("def refund", "def handle")] == [True, False]


def test_seats_read_what_git_tracks_even_if_an_ignore_rule_matches_it(repo, models, madcap):
    repo.commit({"lib/kept.py": "mark = 'KEPT-1'\n", "z.cfg": "KEPT-2\n", "lib/.env": "A=PRIVATE-1\n"})
    repo.commit({"moved/a.py": "KEPT-3\n", "lib/gone.py": "KEPT-4\n", "../outside/a.py": "PRIVATE-2\n"})
    repo.write({".gitignore": "lib/\nmoved\n*.cfg\n", "lib/own.py": "PRIVATE-3\n", "own.cfg": "PRIVATE-4\n"})
    repo.write({"moved/a.py": None, "lib/gone.py": None})
    (repo.root / "moved").rmdir()
    (repo.root / "moved").symlink_to("../outside")
    reads = (("read", path) for path in ("lib/kept.py", "lib/own.py", "own.cfg"))
    models.will(FIRST, Findings=looks(("search", "[TE]-[1-4]"), ("search", "- path:lib"), *reads))
    madcap("code-review")
    seen = "".join(call.text for call in models.calls)
    expected = ("z.cfg\n1| KEPT-2\n2 matching lines", "1 matching line in 1 file in lib", "Lines 1-1 of 1")
    assert ([each for each in expected if each not in seen], "PRIVATE-" in seen) == ([], False)


@pytest.mark.parametrize("form", [[], ["--staged"]])
def test_a_secret_in_a_name_is_masked_wherever_the_name_is_shown(repo, models, madcap, form):
    repo.commit({f"keys/{TOKEN}.py": "refund(1, 2)\n", f"{TOKEN}.txt": "old\n", ".env": "HOST=PRIVATE-1\n"})
    repo.commit({f"{TOKEN}/AGENTS.md": "Use cents.\n", f"../notes/{TOKEN}.md": "Attached.\n"})
    repo.git("mv", f"{TOKEN}.txt", f"{TOKEN}/moved.txt")
    repo.git("mv", ".env", f"{TOKEN}.old")
    repo.stage({"pay.py": AFTER.replace("order, amount", "order, amount=0"), f"../notes/{TOKEN}.lock": "1"})
    wanted = [("list", "."), ("search", r"refund\(1|PRIVATE"), ("read", "keys/[masked].py")]
    models.will(FIRST, Findings=looks(*wanted, ("list", "keys/ghp_a*")))
    result = madcap("code-review", *form, "-f", "../notes", "--json")
    seen = "".join(call.text for call in models.calls)
    expected = (
        "keys/[masked].py\n1| refund(1, 2)\nLines 1-1",
        "No files in keys/ghp_a*",
        "Attached.",
        "cents",
    )
    assert [each for each in expected if each not in seen] == []
    assert [each for each in (TOKEN, "PRIVATE-1") if each in seen + result.out + result.err] == []


def test_a_secret_in_the_name_of_the_repository_is_masked(repo, models, madcap):
    repo.write({f"{TOKEN}/a.py": "1\n"})
    assert madcap("ask", "Is it safe?", "--repo", TOKEN).status == 0
    assert not any(TOKEN in call.text for call in models.calls)
