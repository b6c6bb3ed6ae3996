"""The JSON replies of self-refinement, and their schemas."""

from madcap_tui.core.replies import Critique
from madcap_tui.engine.schemas import MOST_OBJECTIONS, narrowed
from madcap_tui.engine.seat import ReplySchema


def feedback() -> ReplySchema[Critique]:
    return narrowed(Critique, objections={"maxItems": MOST_OBJECTIONS}, claim=None, exhibit=None)
