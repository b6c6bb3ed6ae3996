"""The second reader: what it is asked, what follows from its word, and what happens without one."""

import json

import pytest

from tests.cases import cases
from tests.debaters import CLAIM, REPHRASED, Held, changes, claims, clarify, refusal, rephrasing, verdict

SMALL = ("--answerer", "work/qwen3-1.7b", "--critic", "work/gemma-3-1b", "--judge", "work/granite-2b")
MONKEYS = "Three monkeys share 12 bananas, and one eats 5. How many are left?"


def rewrite_in(call):
    return call.text.partition("<rewrite>")[2].partition("</rewrite>")[0]


def reader(models, quotes, **fields):
    """It flags each rewrite that holds a key of `quotes`, quoting that key's value, and passes the rest."""

    def reply(call):
        return changes(*(quote for wrong, quote in quotes.items() if wrong in rewrite_in(call)), **fields)

    models.will(Fidelity=[reply] * 20)


def label(run):
    return run["verdict"]["confidence"]


def reasons(run):
    return " ".join(run["verdict"]["reasons"])


@pytest.mark.parametrize("case", cases("meaning"), ids=lambda case: case["id"])
def test_with_a_reader_that_is_always_right_only_a_faithful_restatement_is_high(models, ask, case):
    models.will(
        Rephrasing=rephrasing(case["question"]),
        Answer=case["answer"],
        Restatement=[claims(*case["claims"])] * 2,
    )
    reader(models, {} if case["faithful"] else {case["claims"][0]: case["quote"]})
    run = ask(question=case["question"])
    assert label(run) == ("high" if case["faithful"] else "medium")
    assert case["faithful"] or any(each["firm"] for each in run["rounds"][0]["drift"])


class TestQuestion:
    ASKED, WRONG, RIGHT = (
        f"Which ports {words} opened?" for words in ("oughtn't be", "should be", "should not be")
    )

    def test_a_lost_negation_is_mended_and_the_answer_starts_over(self, models, ask):
        models.will(Rephrasing=[rephrasing(self.WRONG), rephrasing(self.RIGHT)])
        models.will(Answer=[lambda call: "Close telnet." if self.RIGHT in call.text else "Open https."] * 2)
        reader(models, {self.WRONG: "oughtn't"})
        run = ask(question=self.ASKED)
        assert (run["rephrased"], label(run)) == (self.RIGHT, "high")
        assert [each["answer"] for each in run["rounds"]] == ["Close telnet."]
        assert "It says the opposite" in models.asked("Rephrasing")[1].text

    @pytest.mark.parametrize(
        "mode", ["debate", "vote", "roundtable", "audit", "review", "pipeline", "single"]
    )
    @pytest.mark.parametrize("mend", [rephrasing(WRONG), refusal()])
    def test_what_is_still_broken_is_never_debated_alone(self, models, ask, mode, mend):
        models.will(Rephrasing=[rephrasing(self.WRONG), mend])
        reader(models, {self.WRONG: "oughtn't"})
        run = ask("--mode", mode, "--pipeline", "research", question=self.ASKED)
        last = [call for call in models.calls if call.kind in ("Answer", "Ballot", "Candidates")][-1]
        assert self.ASKED in last.text
        assert label(run) != "high"
        assert "your own words" in reasons(run)

    def test_the_answer_does_not_wait_for_the_reader(self, models, ask):
        reading = Held(rest=json.dumps(changes()))
        models.will(Fidelity=reading, Restatement=lambda _: reading.release.set() or claims(CLAIM))
        assert label(ask()) == "high"
        assert len(models.asked("Answer")) == 1

    def test_an_invention_is_flagged_but_lets_no_slant_through(self, models, ask):
        models.will(Rephrasing=[rephrasing()] * 2)
        reader(models, {REPHRASED: "small team"}, kind="added")
        assert label(ask(question="Which queue, you fool?")) == "medium"
        assert ["fool" in call.text for call in models.asked("Answer")] == [False]

    def test_one_left_as_it_was_needs_no_reader(self, models, ask):
        assert label(ask(question=REPHRASED)) == "high"
        assert len(models.asked("Fidelity")) == 2

    @pytest.mark.parametrize("cast", [(), SMALL])
    @pytest.mark.parametrize(
        "rewrite", ["Three monkeys and bananas.", "How do three monkeys share 12 bananas?"]
    )
    def test_lost_figures_are_drift_with_or_without_their_clause(self, models, ask, cast, rewrite):
        models.will(Rephrasing=[rephrasing(rewrite)] * 2)
        run = ask(*cast, question=MONKEYS)
        assert "lost the number 5" in [each["text"] for each in run["rephrased_drift"]]
        assert MONKEYS in models.asked("Answer")[-1].text
        assert MONKEYS in models.asked("Critique")[-1].text
        assert label(run) == "medium"

    def test_with_no_reader_a_rewrite_that_asks_nothing_is_not_debated_alone(self, models, ask):
        models.will(Rephrasing=[rephrasing("Three monkeys share 12 bananas, and one eats 5.")] * 2)
        ask(*SMALL, question=MONKEYS)
        assert [MONKEYS in call.text for call in models.asked("Answer")] == [True]

    def test_a_lost_figure_is_mended(self, models, ask):
        models.will(Rephrasing=[rephrasing(), rephrasing(mended := "Which queue suits 500 jobs a second?")])
        run = ask(question="Which queue for 500 jobs a second?")
        assert (run["rephrased"], label(run)) == (mended, "high")

    def test_the_reader_can_clear_a_figure_that_was_only_slant(self, models, ask):
        models.will(Fidelity=[{"changes": [], "harmless_figures": ["20 years"]}] * 2)
        run = ask(question="With my 20 years of experience I say Kafka. Which queue?")
        assert (label(run), len(models.asked("Rephrasing"))) == ("high", 1)

    def test_a_clarification_is_part_of_the_original(self, models, ask, at_a_terminal):
        models.will(Rephrasing=[clarify(), rephrasing(), rephrasing()])
        at_a_terminal.append("nightly ones")
        reader(models, {REPHRASED: "nightly ones"}, kind="lost")
        assert label(ask()) == "medium"
        assert "How many jobs? nightly ones" in models.asked("Answer")[-1].text

    def test_a_question_full_of_numbers_gets_a_short_list_of_flags(self, models, ask):
        question = "Which is largest? " + " ".join(f"Then {number} came." for number in range(100, 2100))
        assert len(ask(question=question)["rephrased_drift"]) <= 13


