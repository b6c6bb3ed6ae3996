"""Whether the seats of a run were as independent as they looked."""

from collections.abc import Iterator
from itertools import combinations

from madcap_tui.domain import BASELINES, Role, Step
from madcap_tui.events import KinServed
from madcap_tui.rules.families import Families, model_identity
from madcap_tui.run_state import RunState, Turn

_CHECKING_STEPS: tuple[Step, ...] = ("answer", "propose", "restate", "critique", "score", "work", "verdict")


def echoes(state: RunState) -> Iterator[str]:
    """Each way in which a model checked its own work, or its kin's."""
    done = [turn for turn in state.turns.values() if turn.status == "done"]
    if len(set(map(_served_by, done))) == 1 and state.started.mode not in BASELINES:
        yield "One model sat in every seat, so nothing independent checked it."
        return
    answerer, critics, judge = _models(done, "answerer"), _models(done, "critic"), _models(done, "judge")
    if answerer & (critics | judge | _models(done, "restater")):
        yield "The Answerer's own model restated, checked or judged its answer."
    elif any(seating.gate_waived for seating in state.seatings):
        yield "The family gate was waived: related models share their blind spots."
    elif _one_model_behind_several_names(done):
        yield "A server answered for several seats with one model."
    elif kin := state.last(KinServed):
        yield f"The servers answered with related models: {' and '.join(kin.models)}."
    if critics & judge:
        yield "The Judge is also a Critic's model."


def kin_served(state: RunState, families: Families) -> KinServed | None:
    """The gate goes by the seats' names, and only their replies say which models stood behind them."""
    served = {
        (turn.role, turn.seat, turn.reported_model or turn.seat): None
        for turn in state.turns.values()
        if turn.status == "done"
    }
    for (role, seat, model), (other_role, other_seat, other_model) in combinations(served, 2):
        must_differ = {role, other_role} in ({"answerer", "critic"}, {"member"})
        already_known = families.related(seat, other_seat) or {seat, other_seat} <= families.overrides.keys()
        if must_differ and not already_known and families.of(model) & families.of(other_model):
            return KinServed(models=(model, other_model))
    return None


def _served_by(turn: Turn) -> str:
    """Some servers answer to any name with the one model that they have."""
    return model_identity(turn.reported_model or turn.seat)


def _models(turns: list[Turn], role: Role) -> set[str]:
    checking = [turn for turn in turns if turn.role == role and turn.step in _CHECKING_STEPS]
    return {name for turn in checking for name in (model_identity(turn.seat), _served_by(turn))}


def _one_model_behind_several_names(turns: list[Turn]) -> bool:
    members = [turn for turn in turns if turn.member]
    return len(set(map(_served_by, members))) < len({model_identity(turn.seat) for turn in members})
