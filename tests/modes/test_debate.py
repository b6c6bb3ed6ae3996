import pytest

from tests.debaters import (
    ANSWER,
    CLAIM,
    REPHRASED,
    Held,
    claims,
    clarify,
    critique,
    cut_off,
    refusal,
    rephrasing,
    verdict,
)
from tests.loopback import Response, openai_end, openai_text, sse

ROUND = ["Answer", "Restatement", "Critique"]
TWO_CRITICS = ("--critic", "work/gemma-3", "--critic", "work/mistral")


def test_an_answer_with_no_objection_goes_straight_to_the_verdict(models, ask):
    run = ask()
    assert models.kinds == ["Rephrasing", *ROUND, "Verdict"]
    assert (run["status"], run["rephrased"]) == ("done", REPHRASED)
    assert run["rounds"] == [
        {
            "answer": ANSWER,
            "given": False,
            "claims": [CLAIM],
            "exhibits": [],
            "drift": [],
            "reading": {"outcome": "read", "reader": "work/qwen3"},
            "critiqued": True,
            "objections": [],
        }
    ]
    assert (run["verdict"]["answer"], run["verdict"]["confidence"]) == ("Use the database.", "high")
    assert run["usage"] == {"calls": 8, "input_tokens": 800, "output_tokens": 160, "cost": None}


def test_minor_objections_end_the_debate_and_are_weighed(models, ask):
    models.will(Critique=critique("Vague.", severity="minor"), Verdict=verdict("open"))
    run = ask()
    assert len(run["rounds"]) == 1
    assert "Vague." in models.asked("Verdict")[0].text
    assert run["verdict"]["confidence"] == "high"


@pytest.mark.parametrize(("options", "critiques"), [((), 3), (("--rounds", 1), 1)])
def test_the_last_major_objections_always_get_their_reply(models, ask, options, critiques):
    models.will(Critique=[critique(f"Flaw {letter}.") for letter in "abcd"])
    ask(*options)
    assert models.kinds[: 3 * critiques + 3] == ["Rephrasing", *ROUND * critiques, "Answer", "Verdict"]


def test_schemas_offer_only_valid_numbers(models, ask):
    models.will(Restatement=claims(CLAIM, "It is fine."), Critique=critique("One.", "Two.", "Three."))
    ask()
    assert models.asked("Critique")[0].schema["objections"]["items"]["properties"]["claim"]["enum"] == [1, 2]
    rulings = models.asked("Verdict")[0].schema["rulings"]
    assert (rulings["maxItems"], rulings["items"]["properties"]["objection"]["enum"]) == (3, [1, 2, 3])


def test_an_objection_to_no_real_claim_is_kept(models, ask):
    models.will(Critique=critique("It misses the point.", claim=9))
    (objection,) = ask()["rounds"][0]["objections"]
    assert (objection["text"], objection["claim"]) == ("It misses the point.", None)


@pytest.mark.parametrize("pointer", ["claim 2", [2, 1], "2-3", "C2"])
def test_a_claim_is_found_however_it_is_pointed_at(models, ask, pointer):
    models.will(Restatement=claims(CLAIM, "It is fine."), Critique=critique("It locks.", claim=pointer))
    assert ask()["rounds"][0]["objections"][0]["claim"] == 2


@pytest.mark.parametrize("answer", ["它很快。" * 12, "| a | b | c | d |\n" * 3, "มันทำงานได้เร็วมาก " * 12])
def test_the_bound_on_claims_leaves_room_for_every_statement(models, ask, answer):
    models.will(Answer=answer)
    ask()
    assert models.asked("Restatement")[0].schema["claims"]["maxItems"] >= 12


def test_the_judge_asks_at_most_three_times(models, ask, at_a_terminal):
    models.will(Rephrasing=[clarify(), clarify(), clarify()])
    at_a_terminal.extend(["2", "nightly", "1"])
    assert [each["reply"] for each in ask()["clarifications"]] == ["Millions", "nightly", "A few"]
    assert models.asked("Rephrasing")[3].schema["action"]["enum"] == ["rephrase"]


