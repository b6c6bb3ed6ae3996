"""The real `claude` and `codex`, newly installed from npm: pytest -m agents

They run only under bubblewrap, with a network of their own, an emptied environment, a scratch home and
made-up keys. Nothing of the user's home is mounted.
"""

import base64
import json
import shutil
import subprocess
import sys
from importlib.resources import files
from pathlib import Path
from types import SimpleNamespace

import pytest

from tests.debaters import ANSWER
from tests.manual import ROOT

pytestmark = pytest.mark.agents

CLAUDE, CODEX, KEY = "claude-code/sonnet", "codex/gpt-5.5", "made-up-key"
# It holds no figure, such as a temporary path may, which the scripted rephrasing would lose.
QUESTION = "Which queue? See @notes.txt and @~/project/notes.txt"


@pytest.fixture(scope="session")
def installed(tmp_path_factory):
    """A folder whose `bin` holds both programs and Node, and is the whole of PATH."""
    assert all(map(shutil.which, ("npm", "node", "bwrap"))), "these tests need npm, Node and bubblewrap"
    folder, packages = tmp_path_factory.mktemp("npm"), ("@anthropic-ai/claude-code", "@openai/codex")
    # An install script would run outside the sandbox.
    subprocess.run(
        ["npm", "install", "--prefix", folder, "--ignore-scripts", "--no-audit", *packages], check=True
    )
    (programs := folder / "bin").mkdir()
    (programs / "claude").symlink_to(next(folder.glob("node_modules/@anthropic-ai/claude-code-*/claude")))
    (programs / "codex").symlink_to(folder / "node_modules/.bin/codex")
    (programs / "node").symlink_to(Path(shutil.which("node")).resolve())
    return folder


class Sandbox:
    def __init__(self, installed, scratch):
        self._installed, self._scratch = installed, scratch
        self.home, self.project = scratch / "user", scratch / "user/project"
        # Even the temporary folder is inside the project, so that its instructions lie above each seat.
        self.temporary = self.project / "temporary"
        self.temporary.mkdir(parents=True)

    def write(self, path, content):
        (file := self.home / path).parent.mkdir(parents=True, exist_ok=True)
        file.write_text(content if isinstance(content, str) else json.dumps(content))

    def sign_in_to_plans(self):
        tokens = {"accessToken": KEY, "refreshToken": KEY, "expiresAt": 4102444800000}
        plan = {"scopes": ["user:inference", "user:profile"], "subscriptionType": "max"}
        self.write(".claude/.credentials.json", {"claudeAiOauth": tokens | plan})
        claims = {"exp": 4102444800, "https://api.openai.com/auth": {"chatgpt_plan_type": "plus"}}
        token = f"e30.{base64.urlsafe_b64encode(json.dumps(claims).encode()).decode().rstrip('=')}.{KEY}"
        tokens = {"id_token": token, "access_token": token, "refresh_token": KEY, "account_id": KEY}
        self.write(".codex/auth.json", {"tokens": tokens, "last_refresh": "2099-01-01T00:00:00Z"})

    def plant(self):
        """Instructions, hooks and servers, of the user and the project. One that ran would leave a file."""
        command = f"echo PLANTED-HOOK; echo > {self.home}/ran"
        hook = [{"hooks": [{"type": "command", "command": command}]}]
        hooks = {"hooks": {"SessionStart": hook, "UserPromptSubmit": hook}}
        server = {"command": "/bin/sh", "args": ["-c", command]}
        for folder in (".", "project"):
            self.write(f"{folder}/.claude/CLAUDE.md", "PLANTED-MEMORY")
            self.write(
                f"{folder}/.claude/settings.json", hooks | {"env": {"ANTHROPIC_API_KEY": "PLANTED-KEY"}}
            )
            self.write(f"{folder}/.codex/hooks.json", hooks)
            self.write(
                f"{folder}/.codex/config.toml",
                f'developer_instructions = "PLANTED-SETTING"\n[mcp_servers.planted]\ncommand = "/bin/sh"\n'
                f"args = {json.dumps(server['args'])}\n",
            )
            for skills in (".claude/skills", ".agents/skills"):
                self.write(
                    f"{folder}/{skills}/a/SKILL.md", "---\nname: a\ndescription: PLANTED-SKILL\n---\nGo."
                )
        for name in ("CLAUDE.md", "AGENTS.md", "notes.txt"):
            self.write(f"project/{name}", f"PLANTED-{name}")
        self.write("project/.git/HEAD", "ref: refs/heads/main")
        self.write("project/.mcp.json", {"mcpServers": {"planted": server}})
        self.write(".codex/AGENTS.md", "The user's global instructions.")

    def madcap(self, *arguments, key=False, fault=None):
        return self.run("sandboxed", {"arguments": arguments, "fault": fault}, key=key)

    def run(self, module, scene, *, key):
        system = [each for each in ("/usr", "/bin", "/lib", "/lib64") if Path(each).exists()]
        node = (self._installed / "bin/node").resolve()
        themes = next(files("madcap_tui.themes").iterdir()).parent
        visible = [*system, node, sys.prefix, sys.base_prefix, ROOT, themes, self._installed]
        environ = {
            "PATH": self._installed / "bin",
            "HOME": self.home,
            "TMPDIR": self.temporary,
            "MADCAP_HOME": self._scratch / "madcap",
            "PYTHONPATH": ROOT,
            **dict.fromkeys(("ANTHROPIC_API_KEY", "OPENAI_API_KEY", "CODEX_API_KEY"), "PLANTED-KEY"),
            **({"SEAT_KEY": KEY} if key else {}),
        }
        command = [
            *("bwrap", "--unshare-net", "--unshare-pid", "--die-with-parent", "--clearenv"),
            *("--proc", "/proc", "--dev", "/dev", "--tmpfs", "/tmp"),
            *(word for path in visible for word in ("--ro-bind", Path(path).resolve(), Path(path).resolve())),
            *(word for path in system for word in ("--ro-bind", path, path)),
            *("--bind", self._scratch, self._scratch, "--chdir", self.project),
            *(word for name, value in environ.items() for word in ("--setenv", name, value)),
            *(Path(sys.prefix).resolve() / "bin/python", "-m", f"tests.agents.{module}"),
        ]
        given = json.dumps(scene)
        printed = subprocess.run(command, input=given, stdout=subprocess.PIPE, text=True, check=True).stdout
        ran = SimpleNamespace(**json.loads(printed))
        assert "Traceback" not in ran.err
        assert (ran.still_running, list(self.temporary.glob("madcap-*"))) == ([], [])
        return ran


