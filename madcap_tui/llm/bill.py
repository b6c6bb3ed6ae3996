"""What one try may be billed for, however it ended."""

from dataclasses import dataclass, field, replace

from madcap_tui.core.domain import Usage
from madcap_tui.core.text import estimate_tokens
from madcap_tui.llm.call import Request
from madcap_tui.llm.endpoint import Endpoint
from madcap_tui.llm.failures import RejectedError, UnreachableError
from madcap_tui.llm.prices import most_cost, note_markup, priced_usage
from madcap_tui.llm.tokens import most_tokens
from madcap_tui.llm.wire.format import StreamStats

_OVERLOADED = (503, 529)


@dataclass
class Bill:
    seat: Endpoint
    request: Request
    cap: int
    tally: StreamStats = field(default_factory=StreamStats)
    most_written: int = 0
    """In tokens, of the text and thinking that have arrived."""
    _written: list[str] = field(default_factory=list)
    _sent: bool = False

    def note_sent(self) -> None:
        self._sent = True

    def note_written(self, text: str) -> None:
        self._written.append(text)
        self.most_written += most_tokens(text)

    def note_failure(self, error: Exception) -> None:
        if self._written or self.tally.input_tokens:
            return
        status = error.status if isinstance(error, RejectedError) else None
        if isinstance(error, UnreachableError) or (status and status < 500):
            self._sent = False
        elif status in _OVERLOADED:
            self.cap = 0

    def usage(self) -> Usage:
        """What the server did not count is shown by estimate, and counts in the budget at its most."""
        if not self._sent:
            return Usage()
        seat, told = self.seat, self.tally
        ended = bool(told.finish_reason or told.ended)
        # Anthropic opens a stream with a count of one token.
        counted = ended and (told.output_tokens > 1 or (told.input_tokens > 0 and len(self._written) < 2))
        written = estimate_tokens("".join(self._written)) if self._written else 0
        likely = replace(
            told,
            input_tokens=told.input_tokens or self.request.tokens,
            output_tokens=told.output_tokens if counted else max(told.output_tokens, written),
        )
        usage = priced_usage(seat, likely)
        if counted and told.input_tokens:
            note_markup(seat, likely, usage)
            return usage
        unseen = 0 if ended and not seat.may_hide_thinking else self.cap
        output = likely.output_tokens if counted else max(likely.output_tokens, self.most_written, unseen)
        most = most_cost(seat, told.input_tokens or self.request.most_tokens, output)
        return usage + Usage(presumed_cost=max(0, most - usage.against_budget))
