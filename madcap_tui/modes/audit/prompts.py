"""The prompts of an audit. A function's parameters are all that its seat can see."""

from collections.abc import Iterable, Mapping, Sequence

from madcap_tui.core.domain import Message
from madcap_tui.core.panels import AuditPoint
from madcap_tui.engine.sections import (
    briefing,
    bulleted,
    followed_by,
    from_a_seat,
    instructions_of,
    section,
    with_numbers,
)

instructions = instructions_of(__package__)


def for_auditor(
    setting: str, perspective: str, lessons: Sequence[str], precedents: Sequence[str]
) -> list[Message]:
    """The opening messages of every call to one auditor."""
    system = (
        instructions("auditor"),
        section("your_perspective", perspective),
        section("problems_that_earlier_audits_kept_finding", bulleted(lessons)),
    )
    decided = section("what_the_engineer_decided_in_similar_cases", bulleted(precedents))
    return briefing("\n\n".join(filter(None, system)), setting, decided)


def to_draft(auditor: Sequence[Message]) -> list[Message]:
    return followed_by(auditor, instructions("draft"))


def to_cross(auditor: Sequence[Message], draft: str) -> list[Message]:
    return followed_by(auditor, from_a_seat("draft", draft), instructions("cross"))


def to_mark(auditor: Sequence[Message], own_view: str, points: Mapping[int, str]) -> list[Message]:
    return followed_by(
        auditor,
        section("your_view", own_view),
        from_a_seat("points", with_numbers(points.items())),
        instructions("mark"),
    )


def to_revise(auditor: Sequence[Message], own_view: str, disputed: Mapping[int, AuditPoint]) -> list[Message]:
    return followed_by(auditor, section("your_view", own_view), _disputes(disputed), instructions("revise"))


def for_reporter(setting: str, drafts: Iterable[tuple[str, Sequence[str]]]) -> list[Message]:
    audits = (
        section("audit", from_a_seat("draft", draft), *(from_a_seat("critique", each) for each in critiques))
        for draft, critiques in drafts
    )
    return briefing(instructions("report"), setting, *audits)


def for_reworder(setting: str, disputed: Mapping[int, AuditPoint], revisions: Iterable[str]) -> list[Message]:
    return briefing(
        instructions("reword"),
        setting,
        _disputes(disputed),
        *(from_a_seat("revision", each) for each in revisions),
    )


def for_lesson_writer(critiques: Iterable[str]) -> list[Message]:
    return briefing(
        instructions("lesson", "note_form"), *(from_a_seat("critique", each) for each in critiques)
    )


def _disputes(points: Mapping[int, AuditPoint]) -> str:
    return "\n\n".join(
        from_a_seat(
            "disputed_point",
            f"{number}. {point.text}",
            bulleted(sorted(mark.reason for mark in point.marks if not mark.agrees and mark.reason)),
        )
        for number, point in points.items()
    )
