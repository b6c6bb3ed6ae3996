"""The well-known providers. Every way in which they differ is a field of `Provider`."""

from dataclasses import replace
from typing import Any

from madcap_tui.core.choices import EFFORTS, Effort
from madcap_tui.core.settings import Api
from madcap_tui.llm.addresses import azure_url, bedrock_url, bedrock_url_in, ollama_url, with_v1
from madcap_tui.llm.providers import OLLAMA_CLOUD, Provider, Route
from madcap_tui.llm.wire import FORMATS
from madcap_tui.llm.wire.format import ALL_BOUNDS, LENGTH_BOUNDS

PLAIN = {api: Provider(api=api, **wire.provider_defaults) for api, wire in FORMATS.items()}
"""The defaults of any server that speaks each format."""


def _hosted(base_url: str, *key_envs: str, api: Api = "openai", **differences: Any) -> Provider:
    usual = replace(PLAIN[api], max_tokens=8192, listing="partial", refused_bounds=ALL_BOUNDS, price_id="")
    return replace(usual, base_url=base_url, key_envs=key_envs, self_hosted=False, **differences)


_TO_HIGH: tuple[Effort, ...] = ("none", "low", "medium", "high")
_SWITCHED: dict[str, Any] = {"efforts": ("none", "low", "high", "max"), "effort_field": "thinking"}
CLAUDE_EFFORTS: tuple[Effort, ...] = ("low", "medium", "high", "xhigh", "max")
_ONLY_RESPONSES = r"^(gpt-|o\d)(.*-)?(pro|codex|cyber|rosalind|daybreak|law|healthcare)($|-)"
_BEDROCK_ROUTES = (
    Route(
        r"(^|\.)anthropic\.",
        "/anthropic",
        {"api": "anthropic", "cache_marked_prefix": "", "efforts": CLAUDE_EFFORTS},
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
        refused_bounds=LENGTH_BOUNDS,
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
        efforts=CLAUDE_EFFORTS,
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
