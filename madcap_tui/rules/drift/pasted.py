"""Logs, code and addresses in a question, which a rewrite sums up or points to and does not copy."""

import re

from madcap_tui.rules.wording.words import any_of

_LINE_OF_OUTPUT = any_of(r"""
    \[?\d{4}[-/]\d\d[-/]\d\d[T\s]\d\d: \[?\d\d:\d\d:\d\d [A-Z][a-z]{2}_+\d{1,2}_\d\d:\d\d:\d\d
    \[?(?:TRACE|DEBUG|INFO|WARN|WARNING|ERROR|FATAL|FAILED|CRITICAL|DETAIL|HINT)\b \[_*\d+\.\d+\]
    (?i:error|fatal|panic|warning)(?:\[\w+\])?: npm_(?:ERR|WARN|error) \d{1,3}(?:\.\d{1,3}){3}_-_
    Traceback_\( File_" at_[\w.$<>/]+_?\( Caused_by: Exception_in_ [\w.]*(?:Error|Exception): [$]_ >>>_
    [\w./-]+\.\w+:\d+ [EWI]\d{4}_\d\d:
""")
_BLOCK = re.compile(
    r"^[ \t]*+(?P<fence>```|~~~)(?s:.*?)(?:(?P=fence)|\Z)"
    # Under a line of output, what is indented belongs to it.
    rf"|^[ \t>]*+{_LINE_OF_OUTPUT}[^?\n]*+$(?:\n[ \t]+[^?\n]*+$)*"
    r"|^(?: {4}|\t)[ \t]*+(?![-*+•] |\d+[.)] )[^?\n]*+$",
    re.MULTILINE,
)
# Without .js, which ends the names of products too.
_EXTENSION = any_of(
    "py tsx? jsx java kt go rs rb c h cpp cs sh sql log txt md csv json ya?ml toml ini conf xml"
)
_INLINE = re.compile(
    r"(?<![\w./@~\\-])(?:"
    r"@[\w.~/][\w./~-]*+|(?:~|\.{1,2})?/[A-Za-z_.][\w.-]*+/[\w./-]*+|[A-Z]:\\\S++"
    rf"|[\w./-]{{1,200}}\.{_EXTENSION}\b|(?:[a-z_][\w-]*+/){{1,9}}[a-z_][\w-]*+\.js\b"
    r"|(?:www\.|[\w.-]{1,60}\.(?:com|org|io|dev|kr)/)[!-~]*+|[\w.+-]{1,60}@[\w-]++\.[\w.]++"
    r")(?::\d+(?:[-:]\d+)?)?"
    r"|\blines? \d+(?:-\d+)?\b|\d{1,6} ?(?:번째|번) (?:줄|라인)"
    r"""|(?<!\w)(?P<quote>["`])(?=\S)(?=[^"`\n]{0,200}?(?i:error|exception|fail|fatal|cannot|could not))"""
    r"""(?:[^\s"`]++ ){3,40}[^\s"`]++(?P=quote)""",
    re.ASCII,
)


def without_pasted(question: str) -> str:
    return _INLINE.sub(" ", _BLOCK.sub("", question))
