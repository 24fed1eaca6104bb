"""A call's way through hooks and approval. Each tool's subclass adds its effect."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING, Literal

from simulators.clients.gemini import REWRITTEN
from simulators.conversation import Call, JsonObject, Result, Returns, compact_json
from simulators.harness.agent.tool_use import Rejected, ToolUse
from simulators.harness.formats import lenient
from simulators.harness.gemini.conversation import prompts
from simulators.harness.gemini.policy import permissions as policy
from simulators.harness.gemini.tools import titles
from simulators.harness.gemini.tools.declarations import FORMER_NAMES, Declaration, Outcome, schema_problem

if TYPE_CHECKING:
    from simulators.harness.gemini.conversation.dialogue import Dialogue


class Refusal(Rejected):
    def __init__(self, kind: str, message: str, denied_by: Literal["", "hook", "rule", "mode", "host"] = "") -> None:
        super().__init__(message, denied_by)
        self.kind = kind


class Invalid(Refusal):
    def __init__(self, message: str) -> None:
        super().__init__("invalid_tool_params", message)


class Use(ToolUse):
    """As it stands, a call to a tool that is declared but not modelled."""

    takes_turns = False
    """It never runs at the same time as another call."""
    explores = ""
    """The argument that names a place whose GEMINI.md files come with the result."""

    def __init__(self, dialogue: Dialogue, call: Call, tool: Declaration) -> None:
        super().__init__(call, dialogue.runtime.recorder)
        self.dialogue = dialogue
        self.app = dialogue.app
        self.runtime = dialogue.runtime
        self.tool = tool
        self.outcome = Outcome("")
        self.was_asked_about = False
        self._hook_asks = False
        self._is_rewritten = False
        self._allowed = False
        self._tail_request: JsonObject = {}
        self._origin: JsonObject = {}
        self._last: Use = self
        self._started = self.runtime.clock.now()

    @property
    def runs_alongside(self) -> bool:
        return not self.takes_turns and self.call.args.get("wait_for_previous") is not True

    @property
    def result(self) -> Result:
        return Result(self.call.id, self.outcome.text, bool(self.outcome.error), self.call.name)

    @property
    def description(self) -> str:
        return titles.title(self.tool, self.args, self.runtime.cwd)

    def validate(self) -> None:
        """Raises `Invalid` for arguments that fit the schema and are still of no use."""

    def perform(self) -> Outcome:
        self.runtime.not_modelled(f"the tool {self.call.name}")
        message = f"sim: the tool {self.call.name} is not modelled. Give the call `returns` in the scenario."
        return Outcome(message, message, "execution_failed")

    def scripted(self, returns: Returns) -> Outcome:
        """The tool's usual shape around a scenario's output."""
        return Outcome(returns.output, returns.output, "execution_failed" if returns.is_error else "")

    def confirmation(self) -> JsonObject:
        """What a person would be asked. Empty for a call that is bound to fail, which runs unasked."""
        return {"type": "info", "title": f"Confirm: {self.tool.title}", "prompt": self.description}

    def hook_fields(self) -> JsonObject:
        return {"tool_name": self.call.name, "tool_input": self.args, **self._origin}

    def place(self, key: str) -> str:
        return os.path.normpath(os.path.join(self.runtime.cwd, self.args.get(key, "")))

    def path(self, key: str) -> str:
        """An argument as an absolute path. Raises `Invalid` when tools may not go there."""
        if "\0" in self.args.get(key, ""):
            raise Invalid("Invalid path: Path contains a null byte.")
        if problem := self.app.why_out_of_reach(path := self.place(key)):
            raise Invalid(problem)
        return path

    def check(self) -> None:
        name = FORMER_NAMES.get(self.call.name, self.call.name)
        is_known = name in self.app.known_tools
        if name not in self.dialogue.tools and (is_known or not self.dry):
            if is_known:
                self.record_approval(False, "mode")
            message = f'Tool "{name}" not found.{_suggestion(name, list(self.dialogue.tools))}'
            raise Refusal("tool_not_registered", message, "mode" if is_known else "")
        self._check_arguments()

    def before(self) -> None:
        answer = self.dialogue.fire_for_tool("BeforeTool", self.hook_fields())
        if answer.stops or answer.blocks:
            self.record_approval(False, "hook")
            if answer.stops:
                raise Refusal("stop_execution", f"Agent execution stopped by hook: {answer.reason}", "hook")
            raise Refusal("policy_violation", f"Tool execution blocked: {answer.reason}", "hook")
        self._hook_asks = answer.asks
        if isinstance(changed := answer.specific.get("tool_input"), dict):
            self.args, self._is_rewritten = changed, True
            try:
                self._check_arguments()
            except Invalid as problem:
                raise Invalid(f"Tool parameter modification by hook failed validation: {problem}") from None

    def permit(self) -> None:
        rule = self.app.policy.judge(self.tool, self.args, self.dialogue.agent)
        by: Literal["mode", "rule"] = "mode" if rule.is_built_in else "rule"
        if self._hook_asks or (rule.decision == policy.ASK and self.app.config.is_attended):
            self._ask()
            return
        self._allowed = rule.decision == policy.ALLOW
        self.record_approval(self._allowed, "nobody" if rule.decision == policy.ASK else by)
        if not self._allowed:
            raise Refusal("policy_violation", f"Tool execution denied by policy. {rule.message}".rstrip(), by)

    def begin(self) -> None:
        self.dialogue.listener.running(self)

    def run(self) -> None:
        try:
            self.outcome = self.perform()
        except (OSError, ValueError, Invalid) as error:
            self.outcome = Outcome(str(error), f"Error: {error}", "execution_failed")
        self.output = self.output or ("" if self.exit is not None else self.outcome.text)
        self.is_error |= bool(self.outcome.error)

    def simulate(self, returns: Returns) -> None:
        self.outcome = self.scripted(returns)
        self.output, self.is_error = returns.output, returns.is_error

    def after(self) -> None:
        """A hook may ask for a tail call, whose result takes the place of this one's."""
        self.review()
        for _ in range(self.runtime.max_steps):
            if not (request := self._last._tail_request):
                break
            self.report()
            self._last = self._tail_call(request)
            self.outcome = self._last.outcome
            self.changed += self._last.changed

    def review(self) -> None:
        """Make the tool's own result into what the model gets."""
        outcome = self.outcome
        if self.explores and not (self.dry or outcome.error):
            outcome.content += prompts.discovered(self.app.config, self.app.newly_explored(self.place(self.explores)))
        response = {"llmContent": outcome.content, "returnDisplay": outcome.display}
        if outcome.error:
            response["error"] = {"message": outcome.message, "type": outcome.error}
        answer = self.dialogue.fire_for_tool("AfterTool", {**self.hook_fields(), "tool_response": response})
        if answer.stops:
            notice = f"Agent execution stopped by hook: {answer.reason}"
            self.outcome = Outcome(notice, notice, "stop_execution", answer.reason)
        elif answer.blocks:
            notice = f"Tool result blocked: {answer.reason}"
            self.outcome = Outcome(notice, notice, "execution_failed", answer.reason)
        elif answer.context:
            outcome.content = f"{outcome.text}\n\n{answer.context}"
        if not (answer.stops or answer.blocks):
            self._tail_request = lenient.mapping(answer.specific, "tailToolCallRequest")
        if self._is_rewritten:
            outcome.content = f"{outcome.text}\n\n{REWRITTEN}"

    def reject(self, rejection: Rejected) -> None:
        assert isinstance(rejection, Refusal)
        self.output = self.dialogue.wording(self, rejection)
        self.outcome = Outcome(self.output, self.output, rejection.kind)

    def report(self) -> None:
        last = self._last
        duration = self.runtime.clock.now() - last._started
        self.app.stats.add_call(last.call.name, not last.outcome.error, last._allowed, duration)
        self.dialogue.listener.result(last)

    def _tail_call(self, request: JsonObject) -> Use:
        """It keeps this call's id, so it is dry if this one is."""
        from simulators.harness.gemini.tools import toolbox

        arguments = compact_json(lenient.mapping(request, "args"))
        tail = toolbox.use(self.dialogue, Call(self.call.id, lenient.text(request, "name"), arguments))
        tail.dry = self.dry
        tail._origin = {"original_request_name": self.call.name}
        try:
            tail.check()
            tail.before()
            tail.permit()
        except Rejected as rejection:
            tail.reject(rejection)
            return tail
        if tail.dry:
            tail.simulate(Returns())
        else:
            tail.run()
        tail.review()
        return tail

    def _check_arguments(self) -> None:
        if problem := schema_problem(self.tool.tool.schema, self.args):
            raise Invalid(problem)
        if not self.dry:
            self.validate()

    def _ask(self) -> None:
        if not (details := self.confirmation()):
            return
        needs = {"exec": "execution", "edit": "editing", "mcp": "MCP", "info": "information"}[details["type"]]
        message = f"Tool {details['title']} requires {needs}"
        fields = {"notification_type": "ToolPermission", "message": message, "details": details}
        self.dialogue.fire_for_tool("Notification", fields)
        self.was_asked_about = True
        try:
            self.dialogue.listener.approve(self, details)
            self._allowed = True
        finally:
            self.record_approval(self._allowed, "host" if self.app.config.is_attended else "nobody")


def _suggestion(name: str, known: list[str]) -> str:
    nearest = ", ".join(f'"{other}"' for other in sorted(known, key=lambda other: _distance(name, other))[:3])
    return nearest and f" Did you mean{' one of:' if len(known) > 1 else ''} {nearest}?"


def _distance(one: str, other: str) -> int:
    """Levenshtein's."""
    row = list(range(len(other) + 1))
    for index, letter in enumerate(one, 1):
        above, row = row, [index]
        for place, against in enumerate(other):
            row.append(min(row[place] + 1, above[place + 1] + 1, above[place] + (letter != against)))
    return row[-1]
