"""In the auto mode, a check takes the place of whoever would be asked about a call."""

from simulators.harness.agent.tool_use import Rejected
from simulators.harness.claude.policy import tool_names
from simulators.harness.claude.tools.calls import ToolCall
from simulators.harness.formats import lenient

_NO_CHECK = "Auto mode can't check actions in this session. These requests reach no server that checks them."


def settles(use: ToolCall) -> bool:
    """Raises `Rejected`. False when there is no check, and a person can be asked in its place."""
    context = use.context
    review = context.caller.review({"tool_name": use.name, "tool_input": use.args})
    if review.get("outcome") == "allow":
        use.record_decision(True, "mode")
        return True
    if review.get("outcome") == "deny":
        reason = lenient.text(review, "rationale") or "Blocked by classifier"
        message = f"Permission for this action was denied by the Claude Code auto mode classifier. Reason: {reason}."
        raise _refusal(use, "automode-blocked", reason, message)
    context.runtime.not_modelled("the auto mode's check, unless a rule with `side: review` gives its outcome")
    if context.config.is_interactive:
        return False
    if not context.permissions.unchecked:
        warning = {"content": _NO_CHECK, "level": "warning", "isMeta": False, "tag": "auto_mode_no_server_check"}
        context.events.emit(
            {"type": "system", "subtype": "informational", **warning, "timestamp": context.runtime.clock.iso()}
        )
    context.permissions.unchecked.append(tool_names.public(use.name))
    message = f"Auto mode is unavailable: its safety check does not run for this session, so {use.name} was not run."
    use.denial_details = {"auto_mode_unchecked": "no_check_in_session"}
    code = "auto_mode_no_check_in_session"
    raise _refusal(use, "automode-unavailable", "Classifier unavailable", message, decision_reason_code=code)


def _refusal(use: ToolCall, kind: str, reason: str, message: str, **details: str) -> Rejected:
    use.record_decision(False, "mode")
    use.meta |= {"non_execution_kind": kind, "refused_by": "auto_mode"}
    details |= {"decision_reason_type": "classifier", "decision_reason": reason}
    details |= {"agent_id": use.context.caller.agent_id} if use.context.caller.agent_id else {}
    use.context.events.system(
        "permission_denied", tool_name=use.name, tool_use_id=use.call.id, **details, message=message
    )
    use.tell("PermissionDenied", tool_use_id=use.call.id, reason=reason)
    return Rejected(message, "mode")
