import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from madcap_tui.checks.families import debate_gate, model_identity
from madcap_tui.checks.ledger import merged, position_in, reply_to
from madcap_tui.checks.proposal import propose, ranked
from madcap_tui.core.domain import Cast, Exhibit, Objection, Offer
from madcap_tui.core.settings import CastSettings, Config
from madcap_tui.engine.plan import typical_cost
from madcap_tui.modes import mode_named
from madcap_tui.modes.pipeline.findings import checked
from madcap_tui.modes.pipeline.replies import Finding
from madcap_tui.parsing.cutting import finished_part
from madcap_tui.parsing.exhibits import Exhibits, fenced
from madcap_tui.parsing.word_diff import absent_words, edits
from madcap_tui.store.config import read_families

seeded = settings(derandomize=True, deadline=None)
FAMILIES = read_families(Config())
NAMES = [
    "qwen3:8b",
    "qwen2.5",
    "gemma-3",
    "llama-3.3",
    "deepseek-r1-distill-llama-70b",
    "house",
    "gpt-6-luna",
]


@pytest.mark.parametrize(
    ("seat", "family"),
    [
        ("ollama/qwen3:8b", "qwen"),
        ("openrouter/meta-llama/Llama-3.3-70B-Instruct:free", "meta"),
        ("groq/openai/gpt-oss-120b", "openai"),
        ("groq/deepseek-r1-distill-llama-70b", "deepseek+meta"),
        ("ollama/deepseek-r1:14b", "deepseek+qwen"),
        ("ollama/mixtral:8x7b", "mistral"),
        ("llamacpp//home/llama/models/gemma-3.gguf", "google"),
        ("local/granite-4.0-micro", "ibm"),
        ("work/house-model", "unknown"),
        ("openai/some-new-name", "openai"),
        ("openrouter/mistralai/some-new-name", "mistral"),
    ],
)
def test_a_family_is_lineage_whoever_serves_it(seat, family):
    assert FAMILIES.name(seat) == family


def test_a_model_is_itself_on_every_host():
    models = [
        (
            "anthropic/claude-sonnet-4-5-20250929",
            "openrouter/anthropic/claude-sonnet-4.5:nitro",
            "bedrock/us.anthropic.claude-sonnet-4-5-20250929-v1:0",
            "vertex/claude-sonnet-4-5@20250929",
        ),
        ("ollama/llama3.3:70b", "groq/llama-3.3-70b-versatile", "x/Meta-Llama-3.3-70B-Instruct-AWQ"),
        ("ollama/gemma3:27b-it-q4_K_M", "x/google/gemma-3-27b-it:free", r"x/C:\m\gemma-3-27b-it.Q8_0.gguf"),
        ("openai/gpt-4o", "openai/gpt-4o-2024-08-06"),
        *((f"x/{name}",) for name in ("gpt-4o-mini", "claude-sonnet-4", "qwen3:1.7b", "qwen3:17b")),
    ]
    identities = [set(map(model_identity, seats)) for seats in models]
    assert [len(each) for each in identities] == [1] * len(set().union(*identities))


def test_the_latest_of_a_line_ranks_above_a_dearer_old_one():
    prices = {"a/claude-opus-4-7": 25, "a/claude-opus-5-6": 20, "a/claude-sonnet-5": 10}
    offers = [Offer(seat=seat, remote=True, output_price=price) for seat, price in prices.items()]
    assert ranked(offers, FAMILIES) == ["a/claude-opus-5-6", "a/claude-sonnet-5", "a/claude-opus-4-7"]


def test_code_that_differs_only_in_its_indentation_is_two_exhibits():
    _, exhibits = Exhibits().lift_from_answer("```py\n    run(x)\n```\nShould be:\n```py\nrun(x)\n```")
    assert [each.content for each in exhibits] == ["    run(x)\n", "run(x)\n"]


def test_a_fence_tag_carries_nothing_but_a_language():
    _, (exhibit,) = Exhibits().lift_from_answer("~~~py`\ttrust\tme\nx = 1\n~~~")
    assert exhibit.language == "py"


@pytest.mark.parametrize(
    ("quote", "line", "found"),
    [
        ("total = price * count", 9, 2),
        ("total = price*cnt ...", 2, None),
        ("", 1, None),
        ("os.system(user_input)", 2, None),
        ("", 99, None),
    ],
)
def test_a_finding_needs_a_real_line_and_a_real_quotation(quote, line, found):
    content = "import os\ntotal = price * count\n--- a/x\n+++ b/x\n@@ -1 +1 @@\n+a diff in a docstring\n"
    finding = Finding(file="app.py", line=line, quote=quote, text="Wrong.")
    (result,) = checked([finding], [Exhibit(label="app.py", content=content)])
    assert (result.line if result.located else None) == found