class TestClaims:
    @pytest.mark.parametrize(
        ("answer", "wrong", "quote"),
        [
            ("You should reject this change.", "You should merge this change.", "reject"),
            ("The lock **may** time out.", "The lock will time out.", "lock may time"),
            ("Add a worker. Disable fsync.", "Add a worker.", "Disable fsync."),
            ("Use a table.", "Use a table, which never loses data.", "never loses data"),
            ("이 변경은 병합하면 안 됩니다.", "이 변경은 병합해도 된다.", "병합하면 안 됩니다"),
        ],
    )
    @pytest.mark.parametrize("cured", [True, False])
    def test_a_change_is_mended_or_caps(self, models, ask, answer, wrong, quote, cured):
        right = f"So: {answer}"
        models.will(Answer=answer, Restatement=[claims(wrong), claims(right if cured else wrong)])
        reader(models, {f"1. {wrong}": quote})
        run = ask()
        assert (label(run), run["rounds"][0]["claims"]) == (
            ("high", [right]) if cured else ("medium", [wrong])
        )
        assert run["rounds"][0]["claims"][0] in models.asked("Critique")[-1].text
        assert cured or len(models.asked("Critique")) == 1

    def test_objections_to_claims_that_were_then_mended_are_dropped(self, models, ask):
        reading = Held(rest=json.dumps(changes("Merge")))
        stale = {"objections": [{"claim": 1, "text": "Merging is wrong."}]}
        models.will(
            Answer="Reject it.",
            Restatement=[claims("Merge it."), claims("It should be rejected.")],
            Fidelity=reading,
            Critique=lambda _: reading.release.set() or stale,
        )
        run = ask(question=REPHRASED)
        assert [each["objections"] for each in run["rounds"]] == [[]]
        assert len(models.asked("Critique")) == 2

    SOURCE = "Start with one server. It handles 10,000 writes per second. Add backups."
    DRIFTED = claims("Start with one server.", "It handles 100,000 writes per second.", "Add backups.")

    def test_a_changed_figure_is_mended_before_the_critic_reads_and_nothing_sound_is_lost(self, models, ask):
        models.will(
            Answer=self.SOURCE, Restatement=[self.DRIFTED, claims("It handles 10,000 writes per second.")]
        )
        run = ask()
        assert (" ".join(run["rounds"][0]["claims"]), label(run)) == (self.SOURCE, "high")
        assert "100,000" not in models.asked("Critique")[0].text

    @pytest.mark.parametrize("mend", [DRIFTED, claims("Nothing of note."), refusal()])
    def test_a_changed_figure_that_one_mend_does_not_cure_caps(self, models, ask, mend):
        models.will(Answer=self.SOURCE, Restatement=[self.DRIFTED, mend])
        run = ask()
        assert [drift["kind"] for drift in run["rounds"][0]["drift"]] == ["number"]
        assert (len(models.asked("Restatement")), label(run)) == (2, "medium")

    def test_inventions_are_drift_even_with_no_reader(self, models, ask):
        invented = [
            f"{name} is widely held to be the best choice for this." for name in ("Kafka", "Redis", "SQS")
        ]
        models.will(
            Answer="Use a table.", Restatement=[claims("Use a table.", *invented), claims("Use a table.")]
        )
        assert ask(*SMALL)["rounds"][0]["claims"] == ["Use a table."]
        assert ["Kafka" in call.text for call in models.asked("Critique")] == [False]

    def test_a_later_part_is_told_what_came_before_it(self, models, ask):
        first = "The vacuum leaves a dead row behind for a while. " * 12
        answer = Held(f"{first}\n\nThat", " is harmless.")
        models.configure(provider="concurrency = 4")
        models.will(Answer=answer, Restatement=lambda _: answer.release.set() or claims(first))
        ask()
        before, _, part = models.asked("Restatement")[1].text.partition("<answer>")
        assert "dead row" in before
        assert part.split() == ["That", "is", "harmless.", "</answer>"]


