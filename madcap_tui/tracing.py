"""Runs and calls as OpenTelemetry spans.

A run only takes notes. One thread imports OpenTelemetry and turns the notes into spans.
"""

import json
import logging
import math
import threading
import time
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from queue import SimpleQueue
from typing import TYPE_CHECKING, Any, Self

from madcap_tui import events
from madcap_tui.domain import Usage
from madcap_tui.run_state import Listener, RunState
from madcap_tui.text import one_line

if TYPE_CHECKING:
    from opentelemetry.sdk.trace import TracerProvider
    from opentelemetry.trace import Span, Tracer
    from requests import Session

PATIENCE_SECONDS = 2.0
"""The longest that exit waits, and how long a receiver may be silent before it counts as down."""
_GLANCE_SECONDS = 0.05
_PROTOCOL = "http/protobuf"
_CAPTURING = {"true", "span_only", "span_and_event"}
_CONVENTIONAL_PROVIDERS = {"azure": "azure.ai.openai", "gemini": "gcp.gemini"}

Figures = Callable[[], Mapping[str, float]]
_Attributes = dict[str, str | float | None]


@dataclass(eq=False)
class _Notes:
    """What a span will say. An attribute that is None is left out."""

    name: str
    attributes: _Attributes
    parent: "_Notes | None" = None
    began: int = field(default_factory=time.time_ns)
    ended: int | None = None
    usage: Usage = field(default_factory=Usage)
    failed_tries: list[tuple[int, _Attributes]] = field(default_factory=list)
    error: str | None = None


class Tracing:
    def __init__(self, endpoint: str, *, with_text: bool) -> None:
        self._sender, self._with_text = _Sender(endpoint), with_text

    @classmethod
    def from_environment(cls, environ: Mapping[str, str]) -> Self | None:
        """OpenTelemetry reads its other settings, such as headers, from the process's own environment."""
        endpoint = _endpoint(environ)
        if endpoint is None or cls.problem(environ):
            return None
        capture = _setting(environ, "OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT")
        return cls(endpoint, with_text=capture in _CAPTURING)

    @staticmethod
    def problem(environ: Mapping[str, str]) -> str | None:
        """Why no spans go out although the environment asks for them."""
        if (endpoint := _endpoint(environ)) is None:
            return None
        if not _extra_installed():
            return 'an OTLP endpoint is set, but tracing is not installed; run pip install ".[tracing]"'
        protocol = _setting(environ, "OTEL_EXPORTER_OTLP_TRACES_PROTOCOL", "OTEL_EXPORTER_OTLP_PROTOCOL")
        if protocol not in ("", _PROTOCOL):
            return (
                f"the OTLP protocol {one_line(protocol)} is not supported; "
                f"set OTEL_EXPORTER_OTLP_TRACES_PROTOCOL={_PROTOCOL} and name the receiver's HTTP endpoint"
            )
        if not endpoint.lower().startswith(("http://", "https://")):
            return "the OTLP endpoint must begin with http:// or https://"
        return None

    def listener(self, state: RunState, figures: Figures) -> Listener:
        return _NoteTaker(state, figures, self._sender, self._with_text)

    def close(self) -> None:
        """Send what is left. Blocks for `PATIENCE_SECONDS` at most."""
        self._sender.close()


def _setting(environ: Mapping[str, str], *names: str) -> str:
    return next(filter(None, (environ.get(name, "").strip().lower() for name in names)), "")


def _endpoint(environ: Mapping[str, str]) -> str | None:
    if (
        _setting(environ, "OTEL_SDK_DISABLED") == "true"
        or _setting(environ, "OTEL_TRACES_EXPORTER") == "none"
    ):
        return None
    if exact := environ.get("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT", "").strip():
        return exact
    base = environ.get("OTEL_EXPORTER_OTLP_ENDPOINT", "").strip()
    return f"{base.removesuffix('/')}/v1/traces" if base else None


def _extra_installed() -> bool:
    # Unlike find_spec, this imports no parent package.
    from importlib.metadata import distributions

    return any(distributions(name="opentelemetry-exporter-otlp-proto-http"))


