import asyncio
import errno
import hashlib
import shutil
import threading
from dataclasses import replace

import pytest

from madcap_tui.core.errors import MadcapError, UsageError
from madcap_tui.llm.builtin import weights
from madcap_tui.llm.builtin.catalog import MODELS, File
from madcap_tui.llm.call import ModelError
from tests.llm.builtin.checkpoints import checkpoint
from tests.llm.builtin.mock_hub import TOKEN
from tests.loopback import Response

NAME = "Maker/Small-GGUF"
WEIGHTS = b"GGUF" + bytes(range(256)) * 40
FILES = {"small-Q4_K_M.gguf": WEIGHTS, "small-Q8_0.gguf": WEIGHTS * 2}
PARTS = {f"Q4_0/big-Q4_0-0000{part}-of-00002.gguf": WEIGHTS * part for part in (1, 2)}


@pytest.fixture(autouse=True)
def small(hub):
    hub.add(NAME, FILES)


def broken_off(content):
    yield content[:1000]
    raise ConnectionError


def leave_free(monkeypatch, size):
    usage = shutil.disk_usage(".")._replace(free=size)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: usage)


async def test_one_quantisation_is_fetched_and_then_found_without_the_hub(fetch, hub, library):
    progress = []
    path = await fetch(NAME, report=progress.append)
    assert (path.read_bytes(), hub.downloaded) == (WEIGHTS, ["small-Q4_K_M.gguf"])
    assert [(each.done_bytes, each.total_bytes) for each in progress] == [(0, 10244), (10244, 10244)]
    assert library.weights(NAME.upper()) == path
    assert not list(library.folder.rglob("*.download"))


async def test_each_quantisation_is_fetched_once_under_whatever_name(fetch, hub, library):
    await fetch(f"{NAME}:q8_0")
    assert library.weights(NAME) is None
    await fetch(NAME, f"{NAME}:Q4_K_M")
    assert hub.downloaded == ["small-Q8_0.gguf", "small-Q4_K_M.gguf"]
    assert library.weights(NAME) == library.weights(f"{NAME}:Q4_K_M") != library.weights(f"{NAME}:Q8_0")


async def test_the_parts_of_a_split_model_lie_together(fetch, hub):
    hub.add("maker/big", {**{f"note{n}.md": b"" for n in range(9)}, **PARTS})
    first = await fetch("maker/big")
    assert [path.read_bytes() for path in sorted(first.parent.glob("*.gguf"))] == list(PARTS.values())
    assert "00001-of" in first.name


async def test_the_size_of_the_whole_cast_shows_from_the_start(fetch, hub):
    hub.add("maker/big", PARTS)
    progress = []
    await fetch(NAME, "maker/big", report=progress.append)
    assert progress[0].doing == "Downloading small-Q4_K_M (1 of 2, 0.0 GB in all)"
    assert (progress[-1].done_bytes, progress[-1].total_bytes) == (len(WEIGHTS) * 3,) * 2


@pytest.mark.parametrize("takes_ranges", [True, False])
async def test_a_broken_download_carries_on_even_if_the_server_starts_over(fetch, hub, library, takes_ranges):
    hub.send = lambda content, _: Response(broken_off(content))
    with pytest.raises(ModelError, match="carry on"):
        await fetch(NAME)
    assert library.weights(NAME) is None
    hub.send = lambda content, start: hub.from_offset(content, start if takes_ranges else 0)
    assert (await fetch(NAME)).read_bytes() == WEIGHTS
    assert hub.storage.received[1].headers["range"] == "bytes=1000-"


async def test_a_cancelled_download_keeps_what_arrived(fetch, hub, monkeypatch):
    def stalled(content):
        yield content[:1000]
        hub.storage.closing.wait()

    monkeypatch.setattr(weights, "_REPORT_EVERY", 1000)
    hub.send = lambda content, _: Response(stalled(content))
    download = asyncio.create_task(fetch(NAME, report=lambda step: step.done_bytes and download.cancel()))
    await asyncio.wait([download])
    hub.send = hub.from_offset
    assert (await fetch(NAME)).read_bytes() == WEIGHTS
    assert hub.storage.received[1].headers["range"] == "bytes=1000-"


async def test_a_download_that_an_earlier_release_began_carries_on(fetch, hub, library, monkeypatch):
    digest = hashlib.sha256(WEIGHTS).hexdigest()
    files = (File("small-Q4_K_M.gguf", len(WEIGHTS), digest),)
    monkeypatch.setitem(MODELS, "qwen3-4b", replace(MODELS["qwen3-4b"], repository=NAME, files=files))
    (begun := library.folder / "qwen3-4b.download").mkdir(parents=True)
    (begun / "small-Q4_K_M.gguf.part").write_bytes(WEIGHTS[:500])
    assert await fetch("qwen3-4b") == library.folder / "qwen3-4b.gguf"
    assert [each.path for each in hub.api.received] == [
        f"/{NAME}/resolve/{MODELS['qwen3-4b'].revision}/small-Q4_K_M.gguf"
    ]
    assert hub.storage.received[0].headers["range"] == "bytes=500-"


async def test_parts_of_two_revisions_are_never_mixed(fetch, hub):
    hub.add("maker/big", PARTS)
    hub.send = lambda content, _: Response(content if content == WEIGHTS else b"", 200)
    with pytest.raises(ModelError, match="ended early"):
        await fetch("maker/big")
    hub.add("maker/big", {path: content[::-1] for path, content in PARTS.items()})
    hub.send = hub.from_offset
    assert (await fetch("maker/big")).read_bytes() == WEIGHTS[::-1]


