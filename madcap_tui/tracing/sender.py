"""The background thread that builds and sends spans, so that no run waits for the SDK or the receiver."""

import logging
import math
import os
import threading
import time
from collections.abc import Iterable
from contextlib import suppress
from queue import SimpleQueue
from typing import TYPE_CHECKING, Any

from madcap_tui.llm.addresses import is_loopback
from madcap_tui.tracing.spans import Attributes, SpanData

if TYPE_CHECKING:
    from opentelemetry.sdk.trace import TracerProvider
    from opentelemetry.sdk.trace.export import SpanExporter
    from opentelemetry.trace import Span, Tracer
    from requests import Session

TIMEOUT_SECONDS = 2.0
"""The longest that exit waits, and how long a receiver may be silent before it counts as down."""
_POLL_SECONDS = 0.05
# With the SDK's five seconds, a short run would first meet a hanging receiver as it exits.
_BATCH_MILLISECONDS = 200


class Sender:
    def __init__(self, endpoint: str) -> None:
        self._endpoint = endpoint
        self._queue: SimpleQueue[SpanData | None] = SimpleQueue()
        # A daemon, so that a receiver that never answers cannot keep the process alive.
        self._thread = threading.Thread(target=self._work, name="tracing", daemon=True)
        self._down_from = math.inf
        self._closed = False
        self._last_answer = "nothing"

    def start(self) -> None:
        if self._thread.ident is None and not self._closed:
            self._thread.start()

    def send(self, data: SpanData) -> None:
        if not self._closed:
            self._queue.put(data)

    def close(self) -> None:
        """Send what is left, for `TIMEOUT_SECONDS` at most: the SDK's own flush ignores its timeout."""
        deadline = time.monotonic() + TIMEOUT_SECONDS
        self._queue.put(None)
        while self._thread.is_alive() and not self._closed:
            self._thread.join(_POLL_SECONDS)
            if time.monotonic() + _POLL_SECONDS >= min(deadline, self._down_from):
                break
        self._closed = True

    def probe(self) -> str | None:
        """Send a batch of no spans, and say why if the receiver does not take it. This blocks."""
        from opentelemetry.sdk.trace.export import SpanExportResult

        if self._exporter(timeout=TIMEOUT_SECONDS).export([]) is SpanExportResult.SUCCESS:
            return None
        return f"the receiver answered {self._last_answer}; check its address and OTEL_EXPORTER_OTLP_HEADERS"

    def _work(self) -> None:
        with suppress(Exception):
            provider = _provider(self._exporter())
            _trace(iter(self._queue.get, None), provider.get_tracer("madcap"))
            provider.shutdown()
        self._closed = True

    def _exporter(self, timeout: float | None = None) -> "SpanExporter":
        # Anything that the SDK printed would land on top of the app.
        logger = logging.getLogger("opentelemetry")
        logger.handlers, logger.propagate = [logging.NullHandler()], False
        from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter

        session = self._watched_session()
        # As with models, a proxy never captures a call on this machine.
        session.trust_env = not is_loopback(self._endpoint)
        return OTLPSpanExporter(self._endpoint, timeout=timeout, session=session)

    def _watched_session(self) -> "Session":
        """An HTTP session that notes the first failure, which the exporter reports only after retrying."""
        from requests import PreparedRequest, Response, Session

        sender = self

        class WatchedSession(Session):
            def send(self, request: PreparedRequest, **options: Any) -> Response:
                if sender._closed:
                    raise RuntimeError("tracing is closed")
                sender._down_from = min(sender._down_from, time.monotonic() + TIMEOUT_SECONDS)
                accepted = False
                try:
                    response = super().send(request, **options)
                    accepted, sender._last_answer = response.ok, f"with error {response.status_code}"
                    return response
                finally:
                    sender._down_from = math.inf if accepted else time.monotonic()

        return WatchedSession()


def _provider(exporter: "SpanExporter") -> "TracerProvider":
    from opentelemetry.sdk.resources import SERVICE_NAME, OTELResourceDetector, Resource
    from opentelemetry.sdk.trace import TracerProvider
    from opentelemetry.sdk.trace.export import BatchSpanProcessor

    resource = Resource.create({SERVICE_NAME: "madcap", **OTELResourceDetector().detect().attributes})
    provider = TracerProvider(resource=resource, shutdown_on_exit=False)
    delay = None if "OTEL_BSP_SCHEDULE_DELAY" in os.environ else _BATCH_MILLISECONDS
    provider.add_span_processor(BatchSpanProcessor(exporter, schedule_delay_millis=delay))
    return provider


def _trace(finished: Iterable[SpanData], tracer: "Tracer") -> None:
    from opentelemetry.trace import SpanKind, StatusCode, set_span_in_context

    # A call ends before its run, so a run's span is opened for its first call.
    open_spans: dict[SpanData, Span] = {}

    def opened(data: SpanData) -> "Span":
        if data not in open_spans:
            context = set_span_in_context(opened(data.parent)) if data.parent else None
            kind = SpanKind.CLIENT if data.parent else SpanKind.INTERNAL
            open_spans[data] = tracer.start_span(data.name, context, kind, start_time=data.began)
        return open_spans[data]

    for data in finished:
        span = opened(data)
        span.set_attributes(_without_nones(data.attributes))
        for at, attributes in data.failed_tries:
            span.add_event("madcap.try.failed", _without_nones(attributes), at)
        if data.error is not None:
            span.set_status(StatusCode.ERROR, data.error)
        open_spans.pop(data).end(data.ended)


def _without_nones(attributes: Attributes) -> dict[str, str | float]:
    return {name: value for name, value in attributes.items() if value is not None}
