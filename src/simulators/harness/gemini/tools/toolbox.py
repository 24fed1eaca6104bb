"""Which class carries out each tool, and the tools that only keep notes."""

from simulators.conversation import Call
from simulators.harness.formats import lenient
from simulators.harness.gemini.conversation.dialogue import Dialogue
from simulators.harness.gemini.conversation.subagents import AgentUse, CompleteTaskUse
from simulators.harness.gemini.tools.calls import Use
from simulators.harness.gemini.tools.declarations import FORMER_NAMES, SHELL, Outcome, declare
from simulators.harness.gemini.tools.edit import EditUse, ReadUse, WriteUse
from simulators.harness.gemini.tools.mcp import McpUse
from simulators.harness.gemini.tools.search import GlobUse, GrepUse, ListUse
from simulators.harness.gemini.tools.shell import ShellUse


class TopicUse(Use):
    takes_turns = True

    def perform(self) -> Outcome:
        title, summary, intent = (
            self.args.get("title"),
            self.args.get("summary") or "...",
            self.args["strategic_intent"],
        )
        content, display = f"Strategic Intent: {intent}", f"> [!STRATEGY]\n> **Intent:** {intent}"
        if title:
            content = f'Current topic: "{title}"\nTopic summary: {summary}\n\n{content}'
            display = f"## 📂 Topic: **{title}**\n\n**Summary:**\n{summary}\n\n{display}"
        return Outcome(content, display)


class TodosUse(Use):
    def perform(self) -> Outcome:
        todos = lenient.objects(self.args, "todos")
        lines = [f"{number}. [{todo.get('status')}] {todo.get('description')}" for number, todo in enumerate(todos, 1)]
        listed = "\n".join(["Successfully updated the todo list. The current list is now:", *lines])
        return Outcome(listed if todos else "Successfully cleared the todo list.", {"todos": todos})


class PlanUse(Use):
    takes_turns = True

    def perform(self) -> Outcome:
        self.dialogue.switch_mode("plan")
        reason = self.args.get("reason")
        return Outcome("Switching to Plan mode.", "Switching to Plan mode" + (f": {reason}" if reason else ""))


_USES: dict[str, type[Use]] = {
    SHELL: ShellUse,
    "read_file": ReadUse,
    "write_file": WriteUse,
    "replace": EditUse,
    "list_directory": ListUse,
    "glob": GlobUse,
    "grep_search": GrepUse,
    "update_topic": TopicUse,
    "write_todos": TodosUse,
    "enter_plan_mode": PlanUse,
    "invoke_agent": AgentUse,
    "complete_task": CompleteTaskUse,
}


def use(dialogue: Dialogue, call: Call) -> Use:
    name = FORMER_NAMES.get(call.name, call.name)
    tool = dialogue.tools.get(name) or declare(name, name, "", "")
    return (McpUse if tool.server else _USES.get(name, Use))(dialogue, call, tool)
