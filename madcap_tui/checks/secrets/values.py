"""Classifies a value as ordinary words, a generated secret, or a placeholder."""

import re
from collections.abc import Iterable
from functools import cache

Span = tuple[int, int]
Secret = list[Span]
"""One span for each line that the secret is on."""

# Compiles on first use, to keep start-up quick. The cache inside `re` is too slow to ask for every region.
compiled = cache(re.compile)

MASK = "[masked]"

JUDGED_LENGTH = 200
"""A value is judged by its start, which keeps the time linear."""

SECRET_WORD = re.compile("pass|pwd|secret|key|token|cred", re.IGNORECASE)

# These are narrow on purpose: a random password may hold any sign, `$`, `{` and `<` among them.
_REFERENCE = re.compile(
    r"""\$?\{\{[ -].*?\}\} | \$?\{\{\.?[A-Za-z_][\w.:/-]{2,}\}\} | \{%[ -].*?%\} | <%=?[ ].*?%>
    | \$\{(?:[A-Z_][A-Z\d_]*|\d|[A-Za-z_][\w.-]{2,})
        (?::?\?[\w .]*|:-?|:-\$\{?\w+\}?|(?:\[|%|\#\#?|//?)[^{}]*)?\}
    | \$\{(?:env|file|ssm|vault|secrets?|self|opt|sm|param|localEnv):[^{}]+\}
    | [$\#]?\{\$?[a-z_]{2}[\w.>-]*(?:[(\[][^{}]*[)\]])?(?:![rs])?\} | \#?\{[A-Z_]{3,}\}\#? | \{\d?\}
    | \$\((?:[A-Z_]{3,}|[a-z][A-Za-z_.]{2,}|(?:[a-z./][\w./-]+|<)[ ].*)\) | %\([a-z_]+\)s | %s
    | \$(?:env:)?(?:[A-Z][A-Z\d]*(?:_[A-Z\d]+)+|[a-z]+(?:_[a-z]+)+
        |[A-Za-z]*(?i:pass|pw|secret|key|token)[A-Za-z]*)\b
    """,
    re.VERBOSE,
)
_BESIDE_REFERENCES = re.compile(r"""(?!=)(?:Bearer |Basic )?[a-z _:/.="'-]*\d?""")
_POINTER = re.compile(
    r"""\$(?:[A-Z_]+\d?|[a-z_]{1,8}|\d) | %[A-Z_]{3,}% | %env\(.+\)% | @[a-z_.]{4,}@ | __[A-Z_]+__
    | \$\((?:[a-z./][\w./-]+[ ].*)? | `[a-z][\w./-]+[ ].*`
    | <(?:[A-Z _-]+|[A-Z]?[a-z _-]+|[\w -]*(?i:pass|secret|key|token)[\w -]*)> | \[(?:[A-Z _-]+|[a-z _-]+)\]
    | (?:~|\.{1,2}|\$HOME)/[a-z_.][\w./-]*
    | /(?:run|etc|var|home|opt|srv|usr|tmp|mnt|app|root|dev|path|Users)/[\w./-]*
    | /[a-z][a-z_/-]+/[\w-]+\.[a-z]{2,4} | [\w./-]+\.(?:pem|key|json|p12|jks|txt)
    | (?:op|vault|file|secret|sm|ref\+\w+)://\S+ | (?:arn:aws|vault:|env:|file:/|classpath:|os\.environ/)\S+
    | projects/[\w-]+/secrets/\S+ | \w+(?:::\w+){2,} | (?:env|ENV)[(\[]["']?[A-Z_]+["']?[)\]]
    | !(?:Ref|Sub|GetAtt|ImportValue|secret|env|ENV|env_var|include|reference)[ ].+""",
    re.VERBOSE,
)
_PLACEHOLDER = re.compile(
    r"""[x*.•_ -]* | \W{1,2} | \W\*{3,} | (?:[a-z]{2,6}[_-]){0,2}(?:\.\.\.|…|\*{3,}|x{4,})\w{0,4}
    | .*\[masked.* | \\N
    | (?:your|insert|replace)[ _-][a-z _-]+ | [a-z _-]+[_-]here | redacted | placeholder
    | true | false | none | null | nil | undefined | yes | no | on | off | required | optional""",
    re.VERBOSE | re.IGNORECASE,
)
# Packages have names such as `jsonwebtoken`.
_VERSION = re.compile(r"[=^~<>]{1,2} ?\d{1,4}(?:\.[\dx*]{1,3}){0,2}(?:, ?<[\d.]+)?|v?\d{1,2}(?:\.\d{1,3}){2}")
DEFAULTED_VARIABLE = re.compile(r"\$\{[\w.]{2,100}+(?::[-=]?+(?![?+])|[-=])([^{}\r\n]{1,500}+)\}")

