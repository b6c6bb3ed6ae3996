"""The form of an answer in words: a choice, or any other phrase."""

import re
from dataclasses import replace
from itertools import pairwise

from madcap_tui.rules.canonical.form import Amount, Form
from madcap_tui.rules.canonical.gists import QUALIFIER
from madcap_tui.rules.canonical.leanings import leanings_of
from madcap_tui.rules.canonical.negation import NEGATION
from madcap_tui.rules.canonical.tokens import folded, in_figures, tokens_in
from madcap_tui.rules.wording.quantities import one_of
from madcap_tui.rules.wording.words import NOT, stems, word_set

_POLAR = dict.fromkeys(word_set("yes true 예 네 참 맞습니다 그렇습니다"), "yes") | dict.fromkeys(
    word_set("no false 아니요 아니오 아뇨 거짓 아닙니다"), "no"
)
_CHOICE = re.compile(
    rf"(?:(?P<polar>{one_of(_POLAR)})(?:[.!]*$|[,.!:;] | [-—] )"
    r"|(?P<named>(?:option|choice) )?\(?(?P<letter>[a-j])"
    r"(?:[).번]*$|[):] |(?(named)[,.]? |\. (?![a-z]\.))))(?P<rest>.*)",
    re.IGNORECASE | re.DOTALL,
)
# "A" is no article in "A over B".
_ARTICLE = re.compile(
    r"\b(?:the|an|(?:(?-i:a)|^a)(?! (?:and|or|is|over|then|to|vs|[a-z])\b)) (?=[\w$€£\"“'])", re.IGNORECASE
)
_MARKS = re.compile(r"(?<=[a-zA-Z])'(?=[a-zA-Z])|(?<![\w)])\*\*(?=\w)|(?<=\w)\*\*(?![\w(-])")
(_FALSE,) = stems("false")
_OPERATORS = frozenset("+-*/^=<>√")


def choice_form(text: str) -> Form | None:
    if not (found := _CHOICE.fullmatch(text)):
        return None
    choice = _POLAR.get((found["polar"] or "").casefold()) or found["letter"].lower()
    rest = found["rest"]
    gists = [] if QUALIFIER.search(rest) else [choice, rest] if rest and found["letter"] else [choice]
    body = prose_form(rest)
    return replace(body, tokens=(choice, *body.tokens), gists=frozenset(gists), choice=choice, bare=not rest)


def prose_form(text: str) -> Form:
    figures = _ARTICLE.sub("", in_figures(text)).replace("&", " and ")
    tokens = tokens_in(_MARKS.sub("", figures))
    is_formula = not _OPERATORS.isdisjoint(tokens)
    words, cues = stems(text), NEGATION.findall(text)
    denied = frozenset(word for previous, word in pairwise(words) if previous == NOT)
    return Form(
        text=text,
        tokens=tuple(t if is_formula else folded(t) for t in tokens if is_formula or t not in ("(", ")")),
        amounts=tuple(token for token in tokens if isinstance(token, Amount)),
        leanings=leanings_of(text),
        negations=len(cues) + words.count(_FALSE),
        denied=denied,
        affirmed=frozenset(words) - denied,
    )
