"""Secrets found in text and masked, without harm to the code and prose around them.

Every scan starts from a literal, which `re` finds many times faster than an alternation, and either
consumes what it reads or reads a bounded stretch, which keeps the time linear.
"""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import accumulate, pairwise, zip_longest

MASK = "[masked]"

Span = tuple[int, int]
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
    one_liners = [*_tokens(plain), *_positional_passwords(plain, lowered), *_assigned(plain, lowered)]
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
        end = _reach(_HUNK_LINES, text, header.end(), following.start() if following else None)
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
_REFERENCE = re.compile(
    r"""\$[A-Z_]+\d?$ | \$[a-z_]+$ | \$[a-z]+[A-Z][a-z]+$ | \$\d$ | .*(?:[$\#]\{|\$\(|\{\{|%\(|\{[\w.\[\]]*\})
    | \{[\w.]+[(\[] | %s$ | %\w+%$ | <.*> | \[.*\]$ | (?:~|\.{0,2})/[a-z_.][\w./-]*$ | \w+:// | arn:""",
    re.VERBOSE,
)
_PLACEHOLDER = re.compile(
    r"""[\W_x]* | .*(?:\.\.\.|…|\*\*\*|\[masked).* | (?:your|insert|replace)[\W_].* | .*[_-]here
    | pass(?:word|wd)? | pwd? | secret | token | redacted | placeholder | credentials
    | true | false | none | null | nil | undefined | yes | required | optional | default | unknown""",
    re.VERBOSE | re.IGNORECASE,
)


@cache
def _position_patterns() -> list[re.Pattern[str]]:
    return [re.compile(pattern) for pattern in _POSITIONS]


def _positional_passwords(text: str, lowered: str) -> Iterator[Span]:
    for pattern in _position_patterns():
        for found in pattern.finditer(lowered):
            start, end = found.span(1)
            if not _stands_in(text[start:end]):
                yield start, end


def _stands_in(value: str) -> bool:
    """Whether this only points at a secret or marks its place."""
    head = value[:_JUDGED_LENGTH]
    return bool(_REFERENCE.match(head) or _PLACEHOLDER.fullmatch(head))


# Values given to a name that means a secret

_JUDGED_LENGTH = 200
_NAME_ENDINGS = (
    "pass(?:word|wd|phrase)?",
    "pwd?",
    "secret",
    "token",
    "key(?:_base)?",
    "credentials?",
    "auth",
    "sessionid",
)
# What stands between a name and its value. A `loose` link is as often prose or a list of names.
# `:secret:` is part of an AWS resource name.
_LINK = r"""(?P<name_end>)(?:_?\d{1,2})?(?:\\?["'`]\]?)?(?:
    (?P<element>>)(?=[^<\n]{1,200}+</)
    | (?P<field>[ ]value=|\r?\n[ +-]?[ ]{0,40}+value:[ ]
        |:[ ][|>]-?\r?\n[ +-]?[ ]{1,40}+(?=\S{1,200}+(?:[\r\n]|$)))
    | (?:(?::[ ]?[\w&.\[\]| ]{2,24}?|[ ]string|\[\])[ ]=[ ]
        |[ \t]{0,40}+(?:[:?]=|=>|[=!]==?|=|(?<!:secret):(?![:)])))
      [ \t]{0,40}+(?:secret\w{0,6}\(|\[\]byte\()?
    | (?P<loose>(?:,[ ]?|\(|[ ])(?=["'])|(?:[ ]is)?[ ](?=[^\s\d]{0,40}+\d))
)"""
_NAME_BACKWARDS = re.compile(r"[\w.-]*", re.ASCII)
_NAME_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_PASSWORD_NAME = re.compile(
    r"(?:pass_?(?:word|wd|phrase)|(?:^|_)pwd|_pw|secret(?:_?(?:access_)?key(?:_base)?)?"
    r"|(?:db|smtp|mail|admin|root|user|require|redis|mysql|default)_?pass)$"
)
_CREDENTIAL_NAME = re.compile(
    r"(?:api|access|private|signing|encryption|master|auth|account|license|subscription|refresh|bearer|bot)"
    r"_?(?:key|token)$"
)
_TOKEN_NAME = re.compile(r"(?:token|credentials?|sessionid|(?:^|_)(?:auth|pass|pw))$")
_HARMLESS_NAME = re.compile(
    r"(?:^|_)(?:public|pub|publishable|cache|idempotency|gpg|primary|foreign|partition|sort|object)_?key$"
    r"|(?:page|next|continuation|public_key|[be]os|pad|unk)_token$"
)

