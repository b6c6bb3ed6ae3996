"""Finds the data in an answer, which is Markdown, and in a question, where it may stand anywhere."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache

from madcap_tui.parsing.exhibits import DataSpan, TextLine, fenced, language_of, lines_of
from madcap_tui.parsing.exhibits.blocks import data_blocks
from madcap_tui.parsing.exhibits.inline import data_in_sentences
from madcap_tui.parsing.exhibits.signs import is_plain_words
from madcap_tui.parsing.markdown.parser import markdown

_MAY_HOLD_DATA = re.compile(r"```|~~~|\||\t| {4}")
_PROSE_LANGUAGES = {"text", "txt", "plain", "plaintext", "markdown", "md", "none"}
_CODE_MARKS = re.compile(r"[=;{}<>|$\\#]|\w\(|(?:^|\s)--?[a-z]|^\s{2,}|^\s*[\w.-]+:(\s\S+)?$")
_TABLE_MARGIN = re.compile(r"^(?:[ \t>]|(?:[-*+]|\d{1,9}[.)])[ \t](?![ \t]*\|[ \t]*:?-))*+")
_ROW_MARGIN = re.compile(r"^[ \t>]*+")

Finder = Callable[[str], Iterator[DataSpan]]

# Looser than Markdown, since people open a fence at the end of a sentence and close it after the code.
_FENCE = re.compile(
    r"(?:^(?P<margin>[ \t>]*+)(?=`)|^ {0,3}(?=~{3,}+ ?[\w+#.-]*+\r?$)|(?<=[^`\n])(?=`{3,}+[\w+#.-]*+ *+\r?$))"
    r"(?P<fence>(?P<mark>[`~])(?P=mark){2,}+)(?P<tag>[^`\n]*+)\n(?P<body>(?s:.*?))"
    r"(?:^[ \t>]*+(?P=fence)(?P=mark)*+(?!\w)|(?<=[^`~\s])(?=`)(?P=fence)(?=[ \t?]*+\r?$)|\Z)",
    re.MULTILINE,
)


# Each step of a debate lifts the code from all its answers anew.
@lru_cache(maxsize=32)
def data_in_answer(answer: str) -> tuple[DataSpan, ...]:
    """Find code blocks and tables. Fenced prose is not data: it would carry rhetoric past the restater."""
    return tuple(_blocks_and_tables(answer)) if _MAY_HOLD_DATA.search(answer) else ()


def _blocks_and_tables(answer: str) -> Iterator[DataSpan]:
    lines = lines_of(answer)
    for token in markdown().parse(answer):
        if token.map is None or token.type not in ("table_open", "fence", "code_block"):
            continue
        rows = lines[slice(*token.map)]
        if token.type == "table_open":
            yield _table(rows)
            continue
        is_fence, language = token.type == "fence", language_of(token.info)
        content = _with_endings(token.content, rows[1:] if is_fence else rows)
        closed = len(rows) > token.content.count("\n") + 1 and token.markup in rows[-1].text
        is_prose = (is_fence and not closed) or _is_prose(content, language if is_fence else "text")
        if is_fence or not is_prose:
            yield DataSpan(rows[0].start, rows[-1].end, content, language, is_prose)


def _table(lines: Sequence[TextLine]) -> DataSpan:
    # Markdown takes a sentence right under a table for one more row.
    rows = lines[: next((at for at, line in enumerate(lines) if at > 1 and "|" not in line.text), None)]
    header, *body = rows
    texts = [_TABLE_MARGIN.sub("", header.text), *(_ROW_MARGIN.sub("", row.text) for row in body)]
    return DataSpan(header.start, rows[-1].end, _with_endings("\n".join(texts), rows), "table")


def _with_endings(content: str, lines: Sequence[TextLine]) -> str:
    """Put back the CRLFs that the parser has turned into line feeds."""
    texts = content.removesuffix("\n").split("\n") if content else []
    return "".join(
        text + ("\r\n" if line.ending == "\r\n" else "\n") for text, line in zip(texts, lines, strict=False)
    )


def _is_prose(content: str, language: str) -> bool:
    """Whether a block holds mostly sentences. Its language tag alone cannot be trusted."""
    lines = [line for line in content.splitlines() if line.strip()]
    if language.lower() in _PROSE_LANGUAGES:
        sentences = sum(map(is_plain_words, lines))
        mostly_sentences = sentences * 2 >= len(lines)
    else:
        sentences = sum(_is_sentence(line, language) for line in lines)
        mostly_sentences = sentences * 2 > len(lines) - (0 if language else 1)
    return mostly_sentences and sum(len(span.content) for span in data_blocks(content)) * 2 <= len(content)


def _is_sentence(line: str, language: str) -> bool:
    words, ends = line.split(), line.rstrip().endswith((".", "!", "?")) and not line.endswith(" .")
    if language and words[0].islower():
        return False
    could_be_code = bool(language) or sum(map(str.isupper, words)) > 1
    return not _CODE_MARKS.search(line) and (
        len(words) >= 3 if ends else len(words) >= 6 and not could_be_code
    )


def with_code_fenced(answer: str) -> str:
    """Put back the fences that an answer loses when it is copied from a chat window or a terminal."""
    if _FENCE.search(answer):
        return answer
    parts, done = [], 0
    for span in data_blocks(answer):
        if span.language != "table":
            parts += [answer[done : span.start], fenced(span.content, span.language)]
            done = span.end
    return "".join([*parts, answer[done:]])


def data_in_question(question: str) -> Iterator[DataSpan]:
    return _search_with(question, 0, [_fences, data_blocks, data_in_sentences])


def _search_with(text: str, offset: int, finders: Sequence[Finder]) -> Iterator[DataSpan]:
    """Each finder searches what those before it have left."""
    if not finders or not text.strip():
        return
    done = 0
    for span in finders[0](text):
        yield from _search_with(text[done : span.start], offset + done, finders[1:])
        yield span._replace(start=offset + span.start, end=offset + span.end)
        done = span.end
    yield from _search_with(text[done:], offset + done, finders[1:])


def _fences(text: str) -> Iterator[DataSpan]:
    for match in _FENCE.finditer(text):
        lines = match["body"].splitlines(keepends=True)
        if content := "".join(line.removeprefix(match["margin"] or "") for line in lines):
            yield DataSpan(match.start(), match.end(), content, language_of(match["tag"]))
