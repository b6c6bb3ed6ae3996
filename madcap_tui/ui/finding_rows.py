"""How a finding reads, wherever it is shown."""

from collections.abc import Iterator

from textual.content import Content

from madcap_tui.core.panels import CheckedFinding
from madcap_tui.core.state import RunState
from madcap_tui.core.text import one_line
from madcap_tui.report.code_review import challenge_line, place_of
from madcap_tui.ui.evidence_rows import quote_rows
from madcap_tui.ui.layout import Block, Clipped, Indented, Row, Stack, line, plain
from madcap_tui.ui.prose import inline

_MARKS = {"confirmed": "●", "unconfirmed": "○", "to be challenged": "◌", "refuted": "–", "dismissed": "–"}
_MAX_TITLE_LENGTH = 200


def status_of(finding: CheckedFinding, state: RunState) -> str:
    if finding.dismissed:
        return "dismissed"
    waits = state.status == "running" and not (finding.challenger or finding.reason or state.decision)
    return "to be challenged" if waits else finding.status


def style_of(finding: CheckedFinding) -> str:
    return "$muted" if not finding.stands else "$error" if finding.severity == "major" else "$warning"


def mark_of(finding: CheckedFinding, state: RunState) -> Content:
    return plain(f"{_MARKS[status_of(finding, state)]} ", style_of(finding))


def standing_of(finding: CheckedFinding, state: RunState) -> Content:
    """Its severity and its status."""
    is_sure = finding.stands and finding.status == "confirmed"
    return Content.assemble(
        plain(finding.severity, ("bold " if finding.stands else "") + style_of(finding)),
        plain(" · ", "$muted"),
        plain(status_of(finding, state), style_of(finding) if is_sure else "$muted"),
    )


def title_of(finding: CheckedFinding) -> Content:
    return inline(one_line(finding.title or finding.text[:_MAX_TITLE_LENGTH]))


def quoted_line(finding: CheckedFinding) -> Iterator[Block]:
    if not finding.located:
        yield line("That line was not found in the code.", "$warning", "✗ ")
    if finding.quote:
        yield Clipped(line(finding.quote.strip()[:1000], "", "▏ ", "$line"), 3)


def brief_rows(finding: CheckedFinding, state: RunState, *, challenged: bool = True) -> Iterator[Block]:
    """The finding with its quotes, for a page that lists several. Before its challenge it has no status."""
    body = [*quoted_line(finding), *(Row(inline(each.text)) for each in (finding, *finding.repeats))]
    head, mark = plain(finding.severity, style_of(finding)), plain("• ", style_of(finding))
    if challenged:
        head, mark = standing_of(finding, state), mark_of(finding, state)
        body += [line(challenge_line(finding), "$muted"), *quote_rows(finding.quotes, state)]
    yield Row(head + plain(f"  {place_of(finding)}", "$muted"), mark)
    yield Indented(Stack(body), Content("  "))
