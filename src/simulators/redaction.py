"""Takes secrets out of whatever is about to be stored or shown.

Time is linear in the text. A pattern is tried only where one of its hints stands, and is compiled only then. One that
fails never reads past a character that its next try would need before it, such as a quote, a space or `=`.
"""

import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from simulators.conversation import Json, compact_json

MASK = "[redacted]"
NAMED = "a value under a secret's name"


class Secret(NamedTuple):
    start: int
    end: int
    kind: str
    """In words that give nothing away."""


_KINDS_OF_KEY = ("api", "access", "private", "secret", "signing", "subscription")
_AFTER_A_KIND = "|".join(f"(?<={kind})|(?<={kind}[_-])" for kind in _KINDS_OF_KEY)
_NAME = (
    rf"(?:(?:{_AFTER_A_KIND})keys?|secrets?|passw(?:or)?d|passphrase|credentials?"
    r"|(?<!page_)(?<!page)(?<!next_)(?<!next)token)"
)
# In capitals or as a header, any name that ends in "key" counts. In an argument it is more often a `sort_key`.
_SECRET_NAME = rf"(?:(?i:{_NAME}|authorization|cookie|^x-.*-(?:key|auth)|bearer_token_\w+|custom_headers)|_KEY|_AUTH)$"
_LONGEST_NAME = 200
_QUOTE = r"\\?[\"']"
_WORD = r"[^\s\"'&,;\\\x1b]+"
# A word may also begin right after an escape: \n in JSON text, %20 in a URL, or a terminal's colour.
_START = r"(?:(?<![A-Za-z0-9_-])|(?<=\\[nrt])|(?<=%[0-9A-F]{2})|(?<=\[m)|(?<=[\[;]\dm)|(?<=[\[;]\d\dm))"
_WELL_KNOWN = {
    "sk-": r"sk-[\w-]{16,}",
    **dict.fromkeys(("sk_", "rk_"), r"[sr]k_(?:live|test)_\w{16,}"),
    "aiza": r"AIza[\w-]{30,}",
    "ya29.": r"ya29\.[\w.-]{20,}",
    **dict.fromkeys(("akia", "asia"), r"(?:AKIA|ASIA)[A-Z0-9]{16}\b"),
    "absk": r"ABSK[\w+/=]{20,}",
    **dict.fromkeys(("gh", "github_pat_", "hf_", "npm_"), r"(?:gh[pousr]|github_pat|hf|npm)_\w{20,}"),
    **dict.fromkeys(("xox", "glpat-"), r"(?:xox[a-z]|glpat)-[\w-]{10,}"),
    "eyj": r"eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*",
}
# Without its last line, it ends where the base64 does.
_PRIVATE_KEY = (
    r"(-----BEGIN [A-Z ]*PRIVATE KEY-----"
    r"(?:(?s:(?!-----).){0,16384}-----END [A-Z ]*PRIVATE KEY-----|(?:(?:\s|\\+[nr]){0,16}[A-Za-z0-9+/=]{16,}){0,512}))"
)
_BARE = r"[\w+/=!@#$%^&*~-]"
_LABELLED = (
    rf"(?:(?i:{_NAME})|(?<=_)KEY)(?:"
    # A quoted value: password="two words", "api_key": "x".
    rf"(?:{_QUOTE})? *[:=] *{_QUOTE}([^\"'\\\r\n]+)(?={_QUOTE})"
    # A bare value, unless it is code: TOKEN=x, but not token==None or api_key=os.environ["K"].
    rf"|=(?![=$\[]|[\w.]+[(\[]|None\b)({_WORD})"
    # A bare value after a space, if it looks like no word: aws_secret_access_key = wJalr7/K...
    rf"| *[:=] +(?!\$)(?={_BARE}*\d)({_BARE}{{8,}})(?![\w.(\[]))"
)
_AUTHORIZATION = rf"(?i:Authorization(?:{_QUOTE})?: *(?:{_QUOTE})?(?:Bearer|Basic|token) +)({_WORD})"
# As curl shows a header, and as Python prints its name and value: (b'x-api-key', b'...').
_KEY_HEADER = r"(?<=-)(?i:api-key): +([\w+/=-]{16,})"
_HEADER_PAIR = r"(?i:api-key|authorization)', b?'(?=[^'\\\r\n]*\d)([^'\\\r\n]{8,})(?='\))"
_IN_A_URL = rf"(?<=[?&])(?:key|sig|X-Amz-Signature)=({_WORD})"
# A hint in lower case, a pattern that begins where the hint does, and what the pattern's last group then holds.
_LOOKS = (
    *((hint, f"{_START}({pattern})", "a well-known kind of key") for hint, pattern in _WELL_KNOWN.items()),
    ("-----begin ", _PRIVATE_KEY, "a private key"),
    *((hint, _LABELLED, NAMED) for hint in ("key", "secret", "pass", "credential", "token")),
    ("api-key: ", _KEY_HEADER, NAMED),
    *((hint, _HEADER_PAIR, NAMED) for hint in ("api-key', ", "authorization', ")),
    ("authorization", _AUTHORIZATION, "an Authorization header"),
    ("bearer ", rf"(?i:Bearer) +(?=[\w.~+/=-]{{16}})({_WORD})", "a bearer token"),
    *((hint, _IN_A_URL, "a key in a URL") for hint in ("key=", "sig=", "x-amz-signature=")),
    *(
        (flag, rf"{flag} *({_WORD})", "a secret on a command line")
        for flag in ("--api-key ", "--password ", "--token ")
    ),
    ("cookie:", r"Cookie: *([\w-]+=[^\r\n\"'\\]+)", "a cookie"),
    ("://", r"://[^\s/:@\"\\]{0,256}:([^\s/\"\\]{1,256})(?=@)", "a password in a URL"),
)
# Settings whose entries can be credentials under any name, such as an MCP server's DATABASE_URL.
_PRIVATE_TABLES = frozenset(("env", "variables", "headers", "http_headers", "query_params"))
# Each request of a conversation repeats the texts of the one before.
_LONGEST_REMEMBERED = 50_000


