"""Conditions that a restatement lost."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from madcap_tui.domain import Drift
from madcap_tui.rules.drift.rhetoric import RHETORIC
from madcap_tui.rules.drift.statement import Comparison, Side, Statement
from madcap_tui.rules.wording.quantities import quantities_in
from madcap_tui.rules.wording.vocabulary import ideas, shares_root
from madcap_tui.rules.wording.words import NOT, any_of, is_hangul, word_set

_ENGLISH_MARKER = any_of(r"""
    (?:only_)?(?:if|when|whenever|until) unless (?:as|so)_long_as assuming supposing on_(?:the_)?condition
    in_case in_the_event subject_to except by(?=_default) ^should(?=_(?:you|the|it)\b)
    (?:only_)?(?<!at_)once(?=_(?:you|the|it|we|your|they|that|all|\w+_(?:are|have|\w+s))\b)
    provid(?:ed|ing)(?=_(?:that|you|the|it|we|your|they|there|\w+_(?:is|are))\b) (?<=,_)provided(?!_by)
    only_(?:for|on|in|with|after|under|during|while|where)
    with(?=_(?:[\w-]+_){1,3}(?:enabled|disabled|turned_o|in_place))
    ^(?:for|under|with|during)(?=_(?!your|this|that|all|what|now|example|instance|the_\w+,)[^_,]+_[^,]{1,40},)
""")
_NOT_WHETHER = "".join(
    rf"(?<!\b{word} )" for word in sorted(word_set("even as check see ask know sure wonder what"))
)
_ENGLISH = re.compile(
    rf"\b(?=[a-z]){_NOT_WHETHER}(?P<marker>{_ENGLISH_MARKER}) "
    r"(?P<body>(?:[^,;:—–().!?]|[.,](?=\w)){1,160})",
    re.IGNORECASE,
)

# 면 also ends nouns (화면), connectives (그러면) and advice (쓰면 된다).
_KOREAN_IF = (
    r"(?<=[가-힣])(?<!\b[반측화표전정단장국평내외지후수라냉대서])"
    r"(?<!그러)(?<!그렇다)(?<!아니)(?<!따르)(?<!비하)(?<!비교하)(?<!보)"
    r"면\b(?! (?:안 ?)?[되된됩돼될]| 좋겠| 충분| 끝)"
)
_KOREAN_WHEN = any_of(r"""
    경우(?:에는|에만|에|엔|라면)?\b (?<![그이])때(?:에?[는만]|에)?\b (?<=는_)한\b(?!_[번가대개명달])
    (?:전제|조건|가정)(?:_?하에서?|에서|으로|로)[는만]?\b 에_한[해하]\w* 에서만\b [어아해여]야만\b
    (?<=_)시에?[는만]?\b
""")
_KOREAN_MARKER = re.compile(f"{_KOREAN_IF}|{_KOREAN_WHEN}")
# A Korean condition stands before its marker, and reaches back to a topic or another clause.
_KOREAN = re.compile(
    r"\b(?P<body>(?:[^\s,.]{1,20}(?<![은는고며데])(?<!지만) ){0,3}"
    r"(?:[^\s,.]{1,20} (?=경우|때|한\b|전제|조건|가정))?[^\s,.]{0,20}?)"
    rf"(?P<marker>{_KOREAN_MARKER.pattern})"
)

# Ways to keep a condition that are too common to count as making one.
_LOOSE_ENGLISH = any_of(r"""
    if when once unless until without under given after before during where while upon requir\w+ depend\w*
    condition\w* contingent assum\w+ provided otherwise only beyond above below whose who
""")
_LOOSE_KOREAN = any_of(r"""
    면\b 경우 때 \b시\b \b[후전뒤] 이[후상하전] 위[해한] 에서 에[는게] 환경 상황 상태 수록 따라 통해
