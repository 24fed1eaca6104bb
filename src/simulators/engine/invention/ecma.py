"""A schema's patterns are JavaScript's or Rust's. This spells them for Python."""

import re
import sys
from functools import cache, lru_cache

import regex

from simulators.engine import budget, patterns
from simulators.engine.invention.dialects import Unusable

_TOKEN = re.compile(r"\\[pPux]\{[^{}]*\}|\\[pP]\w|\\k<\w+>|\\c[A-Za-z]|\\.|\(\?<(?![=!])|\[\^?\]|.", re.DOTALL)
_OUTSIDE_A_SET = {"(?<": "(?P<", "[^]": r"[\s\S]", "[]": "(?!)", r"\z": r"\Z"}
_SAMPLES = 32


def matches(pattern: str, text: str) -> bool:
    return patterns.search(for_python(pattern), text, flags=0) is not None


@lru_cache(maxsize=1024)
def for_python(pattern: str, sampled: bool = False) -> str:
    """`sampled` leaves only a few characters of each `\\p{..}`, for writing text with."""
    parts, in_set = [], False
    try:
        for found in _TOKEN.finditer(pattern):
            budget.check()
            parts.append(_spelled(found[0], in_set, sampled))
            in_set = not found[0].endswith("]") or found[0] == r"\]" if in_set else found[0] == "["
        patterns.shortest_match(spelled := "".join(parts))
    except (re.error, regex.error, ValueError, OverflowError) as error:
        raise Unusable(f"the pattern /{pattern[:200]}/ cannot be read: {getattr(error, 'msg', error)}") from None
    return spelled


def _spelled(token: str, in_set: bool, sampled: bool) -> str:
    if token[:2] in (r"\p", r"\P"):
        return _members(token, sampled) if in_set else f"[{_members(token, sampled)}]"
    if token[:3] in (r"\u{", r"\x{"):
        return rf"\U{int(token[3:-1], 16):08x}"
    if token.startswith(r"\k<"):
        return f"(?P={token[3:-1]})"
    if token.startswith(r"\c") and token[2:]:
        return rf"\x{ord(token[2]) % 32:02x}"
    if in_set:
        return "\\" + token if token[0] in "[&~|" else token
    return _OUTSIDE_A_SET.get(token, token)


@lru_cache(maxsize=256)
def _members(unicode_class: str, sampled: bool) -> str:
    runs = [found.span() for found in regex.finditer(f"{unicode_class}+", _all_characters())]
    if sampled:
        in_ascii = [(start, min(end, 127)) for start, end in runs if start < 127]
        runs = in_ascii or [(start, min(end, start + _SAMPLES)) for start, end in runs[:_SAMPLES]]
    return "".join(rf"\U{start:08x}-\U{end - 1:08x}" for start, end in runs)


@cache
def _all_characters() -> str:
    return "".join(map(chr, range(sys.maxunicode + 1)))
