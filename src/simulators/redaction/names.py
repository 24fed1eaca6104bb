"""Which names of variables, headers and fields say that their value is a secret."""

import re
from collections.abc import Mapping
from functools import lru_cache


def _after(words: str) -> str:
    return "(?:" + "|".join(f"(?<={word})|(?<={word}[_-])" for word in words.split()) + ")"


_KINDS_OF_KEY = "api access account auth encryption license master private secret signing subscription"
_HARMLESS_TOKENS = "page next progress max per first bos eos pad unk"
# The last word of a name. What must or must not stand before it is looked at from there.
_WORD = (
    rf"(?i:(?=key){_after(_KINDS_OF_KEY)}keys?|(?=token)(?!{_after(_HARMLESS_TOKENS)})token"
    r"|secrets?|passw(?:or)?d|passphrase|credentials?|(?<=[_;])pwd)"
    # In lower case these are more often a `sort_key` or a `first_pass`.
    rf"|(?<=_)(?:KEY|AUTH|PASS)|(?=PAT){_after('GH GITHUB GITLAB AZURE DEVOPS DOCKER')}PAT"
)
_WHICH_ONE = (
    r"[_-]?(?:\d{1,3}|(?i:v\d|old|new|prod(?:uction)?|dev|test|staging|live|backup|primary|secondary"
    r"|value|base(?:64)?|b64|confirm(?:ation)?))"
)
# A name that goes on with one of these tells about a secret, and holds none.
_ABOUT = (
    "id|name|file|path|dir|url|uri|endpoint|host|arn|env|var|header|prefix|source|helper|command|cmd|type|kind|mode"
    "|method|provider|store|manager|backend|format|algorithm|scope|issuer|audience|region|version|hash|hint|field"
    "|policy|count|limit|budget|usage|length|len|size|min|max|ttl|timeout|lifetime|expiry|expires?|expiration"
    "|seconds|minutes|days|ms|at|required|enabled|disabled|set|present|valid|status|error"
)
_TAKES_ANY_SUFFIX = r"(?:(?i:(?<=api_key)|(?<=apikey))|(?<=SECRET)|(?<=SECRET_KEY)|(?<=PASSWORD)|(?<=_TOKEN))"
_ANY_SUFFIX = rf"{_TAKES_ANY_SUFFIX}(?:_(?!(?i:(?:{_ABOUT})s?)(?![A-Za-z]))[A-Za-z0-9]{{1,20}}+){{1,3}}"

ENDING = rf"(?:{_WORD})(?:(?:{_WHICH_ONE}){{1,2}}|{_ANY_SUFFIX})?"
"""A pattern for a secret's name, from one of the `HINTS` on."""
HINTS = ("key", "token", "secret", "pass", "credential", "pwd", "auth", "pat")

_NAME = rf"(?:{ENDING}|(?i:authorization|cookie|^x-.*-(?:key|auth)|bearer_token_\w+|custom_headers))$"
_LONGEST_NAME = 200


@lru_cache(maxsize=2048)
def is_secret_name(name: str) -> bool:
    return re.search(_NAME, name[-_LONGEST_NAME:]) is not None


def secrets_in(named: Mapping[str, str]) -> list[str]:
    """The credentials among headers or environment variables: each whole, and without a scheme such as `Bearer`."""
    values = [value.strip() for name, value in named.items() if is_secret_name(name)]
    return [secret for value in values for secret in dict.fromkeys((value, value.rpartition(" ")[2]))]
