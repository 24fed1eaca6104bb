"""Work that the reader must not wait for, because it is slow or needs the host's next lines."""

from collections.abc import Callable
from queue import SimpleQueue
from threading import Thread

from simulators.harness.runtime import Runtime
from simulators.harness.system.cancel import Bell, Cancel


class Worker:
    """Its jobs run one after another, and an interrupt does not reach them."""

    def __init__(self, runtime: Runtime, on_failure: Callable[[Exception], None]) -> None:
        self.runtime = runtime.branch()
        self._on_failure = on_failure
        self._jobs: SimpleQueue[Callable[[], None]] | None = None

    def add(self, job: Callable[[], None]) -> None:
        if self._jobs is None:
            self._jobs = SimpleQueue()
            Thread(target=self._work, args=(self._jobs,), daemon=True).start()
        self._jobs.put(job)

    def wait(self, cancel: Cancel) -> None:
        """Until those that have been added are done. Raises `Interrupted`."""
        if self._jobs is not None:
            done = Bell()
            self._jobs.put(done.ring)
            cancel.wait(None, read=[done.descriptor])

    def _work(self, jobs: SimpleQueue[Callable[[], None]]) -> None:
        while True:
            try:
                jobs.get()()
            except Exception as error:
                self._on_failure(error)
