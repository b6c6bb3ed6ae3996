"""Requests to the Hugging Face hub, or to the mirror that stands in for it.

`huggingface_hub` is not used, since its downloads block, and start over once the program has been stopped.
"""

import re
from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import AbstractAsyncContextManager, aclosing, asynccontextmanager
from typing import Literal, TypeVar
from urllib.parse import quote, urlsplit

import httpx
from pydantic import BaseModel, Field, NonNegativeInt, RootModel, ValidationError

from madcap_tui.core.errors import MadcapError, UsageError
from madcap_tui.core.text import one_line
from madcap_tui.llm.addresses import checked_url, host_of
from madcap_tui.llm.builtin.catalog import File
from madcap_tui.llm.call import ModelError

CARRY_ON = "Run the same command again to carry on from there."

_TIMEOUT = httpx.Timeout(300, connect=15)
_MAX_DOCUMENT_BYTES = 100_000_000
_MAX_PAGES = 20
# A name that could lead out of the models folder, on any system, is passed over.
_PLAIN_PATH = re.compile(r"(?:\w[\w.+ -]*/)*\w[\w.+ -]{0,199}", re.ASCII)

_Document = TypeVar("_Document", bound=BaseModel)


class GgufSummary(BaseModel):
    architecture: str | None = None


class Summary(BaseModel):
    revision: str = Field(alias="sha", pattern=r"^\w+$")
    gated: bool | str | None = None
    task: str | None = Field(None, alias="pipeline_tag")
    gguf: GgufSummary | None = None


class _Stored(BaseModel):
    oid: str


class _HubEntry(_Stored):
    type: Literal["file", "directory"]
    path: str
    size: NonNegativeInt = 0
    lfs: _Stored | None = None


class Hub:
    def __init__(self, environ: Mapping[str, str], client_for: Callable[[str], httpx.AsyncClient]) -> None:
        address = environ.get("HF_ENDPOINT", "").strip() or "https://huggingface.co"
        self._url = checked_url(address, "HF_ENDPOINT")
        self.host = host_of(self._url)
        self._client = client_for(self._url)
        self._token = environ.get("HF_TOKEN", "").strip()
        self._token_refused = False
        if not re.fullmatch(r"[!-~]*", self._token):
            raise UsageError("HF_TOKEN holds a space or a character that no token has. Copy the token again.")

    async def summary(self, repository: str) -> Summary:
        return (await self._document(Summary, repository, f"api/models/{repository}"))[0]

    async def files(self, repository: str, revision: str) -> dict[str, File]:
        """Every file, by its path."""
        entries: list[_HubEntry] = []
        query = "recursive=true"
        for _ in range(_MAX_PAGES):
            path = f"api/models/{repository}/tree/{revision}?{query}"
            page, reply = await self._document(RootModel[list[_HubEntry]], repository, path)
            entries += page.root
            # Only the link's query is used: a mirror may link to another host, which must not get the token.
            if not (query := urlsplit(reply.links.get("next", {}).get("url", "")).query):
                break
        return {
            entry.path: File(entry.path, entry.size, (entry.lfs or entry).oid, in_git=not entry.lfs)
            for entry in entries
            if entry.type == "file" and _PLAIN_PATH.fullmatch(entry.path)
        }

    async def read(self, repository: str, revision: str, file: File) -> bytes:
        async with self.open(repository, revision, file) as reply:
            return await self._content(reply)

    def open(
        self, repository: str, revision: str, file: File, start: int = 0
    ) -> AbstractAsyncContextManager[httpx.Response]:
        """A file from this offset, or from its beginning if the server takes no ranges."""
        headers = {"accept-encoding": "identity"} | ({"range": f"bytes={start}-"} if start else {})
        return self._get(repository, f"{repository}/resolve/{revision}/{quote(file.path)}", headers, file)

    async def _document(
        self, kind: type[_Document], repository: str, path: str
    ) -> tuple[_Document, httpx.Response]:
        async with self._get(repository, path, {}) as reply:
            try:
                return kind.model_validate_json(await self._content(reply)), reply
            except ValidationError:
                raise ModelError(
                    f"{self.host} did not describe {repository} as the Hugging Face hub does. "
                    "Check HF_ENDPOINT and the network."
                ) from None

    async def _content(self, reply: httpx.Response) -> bytes:
        content = bytearray()
        async for chunk in reply.aiter_bytes():
            content += chunk
            if len(content) > _MAX_DOCUMENT_BYTES:
                raise ModelError(f"{self.host} sent a description of over 100 MB. Choose another model.")
        return bytes(content)

    @asynccontextmanager
    async def _get(
        self, repository: str, path: str, headers: dict[str, str], file: File | None = None
    ) -> AsyncIterator[httpx.Response]:
        try:
            reply = await self._send(path, headers, self._token)
            if self._token and reply.status_code == httpx.codes.UNAUTHORIZED:
                # An expired token must not keep a public model out of reach.
                self._token_refused = True
                await reply.aclose()
                reply = await self._send(path, headers, "")
            async with aclosing(reply):
                if not reply.is_success:
                    raise self._refusal(reply, repository, file)
                yield reply
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            reason = str(error).replace(self._token, "[token]") if self._token else str(error)
            reason = one_line(reason).rstrip(".") or type(error).__name__
            raise ModelError(
                f"The download of {file.name} from {self.host} stopped: {reason}. "
                f"Check the network. {CARRY_ON}"
                if file
                else f"{repository} is not downloaded yet, and {self.host} cannot be reached: {reason}. "
                "Check the network, or set HF_ENDPOINT to a mirror."
            ) from None

    async def _send(self, path: str, headers: dict[str, str], token: str) -> httpx.Response:
        # httpx drops this header when a redirect leaves the origin.
        headers = headers | ({"authorization": f"Bearer {token}"} if token else {})
        request = self._client.build_request("GET", f"{self._url}/{path}", headers=headers, timeout=_TIMEOUT)
        return await self._client.send(request, stream=True, follow_redirects=True)

    def _refusal(self, reply: httpx.Response, repository: str, file: File | None) -> MadcapError:
        status, code = reply.status_code, reply.headers.get("x-error-code")
        if self._token_refused:
            access = "renew HF_TOKEN, which was refused"
        else:
            access = "check that HF_TOKEN may read it" if self._token else "set HF_TOKEN to your access token"
        if code == "GatedRepo":
            return UsageError(
                f"{repository} is gated. Accept its terms on its Hugging Face page, and {access}."
            )
        # The hub answers 401 for a repository that does not exist, so as not to give private ones away.
        if code == "RepoNotFound" or (not file and status in (401, 404)):
            return UsageError(
                f"{self.host} has no model {repository}. Check the spelling, or if it is private, {access}. "
                "A folder is named by its absolute path, as in local//home/me/model."
            )
        denied = f"If it is gated or private, {access}. Otherwise try" if status in (401, 403) else "Try"
        return ModelError(
            f"{self.host} answered with error {status} for {file.name if file else repository}. "
            f"{denied} later, or set HF_ENDPOINT to a mirror."
        )
