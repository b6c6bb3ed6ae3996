"""Flags dropped, added and changed parts of a rewrite. Changes of meaning are left to the second reader."""

from collections.abc import Iterable, Sequence

from madcap_tui.checks.fidelity.facts import FactIndex, replacements
from madcap_tui.checks.fidelity.pairing import pair
from madcap_tui.checks.fidelity.sentences import Statement, split, statements_in
from madcap_tui.core.domain import Drift, Passage
from madcap_tui.core.events import Restated
from madcap_tui.parsing.quotes import quoted_span

_DROPPED = Drift(kind="dropped", text="no claim restates this", firm=False)
# Characters that claims may add for standing alone, beyond twice the answer and once the question.
_ROOM_TO_REWORD = 100


def align(answer: str, claims: Sequence[str], question: str = "") -> list[Passage]:
    """Pair the answer's sentences with its claims, as passages in order, each with its drift flags."""
    spans, sentences = split(answer), statements_in(answer)
    restated = [Statement(claim) for claim in claims]
    given, claimed = FactIndex([*sentences, *statements_in(question)]), FactIndex(restated)
    padded = sum(map(len, claims)) > 2 * len(answer) + len(question) + _ROOM_TO_REWORD
    passages = []
    for group in pair(sentences, restated):
        source, made = [sentences[at] for at in group.sentences], [restated[at] for at in group.claims]
        if not source:
            text = "the answer has no sentence for this"
            drift = [Drift(kind="added", text=text, quote=claims[group.claims[0]], firm=padded)]
        elif not made:
            drift = [] if group.repeats or source[0].is_filler else [_DROPPED]
        else:
            drift = list(replacements(source, made, given, claimed))
        quoted = answer[spans[group.sentences[0]].start : spans[group.sentences[-1]].end] if source else ""
        numbers = tuple(claim + 1 for claim in group.claims)
        passages.append(Passage(source=quoted, claims=numbers, drift=tuple(dict.fromkeys(drift))))
    return passages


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
    return [each.text for each in FactIndex(statements_in(rewrite)).missing_figures(statements_in(original))]
