"""Download a model of the catalogue, and save it as one GGUF file."""

import asyncio
import hashlib
import shutil
from collections.abc import Callable
from contextlib import AbstractContextManager, suppress
from pathlib import Path

import filelock
import httpx

from madcap_tui.core.text import one_line
from madcap_tui.llm.addresses import host_of
from madcap_tui.llm.builtin import child
from madcap_tui.llm.builtin.catalog import File, Model
from madcap_tui.llm.call import ModelError, OnProgress, Progress

_TIMEOUT = httpx.Timeout(300, connect=15)
_REPORT_EVERY = 2_000_000
_CARRY_ON = "Run the same command again to carry on from there."


async def fetch(model: Model, target: Path, client: httpx.AsyncClient, hub: str, report: OnProgress) -> None:
    name, folder = target.stem, target.with_suffix(".download")
    earlier_files = 0

    def advance(done: int) -> None:
        report(Progress(f"Downloading {name}", earlier_files + done, model.download_bytes))

    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with await _lock(target.with_suffix(".lock"), report):
            if target.exists():
                return
            folder.mkdir(exist_ok=True)
            _check_space(model, name, folder)
            for file in model.files:
                url = f"{hub}/{model.repository}/resolve/{model.revision}/{file.name}"
                await _download(client, url, file, folder, advance)
                earlier_files += file.size_bytes
            weights = await _convert(name, folder, report) if model.needs_conversion else folder / file.name
            weights.replace(target)
            shutil.rmtree(folder)
    except OSError as error:
        raise ModelError(
            f"Cannot save {name} in {target.parent}: {error.strerror}. Check its space and permissions."
        ) from None


async def _lock(path: Path, report: OnProgress) -> AbstractContextManager[object]:
    while True:
        with suppress(filelock.Timeout):
            return filelock.FileLock(path).acquire(blocking=False)
        report(Progress(f"Waiting for another MADCAP to download {path.stem}"))
        await asyncio.sleep(0.25)


def _bytes_present(file: File, folder: Path) -> int:
    paths = (folder / file.name, folder / f"{file.name}.part")
    return next((path.stat().st_size for path in paths if path.exists()), 0)


def _check_space(model: Model, name: str, folder: Path) -> None:
    needed = model.download_bytes - sum(_bytes_present(file, folder) for file in model.files)
    if model.needs_conversion:
        # Q8_0 takes 17 bytes for every 32 of the source.
        needed += model.download_bytes * 17 // 32
    if needed > (free := shutil.disk_usage(folder).free):
        raise ModelError(
            f"{name} needs {needed / 1e9:.1f} GB in {folder.parent}, which has {free / 1e9:.1f} GB free. "
            "Free some space, or set MADCAP_HOME to a folder on another disk."
        )


async def _download(
    client: httpx.AsyncClient, url: str, file: File, folder: Path, report: Callable[[int], None]
) -> None:
    """Download one file. It takes its own name only once it is whole and its hash is right."""
    report(start := _bytes_present(file, folder))
    if (folder / file.name).exists():
        return
    partial = folder / f"{file.name}.part"
    if start < file.size_bytes:
        try:
            await _receive(client, url, partial, start, file.size_bytes, report)
        except httpx.HTTPError as error:
            raise ModelError(
                f"The download of {file.name} from {host_of(url)} stopped: "
                f"{one_line(str(error)) or type(error).__name__}. Check the network. {_CARRY_ON}"
            ) from None
    if _bytes_present(file, folder) < file.size_bytes:
        raise ModelError(f"The download of {file.name} from {host_of(url)} ended early. {_CARRY_ON}")
    if await asyncio.to_thread(_sha256, partial) != file.sha256:
        partial.unlink()
        raise ModelError(f"{file.name} arrived damaged from {host_of(url)}, and was deleted. Try again.")
    partial.replace(folder / file.name)


async def _receive(
    client: httpx.AsyncClient, url: str, partial: Path, done: int, size: int, report: Callable[[int], None]
) -> None:
    headers = {"accept-encoding": "identity"} | ({"range": f"bytes={done}-"} if done else {})
    async with client.stream("GET", url, headers=headers, follow_redirects=True, timeout=_TIMEOUT) as reply:
        if not reply.is_success:
            raise ModelError(
                f"{host_of(url)} answered with error {reply.status_code} for {partial.stem}. "
                "Try later, set HF_ENDPOINT to a mirror, or pass --local the path of a GGUF file."
            )
        if reply.status_code != httpx.codes.PARTIAL_CONTENT:
            done = 0
        with partial.open("ab" if done else "wb") as output:
            async for chunk in reply.aiter_bytes():
                done += output.write(chunk)
                if done > size:
                    return
                if done == size or done % _REPORT_EVERY < len(chunk):
                    report(done)


def _sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


async def _convert(name: str, folder: Path, report: OnProgress) -> Path:
    report(Progress(f"Converting {name}"))
    process, converted = await child.start(
        {"work": "convert", "source": str(folder), "target": str(folder / "converted.gguf")},
        failure=f"{name} could not be converted",
        remedy="Check that the disk and the memory each have 1 GB free, and try again.",
    )
    # This closes its input and waits for its exit. On Windows, a kill would wait only for a venv's launcher.
    await process.communicate(b"\n")
    return Path(converted)
