"""The names that a user chooses among. This imports nothing heavy, so that `--help` can list them."""

from typing import Literal, get_args

Mode = Literal["debate", "vote", "roundtable", "audit", "review", "pipeline", "single", "self-refine"]
RuleName = Literal["majority", "quorum", "confidence", "median", "trust", "calibrated"]

MODES: tuple[Mode, ...] = get_args(Mode)
RULE_NAMES: tuple[RuleName, ...] = get_args(RuleName)

MODE_SUMMARIES: dict[Mode, str] = {
    "debate": "an answer, attacked and ruled on",
    "vote": "several models answer alone; quick, for short answers",
    "roundtable": "a vote, then the members read one another",
    "audit": "three perspectives must agree; for what is hard to undo",
    "review": "candidates, scored blind, and an Arbiter",
    "pipeline": "named steps, each by a model of its own",
    "single": "one answer, unchecked",
    "self-refine": "one model corrects itself",
}
