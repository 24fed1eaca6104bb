"""What `exec` prints: JSON lines, or a transcript on stderr with the last message on stdout."""

from __future__ import annotations

from itertools import count
from typing import TYPE_CHECKING

from simulators.conversation import Json, JsonObject
from simulators.harness.codex.conversation.listener import Listener, log_line
from simulators.harness.codex.conversation.session import Session
from simulators.harness.codex.store.items import Item
from simulators.harness.codex.store.transcript import usage_fields
from simulators.harness.runtime import Runtime

if TYPE_CHECKING:
    from simulators.harness.codex.hooks.answers import Answer
    from simulators.harness.codex.hooks.sources import Handler

_RULE = "--------"
_CALLS = ("command_execution", "file_change", "mcp_tool_call", "collab_tool_call")
_STEP_MARKS = {"completed": "✓", "in_progress": "→", "pending": "•"}


class Printer(Listener):
    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._console = runtime.console

    def log_error(self, source: str, message: str) -> None:
        self._console.err(log_line(self._runtime.clock.iso(), source, message))

    def thread_started(self, session: Session, prompt: str | None) -> None: ...

    def turn_completed(self, session: Session) -> None: ...

    def error(self, message: str) -> None: ...

    def turn_failed(self, session: Session, message: str) -> None: ...

    def turn_interrupted(self, session: Session) -> None: ...


class JsonPrinter(Printer):
    def __init__(self, runtime: Runtime) -> None:
        super().__init__(runtime)
        self._numbers = count()
        self._ids: dict[Item, str] = {}
        self._plan: Item | None = None

    def thread_started(self, session: Session, prompt: str | None) -> None:
        self._event("thread.started", thread_id=session.thread.id)

    def warning(self, message: str) -> None:
        self._item("item.completed", Item("error", {"message": message}))

    def turn_started(self) -> None:
        self._event("turn.started")

    def item_started(self, item: Item) -> None:
        if item.kind in _CALLS:
            self._item("item.started", item)

    def item_completed(self, item: Item) -> None:
        if _is_shown(item):
            self._item("item.completed", item)

    def plan_updated(self, steps: list[JsonObject], explanation: str) -> None:
        name = "item.updated" if self._plan else "item.started"
        self._plan = self._plan or Item("todo_list", {})
        self._plan.fields["items"] = [{"text": s["step"], "completed": s["status"] == "completed"} for s in steps]
        self._item(name, self._plan)

    def retrying(self, notice: str, reason: str, status: int | None) -> None:
        self._event("error", message=f"{notice} ({reason})")

    def turn_completed(self, session: Session) -> None:
        self._close_plan()
        self._event("turn.completed", usage=usage_fields(session.thread.total))

    def error(self, message: str) -> None:
        self._event("error", message=message)

    def turn_failed(self, session: Session, message: str) -> None:
        self._close_plan()
        self._event("turn.failed", error={"message": message})

    def _close_plan(self) -> None:
        if self._plan:
            self._item("item.completed", self._plan)

    def _item(self, name: str, item: Item) -> None:
        if item not in self._ids:
            self._ids[item] = f"item_{next(self._numbers)}"
        self._event(name, item={"id": self._ids[item], "type": item.kind, **item.fields})

    def _event(self, name: str, **fields: Json) -> None:
        self._console.event(name, {"type": name, **fields})


class TextPrinter(Printer):
    _shows_reasoning = True

    def thread_started(self, session: Session, prompt: str | None) -> None:
        config = session.config
        self._shows_reasoning = not config.settings.get("hide_agent_reasoning")
        facts = {
            "workdir": config.cwd,
            "model": config.model.name,
            "provider": config.provider_name,
            "approval": config.approval,
            "sandbox": session.permissions.sandbox.summary(),
            "reasoning effort": config.settings.get("model_reasoning_effort") or "none",
            "reasoning summaries": config.settings.get("model_reasoning_summary") or "none",
            "session id": session.thread.id,
        }
        self._say(f"OpenAI Codex v{self._runtime.version}", _RULE, *(f"{k}: {v}" for k, v in facts.items()), _RULE)
        if prompt is not None:
            self._say("user", prompt)
        self._console.reached("thread.started")

    def warning(self, message: str) -> None:
        self._say(f"warning: {message}")

    def turn_started(self) -> None:
        self._console.reached("turn.started")

    def item_started(self, item: Item) -> None:
        fields = item.fields
        match item.kind:
            case "command_execution":
                self._say("exec", f"{fields['command']} in {item.details['cwd']}")
            case "file_change":
                self._say("apply patch")
            case "mcp_tool_call":
                self._say(f"mcp: {fields['server']}/{fields['tool']} started")
            case "collab_tool_call" if fields["tool"] == "wait" or fields["prompt"]:
                self._say(f"collab: {fields['tool'].title().replace('_', '')}")
        if item.kind in _CALLS:
            self._console.reached("item.started")

    def item_completed(self, item: Item) -> None:
        fields = item.fields
        match item.kind:
            case "agent_message":
                self._say("codex", fields["text"])
            case "reasoning" if self._shows_reasoning and _is_shown(item):
                self._say(fields["text"])
            case "command_execution":
                status = 1 if fields["exit_code"] is None else fields["exit_code"]
                outcome = f"exited {status}" if status else "succeeded"
                self._say(f" {outcome} in {item.duration_ms}ms:", *filter(str.strip, [fields["aggregated_output"]]))
            case "file_change":
                self._say(f"patch: {fields['status']}", *(change["path"] for change in fields["changes"]))
            case "mcp_tool_call":
                error = [fields["error"]["message"]] if fields["error"] else []
                self._say(f"mcp: {fields['server']}/{fields['tool']} ({fields['status']})", *error)
            case "context_compaction":
                self._say("context compacted")
        if _is_shown(item):
            self._console.reached("item.completed")

    def plan_updated(self, steps: list[JsonObject], explanation: str) -> None:
        self._say(*filter(None, [explanation]), *(f"  {_STEP_MARKS[s['status']]} {s['step']}" for s in steps))

    def hook_started(self, handler: Handler, subject: str) -> None:
        self._say(f"hook: {handler.event}")

    def hook_finished(self, handler: Handler, subject: str, answer: Answer) -> None:
        self._say(f"hook: {handler.event} {answer.status}")

    def retrying(self, notice: str, reason: str, status: int | None) -> None:
        self.error(notice)

    def turn_completed(self, session: Session) -> None:
        self._say_usage(session)
        if session.last_message is not None:
            self._console.out(f"{session.last_message}\n")
        self._console.reached("turn.completed")

    def turn_failed(self, session: Session, message: str) -> None:
        self._say(f"ERROR: {message}")
        self._say_usage(session)
        self._console.reached("turn.failed")

    def turn_interrupted(self, session: Session) -> None:
        self._say("turn interrupted")
        self._say_usage(session)

    def error(self, message: str) -> None:
        self._say(f"ERROR: {message}")
        self._console.reached("error")

    def _say_usage(self, session: Session) -> None:
        usage = session.thread.total
        if usage.total:
            self._say("tokens used", f"{usage.total - usage.cache_read:,}")

    def _say(self, *lines: str) -> None:
        self._console.err("".join(f"{line}\n" for line in lines))


def _is_shown(item: Item) -> bool:
    if item.kind == "reasoning":
        return bool(item.fields["text"].strip())
    return item.kind in ("agent_message", *_CALLS)
