"""A real HTTP server on loopback that answers as a test tells it to, and keeps what it was sent."""

import json
import threading
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Received:
    method: str
    path: str
    headers: dict
    body: dict | None
    hung_up: threading.Event = field(default_factory=threading.Event)


@dataclass
class Response:
    """`body` is JSON, bytes, or an iterator of chunks of bytes, each sent as it is produced."""

    body: object
    status: int = 200
    headers: dict = field(default_factory=dict)

    def chunks(self) -> Iterable[bytes]:
        if isinstance(self.body, dict | list):
            return [json.dumps(self.body).encode()]
        return [self.body] if isinstance(self.body, bytes) else self.body


def sse(data) -> bytes:
    return f"data: {data if isinstance(data, str) else json.dumps(data)}\n\n".encode()


def openai_text(text) -> bytes:
    return sse({"choices": [{"delta": {"content": text}}]})


def openai_end(finish="stop", model=None, tokens=(100, 20)) -> bytes:
    usage = {"prompt_tokens": tokens[0], "completion_tokens": tokens[1]}
    return (
        sse({"model": model, "choices": [{"delta": {}, "finish_reason": finish}]})
        + sse({"choices": [], "usage": usage})
        + sse("[DONE]")
    )


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        raw = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        headers = {name.lower(): value for name, value in self.headers.items()}
        received = Received(self.command, self.path, headers, json.loads(raw) if raw else None)
        self.server.received.append(received)
        response = self.server.respond(received)
        try:
            self._send(response)
        except OSError:
            received.hung_up.set()
            self.close_connection = True

    def do_GET(self):
        self.do_POST()

    def _send(self, response):
        self.send_response(response.status)
        for name, value in {**response.headers, "Transfer-Encoding": "chunked"}.items():
            self.send_header(name, value)
        self.end_headers()
        for chunk in filter(None, response.chunks()):
            self.wfile.write(b"%x\r\n%s\r\n" % (len(chunk), chunk))
        self.wfile.write(b"0\r\n\r\n")

    def handle(self):
        with suppress(ConnectionError):
            super().handle()

    def log_message(self, *_):
        pass


class Loopback(ThreadingHTTPServer):
    """Use as a context manager. A response that should hang waits on `closing`."""

    daemon_threads = True

    def __init__(self, respond):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.respond = respond
        self.received = []
        self.closing = threading.Event()
        self.url = f"http://127.0.0.1:{self.server_port}"

    def __enter__(self):
        threading.Thread(target=self.serve_forever, kwargs={"poll_interval": 0.005}, daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self.shutdown()
        self.server_close()
