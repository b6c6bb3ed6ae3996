"""The interface of a wire format: what it is given, and what it reports."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal

from madcap_tui.core.choices import Effort
from madcap_tui.core.domain import Image, Message
from madcap_tui.core.settings import Price
from madcap_tui.core.text import encodable
from madcap_tui.llm.call import Text, Thinking
from madcap_tui.llm.wire.fields import Json

if TYPE_CHECKING:
    from madcap_tui.llm.providers import Provider

LENGTH_BOUNDS = frozenset({"minLength", "maxLength"})
ALL_BOUNDS = LENGTH_BOUNDS | {"minItems", "maxItems"}
_MAX_REFUSAL_LENGTH = 2000
Outcome = Literal["complete", "cut_off", "refused"]


@dataclass(frozen=True)
class Call:
    provider: "Provider"
    model: str
    messages: Sequence[Message]
    schema: Json | None
    max_tokens: int
    effort: Effort | None = None
    recurs: bool = False
    lasting: str = ""
    listed: "Listed | None" = None
    images: Sequence[Image] = ()

    def turns(self, with_images: Callable[[Json, list[Image]], Json]) -> list[Json]:
        """The messages, marked for the cache if the model needs that, and with the images that they name."""
        turns: list[Json] = [
            {"role": each.role, "content": encodable(each.content)} for each in self.messages
        ]
        if self.provider.needs_cache_marks(self.model):
            # Writing to the cache costs extra, so mark only what will be sent again:
            # the instructions, and a conversation that is growing or may grow.
            marked = [turn for turn in turns if turn["role"] == "system"][-1:]
            if self.recurs or any(turn["role"] == "assistant" for turn in turns):
                marked.append(turns[-1])
            for turn in marked:
                turn["content"] = _marked(turn["content"], self.lasting if turn is turns[-1] else "")
        unplaced = list(self.images)
        for at, each in enumerate(self.messages):
            if each.role == "user" and (here := [image for image in unplaced if image.mark in each.content]):
                turns[at] = with_images(turns[at], here)
                unplaced = [image for image in unplaced if image not in here]
        return turns


def _marked(text: str, lasting: str) -> list[Json]:
    """Blocks of text, marked for the cache where `lasting` ends, or else at the end."""
    before, found, rest = text.partition(encodable(lasting)) if lasting else (text, "", "")
    cached = {"type": "text", "text": before + found, "cache_control": {"type": "ephemeral"}}
    return [cached, {"type": "text", "text": rest}] if rest.strip() else [cached]


@dataclass
class StreamStats:
    """What a stream has reported so far, other than its text."""

    model: str | None = None
    finish_reason: str | None = None
    """In the provider's own words."""
    outcome: Outcome | None = None
    """What that reason means. None is a failure, so that part of a reply is never taken for all of it."""
    refusal: str = ""
    ended: bool = False
    """Its last frame has come."""
    streamed_text: bool = False
    in_commentary: bool = False
    """The message under way is a preamble, and not the reply."""
    input_tokens: int = 0
    """Cached ones included."""
    cache_read_tokens: int = 0
    cache_write_tokens: int = 0
    output_tokens: int = 0
    cost: float | None = None

    def add_refusal(self, text: str | None) -> None:
        self.refusal = (self.refusal + (text or ""))[:_MAX_REFUSAL_LENGTH]

    @property
    def finished(self) -> bool:
        return bool(self.finish_reason) or self.ended


@dataclass(frozen=True)
class Listed:
    """One entry of a provider's list of models."""

    model: str
    chats: bool = True
    remote: bool = False
    own_weights: bool | None = None
    """Whether the server runs the model itself or passes calls on, where its listing tells."""
    context_tokens: int | None = None
    output_tokens: int | None = None
    """The highest cap that it takes."""
    thinks: bool | None = None
    sees: bool | None = None
    efforts: tuple[Effort, ...] | None = None
    """Lowest first, and empty if it takes none. None if the listing does not tell."""
    summarises_thinking: bool | None = None
    size_bytes: int | None = None
    parameters: int | None = None
    released: float | None = None
    price: Price | None = None
    alias_of: str | None = None


@dataclass(frozen=True, kw_only=True)
class WireFormat:
    chat_path: str
    body: Callable[[Call], Json]
    read: Callable[[Json, StreamStats], Iterator[Text | Thinking]]
    """Return the text and thinking in one frame, and record the rest of it in the stats."""
    outcome: Callable[[str], Outcome | None]
    """Map a finish reason, given in lower case."""
    models_path: str
    models_field: str = "data"
    listed: Callable[[Any], Listed]
    whole_endings: tuple[str, ...]
    """An address that ends in one of these is the whole address of a call."""
    redundant_endings: tuple[str, ...] = ()
    """Paths that people paste after a server's address, and that the format adds again."""
    usual_ending: str = ""
    thinks_in_silence: bool = False
    """Its models may think for minutes between one summary and the next."""
    may_hide_cut_off: bool = False
    """Some of its servers call a reply complete though it ended at the cap."""
    headers: Mapping[str, str] = field(default_factory=dict)
    provider_defaults: Mapping[str, Any] = field(default_factory=dict)
    """Fields of `Provider`, for any provider that speaks this format."""


def blocks(content: str | list[Json], text_type: str = "text") -> list[Json]:
    return [{"type": text_type, "text": content}] if isinstance(content, str) else content


def images_first(
    block: Callable[[Image], Json], text_type: str = "text"
) -> Callable[[Json, list[Image]], Json]:
    """For a format with typed content: put each image, under its mark, before the message's text."""

    def with_images(turn: Json, images: list[Image]) -> Json:
        shown = [part for image in images for part in (*blocks(image.mark, text_type), block(image))]
        return turn | {"content": [*shown, *blocks(turn["content"], text_type)]}

    return with_images


def deltas(thinking: str | None, text: str | None) -> Iterator[Text | Thinking]:
    if thinking:
        yield Thinking(thinking)
    if text:
        yield Text(text)
