"""The well-known providers. Every way in which they differ is a column of this table."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal
from urllib.parse import urlsplit

from madcap_tui.core.choices import EFFORTS, Effort
from madcap_tui.core.settings import Api
from madcap_tui.llm.addresses import (
    azure_url,
    bedrock_url,
    bedrock_url_in,
    host_of,
    is_loopback,
    ollama_url,
    origin_of,
    with_v1,
)
from madcap_tui.llm.wire import FORMATS
from madcap_tui.llm.wire.format import ALL_BOUNDS, WireFormat

BUILTIN = "local"
OLLAMA_CLOUD = "ollama-cloud"


@dataclass(frozen=True)
class Route:
    """How a provider serves some of its models, unlike the rest."""

    models: str
    """A pattern that is searched for in the model's name."""
    path: str | None
    """What follows the server's origin in their address, if that differs."""
    differences: Mapping[str, Any] = field(default_factory=dict)
    """Fields of `Provider`."""


@dataclass(frozen=True)
class Provider:
    name: str = ""
    backend: str = "http"
    api: Api = "openai"
    base_url: str = ""
    chat_path: str = ""
    """What followed `base_url` in a whole address that the user gave."""
    query: str = field(default="", repr=False)
    fallback_url: str = ""
    address_envs: Mapping[str, Callable[[str], str]] = field(default_factory=dict)
    """The variables that may hold the address, and how to read each. The first that is set wins."""
    own_hosts: str = ""
    """A pattern for its hosts, if it has one in each region."""
    routes: tuple[Route, ...] = ()
    listed_by: "Provider | None" = None
    """The provider as it was before a route was taken."""

    key_envs: tuple[str, ...] = ()
    bearer_envs: tuple[str, ...] = ()
    """Those of `key_envs` that hold a bearer token, whatever `key_header` is."""
    key: str = field(default="", repr=False)
    key_header: str = "authorization"
    header_envs: Mapping[str, str] = field(default_factory=dict)
    """The variable that may hold each header's value."""
    header_lines_env: str = ""
    """A variable that may hold more headers, as `Name: value` on each line."""
    headers: Mapping[str, str] = field(default_factory=dict, repr=False)
    secrets: tuple[str, ...] = field(default=(), repr=False)
    """What its headers and its address hold that must be hidden as the key is."""
    gateway_url: str = ""
    """Where a coding agent's program sends its requests, if not to its maker."""

    concurrency: int = 8
    max_tokens: int = 4096
    thinking_cap: int | None = 32_768
    """The output cap of a model that may think. With None, `max_tokens` is that too."""
    context_tokens: int | None = None
    vision: bool | tuple[str, ...] | None = None
    """The user's word on whether its models can see images, or on which can."""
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

    listing: Literal["complete", "partial", "unknown", "none"] = "complete"
    """A partial listing leaves out aliases, so it cannot prove a name wrong. A gateway's may be either."""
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

    def routed(self, model: str) -> "Provider":
        """The provider, with the format and address at which it serves this model."""
        for route in self.routes:
            if re.search(route.models, model):
                url = self.base_url if route.path is None else origin_of(self.base_url) + route.path
                return replace(self, base_url=url, chat_path="", listed_by=self, **route.differences)
        return self

    def through_responses(self) -> "Provider":
        """A provider of OpenAI's older format, as it is called in the newer one."""
        return replace(self, api="responses", chat_path="", cache_marked_prefix=None)

    @property
    def wire(self) -> WireFormat:
        return FORMATS[self.api]

    @property
    def call_path(self) -> str:
        return self.chat_path or self.wire.chat_path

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
_CLAUDE_EFFORTS: tuple[Effort, ...] = ("low", "medium", "high", "xhigh", "max")
_ONLY_RESPONSES = r"^(gpt-|o\d)(.*-)?(pro|codex|cyber|rosalind|daybreak|law|healthcare)($|-)"
_BEDROCK_ROUTES = (
    Route(
        r"(^|\.)anthropic\.",
        "/anthropic",
        {"api": "anthropic", "cache_marked_prefix": "", "efforts": _CLAUDE_EFFORTS},
    ),
    Route(r"(^|\.)openai\.(?!gpt-oss)", "/openai/v1", {"api": "responses", "efforts": EFFORTS}),
    Route(r"(^|\.)(xai\.|google\.gemma-[4-9])", "/openai/v1"),
)

