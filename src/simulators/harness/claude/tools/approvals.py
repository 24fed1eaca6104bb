"""Settles whether a call runs: the PreToolUse hooks, the policy, and then whoever can be asked."""

from __future__ import annotations

from abc import ABC, abstractmethod
from contextlib import suppress
from typing import TYPE_CHECKING, Literal, NamedTuple, NoReturn

from simulators.conversation import Json, JsonObject
from simulators.harness.agent.tool_use import Decider, Rejected
from simulators.harness.claude.conversation import prompts
from simulators.harness.claude.policy import judge as policy
from simulators.harness.claude.policy import updates as permission_updates
from simulators.harness.claude.policy.judge import Decision
from simulators.harness.claude.tools import declarations as tools
from simulators.harness.formats import lenient
from simulators.harness.system.cancel import Interrupted
from simulators.harness.system.errors import Exit

if TYPE_CHECKING:
    from simulators.harness.claude.hooks.answers import Verdict
    from simulators.harness.claude.tools.calls import Use


REMINDER_SECONDS = 6
_PROMPTING = "permission_prompt"
_SOURCES = {"hook": "hook", "host": "user_temporary"}
_BAD_ANSWER = (
    "returned an invalid permission result. "
    "Expected {behavior: 'allow', updatedInput?: object} or {behavior: 'deny', message: string}. "
    "updatedPermissions may hold at most 4096 updates, rules and directories in all."
)
_BAD_REWRITE = (
    "This is a configuration issue in your canUseTool callback, PermissionRequest hook, or permission-prompt tool — "
    "updatedInput must satisfy the tool's input schema. The tool input from the model was valid."
)


class Stopped(Rejected):
    """A rejection of which the caller is told something else than the model is."""

    def __init__(self, message: str, detail: str, denied_by: Literal["", "rule"] = "") -> None:
        super().__init__(message, denied_by)
        self.detail = detail


class Ruling(NamedTuple):
    answer: JsonObject
    """With a `behavior` of `allow` or `deny`."""
    by: Literal["hook", "host"] = "host"


class Approver(ABC):
    @abstractmethod
    def decide(self, use: Use, decision: Decision) -> Ruling:
        """It also gives the PermissionRequest hooks their say."""


def settle(use: Use, hooks: Verdict) -> None:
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
    decision = policy.decide(use.app, use.name, use.args)
    if decision.behavior == "deny":
        _deny(use, "rule", decision.message, None if hooks.permission else decision)
    if hooks.permission == "ask":
        reason = hooks.permission_reason
        _ask(use, Decision("ask", "hook", reason or f"Hook {hooks.name} asked for confirmation for this tool", reason))
    elif hooks.permission == "allow" and not _must_be_asked(use, decision):
        record(use, True, "hook")
    elif decision.behavior == "allow":
        record(use, True, "rule" if decision.kind == "rule" else "mode")
    else:
        _ask(use, decision)


def record(use: Use, is_allowed: bool, by: Decider) -> None:
    source = "user_reject" if by == "host" and not is_allowed else _SOURCES.get(by, "config")
    use.meta["permission_decision"] = {"decision": "accept" if is_allowed else "reject", "source": source}
    use.record_approval(is_allowed, by, use.name)


def ask_hooks(use: Use, question: Decision) -> Ruling | None:
    suggestions = {} if question.kind in ("hook", "rule", "mode") else {"permission_suggestions": question.suggestions}
    verdict = use.fire("PermissionRequest", **suggestions)
    verdict.announce(use.app.events)
    answer = lenient.mapping(verdict.specific, "decision")
    return Ruling(answer, "hook") if answer.get("behavior") in ("allow", "deny") else None


def remind(use: Use, message: str) -> None:
    """A question has gone unanswered for a while."""
    with suppress(Interrupted):
        use.app.hooks.fire("Notification", {"message": message, "notification_type": _PROMPTING}, _PROMPTING)


def checked(answer: Json, source: str) -> Ruling:
    """An answer of the wrong shape is a denial."""
    behavior = lenient.text(answer, "behavior")
    if behavior == "allow" and isinstance(answer.get("updatedInput", {}), dict):
        return Ruling(answer)
    if behavior == "deny" and isinstance(answer.get("message"), str):
        return Ruling(answer)
    return Ruling({"behavior": "deny", "message": f"{source} {_BAD_ANSWER}"})


