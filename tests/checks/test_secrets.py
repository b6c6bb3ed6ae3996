import re
import string

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from madcap_tui.checks.secrets import assignments, commands, manifests, masked, masked_file, values
from madcap_tui.checks.secrets.key_files import is_key_file
from madcap_tui.checks.secrets.values import MASK

# Built from pieces, so that secret scanners do not trip over this file.
RANDOM = "q7Zr" + "4Kd9XbT2" + "mW8pLc5V" + "n3HsY6fJ" + "a1GuE0xR"
PASSWORD = "hunter" + "2024"
BEGIN, END = (f"-----{edge} RSA PRIVATE" + " KEY-----" for edge in ("BEGIN", "END"))
KEY_LINES = ["MIIE" + RANDOM + RANDOM[:24], RANDOM[::-1] + "+/" + RANDOM[:26], "Qk9x" + "Zw=="]

TOKENS = [
    *(head + RANDOM for head in ("sk-", "sk-ant-api03-", "sk-proj-", "sk_live_", "ghp_", "github_pat_")),
    *(head + RANDOM for head in ("glpat-", "xoxb-", "AIza", "hf_", "gsk_", "xai-", "npm_")),
    "AKIA" + RANDOM[:16].upper(),
    *(head + RANDOM for head in ("glsa_", "glc_", "sntrys_", "sntryu_", "ABSK", "bedrock-api-key-")),
    *(head + RANDOM for head in ("dp.pt.", "hvs.", "lin_api_", "pscale_pw_", "ATATT3", "tskey-auth-")),
    *(head + RANDOM.encode().hex()[:32] for head in ("dapi", "shpat_", "dop_v1_", "SK")),
    *(head + RANDOM * 2 for head in ("csk-", "pcsk_", "tvly-", "tgp_v1_")),
    *("re_Jk3mPq8v_Xn5TqLw2RbYc7HdKs9VfZa4M", "npg_Xn5TqLw2RbYc", "fw_3ZnTqLw2RbYc7HdKs9VfZa4M"),
    "4b1d" + RANDOM + "Zw",
    "squ_" + RANDOM.encode().hex()[:40],
    ".".join(["eyJ" + RANDOM, "eyJ" + RANDOM, RANDOM]),
]

PASSWORD_PLACES = [
    'password = "§"',
    "db_password: str = '§'",
    'const dbPassword: string = "§";',
    'password := "§"',
    'config["password"] = "§"',
    "'password' => '§',",
    'connect(user="app", password="§")',
    'password = SecretStr("§")',
    'os.getenv("DB_PASSWORD", "§")',
    'user.setPassword("§");',
    'if password == "§":',
    '{"user": "app", "password": "§", "port": 5432}',
    r'body="{\"password\":\"§\"}"',
    "  password: § # rotated monthly",
    "password: |\n  §\n",
    "- name: DB_PASSWORD\n  value: §",
    "password = §",
    "password:\xa0§",
    "port 6379\nrequirepass §",
    "spring.datasource.password=§",
    "<password>§</password>",
    '<add key="DbPassword" value="§"/>',
    "export PGPASSWORD=§ && psql",
    "+DB_PASS=§\r\n",
    "ENV DB_PASSWORD §",
    "deploy --password § --force",
    "deploy --client-secret=§ --force",
    "mysql -u root -p§ shop",
    "curl -u admin:§ https://example.com",
    "12:00:01 login user=bob password=§ ok",
    "postgres://app:§@db.example.com:5432/shop",
    "redis://:§@cache:6379",
    "app:§@tcp(db:3306)/shop",
    "Server=db;User Id=sa;Password=§;Encrypt=true",
    "https://example.com/login?user=a&password=§&next=1",
    "CREATE USER app IDENTIFIED BY '§';",
    "ALTER ROLE app PASSWORD '§';",
    "My password is §. Is it strong?",
    '{"name": "DB_PASSWORD", "value": "§"}',
    '+  "name": "DB_PASSWORD",\n+  "value": "§"',
    'variable "db_password" {\n  type    = string\n  default = "§"\n}',
    'SECRET_KEY = (\n    "§"\n)',
    'const password = process.env.DB_PASSWORD || "§";',
    'os.getenv("DB_PASSWORD") or "§"',
    'requests.get(url, auth=("admin", "§"))',
    'HTTPBasicAuth("admin", "§")',
    'request.get(url).auth("admin", "§")',
    "items:\n- apiVersion: v1\n  data:\n    db: §\n  kind: Secret\n  metadata:\n    name: shop\nkind: List",
    "+- data:\n+    db: §\n+  kind: Secret\n+  type: Opaque",
    '      {"apiVersion":"v1","data":{"db":"§"},"kind":"Secret","metadata":{"name":"shop"}}',
    r'"last": "{\"data\":{\"db\":\"§\"},\"immutable\":true,\"kind\":\"Secret\"}"',
    '{\n "kind": "Secret",\n "metadata": {"name": "shop"},\n "stringData": {\n  "db": "§"\n }\n}',
    '[{"data": {"db": "§"}, "kind": "Secret"}, {"data": {"colour": "green"}, "kind": "ConfigMap"}]',
    "requirepass §",
    "+requirepass §",
    'psk="§"',
    "jdbc:oracle:thin:scott/§@db:1521/shop",
    "machine example.com login me password §",
    "비밀번호: §",
    "비밀번호는 §입니다.",
    "kind: Secret\ndata:\n  db: §\n  url: {{ .Values.url }}\n---\nkind: ConfigMap\ndata:\n  a: b",
    "+stringData:\n+  app.ini: |\n+    §\n+kind: Secret\n",
    "İ 한글 😀 password=§",
    "\x1b[32m+\x1b[m\x1b[32mpassword: \x1b[1m§\x1b[m",
]

