from contextlib import AsyncExitStack, ExitStack

import httpx
import pytest

from madcap_tui.core.settings import Config
from madcap_tui.llm.gateway import Gateway
from tests.llm.calls import HELLO, ask, reply_at
from tests.loopback import Loopback


@pytest.fixture
def serve():
    """Starts a server that gives one response always, or whatever a function makes of each request."""
    with ExitStack() as servers:
        yield lambda answer: servers.enter_context(Loopback(answer if callable(answer) else lambda _: answer))


@pytest.fixture
async def open_gateway(tmp_path):
    async with AsyncExitStack() as gateways:

        def make(environ=None, transport=None, **config):
            settings = Config.model_validate({"discover": (), **config})
            gateway = Gateway(settings, environ or {}, tmp_path / "models", transport=transport)
            gateways.push_async_callback(gateway.aclose)
            return gateway

        yield make


@pytest.fixture
def connect(serve, open_gateway):
    """A gateway whose one provider is a new server, and that server."""

    def make(answer, name="work", environ=None, **settings):
        server = serve(answer)
        return open_gateway(environ, providers={name: {"base_url": server.url, **settings}}), server

    return make


@pytest.fixture
def sent(open_gateway):
    """The request that a call to a seat would put on the network."""

    async def send(seat, environ, request=HELLO, **config):
        requests = []

        def answer(request):
            requests.append(request)
            return httpx.Response(200, content=reply_at(request.url.path).body)

        assert (await ask(open_gateway(environ, httpx.MockTransport(answer), **config), seat, request)).text
        return requests[0]

    return send
