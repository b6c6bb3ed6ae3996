"""A sentence or a claim, read once for everything that the checks ask of it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from madcap_tui.domain import Drift
from madcap_tui.rules.drift.mentions import Mentions, Name, names_in
from madcap_tui.rules.drift.rhetoric import FIGURES_OF_SPEECH, OPENS_AN_IMAGE, RHETORIC, SMALL_HOURS
from madcap_tui.rules.drift.sentences import Form, plain
from madcap_tui.rules.wording.negative_words import CLAUSE_BREAK, NEGATION
from madcap_tui.rules.wording.quantities import Key, Quantity, quantities_in
from madcap_tui.rules.wording.vocabulary import ideas
from madcap_tui.rules.wording.words import content_words


class Statement:
    def __init__(self, markdown: str, form: Form = "prose") -> None:
        self.form = form
        self.text = FIGURES_OF_SPEECH.sub("", plain(markdown)).strip()
        self.ideas = frozenset(ideas(self.text))
        self.quantities = quantities_in(self.text)
        self.names = names_in(self.text)

    @property
    def asserts(self) -> bool:
        return self.form != "heading" and not self.text.endswith("?")

    @cached_property
    def is_filler(self) -> bool:
        if not self.asserts:
            return True
        if any(quantity.sure for quantity in self.quantities):
            return False
        words = content_words(self.text)
        substance = len(words - RHETORIC)
        return substance <= (4 if self.text.endswith(":") else min(2, len(words) // 2))


@dataclass(frozen=True)
class Side:
    """Some statements of the answer, or some claims, taken together."""

    statements: Sequence[Statement]

    @cached_property
    def text(self) -> str:
        return " ".join(statement.text for statement in self.statements)

    @cached_property
    def ideas(self) -> frozenset[str]:
        return frozenset(idea for statement in self.statements for idea in statement.ideas)

    @cached_property
    def quantities(self) -> list[Quantity]:
        return [quantity for statement in self.statements for quantity in statement.quantities]

    @cached_property
    def names(self) -> list[Name]:
        return [name for statement in self.statements for name in statement.names]

    @cached_property
    def mentions(self) -> Mentions:
        return Mentions(self.text)

    @cached_property
    def _offered(self) -> frozenset[Key]:
        return frozenset(key for quantity in self.quantities for key in quantity.offers)

    def states(self, quantity: Quantity) -> bool:
        return not quantity.accepts.isdisjoint(self._offered)


@dataclass(frozen=True)
class Comparison:
    """One passage, within the two whole texts: what left it may only have moved."""

    source: Side
    claims: Side
    whole_source: Side
    all_claims: Side
    is_question: bool = False
    """A question's rhetoric is taken out before it is compared. An answer's is not."""

    def loss(self, kind: Literal["number", "name"], text: str) -> Drift:
        """Firm when its clause was restated without it. A clause that went too is as likely rhetoric."""
        clauses = (
            each for statement in self.source.statements for each in CLAUSE_BREAK.split(statement.text)
        )
        holders = [clause for clause in clauses if text in clause]
        rests = [
            set(ideas(clause.replace(text, " "))) - RHETORIC
            for clause in holders
            if not self._is_for_effect(clause, text)
        ]
        left_a_gap = not holders or any(
            3 * len(rest & self.claims.ideas) > len(rest) or (kind == "name" and len(rest) <= 1)
            for rest in rests
        )
        firm = left_a_gap or self.is_question
        return Drift(kind=kind if firm else "dropped", text=f"lost the {kind} {text}", firm=firm)

    def _is_for_effect(self, clause: str, text: str) -> bool:
        """In an image, or named only to be denied: "you don't have a million users, you have 800"."""
        before = clause.partition(text)[0][-80:]
        return bool(
            OPENS_AN_IMAGE.search(before)
            or SMALL_HOURS.match(text)
            or (
                NEGATION.search(before) and ", " in self.source.text and not NEGATION.search(self.claims.text)
            )
        )
