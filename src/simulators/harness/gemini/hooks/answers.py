"""The events that hooks hear, and what their answers mean."""

import json
from collections.abc import Iterable, Sequence
from typing import Literal, get_args

from simulators.conversation import Call, JsonObject, compact_json
from simulators.harness.formats import lenient

HookEvent = Literal[
    "SessionStart",
    "BeforeAgent",
    "PreCompress",
    "BeforeModel",
    "BeforeToolSelection",
    "AfterModel",
    "BeforeTool",
    "Notification",
    "AfterTool",
    "AfterAgent",
    "SessionEnd",
]
EVENTS: tuple[HookEvent, ...] = get_args(HookEvent)


class HookOutput:
    """What one hook has said."""

    def __init__(self, document: JsonObject) -> None:
        self.stops = document.get("continue") is False
        self.blocks = document.get("decision") in ("deny", "block")
        self.asks = document.get("decision") == "ask"
        self.stop_reason = lenient.text(document, "stopReason") if self.stops else ""
        self.reason = lenient.text(document, "reason")
        self.message = lenient.text(document, "systemMessage")
        self.is_quiet = document.get("suppressOutput") is True
        self.specific = lenient.mapping(document, "hookSpecificOutput")
        self.context = lenient.text(self.specific, "additionalContext")


class Answer:
    """What all the hooks of one event have said."""

    def __init__(self, outputs: Sequence[HookOutput] = ()) -> None:
        self.outputs = outputs
        self.stops = any(output.stops for output in outputs)
        self.blocks = any(output.blocks for output in outputs)
        self.asks = any(output.asks for output in outputs)
        self.message = _joined(output.message for output in outputs)
        self.specific = {key: value for output in outputs for key, value in output.specific.items()}

    @property
    def reason(self) -> str:
        stop_reason = _joined(output.stop_reason for output in self.outputs)
        return stop_reason or _joined(output.reason for output in self.outputs) or "No reason provided"

    @property
    def context(self) -> str:
        """As the model gets it."""
        text = _joined(output.context for output in self.outputs).replace("<", "&lt;").replace(">", "&gt;")
        return text and f"<hook_context>{text}</hook_context>"

    @property
    def notice(self) -> str:
        """What the user is told about a turn that was blocked or stopped."""
        return self.message.strip() or self.reason

    @property
    def tool_input(self) -> JsonObject | None:
        """The arguments that take the place of a call's own."""
        changed = self.specific.get("tool_input")
        return changed if isinstance(changed, dict) else None

    @property
    def clears_context(self) -> bool:
        return self.specific.get("clearContext") is True

    def tail_call(self, call_id: str) -> Call | None:
        """A further call, whose result is to take the place of that call's."""
        if not (request := lenient.mapping(self.specific, "tailToolCallRequest")):
            return None
        return Call(call_id, lenient.text(request, "name"), compact_json(lenient.mapping(request, "args")))


def parsed(text: str, status: int) -> JsonObject:
    """JSON is obeyed whatever the exit status, even when it is encoded twice."""
    try:
        value = json.loads(text or "{}")
        value = json.loads(value) if isinstance(value, str) else value
    except (ValueError, RecursionError):
        if status >= 2:
            return {"decision": "deny", "reason": text}
        return {"systemMessage": f"Warning: {text}" if status == 1 else text}
    return value if isinstance(value, dict) else {}


def _joined(texts: Iterable[str]) -> str:
    return "\n".join(filter(None, texts))
