"""Exports a run as Markdown: a short note for a pull request or, in full, with the debate folded below."""

import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from madcap_tui.checks.ledger import LedgerEntry, ledger
from madcap_tui.core import events
from madcap_tui.core.domain import OWN_WORDS, Exhibit, Objection, Quote, short_name
from madcap_tui.core.state import Flag, Round, RunState, Turn
from madcap_tui.core.steps import Step
from madcap_tui.report import evidence, phrases
from madcap_tui.report.escape import (
    after,
    code_block,
    inline,
    item,
    joined,
    pipe_table,
    plain,
    prose,
    quoted,
    unlinked,
)
from madcap_tui.report.panel_tables import all_tables, result_tables
from madcap_tui.report.result import (
    CONCEDED_TITLE,
    ResultParts,
    readable,
    result_parts,
    with_superseded_marked,
)
from madcap_tui.report.review_markdown import review_markdown
from madcap_tui.report.tables import Table

# Matched by its words, since a verdict of 1.0.0 has reasons and no named links.
_DRIFT_DETAILS = re.compile("(?<=The rephrased question drifted):.*", re.DOTALL)


def as_markdown(state: RunState, *, full: bool = False) -> str:
    if not full:
        return note(state) + "\n"
    fold = f"<details>\n<summary>{caption(state)}</summary>"
    return joined(note(state, full=True), fold, transcript(state), "</details>\n")


def note(state: RunState, *, full: bool = False) -> str:
    return joined(result_markdown(state, full=full), _footer(state))


def result_markdown(state: RunState, *, full: bool = False) -> str:
    """Write the debated question and the result. The user's own words are in it only if `full`."""
    if state.started.change:
        return review_markdown(state, full=full)
    if (result := result_parts(state)) is None:
        return _unfinished(state, full=full)
    notices = [phrases.memory_notice(state.recalled), state.rating and f"The user rated it {state.rating}."]
    conceded = [] if full else [evidence.without_folders(each, state) for each in result.conceded]
    accepted = "\n".join(item("-", plain(each)) for each in result.accepted)
    return joined(
        result.given and f"**{inline(result.given)}**",
        _question(result.question, state, full=full),
        f"## Verdict: {result.label.confidence} confidence",
        *(f"**{inline(line)}**" for line in (*phrases.caveats(state), *phrases.result_notices(state))),
        plain(result.answer) if state.is_vote else prose(result.answer),
        prose(result.explanation),
        _section(CONCEDED_TITLE, _bullets(conceded)),
        _section("Objections that the Judge accepted", accepted),
        _section(result.position_title, prose(result.position)),
        *map(_table, all_tables(state) if full else result_tables(state)),
        *_facts(state, full=full),
        _section(phrases.UNCERTAIN_TITLE, prose(result.uncertainty)),
        _objections(state, full=full),
        _section("What was checked", _chain(result, state, full=full)),
        *filter(None, notices),
        *map(_exhibit, result.exhibits),
    )


def _unfinished(state: RunState, *, full: bool) -> str:
    question = _question(readable(state.rephrased.text, state) if state.rephrased else "", state, full=full)
    ending = joined("## No verdict", f"The run is unfinished ({state.status}).")
    if not full:
        # A server's error may quote the request.
        return joined(question, ending)
    earlier = prose(readable(state.superseded.answer, state)) if state.superseded else ""
    return joined(
        question,
        ending,
        inline(state.error or ""),
        _section("The verdict before the debate was reopened", earlier),
        *map(_table, all_tables(state)),
        _objections(state, full=True),
    )


def _question(question: str, state: RunState, *, full: bool) -> str:
    attached = state.started.attachments.receipt
    receipt = phrases.receipt(tuple(line for line in attached if full or line.unread or line.tell_seats))
    body = joined(quoted(plain(question)), joined("Attachments:", _bullets(receipt)) if receipt else "")
    return joined("## Question", body) if body else ""


def _chain(result: ResultParts, state: RunState, *, full: bool) -> str:
    """List the label's links. Only `full` has the question's drift, which quotes the user."""
    lines = (
        line if full else evidence.without_folders(_DRIFT_DETAILS.sub(".", line), state)
        for _, line in phrases.chain(state)
    )
    return joined(phrases.label_summary(result.label, result.uncertainty), _bullets(lines))


