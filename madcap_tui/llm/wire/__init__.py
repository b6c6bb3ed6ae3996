"""The three wire formats. Each module builds requests and reads replies, and does no I/O."""

from madcap_tui.core.settings import Api
from madcap_tui.llm.wire import anthropic, ollama, openai
from madcap_tui.llm.wire.format import WireFormat

FORMATS: dict[Api, WireFormat] = {"openai": openai, "anthropic": anthropic, "ollama": ollama}
