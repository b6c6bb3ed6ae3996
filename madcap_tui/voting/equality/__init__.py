"""What a program can be sure of about two short answers: that they are the same, or that they differ.

Most pairs of wordings are neither, and are left to a model.
"""

from madcap_tui.voting.equality.comparing import (
    adds_to,
    certainly_differ,
    differ_only_in_words,
    gives_another_figure,
    same_answer,
)
from madcap_tui.voting.equality.parsing import form_of

__all__ = [
    "adds_to",
    "certainly_differ",
    "differ_only_in_words",
    "form_of",
    "gives_another_figure",
    "same_answer",
]