TOKEN_PLACES = [
    "Authorization: Bearer §",
    "curl -H 'Authorization: Basic §' x",
    '{"Authorization": "§"}',
    "X-Api-Key: §",
    "Cookie: theme=dark; session=§; lang=en",
    "    client-key-data: §",
    "https://§@example.com/repo.git",
    "https://api.telegram.org/bot123456789:§/getMe",
    'token = "§"',
    "apiKey: '§',",
    "aws_secret_access_key = §",
    "MAPS_KEY=§",
    "deploy --token §",
    "AccountName=shop;AccountKey=§;EndpointSuffix=net",
    "https://example.com/?access_token=§&page=2",
    "https://example.com/blob?sv=1&sig=§",
]

ORDINARY = [
    "return fw_sha256VerifyImage(re_compile1_utf8ToBase64String, fw_sha256VerifyImageHeader);",
    'password = request.form["password"]',
    "password = self.password",
    "password = new_password",
    "    password = value",
    "login(password=password1, user=user)",
    "password = getpass()",
    "password: SecretStr",
    "password: str | None = None",
    "password: hashedPassword,",
    "    password: the password of the user",
    "if password != password2:",
    "ERROR_WRONG_PASSWORD = 1323",
    "token: OAuth2Token",
    "private_key = Ed25519PrivateKey.generate()",
    '"Resource": "arn:aws:secretsmanager:*:*:secret:shop-db-1a2b3c"',
    "if (newpassword !== confirmedpassword) {",
    "#define CKO_SECRET_KEY 0x00000004UL",
    "FunctionPass *createFloat2IntPass();",
    'fields = ("password", "email")',
    'PASSWORD_FIELD = "password"',
    '"password": "Enter your password"',
    '"password": "비밀번호"',
    'password = ""',
    'password = f"{prefix}-suffix"',
    "password: ${{ secrets.DB_PASSWORD }}",
    "DB_PASSWORD=${DB_PASSWORD}",
    "DB_PASSWORD=$(cat /run/db)",
    "PWD=/srv/app",
    'api_key = "<your key>"',
    'api_key = "your-api-key-here"',
    'API_KEY = os.environ["OPENAI_API_KEY"]',
    'API_KEY = "OPENAI_API_KEY"',
    'api_key_env = "WORK_KEY"',
    "api_key = default_api_key_for_tests",
    "token: str",
    'token = "identifier"',
    "token = b64encode(pair).decode()",
    "max_tokens = 4096",
    "password_min_length = 12",
    'cache_key = "9f86d081884c7d659a2feaa0c55ad015a3bf4f1b"',
    'key: "123e4567-e89b-12d3-a456-426614174000"',
    "commit 9f86d081884c7d659a2feaa0c55ad015a3bf4f1b",
    'headers = {"Authorization": f"Bearer {token}"}',
    "Authorization: Bearer $TOKEN",
    "postgres://app:${PASSWORD}@db/shop",
    "http://localhost:4873/@scope/package",
    "git@github.com:org/repo.git",
    ".sk-toggleable__label-arrow, task-runner-for-the-nightly-build-2024",
    f'START = "{BEGIN}"\nEND = "{END}"\nreturn START in text',
    "Is a password manager safe?",
    "The password is base64-encoded, and the secret is simple: use --password to set it.",
    "password: required",
    'SESSION_AUTH = "AWS::S3::DisableS3ExpressSessionAuth"',
    'print("Enter password:", end="")',
    'log("password=" + hidden + "!")',
    'spec["api_key"] = Py27Dict()',
    "def sign(private_key: ed25519.Ed25519PrivateKey, data):",
    "ENV_VAR_AUTH_TOKEN = 'CONTAINER_AUTHORIZATION_TOKEN'",
    'To parse dates, pass `dtype="datetime64[ns]"`',
    f"It opens with '{BEGIN}' and\nends with '{END}'.",
    "비밀번호는 bcrypt로 해시한다.",
    "비밀번호는 SHA-256으로 해시한다.",
    "비밀번호는 argon2id로 해시한다.",
    "비밀번호는 bcrypt(12)로, 또는 비밀번호는 HMAC-SHA256으로 해시한다.",
    "비밀번호는 12~128자, 비밀번호는 UTF-16으로 받는다.",
    'requireAuth("admin", "editor")',
    'oauth("github", "read:user")',
    "abfss://raw-landing-zone-for-customer-data-2024@lake.example.com/orders",
    "spec:\n  refs:\n  - kind: Secret\n    name: tls\n  data:\n    key: db/url",
]


