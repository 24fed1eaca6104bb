"""`update_plan`."""

from simulators.harness.agent.tool_use import Rejected
from simulators.harness.codex.tools import declarations
from simulators.harness.codex.tools.calls import ToolCall


class PlanCall(ToolCall):
    shape = declarations.UPDATE_PLAN

    def check(self) -> None:
        if self.context.config.is_planning:
            raise Rejected("update_plan is a TODO/checklist tool and is not allowed in Plan mode")
        self.parse_arguments()

    def begin(self) -> None:
        self.context.listener.plan_updated(self.args["plan"], self.args.get("explanation") or "")

    def run(self) -> None:
        self.output = "Plan updated"