TECHNICAL_WORD = re.compile(
    r"(?:(?:u?int|float|base|b|sha|md|utf|aes|argon|pbkdf|oauth|rfc|ed|py|x|[uifv])-?\d{1,5}(?:id)?)",
    re.IGNORECASE,
)
_WORDS = re.compile(
    r"(?:k(?=[A-Z][a-z]{3}))?(?:(?:[A-Z]?[a-z]{2,15}+|(?<=[a-z]{3})(?:Of|To|Id|By|At|In|On))(?![a-z])"
    r"|[A-Z]{2,15}(?![A-Z]{2}|[a-z]))++\d?|[A-Za-z]?\d?|\d{1,3}"
)
_STRETCH = re.compile("[A-Za-z0-9]+")
_PHRASE = re.compile(r"\W{0,2}\w+(?:(?:[.:/ -]|::)\w+)*\W{0,2}")


def matches(pattern: str, text: str) -> Iterable[re.Match[str]]:
    """Each match of a pattern with no `|` at its top level. It is compiled only if its first word occurs."""
    return compiled(pattern).finditer(text) if _first_word(pattern) in text else ()


@cache
def _first_word(pattern: str) -> str:
    word = re.match(r"(?:\(\?x\))?([a-z-]*)(?![?*{])", pattern)
    return word[1] if word else ""


def head_of(text: str, span: Span) -> str:
    """The start of the value at `span`, as much of it as is judged."""
    return text[span[0] : min(span[1], span[0] + JUDGED_LENGTH)]


def is_placeholder(value: str) -> bool:
    """Whether the value is a placeholder or a reference, such as `<your key>` or `${TOKEN}`."""
    head = value[:JUDGED_LENGTH]
    if _PLACEHOLDER.fullmatch(head) or _POINTER.fullmatch(head) or _VERSION.fullmatch(head):
        return True
    rest, references = _REFERENCE.subn("", value[: 5 * JUDGED_LENGTH])
    return bool(references and _BESIDE_REFERENCES.fullmatch(rest))


def secret_part(text: str, start: int, end: int) -> Span | None:
    """The whole value; the default in `${NAME:-default}`; or nothing, if the value is a stand-in."""
    if is_placeholder(text[start:end]):
        return None
    if default := DEFAULTED_VARIABLE.fullmatch(text, start, end):
        return None if is_placeholder(default[1]) else default.span(1)
    return start, end


def is_all_words(value: str) -> bool:
    """Whether its letters and digits spell words, as the names in code do."""
    return all(
        _WORDS.fullmatch(stretch) or _WORDS.fullmatch(TECHNICAL_WORD.sub("", stretch))
        for stretch in _STRETCH.findall(value)
    )


def is_phrase(value: str) -> bool:
    """Whether it is words with plain separators between them, such as `read-only` or `<pad>`."""
    return bool(_PHRASE.fullmatch(value)) and is_all_words(value)


def looks_generated(value: str) -> bool:
    return len(value) >= 8 and value.isascii() and " " not in value and not is_phrase(value)


def reads_as_password(value: str) -> bool:
    """Whether a word amid prose is more likely a password, such as `hunter2`, than a part of the sentence."""
    if len(value) < 6 or " " in value or TECHNICAL_WORD.fullmatch(value.partition("-")[0]):
        return False
    ends_in_digit = value.rstrip("!@#$%&*")[-1:].isdigit()
    return mixes_letters_and_digits(value) and (ends_in_digit or not is_all_words(value))


def mixes_letters_and_digits(value: str) -> bool:
    return bool(re.search(r"\d", value) and re.search("[A-Za-z]", value))


def match_end(pattern: re.Pattern[str], text: str, start: int = 0, end: int | None = None) -> int:
    found = pattern.match(text, start, len(text) if end is None else end)
    return found.end() if found else start
