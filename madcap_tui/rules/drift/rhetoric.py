"""Words and phrases that say nothing, and that a restatement is meant to drop."""

import re

from madcap_tui.rules.wording.words import any_of, content_words

# Phrases that hold a number, a negation or a condition, and mean none.
_EMPTY_NEGATIONS = any_of(r"""
    no[-_]brainer (?:no_|without_(?:a_|any_)?)(?:doubt|question)(?:_about_it)? make_no_mistake
    no_(?:matter|wonder|contest|kidding|joke|offen[cs]e|worries|sweat|ifs) not_to_mention
    (?:crazy|mad|silly|foolish|a_fool)_not_to (?:i'm|i_am)_not_(?:an?|your)_\w+(?:_advis[eo]r)?
    can't_hurt (?:never|doesn't|won't)_hurts?(?=_to) in_no_time end_of_the_world last_but_not_least
    not_(?:only|just|merely) (?<=n't_)(?:just|only) or_not why_not if_not(?=,)
    (?:can't|cannot)_(?:go_wrong|stress|emphasi[sz]e|overstate|beat|recommend_\w+_enough)
    (?:don't|do_not|never)_(?:get_me_wrong|worry|forget|hesitate|overthink|panic|even_think_about(?=_it))
    (?:not_gonna|won't|not_going_to)_lie nothing_(?:but|beats|short_of) (?:couldn't|could_not)_agree_more
""")
_AFTER_AN_EMPTY_IF = any_of(r"""
    you_ask_me i_were_(?:you|in_your_\w+) it_were_me (?:i'm|i_am|we're)_(?:being_)?honest anything ever at_all
    i_had_to_\w+ i_may you(?:'ll)?_(?:like|will|want|wish|prefer|must)(?=[,.]) you_think_about_it that_helps
    that_makes_sense you're_(?:curious|wondering) nothing_else memory_serves
    you_(?:want|need)_my_\w+(?:_opinion|_take)? you_(?:take|remember)_(?:only_)?one_thing
""")
_EMPTY_CONDITIONS = any_of(r"""
    when_(?:it_comes_(?:down_)?to|all_is_said|push_comes|you_think_about_it|in_doubt|in_rome)
    once_(?:again|more|and_for_all)
""")
_EMPTY_NUMBERS = any_of(r"""
    (?:100%|100_percent|110%)(?=_(?:sure|certain|right|agree|correct|worth|the\b)) 24/7 day_(?:one|1)
    (?:nine|9)_times_out_of_(?:ten|10) (?:two|2)_cents think(?:ing)?_twice
    a_(?:hundred|thousand|million)_times (?<=[a-z]_)101(?=[.:,!]) million-dollar_question
    \d{1,2}(?:-second|,000-foot)_(?:version|view)
""")
_KOREAN_FIGURES = any_of(r"""
    (?:말하|말씀드리|요약하|정리하|따지|왜냐하|어쩌|이를테|예를_들)자?면
    (?:생각해_?보|알고_보|웬만하|저라|나라|제가_보기에)자?면
    뿐만?_아니라 수밖에_없\w* 틀림없\w* 다름없\w* 어쩔_수_없\w* (?:의심|두말)[의할]_여지[가도]?_?없\w*
    (?:두말|말|고민|볼|생각)할?_(?:것|필요|나위)[도가]?_없\w* 잊지_마\w* 걱정_?(?:하지_)?마\w*
    싶지_않[다으]면 십중팔구 백_?번 100%_(?=확실|동의|장담) ^아[니뇨][요오]?[,.]
""")
FIGURES_OF_SPEECH = re.compile(
    rf"\b(?=\w)(?:{_EMPTY_NEGATIONS}|if {_AFTER_AN_EMPTY_IF}|{_EMPTY_CONDITIONS}|{_EMPTY_NUMBERS})(?!\w)"
    rf"|^no[,.!:—](?: |$)|(?=[가-힣1])(?-i:{_KOREAN_FIGURES})",
    re.IGNORECASE,
)
OPENS_AN_IMAGE = re.compile(r"\b(?:like (?:an?|the|\w+ing)|think of|imagine|as if)\b|마치 ", re.IGNORECASE)
SMALL_HOURS = re.compile(r"[2-4] ?a\.?m", re.IGNORECASE)

RHETORIC = content_words("""
    frankly honestly honest obviously clearly absolutely definitely certainly seriously simply basically
    actually literally totally completely truly indeed sure course trust believe promise look listen think
    know see say said tell let get got go going make take put give come great good excellent nice fine fair
    right wrong true real question answer point thing things stuff way reason why short long story bottom
    line end day summary verdict recommendation conclusion overall hope help helps happy glad luck thanks
    thank ask asking feel free anything else more further detail details explain break down dive walk
    through deal catch kicker truth secret news simple easy plain period full stop hands rocket science
    magic silver bullet no not never ever all well yes okay now one later regret worth call big huge love
    beautiful amazing awesome game changer agree concede conceded defend stand stands position objection
    critic valid catch mistake correct follows following below above first second finally next again
    everyone everybody knows nobody people classic myself yourself out up if when like want much better best
    part brainer doubt please note important key case closed done discussion 솔직히 사실 당연히 물론 분명히
    확실히 진짜 그냥 무조건 결론 결론부터 요약 정리 말하다 말해서 말씀 말씀드리면 말씀드립니다 질문 좋은
    좋다 훌륭한 감사 도움 바랍니다 되었으면 되셨길 궁금한 점 언제든 언제든지 물어보세요 믿으세요 믿어 보세요
    주세요 저를 제 제가 저는 생각 간단 답 정답 이유 다음 같다 아래 설명 드리겠습니다 살펴보겠습니다 지적
    맞다 맞는 인정 동의 타당 입장 걱정 고민 필요 없다 장담 후회 화이팅 파이팅 행운 빕니다 응원 핵심 중요
    이게 그게 이건 그건 끝 전부 명확 자 네 추가 더 있으면 가지 두 세
""")
