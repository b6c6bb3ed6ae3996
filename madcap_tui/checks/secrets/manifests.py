"""Finds the values of a Kubernetes Secret, whatever their names."""

import re
from collections.abc import Iterator
from itertools import chain, pairwise

from madcap_tui.checks.secrets.values import Span, is_placeholder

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
