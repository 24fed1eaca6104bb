"""Puts a hook's `Verdict` into words. A test holds these words against what the fake then does."""

import os

from simulators.conversation import JsonObject
from simulators.harness.claude.frontends import startup
from simulators.harness.claude.frontends.output import Printer
from simulators.harness.claude.hooks.answers import Verdict
from simulators.harness.claude.settings import flags
from simulators.harness.claude.settings.config import Config
from simulators.harness.claude.tools import worktrees
from simulators.harness.explanation import Explanation, unheeded
from simulators.harness.formats import lenient
from simulators.harness.runtime import Runtime

_PROMPTS = ("UserPromptSubmit", "UserPromptExpansion")
_AFTER_A_CALL = ("PostToolUse", "PostToolUseFailure")
_STOPS = ("Stop", "SubagentStop")
_BLOCKING = {
    **dict.fromkeys(_PROMPTS, "drops the prompt, and does not call the model"),
    "PreToolUse": "does not run the tool, and gives the model the reason",
    **dict.fromkeys(_AFTER_A_CALL, "gives the model the reason beside the result; the tool has already run"),
    "PostToolBatch": "ends the turn before the model sees the results",
    **dict.fromkeys(_STOPS, "does not stop, and sends the model back to work with the reason"),
    "PreCompact": "does not compact the conversation",
    "PreModelSwitch": "does not switch the model",
    "TaskCreated": "does not keep the task, and gives the model the reason",
    "TaskCompleted": "leaves the task open, and gives the model the reason",
}
_HALTING = (*_PROMPTS, "PreToolUse", "PermissionRequest", *_AFTER_A_CALL, "PostToolBatch", *_STOPS)
_TAKING_CONTEXT = (*_HALTING, "Setup", "SessionStart", "SubagentStart", "PostModelSwitch")
_CHANGING = {
    "UserPromptSubmit": ("sessionTitle",),
    "PreToolUse": ("updatedInput",),
    "PermissionRequest": ("updatedInput", "updatedPermissions"),
    "PostToolUse": ("updatedToolOutput", "updatedMCPToolOutput"),
}
_APPROVAL = Explanation("approve", "runs the tool without asking, unless a rule says otherwise")
_PERMISSIONS = {
    "allow": _APPROVAL,
    "ask": Explanation("ask", "asks for permission, and refuses the call when nobody can answer"),
    "defer": Explanation("stop", "ends the turn with the call still open, for its caller to decide on"),
}


def explain(runtime: Runtime, home: str, cwd: str, payload: JsonObject) -> Explanation:
    runtime.env["CLAUDE_CONFIG_DIR"] = os.path.join(home, ".claude")
    shared = startup.assemble(runtime, Config(runtime, flags.parse([], flags.FLAGS, strict=True)), Printer)
    shared.workspace.cwd = shared.config.cwd = cwd
    shared.record.begin(payload["session_id"])
    verdict = shared.hooks.fire(payload["hook_event_name"], payload)
    explanation = _decision(verdict)
    if explanation.decision in ("block", "stop"):
        return explanation
    return explanation._replace(context=_context(verdict), changes=_changes(verdict))


def _decision(verdict: Verdict) -> Explanation:
    event = verdict.event
    if event == "WorktreeCreate":
        return _worktree(verdict)
    if verdict.has_bad_answer and not verdict.blocks:
        return Explanation("ignore", reason=Verdict(event, "").take(verdict.runs[0], None)["stderr"])
    halts = verdict.halt is not None and event in _HALTING
    if verdict.blocks and event in _BLOCKING and not (halts and event in _STOPS):
        return Explanation("block", _BLOCKING[event] + (", and ends the turn" if halts else ""), verdict.blocks[0])
    if halts:
        when = " once the call is dealt with" if event in ("PreToolUse", "PermissionRequest") else ""
        return Explanation("stop", f"ends the turn{when}, without calling the model", verdict.halt or "")
    if event == "PreToolUse" and verdict.permission:
        return _PERMISSIONS[verdict.permission]._replace(reason=verdict.permission_reason)
    answer = lenient.mapping(verdict.specific, "decision") if event == "PermissionRequest" else {}
    if answer.get("behavior") == "allow":
        return _APPROVAL
    if answer.get("behavior") == "deny":
        then = "interrupts the turn" if answer.get("interrupt") is True else "gives the model the reason"
        return Explanation("block", f"does not run the tool, and {then}", lenient.text(answer, "message"))
    if event in _STOPS and verdict.notes:
        return Explanation("block", "does not stop, because there is context for the model", context=verdict.notes)
    if verdict.blocks or verdict.halt is not None:
        return unheeded(event, "block this way" if verdict.blocks else "end the turn")
    return unheeded(event, "add context") if verdict.notes and event not in _TAKING_CONTEXT else Explanation()


def _worktree(verdict: Verdict) -> Explanation:
    """This hook does the work itself, so silence is a failure."""
    if path := worktrees.named_by(verdict):
        return Explanation("allow", f"works in {path}, and makes no worktree if that is no folder")
    return Explanation("block", "makes no worktree", "".join(verdict.blocks[:1]))


def _context(verdict: Verdict) -> list[str]:
    if verdict.event == "PreCompact":
        # These are instructions for the summary.
        return [run.stdout.strip() for run in verdict.runs if run.exit == 0 and run.stdout.strip()]
    return verdict.notes if verdict.event in _TAKING_CONTEXT else []


def _changes(verdict: Verdict) -> JsonObject:
    said = (
        lenient.mapping(verdict.specific, "decision")
        if verdict.event == "PermissionRequest"
        else dict(verdict.specific)
    )
    return {key: said[key] for key in _CHANGING.get(verdict.event, ()) if key in said}
