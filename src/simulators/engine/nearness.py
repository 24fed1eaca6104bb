"""Why a `when` does not hold, and how near it came. Only a miss needs this."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from simulators.conversation import Json, compact_json
from simulators.engine.answer import Objection
from simulators.engine.conditions import ON_TEXT, match, pick
from simulators.engine.facts import Facts
from simulators.redaction import redact

if TYPE_CHECKING:
    from simulators.engine.script import When

_LONGEST_QUOTE = 200
_LEAD = 60
_SHORTEST_PIECE = 4
# Rules are ranked by this much of a text, and a quote is redacted with this much on each side of it.
_REACH = 20_000
# A quote is cut between these, since half of a secret would slip past redaction. Chinese has no spaces to cut at.
_WORD = r"[^\s,\u2e80-\U0010ffff]*"
_REGEX_SYNTAX = r"\\.|\(\?P<\w+>|\(\?[a-z]*[:)]|\[[^\]]*\]|\{[\d,]*\}|[.*+?^$|()]"


class Distance(NamedTuple):
    """The least is the nearest."""

    fails: bool
    text_unmatched: bool
    """What a request says is the best sign of the rule that it was meant for."""
    failures: int
    text_missing: float
    fewer_conditions: int


def distance(when: When, facts: Facts) -> Distance:
    failed = list(_failed(when, facts))
    failed_texts = [(key, wanted) for key, wanted in failed if _is_on_text(key, wanted)]
    text_matched = not failed_texts and any(_is_on_text(key, wanted) for key, wanted in when.items())
    shares = [_nearest_piece(facts[key][:_REACH], w)[1] for key, w in failed_texts if key in ON_TEXT and facts[key]]
    # Less than half is likely to be chance.
    missing = min((1 - share for share in shares if share >= 0.5), default=1)
    return Distance(bool(failed), not text_matched, len(failed), missing, -len(when))


def objections(when: When, facts: Facts) -> list[Objection]:
    """One for each condition that fails."""
    return [_objection(key, wanted, facts) for key, wanted in _failed(when, facts)]


def _objection(key: str, wanted: Json, facts: Facts) -> Objection:
    if key == "not":
        holding = ", ".join(f"{name} {_wish(name, value)}" for name, value in wanted.items())
        return Objection(key, holding, "this to fail", f"not: wanted this to fail, but it holds: {holding}")
    if key == "any":
        failing = " | ".join(str(objections(branch, facts)[0]) for branch in wanted)
        return Objection(key, failing, "one to hold", f"any: none holds ({failing})")
    if key in ("body", "header"):
        [(path, value)] = wanted.items()
        return Objection(f"{key}.{path}", _quote(pick(facts[key], path)), _quote(value))
    if facts[key] is None:
        return Objection(key, "none", _wish(key, wanted))
    return Objection(key, _quote_near(facts[key], wanted) if key in ON_TEXT else _quote(facts[key]), _wish(key, wanted))


def _failed(when: When, facts: Facts) -> Iterator[tuple[str, Json]]:
    """Each path of `body` and `header` is a condition of its own."""
    for key, wanted in when.items():
        for one in [dict([pair]) for pair in wanted.items()] if key in ("body", "header") else [wanted]:
            if match({key: one}, facts) is None:
                yield key, one


def _is_on_text(key: str, wanted: Json) -> bool:
    if key == "any":
        return all(any(_is_on_text(*condition) for condition in branch.items()) for branch in wanted)
    return key in ON_TEXT


def _nearest_piece(text: str, wanted: list[list[str]]) -> tuple[int, float]:
    """Where the text comes nearest to the first pattern that it fails, and what share of that pattern it has there."""
    kind, value = next((pattern for pattern in wanted if match({"text": [pattern]}, {"text": text}) is None), wanted[0])
    literal = _folded(max(re.split(_REGEX_SYNTAX, value), key=len) if kind == "regex" else value)
    folded = _folded(text)
    head, tail = _longest_start(literal, folded), _longest_start(literal[::-1], folded[::-1])[::-1]
    if max(len(head), len(tail)) < min(_SHORTEST_PIECE, len(literal) or 1):
        return 0, 0
    place = folded.find(head) + len(head) if len(head) >= len(tail) else folded.rfind(tail)
    return place, min(1, (len(head) + len(tail)) / len(literal))


def _folded(text: str) -> str:
    """In lower case, and as long as it was."""
    return text.replace("İ", "i").lower()


def _longest_start(literal: str, text: str) -> str:
    return literal[: bisect_left(range(len(literal)), True, key=lambda last: literal[: last + 1] not in text)]


def _quote_near(text: str, wanted: list[list[str]]) -> str:
    """A long text is quoted from just before the place that nearly matched."""
    place = _nearest_piece(text, wanted)[0] if len(compact_json(text)) > _LONGEST_QUOTE else 0
    if place < _LONGEST_QUOTE - _LEAD:
        return _quote(text)
    # First, since the cut may part a secret from the name that gives it away.
    around = redact(text[max(place - _REACH, 0) : place + _REACH])
    start = max(_nearest_piece(around, wanted)[0] - _LEAD, 0)
    return "..." + _quote(re.sub(rf"\A{_WORD},?\s*", "", around[start:]))


def _wish(key: str, wanted: Json) -> str:
    if key not in ON_TEXT:
        return _quote(wanted)
    words = {"contains": "text containing", "equals": "exactly", "regex": "a match for"}
    return " and ".join(
        f"{words[kind]} /{v}/" if kind == "regex" else f"{words[kind]} {_quote(v)}" for kind, v in wanted
    )


def _quote(value: Json) -> str:
    text = compact_json(value)
    if len(text) <= _LONGEST_QUOTE:
        return text
    return re.sub(f"{_WORD}$", "", text[:_LONGEST_QUOTE]) + "..."
