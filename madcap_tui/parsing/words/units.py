"""Units of measure and the words for numbers."""

from typing import NamedTuple


class Scale(NamedTuple):
    dimension: str
    factor: float


def _table(listing: str) -> dict[str, float]:
    pairs = (entry.split("=") for entry in listing.split())
    return {word: float(value) for words, value in pairs for word in words.split(",")}


_DAY = 86_400
# A unit has two scales where usage has two: a year is 365 days, and also twelve months of 30.
_SCALES: dict[str, tuple[tuple[str, float], ...]] = {
    "%|percent|per cent|pct|퍼센트|프로": (("percent", 1),),
    "%p|pp|percentage point|percentage-point|%포인트|퍼센트포인트|퍼센트 포인트": (("points", 1),),
    "basis point|bp": (("points", 0.01), ("percent", 0.01)),
    "x|×|times|fold|배": (("times", 1),),
    "ns|nanosecond|나노초": (("time", 1e-9),),
    "μs|microsecond|마이크로초": (("time", 1e-6),),
    "ms|msec|millisecond|밀리초": (("time", 1e-3),),
    "s|sec|second|초": (("time", 1),),
    "min|minute|분": (("time", 60),),
    "h|hr|hour|시간": (("time", 3600),),
    "day|business day|working day|일": (("time", _DAY),),
    "week|wk|주|주일": (("time", 7 * _DAY), ("months", 0.25)),
    "month|mo|개월|달": (("time", 30 * _DAY), ("months", 1)),
    "quarter|분기": (("time", 90 * _DAY), ("months", 3)),
    "year|yr|년": (("time", 365 * _DAY), ("months", 12)),
    "decade": (("months", 120),),
    "century|centuries": (("months", 1200),),
    "byte|바이트": (("bytes", 1), ("binary", 1)),
    "kb|kib|kilobyte|킬로바이트": (("bytes", 1e3), ("binary", 2**10)),
    "mb|mib|meg|megabyte|메가|메가바이트": (("bytes", 1e6), ("binary", 2**20)),
    "gb|gib|gig|gigabyte|기가|기가바이트": (("bytes", 1e9), ("binary", 2**30)),
    "tb|tib|terabyte|테라|테라바이트": (("bytes", 1e12), ("binary", 2**40)),
    "pb|petabyte|페타바이트": (("bytes", 1e15), ("binary", 2**50)),
    "bit|비트": (("bits", 1),),
    "kbps": (("bandwidth", 1e3),),
    "mbps|megabit": (("bandwidth", 1e6),),
    "gbps|gigabit": (("bandwidth", 1e9),),
    "mhz|megahertz": (("frequency", 1e6),),
    "ghz|gigahertz": (("frequency", 1e9),),
    "$|usd|dollar|us dollar|buck|달러": (("dollars", 1),),
    "cent|센트": (("dollars", 0.01),),
    "€|eur|euro|유로": (("euros", 1),),
    "£|gbp|파운드": (("pounds", 1),),
    "pound|lb": (("pounds", 1), ("grams", 453.6)),
    "₩|krw|won|원": (("won", 1),),
    "¥|yen|엔": (("yen", 1),),
    "mcg|μg|microgram|마이크로그램": (("grams", 1e-6),),
    "mg|milligram|밀리그램": (("grams", 1e-3),),
    "g|gram|그램": (("grams", 1),),
    "kg|kilo|kilogram|킬로그램": (("grams", 1e3),),
    "ton|tonne|톤": (("grams", 1e6),),
    "mm|millimeter|millimetre|밀리미터": (("metres", 1e-3),),
    "cm|centimeter|centimetre|센티미터": (("metres", 0.01),),
    "m": (("metres", 1), ("time", 60), ("", 1e6)),
    "meter|metre|미터": (("metres", 1),),
    "km|kilometer|kilometre|킬로미터": (("metres", 1e3),),
    "mile|mph|마일": (("miles", 1),),
    "ft|foot|feet|피트": (("inches", 12),),
    "inch|inches|인치": (("inches", 1),),
    "ml|milliliter|millilitre|밀리리터": (("litres", 1e-3),),
    "l|liter|litre|리터": (("litres", 1),),
    "watt|와트": (("watts", 1),),
    "kw|kilowatt|킬로와트": (("watts", 1e3),),
    "°c|celsius|degrees celsius": (("celsius", 1),),
    "°f|fahrenheit|degrees fahrenheit": (("fahrenheit", 1),),
}
UNITS = {
    spelling: tuple(Scale(*scale) for scale in scales)
    for spellings, scales in _SCALES.items()
    for spelling in spellings.split("|")
}