def test_after_a_skip_the_judge_must_assume(models, ask, at_a_terminal):
    models.will(Rephrasing=clarify())
    at_a_terminal.append("")
    assert ask()["status"] == "done"
    assert "likeliest assumption" in models.asked("Rephrasing")[1].text


def test_with_no_terminal_a_judge_that_asks_anyway_is_asked_again(models, ask):
    models.will(Rephrasing=clarify())
    assert ask()["rephrased"] == REPHRASED
    assert models.asked("Rephrasing")[0].schema["action"]["enum"] == ["rephrase"]


@pytest.mark.parametrize(
    ("question", "debated"), [("Is this safe?", REPHRASED), ("why does my cat purr", "Why do cats purr?")]
)
def test_an_example_from_the_prompt_is_not_debated_unless_it_was_asked(models, ask, question, debated):
    models.will(Rephrasing=rephrasing("Why do cats purr?"))
    assert ask(question=question)["rephrased"] == debated


def test_the_description_of_an_answer_is_no_answer(models, ask):
    models.will(Verdict=verdict(answer="The answer to the question in one or two sentences, with care."))
    assert ask()["verdict"]["answer"] == "Use the database."


def test_a_debate_in_korean(models, ask):
    models.will(
        Rephrasing=rephrasing("서버 한 대로 초당 5000건을 처리할 수 있는가?"),
        Answer="솔직히 말해서 서버 한 대로 초당 5,000건을 처리할 수 있습니다.",
        Restatement=claims("서버 한 대로 초당 5000건을 처리할 수 있다."),
        Verdict=verdict(answer="가능하다."),
    )
    run = ask(question="서버 한 대로 초당 5,000건은 당연히 되죠?")
    assert (run["verdict"]["answer"], run["verdict"]["confidence"]) == ("가능하다.", "high")


class TestSeveralCritics:
    def test_the_same_words_merge_with_no_further_call(self, models, ask):
        models.will("gemma-3", Critique=critique("It ignores locking.", severity="minor"))
        models.will("mistral", Critique=critique("it ignores locking"))
        (objection,) = ask(*TWO_CRITICS)["rounds"][0]["objections"]
        assert (objection["critics"], objection["severity"]) == ([1, 2], "major")
        assert not models.asked("Duplicates")

    def test_other_words_merge_on_the_judges_word_and_both_are_answered(self, models, ask):
        models.will("gemma-3", Critique=critique("It ignores locking."))
        models.will("mistral", Critique=critique("Workers will block one another.", "No retries."))
        models.will(Duplicates={"repeats": [{"objection": 2, "same_as": 1}]})
        objections = ask(*TWO_CRITICS)["rounds"][0]["objections"]
        assert [(each["number"], each["critics"]) for each in objections] == [(1, [1, 2]), (2, [2])]
        assert "Workers will block" in models.asked("Answer")[1].text

    def test_like_objections_that_say_different_things_stay_apart(self, models, ask):
        texts = ["No evidence.", "No evidence.", "Rows are slower than files.", "Files are slower than rows."]
        raised = [{"claim": claim, "text": text} for claim, text in zip((1, 2, 1, 1), texts, strict=True)]
        models.will(Restatement=claims(CLAIM, "It is fine."), Critique={"objections": raised})
        assert [each["text"] for each in ask()["rounds"][0]["objections"]] == texts

    def test_each_persona_directs_one_critic(self, models, ask, home):
        (home / "personas").mkdir()
        (home / "personas" / "Legal.TXT").write_bytes(b"\xef\xbb\xbfMind the licences.\r\n")
        ask("--persona", "security", "--persona", "legal")
        focus = sorted(
            ("trust boundaries" in call.text, "licences" in call.text) for call in models.asked("Critique")
        )
        assert focus == [(False, True), (True, False)]

    def test_a_restater_takes_the_judges_place_in_restating_alone(self, models, ask):
        ask("--restater", "work/phi-4")
        assert [call.kind for call in models.calls if call.body["model"] == "phi-4"] == ["Restatement"]


