"""Settles whether a call runs: the PreToolUse hooks, the policy, and then whoever can be asked."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Literal, NamedTuple, NoReturn

from simulators.conversation import Json, JsonObject
from simulators.harness.agent.tool_use import Decider, Rejected
from simulators.harness.claude.hooks.answers import Verdict
from simulators.harness.claude.policy import judge, tool_names, updates
from simulators.harness.claude.policy.decisions import Decision
from simulators.harness.claude.tools import auto_mode, declarations
from simulators.harness.claude.tools.calls import REJECTED, Stopped
from simulators.harness.formats import lenient
from simulators.harness.system.cancel import Interrupted
from simulators.harness.system.errors import Exit

if TYPE_CHECKING:
    from simulators.harness.claude.tools.calls import ToolCall


REMINDER_SECONDS = 6
_PROMPTING = "permission_prompt"
_BAD_ANSWER = (
    "returned an invalid permission result. "
    "Expected {behavior: 'allow', updatedInput?: object} or {behavior: 'deny', message: string}. "
    "updatedPermissions may hold at most 4096 updates, rules and directories in all."
)
_BAD_REWRITE = (
    "This is a configuration issue in your canUseTool callback, PermissionRequest hook, or permission-prompt tool — "
    "updatedInput must satisfy the tool's input schema. The tool input from the model was valid."
)


class Ruling(NamedTuple):
    """What a host, a person or a PermissionRequest hook says about a call."""

    is_allowed: bool
    message: str = ""
    interrupts: bool = False
    updated_input: JsonObject | None = None
    updated_permissions: Sequence[JsonObject] = ()
    by: Literal["hook", "host"] = "host"


class Approver(ABC):
    @abstractmethod
    def decide(self, use: ToolCall, decision: Decision) -> Ruling:
        """It also gives the PermissionRequest hooks their say."""


def settle(approver: Approver | None, use: ToolCall, hooks: Verdict) -> None:
    """Raises `Rejected` when the call may not run."""
    if hooks.blocks:
        _deny(use, "hook", f"{hooks.name} hook error: {hooks.blocks[0]}")
    if (lapse := hooks.lapse) and lapse.kind == "host_gone":
        use.meta["non_execution_kind"] = "cancelled"
        raise Stopped(lapse.message, lapse.message)
    if lapse:
        use.meta["remedy"] = {"kind": "host_unanswered_before_run"}
        raise Rejected(lapse.message)
    if problem := use.bad_rewrite:
        said = f"PreToolUse hook for {use.name} returned updatedInput that failed schema validation: {problem}"
        _deny(use, "hook", f"{said}\nThe tool input from the model was valid; the hook's rewrite of it was not.")
    decision = judge.decide(use.context.permissions, use.name, use.args, bool(approver))
    if decision.behavior == "allow" and not decision.kind:
        decision = use.own_question() or decision
    if decision.behavior == "deny":
        _deny(use, "rule", decision.message, None if hooks.permission else decision)
    if hooks.permission == "ask":
        reason = hooks.permission_reason
        _ask(
            approver,
            use,
            Decision("ask", "hook", reason or f"Hook {hooks.name} asked for confirmation for this tool", reason),
        )
    elif hooks.permission == "allow" and not _must_be_asked(use, decision):
        use.record_decision(True, "hook")
    elif decision.behavior == "allow":
        use.record_decision(True, "rule" if decision.kind == "rule" else "mode")
    else:
        _ask(approver, use, decision)


def ask_hooks(use: ToolCall, question: Decision) -> Ruling | None:
    is_bare = question.kind in ("hook", "rule", "mode") or (use.name == "Skill" and not question.suggestions)
    suggestions = {} if is_bare else {"permission_suggestions": question.suggestions}
    verdict = use.fire("PermissionRequest", **suggestions)
    verdict.announce(use.context.events)
    answer = lenient.mapping(verdict.specific, "decision")
    return _ruling(answer, "hook") if answer.get("behavior") in ("allow", "deny") else None


def remind(use: ToolCall, message: str) -> None:
    """A question has gone unanswered for a while."""
    with suppress(Interrupted):
        use.context.hooks.fire("Notification", {"message": message, "notification_type": _PROMPTING}, _PROMPTING)


def checked(answer: Json, source: str) -> Ruling:
    """An answer of the wrong shape is a denial."""
    behavior = lenient.text(answer, "behavior")
    if behavior == "allow" and isinstance(answer.get("updatedInput", {}), dict):
        return _ruling(answer, "host")
    if behavior == "deny" and isinstance(answer.get("message"), str):
        return _ruling(answer, "host")
    return Ruling(is_allowed=False, message=f"{source} {_BAD_ANSWER}")


def failed(problem: str) -> Ruling:
    return Ruling(is_allowed=False, message=f"Tool permission request failed: {problem}")


def _ruling(answer: JsonObject, by: Literal["hook", "host"]) -> Ruling:
    return Ruling(
        answer["behavior"] == "allow",
        lenient.text(answer, "message"),
        answer.get("interrupt") is True,
        lenient.mapping(answer, "updatedInput"),
        lenient.objects(answer, "updatedPermissions"),
        by,
    )


def _must_be_asked(use: ToolCall, decision: Decision) -> bool:
    """Even when a hook allows it. A hook can stand in for a dialog only by filling in its input."""
    is_open_dialog = use.name in tool_names.DIALOGS and "input_changed" not in use.meta
    return decision.behavior == "ask" and (decision.kind == "rule" or is_open_dialog)


def _ask(approver: Approver | None, use: ToolCall, question: Decision) -> None:
    if use.context.permissions.mode == "dontAsk":
        message = f"Permission to use {use.name} has been denied because Claude Code is running in don't ask mode."
        _deny(use, "mode", message, Decision("deny", "mode", message))
    is_for_a_person = question.kind in ("hook", "rule") or use.name in tool_names.DIALOGS
    if use.context.permissions.mode == "auto" and not is_for_a_person and auto_mode.settles(use):
        return
    try:
        ruling = approver.decide(use, question) if approver else ask_hooks(use, question) or _ask_tool(use)
    except Interrupted:
        use.list_as_denied()
        use.record_decision(False, "host")
        raise
    if ruling is None:
        _deny(use, "nobody", question.message, question)
    _obey(approver, use, ruling)


def _obey(approver: Approver | None, use: ToolCall, ruling: Ruling) -> None:
    by, reason = ruling.by, ruling.message
    if not ruling.is_allowed:
        use.interrupter = by if ruling.interrupts else ""
        message = reason or f"Permission denied by {by}"
        announced = Decision("deny", "hook", message, reason) if by == "hook" and not approver else None
        _deny(use, by, REJECTED if ruling.interrupts else message, announced)
    if ruling.updated_input:
        _rewrite(use, ruling.updated_input, by)
    if (decision := judge.decide(use.context.permissions, use.name, use.args, bool(approver))).behavior == "deny":
        _deny(use, "rule", decision.message)
    for update in ruling.updated_permissions:
        updates.apply(use.context.runtime, use.context.permissions, update)
    use.record_decision(True, by)


def _rewrite(use: ToolCall, args: JsonObject, by: Literal["hook", "host"]) -> None:
    if problem := use.misfit(args := declarations.known_input(use.name, args)):
        use.record_decision(False, by)
        said = f"The permission handler returned updatedInput for {use.name} that failed schema validation: {problem}"
        detail = f"InputValidationError: permission handler updatedInput failed schema for {use.name}"
        raise Stopped(f"<tool_use_error>{said}\n{_BAD_REWRITE}</tool_use_error>", detail)
    proposed = use.args
    use.change_input(args)
    use.is_user_modified = use.args != proposed and by == "host"


def _ask_tool(use: ToolCall) -> Ruling | None:
    name, mcp_tools = use.context.config.prompt_tool, use.context.declarations.servers.tools
    if not name:
        return None
    if name == "stdio":
        return failed("AbortError: Stream closed")
    if name not in mcp_tools:
        known = ", ".join(mcp_tools) or "none"
        raise Exit(
            1, f"Error: MCP tool {name} (passed via --permission-prompt-tool) not found. Available MCP tools: {known}"
        )
    from simulators.harness.services import mcp

    server, tool = mcp_tools[name]
    assert server.client
    question = {"tool_name": use.name, "input": use.args, "tool_use_id": use.call.id}
    try:
        result = server.client.call(tool["name"], question, use.context.runtime.cancel)
    except mcp.McpError as error:
        return failed(str(error))
    return checked(lenient.json_object(mcp.text_of(result)), "The permission prompt tool")


def _deny(use: ToolCall, by: Decider, message: str, announced: Decision | None = None) -> NoReturn:
    use.record_decision(False, by)
    use.meta["non_execution_kind"] = "user-rejected" if by == "nobody" else "permission-rule"
    if announced:
        details = {
            "agent_id": use.context.caller.agent_id,
            "decision_reason_type": announced.kind,
            "decision_reason": announced.reason,
        }
        known = {key: value for key, value in details.items() if value}
        if by == "nobody" and announced.kind == "hook":
            known["decision_reason"] = announced.reason
        use.context.events.system(
            "permission_denied", tool_name=use.name, tool_use_id=use.call.id, **known, message=announced.message
        )
    raise Rejected(message, "mode" if by == "nobody" else by)
