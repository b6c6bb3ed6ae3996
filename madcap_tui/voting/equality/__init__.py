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
from madcap_tui.voting.equality.parsing import parse_answer

__all__ = [
    "adds_to",
    "certainly_differ",
    "differ_only_in_words",
    "gives_another_figure",
    "parse_answer",
    "same_answer",
]