def _by_looks(text: str) -> Iterator[Secret]:
    # Unlike `text.lower()`, this keeps every character in its place.
    lower = text.lower() if text.isascii() else text.encode("ascii", "replace").decode().lower()
    for hint, pattern, kind in _LOOKS:
        if (at := lower.find(hint)) < 0:
            continue
        match = re.compile(pattern).match
        while at >= 0:
            if found := match(text, at):
                yield Secret(*found.span(found.lastindex or 0), kind)
            at = lower.find(hint, found.end() if found else at + 1)


@lru_cache(maxsize=2048)
def _by_looks_remembered(text: str) -> tuple[Secret, ...]:
    return tuple(_by_looks(text))


def _by_value(text: str, literals: Sequence[str]) -> Iterator[Secret]:
    for literal in literals:
        end = 0
        while (at := text.find(literal, end)) >= 0:
            yield Secret(at, end := at + len(literal), "the value of a secret variable")


def find(text: str, literals: Sequence[str] = ()) -> list[Secret]:
    """In order, with those that overlap joined. What is masked already is no secret."""
    by_looks = _by_looks(text) if len(text) > _LONGEST_REMEMBERED else _by_looks_remembered(text)
    joined: list[Secret] = []
    for secret in sorted([*by_looks, *_by_value(text, literals)]):
        if joined and secret.start < joined[-1].end:
            joined[-1] = joined[-1]._replace(end=max(secret.end, joined[-1].end))
        else:
            joined.append(secret)
    return [secret for secret in joined if text[secret.start : secret.end] != MASK]


def masked(text: str, secrets: Sequence[Secret]) -> str:
    starts, ends = [0, *(secret.end for secret in secrets)], [*(secret.start for secret in secrets), len(text)]
    return MASK.join([text[start:end] for start, end in zip(starts, ends, strict=True)])


@lru_cache(maxsize=2048)
def is_secret_name(name: str) -> bool:
    return re.search(_SECRET_NAME, name[-_LONGEST_NAME:]) is not None


def holds_secret(key: str, name: Json) -> bool:
    """`name` is the same object's member of that name: HAR files and manifests list entries as a name and a value."""
    return is_secret_name(name if key == "value" and isinstance(name, str) else key)


def secrets_in(named: Mapping[str, str]) -> list[str]:
    """The credentials among headers or environment variables."""
    return [value.rpartition(" ")[2] for name, value in named.items() if is_secret_name(name)]


def could_be_real(known: Iterable[str]) -> list[str]:
    """A dummy such as `test` or `anything` is also a word, and masking it everywhere would ruin ordinary text."""
    return [secret for secret in set(known) if len(secret) >= (12 if secret.isalpha() else 8) and secret not in MASK]


def redact(value: Json, known: Iterable[str] = ()) -> Json:
    """A copy of JSON data without its secrets: by their names, by their looks, and the `known` ones anywhere."""
    literals = could_be_real(known)

    def clean_text(text: str) -> str:
        return masked(text, secrets) if (secrets := find(text, literals)) else text

    def clean(item: Json, is_secret: bool = False) -> Json:
        if isinstance(item, str):
            return MASK if is_secret and item else clean_text(item)
        if isinstance(item, Mapping):
            name = item.get("name")
            return {clean_text(key): clean(member, holds_secret(key, name)) for key, member in item.items()}
        return [clean(member, is_secret) for member in item] if isinstance(item, list | tuple) else item

    return clean(value)


def mask_settings(text: str) -> str:
    """A JSON object or a `dotted.name=value`, without the values of its variables and headers. Other text stays."""
    if assignment := re.match(r"([\w-]+(?:\.[^\s.=]+)+)=", text):
        return assignment[0] + MASK if _is_private(assignment[1]) else text
    try:
        document = json.loads(text.removeprefix("\ufeff"))
        cleaned = _without_private(document, False) if isinstance(document, dict) else document
    except (ValueError, RecursionError):
        return text
    return text if cleaned == document else compact_json(cleaned)


def _is_private(dotted_name: Json) -> bool:
    return isinstance(dotted_name, str) and not _PRIVATE_TABLES.isdisjoint(dotted_name.split("."))


def _without_private(item: Json, is_private: bool) -> Json:
    if isinstance(item, list):
        return [_without_private(member, is_private) for member in item]
    if not isinstance(item, dict):
        return MASK if is_private and isinstance(item, str) and item else item
    # ACP gives an entry as a `name` and a `value`, and codex an edit as a `keyPath` and a `value`.
    if "value" in item and (is_private or _is_private(item.get("keyPath"))) and item.keys() & {"name", "keyPath"}:
        return item | {"value": _without_private(item["value"], True)}
    return {
        name: _without_private(
            member, is_private or _is_private(name) or (isinstance(member, str) and is_secret_name(name))
        )
        for name, member in item.items()
    }
