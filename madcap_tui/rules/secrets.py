"""Secrets found in text and masked, without harm to the code and prose around them.

Every scan starts from a literal, which `re` finds many times faster than an alternation, and either
consumes what it reads or reads a bounded stretch, which keeps the time linear.
"""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import accumulate, pairwise, zip_longest

from madcap_tui.rules.secret_assignments import assigned_secrets
from madcap_tui.rules.secret_values import Span, match_end, stands_in

MASK = "[masked]"

Secret = list[Span]
"""One span for each line that the secret is on."""


def masked(text: str, known: Sequence[str] = ()) -> tuple[str, int]:
    """The text with each secret replaced and every line kept, and the number of secrets."""
    secrets = sorted(_secrets_among_colours(text, known))
    count, reach = 0, 0
    for secret in secrets:
        count += secret[0][0] >= reach
        reach = max(reach, secret[-1][1])
    pieces, position = [], 0
    for start, end in sorted(span for secret in secrets for span in secret):
        if start >= position:
            pieces += [text[position:start], MASK]
        position = max(position, end)
    return "".join([*pieces, text[position:]]), count


def is_key_file(path: str) -> bool:
    """Whether a file at this path, written with forward slashes, exists to hold secrets."""
    *folders, name = path.lower().rsplit("/", 2)
    if folders and (folders[-1], name) in ((".kube", "config"), (".docker", "config.json")):
        return True
    return bool(_KEY_FILE.fullmatch(name)) and not _SPECIMEN_FILE.search(name)


def is_private_key(text: str) -> bool:
    return text.startswith("PuTTY-User-Key-File-") or bool(_KEY_MARKER.match(text.lstrip()))


_KEY_FILE = re.compile(
    r"""\.env(?:rc)?(?:[._~-].*)? | .+\.env(?:\.(?:local|bak|prod|production))?
    | id_(?:rsa|dsa|ecdsa|ed25519)[\w-]*(?:\.bak|\.old)? | ssh_host_\w+_key
    | .+\.(?:pem|key|p8|p12|pfx|ppk|jks|keystore|kdbx|keytab|tfstate|tfstate\.backup)
    | [._]netrc | \.(?:pgpass|npmrc|pypirc|git-credentials|htpasswd|my\.cnf|s3cfg|vault-token|dockercfg)
    | pgpass\.conf | kubeconfig | \.?(?:credentials|secrets)
    | (?:.*[._-])?(?:credentials|secrets)\.(?:json|ya?ml|toml|ini|csv|xml|properties)
    | (?:client_secret|service[_-]?account).*\.json""",
    re.VERBOSE,
)
_SPECIMEN_FILE = re.compile(r"[._-](?:example|sample|template|tmpl|dist)\b|^(?:example|sample)\.")
_COLOUR = re.compile(r"(\x1b\[[\d;]*m)")


def _secrets_among_colours(text: str, known: Sequence[str]) -> Iterator[Secret]:
    """Coloured diffs and logs put escape sequences between a name and its value."""
    parts = _COLOUR.split(text)
    plain_ends = list(accumulate(map(len, parts[::2])))
    shifts = [0, *accumulate(map(len, parts[1::2]))]

    def restored(index: int) -> int:
        return index + shifts[bisect_right(plain_ends, index)]

    plain = "".join(parts[::2])
    # Unlike str.lower, this keeps every character in its place.
    lowered = plain.replace("\xa0", " ").encode("ascii", "replace").lower().decode()
    one_liners = [*_tokens(plain), *_positional_passwords(plain, lowered), *assigned_secrets(plain, lowered)]
    for secret in (
        *([span] for span in one_liners),
        *_known_values(plain, known),
        *_private_keys(plain),
        *_key_file_hunks(plain),
    ):
        yield [(restored(start), restored(end - 1) + 1) for start, end in secret]


# Values from the environment

_SHORTEST_KNOWN = 8
"""Local servers take stand-ins such as `ollama` or `EMPTY`, which are ordinary words."""
_LINE = re.compile(r"[^\r\n]+")


def _known_values(text: str, known: Sequence[str]) -> Iterator[Secret]:
    for value in map(str.strip, known):
        if len(value) >= _SHORTEST_KNOWN:
            for found in re.finditer(re.escape(value), text):
                yield [line.span() for line in _LINE.finditer(text, *found.span())]