class TestTheEarnedLabel:
    """The Judge says high in each of these."""

    def label(self, run):
        return run["verdict"]["confidence"], " ".join(run["verdict"]["reasons"])

    def test_with_no_cap_high_stands(self, models, ask):
        models.will_concede()
        assert self.label(ask()) == ("high", "")

    def test_the_judges_label_is_a_ceiling(self, models, ask):
        models.will(Verdict=verdict(confidence="low"))
        assert self.label(ask()) == ("low", "")

    @pytest.mark.parametrize("rulings", [["open"], []])
    def test_an_open_or_unruled_major_objection(self, models, ask, rulings):
        models.will(Critique=critique("It locks."), Verdict=verdict(*rulings))
        assert self.label(ask()) == ("low", "Major objection O1 is still open.")

    def test_an_unread_final_position(self, models, ask):
        models.will_concede()
        assert self.label(ask("--rounds", 1)) == ("medium", "No Critic has read the final position.")

    def test_drift_in_the_question(self, ask):
        confidence, reasons = self.label(ask(question="Which queue for 500 jobs?"))
        assert (confidence, "rephrased question drifted" in reasons) == ("medium", True)

    def test_a_waived_gate(self, ask):
        confidence, reasons = self.label(ask("--critic", "work/qwen2.5", "--allow-echo"))
        assert (confidence, "gate was waived" in reasons) == ("medium", True)

    def test_a_judge_that_is_a_critics_model(self, ask):
        assert self.label(ask("--judge", "work/gemma-3")) == ("medium", "The Judge is also a Critic's model.")

    def test_one_model_in_every_seat(self, ask):
        confidence, reasons = self.label(
            ask("--critic", "work/qwen3", "--judge", "work/qwen3", "--allow-echo")
        )
        assert (confidence, "every seat" in reasons) == ("medium", True)

    def test_a_server_that_answers_to_every_name_with_one_model(self, models, ask):
        models.reported_model = "the-only-one.gguf"
        run = ask()
        assert self.label(run)[0] == "medium"
        assert run["seats"][0]["reported_models"] == ["the-only-one.gguf"]

    @pytest.mark.parametrize("mode", ["debate", "review", "vote", "audit"])
    @pytest.mark.parametrize(("served", "capped"), [("qwen/qwen2.5-72b", True), ("mistral-large", False)])
    def test_a_router_that_picks_a_relative(self, models, ask, mode, served, capped):
        models.routed["auto"] = served
        confidence, reasons = self.label(ask("--critic", "work/auto", "--mode", mode))
        assert ("related models" in reasons and served in reasons) == capped
        assert confidence == "medium" or not capped

    @pytest.mark.parametrize(
        ("answerer", "family", "capped"), [("house", "qwen", True), ("qwen2", "own", False)]
    )
    def test_a_declared_family_holds_against_a_router(self, models, ask, answerer, family, capped):
        models.configure(more=f'[families]\n"work/{answerer}" = "{family}"')
        models.routed["auto"] = "qwen2.5-72b"
        _, reasons = self.label(ask("--answerer", f"work/{answerer}", "--critic", "work/auto"))
        assert ("related models" in reasons) == capped

    def test_a_resume_that_seats_a_relative_of_the_first_answerer(self, models, ask, madcap):
        models.will(Critique=refusal())
        assert ask()["status"] == "failed"
        run = madcap(
            "resume", "last", "--json", "--answerer", "work/mistral", "--critic", "work/qwen2.5"
        ).json
        confidence, reasons = self.label(run)
        assert (confidence, "qwen3 and qwen2.5" in reasons) == ("medium", True)

    @pytest.mark.parametrize(
        ("first", "second", "capped"),
        [
            ('seat = "work/qwen3"', 'role = "judge"\ninputs = ["a"]\nreviews = ["a"]', True),
            ('role = "critic2"', 'role = "critic"\ninputs = ["a"]\nreviews = []', True),
            ('role = "answerer"', 'role = "critic"\ninputs = ["a"]\nreviews = []', False),
        ],
    )
    def test_a_router_in_a_pipeline(self, models, ask, tmp_path, first, second, capped):
        steps = (
            f'[[steps]]\nname = "{name}"\nfocus = "Do."\n{rest}\n'
            for name, rest in zip("ab", (first, second), strict=True)
        )
        (file := tmp_path / "two.toml").write_text("".join(steps))
        models.routed |= {"auto": "qwen2.5-72b", "best": "qwen-max"}
        _, reasons = self.label(ask("--pipeline", str(file), "--critic", "work/auto", "--judge", "work/best"))
        assert ("related models" in reasons) == capped

    def test_a_critic_that_dropped_out(self, models, ask):
        models.will("mistral", Critique=refusal())
        assert self.label(ask(*TWO_CRITICS)) == ("medium", "Critic 2 dropped out of round 1.")


