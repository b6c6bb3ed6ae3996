"""What was attached and not sent, or sent in part, is never passed over in silence."""

import pytest

from tests.store.attaching import PNG, write

pytestmark = pytest.mark.usefixtures("project")

BINARY = bytes(range(256)) * 4
DIFF = (
    "diff --git a/db.py b/db.py\n--- a/db.py\n+++ b/db.py\n@@ -1,2 +1,2 @@\n"
    ' user = "app"\n-password = "Xk7mQ2vLp9z"\n+password = "Tr0ub4dor-3x"\n'
)


def debaters_prompts(models):
    prompts = [call.text for call in models.calls if call.kind in ("Answer", "Critique", "Verdict", "Ballot")]
    assert len(prompts) >= 3
    return prompts


@pytest.mark.parametrize("mode", ["debate", "vote"])
@pytest.mark.parametrize(
    ("name", "content", "paths"),
    [
        ("dump.bin", BINARY, ["-f", "dump.bin"]),
        (".env", "A=1\n", ["-f", ".env"]),
        ("src/spec.pdf", "%PDF-1.7\ncut short", []),
        ("src/drop.sql", BINARY, []),
    ],
    ids=["binary", "key file", "document in a folder", "source in a folder"],
)
def test_a_file_that_was_not_sent_is_told_and_caps_the_label(madcap, models, mode, name, content, paths):
    write({"src/a.py": "x = 1\n", name: content})
    result = madcap("ask", "Safe?", "-f", "src", *paths, "--mode", mode, "--min-confidence", "high", "--json")
    verdict = result.json["verdict"]
    assert (result.status, verdict["confidence"]) == (3, "medium")
    assert f"No seat read {name}." in verdict["reasons"]
    assert all(f"{name}, which could not be sent" in prompt for prompt in debaters_prompts(models))


def test_what_nobody_expects_of_a_folder_caps_nothing(ask):
    write({"src/a.py": "x = 1\n", "src/logo.png": PNG, "src/.env": "A=1\n", "src/uv.lock": "version = 1\n"})
    assert ask("-f", "src")["verdict"]["confidence"] == "high"


def test_the_cap_lasts_until_a_follow_up_brings_the_file(ask):
    write({"a.py": "x = 1\n", "spec.txt": BINARY})
    ask("-f", "a.py", "-f", "spec.txt")
    assert ask("--continue")["verdict"]["confidence"] == "medium"
    write({"spec.txt": "Orders are never deleted.\n"})
    assert ask("--continue", "-f", "spec.txt")["verdict"]["confidence"] == "high"


def test_a_gate_does_not_pass_on_an_empty_pipe(madcap, models):
    result = madcap("ask", "Safe to merge?", "--min-confidence", "high", stdin="")
    assert (result.status, "pipe was empty" in result.err, models.calls) == (2, True, [])


@pytest.mark.parametrize("options", [(), ("-f", "a.py", "--min-confidence", "high")])
def test_any_other_empty_pipe_is_told_and_caps_nothing(madcap, models, options):
    write({"a.py": "x = 1\n"})
    result = madcap("ask", "Safe to merge?", "--json", *options, stdin="")
    assert (result.status, result.json["verdict"]["confidence"]) == (0, "high")
    assert all("the pipe was empty" in prompt for prompt in debaters_prompts(models))


def test_masking_in_the_lines_that_a_diff_changes_is_told_to_the_seats_and_the_user(madcap, models):
    (line,) = madcap("ask", "Safe to merge?", "--json", stdin=DIFF).json["receipt"]
    notice = "[masked] hides text on 2 lines that the diff changes (at 6, 7)"
    assert notice in line["detail"]
    assert all(notice in prompt for prompt in debaters_prompts(models))


def test_masking_elsewhere_in_a_diff_is_not(madcap, models):
    diff = DIFF.replace("-password", " password").replace('+password = "Tr0ub4dor-3x"', "+port = 1")
    (line,) = madcap("ask", "Safe to merge?", "--json", stdin=diff).json["receipt"]
    assert (line["outcome"], "hides" in line["detail"]) == ("masked", False)
    assert not any("hides text" in prompt for prompt in debaters_prompts(models))
