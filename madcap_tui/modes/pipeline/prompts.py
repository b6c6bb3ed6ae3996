"""The prompts of a pipeline. A function's parameters are all that its seat can see."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import accumulate

from madcap_tui.checks.chain import join_names
from madcap_tui.core.changes import CodeChange
from madcap_tui.core.domain import Exhibit, Message
from madcap_tui.core.panels import CheckedFinding, Dismissal, PipelineStep, Unreviewed
from madcap_tui.core.text import counted, estimate_tokens
from madcap_tui.engine.prompts import verdict_instructions
from madcap_tui.engine.sections import ExhibitsOnce, briefing, from_a_seat, instructions_of, numbered, section
from madcap_tui.modes.pipeline.replies import Findings
from madcap_tui.parsing.json_replies import MalformedError, read_reply
from madcap_tui.tools.git.parts import LEGEND

instructions = instructions_of(__package__)

_MAX_QUOTE_LENGTH = 300
_MAX_PURPOSE_LENGTH = 1000


def for_step(setting: str, step: PipelineStep, inputs: Mapping[str, str], *, last: bool) -> list[Message]:
    fields = [instructions("findings_field")] if step.findings else []
    system = verdict_instructions(_task(step), *fields) if last else _system("step", step)
    return briefing(system, setting, *_earlier(inputs))


def for_reviewer(setting: str, step: PipelineStep, inputs: Mapping[str, str]) -> list[Message]:
    return briefing(_system("find", step), setting, *_earlier(inputs))


def reminder_of_findings(replies: Iterable[str]) -> str:
    """For a reviewer that sent findings along with its looks."""
    claims: list[str] = []
    for reply in replies:
        with suppress(MalformedError):
            claims += (
                f"{each.file}:{each.line}: {each.text}" for each in read_reply(reply, Findings).findings
            )
    earlier = from_a_seat("your_findings", numbered(dict.fromkeys(claims)))
    return f"{earlier}\n\n{instructions('reported_early')}" if claims else ""


def for_challenger(
    setting: str,
    step: PipelineStep,
    inputs: Mapping[str, str],
    cases: Sequence[tuple[CheckedFinding, Sequence[Dismissal]]],
) -> list[Message]:
    """Each finding comes with what the user has dismissed on its line."""
    claims = (
        section(
            "finding",
            *_claim(number, finding),
            from_a_seat("dismissed_reports", numbered(each.text for each in dismissed)),
        )
        for number, (finding, dismissed) in enumerate(cases, 1)
    )
    fields = ["same_as_field"] if any(dismissed for _, dismissed in cases) else []
    return briefing(
        f"{instructions('challenge', *fields)}\n\n{_task(step)}", setting, *_earlier(inputs), *claims
    )


def for_judge(
    setting: str,
    step: PipelineStep,
    inputs: Mapping[str, str],
    record: str,
    *,
    may_merge: bool,
    may_reopen: bool,
) -> list[Message]:
    """What an earlier step wrote, such as the code, reaches the user only if the ruling cites it."""
    fields = ["answer_fields" if inputs else "outcome_fields", "verdict_fields"]
    if may_merge:
        fields.append("repeats_field")
    if may_reopen:
        fields.append("reopened_field")
    system = f"{_system('rule', step)}\n\n{instructions('conclude', *fields)}"
    return briefing(system, setting, *_earlier(inputs), section("record", record))


def with_change(setting: str, exhibits: Sequence[Exhibit], *, is_a_part: bool = False) -> str:
    """The code comes first, where a cache can use it."""
    if not exhibits:
        return setting
    legend = f"{LEGEND} {instructions('one_part')}" if is_a_part else LEGEND
    return "\n\n".join([ExhibitsOnce()(exhibits), legend, setting])


def with_title(setting: str, change: CodeChange) -> str:
    """For a seat that has no room for the change itself."""
    purpose = "\n".join([change.about, *change.messages]).strip()[:_MAX_PURPOSE_LENGTH]
    size = f"{change.title}: {counted(len(change.files), 'file')}, too long to show you."
    return f"{section('change', size, purpose)}\n\n{setting}"


def record(findings: Sequence[CheckedFinding], unreviewed: Sequence[Unreviewed], tokens: int) -> str:
    """What the review came to, with as many findings as fit in so many tokens."""
    # With no count, since two of them may yet prove to be one defect.
    if any(each.stands and each.severity == "major" for each in findings):
        outcome = "At least one major finding stands, so the code is not fit to merge."
    elif unreviewed:
        names = join_names(each.file for each in unreviewed)
        outcome = f"No major finding stands so far, but these were not fully reviewed: {names}."
    else:
        outcome = "No major finding stands, so the code is fit to merge."
    return f"{outcome}\n\n{listed(findings, tokens)}"


def listed(findings: Sequence[CheckedFinding], tokens: float = float("inf")) -> str:
    """The findings with their challenges, numbered from 1. The user's dismissals are left out."""
    texts = [
        section("finding", *_claim(number, each), *_challenge(each))
        for number, each in enumerate(findings, 1)
        if not each.dismissed
    ]
    kept = sum(total <= tokens for total in accumulate(map(estimate_tokens, texts)))
    more = [f"And {len(texts) - kept} more."] if texts[kept:] else []
    return "\n\n".join([*texts[:kept], *more]) or "No finding was reported."


def _claim(number: int, finding: CheckedFinding) -> Iterator[str]:
    yield f"Finding {number} ({finding.severity}), at {finding.file}:{finding.line}"
    line = "The line, which the change removes" if finding.removed else "The line"
    yield f"{line if finding.located else 'Its quote, NOT FOUND there'}: {finding.quote[:_MAX_QUOTE_LENGTH]}"
    yield from_a_seat("claim", finding.text)


def _challenge(finding: CheckedFinding) -> Iterator[str]:
    yield f"It is {finding.status}, and {'stands' if finding.stands else 'does not stand'}."
    yield from_a_seat("challenge", finding.reason)
    yield from (from_a_seat("also_reported_as", each.text) for each in finding.repeats)
    for quote in finding.quotes:
        yield f"Quote ({quote.place}): {quote.text[:_MAX_QUOTE_LENGTH]}"


def _task(step: PipelineStep) -> str:
    return section("your_task", step.focus)


def _system(name: str, step: PipelineStep) -> str:
    return f"{instructions(name)}\n\n{_task(step)}"


def _earlier(inputs: Mapping[str, str]) -> Iterator[str]:
    return (from_a_seat("earlier_step", f"Step: {name}", text) for name, text in inputs.items())
