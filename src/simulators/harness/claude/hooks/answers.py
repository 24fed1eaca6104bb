"""What the answers of one event's hooks mean, taken together."""

from __future__ import annotations

from typing import TYPE_CHECKING, Literal, TypedDict, cast

from simulators.conversation import Json, JsonObject
from simulators.harness.formats import lenient

if TYPE_CHECKING:
    from simulators.harness.claude.settings.plugins import Plugin
    from simulators.harness.claude.store.events import Events
    from simulators.harness.services.hooks import HookRun
    from simulators.journal.shapes import Decision

_BLOCKING_EXIT = 2
_STOPS = ("Stop", "SubagentStop")
_FAIL_OPEN = (*_STOPS, "SessionStart", "Setup")
_HEARD_AS_TEXT = ("SessionStart", "UserPromptSubmit", "PostModelSwitch")
# The weakest first.
_PERMISSIONS = ("", "allow", "ask", "defer", "deny")
_DECISIONS: dict[str, Permission] = {"approve": "allow", "block": "deny"}
_FIELD_TYPES = {
    "continue": bool,
    "suppressOutput": bool,
    "stopReason": str,
    "reason": str,
    "systemMessage": str,
    "hookSpecificOutput": dict,
}


if TYPE_CHECKING:  # Building these would only slow the start.
    Permission = Literal["", "allow", "ask", "defer", "deny"]

    class Specific(TypedDict, total=False):
        """A `hookSpecificOutput`. What the real CLI does not check is `Json`."""

        hookEventName: str
        permissionDecision: Permission
        permissionDecisionReason: Json
        additionalContext: Json
        decision: Json
        sessionTitle: Json
        updatedInput: JsonObject
        updatedToolOutput: Json
        updatedMCPToolOutput: Json

    # An answer that has passed the checks.
    Answer = TypedDict(
        "Answer",
        {
            "continue": bool,
            "stopReason": str,
            "systemMessage": str,
            "decision": Literal["approve", "block"],
            "reason": str,
            "hookSpecificOutput": Specific,
        },
        total=False,
    )


class Lapse:
    """A callback of the host's gave no usable answer, so what it guards does not happen."""

    def __init__(self, message: str, kind: Literal["callback_timed_out", "hook_failed", "host_gone"]) -> None:
        self.message = message
        self.kind = kind


