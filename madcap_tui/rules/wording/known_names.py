"""Names that can be told without a capital letter, each with its other spellings."""

from madcap_tui.rules.wording.words import word_set

# One name between spaces; its spellings are parted by slashes and written without spaces or dots.
_NAMES = """
    postgres/postgresql/pg/psql/포스트그레스/포스트그레/포스트그레스큐엘 mysql/마이에스큐엘
    mariadb/마리아디비 sqlite mongodb/mongo/몽고디비/몽고 redis/레디스 valkey memcached/멤캐시드
    cassandra/카산드라 dynamodb/dynamo/다이나모디비 oracle/오라클 elasticsearch/엘라스틱서치
    opensearch/오픈서치 clickhouse/클릭하우스 bigquery/빅쿼리 duckdb snowflake/스노우플레이크
    redshift/레드시프트 cockroachdb firebase/파이어베이스 supabase/수파베이스 neo4j kafka/카프카
    rabbitmq/래빗엠큐 sqs sns nats pulsar celery/셀러리 airflow/에어플로우/에어플로 hadoop/하둡 flink/플링크
    kubernetes/k8s/kube/쿠버네티스 docker/도커 podman terraform/테라폼 pulumi ansible/앤서블 jenkins/젠킨스
    istio/이스티오 nginx/엔진엑스 apache/아파치 haproxy tomcat/톰캣 prometheus/프로메테우스 grafana/그라파나
    datadog/데이터독 git/깃 github/깃허브/깃헙 gitlab/깃랩 bitbucket jira/지라 figma/피그마 heroku/헤로쿠
    vercel/버셀 netlify aws/amazon/amazonwebservices/아마존 gcp/google/googlecloud/구글 azure/애저
    microsoft/마이크로소프트 cloudflare/클라우드플레어 lambda/람다 fargate ec2 ecs eks gke s3 rds
    graphql/그래프큐엘 grpc tcp udp json yaml xml csv jwt oauth saml python/py/cpython/파이썬 java/자바
    javascript/js/자바스크립트 typescript/ts/타입스크립트 kotlin/코틀린 scala/스칼라 golang/고랭 rust/러스트
    ruby/루비 php perl haskell/하스켈 elixir/엘릭서 erlang c++/cpp c#/csharp dotnet/닷넷 nodejs deno/디노
    vue/vuejs angular/앵귤러 svelte/스벨트 nextjs nuxt jquery flutter/플러터 webpack/웹팩 vite npm pnpm
    django/장고 flask/플라스크 fastapi laravel/라라벨 pytorch/파이토치 tensorflow/텐서플로/텐서플로우
    numpy/넘파이 pandas/판다스 polars pytest bcrypt argon2 md5 linux/리눅스 ubuntu/우분투 debian/데비안
    centos macos/mac/맥 ios android/안드로이드 iphone/아이폰 ipad/아이패드 macbook/맥북 chrome/크롬
    firefox/파이어폭스 safari/사파리 intel/인텔 amd nvidia/엔비디아 openai/오픈에이아이 chatgpt/챗지피티
    netflix/넷플릭스 facebook/페이스북 youtube/유튜브 tesla/테슬라 toyota/토요타/도요타 honda/혼다 sony/소니
    paypal/페이팔 shopify bitcoin/btc/비트코인 ethereum/이더리움 samsung/삼성/삼성전자 lg/엘지/lg전자
    hyundai/현대차/현대자동차 kia hynix/하이닉스 naver/네이버 kakao/카카오 coupang/쿠팡 토스 배민/배달의민족
    카카오톡/카톡 telegram/텔레그램 instagram/인스타그램/인스타 starbucks/스타벅스 kospi/코스피
    kosdaq/코스닥 nasdaq/나스닥 gdpr hipaa ccpa nasa/나사 fda fed/federalreserve/연준 한국은행 국세청
    금융감독원/금감원 금융위원회/금융위 국민연금 aspirin/아스피린 ibuprofen/이부프로펜 tylenol/타이레놀
    acetaminophen/paracetamol/아세트아미노펜 naproxen/나프록센 warfarin/와파린 metformin/메트포르민
    korea/korean/한국/대한민국 북한 japan/japanese/일본 china/chinese/중국 taiwan/대만 india/indian/인도
    usa/unitedstates/america/american/미국 uk/unitedkingdom/britain/british/영국
    eu/europeanunion/europe/european/유럽 germany/german/독일 france/french/프랑스 italy/italian/이탈리아
    spain/spanish/스페인 russia/russian/러시아 canada/canadian/캐나다 australia/australian/호주
    brazil/브라질 mexico/멕시코 vietnam/베트남 thailand/태국 singapore/싱가포르 netherlands/dutch/네덜란드
    switzerland/swiss/스위스 sweden/swedish/스웨덴 portugal/포르투갈 seoul/서울 busan/부산 incheon/인천
    daegu/대구 daejeon/대전 gwangju/광주 ulsan/울산 jeju/제주/제주도 수원 판교 강릉 경주 전주 강남
    tokyo/도쿄/동경 osaka/오사카 kyoto/교토 beijing/베이징 shanghai/상하이 london/런던 paris/파리
    berlin/베를린 frankfurt/프랑크푸르트 newyork/nyc/뉴욕 virginia/버지니아 oregon/오리건
    california/캘리포니아 sydney/시드니 세종/세종대왕 태종 정조 영조 이순신 고구려 백제 신라 조선
    einstein/아인슈타인 newton/뉴턴 darwin/다윈 monday/월요일 tuesday/화요일 wednesday/수요일
    thursday/목요일 friday/금요일 saturday/토요일 sunday/일요일
"""
# Ordinary words as well, so they are names only with their capital.
_CAPITALISED_NAMES = """
    react/reactjs/리액트 spring/스프링 swift/스위프트 spark/스파크 rails/레일즈 windows/윈도우/윈도
    apple/애플 slack/슬랙 stripe/스트라이프 excel/엑셀 notion/노션 galaxy/갤럭시 aurora/오로라 helm/헬름
    unity/유니티
"""


