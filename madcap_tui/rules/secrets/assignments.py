"""Values given to a name that means a secret."""

import re
from collections.abc import Iterator
from functools import cache

from madcap_tui.rules.secrets.values import JUDGED_LENGTH, Span, match_end, stands_in

_NAME_ENDINGS = (
    "pass(?:word|wd|phrase)?",
    "pwd?",
    "secret",
    "token",
    "key(?:_base)?",
    "credentials?",
    "auth",
    "sessionid",
    "psk",
)
# What stands between a name and its value. A `loose` link is as often prose or a list of names.
# `:secret:` is part of an AWS resource name.
_LINK = r"""(?P<name_end>)(?:_?\d{1,2})?(?:\\?["'`]\]?)?(?:
    (?P<element>>)(?=[^<\n]{1,200}+</)
    | (?P<field>[ ]value=|\r?\n[ +-]?[ ]{0,40}+value:[ ]|,[\s+-]{0,42}+"value":[ ]?
        |[ ]\{[^{}]{0,200}?\bdefault[ ]{1,12}=[ ]|[ ]=[ ]\(\r?\n[ +-]?[ ]{1,40}+(?=["'])
        |:[ ][|>]-?\r?\n[ +-]?[ ]{1,40}+(?=\S{1,200}+(?:[\r\n]|$)))
    | (?:(?::[ ]?[\w&.\[\]| ]{2,24}?|[ ]string|\[\])[ ]=[ ]
        |[ \t]{0,40}+(?:[:?]=|=>|[=!]==?|=|(?<!:secret):(?![:)])))
      [ \t]{0,40}+(?:secret\w{0,6}\(|\[\]byte\()?
    | (?P<loose>(?:,[ ]?|\(|\)?[ ](?:\|\||\?\?|or)[ ]|[ ])(?=["'])|(?:[ ]is)?[ ](?=[^\s\d]{0,40}+\d))
)"""
_NAME_BACKWARDS = re.compile(r"[\w.-]*", re.ASCII)
_NAME_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_PASSWORD_NAME = re.compile(
    r"(?:pass_?(?:word|wd|phrase)|(?:^|_)(?:pwd|psk)|_pw|secret(?:_?(?:access_)?key(?:_base)?)?"
    r"|(?:db|smtp|mail|admin|root|user|require|redis|mysql|default)_?pass)$"
)
_CREDENTIAL_NAME = re.compile(
    r"(?:api|access|private|signing|encryption|master|auth|account|license|subscription|refresh|bearer|bot)"
    r"_?(?:key|token)$"
)
_TOKEN_NAME = re.compile(r"(?:token|credentials?|sessionid|(?:^|_)(?:auth|pass|pw))$")
_HARMLESS_NAME = re.compile(
    r"(?:^|_)(?:public|pub|publishable|cache|idempotency|gpg|primary|foreign|partition|sort|object)_?key$"
    r"|(?:page|pagination|next|continuation|idempotency|public_key|[be]os|pad|unk)_token$"
)

