"""Finds passwords by their position in a URL, a call or an HTTP header."""

import re
from collections.abc import Iterator
from itertools import chain

from madcap_tui.checks.secrets.regions import Region
from madcap_tui.checks.secrets.values import Span, compiled, secret_part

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


def positional_passwords(region: Region) -> Iterator[Span]:
    text = region.text
    scans = (compiled(pattern).finditer(region.lowered) for pattern in _POSITIONS)
    for found in chain(_OTHER_LANGUAGES.finditer(text), *scans):
        if not _EXAMPLE.fullmatch(text, *found.span(1)) and (part := secret_part(text, *found.span(1))):
            yield part
