"""Recognises key files such as `.env` and `id_rsa`, their values in a diff, and PEM and PuTTY keys."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from madcap_tui.checks.secrets.regions import file_diffs
from madcap_tui.checks.secrets.values import MASK, Secret, Span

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
_EXAMPLE_FILE = re.compile(r"[._-](?:example|sample|template|tmpl|dist)\b|^(?:example|sample)\.")
# A workflow or a playbook that handles secrets is code, and holds none.
_AUTOMATION = re.compile(
    r"""(?:(?:^|/)(?:workflows|actions|tasks|playbooks|templates)/[^/]+
    | (?:^|[/._-])(?:rotate|sync|check|scan|detect|create|update|fetch|load|deploy|manage|validate|verify
        |renew|generate|setup|audit|external|sealed)[._-][^/]+
    )\.ya?ml$""",
    re.VERBOSE,
)

# After the line numbers, git repeats an earlier line of the file.
_HUNK_LINE = re.compile(r"^(?:@@+ [^@\n]*@@+|[ +-])[ \t]*+([^\r\n]+)", re.MULTILINE)
_SETTING = re.compile(r"""[#\s]*+(?:export\s+)?["']?[\w.-]++["']?\s*+[=:]\s*+(?!=)(.+)""")
_HOLDS_NO_VALUE = re.compile(r"#.*|\[[\w .-]+\]|\W+|(?:export )?[A-Z_][A-Z0-9_]*=|[\w.\"-]+:|-----.*-----")

_KEY_MARKER = re.compile(r"----[- ]?(BEGIN|END) [A-Z0-9 ]{0,24}PRIVATE KEY(?: BLOCK)?[- ]?----")
# Inside a string literal, the lines of a key end in a backslash and an `n`.
_KEY_LINE = re.compile(r"(?:\\+[nr]|[\r\n])*+((?:[^\r\n\\]|\\++(?![nr]))*+)")
# A leading plus stays, since it may belong to a diff.
_FULL_KEY_LINE = re.compile(r"[A-Za-z0-9/][A-Za-z0-9+/]{39,}(?: [A-Za-z0-9+/]+)*=*")
_SHORT_KEY_LINE = re.compile(r"[\s\"'+#>*-]*+(=?[A-Za-z0-9+/]++=*+)[\s\"'+,;\\]*+")
_WORD = re.compile("[a-z]{1,7}")
_KEY_PADDING = re.compile(r"\W*+(?:(?:Proc-Type|DEK-Info|Version|Comment):.*)?")


def is_key_file(path: str) -> bool:
    """Whether a file at this path, written with forward slashes, exists to hold secrets."""
    *folders, name = path.lower().rsplit("/", 2)
    if folders and (folders[-1], name) in ((".kube", "config"), (".docker", "config.json")):
        return True
    if not _KEY_FILE.fullmatch(name) or _EXAMPLE_FILE.search(name):
        return False
    return name.startswith(".env") or not _AUTOMATION.search(path.lower())


def key_file_hunks(text: str) -> Iterator[Secret]:
    for diff in file_diffs(text):
        if not any(map(is_key_file, diff.paths)):
            continue
        for line in _HUNK_LINE.finditer(text, diff.start, diff.end):
            value = _SETTING.fullmatch(text, *line.span(1))
            if (value or not _HOLDS_NO_VALUE.fullmatch(line[1])) and (value or line)[1] != MASK:
                yield [(value or line).span(1)]


def is_private_key(text: str) -> bool:
    return text.startswith("PuTTY-User-Key-File-") or bool(_KEY_MARKER.match(text.lstrip()))


def private_keys(text: str) -> Iterator[Secret]:
    """Yield the body of each key, even where a hunk or a log shows only its start or its end."""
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
            if not _WORD.fullmatch(short[1]):
                yield short.span(1)
        elif not _KEY_PADDING.fullmatch(text, *line):
            return
