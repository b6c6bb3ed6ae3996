"""Finds secrets in `.env`, YAML, TOML, INI and properties lines, by name, and takes the whole value."""

import re
from collections.abc import Iterator

from madcap_tui.checks.secrets import values
from madcap_tui.checks.secrets.code_or_setting import is_among_code, reads_as_setting
from madcap_tui.checks.secrets.names import Secrecy, is_secret_setting, is_translation, secrecy
from madcap_tui.checks.secrets.regions import Region
from madcap_tui.checks.secrets.values import Secret, Span, head_of, is_all_words, looks_generated, secret_part

_LINE = re.compile(
    r"""\ufeff?(?P<indent>[+-]?+[ \t]*+(?:(?:[#;>*]++|-(?=[ ]))[ \t]*+){0,2}+)
    (?:(?:export|set|SET|ENV|ARG)[ ]++|Environment=|(?P<entry>name:[ ]++))?
    (?P<quote>["']?)(?P<name>[\w.-]{1,100}+(?:(?:[ ][A-Za-z]{2,12}+){1,3}(?=:[ *]|[ ]=[ ]|[ ]\[|\*\*:))?)
    (?P<closed>(?P=quote))? (?:(?:\*\*|[ ]\[[\w*]{1,30}+\])(?=:))?  # In bold, or a prompt with its default.
    (?P<joint>(?(entry)[ ]*+\r?\n(?!-[ ]v)[+-]?[ ]*+value:[ ]++|(?:
        =|[ \t]++=(?![=>~])[ \t]*+|[ \t]*+:(?:(?:\*\*)?[ \t\xa0]++|(?=\r?$))|(?P<loose>:|[ \t]++))))
    [ \t]*+(?P<value>[^\r\n]*+)""",
    re.VERBOSE | re.MULTILINE,
)
_QUOTED = re.compile(
    r"""(?:\"\"\"(.*?)\"\"\"|'''(.*?)'''|"((?:[^"\\]|\\.)*+)"|'((?:[^']|'')*+)'|`(\S*)`)
    (?=[,;]?(?:[ \t]++(?:[#;]|//).*)?[ \t]*+$)""",
    re.VERBOSE,
)
_COMMENT = re.compile(r"[ \t][#;][ ]")
# In `PGPASSWORD=x psql -h db`, the value ends where the command starts.
_COMMAND = re.compile(
    r"""(?:;[ ]|[ ])(?:(?:&&|\|\|?)[ ][a-z] | \\$ | [A-Z][A-Z_]{2,}= | \./\w
    | [a-z][\w-]{1,20}[ ]--?[a-z]
    | (?:psql|pg_\w+|mysql|python3?|node|npm|npx|yarn
        |docker|make|bash|curl|java|run|export|bundle|rails)\b)""",
    re.VERBOSE,
)
_YAML_MARKS = re.compile(r"(?:(?:&[\w-]+|!![a-z]+|!vault|!unsafe)(?:[ ]+|$))*+")
_YAML_ALIAS = re.compile(r"\*[a-z][A-Za-z_-]+")
_BLOCK = re.compile(r"[|>][+-]?\d?[+-]?(?:[ ]+#.*)?")
_COLLECTION = re.compile(r"""[\[{](?:[ ]|[\]}]?,?$|"[\w .-]+"[:,\]]|'[\w .-]+'[:,\]]|[a-z_]{3,}:[ ])""")
_NEXT_LINE = re.compile(r"\r?\n(?P<indent>[ \t]*+)(?P<item>-[ ]++)?(?P<value>[^\r\n]*+)")
_NESTED = re.compile(r"""["']?[\w.$<-]++["']?(?::(?:[ ]|$)|[ ]?=[ ]|=(?=[^=]))|[#;]|[\[{]$""")
_GROUP = re.compile("secrets|passwords|credentials|tokens|api_?keys", re.IGNORECASE)
_MAX_STRING_LENGTH = 10_000


def setting_values(region: Region) -> Iterator[Secret]:
    if region.syntax == "code":
        return
    scanned_to, group_end = 0, 0
    for start, _ in region.candidate_lines:
        line = _LINE.match(region.text, start) if start >= scanned_to else None
        if line and secrecy(line["name"]) and (secret := _secret(region, line)):
            scanned_to = secret[-1][1]
            yield secret
        elif line and start >= group_end and _GROUP.fullmatch(line["name"]) and not line["value"]:
            members = list(_deeper_lines(region.text, line))
            group_end = members[-1].end() if members else group_end
            yield from _members_that_are_secrets(region.text, members)


def _members_that_are_secrets(text: str, members: list[re.Match[str]]) -> Iterator[Secret]:
    """Under `secrets:`, the name `db` means `secrets_db`."""
    for member in members:
        line = _LINE.match(text, member.start("indent"))
        if line and not line["loose"]:
            span = _unquoted(line)
            is_secret = is_secret_setting(f"secrets_{line['name']}", head_of(text, span))
            if is_secret and (part := secret_part(text, *span)):
                yield [part]