@dataclass
class _NoteTaker:
    state: RunState
    figures: Figures
    sender: "_Sender"
    with_text: bool
    run: _Notes | None = None
    calls: dict[str, _Notes] = field(default_factory=dict)

    def __call__(self, event: events.Event) -> None:
        match event:
            case events.Seated():
                self._begin_run()
            case events.TurnStarted() if self.run:
                self._begin_call(event.key)
            case events.TryFailed() if event.key in self.calls:
                self._note_failed_try(event)
            case events.TurnFinished() if event.key in self.calls:
                self._end_call(event.key, "done", event.usage)
            case events.TurnBroke() if event.key in self.calls:
                self._end_call(event.key, "failed" if event.error else "stopped", event.usage, event.error)
            case events.RunEnded() if self.run:
                self._end_run(self.run, event)

    def _identity(self) -> _Attributes:
        conversation = [*self.state.started.earlier, self.state.id]
        return {"madcap.run.id": self.state.id, "gen_ai.conversation.id": conversation[0]}

    def _begin_run(self) -> None:
        self.sender.start()
        mode = self.state.started.mode
        self.run = _Notes(f"madcap {mode}", {**self._identity(), "madcap.run.mode": mode})

    def _begin_call(self, key: str) -> None:
        turn = self.state.turns[key]
        provider, _, model = turn.seat.partition("/")
        model = _without_folder(model)
        attributes = self._identity() | {
            "gen_ai.operation.name": "chat",
            "gen_ai.provider.name": _CONVENTIONAL_PROVIDERS.get(provider, provider),
            "gen_ai.request.model": model,
            "madcap.call.key": key,
            "madcap.call.step": turn.step,
            "madcap.call.round": turn.round,
        }
        self.calls[key] = _Notes(f"chat {model}", attributes, parent=self.run)

    def _note_failed_try(self, event: events.TryFailed) -> None:
        call, reason = self.calls[event.key], event.reason if self.with_text else None
        call.usage += event.usage
        call.failed_tries.append((time.time_ns(), {**_spending(event.usage), "madcap.try.reason": reason}))

    def _end_call(self, key: str, status: str, usage: Usage, error: str | None = None) -> None:
        call, turn = self.calls.pop(key), self.state.turns[key]
        call.attributes |= _spending(call.usage + usage) | {
            "gen_ai.response.model": turn.reported_model and _without_folder(turn.reported_model),
            "madcap.call.status": status,
        }
        if self.with_text:
            call.attributes["gen_ai.input.messages"] = _messages((m.role, m.content) for m in turn.prompt)
            # What a broken call had sent may be thinking whose closing tag never came.
            if status == "done":
                call.attributes["gen_ai.output.messages"] = _reply(turn.text)
        self._end(call, error)

    def _end_run(self, run: _Notes, event: events.RunEnded) -> None:
        for key in list(self.calls):
            self._end_call(key, "stopped", Usage())
        decision = self.state.decision
        run.attributes["madcap.run.status"] = event.status
        run.attributes["madcap.run.label"] = decision.label.confidence if decision else None
        # A run that has its verdict must not fail for the sake of a statistic.
        with suppress(Exception):
            run.attributes |= {f"madcap.health.{name}": value for name, value in self.figures().items()}
        if self.with_text:
            run.attributes["gen_ai.input.messages"] = _messages([("user", self.state.started.question)])
            run.attributes["gen_ai.output.messages"] = _reply(decision.answer) if decision else None
        self._end(run, (event.error or "") if event.status == "failed" else None)
        self.run = None

    def _end(self, notes: _Notes, error: str | None) -> None:
        notes.ended = time.time_ns()
        if error is not None:
            notes.attributes["error.type"] = "_OTHER"
            # A provider's error may quote the prompt.
            notes.error = error if self.with_text else ""
        self.sender.send(notes)


def _without_folder(model: str) -> str:
    """The path of a GGUF file gives away the user's name."""
    return Path(model).name if Path(model).is_absolute() else model


def _spending(usage: Usage) -> _Attributes:
    return {
        "gen_ai.usage.input_tokens": usage.input_tokens,
        "gen_ai.usage.output_tokens": usage.output_tokens,
        "gen_ai.usage.cost": usage.cost if usage.calls else None,
    }


