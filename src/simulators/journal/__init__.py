"""What happened, redacted: one record format for the provider and the fakes. `docs/journal.md` describes it."""

from __future__ import annotations

import json
import os
from collections import deque
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import count
from typing import TYPE_CHECKING

from simulators.conversation import (
    Aside,
    Call,
    Code,
    Json,
    JsonObject,
    Native,
    ReplyBlock,
    Search,
    Source,
    Text,
    Thought,
)
from simulators.engine.answer import Answer, Fault, Nearest
from simulators.redaction import redact
from simulators.seeded import iso_time

if TYPE_CHECKING:
    from simulators.journal import shapes

VERSION = 1
_MOST_RECORDS = 10_000
_MOST_BULK = 32 * 2**20
_LARGEST_KEPT = 2048

# Shared by all journals, so that a reader's cursor also tells when its journal has been replaced.
_revisions = count(1)


def record(kind: str, fields: Mapping[str, object], secrets: Iterable[str] = ()) -> JsonObject:
    clean: JsonObject = redact({"version": VERSION, "type": kind, **fields}, secrets)
    return clean


def describe(block: ReplyBlock | Aside | Source) -> JsonObject:
    """A part of a reply, under the name that a scenario gives it."""
    if isinstance(block, Call):
        arguments = {"args": block.args} if block.args or block.arguments == "{}" else {"raw_args": block.arguments}
        return {
            "call": {"name": block.name, **({"namespace": block.namespace} if block.namespace else {}), **arguments}
        }
    match block:
        case Text():
            return {"say": block.text} | ({"cite": list(map(describe, block.citations))} if block.citations else {})
        case Thought():
            return {"think": block.text}
        case Search():
            return {"search": {"query": block.query, "results": list(map(describe, block.results))}}
        case Code():
            return {"code": block._asdict()}
        case Native():
            return {"native": {block.codec: block.data}}
        case Source():
            return {key: value for key, value in block._asdict().items() if value}


def summarise(answer: Answer) -> shapes.Summary:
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
        "reply": [describe(part) for part in answer.reply.parts],
        "stop": None if fault else answer.reply.stop,
        "usage": None if fault else answer.reply.usage._asdict(),
        "fault": describe_fault(fault) if fault else None,
        "status": fault.failure.status if fault and is_http_error else 200,
        "miss": answer.miss,
        "nearest": _nearest(answer.nearest) if answer.nearest else None,
    }


def describe_fault(fault: Fault) -> shapes.Fault:
    described: shapes.Fault = {"kind": fault.kind, "committed": fault.committed, "after": fault.after}
    if fault.is_strike:
        described["strike"] = True
    return described


def _nearest(nearest: Nearest) -> shapes.Nearest:
    return {
        "rule": nearest.rule,
        "failed": [{"field": field, "got": got, "wanted": wanted} for field, got, wanted, _ in nearest.objections],
    }


def named(start: JsonObject, place: int) -> JsonObject:
    """A fake's process is named after the place of its `start` in the journal, which is the same on every run."""
    process = f"{start.get('cli')}-{place}"
    return start | {"run": start.get("run") or process, "process": process}


def append(path: str, *entries: JsonObject) -> None:
    """Many processes can share the file. Records begin on a line of their own, and are written whole or not at all."""
    lines = list(map(_line, entries))
    _append(path, lambda: lines)


def append_start(path: str, start: JsonObject) -> JsonObject:
    """Gives the record with its process's name. A pipe has no places, so there that is made of the process's id."""

    def lines() -> list[bytes]:
        nonlocal start
        start = named(start, _count_lines(path) + 1 if os.path.isfile(path) else os.getpid())
        return [_line(start)]

    _append(path, lines)
    return start


def _line(entry: JsonObject) -> bytes:
    return json.dumps(entry, ensure_ascii=False).encode(errors="backslashreplace") + b"\n"


def _count_lines(path: str) -> int:
    with open(path, "rb") as file:
        return sum(block.count(b"\n") for block in iter(lambda: file.read(2**20), b""))