@pytest.mark.parametrize("token", TOKENS)
@pytest.mark.parametrize("place", ["§", 'call("§")', "-§", "키는 §입니다", r"line\n§"])
def test_a_provider_token_is_masked_wherever_it_stands(token, place):
    assert masked(place.replace("§", token)) == (place.replace("§", MASK), 1)


@pytest.mark.parametrize(
    ("place", "secret"),
    [*((place, PASSWORD) for place in PASSWORD_PLACES), *((place, RANDOM) for place in TOKEN_PLACES)],
)
def test_only_the_value_is_masked(place, secret):
    assert masked(place.replace("§", secret)) == (place.replace("§", MASK), 1)


@pytest.mark.parametrize(
    ("place", "secret"),
    [
        ("POSTGRES_PASSWORD: §", "postgres"),
        ("password = §", "swordfish"),
        ("JWT_SECRET=§", "my_super_secret"),
        ('passphrase = "§"', "correct horse battery staple"),
        ('api_key = "§"', "not-so-very-random"),
        ("DB_PASSWORD=§", "Xk9(a!b&c"),
        ("password: §", "P@ssw0rd!"),
        ("amqp://app:§@broker/", "p@ss/w0rd"),
        ("TOKEN=§ run", RANDOM * 40),
    ],
)
def test_passwords_of_plain_words_or_odd_signs(place, secret):
    assert masked(place.replace("§", secret)) == (place.replace("§", MASK), 1)


@pytest.mark.parametrize("text", ORDINARY)
def test_ordinary_code_and_prose_are_left_alone(text):
    assert masked(text) == (text, 0)


def test_an_older_sonar_token_is_known_by_its_place():
    assert masked(f"mvn -Dsonar.login={RANDOM.encode().hex()[:40]}") == (f"mvn -Dsonar.login={MASK}", 1)


def test_known_values_are_masked_but_stand_ins_are_not():
    assert masked("ollama said wombat-soup", ["ollama", "", "wombat-soup\n"]) == (f"ollama said {MASK}", 1)


def test_a_secret_found_in_several_ways_counts_once():
    assert masked(f'api_key = "{TOKENS[0]}"', [TOKENS[0]]) == (f'api_key = "{MASK}"', 1)


@pytest.mark.parametrize("joint", ["\n", "\r\n", "\n+", "\n-", "\n    ", r"\n", '\\n"\n  "'])
def test_a_private_key_keeps_its_lines(joint):
    text, expected = (
        joint.join(["x = 1", BEGIN, *body, END, "y = 2"]) for body in (KEY_LINES, [MASK] * len(KEY_LINES))
    )
    assert masked(text) == (expected, 1)


