"""Asks the client whether a command, a patch or an MCP call may run, and puts the model's questions to it."""

from simulators.conversation import Json, JsonObject
from simulators.harness.codex.frontends.app_server.audience import Audience
from simulators.harness.codex.frontends.app_server.views import items
from simulators.harness.codex.policy.approvals import Question, Ruling
from simulators.harness.codex.settings import validation
from simulators.harness.system.cancel import Cancel

_FAILED = "approval request failed"


def ask(question: Question, audience: Audience, turn_id: str, cancel: Cancel) -> Ruling:
    method, about, read = _QUESTIONS[question.item.kind]
    response = audience.ask(method, {"turnId": turn_id, **about(question)}, cancel, "waitingOnApproval")
    if ruling := read(response.get("result")):
        return ruling
    problem = "client approval request failed" if "error" in response else "invalid approval response"
    audience.hub.log_error("codex_app_server::bespoke_event_handling", problem)
    return Ruling("fail" if question.item.kind == "command_execution" else "decline", _FAILED)


def put_questions(
    call_id: str, questions: list[JsonObject], audience: Audience, turn_id: str, cancel: Cancel
) -> JsonObject:
    """The answers by id; none when the client refuses."""
    shown = [
        {key: question[key] for key in ("id", "header", "question", "options")} | {"isOther": True, "isSecret": False}
        for question in questions
    ]
    params = {"turnId": turn_id, "itemId": call_id, "questions": shown, "isBlocking": True, "autoResolutionMs": None}
    result = audience.ask("item/tool/requestUserInput", params, cancel, "waitingOnUserInput").get("result")
    try:
        validation.check(result, {"answers!": {"*": {"answers!": [str]}}})
    except validation.Invalid:
        audience.hub.log_error("codex_app_server::bespoke_event_handling", "client rejected user input request")
        return {}
    assert result
    return dict(result["answers"])


def _about_command(question: Question) -> JsonObject:
    """A command that a rule asks about is offered no rule of its own."""
    item, args, by_rule = question
    shown, prefix = items.view(item), question.proposed_prefix
    amendment = [] if by_rule else [{"acceptWithExecpolicyAmendment": {"execpolicy_amendment": prefix}}]
    return {
        "kind": "command",
        "itemId": item.id,
        "startedAtMs": item.started_ms,
        "environmentId": "local",
        **({"reason": reason} if (reason := by_rule or args.get("justification")) else {}),
        **{name: shown[name] for name in ("command", "cwd", "commandActions")},
        **({} if by_rule else {"proposedExecpolicyAmendment": prefix}),
        "availableDecisions": ["accept", *amendment, "cancel"],
    }


def _about_patch(question: Question) -> JsonObject:
    return {"itemId": question.item.id, "startedAtMs": question.item.started_ms, "reason": None, "grantRoot": None}


def _about_mcp_call(question: Question) -> JsonObject:
    item, args, _ = question
    server, tool = item.fields["server"], item.fields["tool"]
    meta = {
        "codex_approval_kind": "mcp_tool_call",
        "persist": ["session", "always"],
        "tool_name": tool,
        **({"tool_description": text} if (text := item.details["description"]) else {}),
        "tool_params": args,
        "tool_params_display": [{"name": name, "value": args[name], "display_name": name} for name in sorted(args)],
    }
    return {
        "serverName": server,
        "environmentId": None,
        "mode": "form",
        "_meta": meta,
        "message": f'Allow the {server} MCP server to run tool "{tool}"?',
        "requestedSchema": {"type": "object", "properties": {}},
    }


def _read_decision(result: Json) -> Ruling | None:
    """None: it is no decision."""
    match result.get("decision") if isinstance(result, dict) else None:
        case "accept" | "decline" | "cancel" as decision:
            return Ruling(decision)
        case "acceptForSession":
            return Ruling("accept", for_session=True)
        case {"acceptWithExecpolicyAmendment": {"execpolicy_amendment": [str(), *_] as prefix}}:
            return Ruling("accept", allowed_prefix=list(map(str, prefix)))
    return None


def _read_elicitation(result: Json) -> Ruling:
    match result:
        case {"action": "accept", "_meta": {"persist": "session" | "always"}}:
            return Ruling("accept", for_session=True)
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