_QUOTED = re.compile(r"""[bru@]?(\\?["']|`)(?:\1\1(?!\1))?+((?:\\.|[^\\\r\n])*?)\1""")
# A connection string or a query goes on after `;` or `&`, with the next name.
_BARE = re.compile(r"""()((?:[^\s"'`<&;\\]|[&;](?![\w ]{1,24}=|[\s&"']|$))++)""")
_AFTER_A_STRING = re.compile(r"[,)\]]|[ .+%]")
_ELEMENT_TEXT = re.compile(r"()([^<\r\n]++)")
_EXPRESSION = re.compile(
    r"""[*&!-]*+[@$]?[A-Za-z_]\w*+(?:(?:\??\.|::|->)[A-Za-z_]\w*+)++(?:[(\[].*|\W*)
    | [*&!]?(?:[a-z_]\w*+|[A-Za-z_]{3,}+\d{0,3})!?[(\[{].*
    | \w++\(\w*+[,)]\W*
    | [(\[{=].* | [*&!@:?][A-Za-z_]+\W* | ![01]\b.*""",
    re.VERBOSE,
)
_TECHNICAL_WORD = re.compile(
    r"""(?:str|string|bytes|bool|boolean|number|int|any|object|text|value|empty|hashed|wrong|invalid|missing
    |(?:u?int|float|base|sha|md|utf|aes|argon|pbkdf|oauth|rfc|ed|[uifv])-?\d+(?:id)?|\d{1,3}(?:\.\d+)*)(?:-[a-z]+)*""",
    re.VERBOSE | re.IGNORECASE,
)
_WORDS = re.compile(r"(?:[A-Z]?[a-z]{2,15}+(?![a-z])|[A-Z]{2,15}(?![A-Z]{2}|[a-z]))++|[A-Za-z]?\d?")
_VARIABLE = re.compile(r"_*[A-Za-z]+\d?(?:_+[A-Za-z]+\d?)+|_\w+|[A-Za-z][a-z]*(?:[A-Z][a-z]{2,}\d?)+")
_KEY_TYPE = re.compile(r"[\w.]*PrivateKey[A-Za-z]*")
_ERROR_CODE = re.compile(r"-\d+|\d{4}|0x[\da-fA-F]{1,8}U?L?")
_LINE_END = re.compile(r"[ \t]*+(?:[\r\n#]|$)")
_HASH_OR_UUID = re.compile(r"(?:\w+[:-])?[0-9a-f-]+", re.IGNORECASE)


@cache
def _assignment_patterns() -> list[re.Pattern[str]]:
    return [re.compile(ending + _LINK, re.VERBOSE) for ending in _NAME_ENDINGS]


def assigned_secrets(text: str, lowered: str) -> Iterator[Span]:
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
        else _QUOTED.match(text, start) or _BARE.match(text, start, start + JUDGED_LENGTH)
    )
    if not found:
        return None
    is_bare = found.re is _BARE
    value = found[2].rstrip(",)]}.:") if is_bare else found[2]
    if len(value) < 4:
        return None
    backwards = text[max(name_end - 64, 0) : name_end][::-1]
    name = backwards[: match_end(_NAME_BACKWARDS, backwards)][::-1]
    if not _suits(name, value[:JUDGED_LENGTH], loose=bool(link["loose"])) or stands_in(found[2]):
        return None
    if name == "pass" and link["loose"]:  # The verb.
        return None
    if not is_bare:
        return None if _is_between_strings(text, found) else found.span(2)
    if not _is_bare_literal(text, link, name, value, found[2]):
        return None
    is_cut = len(found[2]) == JUDGED_LENGTH
    return start, match_end(_BARE, text, start) if is_cut else start + len(value)


def _is_between_strings(text: str, quoted: re.Match[str]) -> bool:
    """In `input("Password:", end="")` the quote after the name closes a string, and opens none."""
    if quoted.re is not _QUOTED or not _AFTER_A_STRING.match(quoted[2]):
        return False
    line = text[max(quoted.start() - JUDGED_LENGTH, 0) : quoted.start()].rpartition("\n")[2]
    return line.count(quoted[1]) % 2 == 1


def _suits(name: str, value: str, *, loose: bool) -> bool:
    """Whether the value is what a secret of that name looks like. `token` and `key` are everyday words."""
    words = "_".join(_NAME_WORD.findall(name)).lower()
    is_password = _PASSWORD_NAME.search(words) or name.endswith("_PASS")
    if _HARMLESS_NAME.search(words) or _TECHNICAL_WORD.fullmatch(value) or stands_in(value):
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
    is_about_secrets = re.search("pass(?:word|phrase)|secret|key|token", letters)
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
    if _KEY_TYPE.fullmatch(value):
        return False
    name_start = link.end("name_end") - len(name)
    if joint == " ":
        opens_line = text[max(name_start - 2, 0) : name_start].rstrip("+-")[-1:] in ("", "\n")
        return opens_line or name.startswith("--") or text.endswith(("ENV ", "setenv "), 0, name_start)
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
