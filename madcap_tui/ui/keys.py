"""Every key that can be rebound. The footer, the hints, the help and the palette all read this table."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from textual.binding import Binding, BindingType
from textual.content import Content
from textual.keys import Keys
from textual.widget import Widget

from madcap_tui.core.errors import UsageError
from madcap_tui.store.toml_file import did_you_mean
from madcap_tui.ui.private_api import rebound_keys

# What each letter's key types while the Korean layout is on.
_KOREAN = dict(
    zip("qwertyuiopasdfghjklzxcvbnm", "ㅂㅈㄷㄱㅅㅛㅕㅑㅐㅔㅁㄴㅇㄹㅎㅗㅓㅏㅣㅋㅌㅊㅍㅠㅜㅡ", strict=True)
)


def with_korean_keys(keys: str) -> str:
    named = [key.strip() for key in keys.split(",")]
    return ",".join([*named, *(_KOREAN[key] for key in named if key in _KOREAN)])


def _key(
    name: str, keys: str, short: str, long: str, *, show: bool = False, priority: bool = False
) -> Binding:
    return Binding(with_korean_keys(keys), name, short, show=show, priority=priority, tooltip=long, id=name)


QUESTION_BOX = [
    _key("ask", "enter", "ask", "Debate the question", show=True, priority=True),
    _key("newline", "ctrl+j,shift+enter", "new line", "Start a new line", priority=True),
    _key("editor", "ctrl+g", "editor", "Write the question in $EDITOR"),
]
DEBATE = [
    _key("stop", "escape", "stop", "Stop the run and keep what arrived", show=True),
    _key("resume", "ctrl+r", "resume", "Finish a stopped or failed run"),
    # With priority the focus moves before the next key is read, however soon that comes.
    _key("next_pane", "tab", "next", "Go to the next pane", show=True, priority=True),
    _key("view", "ctrl+o", "result", "Switch between the result and the other panes", show=True),
    _key("previous_pane", "shift+tab", "back", "Go to the previous pane", priority=True),
    _key("new_conversation", "ctrl+n", "new", "Start a new conversation"),
    _key("repository", "ctrl+l", "repository", "Open a repository for the seats to look in, or close it"),
    _key("given_answer", "ctrl+t", "test an answer", "Paste another assistant's answer, to have it attacked"),
    _key("profile", "f2", "profile", "Curate the profile", show=True),
    _key("history", "f3", "history", "Search the history", show=True),
    _key("models", "f4", "models", "Pick the models", show=True),
    _key("mode", "f5", "mode", "Pick the mode: debate, vote, audit and others", show=True),
    _key("health", "f8", "health", "See whether your models still challenge one another"),
    _key("lab", "f9", "lab", "Try the voting rules under attack"),
    _key("help", "f1,question_mark", "help", "Show the keys", show=True),
]
PANES = [
    _key("zoom", "z", "zoom", "Maximise the pane, or restore it"),
    _key("correct", "e", "correct", "Correct the rephrased question and run again"),
    _key("object", "o", "object", "Add an objection of your own"),
    _key("another_round", "a", "another round", "Ask for one more round"),
    _key("verdict_now", "v", "verdict now", "Call the verdict now"),
    _key("dismiss_flag", "d", "dismiss", "Dismiss a drift flag, or bring it back"),
    _key("prompt", "p", "prompt", "Show the exact prompt behind the selected turn"),
    _key("source", "s", "source", "Open the source of a quote, or the result of a look"),
    _key("thinking", "t", "thinking", "Unfold or fold the models' thinking"),
    _key("changes", "c", "changes", "Show what changed from the first answer to the last"),
    _key("details", "u", "usage", "Show each seat's cost, and what was attached"),
    _key("rate_right", "r", "right", "Rate the verdict right"),
    _key("rate_wrong", "w", "wrong", "Rate the verdict wrong"),
    _key("to_roundtable", "g", "round table", "Take a vote to a round table"),
    _key("to_debate", "f", "debate it", "Take a vote or round table to a debate"),
    _key("decide", "i", "decide", "Record your decision on an audit"),
    _key("copy_verdict", "y", "copy", "Copy the result, with its code and tables"),
    _key("copy_code", "b", "code", "Copy a code block, the final position's first"),
    _key("export", "x", "export", "Export the run as Markdown, HTML or JSON"),
]
REVIEW = [
    _key("next_finding", "n,j", "next", "Go to the next finding"),
    _key("previous_finding", "p,k", "previous", "Go to the previous finding"),
    _key("edit_finding", "e", "edit", "Open $VISUAL or $EDITOR at the finding's line", show=True),
    _key("dismiss_finding", "d", "dismiss", "Dismiss the finding, or bring it back", show=True),
    _key("undo_dismissal", "u", "undo", "Undo the last dismissal"),
    _key("copy_task", "y", "copy task", "Copy the finding as a task for a coding agent", show=True),
    _key("debate_finding", "f", "debate", "Take the finding to a full debate", show=True),
]
ALSO_IN_A_REVIEW = (
    *("stop", "resume", "next_pane", "previous_pane", "view", "new_conversation", "history", "models"),
    *("help", "zoom", "source", "export"),
)
PROFILE = [
    _key("add_note", "a", "add", "Add a note", show=True),
    _key("edit_note", "e", "edit", "Reword the note", show=True),
    _key("delete_note", "d,delete", "delete", "Delete the note", show=True),
    _key("pin_note", "p", "pin", "Pin the note or promote the lesson, or undo that", show=True),
    _key("mute_note", "m", "mute", "Never send the note, or allow it again", show=True),
    _key("undo", "u", "undo", "Undo the last change", show=True),
    _key("count_note", "c", "count", "Set the note's count"),
    _key("merge_note", "g", "merge", "Merge the note into another"),
    _key("filter_notes", "slash", "filter", "Filter the notes"),
    _key("sort_notes", "s", "sort", "Sort by count, status, last sighting or text"),
    _key("other_model", "o", "other model", "Show another model's profile, or what audits remember"),
    _key("copy_notes", "y", "copy", "Copy the notes to the model's successor"),
    _key("export_notes", "x", "export", "Export the notes"),
    _key("import_notes", "i", "import", "Import notes"),
]
HISTORY = [
    _key("search_runs", "slash", "search", "Search the runs", show=True),
    _key("delete_run", "d,delete", "delete", "Delete the run and what it added to the profile", show=True),
]
MODELS = [
    _key("look_again", "r", "look again", "Look for models again", show=True),
    _key("drop_seat", "d,delete", "drop seat", "Drop a seat that is not needed", show=True),
]
LAB = [
    _key("attackers", "a", "attackers", "Change how many members attack", show=True),
    _key("replay", "o", "open recorded answers", "Replay a file of recorded answers", show=True),
]
GROUPS: dict[str, Sequence[Binding]] = {
    "In the question box": QUESTION_BOX,
    "Anywhere in a run": DEBATE,
    "In a pane (Tab leaves the question box)": PANES,
    "In a code review": REVIEW,
    "In the profile": PROFILE,
    "In the history": HISTORY,
    "In the models screen": MODELS,
    "In the lab": LAB,
}
BY_NAME = {binding.action: binding for group in GROUPS.values() for binding in group}

BACK: list[BindingType] = [Binding("escape", "dismiss", "back"), replace(BY_NAME["help"], action="app.help")]
_FIXED = {"ctrl+p": "the commands", "ctrl+q": "quit", "ctrl+c": "stop"}
_JUMPS = dict.fromkeys("123456789", "an objection")
_SPARE = {"view": "f10", "repository": "f12", "source": "ctrl+t", "given_answer": "f11"}


def keymap(wanted: Mapping[str, str]) -> dict[str, str]:
    """Check the `[keys]` of config.toml, and return them as a keymap."""
    for name in wanted:
        if name not in BY_NAME:
            raise UsageError(
                f"config.toml: `keys.{name}` is not an action. {did_you_mean(name, list(BY_NAME))}"
            )
    chosen = {
        name: with_korean_keys(",".join(_checked(name, key) for key in keys.split(",")))
        for name, keys in wanted.items()
    }
    shared = [BY_NAME[name] for name in ALSO_IN_A_REVIEW]
    _make_way(chosen, [*QUESTION_BOX, *DEBATE, *PANES], _SPARE)
    _make_way(chosen, shared, {each.action: each.key[0].upper() for each in REVIEW})
    screens: list[tuple[list[Binding], dict[str, str]]] = [
        ([*QUESTION_BOX, *DEBATE], {}),
        ([*DEBATE, *PANES], _JUMPS),
        ([*shared, *REVIEW], {}),
        *(([*group, BY_NAME["help"]], {"escape": "back"}) for group in (PROFILE, HISTORY, MODELS, LAB)),
    ]
    for group, fixed in screens:
        taken = _FIXED | fixed
        for binding in group:
            for key in chosen.get(binding.action, binding.key).split(","):
                if (other := taken.setdefault(key, binding.action)) != binding.action:
                    raise UsageError(
                        f"config.toml: `{key}` is bound to both {other} and {binding.action}. Rebind one."
                    )
    return chosen


def _make_way(chosen: dict[str, str], rivals: Sequence[Binding], spares: Mapping[str, str]) -> None:
    """Move an action to its spare key, where the user has given its usual one to a rival."""
    in_use = {key for each in rivals for key in chosen.get(each.action, "").split(",")}
    for name, spare in spares.items():
        if not in_use.isdisjoint(BY_NAME[name].key.split(",")):
            in_use.add(chosen.setdefault(name, spare))


def _checked(name: str, key: str) -> str:
    key = key.strip()
    if len(key) == 1 and BY_NAME[name] in QUESTION_BOX:
        raise UsageError(
            f"config.toml: `keys.{name}`: with `{key}` bound, it could not be typed. Use one like ctrl+s."
        )
    if len(key) == 1:
        return next(iter(Binding.make_bindings([(key, name)]))).key
    *modifiers, last = key.lower().split("+")
    known = [each.value for each in Keys if "+" not in each.value]
    if not {"ctrl", "shift", "alt"}.issuperset(modifiers) or not (len(last) == 1 or last in known):
        raise UsageError(
            f"config.toml: `keys.{name}`: `{key}` is not a key. Write it like ctrl+s, f5, escape or s."
        )
    return key.lower()


def label(widget: Widget, name: str) -> str:
    """The key of an action, as the user has it."""
    keys = rebound_keys(widget).get(name, BY_NAME[name].key)
    return widget.app.get_key_display(Binding(keys.split(",")[0], name))


def hints(widget: Widget, *names: str | tuple[str, str]) -> Content:
    """A line of key hints, from names of actions, or pairs of a fixed key and what it does."""
    pairs = (
        name if isinstance(name, tuple) else (label(widget, name), BY_NAME[name].description)
        for name in names
    )
    return Content("  ").join(
        Content.assemble((key, "bold $accent"), (f" {does}", "not bold $muted")) for key, does in pairs
    )
