import pytest

from tests.debaters import Held, ballot, refusal, rephrasing, scoring

THREE = ["qwen", "gemma", "llama"]
FIVE = [*THREE, "mistral", "granite"]


@pytest.fixture
def vote(madcap, models):
    def run(*options, panel=THREE, mode="vote"):
        seats = ",".join(f"work/{model}" for model in panel)
        return madcap("ask", "own-words?", "--json", "--mode", mode, "--panel", seats, *options)

    return run


def statuses(run):
    return {each["seat"].removeprefix("work/"): each["status"] for each in run["ballots"]}


def test_equal_answers_win_with_a_backers_reasoning_and_no_further_call(models, vote):
    models.will_vote(qwen="4.2%", gemma="The study reports 4.2%", llama="4.20 %")
    result = vote()
    verdict = result.json["verdict"]
    assert (result.status, verdict["answer"], verdict["explanation"], verdict["confidence"]) == (
        0,
        "4.2%",
        "It follows.",
        "high",
    )
    assert models.kinds == ["Rephrasing", "Ballot", "Ballot", "Ballot"]
    assert any("Unverified" in reason for reason in verdict["reasons"])
    assert not any(
        word in call.text for call in models.asked("Ballot") for word in ("own-words", "4.2", *THREE)
    )


def test_two_of_three_pass_and_the_minority_is_kept(models, vote, madcap):
    models.will_vote(llama="41")
    run = vote().json
    assert (run["status"], run["verdict"]["answer"], run["verdict"]["confidence"]) == ("done", "42", "medium")
    assert [each["members"] for each in run["polls"][0]["clusters"]][1] == ["work/llama"]
    assert all(
        text in madcap("history", "export", "last", "--full").out
        for text in ("| 41 |", "survives 0 liars", "quorum")
    )
    assert vote("--threshold", "0.67").status == 0


@pytest.mark.parametrize(
    ("ballots", "options"),
    [
        ({"gemma": "41", "llama": "40"}, ()),
        ({"gemma": None, "llama": refusal()}, ()),
        ({"llama": "41"}, ("--threshold", "90%")),
    ],
    ids=["a split", "silence keeps its weight", "a higher threshold"],
)
def test_no_consensus_needs_a_person(models, vote, ballots, options):
    models.will_vote(**ballots)
    result = vote(*options)
    assert (result.status, result.json["status"], result.json["verdict"]["confidence"]) == (
        3,
        "needs_human",
        "low",
    )
    assert result.json["verdict"]["answer"].startswith("No consensus")


def test_a_member_that_failed_is_named_and_caps_the_label(models, vote):
    models.will_vote(granite=refusal())
    run = vote("--threshold", "0.8", "--thrifty", panel=FIVE).json
    assert (run["status"], statuses(run)["granite"]) == ("done", "failed")
    assert (run["verdict"]["confidence"], run["verdict"]["reasons"][0]) == (
        "medium",
        "granite dropped out of round 1.",
    )


def test_when_every_member_fails_there_is_no_verdict(models, vote):
    models.will(Ballot=[refusal()] * 3)
    assert (vote().json["verdict"], models.kinds.count("Ballot")) == (None, 3)


def test_a_settled_vote_does_not_wait_for_a_slow_member(models, vote):
    models.will_vote(granite=Held())
    run = vote(panel=FIVE).json
    assert (run["verdict"]["confidence"], statuses(run)["granite"]) == ("high", "not waited for")


def test_thrifty_asks_no_more_than_it_must(models, vote):
    assert (vote("--thrifty").status, models.kinds.count("Ballot")) == (0, 2)


def test_relatives_share_one_vote(models, vote):
    models.will_vote(qwen="41", qwen2="41", qwq="41")
    assert vote(panel=["qwen2", "qwq", *THREE]).json["verdict"]["answer"] == "42"


def test_a_panel_of_one_family_is_refused(models, vote):
    assert "at least two families" in vote(panel=["qwen", "qwq"]).err


def test_the_judge_clusters_what_is_left_but_never_a_negation(models, vote):
    models.will_vote(qwen="Use the cache", gemma="Memoise results", llama="Do not use the cache")
    models.will(Grouping={"groups": [[2, 3]]})
    verdict = vote().json["verdict"]
    assert (verdict["answer"], "only because a model" in " ".join(verdict["reasons"])) == (
        "Use the cache",
        True,
    )
    models.will_vote(qwen="Use the cache", gemma="Memoise results", llama="Do not use the cache")
    models.will(Grouping={"groups": [[1, 3]]})
    assert vote().status == 3


