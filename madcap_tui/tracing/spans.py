"""Collects the names, times and attributes of a run's spans from its events."""

import json
import time
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from madcap_tui.core import events
from madcap_tui.core.domain import Usage
from madcap_tui.core.state import RunState

_CONVENTIONAL_PROVIDERS = {
    "azure": "azure.ai.openai",
    "bedrock": "aws.bedrock",
    "gemini": "gcp.gemini",
    "mistral": "mistral_ai",
    "xai": "x_ai",
}

ReadFigures = Callable[[], Mapping[str, float]]
Attributes = dict[str, str | float | None]


@dataclass(eq=False)
class SpanData:
    """One span as plain data. An attribute that is None is left out."""

    name: str
    attributes: Attributes
    parent: "SpanData | None" = None
    began: int = field(default_factory=time.time_ns)
    ended: int | None = None
    usage: Usage = field(default_factory=Usage)
    failed_tries: list[tuple[int, Attributes]] = field(default_factory=list)
    look_requests: list[int] = field(default_factory=list)
    """How many looks each reply asked for."""
    error: str | None = None


@dataclass
class SpanCollector:
    state: RunState
    figures: ReadFigures
    start_sending: Callable[[], None]
    send: Callable[[SpanData], None]
    with_text: bool
    run: SpanData | None = None
    calls: dict[str, SpanData] = field(default_factory=dict)

    def __call__(self, event: events.Event) -> None:
        match event:
            case events.Seated():
                self._begin_run()
            case events.TurnStarted() if self.run:
                self._begin_call(event.key)
            case events.TryFailed() if event.key in self.calls:
                self._note_failed_try(event)
            case events.LooksRequested() if call := self.calls.get(event.key):
                call.usage += event.usage
                call.look_requests.append(len(event.looks))
            case events.TurnFinished() if event.key in self.calls:
                self._end_call(event.key, "done", event.usage)
            case events.TurnFailed() if event.key in self.calls:
                self._end_call(event.key, "failed" if event.error else "stopped", event.usage, event.error)
            case events.RunEnded() if self.run:
                self._end_run(self.run, event)

    def _identity(self) -> Attributes:
        conversation = [*self.state.started.earlier, self.state.id]
        return {"madcap.run.id": self.state.id, "gen_ai.conversation.id": conversation[0]}

    def _begin_run(self) -> None:
        self.start_sending()
        mode = self.state.started.mode
        self.run = SpanData(f"madcap {mode}", {**self._identity(), "madcap.run.mode": mode})

    def _begin_call(self, key: str) -> None:
        turn = self.state.turns[key]
        provider, _, model = turn.seat.partition("/")
        model = _without_folder(model)
        attributes = self._identity() | {
            "gen_ai.operation.name": "chat",
            "gen_ai.provider.name": _CONVENTIONAL_PROVIDERS.get(provider, provider),
            "gen_ai.request.model": model,
            "madcap.call.key": key,
            "madcap.call.role": turn.role,
            "madcap.call.step": turn.step.value,
            "madcap.call.round": turn.round,
        }
        self.calls[key] = SpanData(f"chat {model}", attributes, parent=self.run)

    def _note_failed_try(self, event: events.TryFailed) -> None:
        call, reason = self.calls[event.key], event.reason if self.with_text else None
        call.usage += event.usage
        call.failed_tries.append(
            (time.time_ns(), {**_usage_attributes(event.usage), "madcap.try.reason": reason})
        )

    def _end_call(self, key: str, status: str, usage: Usage, error: str | None = None) -> None:
        call, turn = self.calls.pop(key), self.state.turns[key]
        call.attributes |= _usage_attributes(call.usage + usage) | {
            "gen_ai.response.model": turn.reported_model and _without_folder(turn.reported_model),
            "madcap.call.status": status,
            "madcap.call.look_requests": len(call.look_requests) or None,
            "madcap.call.looks": sum(call.look_requests) or None,
        }
        if self.with_text:
            call.attributes["gen_ai.input.messages"] = _messages((m.role, m.content) for m in turn.prompt)
            # What a broken call had sent may be thinking whose closing tag never came.
            if status == "done":
                call.attributes["gen_ai.output.messages"] = _reply(turn.text)
        self._end(call, error)

    def _end_run(self, run: SpanData, event: events.RunEnded) -> None:
        for key in list(self.calls):
            self._end_call(key, "stopped", Usage())
        decision = self.state.decision
        run.attributes["madcap.run.status"] = event.status
        if decision:
            # By name alone, since a cap's text may quote the run.
            caps = dict.fromkeys(link.name for link in decision.label.chain if link.lowers)
            run.attributes["madcap.run.label"] = decision.label.confidence
            run.attributes["madcap.run.caps"] = ",".join(caps) or None
        # A run that has its verdict must not fail for the sake of a statistic.
        with suppress(Exception):
            run.attributes |= {f"madcap.health.{name}": value for name, value in self.figures().items()}
        if self.with_text:
            run.attributes["gen_ai.input.messages"] = _messages([("user", self.state.started.question)])
            run.attributes["gen_ai.output.messages"] = _reply(decision.answer) if decision else None
        self._end(run, (event.error or "") if event.status == "failed" else None)
        self.run = None

    def _end(self, data: SpanData, error: str | None) -> None:
        data.ended = time.time_ns()
        if error is not None:
            data.attributes["error.type"] = "_OTHER"
            # A provider's error may quote the prompt.
            data.error = error if self.with_text else ""
        self.send(data)


def _without_folder(model: str) -> str:
    """Strip the folder from a model's path, which would give away the user's name."""
    return Path(model).name if Path(model).is_absolute() else model


def _usage_attributes(usage: Usage) -> Attributes:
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
