"""What an empty screen says."""

from madcap_tui.domain import Attachments
from madcap_tui.export.wording import receipt
from madcap_tui.ui.sheet import Part, line, spaced

_STEPS = (
    ("Judge", "$judge", "strips the slant from your question"),
    ("Answerer", "$answerer", "answers it"),
    ("Critic", "$critic", "attacks a neutral restatement, with no memory"),
    ("Judge", "$judge", "rules, with a label that has to be earned"),
)


def welcome(attachments: Attachments, *, seated: bool) -> list[Part]:
    next_step = "Type a question below, and press Enter."
    if not seated:
        next_step += (
            " No model is set up yet: MADCAP will offer those it finds, or its built-in engine, which "
            "needs no key."
        )
    return spaced(
        [
            [line("Ask something that you are about to act on.", "bold")],
            [line(does, "", f"{who:<10}", f"bold {style}") for who, style, does in _STEPS],
            [line(next_step, "$muted")],
            [line(text, "$accent", "Attached: ") for text in receipt(attachments.receipt)],
        ]
    )
