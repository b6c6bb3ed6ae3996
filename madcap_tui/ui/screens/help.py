"""The help page, made from the table of keys."""

from textual.widget import Widget

from madcap_tui.ui import keys
from madcap_tui.ui.sheet import Part, line, spaced

_EVERYWHERE = {
    "^p": "Find any command, or change the theme",
    "^q": "Quit; an unfinished run can be resumed later",
}
_FIXED_KEYS = {
    keys.PROMPT[0]: {"@": "Attach a file or folder"},
    keys.PANES[0]: {"1-9": "Go to the turn behind that objection"},
}


def help_sheet(screen: Widget) -> list[Part]:
    """The keys of the screen at hand come first."""
    own = {getattr(binding, "id", None) for node in (screen, *screen.children) for binding in node.BINDINGS}
    groups = sorted(keys.GROUPS.items(), key=lambda group: group[1][0].id not in own)
    sections = [
        (
            title,
            {keys.label(screen, each.action): each.tooltip for each in group} | _FIXED_KEYS.get(group[0], {}),
        )
        for title, group in groups
    ]
    return spaced(
        [
            line(title, "bold"),
            *(line(does, "", f"  {key:<11}", "bold $accent") for key, does in section.items()),
        ]
        for title, section in (("Everywhere", _EVERYWHERE), *sections)
    )
