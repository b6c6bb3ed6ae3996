"""Settings, tables and commands, where a name decides; and the code that must be left alone."""

import csv
import io
import json
import random
import string
from xml.sax.saxutils import escape, quoteattr

import pytest

from madcap_tui.checks.secrets import masked
from madcap_tui.checks.secrets.key_files import is_key_file
from madcap_tui.checks.secrets.values import MASK

# Built from pieces, so that secret scanners do not trip over this file.
KEY_ID = "AKIA" + "Q7ZR4KD2" * 2
AWS_SECRET = "wq7Zr/4Kd9XbT2" + "mW8pLc+5Vn3HsY" + "6fJa1GuE0xRz"
AWKWARD = [
    "john.Smith" + "1985",
    "Xk7<mQ2" + "vLp9z",
    "base64:" + AWS_SECRET + "=",
    "Correct horse " + "battery 9",
    "abcd efgh " + "ijkl mnop",
    "myOld" + "Password",
    "Summer" + "(2024)!",
    "$uper" + "S3cret{x}",
    "ab1",
    "20240131",
    "пароль" + "Дома",
]
SETTINGS = {
    "app.env.example": "HOST=db\nDB_PASSWORD=§\nPORT=5432\n",
    "env.conf": "APP_KEY=§\r\n# SMTP_PASS_PROD=§\r\n",
    "app.yml": "db:\n  user: app\n  password: §\n  port: 5432\n",
    "next-line.yaml": "db:\n  password:\n    §\n  apiKey: &key §\n",
    "block.yaml": "db:\n  password: >-\n    §\n  port: 5432\n",
    "compose.yaml": 'environment:\n  - POSTGRES_PASSWORD=§\n  - "GITHUB_TOKEN=§"\n',
    "pod.yaml": "env:\n  - name: DB_PASSWORD\n    value: §\n",
    "default.yaml": "db:\n  password: ${DB_PASSWORD:-§}\n",
    "app.ini": "[mail]\nuser = app\npassword = §\n",
    "app.toml": '[db]\npassword = "§" # rotated\nclient_secret = """\n§\n"""\n',
    "app.properties": "db.user=app\nspring.datasource.password=§\n",
    "app.json": '{"db": {"user": "app", "password": "§"}, "api_keys": ["§"], "token": "§"}',
    "pom.xml": '<?xml version="1.0"?>\n<a><password>§</password>\n<add key="ApiKey" value="§"/></a>',
    "seed.sql": "INSERT INTO u (id, password, at) VALUES (1, '§', now()),\n  (2, '§', NULL);\n",
    "notes.md": "**Password:** §\n",
    "prompt.txt": "$ aws configure\nAWS Secret Access Key [None]: §\n",
    "users.csv": "user,password,role\nann,§,admin\n\nbob,§,viewer\n",
    "excel.csv": '\ufeff"Password";"User name"\r\n"§";"ann"\r\n',
    "users.tsv": "Service\tAPI key\tOwner\nmaps\t§\tann\n",
    "users.md": "| User | Password |\n|---|---|\n| ann | § |\n| bob | `§` |\n",
    "ssm.json": '{"Parameter":{"Name":"/prod/db/password","Type":"String","Value":"§","Version":1}}',
    "secure.json": '{"Name": "/prod/dsn", "Type": "SecureString", "Value": "§"}',
    "webapp.json": '[\n  {\n    "name": "DB_PASSWORD",\n    "slotSetting": false,\n    "value": "§"\n  }\n]',
    "stack.json": '[{"ParameterKey": "DbPassword", "ParameterValue": "§"}, {"Key": "a", "Value": "b"}]',
    "backwards.json": '[{"value":"db","name":"HOST"},{"value":"§","tags":[],"name":"API_KEY"}]',
    "backwards.yaml": "- value: db\n  name: HOST\n- value: §\n  name: DB_PASSWORD\n- value: 1\n  name: N\n",
    "between.yaml": "- key: SMTP_PASSWORD\n  sync: false\n  value: §\n- key: HOST\n  value: db\n",
    "dump.sql": "COPY public.users (id, name, password) FROM stdin;\n1\tann\t§\n2\tbo\t\\N\n3\tcy\t§\n\\.\n",
    "zugang.ini": "Benutzer=ann\nPasswort=§\n",
    "pairs.md": "| Name | Value |\n|---|---|\n| DB_PASSWORD | § |\n| DB_HOST | db |\n",
}


