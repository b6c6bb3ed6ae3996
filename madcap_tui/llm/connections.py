"""Send HTTP requests on pooled clients, and explain network errors."""

import os
import ssl
from collections.abc import AsyncGenerator, AsyncIterator, Callable
from contextlib import aclosing, asynccontextmanager

import certifi
import httpx
import truststore

from madcap_tui.core.errors import UsageError
from madcap_tui.llm import failures
from madcap_tui.llm.addresses import is_loopback
from madcap_tui.llm.call import ModelError
from madcap_tui.llm.providers import Provider
from madcap_tui.llm.wire.fields import Json
from madcap_tui.llm.wire.frames import FrameReader, GarbledError, parse

OnSent = Callable[[], None]

# Reading has no timeout here: keep-alives would reset it, so each caller keeps its own deadline.
_TIMEOUT = httpx.Timeout(None, connect=10)
_LIMITS = httpx.Limits(max_connections=None, max_keepalive_connections=None, keepalive_expiry=60)
_MAX_DOCUMENT_BYTES = 32_000_000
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
            verify = _tls_context() if obeys_proxy or encrypted else ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        except OSError as error:
            raise UsageError(f"The certificates cannot be read ({error}). Check SSL_CERT_FILE.") from None
        try:
            return httpx.AsyncClient(
                transport=self._transport,
                verify=verify,
                trust_env=obeys_proxy,
                # A redirect would carry the user's text and secret headers to wherever it points.
                follow_redirects=False,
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

    async def document(
        self, provider: Provider, path: str, body: Json | None, on_sent: OnSent | None = None
    ) -> Json:
        """Fetch one JSON object. With no `on_sent` it is not billed, and is sent again if dropped."""
        try:
            async with self._response(provider, path, body, on_sent or (lambda: None)) as response:
                content = await _read_up_to(response, _MAX_DOCUMENT_BYTES)
                if (document := parse(content, array_field=provider.wire.models_field)) is None:
                    raise GarbledError(content)
        except failures.DroppedError:
            if on_sent:
                raise
            return await self.document(provider, path, body)
        failures.raise_if_error(document)
        return document

    async def frames(self, provider: Provider, body: Json, on_sent: OnSent) -> AsyncGenerator[Json, None]:
        reader = FrameReader()
        async with self._response(provider, provider.call_path, body, on_sent) as response:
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
        self, provider: Provider, path: str, body: Json | None, on_sent: OnSent
    ) -> AsyncIterator[httpx.Response]:
        client = self.client_for(provider.base_url)
        method, url = "GET" if body is None else "POST", provider.base_url + path
        if provider.query:
            url += ("&" if "?" in path else "?") + provider.query
        try:
            request = client.build_request(method, url, json=body, headers=_headers(provider))
            if self._transport:
                on_sent()
            async with aclosing(await _send(client, request, on_sent)) as response:
                if not response.is_success:
                    content = await _read_up_to(response, failures.MAX_ERROR_LENGTH)
                    raise failures.RejectedError(response.status_code, content, response.headers)
                yield response
        # httpx passes on a TLS fault in mid-stream, and a host name that cannot be encoded, as they are.
        except (httpx.HTTPError, httpx.InvalidURL, ssl.SSLError, UnicodeError) as error:
            raise _network_fault(error, provider) from None
        except GarbledError as error:
            raise _garbled(error.text, provider) from None


def _tls_context() -> ssl.SSLContext:
    """Trust the system's certificates, which include a company's own, and certifi's in case it has none."""
    context = truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.load_verify_locations(os.environ.get("SSL_CERT_FILE") or certifi.where())
    return context


async def _send(client: httpx.AsyncClient, request: httpx.Request, on_sent: OnSent) -> httpx.Response:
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
            raise failures.DroppedError("The server closed the connection.", retryable=True) from None
        raise


def _headers(provider: Provider) -> dict[str, str]:
    scheme = "Bearer " if provider.key_header == "authorization" else ""
    key = {provider.key_header: scheme + provider.key} if provider.key else {}
    return {**provider.wire.headers, **key, **provider.headers}


async def _read_up_to(response: httpx.Response, size: int) -> bytes:
    start = bytearray()
    async for chunk in response.aiter_bytes():
        start += chunk
        if len(start) > size:
            break
    return bytes(start[:size])


def _network_fault(error: Exception, provider: Provider) -> ModelError:
    where = f"{provider.name} at {provider.address}"
    detail = failures.excerpt(str(error), provider) or type(error).__name__
    if provider.network_fault:
        return ModelError(provider.network_fault.format(detail=detail), retryable=True)
    if isinstance(error, httpx.InvalidURL | UnicodeError):
        return ModelError(f"{where} cannot be called: {detail}. {failures.address_advice(provider)}")
    if "certificate" in detail.lower():
        return ModelError(
            f"{where} is not trusted: {detail}. Set SSL_CERT_FILE to its authority's certificate."
        )
    if isinstance(error, httpx.ConnectError | httpx.ConnectTimeout | httpx.ProxyError):
        remedy = "Check the network and any proxy" if provider.remote else "Start the server"
        return failures.UnreachableError(
            f"Cannot reach {where}: {detail}. {remedy}, or correct its address.", retryable=True
        )
    return ModelError(f"The connection to {where} broke: {detail}. Try again.", retryable=True)


def _garbled(text: str, provider: Provider) -> ModelError:
    sent, retryable = failures.excerpt(text, provider) or "nothing", text.startswith("{")
    cause = f"{provider.name} sent something other than a model's reply: {sent}."
    remedy = "Try again." if retryable else failures.address_advice(provider)
    return ModelError(f"{cause} {remedy}", retryable=retryable)
