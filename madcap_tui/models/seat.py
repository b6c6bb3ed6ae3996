"""All that is known of one model at one provider."""

from dataclasses import dataclass, field

from madcap_tui.models.lessons import Lessons
from madcap_tui.models.providers import Provider
from madcap_tui.models.wire import ollama
from madcap_tui.models.wire.format import Listed
from madcap_tui.settings import Price


@dataclass
class Seat:
    name: str
    provider: Provider
    model: str
    own_price: Price | None
    """From the user's `[prices]`."""
    listed: Listed | None = None
    """None until the provider has been asked."""
    lessons: Lessons = field(default_factory=Lessons)
    thought_unmarked: bool = False
    """It has been seen to close a thinking tag that it never opened."""

    @property
    def in_ollama_cloud(self) -> bool:
        return ollama.in_cloud(self.provider, self.model) or (self.listed is not None and self.listed.remote)

    @property
    def remote(self) -> bool:
        return self.provider.remote or self.in_ollama_cloud

    @property
    def free(self) -> bool:
        return self.provider.self_hosted and not self.remote

    @property
    def context_tokens(self) -> int | None:
        listed = self.listed.context_tokens if self.listed else None
        if self.provider.api == "ollama":
            # Ollama gives what it is asked for, up to what the model was trained on.
            return min(filter(None, (ollama.context_asked(self.provider, self.model), listed)), default=None)
        return self.provider.context_tokens or listed
