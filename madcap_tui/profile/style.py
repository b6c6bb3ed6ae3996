"""Tells a note on how a model writes from a note on how it reasons.

Words such as "long" and "format" belong to both kinds, so one alone decides nothing.
"""

import re

from madcap_tui.parsing.words.stems import any_of, normalised

# Neither list means style alone, but together they do: "long answers", "too many lists".
_PART_OF_A_REPLY = any_of(r"""
    answers? repl(?:y|ies) responses?(?!_times?) explanations? sentences? prose writ(?:es|ing) wording
    phrasing intro(?:duction)?s? summar(?:y|ies) voice manner register vocabulary words? expressions
    language openings? text readers? style layout (?<!file_)(?<!date_)format\w* length lists tables headers
    sections bold emphasis symbols attitude says offer(?:s|ing)?_\w+_help caveats analog(?:y|ies) lines
""")
_KOREAN_PART_OF_A_REPLY = any_of(r"""
    답변 응답(?!_?(?:시간|속도|지연)) 대답 \b답[이을은] 설명 문장 \b[글말][이을은] 말한 표현 단어 용어 어휘
    문구 도입부 요약 강조 목록 기호 \b표[를로가] 형식 길이 비유 사과 태도 마무리 괄호
""")
_QUALITY = any_of(r"""
    long(?![-_](?:term|run|tail|lived|standing)) longer short(?![-_]term) shorter lengthy brief
    (?:in)?formal casual dense dry stiff blunt cold harsh (?:un)?friendly bloated padded (?:un)?structured?
    disorgani[sz]ed academic dramatic convoluted fancy plain big technical familiar warm aggressive
    emotional defensive blocks? one-(?:line|word) opens begins starts ends? closes closing nests nested
    repeats buries puts_everything too overly over-?uses excessive\w* needless\w* unnecessar\w+ could_be
    inconsistent\w* numbered decorative all_the_time constantly fragments dismissive superior cluttered
    messy heavy heavily every
""")
_KOREAN_QUALITY = any_of(r"""
    \b긴_ 길[다고어게며] 짧 늘어 산만 반복 되풀이 끝에 나열 돌려 너무 지나치 과도 과하 불필요 남[발용] 매번
    항상 많이 자주 구성 듯이 어렵 어려운 일관
""")
_PRESENTATION = any_of(r"""
    tone emojis? emoticons? verbos\w+ word(?:y|iness) terse\w* long-?winded rambl\w+ waffl\w+ concise\w*
    brevity chatty condescend\w+ patroni[sz]\w+ sarcas\w+ snark\w* rude\w* preach\w+ flowery pompous smug
    robotic slang jargon buzzwords? colloquial\w* clich[eé]s? exclamations? punctuation em[-_]?dash\w*
    semicolons markdown bullet(?:s|ed)? bold(?:s|ed|ing|face) in_bold bold_(?:text|type|font) italics?
    headings? subhead\w+ all[-_]caps capital_letters capitali[sz]\w+ typos? spelling grammar filler fluff
    preambles? pleasantr\w+ greet\w+ apolog\w+ flatter\w* compliment\w* prais\w+ thank\w* jok(?:es?|ing|ey)
    puns? humou?r metaphors adjectives adverbs superlatives catchphrases? phrases? paragraphs?
    walls?_of_text word_count line_breaks white_?space passive_voice (?:numbered|nested)_lists
    rhetorical_questions sign(?:s|ing)?[-_]offs? writing_style great_question
    (?:first|second|third)[-_]person at_(?:great_|excessive_)?length code_(?:blocks?|fences?)
    (?:hard|difficult|tiring|tedious)_to_(?:read|skim|scan|follow) lectur\w+ gush\w+ effusive arrogant
    impersonal (?:im)?polite\w* hype(?!-) salesy cheesy corny quips? profanity swear\w* acronyms parenthe\w+
    ellips[ei]s disclaimers? recaps? tl;?dr pads padding over-?explain\w* over-?format\w* small_talk
    how_(?:smart|great|insightful) pep_talks? essays? comes_(?:off|across) sounds(?!_right)
    (?:writes|talks|speaks|reads)_(?:like|in|too|as_if|with) ^formatting
    (?:marketing|corporate|casual|dramatic|emotional|academic|stiff|(?:in)?formal)_(?:language|style|speak)
    (?:repeats|restates|echoes)_(?:itself|the_(?:user's_)?(?:question|same_(?:point|word|thing|idea)))
    (?:opens|begins|starts|ends|closes)_(?:every|each|all|most|its) at_the_(?:end|start)_of_(?:each|every)
    (?:needless|unnecessary|redundant|closing|repeated)_summar\w+ addresses_the_user repetitive curt
    scold\w+ moraliz\w+ sermon\w* haughty snide snippy sassy flippant glib cheery peppy perky bubbly gloomy
    folksy pedantic grandiose bombastic melodram\w+ hyperbol\w+ obsequious fawning servile checkmarks idioms
    underlin\w+ indent\w* fonts? uppercase lowercase contractions commas dashes run-on talkative talks_down
    brusque chummy cheerful enthusiastic playful choppy ornate abrupt bland stilted upbeat monoton\w+ stuffy
""")
_KOREAN_PRESENTATION = any_of(r"""
    말투 깔보 비아냥 건방 오만 권위적 고압적 무뚝뚝 쌀쌀 아부 애교 수다 장난 말끝 말버릇 이탤릭 기울임
    들여쓰기 쉼표 어조 어투 문체 톤[이을은으] 이모지 이모티콘 장황 간결 존댓말 반말 경어 높임말 구어체
    문어체 번역투 느낌표 물결표 마크다운 글머리 불릿 볼드 굵은_?글 굵게 제목 줄_?바꿈 문단 단락 맞춤법
    띄어쓰기 오타 오탈자 가독성이 서식 코드_?블록 인사말 인사[로를] 서론 서두 맺음말 군더더기 미사여구
    수식어 감탄사 농담 유머 비꼬 빈정 무례 퉁명 공손 정중 훈계 아첨 칭찬 가르치려 설교 호칭 어미 친근 호들갑
    냉소 거만 딱딱 격식 분량 단답 속어 은어 유행어 상투 불친절 차갑 사무적 감정적 태도로_말
    읽기_?[가에]?_?(?:어렵|힘들|불편) 섞어_?[쓴쓰써] 면책 말이_많 중언부언 외래어 한자어 사과를
    (?:같은_(?:말|내용)|질문)을_.{0,8}(?:반복|되풀이)
""")
_SURE_STYLE = re.compile(rf"\b{_PRESENTATION}\b|{_KOREAN_PRESENTATION}")
_PART = re.compile(rf"\b{_PART_OF_A_REPLY}\b|{_KOREAN_PART_OF_A_REPLY}")
_TRAIT = re.compile(rf"\b{_QUALITY}\b|{_KOREAN_QUALITY}")

