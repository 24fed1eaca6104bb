"""Tells the screen what happens in a thread."""

from simulators.conversation import JsonObject
from simulators.harness.codex.conversation.listener import Listener
from simulators.harness.codex.hooks.answers import Answer
from simulators.harness.codex.hooks.sources import Handler
from simulators.harness.codex.store import transcript
from simulators.harness.codex.store.items import Item, kept_item
from simulators.harness.codex.store.transcript import Thread
from simulators.harness.services.terminal import Entry, Screen

_LONGEST_TITLE = 36


class Display(Listener):
    def __init__(self, screen: Screen) -> None:
        self._screen = screen
        self._streamed: set[Item] = set()
        self.has_plan = False
        """This turn has proposed one."""

    def turn_started(self) -> None:
        self.has_plan = False

    def warning(self, message: str) -> None:
        self._screen.notice(message, "warning")

    def server_started(self, name: str, problem: str) -> None:
        if problem:
            self.warning(f"MCP server {name} failed to start: {problem}")

    def item_started(self, item: Item) -> None:
        if call := call_of(item):
            self._screen.tool(*call, key=item, data=item.details | item.fields)

    def item_grew(self, item: Item, text: str, part: int = 0) -> None:
        if item.kind in ("agent_message", "reasoning"):
            self._streamed.add(item)
            (self._screen.thought if item.kind == "reasoning" else self._screen.text)(text)

    def item_completed(self, item: Item) -> None:
        fields = item.fields
        if call_of(item):
            output = fields.get("aggregated_output") or (fields.get("error") or {}).get("message") or fields["status"]
            self._screen.result(output, fields["status"] == "failed", item, item.details | fields)
        elif item.kind == "plan":
            self.has_plan = True
            self._screen.notice(fields["text"], "plan")
        elif item.kind == "context_compaction" and self._screen.is_real:
            self._screen.notice("Context compacted")
        elif "text" in fields:
            if item not in self._streamed:
                self.item_grew(item, fields["text"])
            self._streamed.discard(item)
            self._screen.end_line()

    def hook_finished(self, handler: Handler, subject: str, answer: Answer) -> None:
        if answer.notice:
            self._screen.notice(answer.notice, "hook_message")
        if answer.status != "Completed":
            message = f"{handler.event} hook {answer.status.lower()}: {answer.reason}"
            self._screen.notice(message, "hook", {"status": answer.status, "reason": answer.reason})

    def retrying(self, notice: str, reason: str, status: int | None) -> None:
        self._screen.notice(f"{notice} ({reason})", "retry", {"notice": notice, "reason": reason})

    def replay(self, thread: Thread) -> None:
        for _, event in thread.entries:
            if not (item := kept_item(event)):
                self._replay_ending(event)
            elif item.kind == "user_message":
                self._screen.add(Entry("prompt", "".join(part.get("text", "") for part in item.details["parts"])))
            else:
                self.item_started(item)
                self.item_completed(item)

    def _replay_ending(self, event: JsonObject) -> None:
        if event.get("type") == "turn_aborted":
            self._screen.add(Entry("interrupted"))
        elif event.get("type") == "task_complete" and (error := event.get("error")):
            self._screen.error(error.get("message", ""))
        elif event.get("type") == "task_complete":
            times = {"seconds": event.get("duration_ms", 0) / 1000, "ended_at": event.get("completed_at", 0) * 1000}
            self._screen.add(Entry("closing", data=times))


def title_of(thread: Thread) -> str:
    """The start of its first prompt."""
    prompts = (item for kind, item in thread.entries if kind == "response_item" and transcript.is_prompt(item))
    parts = next(prompts, {}).get("content", ())
    return " ".join(word for part in parts for word in (part.get("text") or "").split())[:_LONGEST_TITLE].rstrip()


def call_of(item: Item) -> tuple[str, str] | None:
    """The name and the gist of a call to a tool; None for any other item."""
    fields = item.fields
    match item.kind:
        case "command_execution":
            return "exec_command", item.details["argv"][-1]
        case "file_change":
            return "apply_patch", ", ".join(change["path"] for change in fields["changes"])
        case "mcp_tool_call":
            return f"{fields['server']}.{fields['tool']}", ""
        case "collab_tool_call":
            return fields["tool"], fields["prompt"] or ""
    return None
