"""Hearsay and background, which a rewrite may leave out but must not retell wrongly."""

import re
from collections.abc import Sequence

from madcap_tui.rules.drift.rhetoric import RHETORIC
from madcap_tui.rules.drift.slant import HEARSAY
from madcap_tui.rules.drift.statement import Side, Statement
from madcap_tui.rules.wording.vocabulary import ideas

_MOST_WORDS_WITHOUT_BACKGROUND = 50
_FEWEST_IDEAS_TO_STAND_ALONE = 3
_SHARE_RETOLD = 0.6
_ASKS_OR_CONSTRAINS = re.compile(
    r"\?|\b(?:budget|deadline|must|needs?|ha(?:ve|s) to|require\w*|at (?:most|least)|should|options)\b"
    r"|예산|마감|기한|반드시|필수|[어아해여]야|이내",
    re.IGNORECASE,
)


def without_asides(sentences: Sequence[str], rewrite: Side) -> list[str]:
    """The sentences of a question, less the asides that its rewrite left out."""
    question = Side([Statement(sentence) for sentence in sentences])
    if len(question.text.split()) > _MOST_WORDS_WITHOUT_BACKGROUND:
        # The last sentence is often the request itself, or the reply to a clarification.
        sentences = [
            each
            for each in sentences
            if each == sentences[-1]
            or _ASKS_OR_CONSTRAINS.search(each)
            or _is_retold(each, question, rewrite)
        ]
    own_ideas = {idea for each in sentences for idea in ideas(HEARSAY.sub(" ", each))} - RHETORIC
    if len(own_ideas) < _FEWEST_IDEAS_TO_STAND_ALONE:
        # In "Dave says ... True?", the hearsay is the question.
        return list(sentences)
    return [
        HEARSAY.sub(lambda said: said[0] if _is_retold(said[0], question, rewrite) else " ", each)
        for each in sentences
    ]


def _is_retold(aside: str, question: Side, rewrite: Side) -> bool:
    """Whether the rewrite has most of its words, or a figure of the same kind that the question lacks."""
    statement = Statement(aside)
    substance = statement.ideas - RHETORIC
    invented = {
        new.dimension or new.noun for new in rewrite.quantities if new.sure and not question.states(new)
    }
    return len(substance & rewrite.ideas) >= _SHARE_RETOLD * len(substance) or any(
        old.sure and (old.dimension or old.noun) in invented for old in statement.quantities
    )
