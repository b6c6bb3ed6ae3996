"""HTTP: clients that are kept for reuse, and the network's faults in plain words."""

import os
import ssl
from collections.abc import AsyncGenerator, AsyncIterator, Callable
from contextlib import aclosing, asynccontextmanager, suppress

import httpx

from madcap_tui.core.errors import UsageError
from madcap_tui.llm.addresses import is_loopback
from madcap_tui.llm.call import ModelError
from madcap_tui.llm.failures import (
    LONGEST_ERROR,
    DroppedError,
    RejectedError,
    UnreachableError,
    address_advice,
    quote,
    raise_if_error,
)
from madcap_tui.llm.providers import Provider
from madcap_tui.llm.wire import FORMATS
from madcap_tui.llm.wire.fields import Json
from madcap_tui.llm.wire.frames import FrameReader, GarbledError, parse

# Reading has no timeout here: keep-alives would reset it, so each caller keeps its own deadline.
_TIMEOUT = httpx.Timeout(None, connect=10)
_LIMITS = httpx.Limits(max_connections=None, max_keepalive_connections=None, keepalive_expiry=60)
_LONGEST_DOCUMENT = 32_000_000
_SENDING = "http11.send_request_headers.started"


class Connections:
    def __init__(self, transport: httpx.AsyncBaseTransport | None) -> None:
        self._transport = transport
        self._clients: dict[tuple[bool, bool], httpx.AsyncClient] = {}

    def client_for(self, url: str) -> httpx.AsyncClient:
        kind = (self._transport is None and not is_loopback(url), url.lower().startswith("https:"))
        if kind not in self._clients:
            self._clients[kind] = self._new_client(*kind)
        return self._clients[kind]

    def _new_client(self, obeys_proxy: bool, encrypted: bool) -> httpx.AsyncClient:
        try:
            # Certificates are slow to load. A context without them trusts nobody.
            verify = _trust() if obeys_proxy or encrypted else ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        except OSError as error:
            raise UsageError(f"The certificates cannot be read ({error}). Check SSL_CERT_FILE.") from None
        try:
            return httpx.AsyncClient(
                transport=self._transport,
                verify=verify,
                trust_env=obeys_proxy,
                timeout=_TIMEOUT,
                limits=_LIMITS,
            )
        except (ImportError, ValueError, httpx.InvalidURL):
            # The library's message would quote the proxy's password.
            raise UsageError(
                "The proxy settings cannot be used. HTTP_PROXY, HTTPS_PROXY and ALL_PROXY must start with "
                "http://, https:// or socks5:// (which needs `pip install socksio`), and NO_PROXY must "
                "write IPv6 addresses without brackets."
            ) from None

    async def document(self, provider: Provider, path: str, body: Json | None = None) -> Json:
        """For a request that costs nothing, so that it can be sent again unseen."""
        while True:
            with suppress(DroppedError):
                return await self.billed_document(provider, path, body, lambda: None)

    async def billed_document(
        self, provider: Provider, path: str, body: Json | None, on_sent: Callable[[], None]
    ) -> Json:
        async with self._response(provider, path, body, on_sent) as response:
            content = await _start_of(response, _LONGEST_DOCUMENT)
            if (document := parse(content)) is None:
                raise GarbledError(content)
        raise_if_error(document)
        return document

    async def frames(
        self, provider: Provider, path: str, body: Json, on_sent: Callable[[], None]
    ) -> AsyncGenerator[Json, None]:
        reader = FrameReader()
        async with self._response(provider, path, body, on_sent) as response:
            async for chunk in response.aiter_bytes():
                for frame in reader.feed(chunk):
                    yield frame
            for frame in reader.finish():
                yield frame

    async def aclose(self) -> None:
        while self._clients:
            await self._clients.popitem()[1].aclose()

    @asynccontextmanager
    async def _response(
        self, provider: Provider, path: str, body: Json | None, on_sent: Callable[[], None]
    ) -> AsyncIterator[httpx.Response]:
        client = self.client_for(provider.base_url)
        method = "GET" if body is None else "POST"
        try:
            request = client.build_request(
                method, provider.base_url + path, json=body, headers=_headers(provider)
            )
            if self._transport:
                on_sent()
            async with aclosing(await _send(client, request, on_sent)) as response:
                if not response.is_success:
                    said = await _start_of(response, LONGEST_ERROR)
                    raise RejectedError(response.status_code, said, response.headers)
                yield response
        # httpx passes on a TLS fault in mid-stream, and a host name that cannot be encoded, as they are.
        except (httpx.HTTPError, httpx.InvalidURL, ssl.SSLError, UnicodeError) as error:
            raise _network_fault(error, provider) from None
        except GarbledError as error:
            raise _garbled(error.text, provider) from None


def _trust() -> ssl.SSLContext:
    """The system's authorities, which include a company's own, and the usual ones for a system with none."""
    import certifi
    import truststore

    context = truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.load_verify_locations(os.environ.get("SSL_CERT_FILE") or certifi.where())
    return context


async def _send(
    client: httpx.AsyncClient, request: httpx.Request, on_sent: Callable[[], None]
) -> httpx.Response:
    steps: list[str] = []

    async def trace(step: str, _details: object) -> None:
        steps.append(step)
        if step == _SENDING:
            on_sent()

    request.extensions["trace"] = trace
    try:
        return await client.send(request, stream=True)
    except (httpx.RemoteProtocolError, httpx.ReadError, httpx.WriteError):
        if steps[:1] == [_SENDING]:
            raise DroppedError("The server closed the connection.", retryable=True) from None
        raise


def _headers(provider: Provider) -> dict[str, str]:
    scheme = "Bearer " if provider.key_header == "authorization" else ""
    return FORMATS[provider.api].HEADERS | (
        {provider.key_header: scheme + provider.key} if provider.key else {}
    )


async def _start_of(response: httpx.Response, size: int) -> bytes:
    start = bytearray()
    async for chunk in response.aiter_bytes():
        start += chunk
        if len(start) > size:
            break
    return bytes(start[:size])


def _network_fault(error: Exception, provider: Provider) -> ModelError:
    where = f"{provider.name} at {provider.address}"
    detail = quote(str(error), provider) or type(error).__name__
    if provider.builtin:
        return ModelError(
            f"The built-in engine stopped: {detail}. It may be short of memory.", retryable=True
        )
    if isinstance(error, httpx.InvalidURL | UnicodeError):
        return ModelError(f"{where} cannot be called: {detail}. {address_advice(provider)}")
    if "certificate" in detail.lower():
        return ModelError(
            f"{where} is not trusted: {detail}. Set SSL_CERT_FILE to its authority's certificate."
        )
    if isinstance(error, httpx.ConnectError | httpx.ConnectTimeout | httpx.ProxyError):
        remedy = "Check the network and any proxy" if provider.remote else "Start the server"
        return UnreachableError(
            f"Cannot reach {where}: {detail}. {remedy}, or correct its address.", retryable=True
        )
    return ModelError(f"The connection to {where} broke: {detail}. Try again.", retryable=True)


def _garbled(text: str, provider: Provider) -> ModelError:
    cause = (
        f"{provider.name} sent something other than a model's reply: {quote(text, provider) or 'nothing'}."
    )
    if text.startswith("{"):
        return ModelError(f"{cause} Try again.", retryable=True)
    return ModelError(f"{cause} {address_advice(provider)}")
