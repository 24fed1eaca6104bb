"""A server that is a child process."""

from __future__ import annotations

import os
import select
import signal
import time
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

from simulators.conversation import JsonObject, compact_json
from simulators.harness.services.mcp.client import LARGEST_MESSAGE, McpClient
from simulators.harness.services.mcp.errors import McpError
from simulators.harness.services.mcp.manners import Manners, Stop
from simulators.harness.system.cancel import Cancel
from simulators.harness.system.capture import MB
from simulators.harness.system.process import Process

if TYPE_CHECKING:
    from simulators.harness.runtime import Runtime

# A real CLI leaves behind what a launcher such as `npx` has started, which then reads the end of its input.
_ORPHAN_SECONDS = 2


class ServerProcess(Process):
    """However it comes to be ended, it first gets the chance to clean up that the real CLI gives it."""

    def __init__(self, argv: Sequence[str], cwd: str, env: Mapping[str, str], manners: Manners) -> None:
        self._farewell = manners.farewell
        super().__init__(argv, cwd, env, stdin=None)

    def _end_group(self) -> None:
        from subprocess import TimeoutExpired

        for stop, seconds in self._farewell:
            with suppress(ProcessLookupError, PermissionError, TimeoutExpired):
                self._ask_to_end(stop, seconds)
        if all(stop != "terminate group" for stop, _ in self._farewell):
            self._child.kill()
            self._stdin.close()
            self._await_silence(_ORPHAN_SECONDS)
        super()._end_group()

    def _ask_to_end(self, stop: Stop, seconds: float) -> None:
        match stop:
            case "close stdin":
                self._stdin.close()
            case "interrupt" | "terminate":
                self._child.send_signal(signal.SIGINT if stop == "interrupt" else signal.SIGTERM)
            case "terminate group":
                os.killpg(self._child.pid, signal.SIGTERM)
                self._await_silence(seconds)
                return
        self._child.wait(seconds)

    def _await_silence(self, seconds: float) -> None:
        """Until no process holds its stdout. What is still written there is dropped."""
        assert self._child.stdout
        output, deadline = self._child.stdout, time.monotonic() + seconds
        with suppress(OSError, ValueError):
            while (left := deadline - time.monotonic()) > 0 and select.select([output], [], [], left)[0]:
                if not output.read(MB):
                    return


class StdioClient(McpClient):
    def __init__(self, runtime: Runtime, manners: Manners, roots: Sequence[JsonObject], process: Process) -> None:
        super().__init__(runtime, manners, roots)
        self._process = process
        self._lines_read: deque[bytes] = deque()
        self._unfinished = bytearray()

    @property
    def has_ended(self) -> bool:
        return self._process.has_ended

    def exchange(self, message: JsonObject, cancel: Cancel, timeout: float | None) -> Iterator[str]:
        self._process.write(compact_json(message) + "\n")
        return self._lines(cancel, time.monotonic() + (timeout or float("inf")))

    def unread(self, cancel: Cancel) -> Iterator[str]:
        self._process.pump(0, cancel)
        self._take_output()
        return self._whole_lines()

    def close(self) -> None:
        with self._lock:
            self._process.kill()

    def _whole_lines(self) -> Iterator[str]:
        while self._lines_read:
            yield self._lines_read.popleft().decode(errors="replace")

    def _lines(self, cancel: Cancel, deadline: float) -> Iterator[str]:
        while True:
            yield from self._whole_lines()
            ended = self._process.has_ended
            if not self._process.pump(0 if ended else 0.05, cancel) and ended:
                return
            self._take_output()
            if time.monotonic() > deadline:
                raise TimeoutError("Request timed out")

    def _take_output(self) -> None:
        *ends, rest = bytes(self._process.stdout.head).split(b"\n")
        self._process.stdout.clear()
        if ends:
            ends[0], self._unfinished = bytes(self._unfinished) + ends[0], bytearray()
        self._lines_read += ends
        self._unfinished += rest
        if len(self._unfinished) > LARGEST_MESSAGE:
            self._disconnect(f"a message is larger than the {LARGEST_MESSAGE // MB} MB that a fake reads")
        elif ends and len(self._process.unsent) > LARGEST_MESSAGE:
            self._disconnect("the server writes on, and does not read what it is sent")

    def _disconnect(self, reason: str) -> None:
        self._process.kill()
        self._unfinished.clear()
        raise McpError(reason)
