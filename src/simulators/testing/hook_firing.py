"""Fires one payload at one hook, through a fake's own hook code, and says what the CLI would do next."""

import os
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass, field

from simulators import folders
from simulators.conversation import JsonObject
from simulators.harness import explanation, setup
from simulators.harness.explanation import AS_USUAL, Decision, Explanation
from simulators.harness.formats.lenient import json_object
from simulators.harness.runtime import Runtime
from simulators.harness.system import files, process
from simulators.harness.system.console import Console
from simulators.harness.system.recorder import Recorder
from simulators.testing import hook_payloads

_CANNOT_START = (126, 127)


@dataclass(frozen=True)
class HookVerdict:
    """`docs/hooks.md` explains the fields."""

    decision: Decision
    effect: str
    reason: str
    context: list[str]
    changes: JsonObject
    exit: int | None
    timed_out: bool
    stdout: str
    stderr: str
    payload: JsonObject = field(repr=False)


class _Listener(Recorder):
    """Keeps the hook's record as it is: it goes to the hook's own author, and not into a journal."""

    def __init__(self) -> None:
        super().__init__("", {})
        self.is_on = True
        self.heard: JsonObject = {}

    def write(self, kind: str, fields: Mapping[str, object]) -> None:
        if kind == "hook":
            self.heard = dict(fields)


class _Silence(Console):
    def write(self, descriptor: int, data: bytes) -> None:
        """What the CLI would print is not what was asked for."""


def fire(
    cli: str, event: str, command: str, payload: JsonObject, cwd: str, env: Mapping[str, str], timeout: float | None
) -> HookVerdict:
    """`timeout` is what the hook's settings would say, in seconds. Raises `ValueError` for bad input."""
    hook_payloads.check(payload, hook_payloads.recorded(cli, event, cwd))
    if not command.strip():
        raise ValueError("the hook's command is empty")
    if timeout is not None and not 0 < timeout < 2**31:
        raise ValueError(f"the timeout must be a number of seconds above 0, and not {timeout}")
    with tempfile.TemporaryDirectory(dir=folders.scratch("hooks"), ignore_cleanup_errors=True) as root:
        home = os.path.join(root, "home")
        setup.of(cli).add_hook(home, event, command, None, timeout)
        runtime = _runtime(cli, env, root)
        runtime.recorder = listener = _Listener()
        try:
            said = explanation.of(cli).explain(runtime, home, cwd, _with_transcripts(payload, home))
        except BaseException:
            process.kill_all()
            raise
    run = listener.heard
    said = _completed(said, run)
    facts = {key: run[key] for key in ("exit", "timed_out", "stdout", "stderr", "payload")}
    return HookVerdict(said.decision, f"{cli} {said.effect}", said.reason, [*said.context], {**said.changes}, **facts)


def _runtime(cli: str, env: Mapping[str, str], folder: str) -> Runtime:
    # With a scenario, a fake looks for no provider. The hook is not to see it.
    runtime = Runtime(cli, [], {"SIM_SCENARIO": "hello"}, real_version="")
    runtime.env, runtime.cwd, runtime.console = dict(env), folder, _Silence()
    return runtime


def _with_transcripts(payload: JsonObject, home: str) -> JsonObject:
    """A recorded payload names transcripts that do not exist. Hooks open them, so they get empty ones."""
    payload = dict(payload)
    for key in ("transcript_path", "agent_transcript_path"):
        path = os.path.normpath(str(payload.get(key)))
        if path.startswith(f"{hook_payloads.HOME}/") and not os.path.exists(path):
            payload[key] = home + path.removeprefix(hook_payloads.HOME)
            files.write_text(payload[key], "")
    return payload


def _completed(said: Explanation, run: JsonObject) -> Explanation:
    """What is the same for every CLI: how a hook that had no effect came to have none."""
    if said.effect != AS_USUAL:
        return said
    if said.context or said.changes:
        return said._replace(decision="allow", effect="goes on, with what the hook gave it", reason="")
    if lapse := _lapse(run):
        return Explanation("ignore", reason=lapse)
    if said.decision == "allow" and run["event"] == "PermissionRequest":
        return Explanation("ask", "still asks for permission, and refuses the call when nobody can answer")
    return said


def _lapse(run: JsonObject) -> str:
    status, text = run["exit"], run["stdout"].strip()
    if run["timed_out"]:
        return "the hook did not answer in time, and was killed"
    if status in _CANNOT_START:
        return f"the shell could not run the command (exit status {status})"
    if status:
        bare = ", with nothing on stderr," if status == 2 and not run["stderr"].strip() else ""
        return f"exit status {status}{bare} does not block {run['event']}"
    return "what the hook printed is not a JSON object" if text and json_object(text) is None else ""
