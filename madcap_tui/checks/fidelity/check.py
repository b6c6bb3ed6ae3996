"""Flags dropped, added and changed parts of a rewrite. Changes of meaning are left to the second reader."""

import re
from collections.abc import Iterable, Iterator, Sequence

from madcap_tui.checks.fidelity.pairing import Group, pair
from madcap_tui.checks.fidelity.sentences import Statement, split, statements_in
from madcap_tui.core.domain import Drift, Passage
from madcap_tui.core.events import Restated
from madcap_tui.parsing.highlights import quoted_span
from madcap_tui.parsing.words.quantities import Quantity

# Claims that lack most of the sentences, and most of the length, have lost substance whatever a reader says.
_MIN_LOST = 4
# Characters that claims may add for standing alone, beyond twice the answer and once the question.
_ROOM_TO_REWORD = 100

_IDENTIFIER = re.compile(r"(?<![\w-])(?:--[a-z][\w-]*+|[A-Za-z\d]++(?:_[A-Za-z\d]++)++)", re.ASCII)


class _FactIndex:
    """The figures and identifiers that some statements hold, however they are written."""

    def __init__(self, statements: Sequence[Statement]) -> None:
        self._amounts = {key for each in statements for figure in each.quantities for key in figure.offers}
        self._identifiers = {_spelling(name) for name in _identifiers(statements)}

    def missing_figures(self, statements: Iterable[Statement]) -> list[Quantity]:
        """The figures of `statements` that are not among these, each once."""
        figures = (figure for each in statements for figure in each.quantities if figure.sure)
        missing = {each.offers: each for each in figures if each.accepts.isdisjoint(self._amounts)}
        return list(missing.values())

    def missing_identifiers(self, statements: Iterable[Statement]) -> list[str]:
        """The identifiers of `statements` that are not among these, each once."""
        return [name for name in _identifiers(statements) if _spelling(name) not in self._identifiers]


def align(answer: str, claims: Sequence[str], question: str = "") -> list[Passage]:
    """Pair the answer's sentences with its claims, as passages in order, each with its drift flags."""
    spans, sentences = split(answer), statements_in(answer)
    restated = [Statement(claim) for claim in claims]
    given, claimed = _FactIndex([*sentences, *statements_in(question)]), _FactIndex(restated)
    padded = sum(map(len, claims)) > 2 * len(answer) + len(question) + _ROOM_TO_REWORD
    groups = pair(sentences, restated)
    gutted = 3 * sum(map(len, claims)) < len(answer) and _mostly_lost(sentences, groups)
    loss = Drift(kind="dropped", text="no claim restates this", firm=gutted)
    passages, dropped = [], set[str]()
    for group in groups:
        source, made = [sentences[at] for at in group.sentences], [restated[at] for at in group.claims]
        if not source:
            text = "the answer has no sentence for this"
            drift = [Drift(kind="added", text=text, quote=claims[group.claims[0]], firm=padded)]
        elif not made:
            drift = [] if group.repeats or source[0].is_filler else [loss]
        else:
            drift = list(_replacements(source, made, given, claimed))
        quoted = answer[spans[group.sentences[0]].start : spans[group.sentences[-1]].end] if source else ""
        numbers = tuple(claim + 1 for claim in group.claims)
        if drift == [loss]:  # Once for each sentence, however often the answer repeats it.
            drift = [] if quoted in dropped else drift
            dropped.add(quoted)
        passages.append(Passage(source=quoted, claims=numbers, drift=tuple(dict.fromkeys(drift))))
    return passages


def _mostly_lost(sentences: Sequence[Statement], groups: Iterable[Group]) -> bool:
    kept = {sentences[at].text for each in groups if each.claims or each.repeats for at in each.sentences}
    lost = {each.text for each in sentences if not each.is_filler} - kept
    return len(lost) >= max(_MIN_LOST, 2 * len(kept))


def with_changes(
    passages: Sequence[Passage], claims: Sequence[str], changes: Iterable[Drift]
) -> list[Passage]:
    """Attach the second reader's flags to the passages that they quote, replacing the unsure flags."""
    from rapidfuzz.fuzz import partial_ratio

    texts = ["\n".join([each.source, *(claims[number - 1] for number in each.claims)]) for each in passages]
    flags = [[drift for drift in each.drift if drift.firm] for each in passages]
    for change in changes:
        exact = next((at for at, text in enumerate(texts) if quoted_span(change.quote, text)), None)
        # A quote that runs over several passages goes to the one that it shares most with.
        likeness = [partial_ratio(change.quote, text) for text in texts] if exact is None else []
        flags[likeness.index(max(likeness)) if exact is None else exact].append(change)
    return [
        each.model_copy(update={"drift": tuple(drift)}) for each, drift in zip(passages, flags, strict=True)
    ]


def mended_claims(answer: str, first: Restated, fresh: Restated) -> Sequence[str]:
    """Merge a retried restatement with the first one's sound claims. Dropping a changed figure is no fix."""
    sound = [each for each in first.passages if not any(drift.firm for drift in each.drift)]
    claims = []
    for passage in fresh.passages:
        kept = next((each.claims for each in sound if passage.source in each.source), ())
        claims += [fresh.claims[at - 1] for at in passage.claims] or [first.claims[at - 1] for at in kept]
    before, after = (len(lost_figures(answer, "\n".join(each))) for each in (first.claims, claims))
    return first.claims if any(each.kind == "number" for each in first.drift) and after >= before else claims


def lost_figures(original: str, rewrite: str) -> list[str]:
    """The figures of `original` that `rewrite` lacks, as they were written."""
    return [each.text for each in _FactIndex(statements_in(rewrite)).missing_figures(statements_in(original))]


def _replacements(
    source: Sequence[Statement], claims: Sequence[Statement], given: _FactIndex, claimed: _FactIndex
) -> Iterator[Drift]:
    """Flag each figure or identifier of a passage that its claims replaced with one found nowhere else."""
    invented = {_kind(each): each for each in given.missing_figures(claims) if _digits(each)}
    for old in claimed.missing_figures(source):
        new = invented.get(_kind(old))
        # 1.500 and 1,500 each mean two things around the world.
        if new and _digits(old) not in ("", _digits(new)):
            del invented[_kind(old)]
            yield Drift(kind="number", text=f"{old.text} became {new.text}", quote=new.text)
    for lost, made_up in zip(
        claimed.missing_identifiers(source), given.missing_identifiers(claims), strict=False
    ):
        yield Drift(kind="name", text=f"{lost} became {made_up}", quote=made_up)


def _kind(figure: Quantity) -> tuple[str, str]:
    """Its dimension, or else what it counts. Figures in two unknown units may be one amount."""
    return figure.dimension, "" if figure.dimension else figure.noun


def _digits(figure: Quantity) -> str:
    """Empty for a figure in words, or a fraction: "to a tenth" may be put as "by 90%"."""
    is_fraction = figure.dimension == "percent" and "%" not in figure.text
    return "" if is_fraction else re.sub(r"\D", "", figure.text)


def _identifiers(statements: Iterable[Statement]) -> Iterable[str]:
    return dict.fromkeys(name for each in statements for name in _IDENTIFIER.findall(each.text))


def _spelling(identifier: str) -> str:
    return re.sub("[-_]", "", identifier).casefold()
