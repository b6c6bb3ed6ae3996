"""Tells prose from code and settings. Anyone can write that a value is checked, so prose proves nothing."""

import re

from madcap_tui.parsing.comments import lexer_for

_DOCUMENT = re.compile(
    r""".*\.(?: md|mdx|markdown|rst|adoc|asciidoc|org|pod|rdoc|textile|wiki|tex|texi|man|[1-9]
    | te?xt|rtf|pdf|docx|eml|log|diff|patch|bak|old|orig|rej ) | (?:.*/)?docs?/.*\.html?""",
    re.VERBOSE | re.IGNORECASE,
)
_SETTINGS_AS_TEXT = re.compile(r"(?:.*[/_.-])?(?:(?:requirements|constraints)\b.*|CMakeLists|robots)\.txt")
_NOTES = re.compile(
    r"(?:.*/)?(?:readme|change(?:log|s)|history|news|notes|todo|licen[cs]e|copying|notice|authors|install)"
    r"(?:[.-][a-z]+)?",
    re.IGNORECASE,
)
_MARKUP = re.compile(r".*\.(?:x?html?|xml)", re.IGNORECASE)
_TAG = re.compile(r"<[/!a-zA-Z][^<>]*>|&\w+;")
_TEMPLATE_TAG = re.compile(r"\{[{%]|<%")
_CODE_SIGN = re.compile(r"""[={}<>$|&]|\w[(\[]|[:;]$|: *["'\d]""")
_SENTENCE = re.compile(r"(?:\b[^\W\d_]+,? ){3}[^\W\d_]|[^\W\d_][.!?。]$")


def is_document(path: str, text: str) -> bool:
    """Whether a file is only for reading, or is a log or an old copy."""
    if _DOCUMENT.fullmatch(path):
        return not _SETTINGS_AS_TEXT.fullmatch(path)
    return bool(_NOTES.fullmatch(path)) and not (text.startswith("#!") or lexer_for(path, text))


def is_prose(words: str, path: str, text: str) -> bool:
    """Whether these words of a file are prose. Where its name does not tell, their form must."""
    if is_document(path, text):
        return not (path.endswith(".txt") and _TEMPLATE_TAG.search(words))
    if lexer_for(path, text) and not _MARKUP.fullmatch(path):
        return False
    words = _TAG.sub("", words).strip()
    return bool(_SENTENCE.search(words)) and not _CODE_SIGN.search(words)
