"""Words and phrases that say nothing, and that a restatement is meant to drop."""

import re

from madcap_tui.rules.words import content_words

# Phrases that hold a number, a negation or a condition, and mean none.
FIGURES_OF_SPEECH = re.compile(
    r"""
    \b(?:
        no[- ]brainer | (?:no|without\ (?:a\ |any\ )?)\ ?(?:doubt|question)(?:\ about\ it)?
        | make\ no\ mistake
      | no\ (?:matter|wonder|contest|kidding|joke|offen[cs]e|worries|sweat|ifs) | not\ to\ mention
      | (?:crazy|mad|silly|foolish|a\ fool)\ not\ to | (?:i'm|i\ am)\ not\ (?:an?|your)\ \w+(?:\ advis[eo]r)?
      | can't\ hurt | (?:never|doesn't|won't)\ hurts?(?=\ to) | in\ no\ time | end\ of\ the\ world
      | not\ (?:only|just|merely) | (?<=n't\ )(?:just|only) | or\ not | why\ not | if\ not(?=,)
      | last\ but\ not\ least
      | (?:can't|cannot)\ (?:go\ wrong|stress|emphasi[sz]e|overstate|beat|recommend\ \w+\ enough)
      | (?:don't|do\ not|never)\ (?:get\ me\ wrong|worry|forget|hesitate|overthink|panic
          |even\ think\ about(?=\ it))
      | (?:not\ gonna|won't|not\ going\ to)\ lie | nothing\ (?:but|beats|short\ of)
      | (?:couldn't|could\ not)\ agree\ more
      | if\ (?:you\ ask\ me|i\ were\ (?:you|in\ your\ \w+)|it\ were\ me|i'm\ (?:being\ )?honest|i\ am\ honest
          |anything|ever|at\ all
            |we're\ (?:being\ )?honest|i\ had\ to\ \w+|i\ may
            |you(?:'ll)?\ (?:like|will|want|wish|prefer|must)(?=[,.])
            |you\ think\ about\ it|that\ helps|that\ makes\ sense|you're\ (?:curious|wondering)|nothing\ else
            |memory\ serves
            |you\ (?:want|need)\ my\ \w+(?:\ opinion|\ take)?|you\ (?:take|remember)\ (?:only\ )?one\ thing)
      | when\ (?:it\ comes\ (?:down\ )?to|all\ is\ said|push\ comes|you\ think\ about\ it|in\ doubt)
      | once\ (?:again|more|and\ for\ all)
      | (?:100%|100\ percent|110%)(?=\ (?:sure|certain|right|agree|correct|worth|the\b))
      | (?:nine|9)\ times\ out\ of\ (?:ten|10) | 24/7 | day\ (?:one|1) | (?:two|2)\ cents
      | (?:think|thinking)\ twice
      | a\ (?:hundred|thousand|million)\ times | (?<=[a-z]\ )101(?=[.:,!]) | million-dollar\ question
      | \d{1,2}(?:-second|,000-foot)\ (?:version|view)
    )(?!\w)
    | ^no[,.!:—](?:\ |$) | ^아[니뇨][요오]?[,.]
    | (?:말하|말씀드리|요약하|정리하|따지|왜냐하|어쩌|이를테|예를\ 들|생각해\ ?보|알고\ 보|웬만하|저라|나라
        |제가\ 보기에)자?면
    | 뿐만?\ 아니라 | 수밖에\ 없\w* | 틀림없\w* | 다름없\w* | 어쩔\ 수\ 없\w*
    | (?:두말|말|고민|볼|생각)할?\ (?:것|필요|나위)[도가]?\ 없\w* | (?:의심|두말)[의할]\ 여지[가도]?\ ?없\w*
    | 잊지\ 마\w* | 걱정\ ?(?:하지\ )?마\w* | 십중팔구 | 백\ ?번 | 100%\ (?=확실|동의|장담)
    """,
    re.IGNORECASE | re.VERBOSE,
)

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
    everyone everybody knows nobody people classic myself yourself out up if when like want much best part
    brainer doubt please note important key case closed done discussion 솔직히 사실 당연히 물론 분명히
    확실히 진짜 그냥 무조건 결론 결론부터 요약 정리 말하다 말해서 말씀 말씀드리면 말씀드립니다 질문 좋은
    좋다 훌륭한 감사 도움 바랍니다 되었으면 되셨길 궁금한 점 언제든 언제든지 물어보세요 믿으세요 믿어 보세요
    주세요 저를 제 제가 저는 생각 간단 답 정답 이유 다음 같다 아래 설명 드리겠습니다 살펴보겠습니다 지적
    맞다 맞는 인정 동의 타당 입장 걱정 고민 필요 없다 장담 후회 화이팅 파이팅 행운 빕니다 응원 핵심 중요
    이게 그게 이건 그건 끝 전부 명확 자 네 추가 더 있으면 가지 두 세
""")
