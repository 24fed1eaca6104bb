"""Runs hooks. Where they are configured, what they are sent and what their answers mean is up to each dialect."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING

from simulators.conversation import JsonObject, compact_json
from simulators.harness.system import http, parallel, process
from simulators.harness.system.cancel import Cancel
from simulators.harness.system.capture import MB, MOST_KEPT

if TYPE_CHECKING:
    from simulators.harness.runtime import Runtime
    from simulators.journal.shapes import Decision

_CANNOT_START = 127


class Hook:
    """A dialect may subclass it to remember where a hook came from."""

    def __init__(
        self,
        command: str,
        timeout: float,
        env: Mapping[str, str] | None = None,
        http_headers: Mapping[str, str] | None = None,
    ) -> None:
        """`timeout` is in seconds. With `http_headers`, `command` is a URL to which the payload is posted."""
        self.command = command
        self.label = command
        """How messages name it."""
        self.timeout = timeout
        self.env = env or {}
        self.http_headers = http_headers


class HookRun:
    def __init__(self, hook: Hook, finished: process.Finished, http_status: int | None = None) -> None:
        """An HTTP hook has its body as stdout, and exits with 0 for a 2xx and otherwise 1."""
        self.hook = hook
        self.stdout, self.stderr, self.exit, self.is_cut = finished
        self.http_status = http_status

    @property
    def timed_out(self) -> bool:
        return self.exit is None


def searches(regex: str, name: str) -> bool:
    """A matcher as an unanchored regex. One that does not compile matches nothing."""
    try:
        return re.search(regex, name) is not None
    except re.error:
        return False


def run_hooks(
    runtime: Runtime,
    event: str,
    hooks: Sequence[Hook],
    payload: JsonObject,
    cwd: str,
    env: Mapping[str, str],
    cancel: Cancel,
    decision_of: Callable[[HookRun], tuple[Decision, str]] = lambda run: ("", ""),
) -> list[HookRun]:
    """All at once, with the results in the hooks' order. Each is journalled, with its decision and the reason."""
    text = compact_json(payload)

    def run(hook: Hook) -> HookRun:
        try:
            if hook.http_headers is not None:
                return _post(runtime, hook, text, cancel)
            argv = [process.find_shell(env), "-c", hook.command]
            return HookRun(hook, process.run(argv, cwd, {**env, **hook.env}, cancel, text + "\n", hook.timeout))
        except TimeoutError:
            return HookRun(hook, process.Finished("", "", None))
        except (OSError, ValueError) as error:
            return HookRun(hook, process.Finished("", str(error), _CANNOT_START if hook.http_headers is None else 1))

    runs = [done for _, done in parallel.each(run, hooks)]
    for done in runs:
        if done.is_cut:
            runtime.not_modelled(f"a hook's output past {MOST_KEPT // MB} MB")
        if runtime.recorder.is_on:
            record_run(runtime, event, payload, done, *decision_of(done))
    return runs


def record_run(
    runtime: Runtime, event: str, payload: JsonObject, run: HookRun, decision: Decision, reason: str
) -> None:
    runtime.recorder.write(
        "hook",
        {
            "event": event,
            "command": run.hook.command,
            "payload": payload,
            "stdout": run.stdout,
            "stderr": run.stderr,
            "exit": run.exit,
            "timed_out": run.timed_out,
            "decision": decision,
            "reason": reason,
        },
    )


def _post(runtime: Runtime, hook: Hook, payload: str, cancel: Cancel) -> HookRun:
    runtime.check_url(hook.command)
    headers = {"content-type": "application/json", **(hook.http_headers or {})}
    sent = payload.encode(errors="replace")
    response = http.send("POST", hook.command, headers, sent, cancel, hook.timeout, MOST_KEPT)
    body = response.read().decode(errors="replace")
    return HookRun(hook, process.Finished(body, "", int(not 200 <= response.status < 300)), response.status)
