import asyncio
import os
import signal
import sys
from asyncio.subprocess import PIPE
from contextlib import aclosing, suppress
from pathlib import Path

import pytest

from madcap_tui.core.settings import Config
from madcap_tui.llm.builtin.catalog import local_cast
from madcap_tui.llm.call import ModelError
from madcap_tui.llm.gateway import Gateway
from tests.llm.calls import ask, ignore

pytestmark = pytest.mark.real
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="watches processes through /proc")

TINY = local_cast("tiny").answerer
GONE, ZOMBIE = None, "Z"

PARENT = """
import asyncio, os, pathlib, sys
from madcap_tui.llm.gateway import Gateway
from madcap_tui.core.settings import Config

async def main():
    gateway = Gateway(Config(), os.environ, pathlib.Path(sys.argv[1]))
    await gateway.prepare([sys.argv[2]], lambda _: None)
    print("ready", flush=True)
    await asyncio.Event().wait()

asyncio.run(main())
"""


@pytest.fixture
async def gateway(models_dir):
    config = Config.model_validate({"discover": (), "providers": {"local": {"max_tokens": 8}}})
    async with aclosing(Gateway(config, os.environ, models_dir)) as gateway:
        yield gateway


def engines_of(parent):
    lists = Path(f"/proc/{parent}/task").glob("*/children")
    children = [int(child) for listed in lists for child in listed.read_text().split()]
    return [child for child in children if b"builtin.worker" in Path(f"/proc/{child}/cmdline").read_bytes()]


def state_of(pid):
    with suppress(OSError):
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0]


async def reaches(pid, *states):
    for _ in range(1000):
        await asyncio.sleep(0.03)
        if state_of(pid) in states:
            return True
    return False


async def test_the_tiny_model_answers_for_free_and_prints_nothing(gateway, capfd):
    [offer] = await gateway.prepare([TINY], ignore)
    reply = await ask(gateway, TINY)
    assert (offer.remote, offer.context_tokens, reply.finished.usage.cost) == (False, 8192, 0)
    assert reply.text.strip()
    assert capfd.readouterr() == ("", "")


async def test_a_file_of_the_users_runs(gateway, models_dir, tmp_path):
    await gateway.prepare([TINY], ignore)
    (tmp_path / "my 모델.gguf").symlink_to(models_dir / "smollm2-360m.gguf")
    assert (await ask(gateway, local_cast(str(tmp_path / "my 모델.gguf")).answerer)).text.strip()


async def test_a_file_that_will_not_load_is_explained(gateway, tmp_path, capfd):
    (tmp_path / "broken.gguf").write_bytes(b"GGUF" + bytes(100))
    with pytest.raises(ModelError, match=r"could not load .*broken\.gguf"):
        await gateway.prepare(local_cast(str(tmp_path / "broken.gguf")).seats, ignore)
    assert capfd.readouterr() == ("", "")


@linux_only
async def test_one_engine_is_shared_and_is_started_again_if_it_dies(gateway):
    await asyncio.gather(gateway.prepare([TINY], ignore), gateway.prepare([TINY, TINY], ignore))
    [first] = engines_of(os.getpid())
    os.kill(first, signal.SIGKILL)
    assert await reaches(first, GONE)
    # The first try may come before the death is noticed.
    with suppress(ModelError):
        await ask(gateway, TINY)
    assert (await ask(gateway, TINY)).text.strip()
    await gateway.aclose()
    assert engines_of(os.getpid()) == []


@linux_only
async def test_a_cancelled_start_leaves_no_engine_behind(gateway):
    starting = asyncio.Event()
    start = asyncio.create_task(
        gateway.prepare([TINY], lambda step: "Starting" in step.doing and starting.set())
    )
    await starting.wait()
    start.cancel()
    await asyncio.wait([start])
    assert engines_of(os.getpid()) == []
    assert (await ask(gateway, TINY)).text.strip()


@linux_only
async def test_the_engine_is_out_of_the_terminals_reach_and_ends_with_a_killed_parent(models_dir):
    parent = await asyncio.create_subprocess_exec(sys.executable, "-c", PARENT, models_dir, TINY, stdout=PIPE)
    try:
        assert await parent.stdout.readline() == b"ready\n"
        [engine] = engines_of(parent.pid)
        assert os.getsid(engine) != os.getsid(parent.pid)
    finally:
        parent.kill()
        await parent.wait()
    assert await reaches(engine, GONE, ZOMBIE)
