"""Whoever a conversation reports to, and asks for approval."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Literal, NamedTuple

from simulators.conversation import JsonObject

if TYPE_CHECKING:
    from simulators.harness.codex.hooks.answers import Answer
    from simulators.harness.codex.hooks.sources import Handler
    from simulators.harness.codex.tools.calls import ToolCall
    from simulators.harness.codex.tools.patch_format import Change


class Item:
    """A thing that a caller sees happen: a message, a command, a file change or a call to a tool."""

    def __init__(self, kind: str, fields: JsonObject, details: JsonObject | None = None, id: str = "") -> None:
        """`fields` are as `exec` prints them, and `details` are what only the app server shows."""
        self.kind = kind
        self.fields = fields
        self.details = details or {}
        self.id = id
        self.started_ms = 0
        self.completed_ms: int | None = None

    @property
    def duration_ms(self) -> int:
        return 0 if self.completed_ms is None else self.completed_ms - self.started_ms


class Ruling(NamedTuple):
    """The answer to a request for approval. `cancel` also ends the turn, and `fail` means that no answer came."""

    decision: Literal["accept", "decline", "cancel", "fail"]
    why: str = ""
    """What the model is told, in place of the tool's usual words."""


class Listener:
    def warning(self, message: str) -> None: ...

    def log_error(self, source: str, message: str) -> None:
        """A line of the real CLI's log."""

    def server_started(self, name: str, problem: str) -> None:
        """An MCP server is ready, unless there is a `problem`."""

    def turn_started(self) -> None: ...

    def item_started(self, item: Item) -> None: ...

    def item_grew(self, item: Item, text: str, part: int = 0) -> None:
        """More of a message, of a command's output, or of one part of a reasoning summary."""

    def part_added(self, item: Item, part: int) -> None: ...

    def item_completed(self, item: Item) -> None: ...

    def patched(self, changes: Sequence[Change], cwd: str) -> None: ...

    def plan_updated(self, steps: list[JsonObject], explanation: str) -> None: ...

    def hook_started(self, handler: Handler, subject: str) -> None:
        """`subject` is the id of the call or request that it is about, if any."""

    def hook_finished(self, handler: Handler, subject: str, answer: Answer) -> None: ...

    def counted(self) -> None:
        """A stream is over, whole or not, and the thread's usage is up to date."""

    def answered(self) -> None:
        """The model has replied without calling a tool."""

    def retrying(self, notice: str, reason: str, status: int | None) -> None: ...

    def approves(self, use: ToolCall) -> Ruling | None:
        """None: there is nobody to ask."""
        return None


def log_line(time: str, source: str, message: str) -> str:
    return f"{time[:-1]}000Z ERROR {source}: {message}\n"
