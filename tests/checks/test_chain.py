"""High needs a record of every link, and the result is the answer that was checked."""

import re
from datetime import date, datetime

import pytest

from madcap_tui.checks.chain import earned_label
from madcap_tui.core.choices import MODES
from madcap_tui.core.state import RunState
from madcap_tui.modes import mode_named
from madcap_tui.store.history.runs import History
from tests.debaters import CLAIM, ballot, claims, critique, looks, verdict

BROKEN = "DELETE FROM jobs\nRETURNING *;"
SQL = "UPDATE jobs\nSET leased = true\nWHERE id = 7\nRETURNING *;"
POSITION = f"Lease each job:\n\n```sql\n{SQL}\n```"
REBUTTAL = f"**O1** Conceded.\n\n---\n\n{POSITION}"


def label(run):
    return run["verdict"]["confidence"]


def reasons(run):
    return " ".join(run["verdict"]["reasons"])


@pytest.fixture
def corrected(models, ask):
    """A debate that corrects the answer's SQL, and ends with a verdict that has these fields."""

    def run(rebuttal=REBUTTAL, **fields):
        models.will(
            Answer=[f"Take each job:\n\n```sql\n{BROKEN}\n```", rebuttal],
            Critique=critique("It loses jobs."),
            Verdict=verdict("conceded") | fields,
        )
        return ask()

    return run


@pytest.mark.parametrize("mode", MODES)
def test_a_run_with_no_records_is_not_high(ask, home, mode):
    run = ask("--mode", mode, "--pipeline", "research")
    history = History(home)
    bare = earned_label("high", {}, RunState(history.load(run["id"]).started), mode_named(mode).caps)
    history.close()
    assert bare.confidence == "medium"
    assert not any(link.holds for link in bare.chain)


def test_a_high_verdict_shows_every_link_and_who_checked_it(madcap, models):
    out = madcap("ask", "Which queue?").out
    for subject in ("the rephrased question", "the claims that the Critic got", "the ruling"):
        assert f"qwen3 found the same meaning in {subject}." in out
    assert "gemma-3 attacked the final position" in out
    assert "qwen, google and meta" in out


class TestPosition:
    def test_it_is_the_last_answer_without_the_replies(self, corrected):
        found = corrected()["verdict"]
        assert (found["position"], found["stance"], found["confidence"]) == (POSITION, "upholds", "high")

    @pytest.mark.parametrize(
        "answer", ["Use it.\n\n---\n\nMind the locks.", "Use it.\n\n```yaml\na: 1\n---\nb: 2\n```"]
    )
    def test_a_rule_in_a_first_answer_cuts_nothing(self, models, ask, answer):
        models.will(Answer=answer)
        assert ask()["verdict"]["position"] == answer

    @pytest.mark.parametrize(
        ("rebuttal", "whole"),
        [
            (f"**O1** Conceded:\n\n```sql\n{SQL}\n```\n\n---\n\nUse the statement above.", SQL),
            ("**O1** Conceded. Use:\n\n```yaml\na: 1\n---\nb: 2\n```", "a: 1\n---\nb: 2"),
            (f"**O1** Conceded:\n\n```sql\n{SQL}\n```\n\n---\n\nRun it, then:\n\n```sql\nVACUUM\n```", SQL),
            (
                "**O1** Conceded:\n\n| a | b |\n|---|---|\n| 1 | 2 |\n\n---\n\nUse the table above.",
                "| 1 | 2 |",
            ),
            (
                "**O1** Conceded.\n\n---\n\nBack up first.\n\nO365 is next.\n\n---\n\nThen go.",
                "Back up first.",
            ),
            ("**O1** No.\n\n---\n\nKeep it:\n\n[Exhibit 1]", BROKEN),
            ("**O1** No.\n\n---\n\nExhibit 1 stands as it is.", BROKEN),
        ],
    )
    def test_it_keeps_its_code_wherever_the_answerer_left_that(self, corrected, rebuttal, whole):
        position = corrected(rebuttal)["verdict"]["position"]
        assert whole in position
        assert "Exhibit" not in position

    @pytest.mark.parametrize("rebuttal", ["**O1** No.\n\n---\n\nMy position is unchanged.", "It stands."])
    def test_one_that_is_only_said_to_stand_is_given_whole(self, corrected, rebuttal):
        found = corrected(rebuttal, rulings=verdict("rebutted")["rulings"])["verdict"]
        assert BROKEN in found["position"]

    def test_old_code_that_a_reply_quotes_stays_out(self, corrected):
        rebuttal = f"**O1** Conceded. This loses jobs:\n\n```sql\n{BROKEN}\n```\n\n---\n\n{POSITION}"
        assert corrected(rebuttal)["verdict"]["position"] == POSITION

    def test_a_review_gives_the_chosen_candidate(self, ask):
        assert ask("--mode", "review")["verdict"]["position"] == "Use a table."