""")
_LOOSE_MARKER = re.compile(
    rf"\b(?P<english>{_LOOSE_ENGLISH})\b|(?P<korean>{_LOOSE_KOREAN})|\b(?:for|with|at|in|on|to|that)\b",
    re.IGNORECASE,
)
_SECOND_CONDITION = re.compile(r" and (?=(?:you|(?:the |your )?\w+ (?:is|are|has|have|stays?)) )")
_KOREAN_CAUSE = re.compile(r"므로|때문에|니까")
_LEADING_MARKER = re.compile(r"\s*(?:if|when|unless|as long as)\b", re.IGNORECASE)


_SLIGHT = frozenset(ideas("still already ever even happen"))
_MOST_CONDITIONS = 12
"""Each is checked against its whole passage, so an endless sentence would take quadratic time."""


@dataclass(frozen=True)
class _Condition:
    quote: str
    body: str
    ideas: frozenset[str]


def is_conditional(clause: str) -> bool:
    return bool(_LEADING_MARKER.match(clause)) or clause.endswith("면")


def condition_drift(passage: Comparison, nearby_claims: Side) -> Iterator[Drift]:
    """`nearby_claims` have no source of their own, and may be a condition split off in other words."""
    conditions = [
        (condition, statement)
        for statement in passage.source.statements
        if statement.asserts
        for condition in _conditions(statement.text)
    ]
    if not conditions:
        return
    claims = Side([*passage.claims.statements, *nearby_claims.statements])
    restated = [condition for claim in claims.statements for condition in _conditions(claim.text)]
    stated = frozenset(idea for condition, _ in conditions for idea in condition.ideas)
    reworded = any(condition.ideas.isdisjoint(stated) for condition in restated)
    for condition, statement in conditions[:_MOST_CONDITIONS]:
        if not restated and _stated_as_fact(condition, claims):
            yield Drift(kind="condition", text=f'stated the condition "{condition.quote}" as a fact')
        elif not reworded and _is_lost(condition, statement, claims, passage):
            yield Drift(kind="condition", text=f'lost the condition "{condition.quote}"')


def _conditions(text: str) -> Iterator[_Condition]:
    for match in (*_ENGLISH.finditer(text), *_korean_matches(text)):
        body = _without_main_clause(match)
        if is_hangul(match["marker"]):
            parts = [(match[0].strip(), match[0] if match["marker"] == "면" else body)]
        else:
            parts = [(f"{match['marker']} {part}".strip(), part) for part in _SECOND_CONDITION.split(body)]
        for quote, part in parts:
            found = frozenset(ideas(part)) - {NOT}
            if found - RHETORIC - _SLIGHT:
                yield _Condition(quote, part, found)


def _korean_matches(text: str) -> Iterator[re.Match[str]]:
    return _KOREAN.finditer(text if _KOREAN_MARKER.search(text) else "")


def _without_main_clause(match: re.Match[str]) -> str:
    """No comma ends the condition in "if it breaks you can roll back"."""
    if is_hangul(match["marker"]):
        return match["body"]
    return re.split(r"(?<=\w)(?<!and)(?<!^that) (?:then|you|but|so|because|since|which)\b", match["body"])[0]


def _is_lost(condition: _Condition, statement: Statement, claims: Side, passage: Comparison) -> bool:
    rest = frozenset(ideas(statement.text.replace(condition.body, " ")))
    own = condition.ideas - rest
    fresh = frozenset(filter(str.isalpha, claims.ideas - passage.source.ideas))
    kept = _kept(own, claims.ideas - rest)
    rest_kept = _kept(rest, claims.ideas)
    if len(kept) * 3 >= len(own) or (kept and len(fresh) > 1):
        return False
    # "If it is 10k a day" is kept by "10k a day".
    figures = [each for each in quantities_in(condition.body) if each.sure]
    if figures and len(own) <= 3 and all(map(claims.states, figures)):
        return False
    if not rest_kept or _has_loose_condition(claims.text, fresh):
        return False
    # New words beyond those that replace the main clause's may be the condition, reworded.
    return len(fresh) - len(rest - rest_kept) <= min(2, len(own))


def _kept(old: frozenset[str], new: frozenset[str]) -> set[str]:
    """Loosely, so that "failure" keeps "fails"."""
    text = " ".join(new)
    return {idea for idea in old if idea in new or shares_root(idea, text)}


def _has_loose_condition(claims: str, fresh: frozenset[str]) -> bool:
    """Whether a word such as "for" or "under" brings in new content: "for small teams"."""
    for marker in _LOOSE_MARKER.finditer(claims):
        if marker["korean"]:
            governed = ideas(claims[max(0, marker.start() - 20) : marker.end()])[-2:]
        else:
            governed = ideas(claims[marker.end() : marker.end() + 40])[:2]
        # A bare preposition is weak evidence, so it needs two new words.
        if len(fresh.intersection(governed)) >= (1 if marker.lastgroup else 2):
            return True
    return False


def _stated_as_fact(condition: _Condition, claims: Side) -> bool:
    if is_hangul(condition.quote[-1]):
        causes = (_KOREAN_CAUSE.split(claim.text)[:-1] for claim in claims.statements)
        return any(
            len(condition.ideas) > 1 and condition.ideas <= set(ideas(part))
            for parts in causes
            for part in parts
        )
    if not condition.quote.lower().startswith(("if", "as long", "provided", "assuming", "only if")):
        return False
    body = condition.body.strip().lower()
    return any(
        re.search(rf"(?:^|\b(?:because|since|and) ){re.escape(body)}(?:[.,]|$)", claim.text.lower())
        for claim in claims.statements
    )
