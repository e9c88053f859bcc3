"""What is removed and what is kept. The notation is that of evaluation/redaction.py."""

import random

import pytest

from daybook.redaction import MARK, redact
from evaluation.redaction import HOSTILE, SETS, hostile, is_right, load, sample

SECRETS = [
    "DB_PASSWORD=⟦%{a12}!⟧",
    "DB_PASSWORD=⟦{a12}(x9⟧",
    "password: ⟦{a12}[9]x⟧",
    'password = "⟦({a12}#⟧"',
    "DB_PASSWORD=⟦${a12}⟧",
    "DB_PASSWORD=⟦<{a12}⟧",
    "DB_PASSWORD=⟦{a8}\"{a8}'{a8}⟧",
    'DB_PASSWORD="⟦{a8}"{a8}⟧"',
    "DB_PASSWORD=⟦{a8};{a8}&{a8},{a8}⟧",
    "DB_PASSWORD=⟦{a12}.{a8}⟧",
    "password: ⟦*{a12}⟧",
    "password=⟦~/{a12}⟧",
    "password=⟦/{a12}⟧",
    "password: '⟦it''s{a12}⟧'",
    "-⟦ghp_{a36}⟧",
    "-⟦sk-ant-api03-{a40}⟧",
    "-⟦AKIA{U16}⟧",
    "PASSWORD    ⟦{a12}⟧",
    "API_TOKEN\t⟦{a12}⟧",
    "API_KEY ........ ⟦{a16}⟧",
    "│ db_password │ ⟦{a12}⟧ │",
    "USER   PASSWORD      HOST\napp    ⟦{a12}⟧  db1\nbob    ⟦{a12}⟧  db2",
    "NAME TOKEN\nci ⟦{a20}⟧",
    " id | login | password\n----+-------+------\n  1 | app | ⟦{a12}⟧",
    "kind: Secret\ndata:\n  db: ⟦{a12}⟧\n  other: ⟦{a12}⟧",
    "apiVersion: v1\ndata:\n  db: ⟦{a12}⟧\nkind: Secret\nmetadata:\n  name: x",
    '{"kind":"Secret","data":{"db":"⟦{a12}⟧","b":"⟦{a12}⟧"}}',
    '{\n  "kind": "Secret",\n  "stringData": {\n    "db": "⟦{a12}⟧"\n  }\n}',
    "     1→kind: Secret\n     2→data:\n     3→  db: ⟦{a12}⟧",
    "- name: DB_PASSWORD\n  value: ⟦{a12}⟧",
    "- value: ⟦{a12}⟧\n  name: DB_PASSWORD",
    '{"name":"API_TOKEN","value":"⟦{a12}⟧"}',
    '{"ParameterKey":"DbPassword","ParameterValue":"⟦{a12}⟧"}',
    '{"Name": "/prod/db/password", "Type": "SecureString", "Value": "⟦{a12}⟧"}',
    "<property><name>db.password</name><value>⟦{a12}⟧</value></property>",
    "Cookie: sessionid=⟦{a12}⟧",
    "Set-Cookie: sid=⟦{a12}⟧; HttpOnly",
    'curl -b "connect.sid=⟦{a12}⟧" https://x.test',
    "curl --cookie 'a=b; PHPSESSID=⟦{a12}⟧' https://x.test",
    "Server=db;User Id=sa;Password=⟦Ab3 {a12}⟧;",
    "Password=⟦Ab3 {a12}⟧;Server=db",
    "Server=db;Uid=sa;Pwd={⟦{a12}⟧};",
    "Server=db;Uid=sa;Pwd={⟦ab;{a12}⟧};",
    "jdbc:oracle:thin:app/⟦{a12}⟧@db:1521/shop",
    "AccountName=x;AccountKey=⟦/ab/{b82}==⟧;EndpointSuffix=core",
    "AccountKey=⟦/abc/def/{a40}==⟧",
    "//registry.example.com/:_auth=⟦{a12}⟧",
    "machine x.test\n  login me\n  password ⟦{a12}⟧",
    "password ⟦{a12}⟧",
    "db.example.com:5432:shop:app:⟦{a12}⟧",
    "db.example.com:15000:shop:app:⟦{a12}⟧",
    "docker login -u app -p ⟦{a12}⟧ registry.example.com",
    "ldapsearch -D cn=admin -w ⟦{a12}⟧",
    "npm config set _authToken ⟦{a12}⟧",
    "npm config set //r.test/:_auth ⟦{a12}⟧",
    "az keyvault secret set --name db --value ⟦{a12}⟧",
    "aws ssm put-parameter --name /a/b --value ⟦{a12}⟧ --type SecureString",
    "aws secretsmanager create-secret --name a --secret-string ⟦{a12}⟧",
    "az storage blob list --account-key ⟦{a12}⟧",
    "keytool -genkey -keypass ⟦{a12}⟧",
    "openssl enc -aes-256-cbc -k ⟦{a12}⟧",
    "mongo -u a -p ⟦{a12}⟧",
    'props.put("db.password", "⟦{a12}⟧");',
    "<ClientSecret>⟦{a12}⟧</ClientSecret>",
    '<input name="password" value="⟦{a12}⟧">',
    '<entry key="db.password">⟦{a12}⟧</entry>',
    "пароль: ⟦{a12}⟧",
    "密码：⟦{a12}⟧",
    "Passwort: ⟦{a12}⟧",
    "mot de passe : ⟦{a12}⟧",
    "hasło: ⟦{a12}⟧",
    "şifre: ⟦{a12}⟧",
    "mật khẩu: ⟦{a12}⟧",
    "كلمة المرور: ⟦{a12}⟧",
    "पासवर्ड: ⟦{a12}⟧",
    "パスワードは⟦{a12}⟧です",
    "비밀번호는 ⟦{a12}⟧입니다",
    "我的密码是⟦{a12}⟧，别说",
    "API-Schlüssel: ⟦{a20}⟧",
    'login refused for "app" with password "⟦Vt7q!{a8}⟧"',
    "use ⟦{a12}⟧ as the password",
    "the pw for the admin user is ⟦Falcon77⟧",
    "my pin is ⟦482913⟧",
    "user: admin, password: ⟦marmalade⟧",
    "JWT_SECRET=⟦supersecretvalue⟧",
    "API_KEY=⟦{h12}⟧",
    "TOKEN=⟦{a12}⟧",
    "secret: '⟦keyboard cat⟧'",
    "STRIPE_KEY=⟦{a12}⟧",
    "password: ⟦correct horse battery staple⟧",
    "Password: ⟦Sunflower⟧",
    "**Password:** `⟦{a12}⟧`",
    "Here is the token:\n\n```\n⟦{a32}⟧\n```",
    "api_keys:\n  - ⟦{a24}⟧\n  - ⟦{a24}⟧",
    '{"password":⟦48291377⟧}',
    "password%3D⟦{a12}⟧%26user%3Da",
    "ssh root@10.0.0.1, pass ⟦Tulip#2291⟧",
    "creds are admin:⟦Harbor99!⟧",
    "enable secret 0 ⟦Cisc0Rocks⟧",
    "username admin password 7 ⟦{h16}⟧",
    "headers.set('x-api-key', '⟦{a24}⟧')",
    '(def api-key "⟦{a24}⟧")',
    "key: ⟦{a32}⟧",
    "Unseal Key 1: ⟦{b44}⟧",
    "Recovery codes: ⟦{h5}-{h5}⟧",
    "PASSWORD=⟦Pa$$w0rd⟧",
    "DB_PASSWORD=⟦super_secret_pw⟧",
    "SECRET_KEY = '⟦django-insecure-{a8}!@#{a12}(*{a9}⟧'",
    "sk-proj-⟦{a80}⟧",
    "sk-ant-api03-⟦{a90}⟧",
    "sk-or-v1-⟦{h64}⟧",
    "AIza⟦{a35}⟧",
    "GOCSPX-⟦{a28}⟧",
    "ya29.⟦{a90}⟧",
    "AKIA⟦{U16}⟧",
    "aws_secret_access_key = ⟦{a40}⟧",
    "AccountName=shop;AccountKey=⟦{a86}⟧==;EndpointSuffix=core.windows.net",
    "https://shop.blob.core.windows.net/c?sv=2024&sig=⟦{a44}⟧",
    "ghp_⟦{a36}⟧",
    "github_pat_{a22}_⟦{a59}⟧",
    "glpat-⟦{a20}⟧",
    "xoxb-1234567890-1234567890-⟦{a24}⟧",
    "https://hooks.slack.com/services/T0000/B0000/⟦{a24}⟧",
    "https://discord.com/api/webhooks/123456789/⟦{a60}⟧",
    "123456789:AA⟦{a33}⟧",
    "sk_live_⟦{a24}⟧",
    "whsec_⟦{a32}⟧",
    "SG.{a22}.⟦{a43}⟧",
    "key-⟦{h32}⟧",
    "TWILIO_AUTH_TOKEN=⟦{h32}⟧",
    "npm_⟦{a36}⟧",
    "pypi-Ag⟦{a90}⟧",
    "hf_⟦{a34}⟧",
    "dckr_pat_⟦{a27}⟧",
    '"auth": "⟦{a40}⟧"',
    "dop_v1_⟦{h64}⟧",
    "shpat_⟦{h32}⟧",
    "hvs.⟦{a90}⟧",
    "dapi⟦{h32}⟧",
    "eyJ{a30}.eyJ{a60}.⟦{a43}⟧",
    "-----BEGIN OPENSSH PRIVATE KEY-----\n⟦{a70}⟧\n-----END OPENSSH PRIVATE KEY-----",
    "curl -H 'Authorization: Bearer ⟦{a32}⟧'",
    "Authorization: Basic ⟦{a28}⟧",
    "postgres://shop:⟦{a14}⟧@db:5432/shop",
    "export DB_PASSWORD=⟦{a12}⟧",
    "  password: ⟦{a12}⟧",
    '"client_secret": "⟦{a30}⟧",',
    "connect(password='⟦{a10}⟧')",
    'os.environ["DB_PASSWORD"] = "⟦{a12}⟧"',
    'const apiKey: string = "⟦{a32}⟧"',
    "API_KEY_2=⟦{a24}⟧",
    "AZURE_OPENAI_KEY=⟦{h32}⟧",
    'password = "$⟦{a9}⟧!x"',
    "**API key:** ⟦{a32}⟧",
    "https://⟦{h40}⟧@github.com/shop/shop.git",
    "mysql -u root -p⟦{a12}⟧ shop",
    "curl -u shop:⟦{a12}⟧ https://example.com",
]
LOOK_ALIKES = [
    "connect(password=db_pass)",
    "PASS=1234 FAIL=0",
    "MAX_TOKEN=4096",
    '"password": "Enter your password"',
    "The password is base64-encoded",
    "git checkout -b sk-1234-fix-the-login-redirect-after-oauth2-upgrade",
    "git checkout sk-1234-Add-Retry-To-Payment-Webhook-Handler",
    "docker run -p 8080:80 x",
    "mysql -h db -P 3306 -p",
    "PASS=12 SKIP=3",
    "TOKEN_LIMIT=128000",
    "NUM_TOKEN=40960000",
    '"token": "Paste your token"',
    '"password": "Passwort"',
    '"confirmPassword": "Confirm"',
    "the token is URL-safe",
    "the password is SHA-256 hashed",
    "password=self.pw",
    "login(user, password=p2)",
    "password = hashed",
    "password: SecretStr",
    "const token = tokens[0]",
    "the password is wrong.",
    "The password is case-sensitive.",
    "Password must be 8-20 characters",
    'cache_key = "{h32}"',
    "Idempotency-Key: {h8}-{h4}-{h4}-{h4}-{h12}",
    "fixed the token bug in {h40}",
    "session_id: {h8}-{h4}-{h4}-{h4}-{h12}",
    "<!-- session:{h8}-{h4}-{h4}-{h4}-{h12} turn:{h32} transcript:/a/token/b.jsonl -->",
    "NEXT_PUBLIC_STRIPE_KEY=pk_live_{a24}",
    '"nextPageToken": "{a40}"',
    "password: changeme",
    "secretName: db-creds-{a5}",
    "secret: my-app-tls-v2",
    "token: ${{ secrets.GITHUB_TOKEN }}",
    "key={item.id}",
    "pin = 13",
    'token_address = "0x{h40}"',
    '"tokenId": "{h24}"',
    "pwd: /home/x/y",
    "public key: {b43}=",
    "Enter password: ",
    "password: ********",
    "error: invalid password: mismatch",
    "The password was changed on 2024-01-03 by Alice2",
    "password reset emails use SendGrid/Mailgun",
    "login page: src/pages/login2.tsx",
    "Log in at localhost:3000/dashboard2",
    "login uses feature/oauth2-v3",
    'assert token == "abc"',
    'token = "hello"',
    'secret_name = "prod/db"',
    'ssh-keygen -t ed25519 -N "" -f key',
    "zip -r out.zip src",
    "gh auth login -p https",
    "az login -u me -p $PW",
    "commit 9ac41fe0b7d3c2a19ac41fe0b7d3c2a19ac41fe0",
    "session 88dac720-e86f-44c2-a771-11c76e58008d",
    "token = get_token(user)",
    "password: string;",
    "api_key = os.environ['API_KEY']",
    'PASSWORD="$DB_PASSWORD"',
    "if token == expected:",
    "max_tokens: 4096",
    "--- PASS: TestCart (0.01s)",
    'CACHE_KEY = "user:v2"',
    "SSH_PRIVATE_KEY=/home/dev/.ssh/id_ed25519",
    "token = *request.Token",
    "https://example.com:8080/path@v2",
    "git clone git@github.com:shop/shop.git",
    "the task-management-system-overview page",
]
TOKENS = ["ghp_{a36}", "glpat-{a20}", "xoxb-{d12}-{a24}", "AKIA{U16}", "eyJ{a30}.eyJ{a60}.{a43}"]


