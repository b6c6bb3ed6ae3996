"""Fenced code is evidence: it is lifted out of prose, and passes the barriers unchanged."""

import re
from collections.abc import Iterable

from madcap_tui.domain import Exhibit
from madcap_tui.rules.markdown import markdown

_PROSE_LANGUAGES = {"text", "txt", "plain", "plaintext", "markdown", "md", "none"}
_LANGUAGE = re.compile(r"^[\w+#.-]{1,24}")
_CODE_MARKS = re.compile(r"[=;{}<>|$\\#]|\w\(|(?:^|\s)--?[a-z]|^\s{2,}|^\s*[\w.-]+:(\s\S+)?$")


def fenced(content: str, language: str = "") -> str:
    """A fence longer than any inside `content`, which therefore cannot close it."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", content))])
    body = content.removesuffix("\n")
    return f"{fence}{language}\n{body}\n{fence}"


class Exhibits:
    """The exhibits of one conversation. The same code always gets the same label."""

    def __init__(self) -> None:
        self._by_content: dict[str, Exhibit] = {}

    def admit(self, attachments: Iterable[Exhibit]) -> None:
        """Attachments keep their names, and code that quotes one whole points to it."""
        for each in attachments:
            self._by_content.setdefault(_identity(each.content), each)

    def lift_from_question(self, question: str) -> tuple[str, list[Exhibit]]:
        return self._lift(question, keep_prose=False)

    def lift_from_answer(self, answer: str) -> tuple[str, list[Exhibit]]:
        """A fence of prose stays where it is: it would carry rhetoric past the restatement."""
        return self._lift(answer, keep_prose=True)

    def _lift(self, text: str, *, keep_prose: bool) -> tuple[str, list[Exhibit]]:
        if "```" not in text and "~~~" not in text:
            return text, []
        lines: list[str | None] = [*re.split(r"\r\n?|\n", text)]
        lifted = []
        for token in markdown().parse(text):
            if token.type != "fence" or token.map is None:
                continue
            first, end = token.map
            language = "".join(_LANGUAGE.findall(token.info.strip()))
            closed = end - first > token.content.count("\n") + 1 and token.markup in (lines[end - 1] or "")
            if keep_prose and (not closed or _is_prose(token.content, language)):
                stays = token.content.rstrip()
            else:
                label = f"Exhibit {len(self._by_content) + 1}"
                exhibit = Exhibit(label=label, content=token.content, language=language)
                lifted.append(self._by_content.setdefault(_identity(token.content), exhibit))
                stays = f"[{lifted[-1].label}]"
            lines[first:end] = [stays, *[None] * (end - first - 1)]
        return "\n".join(line for line in lines if line is not None), lifted


def _identity(code: str) -> str:
    """Indentation counts: it may be the very fix."""
    return code.lstrip("\n").rstrip()


def _is_prose(content: str, language: str) -> bool:
    """A fence is judged by what it holds too, since any tag can be put on a speech."""
    if language.lower() in _PROSE_LANGUAGES:
        return True

    def is_sentence(line: str) -> bool:
        words, ends = line.split(), line.rstrip().endswith((".", "!", "?")) and not line.endswith(" .")
        could_be_code = bool(language) or sum(map(str.isupper, words)) > 1
        return not _CODE_MARKS.search(line) and (
            len(words) >= 3 if ends else len(words) >= 6 and not could_be_code
        )

    lines = [line for line in content.splitlines() if line.strip()]
    return sum(map(is_sentence, lines)) * 2 > len(lines) - (not language)
