"""Speaks MCP to a running process. The SDK's own transport would read without limit, and its child would
outlive a killed MADCAP."""

import asyncio
import json
import logging
from asyncio.subprocess import Process
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from typing import Any

import anyio
from anyio.streams.memory import MemoryObjectReceiveStream, MemoryObjectSendStream
from mcp import Client, types
from mcp.shared.exceptions import MCPError
from mcp.shared.message import SessionMessage

from madcap_tui.core.evidence import ToolResult
from madcap_tui.core.text import encodable
from madcap_tui.tools.outside.signatures import Signature
from madcap_tui.tools.results import MAX_OUTPUT_BYTES, CannotRunError, LookError

_Incoming = SessionMessage | Exception
_Streams = tuple[MemoryObjectReceiveStream[_Incoming], MemoryObjectSendStream[SessionMessage]]
_BYTES_FOR_A_LINE = 400
"""The least that a line counts for, so that a flood of short ones is soon stopped."""
_MAX_PAGES = 20

# With no handler, Python would print the SDK's warnings over the screen.
for _logger in ("mcp", "client"):
    logging.getLogger(_logger).addHandler(logging.NullHandler())


class Connection:
    def __init__(self, process: Process, on_end: Callable[[str], None]) -> None:
        self._process, self._on_end = process, on_end
        self._allowance = MAX_OUTPUT_BYTES
        self._ending = ""
        # With no callbacks, a request for elicitation, sampling or roots is refused.
        self._client = Client(self._transport(), validate_tool_results=False, cache=None)

    def open(self) -> Client:
        return self._client

    async def signatures(self) -> dict[str, Signature]:
        found: dict[str, Signature] = {}
        cursor = None
        for _ in range(_MAX_PAGES):
            page = await self._client.list_tools(cursor=cursor)
            found |= {tool.name: Signature(tool.description or "", tool.input_schema) for tool in page.tools}
            if not (cursor := page.next_cursor):
                break
        return found

    async def call(self, tool: str, arguments: dict[str, Any]) -> ToolResult:
        self._allowance += MAX_OUTPUT_BYTES
        try:
            result = await self._client.call_tool(tool, arguments)
        except MCPError as error:
            if self._ending:
                raise CannotRunError(f"The server failed. {self._ending}") from None
            raise LookError(f"The call failed: {error.message}") from None
        except ValueError:
            raise CannotRunError("The server's reply is not valid MCP.") from None
        texts = [text for block in result.content if (text := _text_of(block)) is not None]
        others = sorted({block.type for block in result.content if _text_of(block) is None})
        if not texts and result.structured_content is not None:
            texts = [json.dumps(result.structured_content, ensure_ascii=False, indent=1)]
        if result.is_error:
            raise LookError("\n".join(texts) or "The call failed.")
        if others and not texts:
            raise CannotRunError(f"It gave only {' and '.join(others)} content, and a look holds only text.")
        notes = [f"[cut here: {kind} content left out]" for kind in others]
        return ToolResult(outcome="ok", text="\n\n".join([*texts, *notes]), cut=bool(others))

    @asynccontextmanager
    async def _transport(self) -> AsyncIterator[_Streams]:
        deliver, incoming = anyio.create_memory_object_stream[_Incoming]()
        outgoing, waiting = anyio.create_memory_object_stream[SessionMessage]()
        pipes = [asyncio.create_task(self._read(deliver)), asyncio.create_task(self._write(waiting))]
        with deliver, incoming, outgoing, waiting:
            try:
                yield incoming, outgoing
            finally:
                for pipe in pipes:
                    pipe.cancel()

    async def _read(self, deliver: MemoryObjectSendStream[_Incoming]) -> None:
        assert self._process.stdout
        ending = f"It sent over {MAX_OUTPUT_BYTES // 10**6} MB, or a flood of lines, and is no longer heard."
        with deliver, suppress(anyio.BrokenResourceError):
            with suppress(ValueError):  # A line past the stream's limit.
                while self._allowance > 0:
                    if not (line := await self._process.stdout.readline()):
                        ending = "It exited. To see why, run its `command` in a shell."
                        break
                    self._allowance -= max(len(line), _BYTES_FOR_A_LINE)
                    if message := _message_in(line):
                        await deliver.send(message)
            self._ending = ending
            self._on_end(ending)

    async def _write(self, waiting: MemoryObjectReceiveStream[SessionMessage]) -> None:
        assert self._process.stdin
        async for each in waiting:
            # Writing to a closed pipe makes asyncio log a warning.
            if not self._process.stdin.is_closing():
                line = each.message.model_dump_json(by_alias=True, exclude_unset=True)
                self._process.stdin.write(f"{line}\n".encode())


def _message_in(line: bytes) -> SessionMessage | None:
    """None for a banner or a log line, which many servers print."""
    try:
        frame = json.loads(line.decode(errors="replace"))
        # A server in JavaScript sends half of a character when it cuts a page there.
        text = encodable(json.dumps(frame, ensure_ascii=False))
    except (ValueError, RecursionError):
        return None
    with suppress(ValueError):
        return SessionMessage(types.jsonrpc_message_adapter.validate_json(text, by_name=False))
    match frame:
        case {"jsonrpc": _, "id": request} if type(request) is int and "method" not in frame:
            # Its call would otherwise wait until its time is up.
            error = types.ErrorData(code=types.PARSE_ERROR, message="the server's reply is not valid MCP.")
            return SessionMessage(types.JSONRPCError(jsonrpc="2.0", id=request, error=error))
    return None


def _text_of(block: types.ContentBlock) -> str | None:
    match block:
        case types.TextContent():
            return block.text
        case types.EmbeddedResource(resource=types.TextResourceContents() as resource):
            return resource.text
        case types.ResourceLink():
            return f"{block.name}: {block.uri}"
    return None
