"""The lab: the voting rules under attack, on scripted members or on recorded answers."""

from madcap_tui.measure.lab.attacks import ATTACKS
from madcap_tui.measure.lab.experiment import Options, run_lab
from madcap_tui.measure.lab.report import AttackResult, LabReport

__all__ = ["ATTACKS", "AttackResult", "LabReport", "Options", "run_lab"]
