"""The words that deny."""

import re

NEGATION = re.compile(
    r"\b(?:not|no|never|cannot|\w{1,7}n't|none|neither|without|nicht|nein|kein\w{0,2}|pas|non|não|niet|не|нет)\b"
    r"|\bun(?=safe)|[않없不没沒]|\b아[니닌닙님닐]|\b[안못]\b|ない|ません",
    re.IGNORECASE,
)