class Verdict:
    def __init__(self, event: str, name: str) -> None:
        self.event = event
        self.name = name
        self.blocks: list[str] = []
        """The reason of each hook that blocks."""
        self.halt: str | None = None
        """The reason, perhaps empty, of a hook that said `continue: false`."""
        self.notes: list[str] = []
        """Context for the model."""
        self.permission: Permission = ""
        self.permission_reason = ""
        self.specific: Specific = {}
        """The `hookSpecificOutput` of all the hooks."""
        self.has_failed = False
        self.has_timed_out = False
        self.has_bad_answer = False
        self.lapse: Lapse | None = None
        self.runs: list[HookRun] = []
        self._notices: list[str] = []

    @property
    def stops_prompt(self) -> bool:
        """A host that has gone away is no reason to drop a prompt."""
        return bool(self.blocks) or self.halt is not None or bool(self.lapse and self.lapse.kind != "host_gone")

    @property
    def decision(self) -> tuple[Decision, str]:
        """What the answers ask for, and why."""
        request = lenient.mapping(self.specific, "decision") if self.event == "PermissionRequest" else {}
        if self.blocks or request.get("behavior") == "deny":
            return "block", self.blocks[0] if self.blocks else lenient.text(request, "message")
        if self.halt is not None or self.permission == "defer":
            return "stop", self.halt or self.permission_reason
        if self.permission == "ask":
            return "ask", self.permission_reason
        return "approve" if "allow" in (self.permission, request.get("behavior")) else "", self.permission_reason

    def announce(self, events: Events) -> None:
        """Show what the hooks had to say to the user."""
        for notice in self._notices:
            events.inform(f"{self.name} says: {notice}")

    def take(self, run: HookRun, plugin: Plugin | None, fails_closed: bool = False) -> JsonObject:
        """Add one hook's answer. Returns the fields of its `hook_response` event."""
        lapses = self.has_timed_out, self.has_bad_answer
        response = self._take(run, plugin)
        is_block = run.exit == _BLOCKING_EXIT
        if fails_closed and response["outcome"] != "success" and not is_block and self.event not in _FAIL_OPEN:
            self.has_timed_out, self.has_bad_answer = lapses
            what = "timed out" if run.timed_out else "failed"
            said = f'[{run.hook.label}]: {what}; blocking because onFailure is "block"\n{response["stderr"]}'
            self.blocks.append(said.strip())
        return response

    def take_judgement(self, hook: JsonObject, answer: JsonObject) -> None:
        """What a model says to a hook of type `prompt`. A refusal also ends the turn, unless that was ending."""
        if not isinstance(answer.get("ok"), bool):
            self.has_failed = self.has_bad_answer = True
        elif not answer["ok"] and not (self.event in _STOPS and answer.get("impossible")):
            reason = lenient.text(answer, "reason")
            if self.event not in _STOPS and not hook.get("continueOnBlock"):
                self.halt = reason
            if self.event != "UserPromptSubmit" or self.halt is None:
                self.blocks.append(f"[{hook['prompt']}]: {reason}")

    def _take(self, run: HookRun, plugin: Plugin | None) -> JsonObject:
        self.runs.append(run)
        response = {"output": run.stdout + run.stderr, "stdout": run.stdout, "stderr": run.stderr}
        if run.timed_out:
            self.has_timed_out = True
            return {**response, "exit_code": 1, "outcome": "cancelled"}
        if run.http_status and run.exit:
            said = f"HTTP {run.http_status} from {run.hook.label}"
            response = {"output": said, "stdout": "", "stderr": said}
        if problem := self._hear(run, plugin):
            self.has_failed = self.has_bad_answer = True
            response["stderr"] = problem
        return {
            **response,
            "exit_code": run.http_status or run.exit,
            "outcome": "error" if problem or run.exit else "success",
        }

    def take_answer(self, answer: JsonObject) -> str:
        """Add an answer that is already an object. Returns what is wrong with it, if anything is."""
        if not (problem := self._problem(answer)):
            self._obey(cast("Answer", answer))
        return problem

    def _hear(self, run: HookRun, plugin: Plugin | None) -> str:
        """Returns what is wrong with the answer, if anything is."""
        answer = None if run.http_status and run.exit else lenient.json_object(run.stdout)
        text = run.stdout.strip() if answer is None and run.exit == 0 else ""
        earlier = len(self.blocks)
        problem = "" if answer is None else self.take_answer(answer)
        if text and run.http_status:
            return f"HTTP hook must return JSON, but got non-JSON response body: {text}"
        if text and self.event in _HEARD_AS_TEXT:
            self.notes.append(f"{self.name} hook success: {text}")
        if run.exit == _BLOCKING_EXIT and len(self.blocks) == earlier:
            origin = f"\nThis hook comes from the {plugin.id} plugin." if plugin and plugin.is_installed else ""
            self.blocks.append(f"[{run.hook.label}]: {run.stderr or 'No stderr output'}{origin}")
        self.has_failed |= bool(run.exit) and answer is None
        return problem and f"Hook JSON output validation failed — {problem}"

    def _problem(self, answer: JsonObject) -> str:
        for key, kind in _FIELD_TYPES.items():
            if not isinstance(answer.get(key, kind()), kind):
                return f"{key} has the wrong type"
        if answer.get("decision", "block") not in ("approve", "block"):
            return 'decision must be "approve" or "block"'
        specific = answer.get("hookSpecificOutput", {"hookEventName": self.event})
        if specific.get("hookEventName") != self.event:
            return f'hookSpecificOutput.hookEventName must be "{self.event}"'
        if specific.get("permissionDecision", "allow") not in _PERMISSIONS[1:]:
            return 'permissionDecision must be "allow", "ask", "deny" or "defer"'
        return "" if isinstance(specific.get("updatedInput", {}), dict) else "updatedInput must be an object"

    def _obey(self, answer: Answer) -> None:
        specific = answer.get("hookSpecificOutput", {})
        # One hook's denial of a permission request stands, whatever the others say.
        if lenient.mapping(self.specific, "decision").get("behavior") != "deny":
            self.specific |= specific
        if answer.get("continue") is False:
            self.halt = answer.get("stopReason", "")
        if answer.get("systemMessage"):
            self._notices.append(answer["systemMessage"])
        if context := lenient.text(specific, "additionalContext"):
            self.notes.append(f"{self.name} hook additional context: {context}")
        permission = _DECISIONS.get(answer.get("decision", ""), "")
        reason = answer.get("reason", "")
        if self.event in ("PreToolUse", "PreModelSwitch") and specific.get("permissionDecision") in _PERMISSIONS:
            permission = specific["permissionDecision"]
            reason = lenient.text(specific, "permissionDecisionReason") or reason
        if permission == "deny":
            self.blocks.append(reason or "Blocked by hook")
        if _PERMISSIONS.index(permission) > _PERMISSIONS.index(self.permission):
            self.permission, self.permission_reason = permission, reason
