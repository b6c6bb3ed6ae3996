"""Passwords known by their place: in an address, a command or a header."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import chain

from madcap_tui.rules.secrets.values import Span, stands_in

_ARGUMENT = r"""["']?([^\s"'`]{3,})"""
_POSITIONS = (
    r"""://[^\s:/@"']{0,128}+:(?!\d+[/?#,])([^\s@"'`]{1,128}+(?:@[^\s@:,"']{0,64}+(?<!/)(?=@))*)@[\w\[{$]""",
    r""":([^\s:@"']{3,128}+)@(?:tcp|unix)\(""",
    r"""curl [^\n|;]{0,200}?(?<= )(?:-u|--user)[ =]?["']?[^\s:]{1,64}:""" + _ARGUMENT,
    r"mysql\w{0,5} [^\n|;]{0,200}?(?<= )-p" + _ARGUMENT,
    r"docker login [^\n|;]{0,200}?(?<= )-p " + _ARGUMENT,
    r"redis-cli [^\n|;]{0,200}?(?<= )-a " + _ARGUMENT,
    r"://(?!(?:[a-z]{1,15}+[-_])++[a-z]{0,15}+\d{0,4}+@)([\w-]{32,256}+)@\w",
    r"""oracle:\w{3,4}:\w{1,64}+/([^\s@"']{3,128}+)@""",
    r"login \S{1,64}+ password (?=[^\s\d]{0,64}+\d)" + _ARGUMENT,
    # `requireAuth("admin", "editor")` names roles.
    r"auth(?:(?<=basicauth)|(?<=basic_auth)|(?<=digestauth)|(?<=ntlmauth)|(?<=\.auth)| ?= ?)"
    r"""\( ?["'][^"'\n]{1,64}+["'], ?["']([^\s"']{3,128}+)["'] ?\)""",
    r"""cookie["']?: [^\n]{0,400}?(?:sess\w{0,8}|sid|auth|jwt)=([\w%.+/=:-]{16,})""",
    r"key-data: ([\w+/=]{32,})",
    r"api\.telegram\.org/bot\d{6,12}:([\w-]{30,})",
    r"sonar\.login ?[=:] ?[\"']?([0-9a-f]{40})",
    r"sshpass -p ?" + _ARGUMENT,
    r"identified (?:with \w+ )?by '([^'\r\n]{5,})'",
    r"""authorization\\?["']?\]? ?[:=,] ?\\?["']?(?:bearer|basic|token|apikey|bot) ([\w.~+/=-]{8,})""",
    r"""authorization\\?["']?\]? ?[:=] ?\\?["']?(?=[a-z-]{0,64}\d)([\w~+/=-]{20,}+)(?![.(\[])""",
    r"bearer (?=[a-z._-]{0,64}\d)([\w.~+/=-]{16,})",
    r"sig(?<=[?&-]sig)(?:nature)?=([\w%+/=-]{32,})",
)
_KOREAN = re.compile(
    r"""(?:비밀번호|비번|패스워드)(?: ?[:=] ?|[은는] )["']?"""
    r"(?!(?i:(?:sha|argon|pbkdf|base|aes|utf|iso)-?\d|(?:[bs]crypt|hmac)[(-])|\d+[-~]\d+자)"
    r"(?=[!-~]{0,40}\d)([!#-&(-+\--~]{6,})(?<!\.)"
)


@cache
def _position_patterns() -> list[re.Pattern[str]]:
    return [re.compile(pattern) for pattern in _POSITIONS]


def positional_passwords(text: str, lowered: str) -> Iterator[Span]:
    scans = [_KOREAN.finditer(text), *(pattern.finditer(lowered) for pattern in _position_patterns())]
    for found in chain(*scans):
        start, end = found.span(1)
        if not stands_in(text[start:end]):
            yield start, end
