"""The budget, judged by what the provider bills.

The long run is `FUZZ_SEEDS=200 pytest tests/llm/test_ceiling.py`.
"""

import asyncio
import os
import random
from contextlib import suppress

import pytest

from madcap_tui.core import events
from madcap_tui.core.choices import MODES
from madcap_tui.core.errors import BudgetTooSmallError, MadcapError, UsageError
from madcap_tui.measure.evaluation import Evaluation
from madcap_tui.modes import mode_named
from madcap_tui.service.casting import Seating
from madcap_tui.service.options import CastFlags, RunOptions
from madcap_tui.store.questions import Labelled
from tests.conftest import CAST
from tests.debaters import DEFAULTS, ballot, claims, critique, looks, verdict
from tests.llm.billing import MODELS, SENTENCE, Biller, attached, prices

SEEDS = int(os.environ.get("FUZZ_SEEDS", "4"))
PRICES = [(0.3, 1.2), (3, 15), (5, 25), (15, 75)]
CODE = "def take(self, job: Job) -> bool:\n    return self._locks[job.id].acquire(timeout=TIMEOUT)\n\n"


@pytest.fixture
def provider(configure):
    def make(price, settings="", **behaviour):
        address = 'base_url = "http://127.0.0.1:1/v1"'
        configure(f"[providers.work]\n{address}\n{settings}\n{CAST}\n{prices(*price)}")
        return Biller(*price, **behaviour)

    return make


def contested(call):
    """Replies of a usual length, from seats that disagree in every round."""
    if call.kind == "Verdict":
        rulings = call.schema.get("rulings", {}).get("minItems", 0)
        return verdict(*["rebutted"] * rulings, explanation=SENTENCE * 20)
    return {
        "Answer": SENTENCE * 40,
        "Restatement": claims(SENTENCE.strip()),
        "Critique": critique("It locks. " * 40),
        "Ballot": ballot(str(len(call.body["model"])), reasoning=SENTENCE * 20),
    }.get(call.kind, DEFAULTS[call.kind])


def curious(dice):
    """The same seats, which half the time first ask for the longest results there are."""

    def reply(call):
        if call.kind == "Answer" or "looks" not in call.schema or dice.random() < 0.5:
            return contested(call)
        return looks(*(("read", f"figures.csv:{dice.randint(1, 999)}-") for _ in range(dice.randint(1, 5))))

    return reply


@pytest.fixture
def repos(tmp_path, mode):
    (root := tmp_path / "shop").mkdir()
    (root / "figures.csv").write_text("2027,41,7\n" * 3000)
    return (str(root),) if "repos" in mode_named(mode).options else ()


def begin(service, mode="debate", attachments=None, members=3, repos=()):
    flags = CastFlags(panel=tuple(f"work/{name}" for name in MODELS[:members]))
    options = RunOptions(mode=mode, pipeline="research", keep_history=False, use_profile=False, repos=repos)
    run = service.new_run("Which queue?", options, attachments or attached(0))
    return run, service.casts.chosen(flags, mode=mode)


@pytest.mark.parametrize("seed", range(SEEDS))
@pytest.mark.parametrize("mode", MODES)
async def test_no_run_is_billed_above_its_budget(provider, repos, record_property, mode, seed):
    dice = random.Random(f"{mode} {seed}")
    limits = f"concurrency = {dice.choice([1, 8])}\n{dice.choice(['max_tokens = 2048', ''])}"
    price, trouble = dice.choice(PRICES), dice.choice([0, 0.2, 0.6])
    server = provider(
        price, limits, replies=curious(dice), trouble=trouble, seed=seed, thinking=dice.choice([0, 900])
    )
    async with server.service() as service:
        files = attached(dice.choice([0, 0, 20_000]), dice.choice([SENTENCE, "2027,41,7\n"]))
        run, seating = begin(service, mode, files, dice.randint(2, 6), dice.choice([(), repos]))
        budget, stop_after = price[1] * dice.uniform(0.002, dice.choice([0.03, 0.3])), 0

        def interrupt(event):
            nonlocal stop_after
            stop_after -= isinstance(event, events.Streamed)
            if stop_after == 0:
                stop_after = -1
                playing.cancel()

        run.listeners.append(interrupt)
        for _ in range(5):
            stop_after = dice.choice([-1, -1, dice.randint(1, 8)])
            playing = asyncio.create_task(service.play(run, seating, budget, None))
            with suppress(asyncio.CancelledError):
                await playing
            assert server.billed <= run.state.usage.against_budget + 1e-9
            assert server.billed <= budget
            record_property("share", server.billed / budget)
            if run.state.decision:
                break
            if mode == "debate" and run.state.answered_rounds and dice.random() < 0.5:
                run.call_verdict()
            else:
                budget *= dice.choice([1, 1.5])


