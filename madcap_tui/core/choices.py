"""The names that a user chooses among. This imports nothing heavy, so that `--help` can list them."""

from typing import Literal, get_args

ModeName = Literal["debate", "vote", "roundtable", "audit", "review", "pipeline", "single", "self-refine"]
RuleName = Literal["majority", "quorum", "confidence", "median", "trust", "calibrated"]
Effort = Literal["none", "minimal", "low", "medium", "high", "xhigh", "max"]
"""How hard a model thinks, from least to most."""

MODES: tuple[ModeName, ...] = get_args(ModeName)
RULE_NAMES: tuple[RuleName, ...] = get_args(RuleName)
EFFORTS: tuple[Effort, ...] = get_args(Effort)
