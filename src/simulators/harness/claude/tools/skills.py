"""The Skill tool."""

from simulators.harness.claude.policy import decisions
from simulators.harness.claude.policy.decisions import Decision
from simulators.harness.claude.settings import models
from simulators.harness.claude.settings.definitions import Definition
from simulators.harness.claude.tools import agents, expansion
from simulators.harness.claude.tools.calls import Invalid, ToolCall
from simulators.harness.formats import lenient

_HAS_HOOKS = "This skill has hooks that can run commands for the rest of the session."


class SkillCall(ToolCall):
    _instructions = ""

    def validate(self) -> None:
        skill = self._definition
        if not self.dry and not skill:
            raise Invalid(f"Unknown skill: {self._skill}")
        if skill and not skill.is_for_models:
            raise Invalid(f"Skill {self._skill} cannot be used with Skill tool due to disable-model-invocation.")
        if skill and skill.is_withheld:
            raise Invalid(f"Skill {self._skill} is disabled for model invocation in skillOverrides settings")

    def own_question(self) -> Decision | None:
        """A skill that brings permissions or hooks needs approval itself."""
        fields = self._definition.fields if self._definition else {}
        if not (fields.get("allowed-tools") or fields.get("hooks")):
            return None
        rule = f"the allow rule Skill({self._skill}) to .claude/settings.local.json"
        message = f"Execute skill: {self._skill}. The user can add {rule} to let it run without asking."
        if fields.get("hooks"):
            return Decision("ask", "other", message, _HAS_HOOKS)
        suggestion = decisions.allow_rules([{"toolName": "Skill", "ruleContent": self._skill}])
        return Decision("ask", "", message, suggestions=[suggestion])

    def run(self) -> None:
        skill, arguments = self._definition, self.args.get("args", "")
        assert skill
        try:
            (self._fork if skill.is_forked else self._load)(skill, arguments)
        except expansion.ExpansionFailed as failure:
            self.fail(str(failure))

    def _load(self, skill: Definition, arguments: str) -> None:
        self._instructions = expansion.expand(self.context, skill, arguments)
        self.pretend(f"Launching skill: {self._skill}")
        if allowed := expansion.allowed_tools(self.context, skill):
            self.detail["allowedTools"] = allowed
        # The real CLI names the skill's model here, but goes on with its own.
        if model := lenient.text(skill.fields, "model").removeprefix("inherit"):
            self.detail["model"] = models.resolve(model, self.context.config.env)

    def _fork(self, skill: Definition, arguments: str) -> None:
        agent = self.context.caller.fork(self.call.id, self._skill, skill)
        if not agent.follow(arguments):
            self.fail(agent.report)
            return
        self.pretend(f'Skill "{self._skill}" completed (forked execution).\n\nResult:\n{agent.report}')
        self.detail |= {"status": "forked", "agentId": agent.agent_id, "result": agent.report}
        if used := agents.tools_used(agent.calls, agent.tool_names):
            self.detail["toolsUsedLine"] = agents.tools_line(used)

    def pretend(self, output: str) -> None:
        self.succeed(output, {"success": True, "commandName": self._skill})

    def follow_up(self) -> None:
        if self._instructions:
            self.context.caller.nudge([{"type": "text", "text": self._instructions}])

    @property
    def _definition(self) -> Definition | None:
        return self.context.definitions.command(self._skill)

    @property
    def _skill(self) -> str:
        return str(self.args["skill"]).removeprefix("/")
