"""Work with events of its own: subagents, and shell commands in the background."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from simulators.conversation import Json, JsonObject
from simulators.harness.claude.tools.shell_process import Background, Shell

if TYPE_CHECKING:
    from simulators.harness.claude.conversation.shared import App

# How long a command may go on after the turn's result, before it is stopped.
GRACE_SECONDS = 600


class Task:
    def __init__(self, app: App, task_id: str, call_id: str, description: str, **kind: str) -> None:
        """`kind` is its `task_type`, and a subagent's `subagent_type`."""
        self.app = app
        self.id = task_id
        self.call_id = call_id
        self.description = description
        self.output_path = app.task_output_path(task_id)
        self.status = ""
        """Empty while it runs."""
        self.summary = ""
        self.run_id = ""
        self._kind = kind
        self._started = 0

    def start(self, is_background: bool, **fields: Json) -> None:
        ids = self.app.runtime.ids
        self.run_id, self._started = f"{ids.hex(9)}-{ids.hex(8)}", self.app.runtime.clock.now()
        if is_background:
            self.app.tasks.append(self)
            list_running(self.app)
        self.tell("task_started", description=self.description, is_backgrounded=is_background, **self._kind, **fields)

    def tell(self, subtype: str, **fields: Json) -> None:
        self.app.events.system(subtype, task_id=self.id, run_id=self.run_id, tool_use_id=self.call_id, **fields)

    def finish(self, status: str, summary: str, **fields: Json) -> None:
        self.status, self.summary = status, summary
        patch = {"status": "killed" if status == "stopped" else status, "end_time": self.app.runtime.clock.now()}
        patch |= {"error": summary} if "failure" in fields else {}
        self.app.events.system("task_updated", task_id=self.id, run_id=self.run_id, patch=patch)
        self.tell("task_notification", status=status, output_file=self.output_path, summary=summary, **fields)
        if self in self.app.tasks:
            list_running(self.app)

    @property
    def has_ended(self) -> bool:
        """Whether `settle` would return at once."""
        return True

    def settle(self) -> None:
        """Bring it to an end, now that the turn is over."""
        if not self.status:
            self.finish("stopped", self.description)

    def stop(self) -> None:
        """At the wish of a host."""

    def describe(self) -> JsonObject:
        """As Stop hooks see it."""
        kind = "subagent" if "subagent_type" in self._kind else "shell"
        return {"id": self.id, "type": kind, "status": "running", "description": self.description}

    def listing(self) -> JsonObject:
        ids = {"task_id": self.id, "run_id": self.run_id}
        return {**ids, **self._kind, "description": self.description, "start_time": self._started}


class Command(Task):
    def __init__(self, app: App, task_id: str, call_id: str, args: JsonObject, child: Shell) -> None:
        super().__init__(app, task_id, call_id, args.get("description") or args["command"], task_type="local_bash")
        self._command = args["command"]
        self._child = Background(child, self.output_path)

    def describe(self) -> JsonObject:
        return {**super().describe(), "command": self._command}

    @property
    def has_ended(self) -> bool:
        return bool(self.status) or self._child.has_ended

    def stop(self) -> None:
        self._child.stop()
        self.finish("stopped", self.description, **self._duration())

    def settle(self) -> None:
        if self.status:
            return
        self._child.wait(GRACE_SECONDS, self.app.runtime.cancel)
        status = self._child.exit
        subject = f'Background command "{self.description}"'
        if status is None:
            self.finish("stopped", f"{subject} was stopped", **self._duration())
        elif status:
            self.finish("failed", f"{subject} failed with exit code {status}", **self._duration())
        else:
            self.finish("completed", f"{subject} completed (exit code 0)", **self._duration())

    def _duration(self) -> JsonObject:
        return {"duration_ms": self.app.runtime.clock.now() - self._started}


def list_running(app: App) -> None:
    app.events.system("background_tasks_changed", tasks=[task.listing() for task in app.tasks if not task.status])


class News(NamedTuple):
    text: str
    origin: JsonObject


def news_of(task: Task) -> News | None:
    """End a background task. Returns the prompt from which the model hears of that, unless it was stopped."""
    task.settle()
    task.app.tasks.remove(task)
    if task.status == "stopped":
        return None
    facts = {
        "task-id": task.id,
        "tool-use-id": task.call_id,
        "output-file": task.output_path,
        "status": task.status,
        "summary": task.summary,
    }
    lines = "".join(f"<{tag}>{value}</{tag}>\n" for tag, value in facts.items())
    origin = {"kind": "task-notification", "producer": "session-task", "runId": task.run_id}
    return News(f"<task-notification>\n{lines}</task-notification>", origin)
