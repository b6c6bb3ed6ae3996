"""Puts quotes into words, and sorts a verdict's facts into those checked and those only recalled."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from madcap_tui.core.domain import CheckedFact, Quote
from madcap_tui.core.events import VerdictChecked
from madcap_tui.core.state import RunState
from madcap_tui.core.text import one_line
from madcap_tui.report.result import readable

CHECKED_TITLE = "Checked against evidence"
RECALLED_TITLE = "Not checked"
_MAX_OUTPUT = 500
_THE_REST = "Anything else in the result is only what the models recall or infer."


@dataclass(frozen=True)
class Facts:
    checked: list[CheckedFact]
    """Each has a quote that stands in its source."""
    recalled: list[str]


def facts_of(state: RunState) -> Facts:
    if not state.decision:
        return Facts([], [])
    facts = [each.model_copy(update={"fact": readable(each.fact, state)}) for each in stated_facts(state)]
    checked = [each for each in facts if each.quote.verified]
    recalled = [
        f"{each.fact} (The Judge's quote for it was {each.quote.place}.)"
        for each in facts
        if each not in checked
    ]
    recalled += (readable(each, state) for each in state.decision.unchecked)
    return Facts(checked, list(dict.fromkeys([*recalled, _THE_REST] if checked else recalled)))


def stated_facts(state: RunState) -> list[CheckedFact]:
    """What the question's call gave, in place of the Judge's words for it, and the Judge's other facts."""
    ruling, call = state.last(VerdictChecked), state.stated_call
    facts = list(ruling.facts if ruling else ())
    if not call:
        return facts
    # The value comes after whatever the function prints.
    output = call.result.text
    ending = output if len(output) <= _MAX_OUTPUT else f"…{output[-_MAX_OUTPUT:]}"
    quote = Quote(text=ending, source="python", evidence=call.id, computed=True)
    ran = CheckedFact(fact="MADCAP ran the call in your question, which gave:", quote=quote)
    return [ran, *(each for each in facts if each.quote != quote)]


def source_of(quote: Quote, state: RunState) -> str:
    """Say where a quote stands. An exhibit goes by a line of it, since its label means nothing here."""
    source = readable(quote.source, state)
    looks = (each.look for each in state.evidence if each.id == quote.evidence and not each.look.server)
    if (look := next(looks, None)) and look.tool == source and not quote.computed:
        # "No line matches" means nothing without what was sought.
        return f"{source} {one_line(look.argument)}"
    return (
        f"{source}, line {quote.line}"
        if quote.line and source != quote.source
        else readable(quote.place, state)
    )


def quote_line(quote: Quote, state: RunState) -> str:
    return f"{in_quotation_marks(quote)} ({one_line(source_of(quote, state))})"


def in_quotation_marks(quote: Quote) -> str:
    """The quote on one line. The spaces in a computed value are part of it."""
    return f"“{' '.join(quote.text.strip().splitlines()) if quote.computed else one_line(quote.text)}”"


def script_of(quote: Quote, state: RunState) -> str:
    """Give the script that printed a computed quote. Empty for any other quote."""
    scripts = (each.look.argument for each in state.evidence if quote.computed and each.id == quote.evidence)
    return next(scripts, "").strip("\n")


def scripts_once(quotes: Iterable[Quote], state: RunState) -> Iterator[str]:
    """Give each quote's script, or nothing where it is the last one given."""
    last = ""
    for script in (script_of(each, state) for each in quotes):
        yield "" if script == last else script
        last = script or last


def without_folders(text: str, state: RunState) -> str:
    """Cut the paths that would tell a reader where the user keeps their files."""
    attached = (each.label for each in state.started.attachments.exhibits)
    paths = [Path(each) for each in (*state.started.repos, *attached) if each.startswith(("/", "~", "../"))]
    # A container's home may be `/` and its repository `/app`. These tell nothing, and code is full of them.
    names = [(each, each.name) for each in paths if each.parent != Path("/")]
    if (home := Path.home()).name:
        names.append((home, "~"))
    for path, name in names:
        text = re.sub(rf"(?<![\w.~-]){re.escape(str(path))}(?![\w-])", name.replace("\\", r"\\"), text)
    return text
