"""Finds literals assigned to a secret's name anywhere in a line: in code, JSON, XML, logs and prose."""

import re
from collections.abc import Iterator

from madcap_tui.checks.secrets import names, values
from madcap_tui.checks.secrets.code_or_setting import is_among_code
from madcap_tui.checks.secrets.literals import bare_literal, collection_strings, open_quote, string_literal
from madcap_tui.checks.secrets.names import VARIANTS, Secrecy, is_label, is_secret_setting, secrecy
from madcap_tui.checks.secrets.regions import Region
from madcap_tui.checks.secrets.values import Secret, head_of, is_all_words, secret_part

_NAME_ENDINGS = (
    "pass(?![ ]:)(?:words?|wort|wd|phrase|code|word_?hash)?",
    "pwd?",
    "secrets?",
    "tokens?",
    r"key(?<=[\w.-]key)(?:_base|s)?",
    "cred(?:entials?|s)",
    "auth",
    "sessionid",
    "psk",
    "salts?",
    "pepper",
)
# What stands between a name and its value. A `loose` link is as often prose or a list of names.
# `:secret:` is part of an AWS resource name.
_LINK = (
    rf"""(?:[_.-]?(?:{VARIANTS}))?(?P<name_end>)(?:_?\d{{1,2}})?"""
    + r"""(?:\\?["'`]\]?)?(?:
    (?P<element>(?:>|</(?:name|key)>\s{0,80}+<(?:value|string)>)\s{0,80}+
        (?=<!\[cdata\[|[^<\n]{1,4000}+\s{0,80}+</))
    | (?P<field>[ ]value=|(?<=["']),[^()]{0,200}?\bdefault[ ]?[=:][ ]?(?=["'])
        |[ ]\{[^{}]{0,200}?\bdefault[ ]{1,12}=[ ]|[ ]=[ ]\(\r?\n[ +-]?[ ]{1,40}+(?=["']))
    | (?:(?::[ ]?[\w&.\[\]<>| ]{2,24}?(?:,[\w.\[\] ]{1,24}\])?|[ ]string|\[\]|[ ]\{[a-z; ]{4,30}\})
        [ ]=[ ](?=[a-z@]?["'`]|[\w:.]{4,20}\(|[\[{(])
        |[ \t]{0,40}+(?:[:?]=|=>|[=!]==?(?=[ "'])|=|(?<!:secret):(?![:)])))
      [ \t]{0,40}+(?:[\w.]{1,40}+\([^()]{0,200}?\bdefault[ ]?[=:][ ]?(?=["'])
        |(?:(?:new[ ])?(?:secret\w{0,6}|string|buffer|sensitive|some|bytes|\[\]byte|field|encoding\.utf8)
            (?:(?:::|\.)(?:from|new|of|getbytes))?\(){1,3}
        |(?P<list>\[\s{0,80}+(?=["']))
        |\r?\n[ ]{1,40}+(?="[^"\n]*+",?\r?\n))?
    | (?P<loose>(?:,[ ]?|\(|\)?[ ](?:\|\||\?\?|or)[ ]|[ ])(?=["'])|[ ]is[ ](?=["']|[^\s\d]{0,40}+\d))
)"""
)
_ASSIGNMENTS = [f"(?x){ending}{_LINK}" for ending in _NAME_ENDINGS]
_NAME_BACKWARDS = re.compile(r"[\w.-]*", re.ASCII)
_ELEMENT_TEXT = re.compile(r"<!\[CDATA\[(.{1,4000}?)\]\]>|([^<\r\n]*[^<\s])")
_SHORT_WORD = re.compile(r"\w{1,7}+\s")
_NAMING_ATTRIBUTE = re.compile(r"""\b(?:name|key)=["']$""")
_UNPACKING = re.compile(r"(?:^|\n)[ \t]*+\w++, $")
_LOOKUP = re.compile(
    r"""(?:env|Env|config|flag\.String|environ\.get|ENV\.fetch|\.put|[gs]etProperty|setdefault|define)"""
    r"""\( ?["']$"""
)
_REGULAR_EXPRESSION = re.compile(r"a-z|A-Z|\(\?:|\\[wds][*+\]]")
_UNDER_A_VARIANT = re.compile(rf"""\b(?:{VARIANTS})["']? ?(?::|=>?) *["']$""")
_JOINED_WORDS = re.compile(r"\w[-_./:]+\w")
_JSON_JOINT = re.compile(r'": ?\[?"')
_TYPE_OR_STATE = re.compile(
    r"str|string|bytes|bool|boolean|number|int|any|object|text|value|empty|hashed|wrong|invalid|missing"
    r"|default|unknown|pass(?:word|wd)?|pwd?|secret|token|credentials|(?:%[sdr]\W?)+",
    re.IGNORECASE,
)


def assigned_secrets(region: Region) -> Iterator[Secret]:
    for pattern in _ASSIGNMENTS:
        scanned_to, collection_end = 0, 0
        for link in values.matches(pattern, region.lowered):
            if link.end() >= scanned_to and (secret := _assigned_secret(region, link)):
                scanned_to = secret[-1][1]
                yield secret
            name = _name(region.text, link).rstrip("sS")
            if link.end() >= collection_end and not link["loose"] and secrecy(name) >= Secrecy.KEY:
                start = link.start("list") if link["list"] else link.end()
                spans, collection_end = collection_strings(region.text, start)
                members = [span for span in spans if _is_secret_member(region.text, name, *span)]
                yield from ([part] for span in members if (part := secret_part(region.text, *span)))


