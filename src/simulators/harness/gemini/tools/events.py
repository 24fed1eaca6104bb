"""What a call tells whoever is watching, and what they may see of it."""

from typing import Literal, Protocol

from simulators.conversation import Call, JsonObject
from simulators.harness.gemini.policy.rules import Mode
from simulators.harness.gemini.tools.declarations import Declaration
from simulators.harness.gemini.tools.outcomes import Outcome, Refusal

Approval = Literal[
    "once",
    "tool",  # such calls of this tool, for the rest of the session
    "edits",  # that, and the mode in which no edit is asked about
    "server",  # every tool of its MCP server
]


class Reply:
    def __init__(self, answers: dict[int, str] | None = None, mode: Mode = "default", feedback: str = "") -> None:
        """What a person has said besides yes: `answers` by each question's place, and the rest about a plan."""
        self.answers = answers or {}
        self.mode = mode
        self.feedback = feedback


class ShownCall(Protocol):
    call: Call
    tool: Declaration
    args: JsonObject
    outcome: Outcome
    output: str
    exit: int | None
    was_asked_about: bool
    reply: Reply

    @property
    def description(self) -> str: ...

    def place(self, key: str) -> str: ...


class ToolEvents(Protocol):
    def approve(self, use: ShownCall, details: JsonObject) -> Approval:
        """Asks a person, and raises `Refusal` unless they allow the call."""

    def wording(self, use: ShownCall, refusal: Refusal) -> str:
        """What the model is told of a call that may not run."""

    def running(self, use: ShownCall) -> None: ...

    def result(self, use: ShownCall) -> None: ...

    def mode(self, mode: Mode) -> None: ...
