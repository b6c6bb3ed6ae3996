"""The result of a run, wherever a user meets it outside the app."""

import json
import os

import pytest

from madcap_tui.core.choices import MODES
from tests.debaters import ANSWER, REPHRASED, changes, claims, critique, looks, refusal, rephrasing, verdict
from tests.report.pages import Page
from tests.report.test_prose import GITHUB

BROKEN = "DELETE FROM jobs;"
FIXED = "DELETE FROM jobs\n\tWHERE done AND note LIKE '%__x__%';"
TABLE = "| Queue | Cost |\n| --- | --- |\n| Table | none |"
POSITION = f"Delete only finished jobs.\n\n```sql\n{FIXED}\n```\n\n{TABLE}"
PRIVATE = "my CTO is just being cheap"


@pytest.fixture
def corrected(models):
    models.will(
        Answer=[f"Delete the jobs.\n\n```sql\n{BROKEN}\n```", f"O1: Conceded.\n\n---\n\n{POSITION}"],
        Restatement=[claims("Delete the jobs with [Exhibit 1]."), claims("Delete only finished jobs.")],
        Critique=[critique("Exhibit 1 loses data."), critique("Add an index.", severity="minor")],
        Verdict={**verdict("conceded", "accepted"), "stance": "amends"},
    )


@pytest.fixture
def export(madcap):
    return lambda *options: madcap("history", "export", "last", *options).out


def in_order(text, *parts):
    places = [text.index(part) for part in parts]
    return places == sorted(places)


@pytest.mark.usefixtures("corrected")
def test_the_result_is_the_ruling_then_the_final_position_whole(madcap, export):
    out = madcap("ask", "Which queue?").out
    for text in (out, export()):
        assert in_order(
            text, REPHRASED, "Use the database.", "Add an index.", POSITION, "The peak load.", "✓"
        )
        assert (f"\n{BROKEN}" in text, "Exhibit" in text) == (False, False)
    assert madcap("history", "show", "last").out.endswith(out)
    page = Page(export("--format", "html"))
    assert (FIXED in page.text, "table" in page.tags, BROKEN in page.text) == (True, True, False)
    found = madcap("history", "show", "last", "--json").json["verdict"]
    assert (found["position"], found["stance"]) == (POSITION, "amends")


def test_a_terminal_gets_tables_in_columns_and_code_as_it_is(models, madcap, monkeypatch):
    monkeypatch.setattr("os.get_terminal_size", lambda _file: os.terminal_size((30, 24)))
    monkeypatch.setattr("sys.stdout.fileno", lambda: 1)
    code = f"```md\n{TABLE}\nrm -r one two three four five six seven\n```"
    table = "|Queue|Cost|\n|-|-|\n|큐|none|\n|`a | b`|a broker to run, patch and watch|"
    models.will(Answer=f"Compare:\n{table}\n\n{code}\n\n| Empty |\n|-|")
    drawn = "Queue    Cost\n큐       none\n`a | b`  a broker to run,\n         patch and watch"
    assert f"Compare:\n{drawn}\n\n{code}\n\n| Empty |\n|-|\n" in madcap("ask", "Which queue?").out


def test_a_round_tables_verifier_is_in_the_result(models, madcap, export):
    models.will_vote(mistral_large="41")
    out = madcap("ask", "How many?", "--mode", "roundtable", "--verifier", "work/mistral-large").out
    assert all("✗ The verifier says: 41" in text for text in (out, export(), export("--format", "html")))


@pytest.mark.usefixtures("corrected")
def test_earlier_code_is_marked_superseded_and_no_label_is_left_bare(madcap, ask, export):
    ask()
    for text in (export("--full"), madcap("history", "show", "last").out):
        assert (text.count("Superseded"), "Exhibit" in text) == (1, False)
        assert text.partition("Superseded")[2].splitlines()[3 if "> " in text else 2].endswith(BROKEN)


def test_an_overruled_position_is_marked_and_the_cap_stands_out_without_colour(models, madcap, export):
    models.will(Verdict={**verdict(answer="Use Kafka."), "stance": "overrules"})
    for text in (madcap("ask", "Which queue?").out, export(), export("--format", "html")):
        assert in_order(text, "Use Kafka.", "OVERRULES", ANSWER, "✗ The Judge overrules", "✓")


