"""Settles whether a call runs: the PreToolUse hooks, the policy, and then whoever can be asked."""

from __future__ import annotations

from typing import TYPE_CHECKING, Literal, NoReturn

from simulators.conversation import JsonObject
from simulators.harness import loose
from simulators.harness.claude import policy, prompts
from simulators.harness.claude.policy import Decision
from simulators.harness.dialect import Rejected
from simulators.harness.errors import Exit

if TYPE_CHECKING:
    from simulators.harness.claude.calls import Use
    from simulators.harness.claude.verdict import Verdict

Decider = Literal["rule", "mode", "hook", "host", "nobody"]

_SOURCES = {"hook": "hook", "host": "user_temporary"}
_BAD_ANSWER = (
    "The permission prompt tool returned an invalid permission result. "
    "Expected {behavior: 'allow', updatedInput?: object} or {behavior: 'deny', message: string}. "
    "updatedPermissions may hold at most 4096 updates, rules and directories in all."
)


def settle(use: Use, hooks: Verdict) -> None:
    """Raises `Rejected` when the call may not run."""
    if hooks.blocks:
        _deny(use, "hook", f"{hooks.name} hook error: {hooks.blocks[0]}")
    if problem := use.bad_rewrite:
        said = f"PreToolUse hook for {use.name} returned updatedInput that failed schema validation: {problem}"
        _deny(use, "hook", f"{said}\nThe tool input from the model was valid; the hook's rewrite of it was not.")
    decision = policy.decide(use.app, use.name, use.args)
    if decision.behavior == "deny":
        _deny(use, "rule", decision.message, None if hooks.permission else decision)
    if hooks.permission == "ask":
        reason = hooks.permission_reason
        _ask(use, Decision("ask", "hook", reason or f"Hook {hooks.name} asked for confirmation for this tool", reason))
    elif hooks.permission == "allow" and (decision.behavior, decision.kind) != ("ask", "rule"):
        record(use, True, "hook")
    elif decision.behavior == "allow":
        record(use, True, "rule" if decision.kind == "rule" else "mode")
    else:
        _ask(use, decision)


def record(use: Use, is_allowed: bool, by: Decider) -> None:
    source = "user_reject" if by == "host" and not is_allowed else _SOURCES.get(by, "config")
    use.meta["permission_decision"] = {"decision": "accept" if is_allowed else "reject", "source": source}
    use.app.runtime.recorder.write("approval", {"id": use.call.id, "name": use.name, "allowed": is_allowed, "by": by})


def _ask(use: Use, question: Decision) -> None:
    app, arguments = use.app, use.app.config.arguments
    if app.mode == "dontAsk":
        message = f"Permission to use {use.name} has been denied because Claude Code is running in don't ask mode."
        _deny(use, "mode", message, Decision("deny", "mode", message))
    suggestions = {} if question.kind in ("hook", "rule", "mode") else {"permission_suggestions": question.suggestions}
    verdict = use.fire("PermissionRequest", **suggestions)
    verdict.announce(app.events)
    answer = loose.mapping(verdict.specific, "decision")
    prompt_tool = arguments.last("--permission-prompt-tool")
    if answer.get("behavior") in ("allow", "deny"):
        _obey(use, answer, "hook")
    elif prompt_tool and arguments.last("--permission-prompts") != "none":
        _obey(use, _ask_tool(use, prompt_tool), "host")
    else:
        _deny(use, "nobody", question.message, question)


def _obey(use: Use, answer: JsonObject, by: Literal["hook", "host"]) -> None:
    if answer["behavior"] == "deny":
        use.interrupts = answer.get("interrupt") is True
        reason = loose.text(answer, "message")
        message = reason or f"Permission denied by {by}"
        announced = Decision("deny", "hook", message, reason) if by == "hook" else None
        _deny(use, by, prompts.REJECTED if use.interrupts else message, announced)
    use.change_input(answer.get("updatedInput") or None)
    if (decision := policy.decide(use.app, use.name, use.args)).behavior == "deny":
        _deny(use, "rule", decision.message)
    for update in loose.objects(answer, "updatedPermissions"):
        _update(use, update)
    record(use, True, by)


def _update(use: Use, update: JsonObject) -> None:
    """It lasts for this process, whatever its destination."""
    if update.get("type") == "setMode" and loose.text(update, "mode"):
        use.app.mode = update["mode"]
    elif update.get("type") == "addRules" and loose.text(update, "behavior") in use.app.rules:
        added = loose.objects(update, "rules")
        use.app.rules[update["behavior"]] += [f"{r.get('toolName')}({r.get('ruleContent') or '*'})" for r in added]


def _ask_tool(use: Use, name: str) -> JsonObject:
    from simulators.harness import mcp
    from simulators.harness.hooks import json_object

    app = use.app
    if name == "stdio":
        app.runtime.not_modelled("the control protocol")
        raise Exit(1)
    if name not in app.mcp_tools:
        known = ", ".join(app.mcp_tools) or "none"
        raise Exit(
            1, f"Error: MCP tool {name} (passed via --permission-prompt-tool) not found. Available MCP tools: {known}"
        )
    server, tool = app.mcp_tools[name]
    assert server.client
    question = {"tool_name": use.name, "input": use.args, "tool_use_id": use.call.id}
    try:
        answer = json_object(mcp.text_of(server.client.call(tool["name"], question, app.runtime.cancel))) or {}
    except mcp.McpError as error:
        return {"behavior": "deny", "message": f"Tool permission request failed: {error}"}
    return answer if answer.get("behavior") in ("allow", "deny") else {"behavior": "deny", "message": _BAD_ANSWER}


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
