"""Votes written as one character a member: "AAB-." is two for A, one for B, one silent and one unheard."""

from collections.abc import Sequence

from madcap_tui.core.panels import Tally
from madcap_tui.voting.rules import RULES, Panel, RatedVote, Vote, learn, tally

MEMBERS = "abcdefghijklm"


def panel_of(size: int) -> Panel:
    return Panel({member: frozenset({member}) for member in MEMBERS[:size]})


def votes_of(answers: Sequence[str]) -> dict[str, Vote]:
    return {
        member: Vote(None if answer == "-" else answer)
        for member, answer in zip(MEMBERS, answers, strict=False)
        if answer != "."
    }


def rated(*patterns: str, times: int = 1) -> list[RatedVote]:
    """The right answer is R."""
    return [RatedVote(votes_of(pattern), "R") for pattern in patterns] * times


def vote(rule: str, answers: Sequence[str], ratings: Sequence[RatedVote] = (), scores=None) -> Tally:
    return tally(RULES[rule](learn(panel_of(len(answers)), ratings)), votes_of(answers), scores)