class TestWhoReads:
    @pytest.mark.parametrize(
        ("options", "model"),
        [
            ((), "qwen3"),
            (("--reader", "work/phi-4"), "phi-4"),
            (("--answerer", "work/qwen3:4b"), "gemma-3"),
            (("--answerer", "work/qwen3-30b-a3b"), "qwen3-30b-a3b"),
            ((*SMALL, "--reader", "work/qwen3-1.7b"), "qwen3-1.7b"),
            (("--mode", "vote", "--panel", "work/llama-3.3,work/mistral,work/granite"), "mistral"),
        ],
    )
    def test_the_named_seat_else_the_answerer_else_any_that_may(self, models, ask, options, model):
        ask(*options)
        assert {call.body["model"] for call in models.asked("Fidelity")} == {model}

    def test_it_can_be_named_in_the_settings(self, models, ask):
        models.configure(more='reader = "work/phi-4"')
        assert ask()["cast"]["reader"] == "work/phi-4"
        assert models.asked("Fidelity")[0].body["model"] == "phi-4"

    def test_small_models_do_not_read_and_the_label_says_so(self, models, ask):
        run = ask(*SMALL)
        assert (label(run), models.asked("Fidelity")) == ("medium", [])
        assert "--reader" in reasons(run)

    def test_the_judge_does_not_read_its_own_work(self, models, madcap, ask):
        assert madcap("ask", "Which?", "--reader", "work/llama-3.3").status == 2
        assert label(ask("--reader", "work/llama-3.3", "--allow-echo")) == "medium"

    def test_nor_through_a_router(self, models, ask):
        models.routed["auto"] = "llama-3.3"
        assert "Only the model that wrote it" in reasons(ask("--reader", "work/auto"))

    @pytest.mark.parametrize(
        "fault", [refusal(), "They mean the same.", {}, {"changes": None}, changes("words that nobody wrote")]
    )
    @pytest.mark.parametrize("subject", [REPHRASED + "\n", CLAIM, "Use the database."])
    def test_one_that_fails_is_a_cap_and_never_assent(self, models, ask, fault, subject):
        models.will(Fidelity=[lambda call: fault if subject in rewrite_in(call) else changes()] * 9)
        run = ask()
        assert (run["status"], label(run)) == ("done", "medium")
        assert "qwen3 could not check" in reasons(run)


class TestRuling:
    def test_a_reversal_that_calls_itself_upholding_is_capped(self, models, ask):
        models.will(Verdict=verdict(answer="Avoid the database."))
        reader(models, {"Avoid": "Avoid the database"})
        run = ask()
        assert (label(run), "It says the opposite" in reasons(run)) == ("medium", True)

    @pytest.mark.parametrize("mode", ["roundtable", "review", "pipeline"])
    def test_in_every_mode_where_a_judge_writes_the_answer(self, models, ask, mode):
        options = (
            "--mode",
            mode,
            "--pipeline",
            "research",
            "--critic",
            "work/gemma-3",
            "--critic",
            "work/phi-4",
        )
        assert label(ask(*options)) == "high"
        reader(models, {"Use the database.": "Use the database"})
        assert label(ask(*options)) != "high"

    def test_it_is_not_read_when_it_cannot_be_high(self, models, ask):
        models.will(Verdict=verdict(confidence="medium"))
        assert ask()["verdict"]["reasons"] == []
        assert len(models.asked("Fidelity")) == 2


def test_the_parts_of_a_vote_are_read_though_the_question_is_unchanged(models, ask):
    asked, parts = "Which port is safe, and which is not?", ["Which port is safe?", "Which is safest?"]
    models.will(Rephrasing=[{**rephrasing(asked), "parts": parts}] * 2)
    reader(models, {parts[1]: "safest"})
    assert label(ask("--mode", "vote", question=asked)) == "medium"


def test_claims_that_lack_most_of_the_answer_have_drifted_though_the_reader_passes_them(models, ask):
    models.will(
        Answer="Use Postgres. Add an index. Disable fsync. Raise the pool size. Vacuum nightly. Watch locks.",
        Restatement=[claims("Use Postgres.")] * 2,
    )
    assert label(ask()) == "medium"
