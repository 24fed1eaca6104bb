"""What a hook's exit status and output mean."""

from typing import TYPE_CHECKING, Literal, NamedTuple

from simulators.conversation import JsonObject
from simulators.harness.codex.hooks import trust
from simulators.harness.codex.hooks.sources import Handler
from simulators.harness.codex.settings import validation
from simulators.harness.services.hooks import HookRun

if TYPE_CHECKING:
    from simulators.journal.shapes import Decision

_BLOCKING_EXIT = 2
_CAN_BLOCK = ("UserPromptSubmit", "PreToolUse", "PermissionRequest", "PostToolUse", "Stop", "SubagentStop")
_CANNOT_STOP = ("PreToolUse", "PermissionRequest")
_ABOUT_TOOLS = ("PreToolUse", "PostToolUse")
_ONLY_WATCH = ("SessionEnd", "Interrupt", "PreModelRequest", "PostModelRequest")
_PRINT_CONTEXT = ("SessionStart", "SubagentStart", "UserPromptSubmit")

_REASONS = {
    "Stop": "a continuation prompt",
    "SubagentStop": "a continuation prompt",
    "PostToolUse": "feedback",
    "PermissionRequest": "a denial reason",
}

_UNIVERSAL: JsonObject = {"continue": bool, "stopReason": str, "suppressOutput": bool, "systemMessage": str}
_DECISION: JsonObject = {"decision": ("block",), "reason": str}
_CONTEXT: JsonObject = {"additionalContext": str}
# Any of these in a PreToolUse answer overrides `decision` and `reason`.
_NEWER_FORM = ("permissionDecision", "permissionDecisionReason", "updatedInput")
_SPECIFIC: dict[str, JsonObject] = {
    "SessionStart": _CONTEXT,
    "SubagentStart": _CONTEXT,
    "UserPromptSubmit": _CONTEXT,
    "PostToolUse": _CONTEXT,
    "PreToolUse": {
        **_CONTEXT,
        "permissionDecision": ("allow", "deny"),
        "permissionDecisionReason": str,
        "updatedInput": {"*": object},
    },
    "PermissionRequest": {"decision": {"behavior!": ("allow", "deny"), "message": str, "interrupt": bool, "*": ()}},
}


class Answer(NamedTuple):
    """What one hook said. One that failed has said nothing, and its `reason` is how it failed."""

    status: Literal["Completed", "Blocked", "Stopped", "Failed"] = "Completed"
    reason: str = ""
    context: str = ""
    notice: str = ""
    """For the user, and not for the model."""
    new_input: JsonObject | None = None
    allows: bool = False
    run_id: str = ""


def answer_of(handler: Handler, run: HookRun) -> Answer:
    answer = _read(handler.event, run)
    if handler.is_async:
        # It may add context, and decide nothing.
        answer = Answer(context=answer.context)
    return answer._replace(run_id=handler.run_id)


def decision_of(answer: Answer) -> "tuple[Decision, str]":
    if answer.status in ("Blocked", "Stopped"):
        return "block" if answer.status == "Blocked" else "stop", answer.reason
    return "approve" if answer.allows else "", answer.reason


def _read(event: trust.Event, run: HookRun) -> Answer:
    text = run.stdout.strip()
    if run.exit == _BLOCKING_EXIT and event in _CAN_BLOCK:
        wanted = _REASONS.get(event, "a blocking reason")
        return _block(run.stderr, f"{event} hook exited with code 2 but did not write {wanted} to stderr")
    if run.timed_out:
        return Answer("Failed", f"hook timed out after {run.hook.timeout}s")
    if run.exit != 0:
        return Answer("Failed", f"hook exited with code {run.exit}")
    if not text or event in _ONLY_WATCH:
        return Answer()
    if text[0] not in "{[":
        return _invalid(event) if event.endswith("Stop") else Answer(context=text if event in _PRINT_CONTEXT else "")
    try:
        return _read_json(event, validation.parse(text, _shape(event)))
    except validation.Invalid:
        return _invalid(event)


def _invalid(event: trust.Event) -> Answer:
    words = trust.snake_case(event).replace("_", " " if event in _PRINT_CONTEXT else "-")
    return Answer("Failed", f"hook returned invalid {words}{' hook' * event.endswith('Stop')} JSON output")


def _shape(event: trust.Event) -> JsonObject:
    """No word is allowed under `*`, so an unknown key fails the hook."""
    shape = {**_UNIVERSAL, **(_DECISION if event in _CAN_BLOCK and event != "PermissionRequest" else {}), "*": ()}
    if event in _SPECIFIC:
        shape["hookSpecificOutput"] = {"hookEventName!": trust.EVENTS, **_SPECIFIC[event], "*": ()}
    return shape


def _read_json(event: trust.Event, said: JsonObject) -> Answer:
    specific = said.get("hookSpecificOutput") or {}
    stops, notice = said.get("continue") is False, said.get("systemMessage") or ""
    unsupported = Answer("Failed", f"{event} hook returned unsupported output")
    no_reason = f"{event} hook returned a block without a non-empty reason"
    if event in _CANNOT_STOP and (stops or said.get("stopReason") is not None or said.get("suppressOutput")):
        return unsupported
    if event == "PreToolUse" and any(specific.get(key) is not None for key in _NEWER_FORM):
        said = {}
    if stops:
        answer = Answer("Stopped", said.get("reason") or said.get("stopReason") or "")
    elif _is_unsupported(event, said, specific):
        answer = unsupported
    elif decision := specific.get("decision"):
        denial = decision.get("message") or "PermissionRequest hook denied approval"
        answer = Answer("Blocked", denial) if decision["behavior"] == "deny" else Answer(allows=True)
    elif specific.get("permissionDecision") == "deny":
        answer = _block(specific.get("permissionDecisionReason"), no_reason)
    elif (specific.get("permissionDecision") == "allow") != (specific.get("updatedInput") is not None):
        answer = unsupported
    else:
        answer = _block(said.get("reason"), no_reason) if said.get("decision") else Answer()
        answer = answer._replace(new_input=specific.get("updatedInput"))
    context = "" if answer.status == "Failed" else specific.get("additionalContext") or ""
    return answer._replace(notice=notice, context=context)


def _is_unsupported(event: trust.Event, said: JsonObject, specific: JsonObject) -> bool:
    """Well-formed, and refused all the same: a key that has no effect here, or a reason with no decision."""
    if event not in _ABOUT_TOOLS:
        return bool((specific.get("decision") or {}).get("interrupt"))
    if said.get("suppressOutput"):
        return True
    pairs = ((said, "reason", "decision"), (specific, "permissionDecisionReason", "permissionDecision"))
    return any(fields.get(reason) is not None and not fields.get(decision) for fields, reason, decision in pairs)


def _block(reason: str | None, otherwise: str) -> Answer:
    """A block counts only with a reason."""
    return Answer("Blocked", reason.strip()) if reason and reason.strip() else Answer("Failed", otherwise)
