"""The help page, made from the table of keys."""

from textual.widget import Widget

from madcap_tui.ui import keys
from madcap_tui.ui.sheet import Part, line, spaced

_FIXED_KEYS = {
    "^p": "Find any command, or change the theme",
    "^q": "Quit; an unfinished run can be resumed later",
    "@": "In the question box: attach a file or folder",
    "1-9": "In a pane: jump to the turn behind that objection",
}


def help_sheet(screen: Widget) -> list[Part]:
    """The keys of the screen at hand come first."""
    own = getattr(screen, "BINDINGS", ())
    groups = sorted(keys.GROUPS.items(), key=lambda group: group[1][0] not in own)
    sections = [
        (title, {keys.label(screen, each.action): each.tooltip for each in group}) for title, group in groups
    ]
    return spaced(
        [
            line(title, "bold"),
            *(line(does, "", f"  {key:<11}", "bold $accent") for key, does in section.items()),
        ]
        for title, section in (*sections, ("Also", _FIXED_KEYS))
    )
