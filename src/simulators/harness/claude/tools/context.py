"""All that a tool can reach, and what it needs of the conversation that calls it."""

from __future__ import annotations

from typing import Literal, NamedTuple, NoReturn, Protocol

from simulators.conversation import Call, Json, JsonObject, Usage
from simulators.harness.claude.hooks.answers import Verdict
from simulators.harness.claude.hooks.runner import Hooks
from simulators.harness.claude.policy.permissions import Permissions
from simulators.harness.claude.settings.config import Config
from simulators.harness.claude.settings.definitions import Definition, Definitions
from simulators.harness.claude.store.events import Events
from simulators.harness.claude.store.workspace import Workspace
from simulators.harness.claude.tools.declarations import Declarations
from simulators.harness.claude.tools.tasks import Task, Tasks
from simulators.harness.runtime import Runtime


class Outcome(NamedTuple):
    """A call's result, on its way to the model and to stdout."""

    call: Call
    block: JsonObject
    """The `tool_result`, for the model."""
    detail: Json
    """For the transcript."""
    shown: JsonObject
    """Further fields of the event."""
    is_denied: bool
    is_read_only: bool
    interrupter: Literal["", "hook", "host"]


class Child(Protocol):
    """A subagent, as the tool that has spawned it sees it."""

    task: Task
    depth: int
    model_name: str
    tool_names: list[str]
    calls: list[str]
    report: str
    turn_limit: JsonObject
    last_usage: Usage
    terms: JsonObject

    def work(self, prompt: str) -> bool:
        """Run to the end; whether that went well."""

    def progress(self) -> JsonObject: ...


class Forked(Protocol):
    """The subagent that a skill runs in."""

    agent_id: str
    tool_names: list[str]
    calls: list[str]
    report: str

    def follow(self, arguments: str) -> bool:
        """Run the skill to its end; whether that went well."""

    def show_held(self) -> None: ...


class Caller(Protocol):
    """The conversation that a call belongs to."""

    is_main: bool
    agent_id: str
    model_name: str
    effort: str
    tool_names: list[str]
    deferred: list[str]
    notes: list[str]

    def fire(self, event: str, fields: JsonObject, subject: str | None = None) -> Verdict: ...

    def review(self, call: JsonObject) -> JsonObject: ...

    def nudge(self, content: Json) -> None: ...

    def deliver(self, outcome: Outcome) -> None: ...

    def defer(self, call: JsonObject) -> NoReturn: ...

    def spawn(self, call: Call, args: JsonObject, agent_id: str) -> Child: ...

    def fork(self, call_id: str, name: str, skill: Definition) -> Forked: ...


class ToolContext(NamedTuple):
    runtime: Runtime
    workspace: Workspace
    permissions: Permissions
    hooks: Hooks
    events: Events
    definitions: Definitions
    declarations: Declarations
    tasks: Tasks
    caller: Caller

    @property
    def config(self) -> Config:
        return self.workspace.config