def _messages(said: Iterable[tuple[str, str]], **more: str) -> str:
    messages = [{"role": role, "parts": [{"type": "text", "content": text}], **more} for role, text in said]
    return json.dumps(messages, ensure_ascii=False)


def _reply(text: str) -> str:
    return _messages([("assistant", text)], finish_reason="stop")


class _Sender:
    def __init__(self, endpoint: str) -> None:
        self._endpoint = endpoint
        self._queue: SimpleQueue[_Notes | None] = SimpleQueue()
        # A daemon, so that a receiver that never answers cannot keep the process alive.
        self._thread = threading.Thread(target=self._work, name="tracing", daemon=True)
        self._down_from = math.inf
        self._over = False

    def start(self) -> None:
        if self._thread.ident is None and not self._over:
            self._thread.start()

    def send(self, notes: _Notes) -> None:
        if not self._over:
            self._queue.put(notes)

    def close(self) -> None:
        # The SDK's own flush ignores its timeout, so the waiting is bounded here.
        deadline = time.monotonic() + PATIENCE_SECONDS
        self._queue.put(None)
        while self._thread.is_alive() and not self._over:
            self._thread.join(_GLANCE_SECONDS)
            if time.monotonic() + _GLANCE_SECONDS >= min(deadline, self._down_from):
                break
        self._over = True

    def _work(self) -> None:
        # Anything that this thread or the SDK printed would land on top of the app.
        logger = logging.getLogger("opentelemetry")
        logger.handlers, logger.propagate = [logging.NullHandler()], False
        with suppress(Exception):
            provider = _provider(self._endpoint, self._watched_session())
            _trace(iter(self._queue.get, None), provider.get_tracer("madcap"))
            provider.shutdown()
        self._over = True

    def _watched_session(self) -> "Session":
        """The exporter reports a failure only after ten seconds of retries. Its session sees the first."""
        from requests import PreparedRequest, Response, Session

        sender = self

        class WatchedSession(Session):
            def send(self, request: PreparedRequest, **options: Any) -> Response:
                if sender._over:
                    raise RuntimeError("tracing is closed")
                sender._down_from = min(sender._down_from, time.monotonic() + PATIENCE_SECONDS)
                accepted = False
                try:
                    response = super().send(request, **options)
                    accepted = response.ok
                    return response
                finally:
                    sender._down_from = math.inf if accepted else time.monotonic()

        return WatchedSession()


def _provider(endpoint: str, session: "Session") -> "TracerProvider":
    from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
    from opentelemetry.sdk.resources import SERVICE_NAME, OTELResourceDetector, Resource
    from opentelemetry.sdk.trace import TracerProvider
    from opentelemetry.sdk.trace.export import BatchSpanProcessor

    resource = Resource.create({SERVICE_NAME: "madcap", **OTELResourceDetector().detect().attributes})
    provider = TracerProvider(resource=resource, shutdown_on_exit=False)
    provider.add_span_processor(BatchSpanProcessor(OTLPSpanExporter(endpoint, session=session)))
    return provider


def _trace(finished: Iterable[_Notes], tracer: "Tracer") -> None:
    from opentelemetry.trace import SpanKind, StatusCode, set_span_in_context

    # A call ends before its run, so a run's span is opened for its first call.
    open_spans: dict[_Notes, Span] = {}

    def opened(notes: _Notes) -> "Span":
        if notes not in open_spans:
            context = set_span_in_context(opened(notes.parent)) if notes.parent else None
            kind = SpanKind.CLIENT if notes.parent else SpanKind.INTERNAL
            open_spans[notes] = tracer.start_span(notes.name, context, kind, start_time=notes.began)
        return open_spans[notes]

    for notes in finished:
        span = opened(notes)
        span.set_attributes(_known(notes.attributes))
        for at, attributes in notes.failed_tries:
            span.add_event("madcap.try.failed", _known(attributes), at)
        if notes.error is not None:
            span.set_status(StatusCode.ERROR, notes.error)
        open_spans.pop(notes).end(notes.ended)


def _known(attributes: _Attributes) -> dict[str, str | float]:
    return {name: value for name, value in attributes.items() if value is not None}