@pytest.mark.parametrize("template", SECRETS)
def test_a_secret_is_removed_and_the_lines_around_it_stay(template):
    case = sample("", template)
    result = redact(f"Some output\n{case.text}\n\nThat is all.")
    assert is_right(case, result), result
    assert result.startswith("Some output\n")
    assert result.endswith("\n\nThat is all.")


@pytest.mark.parametrize("template", LOOK_ALIKES)
def test_a_look_alike_is_kept(template):
    text = sample("", template).text
    assert redact(text) == text


@pytest.mark.parametrize("before", ["-", "+", "_", "=", "%20", "\\n", "是"])
@pytest.mark.parametrize("token", TOKENS)
def test_a_token_is_removed_after_any_sign(before, token):
    assert redact(before + sample("", token).text) == before + MARK


def test_only_the_value_goes():
    text = 'login refused for "app" with password "Vt7q!Lm29xKd4" on db1'
    assert redact(text) == f'login refused for "app" with password "{MARK}" on db1'


def test_the_development_set_meets_the_targets():
    cases = load(SETS / "development.jsonl")
    caught = [is_right(case, redact(case.text)) for case in cases if case.secrets]
    kept = [is_right(case, redact(case.text)) for case in cases if not case.secrets]
    assert sum(caught) >= 0.95 * len(caught) > 0
    assert sum(kept) >= 0.97 * len(kept) > 0


