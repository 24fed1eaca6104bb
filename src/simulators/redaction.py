"""Takes secrets out of whatever is about to be stored or shown."""

import re
from collections.abc import Iterable, Mapping

from simulators.conversation import Json

MASK = "[redacted]"

# Anything shorter is a dummy, and masking it everywhere would ruin ordinary text.
_SHORTEST_SECRET = 8
_NAME = (
    r"(?:api[_-]?key|access[_-]?key|private[_-]?key|secret(?:[_-]?key)?|passw(?:or)?d|passphrase|credentials?|token)"
)
_SECRET_NAME = rf"(?i)(?:{_NAME}|authorization|cookie|[_-]key|[_-]auth)$"
_HARMLESS_NAMES = frozenset({"prompt_cache_key", "idempotency-key", "sec-websocket-key", "env_key"})
_WELL_KNOWN = (
    r"\bsk-[\w-]{16,}|\b[sr]k_(?:live|test)_\w{16,}|\bAIza[\w-]{30,}|\bya29\.[\w.-]{20,}|\b(?:AKIA|ASIA)[A-Z0-9]{16}\b"
    r"|\b(?:gh[pousr]|github_pat|hf|npm)_\w{20,}|\b(?:xox[a-z]|glpat)-[\w-]{10,}"
    r"|(?<![\w-])eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*"
    r"|-----BEGIN [A-Z ]*PRIVATE KEY-----(?s:.*?)(?:-----END [A-Z ]*PRIVATE KEY-----|\Z)"
)
# The first group is the label, which stays.
_LABELLED = (
    r"(?i)(\bBearer +(?=[\w.~+/=-]{16})|\bAuthorization\\?[\"']?: *\\?[\"']?(?:Bearer|Basic) +"
    r"|[?&](?:key|sig|X-Amz-Signature)="
    rf"|{_NAME}(?:=\\?[\"']?|(?:\\?[\"'])? *[:=] *\\?[\"']|: +(?=[\w+/=.-]*\d)(?=[\w+/=.-]{{{_SHORTEST_SECRET}}}))"
    r"|--(?:api-key|password|token) +|://[^\s/:@]{1,256}:(?=[^\s/@]{1,256}@))(?!\[redacted\])[^\s\"'&@,;\\]+"
)


def is_secret_name(name: str) -> bool:
    return name.lower() not in _HARMLESS_NAMES and re.search(_SECRET_NAME, name) is not None


def secrets_in(named: Mapping[str, str]) -> list[str]:
    """The credentials among headers or environment variables."""
    return [value.rpartition(" ")[2] for name, value in named.items() if is_secret_name(name)]


def redact(value: Json, known: Iterable[str] = ()) -> Json:
    """A copy of JSON data without its secrets: by their names, by their looks, and the `known` ones anywhere."""
    literals = sorted({secret for secret in known if len(secret) >= _SHORTEST_SECRET}, key=len, reverse=True)

    def clean(item: Json) -> Json:
        if isinstance(item, str):
            for secret in literals:
                item = item.replace(secret, MASK)
            return re.sub(_LABELLED, rf"\1{MASK}", re.sub(_WELL_KNOWN, MASK, item))
        if isinstance(item, Mapping):
            return {
                clean(key): MASK if isinstance(v, str) and v and is_secret_name(key) else clean(v)
                for key, v in item.items()
            }
        return [clean(member) for member in item] if isinstance(item, list | tuple) else item

    return clean(value)
