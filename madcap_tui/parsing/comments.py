"""Tells code from its comments and docstrings, in any language that Pygments knows."""

import re
from contextlib import suppress

from pygments.lexer import Lexer
from pygments.lexers import find_lexer_class_by_name, find_lexer_class_for_filename
from pygments.token import Comment, String
from pygments.util import ClassNotFound

_DIRECTIVES = (Comment.Preproc, Comment.PreprocFile)
# Pygments takes any Python string in triple quotes that opens a line for a docstring, as it would a query.
_BEFORE_A_VALUE = ("(", "[", ",", "=", "+")
_SHEBANG = re.compile(r"#! ?\S*/(?:env +(?:-\S+ +)*)?([a-z]+)")


def lexer_for(path: str, text: str) -> type[Lexer] | None:
    """The language of a file, by its name or else its shebang."""
    lexer: type[Lexer] | None = find_lexer_class_for_filename(path)
    if not lexer and (program := _SHEBANG.match(text)):
        with suppress(ClassNotFound):
            lexer = find_lexer_class_by_name("js" if program[1] == "node" else program[1])
    return lexer


def with_comments_blanked(text: str, path: str) -> str:
    """The text with a space for each character of a comment. That of an unknown language is unchanged."""
    if not (lexer := lexer_for(path, text)):
        return text
    pieces, last_code = [], ""
    for _, kind, piece in lexer().get_tokens_unprocessed(f"{text}\n"):
        is_docstring = kind in String.Doc and not last_code.endswith(_BEFORE_A_VALUE)
        if is_docstring or (kind in Comment and kind not in _DIRECTIVES):
            pieces.append("\n".join(" " * len(line) for line in piece.split("\n")))
        else:
            pieces.append(piece)
            last_code = piece.strip() or last_code
    blanked = "".join(pieces)[:-1]
    return blanked if len(blanked) == len(text) else text
