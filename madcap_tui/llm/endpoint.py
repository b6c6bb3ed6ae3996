"""One model at one provider: its settings, its listing, and what calls to it have shown."""

import re
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from madcap_tui.core.choices import EFFORTS, Effort
from madcap_tui.core.settings import Price
from madcap_tui.llm.call import Request
from madcap_tui.llm.providers import Provider
from madcap_tui.llm.quirks import Quirks
from madcap_tui.llm.wire.format import Listed

if TYPE_CHECKING:
    from madcap_tui.llm.backends import Backend

_MIN_CAP = 512
_LONG_THINKING_CAP = 65_536
_CHAT_TEMPLATE_TOKENS = 300
# It counts 33 times as many for an image as gpt-4o does: 2,833, and 5,667 for each of eight tiles.
_GPT_4O_MINI_IMAGE_TOKENS = 48_169
# Their chat templates open the thinking tag in the prompt, so the reply has only the closing one.
_OPENS_NO_TAG = re.compile(
    r"(?i)\br1\b|qwq|think|reason|qwen3\.\d|glm|minimax|nemotron|exaone|deepseek-v[3-9]|kimi"
)
_OTHER_THINKERS = re.compile("(?i)qwen3|gpt-oss|gemma-?4|magistral|smollm3|seed-oss")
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
    on_plan: bool = False
    """It is free because a subscription has paid for it."""
    added_tokens: int = 0
    """The most that the backend adds to a prompt."""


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
    has_thought: bool = False
    needs: dict[Effort | None, int] = field(default_factory=dict)
    """The most output that it has needed, at each effort."""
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
        """The cap to ask for, if the budget allows it."""
        learnt, tokens = self.quirks.caps, request.tokens
        caps = [max(self._wanted_cap(request), learnt.lowest), learnt.highest, self.listing.output_tokens]
        if context := self.hosting.context_tokens:
            # Some servers refuse a cap that the context could not hold, and `tokens` is only an estimate.
            surely_free = context - tokens * 5 // 4 - _CHAT_TEMPLATE_TOKENS
            caps.append(max(surely_free, min(context - tokens, 2 * self.provider.max_tokens), _MIN_CAP))
        if learnt.context:
            caps.append(max(learnt.context - tokens, _MIN_CAP))
        return min(filter(None, caps))

    def _wanted_cap(self, request: Request) -> int:
        usual, to_think, effort = self.provider.max_tokens, self.provider.thinking_cap, self.effort(request)
        needed = self.needs.get(effort, 0)
        if to_think is None or not self._may_think(effort):
            return usual * (2 if request.more_room or needed > usual else 1)
        first = usual if request.often_stopped or (effort and request.clerical) else to_think
        thinks_long = request.more_room or needed > first or effort in ("xhigh", "max")
        return _LONG_THINKING_CAP if thinks_long else first

    def _may_think(self, effort: Effort | None) -> bool:
        if self.has_thought:
            return True
        if self.listing.thinks is not None:
            return self.listing.thinks
        # On the user's own machine, only the cap ends the loop of a small model.
        named = _OPENS_NO_TAG.search(self.model) or _OTHER_THINKERS.search(self.model)
        return bool(named) or effort not in (None, "none") or not self.hosting.free

    def effort(self, request: Request) -> Effort | None:
        """The effort to ask for: the lowest for a clerical step, and else the nearest to the one set."""
        wanted, levels = request.effort or self.provider.effort, self.listing.efforts
        if levels is None:
            levels = self.provider.efforts or (EFFORTS if wanted else ())
        taken = [level for level in levels if level not in self.quirks.refused_efforts]
        if request.clerical:
            return taken[0] if taken and _rank(taken[0]) <= _rank("low") else None
        if wanted is None:
            return None
        # Thinking is never switched off unasked. Of two levels as near, the higher is taken.
        allowed = (level for level in reversed(taken) if level != "none" or wanted == "none")
        return min(allowed, key=lambda level: abs(_rank(level) - _rank(wanted)), default=None)

    def note_need(self, effort: Effort | None, tokens: int) -> None:
        self.needs[effort] = max(self.needs.get(effort, 0), tokens)

    def most_input_tokens(self, request: Request) -> int:
        dear_images = len(request.images) if "gpt-4o-mini" in self.model else 0
        return request.most_tokens + dear_images * _GPT_4O_MINI_IMAGE_TOKENS

    def tokens_needed(self, request: Request) -> int:
        """The least cap with which this call is likely to finish."""
        return max(self.needs.get(self.effort(request), 0) * 5 // 4, self.quirks.caps.lowest)

    @property
    def listing(self) -> Listed:
        """`listed`, or an entry that tells nothing."""
        return self.listed or Listed(self.model)

    @property
    def hosted_model(self) -> str | None:
        """The maker's name for the model, if only its maker can run it."""
        named = _HOSTED_ONLY.search(self.model.lower())
        return named[1] if named else None


def _rank(effort: Effort) -> int:
    return EFFORTS.index(effort)
