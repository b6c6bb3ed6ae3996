"""One model at one provider: its settings, its listing, and what calls to it have shown."""

import re
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from madcap_tui.core.settings import Price
from madcap_tui.llm.call import Request
from madcap_tui.llm.providers import Provider
from madcap_tui.llm.quirks import Quirks
from madcap_tui.llm.wire.format import Listed

if TYPE_CHECKING:
    from madcap_tui.llm.backends import Backend

_SMALLEST_CAP = 512
# Their chat templates open the thinking tag in the prompt, so the reply has only the closing one.
_OPENS_NO_TAG = re.compile(
    r"(?i)\br1\b|qwq|think|reason|qwen3\.\d|glm|minimax|nemotron|exaone|deepseek-v[3-9]|kimi"
)
# The rest of these lineages mark their thinking, or have none.
_MARKS_THINKING = re.compile("(?i)gpt|claude|gem(ini|ma)|grok|llama|mistral|qwen|granite|smollm")
# Models whose weights only their makers have, as a gateway names them: `us.anthropic.claude-…-v1:0`.
_HOSTED_ONLY = re.compile(
    r"(?:^|[/.])((?:claude-|(?:chat)?gpt-(?:3\.5|[4-9])|o[1-9]\b|gemini-|grok-[3-9])[^/]*?)(?:-v\d+:\d+|@.*)?$"
)


@dataclass(frozen=True, kw_only=True)
class Hosting:
    """Where a model runs, according to its backend."""

    remote: bool
    """Text sent to it leaves this machine, and so needs the user's consent."""
    free: bool
    """Its calls count tokens, and cost no dollars."""
    context_tokens: int | None
    relayed_to: str | None = None
    """The provider that really runs it, and whose limit on concurrent calls applies."""
    swapped_weights: str | None = None
    """Its name at a server that unloads one model to make room for another."""


@dataclass
class Endpoint:
    name: str
    backend: "Backend"
    provider: Provider
    model: str
    own_price: Price | None
    """From the user's `[prices]`."""
    listed: Listed | None = None
    """None until the provider has been asked."""
    quirks: Quirks = field(default_factory=Quirks)
    thought_unmarked: bool | None = None
    """Whether it has closed a thinking tag that it never opened. None until it has shown either way."""
    markup: float = 1.0
    """The highest ratio so far of a call's real cost to its expected cost."""

    @property
    def may_think_unmarked(self) -> bool:
        if self.thought_unmarked or _OPENS_NO_TAG.search(self.model):
            return True
        return self.thought_unmarked is None and not _MARKS_THINKING.search(self.model)

    @property
    def hosting(self) -> Hosting:
        return self.backend.hosting(self)

    def output_cap(self, request: Request) -> int:
        caps = [self.provider.max_tokens * (2 if request.more_room else 1), self.quirks.highest_cap]
        if context := self.hosting.context_tokens:
            # Some servers refuse a cap that the context could not hold.
            caps.append(max(context - request.tokens, _SMALLEST_CAP))
        return min(filter(None, caps))

    @property
    def hosted_model(self) -> str | None:
        """The maker's name for the model, if only its maker can run it."""
        named = _HOSTED_ONLY.search(self.model.lower())
        return named[1] if named else None
