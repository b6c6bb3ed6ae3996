"""Finds secrets in records that hold a name and a value as two fields, as the clouds' tools print them."""

from collections.abc import Iterator

from madcap_tui.checks.secrets.code_or_setting import is_among_code
from madcap_tui.checks.secrets.literals import string_literal
from madcap_tui.checks.secrets.names import is_label, is_secret_setting
from madcap_tui.checks.secrets.regions import Region
from madcap_tui.checks.secrets.values import Span, compiled, head_of, secret_part

_IS = r"""\\?["']?[ ]{0,40}+[:=][ ]{0,40}+"""
_SCALAR = r"""(?:"(?:[^"\\\n]|\\.){0,8000}+"|'[^'\n]{0,8000}+'|\[\]|\{\}|[^\s,{\[|>][^\n,]{0,200}+)"""
_NEXT = r"""(?:,[\s+-]{0,80}+|\r?\n[ ]{0,80}+|(?<=["'])[ ])\\?["']?"""
_OTHER_FIELDS = rf"(?:{_NEXT}(?!(?:name|value)\b)\w{{1,40}}+{_IS}{_SCALAR}){{0,6}}?{_NEXT}"
_NAME = rf"""{_IS}\\?(?P<quote>["'])?(?P<name>[\w./:-]{{1,200}}+)(?(quote)\\?["'])"""
_VALUE = rf"value{_IS}(?P<value>)"
_PAIRS = (
    *(rf"{key}{_NAME}{_OTHER_FIELDS}(?:parameter)?{_VALUE}" for key in ("name", "key")),
    rf"{_VALUE}{_SCALAR}{_OTHER_FIELDS}(?:key)?(?:name|key){_NAME}",
)


def paired_values(region: Region) -> Iterator[Span]:
    text, scanned_to = region.text, 0
    pairs = (pair for pattern in _PAIRS for pair in compiled(pattern).finditer(region.lowered))
    for pair in sorted(pairs, key=lambda pair: pair.start("value")):
        start = pair.start("value")
        name = "secret" if '"securestring"' in pair[0] else text[slice(*pair.span("name"))]
        if start < scanned_to:
            continue
        if (spans := string_literal(text, start, is_list=False)) is None:
            bare = compiled(r"(?<=value: )(?![|>&*!\[{])(?:(?! #)[^\r\n])++").match(text, start)
            is_yaml = region.syntax == "unknown" and not (pair["quote"] or is_among_code(text, *pair.span()))
            spans = [bare.span()] if bare and (is_yaml or region.syntax == "yaml") else []
        for span in spans:
            value, scanned_to = head_of(text, span), span[1]
            is_secret = is_secret_setting(name, value) and not is_label(value, name)
            if is_secret and (part := secret_part(text, *span)):
                yield part