def test_a_comparison_that_failed_does_not_pass_for_disagreement(models, vote):
    models.will_vote(qwen="Use the cache", gemma="Memoise results", llama="Buy hardware")
    models.will(Grouping=refusal())
    assert "could not be compared" in " ".join(vote().json["verdict"]["reasons"])


def test_a_resume_that_hears_a_new_answer_compares_and_scores_again(models, vote, madcap):
    models.will_vote(qwen="Postgres", gemma="PostgreSQL server", llama="Redis", mistral=[refusal(), "Kafka"])
    models.will(Grouping={"groups": [[1, 2]]}, Scores=[refusal()] * 3)
    assert vote("--rule", "median", panel=FIVE[:4]).status == 1
    clusters = {
        each["answer"]: each["cluster"] for each in madcap("resume", "last", "--json").json["ballots"]
    }
    assert list(clusters.values()).count("Kafka") == 1


def test_parts_that_drift_are_not_voted_on(models, vote):
    models.will(
        Rephrasing={
            **rephrasing("What are 6 times 7 and 8 times 9?"),
            "parts": ["What is 6 times 7?", "What is 8 times 8?"],
        }
    )
    assert len(vote().json["polls"]) == 1


def test_an_embedding_seat_clusters_in_the_judges_place(models, vote):
    models.will_vote(qwen="Use the cache", gemma="Memoise results", llama="Buy hardware")
    models.embeddings = {"Use the cache": [1, 0.1], "Memoise results": [1, 0.2], "Buy hardware": [0, 1]}
    assert (vote("--embedder", "work/embed").json["verdict"]["answer"], models.asked("Grouping")) == (
        "Use the cache",
        [],
    )


def test_each_part_of_a_compound_question_has_its_own_vote(models, vote):
    models.will(Rephrasing={**rephrasing(), "parts": ["Which port?", "Which protocol?"]})
    models.will(Ballot=[lambda call: ballot("443" if "Which port" in call.text else "TCP")] * 6)
    assert vote().json["verdict"]["answer"] == "Which port? 443\nWhich protocol? TCP"


def test_whoever_compares_or_scores_answers_knows_their_part(models, vote):
    models.will(Rephrasing={**rephrasing(), "parts": ["Which store?", "Which cache?"]})
    models.will_vote(qwen=["Shard it"] * 2, gemma=["Memoise it"] * 2, llama=["Index it"] * 2)
    vote("--rule", "median")
    for kind, each in (("Grouping", 1), ("Scores", 3)):
        assert sum("Which store?" in call.text for call in models.asked(kind)) == each


def test_a_question_of_too_many_parts_loses_none(models, vote):
    models.will(Rephrasing={**rephrasing(), "parts": [f"Which {'q' * at}?" for at in range(1, 8)]})
    assert [poll["question"] for poll in vote().json["polls"]] == [None]


def test_opinion_is_marked_never_high_and_trains_nothing(models, vote, madcap):
    models.will(Rephrasing={**rephrasing(), "kind": "opinion"})
    verdict = vote().json["verdict"]
    assert (verdict["opinion"], verdict["confidence"]) == (True, "medium")
    madcap("history", "rate", "last", "right")
    assert "a guess until votes are rated" in " ".join(vote().json["verdict"]["reasons"])


class TestOpenEnded:
    @pytest.fixture(autouse=True)
    def proposals(self, models):
        models.will(Rephrasing={**rephrasing(), "open_ended": True})

    def test_members_vote_on_the_proposals_each_in_another_order(self, models, vote):
        def pick(call):
            return ballot(call.text.partition("\n\nShard")[0][-1])

        design = ballot("Shard it", reasoning="The whole design.")
        models.will_vote(qwen=[design, pick], gemma=["Cache it", pick], llama=["Index it", pick])
        run = vote().json
        assert (run["verdict"]["answer"], run["verdict"]["explanation"]) == ("Shard it", "The whole design.")
        assert len({each["shown"][0] for each in run["ballots"]}) == 3

    def test_one_member_failing_leaves_the_others_their_choice(self, models, vote):
        models.will_vote(qwen=["Shard it", refusal()], gemma=["Cache it", "1"], llama=["Index it", "2"])
        assert statuses(vote().json) == {"qwen": "failed", "gemma": "voted", "llama": "voted"}

    def test_members_who_saw_one_order_may_agree_on_a_place(self, models, vote):
        models.will_vote(qwen=["Shard it", "1"], gemma=[None, refusal()], llama=["Index it", "1"])
        assert vote().status == 0

    def test_members_who_always_take_the_first_make_no_winner(self, models, vote):
        models.will_vote(qwen=["Shard it", "1"], gemma=["Cache it", "1"], llama=[None, "1"])
        assert vote().status == 3