@pytest.mark.parametrize("damaged", [WEIGHTS[::-1], WEIGHTS * 2], ids=["changed", "too long"])
async def test_a_damaged_download_is_fetched_afresh(fetch, hub, damaged):
    hub.send = lambda *_: Response(damaged)
    with pytest.raises(ModelError, match="damaged"):
        await fetch(NAME)
    hub.send = hub.from_offset
    assert (await fetch(NAME)).read_bytes() == WEIGHTS


async def test_two_downloads_of_one_model_fetch_it_once(fetch, hub):
    waiting = threading.Event()
    hub.send = lambda content, _: waiting.wait(30) and Response(content)

    def report(step):
        if step.doing.startswith("Waiting"):
            waiting.set()

    await asyncio.gather(fetch(NAME, report=report), fetch(NAME, report=report))
    assert (len(hub.downloaded), waiting.is_set()) == (1, True)


async def test_a_cast_that_cannot_fit_starts_no_download(fetch, hub, monkeypatch):
    hub.add("maker/big", PARTS)
    leave_free(monkeypatch, len(WEIGHTS) * 4 - 1)
    with pytest.raises(ModelError, match="Free some space, or set MADCAP_MODELS"):
        await fetch(NAME, "maker/big")
    assert not hub.downloaded


async def test_a_conversion_needs_room_beside_its_download(fetch, hub, monkeypatch):
    hub.add("maker/llama", files := checkpoint().files)
    leave_free(monkeypatch, sum(map(len, files.values())) * 5 // 4)
    with pytest.raises(ModelError, match="no room"):
        await fetch("maker/llama")


async def test_a_disk_that_fills_up_loses_nothing(fetch, hub, monkeypatch):
    async def fill(_reply, partial, *_):
        partial.write_bytes(WEIGHTS[:700])
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(weights, "_receive", fill)
        with pytest.raises(ModelError, match=r"No space left.*carry on"):
            await fetch(NAME)
    leave_free(monkeypatch, len(WEIGHTS) - 700)
    assert (await fetch(NAME)).read_bytes() == WEIGHTS


@pytest.mark.parametrize(
    ("settings", "advice"),
    [({"gated": "manual"}, "is gated. Accept its terms"), ({"private": True}, "Check the spelling")],
)
async def test_a_closed_repository_needs_a_token_which_only_the_hub_gets(
    fetch, hub, library, settings, advice
):
    hub.add("maker/closed", {**{f"note{n}.md": b"" for n in range(9)}, **FILES}, **settings)
    with pytest.raises(UsageError, match=f"{advice}.*set HF_TOKEN"):
        await fetch(NAME, "maker/closed")
    with pytest.raises(UsageError, match="renew HF_TOKEN") as refusal:
        await fetch("maker/closed", HF_TOKEN="expired-secret")
    assert "expired-secret" not in str(refusal.value)
    assert not hub.downloaded
    assert (await fetch("maker/closed", HF_TOKEN=f"{TOKEN}\n")).read_bytes() == WEIGHTS
    assert {"authorization" in request.headers for request in hub.storage.received} == {False}
    assert not any(
        TOKEN.encode() in path.read_bytes() for path in library.folder.rglob("*") if path.is_file()
    )


async def test_an_expired_token_does_not_stop_a_public_download(fetch):
    assert (await fetch(NAME, HF_TOKEN="expired")).read_bytes() == WEIGHTS


async def test_the_token_is_masked_like_any_key(open_gateway):
    assert open_gateway({"HF_TOKEN": TOKEN}).secrets() == [TOKEN]


@pytest.mark.parametrize(
    ("environ", "advice"),
    [
        ({"HF_TOKEN": "top\nsecret"}, "Copy the token again"),
        ({"HF_ENDPOINT": "mirror"}, "HF_ENDPOINT is not"),
    ],
)
async def test_a_setting_that_cannot_work_is_named(fetch, environ, advice):
    with pytest.raises(UsageError, match=advice) as refusal:
        await fetch(NAME, **environ)
    assert "secret" not in str(refusal.value)


@pytest.mark.parametrize(
    ("response", "advice"),
    [
        (Response(b"<html>Sign in to the Wi-Fi"), "did not describe"),
        (Response(b"", 503), "error 503"),
        (Response(b"", 403), "If it is gated or private"),
        (Response(b"", 200, {f"Bearer {TOKEN}": "is no header"}), "cannot be reached"),
    ],
)
async def test_a_hub_that_fails_is_explained_without_the_token(fetch, serve, response, advice):
    with pytest.raises(MadcapError, match=advice) as failure:
        await fetch(NAME, HF_ENDPOINT=serve(response).url, HF_TOKEN=TOKEN)
    assert TOKEN not in str(failure.value)


async def test_a_listed_name_that_leads_out_of_the_folder_is_passed_over(fetch, hub):
    hub.add("maker/odd", dict.fromkeys(["../up-Q4_0.gguf", "..\\up-Q4_0.gguf", "C:up-Q4_0.gguf"], WEIGHTS))
    with pytest.raises(UsageError, match="neither GGUF files nor safetensors"):
        await fetch("maker/odd")


@pytest.mark.parametrize(
    ("summary", "reason"),
    [
        ({"gguf": {"architecture": "nonesuch"}}, "its architecture is nonesuch"),
        ({"pipeline_tag": "text-to-image"}, "a model for text-to-image"),
    ],
)
async def test_a_gguf_that_the_engine_cannot_run_is_refused_unfetched(engine, fetch, hub, summary, reason):
    hub.add("maker/other", FILES, **summary)
    with pytest.raises(UsageError, match=reason):
        await fetch("maker/other")
    assert not hub.downloaded
