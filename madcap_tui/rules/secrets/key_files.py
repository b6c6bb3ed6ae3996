"""Files that exist to hold secrets, and their hunks in a diff."""

import re
from collections.abc import Iterator
from itertools import zip_longest

from madcap_tui.rules.secrets.values import MASK, Secret, match_end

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


_DIFF_HEADER = re.compile(r"--- (?<![^\n]--- )([^\t\r\n]++).*+\n\+\+\+ ([^\t\r\n]++).*+\n")
_HUNK_LINES = re.compile(r"(?:[ +@\\-].*\n?|\r?\n)*+")
# After the line numbers, git repeats an earlier line of the file.
_HUNK_LINE = re.compile(r"^(?:@@+ [^@\n]*@@+|[ +-])[ \t]*+([^\r\n]+)", re.MULTILINE)
_SETTING = re.compile(r"""[#\s]*+(?:export\s+)?["']?[\w.-]++["']?\s*+[=:]\s*+(?!=)(.+)""")
_HOLDS_NO_VALUE = re.compile(r"#.*|\[[\w .-]+\]|\W+|(?:export )?[A-Z_][A-Z0-9_]*=|[\w.\"-]+:|-----.*-----")


def is_key_file(path: str) -> bool:
    """Whether a file at this path, written with forward slashes, exists to hold secrets."""
    *folders, name = path.lower().rsplit("/", 2)
    if folders and (folders[-1], name) in ((".kube", "config"), (".docker", "config.json")):
        return True
    return bool(_KEY_FILE.fullmatch(name)) and not _SPECIMEN_FILE.search(name)


def key_file_hunks(text: str) -> Iterator[Secret]:
    headers = list(_DIFF_HEADER.finditer(text))
    for header, following in zip_longest(headers, headers[1:]):
        if not any(is_key_file(path.strip('" ')) for path in header.groups()):
            continue
        end = match_end(_HUNK_LINES, text, header.end(), following.start() if following else None)
        for line in _HUNK_LINE.finditer(text, header.end(), end):
            value = _SETTING.fullmatch(text, *line.span(1))
            if (value or not _HOLDS_NO_VALUE.fullmatch(line[1])) and (value or line)[1] != MASK:
                yield [(value or line).span(1)]
