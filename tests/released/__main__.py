"""Write this version's files, through the real command and the real app: python -m tests.released"""

import asyncio
import json
import os
import shutil
import sqlite3
import tempfile
import tomllib
from contextlib import chdir, closing
from pathlib import Path
from unittest.mock import patch

from madcap_tui.service.options import CastFlags
from madcap_tui.service.service import Service
from madcap_tui.ui.app import MadcapApp
from madcap_tui.ui.runner import Launch
from tests.debaters import (
    Debaters,
    Held,
    ballot,
    challenged,
    claims,
    clarify,
    cut_off,
    found,
    looks,
    marking,
    note,
    refusal,
    rephrasing,
    verdict,
)
from tests.mcp_server.serving import served
from tests.released.release import FILES, ROOT, command, configure, readings
from tests.reviewing import SECOND, finding, shop, will_find
from tests.store.attaching import picture
from tests.ui.using import LARGE, User

DORMANT = """
# Written by hand.
[[notes]]
model = "work/qwen3"
text = "Forgets time zones."  # long ago
last_seen = 2020-01-01
quiet_debates = 30
"""
DIFF = "--- a/db.py\n+++ b/db.py\n@@ -1,1 +1,1 @@\n-old()\n+password = 'hunter2hunter2'\n"


def ask(question, *options, status=0):
    return json.loads(command("ask", question, "--json", *options, status=status))["id"]


def debates(models):
    command("profile", "pin", command("profile", "add", "Trusts benchmarks.").strip())
    command("profile", "mute", command("profile", "add", "상관관계를 인과관계로 단정한다.").strip())
    command("profile", "add", "Ignores running costs.")
    models.will_concede("Assumes luck.")
    models.will(Answer=[cut_off("Use"), "Use a table.\n\n```sql\nSELECT 1\n```"])
    run = ask("데이터베이스를 큐로 써도 될까요?", "-f", "change.diff", "--persona", "cost")
    command("history", "rate", run, "right")
    ask("And at ten times the load?", "--continue", "--effort", "high", "--restater", "work/phi-4")
    quoted = {"claim": 1, "text": "It has a secret.", "quotes": ["old()", "old"], "severity": "minor"}
    checked = {**verdict("accepted"), "checked": [{"fact": "It is gone.", "quote": "old()"}]}
    asked = looks(("read", "change.diff:4-4"), ("read", "gone.py"))
    models.will(Looks=asked, Critique={"objections": [quoted]}, Verdict=checked)
    ask("Is it used?", "--repo", "repo", "--exclude", "*.log")
    ask("Is it documented?", "--tool", "docs")
    with patch("madcap_tui.engine.budget.Budget.can_afford_looks", return_value=False):
        ask(
            "Is it tested?\nWhat is twice(2)?\n```python\ndef twice(n):\n    return 2 * n\n```",
            "--repo",
            "repo",
        )
    Path("reply.md").write_text("Use a broker.", encoding="utf-8")
    models.will(Verdict={**verdict(), "given_answer": "amended"})
    ask("Which broker?", "--answer", "reply.md")


def panels(models):
    models.will_vote(gemma_3="41")
    run = ask("How many posts?", "--mode", "vote", "--verifier", "work/mistral")
    command("history", "rate", run, "wrong", "--answer", "41")
    models.will_vote(gemma_3=["41", ballot("42", new_reason="Ends count.")])
    models.will(Verdict={**verdict(answer="43"), "departs": True})
    ask("How many rails?", "--mode", "roundtable")

    models.will(Marking=[marking(1)] * 6, Note=note("Omits a rollback plan."))
    run = ask("Migrate now?", "--mode", "audit", "--rounds", "1", status=3)
    command("decide", run, "Wait for the spring.")
    command(
        "profile", "pin", command("profile", "add", "Skips the backups.", "--model", "audit/lessons").strip()
    )
    command("profile", "add", "Underrates downtime.", "--model", "audit/lessons", "--count", "3")
    ask("Migrate later?", "--mode", "audit")

    models.routed["auto"] = "qwen2.5"
    ask("Which design?", "--mode", "review", "--critic", "work/auto")
    models.will(Findings={**verdict(), "findings": [{"file": "db.py", "line": 1, "text": "A secret."}]})
    ask("Safe to merge?", "--pipeline", "code-review", "-f", "change.diff")
    Path("dot.png").write_bytes(picture(size=(1, 1)))
    ask("Which draft?", "--mode", "self-refine", "-f", "dot.png")
    Path("questions.csv").write_text("question,gold\nWhich store?,Use the database.\n", encoding="utf-8")
    command("eval", "questions.csv", "--mode", "single")
    models.will(Answer=refusal())
    ask("Which failed?", "--mode", "single", status=1)


