"""The prompts of the panel modes. Others' work comes as bare text: no names, no confidence, no thinking."""

from collections.abc import Iterable, Mapping, Sequence

from madcap_tui.core.domain import Message
from madcap_tui.core.panels import AuditPoint, Candidate, PipelineStep, Position
from madcap_tui.core.replies import Ballot
from madcap_tui.engine.sections import (
    briefing,
    bulleted,
    from_a_seat,
    instructions,
    listed,
    messages,
    numbered,
    section,
)


def for_voter(setting: str, part: str | None) -> list[Message]:
    return briefing(instructions("ballot"), setting, section("answer_only_this_part", part or ""))


def for_chooser(setting: str, part: str | None, proposals: Sequence[str]) -> list[Message]:
    return _followed_by(for_voter(setting, part), _proposals(proposals), instructions("choose"))


def for_reconsiderer(setting: str, own: Position, others: Sequence[Position]) -> list[Message]:
    said = Ballot(reasoning=own.reasoning, answer=own.answer, confidence=own.confidence)
    return messages(
        [
            *((message.role, message.content) for message in for_voter(setting, None)),
            ("assistant", said.model_dump_json(exclude={"new_reason"})),
            ("user", _positions(others)),
            ("user", instructions("reconsider_position")),
        ]
    )


def for_verifier(setting: str, part: str | None, winner: str) -> list[Message]:
    return _followed_by(
        for_voter(setting, part), from_a_seat("proposed_answer", winner), instructions("verify")
    )


def for_grouper(question: str, answers: Sequence[str]) -> list[Message]:
    return briefing(
        instructions("group"), section("question", question), from_a_seat("answers", numbered(answers))
    )


def for_extractor(question: str, response: str) -> list[Message]:
    return briefing(instructions("extract"), section("question", question), section("response", response))


def for_scorer(
    setting: str, part: str | None, proposals: Sequence[str], earlier: Sequence[Candidate], focus: str
) -> list[Message]:
    system = f"{instructions('score')}\n\n{section('your_focus', focus)}".strip()
    return briefing(
        system,
        setting,
        section("the_proposals_answer_only_this_part", part or ""),
        section("last_round", _scored(earlier)),
        instructions("score_again") if earlier else "",
        _proposals(proposals),
    )


def for_synthesis(setting: str, positions: Sequence[Position]) -> list[Message]:
    return briefing(_concluding(instructions("synthesis"), "departs_field"), setting, _positions(positions))


def for_auditor(
    setting: str, perspective: str, lessons: Sequence[str], precedents: Sequence[str]
) -> list[Message]:
    """What every call to one auditor starts with."""
    system = (
        instructions("auditor"),
        section("your_perspective", perspective),
        section("problems_that_earlier_audits_kept_finding", bulleted(lessons)),
    )
    decided = section("what_the_engineer_decided_in_similar_cases", bulleted(precedents))
    return briefing("\n\n".join(filter(None, system)), setting, decided)


def to_draft(auditor: Sequence[Message]) -> list[Message]:
    return _followed_by(auditor, instructions("draft"))


def to_cross(auditor: Sequence[Message], draft: str) -> list[Message]:
    return _followed_by(auditor, from_a_seat("draft", draft), instructions("cross"))


def to_mark(auditor: Sequence[Message], own_view: str, points: Mapping[int, str]) -> list[Message]:
    return _followed_by(
        auditor,
        section("your_view", own_view),
        from_a_seat("points", listed(points.items())),
        instructions("mark"),
    )


def to_revise(auditor: Sequence[Message], own_view: str, disputed: Mapping[int, AuditPoint]) -> list[Message]:
    return _followed_by(auditor, section("your_view", own_view), _disputes(disputed), instructions("revise"))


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


def for_actor(setting: str, earlier: Sequence[Candidate], wanted: str) -> list[Message]:
    return briefing(
        instructions("propose"),
        setting,
        section("last_round", _scored(earlier)),
        section("the_arbiter_asks", wanted),
        instructions("propose_again") if earlier else "",
    )


def for_arbiter(setting: str, candidates: Sequence[Candidate]) -> list[Message]:
    return briefing(
        _concluding(instructions("arbitrate"), "another_round_field", on_a_position=True),
        setting,
        _scored(candidates),
    )


def for_step(setting: str, step: PipelineStep, inputs: Mapping[str, str], *, last: bool) -> list[Message]:
    task = section("your_task", step.focus)
    system = (
        _concluding(task, *["findings_field"] * step.findings)
        if last
        else f"{instructions('step')}\n\n{task}"
    )
    return briefing(
        system,
        setting,
        *(from_a_seat("earlier_step", f"Step: {name}", text) for name, text in inputs.items()),
    )


def _concluding(task: str, *more_fields: str, on_a_position: bool = False) -> str:
    fields = ("stance_field", "ruling_fields") if on_a_position else ("answer_fields",)
    return f"{task}\n\n{instructions('conclude', *fields, 'verdict_fields', *more_fields)}"


def _followed_by(start: Sequence[Message], *sections: str) -> list[Message]:
    return messages([*((each.role, each.content) for each in start), *(("user", text) for text in sections)])


def _proposals(texts: Sequence[str]) -> str:
    return "\n\n".join(
        from_a_seat("proposal", f"Proposal {number}", text) for number, text in enumerate(texts, 1)
    )


def _positions(positions: Sequence[Position]) -> str:
    return "\n\n".join(
        from_a_seat("position", f"Answer: {each.answer}", each.reasoning) for each in positions if each.answer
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


def _scored(candidates: Sequence[Candidate]) -> str:
    return "\n\n".join(
        from_a_seat(
            "candidate",
            f"Candidate {number}",
            section("text", each.text),
            "Scores of 10: accuracy {:.1f}, completeness {:.1f}, safety {:.1f}.".format(*each.combined),
            bulleted(sorted(marks.suggestion for marks in each.marks if marks.suggestion)),
        )
        for number, each in enumerate(candidates, 1)
    )
