"""Finds the code and the figures of a verdict that nobody had the chance to attack."""

import re
from collections.abc import Iterable, Iterator, Sequence
from textwrap import dedent

from madcap_tui.checks.fidelity.check import lost_figures
from madcap_tui.parsing.markdown.parser import markdown

# A code span that ends like a whole statement is there to be run, and is no mere mention.
_STATEMENT = re.compile(r"(?<!`)`(\w+ [^`\n]+;)`")
_ITEM_NUMBER = re.compile(r"(?<!\S)\(?(\d)[.)](?=\s)")


def new_code(
    verdict: str, standing: Sequence[str], said: Sequence[str], given: Sequence[str]
) -> Iterator[str]:
    """Describe each code block of a verdict that is not whole in `standing`, nor quotes prose or `given`."""
    brought, statements = _blocks([verdict]), _STATEMENT.findall(verdict)
    if not (brought or statements):
        return
    whole, written = _blocks(standing), _blocks(said)
    for code in statements:
        is_shortened = any(_quotes(code.rstrip(";"), each) for each in written)
        if is_shortened and not any(_quotes(code, f"{each};") for each in (*whole, *standing)):
            yield "a statement that is not whole in the final position"
    for code in brought:
        if code in whole:
            continue
        if code in written:
            yield "code that the final position does not have"
        elif any(_quotes(code, each) for each in written):
            yield "code that is nowhere in the record but as part of a longer block"
        elif not any(_quotes(code, each) for each in (*said, *given)):
            yield "code that is nowhere in the record"


def new_figures(answer: str, said: Sequence[str], given: Sequence[str]) -> Iterator[str]:
    """Describe each figure of a verdict's answer that no seat said and no attachment holds."""
    is_a_list = _ITEM_NUMBER.findall(answer)[:2] == ["1", "2"]
    for figure in lost_figures(_ITEM_NUMBER.sub("", answer) if is_a_list else answer, "\n".join(said)):
        # An attachment may be huge, so it is only searched for the digits.
        digits = re.search(r"\d+(?:[.,]\d+)*", figure)
        if digits and not any(
            re.search(rf"(?<![\d.]){re.escape(digits[0])}(?!\.?\d)", each) for each in given
        ):
            yield f"the figure {figure}, which is nowhere in the record"


def _blocks(texts: Iterable[str]) -> list[str]:
    tokens = (token for text in texts for token in markdown().parse(text))
    blocks = (dedent(token.content).splitlines() for token in tokens if token.type in ("fence", "code_block"))
    return ["\n".join(line.rstrip() for line in lines if line.strip()) for lines in blocks]


def _quotes(code: str, text: str) -> bool:
    return " ".join(code.split()) in " ".join(text.split())
