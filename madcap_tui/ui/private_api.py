"""Every private name of Textual and Rich that the app uses. Check these first when either is upgraded."""

import traceback
from collections.abc import Mapping

from rich._wrap import divide_line as divide_line
from rich.text import Text
from textual.app import App
from textual.geometry import Size
from textual.visual import RenderOptions
from textual.widget import Widget


class MaskingApp(App[None]):
    """Reports a crash as a masked traceback. Textual's own report prints local variables, such as keys."""

    def masked(self, report: str) -> str:
        raise NotImplementedError

    def _handle_exception(self, error: Exception) -> None:
        report = "".join(traceback.format_exception(getattr(error, "error", error)))
        self.panic(Text(self.masked(report)))
        self._return_code, self._exception = 1, self._exception or error
        self._exception_event.set()


def rebound_keys(widget: Widget) -> Mapping[str, str]:
    return widget.app._keymap


def is_being_removed(widget: Widget) -> bool:
    return widget._pruning or not widget.is_attached


def render_options(widget: Widget) -> RenderOptions:
    return RenderOptions(widget._get_style, {})


def clear_cached_height(widget: Widget) -> None:
    # With a layout already pending, Textual would keep the height that it last worked out.
    widget._box_model_cache.clear()


def set_virtual_size(widget: Widget, size: Size) -> None:
    """Change how far a widget scrolls, without laying out the screen again."""
    widget.set_reactive(Widget.virtual_size, size)
    widget._scroll_update(size)
