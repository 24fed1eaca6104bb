"""What happened, redacted: one record format for the provider and the fakes. `docs/journal.md` describes it."""

import json
import os
from collections import deque
from collections.abc import Callable, Iterable

from simulators.conversation import Call, JsonObject, ReplyBlock, Text
from simulators.engine.answer import Answer
from simulators.redaction import redact
from simulators.seeded import iso_time

VERSION = 1
_CAPACITY = 32 * 2**20

Deferred = Callable[[], JsonObject]
"""Makes a record when somebody reads it: most never are, and redaction is slow."""


def record(kind: str, fields: JsonObject, secrets: Iterable[str] = ()) -> JsonObject:
    clean: JsonObject = redact({"version": VERSION, "type": kind, **fields}, secrets)
    return clean


def describe(block: ReplyBlock) -> JsonObject:
    """A block of a reply, under the name that a scenario gives it."""
    if isinstance(block, Call):
        arguments = {"args": block.args} if block.args or block.arguments == "{}" else {"raw_args": block.arguments}
        return {
            "call": {"name": block.name, **({"namespace": block.namespace} if block.namespace else {}), **arguments}
        }
    return {"say" if isinstance(block, Text) else "think": block.text}


def summarise(answer: Answer) -> JsonObject:
    """What a request asked and how it was answered. It holds on to nothing of the parsed request."""
    situation, fault = answer.situation, answer.fault
    request = situation.request
    is_http_error = fault and fault.kind == "error" and not (fault.committed and request.stream)
    return {
        "time": iso_time(answer.reply.created * 1000),
        "wire": request.wire,
        "model": request.model,
        "stream": request.stream,
        "cli": situation.cli,
        "side": situation.side,
        "turn": situation.turn,
        "step": situation.step,
        "user": situation.user,
        "result": situation.results[-1].text if situation.results else None,
        "tools": [tool.name for tool in situation.tools],
        "rule": answer.rule,
        "reply": [describe(block) for block in answer.reply.blocks],
        "stop": None if fault else answer.reply.stop,
        "usage": None if fault else answer.reply.usage._asdict(),
        "fault": fault and {"kind": fault.kind, "committed": fault.committed, "after": fault.after},
        "status": fault.failure.status if fault and is_http_error else 200,
        "miss": answer.miss,
    }


def append(path: str, *entries: JsonObject) -> None:
    """Each line in one write, so that many processes can share the file."""
    descriptor = os.open(path, os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o600)
    try:
        for entry in entries:
            os.write(descriptor, json.dumps(entry, ensure_ascii=False).encode(errors="backslashreplace") + b"\n")
    finally:
        os.close(descriptor)


class Journal:
    """The latest records, in the order they began, up to a size."""

    def __init__(self) -> None:
        self._entries: deque[tuple[Deferred, int]] = deque()
        self._size = 0
        self.dropped = 0

    def add(self, entry: Deferred, size: int) -> None:
        self._entries.append((entry, size))
        self._size += size
        while self._size > _CAPACITY and len(self._entries) > 1:
            self._size -= self._entries.popleft()[1]
            self.dropped += 1

    def read(self) -> list[JsonObject]:
        return [entry() for entry, _ in list(self._entries)]
