"""Which class carries out each tool, and the tools that are too small for a file of their own."""

from __future__ import annotations

from typing import TYPE_CHECKING

from simulators.conversation import Call, Json, compact_json
from simulators.harness.claude.conversation.subagents import AgentUse
from simulators.harness.claude.settings import flags
from simulators.harness.claude.tools import declarations as tools
from simulators.harness.claude.tools.calls import Invalid, Use
from simulators.harness.claude.tools.dialogs import EnterPlanUse, ExitPlanUse, QuestionUse
from simulators.harness.claude.tools.files import EditUse, ReadUse, WriteUse
from simulators.harness.claude.tools.search import GlobUse, GrepUse
from simulators.harness.claude.tools.shell import BashUse
from simulators.harness.formats import lenient

if TYPE_CHECKING:
    from simulators.harness.claude.conversation.dialogue import Dialogue


class McpUse(Use):
    def run(self) -> None:
        from simulators.harness.services import mcp

        server, tool = self.app.mcp_tools.get(self.name, (None, {}))
        if not server or not server.client:
            self.fail(f"The MCP server of {self.name} is no longer connected")
            return
        timeout = lenient.number(server.config.get("timeout")) or self.app.config.number("MCP_TOOL_TIMEOUT", 0)
        params = {"name": tool.get("name"), "arguments": self.args, "_meta": {"claudecode/toolUseId": self.call.id}}
        try:
            result = server.client.request("tools/call", params, self.app.runtime.cancel, timeout / 1000 or None)
        except mcp.McpError as error:
            self.fail(str(error))
            return
        self.attached = {key: result[key] for key in ("_meta", "structuredContent") if key in result}
        if result.get("isError"):
            self.fail(mcp.text_of(result) or "Unknown error")
        elif "structuredContent" in result:
            text = compact_json(result["structuredContent"])
            self.succeed(text, text)
        else:
            blocks = [_block(part) for part in lenient.objects(result, "content")]
            self.succeed(blocks, blocks, mcp.text_of(result))

    def pretend(self, output: str) -> None:
        blocks = [{"type": "text", "text": output}] if output else []
        self.succeed(blocks, blocks, output)

    def replace_output(self, detail: Json) -> None:
        blocks = [_block(part) for part in lenient.objects(detail)]
        self.succeed(blocks or (detail if isinstance(detail, str) else compact_json(detail)), detail, self.output)


def _block(part: Json) -> Json:
    """A part of an MCP result, as the Messages API has it."""
    if part.get("type") == "image":
        return {
            "type": "image",
            "source": {"type": "base64", "media_type": part.get("mimeType"), "data": part.get("data")},
        }
    return {"type": "text", "text": lenient.text(part, "text") if part.get("type") == "text" else compact_json(part)}


class OutputUse(Use):
    def run(self) -> None:
        from simulators.harness.claude.tools import schemas

        if problems := schemas.mismatches(self.app.output_schema or {}, self.args):
            self.fail(f"Output does not match required schema: {', '.join(problems)}")
        else:
            self.pretend("Structured output provided successfully")


class SkillUse(Use):
    _instructions = ""

    def validate(self) -> None:
        skill = self.app.definitions.commands.get(self._skill)
        if not self.dry and not skill:
            raise Invalid(f"Unknown skill: {self._skill}")
        if skill and not skill.is_for_models:
            raise Invalid(f"Skill {self._skill} cannot be used with Skill tool due to disable-model-invocation.")

    def run(self) -> None:
        from simulators.harness.claude.tools import expansion

        try:
            self._instructions = expansion.expand(
                self.app, self.app.definitions.commands[self._skill], self.args.get("args", "")
            )
        except (KeyError, expansion.ExpansionFailed) as failure:
            self.fail(str(failure))
        else:
            self.pretend(f"Launching skill: {self._skill}")

    def pretend(self, output: str) -> None:
        self.succeed(output, {"success": True, "commandName": self._skill})

    def follow_up(self) -> None:
        if self._instructions:
            self.dialogue.nudge([{"type": "text", "text": self._instructions}])

    @property
    def _skill(self) -> str:
        return str(self.args["skill"]).removeprefix("/")


class ToolSearchUse(Use):
    def run(self) -> None:
        query, known = self.args["query"], tools.deferred(self.dialogue.tool_names)
        if query.startswith("select:"):
            found = [name for name in flags.listed(query.removeprefix("select:")) if name in known]
        else:
            found = [name for name in known if any(word in name.lower() for word in query.lower().split())]
        self.dialogue.deferred = [name for name in self.dialogue.deferred if name not in found]
        references = [{"type": "tool_reference", "tool_name": name} for name in found]
        detail = {"matches": found, "query": query, "total_deferred_tools": len(known)}
        self.succeed(references or "No matching deferred tools found", detail, "\n".join(found))


_USES: dict[str, type[Use]] = {
    "Agent": AgentUse,
    "AskUserQuestion": QuestionUse,
    "Bash": BashUse,
    "Edit": EditUse,
    "EnterPlanMode": EnterPlanUse,
    "ExitPlanMode": ExitPlanUse,
    "Glob": GlobUse,
    "Grep": GrepUse,
    "Read": ReadUse,
    "Skill": SkillUse,
    "ToolSearch": ToolSearchUse,
    "Write": WriteUse,
    tools.OUTPUT_TOOL: OutputUse,
}


def use(dialogue: Dialogue, call: Call) -> Use:
    kind = McpUse if call.name.startswith("mcp__") else _USES.get(tools.canonical(call.name), Use)
    return kind(dialogue, call)
