"""Words that say the same thing or its opposite."""

import re
import unicodedata

from madcap_tui.rules.wording.known_names import KNOWN_NAMES
from madcap_tui.rules.wording.words import is_hangul, stems

# One idea a line: the words for it and, after the bar, the words for its absence.
_IDEAS = """
    need require necessary mandatory essential 필요 필수 요구 | unnecessary optional 불필요
    guarantee ensure assure promise preserve maintain keep kept retain 보장 보증 유지 보존
    support offer provide 지원 제공 | unsupported 미지원
    handle process manage sustain cope 처리 감당 소화 버틴다 견딘다
    allow permit 허용 | forbid forbidden prohibit disallow ban 금지
    recommend advise advisable suggest 권장 추천 권고 권한다 | discourage inadvisable 비추천
    use adopt employ 사용 이용 활용 쓴다 쓸 써야 쓰면 쓰고 써도 도입
    choose pick select choice chosen 선택 고른다
    safe safely secure 안전 | unsafe dangerous insecure 위험
    possible feasible able 가능 | impossible infeasible 불가능 불가
    enough sufficient suffice adequate 충분 | insufficient inadequate 불충분 부족
    suitable appropriate acceptable fine fit suit 적합 적절 알맞다 | unsuitable inappropriate 부적합 부적절
    enable 활성화 | disable 비활성화
    include contain cover 포함 | exclude omit 제외
    succeed success 성공
    correct accurate 정확 | incorrect inaccurate wrong 부정확
    compatible 호환 | incompatible 비호환
    legal lawful 합법 | illegal unlawful 불법
    valid 유효 | invalid 무효
    efficient 효율 | inefficient 비효율
    effective 효과 | ineffective
    consistent 일관 | inconsistent
    stable 안정 | unstable 불안정
    mutable | immutable
    reversible | irreversible
    reduce lower decrease cut shrink 감소 줄인다 줄어든다 줄일 줄여 낮춘다 절감
    increase raise grow rise 증가 늘린다 늘어난다 늘면 높인다
    improve boost enhance 개선 향상
    cause trigger induce 유발 초래 일으킨다
    occur happen arise 발생 생긴다
    store save persist 저장 보관
    delete remove erase 삭제 제거 지운다
    lose lost loss 유실 손실 잃는다 사라진다
    change alter modify 변경 수정 바꾼다 바뀐다
    affect impact influence 영향
    help benefit
    fix solve resolve 해결
    work function operate 동작 작동
    start begin 시작
    buy purchase 구매 구입
    show prove demonstrate 입증 증명
    cheap cheaper inexpensive affordable 저렴 싸다
    expensive costly pricey 비싸다 비쌉니다
    fast faster quick quicker rapid 빠르다 빠른 빨라 빨리
    slow slower sluggish 느리다 느린 느려
    easy simple straightforward 쉽다 쉬운 간단 단순
    large big huge
    small tiny
    server box machine 서버
    database db 데이터베이스 디비
    application app 애플리케이션 앱
    problem issue trouble 문제
    cost price bill 비용 가격 요금
    child children kid 아이 어린이
    user customer client 사용자 이용자 고객
    employee staff worker 직원 근로자
    memory ram 메모리
    drug medicine medication
    doctor physician 의사
    write wrote written
    build built
    pay paid payment
    run ran
    take took taken
"""
IDEAS = {
    stem: (stems(line)[0], affirms)
    for line in _IDEAS.strip().splitlines()
    for affirms, listing in zip((True, False), line.split("|"), strict=False)
    for stem in stems(listing)
}
"""For each stem, its idea and whether it affirms that."""

_NAMES = {stem: name for spelling, name in KNOWN_NAMES.items() for stem in stems(spelling)}
_CONTRACTED_VOWELS = {"ᅧ": "ᅵ", "ᅯ": "ᅮ", "ᅪ": "ᅩ"}
_NEGATIVE_PREFIX = re.compile(r"(?:un(?!der|i[tqfovx]|less|til)|non)(?=[a-z]{4})")


def idea_of(stem: str) -> tuple[str, bool]:
    if stem not in IDEAS and (prefix := _NEGATIVE_PREFIX.match(stem)):
        root = stem[prefix.end() :]
        return IDEAS.get(root, (root,))[0], False
    return IDEAS.get(stem) or (_NAMES.get(stem) or _uncontracted(stem), True)


def _uncontracted(stem: str) -> str:
    """올려 is 올리 and an ending."""
    letters = unicodedata.normalize("NFD", stem)
    return unicodedata.normalize("NFC", letters[:-1] + _CONTRACTED_VOWELS.get(letters[-1], letters[-1]))


def ideas(text: str) -> list[str]:
    return [idea_of(stem)[0] for stem in stems(text)]


def shares_root(idea: str, text: str) -> bool:
    """Whether a word of the text looks related, where stems cannot tell: "fail" in "failure"."""
    length = 2 if is_hangul(idea) else 4
    return len(idea) >= length and idea[:length] in text
