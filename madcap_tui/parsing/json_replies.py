"""Parses a model's JSON reply, complete or still streaming, and repairs small slips of syntax."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import TYPE_CHECKING, Any, TypeVar

from pydantic import ValidationError
from pydantic_core import from_json

if TYPE_CHECKING:
    from madcap_tui.core.replies import Reply

R = TypeVar("R", bound="Reply")

_OBJECT_START = re.compile(r"""\{\s*["']?(\w+)["']?\s*:""")
# JSON would read the LaTeX of `\frac`, `\boxed` and `\times` as control characters.
_LATEX = r"[bf]|r[a-z]|t(?:imes|heta)\b|text\w{0,2}\{|neq (?![:+-]?=)"
_STRAY_BACKSLASH = re.compile(rf'(\\(?!{_LATEX})["\\/bfnrt]|\\u[0-9a-fA-F]{{4}})|\\')
_STRING = re.compile(r'"(?:[^"\\]|\\.)*+"?', re.DOTALL)
_CLOSING_LINE = re.compile(r"\}[ \t]*+(?:```)?[ \t\r]*+$", re.MULTILINE)
_KEY = r"""(?:["']{0}["']|[{{,]\s*{0})\s*:"""
_MAX_OBJECTS = 200
_BROKEN = "its JSON is broken, or breaks off"


class MalformedError(ValueError):
    """The reply cannot be used. The message says why, in words fit to send back to the model."""


def read_reply(text: str, shape: type[R]) -> R:
    """Find the one reply in `text`, whatever prose, fences and slips of syntax surround it."""
    fields = {*shape.model_fields, *shape.synonyms}
    required = {name for name, field in shape.model_fields.items() if field.is_required()}
    replies, problem, last_is_valid = [], "it holds no JSON object", False
    for candidate in (candidates := list(_objects(text, fields))):
        try:
            replies.append(shape.model_validate(candidate))
            last_is_valid = True
        except ValidationError as error:
            first = error.errors()[0]
            problem = f"`{'.'.join(map(str, first['loc']))}`: {first['msg']}" if candidate else _BROKEN
            # A bad object may retract an earlier one. One that comes first is only the schema, quoted.
            if not candidate or required & {name.lower() for name in candidate}:
                last_is_valid = False
    if not last_is_valid:
        raise MalformedError(problem)
    if any(reply.comparison_key() != replies[-1].comparison_key() for reply in replies):
        raise MalformedError("it holds several JSON objects that disagree")
    empty = [name for name in required if getattr(replies[-1], name) == []]
    if empty and any(map(shape.has_misplaced_item, candidates)):
        raise MalformedError(f"`{empty[0]}` is empty, but what belongs in it stands elsewhere")
    return replies[-1]


def read_partial(text: str) -> dict[str, Any]:
    """Parse as much of a JSON object as has arrived. For display only."""
    with suppress(ValueError):
        partial = from_json(text[text.index("{") :], allow_partial="trailing-strings")
        if isinstance(partial, dict):
            return partial
    return {}


def _reject_conflicting_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    last = {key.lower(): value for key, value in pairs}
    if any(last[key.lower()] != value for key, value in pairs):
        raise MalformedError("it gives one field two values")
    return dict(pairs)


def _whole_number(digits: str) -> int | str:
    """Parse an integer. A very long one stays a string, since Python refuses to convert it."""
    return int(digits) if len(digits) <= 100 else digits


_DECODER = json.JSONDecoder(strict=False, object_pairs_hook=_reject_conflicting_keys, parse_int=_whole_number)


def _objects(text: str, fields: set[str]) -> Iterator[dict[str, Any]]:
    """Yield the JSON objects in the text, and an empty one for a reply that cannot be repaired."""
    text = _STRAY_BACKSLASH.sub(lambda match: match[1] or r"\\", text)
    starts = list(_OBJECT_START.finditer(text))
    reply_starts = [match.start() for match in starts if match[1].lower() in fields]
    read_to = tried = 0
    for start in (match.start() for match in starts):
        if start < read_to:
            continue
        if (tried := tried + 1) > _MAX_OBJECTS:
            raise MalformedError("it holds too many JSON objects")
        try:
            found, read_to = _DECODER.raw_decode(text, start)
            yield found
        except (json.JSONDecodeError, RecursionError):
            if start in reply_starts:
                read_to = next((later for later in reply_starts if later > start), len(text))
                yield from list(_repaired(text[start:read_to], fields)) or [{}]


def _repaired(broken: str, fields: set[str]) -> Iterator[dict[str, Any]]:
    """Repair an object's syntax, but never complete one that was cut off.

    `{"objections": [` is no evidence that there are none, nor `{"answer": 4` that it is not 42.
    """
    from json_repair import loads

    unclosed = broken.rstrip().removesuffix("```")
    if not (broken[-1].isdigit() or unclosed.endswith("{")):
        with suppress(json.JSONDecodeError, RecursionError):
            yield _DECODER.decode(unclosed + "}")
            return
    ends = [match.start() for match in _CLOSING_LINE.finditer(broken)]
    whole = broken[: (ends[-1] if ends else broken.rfind("}")) + 1]
    if _is_truncated(whole):
        return
    stated = {name: len(re.findall(_KEY.format(name), whole, re.IGNORECASE)) for name in fields}
    try:
        repaired = loads(whole)
    except (ValueError, RecursionError):
        return
    for found in repaired if isinstance(repaired, list) else [repaired]:
        # A repair may neither make a field out of prose, nor choose between two values for one.
        if isinstance(found, dict) and all(stated.get(name.lower(), 1) == 1 for name in found):
            yield found


def _is_truncated(text: str) -> bool:
    """Whether its last brace is inside a string, or closes only something nested."""
    if text.endswith('"\n}'):  # A stray quote may upset the count, but only the last brace has no indent.
        return False
    outline = _STRING.sub("", text)
    return outline.count("{") > outline.count("}")
