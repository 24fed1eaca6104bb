"""Finds the words by which a rule can tell one conversation from others."""

import re
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from simulators.conversation import JsonObject, Message, Result, Text
from simulators.engine.facts import Facts
from simulators.recording.session import Turn
from simulators.redaction import MASK, redact

Side = Literal["system", "history", "results"]

EXCERPT = r"(?<!\S)\S.{18,78}\S(?!\S)"
_LONGEST_WHOLE_LINE = 80
# What a replay will not say in the same way: a secret, a date, a time or a UUID.
_PASSING = re.compile(
    rf"{re.escape(MASK)}|\d{{4}}-\d\d-\d\dT?|\d\d?:\d\d(?::\d\d(?:\.\d+)?)?"
    r"|(?i:[0-9a-f]{8}(?:-[0-9a-f]{4}){4}[0-9a-f]{8})"
)


class Context(NamedTuple):
    """One side of a turn, such as its system text."""

    lines: tuple[str, ...]
    """What a rule may quote."""
    seen: str
    """All that the rule's condition would search, in any of the turn's requests."""


def context(turn: Turn, secrets: Sequence[str], side: Side) -> Context:
    """Empty for a CLI, whose requests hold much that changes from run to run."""
    situations = [attempt.situation for attempt in turn.attempts if attempt.situation]
    if turn.client.cli or not situations:
        return Context((), "")
    views = [Facts(situation)["system" if side == "system" else "text"] for situation in situations]
    if side == "results":
        lines = _lasting_lines([result.text for result in situations[-1].results], secrets)
    else:
        texts = views[:1] if side == "system" else _history(situations[0].request.messages)
        # An agent may hand over, or trim its history, in the middle of a turn.
        lines = tuple(line for line in _lasting_lines(texts, secrets) if all(line in view for view in views))
    return Context(lines, "\n".join(views))


def _history(messages: Sequence[Message]) -> list[str]:
    """The surest first: tools may answer otherwise next time. A replay spells calls and reasoning in its own way."""
    kinds = (("user", Text), ("assistant", Text), ("user", Result))
    return [
        block.text
        for role, kind in kinds
        for message in messages
        for block in message.blocks
        if message.role == role and isinstance(block, Text | Result) and isinstance(block, kind)
    ]


def _lasting_lines(texts: Sequence[str], secrets: Sequence[str]) -> tuple[str, ...]:
    parts = _PASSING.split("\n".join(redact(texts, secrets)))
    return tuple(dict.fromkeys(filter(None, (line.strip() for part in parts for line in part.splitlines()))))


def conditions(key: str, contexts: Sequence[Context]) -> list[tuple[Context, JsonObject]]:
    """A `when` for each, in an order in which none takes another's requests. Empty if there is no such order."""
    found = [(own, _telling(own, [other for other in contexts if other is not own])) for own in contexts]
    result = [(own, {key: passage}) for own, passage in found if passage]
    # What is left says nothing that another does not say too, so the fullest goes first.
    left = sorted((own for own, passage in found if not passage), key=lambda own: sum(map(len, own.lines)))
    while len(left) > 1:
        if not (passage := _telling(own := left.pop(), left)):
            return []
        result.append((own, {key: passage}))
    return [*result, *((own, {"not": {"any": [when for _, when in result]}}) for own in left)]


def _telling(own: Context, others: Sequence[Context]) -> str | None:
    """A short passage that none of the others holds."""
    return next((passage for passage in _passages(own.lines) if not any(passage in o.seen for o in others)), None)


def _passages(lines: Sequence[str]) -> Iterator[str]:
    for line in lines:
        if len(line) > _LONGEST_WHOLE_LINE:
            yield from re.findall(EXCERPT, line)
        yield line