def _facts(state: RunState, *, full: bool) -> Iterator[str]:
    def shown(text: str) -> str:
        return text if full else evidence.without_folders(text, state)

    facts = evidence.facts_of(state)
    quotes = _quotes([each.quote for each in facts.checked], state, full=full)
    checked = map(joined, (inline(shown(each.fact)) for each in facts.checked), quotes)
    yield _section(evidence.CHECKED_TITLE, joined(*(item("-", each) for each in checked)))
    yield _section(evidence.RECALLED_TITLE, _bullets(map(shown, facts.recalled)))


def _quotes(quotes: Sequence[Quote], state: RunState, *, full: bool) -> list[str]:
    with_scripts = zip(quotes, evidence.scripts_once(quotes, state), strict=True)
    return [_quote(quote, script, state, full=full) for quote, script in with_scripts]


def _quote(quote: Quote, script: str, state: RunState, *, full: bool) -> str:
    """Write a quote under its source. It is mostly code or output, and so is shown as that."""
    parts = [evidence.source_of(quote, state), quote.text, script]
    source, text, script = parts if full else (evidence.without_folders(each, state) for each in parts)
    if quote.source == OWN_WORDS and not full:
        return "From the user's own words."
    if script:
        return joined(
            "Computed by this script:", code_block(script, "python"), "From its output:", code_block(text)
        )
    source = "the same script's output" if quote.computed else source
    return joined(
        inline(f"From {source}:") if quote.verified else f"**Quoted, but {quote.place}:**", code_block(text)
    )


def _objections(state: RunState, *, full: bool) -> str:
    """List the objections. A short note has only those that still stand against the result."""
    entries = [each for each in ledger(state) if full or (each.outcome and each.outcome.status == "open")]
    listed = joined(*(_entry(each, state, full=full) for each in entries))
    return _section("Objections" if full else "Open objections", listed)


def _entry(entry: LedgerEntry, state: RunState, *, full: bool) -> str:
    objection, outcome = entry.objection, entry.outcome
    lead = f"**O{objection.number}, {objection.severity}, {outcome.status if outcome else 'not ruled on'}.**"
    quotes = _quotes(objection.quotes, state, full=full)
    if not full:
        text = readable(objection.text, state) if objection.critics else "Raised by the user."
        return item("-", joined(after(lead, evidence.without_folders(text, state)), *quotes))
    details = {"Against": entry.claim or objection.exhibit, "Ruling": outcome.reason if outcome else None}
    bullets = _bullets(f"{name}: {readable(text, state)}" for name, text in details.items() if text)
    return item("-", joined(after(lead, readable(objection.text, state)), *quotes, bullets))


def _exhibit(exhibit: Exhibit) -> str:
    body = prose(exhibit.content) if exhibit.is_table else code_block(exhibit.content, exhibit.language)
    return _section(exhibit.label, body)


def _section(title: str, body: str) -> str:
    return joined(f"### {inline(title)}", body) if body else ""


def _bullets(lines: Iterable[str]) -> str:
    return "\n".join(f"- {inline(line)}" for line in lines)


def _table(table: Table) -> str:
    head, *rows = (list(map(inline, row)) for row in (table.head, *table.rows))
    return _section(table.title, joined(pipe_table(head, rows) if rows else "", _bullets(table.notes)))


def _footer(state: RunState) -> str:
    cast = [phrases.cast_summary(phrases.roles_in(state.cast, state.started))] if state.seatings else []
    kind = "code-review" if state.started.change else state.started.mode
    run = [f"MADCAP {kind} {state.id}", f"{state.started.at:%Y-%m-%d}"]
    repos = [f"Repository {Path(each).name}" for each in state.started.repos]
    tools = [f"Tool {each}" for each in state.started.tool_servers]
    escape = unlinked if state.started.change else inline
    return escape(" · ".join([*run, *cast, *repos, *tools, phrases.spending(state.usage)]))


def caption(state: RunState) -> str:
    return "The debate" if state.is_debate else "What each model wrote"


def transcript(state: RunState) -> str:
    done = [turn for turn in state.turns.values() if turn.status == "done"]
    return joined(
        "### As it was asked",
        quoted(plain(state.started.question)),
        *(after(f"**{inline(each.question)}**", each.reply or "(skipped)") for each in state.clarifications),
        _flags(state, 0),
        *(_round(state, each) for each in state.answered_rounds),
        *(block for poll in state.all(events.Tallied) for block in _ballots(poll, state)),
        *(block for scored in state.all(events.Scored) for block in _candidates(scored, state)),
        *(_turn(turn, done, state) for turn in done),
        *map(_look, state.evidence),
    )


