"""Which class carries out each tool, and the tools that are too small for a file of their own."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

from simulators.conversation import Call, Image, Json
from simulators.harness.codex import prompts, shapes, tools
from simulators.harness.codex.calls import Use
from simulators.harness.codex.listener import Item

if TYPE_CHECKING:
    from simulators.harness.codex.dialogue import Dialogue


class PlanUse(Use):
    shape = tools.UPDATE_PLAN

    def check(self) -> None:
        self.parse_arguments()

    def begin(self) -> None:
        self.dialogue.listener.plan_updated(self.args["plan"], self.args.get("explanation") or "")

    def run(self) -> None:
        self.output = "Plan updated"


class ImageUse(Use):
    shape = tools.VIEW_IMAGE
    _picture: Image | None = None

    def check(self) -> None:
        self.parse_arguments()

    def run(self) -> None:
        path = os.path.join(self.dialogue.config.cwd, self.args["path"].replace("\0", ""))
        try:
            self._picture = prompts.read_image(path)
            self.output = "" if self._picture else f"unable to process image at `{path}`"
        except OSError as error:
            self.output = f"unable to locate image at `{path}`: {shapes.os_error(error)}"
        self.is_error = self._picture is None
        if self._picture:
            self.dialogue.show(Item("image_view", {}, {"path": path}), self.call.id)

    def content(self) -> Json:
        if self._picture is None or self.output:
            return self.output
        return [{"type": "input_image", "image_url": f"data:{self._picture.media_type};base64,{self._picture.source}"}]


def use(dialogue: Dialogue, call: Call) -> Use:
    """Each tool's module is imported when it is first called."""
    if call.namespace.startswith("mcp__"):
        from simulators.harness.codex.servers import McpUse

        return McpUse(dialogue, call)
    agents = "collaboration" if dialogue.config.model.scripts_tools else "multi_agent_v1"
    if call.namespace == agents and call.name in ("spawn_agent", "wait_agent"):
        from simulators.harness.codex.subagents import SpawnUse, WaitUse

        return (SpawnUse if call.name == "spawn_agent" else WaitUse)(dialogue, call)
    match call.name if call.namespace in ("", "functions") and tools.is_enabled(call.name, dialogue.config) else "":
        case "exec_command" | "write_stdin":
            from simulators.harness.codex import shell

            return shell.use(dialogue, call)
        case "apply_patch":
            from simulators.harness.codex.file_tools import PatchUse

            return PatchUse(dialogue, call)
        case "update_plan":
            return PlanUse(dialogue, call)
        case "view_image":
            return ImageUse(dialogue, call)
    return Use(dialogue, call)
