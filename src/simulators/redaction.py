"""Takes secrets out of whatever is about to be stored or shown."""

import re
from collections.abc import Iterable, Mapping
from functools import lru_cache

from simulators.conversation import Json

MASK = "[redacted]"

_NAME = (
    r"(?:(?:api|access|private|secret|signing|subscription)[_-]?keys?|secrets?|passw(?:or)?d|passphrase|credentials?"
    r"|(?<!page_)(?<!page)(?<!next_)(?<!next)token)"
)
# In capitals or as a header, any name that ends in "key" counts. In an argument it is more often a `sort_key`.
_SECRET_NAME = rf"(?:(?i:{_NAME}|authorization|cookie|^x-.*-(?:key|auth)|bearer_token_\w+|custom_headers)|_KEY|_AUTH)$"
# Inside JSON text, a word may begin right after the letter of an escape such as \n.
_START = r"(?:(?<![A-Za-z0-9_-])|(?<=\\[nrt]))"
_WELL_KNOWN = (
    rf"{_START}(?:sk-[\w-]{{16,}}|[sr]k_(?:live|test)_\w{{16,}}|AIza[\w-]{{30,}}|ya29\.[\w.-]{{20,}}"
    r"|(?:AKIA|ASIA)[A-Z0-9]{16}\b|ABSK[\w+/=]{20,}|(?:gh[pousr]|github_pat|hf|npm)_\w{20,}|(?:xox[a-z]|glpat)-[\w-]{10,}"
    r"|eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*)"
    r"|-----BEGIN [A-Z ]*PRIVATE KEY-----(?s:.*?)(?:-----END [A-Z ]*PRIVATE KEY-----|\Z)"
)
_LABEL = rf"(?:(?i:{_NAME})|_KEY)"
_QUOTE = r"\\?[\"']"
_WORD = r"[^\s\"'&,;\\]+"
_NAME_HINTS = ("key", "secret", "pass", "credential", "token")
_KNOWN_HINTS = (
    "sk-",
    "k_live",
    "k_test",
    "aiza",
    "ya29",
    "akia",
    "asia",
    "absk",
    "gh",
    "_pat_",
    "hf_",
    "npm_",
    "xox",
    "glpat",
    "eyj",
    "-----",
)
# Each pattern's first group is a label, which stays. The patterns are slow, so one runs only on text with a hint of it.
_PATTERNS = (
    (_KNOWN_HINTS, f"()(?:{_WELL_KNOWN})"),
    # A quoted value: password="two words", "api_key": "x".
    (_NAME_HINTS, rf"({_LABEL}(?:{_QUOTE})? *[:=] *{_QUOTE})[^\"'\\\n]+(?={_QUOTE})"),
    # A bare value, unless it is code: TOKEN=x, but not token==None or api_key=os.environ["K"].
    (_NAME_HINTS, rf"({_LABEL}=)(?![=$\[]|[\w.]+[(\[]|None\b){_WORD}"),
    # A bare value after a space, if it looks like no word: aws_secret_access_key = wJalr7/K...
    (_NAME_HINTS, rf"({_LABEL} *[:=] +)(?=[\w+/=-]*\d)[\w+/=-]{{8,}}(?![\w.(\[])"),
    (("authorization",), rf"((?i:Authorization(?:{_QUOTE})?: *(?:{_QUOTE})?(?:Bearer|Basic|token) +)){_WORD}"),
    (("bearer ",), rf"((?i:Bearer) +)(?=[\w.~+/=-]{{16}}){_WORD}"),
    (("key=", "sig", "--"), rf"([?&](?:key|sig|X-Amz-Signature)=|--(?:api-key|password|token) +){_WORD}"),
    (("cookie:",), r"(Cookie: *)[\w-]+=[^\n\"'\\]+"),
    (("://",), r"(://[^\s/:@]{0,256}:)[^\s/]{1,256}(?=@)"),
)
# Each request of a conversation repeats the texts of the one before.
_LONGEST_REMEMBERED = 50_000


def _by_looks(text: str) -> str:
    lower = text.lower()
    for hints, pattern in _PATTERNS:
        if any(hint in lower for hint in hints):
            text = re.sub(pattern, rf"\1{MASK}", text)
    return text


_by_looks_remembered = lru_cache(maxsize=2048)(_by_looks)


@lru_cache(maxsize=2048)
def is_secret_name(name: str) -> bool:
    return re.search(_SECRET_NAME, name) is not None


def secrets_in(named: Mapping[str, str]) -> list[str]:
    """The credentials among headers or environment variables."""
    return [value.rpartition(" ")[2] for name, value in named.items() if is_secret_name(name)]


def _could_be_real(secret: str) -> bool:
    """A dummy such as `test` or `anything` is also a word, and masking it everywhere would ruin ordinary text."""
    return len(secret) >= (12 if secret.isalpha() else 8)


def redact(value: Json, known: Iterable[str] = ()) -> Json:
    """A copy of JSON data without its secrets: by their names, by their looks, and the `known` ones anywhere."""
    literals = sorted(set(filter(_could_be_real, known)), key=len, reverse=True)

    def clean_text(text: str) -> str:
        for secret in literals:
            text = text.replace(secret, MASK)
        return _by_looks(text) if len(text) > _LONGEST_REMEMBERED else _by_looks_remembered(text)

    def clean(item: Json, is_secret: bool = False) -> Json:
        if isinstance(item, str):
            return MASK if is_secret and item else clean_text(item)
        if isinstance(item, Mapping):
            return {clean_text(key): clean(member, is_secret_name(key)) for key, member in item.items()}
        return [clean(member, is_secret) for member in item] if isinstance(item, list | tuple) else item

    return clean(value)
