"""Passwords known by their place: in an address, a command or a header."""

import re
from collections.abc import Iterator
from functools import cache

from madcap_tui.rules.secrets.values import Span, stands_in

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


@cache
def _position_patterns() -> list[re.Pattern[str]]:
    return [re.compile(pattern) for pattern in _POSITIONS]


def positional_passwords(text: str, lowered: str) -> Iterator[Span]:
    for pattern in _position_patterns():
        for found in pattern.finditer(lowered):
            start, end = found.span(1)
            if not stands_in(text[start:end]):
                yield start, end