def test_half_a_private_key_is_masked_and_the_code_beside_it_is_not():
    assert masked(f"{BEGIN}\n{KEY_LINES[0]}\nx = 1") == (f"{BEGIN}\n{MASK}\nx = 1", 1)
    assert masked(f"x = 1\n {KEY_LINES[1]}\n {KEY_LINES[2]}\n {END}")[0] == f"x = 1\n {MASK}\n {MASK}\n {END}"


def test_every_value_in_the_hunks_of_a_key_file_is_masked():
    diff = (
        "diff --git a/.env b/.env\n--- a/.env\n+++ b/.env\n@@ -4,3 +4,3 @@ FIRST=§\n"
        " # mail\n-SMTP=§\n+export SMTP=§\n+# OLD=§\n EMPTY=\n"
        "--- a/.pgpass\n+++ /dev/null\n@@ -1 +0,0 @@\n-db:§\n"
        "diff --git a/.env.example b/.env.example\n--- a/.env.example\n+++ b/.env.example\n@@ -1 +1 @@\n"
        "+SMTP=localhost\n"
    )
    assert masked(diff.replace("§", "wombat")) == (diff.replace("§", MASK), 5)


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        ("Rotate\n--- a/a.py\n+++ b/a.py\n@@ -1,3 +1,3 @@\n §\n-§\n+§\n+x = 1\n", (6, 7)),
        ("--- a/a\n+++ b/a\n@@ -1 +1 @@\n+x\n--- a/b\n+++ b/b\n@@ -1 +1 @@\n+§", (8,)),
        ("Is this right?\n@@ -1 +1 @@\n+§\nAnd this?\n- §", (3,)),
        ("--- a/a.py\n+++ b/a.py\n@@ -1,2 +1,2 @@\n §\n+x = 1\n", ()),
        ("A list:\n- §\n+ §\n", ()),
    ],
)
def test_masked_lines_that_a_diff_changes_are_reported(text, lines):
    result = masked_file(text.replace("§", f'password = "{PASSWORD}"'))
    assert (result.changed_lines, result.count) == (lines, text.count("§"))


@pytest.mark.parametrize(
    "path", [".env", "a/.env.local", "prod.env", "id_ed25519", "tls.KEY", ".aws/credentials", ".kube/config"]
)
def test_key_files(path):
    assert is_key_file(path)


@pytest.mark.parametrize(
    "path", [".env.example", "id_rsa.pub", "secrets.py", "env.py", ".env/a.py", "config"]
)
def test_files_that_only_resemble_key_files(path):
    assert not is_key_file(path)


seeded = settings(derandomize=True, max_examples=300, deadline=None, database=None)
ordinary_lines = st.lists(st.sampled_from(ORDINARY), max_size=4)
fragments = st.sampled_from([*PASSWORD_PLACES, *TOKENS, *KEY_LINES, BEGIN, END, "\n", "\r", '"', "token="])


@seeded
@given(
    ordinary_lines,
    st.sampled_from([*PASSWORD_PLACES, *TOKEN_PLACES]),
    st.text(string.ascii_letters + string.digits, min_size=28, max_size=60),
    ordinary_lines,
)
def test_a_planted_secret_goes_and_nothing_else_changes(before, place, tail, after):
    text = "\n".join([*before, place, *after])
    expected = text.replace("§", MASK)
    assert masked(text.replace("§", RANDOM[:6] + tail)) == (expected, 1)
    assert masked(expected) == (expected, 0)


@seeded
@given(st.lists(fragments | st.text(max_size=6)).map("".join), st.lists(st.text(), max_size=2))
def test_lines_never_shift(text, known):
    result, count = masked(text, known)
    assert (result.count("\n"), result.count("\r")) == (text.count("\n"), text.count("\r"))
    assert count or result == text


def test_a_pattern_is_skipped_only_for_want_of_a_word_that_every_match_starts_with():
    for pattern in (*commands._LEADS, *commands._POSITIONS, *assignments._ASSIGNMENTS, *manifests._PAIRS):
        word = [(re._parser.LITERAL, ord(letter)) for letter in values._first_word(pattern)]
        assert re._parser.parse(pattern).data[: len(word)] == word, pattern
