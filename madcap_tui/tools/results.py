"""Keeps what a look gives back masked, printable and within its limit."""

from collections.abc import Sequence

from madcap_tui.checks.secrets import masked
from madcap_tui.core.evidence import Excerpt, ToolResult
from madcap_tui.core.text import counted, first_few, printable, without_escapes

MAX_CHARACTERS = 12_000
MAX_CONTENT = MAX_CHARACTERS - 1_000
"""The rest is for notes."""
MAX_OUTPUT_BYTES = 4_000_000
"""A program that prints more is stopped."""


class LookError(Exception):
    """A look that cannot be done as asked. The message tells the seat what would work."""

    @property
    def result(self) -> ToolResult:
        return ToolResult(outcome="error", text=str(self))


class AbsenceError(LookError):
    def __init__(self, path: str, namesakes: Sequence[str]) -> None:
        advice = "`list` shows what does."
        remedy = f"These have that name: {first_few(namesakes, ', ')}." if namesakes else advice
        super().__init__(f"{path} does not exist. {remedy}")
        self._echoes = (path, advice)

    @property
    def result(self) -> ToolResult:
        return ToolResult(outcome="error", text=str(self), absent=True, echoes=self._echoes)


class CannotRunError(Exception):
    """The tool cannot do this here, which says nothing about the code in question."""


def cleaned(text: str, known_secrets: Sequence[str], name: str = "") -> str:
    """Masked last, since a control character could split a secret."""
    return masked(printable(without_escapes(text)), known_secrets, name)[0]


def with_masked_paths(excerpts: Sequence[Excerpt], known_secrets: Sequence[str]) -> tuple[Excerpt, ...]:
    """A file's name may hold a secret too."""
    return tuple(each.model_copy(update={"path": cleaned(each.path, known_secrets)}) for each in excerpts)


def finished(result: ToolResult, known_secrets: Sequence[str]) -> ToolResult:
    """Mask the text, then cut its middle if it is too long: a program's conclusion comes last."""
    text = cleaned(result.text, known_secrets).rstrip()
    result = result.model_copy(
        update={
            "echoes": tuple(cleaned(each, known_secrets) for each in result.echoes),
            "excerpts": with_masked_paths(result.excerpts, known_secrets),
        }
    )
    room = MAX_CHARACTERS - sum(len(excerpt.path) + len(excerpt.text) for excerpt in result.excerpts)
    if len(text) <= room:
        return result.model_copy(update={"text": text})
    kept = room // 2 - 50
    mark = f"\n[cut here: {counted(len(text) - 2 * kept, 'character')} left out]\n"
    return result.model_copy(update={"text": text[:kept] + mark + text[-kept:], "cut": True})
