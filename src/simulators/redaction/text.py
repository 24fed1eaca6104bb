"""Finds the secrets in a string."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, lru_cache
from typing import NamedTuple

from simulators.redaction.looks import LOOKS

MASK = "[redacted]"
# Each request of a conversation repeats the texts of the one before.
_LONGEST_REMEMBERED = 50_000
_LONGEST_COMMAND = 1000
_END_OF_COMMAND = r"(?<![\\\r])\r?\n| \| | && "

_compiled = cache(re.compile)


class Secret(NamedTuple):
    start: int
    end: int
    kind: str
    """In words that give nothing away."""


def find(text: str, literals: Sequence[str] = ()) -> list[Secret]:
    """In order, with those that overlap joined. What is masked already is no secret."""
    by_looks = _by_looks(text) if len(text) > _LONGEST_REMEMBERED else _by_looks_remembered(text)
    joined: list[Secret] = []
    for secret in sorted([*by_looks, *_by_value(text, literals)]):
        if joined and secret.start < joined[-1].end:
            joined[-1] = joined[-1]._replace(end=max(secret.end, joined[-1].end))
        else:
            joined.append(secret)
    return [secret for secret in joined if text[secret.start : secret.end] not in (MASK, "")]


def masked(text: str, secrets: Sequence[Secret]) -> str:
    starts, ends = [0, *(secret.end for secret in secrets)], [*(secret.start for secret in secrets), len(text)]
    return MASK.join([text[start:end] for start, end in zip(starts, ends, strict=True)])


def could_be_real(known: Iterable[str]) -> list[str]:
    """A dummy such as `test` or `anything` is also a word, and masking it everywhere would ruin ordinary text."""
    return [secret for secret in set(known) if len(secret) >= (12 if secret.isalpha() else 8) and secret not in MASK]


def spellings(known: Iterable[str]) -> list[str]:
    """What to search for: each as it is, as JSON quotes it, and line by line, since tools number lines."""
    return could_be_real(spelling for secret in could_be_real(known) for spelling in _spellings(secret))


@lru_cache(maxsize=256)
def _spellings(secret: str) -> tuple[str, ...]:
    quoted = (json.dumps(secret, ensure_ascii=is_ascii)[1:-1] for is_ascii in (True, False))
    return secret, *quoted, *map(str.strip, secret.splitlines())


def _by_value(text: str, literals: Sequence[str]) -> Iterator[Secret]:
    for literal in literals:
        end = 0
        while (at := text.find(literal, end)) >= 0:
            yield Secret(at, end := at + len(literal), "the value of a secret variable")


def _by_looks(text: str) -> Iterator[Secret]:
    # Unlike `text.lower()`, this keeps every character in its place.
    lower = text.lower() if text.isascii() else text.encode("ascii", "replace").decode().lower()
    for look in [look for look in LOOKS if look.hint in lower and look.program in lower]:
        at = lower.find(look.hint)
        while at >= 0:
            lead = _compiled(look.lead).match(text, at)
            found = lead and _is_run_by(look.program, lower, at) and _compiled(look.value).match(text, lead.end())
            if found:
                yield Secret(*found.span(found.lastindex or 0), look.kind)
            at = lower.find(look.hint, found.end() if found else at + 1)


@lru_cache(maxsize=2048)
def _by_looks_remembered(text: str) -> tuple[Secret, ...]:
    return tuple(_by_looks(text))


def _is_run_by(program: str, text: str, at: int) -> bool:
    start = text.rfind(program, max(0, at - _LONGEST_COMMAND), at)
    return start >= 0 and not _compiled(_END_OF_COMMAND).search(text, start, at)
