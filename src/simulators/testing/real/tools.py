"""What the model's side of a conversation, and the logged hooks, tell of a real CLI's tool calls."""

import os
import shlex
from collections.abc import Iterator, Sequence
from pathlib import Path

from simulators.conversation import Call, JsonObject, Output
from simulators.testing import hook_firing
from simulators.testing.hook_firing import HookVerdict
from simulators.testing.real.chaperone import SentCall
from simulators.testing.records import HookCall

_BEFORE_A_TOOL = ("PreToolUse", "BeforeTool")


def known_fields(calls: Sequence[SentCall], hooks: Sequence[HookCall], workspace: Path) -> Iterator[JsonObject]:
    """Of each call, those fields of a `tool` record that can be told."""
    for sent in (sent for sent in calls if sent.is_whole or sent.output):
        answers = [hook for hook in hooks if _is_before(hook, sent.call) and (hook.exit or hook.stdout.strip())]
        verdicts = [_verdict(hook, sent.cli, workspace) for hook in answers if not hook.timed_out]
        call = sent.call
        known: JsonObject = {
            "name": f"{call.namespace}__{call.name}" if call.namespace.startswith("mcp__") else call.name
        }
        if not any(verdict.changes for verdict in verdicts):
            known["args"] = _arguments(sent, workspace)
        if sent.output:
            is_blocked = any(verdict.decision in ("block", "stop") for verdict in verdicts)
            known |= {"id": call.id, "output": _text(sent.output), "is_error": sent.output.failed}
            known |= _fate(sent.output, is_blocked)
        yield known


def _arguments(sent: SentCall, workspace: Path) -> JsonObject:
    args = {"input": sent.call.arguments} if sent.call.freeform else sent.call.args
    if sent.cli == "claude" and isinstance(path := args.get("file_path"), str):
        args["file_path"] = os.path.normpath(workspace / path)
    return args


def _text(output: Output) -> str:
    """With the line breaks at its end, which a scenario's `result` leaves out and a `tool` record has."""
    ending = output.raw[len(output.raw.rstrip("\n")) :]
    return output.text + ending if output.raw.endswith(output.text + ending) else output.text


def _fate(output: Output, is_blocked: bool) -> JsonObject:
    """A success or an exit status shows that a call ran. Any other failure may be a refusal, by anyone."""
    ran = {"denied": False, "denied_by": "", "executed": True}
    if output.exit is not None:
        return ran | {"exit": output.exit}
    if not output.failed:
        return ran
    return {"denied": True, "denied_by": "hook", "executed": False, "exit": None, "changed": []} if is_blocked else {}


def _is_before(hook: HookCall, call: Call) -> bool:
    if hook.event not in _BEFORE_A_TOOL:
        return False
    if "tool_use_id" in hook.payload:
        return str(hook.payload["tool_use_id"]).endswith(call.id)
    return (hook.payload["tool_name"], hook.payload["tool_input"]) == (call.name, call.args)


def _verdict(hook: HookCall, cli: str, workspace: Path) -> HookVerdict:
    """Each CLI reads an answer in its own way, which its fake knows. The hook itself does not run again."""
    echo = f"printf %s {shlex.quote(hook.stdout)}; printf %s {shlex.quote(hook.stderr)} >&2; exit {hook.exit}"
    return hook_firing.fire(cli, hook.event, echo, hook.payload, str(workspace), {"PATH": os.defpath}, None)
