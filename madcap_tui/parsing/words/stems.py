"""Stems English and Korean text, and drops its stop words."""

import re
import unicodedata
from functools import lru_cache

NOT = "not"
"""The stem of every plain negation, in English and Korean."""


def word_set(listing: str) -> frozenset[str]:
    return frozenset(listing.split())


def any_of(listing: str) -> str:
    """A regex alternation of the space-separated patterns. An underscore stands for a space."""
    return "(?:" + "|".join(listing.split()).replace("_", " ") + ")"


_ENGLISH_FUNCTION_WORDS = word_set("""
    a an the this that these those it its itself they them their there here i me my we us our you your he him
    his she her am is are was were be been being do does did doing have has had having will would shall should
    can could may might must to of in on at by for from with as into onto about and or but so then than also
    which who whom whose what how such very just really quite too
""")
_ENGLISH_NEGATIONS = word_set("no not never neither nor")
# These say only that a habit is a habit.
_HABIT_WORDS = word_set("""
    tend tends tended tendency often frequently sometimes usually typically habitually repeatedly
    경향 종종 자주 흔히 가끔 습관 버릇
""")
_KOREAN_FUNCTION_STEMS = word_set("""
    이 그 저 것 수 등 및 더 좀 또 또한 그리 그래 그러 하지 있 하 되 한 할 된 될 됨 함 해 돼 편 곤 거 게 건
    때문 대한 대해 위해 위한 통해 이것 그것 너무 매우 정말 아주 입니다 이다 해도 해야 해서 하면 하고 하며
    되면 있고 있어
""")
_KOREAN_NEGATION = re.compile("않.*|안|못|못[하한할함합해했].*|아[니닌닙님닐].*|마세요|마라|말라|말아.*")

# Marks are letters here, or Hindi and Thai words would fall apart. Korean particles leave a Latin word.
_WORD = re.compile(r"[가-힣]+|(?:[^\W_가-힣]|[\u0300-\u036f\u0900-\u0963\u0966-\u0e7f])+(?:\+\+|#)?")
_CLITIC = re.compile(r"'(?:s|ll|re|ve|d|m)\b")
_CONTRACTED_NOT = re.compile(r"\b(?:can't|cannot|won't|ain't)|n't")
_LATIN_WORD_PARTICLE = re.compile(
    r"(?<=[a-z0-9)+#])(?:이?라면|이?[가나랑]|으?로|에서|보다|부터|까지|입니다|이다|[은는이을를의에와과도만])[는도만의]?\b"
)
# The verb before 않다 or 수 있다 gets its dictionary ending, which one-syllable stems need.
_BEFORE_AUXILIARY = re.compile(r"(?<=[가-힣])지[는도]? *(?=않|못|마[세라십]|말[아라고것 ])")


def _jamo(text: str) -> str:
    """Decompose Hangul into letters, since an ending can start inside a syllable (간다 is 가 + ㄴ다)."""
    return unicodedata.normalize("NFD", text.translate(str.maketrans("ㄴㄹㅁㅂㅆ", "ᆫᆯᆷᆸᆻ")))


def _ending(listing: str) -> re.Pattern[str]:
    return re.compile(f"(?:{'|'.join(_jamo(listing).split())})$")


_SURE_ENDING = _ending("""
    습니다 ㅂ니다 습니까 ㅂ니까 입니다 는다 ㄴ다 ㄴ다고 ㄴ다면 ㄴ다는 는다면 었다 았다 였다 ㅆ다 었습니다
    았습니다 였습니다 ㅆ습니다 겠다 겠습니다 이다 다 다고 다는 다면 으면 세요 으세요 십시오 어요 아요 어야
    아야 어서 아서 으며 지만 는데 은데 므로 으므로 니까 으니까 는지 은 는 을 를 에 에서 에게 으로 부터 까지
    보다 처럼 마다 이라면 이라고 이라는 죠
""")
# These also end many nouns (속도, 결과, 평가), so they leave at least two syllables.
_DOUBTFUL_ENDING = _ending("""
    이 가 의 와 과 도 만 로 나 들 적 적인 고 며 면 지 게 기 요 야 서 라면 라고 라는 예요 이에요 인 임
    하 한 할 함 해 했 하여 되 된 될 됨 돼 됐 되어 시키 시킨 시킬 시켜 곤
""")


def normalised(text: str) -> str:
    return unicodedata.normalize("NFKC", text).replace("’", "'")


def content_words(text: str) -> frozenset[str]:
    return frozenset(stems(text))


def stems(text: str) -> list[str]:
    """The content words in their order."""
    text = _CLITIC.sub("", _CONTRACTED_NOT.sub(" not", normalised(text).casefold()))
    text = _BEFORE_AUXILIARY.sub("다 ", _LATIN_WORD_PARTICLE.sub("", text))
    return [found for word in _WORD.findall(text) if (found := _stem(word))]


def is_hangul(word: str) -> bool:
    return "가" <= word[:1] <= "힣"


@lru_cache(maxsize=8192)
def _stem(word: str) -> str:
    """Empty for a word that carries no content."""
    if word in _ENGLISH_NEGATIONS or _KOREAN_NEGATION.fullmatch(word):
        return NOT
    if word in _ENGLISH_FUNCTION_WORDS or word in _HABIT_WORDS or word in _KOREAN_FUNCTION_STEMS:
        return ""
    if not is_hangul(word):
        return _english_stem(word) if word.isascii() and word.isalpha() else word
    stem = _korean_stem(word)
    return "" if stem in _KOREAN_FUNCTION_STEMS or stem in _HABIT_WORDS else stem


def _english_stem(word: str) -> str:
    word = re.sub(r"(?<=..)ie[sd]$", "y", word)
    word = re.sub(r"(?<=..[^sui])s$", "", word)
    word = re.sub(r"(?<=..)is(?=(?:e|ed|ing|ation)$)", "iz", word)
    bare = re.sub(r"(?:ing|(?<!e)ed|(?<=.{4})ly)$", "", word)
    if len(bare) > 1 and re.search("[aeiouy]", bare):
        word = bare
    # A silent e and a doubled consonant come and go with the ending: cache, caching; skip, skipped.
    return re.sub(r"(?<=..)([^aeiou])\1$", r"\1", word.removesuffix("e") if word != "note" else word)


def _korean_stem(word: str) -> str:
    # Endings stack (서버 + 에서 + 만 + 은), though never deeper than this.
    for _ in range(5):
        shorter = _without(_SURE_ENDING, word, keep=1) or _without(_DOUBTFUL_ENDING, word, keep=2)
        if not shorter:
            break
        word = shorter
    return word


def _without(ending: re.Pattern[str], word: str, keep: int) -> str:
    letters = unicodedata.normalize("NFD", word)
    # The search starts after the last vowel that has to stay.
    start = len(unicodedata.normalize("NFD", word[: keep - 1])) + 2
    found = ending.search(letters, start)
    return unicodedata.normalize("NFC", letters[: found.start()]) if found else ""
