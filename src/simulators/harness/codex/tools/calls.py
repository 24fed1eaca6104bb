"""A call's way through hooks and approvals. Each tool's subclass adds its effect."""

from collections.abc import Hashable

from simulators.conversation import Call, Json, JsonObject, Returns, compact_json
from simulators.harness.agent.tool_use import Rejected, ToolUse
from simulators.harness.codex.hooks.runner import Answers
from simulators.harness.codex.hooks.trust import Event
from simulators.harness.codex.policy.approvals import Question, Ruling
from simulators.harness.codex.policy.permissions import Decision
from simulators.harness.codex.settings import validation
from simulators.harness.codex.settings.known_names import TOOL_ARGUMENTS
from simulators.harness.codex.store.items import Item
from simulators.harness.codex.tools import declarations
from simulators.harness.codex.tools.context import ToolContext
from simulators.harness.system.cancel import Interrupted


class ToolCall(ToolUse):
    """By itself it stands for a tool that is unknown, or that is not modelled."""

    shape: validation.Shape = object
    runs_alongside = False
    nobody_to_ask = "approval request failed"
    declined = "rejected by user"

    def __init__(self, context: ToolContext, call: Call) -> None:
        super().__init__(call, context.runtime.recorder)
        self.context = context
        self.item: Item | None = None
        """Set once the caller has been shown the call."""
        self.names = [call.name]
        """What hooks call the tool, and then the aliases that a matcher may use."""
        self.ruling: Ruling | None = None
        self.is_asking = False
        """Its item is shown for the sake of an approval, and so before it runs."""
        self._replacement: str | None = None
        self._late_context: Answers | None = None

    # What each tool fills in.

    def hook_input(self) -> JsonObject:
        return self.args

    def take_hook_input(self, new: JsonObject) -> None:
        self._check_arguments(compact_json(new))
        self.args = new

    def hook_fields(self) -> JsonObject:
        return {"tool_name": self.names[0], "tool_input": self.hook_input(), "tool_use_id": self.call.id}

    def hook_response(self) -> Json:
        """None: PostToolUse does not fire."""
        return None if self.is_error else self.output

    def blocked(self, reason: str) -> str:
        return f"Tool call blocked by PreToolUse hook: {reason}. Tool: {self.names[0]}"

    def decide(self) -> Decision | None:
        """None for a tool that no policy governs."""
        return None

    def approval_input(self) -> JsonObject:
        return self.hook_input()

    def approval_keys(self) -> set[Hashable]:
        """What an approval for the whole session covers."""
        return {self.names[0]}

    def refused(self, reason: str) -> str:
        return reason

    def describe(self) -> Item | None:
        return None

    def outcome(self) -> JsonObject:
        """The fields of its item that change when it ends."""
        return {"status": "failed" if self.is_error else "completed"}

    def content(self) -> Json:
        """What the model is given for a call that ran."""
        return self.output

    def abandon(self) -> str:
        """The turn was interrupted before it had a result. Gives what the model is told."""
        return "aborted by user after 0.1s"

    # The loop's steps.

    def check(self) -> None:
        call = self.call
        if self.dry:
            return
        if declarations.is_real(call.name, call.namespace, self.context.config):
            self.context.runtime.not_modelled(f"the tool {call.name}")
        kind = "custom tool call" if call.freeform else "call"
        raise Rejected(f"unsupported {kind}: {call.namespace}{call.name}")

    def before(self) -> None:
        if (new := self.ask_hooks(self.hook_fields(), self.names)) is not None:
            self.take_hook_input(new)

    def permit(self) -> None:
        decision = self.decide()
        if decision is None:
            return
        if decision.action != "ask":
            self.record_approval(decision.action == "allow", decision.by)
        elif self.context.permissions.is_granted(self.approval_keys()):
            self.record_approval(True, "host")
        else:
            self._seek_approval(decision)
        if decision.action == "refuse":
            raise Rejected(decision.why, decision.by)

    def begin(self) -> None:
        if not self.item and (item := self.describe()):
            self.item = item
            self.context.items.start(item, self.call.id)

    def run(self) -> None: ...

    def simulate(self, returns: Returns) -> None:
        self.output, self.is_error = returns.output, returns.is_error

    def after(self) -> None:
        self.complete_item()
        if (response := self.hook_response()) is None:
            return
        answers = self._fire("PostToolUse", self.hook_fields() | {"tool_response": response}, self.names)
        self._late_context = answers
        if refusals := answers.stops + answers.blocks:
            reasons = (answer.reason or "PostToolUse hook stopped execution" for answer in refusals)
            self._replace_result("\n\n".join(reasons))

    def reject(self, rejection: Rejected) -> None:
        self.complete_item()
        self._replace_result(str(rejection))

    def report(self) -> None:
        if self._late_context:
            self.context.hooks.add_context(self._late_context)

    def result(self) -> JsonObject:
        kind = "custom_tool_call_output" if self.call.freeform else "function_call_output"
        output = self.content() if self._replacement is None else self._replacement
        return {"type": kind, "call_id": self.call.id, "output": output}

    def ask_hooks(self, fields: JsonObject, names: list[str]) -> JsonObject | None:
        """Fire PreToolUse. Raises `Rejected`, or gives the input that a hook wants used instead."""
        answers = self._fire("PreToolUse", fields, names)
        self.context.hooks.add_context(answers)
        if answers.blocks:
            raise Rejected(self.blocked(answers.blocks[0].reason), "hook")
        return next((answer.new_input for answer in reversed(answers) if answer.new_input is not None), None)

    def parse_arguments(self) -> None:
        if self.call.freeform:
            raise Rejected("aborted")
        self._check_arguments(self.call.arguments)
        if not self.call.namespace.startswith("mcp__"):
            self.context.runtime.notice(TOOL_ARGUMENTS, {self.call.name: self.args})

    def complete_item(self) -> None:
        if self.item:
            self.item.fields |= self.outcome()
            self.item.details["declined"] = bool(self.ruling and self.ruling.decision in ("decline", "cancel"))
            self.context.items.complete(self.item)

    def _fire(self, event: Event, fields: JsonObject, names: list[str]) -> Answers:
        return self.context.hooks.fire(event, fields, names, subject=self.call.id)

    def _check_arguments(self, text: str) -> None:
        try:
            validation.parse(text, self.shape)
        except validation.Invalid as error:
            raise Rejected(f"failed to parse function arguments: {error}") from None

    def _replace_result(self, text: str) -> None:
        self._replacement = text
        self.context.listener.log_error("codex_core::tools::router", f"error={text}")

    def _seek_approval(self, decision: Decision) -> None:
        fields = {"tool_name": self.names[0], "tool_input": self.approval_input()}
        answers = self._fire("PermissionRequest", fields, self.names)
        if answers.blocks or any(answer.allows for answer in answers):
            self.record_approval(not answers.blocks, "hook")
            if answers.blocks:
                self.ruling = Ruling("decline")
                raise Rejected(self.refused(answers.blocks[0].reason), "hook")
            return
        self._ask_host(decision)

    def _ask_host(self, decision: Decision) -> None:
        # If the turn is interrupted meanwhile, that counts as the answer.
        self.is_asking, self.ruling = True, Ruling("cancel")
        self.begin()
        assert self.item
        self.ruling = ruling = self.context.listener.approves(Question(self.item, self.args, decision.why))
        if ruling and ruling.for_session:
            self.context.permissions.grant(self.approval_keys())
        if ruling and ruling.allowed_prefix:
            self.context.permissions.allow_from_now_on(list(ruling.allowed_prefix))
        self.record_approval(bool(ruling and ruling.decision == "accept"), "host" if ruling else "nobody")
        if ruling is None:
            raise Rejected(self.refused(self.nobody_to_ask), "mode")
        if ruling.decision == "cancel":
            raise Interrupted
        if ruling.decision != "accept":
            raise Rejected(self.refused(ruling.why or self.declined), "host")


class CommandTextCall(ToolCall):
    """Hooks see both a shell script and a patch as a `command`."""

    command = ""

    def hook_input(self) -> JsonObject:
        return {"command": self.command}

    def take_hook_input(self, new: JsonObject) -> None:
        if not isinstance(new.get("command"), str):
            raise Rejected("hook returned updatedInput without string field `command`")
        self.command = new["command"]

    def blocked(self, reason: str) -> str:
        return f"Command blocked by PreToolUse hook: {reason}"