@pytest.mark.parametrize("seed", range(SEEDS))
@pytest.mark.parametrize("mode", MODES)
async def test_the_budget_that_a_refusal_names_sees_the_run_through(provider, mode, seed):
    dice = random.Random(f"{mode} {seed}")
    server = provider(dice.choice(PRICES), replies=contested, seed=seed, thinking=dice.choice([0, 500]))
    async with server.service() as service:
        run, seating = begin(service, mode, attached(dice.choice([0, 30_000, 300_000])), dice.randint(2, 6))
        await service.play(run, seating, 0.0001, None)
        assert (type(run.failure), server.calls) == (BudgetTooSmallError, [])
        assert f"--budget {run.state.next_budget:g}" in run.state.error
        await service.play(run, seating, run.state.next_budget, None)
        assert run.state.decision, run.state.error


@pytest.mark.parametrize("seed", range(SEEDS))
@pytest.mark.parametrize("mode", MODES)
async def test_looks_never_cost_a_run_its_verdict(provider, repos, record_property, mode, seed):
    dice = random.Random(f"{mode} {seed}")
    server = provider(dice.choice(PRICES), replies=curious(dice), seed=seed)
    async with server.service() as service:
        run, seating = begin(service, mode, members=dice.randint(2, 6), repos=repos)
        await service.play(run, seating, 0.0001, None)
        await service.play(run, seating, budget := run.state.next_budget * dice.uniform(1, 5), None)
    record_property("looks", len(run.state.evidence))
    assert server.billed <= budget
    assert run.state.decision, run.state.error


@pytest.mark.parametrize(("settings", "room"), [("max_tokens = 8192", 8192), ("", 4096)])
@pytest.mark.parametrize("mode", MODES)
async def test_the_default_budget_costs_dear_models_no_time_and_no_room(provider, mode, settings, room):
    server = provider((5, 25), settings, replies=contested, seed=1, thinking=500)
    async with server.service() as service:
        run, seating = begin(service, mode, attached(20_000))
        run.listeners.append((heard := []).append)
        await service.play(run, seating, None, None)
    assert run.state.decision
    assert min(call.body["max_tokens"] for call in server.calls) >= room
    assert not [each for each in heard if isinstance(each, events.Waiting) and each.on == "queued"]


@pytest.mark.parametrize(("price", "thinking"), [((3, 15), 3000), ((5, 25), 1000)])
@pytest.mark.parametrize("characters", [0, 50_000])
@pytest.mark.parametrize("mode", MODES)
async def test_the_default_budget_pays_for_every_round_on_code(provider, mode, characters, price, thinking):
    server = provider(price, replies=contested, seed=1, thinking=thinking)
    async with server.service() as service:
        run, seating = begin(service, mode, attached(characters, CODE))
        run.listeners.append((heard := []).append)
        await service.play(run, seating, None, None)
    assert run.state.decision, run.state.error
    assert not [each for each in heard if isinstance(each, events.TryFailed)]


async def test_a_seat_that_the_mode_leaves_empty_is_not_priced(provider):
    server = provider((3, 15))
    async with server.service() as service:
        run, seating = begin(service, "vote")
        keyless = seating.cast.model_copy(update={"answerer": "anthropic/claude-opus-4-1"})
        await service.play(run, Seating(keyless), None, None)
    assert run.state.decision, run.state.error


async def test_members_share_a_tight_budget_and_work_at_once(provider):
    server = provider((0, 25))
    async with server.service() as service:
        run, seating = begin(service, "roundtable", members=6)
        await service.play(run, seating, 0.4, None)
    caps = server.caps("Ballot")
    assert (run.state.status, len(caps)) == ("done", 6)
    assert server.most_at_once >= 6
    assert 1024 < min(caps) <= max(caps) < 4096


async def test_a_member_that_the_budget_cuts_off_stops_the_run_and_keeps_its_vote(provider):
    server = provider((0, 25), thinking=3000)
    async with server.service() as service:
        run, seating = begin(service, "vote")
        await service.play(run, seating, 0.2, None)
        assert (run.state.status, run.state.ended.over_budget) == ("stopped", True)
        assert not [turn for turn in run.state.turns.values() if turn.status == "failed"]
        assert server.billed <= 0.2
        await service.play(run, seating, 3, None)
    assert [each.status for each in run.state.final_polls[0].positions] == ["voted"] * 3


