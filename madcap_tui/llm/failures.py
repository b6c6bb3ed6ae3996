"""Explain a provider's errors: whether a retry can help, and what the user can do."""

import json
import re
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from urllib.parse import quote

from madcap_tui.core.text import clipped, one_line
from madcap_tui.llm.call import MendedError, ModelError, RateLimitError
from madcap_tui.llm.providers import Provider
from madcap_tui.llm.wire.fields import Json, amount, count, pick
from madcap_tui.llm.wire.frames import parse

MAX_ERROR_LENGTH = 20_000

_MAX_QUOTE_LENGTH = 300
_MAX_WAIT_SECONDS = 120
_MIN_REAL_KEY_LENGTH = 8

_STATUS_OF_TYPE = {
    "invalid_request_error": 400,
    "authentication_error": 401,
    "billing_error": 402,
    "permission_error": 403,
    "not_found_error": 404,
    "rate_limit_error": 429,
    "rate_limit_exceeded": 429,
    "too_many_requests": 429,
}

_ADD_CREDIT = "Add credit or raise the spending limit there, or choose another model."
_CHOOSE_ANOTHER = "Choose another model for this seat."
_TRY_LATER = "Try again later, or choose another model."

# These come under many statuses, 429 and 500 among them, and no retry helps.
_PERMANENT = {
    "insufficient_quota|exceeded_current_quota_error|credit_balance_exhausted|credit balance is too low"
    '|(hard|spend|usage)_limit_(exceeded|reached)|usage limit|"code": ?"?1113': _ADD_CREDIT,
    # Gemini asks for a short wait even when the plan lacks the model, or the day's calls are used up.
    r"limit: 0\b|RequestsPerDay": "Your plan has no calls to it left. Pay for more, or choose another model.",
    "request too large": "One call exceeds your plan's limit. Attach less, or choose another model.",
    "context_length_exceeded|max(imum)? context length|reduce the length|prompt is too long"
    "|input is too long|input length.{0,40}exceed|too many input tokens"
    "|maximum prompt length|input token count.{0,40}exceeds"
    "|exceed_context_size_error|exceeds the (available )?context": (
        "The text does not fit the model's context. Attach less, start a new conversation, "
        "raise context_tokens in config.toml if the server is yours, or choose a larger model."
    ),
    "image input is not supported|not support (image|vision|multimodal)|not a multimodal model"
    "|image_url is only supported|support image input|unknown variant .image_url": (
        "The model cannot see images. Seat one that can."
    ),
    "requires more system memory": "Choose a smaller model, or lower context_tokens in config.toml.",
    "not a chat model|data_residency_mismatch": _CHOOSE_ANOTHER,
    "content_filter|invalid_prompt|bio_policy|policy_violation": (
        "Reword the question, or choose another model."
    ),
}
_BAD_KEY = re.compile("API_KEY_INVALID|API key not valid|pass a valid API key|Incorrect API key")
_NEEDS_HEADER = re.compile(r"(?i)missing.{0,40}(\bx-|header)|header.{0,60}(required|missing)")
_WRONG_PATH = re.compile("unexpected endpoint|page not found|file not found", re.IGNORECASE)


class UnreachableError(ModelError):
    """No connection could be made."""


class BadKeyError(ModelError):
    """The provider does not accept the key."""


class ResendError(ModelError):
    """The call can be sent again at once. That costs no try, and the user need not hear of it."""


class DroppedError(ResendError):
    """A kept connection proved closed, as llama.cpp's does after each stream."""


@dataclass(frozen=True)
class Workaround:
    """How the next try gets past a rejection."""

    description: str
    quiet: bool = False
    """What was refused is nothing that the user asked for, or will miss."""
    billed: bool = False
    """The model had written its reply before the server refused it."""


class RejectedError(Exception):
    """An error from the provider, by status or in the stream. It may quote the key, so is never shown."""

    def __init__(self, status: int | None, body: bytes, headers: Mapping[str, str]) -> None:
        self.status = status
        self.headers = headers
        self.workaround: Workaround | None = None
        self.body = body[:MAX_ERROR_LENGTH].decode(errors="replace")
        self.reason = (_reason(parse(body)) or self.body)[:MAX_ERROR_LENGTH]


def _reason(data: Json | None) -> str | None:
    # OpenRouter says only "Provider returned error", and encloses what that provider said.
    enclosed = pick(str, data, "error", "metadata", "raw")
    places = (("error", "message"), ("error",), ("message",), ("detail",))
    source = parse(enclosed.encode(errors="replace")) if enclosed else data
    return next(filter(None, (pick(str, source, *place) for place in places)), enclosed)


def raise_if_error(frame: Json) -> None:
    """Raise the error in a frame. One may come under status 200, even after some text."""
    if (
        error := frame.get("error")
        or pick(dict, frame, "choices", 0, "error")
        or pick(str, frame, "x_groq", "error")
        or pick(dict, frame, "response", "error")
        or (frame.get("type") == "error" and frame)
    ):
        code = count(error, "code")
        kinds = (_STATUS_OF_TYPE.get(pick(str, error, field) or "") for field in ("type", "code"))
        status = code if 400 <= code < 600 else next(filter(None, kinds), None)
        raise RejectedError(status, json.dumps({"error": error}).encode(), {})