# Tokens with a shape of their own

_TOKEN_SHAPES = {
    "sk-": r"[\w-]{20,}",
    "sk_": r"(?:live|test)_[A-Za-z0-9]{16,}",
    "rk_": r"(?:live|test)_[A-Za-z0-9]{16,}",
    "whsec_": r"[\w+/]{24,}",
    "gh": r"[pousr]_\w{30,}",
    "github_pat_": r"\w{30,}",
    "gl": r"(?:pat|rt|dt|ptt)-[\w-]{20,}",
    "xox": r"[abeprs]-[\w-]{10,}",
    "xapp-": r"\d-[\w-]{10,}",
    "xai-": r"[A-Za-z0-9]{32,}",
    "AKIA": r"[A-Z0-9]{16}\b",
    "ASIA": r"[A-Z0-9]{16}\b",
    "AIza": r"[\w-]{30,}",
    "ya29.": r"[\w.-]{20,}",
    "GOCSPX-": r"[\w-]{20,}",
    "hf_": r"[A-Za-z0-9]{30,}",
    "gsk_": r"[A-Za-z0-9]{32,}",
    "pplx-": r"[A-Za-z0-9]{32,}",
    "nvapi-": r"[\w-]{32,}",
    "r8_": r"[A-Za-z0-9]{32,}",
    "npm_": r"[A-Za-z0-9]{32,}",
    "pypi-": r"AgE[\w-]{32,}",
    "dckr_pat_": r"[\w-]{20,}",
    "dop_v1_": r"[a-f0-9]{64}",
    "shp": r"(?:at|ss|ca)_[a-f0-9]{32}",
    "hvs.": r"[\w-]{24,}",
    "SG.": r"[\w-]{16,32}\.[\w-]{32,}",
    "AGE-SECRET-KEY-": r"\w{32,}",
    "eyJ": r"[\w-]{8,}(?:\.[\w-]+){0,4}",
    "hooks.slack.com/services/": r"[\w/]{24,}",
    "discord.com/api/webhooks/": r"\d+/[\w-]{24,}",
}
_WORD_START = re.compile(r"(?<![A-Za-z0-9])|(?<=\\[nrt])|(?<=%[0-9A-F]{2})")
_KEBAB_WORDS = re.compile(r"[a-z]{1,15}(?:[-_]+[a-z]{1,15})+(?:-\d{1,2})?")


@cache
def _token_patterns() -> dict[str, re.Pattern[str]]:
    return {head: re.compile(re.escape(head) + tail, re.ASCII) for head, tail in _TOKEN_SHAPES.items()}


def _tokens(text: str) -> Iterator[Span]:
    for head, pattern in _token_patterns().items():
        for found in pattern.finditer(text):
            is_jwt_without_payload = head == "eyJ" and found[0].count(".") < 2
            is_css_class = head == "sk-" and _KEBAB_WORDS.fullmatch(found[0])
            if _WORD_START.match(text, found.start()) and not (is_jwt_without_payload or is_css_class):
                yield found.span()


# Private keys

_KEY_MARKER = re.compile(r"----[- ]?(BEGIN|END) [A-Z0-9 ]{0,24}PRIVATE KEY(?: BLOCK)?[- ]?----")
# Inside a string literal, the lines of a key end in a backslash and an `n`.
_KEY_LINE = re.compile(r"(?:\\+[nr]|[\r\n])*+((?:[^\r\n\\]|\\++(?![nr]))*+)")
# A leading plus stays, since it may belong to a diff.
_FULL_KEY_LINE = re.compile(r"[A-Za-z0-9/][A-Za-z0-9+/]{39,}(?: [A-Za-z0-9+/]+)*=*")
_SHORT_KEY_LINE = re.compile(r"[\s\"'+#>*-]*+(=?[A-Za-z0-9+/]++=*+)[\s\"'+,;\\]*+")
_KEY_PADDING = re.compile(r"\W*+(?:(?:Proc-Type|DEK-Info|Version|Comment):.*)?")


def _private_keys(text: str) -> Iterator[Secret]:
    """A hunk or a log may show only the start of a key or only its end."""
    markers = [None, *_KEY_MARKER.finditer(text), None]
    for before, after in pairwise(markers):
        opened, closed = bool(before and before[1] == "BEGIN"), bool(after and after[1] == "END")
        if opened or closed:
            start, end = before.end() if before else 0, after.start() if after else len(text)
            lines = [line.span(1) for line in _KEY_LINE.finditer(text, start, end) if line[1]]
            if body := sorted(_key_body(text, lines if opened else lines[::-1], closed)):
                yield body