def _secret(region: Region, line: re.Match[str]) -> Secret:
    text, name = region.text, line["name"]
    is_yaml = ":" in line["joint"]
    # YAML holds scripts too, where `=` may be code.
    is_sure = region.syntax in ("settings", "properties") or (region.syntax == "yaml" and is_yaml)
    is_sure |= bool(line["entry"] or line["loose"])
    start, end = line.start("value"), line.start("value") + len(line["value"].rstrip())
    if is_yaml and (marks := _YAML_MARKS.match(text, start, end)):
        start = marks.end()
    if line["loose"] and not _is_loose_setting(region, line):
        return []
    if spans := _spans_over_lines(region, line, start, end):
        is_block = is_yaml and start < end
        is_code = not (is_sure or is_block) and is_among_code(text, *line.span())
        if is_code or not is_secret_setting(name, head_of(text, spans[0])):
            return []
        return [part for span in spans if (part := secret_part(text, *span))]

    if quoted := _QUOTED.match(text, start, end):
        span = quoted.span(quoted.lastindex or 0)
        is_setting = is_sure or not (
            _may_be_a_label(line, head_of(text, span)) or is_among_code(text, *line.span())
        )
    else:
        span = start, _end_of_bare_value(region, line, start, end, is_sure=is_sure)
        value = head_of(text, span)
        if _COLLECTION.match(value) or (
            is_yaml and (_YAML_ALIAS.fullmatch(value) or _BLOCK.fullmatch(value))
        ):
            return []
        is_setting = is_sure or (not _goes_on_after_a_string(line) and reads_as_setting(text, line, value))
    is_secret = is_setting and is_secret_setting(name, head_of(text, span))
    return [part] if is_secret and (part := secret_part(text, *span)) else []


def _may_be_a_label(line: re.Match[str], value: str) -> bool:
    """Whether a string of unknown origin is words that the rules for code judge better."""
    if line["joint"] == "=" or not values.is_phrase(value):
        return False
    return "=" in line["joint"] or bool(values.SECRET_WORD.search(value)) or is_translation(value)


def _goes_on_after_a_string(line: re.Match[str]) -> bool:
    """Whether the line is code, or several settings, such as `password="x", port=5432`."""
    pattern = (
        r"""[a-z]?(["'])(?:(?!\1).)*\1(?:,?[ ]|\)+[,;]?$|\.[a-z]+\(|,"\w+":)|'"[ ]?[.+][ ]?\$?[a-z_]\w.*"'"""
    )
    return bool(re.match(pattern, line["value"][: values.JUDGED_LENGTH], re.IGNORECASE))


def _is_loose_setting(region: Region, line: re.Match[str]) -> bool:
    """`requirepass x` and `password:x` are settings in a file of them, and elsewhere mostly prose."""
    value = line["value"].rstrip()[: values.JUDGED_LENGTH]
    if secrecy(line["name"]) < Secrecy.CREDENTIAL:
        return False
    if region.syntax in ("settings", "properties"):
        return not re.search("[#;]", line["indent"])
    return values.reads_as_password(value) or (looks_generated(value) and not is_all_words(value))


def _end_of_bare_value(region: Region, line: re.Match[str], start: int, end: int, *, is_sure: bool) -> int:
    text = region.text
    if line["quote"] and not line["closed"]:  # - "NAME=value"
        end = max(text.rfind(line["quote"], start, end), start) if line["quote"] in line["value"] else end
    elif region.syntax != "properties" and (comment := _COMMENT.search(text, max(start - 1, 0), end)):
        end = max(comment.start(), start)
    if not is_sure and line["joint"] == "=" and (command := _COMMAND.search(text, start, end)):
        end = command.start() if not text.startswith(("$(", "`"), start) else end
    return start + len(text[start:end].rstrip())


def _spans_over_lines(region: Region, line: re.Match[str], start: int, end: int) -> list[Span]:
    """The lines of a value that does not end on its first: a block, a list, a long string, or after `\\`."""
    text, value = region.text, region.text[start:end]
    is_yaml = ":" in line["joint"]
    if is_yaml and _BLOCK.fullmatch(value):
        return [each.span("value") for each in _deeper_lines(text, line) if each["value"]]
    if is_yaml and not value and secrecy(line["name"]) >= Secrecy.CREDENTIAL:
        lines = [each for each in _deeper_lines(text, line) if each["value"]]
        return [] if any(_NESTED.match(each["value"]) for each in lines[:1]) else [*map(_unquoted, lines)]
    if value.startswith(('"""', "'''")) and value.count(value[:3]) == 1:
        return _until(value[:3], text, start + 3)
    if value.startswith(('"', "'")) and value.count(value[0]) == 1 and region.syntax != "properties":
        return _until(value[0], text, start + 1)
    if value.endswith("\\") and not value.endswith((" \\", "\\\\")):
        return _continued(text, start, end)
    return []


def _deeper_lines(text: str, line: re.Match[str]) -> Iterator[re.Match[str]]:
    position, depth = line.end(), len(line["indent"])
    while following := _NEXT_LINE.match(text, position):
        if following["value"] and len(following["indent"]) + bool(following["item"]) <= depth:
            return
        yield following
        position = following.end()


def _unquoted(line: re.Match[str]) -> Span:
    quoted = _QUOTED.match(line.string, *line.span("value"))
    return quoted.span(quoted.lastindex or 0) if quoted else line.span("value")


def _until(quote: str, text: str, start: int) -> list[Span]:
    """The lines of a string, if its closing quote ends a line and that line is no setting of its own."""
    end = text.find(quote, start, start + _MAX_STRING_LENGTH)
    if end < 0 or text[end + len(quote) : end + len(quote) + 1].strip():
        return []
    lines = [found.span() for found in re.compile(r"\S[^\r\n]*").finditer(text, start, end)]
    return [] if len(quote) == 1 and any(_NESTED.match(text, *span) for span in lines[1:]) else lines


def _continued(text: str, start: int, end: int) -> list[Span]:
    spans = [(start, end)]
    while text[end - 1] == "\\" and (following := _NEXT_LINE.match(text, end)) and following["value"]:
        if not following["indent"] and _NESTED.match(following["value"]):
            break
        spans.append(following.span("value"))
        end = following.end()
    return spans