def failed(problem: str) -> Ruling:
    return Ruling({"behavior": "deny", "message": f"Tool permission request failed: {problem}"})


def _must_be_asked(use: Use, decision: Decision) -> bool:
    """Even when a hook allows it. A hook can stand in for a dialog only by filling in its input."""
    is_open_dialog = use.name in tools.DIALOGS and "input_changed" not in use.meta
    return decision.behavior == "ask" and (decision.kind == "rule" or is_open_dialog)


def _ask(use: Use, question: Decision) -> None:
    app = use.app
    if app.mode == "dontAsk":
        message = f"Permission to use {use.name} has been denied because Claude Code is running in don't ask mode."
        _deny(use, "mode", message, Decision("deny", "mode", message))
    try:
        ruling = app.approver.decide(use, question) if app.approver else ask_hooks(use, question) or _ask_tool(use)
    except Interrupted:
        use.list_as_denied()
        record(use, False, "host")
        raise
    if ruling is None:
        _deny(use, "nobody", question.message, question)
    _obey(use, *ruling)


def _obey(use: Use, answer: JsonObject, by: Literal["hook", "host"]) -> None:
    if answer["behavior"] == "deny":
        use.interrupts = answer.get("interrupt") is True
        reason = lenient.text(answer, "message")
        message = reason or f"Permission denied by {by}"
        announced = Decision("deny", "hook", message, reason) if by == "hook" and not use.app.approver else None
        _deny(use, by, prompts.REJECTED if use.interrupts else message, announced)
    if args := lenient.mapping(answer, "updatedInput"):
        _rewrite(use, args, by)
    if (decision := policy.decide(use.app, use.name, use.args)).behavior == "deny":
        _deny(use, "rule", decision.message)
    for update in lenient.objects(answer, "updatedPermissions"):
        permission_updates.apply(use.app, update)
    record(use, True, by)


def _rewrite(use: Use, args: JsonObject, by: Literal["hook", "host"]) -> None:
    if problem := use.misfit(args := tools.known_input(use.name, args)):
        record(use, False, by)
        said = f"The permission handler returned updatedInput for {use.name} that failed schema validation: {problem}"
        detail = f"InputValidationError: permission handler updatedInput failed schema for {use.name}"
        raise Stopped(f"<tool_use_error>{said}\n{_BAD_REWRITE}</tool_use_error>", detail)
    proposed = use.args
    use.change_input(args)
    use.is_user_modified = use.args != proposed and by == "host"


def _ask_tool(use: Use) -> Ruling | None:
    app, name = use.app, use.app.config.prompt_tool
    if not name:
        return None
    if name == "stdio":
        return failed("AbortError: Stream closed")
    if name not in app.mcp_tools:
        known = ", ".join(app.mcp_tools) or "none"
        raise Exit(
            1, f"Error: MCP tool {name} (passed via --permission-prompt-tool) not found. Available MCP tools: {known}"
        )
    from simulators.harness.services import mcp
    from simulators.harness.services.hooks import json_object

    server, tool = app.mcp_tools[name]
    assert server.client
    question = {"tool_name": use.name, "input": use.args, "tool_use_id": use.call.id}
    try:
        result = server.client.call(tool["name"], question, app.runtime.cancel)
    except mcp.McpError as error:
        return failed(str(error))
    return checked(json_object(mcp.text_of(result)), "The permission prompt tool")


def _deny(use: Use, by: Decider, message: str, announced: Decision | None = None) -> NoReturn:
    record(use, False, by)
    use.meta["non_execution_kind"] = "user-rejected" if by == "nobody" else "permission-rule"
    if announced:
        details = {
            "agent_id": use.dialogue.identity.get("agent_id"),
            "decision_reason_type": announced.kind,
            "decision_reason": announced.reason,
        }
        known = {key: value for key, value in details.items() if value}
        if by == "nobody" and announced.kind == "hook":
            known["decision_reason"] = announced.reason
        use.app.events.system(
            "permission_denied", tool_name=use.name, tool_use_id=use.call.id, **known, message=announced.message
        )
    raise Rejected(message, "mode" if by == "nobody" else by)
