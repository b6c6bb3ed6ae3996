"""A sentence or a claim, read once for everything that the checks ask of it."""

from collections.abc import Iterable

from madcap_tui.checks.fidelity.sentences import Form, plain, split
from madcap_tui.parsing.words.quantities import Quantity, quantities_in
from madcap_tui.parsing.words.stems import content_words


class Statement:
    def __init__(self, markdown: str, form: Form = "prose") -> None:
        self.form = form
        self.text = plain(markdown)
        self.words = content_words(self.text)
        self.quantities = quantities_in(self.text)

    @property
    def is_filler(self) -> bool:
        """A heading, a lead-in or a bare label, which needs no claim of its own."""
        return self.form == "heading" or self.text.endswith(("?", ":")) or not self.words


def statements_in(markdown: str) -> list[Statement]:
    return [Statement(markdown[each.start : each.end], each.form) for each in split(markdown)]


def quantities_of(statements: Iterable[Statement]) -> list[Quantity]:
    return [quantity for statement in statements for quantity in statement.quantities]
