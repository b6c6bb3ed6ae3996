"""Carry out a plan: download a model, convert it if need be, and put its GGUF files in place."""

import asyncio
import hashlib
import shutil
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, suppress
from pathlib import Path

import filelock
import httpx

from madcap_tui.llm.builtin import child
from madcap_tui.llm.builtin.catalog import File, Model
from madcap_tui.llm.builtin.hub import CARRY_ON, Hub
from madcap_tui.llm.builtin.plans import Conversion, FetchPlan
from madcap_tui.llm.call import ModelError, OnProgress, Progress

_REPORT_EVERY = 2_000_000
_SHA1_DIGITS = 40


async def fetch(plan: FetchPlan, hub: Callable[[], Hub], report: OnProgress, note: str = "") -> None:
    """`note` follows the model's name in the progress of its download."""
    try:
        plan.target.parent.mkdir(parents=True, exist_ok=True)
        with await _lock(plan, report):
            if not plan.target.exists():
                check_space([plan])
                plan.workspace.mkdir(exist_ok=True)
                if isinstance(plan.source, Model):
                    await _download_all(hub(), plan.source, plan.workspace, f"{plan.name}{note}", report)
                await _install(plan, report)
                shutil.rmtree(plan.workspace)
            if plan.pointer:
                plan.pointer.write_text(plan.target.name, encoding="utf-8")
    except OSError as error:
        raise ModelError(
            f"Cannot save {plan.name} in {plan.target.parent}: {error.strerror}. "
            f"Check its space and permissions. {CARRY_ON}"
        ) from None


def check_space(plans: Sequence[FetchPlan]) -> None:
    """Refuse plans that would not fit, if carried out in this order."""
    used = needed = 0
    for plan in plans:
        if not plan.target.exists():
            used += plan.download_bytes - sum(_bytes_present(file, plan.workspace) for file in plan.files)
            used += plan.conversion.size_bytes if plan.conversion else 0
            needed = max(needed, used)
            used -= plan.download_bytes if plan.conversion else 0
    folder = next(each for each in plans[0].target.absolute().parents if each.exists())
    if needed > (free := shutil.disk_usage(folder).free):
        raise ModelError(
            f"There is no room for {', '.join(plan.name for plan in plans)}: it takes {needed / 1e9:.1f} GB "
            f"in {folder}, which has {free / 1e9:.1f} GB free. "
            "Free some space, or set MADCAP_MODELS to a folder on another disk."
        )


async def _lock(plan: FetchPlan, report: OnProgress) -> AbstractContextManager[object]:
    while True:
        with suppress(filelock.Timeout):
            return filelock.FileLock(plan.target.with_suffix(".lock")).acquire(blocking=False)
        report(Progress(f"Waiting for another MADCAP to download {plan.name}"))
        await asyncio.sleep(0.25)


def _bytes_present(file: File, folder: Path) -> int:
    paths = (folder / file.name, folder / f"{file.name}.part")
    return next((path.stat().st_size for path in paths if path.exists()), 0)


async def _download_all(hub: Hub, model: Model, folder: Path, label: str, report: OnProgress) -> None:
    earlier_files = 0

    def advance(done: int) -> None:
        report(Progress(f"Downloading {label}", earlier_files + done, model.download_bytes))

    for file in model.files:
        await _download(hub, model, file, folder, advance)
        earlier_files += file.size_bytes


async def _download(hub: Hub, model: Model, file: File, folder: Path, report: Callable[[int], None]) -> None:
    """Download one file. It takes its own name only once it is whole and its hash is right."""
    whole, partial = folder / file.name, folder / f"{file.name}.part"
    report(_bytes_present(file, folder))
    if whole.exists():
        # The repository may have changed since the download was stopped.
        if await asyncio.to_thread(_is_intact, whole, file):
            return
        whole.unlink()
    partial.touch()
    if (start := partial.stat().st_size) < file.size_bytes:
        async with hub.open(model.repository, model.revision, file, start) as reply:
            await _receive(reply, partial, file.size_bytes, report)
    if partial.stat().st_size < file.size_bytes:
        raise ModelError(f"The download of {file.name} from {hub.host} ended early. {CARRY_ON}")
    if not await asyncio.to_thread(_is_intact, partial, file):
        partial.unlink()
        raise ModelError(f"{file.name} arrived damaged from {hub.host}, and was deleted. Try again.")
    partial.replace(whole)


async def _receive(reply: httpx.Response, partial: Path, size: int, report: Callable[[int], None]) -> None:
    with partial.open("ab" if reply.status_code == httpx.codes.PARTIAL_CONTENT else "wb") as output:
        done = output.tell()
        async for chunk in reply.aiter_bytes():
            done += output.write(chunk)
            if done > size:
                return
            if done == size or done % _REPORT_EVERY < len(chunk):
                report(done)


def _is_intact(path: Path, file: File) -> bool:
    algorithm = "sha1" if len(file.digest) == _SHA1_DIGITS else "sha256"
    start = hashlib.new(algorithm, b"blob %d\0" % file.size_bytes if file.in_git else b"")
    with path.open("rb") as content:
        return hashlib.file_digest(content, lambda: start).hexdigest() == file.digest


async def _install(plan: FetchPlan, report: OnProgress) -> None:
    if not plan.conversion:
        # The first part goes last, since it marks the model as whole.
        for file in reversed(plan.files[1:]):
            (plan.workspace / file.name).replace(plan.target.with_name(file.name))
        (plan.workspace / plan.files[0].name).replace(plan.target)
        return
    report(Progress(f"Converting {plan.name}"))
    converted = await _convert(plan, plan.conversion)
    if isinstance(plan.source, Path):
        for outdated in plan.target.parent.glob("*.gguf"):
            outdated.unlink()
    converted.replace(plan.target)


async def _convert(plan: FetchPlan, conversion: Conversion) -> Path:
    converted = plan.workspace / "converted.gguf"
    own_folder = isinstance(plan.source, Path)
    job: dict[str, object] = {
        "work": "convert",
        "source": str(plan.source if own_folder else plan.workspace),
        "target": str(converted),
        "quantisation": conversion.quantisation,
    }
    remedy = "Check its files, and that the disk and the memory each have 2 GB free."
    try:
        await child.run(
            job,
            failure=f"{plan.name} could not be converted",
            remedy=remedy if own_folder else f"{remedy} The download is kept in {plan.workspace}.",
        )
    except BaseException:
        converted.unlink(missing_ok=True)
        raise
    return converted
