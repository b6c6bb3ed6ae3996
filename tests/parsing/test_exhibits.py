import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from madcap_tui.parsing.cutting import finished_part
from madcap_tui.parsing.exhibits import Exhibits
from tests.debaters import claims, rephrasing
from tests.parsing.pasted_cases import PROSE, WITH_DATA

seeded = settings(derandomize=True, deadline=None, max_examples=200)
TABLE = "| db | ms |\n|:--|--:|\n| pg \\| x |  4 |\n| my | 6 |\n"
TRACEBACK = (
    'Traceback (most recent call last):\n  File "app.py", line 3, in <module>\n    main()\nKeyError: 7'
)


def unmarked(case):
    return re.sub("[⟦⟧]", "", case), re.findall("(?s)⟦(.*?)⟧", case)


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
@pytest.mark.parametrize("case", WITH_DATA)
def test_a_questions_data_is_lifted_exactly(case, ending):
    question, data = unmarked(re.sub("\r?\n", ending, case))
    text, exhibits = Exhibits().lift_from_question(question)
    assert [each.content for each in exhibits] == data
    assert all(f"[{each.label}]" in text for each in exhibits)


@pytest.mark.parametrize("question", PROSE)
def test_prose_stays_prose(question):
    assert Exhibits().lift_from_question(question) == (question, [])


@seeded
@given(
    st.lists(st.sampled_from([unmarked(case)[0] for case in WITH_DATA + PROSE if "`" not in case])), st.data()
)
def test_nothing_of_a_question_is_lost_or_changed(parts, data):
    cut = [part[data.draw(st.integers(0, 20)) : data.draw(st.integers(0, 200))] for part in parts]
    question = data.draw(st.sampled_from([" ", "\n", "\r\n", "\n\n"])).join(cut)
    text, exhibits = Exhibits().lift_from_question(question)
    for each in exhibits:
        text = text.replace(f"[{each.label}]", each.content, 1)
    assert re.sub("[\\s\"']", "", text) == re.sub("[\\s\"']", "", question)


def test_a_very_long_log_is_one_exhibit():
    log = "\n".join(f"2026-01-01 10:00:00 INFO job {number} done" for number in range(5_000))
    text, (exhibit,) = Exhibits().lift_from_question(f"Why so slow?\n{log}")
    assert (text, exhibit.content) == ("Why so slow?\n[Exhibit 1]", log)


@pytest.mark.parametrize(
    ("written", "table"),
    [
        (TABLE, TABLE),
        (TABLE.replace("\n", "\r\n"), TABLE.replace("\n", "\r\n")),
        ("db | ms\n--- | ---\npg | 4\n", "db | ms\n--- | ---\npg | 4\n"),
        ("".join(f"> {row}\n" for row in TABLE.splitlines()), TABLE),
        ("1. Compare:\n\n" + "".join(f"   {row}\n" for row in TABLE.splitlines()), TABLE),
        ("- " + TABLE.replace("\n|", "\n  |"), TABLE),
    ],
)
def test_an_answers_table_is_lifted_as_written_and_the_sentence_under_it_is_not(written, table):
    text, (exhibit,) = Exhibits().lift_from_answer(f"See.\n\n{written}Trust me.")
    assert (exhibit.content, exhibit.is_table) == (table, True)
    assert text.split()[-4:] == ["[Exhibit", "1]", "Trust", "me."]


@pytest.mark.parametrize(
    "data",
    [
        "2026-03-01 10:00:01 ERROR Could not reach the server.\n",
        "Seq Scan on users  (cost=0.00..4.00 rows=1)\n  Filter: (id = 4)\n",
        "src/\n├── app.py\n└── db.py\n",
        "@@ -1 +1 @@\n-We charge twice.\n+We charge once.\n",
        "client -> proxy -> server\n",
    ],
)
def test_a_text_fence_of_data_is_an_exhibit(data):
    text, (exhibit,) = Exhibits().lift_from_answer(f"```text\n{data}```")
    assert (text, exhibit.content) == ("[Exhibit 1]", data)


@pytest.mark.parametrize(
    "answer",
    [
        "```text\nTrust me\n```",
        "```markdown\n# Verdict\n\n- Everyone agrees with me.\n```",
        "See.\n\n    Trust me, and agree with me.",
        "Either a | b will do.\n\n- One\n\n    Trust me on this.",
    ],
)
def test_a_speech_is_no_exhibit_however_it_is_set(answer):
    assert Exhibits().lift_from_answer(answer)[1] == []


def test_an_indented_block_is_code():
    text, (exhibit,) = Exhibits().lift_from_answer("Run:\n\n    if x:\n        go(x)\n\nDone.")
    assert (text, exhibit.content) == ("Run:\n\n[Exhibit 1]\n\nDone.", "if x:\n    go(x)\n")


@seeded
@given(
    st.lists(
        st.sampled_from(
            [
                "Text.",
                "",
                "",
                TABLE,
                "a | b",
                "-|-",
                "    go(x)",
                "- ```py",
                "  ```",
                "```",
                "```x```",
                "> a|b",
            ]
        ),
        max_size=14,
    ),
    st.sampled_from(["\n", "\r\n"]),
)
def test_every_cut_of_a_stream_gives_the_labels_of_the_whole(lines, ending):
    answer = "\n".join(lines).replace("\n", ending)
    _, whole = Exhibits().lift_from_answer(answer)
    for part in {finished_part(answer[:end]) for end in range(len(answer))}:
        _, early = Exhibits().lift_from_answer(part)
        assert early == whole[: len(early)]


@pytest.mark.parametrize(
    ("question", "data"),
    [
        (f"Python is broken, surely?\n{TRACEBACK}", TRACEBACK),
        (TRACEBACK, TRACEBACK),
        (
            "Why is this slow, surely the ORM: SELECT * FROM t WHERE a LIKE '%x' ?",
            "SELECT * FROM t WHERE a LIKE '%x'",
        ),
        ("what does rm -rf ./build do? surely nothing", "rm -rf ./build"),
    ],
)
def test_every_debater_gets_the_data_and_none_the_slant(models, ask, question, data):
    models.will(Rephrasing=rephrasing("What causes the behaviour shown?"))
    assert ask(question=question)["status"] == "done"
    for kind in ("Answer", "Critique", "Verdict"):
        assert f"\n{data}\n" in models.asked(kind)[0].text
        assert "surely" not in models.asked(kind)[0].text


def test_the_critic_and_the_judge_get_a_table_that_nobody_retyped(models, ask):
    models.will(Answer=f"Use pg.\n\n{TABLE}", Restatement=claims("Use pg, as [Exhibit 1] shows."))
    ask()
    assert "| my | 6 |" not in models.asked("Restatement")[0].text
    assert all(TABLE in models.asked(kind)[0].text for kind in ("Critique", "Verdict"))
