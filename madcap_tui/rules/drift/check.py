"""Finds what a restatement or a rephrased question changed."""

from collections.abc import Iterable, Iterator, Sequence

from madcap_tui.domain import Drift, Passage
from madcap_tui.rules.drift.asides import without_asides
from madcap_tui.rules.drift.conditions import condition_drift
from madcap_tui.rules.drift.names import name_drift
from madcap_tui.rules.drift.negation import negation_drift
from madcap_tui.rules.drift.numbers import digit_drift, number_drift
from madcap_tui.rules.drift.options import option_drift
from madcap_tui.rules.drift.pairing import Group, pair
from madcap_tui.rules.drift.pasted import without_pasted
from madcap_tui.rules.drift.sentences import split
from madcap_tui.rules.drift.shorthand import as_rewritten, expanded
from madcap_tui.rules.drift.slant import without_slant
from madcap_tui.rules.drift.statement import Comparison, Side, Statement
from madcap_tui.rules.wording.language import Language, language_of

_DROPPED = Drift(kind="dropped", text="no claim restates this", firm=False)
_ADDED = Drift(kind="added", text="the answer has no sentence for this", firm=False)


def align(answer: str, claims: Sequence[str]) -> list[Passage]:
    """Every sentence and every claim in exactly one passage, in the answer's order."""
    sentences = split(answer)
    source = Side([Statement(answer[each.start : each.end], each.form) for each in sentences])
    restated = Side([Statement(claim) for claim in claims])
    languages = {language_of(source.text), language_of(restated.text)}
    groups = pair(source.statements, restated.statements, translated=len(languages) > 1)
    passages = []
    for at, group in enumerate(groups):
        drift = _drift(group, groups[max(0, at - 1) : at + 2], source, restated, languages)
        own = [sentences[index] for index in group.sentences]
        passages.append(
            Passage(
                source=answer[own[0].start : own[-1].end] if own else "",
                claims=tuple(claim + 1 for claim in group.claims),
                drift=_distinct(drift),
            )
        )
    return passages


def check_rephrasing(question: str, rephrased: str) -> list[Drift]:
    """The numbers, names and options of a question that its neutral rewrite lost or changed."""
    typed = Side([Statement(each) for each in _sentences(question)])
    rewrite = Side([Statement(each) for each in _sentences(rephrased)])
    essentials = without_asides(_sentences(without_pasted(question)), rewrite)
    asked = Side([as_rewritten(Statement(without_slant(each)), typed, rewrite) for each in essentials])
    whole = Comparison(asked, rewrite, typed, rewrite, is_question=True)
    if not _has_rules({language_of(asked.text), language_of(rewrite.text)}):
        return list(_distinct(digit_drift(whole)))
    names = list(name_drift(whole))
    return list(_distinct([*number_drift(whole), *(names or option_drift(asked, rewrite))]))


def _sentences(text: str) -> list[str]:
    return [expanded(text[each.start : each.end]) for each in split(text)]


def _has_rules(languages: set[Language]) -> bool:
    return languages in ({"english"}, {"korean"})


def _distinct(drift: Iterable[Drift]) -> tuple[Drift, ...]:
    return tuple(dict.fromkeys(drift))


def _drift(
    group: Group, around: Sequence[Group], source: Side, restated: Side, languages: set[Language]
) -> Iterator[Drift]:
    sentences = [source.statements[at] for at in group.sentences]
    claims = Side([restated.statements[at] for at in group.claims])
    if not sentences:
        yield _ADDED
    elif not group.claims:
        if not (group.repeats or sentences[0].is_filler):
            yield _DROPPED
    else:
        facts = Side([sentence for sentence in sentences if sentence.form != "heading"])
        passage = Comparison(facts, claims, source, restated)
        if not _has_rules(languages):
            yield from digit_drift(passage)
            return
        sourceless = [restated.statements[each.claims[0]] for each in around if not each.sentences]
        yield from number_drift(passage)
        yield from name_drift(passage)
        yield from negation_drift(passage)
        yield from condition_drift(passage, Side(sourceless))
