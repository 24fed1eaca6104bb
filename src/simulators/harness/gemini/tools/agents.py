"""The tools that start a subagent and end it."""

from simulators.harness.gemini.settings import definitions
from simulators.harness.gemini.settings.definitions import AgentDefinition
from simulators.harness.gemini.tools.calls import ToolCall
from simulators.harness.gemini.tools.outcomes import InvalidArguments, Outcome


class AgentCall(ToolCall):
    # Subagents that ran together would draw their ids and times in an order that varies.
    takes_turns = True

    def validate(self) -> None:
        if (name := self.args["agent_name"]) not in self._agents():
            raise InvalidArguments(f"Subagent '{name}' not found.")

    def perform(self) -> Outcome:
        name = self.args["agent_name"]
        report = self.context.spawn(self._agents()[name], self.args["prompt"])
        self.output = report.result
        progress = {"isSubagentProgress": True, "agentName": name, "recentActivity": report.activity}
        display = {**progress, "state": "completed", "result": report.result, "terminateReason": report.reason}
        content = f"Subagent '{name}' finished.\nTermination Reason: {report.reason}\nResult:\n{report.result}"
        return Outcome([{"text": content}], display)

    def _agents(self) -> dict[str, AgentDefinition]:
        return definitions.available(self.config, self.context.agents)


class CompleteTaskCall(ToolCall):
    def perform(self) -> Outcome:
        return Outcome("Result submitted and task completed.", "Result submitted and task completed.")