def as_diff(name, text):
    lines = "".join(f"+{line}" for line in text.removeprefix("\ufeff").splitlines(keepends=True))
    return f"diff --git a/{name} b/{name}\n--- /dev/null\n+++ b/{name}\n@@ -0,0 +1,9 @@\n{lines}"


WAYS = {
    "named": lambda name, text: (text, name),
    "piped": lambda name, text: (text, "stdin"),
    "diff": lambda name, text: (as_diff(name, text), "stdin"),
    "pasted": lambda name, text: (f"Why does this fail?\n\n{text}\n\nIt worked on Monday.", ""),
    "fenced": lambda name, text: (f"Why?\n```{name.rpartition('.')[2]}\n{text}\n```\nThanks.", ""),
}


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("name", SETTINGS)
def test_in_settings_and_tables_the_whole_value_goes_whatever_it_looks_like(name, way):
    text, label = WAYS[way](name, SETTINGS[name])
    for value in AWKWARD:
        if "{" in value and "${" in text:
            continue
        written = escape(value) if name.endswith(".xml") else value
        assert masked(text.replace("§", written), name=label) == (text.replace("§", MASK), text.count("§"))


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("delimiter", [",", ";", "\t", ", "])
def test_the_key_download_of_aws_loses_both_keys(way, delimiter):
    text, label = WAYS[way]("keys.csv", "Access key ID,Secret access key\n¤,§\n".replace(",", delimiter))
    result = masked(text.replace("¤", KEY_ID).replace("§", AWS_SECRET), name=label)
    assert result == (text.replace("¤", MASK).replace("§", MASK), 2)


@pytest.mark.parametrize("name", ["staff.csv", "stdin"])
@pytest.mark.parametrize("title", ["Staff,,\n,,\n", "Accounts,,\r\n"])
def test_a_title_above_a_table_hides_no_column_of_passwords(name, title):
    text = f"{title}name,password,city\nann,§,Lyon\n"
    assert masked(text.replace("§", "tulip"), name=name) == (text.replace("§", MASK), 1)


@pytest.mark.parametrize(
    "place",
    [
        "aws configure set aws_secret_access_key §",
        "$ aws configure set profile.prod.aws_session_token '§' --profile prod",
        "I ran `aws configure set aws_secret_access_key §` and it failed.",
        'os.system("aws configure set aws_secret_access_key §")',
        "npm config set //registry.example.com/:_authToken §",
        "git config --global github.token §",
        'setx API_KEY "§"',
        'dotnet user-secrets set "Db:Password" "§"',
        "gh secret set DEPLOY --body §",
        "kubectl create secret generic db --from-literal=username=app --from-literal=db=§",
        "keytool -list -storepass §",
        "mysql -h db -P3306 -p'§' shop",
        "az login -u ann \\\n  -p §",
        "htpasswd -bc users ann §",
        "echo § | docker login -u ann --password-stdin",
        "echo '§' | passwd --stdin bob",
        "echo 'bob:§' | chpasswd",
        "RUN echo root:§ | sudo chpasswd",
        'chpasswd <<< "bob:§"',
        "sqlplus scott/§@db",
        "sqlplus -s system/§ as sysdba",
        "expdp hr/§@orcl schemas=hr",
        "PGPASSWORD=§ psql -h db",
        "docker run -e DB_PASSWORD=§ app",
        "Why does DB_PASSWORD=§ fail?",
    ],
)
@pytest.mark.parametrize("value", [AWS_SECRET, AWKWARD[0], AWKWARD[1]])
def test_a_secret_in_a_command_goes_whole(place, value):
    assert masked(place.replace("§", value)) == (place.replace("§", MASK), 1)


