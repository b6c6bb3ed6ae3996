"""Parse the bytes of a reply into JSON objects, be it server-sent events, JSON lines or one document.

The body alone decides, since gateways drop or falsify Content-Type.
"""

import json
from collections.abc import Iterator

from madcap_tui.llm.wire.fields import Json, pick

DONE: Json = {}
"""Stands for `[DONE]`."""

_NOT_DATA = (b":", b"event:", b"id:", b"retry:")
_MAX_FRAME_LENGTH = 1_000_000
# Each line may end the frame, and finding out means parsing all of it.
_MAX_LINES = 1000


class GarbledError(Exception):
    def __init__(self, body: bytes) -> None:
        self.text = body[:_MAX_FRAME_LENGTH].decode(errors="replace")


class FrameReader:
    def __init__(self) -> None:
        self._line = bytearray()
        self._frame = b""
        self._lines = 0
        self._in_event = False

    def feed(self, chunk: bytes) -> Iterator[Json]:
        # Split bytes, and at LF alone: a chunk may end inside a character, and U+2028 is legal in JSON.
        *endings, rest = chunk.split(b"\n")
        for ending in endings:
            self._extend_line(ending)
            line, self._line = bytes(self._line), bytearray()
            yield from self._read(line.removeprefix(b"\xef\xbb\xbf").strip())
        self._extend_line(rest)

    def finish(self) -> Iterator[Json]:
        yield from self.feed(b"\n")
        if self._frame:
            raise GarbledError(self._frame)

    def _extend_line(self, part: bytes) -> None:
        self._line += part
        if len(self._frame) + len(self._line) > _MAX_FRAME_LENGTH or self._lines > _MAX_LINES:
            raise GarbledError(self._frame + self._line)

    def _read(self, line: bytes) -> Iterator[Json]:
        if line.startswith(_NOT_DATA):
            return
        if not line and self._in_event and self._frame:
            raise GarbledError(self._frame)
        self._in_event = line.startswith(b"data:")
        self._lines = self._lines + 1 if self._frame else 0
        self._frame += line.removeprefix(b"data:").lstrip()
        if self._frame == b"[DONE]":
            self._frame = b""
            yield DONE
        elif self._frame == b"null":
            self._frame = b""
        elif line.endswith((b"}", b"]")) and (frame := parse(self._frame)) is not None:
            self._frame = b""
            yield frame


def parse(body: bytes, *, array_field: str = "") -> Json | None:
    """Parse an object. An array that holds no error goes under `array_field`, if one is named."""
    try:
        value = json.loads(body.decode(errors="replace"), strict=False)
    except (ValueError, RecursionError):
        return None
    if array_field and isinstance(value, list) and not pick(object, value, 0, "error"):
        return {array_field: value}
    # Gemini wraps its errors in an array.
    return value if isinstance(value, dict) else pick(dict, value, 0)
