"""Each mode's protocol, by name."""

from collections.abc import Awaitable, Callable
from importlib import import_module

from madcap_tui.domain import Mode
from madcap_tui.protocols.stage import Stage

_MODULES = {"single": "baselines", "self-refine": "baselines"}


def protocol(mode: Mode) -> Callable[[Stage], Awaitable[None]]:
    """Imported when asked for, so that no mode waits for the rules of another to load."""
    found: Callable[[Stage], Awaitable[None]] = getattr(
        import_module(f"{__package__}.{_MODULES.get(mode, mode)}"), mode.replace("-", "_")
    )
    return found
