"""Work with events of its own: subagents, and shell commands in the background."""

from __future__ import annotations

from typing import Literal

from simulators.conversation import Json, JsonObject
from simulators.harness.claude.store.events import Events
from simulators.harness.claude.store.workspace import SessionRecord
from simulators.harness.runtime import Runtime

# How long a command may go on after the turn's result, before it is stopped.
GRACE_SECONDS = 600

Status = Literal["completed", "failed", "stopped"]


class Task:
    def __init__(self, tasks: Tasks, task_id: str, call_id: str, description: str, **kind: str) -> None:
        """`kind` is its `task_type`, and a subagent's `subagent_type`."""
        self._tasks = tasks
        self._runtime = tasks.runtime
        self.id = task_id
        self.call_id = call_id
        self.description = description
        self.output_path = tasks.record.task_output_path(task_id)
        self.status: Status | None = None
        """None while it runs."""
        self.summary = ""
        self.run_id = ""
        self._kind = kind
        self._started = 0

    def start(self, is_background: bool, **fields: Json) -> None:
        ids = self._runtime.ids
        self.run_id, self._started = f"{ids.hex(9)}-{ids.hex(8)}", self._runtime.clock.now()
        if is_background:
            self._tasks.background.append(self)
            self._tasks.list_running()
        self.tell("task_started", description=self.description, is_backgrounded=is_background, **self._kind, **fields)

    def tell(self, subtype: str, **fields: Json) -> None:
        self._tasks.events.system(subtype, task_id=self.id, run_id=self.run_id, tool_use_id=self.call_id, **fields)

    def finish(self, status: Status, summary: str, **fields: Json) -> None:
        self.status, self.summary = status, summary
        patch = {"status": "killed" if status == "stopped" else status, "end_time": self._runtime.clock.now()}
        patch |= {"error": summary} if "failure" in fields else {}
        self._tasks.events.system("task_updated", task_id=self.id, run_id=self.run_id, patch=patch)
        self.tell("task_notification", status=status, output_file=self.output_path, summary=summary, **fields)
        if self in self._tasks.background:
            self._tasks.list_running()

    @property
    def has_ended(self) -> bool:
        """Whether `settle` would return at once."""
        return True

    def settle(self) -> None:
        """Bring it to an end, now that the turn is over."""
        if not self.status:
            self.finish("stopped", self.description)

    def catch_up(self) -> None:
        """Settle it if it has ended by itself while the turn went on."""

    def stop(self) -> None:
        """At the wish of a host, or of the model."""

    @property
    def is_command(self) -> bool:
        return "subagent_type" not in self._kind

    def describe(self) -> JsonObject:
        """As Stop hooks see it."""
        kind = "shell" if self.is_command else "subagent"
        return {"id": self.id, "type": kind, "status": "running", "description": self.description}

    def listing(self) -> JsonObject:
        ids = {"task_id": self.id, "run_id": self.run_id}
        return {**ids, **self._kind, "description": self.description, "start_time": self._started}


class Tasks:
    def __init__(self, runtime: Runtime, record: SessionRecord, events: Events) -> None:
        self.runtime = runtime
        self.record = record
        self.events = events
        self.background: list[Task] = []
        """Those that the model has yet to hear the end of."""

    @property
    def running(self) -> list[Task]:
        return [task for task in self.background if not task.status]

    def list_running(self) -> None:
        self.events.system("background_tasks_changed", tasks=[task.listing() for task in self.running])

    def catch_up(self, but: list[str]) -> None:
        """`but` not with those that these calls have only just begun."""
        for task in self.running:
            if task.call_id not in but:
                task.catch_up()

    def news_of_commands(self) -> list[str]:
        """What the model hears in mid-turn. A subagent's end always waits for a turn of its own."""
        ended = [task for task in self.background if task.is_command and task.status]
        return [news[0] for task in ended if (news := self.news_of(task))]

    def news_of(self, task: Task) -> tuple[str, JsonObject] | None:
        """End a background task. Unless it was stopped, returns the prompt that tells the model, and its origin."""
        task.settle()
        self.background.remove(task)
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
        return (f"<task-notification>\n{lines}</task-notification>", origin)