@pytest.mark.parametrize("name", ["app.py", ""])
@pytest.mark.parametrize(
    "place",
    [
        'password = "§"',
        'connect(user="app", password="§")',
        'password = """§"""',
        'password = (\n    "§"\n    "§"\n)',
        'password = "§" + "§"',
        'user, password = "§", "§"',
        'os.getenv("DB_PASSWORD", "§")',
        'user.setPassword("§");',
        'SECRET_KEY = env("SECRET_KEY", default="§")',
        "SECRET_KEY = config('APP', cast=str, default='§')",
        'password: str = Field(default="§")',
        'password: SecretStr = Field("§", min_length=8)',
        'parser.add_argument(\n    "--password",\n    help="to log in",\n    default="§",\n)',
        'flag.String("password", "§", "to log in")',
        'let password = String::from("§");',
        'let password: Option<String> = Some(String::from("§"));',
        'const secret = Buffer.from("§");',
        'var secret = Encoding.UTF8.GetBytes("§");',
        'public string Password { get; private set; } = "§";',
        'password = sensitive("§")',
        'env = [{name: "DB_PASSWORD", secure: true, value: "§"}]',
        'setting {\n  name  = "db_password"\n  value = "§"\n}',
    ],
)
def test_in_code_a_literal_goes_whole(place, name):
    for value in AWKWARD:
        assert masked(place.replace("§", value), name=name) == (place.replace("§", MASK), 1)


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize(
    ("name", "place", "value"),
    [
        ("app.yml", "db: {user: app, password: §}", "swordfish"),
        ("app.yml", "secrets:\n  db: §\n  name: shop-2024\n", AWKWARD[1]),
        ("app.yml", "db:\n  user: app\n  password: §\n", "sword(fish,"),
        ("app.ini", "[db]\nuser = app\npassword = §\n", "swordfish;"),
        ("app.conf", "PASSWORD_REPLICA=§\nPASSWORD_CHANGED=2024-01-31T12:00\n", AWKWARD[1]),
        ("keys.json", '[{"keyName":"key1","permissions":"FULL","value":"§"}]', AWS_SECRET * 2 + "=="),
        ("web.config", '<add value="§" key="ApiKey"/>', AWKWARD[1]),
        ("app.log", r'got "{\"name\":\"db_password\",\"value\":\"§\"}"', AWKWARD[1]),
        ("wp-config.php", "define('NONCE_SALT', '§');", AWKWARD[1]),
        ("wp-config.php", "define( 'LOGGED_IN_KEY',    '§' );", "x|7 {Qm;+v@ 2L~p&Zr,9]"),
        ("ids.py", 'HASHID_SALT = "§"', AWKWARD[1]),
        *(
            (file, f'{name} = "§"', "Welcome1")
            for file in ("ids.py", "app.toml", "notes.txt")
            for name in ("salt", "pepper", "creds", "credentials", "auth", "password_hash")
        ),
        ("ids.py", 'salts = ["§"]', "Welcome1"),
        ("app.log", "GET /c/a.txt?sv=2022-11-02&sr=b&sig=§ 200", "q7Zr4Kd9" + "Xb%3D"),
        ("app.log", r"url=/a?sr=b\u0026sig=§\u0026sp=r", AWS_SECRET),
        ("notes.txt", "Пароль: §", AWKWARD[1]),
        ("notes.txt", "密码：§", AWKWARD[1]),
        ("Db.java", 'DriverManager.getConnection(url, "root", "§");', AWKWARD[4]),
        ("mail.py", 'smtp.login("ann@example.com", "§")', AWKWARD[4]),
    ],
)
def test_a_secret_in_a_less_usual_place(name, place, value, way):
    text, label = WAYS[way](name, place)
    assert masked(text.replace("§", value), name=label) == (text.replace("§", MASK), 1)


@pytest.mark.parametrize(
    "place",
    [
        "requirepass §\nprint(status)",
        "12:00:01 login user=bob password=§ ok",
        "Server=db;User Id=sa;Password=§;Encrypt=true",
        "https://example.com/login?user=a&password=§&next=1",
        "ALTER ROLE app PASSWORD '§';",
        "My password is §. Is it strong?",
        "It is no secret: §",
    ],
)
@pytest.mark.parametrize("value", ["hunter" + "2", "Welcome" + "1", "s3cr3t"])
def test_a_weak_password_is_no_variable(place, value):
    assert masked(place.replace("§", value)) == (place.replace("§", MASK), 1)


