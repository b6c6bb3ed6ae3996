"""The words that carry a text's meaning."""

import re
import unicodedata


def content_words(text: str) -> frozenset[str]:
    words = re.findall(r"\w+", unicodedata.normalize("NFKC", text).casefold())
    return frozenset(word.removesuffix("s") for word in words if word not in {"a", "the", "to", "tends"})
