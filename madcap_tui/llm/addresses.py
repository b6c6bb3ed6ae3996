"""Parse and check the addresses of servers."""

import re
from ipaddress import IPv6Address, ip_address
from urllib.parse import urlsplit

from madcap_tui.core.errors import UsageError

_OLLAMA_PORT = 11434
_AZURE_HOSTS = (".openai.azure.com", ".cognitiveservices.azure.com")
_LOOPBACK_FOR = {"": "127.0.0.1", "0.0.0.0": "127.0.0.1", "::": "::1"}


def host_of(url: str) -> str:
    return urlsplit(url).hostname or ""


def is_loopback(url: str) -> bool:
    host = host_of(url)
    try:
        address = ip_address(host)
    except ValueError:
        return host == "localhost"
    return address.is_loopback or address.is_unspecified


def is_url(url: str) -> bool:
    try:
        parts = urlsplit(url)
        return parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False


def checked_url(url: str, setting: str, *, query: bool = False) -> str:
    if not is_url(url) or not url.isprintable() or any(mark in url for mark in (" #" if query else " ?#")):
        raise UsageError(f"{setting} is not a server's address. Write it like http://127.0.0.1:8000/v1.")
    address, mark, rest = url.partition("?")
    return address.rstrip("/") + mark + rest


def without_query(url: str) -> tuple[str, str]:
    """The address and its query, apart. The bare address of an Azure resource is completed."""
    address, _, query = url.partition("?")
    if not query and host_of(url).endswith(_AZURE_HOSTS) and urlsplit(url).path in ("", "/openai"):
        address = azure_url(address)
    return address, query


def names_one_model(url: str) -> bool:
    """Whether the address picks the model, whatever a request names."""
    return bool(re.search(r"/(deployments|serving-endpoints)/(?!v1$)[^/]+(/v1)?$", url))


def ollama_url(value: str) -> str:
    """Read OLLAMA_HOST as Ollama does. It is often a bind address, which is no place to connect to."""
    scheme, _, rest = value.strip().strip("\"'").rpartition("://")
    authority, slash, path = rest.partition("/")
    try:
        if authority.count(":") > 1 and "[" not in authority and "@" not in authority:
            authority = f"[{IPv6Address(authority)}]"
        parts = urlsplit(f"//{authority}")
        port = parts.port or (None if scheme else _OLLAMA_PORT)
    except ValueError:
        raise UsageError("OLLAMA_HOST is not a server's address. Write it like 127.0.0.1:11434.") from None
    login, at, _ = authority.rpartition("@")
    host = parts.hostname or ""
    host = _LOOPBACK_FOR.get(host, host)
    netloc = login + at + (f"[{host}]" if ":" in host else host) + (f":{port}" if port else "")
    return f"{scheme or 'http'}://{netloc}{slash}{path}"


def azure_url(endpoint: str) -> str:
    """Azure's address for every deployment, from any that its portal shows."""
    resource = re.sub(r"(?<!/)/openai(/(v1|deployments|responses)\b.*)?$", "", _bare(endpoint))
    return f"{resource}/openai/v1"


def bedrock_url(endpoint: str) -> str:
    """Where Bedrock lists its models and serves the open ones, from any of its addresses."""
    return f"{origin_of(_bare(endpoint))}{'/openai' if '//bedrock-runtime' in endpoint else ''}/v1"


def bedrock_url_in(region: str) -> str:
    if not re.fullmatch(r"[a-z]+(-[a-z]+)+-\d+", region):
        raise UsageError("AWS_REGION or AWS_DEFAULT_REGION is not a region. Write it like us-east-1.")
    return f"https://bedrock-mantle.{region}.api.aws/v1"


def origin_of(url: str) -> str:
    """What the addresses of a server's several formats have in common."""
    return re.sub(r"((?<!/)/(openai|anthropic))?(/v1)?$", "", url, count=1)


def with_v1(url: str) -> str:
    return url.rstrip("/").removesuffix("/v1") + "/v1"


def _bare(url: str) -> str:
    return url.partition("?")[0].rstrip("/")
