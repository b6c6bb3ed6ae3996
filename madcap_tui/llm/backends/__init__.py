"""Backends: the ways in which a model is called. Each implements `Backend`."""

# A backend leaves alone the steps that it does not need.
# ruff: noqa: B027

from abc import ABC, abstractmethod

from madcap_tui.llm.attempt import Attempt, Deltas
from madcap_tui.llm.call import ModelError, OnProgress
from madcap_tui.llm.endpoint import Endpoint, Hosting
from madcap_tui.llm.providers import Provider
from madcap_tui.llm.wire.format import Listed


class Backend(ABC):
    @abstractmethod
    def hosting(self, endpoint: Endpoint) -> Hosting:
        """Say whether the model is remote and whether it is free, with no I/O."""

    @abstractmethod
    def send(self, attempt: Attempt) -> Deltas:
        """Stream a reply. Call the attempt's `note_sent`, and fill in its `stats`, `outcome` among them."""

    def address(self, provider: Provider) -> str:
        """Where the provider is, to show to the user."""
        return provider.address

    def notice(self, provider: Provider) -> str | None:
        """What the user must be told before text goes there. Such a provider is seated only by name."""
        return None

    def sees(self, endpoint: Endpoint) -> bool | None:
        """Whether the model can be shown an image. None if that is not known."""
        return False

    async def locate(self, provider: Provider) -> Provider:
        """The provider at the address where it is now, if it has several."""
        return provider

    async def list_models(self, provider: Provider) -> list[Listed]:
        name = provider.name
        raise ModelError(f"{name} does not list its models. Name one, as {name}/DEPLOYMENT.")

    async def look_up(self, endpoints: list[Endpoint]) -> None:
        """Check that these models of one provider exist, and fill in `listed`, before any text is sent."""

    def needs_fetching(self, model: str) -> bool:
        return False

    async def start(self, endpoint: Endpoint, report: OnProgress) -> None:
        """Download and start what the model needs. Called before every try, outside its deadlines."""

    async def preload(self, endpoint: Endpoint) -> None:
        """Load the model into memory ahead of its first call."""

    async def loaded_models(self, provider: Provider) -> set[str]:
        """The models that the server has in memory now, if it swaps them."""
        return set()

    async def embed(self, attempt: Attempt) -> list[list[float]]:
        raise ModelError(f"{attempt.endpoint.name} sent no embeddings. Check that it is an embedding model.")

    async def aclose(self) -> None: ...
