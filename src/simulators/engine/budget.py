"""The time and size that matching and rendering one request may take.

The clock is the thread's CPU time, and runs only inside `Spending`. So neither a busy machine nor the first import of
a library makes a miss. Nothing is interrupted: whatever can go on for long calls `check` as it goes.
"""

from contextvars import ContextVar
from time import thread_time

from simulators.engine.answer import Miss

SECONDS = 2
LARGEST_OUTPUT = 64 * 2**20
LONGEST_LIST = 1_000_000
_LONGEST_CAUSE = 200


class Budget:
    """All that is spent inside `with Budget()` adds up. Outside one, each `Spending` has a budget to itself."""

    left: float = SECONDS
    deadline: float | None = None
    """None while the clock stands still."""
    cause = ""

    def __enter__(self) -> None:
        self._token = _current.set(self)

    def __exit__(self, *_: object) -> None:
        _current.reset(self._token)


_current = ContextVar[Budget | None]("budget", default=None)


class Spending:
    """Runs the clock. `cause` is what a miss blames."""

    def __init__(self, cause: str) -> None:
        self._cause = cause

    def __enter__(self) -> None:
        self._budget = budget = _current.get() or Budget()
        self._token = _current.set(budget)
        self._outer, budget.cause = budget.cause, self._cause
        if budget.deadline is None:
            budget.deadline = thread_time() + budget.left

    def __exit__(self, failure: object, *_: object) -> None:
        budget = self._budget
        try:
            if failure is None:
                budget.left = check()
        finally:
            budget.cause = self._outer
            if not self._outer:
                budget.deadline = None
            _current.reset(self._token)


def check() -> float:
    """The seconds that are left; a miss if there are none."""
    budget = _current.get()
    if budget is None or budget.deadline is None:
        return SECONDS
    if (left := budget.deadline - thread_time()) <= 0:
        raise out_of_time()
    return left


def out_of_time() -> Miss:
    cause = (_current.get() or Budget()).cause
    if len(cause) > _LONGEST_CAUSE:
        # Between words: half of a secret would slip past redaction.
        cause = cause[:_LONGEST_CAUSE].rpartition(" ")[0] + " ..."
    return Miss(f"the request's budget of {SECONDS} s of CPU time ran out in {cause}")


def demand_room(size: int, most: int = LARGEST_OUTPUT) -> None:
    if size > most:
        raise OverflowError(f"it makes a value whose size is {size}, and the limit is {most}")
