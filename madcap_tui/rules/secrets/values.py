"""What the scans for secrets share: where a value ends, and whether it only stands in for a secret."""

import re

Span = tuple[int, int]
Secret = list[Span]
"""One span for each line that the secret is on."""

MASK = "[masked]"

JUDGED_LENGTH = 200
"""A value is judged by its start, which keeps the time linear."""

_REFERENCE = re.compile(
    r"""\$[A-Z_]+\d?$ | \$[a-z_]+$ | \$[a-z]+[A-Z][a-z]+$ | \$\d$ | .*(?:[$\#]\{|\$\(|\{\{|%\(|\{[\w.\[\]]*\})
    | \{[\w.]+[(\[] | %s$ | %\w+%$ | <.*> | \[.*\]$ | (?:~|\.{0,2})/[a-z_.][\w./-]*$ | \w+:// | arn:
    | (?:\w+::){2}""",
    re.VERBOSE,
)
_PLACEHOLDER = re.compile(
    r"""[\W_x]* | .*(?:\.\.\.|…|\*\*\*|\[masked).* | (?:your|insert|replace)[\W_].* | .*[_-]here
    | pass(?:word|wd)? | pwd? | secret | token | redacted | placeholder | credentials
    | true | false | none | null | nil | undefined | yes | required | optional | default | unknown""",
    re.VERBOSE | re.IGNORECASE,
)


def stands_in(value: str) -> bool:
    """Whether this only points at a secret or marks its place."""
    head = value[:JUDGED_LENGTH]
    return bool(_REFERENCE.match(head) or _PLACEHOLDER.fullmatch(head))


def match_end(pattern: re.Pattern[str], text: str, start: int = 0, end: int | None = None) -> int:
    found = pattern.match(text, start, len(text) if end is None else end)
    return found.end() if found else start
