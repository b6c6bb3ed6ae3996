"""Writes the transcript of a run as Markdown, for a full export."""

from collections.abc import Iterator

from madcap_tui.core import events
from madcap_tui.core.domain import short_name
from madcap_tui.core.state import Flag, Round, RunState, Turn
from madcap_tui.core.steps import Step
from madcap_tui.report import phrases
from madcap_tui.report.escape import after, inline, joined, plain, quoted
from madcap_tui.report.prose import prose
from madcap_tui.report.result import readable
from madcap_tui.report.superseded import with_superseded_marked


def caption(state: RunState) -> str:
    return "The debate" if state.is_debate else "What each model wrote"


def transcript(state: RunState) -> str:
    done = [turn for turn in state.turns.values() if turn.status == "done"]
    return joined(
        "### As it was asked",
        quoted(plain(state.started.question)),
        *(after(f"**{inline(each.question)}**", each.reply or "(skipped)") for each in state.clarifications),
        _flags(state, 0),
        *(_round(state, each) for each in state.answered_rounds),
        *(block for poll in state.all(events.Tallied) for block in _ballots(poll, state)),
        *(block for scored in state.all(events.Scored) for block in _candidates(scored, state)),
        *(_turn(turn, done, state) for turn in done),
    )


def _round(state: RunState, each: Round) -> str:
    return joined(
        f"### {phrases.round_title(each.number, state)}",
        _quoted_prose(with_superseded_marked(each, state), state),
        *(_claims(each.restated, state) if each.restated else ()),
        _flags(state, each.number),
        *(
            after(
                f"**O{objection.number}** ({inline(phrases.aim(objection, state))}; raised by "
                f"{inline(phrases.raised_by(objection, state))})",
                readable(objection.text, state),
            )
            for objection in each.objections
        ),
        *_own_faults(state, each.number),
        "No objections." if each.critiqued and not each.objections else "",
        "No Critic read this." if each.critiqued is None and state.is_debate else "",
    )


def _quoted_prose(text: str, state: RunState) -> str:
    return quoted(prose(readable(text, state)))


def _claims(restated: events.Restated, state: RunState) -> Iterator[str]:
    yield "Restated for the Critic as:"
    claims = (inline(readable(claim, state)) for claim in restated.claims)
    yield "\n".join(f"{number}. {claim}" for number, claim in enumerate(claims, 1))


def _flags(state: RunState, number: int) -> str:
    def line(flag: Flag) -> str:
        lead = "Drift (dismissed)" if flag in state.dismissed else "Drift"
        return f"- {lead}: {inline(readable(phrases.flag(flag.drift) + _where(state, flag), state))}"

    return "\n".join(line(flag) for flag in state.flags if flag.round == number)


def _where(state: RunState, flag: Flag) -> str:
    if not (restated := flag.round and state.rounds[flag.round - 1].restated):
        return ""
    passage = restated.passages[flag.passage]
    claims = ", ".join(map(str, passage.claims))
    if claims:
        return f" (claim {claims})"
    return "" if flag.drift.quote else f": “{passage.source}”"


def _own_faults(state: RunState, number: int) -> Iterator[str]:
    for turn in state.turns.values():
        if (turn.step, turn.round, turn.status) == (Step.FEEDBACK, number, "done"):
            for fault in phrases.partial_list(turn, "objections"):
                yield after(f"**It found a {fault['severity']} fault:**", readable(fault["text"], state))


def _ballots(poll: events.Tallied, state: RunState) -> Iterator[str]:
    yield f"### Ballots, round {poll.round}" + (f": {inline(poll.question)}" if poll.question else "")
    for each in poll.positions:
        stated = f" (it says {each.confidence:.0%} sure)" if each.answer and each.confidence else ""
        yield after(f"**{inline(short_name(each.member))}**{stated}:", each.answer or each.status)
        yield _quoted_prose(each.reasoning, state)


def _candidates(scored: events.Scored, state: RunState) -> Iterator[str]:
    for number, each in enumerate(scored.candidates, 1):
        yield f"### Round {scored.round}, candidate {number}"
        yield _quoted_prose(each.text, state)


def _turn(turn: Turn, done: list[Turn], state: RunState) -> str:
    doing, text, answer = phrases.activity(turn), turn.text, ""
    if turn.step == Step.VERIFY:
        answer = quoted(plain(phrases.partial_text(turn, "answer")))
        text = phrases.partial_text(turn, "explanation") or phrases.partial_text(turn, "reasoning")
    elif turn.step == Step.CROSS:
        # A critique's key ends with the number of the draft's author.
        drafts = (
            each for each in done if each.step == Step.DRAFT and turn.key.endswith(f"cross{each.member}")
        )
        doing = f"on the draft of {inline(next(drafts).title)}"
    elif turn.step == Step.ANSWER or not turn.step.is_prose:
        return ""
    heading = inline(turn.title) if turn.step == Step.WORK else f"{inline(turn.title)} {doing}"
    return joined(f"### {heading} ({inline(short_name(turn.seat))})", answer, _quoted_prose(text, state))
