"""Matches a name in Latin letters with its spelling in Hangul, by their consonants."""

import re
import unicodedata
from functools import lru_cache

from rapidfuzz.distance import Indel

# Hangul's initial and final consonants in Unicode order, as classes of sound. Vowels are too loosely mapped.
_INITIALS = "kkntt" + "lmppss" + "-sssktp-"
_FINALS = "kkknnntllllllllmppttnttktp-"
_HANGUL = {0x1100 + at: sound for at, sound in enumerate(_INITIALS)} | {
    0x11A8 + at: sound for at, sound in enumerate(_FINALS)
}
_DIGRAPHS = {"ph": "p", "ch": "s", "tion": "sn", "x": "ks", "ng": "n", "gh": ""}
_LATIN = str.maketrans("cgqdbfvrzj", "kkktppplss")


def sound_alike(latin: str, hangul: str) -> bool:
    long_enough = len(hangul) > max(1, len(latin) // 3)
    return long_enough and Indel.normalized_similarity(_latin_sounds(latin), _hangul_sounds(hangul)) >= 0.75


@lru_cache(maxsize=8192)
def _hangul_sounds(word: str) -> str:
    return _skeleton(unicodedata.normalize("NFD", word).translate(_HANGUL))


@lru_cache(maxsize=1024)
def _latin_sounds(word: str) -> str:
    # Korean drops an r that no vowel follows, and hears a soft c as s.
    word = re.sub("c(?=[eiy])", "s", re.sub("r(?![aeiouy])", "", word.lower()))
    return _skeleton(re.sub("|".join(_DIGRAPHS), lambda pair: _DIGRAPHS[pair[0]], word).translate(_LATIN))


def _skeleton(sounds: str) -> str:
    return re.sub(r"(.)\1+", r"\1", re.sub("[^kntlmps]", "", sounds))
