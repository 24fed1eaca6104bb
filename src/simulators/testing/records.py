"""The journal's records as objects. `docs/journal.md` explains the fields."""

import json
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field, fields
from functools import cached_property
from typing import ClassVar, Self, cast

from simulators import clients
from simulators.conversation import Json, JsonObject, Refused
from simulators.history import NO_RECALL
from simulators.journal import describe
from simulators.journal.shapes import Record
from simulators.provider import routes
from simulators.provider.records.view import SeenMessage, SeenResult, View
from simulators.wires import answers
from simulators.wires.base import StreamFailed, Wire

_find_route = routes.finder(routes.ROUTES)


@dataclass(frozen=True)
class _Record:
    TYPE: ClassVar[str]

    @classmethod
    def among(cls, journal: Iterable[JsonObject]) -> list[Self]:
        names = {known.name for known in fields(cls)}
        return [cls(**{k: v for k, v in entry.items() if k in names}) for entry in journal if entry["type"] == cls.TYPE]


@dataclass(frozen=True)
class ModelRequest(_Record):
    TYPE = "request"

    wire: str
    path: str
    status: int | None
    outcome: str
    body: Json = field(repr=False)
    headers: dict[str, str] = field(repr=False)
    model: str = ""
    stream: bool = False
    cli: str = ""
    side: str = ""
    turn: int = 0
    step: int = 0
    user: str = ""
    result: str | None = None
    tools: list[str] = field(default_factory=list)
    rule: str = ""
    reply: list[JsonObject] = field(default_factory=list)
    stop: str | None = None
    usage: dict[str, int] | None = None
    fault: JsonObject | None = None
    chunks: int = 0
    miss: str = ""
    error: str = ""
    shortened: bool = False
    warnings: list[str] = field(default_factory=list)
    method: str = field(default="POST", repr=False)
    expanded_body: Json = field(default=None, repr=False)

    @classmethod
    def among(cls, journal: Iterable[JsonObject]) -> list[Self]:
        return super().among(entry | _relayed(entry) if entry.get("rule") == "upstream" else entry for entry in journal)

    @property
    def system(self) -> str:
        return self._view.system

    @property
    def messages(self) -> list[SeenMessage]:
        return self._view.messages

    @property
    def results(self) -> list[SeenResult]:
        return self._view.results

    @property
    def tool_schemas(self) -> dict[str, JsonObject]:
        return self._view.tool_schemas

    @cached_property
    def _view(self) -> View:
        """Raises rather than be empty, which would let `assert "secret" not in request.system` pass."""
        wire, body = _wire_of(self.method, self.path), self.expanded_body or self.body
        if wire is None or not isinstance(body, dict):
            why = "the journal was full, and let go of it" if self.shortened else self.error
            raise ValueError(f"the body of {self.method} {self.path} cannot be read: {why}")
        try:
            request = wire.read_request({"model": self.model, **body}, NO_RECALL)
        except Refused as refused:
            raise ValueError(f"the body of {self.method} {self.path} cannot be read: {refused}") from None
        request = request._replace(stream=self.stream, wire=self.wire, headers=self.headers)
        return View.of(request, clients.recognise(request))


def _wire_of(method: str, path: str) -> Wire | None:
    return _find_route(method, path.partition("?")[0])[0].wire


def _relayed(entry: JsonObject) -> JsonObject:
    """What the upstream has answered, as far as it came."""
    if entry["status"] != 200 or not entry.get("response") or not (wire := _wire_of(entry["method"], entry["path"])):
        return {}
    reader = wire.reader()
    with suppress(StreamFailed, *answers.MALFORMED):
        answers.feed(reader, entry["response"])
    reply = reader.reply()
    ending = {"stop": reply.stop, "usage": reply.usage._asdict()} if reader.finished else {}
    return {"reply": [describe(part) for part in reply.parts], **ending}


@dataclass(frozen=True)
class ServiceRequest(_Record):
    TYPE = "service"

    method: str
    path: str
    wire: str
    status: int | None
    outcome: str
    body: Json = field(repr=False)
    headers: dict[str, str] = field(repr=False)
    error: str = ""
    warnings: list[str] = field(default_factory=list)
    route: str = ""


@dataclass(frozen=True)
class HookCall(_Record):
    TYPE = "hook"

    event: str
    command: str
    payload: JsonObject
    stdout: str
    stderr: str
    exit: int | None
    timed_out: bool
    decision: str = field(default="", compare=False)
    reason: str = field(default="", compare=False)


@dataclass(frozen=True)
class Approval(_Record):
    TYPE = "approval"

    id: str
    name: str
    allowed: bool
    by: str


@dataclass(frozen=True)
class ToolCall(_Record):
    TYPE = "tool"

    id: str
    name: str
    args: JsonObject
    denied: bool
    denied_by: str
    executed: bool
    output: str
    is_error: bool
    exit: int | None
    changed: list[str]


@dataclass(frozen=True)
class Run:
    """One finished run of a CLI. Only a fake reports its hooks, approvals and tools."""

    returncode: int
    stdout: str
    stderr: str
    journal: list[JsonObject] = field(repr=False)

    @property
    def events(self) -> list[Json]:
        """The JSON on stdout: its lines that are JSON, or the one document that it is."""
        whole = _parsed(self.stdout)
        if whole is None:
            return [event for line in self.stdout.split("\n") if (event := _parsed(line)) is not None]
        return whole if isinstance(whole, list) else [whole]

    @property
    def hooks(self) -> list[HookCall]:
        return HookCall.among(self.journal)

    @property
    def approvals(self) -> list[Approval]:
        return Approval.among(self.journal)

    @property
    def tools(self) -> list[ToolCall]:
        return ToolCall.among(self.journal)

    @property
    def _records(self) -> list[Record]:
        return cast(list[Record], self.journal)

    @property
    def argv(self) -> list[str]:
        return next((entry["argv"] for entry in self._records if entry["type"] == "start"), [])

    @property
    def stdin(self) -> str:
        return "".join(entry["text"] for entry in self._records if entry["type"] == "stdin")

    @property
    def unsupported(self) -> list[str]:
        return [entry["what"] for entry in self._records if entry["type"] == "unsupported"]


def _parsed(text: str) -> Json:
    try:
        return json.loads(text) if text.lstrip()[:1] in ("{", "[") else None
    except ValueError:
        return None
