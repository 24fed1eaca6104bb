import json

import pytest

from simulators.redaction import redact

KEY = "sk-ant-api03-" + "a" * 30


@pytest.mark.parametrize(
    ("text", "clean"),
    [
        (f"my key: {KEY}.", "my key: [redacted]."),
        (json.dumps(f"key:\n{KEY}\tghp_{'b' * 30}"), '"key:\\n[redacted]\\t[redacted]"'),
        ("aws_secret_access_key = wJalrXUtnFEMI/K7MDENG/bPx\n", "aws_secret_access_key = [redacted]\n"),
        ("redis://:p@ss@host/0", "redis://:[redacted]@host/0"),
        ("STRIPE_KEY=abcd1234 PASSWORD=p@ssw0rd!x next", "STRIPE_KEY=[redacted] PASSWORD=[redacted] next"),
        ('password="correct horse battery", user="me"', 'password="[redacted]", user="me"'),
        (json.dumps(json.dumps({"api_key": "x y"})), json.dumps(json.dumps({"api_key": "[redacted]"}))),
        ("Cookie: session=abc; b=2\nAuthorization: token abc", "Cookie: [redacted]\nAuthorization: token [redacted]"),
        ("/path?key=abc&alt=sse", "/path?key=[redacted]&alt=sse"),
        ("-----BEGIN RSA PRIVATE KEY-----\nabc\n-----END RSA PRIVATE KEY-----!", "[redacted]!"),
    ],
)
def test_secrets_in_text_are_masked(text, clean):
    assert redact(text) == redact(clean) == clean


@pytest.mark.parametrize(
    "value",
    [
        "if token==None: api_key=os.environ['K']; secret = get_secret2(x)",
        "The token: something else. A task-oriented-and-long-word at http://host:80/a@b",
        "Is there anything else?",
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