class TestScoring:
    @pytest.fixture(autouse=True)
    def proposals(self, models):
        models.will_vote(qwen="Shard it", gemma="Cache it", llama="Index it")

    def test_the_best_median_wins_and_nobody_scores_their_own(self, models, vote):
        models.will(Scores=[scoring(lambda text, _: 9 if "Index" in text else 3)] * 3)
        assert vote("--rule", "median").json["verdict"]["answer"] == "Index it"
        own = {"qwen": "Shard", "gemma": "Cache", "llama": "Index"}
        assert not any(own[call.body["model"]] in call.text for call in models.asked("Scores"))

    def test_scorers_who_favour_the_first_make_no_winner(self, models, vote):
        models.will(Scores=[scoring(lambda _, place: 10 if place == 1 else 2)] * 3)
        assert vote("--rule", "median").status == 3

    def test_a_ranking_counts_for_nothing_and_two_scores_for_one_proposal_are_asked_again(self, models, vote):
        def contradicting(call):
            return {"ranking": [1, 2], **scoring(lambda text, _: 9 if "Index" in text else 3)(call)}

        twice = {
            "scores": [
                {"proposal": 1, "accuracy": mark, "completeness": mark, "safety": mark} for mark in (1, 9)
            ]
        }
        models.will("qwen", Scores=[twice, contradicting])
        models.will(Scores=[contradicting] * 2)
        assert (vote("--rule", "median").json["verdict"]["answer"], len(models.asked("Scores"))) == (
            "Index it",
            4,
        )


@pytest.mark.parametrize(("own", "status"), [("42.0", 0), ("41", 3), (None, 3)])
def test_the_verifier_sees_the_winner_but_no_tally(models, vote, own, status):
    models.will_vote(phi=own)
    assert vote("--verifier", "work/phi").status == status
    read = models.asked("Ballot")[-1].text
    assert ("42" in read, "It follows" in read) == (True, False)


def test_ratings_teach_whom_to_trust(models, vote, madcap):
    for number in range(25):
        models.will_vote(qwen=f"{number}", gemma=f"{number + 100}", llama=f"{number + 100}")
        answer = vote().json["polls"][0]["clusters"][0]["answer"]
        madcap(
            "history",
            "rate",
            "last",
            *(["right"] if answer == str(number) else ["wrong", "--answer", number]),
        )
    models.will_vote(qwen="7", gemma="8", llama="8")
    run = vote().json
    assert (run["verdict"]["answer"], run["polls"][0]["other_rules"]["majority"]) == ("7", "8")


class TestRoundTable:
    def test_members_read_the_others_unnamed_until_they_agree(self, models, vote, madcap):
        models.will_vote(llama=[ballot("41", 0.77, "llamas-reason"), ballot("42", new_reason="")])
        run = vote(mode="roundtable").json
        assert (run["status"], run["verdict"]["confidence"], len(run["polls"])) == ("done", "medium", 2)
        (read,) = (call for call in models.asked("Ballot")[3:] if call.body["model"] == "qwen")
        assert ("llamas-reason" in read.text, "0.77" in read.text, "gemma" in read.text) == (
            True,
            False,
            False,
        )
        assert all(text in madcap("history", "show", "last").out for text in ("41 → 42", "no new reason"))

    def test_it_ends_after_three_more_rounds(self, models, vote):
        models.will_vote(llama=["41"] * 9)
        result = vote(mode="roundtable")
        assert (result.status, result.json["verdict"]["confidence"], models.kinds.count("Ballot")) == (
            3,
            "low",
            12,
        )

    def test_the_panels_agreement_is_not_lent_to_a_judge_who_says_otherwise(self, models, vote):
        models.will(Verdict={"answer": "It is 17.", "confidence": "high"})
        assert vote(mode="roundtable").json["verdict"]["confidence"] == "low"

    def test_a_dissenter_who_then_fails_is_still_heard_by_the_judge(self, models, vote):
        models.will_vote(llama=[ballot("41", reasoning="As Llama, I doubt it."), *[refusal()] * 3])
        vote(mode="roundtable")
        assert "As an AI model, I doubt it." in models.asked("Verdict")[0].text
