"""The lab: the voting rules under attack, on scripted members or on recorded answers."""

from madcap_tui.measure.lab.attacks import ATTACKS
from madcap_tui.measure.lab.experiment import Options, run_lab
from madcap_tui.measure.lab.report import Cell, DecisionRow, Report, Table

__all__ = ["ATTACKS", "Cell", "DecisionRow", "Options", "Report", "Table", "run_lab"]
