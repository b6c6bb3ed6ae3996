"""Finds labels such as "Exhibit 2" in a reply, and replaces them with what they refer to."""

import re
from collections.abc import Collection, Iterable, Sequence
from functools import lru_cache

from madcap_tui.core.domain import Exhibit
from madcap_tui.parsing.exhibits import DataSpan, fenced

_LABEL = r"exhibit[ ]?(?P<number>\d{1,6})(?!\d)"
# Code is matched first, so that a label inside it is left alone.
_CITATION = re.compile(
    rf"(?P<code>(?<!`)(?P<ticks>`++)(?!\[?exhibit[ ]?\d++\]?`)(?s:.{{1,20000}}?)(?P=ticks))"
    rf"|(?P<alone>^[ \t]*+)?(?P<mark>\*\*|`)?(?P<open>\[)?(?<![a-z]){_LABEL}(?(open)\])(?(mark)(?P=mark))"
    r"(?P<to_the_end>[ \t]*+$)?",
    re.IGNORECASE | re.MULTILINE,
)
_SEVERAL = re.compile(r"\bExhibits (\d{1,6}(?:(?:,? and|,? or|,) \d{1,6}\b){1,20})")
_PREAMBLE = re.compile(r"(?:import|package|use|using) |from \S+ import |#|--|//|/\*|\W*$")
_MAX_EXCERPT_LENGTH, _MAX_WHOLE_LENGTH, _SEARCHED = 48, 80, 4000
# Models write a heading with hashes, or as bold words that open a paragraph.
_HEADING = re.compile(r"^(?:#{1,6} (.+)|(?:\d+\. )?\*\*(.+?)\*\*)", re.MULTILINE)
_SHORT_HEADING = re.compile(r"[^\[\]<>“”]{0,39}[^\[\]<>“”.!?。]")
_DEFINITION = re.compile(
    r"^(?:(?:export|pub|public|async) )*+(?:def|class|func|function|fn|struct|interface"
    r"|CREATE (?:TABLE|VIEW|FUNCTION)(?: IF NOT EXISTS)?+) ([\w.]{1,40})\b",
    re.MULTILINE,
)
_SENTENCE_START = re.compile(r"(?:\A|[.!?] |\n)\Z")
_ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth")
_ACRONYMS = ("css", "html", "json", "sql", "toml", "xml", "yaml")


def cited(text: str, exhibits: Iterable[Exhibit]) -> list[Exhibit]:
    """The exhibits whose labels appear in the text."""
    labels = labels_in(text)
    return [each for each in dict.fromkeys(exhibits) if each.label in labels]


def labels_in(text: str) -> set[str]:
    return {_label(match) for match in _CITATION.finditer(_with_plurals_expanded(text)) if match["number"]}


def _with_plurals_expanded(text: str) -> str:
    """Spell "Exhibits 1 and 2" as "Exhibit 1 and Exhibit 2"."""
    return _SEVERAL.sub(lambda match: re.sub(r"\d+", r"Exhibit \g<0>", match[1]), text)


def block(exhibit: Exhibit) -> str:
    """The exhibit as Markdown."""
    return exhibit.content.strip("\n") if exhibit.is_table else fenced(exhibit.content, exhibit.language)


def without_labels(
    text: str,
    exhibits: Iterable[Exhibit],
    superseded: Collection[Exhibit] = (),
    *,
    answers: Sequence[str] = (),
    blocks: bool = False,
) -> str:
    """Replace each label by a name for its exhibit. With `blocks`, one alone on a line gets all of it.

    A name leads to the block in `answers`, of which the last is the one that the reader has in sight.
    """
    by_label = {each.label: each for each in exhibits}

    def shown(match: re.Match[str]) -> str:
        if not (exhibit := by_label.get(_label(match))):
            return match[0]
        if blocks and match["alone"] is not None and match["to_the_end"] is not None:
            heading = "\nSuperseded:\n" if exhibit in superseded else ""
            return f"{heading}\n{block(exhibit)}\n"
        if not is_short(exhibit) and (name := _name_in(answers, exhibit)):
            return (match["alone"] or "") + _fitted(name, match)
        return (match["alone"] or "") + _excerpt(exhibit, by_label.values(), superseded=exhibit in superseded)

    return _CITATION.sub(shown, _with_plurals_expanded(text)).strip("\n")


def as_earlier(text: str, exhibits: Iterable[Exhibit]) -> str:
    """Replace these exhibits' labels by words that show nothing of them."""
    names = {each.label: f"the earlier {'table' if each.is_table else 'code'}" for each in exhibits}

    def shown(match: re.Match[str]) -> str:
        name = names.get(_label(match))
        return (match["alone"] or "") + _fitted(name, match) if name else match[0]

    return _CITATION.sub(shown, _with_plurals_expanded(text))


