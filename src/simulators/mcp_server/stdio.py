"""MCP on stdin and stdout, a message to a line."""

import select
import sys
import time
from queue import Empty, SimpleQueue
from threading import Thread
from typing import NamedTuple

from simulators.engine.script import Script
from simulators.mcp_server import protocol, rpc
from simulators.mcp_server.rpc import Id, Malformed, Message, Refusal, Reply

_END = b""
# Timeouts of the system have a ceiling, and a scenario's delay has none.
_LONGEST_WAIT = 3600


class _Pending(NamedTuple):
    due: float
    id: Id | None
    reply: Reply


def serve(script: Script) -> None:
    """Until stdin has ended and each request has its reply, or nobody is left to read one."""
    connection = _Connection(script)
    lines: SimpleQueue[bytes] = SimpleQueue()
    # Reading goes on while stdout is full, or a client that writes all before it reads would wait for ever.
    Thread(target=_read, args=[lines], daemon=True).start()
    while True:
        try:
            line = lines.get(timeout=connection.send_due())
        except Empty:
            continue
        if line == _END:
            break
        connection.receive(line)
    while (seconds := connection.send_due()) is not None and _is_still_heard_after(seconds):
        pass


class _Connection:
    """Its first request decides which era it speaks."""

    def __init__(self, script: Script) -> None:
        self._script = script
        self._session = protocol.Session(script)
        self._is_stateless: bool | None = None
        self._pending: list[_Pending] = []

    def receive(self, line: bytes) -> None:
        try:
            message = rpc.parse(line)
        except Malformed as error:
            if error.is_request:
                self._schedule(error.id, error.reply("Invalid request"))
            return
        if message.cancels is not None:
            self._pending = [pending for pending in self._pending if pending.id != message.cancels]
        elif message.id is None:
            self._session.notice(message)
        else:
            try:
                self._schedule(message.id, self._answer(message))
            except Refusal as refusal:
                self._schedule(message.id, refusal.reply)

    def send_due(self) -> float | None:
        """The seconds until the next reply is due. None when no more are waiting."""
        while self._pending:
            if (seconds := self._pending[0].due - time.monotonic()) > 0:
                return min(seconds, _LONGEST_WAIT)
            _, request_id, reply = self._pending.pop(0)
            sys.stdout.buffer.write(reply.encoded(request_id) + b"\n")
            sys.stdout.buffer.flush()
        return None

    def _schedule(self, request_id: Id | None, reply: Reply) -> None:
        self._pending.append(_Pending(time.monotonic() + reply.delay, request_id, reply))
        self._pending.sort(key=lambda pending: pending.due)

    def _answer(self, request: Message) -> Reply:
        if self._is_stateless is None:
            self._is_stateless = protocol.has_envelope(request)
        version = protocol.STATELESS_VERSION
        if self._is_stateless:
            if request.method == "initialize":
                why = f"connection is serving the {version} protocol; the initialize handshake is not accepted"
                raise protocol.unsupported(request.params.get("protocolVersion"), why)
            return protocol.answer_stateless(self._script, request)
        if protocol.has_envelope(request):
            why = f"requests carrying the {version} envelope are not accepted on it"
            raise Refusal(rpc.INVALID_REQUEST, f"this connection serves the handshake protocol era; {why}")
        return self._session.answer(request)


def _read(lines: SimpleQueue[bytes]) -> None:
    try:
        # Not `sys.stdin` itself, whose lock Python needs when it exits.
        with open(sys.stdin.fileno(), "rb", closefd=False) as stdin:
            for line in stdin:
                lines.put(line)
    finally:
        lines.put(_END)


def _is_still_heard_after(seconds: float) -> bool:
    """Returns early when stdout loses its reader, so that a long delay does not outlive its client."""
    if not hasattr(select, "poll"):
        time.sleep(seconds)
        return True
    hang_ups = select.poll()
    hang_ups.register(sys.stdout, 0)
    return not hang_ups.poll(seconds * 1000)
