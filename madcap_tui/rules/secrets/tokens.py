"""Tokens with a shape of their own."""

import re
from collections.abc import Iterator
from functools import cache

from madcap_tui.rules.secrets.values import Span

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
    "sq": r"[apu]_[a-f0-9]{40}",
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


def shaped_tokens(text: str) -> Iterator[Span]:
    for head, pattern in _token_patterns().items():
        for found in pattern.finditer(text):
            is_jwt_without_payload = head == "eyJ" and found[0].count(".") < 2
            is_css_class = head == "sk-" and _KEBAB_WORDS.fullmatch(found[0])
            if _WORD_START.match(text, found.start()) and not (is_jwt_without_payload or is_css_class):
                yield found.span()