class TestRuling:
    @pytest.mark.parametrize(
        ("fields", "reason"),
        [
            ({"stance": "overrules"}, "overrules"),
            ({"stance": None}, "did not say"),
            ({"explanation": f"```sql\n{SQL.replace('WHERE id = 7', '')}\n```"}, "code that is nowhere"),
            ({"explanation": f"```sql\n{SQL.rpartition('RETURNING')[0]}```"}, "code that is nowhere"),
            ({"explanation": f"```sql\n{BROKEN}\n```"}, "final position does not have"),
            ({"explanation": "Run:\n\n[Exhibit 1]"}, "final position does not have"),
            ({"answer": "Run [Exhibit 1]."}, "final position does not have"),
            ({"answer": "Lease each job for 45 minutes."}, "45 minutes"),
            ({"answer": "Run Exhibit 7."}, "Exhibit 7, which does not exist"),
            ({"unchecked": None}, "Nothing shows whether a deciding fact"),
            ({"unchecked": ["Whether version 9 has it."]}, "Whether version 9 has it."),
        ],
    )
    def test_what_nobody_attacked_or_checked_is_at_most_medium(self, corrected, fields, reason):
        run = corrected(**fields)
        assert (label(run), reason in reasons(run)) == ("medium", True)

    @pytest.mark.parametrize(
        "fields",
        [
            {"explanation": f"```sql\n{SQL}\n```"},
            {"explanation": "Run this:\n\n[Exhibit 2]"},
            {"explanation": "Exhibit 1 lost jobs, and **Exhibit 2** does not."},
            {"answer": "Lease job 7 with [Exhibit 2]."},
            {"stance": "amends", "unchecked": ""},
            {"unchecked": ["None."]},
            {"answer": "1. Back up. 2. Migrate. 3. Verify."},
            {"answer": "Take two steps: 1) archive, 2) delete."},
            {"explanation": "Exhibits 1 and 2 differ in one line."},
        ],
    )
    def test_an_ordinary_ruling_is_high_and_shows_no_label(self, corrected, fields):
        found = corrected(**fields)["verdict"]
        assert (found["confidence"], found["reasons"]) == ("high", [])
        assert "Exhibit" not in found["answer"] + found["explanation"]
        assert f"```sql\n{BROKEN}" not in found["explanation"]

    def test_the_reader_gets_the_explanation_too(self, models, corrected):
        corrected(stance="amends", explanation="Run TRUNCATE instead.")
        assert "Run TRUNCATE instead." in models.asked("Fidelity")[-1].text

    def test_a_label_on_a_line_of_its_own_becomes_the_block(self, corrected):
        assert f"```sql\n{SQL}\n```" in corrected(explanation="Run:\n[Exhibit 2]")["verdict"]["explanation"]

    def test_a_figure_may_come_from_an_attachment_or_in_another_unit(self, models, ask, tmp_path):
        (log := tmp_path / "log.txt").write_text("pool size 250\n")
        models.will(Answer="Wait 90 seconds.", Verdict=verdict(answer="Wait 1.5 minutes with a pool of 250."))
        assert label(ask("-f", log)) == "high"

    def test_a_right_minor_objection_is_accepted_and_its_figure_may_be_used(self, models, madcap):
        models.will(
            Critique=critique("Vacuum every 10 minutes.", severity="minor"),
            Verdict=verdict("accepted", answer="Use the database, and vacuum every 10 minutes."),
        )
        run = madcap("ask", "Which queue?", "--json").json
        assert (run["rounds"][0]["objections"][0]["ruling"], label(run)) == ("accepted", "high")
        assert "Vacuum every 10 minutes." in models.asked("Fidelity")[-1].text

    def test_a_major_one_cannot_be_waved_through_so(self, models, ask):
        models.will(Critique=critique("It loses jobs."), Verdict=verdict("accepted"))
        assert label(ask()) == "low"