def _name(text: str, link: re.Match[str]) -> str:
    backwards = text[max(link.end("name_end") - 64, 0) : link.end("name_end")][::-1]
    return backwards[: values.match_end(_NAME_BACKWARDS, backwards)][::-1]


def _is_secret_member(text: str, name: str, start: int, end: int) -> bool:
    """Whether a string in a collection is a secret. It may only describe one: `password: {type: "text"}`."""
    value = head_of(text, (start, end))
    if not _looks_like_secret(name, value, is_loose=False):
        return False
    if _UNDER_A_VARIANT.search(text, max(start - 40, 0), start):
        return True
    if _REGULAR_EXPRESSION.search(value) or "://" in value:
        return False
    if is_all_words(value):
        return values.reads_as_password(value) and not _JOINED_WORDS.search(value)
    return values.reads_as_password(value) or values.looks_generated(value)


def _assigned_secret(region: Region, link: re.Match[str]) -> Secret:
    text, name = region.text, _name(region.text, link)
    level = secrecy(name)
    if level < Secrecy.KEY or (level < Secrecy.CREDENTIAL and _SHORT_WORD.match(text, link.end())):
        return []
    name_start = link.end("name_end") - len(name)
    is_loose = bool(link["loose"]) and not _takes_a_value(text, link, name, name_start)
    name_decides = region.syntax in ("data", "settings", "yaml") and not is_loose
    is_list = bool(link["list"] or _is_unpacked_into(text, name_start))
    spans: Secret | None
    if link["element"]:
        spans = _element_text(text, link, name_start)
    elif (spans := string_literal(text, link.end(), is_list=is_list)) is None:
        spans, name_decides = bare_literal(region, link, name, name_start), False
    if not spans or (is_loose and _is_only_mentioned(text, link, name, name_start)):
        return []
    value = "".join(head_of(text, span) for span in spans[:8])
    if name_decides:
        is_secret = is_secret_setting(name, value)
    else:
        is_secret = _looks_like_secret(name, value, is_loose=is_loose) or _is_pasted_setting(
            region, link, name, value
        )
    return [part for span in spans if (part := secret_part(text, *span))] if is_secret else []


def _is_pasted_setting(region: Region, link: re.Match[str], name: str, value: str) -> bool:
    """Whether this is JSON or XML amid other text, with a secret under its name."""
    is_data = link["element"] or link["field"] or _JSON_JOINT.match(region.text, link.end("name_end"))
    if region.syntax != "unknown" or not is_data or is_label(value, name):
        return False
    return is_secret_setting(name, value) and not is_among_code(region.text, link.start(), link.start())


def _is_unpacked_into(text: str, name_start: int) -> bool:
    """Whether the name is the second of two, as in `user, password = "a", "b"`."""
    return text.endswith(", ", 0, name_start) and bool(
        _UNPACKING.search(text[max(name_start - 64, 0) : name_start])
    )


def _element_text(text: str, link: re.Match[str], name_start: int) -> Secret:
    """In `<a href="/reset-password">`, the word names nothing."""
    is_attribute = text[link.start("element") - 1] in "\"'"
    if is_attribute and not _NAMING_ATTRIBUTE.search(text[max(name_start - 8, 0) : name_start]):
        return []
    found = _ELEMENT_TEXT.match(text, link.end())
    return [found.span(found.lastindex or 0)] if found else []


def _takes_a_value(text: str, link: re.Match[str], name: str, name_start: int) -> bool:
    """Whether a loose link is a setter, a default or a phrase that gives the secret itself."""
    if link["loose"] == "(":
        return bool(re.search(r"(?:^|\.)(?:set|with)[A-Z_]|\.password$", name))
    if link["loose"].startswith(","):
        return bool(_LOOKUP.search(text[max(name_start - 20, 0) : name_start]))
    return link["loose"].strip(") ") in ("||", "??", "or") and name.rpartition(".")[2].isupper()


def _is_only_mentioned(text: str, link: re.Match[str], name: str, name_start: int) -> bool:
    """Whether the name is a verb, or an item in a list such as `("joe", "password", "db1.example.com")`."""
    before = text[max(name_start - 3, 0) : name_start]
    is_item = link["loose"].startswith(",") and ("," in before or not open_quote(text, name_start))
    return name.lower().endswith("pass") or is_item or (link["loose"] == "(" and "pass" in name.lower())


def _looks_like_secret(name: str, value: str, *, is_loose: bool) -> bool:
    """Whether a literal in code is what a secret of that name looks like."""
    level = secrecy(name)
    if _TYPE_OR_STATE.fullmatch(value) or values.TECHNICAL_WORD.fullmatch(value) or is_label(value, name):
        return False
    if is_loose:
        if level is Secrecy.PASSWORD:
            return values.reads_as_password(value) or values.looks_generated(value)
        is_long_token = level >= Secrecy.TOKEN and len(value) >= 16
        return is_long_token and values.reads_as_password(value) and not is_all_words(value)
    if level is Secrecy.PASSWORD:
        return True
    if level is Secrecy.CREDENTIAL:
        return not re.fullmatch("[a-z_ -]{1,11}", value)
    if names.words_of(name).endswith("_key"):
        return names.is_encoded_key(name, value)
    is_scheme = level is Secrecy.KEY and _JOINED_WORDS.search(value)  # `auth="CRAM-MD5"`
    is_password = values.reads_as_password(value) and not is_scheme
    return (is_password or values.looks_generated(value)) and not _REGULAR_EXPRESSION.search(value)
