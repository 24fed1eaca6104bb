"""The tools that only keep notes: the topic, the list of tasks, and the switch to planning."""

from simulators.harness.formats import lenient
from simulators.harness.gemini.tools.calls import ToolCall
from simulators.harness.gemini.tools.outcomes import InvalidArguments, Outcome


class TopicCall(ToolCall):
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


class TodosCall(ToolCall):
    def validate(self) -> None:
        if not all(todo["description"].strip() for todo in self.args["todos"]):
            raise InvalidArguments("Each todo must have a non-empty description string")
        if sum(todo["status"] == "in_progress" for todo in self.args["todos"]) > 1:
            raise InvalidArguments('Invalid parameters: Only one task can be "in_progress" at a time.')

    def perform(self) -> Outcome:
        todos = lenient.objects(self.args, "todos")
        lines = [f"{number}. [{todo.get('status')}] {todo.get('description')}" for number, todo in enumerate(todos, 1)]
        listed = "\n".join(["Successfully updated the todo list. The current list is now:", *lines])
        return Outcome(listed if todos else "Successfully cleared the todo list.", {"todos": todos})


class PlanCall(ToolCall):
    takes_turns = True

    def perform(self) -> Outcome:
        self.context.switch_mode("plan")
        reason = self.args.get("reason")
        return Outcome("Switching to Plan mode.", "Switching to Plan mode" + (f": {reason}" if reason else ""))