class TestObjections:
    @pytest.mark.parametrize("named", ["Exhibit 1", "[exhibit 1]", 1])
    def test_one_may_aim_at_an_exhibit(self, models, ask, named):
        objection = {"claim": 0, "exhibit": named, "text": "It loses jobs.", "severity": "major"}
        models.will(Answer=f"Use it.\n\n```sql\n{BROKEN}\n```", Critique={"objections": [objection]})
        assert ask()["rounds"][0]["objections"][0]["exhibit"] == "Exhibit 1"
        assert "against [Exhibit 1]" in models.asked("Answer")[1].text
        assert "loses data" in models.asked("Critique")[0].text

    @pytest.mark.parametrize(
        "text",
        [
            CLAIM,
            CLAIM.upper()[:-1],
            f'Claim 1: "{CLAIM}"',
            f"> {CLAIM}",
            f"- C1 - {CLAIM}",
            f"**Objection:** The claim states: {CLAIM}",
            f"[1] {CLAIM}",
            f"Claim #1: {CLAIM}",
            f"{CLAIM} (Claim 1)",
            f"The answer claims that {CLAIM}",
            f"C1: {CLAIM[:-1]}!",
            f"{CLAIM} It is cheap.",
        ],
    )
    def test_a_copy_of_the_claims_is_none_and_no_attack_either(self, models, ask, text):
        models.will(Restatement=claims(CLAIM, "It is cheap."), Critique=critique(text))
        run = ask()
        assert [each["objections"] for each in run["rounds"]] == [[]]
        assert (label(run), "only copied" in reasons(run)) == ("medium", True)

    @pytest.mark.parametrize("text", ["The database is not a fine queue.", f"{CLAIM} Not under load.", "?"])
    def test_one_that_says_anything_more_stands(self, models, ask, text):
        models.will(Critique=critique(text))
        assert len(ask()["rounds"]) == 2

    @pytest.mark.parametrize("text", ["There are n! orderings.", "There are !n orderings."])
    def test_a_sign_makes_it_more_than_a_copy(self, models, ask, text):
        models.will(Answer="There are n orderings.", Restatement=claims("There are n orderings."))
        models.will(Critique=critique(text))
        assert len(ask()["rounds"]) == 2

    def test_a_copy_that_quotes_a_result_stands(self, models, ask):
        objection = {"claim": 1, "text": CLAIM, "quotes": ["391"], "severity": "major"}
        models.will(Critique=[looks(("python", "print(17 * 23)")), {"objections": [objection]}])
        assert len(ask()["rounds"]) == 2

    def test_one_that_got_no_reply_cannot_have_been_conceded(self, models, ask):
        models.will(Critique=critique("It needs SKIP LOCKED.", severity="minor"), Verdict=verdict("conceded"))
        assert ask()["rounds"][0]["objections"][0]["ruling"] == "accepted"
        assert "SKIP LOCKED" in models.asked("Fidelity")[-1].text