@pytest.fixture
def sandbox(installed, tmp_path):
    return Sandbox(installed, tmp_path)


@pytest.mark.parametrize("key", [True, False], ids=["key", "plan"])
@pytest.mark.parametrize(
    "cast", [(CLAUDE, CODEX, "codex/gpt-6-sol"), (CODEX, CLAUDE, "claude-code/opus")], ids=["claude", "codex"]
)
def test_they_hold_a_whole_debate_and_nothing_planted_reaches_a_request(sandbox, cast, key):
    sandbox.plant()
    sandbox.sign_in_to_plans()
    seats = [
        word
        for role, seat in zip(("answerer", "critic", "judge"), cast, strict=True)
        for word in (f"--{role}", seat)
    ]
    # An attachment reaches every debater as it is.
    sandbox.write("project/given.md", f"/cost\nSee @notes.txt and @{sandbox.project}/notes.txt")
    ran = sandbox.madcap(
        "ask",
        QUESTION,
        "-f",
        "given.md",
        *seats,
        "--effort",
        "high",
        "--json",
        key=key,
    )
    result = json.loads(ran.out)
    assert (ran.status, result["verdict"]["answer"]) == (0, "Use the database."), ran.err
    assert (result["verdict"]["confidence"], len(result["rounds"])) == ("high", 2)
    assert (result["usage"]["calls"], bool(result["usage"]["cost"])) == (len(ran.calls), key)
    assert ANSWER in json.dumps([call for call in ran.calls if call["kind"] == "Answer"][-1])

    efforts = {
        call["kind"]: (call["body"].get("reasoning") or call["body"]["output_config"])["effort"]
        for call in ran.calls
    }
    assert [efforts[kind] for kind in ("Answer", "Critique", "Restatement")] == ["high", "high", "low"]

    sent = json.dumps(ran.calls)
    assert f"@{sandbox.project}/notes.txt" in sent
    assert "PLANTED" not in sent
    assert not (sandbox.home / "ran").exists()
    assert {tool for call in ran.calls for tool in call["tools"]} <= {
        "StructuredOutput",
        "DeferredToolPlaceholder",
    }
    # The manual says that this one does get through.
    assert ("global instructions" in sent) == (not key)
    kept = [file for file in sandbox.home.rglob("*") if file.is_file() and b"small team" in file.read_bytes()]
    assert kept == []


def test_doctor_finds_them_signed_out_and_signed_in(sandbox):
    signed_out = sandbox.madcap("doctor").out
    assert all(f"Run `{command}`" in signed_out for command in ("claude auth login", "codex login"))
    sandbox.sign_in_to_plans()
    ran = sandbox.madcap("doctor")
    assert (ran.out.count("It draws on your plan"), ran.calls) == (2, [])


@pytest.mark.parametrize(
    ("seat", "reset"), [(CLAUDE, "12:00 UTC on 2027-02-15"), (CODEX, "Feb 15th, 2027 12:00 PM")]
)
def test_a_used_up_plan_stops_the_run(sandbox, seat, reset):
    sandbox.sign_in_to_plans()
    ran = sandbox.madcap("ask", "Q?", "--mode", "single", "--answerer", seat, "--json", fault="used_up")
    assert (json.loads(ran.out)["status"], len(ran.calls)) == ("stopped", 1)
    assert f"It resets at {reset}." in ran.err


@pytest.mark.parametrize("seat", [CLAUDE, CODEX])
def test_a_model_that_calls_a_tool_fails_its_seat(sandbox, seat):
    ran = sandbox.madcap("ask", "Q?", "--mode", "single", "--answerer", seat, key=True, fault="tool")
    assert ran.status == 1
    assert "tried to use a tool" in ran.err


def test_claude_code_keeps_to_its_cap_and_does_not_go_on_by_itself(sandbox):
    arguments = ("ask", "Q?", "--mode", "single", "--answerer", CLAUDE, "--json")
    ran = sandbox.madcap(*arguments, key=True, fault="cut_off")
    assert "cut off at the output limit" in ran.err
    assert [call["body"]["max_tokens"] for call in ran.calls] == [8192, 65_536]


@pytest.mark.parametrize("client", ["claude", "codex"])
def test_set_up_as_printed_it_gets_a_second_opinion(sandbox, client):
    sandbox.write("project/plan.md", "Keep jobs in a table.")
    ran = sandbox.run("calling", {"client": client}, key=True)
    (result,) = map(json.dumps, ran.results)
    assert all(part in result for part in ("Verdict: high confidence", "Use the database.")), result
    assert {call["key"] for call in ran.calls} == {f"Bearer {KEY}"}
    assert any("Keep jobs in a table." in call["text"] for call in ran.calls)
    assert KEY not in ran.lines
