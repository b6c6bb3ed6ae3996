"""What every wire format is given, and what it must report."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from madcap_tui.core.domain import Message
from madcap_tui.core.text import encodable
from madcap_tui.llm.call import Text, Thinking
from madcap_tui.llm.providers import Provider
from madcap_tui.llm.wire.fields import Json


@dataclass(frozen=True)
class Call:
    provider: Provider
    model: str
    messages: Sequence[Message]
    schema: Json | None
    max_tokens: int

    def turns(self) -> list[Json]:
        """The messages, marked for the cache if the model needs that."""
        turns: list[Json] = [
            {"role": each.role, "content": encodable(each.content)} for each in self.messages
        ]
        prefix = self.provider.cache_marked_prefix
        if prefix is not None and self.model.startswith(prefix):
            # Writing to the cache costs extra, so mark only what will be sent again:
            # the instructions, and a conversation that is growing.
            marked = [turn for turn in turns if turn["role"] == "system"][-1:]
            if any(turn["role"] == "assistant" for turn in turns):
                marked.append(turns[-1])
            for turn in marked:
                turn["content"] = [
                    {"type": "text", "text": turn["content"], "cache_control": {"type": "ephemeral"}}
                ]
        return turns


@dataclass
class StreamStats:
    """What a stream has said so far, other than its text."""

    model: str | None = None
    finish_reason: str | None = None
    refusal: str = ""
    ended: bool = False
    """Its last frame has come."""
    input_tokens: int = 0
    """Cached ones included."""
    cache_read_tokens: int = 0
    cache_write_tokens: int = 0
    output_tokens: int = 0
    cost: float | None = None


@dataclass(frozen=True)
class Listed:
    """One entry of a provider's list of models."""

    model: str
    chats: bool = True
    remote: bool = False
    own_weights: bool | None = None
    """Whether the server runs the model itself or passes calls on, where its listing tells."""
    context_tokens: int | None = None
    size_bytes: int | None = None
    released: float | None = None
    input_price: float | None = None
    output_price: float | None = None


class WireFormat(Protocol):
    CHAT_PATH: str
    MODELS_PATH: str
    MODELS_FIELD: str
    HEADERS: dict[str, str]

    def body(self, call: Call) -> Json: ...

    def read(self, frame: Json, tally: StreamStats) -> Iterator[Text | Thinking]: ...

    def listed(self, entry: Any) -> Listed: ...


def deltas(thinking: str | None, text: str | None) -> Iterator[Text | Thinking]:
    if thinking:
        yield Thinking(thinking)
    if text:
        yield Text(text)
