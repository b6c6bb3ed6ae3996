"""Each parser, on text built from what it looks for: it gives a sound result or its own error."""

import json
from contextlib import suppress

import tomlkit
from hypothesis import given, settings
from hypothesis import strategies as st

from madcap_tui.checks.families import Families
from madcap_tui.checks.ledger import position_in, reply_to
from madcap_tui.checks.secrets import masked
from madcap_tui.core import pipelines, replies
from madcap_tui.core.domain import Cast, Exhibit
from madcap_tui.core.errors import UsageError
from madcap_tui.measure.lab import Options, run_lab
from madcap_tui.modes.pipeline import pipeline_gate
from madcap_tui.modes.pipeline.findings import checked
from madcap_tui.parsing.cutting import blocks
from madcap_tui.parsing.exhibits import Exhibits, fenced
from madcap_tui.parsing.json_replies import MalformedError, read_partial, read_reply
from madcap_tui.store.bundled import read_pipeline
from madcap_tui.store.home import Home

seeded = settings(derandomize=True, deadline=None, max_examples=60)
NO_FAMILIES = Families({}, {})
ODD = ["\n", "\r\n", " ", "\t", "\0", "\u2028", "٣", "²", "İ", "9" * 5000, "1e999", "-", "x"]


def built_from(listing):
    pieces = [piece.replace("·", " ") for piece in listing.split()]
    return st.lists(st.sampled_from(pieces + ODD), max_size=30).map("".join)


@seeded
@given(
    built_from(r"""{ } [ ] " ' , : \ \ud83d ``` null NaN 1 "a" {"answer": "answer": "confidence": {"claims":[
    {"objections":[ {"text": "claim": {"groups":[[ {"same_as": // /*"""),
    st.sampled_from(replies.Reply.__subclasses__()),
)
def test_a_reply_is_read_or_refused(text, shape):
    assert isinstance(read_partial(text), dict)
    with suppress(MalformedError):
        reply = read_reply(text, shape)
        assert shape.model_validate_json(reply.model_dump_json()) == reply


@seeded
@given(
    built_from(r"""password token api_key = : " ' \n ${ } hunter2024 q7Zr4Kd9XbT2mW8pLc5V :// @ sk- value:· +
    ---·a/.env +++·b/.env kind:·Secret data: ·· -----BEGIN·PRIVATE·KEY-----
    -----END·PRIVATE·KEY----- 비밀번호""")
)
def test_masking_keeps_every_line_and_counts_what_it_changes(text):
    result, count = masked(text)
    assert result.count("\n") == text.count("\n")
    assert (result == text) == (count == 0)


@seeded
@given(built_from("``` ~~~ ```` py text > -· 1.· O1 --- x=1 Trust·me·on·this. ····"))
def test_markdown_is_cut_without_loss_and_its_exhibits_can_be_fenced_again(text):
    assert "".join(blocks(text)) == text
    assert reply_to(1, text) in text
    assert position_in(text) in text
    for exhibit in Exhibits().lift_from_question(text)[1] + Exhibits().lift_from_answer(text)[1]:
        _, (again,) = Exhibits().lift_from_question(fenced(exhibit.content, exhibit.language))
        assert again.content.removesuffix("\n") == exhibit.content.removesuffix("\n")


@seeded
@given(
    built_from("---·a/f +++·b/f +++·/dev/null @@·-1·+ 3 ·@@ + code·goes·here"),
    st.integers(-9, 999),
    st.text(),
)
def test_a_finding_is_never_lost(diff, line, quote):
    finding = replies.Finding(file="f", line=line, quote=quote, text="Wrong.")
    (result,) = checked([finding], [Exhibit(label="f", content=diff)])
    assert result.located or result.line == line


names = st.sampled_from("abc")
steps = st.fixed_dictionaries(
    {"focus": st.just("Look."), "role": st.sampled_from(["answerer", "Critic", "critic2", "judge"])},
    optional={
        "inputs": names | st.lists(names, max_size=2),
        "reviews": st.lists(names, max_size=1),
        "unless_attached": st.booleans(),
        "findings": st.booleans(),
    },
)


@seeded
@given(st.dictionaries(names, steps), st.just("") | built_from('[[steps]] name = " seat role [ ] 1'))
def test_a_pipeline_that_is_accepted_can_run(tmp_path_factory, by_name, damage):
    folder = tmp_path_factory.getbasetemp()
    listed = [{"name": name, **step} for name, step in by_name.items()]
    (path := folder / "fuzzed.toml").write_text(tomlkit.dumps({"steps": listed}) + damage, encoding="utf-8")
    with suppress(UsageError):
        pipeline = read_pipeline(Home(folder, folder, folder), str(path))
        for each in (pipeline, pipelines.without_attached_steps(pipeline)):
            depths = pipelines.depths(each)
            assert all(depths[name] < depths[step.name] for step in each.steps for name in step.inputs)
            assert len(pipelines.ends(each)) == 1
            pipeline_gate(Cast(answerer="a/a", critics=("b/b",), judge="c/c"), NO_FAMILIES, each)


answers = st.sampled_from([None, "", "A", "1", 1.5, "1,000", "1/3", "-1e308", "1e999", "٣", "9" * 400, True])
rows = st.fixed_dictionaries(
    {"id": st.integers(), "answers": st.dictionaries(names, answers, min_size=2), "gold": answers},
    optional={"confidence": st.dictionaries(names, st.floats(0, 1) | st.floats() | st.none())},
)


@seeded
@given(st.lists(rows, max_size=4), st.just(b"") | st.binary(), st.booleans())
def test_a_votes_file_is_measured_or_refused(tmp_path_factory, listed, damage, learns):
    path = tmp_path_factory.getbasetemp() / "fuzzed.jsonl"
    path.write_bytes("\n".join(map(json.dumps, listed)).encode() + damage)
    with suppress(UsageError):
        report = run_lab(Options(path, "abc", path if learns else None, decisions=True), NO_FAMILIES)
        assert all(0 <= cell.refused <= 1 for cell in report.tables[0].cells)
        assert all(0 <= (row.probability or 0) <= 1 for row in report.decisions)
