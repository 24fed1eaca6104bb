"""Fires hooks, and says what their answers mean."""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import TYPE_CHECKING

from simulators.conversation import JsonObject, compact_json, count_tokens
from simulators.harness import files
from simulators.harness.cancel import Cancel
from simulators.harness.codex import shapes, tools, trust

if TYPE_CHECKING:
    from simulators.harness.codex.hook_sources import Handler
    from simulators.harness.codex.session import Session
    from simulators.harness.hooks import HookRun

_BLOCKING_EXIT = 2
_CAN_BLOCK = ("UserPromptSubmit", "PreToolUse", "PermissionRequest", "PostToolUse", "Stop", "SubagentStop")
_CANNOT_STOP = ("PreToolUse", "PermissionRequest")
_ABOUT_TOOLS = ("PreToolUse", "PostToolUse")
_ONLY_WATCH = ("SessionEnd", "Interrupt", "PreModelRequest", "PostModelRequest")
_PRINT_CONTEXT = ("SessionStart", "SubagentStart", "UserPromptSubmit")
_WITHOUT_TURN = ("SessionStart", "SessionEnd")
_WITHOUT_MODE = ("SessionEnd", "PreCompact", "PostCompact", "PreModelRequest", "PostModelRequest")
_FOR_SUBAGENTS = {"SessionStart": "SubagentStart", "Stop": "SubagentStop"}
_AGENT_TYPE = "default"
_MOST_CONTEXT_TOKENS = 2500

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


class Answer:
    """What one hook said. One that failed has said nothing."""

    def __init__(self, status: str = "Completed", reason: str = "") -> None:
        self.status = status
        """`Completed`, `Blocked`, `Stopped` or `Failed`."""
        self.reason = reason
        self.context = ""
        self.new_input: JsonObject | None = None
        self.allows = False
        self.run_id = ""


class Answers(list[Answer]):
    @property
    def blocks(self) -> list[Answer]:
        return [answer for answer in self if answer.status == "Blocked"]

    @property
    def stops(self) -> list[Answer]:
        return [answer for answer in self if answer.status == "Stopped"]


class Hooks:
    def __init__(self, session: Session) -> None:
        from simulators.harness.codex import hook_sources

        self._session = session
        self._handlers, self.warnings = hook_sources.find(session.config, session.plugins)

    def fire(self, event: str, fields: JsonObject, names: Sequence[str] = (), cancel: Cancel | None = None) -> Answers:
        """`names` are what a matcher may match."""
        if self._session.parent and event in _FOR_SUBAGENTS:
            event, names = _FOR_SUBAGENTS[event], [_AGENT_TYPE]
            fields = {key: value for key, value in fields.items() if key != "source"}
        handlers = [handler for handler in self._handlers if handler.event == event and handler.matches(names)]
        if not handlers:
            return Answers()
        from simulators.harness.hooks import run_hooks

        session, runtime = self._session, self._session.runtime
        shown = [handler for handler in handlers if not handler.is_async]
        for _ in shown:
            session.host.hook_started(event)
        payload = self._envelope(event) | fields
        hooks = [handler.hook for handler in handlers]
        runs = run_hooks(runtime, event, hooks, payload, session.config.cwd, runtime.env, cancel or runtime.cancel)
        answers = Answers()
        for handler, run in zip(handlers, runs, strict=True):
            answers.append(_answer(handler, run))
            answers[-1].context = self._shortened(answers[-1].context)
            if handler in shown:
                session.host.hook_finished(event, answers[-1].status)
        return answers

    def notify(self, inputs: Sequence[str]) -> None:
        """The older `notify` setting. Its program is not waited for, and outlives this one."""
        session = self._session
        if not (command := session.config.get("notify")):
            return
        from subprocess import DEVNULL, Popen

        payload = {
            "type": "agent-turn-complete",
            "thread-id": session.thread.id,
            "turn-id": session.turn_id,
            "cwd": session.config.cwd,
            "client": "codex_exec",
            "input-messages": inputs,
            "last-assistant-message": session.last_message,
        }
        try:
            Popen(
                [*command, compact_json(payload)],
                env=session.runtime.env,
                stdin=DEVNULL,
                stdout=DEVNULL,
                stderr=DEVNULL,
                start_new_session=True,
            )
        except (OSError, ValueError):
            return

    def _shortened(self, context: str) -> str:
        """A long context goes to a file, and the model gets its two ends and the path."""
        if count_tokens(len(context)) <= _MOST_CONTEXT_TOKENS:
            return context
        runtime = self._session.runtime
        folder = os.path.join(runtime.env.get("TMPDIR") or "/tmp", "hook_outputs", self._session.thread.id)
        path = os.path.join(folder, f"{runtime.ids.uuid()}.txt")
        footer = f"\n\nFull hook output saved to: {path}"
        try:
            files.write_text(path, context)
        except OSError:
            footer = ""
        return tools.truncated(context, _MOST_CONTEXT_TOKENS - count_tokens(len(footer))) + footer

    def _envelope(self, event: str) -> JsonObject:
        session, config = self._session, self._session.config
        root = session
        while root.parent:
            root = root.parent
        payload = {
            "session_id": root.thread.id,
            **({} if event in _WITHOUT_TURN else {"turn_id": session.turn_id}),
            "transcript_path": session.thread.path,
            "cwd": config.cwd,
            "hook_event_name": event,
        }
        if event != "SessionEnd":
            payload["model"] = config.model.name
        if event not in _WITHOUT_MODE:
            payload["permission_mode"] = "bypassPermissions" if config.approval == "never" else "default"
        if session.parent:
            payload |= {"agent_id": session.thread.id, "agent_type": _AGENT_TYPE}
        if session.parent and event == "SubagentStop":
            payload |= {"transcript_path": session.parent.thread.path, "agent_transcript_path": session.thread.path}
        return payload