def _append(path: str, make_lines: Callable[[], Sequence[bytes]]) -> None:
    """The lines are made once no other process can write."""
    with open(path, "ab", buffering=0, opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        is_regular = os.path.isfile(path)
        size = _locked_size(file.fileno()) if is_regular else 0
        lines = make_lines()
        unwritten = memoryview(b"".join([b"\n", *lines] if lines and size and _ends_in_mid_line(path) else lines))
        try:
            while unwritten:
                unwritten = unwritten[file.write(unwritten) :]
        except OSError:
            if is_regular:
                file.truncate(size)
            raise


def _locked_size(descriptor: int) -> int:
    """Where files can be locked, it stays so until this one is closed."""
    try:
        import fcntl

        fcntl.flock(descriptor, fcntl.LOCK_EX)
    except (ImportError, OSError):
        pass
    return os.fstat(descriptor).st_size


def _ends_in_mid_line(path: str) -> bool:
    with open(path, "rb") as file:
        file.seek(-1, os.SEEK_END)
        return file.read(1) != b"\n"


class Entry:
    """A place in a journal. Its record is made when somebody reads it: most never are, and redaction is slow."""

    __slots__ = ("revision", "serial", "size")
    serial: int
    size: int
    revision: int
    """When it was added or, later, closed."""
    run = ""
    """The run of a fake that it is from."""

    def is_open(self) -> bool:
        return False

    def read(self, brief: bool = False) -> JsonObject:
        """A brief record may leave out the bytes on the wire."""
        raise NotImplementedError

    def request_body(self) -> Json:
        """With any stored history, and not redacted."""
        raise NotImplementedError

    def lighten(self) -> None:
        """Let go of whatever is large."""
        raise NotImplementedError


class Written(Entry):
    """A record that came ready-made."""

    def __init__(self, fields: JsonObject) -> None:
        self._fields = fields
        self.run = fields.get("run") or ""

    def read(self, brief: bool = False) -> JsonObject:
        return {**self._fields, "serial": self.serial}

    def request_body(self) -> Json:
        return self._fields.get("body")

    def lighten(self) -> None:
        shorten(self._fields)


class Journal:
    """The latest records, in the order they began. When it is full, old ones lose their bulk before any is lost."""

    def __init__(self) -> None:
        self._entries: deque[Entry] = deque(maxlen=_MOST_RECORDS)
        self._bulky: deque[Entry] = deque()
        self._bulk = 0
        self.added = 0
        self.name = os.urandom(4).hex()
        """Tells it from the one before a reset or a restart, whose records had the same serials."""
        self._first_revision = self.revision = next(_revisions)

    @property
    def dropped(self) -> int:
        return self.added - len(self._entries)

    def add(self, entry: Entry) -> None:
        entry.serial = self.added = self.added + 1
        entry.revision = self.revision = next(_revisions)
        self._entries.append(entry)

    def close(self, entry: Entry, size: int) -> None:
        """The entry is complete, and holds about so many bytes."""
        entry.revision = self.revision = next(_revisions)
        entry.size = size
        self._bulky.append(entry)
        self._bulk += size
        while len(self._bulky) > _MOST_RECORDS:
            self._bulk -= self._bulky.popleft().size
        while len(self._bulky) > 1 and self._bulk > _MOST_BULK:
            oldest = self._bulky.popleft()
            oldest.lighten()
            self._bulk -= oldest.size

    def read(self, run: str | None = None) -> list[JsonObject]:
        return [entry.read() for entry in list(self._entries) if run in (None, entry.run)]

    def find(self, serial: int) -> Entry | None:
        return self._entries[serial - self.dropped - 1] if self.dropped < serial <= self.added else None

    def knows(self, revision: int) -> bool:
        return self._first_revision <= revision <= self.revision

    def changed_after(self, revision: int) -> list[Entry]:
        """In the order of their changes. Those that are open may change at any time, so they always count."""
        changed = [entry for entry in self._entries if entry.revision > revision or entry.is_open()]
        return sorted(changed, key=lambda entry: entry.revision)


def shorten(fields: JsonObject) -> None:
    """Replace, in place, each value that is large."""
    for key, value in list(fields.items()):
        if len(str(value)) > _LARGEST_KEPT:
            fields[key], fields["shortened"] = type(value)(), True
