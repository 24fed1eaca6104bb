"""A two-way session from its first line to its last."""

import json
import select
import time
from _thread import RLock
from collections.abc import Iterator, Sequence
from itertools import chain
from threading import Thread

from simulators.conversation import Json, JsonObject, Refused
from simulators.harness import host, loose
from simulators.harness.argv import Arguments
from simulators.harness.cancel import Cancel, Interrupted
from simulators.harness.claude import lifecycle, prompts
from simulators.harness.claude.control import options
from simulators.harness.claude.control.backlog import Prompt
from simulators.harness.claude.control.channel import Channel, Request
from simulators.harness.claude.control.conversation import Conversation
from simulators.harness.claude.control.requests import Requests
from simulators.harness.claude.control.stream import Stream
from simulators.harness.errors import Exit
from simulators.harness.runtime import Runtime

# The real CLI works on when its host has vanished. So does this one, but a scripted hang must not keep it for ever.
_ORPHAN_SECONDS = 10
_NOT_INITIALIZE = (
    "Error: --await-initialize requires the initialize control request as the first stdin line, "
    "and the first line is a different message."
)


def run(runtime: Runtime, arguments: Arguments) -> int:
    patience = _Patience(runtime.cancel)
    frames = map(_parsed, host.lines(runtime, patience))
    first = _await_initialize(arguments, frames) if "--await-initialize" in arguments else []
    conversation = lifecycle.begin(lifecycle.load(runtime, arguments, Stream), Conversation)
    channel = Channel(conversation.stream)
    reader = _Reader(conversation, channel)

    def converse() -> None:
        patience.lock = conversation.stream.lock
        Thread(target=reader.read, args=(chain(first, frames),), daemon=True).start()
        try:
            conversation.serve()
        finally:
            channel.hang_up()
            # The real CLI dies of a bad line without its last hooks.
            conversation.app.hooks.are_off = isinstance(conversation.schedule.failure, Exit)

    return lifecycle.see_through(conversation, converse)


class _Patience(Cancel):
    """How stdin is awaited: as the main thread waits, until the reader takes over and has a lock to let go of."""

    def __init__(self, signals: Cancel) -> None:
        super().__init__()
        self._signals = signals
        self.lock: RLock | None = None

    def wait(self, seconds: float | None, read: Sequence[int] = (), write: Sequence[int] = ()) -> list[int]:
        if self.lock is None:
            return self._signals.wait(seconds, read, write)
        if ready := super().wait(0, read, write):
            return ready
        self.lock.release()
        try:
            return super().wait(seconds, read, write)
        finally:
            self.lock.acquire()


class _Reader:
    def __init__(self, conversation: Conversation, channel: Channel) -> None:
        self._schedule = conversation.schedule
        self._stream = conversation.stream
        self._channel = channel
        self._requests = Requests(conversation, channel)

    def read(self, frames: Iterator[JsonObject]) -> None:
        with self._stream.lock:
            try:
                while not self._channel.has_hung_up and (frame := next(frames, None)) is not None:
                    self._take(frame)
            except Exception as error:
                self._schedule.abort(error)
            self._channel.hang_up()
            self._schedule.end_input()
        _await_closed_stdout()
        time.sleep(_ORPHAN_SECONDS)
        self._schedule.abort(Interrupted())

    def _take(self, frame: JsonObject) -> None:
        """A line of any other type is passed over."""
        match frame.get("type"):
            case "user" if _is_prompt(loose.mapping(frame, "message")):
                self._requests.begin()
                self._schedule.submit(Prompt(frame))
            case "control_request":
                if not frame.get("request"):
                    raise Exit(1, "Error: Missing request on control_request")
                self._requests.handle(Request(self._stream, frame))
            case "control_response":
                if self._channel.take(loose.mapping(frame, "response")) and self._stream.replays:
                    self._stream.send(frame)


def _await_closed_stdout() -> None:
    watch = select.poll()
    watch.register(1, select.POLLHUP)
    watch.poll()


def _parsed(line: str) -> JsonObject:
    try:
        value: Json = json.loads(line.removeprefix("\ufeff"))
        problem = "TypeError" if value is None else ""
    except (ValueError, RecursionError):
        problem = "SyntaxError"
    if problem:
        raise Exit(1, f"Error parsing streaming input line (type=unknown, {len(line)} chars): {problem}")
    return loose.mapping(value)


def _is_prompt(message: JsonObject) -> bool:
    if message.get("role") != "user":
        raise Exit(1, f"Error: Expected message role 'user', got '{message.get('role', 'undefined')}'")
    if not isinstance(message.get("content"), str | list):
        return False
    try:
        prompts.blocks_of(message)
    except Refused as error:
        raise Exit(1, f"Error: Invalid user message: {error}") from None
    return True


def _await_initialize(arguments: Arguments, frames: Iterator[JsonObject]) -> list[JsonObject]:
    frame = next(frames, {})
    if loose.text(frame, "request", "subtype") != "initialize":
        raise Exit(1, _NOT_INITIALIZE)
    options.apply_at_launch(arguments, frame["request"])
    return [frame]
