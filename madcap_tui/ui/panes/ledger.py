"""The objection ledger: each objection with the claim that it attacks, the reply and the ruling."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from textual.binding import Binding
from textual.content import Content
from textual.message import Message
from textual.widgets import OptionList
from textual.widgets.option_list import Option

from madcap_tui.domain import Objection
from madcap_tui.export import wording
from madcap_tui.rules.ledger import Entry, ledger
from madcap_tui.run_state import RunState
from madcap_tui.text import one_line
from madcap_tui.ui.panes.base import RULING_STYLES, Pane
from madcap_tui.ui.prose import bare
from madcap_tui.ui.sheet import Part, Row, Sheet, labelled, line, plain

Aspect = Literal["claim", "objection", "reply"]
_REPLY_LENGTH = 300


class LedgerPane(OptionList, Pane):
    TITLE = "Objections"
    HINTS = (("←", "claim"), ("enter", "objection"), ("→", "reply"), "object", "zoom")
    BINDINGS = [
        Binding("left", "jump('claim')", show=False),
        Binding("right", "jump('reply')", show=False),
    ]

    @dataclass
    class Jumped(Message):
        objection: Objection
        part: Aspect

    def __init__(self) -> None:
        super().__init__()
        self._entries: list[Entry] | None = None

    def show(self, state: RunState) -> None:
        if (entries := ledger(state)) == self._entries:
            return
        self._entries, highlighted = entries, self.highlighted or 0
        options = [part for entry in entries for part in (None, Option(Sheet(_rows(entry, state))))][1:]
        self.set_options([]).add_options(
            options or [Option(line("No objection was raised.", "$muted"), disabled=True)]
        )
        self.highlighted = highlighted if entries else None

    def action_jump(self, part: Aspect) -> None:
        if self._entries and self.highlighted is not None:
            self.post_message(self.Jumped(self._entries[self.highlighted].objection, part))

    def on_option_list_option_selected(self) -> None:
        self.action_jump("objection")


def _rows(entry: Entry, state: RunState) -> Iterator[Part]:
    objection, outcome = entry.objection, entry.outcome
    ruled = (
        plain(outcome.status, f"bold {RULING_STYLES[outcome.status]}")
        if outcome
        else plain("not ruled on", "$muted")
    )
    about = plain(
        f" · {objection.severity} · round {objection.round} · {wording.raised_by(objection, state)}", "$muted"
    )
    yield Row(Content.assemble(ruled, about), plain(f"O{objection.number}".ljust(8), "bold $critic"))
    reply = one_line(bare(entry.reply or "")).removeprefix(f"O{objection.number}").lstrip(" .:")
    details = [
        ("Claim", entry.claim, "$muted"),
        *(("Attack", text, "") for text in (objection.text, *objection.other_wordings)),
        ("Reply", reply if len(reply) <= _REPLY_LENGTH else f"{reply[:_REPLY_LENGTH]}…", "$muted"),
        ("Ruling", outcome.reason if outcome else None, ""),
    ]
    yield from (labelled(name, text, style, width=8) for name, text, style in details if text)
