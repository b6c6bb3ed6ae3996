import pytest

from madcap_tui.service.options import CastFlags, RunOptions
from tests.debaters import ANSWER, REPHRASED, verdict
from tests.loopback import Loopback, Response
from tests.ui.using import SMALL


async def test_a_stored_run_opens_on_its_result_and_its_conversation_goes_on(app, models):
    models.will(Verdict=verdict(answer="데이터베이스를 쓰세요."))
    for question in ("Queues?", "Caches?"):
        async with app(question=question) as user:
            await user.settled()
    async with app() as user:
        await user.press("f3")
        await user.sees("Queues?", "Caches?")
        await user.type("/베이스")
        await user.sees("History · 1 run")
        await user.press("enter")
        await user.sees(REPHRASED, ANSWER, "all panes", "데이터베이스를 쓰세요.")
        await user.debates()
        assert "데이터베이스를" in models.asked("Answer")[-1].text


async def test_a_deleted_run_leaves_the_screen_and_the_conversation(app, models):
    async with app(question="Queues?") as user:
        await user.settled()
        await user.press("f3")
        await user.sees("Queues?")
        await user.press("d", "y")
        await user.sees("No runs yet")
        await user.press("escape")
        await user.sees("Type a question below")


async def test_a_pipeline_opened_from_the_history_takes_a_follow_up(app, models):
    async with app(options=RunOptions(mode="pipeline", pipeline="research"), question="Queues?") as user:
        await user.settled()
    async with app() as user:
        await user.press("f3")
        await user.sees("Verdict Use the database.")
        await user.press("enter")
        await user.sees(REPHRASED, "hypothesis")
        await user.debates()
        assert user.state.started.pipeline.name == "research"


async def test_a_damaged_history_is_named_where_its_runs_would_be(app, home):
    home.mkdir()
    (home / "history.db").write_text("not a database " * 100)
    async with app() as user:
        for key in ("f3", "f8"):
            await user.press(key)
            await user.sees("damaged")
            await user.press("escape")


async def test_with_no_model_the_built_in_engine_is_offered(app):
    async with app(SMALL) as user:
        await user.type("Q?")
        await user.sees("Built-in tiny", "0.7 GB to download", "Built-in standard", "needs neither")
        await user.press("escape")
        await user.sees("❯ Q?")


@pytest.fixture
def found(models, monkeypatch):
    monkeypatch.setenv("MADCAP_DISCOVER", "work")
    models.configure(cast="")
    models.listed = ["qwen3", "qwen2.5", "gemma-3", "llama-3.3"]


async def test_a_first_debate_takes_two_presses_and_the_cast_is_remembered(app, models, found):
    async with app() as user:
        await user.type("Q?")
        await user.sees("Use this cast", "Every seat is on this machine.", "Cost Unknown")
        assert models.calls == []
        await user.press("enter")
        await user.sees("HIGH")
    async with app(question="Q?") as user:
        await user.sees("HIGH")


async def test_a_cast_that_fails_the_gate_says_so_and_can_be_accepted(app, models, found):
    async with app(question="Q?") as user:
        await user.sees("Use this cast")
        await user.press("down", "down", "enter")
        await user.type("work 2.5")
        await user.sees("Use this cast anyway", "both qwen", "would pass")
        await user.press("home", "enter")
        await user.sees("MEDIUM", "gate was waived")


async def test_a_critic_is_added_and_dropped(app, found):
    async with app() as user:
        await user.press("f4")
        await user.sees("Use this cast")
        await user.press(*["down"] * 6, "enter")
        await user.type("w/x", then="escape")
        await user.press("enter")
        await user.type("work/phi-4")
        await user.sees("Critic work/phi-4")
        await user.press("d")
        await user.until(lambda: "phi-4" not in user.screen)


async def test_the_reader_is_shown_and_outlasts_a_change_of_another_seat(app, models):
    async with app(options=RunOptions(cast=CastFlags(reader="work/mistral"))) as user:
        await user.press("f4")
        await user.sees("Reader work/mistral")
        await user.press("down", "down", "enter")
        await user.type("work/phi-4")
        await user.press("home", "enter")
        await user.debates()
    async with app(question="Q?") as user:
        await user.settled()
    assert {call.body["model"] for call in models.asked("Fidelity")} == {"mistral"}


async def test_typing_loads_the_local_judge_and_sends_no_text(app, configure):
    def respond(received):
        return Response({"models": [{"name": f"{name}:latest"} for name in ("qwen3", "gemma3", "llama3")]})

    with Loopback(respond) as server:
        cast = '[cast]\nanswerer = "ollama/qwen3"\ncritic = "ollama/gemma3"\njudge = "ollama/llama3"'
        configure(f'[providers.ollama]\nbase_url = "{server.url}"\n{cast}')
        async with app() as user:
            await user.press("W")
            await user.until(lambda: server.received and server.received[-1].path == "/api/chat")
        loading = server.received[-1].body
        assert (loading["model"], loading["messages"], loading["options"]["num_ctx"]) == (
            "llama3",
            [],
            16_384,
        )
