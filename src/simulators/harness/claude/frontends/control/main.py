"""Where a two-way session starts and ends."""

import time
from _thread import RLock
from collections.abc import Iterator, Sequence
from itertools import chain
from threading import Thread

from simulators.conversation import JsonObject
from simulators.harness.claude.conversation import lifecycle
from simulators.harness.claude.frontends import startup
from simulators.harness.claude.frontends.control import dispatch, options
from simulators.harness.claude.frontends.control.connection import Connection
from simulators.harness.claude.frontends.control.methods import Methods
from simulators.harness.claude.frontends.control.reporter import Reporter
from simulators.harness.claude.frontends.control.session import LiveSession
from simulators.harness.formats import lenient
from simulators.harness.formats.argv import Arguments
from simulators.harness.runtime import Runtime
from simulators.harness.services import host
from simulators.harness.system import console
from simulators.harness.system.cancel import Cancel, Interrupted
from simulators.harness.system.errors import Exit

# The real CLI works on when its host has vanished. So does this one, but a scripted hang must not keep it for ever.
_ORPHAN_SECONDS = 10
_NOT_INITIALIZE = (
    "Error: --await-initialize requires the initialize control request as the first stdin line, "
    "and the first line is a different message."
)


def run(runtime: Runtime, arguments: Arguments) -> int:
    patience = _Patience(runtime.cancel)
    frames = map(dispatch.parsed, host.lines(runtime, patience))
    first = _await_initialize(arguments, frames) if "--await-initialize" in arguments else []
    session = lifecycle.begin(startup.load(runtime, arguments, Reporter), LiveSession)
    connection = Connection(session.reporter)
    methods = Methods(session, connection)

    def converse() -> None:
        patience.lock = session.reporter.lock
        Thread(target=_read, args=(chain(first, frames), session, connection, methods), daemon=True).start()
        try:
            session.serve()
        finally:
            connection.hang_up()
            # The real CLI dies of a bad line without its last hooks.
            session.shared.hooks.are_off = isinstance(session.turns.failure, Exit)

    return startup.see_through(session, converse)


class _Patience(Cancel):
    """How stdin is awaited: as the main thread waits, until the reader takes over and has a lock to let go of."""

    def __init__(self, main: Cancel) -> None:
        super().__init__()
        self._main = main
        self.lock: RLock | None = None

    def wait(self, seconds: float | None, read: Sequence[int] = (), write: Sequence[int] = ()) -> list[int]:
        if self.lock is None:
            return self._main.wait(seconds, read, write)
        if ready := super().wait(0, read, write):
            return ready
        self.lock.release()
        try:
            return super().wait(seconds, read, write)
        finally:
            self.lock.acquire()


def _read(frames: Iterator[JsonObject], session: LiveSession, connection: Connection, methods: Methods) -> None:
    with session.reporter.lock:
        try:
            while not connection.has_hung_up and (frame := next(frames, None)) is not None:
                dispatch.receive(methods, connection, frame)
        except Exception as error:
            session.turns.abort(error)
        connection.hang_up()
        session.turns.end_input()
    while console.stdout_has_reader():
        time.sleep(_ORPHAN_SECONDS / 20)
    time.sleep(_ORPHAN_SECONDS)
    session.turns.abort(Interrupted())


def _await_initialize(arguments: Arguments, frames: Iterator[JsonObject]) -> list[JsonObject]:
    frame = next(frames, {})
    if lenient.text(frame, "request", "subtype") != "initialize":
        raise Exit(1, _NOT_INITIALIZE)
    options.apply_at_launch(arguments, frame["request"])
    return [frame]
