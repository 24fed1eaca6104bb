"""Drives connectors for the suite, whose cases are plain functions: each step runs an event loop until it is done."""

import asyncio
import inspect
import traceback
from collections.abc import Awaitable, Callable, Iterator
from contextlib import ExitStack, suppress
from itertools import count
from typing import Any, TypeVar

import pytest

from simulators.conversation import JsonObject
from simulators.testing.conformance import watchdog
from simulators.testing.conformance.contract import ENDINGS, Adapter, Connector, Event, Message, Setup
from simulators.testing.harness import Harness

T = TypeVar("T")

# How long the loop's own timeout gets to take effect.
_GRACE_SECONDS = 1


class Driver:
    """One case's connectors."""

    def __init__(self, adapter: Adapter, harness: Harness) -> None:
        self.adapter = adapter
        self.harness = harness
        self.events: list[Event] = []
        self._runner = asyncio.Runner(loop_factory=asyncio.new_event_loop)
        self._loop = self._runner.get_loop()
        self._loop.set_task_factory(self._new_task)
        self._tasks: list[asyncio.Task[Any]] = []
        self._news = asyncio.Event()
        self._numbers = count(1)
        self._open: list[Connector] = []

    def connect(
        self, *, schema: JsonObject | None = None, resume: str | None = None, fork: bool = False, has_key: bool = True
    ) -> Connector:
        key = self.harness.provider.api_key
        setup = Setup(
            harness=self.harness,
            env={name: value for name, value in self.harness.env.items() if has_key or value != key},
            api_key=key if has_key else None,
            model=self.adapter.primary_model,
            emit=self._emit,
            schema=schema,
            resume=resume,
            fork=fork,
        )
        connector = self.do("connecting", lambda: self.adapter.connect(setup))
        assert not any(connector is other for other in self._open), "`connect` must make a fresh connector each time"
        self._open.append(connector)
        return connector

    def send(self, connector: Connector, text: str, *, replace: bool = False) -> str:
        """Returns the message's id."""
        message = Message(f"message-{next(self._numbers)}", text, replace)
        self.do(f"`send` to accept {text!r}", lambda: connector.send(message))
        return message.id

    def ending(self, message_id: str) -> Event:
        async def wait() -> Event:
            while not (endings := self.of(message_id, *ENDINGS)):
                self._news.clear()
                await self._news.wait()
            return endings[0]

        return self.do(f"{message_id} to end", wait)

    def answer(self, message_id: str) -> str:
        ending = self.ending(message_id)
        assert ending.kind == "completed", f"{message_id} did not complete: {ending}"
        return ending.text

    def ask(self, connector: Connector, text: str) -> str:
        return self.answer(self.send(connector, text))

    def reach(self, gate: str) -> None:
        self.do(f"a reply to reach the gate '{gate}'", lambda: self.harness.wait_async(gate, self.adapter.timeout))

    def of(self, message_id: str, *kinds: str) -> list[Event]:
        return [event for event in self.events if event.message_id == message_id and event.kind in kinds]

    def close(self, connector: Connector) -> None:
        """Afterwards nothing more can happen, so a case can tell that something never did."""
        self._open = [other for other in self._open if other is not connector]
        self.do("`close`", connector.close)

    def do(self, what: str, step: Callable[[], Awaitable[T]]) -> T:
        async def in_time() -> T:
            self._tasks = [task for task in self._tasks if task is not asyncio.current_task()]
            async with asyncio.timeout(self.adapter.timeout):
                if not inspect.isawaitable(pending := step()):
                    pytest.fail(f"Cannot wait for {what}: the function must be `async`.", pytrace=False)
                return await pending

        with watchdog.watching(self.adapter.timeout + _GRACE_SECONDS) as stuck, suppress(TimeoutError):
            outcome = self._runner.run(in_time())
            if not stuck:
                return outcome
        seen = "".join(f"\n  {event}" for event in self.events) or " none"
        waited = f"Waited {self.adapter.timeout:g} s for {what}. The events so far:{seen}"
        pytest.fail("\n".join([waited, *self._causes(stuck)]), pytrace=False)

    def _causes(self, stuck: list[traceback.StackSummary]) -> Iterator[str]:
        for stack in stuck[:1]:
            # The event loop's own frames, and all before them, are ours.
            ours = max((n for n, frame in enumerate(stack, 1) if frame.filename == asyncio.events.__file__), default=0)
            yield "This call kept the event loop from going on. If it blocks, give it a thread:"
            yield "".join(traceback.format_list(stack[ours:]))
        for task in self._tasks:
            if task.done() and not task.cancelled() and isinstance(error := task.exception(), Exception):
                yield "A task of the connector ended with an error:"
                yield "".join(traceback.format_exception(error))

    def _new_task(self, loop: asyncio.AbstractEventLoop, work: Any, **options: Any) -> asyncio.Task[Any]:
        self._tasks.append(task := asyncio.Task(work, loop=loop, **options))
        return task

    def finish(self) -> None:
        with ExitStack() as steps:
            steps.callback(self._runner.close)
            steps.callback(self.do, "the clean-up", self._clean_up)
            for connector in self._open:
                steps.callback(self.close, connector)

    async def _clean_up(self) -> None:
        outcome: Any = self.adapter.clean_up and self.adapter.clean_up()
        if inspect.isawaitable(outcome):
            await outcome

    def _emit(self, event: Event) -> None:
        self.events.append(event)
        if not self._loop.is_closed():
            self._loop.call_soon_threadsafe(self._news.set)