MULTIPLIERS = _table("""
    dozen=12 hundred,백,百=100 k,thousand,grand,천,千=1e3 만,万,萬=1e4 million,mn,m=1e6 억,億,亿=1e8
    billion,bn,b=1e9 trillion,조=1e12 십=10
""")
ENGLISH_NUMBERS = _table("""
    zero=0 one=1 two=2 three=3 four=4 five=5 six=6 seven=7 eight=8 nine=9 ten=10 eleven=11 twelve=12
    thirteen=13 fourteen=14 fifteen=15 sixteen=16 seventeen=17 eighteen=18 nineteen=19 twenty=20 thirty=30
    forty=40 fifty=50 sixty=60 seventy=70 eighty=80 ninety=90
""")
KOREAN_NUMBERS = _table("""
    한,하나=1 두,둘=2 세,셋,석=3 네,넷,넉=4 다섯=5 여섯=6 일곱=7 여덟=8 아홉=9 열=10 스무,스물=20 서른=30
    마흔=40 쉰=50
""")
SINO_KOREAN_DIGITS = _table("일=1 이=2 삼=3 사=4 오=5 육=6 칠=7 팔=8 구=9")
KOREAN_COUNTERS = "개월|시간|번째|사람|군데|[개명대배번달주곳건살권장잔줄회차종알끼]"

# Numbers that are said without a numeral, each beside the way to say it with one.
_IN_FIGURES = {
    "half an hour|half-hour|반 시간": "30 min",
    "an hour and a half|한 시간 반": "90 min",
    "a year and a half|1년 반": "18 months",
    "half a year|반년|반 년": "6 months",
    "half a day|반나절": "12 h",
    "half a second": "0.5 s",
    "half a million": "500000",
    "a quarter million|a quarter of a million": "250000",
    "half of|in half|by half|절반": "50%",
    "twice as": "2x",
    "half a dozen": "6",
    "two thirds|two-thirds": "2/3",
    "three quarters|three-quarters": "75%",
    "one third|one-third|a third of|by a third": "1/3",
    "one quarter|one-quarter|a quarter of|by a quarter": "25%",
    "one fifth|one-fifth|a fifth of": "20%",
    "one tenth|one-tenth|a tenth": "10%",
    "three nines": "99.9%",
    "four nines": "99.99%",
    "five nines": "99.999%",
    "fortnight|biweekly": "2 weeks",
    "이틀": "2 days",
    "사흘": "3 days",
    "나흘": "4 days",
    "닷새": "5 days",
    "열흘": "10 days",
    "보름": "15 days",
    "일주일": "1 week",
}
# These are as often figures of speech, so they may stand for a number but are never missed.
_LOOSELY_IN_FIGURES = {
    "half|halve|halves|halved|halving|반으로|반값|반토막": "50%",
    "twice|double|doubles|doubled|doubling|갑절": "2x",
    "triple|triples|tripled|tripling|thrice": "3x",
    "quadruple|quadruples|quadrupled": "4x",
    "order of magnitude": "10x",
    "single|once|first|solo|alone|sole|단일|혼자|첫": "1",
    "both|couple|pair|dual|양쪽|이중": "2",
    "third": "3",
    "fourth": "4",
    "fifth": "5",
    "free|no|none|nothing|무료": "0",
    "a second|per second": "1 s",
    "a minute|every minute|per minute": "1 min",
    "an hour|hourly|every hour|per hour|매시간": "1 h",
    "a day|daily|nightly|every day|per day|하루|매일": "1 day",
    "a week|weekly|every week|per week|매주": "1 week",
    "a month|monthly|every month|per month|매달|매월": "1 month",
    "a quarter|quarterly|every quarter|분기": "1 quarter",
    "a year|yearly|annual|annually|every year|per year|매년|일 년|연간": "1 year",
    "a decade": "1 decade",
    "a century": "1 century",
    "a gigabyte|a gig": "1 gb",
    "a terabyte": "1 tb",
    "a dollar": "1 usd",
    "noon|정오|midnight|자정": "12",
}
PHRASES = {
    phrase: (figures, table is _IN_FIGURES)
    for table in (_IN_FIGURES, _LOOSELY_IN_FIGURES)
    for phrases, figures in table.items()
    for phrase in phrases.split("|")
}
"""Each phrase in figures, and whether it is surely meant as a number."""

MONTHS = _table("""
    January,Jan=1 February,Feb=2 March,Mar=3 April,Apr=4 May=5 June,Jun=6 July,Jul=7 August,Aug=8
    September,Sept,Sep=9 October,Oct=10 November,Nov=11 December,Dec=12
""")
