"""The rules for findings: where one stands, what a challenge proves, and which may be merged."""

import re
import textwrap
from collections.abc import Callable, Container, Iterable, Iterator, Sequence

from madcap_tui.checks.matching import is_distinctive
from madcap_tui.core.domain import Quote
from madcap_tui.core.panels import CheckedFinding, Dismissal, FindingStatus
from madcap_tui.core.text import digest, one_line
from madcap_tui.modes.pipeline.replies import Finding, FindingRuling
from madcap_tui.modes.pipeline.shown_code import CodeLine, ShownCode

_TITLE_LENGTH = 80
# Two reviewers seldom pin one defect on the very same line.
_NEAR_LINES = 5


def checked(finding: Finding, code: ShownCode, seat: str) -> CheckedFinding:
    """Locate a finding by its quote, which corrects its line: models quote well and count badly."""
    path = code.path_meant(finding.file)
    line = _line_meant(finding, path, code)
    where = line or CodeLine(path, finding.line, finding.quote)
    identity = (path, where.text or finding.text, code.identity_of(line) if line else "")
    title = one_line(finding.title) or re.split(r"(?<=[.!?])\s", one_line(finding.text))[0]
    return CheckedFinding(
        file=path,
        line=where.number,
        quote=where.text,
        removed=where.removed,
        located=line is not None,
        severity=finding.severity,
        title=textwrap.shorten(title, _TITLE_LENGTH, placeholder="…"),
        text=finding.text,
        found_by=(seat,),
        fingerprint=digest(*identity) + digest(*reversed(identity)),
    )


def _line_meant(finding: Finding, path: str, code: ShownCode) -> CodeLine | None:
    """A real line number does not replace a real quote, and a slight quote counts only on the line named."""
    lines = [
        next((line for line in place if line.number == finding.line and not line.removed), place[0])
        for place in code.places_of(finding.quote)
        if place[0].path == path
    ]
    if not is_distinctive(finding.quote):
        lines = [line for line in lines if line.number == finding.line]
    return min(lines, key=lambda line: (abs(line.number - finding.line), line.removed), default=None)


def added_to(
    known: Sequence[CheckedFinding], reported: Iterable[CheckedFinding], numbers: Iterator[int]
) -> list[CheckedFinding]:
    """A review's findings with `numbers`. One that is identical to a known one takes its place."""

    def identity(finding: CheckedFinding) -> object:
        return finding.file, finding.line, one_line(finding.text).casefold()

    everything, updated = {identity(each): each for each in known}, {}
    for finding in reported:
        if first := everything.get(identity(finding)):
            severity = max(first.severity, finding.severity, key="major".__eq__)
            merged = first.model_copy(update={"found_by": _finders([first, finding]), "severity": severity})
        else:
            merged = finding.model_copy(update={"number": next(numbers)})
        everything[identity(finding)] = updated[merged.number] = merged
    return list(updated.values())


def after_challenge(
    finding: CheckedFinding,
    reported: Iterable[Finding],
    rulings: Sequence[FindingRuling],
    code: ShownCode,
    elsewhere: Callable[[str], Quote],
    dismissed: Sequence[Dismissal],
    *,
    independent: bool,
) -> CheckedFinding:
    """Apply the challenger's rulings on one finding, which it was shown with the reports `dismissed`.

    `reported` is its finder's whole reply. `elsewhere` verifies a quote that is not of code.
    """
    if len({(each.outcome, each.same_as) for each in rulings}) != 1:
        return finding.model_copy(update={"reason": "The challenger gave no clear ruling."})
    outcome, reason = rulings[0].outcome, rulings[0].reason
    quotes, traced, other_code = [], False, False
    is_own = _own_lines(finding, reported, code)
    for text in dict.fromkeys(filter(str.strip, rulings[0].quotes)):
        places = sorted(code.places_of(text), key=lambda lines: _distance(lines[0], finding))
        other_code |= _is_other_code(text, places, finding, code, is_own)
        quotes.append(_quote_at(text, places[0][0]) if places else elsewhere(text))
        traced |= bool(places) or quotes[-1].evidence is not None

    lack = ""
    if not independent:
        lack = "it is of the finder's family"
    elif outcome == "refuted" and not other_code:
        lack = "it quoted no other code that shows this"
        if not finding.located:
            lack = "the finding's line was not found, and may be the very one that it quoted"
    elif outcome == "confirmed" and not traced:
        lack = "it gave no quote that was found in the code or a result"
    elif outcome == "confirmed" and not finding.located:
        lack = "the finding's line was not found"
    status: FindingStatus = "unconfirmed" if lack or outcome == "unsure" else outcome
    if lack and outcome != "unsure":
        reason = f"The challenger called it {outcome}, but {lack}. {reason}".strip()
    same_as = dict(enumerate(dismissed, 1)).get(rulings[0].same_as)
    return finding.model_copy(
        update={"status": status, "reason": reason, "quotes": tuple(quotes), "same_as": same_as}
    )


