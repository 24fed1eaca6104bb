"""`hook_callback`: hooks that are functions of the host."""

import time
from typing import NamedTuple

from simulators.conversation import Json, JsonObject, compact_json
from simulators.harness.claude.conversation.shared import Shared
from simulators.harness.claude.frontends.control.approvals import HostApprover
from simulators.harness.claude.frontends.control.connection import Connection, Question, RequestFailed
from simulators.harness.claude.hooks import runner
from simulators.harness.claude.hooks.answers import Lapse, Verdict
from simulators.harness.claude.settings import surface
from simulators.harness.formats import lenient
from simulators.harness.services.hooks import Hook, HookRun
from simulators.harness.services.host import HostGone
from simulators.harness.system.process import Finished

_NAME = "callback"
_MALFORMED = (
    "initialize: hooks must map hook events to arrays of matchers carrying hookCallbackIds arrays and string matchers"
)
_NEVER_BLOCKED_BY_FAILURE = ("Stop", "SubagentStop")
_CANCELLED = (
    "The user doesn't want to take this action right now. "
    "STOP what you are doing and wait for the user to tell you how to proceed."
)
_TOO_LATE = (
    "PreToolUse hook did not respond before its timeout (host client may be unreachable). "
    "The tool call was not executed; other configured hooks may not have completed."
)


class _Callback(NamedTuple):
    id: str
    event: str
    matcher: str
    timeout: float
    blocks_on_failure: bool


class Callbacks:
    def __init__(self, shared: Shared, connection: Connection, approver: HostApprover) -> None:
        self._shared = shared
        self._connection = connection
        self._approver = approver
        self._registered: list[_Callback] = []

    def register(self, table: Json) -> None:
        """In place of those before. Raises `RequestFailed`."""
        if not isinstance(table, dict) or not all(map(_are_groups, table.values())):
            raise RequestFailed(_MALFORMED)
        self._shared.runtime.notice(surface.HOOK_EVENTS, table)
        self._shared.hooks.host_events = list(table)
        self._registered = [
            _Callback(
                callback_id,
                event,
                lenient.text(group, "matcher"),
                lenient.number(group.get("timeout")) or runner.TIMEOUT,
                group.get("onFailure") == "block" and event not in _NEVER_BLOCKED_BY_FAILURE,
            )
            for event, groups in table.items()
            for group in groups
            for callback_id in lenient.strings(group, "hookCallbackIds")
        ]

    def run(self, verdict: Verdict, payload: JsonObject, subject: str | None) -> None:
        """All that match are called at once, and heard in the order in which they were registered."""
        chosen = [c for c in self._registered if c.event == verdict.event and runner.matches(c.matcher, subject)]
        if not chosen:
            return
        about = {"input": payload, "tool_use_id": self._call_id(verdict.event, payload)}
        is_asked_again = any(callback.event == "PermissionRequest" for callback in self._registered)
        flush = verdict.event == "PostToolBatch" or (verdict.event == "PreToolUse" and not is_asked_again)
        asked = [
            self._connection.ask({"subtype": "hook_callback", "callback_id": c.id, **about}, flush) for c in chosen
        ]
        rival = self._approver.question if verdict.event == "PermissionRequest" else None
        started = time.monotonic()
        try:
            for callback, question in zip(chosen, asked, strict=True):
                left = started + callback.timeout - time.monotonic()
                if not self._connection.wait(self._shared.runtime.cancel, left, question, *filter(None, [rival])):
                    self._connection.withdraw(question)
                    self._time_out(verdict, callback)
                elif not question.bell.has_rung:
                    question.withdraw = None
                    continue
                else:
                    self._hear(verdict, callback, question)
                self._record(verdict, payload, question)
        finally:
            self._connection.withdraw(*asked)

    def _call_id(self, event: str, payload: JsonObject) -> str:
        """Where there is no call, the real CLI makes an id up."""
        if event == "PermissionRequest" and self._approver.question:
            return str(self._approver.question.frame["request"]["tool_use_id"])
        if event == "MessageDisplay":
            return f"{payload['message_id']}-{payload['index']}"
        lead = "hook-" if event == "PostToolBatch" else ""
        return lenient.text(payload, "tool_use_id") or lead + self._shared.runtime.ids.uuid()

    def _hear(self, verdict: Verdict, callback: _Callback, question: Question) -> None:
        try:
            answer = lenient.mapping(question.answer)
            problem = verdict.take_answer({} if answer.get("async") is True else answer)
        except RequestFailed as error:
            problem = str(error) or "Error"
        except HostGone:
            verdict.lapse = Lapse(_CANCELLED, "host_gone")
            return
        verdict.runs.append(HookRun(Hook(_NAME, callback.timeout), Finished("", "", int(bool(problem)))))
        if problem:
            self._fail(verdict, callback, problem)

    def _fail(self, verdict: Verdict, callback: _Callback, problem: str) -> None:
        self._shared.runtime.console.err(f"Error in hook callback {callback.id}: {problem}\n")
        failed = f"Hook callback {callback.id} failed: the SDK host replied with an error or an invalid answer."
        effect = "Its answer was treated as empty."
        if callback.blocks_on_failure:
            effect = 'onFailure is "block", so this failure counts as a block.'
            verdict.lapse = Lapse(f'[{_NAME}]: failed; blocking because onFailure is "block"\n{failed}', "hook_failed")
            verdict.blocks.append(verdict.lapse.message)
            if verdict.event == "PermissionRequest":
                verdict.specific["decision"] = {"behavior": "deny", "message": verdict.lapse.message}
        self._shared.events.inform(f"{verdict.event}: {failed} {effect}", "warning", tag="hook_callback_failed")

    def _time_out(self, verdict: Verdict, callback: _Callback) -> None:
        if verdict.event == "Stop":
            verdict.take_answer(
                {"systemMessage": "The app driving this session didn't respond, so this turn ended without it."}
            )
        late = f"{verdict.event} hook callback timed out after {callback.timeout * 1000:.0f}ms"
        verdict.lapse = Lapse(_TOO_LATE if verdict.event == "PreToolUse" else late, "callback_timed_out")

    def _record(self, verdict: Verdict, payload: JsonObject, question: Question) -> None:
        response = question.response or {}
        alone, answer = Verdict(verdict.event, verdict.name), lenient.mapping(response, "response")
        alone.take_answer({} if answer.get("async") is True else answer)
        decision, reason = alone.decision
        self._shared.runtime.recorder.write(
            "hook",
            {
                "event": verdict.event,
                "command": _NAME,
                "payload": payload,
                "stdout": compact_json(response["response"]) if "response" in response else "",
                "stderr": lenient.text(response, "error"),
                "exit": int(response.get("subtype") == "error") if response else None,
                "timed_out": not question.bell.has_rung,
                "decision": decision,
                "reason": reason,
            },
        )


def _are_groups(groups: Json) -> bool:
    return isinstance(groups, list) and all(
        isinstance(lenient.at(group, "hookCallbackIds"), list) and isinstance(group.get("matcher"), str | None)
        for group in groups
    )
