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
    absent: bool = False
    """The error is that a path does not exist, which is a fact about the repository and may be quoted."""
    echoes: tuple[str, ...] = ()
    """The seat's own words that the text repeats, and MADCAP's advice in it. Neither is evidence."""

    @property
    def shown(self) -> str:
        """As seats and exports get it: each file's lines with their numbers, then the text."""
        lines, path = [] if self.outcome == "ok" else [f"{self.outcome.capitalize()}:"], None
        for excerpt in self.excerpts:
            if excerpt.path != path:
                lines.append(path := excerpt.path)
            rows = excerpt.text.removesuffix("\n").split("\n")
            lines += (f"{number}| {row}" for number, row in enumerate(rows, excerpt.line))
        return "\n".join([*lines, self.text]).strip("\n") or "(nothing)"


class Look(Record):
    """A seat's request to a tool."""

    tool: str
    argument: str

    @property
    def server(self) -> str:
        """Empty unless the tool is an outside one, named SERVER.TOOL."""
        return self.tool.partition(".")[0] if "." in self.tool else ""
