"""What a call gives back, and why it may not run."""

from collections.abc import Sequence
from typing import Literal

from simulators.conversation import Image, Json
from simulators.harness.agent.tool_use import Rejected

ToolError = Literal[
    "tool_not_registered",
    "invalid_tool_params",
    "policy_violation",
    "stop_execution",
    "cancelled",
    "bad_answer",
    "execution_failed",
    "shell_execute_error",
    "mcp_tool_error",
    "file_not_found",
    "file_write_failure",
    "target_is_directory",
    "path_is_not_a_directory",
    "ls_execution_error",
    "attempt_to_create_existing_file",
    "edit_no_occurrence_found",
    "edit_expected_occurrence_mismatch",
    "edit_no_change",
]


class Outcome:
    def __init__(self, content: Json, display: Json = None, error: ToolError | None = None, message: str = "") -> None:
        """The model gets `content`, or after an `error` the `message`. `display` is for the user."""
        self.content = content
        self.display = display
        self.error = error
        self.message = message or (content if error else "")
        self.images: Sequence[Image] = ()

    @property
    def status(self) -> Literal["error", "success"]:
        return "error" if self.error else "success"

    @property
    def stops_the_run(self) -> bool:
        return self.error == "stop_execution"

    @property
    def text(self) -> str:
        if self.error:
            return self.message
        return self.content if isinstance(self.content, str) else "\n".join(part["text"] for part in self.content)


class Refusal(Rejected):
    def __init__(
        self, kind: ToolError, message: str, denied_by: Literal["", "hook", "rule", "mode", "host"] = ""
    ) -> None:
        super().__init__(message, denied_by)
        self.kind = kind


class InvalidArguments(Refusal):
    def __init__(self, message: str) -> None:
        super().__init__("invalid_tool_params", message)


def untrusted(text: str) -> str:
    return f"<untrusted_context>\n{text}\n</untrusted_context>"
