"""The well-known providers. Every way in which they differ is a column of this table."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal
from urllib.parse import urlsplit

from madcap_tui.core.choices import EFFORTS, Effort
from madcap_tui.core.settings import Api
from madcap_tui.llm.addresses import azure_url, host_of, is_loopback, ollama_url
from madcap_tui.llm.wire import FORMATS
from madcap_tui.llm.wire.format import ALL_BOUNDS, WireFormat

BUILTIN = "local"
OLLAMA_CLOUD = "ollama-cloud"


@dataclass(frozen=True)
class Provider:
    name: str = ""
    backend: str = "http"
    api: Api = "openai"
    base_url: str = ""
    address_env: tuple[str, Callable[[str], str]] | None = None
    """A variable that holds the address, and how to read it."""
    key_envs: tuple[str, ...] = ()
    key: str = field(default="", repr=False)
    key_header: str = "authorization"
    gateway_url: str = ""
    """Where a coding agent's program sends its requests, if not to its maker."""

    concurrency: int = 8
    max_tokens: int = 4096
    thinking_cap: int | None = 32_768
    """The output cap of a model that may think. With None, `max_tokens` is that too."""
    context_tokens: int | None = None
    first_token_seconds: float = 600
    stall_seconds: float = 120

    effort: Effort | None = None
    """The user's, for the steps that reason."""
    efforts: tuple[Effort, ...] = ()
    """The levels that its models may take, lowest first. With none known, no effort is sent unasked."""
    effort_field: Literal["reasoning_effort", "reasoning", "thinking"] = "reasoning_effort"
    """`thinking` only switches it off, and the other levels go in `reasoning_effort`."""

    cap_field: str = "max_tokens"
    takes_schema: bool = True
    """If not, it is only asked for some JSON object."""
    refused_bounds: frozenset[str] = frozenset()
    plain_types: bool = False
    """A schema may have no enum of numbers, and no list of types."""
    asks_for_usage: bool = True
    """If not, it counts tokens unasked."""
    cache_marked_prefix: str | None = None
    """Models whose names start with this cache a prompt only where it is marked."""
    extra_body: Mapping[str, Any] = field(default_factory=dict)

    listing: Literal["complete", "partial", "none"] = "complete"
    """A partial listing leaves out aliases, so it cannot prove a name wrong."""
    listed_prefix: str = ""
    """What its listing puts before each name."""
    price_id: str | None = None
    """Its name in genai-prices: empty if that is its own name, and None if it is not there."""
    self_hosted: bool | None = None
    """True is free, wherever it runs. False is remote, even behind a gateway on this machine."""
    declared_self_hosted: bool = False
    """The user said so, whatever its models are called."""
    network_fault: str | None = None
    """The message for any network error, if the user cannot mend its address. It quotes `{detail}`."""
    sign_in_advice: str | None = None
    """What to do when a server on this machine wants a key, and none is set."""

    @property
    def remote(self) -> bool:
        """Only a loopback address is local, and a missing one is not."""
        return self.self_hosted is False or not is_loopback(self.base_url)

    def sends_to_ollama_cloud(self, model: str) -> bool:
        """Whether the model runs on Ollama's servers, as it may through a local Ollama in any format."""
        hosted = self.name == OLLAMA_CLOUD or host_of(self.base_url) == "ollama.com"
        return hosted or model.lower().endswith((":cloud", "-cloud"))

    def needs_cache_marks(self, model: str) -> bool:
        return self.cache_marked_prefix is not None and model.startswith(self.cache_marked_prefix)

    @property
    def wire(self) -> WireFormat:
        return FORMATS[self.api]

    @property
    def address(self) -> str:
        """The URL to show, without any login."""
        parts = urlsplit(self.base_url)
        return parts._replace(netloc=parts.netloc.rpartition("@")[2]).geturl()


PLAIN = {api: Provider(api=api, **wire.provider_defaults) for api, wire in FORMATS.items()}


