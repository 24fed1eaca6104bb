import json
import re

import pytest

from simulators.redaction import is_secret_name, redact
from simulators.redaction.looks import LOOKS

KEY = "sk-ant-api03-" + "a" * 30
SECRET = "Zq7madeUpxK93mVb2Lw8"


@pytest.mark.parametrize(
    ("text", "clean"),
    [
        (f"my key: {KEY}.", "my key: [redacted]."),
        (json.dumps(f"key:\n{KEY}\tghp_{'b' * 30}"), '"key:\\n[redacted]\\t[redacted]"'),
        ("aws_secret_access_key = wJalrXUtnFEMI/K7MDENG/bPx\n", "aws_secret_access_key = [redacted]\n"),
        ("password: hunter22!x#y\n", "password: [redacted]\n"),
        ("> X-Api-Key: abcdefghijklmnopqrstuv\r\n", "> X-Api-Key: [redacted]\r\n"),
        ("[(b'api-key', b'0123abcd'), (b'a', b'b')]", "[(b'api-key', b'[redacted]'), (b'a', b'b')]"),
        ("redis://:p@ss@host/0", "redis://:[redacted]@host/0"),
        ("STRIPE_KEY=abcd1234 PASSWORD=p@ssw0rd!x next", "STRIPE_KEY=[redacted] PASSWORD=[redacted] next"),
        ('password="correct horse battery", user="me"', 'password="[redacted]", user="me"'),
        (json.dumps(json.dumps({"api_key": "x y"})), json.dumps(json.dumps({"api_key": "[redacted]"}))),
        ("Cookie: session=abc; b=2\nAuthorization: token abc", "Cookie: [redacted]\nAuthorization: token [redacted]"),
        ("/path?key=abc&alt=sse", "/path?key=[redacted]&alt=sse"),
        ("-----BEGIN RSA PRIVATE KEY-----\nabc\n-----END RSA PRIVATE KEY-----!", "[redacted]!"),
        (f"-----BEGIN PRIVATE KEY-----\n{'A' * 64}\n{'b' * 20}\nThe log goes on.", "[redacted]\nThe log goes on."),
        (f"\x1b[32m{KEY}\x1b[0m \x1b[1mTOKEN=abc\x1b[0m", "\x1b[32m[redacted]\x1b[0m \x1b[1mTOKEN=[redacted]\x1b[0m"),
        (f"?auth=Bearer%20{KEY}", "?auth=Bearer%20[redacted]"),
        (f"İİİİ {KEY} Password=x", "İİİİ [redacted] Password=[redacted]"),
        ("Cookie: a=b\r\nlogin --password hunter2\r\n", "Cookie: [redacted]\r\nlogin --password [redacted]\r\n"),
    ],
)
def test_secrets_in_text_are_masked(text, clean):
    assert redact(text) == redact(clean) == clean


@pytest.mark.parametrize(
    "form",
    [
        "cookie: «sid=%s; theme=dark»",
        "Set-Cookie:\t«%s»",
        "Authorization: «%s»",
        "Proxy-Authorization: ApiKey «%s»",
        'Authorization: Digest «username="a", response="%s"»',
        "password:\t«%s»",
        "PASSWORD=«ab&%s» next",
        "PASSWORD=«ab'%s» next",
        'PASSWORD=«ab"%s» next',
        """password: "«it's %s»", user: me""",
        "client_secret=«%s»&scope=all",
        "OPENAI_API_KEY_2=«%s»",
        "DB_PASSWORD_READONLY=«%s»",
        "GITHUB_PAT=«%s»",
        "<password>«%s»</password>",
        "curl -s -u admin:«%s» localhost",
        "curl --user 'admin:«a %s»' localhost",
        "mysql -u root -p«%s» shop",
        "deploy --client-secret «%s» --now",
        "machine localhost login me password «%s»",
        "https://«%s»@localhost/repo.git",
        "«-----BEGIN PGP PRIVATE KEY BLOCK-----\n\n%s\n=abcd\n-----END PGP PRIVATE KEY BLOCK-----»",
        "«---- BEGIN SSH2 ENCRYPTED PRIVATE KEY ----\n%s\n---- END SSH2 ENCRYPTED PRIVATE KEY ----»",
        "Private-Lines: 1\n«%s»\nPublic",
        *(f"use «{prefix}%s»." for prefix in ("gsk_", "xai-", "pplx-", "r8_", "nvapi-", "tvly-", "sk-or-v1-")),
    ],
)
def test_a_secret_is_masked_whole_and_nothing_around_it(form):
    before, secret, after = form.replace("»", "«").split("«")
    assert redact(before + secret % SECRET + after) == f"{before}[redacted]{after}"


