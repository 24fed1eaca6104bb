"""A Python function or coroutine under a sweep."""

import asyncio
import contextvars
import ctypes
import inspect
import threading
from collections.abc import Awaitable, Callable
from concurrent import futures
from queue import SimpleQueue

from simulators.sweep.errors import SweepError
from simulators.sweep.options import Options
from simulators.sweep.report import Report
from simulators.sweep.runner import sweep
from simulators.sweep.stage import Stage
from simulators.sweep.subject import Outcome

# Code may swallow an interruption, so it gets several.
_INTERRUPTIONS = 10
_SECONDS_BETWEEN = 0.05


def sweep_function(function: Callable[[], object], stage: Stage, options: Options) -> Report:
    subject = _InThread(function)
    try:
        return sweep(subject, stage, options)
    finally:
        subject.retire()


async def sweep_coroutine(function: Callable[[], Awaitable[object]], stage: Stage, options: Options) -> Report:
    subject = _OnLoop(function)
    sweeping = asyncio.ensure_future(asyncio.to_thread(sweep, subject, stage, options))
    try:
        return await asyncio.shield(sweeping)
    finally:
        subject.is_abandoned = True
        await asyncio.gather(sweeping, return_exceptions=True)


class Stopped(BaseException):
    """Raised inside a function that has hung. `except Exception` lets it through."""


class _Callable:
    def __init__(self, function: object) -> None:
        if not callable(function):
            if inspect.iscoroutine(function):
                function.close()
            raise SweepError(
                f"a sweep takes a function to call again and again, and not a {type(function).__name__}. "
                "Put `lambda:` before the call."
            )
        self._function = function
        self._ending = futures.Future[Outcome]()

    def wait(self, seconds: float) -> Outcome | None:
        return self._ending.result() if futures.wait([self._ending], seconds).done else None

    def stop(self) -> bool:
        for _ in range(_INTERRUPTIONS):
            if not self._ending.done():
                self._interrupt()
                futures.wait([self._ending], _SECONDS_BETWEEN)
        return self._ending.done()

    def _interrupt(self) -> None:
        raise NotImplementedError


def _failed(error: BaseException) -> Outcome:
    return Outcome(failure=f"{type(error).__name__}: {error}".removesuffix(": "), error=error)


class _InThread(_Callable):
    """A thread can be left behind when nothing stops it. Until then it serves every run, for clients tied to it."""

    _thread: threading.Thread | None = None

    def start(self) -> None:
        if not self._thread:
            self._endings = SimpleQueue[futures.Future[Outcome] | None]()
            work = (self._serve, self._endings)
            self._thread = threading.Thread(
                target=contextvars.copy_context().run, args=work, name="sim-sweep", daemon=True
            )
            self._thread.start()
        self._ending = futures.Future()
        self._endings.put(self._ending)

    def _serve(self, endings: SimpleQueue[futures.Future[Outcome] | None]) -> None:
        try:
            while ending := endings.get():
                ending.set_result(self._call())
        except Stopped:
            pass

    def _call(self) -> Outcome:
        try:
            result = self._function()
            if inspect.iscoroutine(result):
                result.close()
                return Outcome(failure="it gave a coroutine. Use `await sweep_async(...)`.")
            return Outcome(result)
        except BaseException as error:
            return _failed(error)

    def _interrupt(self) -> None:
        if self._thread and self._thread.ident and self._thread.is_alive():
            ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(self._thread.ident), ctypes.py_object(Stopped))

    def stop(self) -> bool:
        has_stopped = super().stop()
        self.retire()
        return has_stopped

    def retire(self) -> None:
        if self._thread:
            self._endings.put(None)
            self._thread = None


class _OnLoop(_Callable):
    """On the caller's event loop, to which its clients may be tied. The sweep directs it from another thread."""

    def __init__(self, function: object) -> None:
        super().__init__(function)
        self._loop = asyncio.get_running_loop()
        self.is_abandoned = False

    def start(self) -> None:
        self._ending = futures.Future()
        self._loop.call_soon_threadsafe(self._begin, self._ending)

    def _begin(self, ending: futures.Future[Outcome]) -> None:
        self._task = self._loop.create_task(self._call(ending))

    async def _call(self, ending: futures.Future[Outcome]) -> None:
        try:
            if inspect.isawaitable(result := self._function()):
                outcome = Outcome(await result)
            else:
                outcome = Outcome(failure="it gave nothing to await. Use `sweep(...)`.")
        except BaseException as error:
            outcome = _failed(error)
        ending.set_result(outcome)

    def wait(self, seconds: float) -> Outcome | None:
        if self.is_abandoned:
            raise SweepError("the sweep was cancelled")
        return super().wait(seconds)

    def _interrupt(self) -> None:
        self._loop.call_soon_threadsafe(lambda: self._task.cancel())
