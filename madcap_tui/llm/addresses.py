"""Parse and check the addresses of servers."""

from ipaddress import IPv6Address, ip_address
from urllib.parse import urlsplit

from madcap_tui.core.errors import UsageError

_OLLAMA_PORT = 11434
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


def checked_url(url: str, setting: str) -> str:
    if not is_url(url) or not url.isprintable() or any(mark in url for mark in " ?#"):
        raise UsageError(f"{setting} is not a server's address. Write it like http://127.0.0.1:8000/v1.")
    return url.rstrip("/")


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
    return endpoint.strip().rstrip("/").removesuffix("/openai/v1") + "/openai/v1"
