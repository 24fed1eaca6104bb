"""What the engine decides for one request, and what it needs to know about the client."""

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple, Protocol

from simulators.conversation import Call, Failure, JsonObject, Reply, Request, Situation, Tool

if TYPE_CHECKING:
    from simulators.engine.script import ReplyFunction, ScriptedReply


class Client(Protocol):
    """See `clients.profile.Profile`."""

    effectful_tools: frozenset[str]
    output_tool: str

    def read(self, request: Request) -> Situation: ...
    def side_answer(self, situation: Situation) -> str: ...
    def portable(self, kind: str, args: JsonObject, situation: Situation, runs: bool) -> Call: ...
    def addressed(self, call: Call, tool: Tool | None) -> Call: ...
    def why_not_offered(self, name: str) -> str: ...


class Miss(Exception):
    """The scenario has no answer to this request."""


class Fault(NamedTuple):
    kind: str
    failure: Failure
    committed: bool = False
    """The client gets a 200 first."""
    after: int | None = None
    """How many content chunks get through; None is all of them."""
    seconds: float | None = None
    is_strike: bool = False
    """It comes from the scenario's `strikes`, and not from the rule."""


class Pace(NamedTuple):
    first: float = 0
    chunk: float = 0
    jitter: float = 0


class Hold(NamedTuple):
    gate: str
    after: int


class Objection(NamedTuple):
    """Why a rule does not apply. `got` and `wanted` are in words."""

    field: str
    got: str
    wanted: str
    phrase: str = ""
    """For those that read badly in the usual form."""

    def __str__(self) -> str:
        return self.phrase or f"{self.field}: got {self.got}, wanted {self.wanted}"


class Nearest(NamedTuple):
    rule: str
    objections: Sequence[Objection]


class Pending:
    """A reply that a function has yet to give. It may take its time, so the engine does not call it."""

    def __init__(self, function: "ReplyFunction", resume: "Callable[[ScriptedReply | Miss], Answer]") -> None:
        self.function = function
        self.resume = resume


class Answer(NamedTuple):
    situation: Situation
    rule: str
    reply: Reply
    """It has no blocks when the fault comes before commit."""
    fault: Fault | None = None
    miss: str = ""
    pace: Pace = Pace()
    hold: Hold | None = None
    returns: Sequence[JsonObject | None] = ()
    """For each call, what a fake CLI is to report for it."""
    quirks: Mapping[str, float] = {}
    """Their names, each with its interval in seconds if it takes one."""
    seed: str = ""
    """For jitter."""
    nearest: Nearest | None = None
    """When no rule applies."""
    warnings: Sequence[str] = ()
    """Signs that the test does not test what its author thinks. Unlike a miss, they change no reply."""
    needs: Sequence[str] = ()
    """The provider's own tools that the reply uses, and that the request therefore has to offer."""
    pending: Pending | None = None
    """The answer is a miss until this is resumed."""

    def missed(self, message: str) -> "Answer":
        failure = Failure(400, f"sim: {message}", code="scenario_miss")
        return self._replace(miss=message, fault=Fault("error", failure))
