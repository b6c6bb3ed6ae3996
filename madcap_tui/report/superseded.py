"""Marks the code of an earlier answer that the final one no longer holds."""

import re

from madcap_tui.core.state import Round, RunState
from madcap_tui.parsing.markdown.parser import markdown
from madcap_tui.report.result import final_position

_MARK = "**Superseded: this code is not in the final answer.**"


def with_superseded_marked(earlier: Round, state: RunState) -> str:
    """Give the round's answer with a line above each such block."""
    answer, last = earlier.answer or "", next(reversed(state.answered_rounds), earlier)
    if answer == last.answer:
        return answer
    final = final_position(state, state.decision) if state.decision else last.answer or ""
    kept = {token.content.strip() for token in markdown().parse(final) if token.type == "fence"}
    lines = re.split(r"\r\n?|\n", answer)
    for token in markdown().parse(answer):
        if token.type == "fence" and token.map and token.content.strip() not in kept:
            margin, fence, rest = lines[token.map[0]].partition(token.markup)
            next_margin = re.sub(r"[^>\s]", " ", margin)
            lines[token.map[0]] = f"{margin}{_MARK}\n{next_margin}{fence}{rest}"
    return "\n".join(lines)