async def through_an_agent():
    async with served(Path.cwd()) as agent:
        assert (await agent.ask("Which cache?"))["status"] == "done"


def code_review(models):
    """Of staged work, with a repeat, a dismissal that lasts, and a file that cannot be sent."""
    project = shop(Path("shop").resolve())
    project.stage({"id_rsa": "-----BEGIN RSA PRIVATE KEY-----\n"})
    will_find(models)
    models.will(SECOND, Findings=found(finding(text="It pays out too much.")))
    models.will(Verdict={**verdict(), "repeats": [[1, 2]]})
    with chdir(project.root):
        command("code-review", "--staged", status=3)
        command("history", "dismiss", "last", "pay.py:2")
        models.will(SECOND, Findings=found(finding(text="Nothing limits the amount.")))
        models.will(Challenge=[looks(("read", "api.py")), challenged("unsure", same_as=1)])
        command("code-review", "--staged", status=3)


async def in_the_app(models):
    service = Service(os.environ)
    async with MadcapApp(service, Launch()).run_test(size=LARGE) as pilot:
        user, runner = User(pilot), pilot.app.runner
        await pilot.app.run_action("change_theme")
        await user.sees("ember")
        await user.type("ember")
        await user.until(lambda: pilot.app.theme == "ember")
        runner.seat(service.casts.chosen(CastFlags(judge="work/mistral", allow_echo=True)))

        models.will(
            Rephrasing=[clarify(), rephrasing()],
            Answer="It expires after 90 days.",
            Restatement=[claims("It expires after 9 days.")] * 2,
        )
        await user.type("When?")
        await user.until(lambda: runner.asking)
        runner.reply("Millions")
        await user.settled()
        await user.press("tab", "d")
        await user.until(lambda: user.state.dismissed)
        models.will(Verdict=verdict("rebutted"))
        await user.press("o")
        await user.type("It locks")
        await user.settled(lambda: user.state.objections)
        models.will(Critique=(held := Held()), Verdict=verdict("rebutted"))
        await user.press("a")
        await user.until(held.reached.is_set)
        await user.press("v")
        await user.settled(lambda: user.state.verdict_called)

        # An answer that is cut into parts while it streams, in a corrected question that is then stopped.
        first = "The database is a fine queue for a small team. " * 12
        answer, held = Held(f"{first}\n\n" * 3 + "So", " keep it."), Held()
        models.will(Answer=answer, Critique=held)
        restated = len(models.asked("Restatement"))
        await user.press("e")
        await user.type(" In Seoul.")
        await user.until(lambda: len(models.asked("Restatement")) > restated)
        answer.release.set()
        await user.until(held.reached.is_set)
        await runner.stop()

        await user.press("f5")
        await user.type("vote")
        await user.until(lambda: runner.options.mode == "vote")


def main():
    project = tomllib.loads((ROOT.parents[1] / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    folder = ROOT / project["version"]
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch), Debaters() as models:
        home = Path(scratch, "home")
        with patch.dict(os.environ, {"MADCAP_HOME": str(home), "MADCAP_DISCOVER": ""}, clear=True):
            home.mkdir()
            shutil.copy(ROOT / "config.toml", home)
            configure(home, models)
            Path("change.diff").write_text(DIFF, encoding="utf-8")
            Path("repo").mkdir()
            shutil.copy("change.diff", "repo")
            debates(models)
            panels(models)
            with patch.dict(os.environ, PATH=os.defpath):
                code_review(models)
            asyncio.run(through_an_agent())
            asyncio.run(in_the_app(models))
            with (home / "profile.toml").open("a", encoding="utf-8") as file:
                file.write(DORMANT)
            command("profile", "export", home / "notes.toml")
            expected = readings()
        with closing(sqlite3.connect(home / "history.db")) as db:
            db.execute("VACUUM")
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir()
        shutil.copy(ROOT / "config.toml", folder)
        for name in FILES:
            shutil.copyfile(home / name, folder / name)
    text = json.dumps(expected, indent=1, ensure_ascii=False)
    (folder / "expected.json").write_text(text + "\n", encoding="utf-8")
    print(f"Wrote {folder}")


main()
