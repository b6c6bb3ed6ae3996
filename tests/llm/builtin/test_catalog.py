import sys

import pytest

from madcap_tui.core.errors import MadcapError, UsageError
from madcap_tui.llm.builtin.catalog import TIERS, is_weak, local_cast
from madcap_tui.llm.builtin.gguf_files import choose
from tests.llm.calls import ignore
from tests.loopback import Response


def test_the_tiers_cast_one_weak_model_or_three_others():
    assert [is_weak(seat) for seat in local_cast("tiny").seats] == [True]
    assert [is_weak(seat) for seat in local_cast("standard").seats] == [False] * 3


async def test_what_an_earlier_release_downloaded_is_used_by_either_name(open_gateway, library):
    def gigabytes():
        return [round(open_gateway().bytes_to_download(tier) / 1e9, 1) for tier in TIERS.values()]

    assert gigabytes() == [0.7, 7.4]
    library.folder.mkdir()
    (kept := library.folder / "smollm2-360m.gguf").touch()
    assert gigabytes() == [0, 7.4]
    assert library.weights("smollm2-360m") == library.weights("huggingfacetb/SmolLM2-360M-Instruct") == kept


@pytest.mark.parametrize(
    ("choice", "model"),
    [
        ("own/own.gguf", "{}/own/own.gguf"),
        ("own/folder/", "{}/own/folder"),
        ("own/folder:Q4_0", "{}/own/folder:Q4_0"),
        (".", "{}"),
        ("maker/model", "maker/model"),
        ("maker/model:Q8_0", "maker/model:Q8_0"),
    ],
)
def test_one_file_folder_or_repository_takes_every_seat(tmp_path, monkeypatch, choice, model):
    (tmp_path / "own" / "folder").mkdir(parents=True)
    (tmp_path / "own" / "own.gguf").write_bytes(b"GGUF")
    monkeypatch.chdir(tmp_path)
    assert local_cast(choice).seats == [f"local/{model.format(tmp_path)}"]


@pytest.mark.parametrize(
    "choice", ["huge", "", "~nobody-at-all/x.gguf", "own/lost.gguf", "x" * 300, __file__]
)
def test_any_other_choice_is_refused(choice):
    with pytest.raises(UsageError, match="tiny, standard, OWNER/REPO"):
        local_cast(choice)


@pytest.mark.parametrize("model", ["../up", "home/me/model", "maker/model?x", "maker/model:", "~/model"])
async def test_a_seat_that_is_no_repository_and_no_absolute_path_is_refused(open_gateway, model):
    with pytest.raises(UsageError, match="local/OWNER/REPO"):
        open_gateway().offer(f"local/{model}")


async def test_a_server_of_the_users_called_local_keeps_names_with_an_owner(open_gateway):
    gateway = open_gateway(providers={"local": {"base_url": "http://other.invalid"}})
    assert gateway.offer("local/maker/model").remote


async def test_a_missing_engine_names_the_command_that_installs_it(open_gateway, hub, monkeypatch):
    monkeypatch.setitem(sys.modules, "xllamacpp", None)
    with pytest.raises(UsageError, match=r'pip install "\.\[local\]"'):
        await open_gateway({"HF_ENDPOINT": hub.api.url}).prepare(local_cast("tiny").seats, ignore)


@pytest.mark.parametrize(("tier", "has_alternatives"), [("standard", True), ("tiny", False)])
async def test_a_tier_that_cannot_be_fetched_says_what_can_be_used(
    engine, open_gateway, serve, tier, has_alternatives
):
    gateway = open_gateway({"HF_ENDPOINT": serve(Response(b"", 403)).url})
    with pytest.raises(MadcapError, match=r"127\.0\.0\.1 answered with error 403|no room") as refusal:
        await gateway.prepare(local_cast(tier).seats, ignore)
    named = [each in str(refusal.value) for each in ("--local tiny", "GGUF file", "local/ibm-granite/")]
    assert named == [has_alternatives] * 3


def files(*quantisations):
    return ["README.md", "mmproj-m-Q4_K_M.gguf", *(f"m-8B-{each}.gguf" for each in quantisations)]


SPLIT = [f"Q6_K/m-Q6_K-0000{part}-of-00002.gguf" for part in (1, 2)]


@pytest.mark.parametrize(
    ("paths", "wanted", "chosen"),
    [
        (files("BF16", "IQ4_XS", "Q2_K", "Q4_0", "Q4_K_M", "Q8_0"), None, ["m-8B-Q4_K_M.gguf"]),
        (files("f16", "q3_k_m", "q8_0"), None, ["m-8B-q8_0.gguf"]),
        (files("IQ1_S", "Q3_K_L"), None, ["m-8B-Q3_K_L.gguf"]),
        (files("F32", "fp16"), None, ["m-8B-fp16.gguf"]),
        (["model.gguf", "mtp-model-Q4_0.gguf", "imatrix.gguf"], None, ["model.gguf"]),
        (files("Q4_K_M", "Q4_K"), "q4_k", ["m-8B-Q4_K.gguf"]),
        (files("BF16", "F16"), "F16", ["m-8B-F16.gguf"]),
        (files("Q8_0", "UD-Q4_K_XL"), "Q4_K_XL", ["m-8B-UD-Q4_K_XL.gguf"]),
        (["a.Q4_0.gguf", "b.Q4_0.gguf"], "b.Q4_0.gguf", ["b.Q4_0.gguf"]),
        ([*files("Q8_0"), *reversed(SPLIT)], None, SPLIT),
        ([*SPLIT, "Q6_K/m-Q6_K.gguf"], None, ["Q6_K/m-Q6_K.gguf"]),
        (files(), None, []),
    ],
)
def test_the_quantisation_is_the_one_named_or_the_nearest_to_four_bits(paths, wanted, chosen):
    assert choose(paths, wanted, "maker/m") == chosen


@pytest.mark.parametrize(
    ("paths", "wanted", "advice"),
    [
        (files("Q4_0", "Q8_0"), "Q5_K_M", "Name one of Q4_0, Q8_0"),
        (["a.Q4_0.gguf", "b.Q4_0.gguf"], None, "after a colon: a.Q4_0.gguf, b.Q4_0.gguf"),
        (SPLIT[:1], None, "1 of the 2 parts"),
    ],
)
def test_a_choice_that_cannot_be_made_lists_what_there_is(paths, wanted, advice):
    with pytest.raises(UsageError, match=advice):
        choose(paths, wanted, "maker/m")