WELL_KNOWN: dict[str, Provider] = {
    "ollama": replace(
        PLAIN["ollama"], base_url="http://127.0.0.1:11434", address_envs={"OLLAMA_HOST": ollama_url}
    ),
    "llamacpp": Provider(
        base_url="http://127.0.0.1:9931/v1",
        fallback_url="http://127.0.0.1:8080/v1",
        concurrency=4,
        self_hosted=True,
        efforts=_TO_HIGH,
    ),
    "vllm": Provider(base_url="http://127.0.0.1:8000/v1", self_hosted=True, efforts=_TO_HIGH),
    "lmstudio": Provider(base_url="http://127.0.0.1:1234/v1", concurrency=2, self_hosted=True),
    "openai": _hosted(
        "https://api.openai.com/v1",
        "OPENAI_API_KEY",
        address_envs={"OPENAI_BASE_URL": str},
        header_envs={"openai-organization": "OPENAI_ORG_ID", "openai-project": "OPENAI_PROJECT_ID"},
        header_lines_env="OPENAI_CUSTOM_HEADERS",
        routes=(Route(_ONLY_RESPONSES, None, {"api": "responses"}),),
        cap_field="max_completion_tokens",
        efforts=EFFORTS,
        refused_bounds=frozenset({"minLength"}),
        extra_body={"store": False},
        listing="complete",
    ),
    "azure": _hosted(
        "",
        "AZURE_OPENAI_API_KEY",
        "AZURE_OPENAI_AD_TOKEN",
        bearer_envs=("AZURE_OPENAI_AD_TOKEN",),
        address_envs={"AZURE_OPENAI_ENDPOINT": azure_url},
        key_header="api-key",
        cap_field="max_completion_tokens",
        efforts=EFFORTS,
        listing="none",
    ),
    "anthropic": _hosted(
        "https://api.anthropic.com",
        "ANTHROPIC_API_KEY",
        "ANTHROPIC_AUTH_TOKEN",
        api="anthropic",
        address_envs={"ANTHROPIC_BASE_URL": str},
        header_lines_env="ANTHROPIC_CUSTOM_HEADERS",
        key_header="authorization",
        efforts=_CLAUDE_EFFORTS,
    ),
    "gemini": _hosted(
        "https://generativelanguage.googleapis.com/v1beta/openai",
        "GEMINI_API_KEY",
        "GOOGLE_API_KEY",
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
    "together": _hosted(
        "https://api.together.xyz/v1",
        "TOGETHER_API_KEY",
        address_envs={"TOGETHER_BASE_URL": with_v1},
        header_lines_env="TOGETHER_CUSTOM_HEADERS",
        efforts=("low", "medium", "high"),
        asks_for_usage=False,
    ),
    "fireworks": _hosted(
        "https://api.fireworks.ai/inference/v1",
        "FIREWORKS_API_KEY",
        address_envs={"FIREWORKS_BASE_URL": with_v1},
        header_lines_env="FIREWORKS_CUSTOM_HEADERS",
        efforts=_TO_HIGH,
        asks_for_usage=False,
    ),
    "cerebras": _hosted(
        "https://api.cerebras.ai/v1",
        "CEREBRAS_API_KEY",
        address_envs={"CEREBRAS_BASE_URL": with_v1},
        header_lines_env="CEREBRAS_CUSTOM_HEADERS",
        cap_field="max_completion_tokens",
        efforts=(*_TO_HIGH, "max"),
        plain_types=True,
    ),
    "bedrock": _hosted(
        "",
        "AWS_BEARER_TOKEN_BEDROCK",
        address_envs={
            "AWS_BEDROCK_BASE_URL": bedrock_url,
            "AWS_REGION": bedrock_url_in,
            "AWS_DEFAULT_REGION": bedrock_url_in,
        },
        own_hosts=r"bedrock-(mantle|runtime)\.[a-z]+(-[a-z]+)+-\d+\.(api\.aws|amazonaws\.com)",
        routes=_BEDROCK_ROUTES,
        price_id="aws",
    ),
    OLLAMA_CLOUD: _hosted("https://ollama.com", "OLLAMA_API_KEY", api="ollama", concurrency=3, price_id=None),
}
