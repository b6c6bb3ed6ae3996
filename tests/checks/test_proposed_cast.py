from itertools import permutations

import pytest

from madcap_tui.checks.families import debate_gate
from madcap_tui.checks.proposal import propose, ranked
from madcap_tui.core.domain import Offer
from madcap_tui.core.settings import CastSettings
from madcap_tui.llm.builtin.catalog import MODELS, TIERS
from tests.checks.test_families import FAMILIES


def local(name, gigabytes):
    return Offer(seat=f"here/{name}", remote=False, size_bytes=gigabytes * 10**9)


THREE = [local("qwen3:32b", 20), local("gemma3:12b", 8), local("llama3.2:3b", 2)]


@pytest.mark.parametrize("offers", list(permutations(THREE)))
def test_the_weakest_of_three_is_the_critic(offers):
    cast = propose(offers, CastSettings(), FAMILIES)
    assert [cast.answerer, cast.judge, *cast.critics] == [offer.seat for offer in THREE]


@pytest.mark.parametrize("remote", [False, True])
@pytest.mark.parametrize("names", [["qwen3-32b", "gemma-3-12b", "smollm2-1.7b"], ["glm-4.6", "gemma-3-1b"]])
def test_a_server_that_lists_no_sizes_has_its_models_ranked_by_their_names(remote, names):
    offers = [Offer(seat=f"work/{name}", remote=remote) for name in names]
    assert ranked(offers[::-1], FAMILIES) == [offer.seat for offer in offers]


def test_the_critic_stays_of_another_family_even_if_it_is_not_the_weakest():
    cast = propose([*THREE[:2], local("qwen3:4b", 3)], CastSettings(), FAMILIES)
    assert (cast.critics, debate_gate(cast, FAMILIES)) == (("here/gemma3:12b",), [])


def test_a_named_seat_stays_where_it_was_put():
    assert propose(THREE, CastSettings(judge="here/llama3.2:3b"), FAMILIES).judge == "here/llama3.2:3b"
    assert propose(THREE, CastSettings(answerer="x/mistral"), FAMILIES).judge == "here/qwen3:32b"


@pytest.mark.parametrize("price", [None, 0, 0.4, 75])
def test_a_hosted_model_is_not_ranked_by_its_price_against_a_size(price):
    hosted = Offer(seat="cloud/claude-sonnet-5", remote=True, output_price=price)
    assert ranked([*THREE, hosted], FAMILIES)[0] == hosted.seat


def test_a_remote_model_of_known_size_is_ranked_by_its_size():
    remote = Offer(seat="lan/mistral:24b", remote=True, size_bytes=14 * 10**9)
    assert ranked([*THREE, remote], FAMILIES)[1] == remote.seat


def test_the_smallest_built_in_model_is_the_critic():
    tier = TIERS["standard"]
    assert min(tier.models, key=lambda name: MODELS[name].download_bytes) == tier.critic