def test_no_look_has_a_possessive_group():
    """Debian 12's Python 3.11.2 would leave secrets in clear."""
    assert [look.hint for look in LOOKS if re.search(r"(?<!\\)\)([*+?]|\{[\d,]+\})\+", look.lead + look.value)] == []


def test_a_known_secret_is_found_as_json_quotes_it_and_line_by_line():
    known = ['first "line"\nsecond-line']
    assert redact([json.dumps(known[0]), '1: first "line"\n2: second-line'], known) == [
        '"[redacted]"',
        "1: [redacted]\n2: [redacted]",
    ]


def test_any_header_of_an_mcp_server_is_masked():
    def tools(value):
        hosted = {"type": "mcp", "server_url": "http://localhost", "headers": {"X-Tenant": value}}
        return [hosted, {"name": "fetch", "url": "http://localhost", "headers": {"Accept": "text/html"}}]

    assert redact(tools("opaque")) == tools("[redacted]")


@pytest.mark.parametrize(
    "value",
    [
        "if token==None: api_key=os.environ['K']; secret = get_secret2(x)",
        "The token: something else. A task-oriented-and-long-word at http://host:80/a@b",
        "Is there anything else?",
        "password: $DB_PASSWORD_2",
        "Client(api_key=api_key, token=self._token, credentials=Credentials(domain=domain))",
        'headers = {"Authorization": f"Bearer {token}", "x-token": imdsv2_session_token}',
        'HEX_PAT = "[0-9a-f]{4}"; credentials = base64.b64encode(f"{user}")',
        "def login(password: str, token: Optional[str] = None) -> Authorization: ...",
        "MAX_TOKENS=4096 API_KEY_FILE=/run/key1 TOKEN_LIMIT=100000000",
        "Authorization: required. The cookie: chocolate.",
        "git clone ssh://git@localhost/repo.git && sort -u a:b && docker run -u 1000:1000 -p 80:80 xai-grok-4-fast",
        "allowed = ('authorization', 'content-type')",
        '{"url":"http://host:80","mail":"a@b"}',
        {"issue_key": "PROJ-1", "sort_key": "a", "page_token": "b", "max_tokens": 5, "token": {"type": "string"}},
    ],
)
def test_ordinary_text_and_data_are_kept(value):
    assert redact(value, known=["anything", "x"]) == value


def test_secrets_are_masked_by_their_names():
    names = ["api_key", "apiKey", "x-portkey-api-key", "authorization", "AWS_BEARER_TOKEN_BEDROCK", "STRIPE_KEY"]
    assert redact({**dict.fromkeys(names, "x"), "api_keys": ["x"]}) == {
        **dict.fromkeys(names, "[redacted]"),
        "api_keys": ["[redacted]"],
    }


@pytest.mark.parametrize(
    "unit",
    [
        "key",
        "token=a.",
        "token: a",
        "token: !",
        "api-key', '",
        'secret=\\"',
        "%20eyJ",
        "eyJaaaaaaaa-",
        "://a:",
        "-----BEGIN PRIVATE KEY----- ",
        "bearer_token_",
        "curl -u 'a:",
        "authorization: a b=",
        "password='",
    ],
)
def test_text_that_is_all_near_misses_does_not_hold_it_up(unit):
    """In quadratic time this would run into the suite's timeout."""
    text = unit * (1_000_000 // len(unit)) + "!"
    assert redact(f"{text} {KEY}").endswith("[redacted]")
    assert not is_secret_name(text)
