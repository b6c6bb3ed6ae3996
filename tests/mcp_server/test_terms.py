"""An agent gets no more than the user set: the cast, the money and the folder."""

import asyncio
import json
import os
import random
import sys
from contextlib import ExitStack, closing

import pytest

import madcap_tui
from madcap_tui.core.errors import UsageError
from madcap_tui.mcp.ceiling import Ceiling
from madcap_tui.mcp.confinement import Confinement
from madcap_tui.service.service import Service
from tests.agents.standing_in import wait_until
from tests.conftest import CAST
from tests.debaters import ANSWERER, CRITIC, JUDGE, Held, looks, note, refusal
from tests.mcp_server.serving import COMMAND, served
from tests.mcp_server.test_calls import reached

PRICES = "[prices]\n" + "".join(
    f'"{seat}" = {{ input = 10, output = 50 }}\n' for seat in (ANSWERER, CRITIC, JUDGE)
)
CHECKS_AND_TOOLS = (
    f'[checks]\ntests = ["true"]\n[tools.docs]\ncommand = {json.dumps(COMMAND)}\n'
    'allow = ["find", "result"]\nenv = ["PYTHONPATH"]'
)


async def test_a_missing_cast_key_or_model_has_its_remedy_which_needs_no_restart(models, project, home):
    models.listed = ["qwen3", "gemma-3", "llama-3.3"]
    async with served(project, MADCAP_DISCOVER="work") as agent:
        for settings, remedy in [
            ({"cast": ""}, f"under [cast] in {home / 'config.toml'}"),
            (
                {"provider": 'api_key_env = "WORK_KEY"'},
                "Set WORK_KEY in the environment. If a variable",
            ),
            ({"cast": CAST.replace(CRITIC, "local/qwen3-4b")}, "may not start a download"),
            ({"more": "[limits"}, "config.toml"),
        ]:
            models.configure(**settings)
            reply = await agent.ask()
            assert (reply["status"], remedy in reply["report"]) == ("refused", True), reply
        assert models.received == []
        models.configure()
        assert (await agent.ask())["status"] == "done"


def test_a_missing_extra_has_its_remedy(madcap, monkeypatch):
    monkeypatch.setitem(sys.modules, "mcp", None)
    for result in (madcap("mcp"), madcap("mcp", "setup", "codex")):
        assert (result.status, result.out, 'pip install ".[mcp]"' in result.err) == (2, "", True)


def test_a_seat_cannot_start_it(madcap, monkeypatch):
    monkeypatch.setenv("MADCAP_SEAT", "1")
    result = madcap("mcp")
    assert (result.status, result.out, "may not call MADCAP" in result.err) == (2, "", True)


async def test_a_run_that_only_writes_its_note_does_not_shut_out_the_next(models, project):
    models.configure(more=PRICES)
    models.will_concede()
    models.will(Note=(held := Held(rest=json.dumps(note("It forgets locking.")))))
    async with served(project, "--budget", "1", "--ceiling", "1") as agent:
        await agent.ask()
        agent.progress.clear()
        second = asyncio.create_task(agent.ask())
        await asyncio.to_thread(wait_until, lambda: agent.progress)
        held.release.set()
        assert (await second)["status"] == "done"


async def test_the_ceiling_holds_with_calls_at_once_and_with_resumes(models, project):
    models.configure(more=PRICES)
    models.will(Answer=(held := Held()))
    async with served(project, "--budget", "1", "--ceiling", "1") as agent:
        first = asyncio.create_task(agent.ask())
        await reached(held.reached)
        second = await agent.ask()
        assert (second["status"], "Other runs hold $1.00" in second["report"]) == ("stopped", True)
        assert len(models.asked("Rephrasing")) == 1
        held.rest = "The database is a fine queue."
        held.release.set()
        assert (await first)["status"] == "done"
        assert (await agent.call("result", id=second["id"]))["status"] == "done"
    models.will(Verdict=refusal())
    async with served(project, "--budget", "1") as agent:
        failed = await agent.ask()
    models.calls.clear()
    for option, said in [("--ceiling", "its ceiling of $0.001"), ("--budget", "Only the user can raise")]:
        async with served(project, option, "0.001") as agent:
            assert said in (await agent.call("result", id=failed["id"]))["report"]
    assert models.calls == []


