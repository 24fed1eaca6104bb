"""All that a tool can reach of the conversation that has called it."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from simulators.conversation import JsonObject
from simulators.harness.codex.hooks.runner import Hooks
from simulators.harness.codex.policy.permissions import Permissions
from simulators.harness.codex.settings.config import Config
from simulators.harness.codex.store.items import ItemListener, Items
from simulators.harness.codex.store.transcript import Thread
from simulators.harness.runtime import Runtime

if TYPE_CHECKING:
    from simulators.harness.codex.policy.approvals import Question, Ruling
    from simulators.harness.codex.tools.patch_format import Change


class ToolListener(ItemListener):
    def log_error(self, source: str, message: str) -> None:
        """A line of the real CLI's log."""

    def server_started(self, name: str, problem: str) -> None:
        """An MCP server is ready, unless there is a `problem`."""

    def patched(self, changes: Sequence[Change], cwd: str) -> None: ...

    def plan_updated(self, steps: list[JsonObject], explanation: str) -> None: ...

    def asks(self, call_id: str, questions: list[JsonObject]) -> JsonObject:
        """The user's answers, by the questions' ids."""
        return {}

    def approves(self, question: Question) -> Ruling | None:
        """None: there is nobody to ask."""
        return None


class Subagent:
    def __init__(self, thread: Thread, work: Callable[[], JsonObject]) -> None:
        """`work` takes its turn, and gives the status with which it has ended."""
        self.thread = thread
        self.work = work


class ToolContext:
    def __init__(
        self,
        runtime: Runtime,
        config: Config,
        thread: Thread,
        permissions: Permissions,
        hooks: Hooks,
        listener: ToolListener,
        spawn: Callable[[str, str, bool, str], Subagent],
    ) -> None:
        """`spawn` is given the subagent's name, its task, whether agents know each other by paths, and its role."""
        self.runtime = runtime
        self.config = config
        self.thread = thread
        self.permissions = permissions
        self.hooks = hooks
        self.listener = listener
        self.items = Items(runtime, thread, listener)
        self.spawn = spawn
