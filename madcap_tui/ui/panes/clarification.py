"""The Judge's question to the user: pick an option, write a reply, or skip."""

from collections.abc import Callable

from textual import events, on
from textual.app import ComposeResult
from textual.containers import Vertical
from textual.widgets import Input, OptionList, Static

from madcap_tui.core.state import Clarification
from madcap_tui.ui import keys
from madcap_tui.ui.layout import plain


class ClarificationPane(Vertical):
    """The options and a text box. The box keeps the focus, and the arrows move through the options."""

    def __init__(self, clarification: Clarification, reply: Callable[[str | None], None]) -> None:
        super().__init__(classes="pane")
        self.clarification, self._reply = clarification, reply
        skip = plain("Skip: let the Judge state an assumption", "$muted")
        self._options = OptionList(*map(plain, clarification.options), skip)
        self._options.can_focus = False
        self._own_words = Input(placeholder="or type your own reply", compact=True)

    def compose(self) -> ComposeResult:
        yield Static(plain(self.clarification.question, "bold"))
        yield self._options
        yield self._own_words

    def on_mount(self) -> None:
        self.border_title = "The Judge asks"
        self.border_subtitle = keys.hints(self, ("↑↓", "pick"), ("enter", "reply"), "stop")
        self._own_words.focus()

    def on_key(self, event: events.Key) -> None:
        if event.key in ("up", "down"):
            event.stop()
            (self._options.action_cursor_up if event.key == "up" else self._options.action_cursor_down)()

    @on(Input.Changed)
    def _typed(self, event: Input.Changed) -> None:
        self._options.highlighted = None if event.value else 0

    @on(Input.Submitted)
    def _submitted(self, event: Input.Submitted) -> None:
        if self._options.highlighted is None:
            self._reply(event.value)
        else:
            self._options.action_select()

    @on(OptionList.OptionSelected)
    def _picked(self, event: OptionList.OptionSelected) -> None:
        event.stop()
        self._reply([*self.clarification.options, None][event.option_index])