@pytest.mark.parametrize("budget", [0.35, 0.4, 0.45, 0.5])
async def test_a_verdict_can_be_called_for_within_the_budget_after_a_stop(provider, budget):
    server = provider((5, 25), replies=contested, seed=1, thinking=700)
    async with server.service() as service:
        run, seating = begin(service, attachments=attached(20_000))
        await service.play(run, seating, budget, None)
        assert (run.state.status, bool(run.state.answered_rounds)) == ("stopped", True)
        run.call_verdict()
        await service.play(run, seating, None, None)
    assert run.state.decision
    assert server.billed <= budget


async def test_the_estimate_is_near_the_bill_and_sends_nothing(provider):
    def one_rebuttal(call):
        return critique() if call.kind == "Critique" and server.caps("Critique")[1:] else contested(call)

    server = provider((3, 15), replies=one_rebuttal, seed=0)
    async with server.service() as service:
        run, seating = begin(service, attachments=(files := attached(200_000)))
        estimate = await service.estimate(RunOptions(), seating, files)
        tight = await service.estimate(RunOptions(budget=0.05), seating, files)
        assert (estimate.fits, tight.fits, server.calls) == (True, False, [])
        assert f"${tight.enough:g} would" in tight.summary
        await service.play(run, seating, None, None)
    assert 0.6 < server.billed / estimate.cost < 1.6


@pytest.mark.parametrize("seed", range(SEEDS))
async def test_the_runs_of_an_eval_share_one_ceiling_and_go_on_from_there(provider, seed):
    replies = DEFAULTS | {"Verdict": verdict(answer="42")}
    server = provider((5, 25), replies=lambda call: replies[call.kind], trouble=0.1, seed=seed)
    questions = [Labelled(f"Which {'q' * at}?", "42") for at in range(8)]

    async def evaluate(budget):
        async with server.service() as service:
            seatings = {mode: service.casts.chosen(CastFlags(), mode=mode) for mode in ("debate", "vote")}
            evaluation = Evaluation(service, questions, seatings, RunOptions(budget=budget))
            await evaluation.run(8, lambda: None, fresh=False)
            return evaluation.summary()

    with pytest.raises(UsageError, match="--budget"):
        await evaluate(0.001)
    assert not server.calls
    with pytest.raises(MadcapError, match="budget"):
        await evaluate(0.2)
    assert 0 < server.billed <= 0.2
    server.trouble = 0
    assert [row["right"] for row in await evaluate(9)] == [8, 8]


@pytest.mark.parametrize("mode", ["debate", "vote"])
async def test_the_default_budget_leaves_room_for_long_thinking(provider, mode):
    server = provider((1, 5), seed=1, thinking=20_000)
    async with server.service() as service:
        run, seating = begin(service, mode)
        run.listeners.append((heard := []).append)
        await service.play(run, seating, None, None)
    assert run.state.decision, run.state.error
    assert not [each for each in heard if isinstance(each, events.TryFailed)]


@pytest.mark.parametrize("kind", ["Answer", "Verdict"])
async def test_tries_that_fail_at_their_whole_cap_leave_enough_for_the_verdict(provider, kind):
    def failing_thrice(call):
        if call.kind == kind and len(server.caps(kind)) <= 3:
            raise TimeoutError
        return DEFAULTS[call.kind]

    server = provider((5, 25), replies=failing_thrice)
    async with server.service() as service:
        run, seating = begin(service)
        await service.play(run, seating, None, None)
    assert (len(server.caps(kind)), run.state.status) == (4, "done")


@pytest.mark.parametrize("characters", [0, 50_000])
@pytest.mark.parametrize("mode", ["debate"])
async def test_the_default_budget_lets_dear_models_read_a_whole_result(provider, repos, characters):
    def reading(call):
        first = call.kind == "Looks" and len(server.caps("Looks")) == 1
        return looks(("read", "figures.csv:1-500")) if first else DEFAULTS[call.kind]

    server = provider((5, 25), replies=reading)
    async with server.service() as service:
        run, seating = begin(service, attachments=attached(characters, CODE), repos=repos)
        await service.play(run, seating, None, None)
    assert "500| 2027" in next(call.text for call in server.calls if call.kind == "Verdict")
