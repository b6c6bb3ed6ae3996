"""Fetch one file. It takes its own name only once it is whole and its hash is right."""

import asyncio
import hashlib
from collections.abc import Callable
from pathlib import Path

import httpx

from madcap_tui.core.text import one_line
from madcap_tui.llm.addresses import host_of
from madcap_tui.llm.builtin.catalog import File
from madcap_tui.llm.call import ModelError

_TIMEOUT = httpx.Timeout(300, connect=15)
_REPORT_EVERY = 2_000_000
_CARRY_ON = "Run the same command again to carry on from there."


def bytes_present(file: File, folder: Path) -> int:
    paths = (folder / file.name, _partial(file, folder))
    return next((path.stat().st_size for path in paths if path.exists()), 0)


async def download(
    client: httpx.AsyncClient, url: str, file: File, folder: Path, report: Callable[[int], None]
) -> None:
    """`report` is told how many of the file's bytes are on disk."""
    if (folder / file.name).exists():
        return
    partial = _partial(file, folder)
    if (start := bytes_present(file, folder)) < file.size_bytes:
        try:
            await _receive(client, url, partial, start, file.size_bytes, report)
        except httpx.HTTPError as error:
            raise ModelError(
                f"The download of {file.name} from {host_of(url)} stopped: "
                f"{one_line(str(error)) or type(error).__name__}. Check the network. {_CARRY_ON}"
            ) from None
    if bytes_present(file, folder) < file.size_bytes:
        raise ModelError(f"The download of {file.name} from {host_of(url)} ended early. {_CARRY_ON}")
    if await asyncio.to_thread(_sha256, partial) != file.sha256:
        partial.unlink()
        raise ModelError(f"{file.name} arrived damaged from {host_of(url)}, and was deleted. Try again.")
    partial.replace(folder / file.name)


async def _receive(
    client: httpx.AsyncClient, url: str, partial: Path, done: int, size: int, report: Callable[[int], None]
) -> None:
    headers = {"accept-encoding": "identity"} | ({"range": f"bytes={done}-"} if done else {})
    async with client.stream(
        "GET", url, headers=headers, follow_redirects=True, timeout=_TIMEOUT
    ) as response:
        if not response.is_success:
            raise ModelError(
                f"{host_of(url)} answered with error {response.status_code} for {partial.stem}. "
                "Try later, set HF_ENDPOINT to a mirror, or pass --local the path of a GGUF file."
            )
        if response.status_code != httpx.codes.PARTIAL_CONTENT:
            done = 0
        with partial.open("ab" if done else "wb") as output:
            async for chunk in response.aiter_bytes():
                done += output.write(chunk)
                if done > size:
                    return
                if done == size or done % _REPORT_EVERY < len(chunk):
                    report(done)


def _partial(file: File, folder: Path) -> Path:
    return folder / f"{file.name}.part"


def _sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
