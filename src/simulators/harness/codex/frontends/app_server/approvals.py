"""Asks the client whether a command, a patch or an MCP call may run."""

from simulators.conversation import Json, JsonObject
from simulators.harness.codex.conversation.listener import Item, Ruling
from simulators.harness.codex.frontends.app_server.audience import Audience
from simulators.harness.codex.frontends.app_server.views import items
from simulators.harness.codex.policy import rules
from simulators.harness.codex.tools.calls import ToolCall

_FAILED = "approval request failed"


def ask(use: ToolCall, audience: Audience) -> Ruling:
    assert use.item
    method, about, read = _QUESTIONS[use.item.kind]
    params = {"turnId": use.dialogue.turn_id, **about(use, use.item)}
    response = audience.ask(method, params, use.dialogue.runtime.cancel, is_approval=True)
    if ruling := read(use, response.get("result")):
        return ruling
    problem = "client approval request failed" if "error" in response else "invalid approval response"
    audience.hub.log_error("codex_app_server::bespoke_event_handling", problem)
    return Ruling("fail" if use.item.kind == "command_execution" else "decline", _FAILED)


def _about_command(use: ToolCall, item: Item) -> JsonObject:
    """A command that a rule asks about is offered no rule of its own."""
    assert use.decision
    shown, prefix, by_rule = items.view(item), _proposed_prefix(use, item), use.decision.why
    amendment = [] if by_rule else [{"acceptWithExecpolicyAmendment": {"execpolicy_amendment": prefix}}]
    return {
        "kind": "command",
        "itemId": item.id,
        "startedAtMs": item.started_ms,
        "environmentId": "local",
        **({"reason": reason} if (reason := by_rule or use.args.get("justification")) else {}),
        **{name: shown[name] for name in ("command", "cwd", "commandActions")},
        **({} if by_rule else {"proposedExecpolicyAmendment": prefix}),
        "availableDecisions": ["accept", *amendment, "cancel"],
    }


def _proposed_prefix(use: ToolCall, item: Item) -> list[str]:
    argv: list[str] = item.details["argv"]
    return use.args.get("prefix_rule") or next(iter(rules.plain_commands(argv[-1])), argv)


def _about_patch(use: ToolCall, item: Item) -> JsonObject:
    return {"itemId": item.id, "startedAtMs": item.started_ms, "reason": None, "grantRoot": None}


def _about_mcp_call(use: ToolCall, item: Item) -> JsonObject:
    server, tool = item.fields["server"], item.fields["tool"]
    meta = {
        "codex_approval_kind": "mcp_tool_call",
        "persist": ["session", "always"],
        "tool_name": tool,
        **({"tool_description": text} if (text := item.details["description"]) else {}),
        "tool_params": use.args,
        "tool_params_display": [
            {"name": name, "value": use.args[name], "display_name": name} for name in sorted(use.args)
        ],
    }
    return {
        "serverName": server,
        "environmentId": None,
        "mode": "form",
        "_meta": meta,
        "message": f'Allow the {server} MCP server to run tool "{tool}"?',
        "requestedSchema": {"type": "object", "properties": {}},
    }


def _read_decision(use: ToolCall, result: Json) -> Ruling | None:
    """None: it is no decision."""
    match result.get("decision") if isinstance(result, dict) else None:
        case "accept" | "decline" | "cancel" as decision:
            return Ruling(decision)
        case "acceptForSession":
            use.dialogue.policy.approved |= use.approval_keys()
            return Ruling("accept")
        case {"acceptWithExecpolicyAmendment": {"execpolicy_amendment": [str(), *_] as prefix}}:
            use.dialogue.policy.allow_from_now_on(list(map(str, prefix)))
            return Ruling("accept")
    return None


def _read_elicitation(use: ToolCall, result: Json) -> Ruling:
    match result:
        case {"action": "accept", "_meta": {"persist": "session" | "always"}}:
            use.dialogue.policy.approved |= use.approval_keys()
            return Ruling("accept")
        case {"action": "accept"}:
            return Ruling("accept")
        case {"action": "cancel"}:
            return Ruling("decline", "user cancelled MCP tool call")
    return Ruling("decline")


_QUESTIONS = {
    "command_execution": ("item/commandExecution/requestApproval", _about_command, _read_decision),
    "file_change": ("item/fileChange/requestApproval", _about_patch, _read_decision),
    "mcp_tool_call": ("mcpServer/elicitation/request", _about_mcp_call, _read_elicitation),
}
