"""Reading a model's JSON, whole or still arriving."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import TYPE_CHECKING, Any, TypeVar

from pydantic import ValidationError
from pydantic_core import from_json

if TYPE_CHECKING:
    from madcap_tui.replies import Reply

R = TypeVar("R", bound="Reply")

_OBJECT_START = re.compile(r"""\{\s*["']?(\w+)["']?\s*:""")
_STRAY_BACKSLASH = re.compile(r'(\\["\\/bfnrt]|\\u[0-9a-fA-F]{4})|\\')
_CLOSING_LINE = re.compile(r"\}[ \t]*(?:```)?[ \t]*$", re.MULTILINE)
_KEY = r"""(?:["']{0}["']|[{{,]\s*{0})\s*:"""
_MOST_OBJECTS = 200
_INTRODUCTION = re.compile(
    r"(?:(?<=\bAs )|(?<=\bI am )|(?<=\bI'm ))"
    r"(?:Claude|ChatGPT|GPT|Gemini|Gemma|Llama|Qwen|DeepSeek|Mistral|Grok|Kimi|GLM|Granite)"
    r"(?:[ -]?\d(?:[\w.-]*\w)?)?(?=, I\b|, an? |, (?:made|created|built|trained|developed) by|\.(?!\w))"
)


class MalformedError(ValueError):
    """The reply cannot be used. The message says why, in words fit to send back to the model."""


def read_reply(text: str, shape: type[R]) -> R:
    """Find the one reply in `text`, whatever prose, fences and slips of syntax surround it."""
    replies, complaint = [], "it holds no JSON object"
    for candidate in _objects(text, set(shape.model_fields)):
        try:
            replies.append(shape.model_validate(candidate))
        except ValidationError as error:
            first = error.errors()[0]
            complaint = f"`{'.'.join(map(str, first['loc']))}`: {first['msg']}"
    if not replies:
        raise MalformedError(complaint)
    if any(reply.gist() != replies[-1].gist() for reply in replies):
        raise MalformedError("it holds several JSON objects that disagree")
    return replies[-1]


def read_partial(text: str) -> dict[str, Any]:
    """What has arrived of a JSON object, for display alone."""
    with suppress(ValueError):
        partial = from_json(text[text.index("{") :], allow_partial="trailing-strings")
        if isinstance(partial, dict):
            return partial
    return {}


def _one_value_a_key(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found = dict(pairs)
    if any(found[key] != value for key, value in pairs):
        raise MalformedError("it gives one field two values")
    return found


_DECODER = json.JSONDecoder(strict=False, object_pairs_hook=_one_value_a_key)


def _objects(text: str, fields: set[str]) -> Iterator[Any]:
    text = _STRAY_BACKSLASH.sub(lambda match: match[1] or r"\\", text)
    starts = list(_OBJECT_START.finditer(text))[:_MOST_OBJECTS]
    ours = [match.start() for match in starts if match[1].lower() in fields]
    read_to = 0
    for start in (match.start() for match in starts):
        if start < read_to:
            continue
        try:
            found, read_to = _DECODER.raw_decode(text, start)
            yield found
        except (json.JSONDecodeError, RecursionError):
            if start in ours:
                read_to = next((later for later in ours if later > start), len(text))
                yield from _repaired(text[start:read_to], fields)


def _repaired(broken: str, fields: set[str]) -> Iterator[Any]:
    """Mend an object that reached its end. One that breaks off is left alone: `{"objections": [` is
    no evidence that there are none."""
    from json_repair import loads

    with suppress(json.JSONDecodeError, RecursionError):
        yield _DECODER.decode(broken.rstrip().removesuffix("```") + "}")
        return
    ends = [match.start() for match in _CLOSING_LINE.finditer(broken)]
    whole = broken[: (ends[-1] if ends else broken.rfind("}")) + 1]
    stated = {name: len(re.findall(_KEY.format(name), whole, re.IGNORECASE)) for name in fields}
    try:
        mended = loads(whole)
    except (ValueError, RecursionError):
        return
    for found in mended if isinstance(mended, list) else [mended]:
        # A repair may neither make a field out of prose, nor choose between two values for one.
        if isinstance(found, dict) and all(stated.get(name.lower(), 1) == 1 for name in found):
            yield found


def anonymous(prose: str) -> str:
    """A model that introduces itself would tell the other seats who it is."""
    return _INTRODUCTION.sub("an AI model", prose).strip()
