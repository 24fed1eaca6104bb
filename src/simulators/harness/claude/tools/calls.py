"""A call's way through checks, hooks and approvals to its result. Each tool's subclass adds the effect."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Literal

from simulators.conversation import Call, Json, JsonObject, Returns
from simulators.harness.agent.tool_use import Decider, Rejected, ToolUse
from simulators.harness.claude.hooks.answers import Verdict
from simulators.harness.claude.policy import tool_names
from simulators.harness.claude.policy.decisions import Decision
from simulators.harness.claude.settings import surface
from simulators.harness.claude.tools import declarations, inputs
from simulators.harness.claude.tools.context import Outcome, ToolContext

REJECTED = "The user doesn't want to proceed with this tool use. It was stopped; wait for the user to say what is next."
_SKIPPED = "[Tool call skipped: your task was stopped before this call ran.]"
_SOURCES = {"hook": "hook", "host": "user_temporary"}
_ABORTED = "User rejected tool use"


class Stopped(Rejected):
    """A rejection of which the caller is told something else than the model is."""

    def __init__(self, message: str, detail: str, denied_by: Literal["", "rule"] = "") -> None:
        super().__init__(message, denied_by)
        self.detail = detail


class Invalid(Stopped):
    """A call that is stopped before any hook sees it."""

    def __init__(self, problem: str, lead: str = "Error: ", denied_by: Literal["", "rule"] = "") -> None:
        """`lead` goes before the problem in `tool_use_result`."""
        super().__init__(f"<tool_use_error>{problem}</tool_use_error>", lead + problem, denied_by)
        self.problem = problem


class ToolCall(ToolUse):
    """As it stands, a tool that the fake does not model: it can be simulated, but not run."""

    is_read_only = False

    def __init__(self, context: ToolContext, call: Call, settle: Callable[[ToolCall, Verdict], None]) -> None:
        """`settle` is given what the PreToolUse hooks said, and raises `Rejected` if the call may not run."""
        super().__init__(call, context.runtime.recorder)
        self.context = context
        self._settle = settle
        self.name = tool_names.canonical(call.name)
        self.content: Json = ""
        """What the model is told."""
        self.detail: Json = None
        """What the caller and the hooks are told."""
        self.attached: JsonObject = {}
        """What only the caller is told beside that: an MCP result's `_meta` and `structuredContent`."""
        self.meta: JsonObject = {}
        self.denial_details: JsonObject = {}
        self.halts = False
        """A hook wants the turn to end after this call."""
        self.interrupter: Literal["", "hook", "host"] = ""
        """Who has denied it, and also wants the turn interrupted."""
        self.is_user_modified = False
        """Whoever approved it changed its input."""
        self.bad_rewrite = ""
        """What is wrong with the input that a PreToolUse hook gave."""
        self._verdict: Verdict | None = None
        self._afterword: Verdict | None = None
        self._started = 0
        self._is_denied = False
        self.take_input(declarations.unparsed_input(call) or declarations.coerced(self.name, call.args))

    def take_input(self, args: JsonObject) -> None:
        self.args = args

    def check(self) -> None:
        if not self.call.id:
            raise Invalid("Error: this call did not run. It came with no tool_use id.", lead="")
        if self.name not in self.context.caller.tool_names and (why := self._why_absent()) is not None:
            self.meta["call_ended"] = "target_unavailable"
            raise Invalid(f"Error: No such tool available: {self.call.name}{why}", lead="")
        self.check_input()
        self.validate()

    def check_input(self) -> None:
        if problem := self.misfit(self.args):
            if all(kind != "enum" for kind, _ in self._input_problems(self.args)):
                self.meta["input_invalid"] = True
            raise Invalid(f"InputValidationError: {problem}", lead="")

    def misfit(self, args: JsonObject) -> str:
        """How the input breaks the tool's schema, if it does."""
        problems = [wording for _, wording in self._input_problems(args)]
        heading = f"{self.name} failed due to the following {'issue' if len(problems) == 1 else 'issues'}:"
        return "\n".join([heading, *problems]) if problems else ""

    def _input_problems(self, args: JsonObject) -> Iterator[inputs.Problem]:
        if self.name in declarations.MODELLED:
            yield from inputs.problems(self.context.declarations.of(self.name).schema, args)

    def validate(self) -> None:
        """The tool's own check of input that fits its schema."""

    def own_question(self) -> Decision | None:
        """Why this call needs approval, when no rule and no mode has anything to say about it."""
        return None

    def before(self) -> None:
        self._verdict = verdict = self.fire("PreToolUse", tool_use_id=self.call.id)
        verdict.announce(self.context.events)
        if verdict.has_timed_out or verdict.has_bad_answer:
            lapse = "didn't answer in time" if verdict.has_timed_out else "gave no usable answer"
            about = {"hook_event": "PreToolUse", "tool_use_id": self.call.id, "timed_out": verdict.has_timed_out}
            text = f"A hook {lapse}, so it didn't check this action."
            self.context.events.inform(text, "warning", tag="hook_no_verdict", hook_no_verdict=about)
        if verdict.permission == "defer" and not verdict.blocks:
            self.context.caller.defer({"id": self.call.id, "name": self.name, "input": self.args})
        if not verdict.blocks and (args := verdict.specific.get("updatedInput")) is not None:
            self.bad_rewrite = self.misfit(args)
            if not self.bad_rewrite:
                self.change_input(args)

    def change_input(self, args: Json) -> None:
        if isinstance(args, dict) and args != self.args:
            self.meta["input_changed"] = True
            self.take_input(args)
            self.check_input()

    def permit(self) -> None:
        assert self._verdict
        self._settle(self, self._verdict)

    def record_decision(self, is_allowed: bool, by: Decider) -> None:
        """For the caller, and for the journal."""
        source = "user_reject" if by == "host" and not is_allowed else _SOURCES.get(by, "config")
        self.meta["permission_decision"] = {"decision": "accept" if is_allowed else "reject", "source": source}
        self.record_approval(is_allowed, by, self.name)

    def begin(self) -> None:
        self._started = self.context.runtime.clock.now()
        if self.name in declarations.MODELLED and not self.dry:
            self.context.runtime.notice(surface.TOOL_ARGUMENTS, {self.name: self.args})

    def run(self) -> None:
        self.context.runtime.not_modelled(f"the {self.name} tool")
        self.fail(f"The fake claude cannot run {self.name}. Give the call `returns` in the scenario.")

    def simulate(self, returns: Returns) -> None:
        if returns.is_error:
            self.fail(returns.output)
        else:
            self.pretend(returns.output)

    def pretend(self, output: str) -> None:
        """Succeed with this output, in the tool's usual shape."""
        self.succeed(output, output)

    def succeed(self, content: Json, detail: Json, output: str | None = None) -> None:
        """`output` is for the journal, where that differs from `content`."""
        self.content = content or f"({self.name} completed with no output)"
        self.detail, self.output, self.is_error = detail, content if output is None else output, False

    def fail(self, message: str) -> None:
        self.content, self.detail, self.output, self.is_error = message, f"Error: {message}", message, True

    def after(self) -> None:
        timing = {"tool_use_id": self.call.id, "duration_ms": self.context.runtime.clock.now() - self._started}
        if self.is_error:
            verdict = self.fire("PostToolUseFailure", error=self.content, is_interrupt=False, **timing)
        else:
            verdict = self.fire("PostToolUse", tool_response=self.detail, **timing)
            if replacement := verdict.specific.get("updatedToolOutput") or verdict.specific.get("updatedMCPToolOutput"):
                self.replace_output(replacement)
        self.context.caller.notes += [f"{verdict.name} hook blocking error: {reason}" for reason in verdict.blocks]
        self._afterword = verdict

    def replace_output(self, detail: Json) -> None:
        """A hook gives this in place of the tool's own result."""
        self.context.runtime.not_modelled(f"updatedToolOutput for {self.name}")

    def reject(self, rejection: Rejected) -> None:
        self.fail(str(rejection))
        if isinstance(rejection, Stopped):
            self.detail = rejection.detail
        elif self.interrupter:
            self.detail, self.meta = _ABORTED, {"non_execution_kind": "user-rejected"}
        if rejection.denied_by:
            self._is_denied = True
            self.list_as_denied()

    def list_as_denied(self) -> None:
        denial = {"tool_name": tool_names.public(self.name), "tool_use_id": self.call.id, "tool_input": self.args}
        self.context.permissions.denials.append(denial | self.denial_details)

    def abort(self, is_skipped: bool) -> None:
        """The turn was interrupted before this call had a result. `is_skipped`: by the denial of another call."""
        self.fail(_SKIPPED if is_skipped else REJECTED)
        kind = "cancelled" if is_skipped else "user-rejected"
        ended = "stopped_during_run" if self._started else "stopped_before_run"
        self.detail, self.meta = _ABORTED, {"non_execution_kind": kind, "call_ended": ended}
        self.report()

    def report(self) -> None:
        caller = self.context.caller
        flag = {"is_error": self.is_error} if self.is_error or self.name == "Bash" else {}
        block = {"tool_use_id": self.call.id, "type": "tool_result", "content": self.content, **flag}
        detail = {"content": self.detail, **self.attached} if self.attached else self.detail
        shown: JsonObject = {"tool_use_result": detail} if caller.is_main or self.is_error else {}
        if not shown and self.name == "Bash" and not self.output:
            shown["tool_use_result"] = {"stdout": "", "stderr": "", "interrupted": False}
        shown |= {"tool_result_meta": [{"id": self.call.id, **self.meta}]} if self.meta else {}
        caller.deliver(
            Outcome(self.call, block, self.detail, shown, self._is_denied, self.is_read_only, self.interrupter)
        )
        if self._afterword:
            self._afterword.announce(self.context.events)

    def follow_up(self) -> None:
        """What has to wait until every call of the reply has its result."""

    def summary(self) -> JsonObject:
        """The call as PostToolBatch lists it."""
        return {
            "tool_name": self.name,
            "tool_input": self.args,
            "tool_use_id": self.call.id,
        }

    def fire(self, event: str, **fields: Json) -> Verdict:
        if found := self.context.declarations.servers.tools.get(self.name):
            fields["mcp_server"] = found[0].origin
        verdict = self.context.caller.fire(
            event, {"tool_name": self.name, "tool_input": self.args, **fields}, self.name
        )
        self.halts |= verdict.halt is not None
        return verdict

    def tell(self, event: str, **fields: Json) -> None:
        """Fire hooks that can neither end the turn nor add context."""
        caller = self.context.caller
        before = self.halts, list(caller.notes)
        self.fire(event, **fields)
        self.halts, caller.notes = before

    def _why_absent(self) -> str | None:
        """What follows the name of a tool that is not offered; None when a scenario stands in for it."""
        name = self.name
        if name in self.context.declarations.offered():
            return f". {name} is not among the tools available here. Continue with the tools you have."
        if name in tool_names.SEARCHES:
            return None if self.dry else f". {name} is not available in this session — use the Bash tool instead."
        if name in tool_names.TODO_TOOLS and self.dry:
            return None
        if self.context.declarations.is_known(name):
            return f". {name} is disabled for this session, in subagents as well as here."
        return None if self.dry and name not in self.context.declarations.servers.tools else ""
