"""What a seat's look at the repository, a script or a check gives back."""

from typing import Literal

from madcap_tui.core.domain import Record


class Excerpt(Record):
    """Consecutive lines of a file, masked but otherwise as they stand."""

    path: str
    """Relative to the root, after the root's name when there are several."""
    line: int
    """The number of the first line."""
    text: str


class ToolResult(Record):
    """Masked, printable and capped."""

    outcome: Literal["ok", "error", "cannot run here"]
    text: str = ""
    """Output, a listing, a note on what was left out, or an error that says what would work."""
    excerpts: tuple[Excerpt, ...] = ()
    cut: bool = False