def test_a_pasted_block_that_the_result_cites_comes_with_it(models, madcap, export):
    models.will(Rephrasing=rephrasing("What does [Exhibit 1] do?"))
    result = madcap("ask", f"What does this do?\n\n```sql\n{FIXED}\n```")
    assert all(in_order(text, "Exhibit 1", FIXED) for text in (result.out, export()))
    assert "Exhibit" not in result.err
    (cited,) = madcap("history", "show", "last", "--json").json["verdict"]["exhibits"]
    assert (cited["label"], cited["content"].strip()) == ("Exhibit 1", FIXED)


def test_an_objection_to_code_names_it_by_its_first_words(models, madcap, export):
    objection = {"claim": None, "exhibit": "Exhibit 1", "text": "It loses data.", "severity": "minor"}
    models.will(Answer=f"Run:\n\n```sql\n{BROKEN}\n```", Critique={"objections": [objection]})
    for text in (madcap("ask", "Which queue?").err, export("--full")):
        assert f"minor, on `{BROKEN}`" in text
    (stored,) = madcap("history", "show", "last", "--json").json["rounds"]
    assert stored["objections"][0]["exhibit"] == stored["exhibits"][0]["label"]


def test_an_open_objection_is_in_the_short_note(models, ask, export):
    models.will_concede(status="open")
    ask()
    assert "It ignores locking." in export()


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("form", ["markdown", "html"])
def test_only_a_full_export_holds_the_users_own_words(ask, export, mode, form):
    pipeline = ["--pipeline", "code-review"] if mode == "pipeline" else []
    answer = ask("--mode", mode, *pipeline, question=f"Which queue? I think {PRIVATE}")["verdict"]["answer"]
    short = export("--format", form)
    assert (PRIVATE in short, REPHRASED in short, answer in short) == (False, True, True)
    assert "<details>" not in short
    assert PRIVATE in export("--format", form, "--full")


def test_a_flag_on_the_question_does_not_quote_the_user_in_the_short_note(models, ask, export):
    lost = changes(PRIVATE, kind="lost", problem=f"It leaves out that {PRIVATE}.")
    # The question and the claims are read at the same time.
    models.will(Fidelity=[lambda call: lost if PRIVATE in call.text else changes()] * 2)
    run = ask(question=f"Which queue? I think {PRIVATE}")
    assert run["rephrased_drift"][0]["quote"] == PRIVATE
    for form in ("markdown", "html"):
        short = export("--format", form)
        assert ("CTO" in short, "The rephrased question drifted." in short) == (False, True)


@pytest.mark.parametrize("step", ["Rephrasing", "Verdict"])
def test_an_unfinished_run_keeps_the_users_words_out_too(models, ask, export, step):
    models.will(**{step: refusal(message=f"Will not discuss: {PRIVATE}")})
    ask(question=f"Which queue? I think {PRIVATE}")
    for form in ("markdown", "html"):
        short = export("--format", form)
        assert ("CTO" in short, "No verdict" in short) == (False, True)


@pytest.mark.parametrize(
    "text", ["__init__", "**kwargs**", r"C:\Users\_me", "*a*", "[a](https://a.example)", "1. x"]
)
def test_a_ballot_and_the_question_are_plain_text(models, madcap, export, text):
    models.will(Rephrasing=rephrasing(f"Is it {text}?"))
    models.will_vote(qwen3=text, gemma_3=text, **{"llama-3.3": text})
    out = madcap("ask", "Which?", "--mode", "vote").out
    for shown in (out, Page(GITHUB.render(export())).text, Page(export("--format", "html")).text):
        assert {text} <= set(shown.splitlines())
        assert f"Is it {text}?" in shown


def test_a_short_paste_stands_in_its_sentence_and_the_json_keeps_its_label(models, madcap):
    models.will(Rephrasing=rephrasing("What does [Exhibit 1] give?"))
    out = madcap("ask", "What does this give?\n\n```\nslug('A  b')\n```").out
    assert ("What does `slug('A  b')` give?" in out, "Exhibit" in out) == (True, False)
    (cited,) = madcap("history", "show", "last", "--json").json["verdict"]["exhibits"]
    assert cited["label"] == "Exhibit 1"