@pytest.mark.parametrize("name", ["app.py", ""])
@pytest.mark.parametrize(
    "place",
    [
        'token = "§"',
        "connect(auth='§', pw='§')",
        'os.getenv("GITHUB_TOKEN", "§")',
        'PASSWORD = {"prod": "§"}',
        'PASSWORDS: dict[str, str] = {"ann": "§", "user42": "§"}\nbuild = "x86abc9"',
        'API_KEYS = {\n    "maps": ["§", "§"],  # Ann\'s (old\n    "mail": {"eu": "§"},\n}\nf("x86abc9")',
        'SECRETS = [("ann", "§"), ("bob", "§")]',
        'tokens = ("§", "§")',
        'credentials = dict(host="db1.example.com", region="us-east-1", login="§")',
        "$password = ['prod' => '§', 'eu' => '§'];",
        'passwords := map[string]string{"ann": "§"}',
        'PASSWORDS = {\n    "ann": "§",\nbuild = "x86abc9"',
    ],
)
def test_in_code_what_reads_as_a_password_goes_also_from_a_collection(place, name):
    for value in ["Welcome" + "1", "Welcome" + "1!", "hunter" + "2", AWKWARD[0], AWKWARD[1]]:
        assert masked(place.replace("§", value), name=name) == (place.replace("§", MASK), place.count("§"))


@pytest.mark.parametrize(
    "place",
    [
        "Here is my password: §",
        "The client secret: §",
        'PASSWORD = {"prod": "§"}',
        'passwords = {"password": "§", "type": "text"}',
    ],
)
def test_a_passphrase_of_plain_words_is_no_prose(place):
    assert masked(place.replace("§", "correct horse battery")) == (place.replace("§", MASK), 1)


