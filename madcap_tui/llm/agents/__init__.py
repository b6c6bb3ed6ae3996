"""Coding agents as seats: their rows as providers, and the code that drives each one's program."""

from dataclasses import replace

from madcap_tui.llm.providers import Provider
from madcap_tui.llm.well_known import CLAUDE_EFFORTS
from madcap_tui.llm.wire.format import LENGTH_BOUNDS

CLAUDE_CODE, CODEX = "claude-code", "codex"

_AGENT = Provider(backend="agent", self_hosted=False, concurrency=4, max_tokens=8192)

AGENTS = {
    CLAUDE_CODE: replace(_AGENT, price_id="anthropic", efforts=CLAUDE_EFFORTS),
    CODEX: replace(
        _AGENT,
        price_id="openai",
        efforts=("low", "medium", "high", "xhigh"),
        # It is silent while the model writes, and hands over the reply whole.
        stall_seconds=600,
        refused_bounds=LENGTH_BOUNDS,
    ),
}
