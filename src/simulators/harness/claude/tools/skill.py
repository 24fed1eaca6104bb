"""The Skill tool."""

from simulators.harness.claude.tools import expansion
from simulators.harness.claude.tools.calls import Invalid, ToolCall


class SkillCall(ToolCall):
    _instructions = ""

    def validate(self) -> None:
        skill = self.context.definitions.commands.get(self._skill)
        if not self.dry and not skill:
            raise Invalid(f"Unknown skill: {self._skill}")
        if skill and not skill.is_for_models:
            raise Invalid(f"Skill {self._skill} cannot be used with Skill tool due to disable-model-invocation.")

    def run(self) -> None:
        try:
            self._instructions = expansion.expand(
                self.context, self.context.definitions.commands[self._skill], self.args.get("args", "")
            )
        except (KeyError, expansion.ExpansionFailed) as failure:
            self.fail(str(failure))
        else:
            self.pretend(f"Launching skill: {self._skill}")

    def pretend(self, output: str) -> None:
        self.succeed(output, {"success": True, "commandName": self._skill})

    def follow_up(self) -> None:
        if self._instructions:
            self.context.caller.nudge([{"type": "text", "text": self._instructions}])

    @property
    def _skill(self) -> str:
        return str(self.args["skill"]).removeprefix("/")
