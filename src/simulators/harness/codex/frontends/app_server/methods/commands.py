"""Commands that a client runs itself, outside any turn, and those that a turn has left running."""

import threading
import time
from base64 import b64decode, b64encode
from collections import deque

from simulators.conversation import KILLED_BY, JsonObject
from simulators.harness.codex.frontends.app_server import settings
from simulators.harness.codex.frontends.app_server.connection import Request
from simulators.harness.codex.frontends.app_server.methods.table import PAGING, THREAD_ID, method, page
from simulators.harness.codex.frontends.app_server.state import AppServer
from simulators.harness.codex.policy import confinement
from simulators.harness.codex.policy.sandbox import Sandbox
from simulators.harness.codex.settings import validation
from simulators.harness.codex.tools import environment
from simulators.harness.formats.jsonrpc import INTERNAL_ERROR, INVALID_PARAMS, RequestFailed
from simulators.harness.system.cancel import Cancel
from simulators.harness.system.capture import MB, Capture
from simulators.harness.system.process import Process

_EXEC = {
    "command!": [str],
    "env": {"*": str},
    "sandboxPolicy": settings.TURN_SHAPE["sandboxPolicy"],
    **dict.fromkeys(("cwd", "processId", "permissionProfile"), str),
    **dict.fromkeys(("timeoutMs", "outputBytesCap"), int),
    **dict.fromkeys(("tty", "streamStdin", "streamStdoutStderr", "disableTimeout", "disableOutputCap"), bool),
}
_PROCESS_ID = {"processId!": str}
_USUAL_MILLISECONDS = 10_000
_POLL_SECONDS = 0.02
_TIMED_OUT = 124


class _Command(Process):
    """Only the thread in `attend` touches the process. Others leave their wishes in `inbox` and `is_unwanted`."""

    def __init__(self, argv: list[str], cwd: str, env: dict[str, str], request: Request) -> None:
        params = request.params
        self.takes_input = bool(params.get("streamStdin") or params.get("tty"))
        super().__init__(argv, cwd, env, None if self.takes_input else "")
        self.inbox: deque[tuple[bytes, bool]] = deque()
        """Input, and whether it is the last."""
        self.is_unwanted = False
        self._request = request
        self._cap = 2**62 if params.get("disableOutputCap") else params.get("outputBytesCap", MB)
        self._printed = {"stdout": bytearray(), "stderr": bytearray()}
        self._streams = bool(params.get("streamStdoutStderr") or params.get("tty"))

    def attend(self) -> JsonObject:
        params, never = self._request.params, Cancel()
        allowed = float("inf") if params.get("disableTimeout") else params.get("timeoutMs", _USUAL_MILLISECONDS)
        deadline = time.monotonic() + allowed / 1000
        while (status := self.wait(_POLL_SECONDS, never).exit) is None:
            if self.is_unwanted or not self._request.connection.is_open or time.monotonic() > deadline:
                self.kill()
                status = self._child.returncode if self.is_unwanted else _TIMED_OUT
                break
            while self.inbox:
                data, is_last = self.inbox.popleft()
                self.unsent += data
                self._keeps_stdin &= not is_last
                self._send()
        texts = {name: "" if self._streams else data.decode(errors="replace") for name, data in self._printed.items()}
        return {"exitCode": KILLED_BY - status if status < 0 else status, **texts}

    def _receive(self, stream: Capture, data: bytes) -> None:
        name = "stdout" if stream is self.stdout else "stderr"
        printed = self._printed[name]
        printed += (data := data[: self._cap - len(printed)])
        if data and self._streams:
            delta = {"stream": name, "deltaBase64": b64encode(data).decode(), "capReached": len(printed) == self._cap}
            which = {"processId": self._request.params["processId"]}
            self._request.connection.notify("command/exec/outputDelta", which | delta)


_running: dict[tuple[object, str], _Command] = {}
"""By the client's connection, and the id that it chose."""