@pytest.mark.parametrize("seed", range(5))
def test_runs_that_keep_to_their_grants_never_pass_the_ceiling(seed):
    rng, ceiling, spent, playing = random.Random(seed), Ceiling(5), [0.0] * 12, {}
    for run in rng.choices(range(12), k=100):
        if run in playing:
            stack, granted = playing.pop(run)
            spent[run] += max(0, granted - spent[run]) * rng.choice([0, rng.random(), 1])
            stack.close()
        else:
            stack = ExitStack()
            playing[run] = stack, stack.enter_context(ceiling.holding(2, lambda run=run: spent[run]))
            assert 0 <= playing[run][1] <= 2
    assert 2 < sum(spent) <= 5.0001
    assert ceiling.spent == pytest.approx(sum(spent))


def test_only_paths_that_lead_into_the_folder_pass(project, tmp_path):
    (tmp_path / "project-two").mkdir()
    (tmp_path / "outside.md").touch()
    (project / "out").symlink_to(tmp_path)
    (project / "in").symlink_to(project / "plan.md")
    (project / "loop").symlink_to(project / "loop")
    os.mkfifo(project / "pipe")
    checked = Confinement(project).checked
    for typed in (".", "plan.md", "in", str(project / "plan.md"), "out/project/plan.md"):
        assert checked(typed) == str(project / typed)
    for typed in ("..", "../project-two", "out/outside.md", "out/absent", "out/..", "~", str(tmp_path)):
        with pytest.raises(UsageError, match="leads outside"):
            checked(typed)
    for typed in ("", "-", "a\0b", ".git/config", "pipe", "loop/../out/outside.md"):
        with pytest.raises(UsageError):
            checked(typed)


def test_nothing_is_read_from_the_home_folder_or_above(project, monkeypatch):
    monkeypatch.setenv("HOME", str(project))
    for folder in (project, project.parent, project.parents[-1]):
        with pytest.raises(UsageError, match="reads no files"):
            Confinement(folder).checked(str(project / "plan.md"))


async def test_nothing_outside_the_folder_reaches_a_seat_and_no_check_is_offered(models, project, tmp_path):
    (outside := tmp_path / "outside.md").write_text("PRIVATE-WORDS", encoding="utf-8")
    (project / "link.md").symlink_to(outside)
    models.configure(more=CHECKS_AND_TOOLS)
    models.will(
        Looks=looks(("read", "link.md"), ("read", "../outside.md"), ("check", "tests"), ("docs.find", "{}"))
    )
    async with served(project) as agent:
        for arguments in ({"files": ["link.md"]}, {"files": [str(outside)]}, {"repo": ".."}):
            assert "leads outside" in (await agent.ask(**arguments))["report"]
        assert (await agent.ask(files=["."], repo="."))["status"] == "done"
        assert (await agent.ask(f"See @{outside} and @link.md?"))["status"] == "done"
    sent = "".join(call.text for call in models.calls)
    assert "PRIVATE-WORDS" not in sent
    assert all(f"There is no tool `{name}`" in sent for name in ("check", "docs.find"))


async def test_checks_and_tools_are_the_users_to_turn_on_and_a_seat_cannot_call_madcap(models, project):
    models.configure(more=CHECKS_AND_TOOLS)
    models.will(Looks=looks(("docs.result", '{"id": "last"}'), ("check", "other")), Verdict=refusal())
    async with served(project, "--checks", "--tool", "docs", "--verifier", "work/mistral") as agent:
        failed = await agent.ask(repo=".")
        assert (await agent.ask("How many?", mode="roundtable"))["status"] == "done"
    looked = models.asked("Answer")[0].text
    assert ("docs failed. It exited." in looked, "these names: tests" in looked) == (True, True)
    async with served(project) as agent:
        assert (
            "began with --tool docs and --checks" in (await agent.call("result", id=failed["id"]))["report"]
        )


async def test_it_serves_only_the_runs_that_an_agent_began_in_its_folder(models, project, monkeypatch):
    monkeypatch.chdir(project)
    (other := project / "other").mkdir()
    own = await asyncio.to_thread(madcap_tui.ask, "Which queue?")
    async with served(other) as agent:
        elsewhere = await agent.ask()
    async with served(project) as agent:
        for run_id in (elsewhere["id"], own.id, "last"):
            assert "No run with that id" in (await agent.call("result", id=run_id))["report"]
    async with served(other) as agent:
        assert await agent.call("result", id=elsewhere["id"]) == elsewhere


def test_a_run_that_the_user_makes_from_an_agents_is_the_users_own():
    with closing(Service(os.environ)) as service:
        served_run = service.marked(service.start("Which queue?", {}, print), served_from="/project")
        assert served_run.state.started.served_from == "/project"
        assert service.linked(served_run, "Which store?").state.started.served_from is None
