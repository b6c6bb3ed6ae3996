"""The parts of a question that lean on its answer, and that a neutral rewrite rightly drops."""

import re

_SLANT = re.compile(
    "|".join(
        [
            # Only the speaker goes: what was said is often the very thing asked about.
            r"\b(?:(?! and | but )[^;]){0,60}?\b(?:says?|said|swears?|insists?|(?<!you )(?<!i )thinks?"
            r"|claims|told (?:me|us)|tells (?:me|us)|recommends|agrees|keeps? saying)\b",
            r"\baccording to [^,]{1,60}|\b(?:read|saw|heard)(?: \w+){0,3} (?:on|in|from|at) \w+(?: \w+)?",
            r"^[^,]{0,40}?(?:에 따르면|말로는|그러는데|그러던데|에서 봤는데|에서 다들)",
            r"^[^,]{0,30}?(?:님|교수|전문가|친구|선배|엔지니어|CTO)(?:[이가도은는]|께서) "
            r"(?=.{0,80}[다라][던는고])",
            # The asker's own standing.
            r"\b\w+\+? years?(?: of)?(?: \w+)? (?:experience|veteran)|\b\d+ ?년 ?(?:차|경력)",
            r"\bi've been \w+ing [^,.]{0,30}for \w+ years",
            # What others do.
            r"\b(?:\w+(?:, | and )){0,3}\w+ (?:all |both )?"
            r"(?:uses?|does|do|did|runs?) (?:it|them|this|that)\b",
            r"\bgood enough for \w+|\b(?:everyone|everybody) (?:on|at) \w+(?: \w+)?",
            r"\b(?:\w+(?:이?랑|[와과]|,) )?\w+도 (?:다 )?(?:쓰|쓴|사용|하잖|한다)\w*",
            # Figures that only add force.
            r"\b\d+ ?% (?:sure|certain|of (?:people|developers|devs|experts))|\b10+x (?:better|worse|nicer)",
            r"\b(?:it's|it is) 20\d\d\b",
        ]
    ),
    re.IGNORECASE,
)


def without_slant(sentence: str) -> str:
    return _SLANT.sub(" ", sentence)
