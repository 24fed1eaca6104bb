"""Answers that go on with no client attached. The scenario's `pace` and `hold` say for how long."""

import asyncio
from collections import deque
from collections.abc import AsyncIterator, Callable, Iterable
from typing import Literal

from aiohttp import web

from simulators.conversation import Refused
from simulators.playback import Data, Gate, Head, Pause, Step
from simulators.provider.scopes.scope import Scope
from simulators.provider.visit import Visit
from simulators.wires import sse

STREAM_HEAD = Head(200, {"content-type": sse.CONTENT_TYPE, "cache-control": "no-cache"})

_MOST_WAITING = 100_000


def demand_room(scope: Scope, jobs: int) -> None:
    if len(scope.state.tasks) + jobs > _MOST_WAITING:
        raise Refused(f"sim: at most {_MOST_WAITING} batched and background requests can be open at once.", status=429)


class Job:
    def __init__(self, scope: Scope, steps: Iterable[Step], on_done: Callable[[], None] = lambda: None) -> None:
        """One that has nothing to wait for is done at once, so that no poll races with it."""
        self.status: Literal["running", "done", "cancelled"] = "running"
        self._steps = deque(steps)
        self._written: list[Data] = []
        self._on_done = on_done
        self._moved = asyncio.Event()
        if wait := self._advance():
            self._task = asyncio.create_task(self._run(scope, wait))
            scope.state.tasks.add(self._task)
            self._task.add_done_callback(scope.state.tasks.discard)
            self._task.add_done_callback(lambda task: self.cancel())

    def __deepcopy__(self, memo: object) -> "Job":
        """A copy of what holds it shares it, since a task cannot be copied."""
        return self

    def cancel(self) -> None:
        if self.status == "running":
            self.status = "cancelled"
            self._task.cancel()
            self._moved.set()

    async def follow(self) -> AsyncIterator[Data]:
        """All that it has written, and then the rest as it comes."""
        place = 0
        while place < len(self._written) or self.status == "running":
            if place < len(self._written):
                yield self._written[place]
                place += 1
            else:
                self._moved.clear()
                await self._moved.wait()

    def _advance(self) -> Pause | Gate | None:
        """Up to the next wait."""
        self._moved.set()
        while self._steps:
            if isinstance(step := self._steps.popleft(), Pause | Gate):
                return step
            if isinstance(step, Data):
                self._written.append(step)
        self.status = "done"
        self._on_done()
        return None

    async def _run(self, scope: Scope, wait: Pause | Gate | None) -> None:
        while wait:
            if isinstance(wait, Pause):
                await asyncio.sleep(wait.seconds)
            else:
                gate = scope.gates[wait.name]
                gate.reached.set()
                await gate.released.wait()
            wait = self._advance()


async def follow(visit: Visit, job: Job, head: Head, skipped: int = 0) -> web.StreamResponse:
    """Sends a job's stream, from so many bytes into it."""
    delivery = visit.delivery()
    try:
        await delivery.send(head)
        async for step in job.follow():
            if rest := step.data[skipped:]:
                await delivery.send(step._replace(data=rest))
            skipped = max(skipped - len(step.data), 0)
    except ConnectionError:
        visit.trace.end("cancelled")
    return await delivery.run(())
