"""Finds secrets in what the clouds' tools print: Kubernetes Secrets, and records of a name and a value."""

import re
from collections.abc import Iterator
from itertools import chain, pairwise

from madcap_tui.checks.secrets.code_or_setting import is_among_code
from madcap_tui.checks.secrets.literals import string_literal
from madcap_tui.checks.secrets.names import is_label, is_secret_setting
from madcap_tui.checks.secrets.regions import Region
from madcap_tui.checks.secrets.values import Span, compiled, head_of, is_placeholder, matches, secret_part

# Each line may open with the margin of a diff.
_DOCUMENT = re.compile(r"^[ +-]?---", re.MULTILINE)
_KIND = re.compile(r"^([+-]? {0,12}+)kind: Secret\r?$", re.MULTILINE)
_VALUE = re.compile(r"^[+-]? ++(?:[\w.-]++: ++)?+(?![#|>])([^\r\n]++)", re.MULTILINE)

# kubectl repeats a Secret as JSON in an annotation, and in its own JSON the annotation's quotes are escaped.
_JSON_KIND = r'kind\\?": ?\\?"Secret\\?"'
_JSON_DATA = r'"(?:data|stringData)\\?": ?\{([^{}]*+)\}'
_KIND_NEXT = r',\s*+\\?"(?:immutable\\?": ?\w++,\s*+\\?")?'
_JSON_SECRETS = (
    _JSON_DATA + _KIND_NEXT + _JSON_KIND,
    rf'{_JSON_KIND}(?:(?!"kind\\?":)[\s\S]){{0,2000}}?{_JSON_DATA}(?!{_KIND_NEXT}kind)',
)
_JSON_VALUE = re.compile(r'": ?\\?"((?:[^"\\\n]|\\[^"\n])++)')

_IS = r"""\\?["']?[ ]{0,40}+[:=][ ]{0,40}+"""
_SCALAR = r"""(?:"(?:[^"\\\n]|\\.){0,8000}+"|'[^'\n]{0,8000}+'|\[\]|\{\}|[^\s,{\[|>][^\n,]{0,200}+)"""
_NEXT = r"""(?:,[\s+-]{0,80}+|\r?\n[ ]{0,80}+|(?<=["'])[ ])\\?["']?"""
_OTHER_FIELDS = rf"(?:{_NEXT}(?!(?:name|value)\b)\w{{1,40}}+{_IS}{_SCALAR}){{0,6}}?{_NEXT}"
_NAME = rf"""{_IS}\\?(?P<quote>["'])?(?P<name>[\w./:-]{{1,200}}+)(?(quote)\\?["'])"""
_VALUE_FIELD = rf"value{_IS}(?P<value>)"
_PAIRS = (
    *(rf"{key}{_NAME}{_OTHER_FIELDS}(?:parameter)?{_VALUE_FIELD}" for key in ("name", "key")),
    rf"{_VALUE_FIELD}{_SCALAR}{_OTHER_FIELDS}(?:key)?(?:name|key){_NAME}",
)


def json_manifest_values(text: str) -> Iterator[Span]:
    if '"Secret' not in text:
        return
    for data in chain(*(re.finditer(pattern, text) for pattern in _JSON_SECRETS)):
        values = _JSON_VALUE.finditer(text, *data.span(1))
        yield from (value.span(1) for value in values if not is_placeholder(value[1]))


def yaml_manifest_values(text: str) -> Iterator[Span]:
    if "kind: Secret" not in text:
        return
    for document in pairwise([0, *(found.start() for found in _DOCUMENT.finditer(text)), len(text)]):
        for depth in {len(kind[1]) for kind in _KIND.finditer(text, *document)}:
            for data in _data_at(depth).finditer(text, *document):
                values = _VALUE.finditer(text, *data.span(1))
                yield from (value.span(1) for value in values if not is_placeholder(value[1].strip("\"'")))


def _data_at(depth: int) -> re.Pattern[str]:
    """In a list, as `kubectl get secrets` prints one, a Secret is indented."""
    deeper = rf"[ +-] {{{max(depth, 1)}}}.*+\n?"
    return re.compile(rf"^[ +-]{{{depth}}}(?:data|stringData):\r?\n((?:{deeper})++)", re.MULTILINE)


def paired_values(region: Region) -> Iterator[Span]:
    text, scanned_to = region.text, 0
    pairs = (pair for pattern in _PAIRS for pair in matches(pattern, region.lowered))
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
