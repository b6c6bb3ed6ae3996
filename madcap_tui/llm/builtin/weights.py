"""Get a model of the catalogue on to the disk as one GGUF file."""

import asyncio
import shutil
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from pathlib import Path

import filelock
import httpx

from madcap_tui.llm.builtin import child
from madcap_tui.llm.builtin.catalog import Model
from madcap_tui.llm.builtin.download import bytes_present, download
from madcap_tui.llm.call import ModelError, Progress

Report = Callable[[Progress], None]


async def fetch(model: Model, target: Path, client: httpx.AsyncClient, hub: str, report: Report) -> None:
    name = target.stem
    folder = target.with_suffix(".download")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        async with _locked(target.with_suffix(".lock"), report):
            if await asyncio.to_thread(target.exists):
                return
            folder.mkdir(exist_ok=True)
            _check_space(model, name, folder)
            await _download(model, name, folder, client, hub, report)
            if model.needs_conversion:
                report(Progress(f"Converting {name}"))
                weights = await _convert(name, folder)
            else:
                weights = folder / model.files[0].name
            weights.replace(target)
            shutil.rmtree(folder)
    except OSError as error:
        raise ModelError(
            f"Cannot save {name} in {target.parent}: {error.strerror}. Check its space and permissions."
        ) from None


@asynccontextmanager
async def _locked(path: Path, report: Report) -> AsyncIterator[None]:
    lock = filelock.FileLock(path, blocking=False)
    while not lock.is_locked:
        try:
            lock.acquire()
        except filelock.Timeout:
            report(Progress(f"Waiting for another MADCAP to download {path.stem}"))
            await asyncio.sleep(0.25)
    try:
        yield
    finally:
        lock.release()


def _check_space(model: Model, name: str, folder: Path) -> None:
    needed = model.download_bytes - sum(bytes_present(file, folder) for file in model.files)
    if model.needs_conversion:
        # Q8_0 takes 17 bytes for every 32 of the source.
        needed += model.download_bytes * 17 // 32
    if needed > (free := shutil.disk_usage(folder).free):
        raise ModelError(
            f"{name} needs {needed / 1e9:.1f} GB in {folder.parent}, which has {free / 1e9:.1f} GB free. "
            "Free some space, or set MADCAP_HOME to a folder on another disk."
        )


async def _download(
    model: Model, name: str, folder: Path, client: httpx.AsyncClient, hub: str, report: Report
) -> None:
    earlier_files = 0

    def advance(done: int) -> None:
        report(Progress(f"Downloading {name}", earlier_files + done, model.download_bytes))

    for file in model.files:
        advance(bytes_present(file, folder))
        url = f"{hub}/{model.repository}/resolve/{model.revision}/{file.name}"
        await download(client, url, file, folder, advance)
        earlier_files += file.size_bytes


async def _convert(name: str, folder: Path) -> Path:
    target = folder / "converted.gguf"
    process, _ = await child.start(
        {"work": "convert", "source": str(folder), "target": str(target)},
        failure=f"{name} could not be converted",
        remedy="Check that the disk and the memory each have 1 GB free, and try again.",
    )
    await child.dismiss(process)
    return target
