"""One poll of the panel: collect ballots until the result is settled, cluster them, and count."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import combinations

from madcap_tui import events
from madcap_tui.panels import Position
from madcap_tui.protocols import forms, panel_briefs
from madcap_tui.protocols.scoring import score
from madcap_tui.protocols.stage import Stage
from madcap_tui.protocols.together import or_failure, survivors
from madcap_tui.replies import Ballot
from madcap_tui.rules.clustering import cluster, could_merge
from madcap_tui.rules.consensus import RULES, Rule, Scores, Vote, tally
from madcap_tui.seats import Place, SeatError
from madcap_tui.text import digest

FEWEST_HEARD = 3

Heard = dict[str, Ballot | SeatError]


@dataclass(frozen=True)
class Poll:
    stage: Stage
    round: int
    part: int = 1
    question: str | None = None
    """This part, when the question has several."""

    def place(self, member: str) -> Place:
        number = list(self.stage.members).index(member) + 1
        return Place(f"part{self.part}/round{self.round}/member{number}", "ballot", self.round, number)

    @property
    def taken(self) -> events.Tallied | None:
        polls = self.stage.state.all(events.Tallied)
        return next((each for each in polls if (each.round, each.part) == (self.round, self.part)), None)

    async def first_ballot(self, member: str) -> Ballot:
        prompt = panel_briefs.for_voter(self.stage.setting, self.question)
        return await self.stage.members[member].ask(self.place(member), prompt, forms.ballot())

    async def take(
        self,
        ask: Callable[[str], Awaitable[Ballot]],
        *,
        hear_all: bool = False,
        shown: Mapping[str, Sequence[str]] | None = None,
    ) -> events.Tallied:
        stage, voting = self.stage, self.stage.state.started.voting
        if self.taken:
            return self.taken
        rules = {name: rule(stage.track_record, voting.threshold) for name, rule in RULES.items()}
        rule = rules.pop(voting.rule)
        heard = await _collect(ask, rule, thrifty=voting.thrifty and not hear_all, hear_all=hear_all)
        if all(isinstance(reply, SeatError) for reply in heard.values()):
            raise next(reply for reply in heard.values() if isinstance(reply, SeatError))

        answers = list(dict.fromkeys(filter(None, map(_answer, heard.values()))))
        pairs = []
        # A vote that ended early is settled whatever a model would make of the other answers. If the
        # comparison fails, the answers stay apart, and the label says so.
        if len(heard) == len(stage.members):
            with suppress(SeatError):
                pairs = await equal_pairs(stage, f"part{self.part}/round{self.round}/cluster", answers)
        votes = _votes(heard, pairs)
        scores = await self._scores(heard) if rule.wants_scores(votes) and not hear_all else None
        counts = {name: other.count(votes, scores) for name, other in rules.items()}
        tallied = events.Tallied(
            round=self.round,
            part=self.part,
            question=self.question,
            positions=tuple(
                self._position(member, heard, votes, (shown or {}).get(member, ()))
                for member in stage.members
            ),
            tally=tally(rule, votes, scores),
            by_a_models_word=bool(pairs)
            and rule.count(votes, scores).passed
            and not rule.count(_votes(heard), scores).passed,
            other_rules={name: count.leader if count.passed else None for name, count in counts.items()},
        )
        stage.emit(tallied)
        return tallied

    def _position(self, member: str, heard: Heard, votes: dict[str, Vote], shown: Sequence[str]) -> Position:
        who = {"member": member, "seat": self.stage.members[member].name, "shown": tuple(shown)}
        if not isinstance(ballot := heard.get(member), Ballot):
            return Position(**who, status="failed" if ballot else "not waited for")
        status = "voted" if ballot.answer else "abstained"
        return Position(**who, **dict(ballot), status=status, cluster=votes[member].answer)

    async def _scores(self, heard: Heard) -> Scores:
        stage = self.stage
        proposals = {
            member: f"{reply.answer}\n\n{reply.reasoning}"
            for member in stage.members
            if isinstance(reply := heard.get(member), Ballot) and reply.answer
        }

        async def marks(scorer: str) -> tuple[str, dict[str, list[float]]]:
            # Starting after itself puts each proposal first for exactly one reader.
            ring = stage.shuffled(list(proposals))
            authors = [*ring[ring.index(scorer) + 1 :], *ring[: ring.index(scorer)]]
            place = Place(
                f"{self.place(scorer).key}/score-{digest(*authors)}",
                "score",
                self.round,
                self.place(scorer).member,
            )
            given = await score(
                stage, stage.members[scorer], place, [proposals[author] for author in authors]
            )
            return scorer, {
                author: [mark / 10 for mark in each.scores]
                for author, each in zip(authors, given, strict=True)
            }

        return dict(await survivors(map(marks, proposals)))


async def equal_pairs(stage: Stage, key: str, answers: Sequence[str]) -> list[tuple[str, str]]:
    """The answers that a model finds equal, where canonical forms leave that open."""
    distinct = sorted(answers[index] for index in set(cluster(answers)))
    if not any(could_merge(*pair) for pair in combinations(distinct, 2)):
        return []
    # The reply counts places in this very list, so after a resume another list must be asked about again.
    place = Place(f"{key}-{digest(*distinct)}", "cluster")
    if stage.embedder:
        return await stage.embedder.alike(place, distinct)
    prompt = panel_briefs.for_grouper(stage.question.text, distinct)
    reply = await stage.judge.ask(place, prompt, forms.grouping(len(distinct)))
    groups = (
        [distinct[number - 1] for number in group if 1 <= number <= len(distinct)] for group in reply.groups
    )
    return [pair for group in groups for pair in combinations(group, 2)]


def clustered(answers: Sequence[str], pairs: Sequence[tuple[str, str]] = ()) -> dict[str, str]:
    """Each answer, with the wording that stands for its cluster."""
    indices = [(answers.index(one), answers.index(other)) for one, other in pairs]
    return {answer: answers[index] for answer, index in zip(answers, cluster(answers, indices), strict=True)}


def _answer(reply: Ballot | SeatError) -> str | None:
    return reply.answer if isinstance(reply, Ballot) else None


def _votes(heard: Heard, pairs: Sequence[tuple[str, str]] = ()) -> dict[str, Vote]:
    clusters = clustered(list(filter(None, map(_answer, heard.values()))), pairs)
    return {
        member: Vote(clusters[reply.answer], reply.confidence)
        if isinstance(reply, Ballot) and reply.answer
        else Vote(None)
        for member, reply in heard.items()
    }


def _settled(rule: Rule, heard: Heard) -> bool:
    """A vote that fails on canonical matches may yet pass once equal wordings are merged."""
    votes = _votes(heard)
    answers = {vote.answer for vote in votes.values() if vote.answer}
    mergeable = any(could_merge(*pair) for pair in combinations(answers, 2))
    return rule.settled(votes) and (rule.count(votes).passed or not mergeable)


async def _collect(
    ask: Callable[[str], Awaitable[Ballot]], rule: Rule, *, thrifty: bool, hear_all: bool
) -> Heard:
    heard: Heard = {}
    order = rule.whom_to_ask
    waves = (
        [(member,) for member in order]
        if thrifty
        else [order]
        if hear_all
        else [rule.core, order[len(rule.core) :]]
    )
    fewest = len(order) if hear_all else 1 if thrifty else FEWEST_HEARD
    for wave in waves:
        waiting = {asyncio.ensure_future(or_failure(ask(member))): member for member in wave}
        try:
            while waiting:
                done, _ = await asyncio.wait(waiting, return_when=asyncio.FIRST_COMPLETED)
                heard |= {waiting.pop(task): task.result() for task in done}
                answered = sum(isinstance(reply, Ballot) for reply in heard.values())
                if answered >= fewest and _settled(rule, heard):
                    return heard
        finally:
            for task in waiting:
                task.cancel()
            await asyncio.gather(*waiting, return_exceptions=True)
    return heard
