"""How much of a reply a response carried before it broke off. The wire's own reader says, as it would in a client."""

from __future__ import annotations

import re
from collections.abc import Sequence
from contextlib import suppress
from itertools import takewhile
from operator import eq
from typing import TYPE_CHECKING

from simulators.conversation import Call, JsonObject, Reply, Thought, compact_json
from simulators.wires import answers
from simulators.wires.base import StreamFailed, Wire

if TYPE_CHECKING:
    from simulators.journal.shapes import Sent


def sent(parts: Sequence[JsonObject], wire: Wire, response: JsonObject) -> list[Sent]:
    """For each of a record's `reply`. `response` is that record's too."""
    got = _received(wire, response)
    # Some wires mark no border between two texts.
    texts = {"say": got.text, "think": "".join(block.text for block in got.blocks if isinstance(block, Thought))}
    calls, blocks_before, found = iter(got.calls), 0, []
    for part in parts:
        if "call" in part:
            found.append(_of_call(part, next(calls, None)))
        elif kind := next((kind for kind in texts if kind in part), None):
            start = _shared_start(part[kind], texts[kind])
            texts[kind] = texts[kind][len(start) :]
            found.append(start == part[kind] or start or False)
        else:
            found.append(any(place >= blocks_before for place, _ in got.asides))
            continue
        blocks_before += 1
    return found


def within(parts: Sequence[JsonObject], found: Sequence[Sent]) -> list[Sent]:
    """For parts that have been redacted since. The beginning of a secret would not be recognised as one."""
    pairs = zip(parts, found, strict=True)
    return [_shared_start(_text(part), start) if isinstance(start, str) else start for part, start in pairs]


def _shared_start(one: str, other: str) -> str:
    return one[: sum(takewhile(bool, map(eq, one, other)))]


def _text(part: JsonObject) -> str:
    if call := part.get("call"):
        return str(call["raw_args"]) if "raw_args" in call else compact_json(call["args"])
    return str(part.get("say") or part.get("think"))


def _of_call(part: JsonObject, got: Call | None) -> Sent:
    if got is None:
        return False
    whole = _text(part)
    return got.arguments == whole or (bool(got.args) and got.args == part["call"].get("args")) or _start(whole, got)


def _start(whole: str, got: Call) -> str:
    """Spaces between the values of JSON make no difference."""
    bare = re.sub(r'("(?:[^"\\]|\\.)*"?)|\s+', lambda found: found[1] or "", got.arguments)
    return max(_shared_start(whole, got.arguments), _shared_start(whole, bare), key=len)


def _received(wire: Wire, response: JsonObject) -> Reply:
    """Up to the first event that is an error, or broken."""
    reader = wire.reader()
    with suppress(StreamFailed, *answers.MALFORMED):
        answers.feed(reader, response)
    return reader.reply()