def _key_body(text: str, lines: Sequence[Span], closed: bool) -> Iterator[Span]:
    """Stops at the first line that is no part of a key: code may name the markers too."""
    for line in lines:
        if full := [found.span() for found in _FULL_KEY_LINE.finditer(text, *line)]:
            yield from full
        elif (short := _SHORT_KEY_LINE.fullmatch(text, *line)) and (closed or len(short[1]) >= 16):
            yield short.span(1)
        elif not _KEY_PADDING.fullmatch(text, *line):
            return


# Key files inside a diff

_DIFF_HEADER = re.compile(r"--- (?<![^\n]--- )([^\t\r\n]++).*+\n\+\+\+ ([^\t\r\n]++).*+\n")
_HUNK_LINES = re.compile(r"(?:[ +@\\-].*\n?|\r?\n)*+")
# After the line numbers, git repeats an earlier line of the file.
_HUNK_LINE = re.compile(r"^(?:@@+ [^@\n]*@@+|[ +-])[ \t]*+([^\r\n]+)", re.MULTILINE)
_SETTING = re.compile(r"""[#\s]*+(?:export\s+)?["']?[\w.-]++["']?\s*+[=:]\s*+(?!=)(.+)""")
_HOLDS_NO_VALUE = re.compile(r"#.*|\[[\w .-]+\]|\W+|(?:export )?[A-Z_][A-Z0-9_]*=|[\w.\"-]+:|-----.*-----")


def _key_file_hunks(text: str) -> Iterator[Secret]:
    headers = list(_DIFF_HEADER.finditer(text))
    for header, following in zip_longest(headers, headers[1:]):
        if not any(is_key_file(path.strip('" ')) for path in header.groups()):
            continue
        end = match_end(_HUNK_LINES, text, header.end(), following.start() if following else None)
        for line in _HUNK_LINE.finditer(text, header.end(), end):
            value = _SETTING.fullmatch(text, *line.span(1))
            if (value or not _HOLDS_NO_VALUE.fullmatch(line[1])) and (value or line)[1] != MASK:
                yield [(value or line).span(1)]


# Passwords known by their place

_ARGUMENT = r"""["']?([^\s"'`]{3,})"""
_POSITIONS = (
    r"""://[^\s:/@"']{0,128}+:(?!\d+[/?#,])([^\s@"'`]{1,128}+(?:@[^\s@:,"']{0,64}+(?<!/)(?=@))*)@[\w\[{$]""",
    r""":([^\s:@"']{3,128}+)@(?:tcp|unix)\(""",
    r"""curl [^\n|;]{0,200}?(?<= )(?:-u|--user)[ =]?["']?[^\s:]{1,64}:""" + _ARGUMENT,
    r"mysql\w{0,5} [^\n|;]{0,200}?(?<= )-p" + _ARGUMENT,
    r"docker login [^\n|;]{0,200}?(?<= )-p " + _ARGUMENT,
    r"redis-cli [^\n|;]{0,200}?(?<= )-a " + _ARGUMENT,
    r"sshpass -p ?" + _ARGUMENT,
    r"identified (?:with \w+ )?by '([^'\r\n]{5,})'",
    r"""authorization\\?["']?\]? ?[:=,] ?\\?["']?(?:bearer|basic|token|apikey|bot) ([\w.~+/=-]{8,})""",
    r"""authorization\\?["']?\]? ?[:=] ?\\?["']?(?=[a-z-]{0,64}\d)([\w~+/=-]{20,}+)(?![.(\[])""",
    r"bearer (?=[a-z._-]{0,64}\d)([\w.~+/=-]{16,})",
    r"sig(?<=[?&-]sig)(?:nature)?=([\w%+/=-]{32,})",
)


@cache
def _position_patterns() -> list[re.Pattern[str]]:
    return [re.compile(pattern) for pattern in _POSITIONS]


def _positional_passwords(text: str, lowered: str) -> Iterator[Span]:
    for pattern in _position_patterns():
        for found in pattern.finditer(lowered):
            start, end = found.span(1)
            if not stands_in(text[start:end]):
                yield start, end
