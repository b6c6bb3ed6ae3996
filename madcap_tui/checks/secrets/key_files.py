"""Recognises key files such as `.env` and `id_rsa`, and finds their values in a diff."""

import re
from collections.abc import Iterator

from madcap_tui.checks.secrets.diffs import file_diffs
from madcap_tui.checks.secrets.values import MASK, Secret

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
