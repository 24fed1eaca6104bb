"""`can_use_tool`: the host decides on a call."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

from simulators.conversation import JsonObject
from simulators.harness.claude.frontends.control.connection import Connection, Question, RequestFailed
from simulators.harness.claude.frontends.control.reporter import Reporter
from simulators.harness.claude.policy import tool_names
from simulators.harness.claude.policy.decisions import Decision
from simulators.harness.claude.tools import approvals, declarations
from simulators.harness.claude.tools.approvals import Approver, Ruling
from simulators.harness.formats import lenient
from simulators.harness.services.host import HostGone
from simulators.harness.system import files

if TYPE_CHECKING:
    from simulators.harness.claude.tools.calls import ToolCall


_ASKING_HOOK = {"decision_reason_hook_event": "PreToolUse", "decision_reason_hook_source": "settings"}


class HostApprover(Approver):
    def __init__(self, reporter: Reporter, connection: Connection) -> None:
        self._reporter = reporter
        self._connection = connection
        self.question: Question | None = None
        """The one that is open."""

    def decide(self, use: ToolCall, decision: Decision) -> Ruling:
        """The host and the PermissionRequest hooks are asked at the same time, and the first to decide wins."""
        with self._reporter.lock:
            self._reporter.enter("requires_action")
            self.question = question = self._connection.ask(_request(use, decision))
        try:
            ruling = approvals.ask_hooks(use, decision)
            if ruling and question.response is None:
                return ruling
            cancel = use.context.runtime.cancel
            if not self._connection.wait(cancel, approvals.REMINDER_SECONDS, question):
                approvals.remind(use, f"Claude needs your permission to use {use.name}")
                self._connection.wait(cancel, None, question)
            return _ruling(question)
        finally:
            self.question = None
            self._connection.withdraw(question)
            self._reporter.enter("running")


def _ruling(question: Question) -> Ruling:
    try:
        return approvals.checked(question.answer, "The canUseTool callback")
    except RequestFailed as error:
        return approvals.failed(f"Error: {error}")
    except HostGone:
        closed = "Tool permission stream closed before response received" if question.was_sent else "Stream closed"
        return approvals.failed(f"AbortError: {closed}")


def _request(use: ToolCall, decision: Decision) -> JsonObject:
    suggestions = decision.own_rules + decision.suggestions
    optional = {
        "description": _description(use),
        "permission_suggestions": suggestions,
        "blocked_path": decision.blocked_path,
        "decision_reason": decision.reason,
        "decision_reason_type": decision.kind,
        "classifier_approvable": decision.kind == "safetyCheck",
        "agent_id": use.context.caller.agent_id,
        "auto_mode_offered": use.name == "ExitPlanMode",
        "requires_user_interaction": use.name in tool_names.DIALOGS,
    }
    return {
        "subtype": "can_use_tool",
        "tool_name": use.name,
        "display_name": use.name,
        "input": use.args,
        **_about_server(use),
        **(_about_rule(use) if decision.kind == "rule" else {}),
        **(_ASKING_HOOK if decision.kind == "hook" else {}),
        **{key: value for key, value in optional.items() if value},
        "tool_use_id": use.call.id,
    }


def _description(use: ToolCall) -> str:
    if not (path := lenient.text(use.args, "file_path")) or use.name not in declarations.MODELLED:
        keys = {"Bash": ("description", "command"), "WebFetch": ("url",), "WebSearch": ("query",)}.get(use.name, ())
        return next(filter(None, (lenient.text(use.args, key) for key in keys)), "")
    for folder, lead in ((use.context.workspace.cwd, ""), (use.context.config.absolute("~"), "~/")):
        if files.is_inside(path, folder):
            return lead + os.path.relpath(path, folder)
    return path


def _about_server(use: ToolCall) -> JsonObject:
    if not (found := use.context.declarations.servers.tools.get(use.name)):
        return {}
    server, tool = found
    return {"mcp_server": server.origin, "display_name": declarations.title(tool), "server_policy_ask_only": True}


def _about_rule(use: ToolCall) -> JsonObject:
    rule = use.context.permissions.first_rule("ask", use.name, use.args)
    return {"decision_reason_rule_source": use.context.config.source_of(rule, "ask"), "server_policy_ask_only": False}
