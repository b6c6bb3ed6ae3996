"""Which of the languages with rules of their own a text is in."""

import re
from typing import Literal

from madcap_tui.rules.wording.words import ENGLISH_FUNCTION_WORDS, is_hangul, word_set

Language = Literal["english", "korean", "other"]

# Common in other languages of the Latin alphabet, and not words of English.
_FOREIGN = word_set("""
    der das den dem ist sind und nicht ein eine einen mit für von zu wenn kann wird werden auf sie nach bei
    le la les des du un une est sont et pas ne pour avec dans que qui si il sur vous par peut el los las es
    una y en de del con por para se puede cada não uma um os em da é di che gli della sono è het een niet
    van zijn voor och att är inte det og er ikke nie jest się na że je yang dan tidak untuk dengan bir ve
    için bu ja ei và là không của
""")
_ALSO_FOREIGN = word_set("a an i in on me do to so as was will also am is he her of for at by")


def language_of(text: str) -> Language:
    words = re.findall(r"[가-힣]+|[^\W\d_가-힣]+", text.casefold())
    # Korean technical prose can be mostly English terms.
    if sum(map(is_hangul, words)) * 4 > len(words):
        return "korean"
    english = sum(word in ENGLISH_FUNCTION_WORDS and word not in _ALSO_FOREIGN for word in words)
    foreign = sum(word in _FOREIGN or not word.isascii() for word in words)
    doubtful = sum(word in _ALSO_FOREIGN for word in words)
    if foreign > english + doubtful / 2 or (len(words) > 20 and not english + doubtful):
        return "other"
    return "english"
