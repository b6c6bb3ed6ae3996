"""The three wire formats. Each module builds requests and reads replies, and does no I/O."""

from madcap_tui.models.wire import anthropic, ollama, openai
from madcap_tui.models.wire.format import WireFormat
from madcap_tui.settings import Api

FORMATS: dict[Api, WireFormat] = {"openai": openai, "anthropic": anthropic, "ollama": ollama}