_QUOTED = re.compile(r"""[bru@]?(\\?["']|`)(?:\1\1(?!\1))?+((?:\\.|[^\\\r\n])*?)\1""")
# A connection string or a query goes on after `;` or `&`, with the next name.
_BARE = re.compile(r"""()((?:[^\s"'`<&;\\]|[&;](?![\w ]{1,24}=|[\s&"']|$))++)""")
_ELEMENT_TEXT = re.compile(r"()([^<\r\n]++)")
_EXPRESSION = re.compile(
    r"""[*&!-]*+[@$]?[A-Za-z_]\w*+(?:(?:\??\.|::|->)[A-Za-z_]\w*+)++(?:[(\[].*|\W*)
    | [*&!]?(?:[a-z_]\w*+|[A-Za-z_]{3,}+\d{0,3})!?[(\[{].*
    | [(\[{=].* | [*&!@:?][A-Za-z_]+\W* | ![01]\b.*""",
    re.VERBOSE,
)
_TECHNICAL_WORD = re.compile(
    r"""(?:str|string|bytes|bool|boolean|number|int|any|object|text|value|empty|hashed|wrong|invalid|missing
    |(?:u?int|float|base|sha|md|utf|aes|argon|pbkdf|oauth|rfc|[uifv])-?\d+(?:id)?|\d{1,3}(?:\.\d+)*)(?:-[a-z]+)*""",
    re.VERBOSE | re.IGNORECASE,
)
_WORDS = re.compile(r"(?:[A-Z]?[a-z]{2,15}+(?![a-z])|[A-Z]{2,15}(?![A-Z]{2}|[a-z]))++|[A-Za-z]?\d?")
_VARIABLE = re.compile(r"_*[A-Za-z]+\d?(?:_+[A-Za-z]+\d?)+|_\w+|[A-Za-z][a-z]*(?:[A-Z][a-z]{2,}\d?)+")
_ERROR_CODE = re.compile(r"-\d+|\d{4}|0x[\da-fA-F]{1,8}U?L?")
_LINE_END = re.compile(r"[ \t]*+(?:[\r\n#]|$)")
_HASH_OR_UUID = re.compile(r"(?:\w+[:-])?[0-9a-f-]+", re.IGNORECASE)


@cache
def _assignment_patterns() -> list[re.Pattern[str]]:
    return [re.compile(ending + _LINK, re.VERBOSE) for ending in _NAME_ENDINGS]


def _assigned(text: str, lowered: str) -> Iterator[Span]:
    for pattern in _assignment_patterns():
        reach = 0
        for link in pattern.finditer(lowered):
            if link.end() >= reach and (span := _assigned_secret(text, link)):
                reach = span[1]
                yield span


def _assigned_secret(text: str, link: re.Match[str]) -> Span | None:
    start, name_end = link.end(), link.end("name_end")
    found = (
        _ELEMENT_TEXT.match(text, start)
        if link["element"]
        else _QUOTED.match(text, start) or _BARE.match(text, start, start + _JUDGED_LENGTH)
    )
    if not found:
        return None
    is_bare = found.re is _BARE
    value = found[2].rstrip(",)]}.:") if is_bare else found[2]
    if len(value) < 4:
        return None
    backwards = text[max(name_end - 64, 0) : name_end][::-1]
    name = backwards[: _reach(_NAME_BACKWARDS, backwards)][::-1]
    if not _suits(name, value[:_JUDGED_LENGTH], loose=bool(link["loose"])) or _stands_in(found[2]):
        return None
    if not is_bare:
        return found.span(2)
    if not _is_bare_literal(text, link, name, value, found[2]):
        return None
    is_cut = len(found[2]) == _JUDGED_LENGTH
    return start, _reach(_BARE, text, start) if is_cut else start + len(value)


