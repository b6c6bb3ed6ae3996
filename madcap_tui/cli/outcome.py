"""Chooses a run's exit status, and says what to do next."""

import shlex
import sys

from madcap_tui.cli.terminal import INTERRUPTED, NEEDS_A_PERSON, err, err_failure, err_warning
from madcap_tui.cli.verdict import print_verdict
from madcap_tui.core.domain import CONFIDENCE_ORDER, Confidence
from madcap_tui.core.state import RunState
from madcap_tui.report.code_review import place_of, review_of
from madcap_tui.service.run import Run


def report_outcome(run: Run, least: Confidence | None) -> int:
    state = run.state
    if not state.decision:
        if run.failure:
            err_failure(str(run.failure))
        _offer_to_resume(run)
        return run.failure.exit_status if run.failure else INTERRUPTED
    if state.status == "needs_human":
        audit = state.started.mode == "audit" and run.kept
        decide = f'Record your decision with: madcap decide {state.id} "..."'
        err(decide if audit else "Try --mode roundtable, or --mode debate.")
        return NEEDS_A_PERSON
    if state.started.change and (review := review_of(state)).blocks:
        err_warning(review.headline)
        # Only a person is told how to get past the review, and not a script or an agent.
        if run.kept and review.major and sys.stderr.isatty():
            place = shlex.quote(place_of(review.major[0]))
            err(f"To dismiss one that is wrong: madcap history dismiss {state.id} {place}", dim=True)
        return NEEDS_A_PERSON
    label = state.decision.label.confidence
    if least and CONFIDENCE_ORDER.index(label) < CONFIDENCE_ORDER.index(least):
        err_warning(f"The label is {label}, below --min-confidence {least}.")
        return NEEDS_A_PERSON
    if least and state.decision.given_answer not in (None, "stood"):
        err_warning("The given answer did not stand as written, which --min-confidence requires.")
        return NEEDS_A_PERSON
    return 0


def report_on_leaving(run: Run | None, least: Confidence | None) -> int:
    """Leave the result in the scrollback. Only --min-confidence makes the label count for the status."""
    if run and run.state.decision:
        print_verdict(run.state, None)
    if run and run.recorder:
        if run.recorder.not_saved:
            raise run.recorder.not_saved
        if run.state.decision:
            err(f"The whole run: madcap history show {run.state.id}", dim=True)
    if least:
        return report_outcome(run, least) if run else INTERRUPTED
    if run and not run.state.decision:
        _offer_to_resume(run)
    return 0


def _offer_to_resume(run: Run) -> None:
    state = run.state
    if run.kept and state.ended:
        more = f" --budget {state.next_budget:g}" if state.ended.over_budget else ""
        err(f"To go on from here: madcap resume {state.id}{more}{_seat_to_swap(state)}")


def _seat_to_swap(state: RunState) -> str:
    broken = next((turn for turn in reversed(state.turns.values()) if turn.status == "failed"), None)
    if not broken or state.status != "failed":
        return ""
    option = "--panel SEAT,SEAT,..." if broken.role == "member" else f"--{broken.role} SEAT"
    return f" (add {option} to seat another model)"
