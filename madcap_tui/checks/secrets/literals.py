"""Finds where a quoted or bare literal ends, and tells it from code."""

import re

from madcap_tui.checks.secrets import values
from madcap_tui.checks.secrets.code_or_setting import is_among_code, is_expression
from madcap_tui.checks.secrets.regions import Region
from madcap_tui.checks.secrets.values import Span, is_all_words

_STRING = re.compile(
    r"""(?P<prefix>[bruf@]|rb|br)?(?:
        (?P<triple>\"\"\"|''')((?:\\.|[^\\]){0,4000}?)(?P=triple)(?!["'])
        | \\"((?:\\\\(?:\\.|[^\\\r\n])|\\[^"\\\r\n]|[^\\\r\n])*+)\\"
        | (?P<quote>["'`])((?:\\.|(?P=quote){2}|(?!(?P=quote))[^\\\r\n])*+)(?P=quote)
        | (?P<raw>["'`])((?:(?!(?P=raw))[^\r\n])*+)(?P=raw)
    )""",
    re.VERBOSE,
)
_LINE = re.compile(r"\S[^\r\n]*")
_JOINED = re.compile(r"""(?:[ ]?[+.][ ]?|[ ]\+\s{1,80}+|\s{1,80}+(?:\+[ ])?|\\')(?=["'])""")
_LISTED = re.compile(r""",\s{0,80}+(?=["'])""")
_KEY_OF_A_PAIR = re.compile(r"[ ]?(?::|=>?)")
_AFTER_A_STRING = re.compile(r"""["']?(?:[,)\];]|[ .+%&])""")
_COLLECTION = re.compile(r"(?:dict|array|\w{3,7}Of|(?:Map|List|Set)\.of|(?:map\[\w+\]|\[\])string)?[\[{(]")
# An unindented name ends a collection whose closing bracket lies outside a hunk.
_PIECE = re.compile(
    r"""(?P<opens>[\[{(]) | (?P<closes>[\]})]) | (?P<ends>\n[ ]?[A-Za-z]) | (?:\#|//)[ ].*
    | (?P<quote>["'`])(?P<content>(?:\\.|(?!(?P=quote))[^\\\r\n])*+)(?P=quote)?""",
    re.VERBOSE,
)
# `'" . $name . "'`, `'{$row['name']}'`, and a shell command in backticks.
_CODE_IN_QUOTES = (
    re.compile(r"""(["'])(?!\1)(["']) ?[.+&] ?\$?[A-Za-z_][\w\[\]'"$>.(), -]{0,100}? ?[.+&] ?\2\1"""),
    re.compile(r"""(["'])\{\$?\w+\[\1\w+\1\]\}\1"""),
    re.compile(r"""(?<=\w=)(?:`|"\$\()[a-z][\w./-]+ """),
)
_CLOSED_STRINGS = re.compile(r"""(?:\\.|(?<=[A-Za-z]{2})'|"(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+'|[^"'])*+""")

# A connection string or a query goes on after `;` or `&`, with the next name.
_BARE = re.compile(
    r"""(?:[^\s&;<,\\] | [&;](?![A-Za-z][\w ]{1,24}=|[\s&"']|$) | <(?!/\w+>|br\b) | ,(?![a-z_]{3,}=)
    | \\(?![nr](?:["'\s]|[\w-]+[=:])))++""",
    re.VERBOSE,
)
_OPERAND = re.compile(r"[*&!@$:?-]*+[A-Za-z_]\w*+(?:(?:\??\.|::|->)[A-Za-z_]\w*+)*+(?=!?[(\[{<]|\W*$)")
_FLOW_MAPPING = re.compile(r"(?:^|\n) *+(?:- |[\w.-]++: )\{[^{}\n]*: \Z")
_CLOSES_THE_LINE = re.compile(r"[^{}\n]{1,200}+\}\r?$", re.MULTILINE)
_CLOSING_SIGNS = ",)]}.:?"
_MEMBER = re.compile(r"[A-Za-z_]\w*+(?:\.[A-Za-z_]\w*+)++(?:\(|[,;)]*+$)")
_HYPHENATED = re.compile(r"\w+(?:-\w+)+")
_NOT_A_LITERAL = re.compile(
    r"[(\[{=].*|![01]\b.*|-?\d{1,4}\W*|0x[\da-fA-F]{1,8}U?L?\W*|-\d+\W*|.{0,3}|.*\$\(.*"
)


def string_literal(text: str, start: int, *, is_list: bool) -> list[Span] | None:
    """The contents of the string here and of those joined to it. None if no string starts here."""
    found = _STRING.match(text, start)
    if not found:
        return None
    if any(pattern.match(text, start) for pattern in _CODE_IN_QUOTES) or _closes_a_string(text, start):
        return []
    spans: list[Span] = []
    while found and not ((spans or is_list) and _KEY_OF_A_PAIR.match(text, found.end())):
        content = found.span(found.lastindex or 0)
        if not (found["prefix"] == "f" and "{" in found[0]):
            spans += (
                (line.span() for line in _LINE.finditer(text, *content)) if found["triple"] else [content]
            )
        joint = (_LISTED if is_list else _JOINED).match(text, found.end())
        found = joint and _STRING.match(text, joint.end())
        if found and found["triple"]:
            break
    return spans