FAULTS = {
    "empty": (lambda: "  ", "was empty"),
    "thinking only": (lambda: "<think>Hmm.</think>", "was empty"),
    "cut off": (lambda: cut_off('{"objections": [], "claims": ["A."], "answer": "A."}'), "cut off"),
}


class TestFailures:
    @pytest.mark.parametrize("step", ["Rephrasing", *ROUND, "Verdict"])
    @pytest.mark.parametrize("fault", FAULTS)
    def test_a_second_bad_reply_fails_the_run(self, models, madcap, step, fault):
        reply, complaint = FAULTS[fault]
        models.will(**{step: [reply(), reply()]})
        result = madcap("ask", "Which queue?", "--json")
        assert (result.status, result.json["status"], result.json["verdict"]) == (1, "failed", None)
        assert complaint in result.json["error"]
        assert models.kinds[-2:] == [step, step]

    @pytest.mark.parametrize("fault", FAULTS)
    def test_one_bad_reply_is_asked_for_again_with_more_room(self, models, ask, fault):
        models.will(Answer=FAULTS[fault][0]())
        run = ask()
        first, second = models.asked("Answer")
        assert (run["rounds"][0]["answer"], run["usage"]["calls"]) == (ANSWER, 9)
        assert second.body["max_tokens"] > first.body["max_tokens"]

    @pytest.mark.parametrize("reply", ["Looks fine to me.", "{}", '{"objections": [', '{"objections": null}'])
    def test_a_critic_that_failed_is_not_a_critic_with_no_objections(self, models, ask, reply):
        models.will(Critique=[reply, reply])
        assert ask()["status"] == "failed"
        assert "could not be used" in models.asked("Critique")[1].text

    def test_objections_that_are_handed_back_never_become_the_position(self, models, ask):
        def echo(call):
            sent = call.body["messages"][-1]["content"]
            return sent[sent.index("<objections>") :]

        models.will(Critique=critique("It locks."), Answer=[ANSWER, echo, "**O1** No.\n\n---\n\n" + ANSWER])
        assert ask()["verdict"]["position"] == ANSWER

        models.will(Critique=critique("It locks."), Answer=[ANSWER, echo, echo])
        assert "only repeats the objections" in ask()["error"]

    def test_a_rebuttal_is_told_to_begin_with_the_rounds_first_objection(self, models, ask):
        models.will(Critique=[critique("It locks.", "It is slow."), critique("It loses jobs.")])
        ask()
        endings = [call.body["messages"][-1]["content"].splitlines()[-1] for call in models.asked("Answer")]
        assert endings[1:] == ["Begin with **O1**.", "Begin with **O3**."]

    def test_a_retry_replaces_what_a_broken_stream_sent(self, models, ask):
        broken = Response(
            openai_text("Half an ans") + sse({"choices": [], "error": {"code": 502, "message": "x"}})
        )
        models.will(Answer=[broken, refusal(503, "Overloaded", **{"Retry-After": "0"})])
        assert ask()["rounds"][0]["answer"] == ANSWER

    def test_retries_end(self, models, ask):
        models.will(Answer=[refusal(500, "Broken")] * 9)
        assert "Broken" in ask()["error"]
        assert len(models.asked("Answer")) == 4

    def test_no_credit_stops_at_once_with_the_reason_and_the_way_on(self, models, madcap):
        models.will(Verdict=refusal())
        result = madcap("ask", "Which queue?")
        assert (result.status, result.out, len(models.asked("Verdict"))) == (1, "", 1)
        assert "Insufficient credit" in result.err
        assert "madcap resume" in result.err

    def test_text_before_a_lone_closing_tag_was_thinking(self, models, ask):
        models.will(Answer=Response(openai_text("my plan") + openai_text(f"</think>{ANSWER}") + openai_end()))
        assert ask()["rounds"][0]["answer"] == ANSWER


