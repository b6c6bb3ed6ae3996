"""Rewrites LaTeX and typographic signs as plain text."""

import re
import unicodedata

_ARGUMENT = r"\{([^{}]*)\}"
_REWRITES = {
    r"\{,\}": ",",
    r"\\(?:left|right)\b|\\[,!;]|\\(?=[%$ ])": "",
    r"\^\{?\\circ\}?": "°",
    r"\\(?:cdot|times)(?![a-z])|(?<=\d) ?[×·] ?(?=\d)": "*",
    r"\\pi(?![a-z])|(?<=[\d*])pi\b": "π",
    rf"\\(?:boxed|text|textbf|mathrm|mathbf){_ARGUMENT}": r"\1",
    rf"(?<=\d)\\[dt]?frac{_ARGUMENT}{_ARGUMENT}": r" (\1)/(\2)",
    rf"\\[dt]?frac{_ARGUMENT}{_ARGUMENT}": r"(\1)/(\2)",
    rf"\\sqrt{_ARGUMENT}|sqrt\(([^()]*)\)": r"√(\1\2)",
    rf"\^{_ARGUMENT}": r"^(\1)",
    r"(?<=[√^/])\((-?\d+|[a-zπ])\)(?!\.?\d)": r"\1",
    r"(?<![\w√^)/])\((-?\d*√?(?:\d+|[a-zπ]))\)(?=/)": r"\1",
    r" ?\* ?(?=[√π])": "",
}
_SUPERSCRIPT = re.compile("[⁻⁰¹²³⁴-⁹]+")
_SIGNS = str.maketrans({"−": "-", "–": "-", "⁄": "/", "’": "'", "÷": "/", "≤": "<=", "≥": ">=", "≠": "!="})


def without_notation(text: str) -> str:
    # Normalising alone would turn 2² into 22 and 1½ into 11/2.
    text = re.sub("(?=[¼-¾⅐-⅞])", " ", _SUPERSCRIPT.sub(r"^\g<0>", text))
    text = unicodedata.normalize("NFKC", text).translate(_SIGNS)
    for _ in range(4):  # Commands nest, though hardly deeper than this.
        for pattern, replacement in _REWRITES.items():
            text = re.sub(pattern, replacement, text)
    return text.strip()
