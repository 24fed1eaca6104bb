"""`approvalsReviewer: auto_review`: a model answers each request for approval, in the client's place."""

from simulators.conversation import JsonObject, compact_json
from simulators.harness.codex.conversation.dialogue import Dialogue
from simulators.harness.codex.frontends.app_server.audience import Audience
from simulators.harness.codex.policy.approvals import Ruling
from simulators.harness.codex.settings import validation
from simulators.harness.codex.store.items import Item
from simulators.harness.codex.store.transcript import text_message
from simulators.harness.model.errors import ModelError
from simulators.harness.model.exchange import Exchange

_ATTEMPTS = 3
_ASSESSMENT = {
    "risk_level": ("low", "medium", "high", "critical"),
    "user_authorization": ("unknown", "low", "medium", "high"),
    "outcome!": ("allow", "deny"),
    "rationale": str,
}
# By the outcome: the review's status, and the risk and the rationale when the model gives none.
_OUTCOMES = {
    "allow": ("approved", "low", "Auto-review returned a low-risk allow decision."),
    "deny": ("denied", "high", "Auto-review returned a deny decision without a rationale."),
}


def decide(item: Item, dialogue: Dialogue, audience: Audience) -> Ruling:
    clock = dialogue.runtime.clock
    action = _action(item, dialogue.config.cwd)
    which: JsonObject = {
        "turnId": dialogue.thread.turn_id,
        "reviewId": dialogue.runtime.ids.uuid(),
        "targetItemId": item.id,
    }
    which |= {"startedAtMs": clock.now(), "action": action}
    audience.tell("item/autoApprovalReview/started", **which, review=_review("inProgress"))
    review, warning, ruling = _judge(dialogue, action)
    audience.tell("guardianWarning", message=warning)
    ended = {"completedAtMs": clock.now(), "decisionSource": "agent", "review": review}
    audience.tell("item/autoApprovalReview/completed", **which, **ended)
    return ruling


def _judge(dialogue: Dialogue, action: JsonObject) -> tuple[JsonObject, str, Ruling]:
    """The review, the warning that sums it up, and what follows from it."""
    if (said := _assess(dialogue, action)) is None:
        problem = "Automatic approval review failed: guardian assessment was not valid JSON"
        return _review("denied", rationale=problem), problem, Ruling("decline", f"{problem}\nThe action was not run.")
    status, risk, rationale = _OUTCOMES[said["outcome"]]
    risk, rationale = said.get("risk_level") or risk, said.get("rationale") or rationale
    authorization = said.get("user_authorization") or "unknown"
    warning = f"Automatic approval review {status} (risk: {risk}, authorization: {authorization}): {rationale}"
    refusal = Ruling("decline", f"This action was rejected due to unacceptable risk.\nReason: {rationale}")
    return (
        _review(status, risk, authorization, rationale),
        warning,
        Ruling("accept") if status == "approved" else refusal,
    )


def _assess(dialogue: Dialogue, action: JsonObject) -> JsonObject | None:
    question = f"Judge the action that this conversation has led to.\n{compact_json(dialogue.thread.history)}\n"
    message = text_message("user", question, f"Planned action JSON:\n{compact_json(action)}")
    request = dialogue.requests.review(message, _ASSESSMENT)
    for _ in range(_ATTEMPTS):
        try:
            said: JsonObject = validation.parse(
                Exchange(dialogue.model, request).complete(dialogue.runtime.cancel).text, _ASSESSMENT
            )
        except (ModelError, validation.Invalid):
            continue
        return said
    return None


def _review(
    status: str, risk: str | None = None, authorization: str | None = None, rationale: str | None = None
) -> JsonObject:
    return {"status": status, "riskLevel": risk, "userAuthorization": authorization, "rationale": rationale}


def _action(item: Item, cwd: str) -> JsonObject:
    fields = item.fields
    if item.kind == "command_execution":
        return {"type": "command", "source": "unifiedExec", "command": fields["command"], "cwd": item.details["cwd"]}
    if item.kind == "file_change":
        return {"type": "applyPatch", "cwd": cwd, "files": [change["path"] for change in fields["changes"]]}
    absent = dict.fromkeys(("connectorId", "connectorName", "toolTitle"))
    return {"type": "mcpToolCall", "server": fields["server"], "toolName": fields["tool"], **absent}
