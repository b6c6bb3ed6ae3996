"""Finds secrets by their position: in a command's arguments, a URL, a call or an HTTP header."""

import re
from collections.abc import Iterator
from itertools import chain

from madcap_tui.checks.secrets import values
from madcap_tui.checks.secrets.literals import open_quote
from madcap_tui.checks.secrets.names import Secrecy, secrecy
from madcap_tui.checks.secrets.regions import Region
from madcap_tui.checks.secrets.values import Span, head_of, looks_generated, matches, secret_part

_OPTIONS = r"(?:[^\n|;]|(?<=\\)\n){0,200}?(?<= )"
_NAME = r"""["']?(?P<name>[\w./:@-]{2,100}+)["']?"""
_GAP = r"[ ]++(?:\\\r?\n[ ]*+)?"
# Each ends where the secret starts.
_LEADS = (
    rf"set(?<![^\s]set)(?:x|env|[ ]-[gxu]{{1,3}})?[ ]{_NAME}{_GAP}",
    rf"config(?<=git[ ]config)(?:[ ]--\w+)?[ ]{_NAME}{_GAP}",
    rf"env(?<![^\s]env)[ ]{_NAME}{_GAP}",
    rf"[ ]-(?P<name>-[a-z][\w-]{{2,40}}+|(?:store|key)?pass(?:word)?){_GAP}",
    r"--from-literal[= ](?![\"'])[\w.-]{1,100}+=(?<!user=)(?<!name=)",
    r"--secret-string[= ]",
    rf"secret[ ]set[ ]{_OPTIONS}(?:-b|--body|--value)[= ]",
    rf"curl[ ]{_OPTIONS}(?:-u|--user)[ =]?[\"']?[^\s:]{{1,64}}:",
    rf"mysql\w{{0,5}}[ ]{_OPTIONS}-(?P<letter>p)(?!\d{{4,5}}\s)",
    rf"login(?:(?<=docker[ ]login)|(?<=podman[ ]login)|(?<=az[ ]login)|(?<=oc[ ]login))[ ]{_OPTIONS}-p[ ]",
    rf"mongo(?:sh|dump|restore)?[ ]{_OPTIONS}-(?P<letter>p)[ ]",
    rf"sqlcmd[ ]{_OPTIONS}-p[ ]",
    rf"redis-cli[ ]{_OPTIONS}-a[ ]",
    r"sshpass[ ]-p[ ]?",
    r"htpasswd[ ]-[a-z]{0,3}b[a-z]{0,3}[ ]\S{1,200}+[ ]\S{1,64}+[ ]",
    r"convertto-securestring[ ](?:-string[ ])?",
    r"echo[ ](?:-n[ ])?(?=\S{1,200}+[ ]?\|[^\n|]{1,200}?(?:--password-|passwd[ ]--)stdin)",
)
_WORD = re.compile(r"""'([^'\r\n]*+)'(?![^\s;)`"])|"((?:[^"\\\r\n]|\\.)*+)"(?![^\s;)`'])|(\S++)""")
_NO_SECRET = re.compile(
    r"""-.* | [|&<>=].? | \$[({].* | [A-Z_]+ | (?:to|is|and|or|in|on|for|with|as|the|an?|of|if|was|but|that
    |when|from|flags?|options?|arguments?|parameters?|instead|here|first|via|using|by|at|value|field)\W?""",
    re.VERBOSE,
)