WORKFLOW = """name: Rotate secrets
permissions:
  id-token: write
jobs:
  rotate:
    secrets: inherit
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
          token: ${{ secrets.BOT_TOKEN || github.token }}
      - name: Rotate the password
        env:
          OLD_PASSWORD: "${{ secrets.DB_PASSWORD }}"
        run: |
          NEW_PASSWORD=$(openssl rand -base64 32 | tr -d '/+')
          export PGPASSWORD="$OLD_PASSWORD"
          TOKEN=`cat token.txt`
          gh secret set DB_PASSWORD --body "$NEW_PASSWORD"
          aws configure set aws_secret_access_key ${{ secrets.AWS_KEY }}
          echo "password=$NEW_PASSWORD" >> "$GITHUB_OUTPUT"
          token = response.json()["token"]
"""
LEFT_ALONE = [
    (".github/workflows/rotate-secrets.yml", WORKFLOW),
    (
        "login.php",
        """$q = "SELECT * FROM users WHERE name='".$_POST['u']."' AND password='".$_POST['p']."'";""",
    ),
    ("login.php", """password='".$_POST['p']."'"""),
    ("login.php", """$q = "SELECT 1 WHERE password='$password' OR password = '{$row['pw']}'";"""),
    ("Login.java", """query("SELECT 1 WHERE password = '" + given + "' LIMIT 1");"""),
    ("db.py", """run(f"UPDATE users SET password='{new}' WHERE id={user.id}")"""),
    ("db.py", """run("UPDATE users SET password = %s, token=? WHERE secret=:secret", row)"""),
    ("user.js", "user.password = hash"),
    ("user.js", "user.name = name\nuser.password = hash\nuser.token = t"),
    ("user.js", "const user = {\n  name: name,\n  password: hashed,\n  token: req.body.token\n};"),
    ("user.py", "def save(user, given):\n    password = given\n    secret = sha256_digest\n"),
    ("user.py", "class Login:\n    user: str\n    password: Secret\n    token: Optional[str] = None\n"),
    ("user.py", "connect(\n    user, password, host,\n    first, second, third,\n)"),
    ("user.py", "SECRET_KEY=os.environ['SECRET_KEY']\nconnect(password=pw, token=config.token)"),
    ("user.go", "cfg := Config{\n\tPassword: opts.Pass,\n}\npassword := flag.Arg(1)"),
    ("db.sql", "UPDATE users SET password = crypt(given, gen_salt('bf')) WHERE id = 1;"),
    ("db.php", """run("INSERT INTO u (a, password) VALUES ('$a', '" . $given . "'), (?, ?)");"""),
    ("form.js", 'const field = {\n  name: "password",\n  type: "text",\n  value: given,\n};'),
    ("form.js", 'const field = {value: "Password", name: "password"};'),
    ("app.yml", "auth: oauth2\ndb_auth: scram-sha-256\nimage_key: linux64\npepper: 2 tsp"),
    ("user.py", "creds = load_creds()\npassword_hash = bcrypt(given)"),
    ("form.py", 'password = Field(description="What logs you in", default=None)\nsalt = urandom(16)'),
    ("form.py", 'password = getpass("Again")\nsecret = os.getenv("APP_2")\npassword = bytes(given, "utf-8")'),
    ("cli.py", 'add("--password", default=None)\nadd("--host", default="db1.example.com")'),
    ("pod.yaml", "- name: DB_PASSWORD\n  valueFrom:\n    key: password\n- value: db1\n  name: HOST\n"),
    ("run.sh", 'echo "$USER:$NEW_PASSWORD" | chpasswd\nsqlplus scott/$DB_PASSWORD@db'),
    ("user.proto", "string password = 2;"),
    ("run.sh", 'TOKEN="$(get)"\nPASSWORD=$2\n'),
    ("package.json", '{"dependencies": {"jsonwebtoken": "^9.0.0", "generate-password": "1.7.1"}}'),
    ("requirements.txt", "tiktoken==0.5.1\n"),
    ("setup.py", 'import os\nNO_ONES_PASSWORD = """\\\n[server]\nuser:me\n"""\n'),
    ("a.js", "const found = tokens.filter(token => token.key.indexOf(id) === 0)"),
    ("a.js", "const again = await ask.password('   Again: ')"),
    ("mock.md", "| Type | Condition to pass |\n|---|---|\n| string | An exact match |\n"),
    ("errors.md", "Failed to set PSK identity hint."),
    ("form.html", '<a href="/reset-password">Start again</a><input type="password" value="">'),
    ("app.ini", "[auth]\npassword_min_length = 8\nmax_tokens = 500\ntoken_url = https://example.com/t\n"),
    ("app.ini", "[db]\npassword =\npassword_file = /run/secrets/db\nsecret = %(shared)s\nuse_password = 1\n"),
    ("app.yml", "a:\n  password: ${DB_PASSWORD}\n  secret: !Ref DbSecret\n  api_key: '{{ vault_key }}'\n"),
    (
        "app.yml",
        "password:\n  secretKeyRef:\n    name: db\n    key: password\nsecret: *shared\nauth: basic\n",
    ),
    ("app.yml", "cache:\n  key: deps-v1\n  routing_key: orders.new\n  secretName: shop-tls-2024\n"),
    (
        "api.json",
        '{\n  "password": {\n    "type": "string"\n  },\n  "eos_token": "</s>",\n  "token": null\n}',
    ),
    ("words.csv", "token,count,pass\nthe,12,yes\nqueue,7,fail\n"),
    ("options.md", "| Option | Meaning |\n|---|---|\n| password | What logs you in |\n| host | Where |\n"),
    ("notes.txt", "Check the user, password, host\nand then port, name, schema\n"),
    ("user.js", 'const user = {password: {type: "varchar", hint: "8 or more", match: "^[a-z0-9]+$"}};'),
    ("user.py", 'PASSWORD = {"prod": os.environ["DB_PASSWORD_2"], "dev": "${DEV_PASSWORD}"}'),
    ("mail.py", 'connect(auth="CRAM-MD5")'),
    ("lexer.py", 'tokens = ["if", "else", "float64"]\ntoken = "sha256"'),
    ("notes.md", "It is no secret: some words follow"),
    ("notes.md", "Status: draft\n- It is no secret: Python 3 won, and well-known tools followed."),
    ("notes.md", "On the second pass: drop unused names\n\nA small secret: we don't test"),
    ("notes.md", "About the password: should we rotate it?"),
    ("notes.txt", "Should we set password rules, or pass --token to the job?"),
]


@pytest.mark.parametrize("way", ["named", "piped", "diff"])
@pytest.mark.parametrize(("name", "text"), LEFT_ALONE)
def test_code_references_and_plain_settings_are_left_alone(name, text, way):
    text, label = WAYS[way](name, text)
    assert masked(text, name=label) == (text, 0)


def test_a_translation_is_no_setting():
    text = 'login:\n  password: "Passwort"\n  token: Zeichen\n'
    assert masked(text, name="config/locales/de.yml") == (text, 0)


def test_a_workflow_about_secrets_is_no_key_file():
    assert not any(map(is_key_file, [".github/workflows/secrets.yml", "rotate-secrets.yml"]))
    assert all(map(is_key_file, ["config/secrets.yml", "prod-secrets.yaml", "tasks/.env"]))


