"""How English and Korean say no."""

import re

from madcap_tui.rules.wording.vocabulary import ideas
from madcap_tui.rules.wording.words import any_of

_ENGLISH_NEGATION = any_of(r"""
    not no never cannot \w{1,7}n't none nothing nobody neither nowhere without lacks? fails?_to unable
    avoid(?:s|ed)?
""")
_NOT_A_BOUND = r"(?!-| (?:more|less|fewer|later|earlier|longer) than)"
# These follow what they deny, while 안 and 못 alone come before it.
_KOREAN_NEGATION = any_of(r"""
    않 없 \b아[니닌닙님닐] \b안_?[되된됩돼될] \b못[하한할함합해했] (?<=지)_?(?:마[세라십]|말[아라고것자_])
""")
NEGATION = re.compile(
    rf"\b{_ENGLISH_NEGATION}\b{_NOT_A_BOUND}|\bnon-|(?P<backward>{_KOREAN_NEGATION}\w*)|\b[안못]\b",
    re.IGNORECASE,
)

# Enough to keep two ballots apart, and too little for the drift check.
FOREIGN_NEGATION = re.compile(
    r"\b(?:nicht|nein|kein\w{0,2}|pas|non(?!-)|não|niet|nie|inte|ikke|не|нет|không|tidak)\b"
    r"|[不没沒]|ない|ません|いいえ",
    re.IGNORECASE,
)

# The beginnings of words that can carry a denial in a paraphrase.
_ENGLISH_SENSE = any_of(r"""
    lack fail avoid prevent absen miss refus reject den[yi] ignor skip stop block eliminat refrain declin
    against rarely seldom hardly barely scarcely little\b few\b poor bad weak limit restrict confin only
    sole exclusive instead rather unless until except regardless irrespective independent free\b \w*less\b
    zero nor\b off\b doubt overkill excessive premature redundant superfluous wast mistake false myth
    negligible minimal struggl difficult hard\b harder too\b beyond outside exempt immune short_of at_most
    within below under\b defer postpon delay wait later\b yet\b remain still same\b intact separate differ
    distinct manual ruled?_out prefer outweigh away forgo spare leav left\b bypass ceas discontinu deprecat
    partial some\b risk dis[a-z]{4} i[nm][a-z]{3,}(?:[ai]ble|[ae]nt|ate|ive|al|ite|ect|ete)\b
""")
_KOREAN_SENSE = any_of(r"""
    어렵 어려 힘들 힘듭 피[하해한할합] 실패 금물 자제 삼가 지양 드물 드뭅 대신 무관 무시 생략 방지
    막[아는을습] 차단 중단 곤란 무리 제한 한정 한계 미흡 결여 부재 누락 거부 배제 과[하도잉] 낭비 그대로
    동일 별개 별도 수동 미[루뤄룬] 보류 이하 미만 이내 말고 보다는?\b 뿐 오직 모[르른릅]
    \b[불무미비][가-힣]{2}(?<!비용[이은을도])(?<!미[국래][이은을의에]) (?<=[가-힣A-Za-z])(?<![지천백십])만\b
    [어아해여]야만?_(?![하한할합함했])
""")
NEGATIVE_SENSE = re.compile(rf"\b{_ENGLISH_SENSE}|{_KOREAN_SENSE}", re.IGNORECASE)

# What these deny is often restated by its opposite: "without a cache it is slow", "a cache makes it fast".
INDIRECT_NEGATION = re.compile(r"without|lack|fail|avoid|없이", re.IGNORECASE)
# So are the second half of "use flags, not branches", and "not until".
CONTRAST = re.compile(r"^\s*(?:but |and )?not\b(?! all)|\bun(?:til|less)\b")
CANNOT = re.compile(r"\b(?:can't|cannot|can not|may not|unable)\b|수[는가도]? 없|불가", re.IGNORECASE)
CAN = re.compile(r"\b(?:can|may|able to|allowed to|permitted to)\b|수[는가도]? 있|가능", re.IGNORECASE)

_CONJUNCTION = any_of("but and so because since while whereas although though which if when as_long_as")
_KOREAN_CONNECTIVE = any_of("""
    지만 는데 으며 하며 므로 니까 않고 없고 있고 하고 되고 이고 이며 으나 으니 어서 아서 해서 문에
""")
CLAUSE_BREAK = re.compile(
    rf"[;:—–()]|, | - | (?={_CONJUNCTION} )|(?<={_KOREAN_CONNECTIVE}) (?!있|싶)"
    r"|(?<=[으하되다라려]면) (?!안 ?[되된됩돼])",
    re.IGNORECASE,
)

# Whichever of these is denied, affirming another turns it round: "doesn't work" became "is effective".
FAVOURABLE_IDEAS = frozenset(
    ideas("""
    work help effective support handle guarantee allow include suitable possible benefit beneficial improve
    worth worthwhile enough capable useful viable available protect solve reliable 도움 유용 유리
    """)
)

# Too slight to be the thing denied: in "doesn't actually get faster", that is "faster".
WEAK_IDEAS = frozenset(
    ideas("""
    use take give recommend actually even ever always necessarily yet any all every get go going make think
    believe want try bother longer simply exactly truly currently honestly frankly good well much one way
    thing if when because 준다 미친다 받는다 전혀 절대 절대로 결코 별로 아직 항상 반드시 꼭 굳이 잘 전부
    모든 솔직히 사실 좋다
    """)
)