def _suits(name: str, value: str, *, loose: bool) -> bool:
    """Whether the value is what a secret of that name looks like. `token` and `key` are everyday words."""
    words = "_".join(_NAME_WORD.findall(name)).lower()
    is_password = _PASSWORD_NAME.search(words) or name.endswith("_PASS")
    if _HARMLESS_NAME.search(words) or _TECHNICAL_WORD.fullmatch(value) or _stands_in(value):
        return False
    if is_password and not loose:
        return not _is_label(value, words)
    if " " in value or not value.isascii():
        return False
    if is_password:
        return len(value) >= 6 and _mixes_letters_and_digits(value) and not _is_label(value, words)
    is_credential = _CREDENTIAL_NAME.search(words)
    if is_credential and not loose and len(value) >= 12 and not _is_label(value, words):
        return True
    if is_credential or _TOKEN_NAME.search(words):
        is_phrase = loose and not _mixes_letters_and_digits(value)
        return len(value) >= (16 if loose else 8) and _is_random(value) and not is_phrase
    is_digest = _HASH_OR_UUID.fullmatch(value) and not name.isupper()
    is_base64 = re.fullmatch(r"[\w+/-]{20,}=*", value) and _mixes_letters_and_digits(value)
    return bool(words.endswith("_key") and is_base64 and _is_random(value) and not (loose or is_digest))


def _is_label(value: str, name_words: str) -> bool:
    """A field's own name, the name of a variable that holds it, or a message about it."""
    letters = re.sub(r"[\W_]|(?<!\d)\d$", "", value).lower()
    if name_words.replace("_", "").endswith(letters) or not re.search("[A-Za-z0-9]", value):
        return True
    is_about_secrets = re.search("pass(?:word|phrase)|secret|key", letters)
    if " " in value:
        return bool(is_about_secrets or value[0].isupper() or value != value.strip())
    return bool(
        is_about_secrets and re.fullmatch(r"[A-Z_]+|[A-Za-z_]+:|(?:new|current)-password|[Xx]-[\w-]+", value)
    )


def _is_bare_literal(text: str, link: re.Match[str], name: str, value: str, written: str) -> bool:
    """Without quotes, a value in a config file and a variable in code can only be told by their setting."""
    joint = text[link.end("name_end") : link.end()]
    is_argument = written.endswith((",", ")"))
    if _EXPRESSION.fullmatch(written) and ("(" in written or not _is_random(value, run=16)):
        return False
    name_start = link.end("name_end") - len(name)
    if joint == " ":
        return name.startswith("--") or text.endswith(("ENV ", "setenv ", "\n"), 0, name_start)
    if "==" in joint or "!=" in joint:
        return False
    if link["field"] or (joint == "=" and not is_argument and (name.isupper() or name.startswith("--"))):
        return True
    if _VARIABLE.fullmatch(value) or (joint.endswith(" = ") and _ERROR_CODE.fullmatch(value)):
        return False
    if not value.isalpha() or _is_random(value):
        return bool(re.search(r"[\d!@#$%^&*]", value)) or _is_random(value) or value == written
    is_unindented = text[max(name_start - 2, 0) : name_start].rstrip("+")[-1:] in ("", "\n")
    is_whole_line = value == written and _LINE_END.match(text, link.end() + len(value))
    if joint == "=":
        return not is_argument
    return bool(is_whole_line and (value.islower() if joint.startswith(":") else is_unindented))


def _is_random(value: str, run: int = 1) -> bool:
    """Whether much of it is not words, counting only stretches of `run` letters and digits or more."""
    stretches = re.findall(f"[A-Za-z0-9]{{{run},}}", value)
    return sum(len(stretch) for stretch in stretches if not _WORDS.fullmatch(stretch)) >= 6


def _mixes_letters_and_digits(value: str) -> bool:
    return bool(re.search(r"\d", value) and re.search("[A-Za-z]", value))


def _reach(pattern: re.Pattern[str], text: str, start: int = 0, end: int | None = None) -> int:
    found = pattern.match(text, start, len(text) if end is None else end)
    return found.end() if found else start
