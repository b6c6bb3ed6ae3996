"""What an agent gets from each call, and how a call and the server end."""

import asyncio
import json
import signal
import subprocess

import pytest

from tests.agents.standing_in import CLAUDE, CODEX, wait_until
from tests.debaters import Held, critique, looks, note, refusal, verdict
from tests.mcp_server.serving import COMMAND, environ, served


async def reached(event):
    assert await asyncio.to_thread(event.wait, 60)


def less_its_cost(reply):
    """The last line has the cost, which grows while the profile's note is written."""
    return {**reply, "report": reply["report"].strip().rpartition("\n")[0]}


@pytest.mark.parametrize("mode", ["auto", "legacy"])
async def test_the_whole_verdict_comes_back_and_the_run_is_in_the_history(models, project, madcap, mode):
    checked = {**verdict("open"), "checked": [{"fact": "It is planned.", "quote": "Keep jobs in a table."}]}
    models.will(Looks=looks(("read", "plan.md")), Critique=critique("It ignores locking."), Verdict=checked)
    async with served(project, mode=mode) as agent:
        tools = (await agent.client.list_tools()).tools
        reply = await agent.ask(repo=".")
        again = await agent.call("result", id=reply["id"])
    assert less_its_cost(again) == less_its_cost(reply)
    assert [tool.name for tool in tools] == ["second_opinion", "code_review", "result"]
    stored = madcap("history", "show", reply["id"], "--json").json["verdict"]
    assert (reply["status"], reply["confidence"]) == ("done", stored["confidence"])
    assert stored["reasons"]
    for part in ("Use the database.", "It ignores locking.", "Keep jobs in a table.", *stored["reasons"]):
        assert part in reply["report"]
    assert f"Run {reply['id']}: Answerer answers" in agent.progress
    assert len(models.asked("Verdict")) == 1


async def test_the_agents_own_answer_is_attacked(models, project):
    async with served(project) as agent:
        reply = await agent.ask(answer="A table makes a fine queue.")
    assert (reply["given_answer"], "The given answer STOOD" in reply["report"]) == ("stood", True)
    assert "A table makes a fine queue." in models.asked("Restatement")[0].text
    assert models.asked("Answer") == []


async def test_the_verdict_does_not_wait_for_the_note_which_is_still_kept(models, project, madcap):
    models.will_concede()
    models.will(Note=(held := Held(rest=json.dumps(note("It forgets locking.")))))
    async with served(project) as agent:
        assert (await agent.ask())["status"] == "done"
        held.release.set()
        wait_until(lambda: "It forgets locking." in madcap("profile", "list").out)


async def test_two_calls_run_at_once(models, project):
    models.will(Answer=(held := Held("The database", " is a fine queue.")))
    async with served(project) as agent:
        slow = asyncio.create_task(agent.ask(files=["plan.md"]))
        await reached(held.reached)
        quick = await agent.ask("How many?", mode="vote")
        held.release.set()
        assert (quick["status"], (await slow)["status"]) == ("done", "done")
    assert "42" in quick["report"]
    assert "Keep jobs in a table." in models.asked("Answer")[0].text


async def test_a_cancelled_call_stops_the_seats_and_then_resumes(models, project):
    models.will(Critique=(held := Held()))
    async with served(project) as agent:
        call = asyncio.create_task(agent.ask())
        await reached(held.reached)
        call.cancel()
        await reached(models.asked("Critique")[0].received.hung_up)
        assert (await agent.ask("How many?", mode="vote"))["status"] == "done"
        assert "Use the database." in (await agent.call("result", id="last"))["report"]
        assert (await agent.call("result", id="last"))["status"] == "refused"
    assert (len(models.asked("Answer")), len(models.asked("Critique"))) == (1, 2)


async def test_a_long_run_returns_its_id_and_goes_on_and_its_failure_is_told_before_it_resumes(
    models, project, madcap
):
    models.will(Critique=(held := Held("", json.dumps(critique()))), Verdict=refusal())

    async def result():
        while (reply := await agent.call("result", id=first["id"]))["status"] == "running":
            pass
        return reply

    async with served(project, "--wait", "1") as agent:
        first = await agent.ask()
        assert first["status"] == "running"
        held.release.set()
        await asyncio.to_thread(wait_until, lambda: models.asked("Verdict"))
        failed = await result()
        assert (failed["status"], "Insufficient credit" in failed["report"]) == ("failed", True)
        assert (await result())["status"] == "done"
    assert len(models.asked("Critique")) == 1


async def test_no_agreement_and_bad_arguments_are_no_approval(models, project):
    models.will_vote(gemma_3="1", qwen3="2")
    async with served(project) as agent:
        split = await agent.ask("How many?", mode="vote")
        assert (split["status"], split["report"][:11]) == ("needs_human", "NOT SETTLED")
        models.calls.clear()
        for tool, arguments, said in [
            ("second_opinion", {}, "`question`: Field required"),
            ("second_opinion", {"question": " "}, "The question is empty"),
            ("second_opinion", {"question": "Q?", "budget": 99}, "`budget`: Extra inputs"),
            ("second_opinion", {"question": "Q?", "mode": "single"}, "`mode`: Input should be"),
            ("second_opinion", {"question": "Q?", "files": ["gone.md"]}, "is no file or folder"),
            ("result", {"id": ""}, "No run with that id"),
            ("approve", {}, "There is no such tool"),
        ]:
            reply = await agent.call(tool, **arguments)
            assert (reply["status"], said in reply["report"]) == ("refused", True), reply
    assert models.calls == []


@pytest.mark.parametrize("ending", [None, signal.SIGINT, signal.SIGTERM], ids=["eof", "int", "term"])
def test_it_ends_with_its_client_and_writes_only_protocol(agents, project, madcap, ending):
    agents.play(claude={"hangs": True})
    client = {
        "protocolVersion": "2025-11-25",
        "capabilities": {},
        "clientInfo": {"name": "a", "version": "1"},
    }
    call = {"name": "second_opinion", "arguments": {"question": "Q?"}, "_meta": {"progressToken": 1}}
    messages = [
        {"id": 1, "method": "initialize", "params": client},
        {"method": "notifications/initialized"},
        {"id": 2, "method": "tools/call", "params": call},
    ]
    command = [*COMMAND, "--answerer", CLAUDE, "--critic", CODEX, "--judge", "codex/gpt-5-mini"]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(command, cwd=project, env=environ(), text=True, **pipes) as server:
        print(*(json.dumps({"jsonrpc": "2.0", **each}) for each in messages), sep="\n", file=server.stdin)
        server.stdin.flush()
        wait_until(lambda: any(each["name"] == "claude" for each in agents.calls))
        server.send_signal(ending) if ending else server.stdin.close()
        assert (server.wait(60), server.stderr.read()) == (0, "")
        assert {json.loads(line)["jsonrpc"] for line in server.stdout} == {"2.0"}
    assert agents.left_behind == []
    assert {each["environ"]["MADCAP_SEAT"] for each in agents.calls} == {"1"}
    assert madcap("history", "show", "last", "--json").json["status"] == "stopped"
