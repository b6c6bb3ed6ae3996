"""Unwraps an answer, and tells code and literals from prose."""

import re
from dataclasses import replace
from functools import lru_cache

from madcap_tui.rules.canonical.form import Form
from madcap_tui.rules.canonical.gists import captured, gists_of
from madcap_tui.rules.canonical.notation import without_notation
from madcap_tui.rules.canonical.prose import choice_form, prose_form

_LONGEST = 600
"""A longer text is no short answer: it matches only itself, word for word."""

_WRAPPER = re.compile(
    r"""
      (?:(?:so|thus|therefore),?\ )?(?:(?:the|my)\ )?(?:(?:final|correct|right)\ )?answer(?:\ is\b:?|\ ?:)(.+)
    | (?:the|this)\ (?:study|paper|analysis|data)\ (?:reports|reported|shows|showed|finds|found)\ (.+)
    | (?:정답|답)(?:은\ |\ ?:)(.+) | (.+?)\ ?입니다\.? | \*\*([^*]+)\*\*\.? | \*\*([\w ]+:)\*\*(.+)
    | \$\$([^$]+)\$\$\.? | \$([^$]+)\$\.? | \\[(\[]((?:(?!\\[(\[]).)+)\\[)\]]\.?
    """,
    re.IGNORECASE | re.VERBOSE | re.DOTALL,
)
_QUOTED = r"""```(?:\w*\n)?([\s\S]*?)\n?```|`([^`]+)`|"([^"]*)"|“([^“”]*)”|'((?:[^']|(?<=\w)'(?=\w))*)'"""
_WHOLLY_QUOTED = re.compile(rf"(?:{_QUOTED})\.?")
_COLLECTION = re.compile(r"(?:\[.*\]|\{.*\}|\([^()]*,.*\))\.?", re.DOTALL)
_LAYOUT = re.compile(r"""\s*([\[\]{}(),:])\s*|'((?:[^'\\]|\\.)*)'|"((?:[^"\\]|\\.)*)\"""")
_CODE_WORD = re.compile(
    r"""_\w | \w\w\( | \w\[ | [=!]= | -> | :: | && | \|\| | \\ | ^[a-z]{2,}\.[a-z]{2} | ^[a-z]{2,}[A-Z]
      | ^--\w | ^[.~]*/[a-zA-Z] | ^\.\w*[a-z] | ^[<@#$][a-zA-Z]""",
    re.VERBOSE,
)
# Spacing, case or punctuation that no prose has: a program's output, given without its quotes.
_NOT_PROSE = re.compile(
    r"""\t | \n\s | \s\n | \ {3} | [{}] | [()]{3} | \ -[a-zA-Z]+(?:\ |$) | [a-zA-Z][,;?!][a-zA-Z]
      | [a-z][A-Z]{2,}[a-z] | [A-Z]{2}[a-z]{2} | (?:[a-z][A-Z][a-z]*){2} | (?:\b[a-zA-Z]\ +){4} | ^[\W_]*$""",
    re.VERBOSE,
)
_INNER_QUOTE = re.compile(rf"(?<!\w)(?:{_QUOTED})(?!\w)")


@lru_cache(maxsize=2048)
def form_of(answer: str) -> Form:
    text = answer.strip()
    if len(text) > _LONGEST:
        return replace(prose_form(text), tokens=tuple(text.split()))
    while wrapped := _WRAPPER.fullmatch(text):
        text = captured(wrapped).strip()
    if quoted := _WHOLLY_QUOTED.fullmatch(text):
        return _literal(captured(quoted))
    if _COLLECTION.fullmatch(text):
        return _literal(text)
    plain = without_notation(text)
    code = tuple(word.rstrip(".,") for word in plain.split() if _CODE_WORD.search(word))
    quotes = tuple(map(captured, _INNER_QUOTE.finditer(text)))
    form = replace(choice_form(plain) or prose_form(plain), text=text, literals=quotes or code)
    if code or _NOT_PROSE.search(plain):
        return replace(form, tokens=(re.sub(r"(?<=[\w)])\.$", "", plain),))
    return replace(form, gists=form.gists | frozenset(gists_of(plain)))


def _literal(text: str) -> Form:
    if _COLLECTION.fullmatch(text):
        text = _LAYOUT.sub(lambda part: part[1] or repr(captured(part)), text.rstrip("."))
    form = choice_form(plain := without_notation(text)) or prose_form(plain)
    return replace(form, text=text, tokens=("`", text), literals=(text,), gists=frozenset())