_POSITIONS = (
    r"""://[^\s:/@"']{0,128}+:(?!\d+[/?#,])([^\s@"'`]{1,128}+(?:@[^\s@:,"']{0,64}+(?<!/)(?=@))*)@[\w\[{$]""",
    r""":([^\s:@"']{3,128}+)@(?:tcp|unix)\(""",
    r"://(?!(?:[a-z]{1,15}+[-_])++[a-z]{0,15}+\d{0,4}+@)([\w-]{32,256}+)@\w",
    r"sql(?:plus|ldr) (?:-\w++ |userid=){0,3}[\"']?\w{1,64}+/([^\s@\"']{3,128}+)",
    r"pdp(?<=[mx]pdp) \w{1,64}+/([^\s@\"']{3,128}+)",
    r"""echo (?:-[ne] )?["']?[\w$.{}-]{1,64}+:([^\n]{3,128}?)["']? ?\| ?(?:sudo )?chpasswd""",
    r"""chpasswd <<< ?["']?[\w$.{}-]{1,64}+:([^\s"']{3,128}+)""",
    r"""define\( ?'(?:\w{0,7}auth|logged_in|nonce)_(?:key|salt)', {0,20}+'([^'\n]{8,200}+)'""",
    r"""oracle:\w{3,4}:\w{1,64}+/([^\s@"']{3,128}+)@""",
    r"login \S{1,64}+ password (?=[^\s\d]{0,64}+\d)(\S{3,})",
    # `requireAuth("admin", "editor")` names roles.
    r"auth(?:(?<=basicauth)|(?<=basic_auth)|(?<=digestauth)|(?<=ntlmauth)|(?<=\.auth)| ?= ?)"
    r"""\( ?["'][^"'\n]{1,64}+["'], ?["']([^\s"']{3,128}+)["'] ?\)""",
    r"""\.login\( ?["'][^"'\n]{1,64}+["'], ?["']([^"'\n]{6,128}+)["'] ?\)""",
    r"""getconnection\([^,()\n]{1,300}+, ?(?:"[^"\n]{1,64}+"|\w++), ?"([^"\n]{3,128}+)" ?\)""",
    r"""cookie["']?: [^\n]{0,400}?(?:sess\w{0,8}|sid|auth|jwt)=([\w%.+/=:-]{16,})""",
    r"key-data: ([\w+/=]{32,})",
    r"api\.telegram\.org/bot\d{6,12}:([\w-]{30,})",
    r"sonar\.login ?[=:] ?[\"']?([0-9a-f]{40})",
    r"identified (?:with \w+ )?by '((?:[^'\r\n]|'')++)'",
    r"""authorization\\?["']?\]? ?[:=,] ?\\?["']?(?:bearer|basic|token|apikey|bot) ([\w.~+/=-]{8,})""",
    r"""authorization\\?["']?\]? ?[:=] ?\\?["']?(?=[a-z-]{0,64}\d)([\w~+/=-]{20,}+)(?![.(\[])""",
    r"bearer (?=[a-z._-]{0,64}\d)([\w.~+/=-]{16,})",
    r"sig(?:(?<=[?&;-]sig)|(?<=u0026sig))(?:nature)?=((?=[a-z]{0,31}\d)[\w%+/=-]{10,}|[\w%+/=-]{32,})",
)
_EXAMPLE = re.compile("pass(?:word|wd)?|pwd?|secret|token|credentials", re.IGNORECASE)
_OTHER_LANGUAGES = re.compile(
    r"(?:비밀번호|비번|패스워드|密码|パスワード|Пароль|пароль|Contraseña|contraseña|Kennwort|kennwort|Senha|senha)"
    r"""(?:["']? ?[:=：] ?|[은는] )["']?"""
    r"(?!(?i:(?:sha|argon|pbkdf|base|aes|utf|iso)-?\d|(?:[bs]crypt|hmac)[(-])|\d+[-~]\d+자)"
    r"(?=[!-~]{0,40}\d)([!#-&(-+\--~]{6,})(?<!\.)"
)


def command_secrets(region: Region) -> Iterator[Span]:
    for pattern in _LEADS:
        scanned_to = 0
        for lead in matches(pattern, region.lowered):
            if lead.end() >= scanned_to and _announces_a_secret(region.text, lead):
                word = _WORD.match(region.text, lead.end())
                scanned_to = word.end() if word else scanned_to
                if word and (span := _argument(region.text, lead, word)):
                    yield span


def _announces_a_secret(text: str, lead: re.Match[str]) -> bool:
    if lead.lastgroup == "letter":  # `-P` is the port.
        return text[lead.start("letter")] == "p"
    return lead.lastgroup != "name" or secrecy(text[slice(*lead.span("name"))]) >= Secrecy.TOKEN


def _argument(text: str, lead: re.Match[str], word: re.Match[str]) -> Span | None:
    start, end = word.span(word.lastindex or 0)
    if word[3]:
        # The command may itself stand in a string, or in backticks.
        quote = open_quote(text, start) or "`"
        if (closing := text.rfind(quote, start, end)) >= 0 and len(text[closing:end]) <= 4:
            end = closing
    value = head_of(text, (start, end))
    if word[3] and _NO_SECRET.fullmatch(value):
        return None
    if lead.lastgroup == "name" and not _is_value_of(text[slice(*lead.span("name"))], lead, value):
        return None
    return secret_part(text, start, end)


def _is_value_of(name: str, lead: re.Match[str], value: str) -> bool:
    """Prose says "set password rules", and `--secret` often takes a secret's name."""
    is_option = lead[0].startswith(" ")
    is_plain_word = name.isalpha() and not is_option and (lead[0].startswith("set ") or not name.isupper())
    if is_plain_word or name == "-secret" or secrecy(name) < Secrecy.CREDENTIAL:
        return looks_generated(value) and "=" not in value.rstrip("=")
    return not values.SECRET_WORD.fullmatch(value)


def positional_passwords(region: Region) -> Iterator[Span]:
    text = region.text
    scans = (matches(pattern, region.lowered) for pattern in _POSITIONS)
    for found in chain(_OTHER_LANGUAGES.finditer(text), *scans):
        if not _EXAMPLE.fullmatch(text, *found.span(1)) and (part := secret_part(text, *found.span(1))):
            yield part
