"""`request_user_input`."""

from simulators.conversation import compact_json
from simulators.harness.agent.tool_use import Rejected
from simulators.harness.codex.tools import declarations
from simulators.harness.codex.tools.calls import ToolCall


class QuestionCall(ToolCall):
    shape = declarations.REQUEST_USER_INPUT

    def check(self) -> None:
        if self.context.thread.parent:
            raise Rejected("request_user_input can only be used by the root thread")
        if not self.context.config.is_planning:
            raise Rejected("request_user_input is unavailable in Default mode")
        self.parse_arguments()
        if not all(question.get("options") for question in self.args["questions"]):
            raise Rejected("request_user_input requires non-empty options for every question")

    def run(self) -> None:
        self.output = compact_json({"answers": self.context.listener.asks(self.call.id, self.args["questions"])})
