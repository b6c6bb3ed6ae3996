"""Wire formats. Each module builds requests and reads replies, with no I/O, and exports a `FORMAT`."""

from importlib import import_module
from typing import get_args

from madcap_tui.core.settings import WireName
from madcap_tui.llm.wire.format import WireFormat

FORMATS: dict[WireName, WireFormat] = {
    name: import_module(f"{__name__}.{name}").FORMAT for name in get_args(WireName)
}