def _look(looked: events.Looked) -> str:
    look = looked.look
    who = f"{looked.by} ({short_name(looked.seat)})" if looked.seat else looked.by
    asked = code_block(look.argument, "python" if look.tool == "python" else "")
    return _section(
        f"Look {looked.id}: {look.tool}, by {who}", joined(asked, "It gave:", code_block(looked.result.shown))
    )


def _round(state: RunState, each: Round) -> str:
    return joined(
        f"### {phrases.round_title(each.number, state)}",
        "The given answer, which no seat wrote:" if state.is_given(each.number) else "",
        _quoted_prose(with_superseded_marked(each, state), state),
        *(_claims(each.restated, state) if each.restated else ()),
        _flags(state, each.number),
        *(_objection(objection, state) for objection in each.objections),
        *_own_faults(state, each.number),
        "No objections." if each.critiqued and not each.objections else "",
        "No Critic read this." if each.critiqued is None and state.is_debate else "",
    )


def _objection(objection: Objection, state: RunState) -> str:
    aim, who = inline(phrases.aim(objection, state)), inline(phrases.raised_by(objection, state))
    return after(f"**O{objection.number}** ({aim}; raised by {who})", readable(objection.text, state))


def _quoted_prose(text: str, state: RunState) -> str:
    return quoted(prose(readable(text, state)))


def _claims(restated: events.Restated, state: RunState) -> Iterator[str]:
    yield "Restated for the Critic as:"
    claims = (inline(readable(claim, state)) for claim in restated.claims)
    yield "\n".join(f"{number}. {claim}" for number, claim in enumerate(claims, 1))


def _flags(state: RunState, number: int) -> str:
    def line(flag: Flag) -> str:
        lead = "Drift (dismissed)" if flag in state.dismissed else "Drift"
        return f"- {lead}: {inline(readable(phrases.flag(flag.drift) + _where(state, flag), state))}"

    return "\n".join(line(flag) for flag in state.flags if flag.round == number)


def _where(state: RunState, flag: Flag) -> str:
    if not (restated := flag.round and state.rounds[flag.round - 1].restated):
        return ""
    passage = restated.passages[flag.passage]
    if claims := ", ".join(map(str, passage.claims)):
        return f" (claim {claims})"
    return "" if flag.drift.quote else f": “{passage.source}”"


def _own_faults(state: RunState, number: int) -> Iterator[str]:
    for turn in state.turns.values():
        if (turn.step, turn.round, turn.status) == (Step.FEEDBACK, number, "done"):
            for fault in phrases.partial_list(turn, "objections"):
                yield after(f"**It found a {fault['severity']} fault:**", readable(fault["text"], state))


def _ballots(poll: events.Tallied, state: RunState) -> Iterator[str]:
    yield f"### Ballots, round {poll.round}" + (f": {inline(poll.question)}" if poll.question else "")
    for each in poll.positions:
        stated = f" (it says {each.confidence:.0%} sure)" if each.answer and each.confidence else ""
        yield after(f"**{inline(short_name(each.member))}**{stated}:", each.answer or each.status)
        yield _quoted_prose(each.reasoning, state)


def _candidates(scored: events.Scored, state: RunState) -> Iterator[str]:
    for number, each in enumerate(scored.candidates, 1):
        yield f"### Round {scored.round}, candidate {number}"
        yield _quoted_prose(each.text, state)


def _turn(turn: Turn, done: list[Turn], state: RunState) -> str:
    doing, text, answer = phrases.activity(turn), turn.text, ""
    if turn.step == Step.VERIFY:
        answer = quoted(plain(phrases.partial_text(turn, "answer")))
        text = phrases.partial_text(turn, "explanation") or phrases.partial_text(turn, "reasoning")
    elif turn.step == Step.CROSS:
        # A critique's key ends with the number of the draft's author.
        drafts = (each for each in done if each.step == Step.DRAFT)
        draft = next(each for each in drafts if turn.key.endswith(f"cross{each.member}"))
        doing = f"on the draft of {inline(draft.title)}"
    elif turn.step == Step.ANSWER or not turn.step.is_prose:
        return ""
    heading = inline(turn.title) if turn.step == Step.WORK else f"{inline(turn.title)} {doing}"
    return joined(f"### {heading} ({inline(short_name(turn.seat))})", answer, _quoted_prose(text, state))