# A fault of reasoning is substance, whatever it is about: "Mistakes a confident tone for evidence."
_REASONING = any_of(r"""
    assum\w+ presum\w+ overlook\w* conflat\w+ confuses(?!_(?:the_)?reader) mistakes?_.{1,40}_for infers?
    reasons reasoning (?:over|under)-?estimat\w+ (?:over-?)?generali[sz]\w+ extrapolat\w+ fabricat\w+
    invents? evidence mis(?:read|interpret|calculat|judg|count|quot)\w* proof verif\w+ edge_cases?
    trade-?offs? pars(?:es?|ing) encoding risks? costs? recommends? judges trusts constraints? caves
    pushback logging logic false incorrect unsupported production premises? flaw\w* bugs?
    without_(?:checking|testing|measuring|weighing|considering|asking|\w+_data)
    (?:hash|database|lookup|routing|temp)_tables (?:security|http|cache|cors)_headers linked_lists
    plain_text wrong(?:ly)? inaccura\w+ errors? facts? claims? guess\w* conclusions? sources? cit(?:es|ing)
    data databases? quer(?:y|ies) schemas? performance security scal\w+ concurren\w+ memory latency
    architectures? algorithms? librar(?:y|ies) frameworks? tools? solutions? designs? tests? benchmarks?
    requirements? alternatives? outdated (?:over)?confiden\w+ certainty optimistic agrees? concedes? bias\w*
    programming_language different_question
""")
_THINKING = any_of("ignor forget miss neglect suggest propos treat believ conclud accept consider account")
_KOREAN_REASONING = any_of("""
    가정[하한함해] 단정 간과 혼동 착각 과[소대]_?평가 일반화 근거 증거 검증 추론 지어[내낸] 오해 판단 위험
    비용 인코딩 파싱 고려 전제 누락 놓[치친] 빠뜨 오류 논리 제약 사실[로을처] 무시 확인 출처 수치 통계
    데이터 성능 보안 설계 자료 결론을_내 확신 낙관 잘못 틀[린리] 예외 대안 요구 원인 사례 추측 편향 의존
    동의 해결책 버전
""")
_SUBSTANCE = re.compile(
    rf"\b{_REASONING}\b|{_KOREAN_REASONING}"
    # "Ignores requests for brevity" is still about brevity.
    rf"|\b{_THINKING}\w*\b(?! (?:\w+ ){{0,3}}(?:brevity|concise|tone|formatting|brief|headings|paragraph))"
)


def is_style(note: str) -> bool:
    """Whether the note is about tone or formatting, and not about reasoning."""
    text = " ".join(normalised(note).casefold().split())
    if _SUBSTANCE.search(text):
        return False
    parts, traits = len(_PART.findall(text)), len(_TRAIT.findall(text))
    # A note as short as "Is overly formal" has nothing but the reply to be about.
    about_the_reply = parts > 0 or len(text.split()) <= (5 if text.isascii() else 3)
    return _SURE_STYLE.search(text) is not None or (about_the_reply and parts + traits > 1)