class TestIndependence:
    RENAMED = ("--mode", "vote", "--panel", "work/acme-a,work/acme-b,work/acme-c")

    @pytest.mark.parametrize(
        "options",
        [
            ("--answerer", "work/acme"),
            ("--critic", "work/acme"),
            ("--judge", "work/acme"),
            ("--mode", "review", "--critic", "work/acme"),
            ("--mode", "audit", "--panel", "work/qwen3,work/gemma-3,work/acme"),
            ("--pipeline", "research", "--critic", "work/acme"),
            ("--mode", "vote", "--verifier", "work/acme"),
            RENAMED,
        ],
    )
    def test_an_unknown_lineage_may_be_a_renamed_relative(self, ask, options):
        run = ask(*options)
        assert label(run) != "high"
        assert "[families]" in reasons(run)

    def test_until_the_user_names_it(self, models, ask):
        models.configure(more='[families]\n"work/acme" = "acme"')
        assert label(ask("--critic", "work/acme")) == "high"

    def test_a_judge_of_the_answerers_family_is_not_independent(self, ask):
        assert "Answerer's family" in reasons(ask("--judge", "work/qwen2.5-72b"))

    @pytest.mark.parametrize("mode", ["vote", "roundtable"])
    def test_a_verifier_of_a_members_family_is_gated(self, madcap, models, ask, mode):
        options = ("--mode", mode, "--verifier", "work/qwen2.5")
        refused = madcap("ask", "Which?", *options)
        assert (refused.status, models.calls) == (2, [])
        assert "verifier must be of another family" in refused.err
        assert label(ask(*options, "--allow-echo")) != "high"

    def test_and_so_is_one_that_a_router_seats(self, models, ask):
        models.routed["auto"] = "qwen2.5"
        models.will("auto", Ballot=ballot("42"))
        assert "related models" in reasons(ask("--mode", "vote", "--verifier", "work/auto"))


class TestInput:
    @pytest.mark.parametrize("mode", MODES)
    def test_every_seat_that_answers_or_rules_is_told_the_date(self, models, ask, mode):
        before = date.today()
        ask("--mode", mode, "--pipeline", "research")
        told = [call for call in models.calls if call.kind not in ("Fidelity", "Restatement", "Note")]
        assert all(str(before) in call.text or str(date.today()) in call.text for call in told)

    def test_the_judge_may_name_the_year_that_it_was_told(self, models, ask, monkeypatch):
        identity = {"id": "1" * 10, "at": datetime(2031, 1, 2, 12).astimezone()}
        monkeypatch.setattr("madcap_tui.service.new_run._new_identity", lambda: identity)
        models.will(Verdict=verdict(answer="As of 2031, use the database."))
        assert ask()["verdict"]["confidence"] == "high"

    def test_a_follow_up_is_told_its_own_date_once(self, models, ask, monkeypatch):
        runs = iter(
            [{"id": str(n) * 10, "at": datetime(2027, 1, 1 + n // 2, 12).astimezone()} for n in range(3)]
        )
        monkeypatch.setattr("madcap_tui.service.new_run._new_identity", lambda: next(runs))
        for options in ([], ["--continue"], ["--continue"]):
            ask(*options)
        told = {call.kind: re.findall(r"Today is (\S+)\.", call.text) for call in models.calls}
        assert told["Answer"] == told["Critique"] == told["Verdict"] == told["Rephrasing"] == ["2027-01-02"]

    def test_a_file_that_was_not_sent_caps_the_follow_up_too(self, models, ask, tmp_path):
        (binary := tmp_path / "dump.bin").write_bytes(bytes(range(256)) * 9)
        (notes := tmp_path / "notes.txt").write_text("Notes.")
        for run in (ask("-f", notes, "-f", binary), ask("--continue")):
            assert (label(run), "dump.bin" in reasons(run)) == ("medium", True)
        assert all("dump.bin" in call.text for call in models.asked("Critique"))


@pytest.mark.parametrize(
    ("code", "expected"),
    [("UPDATE jobs SET leased = true;", "medium"), ("UPDATE jobs", "high"), (" ".join(SQL.split()), "high")],
)
def test_a_ruling_that_shortens_a_statement_in_a_code_span_is_not_high(corrected, code, expected):
    assert label(corrected(answer=f"Run `{code}` first.")) == expected
