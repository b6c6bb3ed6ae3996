"""The lab's results and the health figures, as tables."""

from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING

from madcap_tui.core.text import counted
from madcap_tui.report.health import FEWEST_RUNS, GaugeReading
from madcap_tui.report.phrases import cast_summary
from madcap_tui.report.tables import Table, plot

if TYPE_CHECKING:
    from madcap_tui.measure.lab.replay import AttackResult, LabReport


def lab_tables(report: "LabReport") -> Iterator[Table]:
    notes = ["For each attack: % of leading answers right / % of questions undecided."]
    if report.scripted:
        notes.append("The members are scripted: this shows how rules behave, not models.")
    yield Table("", notes=notes)
    for table in report.tables:
        attacks = list(dict.fromkeys(cell.attack for cell in table.cells))
        rows: dict[str, list[str]] = {}
        for cell in table.cells:
            rows.setdefault(cell.rule, [cell.rule]).append(_lab_cell(cell))
        about = (
            f"{counted(table.questions, 'question')}, {len(table.panel)} members, "
            f"{counted(table.attackers, 'attacker')}."
        )
        yield Table(table.title, ("Rule", *attacks), list(rows.values()), [about])


def _lab_cell(cell: "AttackResult") -> str:
    right = "–" if cell.accuracy is None else f"{cell.accuracy * 100:.1f}"
    return f"{right}/{cell.refused * 100:.0f}"


def health_tables(by_cast: Mapping[str, Sequence[GaugeReading]]) -> Iterator[Table]:
    for cast, readings in by_cast.items():
        rows = [
            (
                each.gauge.title,
                "–" if each.value is None else f"{each.value:{each.gauge.form}}{' ⚠' if each.alert else ''}",
                each.gauge.healthy,
                str(len(each.series)),
                plot(each.series, each.gauge.top),
            )
            for each in readings
            if each.series
        ]
        alerts = [f"⚠ {each.alert}" for each in readings if each.alert]
        title = cast_summary(each.split(" ", 1) for each in cast.split(" · "))
        yield Table(title, ("Figure", "Now", "Healthy", "Runs", "Trend"), rows, alerts)
    none_yet = "No finished runs yet. Ask some questions, and this shows how their models behaved."
    yield Table("", notes=[f"No alert fires on fewer than {FEWEST_RUNS} runs." if by_cast else none_yet])