def _by_spelling(listing: str) -> dict[str, str]:
    return {spelling: name.split("/")[0] for name in listing.split() for spelling in name.split("/")}


KNOWN_NAMES = _by_spelling(_NAMES)
CAPITALISED_NAMES = _by_spelling(_CAPITALISED_NAMES)
SPELLINGS = KNOWN_NAMES | CAPITALISED_NAMES | {"go": "golang", "node": "nodejs", "us": "usa"}

# Abbreviations of ordinary words, which a restatement may spell out or leave out.
GENERIC_ABBREVIATIONS = word_set("""
    api cpu gpu ram db dbms rdbms ui ux os io id url uri vm ci cd cli sdk ide orm sql nosql http ssd hdd cdn
    dns ip ai ml llm qa pr mvp poc saas sla slo ttl crud oltp olap etl ha dr lb pc tv it hr ceo cto roi tco
    faq dba sre devops rps qps tps iops oom gc spof mfa 2fa rest acid pii auth b2b b2c
""")
NEVER_NAMES = word_set("""
    i ok okay tl tldr imo imho fyi btw asap yagni kiss dry ps nb am pm vs eg ie etc aka god mr mrs ms dr
    not no never always only all any every very really way much huge big do don must yes stop now ever lot
    note warning important answerer critic judge exhibit objection
""")

# Likely openings of a sentence, where a capital says nothing.
COMMON_OPENERS = word_set("""
    data memory traffic storage cost price speed time work load code growth risk cash debt rent tax water
    coffee sleep exercise food salt sugar heat interest income demand supply support access search cache
    disk network software hardware throughput bandwidth downtime uptime delay lag failure recovery backup
    input output order staff people money research use usage setup rollout rollback failover overhead spend
    profit revenue health one each every some most many more less few both either all any none nothing
    everything everyone nobody today tomorrow now yes no if when while once after before because since
    however still even only another
""")