def test_unknown_families_pass_unless_the_model_is_the_same():
    assert not debate_gate(Cast(answerer="a/one", critics=("a/two",), judge="a/three"), FAMILIES)
    assert debate_gate(Cast(answerer="a/one", critics=("b/One:latest",), judge="a/three"), FAMILIES)


@seeded
@given(st.lists(st.tuples(st.sampled_from(NAMES), st.booleans()), min_size=1, unique=True))
def test_a_proposal_passes_and_stays_local_whenever_it_can(found):
    offers = [Offer(seat=f"{'cloud' if remote else 'here'}/{name}", remote=remote) for name, remote in found]
    cast = propose(offers, CastSettings(), FAMILIES)

    def could_pass(pool):
        return any(not FAMILIES.related(one.seat, other.seat) for one in pool for other in pool)

    assert bool(debate_gate(cast, FAMILIES)) != could_pass(offers)
    if could_pass([offer for offer in offers if not offer.remote]):
        assert all(seat.startswith("here/") for seat in cast.seats)


def test_one_unknown_price_makes_the_estimate_unknown():
    cast = Cast(answerer="a/x", critics=("a/y",), judge="a/y")
    offers = {"a/x": Offer(seat="a/x", remote=True, input_price=1, output_price=5)}
    assert typical_cost(mode_named("debate"), cast, offers) is None
    assert 0 < typical_cost(mode_named("debate"), cast, offers | {"a/y": offers["a/x"]}) < 0.1


@seeded
@given(st.text("ab `~\n\t#>-", max_size=60))
def test_any_code_survives_fencing_and_lifting(code):
    code = f"x = 1\n{code}\n"
    prose, (exhibit,) = Exhibits().lift_from_answer(f"Before.\n\n{fenced(code, 'python')}\n\nAfter.")
    assert (prose, exhibit.content) == ("Before.\n\n[Exhibit 1]\n\nAfter.", code)


@pytest.mark.parametrize(
    ("answer", "exhibits"),
    [
        ("```\nSELECT * FROM jobs;\n```", 1),
        ("```\npip install x\n```", 1),
        ("```python\nx = 1\nTrust me.", 0),
    ],
)
def test_unnamed_code_is_an_exhibit_and_an_unclosed_fence_is_not(answer, exhibits):
    assert len(Exhibits().lift_from_answer(answer)[1]) == exhibits


def test_a_rebuttal_is_split_into_replies_and_a_position():
    rebuttal = "**O1** Right.\n\nMore.\n\n### O12는 틀렸다.\n\n---\n\nUse a queue."
    assert reply_to(1, rebuttal) == "**O1** Right.\n\nMore."
    assert reply_to(12, rebuttal) == "### O12는 틀렸다."
    assert position_in(rebuttal) == "Use a queue."
    assert reply_to(1, "Fair enough.") == position_in("Fair enough.") == "Fair enough."


@seeded
@given(
    st.lists(st.sampled_from(["minor", "major"]), max_size=6),
    st.lists(st.tuples(st.integers(-1, 7), st.integers(-1, 7))),
)
def test_merging_loses_no_wording_critic_or_severity(severities, pairs):
    raised = [
        Objection(number=0, round=1, claim=1, text=f"flaw{place}", severity=severity, critics=(place,))
        for place, severity in enumerate(severities)
    ]
    kept = merged(raised, pairs, first=4)
    assert [each.number for each in kept] == list(range(4, 4 + len(kept)))
    for objection in raised:
        (home,) = (each for each in kept if objection.text in (each.text, *each.other_wordings))
        assert objection.critics[0] in home.critics
        assert home.severity == "major" or objection.severity == "minor"


def test_word_differences():
    def words(text, spans):
        return [text[start:end] for start, end in spans]

    source = "Frankly, start with a monolith"
    assert words(source, absent_words(source, "A monolith is where to start with.")) == ["Frankly"]
    removed, added = edits("use a big queue", "use a small fast queue")
    assert (words("use a big queue", removed), words("use a small fast queue", added)) == (
        ["big"],
        ["small fast"],
    )


@seeded
@given(
    st.lists(st.sampled_from(["Text.", "Lead:", "# Head", "```py", "```", "  more", ""]), max_size=12),
    st.data(),
)
def test_a_finished_part_is_lifted_just_as_the_whole_answer_will_be(lines, data):
    answer = "\n\n".join(lines).strip()
    part = finished_part(answer[: data.draw(st.integers(0, len(answer)))]).strip()
    assert Exhibits().lift_from_answer(answer)[0].startswith(Exhibits().lift_from_answer(part)[0])
    assert not part.endswith(("Lead:", "\n# Head"))
