"""Whether two short answers are the same, as far as that can be told without a model.

A false match manufactures consensus and a missed one costs a call, so whatever is in doubt stays apart.
"""

from madcap_tui.rules.canonical.comparing import contradict, same_answer
from madcap_tui.rules.canonical.parsing import form_of

__all__ = ["contradict", "form_of", "same_answer"]