@method("command/exec", _EXEC, experimental=["permissionProfile"])
def run(server: AppServer, request: Request) -> None:
    params, runtime = request.params, server.runtime
    if not (argv := params["command"]):
        raise RequestFailed("command must not be empty")
    if "processId" not in params and any(map(params.get, ("tty", "streamStdin", "streamStdoutStderr"))):
        raise RequestFailed("command/exec tty or streaming requires a client-supplied processId")
    if (key := (request.connection, params.get("processId", ""))) in _running:
        raise RequestFailed(f'duplicate active command/exec process id: "{key[1]}"')
    config = server.config()
    policy = {"sandboxPolicy": params.get("sandboxPolicy"), "permissions": params.get("permissionProfile")}
    settings.apply_to_turn(config, policy, runtime)
    env = environment.inherited(runtime.env, config.settings.get("shell_environment_policy") or {})
    env = {name: value for name, value in (env | params.get("env", {})).items() if value is not None}
    if (sandbox := Sandbox(config, runtime.env)).confines:
        argv, env = confinement.confined(argv, sandbox, runtime), env | confinement.variables(sandbox)
    try:
        command = _Command(argv, settings.directory(params.get("cwd", ""), runtime), env, request)
    except OSError as error:
        raise RequestFailed(f"failed to spawn command: {validation.os_error(error)}", INTERNAL_ERROR) from None
    if "processId" in params:
        _running[key] = command

    def attend() -> None:
        result = command.attend()
        with server.lock:
            _running.pop(key, None)
            request.reply(result)

    threading.Thread(target=attend, daemon=True).start()


@method("command/exec/write", {**_PROCESS_ID, "deltaBase64": str, "closeStdin": bool})
def write(server: AppServer, request: Request) -> None:
    if not (command := _find(request)).takes_input:
        raise RequestFailed("stdin streaming is not enabled for this command/exec")
    try:
        data = b64decode(request.params.get("deltaBase64", ""), validate=True)
    except ValueError as error:
        raise RequestFailed(f"invalid deltaBase64: {error}", INVALID_PARAMS) from None
    request.reply({})
    command.inbox.append((data, bool(request.params.get("closeStdin"))))


@method("command/exec/terminate", _PROCESS_ID)
def terminate(server: AppServer, request: Request) -> None:
    _find(request).is_unwanted = True
    request.reply({})


@method("thread/backgroundTerminals/list", {**THREAD_ID, **PAGING}, is_experimental=True)
def list_background(server: AppServer, request: Request) -> None:
    commands, cursor = page(server.live(request.params["threadId"]).session.toolbox.background, request.params)
    unknown = dict.fromkeys(("osPid", "cpuPercent", "rssKb"))
    data = [
        {"itemId": call.call.id, "processId": str(call.number), "command": call.command, "cwd": call.cwd, **unknown}
        for call in commands
    ]
    request.reply({"data": data, "nextCursor": cursor})


@method("thread/backgroundTerminals/terminate", {**THREAD_ID, **_PROCESS_ID}, is_experimental=True)
def terminate_background(server: AppServer, request: Request) -> None:
    request.reply({"terminated": _end_background(server, request)})


@method("thread/backgroundTerminals/clean", THREAD_ID, is_experimental=True)
def clean_background(server: AppServer, request: Request) -> None:
    _end_background(server, request)
    request.reply({})


def _end_background(server: AppServer, request: Request) -> bool:
    """The one that is named, or else all; whether there was any."""
    live, named = server.live(request.params["threadId"]), request.params.get("processId")
    chosen = [call for call in live.session.toolbox.background if named in (None, str(call.number))]
    for call in chosen:
        assert call.process
        call.process.end()
    if not live.turn_id:
        live.session.toolbox.report_exited_commands()
    return bool(chosen)


def _find(request: Request) -> _Command:
    identifier = request.params["processId"]
    if (command := _running.get((request.connection, identifier))) is None:
        raise RequestFailed(f'no active command/exec for process id "{identifier}"')
    return command
