"""What was said in a run, as Markdown: the part of an export that is folded away."""

from collections.abc import Iterator

from madcap_tui import events
from madcap_tui.domain import short_name
from madcap_tui.export import wording
from madcap_tui.export.inert import after, inline, joined, quoted
from madcap_tui.run_state import Flag, Round, RunState, Turn


def caption(state: RunState) -> str:
    return "The debate" if state.started.mode == "debate" else "What each model wrote"


def transcript(state: RunState) -> str:
    done = [turn for turn in state.turns.values() if turn.status == "done"]
    return joined(
        "### As it was asked",
        quoted(state.started.question),
        *(after(f"**{inline(each.question)}**", each.reply or "(skipped)") for each in state.clarifications),
        _flags(state, 0),
        *(_round(state, each) for each in state.answered_rounds),
        *(block for poll in state.all(events.Tallied) for block in _ballots(poll)),
        *(block for scored in state.all(events.Scored) for block in _candidates(scored)),
        *(_spoken(turn, done) for turn in done),
    )


def _round(state: RunState, each: Round) -> str:
    return joined(
        f"### {wording.round_title(each.number, state)}",
        quoted(each.answer or ""),
        *(_claims(each.restated) if each.restated else ()),
        _flags(state, each.number),
        *(
            after(
                f"**O{objection.number}** ({wording.aim(objection)}; raised by "
                f"{inline(wording.raised_by(objection, state))})",
                objection.text,
            )
            for objection in each.objections
        ),
        *_own_faults(state, each.number),
        "No objections." if each.critiqued and not each.objections else "",
        "No Critic read this." if each.critiqued is None and state.started.mode == "debate" else "",
    )


def _claims(restated: events.Restated) -> Iterator[str]:
    yield "Restated for the Critic as:"
    yield "\n".join(f"{number}. {inline(claim)}" for number, claim in enumerate(restated.claims, 1))
    yield from (inline(each.legend) for each in restated.exhibits)


def _flags(state: RunState, number: int) -> str:
    return "\n".join(
        f"- Drift{' (dismissed)' * (flag in state.dismissed)}: {inline(flag.drift.text)}{_where(state, flag)}"
        for flag in state.flags
        if flag.round == number
    )


def _where(state: RunState, flag: Flag) -> str:
    if not (restated := flag.round and state.rounds[flag.round - 1].restated):
        return ""
    passage = restated.passages[flag.passage]
    claims = ", ".join(map(str, passage.claims))
    return f" (claim {claims})" if claims else f": “{inline(passage.source)}”"


def _own_faults(state: RunState, number: int) -> Iterator[str]:
    for turn in state.turns.values():
        if (turn.step, turn.round, turn.status) == ("feedback", number, "done"):
            for fault in wording.arriving_list(turn, "objections"):
                yield after(f"**It found a {fault['severity']} fault:**", fault["text"])


def _ballots(poll: events.Tallied) -> Iterator[str]:
    yield f"### Ballots, round {poll.round}" + (f": {inline(poll.question)}" if poll.question else "")
    for each in poll.positions:
        stated = f" (it says {each.confidence:.0%} sure)" if each.answer and each.confidence else ""
        yield after(f"**{inline(short_name(each.member))}**{stated}:", each.answer or each.status)
        yield quoted(each.reasoning)


def _candidates(scored: events.Scored) -> Iterator[str]:
    for number, each in enumerate(scored.candidates, 1):
        yield f"### Round {scored.round}, candidate {number}"
        yield quoted(each.text)


def _spoken(turn: Turn, done: list[Turn]) -> str:
    doing, text = wording.activity(turn), turn.text
    if turn.step == "verify":
        text = joined(wording.arriving(turn, "answer"), wording.arriving(turn, "reasoning"))
    elif turn.step == "cross":
        # A critique's key ends with the number of the draft's author.
        drafts = (each for each in done if each.step == "draft" and turn.key.endswith(f"cross{each.member}"))
        doing = f"on the draft of {inline(next(drafts).title)}"
    elif turn.step == "answer" or turn.step not in wording.PROSE_STEPS:
        return ""
    heading = inline(turn.title) if turn.step == "work" else f"{inline(turn.title)} {doing}"
    return joined(f"### {heading} ({inline(short_name(turn.seat))})", quoted(text))
