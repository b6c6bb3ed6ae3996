"""A sentence or a claim, read once for everything that the checks ask of it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from madcap_tui.rules.drift.mentions import Mentions, Name, names_in
from madcap_tui.rules.drift.rhetoric import FIGURES_OF_SPEECH, RHETORIC
from madcap_tui.rules.drift.sentences import Form, plain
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