def _label(match: re.Match[str]) -> str:
    return f"Exhibit {match['number']}"


def is_short(exhibit: Exhibit) -> bool:
    """Whether it can stand whole within a sentence."""
    text = exhibit.content.strip()
    return len(text) <= _MAX_WHOLE_LENGTH and not re.search("[`\r\n]", text)


def _name_in(answers: Sequence[str], exhibit: Exhibit) -> str | None:
    names = (_names(text, earlier=age > 0) for age, text in enumerate(reversed(answers)))
    return next(filter(None, (each.get(exhibit.content.strip()) for each in names)), None)


@lru_cache(maxsize=32)
def _names(answer: str, *, earlier: bool) -> dict[str, str]:
    """Name an answer's blocks, by their content: by a heading, by what they define, or by their place."""
    # Imported late, since compiling the patterns would slow every command's start.
    from madcap_tui.parsing.exhibits.finding import data_in_answer

    spans = [each for each in data_in_answer(answer) if not each.is_prose]
    the, kinds = "the superseded" if earlier else "the", [*map(_kind, spans)]
    headed, defining, placed = [], [], []
    for at, (span, kind) in enumerate(zip(spans, kinds, strict=True)):
        heading = _heading(answer[spans[at - 1].end if at else 0 : span.start])
        under = f"{the} {'table' if kind == 'table' else 'code'} under "
        # A heading in another script stands alone, so that no English gets into its sentence.
        headed.append(heading and f"{under * (heading.isascii() or earlier)}“{heading}”")
        defined = _DEFINITION.search(span.content[:_SEARCHED])
        defining.append(f"{the} code that defines `{defined[1]}`" if defined else "")
        # Any block counts as a code block, whatever its language.
        alike = [
            n for n, each in enumerate(kinds) if each == kind or (kind == "code block" and each != "table")
        ]
        ordinal = _ORDINALS[alike.index(at) :][:1] if len(alike) > 1 else ()
        placed.append("" if earlier or len(alike) > len(_ORDINALS) else " ".join([the, *ordinal, kind]))
    return {
        span.content.strip(): name
        for names in (placed, defining, headed)
        for span, name in zip(spans, names, strict=True)
        if name and names.count(name) == 1
    }


def _kind(span: DataSpan) -> str:
    if span.language == "table":
        return "table"
    return f"{span.language.upper()} block" if span.language.lower() in _ACRONYMS else "code block"


def _heading(text: str) -> str:
    """The last heading in the text, if it is short and no sentence."""
    found = "".join(["", *_HEADING.findall(text)][-1]).strip("*:# \r")
    return found if _SHORT_HEADING.fullmatch(found) else ""


def _fitted(name: str, match: re.Match[str]) -> str:
    """Fit a name to its sentence: no second "the", and a capital at the start."""
    before = match.string[max(0, match.start() - 5) : match.start()]
    if before.lower().split(" ")[-2:] == ["the", ""]:
        return name.removeprefix("the ")
    opens = _SENTENCE_START.search(before) and match["to_the_end"] is None
    return name[0].upper() + name[1:] if opens else name


def _excerpt(exhibit: Exhibit, others: Iterable[Exhibit], *, superseded: bool) -> str:
    """A short exhibit itself. Any other is named in brackets, so that it does not read as broken code."""
    if is_short(exhibit):
        return f"`{exhibit.content.strip()}`" + " (superseded)" * superseded
    lines = _telling_lines(exhibit)
    if exhibit.is_table:
        kind, words = "table", ", ".join(filter(None, map(str.strip, lines[0].split("|"))))
    else:
        # Two versions of one function start alike.
        shared = {line for each in others if each != exhibit for line in _telling_lines(each)}
        kind = "block" if exhibit.language in ("", "text") else "code"
        words = next((line for line in lines if line not in shared), lines[0])
    if len(words) > _MAX_EXCERPT_LENGTH:
        words = words[:_MAX_EXCERPT_LENGTH].rsplit(" ", 1)[0] + " …"
    return f"[{'superseded ' * superseded}{kind}: `{words}`]"


# Each excerpt asks for those of every other exhibit.
@lru_cache(maxsize=512)
def _telling_lines(exhibit: Exhibit) -> Sequence[str]:
    """Its first lines, less comments and imports if it has anything else."""
    start = exhibit.content.strip()[:_SEARCHED].replace("`", "")
    lines = [" ".join(line.split()) for line in start.splitlines() if line.strip()] or ["…"]
    return [line for line in lines if exhibit.is_table or not _PREAMBLE.match(line)] or lines