def test_the_measure_notices_a_partial_leak():
    case = sample("", "token=⟦{a20}⟧")
    assert not is_right(case, f"token={MARK}{case.text[-6:]}")
    assert is_right(case, f"token={MARK}{case.text[-5:]}")


def test_a_second_run_changes_nothing():
    chance = random.Random(0)
    texts = [sample("", template).text for template in SECRETS + LOOK_ALIKES]
    texts += ["<private>", "</private>", MARK, "`", '"']
    for _ in range(1000):
        pieces = [text[chance.choice([0, 0, 5]) :] for text in chance.sample(texts, 3)]
        once = redact(chance.choice(["", " ", "\n"]).join(pieces))
        assert redact(once) == once


@pytest.mark.parametrize("name", HOSTILE)
def test_a_hostile_text_does_not_hide_a_secret(name):
    case = sample("", "DB_PASSWORD=⟦{a14}⟧")
    assert is_right(case, redact(f"{case.text}\n{hostile(HOSTILE[name], 2000)}\n{case.text}"))


def test_a_journal_keeps_its_anchors_even_if_a_cookie_repeats_one():
    session = "88dac720-e86f-44c2-a771-11c76e58008d"
    head = f"### 10:00\n<!-- session:{session} turn:t1 -->\n<!-- id:9ac41fe0b7d3 -->\n"
    result = redact(f"{head}- User: [private] Cookie: session={session}")
    assert result == f"{head}- User: [private] Cookie: session={MARK}"


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("a <private>b</private> c", "a [private] c"),
        ("a <PRIVATE>b <private>c</private> d</private> e", "a [private] e"),
        ("a <private>never closed\nb", "a [private]"),
        ("a <private>b <private>c</private> d", "a [private]"),
        ("my code is <private> 7741 at the gate", "my code is [private]"),
        ("log in with <private> walnut", "log in with [private]"),
        ("run `login <private>walnut</private>` now", "run `login [private]` now"),
        (
            "the <private> tag hides <private>walnut</private>.",
            "the <private> tag hides [private].",
        ),
        ("a <private>b `</private>` c</private> d", "a [private] d"),
    ],
)
def test_private_spans(text, kept):
    assert redact(text) == kept


@pytest.mark.parametrize(
    "text",
    [
        "How does the `<private>` tag work? Also rename the walnut job.",
        "How does the <private> tag work? Also rename the walnut job.",
        "How does <private> work? Also rename the walnut job.",
        "Put it between `<private>` and `</private>`, then rename the job.",
        "Use <private>...</private> for that.",
        "An unclosed <private> span runs to the end.",
        'if "<private>" in text: drop(text)',
    ],
)
def test_a_mention_of_the_tag_keeps_the_rest(text):
    assert redact(text) == text
