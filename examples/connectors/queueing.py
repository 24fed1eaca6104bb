"""What the three connectors share: one message runs at a time, and the others wait."""

import asyncio
import contextlib
from collections import deque

from simulators.testing.conformance import Event


class QueueingConnector:
    """A subclass has `open`, `take_turn`, `interrupt`, `set_model` and `shut_down`."""

    def __init__(self, setup):
        self.setup = setup
        self.session_id = ""
        self._handler = None
        self._waiting = deque()
        self._running = None
        self._worker = None

    @classmethod
    async def connect(cls, setup):
        connector = cls(setup)
        try:
            await connector.open()
        except BaseException:
            await connector.shut_down()
            raise
        return connector

    async def send(self, message):
        while message.replace and self._waiting:
            self.setup.emit(Event("replaced", self._waiting.popleft().id))
        self._waiting.append(message)
        if self._worker is None or self._worker.done():
            self._worker = asyncio.create_task(self._work())

    async def _work(self):
        while self._waiting:
            self._running = self._waiting.popleft()
            self.emit("started")
            try:
                kind, text = await self.take_turn(self._running.text)
            except Exception as error:
                kind, text = "failed", str(error)
            self.emit(kind, text=text)
            self._running = None

    def emit(self, kind, **fields):
        """What a CLI says between messages, such as a replayed history, belongs to none."""
        if self._running:
            self.setup.emit(Event(kind, self._running.id, **fields))

    def on_approval(self, handler):
        self._handler = handler

    def approves(self, tool):
        return self._handler is not None and self._handler(tool)

    async def close(self):
        if self._worker:
            self._worker.cancel()
            with contextlib.suppress(asyncio.CancelledError):
                await self._worker
        await self.shut_down()