def _hosted(base_url: str, *key_envs: str, api: Api = "openai", **differences: Any) -> Provider:
    usual = replace(PLAIN[api], max_tokens=8192, listing="partial", refused_bounds=ALL_BOUNDS, price_id="")
    return replace(usual, base_url=base_url, key_envs=key_envs, self_hosted=False, **differences)


_TO_HIGH: tuple[Effort, ...] = ("none", "low", "medium", "high")
_SWITCHED: dict[str, Any] = {"efforts": ("none", "low", "high", "max"), "effort_field": "thinking"}

WELL_KNOWN: dict[str, Provider] = {
    "ollama": replace(
        PLAIN["ollama"], base_url="http://127.0.0.1:11434", address_env=("OLLAMA_HOST", ollama_url)
    ),
    "llamacpp": Provider(
        base_url="http://127.0.0.1:9931/v1", concurrency=4, self_hosted=True, efforts=_TO_HIGH
    ),
    "vllm": Provider(base_url="http://127.0.0.1:8000/v1", self_hosted=True, efforts=_TO_HIGH),
    "lmstudio": Provider(base_url="http://127.0.0.1:1234/v1", concurrency=2, self_hosted=True),
    "openai": _hosted(
        "https://api.openai.com/v1",
        "OPENAI_API_KEY",
        address_env=("OPENAI_BASE_URL", str),
        cap_field="max_completion_tokens",
        efforts=EFFORTS,
        refused_bounds=frozenset({"minLength"}),
        extra_body={"store": False},
        listing="complete",
    ),
    "azure": _hosted(
        "",
        "AZURE_OPENAI_API_KEY",
        address_env=("AZURE_OPENAI_ENDPOINT", azure_url),
        key_header="api-key",
        cap_field="max_completion_tokens",
        efforts=EFFORTS,
        listing="none",
    ),
    "anthropic": _hosted(
        "https://api.anthropic.com",
        "ANTHROPIC_API_KEY",
        api="anthropic",
        address_env=("ANTHROPIC_BASE_URL", str),
        key_header="authorization",
        efforts=("low", "medium", "high", "xhigh", "max"),
    ),
    "gemini": _hosted(
        "https://generativelanguage.googleapis.com/v1beta/openai",
        "GEMINI_API_KEY",
        plain_types=True,
        efforts=("minimal", "low", "medium", "high"),
        listed_prefix="models/",
        price_id="google",
    ),
    "openrouter": _hosted(
        "https://openrouter.ai/api/v1",
        "OPENROUTER_API_KEY",
        plain_types=True,
        efforts=EFFORTS,
        effort_field="reasoning",
        cache_marked_prefix="anthropic/",
    ),
    # Groq counts the output cap against its allowance of tokens a minute.
    "groq": _hosted(
        "https://api.groq.com/openai/v1",
        "GROQ_API_KEY",
        max_tokens=4096,
        thinking_cap=4096,
        efforts=_TO_HIGH,
        asks_for_usage=False,
        listing="complete",
    ),
    "deepseek": _hosted("https://api.deepseek.com", "DEEPSEEK_API_KEY", takes_schema=False, **_SWITCHED),
    "mistral": _hosted(
        "https://api.mistral.ai/v1", "MISTRAL_API_KEY", asks_for_usage=False, efforts=("none", "high")
    ),
    "xai": _hosted("https://api.x.ai/v1", "XAI_API_KEY", price_id="x-ai", efforts=_TO_HIGH),
    "zai": _hosted("https://api.z.ai/api/paas/v4", "ZAI_API_KEY", takes_schema=False, **_SWITCHED),
    "moonshot": _hosted(
        "https://api.moonshot.ai/v1",
        "MOONSHOTAI_API_KEY",
        "MOONSHOT_API_KEY",
        takes_schema=False,
        price_id="moonshotai",
        **_SWITCHED,
    ),
    OLLAMA_CLOUD: _hosted("https://ollama.com", "OLLAMA_API_KEY", api="ollama", concurrency=3, price_id=None),
}