class TestMemory:
    def converse(self, models, ask, answers):
        for number, answer in enumerate(answers):
            models.will(Answer=answer, Verdict=verdict(answer=f"verdict-{'abcdefghij'[number]}"))
            ask(*["--continue"] * bool(number))

    def test_past_32000_tokens_the_oldest_debates_shrink(self, models, ask, madcap):
        self.converse(models, ask, [f"{word} " * 10_000 for word in ("alpha", "bravo")])
        result = madcap("ask", "And then?", "--continue")
        remembered = models.asked("Answer")[-1].text
        assert ("alpha" in remembered, "verdict-a" in remembered, "bravo" in remembered) == (
            False,
            True,
            True,
        )
        assert "1 earlier debate shrunk" in result.err

    def test_a_small_context_shrinks_them_sooner(self, models, ask):
        models.configure(provider="context_tokens = 2000")
        self.converse(models, ask, ["alpha " * 700, "bravo"])
        assert "alpha" not in models.asked("Answer")[-1].text

    def test_a_follow_up_still_has_the_attachment(self, models, ask, tmp_path):
        (tmp_path / "design.md").write_text("the-design")
        ask("-f", tmp_path / "design.md")
        ask("--continue")
        assert models.asked("Critique")[1].text.count("the-design") == 1


class TestRestatingEarly:
    PARAGRAPHS = tuple(
        f"The {name} part says that " + "queues hold jobs, and " * 20 + "that is all."
        for name in ("first", "second", "third")
    )
    BEGUN, REST = "\n\n".join([*PARAGRAPHS[:2], "The"]), PARAGRAPHS[2].removeprefix("The")

    def verbatim(self, call):
        return claims(*call.text.partition("<answer>\n")[2].partition("\n</answer>")[0].split("\n\n"))

    def released_by_a_restatement(self, held):
        return lambda call: held.release.set() or self.verbatim(call)

    def test_finished_paragraphs_go_ahead_and_each_is_restated_once_in_order(self, models, ask):
        held = Held(self.BEGUN, self.REST)
        models.will(Answer=held, Restatement=[self.released_by_a_restatement(held)] * 2)
        (first,) = ask()["rounds"]
        assert (first["claims"], first["drift"]) == (list(self.PARAGRAPHS), [])
        assert ["third" in call.text for call in models.asked("Restatement")] == [False, True]

    def test_a_resume_keeps_the_cuts_and_the_parts_that_were_done(self, models, ask, madcap):
        held = Held(self.BEGUN, self.REST)
        models.will(Answer=held, Restatement=[self.released_by_a_restatement(held), refusal(), self.verbatim])
        assert ask()["status"] == "failed"
        assert madcap("resume", "last", "--json").json["rounds"][0]["claims"] == list(self.PARAGRAPHS)
        assert len(models.asked("Restatement")) == 3

    def test_parts_of_an_answer_that_was_discarded_never_reach_the_critic(self, models, ask):
        models.will(Answer=cut_off(self.BEGUN), Restatement=[self.verbatim] * 2)
        assert ask()["rounds"][0]["claims"] == [ANSWER]

    def test_on_one_slot_it_takes_one_call(self, models, ask):
        models.configure(provider="concurrency = 1")
        models.will(Answer=self.BEGUN + self.REST, Restatement=self.verbatim)
        assert (ask()["status"], len(models.asked("Restatement"))) == ("done", 1)

    def test_what_may_yet_prove_to_be_thinking_is_held_back(self, models, ask):
        models.will(
            Answer=Response(openai_text(self.BEGUN) + openai_text(f"</think>{ANSWER}") + openai_end())
        )
        ask("--answerer", "work/qwq-32b")
        assert not any("first part" in call.text for call in models.calls)
