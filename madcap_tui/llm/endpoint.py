"""All that is known of one model at one provider."""

import re
from dataclasses import dataclass, field

from madcap_tui.core.settings import Price
from madcap_tui.llm.call import Request
from madcap_tui.llm.providers import Provider
from madcap_tui.llm.quirks import Quirks
from madcap_tui.llm.wire import ollama
from madcap_tui.llm.wire.format import Listed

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


@dataclass
class Endpoint:
    name: str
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
    """The most that a call has cost, against what its price foretold."""

    @property
    def may_think_unmarked(self) -> bool:
        if self.thought_unmarked or _OPENS_NO_TAG.search(self.model):
            return True
        return self.thought_unmarked is None and not _MARKS_THINKING.search(self.model)

    @property
    def swapped_weights(self) -> str | None:
        """Ollama unloads one model to make room for another, so calls that overlap would reload both."""
        swapped = self.provider.api == "ollama" and not self.in_ollama_cloud
        return self.listed.model if swapped and self.listed and self.listed.size_bytes else None

    def output_cap(self, request: Request) -> int:
        caps = [self.provider.max_tokens * (2 if request.more_room else 1), self.quirks.highest_cap]
        if context := self.context_tokens:
            # Some servers refuse a cap that the context could not hold.
            caps.append(max(context - request.tokens, _SMALLEST_CAP))
        return min(filter(None, caps))

    @property
    def in_ollama_cloud(self) -> bool:
        return ollama.in_cloud(self.provider, self.model) or (self.listed is not None and self.listed.remote)

    @property
    def remote(self) -> bool:
        return self.provider.remote or self.in_ollama_cloud or self._behind_a_gateway

    @property
    def free(self) -> bool:
        if self.provider.self_hosted is None:
            return bool(self._own_weights) and not self.remote
        return self.provider.self_hosted and not (self.in_ollama_cloud or self._behind_a_gateway)

    @property
    def hosted_model(self) -> str | None:
        """Its maker's name for it, if nobody else can run it."""
        named = _HOSTED_ONLY.search(self.model.lower())
        return named[1] if named else None

    @property
    def may_hide_thinking(self) -> bool:
        """Whether it may bill for more than it sent. An open model on this machine shows all it writes."""
        return self.remote or self.own_price is not None

    @property
    def _behind_a_gateway(self) -> bool:
        """A gateway may listen on the port of a well-known local server."""
        if self.provider.declared_self_hosted or self.provider.builtin or self.provider.api == "ollama":
            return False
        return self.hosted_model is not None if self._own_weights is None else not self._own_weights

    @property
    def _own_weights(self) -> bool | None:
        return self.listed.own_weights if self.listed else None

    @property
    def context_tokens(self) -> int | None:
        listed = self.listed.context_tokens if self.listed else None
        if self.provider.api == "ollama":
            # Ollama gives what it is asked for, up to what the model was trained on.
            return min(filter(None, (ollama.context_asked(self.provider, self.model), listed)), default=None)
        return self.provider.context_tokens or listed
