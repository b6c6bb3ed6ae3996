import asyncio
import hashlib
import sys

import httpx
import pytest

from madcap_tui.core.errors import UsageError
from madcap_tui.llm.builtin.catalog import TIERS, File, Model, is_weak, local_cast
from madcap_tui.llm.builtin.weights import fetch
from madcap_tui.llm.call import ModelError
from tests.llm.calls import ignore
from tests.loopback import Response

WEIGHTS = b"GGUF" + bytes(range(256)) * 40
TINY = local_cast("tiny").answerer


@pytest.fixture
def target(tmp_path):
    return tmp_path / "models" / "small.gguf"


@pytest.fixture
async def fetch_from(target):
    async with httpx.AsyncClient(trust_env=False, verify=False) as client:

        async def run(server, report=ignore, size=None):
            file = File("w.gguf", size or len(WEIGHTS), hashlib.sha256(WEIGHTS).hexdigest())
            await fetch(Model("maker/small", "abc", (file,)), target, client, server.url, report)

        yield run


def test_the_tiers_cast_one_weak_model_or_three_others():
    assert [is_weak(seat) for seat in local_cast("tiny").seats] == [True]
    assert [is_weak(seat) for seat in local_cast("standard").seats] == [False] * 3


async def test_only_what_is_not_on_disk_counts_as_a_download(open_gateway, target):
    def gigabytes():
        return [round(open_gateway().bytes_to_download(tier) / 1e9, 1) for tier in TIERS.values()]

    assert gigabytes() == [0.7, 7.4]
    target.parent.mkdir()
    target.with_stem("smollm2-360m").touch()
    assert gigabytes() == [0, 7.4]


def test_a_file_is_seated_by_its_absolute_path(tmp_path, monkeypatch):
    (tmp_path / "own.gguf").write_bytes(WEIGHTS)
    monkeypatch.chdir(tmp_path)
    assert local_cast("own.gguf").seats == [f"local/{tmp_path / 'own.gguf'}"]


@pytest.mark.parametrize("choice", ["huge", "", "~nobody-at-all/x.gguf", __file__])
def test_any_other_choice_is_refused(choice):
    with pytest.raises(UsageError, match="tiny, standard or the path of a GGUF file"):
        local_cast(choice)


async def test_a_missing_engine_names_the_command_that_installs_it(open_gateway, serve, monkeypatch):
    monkeypatch.setitem(sys.modules, "xllamacpp", None)
    with pytest.raises(UsageError, match=r'pip install "\.\[local\]"'):
        await open_gateway({"HF_ENDPOINT": serve(Response(b"", 404)).url}).prepare([TINY], ignore)


async def test_a_mirror_that_refuses_the_download_is_named(open_gateway, serve):
    pytest.importorskip("xllamacpp")
    with pytest.raises(ModelError, match=r"127\.0\.0\.1 answered with error 403"):
        await open_gateway({"HF_ENDPOINT": serve(Response(b"", 403)).url}).prepare([TINY], ignore)


async def test_a_download_follows_redirects_and_reports_its_progress(serve, fetch_from, target):
    hub = serve(Response(b"", 302, {"Location": serve(Response(WEIGHTS)).url}))
    progress = []
    await fetch_from(hub, progress.append)
    assert target.read_bytes() == WEIGHTS
    assert hub.received[0].path == "/maker/small/resolve/abc/w.gguf"
    assert [(each.done_bytes, each.total_bytes) for each in progress] == [(0, 10244), (10244, 10244)]
    assert not target.with_suffix(".download").exists()


@pytest.mark.parametrize("rest", [Response(WEIGHTS[1000:], 206), Response(WEIGHTS)])
async def test_a_broken_download_carries_on_even_if_the_server_starts_over(serve, fetch_from, target, rest):
    def break_off():
        yield WEIGHTS[:1000]
        raise ConnectionError

    hub = serve(lambda request: rest if "range" in request.headers else Response(break_off()))
    with pytest.raises(ModelError, match="carry on"):
        await fetch_from(hub)
    assert not target.exists()
    await fetch_from(hub)
    assert hub.received[1].headers["range"] == "bytes=1000-"
    assert target.read_bytes() == WEIGHTS


@pytest.mark.parametrize("damaged", [WEIGHTS[::-1], WEIGHTS * 2], ids=["changed", "too long"])
async def test_a_damaged_download_is_fetched_afresh(serve, fetch_from, target, damaged):
    with pytest.raises(ModelError, match="damaged"):
        await fetch_from(serve(Response(damaged)))
    await fetch_from(serve(Response(WEIGHTS)))
    assert target.read_bytes() == WEIGHTS


async def test_a_download_that_cannot_fit_never_starts(serve, fetch_from):
    hub = serve(Response(WEIGHTS))
    with pytest.raises(ModelError, match="Free some space"):
        await fetch_from(hub, size=10**18)
    assert not hub.received


async def test_two_downloads_of_one_model_fetch_it_once(serve, fetch_from):
    hub = serve(Response(WEIGHTS))
    progress = []
    await asyncio.gather(fetch_from(hub), fetch_from(hub, progress.append))
    assert len(hub.received) == 1
    assert progress[0].doing.startswith("Waiting")
