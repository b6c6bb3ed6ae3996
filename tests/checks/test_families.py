import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from madcap_tui.checks.families import debate_gate, model_identity
from madcap_tui.checks.model_size import is_small
from madcap_tui.checks.proposal import propose, ranked
from madcap_tui.core.domain import Cast, Offer
from madcap_tui.core.settings import CastSettings, Config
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
        ("local/allenai/OLMo-2-0425-1B-Instruct", "allenai"),
        ("local/unsloth/Qwen3-8B-GGUF:UD-Q4_K_XL", "qwen"),
        ("local//models/SmolLM2-1.7B/", "huggingface"),
        ("local//cache/hub/models--ibm-granite--granite-3.3-2b/snapshots/707f574c", "ibm"),
        ("work/house-model", "unknown"),
        ("openai/some-new-name", "openai"),
        ("openrouter/mistralai/some-new-name", "mistral"),
    ],
)
def test_a_family_is_lineage_whoever_serves_it(seat, family):
    assert FAMILIES.name(seat) == family


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("fireworks/accounts/fireworks/models/llama-v3p3-70b-instruct", "cerebras/llama-3.3-70b"),
        ("fireworks/accounts/fireworks/models/glm-5p3", "together/zai-org/GLM-5.3"),
        ("bedrock/zai.glm-5.3", "zai/glm-5.3"),
        ("bedrock/xai.grok-4.3", "xai/grok-4.3"),
    ],
)
def test_a_hosts_own_spelling_is_the_same_model(one, other):
    assert model_identity(one) == model_identity(other)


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
        (
            "local/maker/House-8B",
            "local/other/House-8B-GGUF:UD-Q4_K_XL",
            "local/other/House-8B-GGUF:house-8b-f16.gguf",
            "local//models/house-8b/",
        ),
        ("openai/gpt-4o", "openai/gpt-4o-2024-08-06"),
        *((f"x/{name}",) for name in ("gpt-4o-mini", "claude-sonnet-4", "qwen3:1.7b", "qwen3:17b")),
    ]
    identities = [set(map(model_identity, seats)) for seats in models]
    assert [len(each) for each in identities] == [1] * len(set().union(*identities))


@pytest.mark.parametrize(
    ("seat", "billions", "small"),
    [
        ("local/maker/house-mini", 3.8, True),
        ("local/maker/house", 6.7, False),
        ("local/maker/house-E4B-GGUF:Q8_0", 7.5, True),
    ],
)
def test_a_size_that_the_name_does_not_give_is_counted_in_parameters(seat, billions, small):
    offer = Offer(seat=seat, remote=False, parameters=round(billions * 1e9), size_bytes=4_000_000_000)
    assert is_small(offer) == small


def test_the_latest_of_a_line_ranks_above_a_dearer_old_one():
    prices = {"a/claude-opus-4-7": 25, "a/claude-opus-5-6": 20, "a/claude-sonnet-5": 10}
    offers = [Offer(seat=seat, remote=True, output_price=price) for seat, price in prices.items()]
    assert ranked(offers, FAMILIES) == ["a/claude-opus-5-6", "a/claude-sonnet-5", "a/claude-opus-4-7"]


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
