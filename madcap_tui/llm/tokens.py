"""The most tokens that a text can be billed as, whatever the model."""

import string

_PAIRED = (string.ascii_lowercase + " ").encode()
_AS_PAIRED = bytes.maketrans(_PAIRED, b"a" * len(_PAIRED))
_LEADS_OF_TWO_BYTES = bytes(range(0xC2, 0xE0))


def most_tokens(text: str) -> int:
    """A token for each byte, but for those that tokenizers always join: two small letters or spaces, and
    the two bytes of a letter such as é. Prose comes to about twice its real count, and digits to theirs."""
    classes = text.encode(errors="replace").translate(_AS_PAIRED, delete=_LEADS_OF_TWO_BYTES)
    return len(classes) - classes.count(b"aa")
