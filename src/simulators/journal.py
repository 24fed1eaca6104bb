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
_MOST_RECORDS = 10_000
_MOST_BULK = 32 * 2**20
_LARGEST_KEPT = 2048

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
    """The latest records, in the order they began. When it is full, old ones lose their bulk before any is lost."""

    def __init__(self) -> None:
        self._entries: deque[tuple[Deferred, str]] = deque(maxlen=_MOST_RECORDS)
        self._bulky: deque[tuple[Callable[[], None], int]] = deque()
        self._bulk = 0
        self.dropped = 0

    def add(self, entry: Deferred, size: int, lighten: Callable[[], None], run: str = "") -> None:
        """`lighten` makes the entry let go of what gives it its size. `run` names the fake that it is from."""
        self.dropped += len(self._entries) == _MOST_RECORDS
        self._entries.append((entry, run))
        self._bulky.append((lighten, size))
        self._bulk += size
        while len(self._bulky) > 1 and (self._bulk > _MOST_BULK or len(self._bulky) > _MOST_RECORDS):
            lighten_oldest, freed = self._bulky.popleft()
            lighten_oldest()
            self._bulk -= freed

    def read(self, run: str | None = None) -> list[JsonObject]:
        return [entry() for entry, source in list(self._entries) if run in (None, source)]


def shorten(fields: JsonObject) -> None:
    """Replace, in place, each value that is large."""
    for key, value in list(fields.items()):
        if len(str(value)) > _LARGEST_KEPT:
            fields[key], fields["shortened"] = type(value)(), True
