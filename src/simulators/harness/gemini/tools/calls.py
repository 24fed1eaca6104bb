"""A call's way through hooks and approval. Each tool's subclass adds its effect."""

import os
from collections.abc import Collection
from typing import Literal, Self

from simulators.clients.gemini import REWRITTEN
from simulators.conversation import Call, JsonObject, Result, Returns
from simulators.harness.agent.tool_use import Rejected, ToolUse
from simulators.harness.gemini.policy.rules import ALLOW, ASK
from simulators.harness.gemini.settings import memory, surface
from simulators.harness.gemini.store.transcript import FinishedCall
from simulators.harness.gemini.tools import titles
from simulators.harness.gemini.tools.context import ToolContext
from simulators.harness.gemini.tools.declarations import Declaration
from simulators.harness.gemini.tools.events import Approval, Reply
from simulators.harness.gemini.tools.inputs import schema_problem
from simulators.harness.gemini.tools.outcomes import InvalidArguments, Outcome, Refusal


class ToolCall(ToolUse):
    """As it stands, a call to a tool that is declared but not modelled."""

    takes_turns = False
    """It never runs at the same time as another call."""
    explores = ""
    """The argument that names a place whose GEMINI.md files come with the result."""

    def __init__(
        self, context: ToolContext, call: Call, tool: Declaration, offered: Collection[str], is_known: bool
    ) -> None:
        """The model was `offered` some of the tools. One that `is_known` exists, even if it is not among them."""
        super().__init__(call, context.config.runtime.recorder)
        self.context = context
        self.config = context.config
        self.runtime = context.config.runtime
        self.tool = tool
        self.outcome = Outcome("")
        self.was_asked_about = False
        self.reply = Reply()
        self._offered = offered
        self._is_known = is_known
        self._hook_asks = False
        self._is_rewritten = False
        self._allowed = False
        self._origin: JsonObject = {}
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
        """Raises `InvalidArguments` for arguments that fit the schema and are still of no use."""

    def perform(self) -> Outcome:
        return self.lacking(f"the tool {self.call.name}")

    def lacking(self, what: str) -> Outcome:
        self.runtime.not_modelled(what)
        message = f"sim: {what} is not modelled. Give the call `returns` in the scenario."
        return Outcome(message, message, "execution_failed")

    def scripted(self, returns: Returns) -> Outcome:
        """The tool's usual shape around a scenario's output."""
        return Outcome(returns.output, returns.output, "execution_failed" if returns.is_error else None)

    def confirmation(self) -> JsonObject:
        """What a person would be asked. Empty for a call that is bound to fail, which runs unasked."""
        return {"type": "info", "title": f"Confirm: {self.tool.title}", "prompt": self.description}

    def hook_fields(self) -> JsonObject:
        return {"tool_name": self.call.name, "tool_input": self.args, **self._origin}

    def place(self, key: str) -> str:
        return os.path.normpath(os.path.join(self.runtime.cwd, self.args.get(key, "")))

    def path(self, key: str) -> str:
        """An argument as an absolute path. Raises `InvalidArguments` when tools may not go there."""
        if "\0" in self.args.get(key, ""):
            raise InvalidArguments("Invalid path: Path contains a null byte.")
        if problem := self.context.workspace.why_out_of_reach(path := self.place(key)):
            raise InvalidArguments(problem)
        return path

    def check(self) -> None:
        name = self.tool.name
        if name not in self._offered and (self._is_known or not self.dry):
            if self._is_known:
                self.record_approval(False, "mode")
            else:
                self.runtime.notice(surface.TOOLS, {name: True})
            message = f'Tool "{name}" not found.{_suggestion(name, self._offered)}'
            raise Refusal("tool_not_registered", message, "mode" if self._is_known else "")
        self._check_arguments()

    def before(self) -> None:
        answer = self.context.fire_hooks("BeforeTool", self.hook_fields())
        if answer.stops or answer.blocks:
            self.record_approval(False, "hook")
            if answer.stops:
                raise Refusal("stop_execution", f"Agent execution stopped by hook: {answer.reason}", "hook")
            raise Refusal("policy_violation", f"Tool execution blocked: {answer.reason}", "hook")
        self._hook_asks = answer.asks
        if answer.tool_input is not None:
            self.args, self._is_rewritten = answer.tool_input, True
            try:
                self._check_arguments()
            except InvalidArguments as problem:
                raise InvalidArguments(f"Tool parameter modification by hook failed validation: {problem}") from None

    def permit(self) -> None:
        rule = self.context.permissions.judge(self.tool, self.args, self.context.subagent)
        by: Literal["mode", "rule"] = "mode" if rule.is_built_in else "rule"
        if self._hook_asks or (rule.decision == ASK and self.config.is_attended):
            self._ask()
            return
        self._allowed = rule.decision == ALLOW
        self.record_approval(self._allowed, "nobody" if rule.decision == ASK else by)
        if not self._allowed:
            raise Refusal("policy_violation", f"Tool execution denied by policy. {rule.message}".rstrip(), by)

    def begin(self) -> None:
        self.context.events.running(self)

    def run(self) -> None:
        try:
            self.outcome = self.perform()
        except (OSError, ValueError, InvalidArguments) as error:
            self.outcome = Outcome(str(error), f"Error: {error}", "execution_failed")
        self.output = self.output or ("" if self.exit is not None else self.outcome.text)
        self.is_error |= bool(self.outcome.error)

    def simulate(self, returns: Returns) -> None:
        self.outcome = self.scripted(returns)
        self.output, self.is_error = returns.output, returns.is_error

    def after(self) -> None:
        """Make the tool's own result into what the model gets."""
        outcome = self.outcome
        if self.explores and not (self.dry or outcome.error):
            folders = self.context.workspace.newly_explored(self.place(self.explores))
            outcome.content += memory.discovered(self.config, folders)
        response = {"llmContent": outcome.content, "returnDisplay": outcome.display}
        if outcome.error:
            response["error"] = {"message": outcome.message, "type": outcome.error}
        answer = self.context.fire_hooks("AfterTool", {**self.hook_fields(), "tool_response": response})
        if answer.stops:
            notice = f"Agent execution stopped by hook: {answer.reason}"
            self.outcome = Outcome(notice, notice, "stop_execution", answer.reason)
        elif answer.blocks:
            notice = f"Tool result blocked: {answer.reason}"
            self.outcome = Outcome(notice, notice, "execution_failed", answer.reason)
        elif answer.context:
            outcome.content = f"{outcome.text}\n\n{answer.context}"
        if not (answer.stops or answer.blocks):
            self.tail_call = answer.tail_call(self.call.id)
        if self._is_rewritten:
            outcome.content = f"{outcome.text}\n\n{REWRITTEN}"

    def reject(self, rejection: Rejected) -> None:
        assert isinstance(rejection, Refusal)
        self.output = self.context.events.wording(self, rejection)
        self.outcome = Outcome(self.output, self.output, rejection.kind)

    def report(self) -> None:
        duration = self.runtime.clock.now() - self._started
        self.context.stats.add_call(self.call.name, not self.outcome.error, self._allowed, duration)
        self.context.events.result(self)

    def stand_in_for(self, original: Self) -> None:
        self._origin = {"original_request_name": original.call.name}

    def adopt(self, tail: Self) -> None:
        self.outcome = tail.outcome

    def finished(self) -> FinishedCall:
        """As the transcript keeps it."""
        return FinishedCall(self.call, self.args, self.tool.title, self.description, self.result, self.outcome.display)

    def _check_arguments(self) -> None:
        if problem := schema_problem(self.tool.tool.schema, self.args):
            raise InvalidArguments(problem)
        if not self.dry:
            self.runtime.notice(surface.TOOL_ARGUMENTS, {self.tool.name: self.args})
            self.validate()

    def _ask(self) -> None:
        if not (details := self.confirmation()):
            return
        needs = {"exec": "execution", "edit": "editing", "mcp": "MCP", "info": "information"}.get(details["type"])
        message = f"Tool {details['title']} requires {needs}" if needs else "Tool requires confirmation"
        fields = {"notification_type": "ToolPermission", "message": message, "details": details}
        self.context.fire_hooks("Notification", fields)
        self.was_asked_about = True
        try:
            self._keep(self.context.events.approve(self, details))
            self._allowed = True
        finally:
            self.record_approval(self._allowed, "host" if self.config.is_attended else "nobody")

    def _keep(self, approval: Approval) -> None:
        if approval != "once":
            self.context.permissions.grant(self.tool, self.args, whole_server=approval == "server")
        if approval == "edits":
            self.context.switch_mode("autoEdit")


def _suggestion(name: str, known: Collection[str]) -> str:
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