def _answer(handler: Handler, run: HookRun) -> Answer:
    answer = _read(handler.event, run)
    if handler.is_async:
        # It may add context, and decide nothing.
        context, answer = answer.context, Answer()
        answer.context = context
    answer.run_id = handler.run_id
    return answer


def _read(event: str, run: HookRun) -> Answer:
    text = run.stdout.strip()
    if run.exit == _BLOCKING_EXIT and event in _CAN_BLOCK:
        return _block(run.stderr)
    if run.exit != 0:
        return Answer("Failed")
    if not text or event in _ONLY_WATCH:
        return Answer()
    if text[0] not in "{[":
        answer = Answer("Failed" if event.endswith("Stop") else "Completed")
        answer.context = text if event in _PRINT_CONTEXT else ""
        return answer
    try:
        return _read_json(event, shapes.parse(text, _shape(event)))
    except shapes.Misshapen:
        return Answer("Failed")


def _shape(event: str) -> JsonObject:
    """No word is allowed under `*`, so an unknown key fails the hook."""
    shape = {**_UNIVERSAL, **(_DECISION if event in _CAN_BLOCK and event != "PermissionRequest" else {}), "*": ()}
    if event in _SPECIFIC:
        shape["hookSpecificOutput"] = {"hookEventName!": trust.EVENTS, **_SPECIFIC[event], "*": ()}
    return shape


def _read_json(event: str, said: JsonObject) -> Answer:
    specific = said.get("hookSpecificOutput") or {}
    stops = said.get("continue") is False
    if event in _CANNOT_STOP and (stops or said.get("stopReason") is not None or said.get("suppressOutput")):
        return Answer("Failed")
    if event == "PreToolUse" and any(specific.get(key) is not None for key in _NEWER_FORM):
        said = {}
    if stops:
        answer = Answer("Stopped", said.get("reason") or said.get("stopReason") or "")
    elif _is_unsupported(event, said, specific):
        answer = Answer("Failed")
    elif decision := specific.get("decision"):
        denial = decision.get("message") or "PermissionRequest hook denied approval"
        answer = Answer("Blocked", denial) if decision["behavior"] == "deny" else Answer()
        answer.allows = decision["behavior"] == "allow"
    elif specific.get("permissionDecision") == "deny":
        answer = _block(specific.get("permissionDecisionReason"))
    elif (specific.get("permissionDecision") == "allow") != (specific.get("updatedInput") is not None):
        answer = Answer("Failed")
    else:
        answer = _block(said.get("reason")) if said.get("decision") else Answer()
        answer.new_input = specific.get("updatedInput")
    if answer.status != "Failed":
        answer.context = specific.get("additionalContext") or ""
    return answer


def _is_unsupported(event: str, said: JsonObject, specific: JsonObject) -> bool:
    """Well-formed, and refused all the same: a key that has no effect here, or a reason with no decision."""
    if event not in _ABOUT_TOOLS:
        return bool((specific.get("decision") or {}).get("interrupt"))
    if said.get("suppressOutput"):
        return True
    pairs = ((said, "reason", "decision"), (specific, "permissionDecisionReason", "permissionDecision"))
    return any(fields.get(reason) is not None and not fields.get(decision) for fields, reason, decision in pairs)


def _block(reason: str | None) -> Answer:
    """A block counts only with a reason."""
    return Answer("Blocked", reason.strip()) if reason and reason.strip() else Answer("Failed")
