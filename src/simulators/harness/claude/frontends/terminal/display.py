"""claude's events, told to the screen."""

from collections.abc import Sequence

from simulators.conversation import Json, JsonObject, compact_json
from simulators.harness.claude.store.events import Events
from simulators.harness.formats import lenient
from simulators.harness.runtime import Runtime
from simulators.harness.services.terminal import Entry, Screen

_SUBJECTS = ("command", "file_path", "pattern", "url", "skill", "description")
_INTERRUPTION = "[Request interrupted by user"


class Display(Events):
    def __init__(self, screen: Screen, runtime: Runtime) -> None:
        super().__init__(runtime, is_streaming=False, is_partial=True)
        self._screen = screen
        self._streamed = ""
        """The id of the last reply whose text came in pieces."""
        self.title = ""
        self.api_ms = self.lines_added = self.lines_removed = 0

    def emit(self, event: JsonObject) -> None:
        if not self.is_muted:
            if not (self._screen.is_real and event.get("parent_tool_use_id")):
                self._draw(event)
            self._console.reached(event["type"])

    def result(self, fields: JsonObject, plain: str, recent_usage: JsonObject) -> None:
        self.api_ms += fields.get("duration_api_ms", 0)
        self.emit({"type": "result"})

    def replay(self, entries: Sequence[JsonObject]) -> None:
        """The conversation that is resumed."""
        for entry in entries:
            content = lenient.at(entry, "message", "content")
            if entry.get("isMeta") or entry.get("isCompactSummary"):
                continue
            if entry.get("type") == "assistant" or "toolUseResult" in entry:
                self._draw({**entry, "tool_use_result": entry.get("toolUseResult")})
                self._screen.end_line()
            elif (text := _text(content)).startswith(_INTERRUPTION):
                self._screen.add(Entry("interrupted"))
            elif text and not text.startswith("<"):
                self._screen.add(Entry("prompt", text))

    def _draw(self, event: JsonObject) -> None:
        screen = self._screen
        match event:
            case {"event": {"delta": {"text": str(text)}}}:
                self._streamed = event["api_message_id"]
                screen.text(text)
            case {"event": {"delta": {"thinking": str(text)}}}:
                screen.thought(text)
            case {"event": {"type": "content_block_stop"}}:
                screen.end_line()
            case {"type": "assistant" | "user"}:
                for block in lenient.objects(event, "message", "content"):
                    self._draw_block(event, block)
            case {"subtype": "informational" | "model_fallback"}:
                screen.notice(event["content"])
            case {"subtype": "api_retry"}:
                screen.notice(
                    f"The request failed. Retry {event['attempt']} of {event['max_retries']}.", "retry", event
                )
            case {"subtype": "session_title_changed"}:
                self.title = event["title"]

    def _draw_block(self, event: JsonObject, block: JsonObject) -> None:
        message, screen = event["message"], self._screen
        if block["type"] == "tool_use":
            screen.tool(block["name"], subject(block["input"]), block["id"], {"input": block["input"]})
        elif block["type"] == "tool_result":
            detail = lenient.mapping(event, "tool_use_result")
            self._count_lines(detail)
            was_refused = any("non_execution_kind" in meta for meta in lenient.objects(event, "tool_result_meta"))
            data = {"detail": detail, "was_refused": was_refused}
            screen.result(_text(block["content"]), bool(block.get("is_error")), block["tool_use_id"], data)
        elif "hook_feedback" in event:
            screen.notice(block["text"])
        elif message.get("model") not in (None, "<synthetic>") and message.get("id") != self._streamed:
            screen.text(lenient.text(block, "text"))

    def _count_lines(self, detail: JsonObject) -> None:
        marks = [row[:1] for hunk in lenient.objects(detail, "structuredPatch") for row in hunk["lines"]]
        created = lenient.text(detail, "content").splitlines() if detail.get("type") == "create" else []
        self.lines_added += marks.count("+") + len(created)
        self.lines_removed += marks.count("-")


def subject(args: JsonObject) -> str:
    return next((args[key] for key in _SUBJECTS if lenient.text(args, key)), compact_json(args))


def _text(content: Json) -> str:
    return lenient.text(content) or "\n".join(lenient.text(block, "text") for block in lenient.objects(content))
