"""Splits Markdown into blocks, so that an answer can be drawn or restated while it still streams."""

import re
from collections.abc import Iterator

# Each further call repeats the restater's instructions. So a short answer is never cut, and the parts
# of a long one grow with it, which keeps the extra cost near a tenth.
FIRST_PART = 400
LATER_PART = 200
LATER_SHARE = 0.22

_FENCE = re.compile(r"^[ \t]*+(?:(?:[-*+]|\d{1,9}[.)]) ++)?(`{3,}+(?!.*`)|~{3,}+)(.*)$", re.MULTILINE)
_NO_PROSE = re.compile(r"```|~~~|\A\|")
_LEAD_IN = re.compile(r"(?:[:：]\**|\A#.*|\A\*\*[^.!?\n]*\*\*|\A---)\s*+\Z")


def blocks(text: str) -> Iterator[str]:
    """Split Markdown into parts that each parse alone: none ends in a fence, or before an indented line."""
    block, open_fence = "", ""
    for part in re.split(r"(?:(?<=\n\n)|(?<=\n\r\n))(?=\S)", text):
        block += part
        for fence, rest in _FENCE.findall(part):
            if not open_fence:
                open_fence = fence
            elif fence.startswith(open_fence) and not rest.strip():
                open_fence = ""
        if not open_fence:
            yield block
            block = ""
    if block:
        yield block


def is_lead_in(block: str) -> bool:
    """Whether the block is a heading or a lead-in, which means little without what follows it."""
    return bool(_LEAD_IN.search(block))


def lead_and_rest(answer: str) -> tuple[str, str]:
    """An answer's first paragraph of prose, and what follows it: the whole answer, if it is not first."""
    paragraphs = list(blocks(answer))
    lead = next((each for each in paragraphs if not is_lead_in(each) and not _NO_PROSE.search(each)), None)
    rest = "".join(paragraphs[1:]) if lead is paragraphs[0] else answer
    return lead or "The answer is in what follows.", rest


def finished_part(text: str) -> str:
    """The complete blocks of a streaming text, without a trailing heading or lead-in."""
    finished = list(blocks(text))[:-1]
    while finished and is_lead_in(finished[-1]):
        finished.pop()
    return "".join(finished)


def worth_a_call(finished: str, start: int) -> bool:
    """Whether `finished[start:]` is enough to restate by itself."""
    return shortfall(finished, start) <= 0


def shortfall(finished: str, start: int) -> float:
    """The least by which `finished` must grow before its text from `start` is worth a call."""
    return (max(LATER_PART, len(finished) * LATER_SHARE) if start else FIRST_PART) - (len(finished) - start)
