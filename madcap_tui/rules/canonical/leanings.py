"""What makes one figure two answers: "up 5%" and "down 5%", "10 a second" and "10 a minute"."""

import re

from madcap_tui.rules.wording.quantities import quantities_in

_SIDES = {
    "sign": (r"(?<=[a-z])\+(?:\d|$)", r"(?<=[a-z])-(?:\d|$)"),
    "direction": (
        r"\b(?:up(?! to)|increase[sd]?|rise|rose|gain|profit|higher)\b|증가|상승",
        r"\b(?:down|decrease[sd]?|reduc\w+|drop|fall|fell|loss|lower)\b|감소|하락",
    ),
    "speed": (r"\bfaster\b", r"\bslower\b"),
    "order": (r"\b(?:before|earlier)\b|이전", r"\b(?:after|later)\b|이후"),
    "era": (r"\bbce?\b|기원전", r"\b(?:ad|ce)\b"),
    "time of day": (r"\d ?a\.?m\b|오전", r"\d ?p\.?m\b|오후"),
}
_OPERATORS = re.compile(r"[√π]|(?<=\d)!|\^(?=[a-z(])|(?<=[a-z])\^")


def leanings_of(text: str) -> dict[str, object]:
    """Two answers differ when both say one of these, and differently. Leaving it unsaid is no difference."""
    if not (quantities := [each for each in quantities_in(text) if each.sure]):
        return {}
    found: dict[str, object] = {
        name: [bool(re.search(side, text, re.IGNORECASE)) for side in sides]
        for name, sides in _SIDES.items()
        if re.search("|".join(sides), text, re.IGNORECASE)
    }
    bounds = [each.bound for each in quantities if each.bound]
    periods = [each.period for each in quantities if each.period]
    return found | {
        **({"bounds": bounds} if bounds else {}),
        **({"periods": periods} if periods else {}),
        # These are never left unsaid: 5 is "at least 5", but it is neither "under 5" nor √5.
        "excluded": [bound for bound in bounds if bound in ("over", "under")],
        "operators": _OPERATORS.findall(text),
    }
