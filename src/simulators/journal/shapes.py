"""The fields of each type of record, as `docs/journal.md` has them. Import it for typing only: it would slow a fake.

A `...Fields` is what the writer of a record gives. The class without that ending is the record as it is read.
"""

from collections.abc import Sequence
from typing import Literal, NotRequired, TypedDict

from simulators.conversation import Json, JsonObject, Stop

Outcome = Literal["open", "complete", "cut", "cancelled"]
Decision = Literal["", "approve", "ask", "block", "stop"]
"""What a hook's answer asks for, as its CLI reads it."""
Sent = bool | str
"""Of one part of a reply: all of it, nothing, or this beginning of its text or its arguments."""


class Fault(TypedDict):
    kind: str
    committed: bool
    after: int | None
    strike: NotRequired[bool]


class FailedCondition(TypedDict):
    field: str
    got: str
    wanted: str


class Nearest(TypedDict):
    rule: str
    failed: list[FailedCondition]


class Summary(TypedDict):
    """What a request that the scenario saw asked, and how it was answered."""

    time: str
    wire: str
    model: str
    stream: bool
    cli: str
    side: str
    turn: int
    step: int
    user: str
    result: str | None
    tools: list[str]
    rule: str
    reply: list[JsonObject]
    stop: Stop | None
    usage: dict[str, int] | None
    fault: Fault | None
    status: int | None
    miss: str
    nearest: Nearest | None


class RequestFields(Summary):
    path: str
    body: Json
    warnings: NotRequired[Sequence[str]]
    sent: NotRequired[list[Sent]]


class StartFields(TypedDict):
    argv: list[str]
    cwd: str


class StdinFields(TypedDict):
    text: str


class ExitFields(TypedDict):
    status: int


class HookFields(TypedDict):
    event: str
    command: str
    payload: JsonObject
    stdout: str
    stderr: str
    exit: int | None
    timed_out: bool
    decision: NotRequired[Decision]
    reason: NotRequired[str]


class ApprovalFields(TypedDict):
    id: str
    name: str
    allowed: bool
    by: str


class ToolFields(TypedDict):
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


class UnsupportedFields(TypedDict):
    what: str


class _Any(TypedDict):
    version: int
    serial: NotRequired[int]
    process: NotRequired[str]
    shortened: NotRequired[bool]


class _OfFake(_Any):
    cli: str
    run: str


class Request(_Any, RequestFields):
    """One that was refused before the scenario saw it has the fields of a `Service` and no others."""

    type: Literal["request"]
    method: NotRequired[str]
    outcome: NotRequired[Outcome]
    chunks: NotRequired[int]
    error: NotRequired[str]


class Service(_Any):
    type: Literal["service"]
    method: str
    path: str
    wire: str
    status: int | None
    outcome: Outcome
    error: NotRequired[str]
    route: NotRequired[str]


class Start(_OfFake, StartFields):
    type: Literal["start"]


class Stdin(_OfFake, StdinFields):
    type: Literal["stdin"]


class Exit(_OfFake, ExitFields):
    type: Literal["exit"]


class Hook(_OfFake, HookFields):
    type: Literal["hook"]


class Approval(_OfFake, ApprovalFields):
    type: Literal["approval"]


class Tool(_OfFake, ToolFields):
    type: Literal["tool"]


class Unsupported(_OfFake, UnsupportedFields):
    type: Literal["unsupported"]


class Sweep(_Any):
    type: Literal["sweep"]
    name: str
    records: int
    verdict: NotRequired[str]


Record = Request | Service | Start | Stdin | Exit | Hook | Approval | Tool | Unsupported | Sweep
