"""Which class carries out each tool, and the tools that are too small for a file of their own."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

from simulators.conversation import Call, Image, Json
from simulators.harness.codex import validation
from simulators.harness.codex.conversation import prompts
from simulators.harness.codex.conversation.listener import Item
from simulators.harness.codex.tools import declarations
from simulators.harness.codex.tools.calls import ToolCall

if TYPE_CHECKING:
    from simulators.harness.codex.conversation.dialogue import Dialogue


class PlanCall(ToolCall):
    shape = declarations.UPDATE_PLAN

    def check(self) -> None:
        self.parse_arguments()

    def begin(self) -> None:
        self.dialogue.listener.plan_updated(self.args["plan"], self.args.get("explanation") or "")

    def run(self) -> None:
        self.output = "Plan updated"


class ImageCall(ToolCall):
    shape = declarations.VIEW_IMAGE
    _picture: Image | None = None

    def check(self) -> None:
        self.parse_arguments()

    def run(self) -> None:
        path = os.path.join(self.dialogue.config.cwd, self.args["path"].replace("\0", ""))
        try:
            self._picture = prompts.read_image(path)
            self.output = "" if self._picture else f"unable to process image at `{path}`"
        except OSError as error:
            self.output = f"unable to locate image at `{path}`: {validation.os_error(error)}"
        self.is_error = self._picture is None
        if self._picture:
            self.dialogue.show(Item("image_view", {}, {"path": path}), self.call.id)

    def content(self) -> Json:
        if self._picture is None or self.output:
            return self.output
        return [{"type": "input_image", "image_url": f"data:{self._picture.media_type};base64,{self._picture.source}"}]


def use(dialogue: Dialogue, call: Call) -> ToolCall:
    """Each tool's module is imported when it is first called."""
    if call.namespace.startswith("mcp__"):
        from simulators.harness.codex.tools.mcp import McpCall

        return McpCall(dialogue, call)
    agents = "collaboration" if dialogue.config.model.scripts_tools else "multi_agent_v1"
    if call.namespace == agents and call.name in ("spawn_agent", "wait_agent"):
        from simulators.harness.codex.conversation.subagents import SpawnCall, WaitCall

        return (SpawnCall if call.name == "spawn_agent" else WaitCall)(dialogue, call)
    match (
        call.name if call.namespace in ("", "functions") and declarations.is_enabled(call.name, dialogue.config) else ""
    ):
        case "exec_command" | "write_stdin":
            from simulators.harness.codex.tools import shell

            return shell.use(dialogue, call)
        case "apply_patch":
            from simulators.harness.codex.tools.apply_patch import PatchCall

            return PatchCall(dialogue, call)
        case "update_plan":
            return PlanCall(dialogue, call)
        case "view_image":
            return ImageCall(dialogue, call)
    return ToolCall(dialogue, call)