def _distance(line: CodeLine, finding: CheckedFinding) -> tuple[bool, bool, int]:
    return line.removed, line.path != finding.file, abs(line.number - finding.line)


def _quote_at(text: str, line: CodeLine) -> Quote:
    return Quote(text=text, source=line.path, line=line.number, evidence=line.evidence)


def _own_lines(
    finding: CheckedFinding, reported: Iterable[Finding], code: ShownCode
) -> Callable[[CodeLine], bool]:
    """Tells the lines that a finding may be about, and their copies. It keeps only one of those it quoted."""
    there = finding.file, finding.line, finding.removed
    quotes = (each.quote for each in reported if each.text == finding.text)
    quoted = (
        line.text
        for quote in quotes
        for lines in code.places_of(quote)
        if not finding.located or any((each.path, each.number, each.removed) == there for each in lines)
        for line in lines
    )
    texts = {"".join(text.split()) for text in (finding.quote, *quoted)}

    def is_own(line: CodeLine) -> bool:
        if "".join(line.text.split()) in texts:
            return True
        if finding.located:
            return (line.path, line.number, line.removed) == there
        # It may mean any line of its file, or of any file if the name is wrong too.
        return line.path == finding.file or not code.has_file(finding.file)

    return is_own


def _is_other_code(
    quote: str,
    places: Sequence[Sequence[CodeLine]],
    finding: CheckedFinding,
    code: ShownCode,
    is_own: Callable[[CodeLine], bool],
) -> bool:
    """Whether a quote shows code that will run, beyond the finding's own lines."""
    own = "".join(finding.quote.split())
    if "".join(quote.split()) in own or any(all(map(is_own, lines)) for lines in places):
        return False
    others = (line for lines in places for line in lines if not is_own(line))
    # Only a finding on a document can be answered from one.
    is_on_prose = finding.located and code.is_document(finding.file)
    return any(
        code.has_code(line, quote) and (is_on_prose or not code.is_prose(line, quote)) for line in others
    )


def in_order(findings: Iterable[CheckedFinding], dismissed: Iterable[Dismissal]) -> list[CheckedFinding]:
    """The order in which a prompt numbers them. It goes by what was `dismissed` before the run, so that the
    numbers in a stored reply hold whatever the user dismisses later."""
    before = set(dismissed)
    return sorted(findings, key=lambda each: (before.issuperset(each.dismissals), each.status == "refuted"))


def refuted_majors(findings: Iterable[CheckedFinding]) -> list[int]:
    """The places, from 1, of the findings that would block the merge but for their challenges."""
    return [
        at
        for at, each in enumerate(findings, 1)
        if (each.status, each.severity, each.dismissed) == ("refuted", "major", False)
    ]


def with_reopened(findings: Sequence[CheckedFinding], places: Container[int]) -> list[CheckedFinding]:
    """Undo the refutations that the Judge rejects. Only a model can tell whether a quote is to the point."""
    lead = "The challenger called it refuted, but the Judge found that its quotes do not show this."
    return [
        each.model_copy(update={"status": "unconfirmed", "reason": f"{lead} {each.reason}".strip()})
        if at in places
        else each
        for at, each in enumerate(findings, 1)
    ]


def without_repeats(
    findings: Sequence[CheckedFinding], groups: Iterable[Iterable[int]]
) -> list[CheckedFinding]:
    """Fold what the Judge calls repeats into the most serious of each group, where that can be true:
    they stand, are close together, and come from different reviewers. A group holds places, from 1."""
    kept = dict(enumerate(findings, 1))
    for places in groups:
        group = [at for at in set(places) if at in kept and kept[at].stands]
        group.sort(key=lambda at: kept[at].rank)
        for at in group[1:]:
            first, other = kept[group[0]], kept[at]
            is_near = other.file == first.file and abs(other.line - first.line) <= _NEAR_LINES
            if is_near and not other.repeats and set(first.found_by).isdisjoint(other.found_by):
                merged = {"repeats": (*first.repeats, other), "found_by": _finders([first, other])}
                kept[group[0]] = first.model_copy(update=merged)
                del kept[at]
    return list(kept.values())


def _finders(findings: Iterable[CheckedFinding]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(seat for each in findings for seat in each.found_by))
