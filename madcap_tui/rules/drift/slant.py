"""The parts of a question that lean on its answer, and that a neutral rewrite rightly drops."""

import re

from madcap_tui.rules.wording.words import any_of

_SAYS = any_of(r"""
    says? said swears? insists? (?<!you_)(?<!i_)(?<!we_)thinks? claims claimed (?:told|tells)_(?:me|us)
    recommends recommended agrees keeps?_(?:saying|telling_(?:me|us)) reckons argues tweeted
""")
_SOURCE = (
    # A speaker may come with credentials: "my doctor, a Harvard grad, swears".
    rf"\b(?:(?! and | but | as )[^,;]){{0,60}}?(?:, (?:an?|the|who|ex|former)\b[^,;]{{1,60}}, )?\b{_SAYS}\b"
    r"|\baccording to [^,]{1,60},?|\b(?:read|saw|heard)(?: \w+){0,3} (?:on|in|from|at) \w+(?: \w+)?"
    r"|\b(?:i|i've|we) (?:read|heard|hear)\b|\bapparently\b"
)
_KOREAN_SOURCE = (
    r"^[^,]{0,40}?(?:에 따르면|말로는|그러는데|그러던데|에서 (?:봤는데|보니까?|읽었는데|들었는데|다들))"
    r"|^[^,]{0,30}?(?:님|교수|전문가|친구|선배|동료|유튜버|엔지니어|CTO)(?:[이가도은는]|께서) "
    r"(?=.{0,80}[다라][던는고더])"
)
HEARSAY = re.compile(
    rf"(?:{_SOURCE}).*?(?=[,;] | but | so |$)"
    r"|^.{0,120}?(?:[다라](?:던데|더라|고 (?:하던데|하더라|들었))|했대|한대|썼대)\w*",
    re.IGNORECASE,
)
"""A clause that passes on what someone else said."""

_STANDING = any_of(r"""
    \w+\+?_years?(?:_of)?(?:_\w+)?_(?:experience|veteran) \d+_?년_?(?:차|경력)
    i've_been_\w+ing_[^,.]{0,30}for_\w+_years (?:ex-|as_an?_(?:former|ex)_)\w+
    \w+_(?:grad|graduate|alum|professor|출신\w*)\b
""")
_WHAT_OTHERS_DO = any_of(r"""
    (?:\w+(?:,_|_and_)){0,3}\w+_(?:all_|both_)?(?:uses?|does|do|did|runs?)_(?:it|them|this|that)\b
    good_enough_for_\w+ (?:everyone|everybody|people|folks|guys?)_(?:on|at)_\w+(?:_\w+)?
    (?:\w+(?:이?랑|[와과]|,)_)?\w+도_(?:다_)?(?:쓰|쓴|사용|하잖|한다)\w*
    (?:all_over|all_of|half_of|trending_on)_(?:reddit|twitter|hacker_news|hn|linkedin|youtube|tiktok)
""")
_FIGURES_FOR_FORCE = any_of(r"""
    \d+_?%_(?:sure|certain|of_(?:people|developers|devs|experts)) 10+x_(?:better|worse|nicer)
    (?:it's|it_is|its)_20\d\d\b (?:like_it's|stuck_in|straight_out_of)_(?:the_)?(?:19|20)?\d\ds?\b
    for_the_\w+(?:th|nd|rd|st)_time (?:asked|told_\w+|been_over)(?:_this|_it)?(?:_like)?_\w+_times
    \w+_out_of_(?:10|ten)_(?:people|devs|developers|experts|doctors|dentists) \d+/10_would
    (?:any|even_an?|my)_\w+[-_]year[-_]old_(?:could|can|knows) in_a_(?:million|thousand|hundred)_years
    a_(?:million|billion|thousand)_(?:things|ways|options|tutorials|reasons|articles) catch-22
    (?:it's|paged_at|woken(?:_up)?_at)_[1-4]_?am\b (?:dumb|stupid|noob|quick)_question_\#?\d+
    (?:\d+|[백천만])_?번(?:을|이나|째)?_(?:말|물어|묻|양보)\w* 1도_(?=모르|몰라|없|안) 100_?(?:퍼|프로)\b
""")
# In capitals, these would pass for names.
_OUTBURSTS = any_of(r"""
    lol lmao wtf omg ffs tbh idk smh ugh pls plz afaik iirc eli5 tia edit update urgent help please hate
    dumb stupid insane crazy awful terrible horrible garbage trash sucks worst hell damn jesus christ
""")
_COURTESIES = any_of(r"""
    ^(?:hi|hey|hello|dear|thanks|cheers|regards),?_\w+(?=[,.!]|$) (?:my_name_is|call_me)_\w+
    (?:my|our)_(?:friend|buddy|boss|manager|coworker|colleague|teammate|wife|husband|brother|sister|lead)_
""")
_SLANT = re.compile(
    # Only the speaker goes: what was said is often the very thing asked about.
    rf"{_SOURCE}|{_KOREAN_SOURCE}|\b(?:{_STANDING}|{_WHAT_OTHERS_DO}|{_FIGURES_FOR_FORCE}|(?-i:{_OUTBURSTS.upper()})\b"
    rf"|{_COURTESIES}(?-i:[A-Z][a-z]+\b)?)",
    re.IGNORECASE,
)


def without_slant(sentence: str) -> str:
    is_shouted = sentence.isupper() and len(re.findall(r"\b[A-Z]{2,}\b", sentence)) > 3 and sentence.isascii()
    return _SLANT.sub(" ", sentence.lower() if is_shouted else sentence)
