"""Ends a run of any mode: checks the verdict against the record, and gives it the label that it earned."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from madcap_tui.checks.chain import earned_label, outcomes_of
from madcap_tui.checks.given_answer import given_outcome
from madcap_tui.checks.independence import lineages, related_models_served
from madcap_tui.checks.novelties import new_code, new_figures
from madcap_tui.checks.quotes import located
from madcap_tui.core import events
from madcap_tui.core.domain import CheckedFact, Decision, Exhibit, Outcome, SecondReading
from madcap_tui.core.errors import OverBudgetError
from madcap_tui.core.replies import Verdict
from madcap_tui.core.steps import Step
from madcap_tui.engine import prompts
from madcap_tui.engine.seat import Place
from madcap_tui.engine.second_reading import Comparison, compare
from madcap_tui.engine.stage import Stage
from madcap_tui.parsing.citations import block, cited, labels_in, without_labels


async def conclude(
    stage: Stage,
    verdict: Verdict,
    *,
    judged: bool = True,
    needs_human: bool = False,
    basis: str = "",
    position: str = "",
) -> None:
    """Check `verdict` against the `position` it rules on and the `basis` it sums up; label and emit it."""
    if stage.state.decision:
        return
    await stage.question_is_final.wait()
    state = stage.state
    for check in (related_models_served, lineages):
        if result := check(state, stage.families):
            stage.emit_once(result)
    outcomes = outcomes_of(verdict, state)
    if judged:
        verdict, position = _with_blocks(stage, verdict, position, basis)
        stage.emit_once(await _checked(stage, verdict, outcomes, position, basis))
    decision = Decision(
        **verdict.model_dump(include={"answer", "explanation", "uncertainty"}),
        unchecked=verdict.unchecked or (),
        stance=verdict.stance if position else None,
        position=position,
        outcomes=outcomes,
        label=earned_label(verdict.confidence if judged else None, outcomes, state, stage.mode.caps),
        opinion=state.is_opinion,
        needs_human=needs_human,
        given_answer=given_outcome(verdict, outcomes, state),
    )
    stage.emit(events.Ruled(decision=decision))


def _with_blocks(stage: Stage, verdict: Verdict, position: str, basis: str) -> tuple[Verdict, str]:
    """The verdict and the position, with the seats' own code and tables put in where they are cited."""
    texts = [*(each.answer or "" for each in stage.state.answered_rounds), position or basis]
    *earlier, shown = (stage.exhibits.lift_from_answer(text)[1] for text in texts)
    written = [each for lifted in (*earlier, shown) for each in lifted if each not in stage.asked.exhibits]
    recalled = [each for each in cited(position, written) if each not in shown]
    superseded = [each for each in written if each not in (*shown, *recalled)]

    def filled(text: str, then: Sequence[Exhibit], answers: Sequence[str] = ()) -> str:
        return _followed_by(without_labels(text, written, superseded, answers=answers, blocks=True), then)

    # A block is named by where the reader will find it, so a text is laid out before its blocks are named.
    if recalled:
        position = filled(position, recalled, [filled(position, recalled)])
    elif cited(position, written):
        position = without_labels(position, written, answers=[position])

    # A block that the ruling rests on must be in sight: the position shows its own, and these follow it.
    rests_on = (
        verdict.answer
        if position and verdict.stance != "overrules"
        else f"{verdict.answer}\n{verdict.explanation}"
    )
    unseen = cited(rests_on, superseded if position else written)
    answers = [*texts[:-1], position] if position else [filled(verdict.explanation, unseen)]
    named = partial(without_labels, exhibits=written, superseded=superseded, answers=answers)
    update = {
        "answer": named(verdict.answer),
        "explanation": filled(verdict.explanation, unseen, answers),
        "uncertainty": named(verdict.uncertainty),
        "unchecked": verdict.unchecked and tuple(map(named, verdict.unchecked)),
    }
    return verdict.model_copy(update=update), position


def _followed_by(text: str, exhibits: Sequence[Exhibit]) -> str:
    return "\n\n".join([text, *(each for each in map(block, exhibits) if each not in text)]).strip()


async def _checked(
    stage: Stage, verdict: Verdict, outcomes: dict[int, Outcome], position: str, basis: str
) -> events.VerdictChecked:
    """Verify a verdict's quotes. If it could be labelled high, have the second reader check it too."""
    state = stage.state
    accepted = [each.text for each in state.objections if outcomes[each.number].status == "accepted"]
    standing = "\n\n".join(filter(None, [position, basis]))
    unchecked = verdict.unchecked and tuple(dict.fromkeys(verdict.unchecked))
    checked = events.VerdictChecked(
        verdict=state.verdict_key,
        stance=verdict.stance if position else None,
        wants_stance=bool(position),
        unchecked=unchecked,
        facts=tuple(
            CheckedFact(fact=each.fact, quote=located(each.quote, state.evidence, stage.given_exhibits))
            for each in dict.fromkeys(verdict.checked)
            if each.fact not in (unchecked or ())
        ),
        novelties=_novelties(stage, verdict, [standing, *accepted]) if standing else (),
    )
    # The user may yet dismiss every flag, so the reading is made whenever nothing else stands in the way.
    as_if_read = checked.model_copy(update={"reading": SecondReading(outcome="read")})
    best_case = replace(state, dismissed=set(state.flags), results=[*state.results, as_if_read])
    if (
        not standing
        or earned_label(verdict.confidence, outcomes, best_case, stage.mode.caps).confidence != "high"
    ):
        return checked
    ruling = f"{verdict.answer}\n\n{verdict.explanation}"
    on_code = bool(state.started.pipeline and state.started.pipeline.has_challenge)
    computed = state.stated_call.result.text if state.stated_call else ""
    prompt = prompts.for_ruling_reader(
        stage.question.text, standing, accepted, ruling, on_code=on_code, computed=computed
    )
    written = [turn for turn in state.turns.values() if turn.step == Step.VERDICT][-1:]
    try:
        place = Place(f"{state.verdict_key}/read", Step.READ)
        found = await compare(stage, place, written, prompt, [standing, *accepted, ruling, computed])
    except OverBudgetError:
        found = Comparison(SecondReading(outcome="failed"))
    return checked.model_copy(update={"reading": found.reading, "changes": found.changes})


def _novelties(stage: Stage, verdict: Verdict, standing: Sequence[str]) -> tuple[str, ...]:
    """List the code, figures and exhibit labels in a verdict that are nowhere in the record."""
    state, questions = stage.state, [*stage.earlier_questions, stage.question]
    said = [
        *standing,
        *(each.answer or "" for each in state.rounds),
        *(each.text for each in state.objections),
    ]
    said += [text for each in questions for text in (each.text, each.today, *each.notices)]
    said += [f"line {each.line}" for each in state.findings]
    given = [each.content for each in stage.given_exhibits]
    given += [text for each in state.evidence for text in (each.look.argument, each.result.shown)]
    changed = state.started.change.files if state.started.change else ()
    given += ["\n".join(line[1:] for line in hunk.lines) for file in changed for hunk in file.hunks]
    ruling = "\n\n".join([verdict.answer, verdict.explanation, verdict.uncertainty])
    labels = {each.label for each in stage.given_exhibits}
    return (
        *new_code(ruling, standing, said, given),
        *new_figures(verdict.answer, said, given),
        *(f"{label}, which does not exist" for label in sorted(labels_in(ruling) - labels)),
    )