def excerpt(text: str, provider: Provider) -> str:
    """Shorten a provider's message, make it safe to print, and mask the key and secret headers."""
    text = one_line(text)
    secrets = {one_line(secret) for secret in (provider.key, *provider.secrets)}
    # An error may quote a secret as it is escaped in an address, or in JSON.
    secrets |= {quote(secret, safe) for secret in secrets for safe in ("", "/")}
    escaped = {json.dumps(secret)[1:-1].replace("/", slash) for secret in secrets for slash in ("/", r"\/")}
    for secret in sorted((secrets | escaped) - {""}, key=len, reverse=True):
        # A stand-in for a key, such as "x", is also part of many words.
        key = re.escape(secret)
        text = re.sub(key if len(secret) >= _MIN_REAL_KEY_LENGTH else rf"(?<!\w){key}(?!\w)", "[key]", text)
    return clipped(text.rstrip("."), _MAX_QUOTE_LENGTH)


def address_advice(provider: Provider) -> str:
    usual = provider.wire.usual_ending
    ending = "" if provider.base_url.endswith(usual) else f"; it usually ends in {usual}"
    return f"Check base_url under [providers.{provider.name}], now {provider.address}{ending}."


def explain(rejected: RejectedError, provider: Provider, subject: str) -> ModelError:
    """Turn a rejection into an error with a cause and a remedy. `subject` is a seat, or a provider."""
    reason = excerpt(rejected.reason, provider)
    if rejected.workaround:
        message = f"{subject} refused the request: {reason}. {rejected.workaround.description}"
        return MendedError(message, retryable=True, retry_after=0)
    status = f" {rejected.status}" if rejected.status else ""
    cause = f"{subject} answered with error{status}: {reason or 'no reason given'}."
    # A key that lacks one scope is still good for the others.
    if (rejected.status == 401 and "scope" not in rejected.body) or _BAD_KEY.search(rejected.body):
        return BadKeyError(f"{cause} {_key_advice(provider)}")
    if remedy := _permanent_remedy(rejected, provider):
        return ModelError(f"{cause} {remedy}")
    wait = _retry_after(rejected)
    if wait is not None and wait > _MAX_WAIT_SECONDS:
        return ModelError(f"{cause} It asks for a wait of {wait / 60:,.0f} minutes. {_TRY_LATER}")
    if "concurrent request" in rejected.body:
        remedy = f"Lower concurrency under [providers.{provider.name}] to what your plan allows."
    kind = RateLimitError if rejected.status == 429 else ModelError
    return kind(f"{cause} {remedy or _TRY_LATER}", retryable=True, retry_after=wait)


def _permanent_remedy(rejected: RejectedError, provider: Provider) -> str | None:
    for pattern, remedy in _PERMANENT.items():
        if re.search(pattern, rejected.body, re.IGNORECASE):
            return remedy
    if _WRONG_PATH.search(rejected.body):
        return address_advice(provider)
    return None if _is_retryable(rejected) else _remedy_by_status(rejected, provider)


def _is_retryable(rejected: RejectedError) -> bool:
    if advice := rejected.headers.get("x-should-retry"):
        return advice == "true"
    return rejected.status is None or rejected.status in (408, 409, 429) or rejected.status >= 500


def _remedy_by_status(rejected: RejectedError, provider: Provider) -> str:
    match rejected.status:
        case 400 if _NEEDS_HEADER.search(rejected.reason):
            return f"Set the header with headers or header_envs under [providers.{provider.name}]."
        case 401 | 403:
            return f"Check that your account may use this model. {_key_advice(provider)}"
        case 402:
            return _ADD_CREDIT
        case 413:
            return "The request is too large for it, or for a proxy. Attach less, or raise the proxy's limit."
        case 404 | 410 if "model" in rejected.body.lower():
            return "The model is misspelt, retired or not installed. `madcap doctor` lists the others."
        case 301 | 302 | 303 | 307 | 308 | 404 | 405:
            return f"{address_advice(provider)} Check the model's name too."
        case _:
            return _CHOOSE_ANOTHER


def _key_advice(provider: Provider) -> str:
    if variables := [*provider.key_envs, *provider.header_envs.values()]:
        return f"Check the key in {' or '.join(variables)}."
    if provider.headers:
        return f"Check the headers that {provider.name} is given, and whether it needs an api_key_env."
    if provider.sign_in_advice and not provider.remote:
        return provider.sign_in_advice
    return f"No key was sent: name its variable as api_key_env under [providers.{provider.name}]."


def _retry_after(rejected: RejectedError) -> float | None:
    headers = rejected.headers
    if (milliseconds := amount(headers, "retry-after-ms")) is not None:
        return milliseconds / 1000
    if (seconds := amount(headers, "retry-after")) is not None:
        return seconds
    with suppress(ValueError, OverflowError):
        return max(0, parsedate_to_datetime(headers.get("retry-after", "")).timestamp() - time.time())
    delay = re.search(r'"retryDelay":\s*"(\d{1,9}(?:\.\d+)?)s"', rejected.body)
    return float(delay[1]) if delay else None