def test_blocks_that_nothing_else_tells_apart_are_named_by_their_place(models, madcap):
    code = "```python\nimport os\n\n# Pay.\ndef pay():\n    return {}\n```"
    models.will(
        Answer=f"Not:\n\n{code.format(1)}\n\nBut:\n\n{code.format(2)}\n\n{TABLE}",
        Verdict=verdict(explanation="Exhibit 2 beats Exhibit 1, as Exhibit 3 shows."),
    )
    said = "The second code block beats the first code block, as the table shows."
    assert said in madcap("ask", "Which queue?").out


def sql(number):
    return f"```sql\nBEGIN;\nSELECT {number};\n```"


@pytest.mark.parametrize(
    ("block", "name"),
    [
        (f"**Claim** and commit:\n\n{sql(2)}", "the code under “Claim”"),
        (f"## Claim:\n\nCommit first.\n\n{sql(2)}", "the code under “Claim”"),
        (f"**Costs**\n\n{TABLE}", "the table under “Costs”"),
        (f"**권장 방법**\n\n{sql(2)}", "“권장 방법”"),
        ("```python\nimport os\n\ndef pay():\n    pass\n```", "the code that defines `pay`"),
        (f"**No.** Rather:\n\n{sql(2)}", "the second SQL block"),
        (f"**Schema**\n\n{sql(2)}", "the second SQL block"),
        ("```sql\nUPDATE jobs\nSET done = true\n```", "the second SQL block"),
    ],
)
def test_a_cited_block_has_one_name_that_leads_to_it(models, madcap, export, block, name):
    models.will(
        Answer=f"{ANSWER}\n\n**Schema**\n\n{sql(1)}\n\n{block}",
        Critique=critique("Index the [Exhibit 2] too.", severity="minor"),
        Verdict=verdict("accepted", answer="Use [Exhibit 2] today."),
    )
    for text in (madcap("ask", "Which queue?").out, export()):
        assert f"Use {name} today." in text
        assert f"Index the {name.removeprefix('the ')} too." in text
        assert "nowhere" not in text


def test_a_block_that_was_replaced_is_not_taken_for_the_one_under_its_heading(models, madcap):
    models.will(
        Answer=[f"**Claim**\n\n{sql(1)}", f"O1: Conceded.\n\n---\n\n**Claim**\n\n{sql(2)}"],
        Critique=[critique("It loses data."), critique()],
        Verdict=verdict("conceded", explanation="So Exhibit 2 replaces Exhibit 1."),
    )
    said = "So the code under “Claim” replaces the superseded code under “Claim”."
    assert said in madcap("ask", "Which queue?").out


def test_a_script_that_proves_two_facts_is_shown_once(models, madcap, export):
    script = "print(6 * 7, 'jobs wait')\nprint(8 * 9, 'jobs ran')"
    facts = [{"fact": "So many.", "quote": quote} for quote in ("42 jobs wait", "72 jobs ran")]
    models.will(Critique=[looks(("python", script)), critique()])
    models.will(Verdict=json.dumps(verdict() | {"checked": facts}))
    for text in (madcap("ask", "Which queue?").out, export()):
        assert (text.count("print(6 * 7"), "72 jobs ran" in text) == (1, True)


@pytest.mark.parametrize("doubt", ["The peak load.", ""])
def test_a_label_that_no_check_lowered_is_the_judges_own_and_points_to_its_doubts(
    models, madcap, export, doubt
):
    models.will(Verdict=verdict(confidence="medium") | {"uncertainty": doubt})
    for text in (madcap("ask", "Which queue?").out, export()):
        assert "Medium is the Judge's own label: no check lowered it." in text
        assert text.count("Still uncertain") == 2 * bool(doubt)


@pytest.mark.parametrize(
    ("reason", "said"), [("It now keeps live jobs.", "keeps live jobs"), ("", "loses data")]
)
def test_a_note_says_what_a_conceded_objection_changed(models, madcap, export, reason, said):
    rulings = [{"objection": 1, "status": "conceded", "reason": reason}]
    models.will(Critique=[critique("It loses data."), critique()], Verdict=verdict() | {"rulings": rulings})
    madcap("ask", "Which queue?")
    assert in_order(export(), "Use the database.", "What the debate changed", said, "What was checked")
