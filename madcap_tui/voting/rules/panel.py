"""The members of a vote, and their model families."""

from collections import Counter
from collections.abc import Iterable, Mapping
from statistics import fmean
from typing import Self

from madcap_tui.checks.families import Families, model_identity


class Panel:
    def __init__(self, families: Mapping[str, frozenset[str]]) -> None:
        """A member whose families are empty is unknown, and related only to other seats of its model."""
        self.members = tuple(sorted(families))
        self.unknown = frozenset(member for member in self.members if not families[member])
        # A model that sits twice is "seat" and "seat #2".
        self.families = {
            member: families[member] or frozenset({model_identity(member.partition(" #")[0])})
            for member in self.members
        }

    @classmethod
    def of(cls, members: Iterable[str], families: Families) -> Self:
        return cls({member: families.of(member) for member in members})

    def __len__(self) -> int:
        return len(self.members)

    def family_shares(self) -> dict[str, float]:
        """One vote for each family, split among its members. A distil gets the mean of its two shares."""
        sizes = Counter(family for families in self.families.values() for family in families)
        return {
            member: fmean(1 / sizes[family] for family in families)
            for member, families in self.families.items()
        }

    def unrelated(self, members: Iterable[str]) -> list[str]:
        """The members in order, skipping any that shares a family with one already taken."""
        taken: list[str] = []
        for member in members:
            if all(self.families[member].isdisjoint(self.families[other]) for other in taken):
                taken.append(member)
        return taken

    def count_families(self, members: Iterable[str]) -> int:
        # Distils come last, so that one cannot hide both its parents.
        return len(self.unrelated(sorted(members, key=lambda member: (len(self.families[member]), member))))
