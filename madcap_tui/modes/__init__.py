"""The modes. Each name in `ModeName` has a folder here, which declares its `MODE`."""

from importlib import import_module

from madcap_tui.core.choices import ModeName
from madcap_tui.engine.mode import Mode


def mode_named(name: ModeName) -> Mode:
    mode: Mode = import_module(f"{__name__}.{name.replace('-', '_')}").MODE
    return mode