def collection_strings(text: str, start: int) -> tuple[list[Span], int]:
    """The strings other than keys in the dict, list or tuple that starts here, if any, and its end."""
    spans: list[Span] = []
    depth = 0
    if not _COLLECTION.match(text, start):
        return [], start
    for piece in _PIECE.finditer(text, values.match_end(_COLLECTION, text, start) - 1):
        depth += bool(piece["opens"]) - bool(piece["closes"])
        if not depth or piece["ends"]:
            return spans, piece.end()
        if piece["content"] and not _KEY_OF_A_PAIR.match(text, piece.end()):
            spans.append(piece.span("content"))
    return spans, len(text)


def open_quote(text: str, position: int) -> str:
    """The quote of the string that this position is in, if its line is short enough to tell."""
    _, line_break, line = text[max(position - values.JUDGED_LENGTH, 0) : position].rpartition("\n")
    if not line_break and position > values.JUDGED_LENGTH:
        return ""
    return line[values.match_end(_CLOSED_STRINGS, line) :][:1]


def _closes_a_string(text: str, start: int) -> bool:
    """In `input("Password:", end="")` the quote after the name closes a string, and opens none."""
    quote = open_quote(text, start) if _AFTER_A_STRING.match(text, start + 1) else ""
    return bool(quote) and quote in text[start : start + 2]


def bare_literal(region: Region, link: re.Match[str], name: str, name_start: int) -> list[Span]:
    """An unquoted value inside a line, such as in a log, a query or a command, unless it is code."""
    text, start = region.text, link.end()
    joint = text[link.end("name_end") : start]
    if text.endswith("${", 0, name_start):  # `${NAME:-default}`
        default = values.DEFAULTED_VARIABLE.match(text, name_start - 2)
        return [default.span(1)] if default else []
    start += text.startswith(("'", '"'), start)  # A quote that closes on a later line, or never.
    written = text[start : values.match_end(_BARE, text, start, start + values.JUDGED_LENGTH)]
    is_cut = len(written) == values.JUDGED_LENGTH
    quote = open_quote(text, name_start) if joint[:1] not in "\"'\\" else ""
    if quote and quote in written:
        written, is_cut = written[: written.index(quote)].removesuffix("\\"), False
    elif text[name_start - 1 : name_start] == "`" and "`" in written:
        written = written[: written.rindex("`")]
    value = written.rstrip(_CLOSING_SIGNS)
    if "==" in joint or "!=" in joint or not value or re.match(r"\$\{(?:\{|\w\w)", written):
        return []
    if not _is_literal(region, start, name, joint, written, in_string=bool(quote)):
        return []
    return [(start, values.match_end(_BARE, text, start) if is_cut else start + len(value))]


def _is_literal(region: Region, start: int, name: str, joint: str, written: str, *, in_string: bool) -> bool:
    value = written.rstrip(_CLOSING_SIGNS)
    is_code = region.syntax == "code"
    # Outside code and a list of arguments, `password=swordfish` names no variable.
    is_text = not is_code and not written.endswith((",", ")"))
    if joint == "=" and ((name.isupper() and is_text) or name.startswith("-")):
        return not (written.startswith(("$(", "{{")) or _is_call(written))
    if _NOT_A_LITERAL.fullmatch(written) or _is_call(written):
        return False
    if is_code and not in_string and _MEMBER.match(written):
        return False
    if _is_in_flow_mapping(region, start) or (joint == " is " and not is_code):
        return True
    if _is_name(written) or is_expression(written) or (values.is_phrase(value) and "-" in value):
        return joint == "=" and (is_text or in_string) and _is_no_variable(value)
    return not is_all_words(value) or bool(re.search(r"\w[!@#$%^&*]", value))


def _is_in_flow_mapping(region: Region, start: int) -> bool:
    """Whether the value stands in YAML such as `db: {user: app, password: swordfish}`."""
    text = region.text
    if region.syntax == "code" or not _FLOW_MAPPING.search(
        text[max(start - values.JUDGED_LENGTH, 0) : start]
    ):
        return False
    if region.syntax == "yaml":
        return True
    return bool(_CLOSES_THE_LINE.match(text, start)) and not is_among_code(text, start, start)


def _is_no_variable(value: str) -> bool:
    return bool(_HYPHENATED.fullmatch(value)) or (value.isalnum() and not values.SECRET_WORD.search(value))


def _is_name(written: str) -> bool:
    operand = _OPERAND.match(written)
    return bool(operand and is_all_words(operand[0]))


def _is_call(written: str) -> bool:
    operand = _OPERAND.match(written)
    if not operand or len(operand[0]) < 3 or not written.startswith(("(", "[", "!("), operand.end()):
        return False
    return is_all_words(operand[0])
