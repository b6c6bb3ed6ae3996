"""Finds the names in a text, and whether a text mentions a name in any spelling."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from madcap_tui.rules.drift.rhetoric import RHETORIC
from madcap_tui.rules.drift.sounds import sound_alike
from madcap_tui.rules.wording.known_names import (
    CAPITALISED_NAMES,
    COMMON_OPENERS,
    GENERIC_ABBREVIATIONS,
    KNOWN_NAMES,
    NEVER_NAMES,
    SPELLINGS,
)
from madcap_tui.rules.wording.units import MONTHS, UNITS
from madcap_tui.rules.wording.vocabulary import IDEAS
from madcap_tui.rules.wording.words import ENGLISH_FUNCTION_WORDS, is_hangul, stems

Certainty = Literal["sure", "generic", "guess"]

_WORD = re.compile(r"[가-힣]+|(?<![\dA-Za-zÀ-ɏ])[A-Za-zÀ-ɏ][A-Za-zÀ-ɏ\d_]*(?:\.[A-Za-z]+)*(?:\+\+|#)?")
_CODE_OR_WORD = re.compile(
    rf"`(?P<code>[^`]{{1,200}})`|\b(?P<region>[a-z]{{2}}-[a-z]{{4,9}}-\d)|{_WORD.pattern}"
)
_IDENTIFIER = re.compile(r"-{0,2}[A-Za-z_][\w.-]{2,}(?:\(\))?")
_OPENING = re.compile(r"""(?:^|[.!?:;|—–("“'‘→]|\s-)[^\w,]*$""")
_PARTICLE = re.compile(
    r"(?:이?[가나랑며고다]|이?라[면고는]|으?로|에서|에게|보다|부터|까지|처럼|입니다|이었다|였다|[은는이을를의에와과도만산인시])"
    r"[는도만의]?$"
)
_SAME_PARTICLE = str.maketrans("은이가을", "는는는를", "으")
_COMMON_SHAPE = re.compile(
    r"(?:[^u]s|ing|ly|ed|ion|ment|ness|ity|[ae]nc[ey]|al|ive|able|ous|ic|ful|ure|age|ship)$"
)
# A word in -s is a verb before an object ("Caddy renews certificates"), but a noun in "Old logs expire".
_VERB_FOLLOWS = re.compile(
    r"'s | (?:is|was|has|had|can|will|does|did|won|built|[a-z]+ed|supports|offers|provides|handles|uses)\b"
    r"| [a-z]+[^s\W]s (?:the|an?|these|this|your?|it|all|\d+|[a-z]+[^s\W]s)\b"
)
_DEED_FOLLOWS = re.compile(
    r" (?:discovered|invented|wrote|founded|proposed|painted|composed|acquired|signed)\b"
)
# A common surname and two syllables, as the subject, and not ending as abstract nouns do.
_KOREAN_PERSON = re.compile(
    "[김이박최정강조윤장임한오신권황송홍][가-힣][^도성자값량율률화적서금비법간터지치리트드스력][이가은는]"
)
_KOREAN_BODY = re.compile(
    "..+(?:은행|뱅크|페이|페이먼츠|전자|증권|항공|대학교|공단|위원회|병원|보험|대왕|왕조)"
)
_SURNAME_FOLLOWS = re.compile(r" [A-Z][a-z]+(?= )")
# "It is the Rolls-Royce of queues" names no car.
_AS_IMAGE = re.compile(r"\b(?:is|it's|like|buying|driving) (?:an?|the) (?:[A-Z]\w+-)?$")
_LABEL = re.compile(r"[\w /&-]{1,40}:(?!\d)")


@dataclass(frozen=True)
class Name:
    text: str
    certainty: Certainty
    """A generic abbreviation, or a guess at a sentence's first word, counts only when another replaces it."""
    before: str
    after: str
    """The words on either side."""
    full: str
    """The run of names that it is part of, such as "Amazon S3"."""
    sentence: str

    @cached_property
    def key(self) -> str:
        return _key(self.text)


def _key(word: str) -> str:
    squashed = re.sub(r"[^\w+#]|_", "", word.casefold())
    return SPELLINGS.get(squashed, squashed)


def _bare(word: str) -> str:
    return _PARTICLE.sub("", word) if is_hangul(word) and word not in SPELLINGS else word


def names_in(text: str) -> list[Name]:
    words = list(_CODE_OR_WORD.finditer(text))
    # A label such as "Operational Cost:" has capitals for show.
    label = _LABEL.match(text)
    runs: list[list[tuple[int, Certainty]]] = []
    for at, word in enumerate(words):
        if certainty := _certainty(word, for_show=label is not None and word.end() <= label.end()):
            follows = runs and runs[-1][-1][0] == at - 1 and text[words[at - 1].end() : word.start()] in " -"
            if not follows or len(runs[-1]) == 5:
                runs.append([])
            runs[-1].append((at, certainty))
    spelled = [word["code"] or _bare(word[0]) for word in words]
    beside = ["", *(word[0].casefold() for word in words), ""]
    # What follows a Korean name is its particle.
    after = [word[0].removeprefix(spelled[at]) if is_hangul(word[0]) else "" for at, word in enumerate(words)]
    return [
        Name(
            spelled[at],
            certainty,
            beside[at],
            after[at].translate(_SAME_PARTICLE) or beside[at + 2],
            " ".join(spelled[part] for part, _ in run),
            text,
        )
        for run in runs
        for at, certainty in run
    ]


def _certainty(match: re.Match[str], for_show: bool) -> Certainty | None:
    if match["code"] or match["region"]:
        return "sure" if _IDENTIFIER.fullmatch(match[0].strip("`")) else None
    word = _bare(match[0])
    lower = word.casefold()
    if lower in KNOWN_NAMES or (word != lower and lower in CAPITALISED_NAMES):
        return "sure"
    if is_hangul(word):
        looks_like_one = _KOREAN_PERSON.fullmatch(match[0]) or _KOREAN_BODY.fullmatch(word)
        return "sure" if word in CAPITALISED_NAMES else "guess" if looks_like_one else None
    if word == lower and "_" not in word:
        return None
    if word in MONTHS:
        return None
    if word != "US" and (lower in NEVER_NAMES or lower in UNITS or lower in ENGLISH_FUNCTION_WORDS):
        return None
    if len(word) == 1 or not GENERIC_ABBREVIATIONS.isdisjoint({lower, lower.removesuffix("s")}):
        return "generic"
    return _certainty_of_capitals(match, for_show)


def _certainty_of_capitals(match: re.Match[str], for_show: bool) -> Certainty | None:
    word, text = match[0], match.string
    common = any(stem in IDEAS or stem in RHETORIC for stem in stems(word)) or word.lower() in COMMON_OPENERS
    if word.isupper() and word.isalpha():
        shouted = common or (len(word) > 5 and _COMMON_SHAPE.search(word.lower()))
        return None if shouted else "sure"
    if word[1:] != word[1:].lower() or not word.isalpha() or is_hangul(text[match.end() : match.end() + 1]):
        return "sure"
    opens = for_show or _OPENING.search(text, max(0, match.start() - 6), match.start())
    if _AS_IMAGE.search(text, max(0, match.start() - 24), match.start()):
        return "generic"
    if not opens:
        return "sure"
    surname = _SURNAME_FOLLOWS.match(text, match.end())
    subject_end = surname.end() if surname and _key(surname[0]) not in SPELLINGS else match.end()
    subject = _VERB_FOLLOWS.match(text, subject_end) and not _COMMON_SHAPE.search(word)
    return "guess" if not common and (subject or _DEED_FOLLOWS.match(text, match.end())) else None


class Mentions:
    def __init__(self, text: str) -> None:
        self._words = [_bare(word) for word in _WORD.findall(text)]
        self._squashed = re.sub(r"[^\w+#]|_", "", text.casefold())
        pairs = [first + second for first, second in zip(self._words, self._words[1:], strict=False)]
        self._keys = {_key(word) for word in (*self._words, *pairs)}
        self._stems = set(stems(text))

    def include(self, name: Name) -> bool:
        """Whether the name is here: as it is, in another spelling, abbreviated or spelled out."""
        if name.key in self._keys or _key(name.full) in self._keys:
            return True
        if name.key in SPELLINGS:
            return self._spells_out(name) or (is_hangul(name.text) and name.text in self._squashed)
        parts = stems(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name.text))
        return (
            (len(name.key) > 3 and name.key in self._squashed)
            or self._stems.issuperset(parts)
            or (len(name.key) > 4 and name.key[:5] in self._openings)
            or self._spells_out(name)
            or self._transliterates(name)
        )

    def _transliterates(self, name: Name) -> bool:
        # A word of the name's own sentence only happens to sound like it, unless it is the name's gloss.
        words = (word for word in self._hangul if word == name.before or word not in name.sentence)
        return any(sound_alike(name.text, word) for word in words)

    def _spells_out(self, name: Name) -> bool:
        letters = name.text.removesuffix("s")
        if letters.isupper() and len(letters) > 1:
            return any(letters.lower() in initials for initials in self._initials)
        return " " in name.full and "".join(part[:1] for part in name.full.split()).lower() in self._keys

    @cached_property
    def _initials(self) -> tuple[str, str]:
        """With the small words and without: "time to live" is TTL, and "Bank of Korea" might be BK."""
        words = [word.lower() for word in self._words]
        large = [word for word in words if word not in ENGLISH_FUNCTION_WORDS]
        return "".join(word[:1] for word in words), "".join(word[:1] for word in large)

    @cached_property
    def _openings(self) -> set[str]:
        """So that "Keynesian" mentions Keynes."""
        return {word[:5].casefold() for word in self._words if word.istitle()}

    @cached_property
    def _hangul(self) -> set[str]:
        return set(filter(is_hangul, self._words))