def test_the_line_that_git_repeats_above_a_hunk_is_masked_too():
    diff = "--- a/app.ini\n+++ b/app.ini\n@@ -9,1 +9,1 @@ password = §\n-port = 1\n+port = 2\n"
    assert masked(diff.replace("§", AWKWARD[3])) == (diff.replace("§", MASK), 1)


def test_a_value_over_several_lines_keeps_its_lines():
    text = 'a.password=§\\\n    §\nb=1\nSECRET="§\n§"\nc=2\n'
    expected = f'a.password={MASK}\n    {MASK}\nb=1\nSECRET="{MASK}\n{MASK}"\nc=2\n'
    assert masked(text.replace("§", AWKWARD[0])) == (expected, 2)


def test_the_seats_hear_of_a_masked_line_that_a_diff_changes_and_read_the_code_beside_it(models, madcap):
    diff = as_diff("app.ini", f"password = {AWKWARD[3]}\n") + as_diff("workflows/secrets.yml", WORKFLOW)
    assert madcap("ask", "Is this safe to merge?", stdin=diff).status == 0
    prompt = models.asked("Answer")[0].text
    assert diff.replace(AWKWARD[3], MASK).strip() in prompt
    assert "1 line that the diff changes (at 5)" in prompt


def passwords(count, seed=0):
    rng, alphabet = random.Random(seed), string.ascii_letters + string.digits + string.punctuation
    while count:
        password = "".join(rng.choices(alphabet, k=rng.randint(8, 24)))
        if not password.isalnum():
            count -= 1
            yield password


def in_quotes(value, quote):
    return quote + value.replace("\\", "\\\\").replace(quote, "\\" + quote) + quote


def plain_yaml(value):
    is_allowed = value[0] not in "-?:,[]{}#&*!|>'\"%@`" and not value.endswith(":")
    return value if is_allowed else "'" + value.replace("'", "''") + "'"


def csv_row(value):
    csv.writer(row := io.StringIO()).writerow(["ann", value, "admin"])
    return row.getvalue()


FORMATS = [
    ("dev.env.example", lambda value: f"DB_PASSWORD={value}\n"),
    ("dev.env.example", lambda value: f"HOST=db\nexport API_TOKEN={in_quotes(value, chr(34))}\n"),
    ("app.yml", lambda value: f"db:\n  user: app\n  password: {plain_yaml(value)}\n"),
    ("app.yml", lambda value: f"secret: {json.dumps(value)}\n"),
    ("app.properties", lambda value: "db.password=" + value.replace("\\", "\\\\")),
    ("app.json", lambda value: json.dumps({"user": "app", "password": value, "port": 1})),
    ("app.py", lambda value: f"connect(user='app', password={value!r})\n"),
    ("app.js", lambda value: f"const apiKey = {in_quotes(value, chr(34))};\n"),
    ("app.ini", lambda value: f"[db]\npassword = {value}\n"),
    ("app.xml", lambda value: f'<add key="Password" value={quoteattr(value)}/>'),
    ("users.csv", lambda value: "user,password,role\r\n" + csv_row(value)),
]


def leaks(password, sent):
    return any(password[start : start + 6] in sent for start in range(len(password) - 5))


def test_no_random_password_leaves_six_characters():
    leaked = []
    for number, password in enumerate(passwords(10_000)):
        # Each password meets four formats, and each format meets every way in.
        for step in range(number * 4, number * 4 + 4):
            name, write = FORMATS[step % len(FORMATS)]
            text, label = WAYS[("named", "piped", "diff")[step % 3]](name, write(password))
            if leaks(password, sent := masked(text, name=label)[0]):
                leaked.append((password, sent))
    assert leaked == []


@pytest.mark.parametrize("piped", [False, True])
def test_no_random_password_reaches_a_request(models, madcap, tmp_path, piped):
    planted = list(passwords(2 * len(FORMATS), seed=1))
    for index, (name, write) in enumerate(FORMATS):
        own = planted[2 * index : 2 * index + 2]
        (path := tmp_path / name).write_text(text := write(own[0]), encoding="utf-8")
        question = f"Is this safe?\n\nDB_PASSWORD={own[1]}"
        result = madcap("ask", question, stdin=text) if piped else madcap("ask", question, "-f", path)
        assert result.status == 0
    sent = "\n".join(call.text for call in models.calls)
    assert MASK in sent
    assert [password for password in planted if leaks(password, sent)] == []
