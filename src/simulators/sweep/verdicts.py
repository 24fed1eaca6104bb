"""How the code coped with a fault."""

from collections.abc import Callable, Sequence
from typing import Literal

from simulators.conversation import FAKE_HEADER
from simulators.sweep.errors import SweepError
from simulators.sweep.plan import Plan
from simulators.sweep.runs import Run
from simulators.sweep.stage import Seen

Verdict = Literal["recovered", "raised", "wrong", "hung", "impatient"]
VERDICTS: tuple[Verdict, ...] = ("recovered", "raised", "wrong", "hung", "impatient")
UNSAFE: tuple[Verdict, ...] = ("wrong", "hung", "impatient")

# Timers may fire a little early.
_SHARE_OF_THE_WAIT = 0.95


def judge(plan: Plan, run: Run, baseline: Run, accepts: Callable[[object], object]) -> tuple[Verdict, str]:
    """The verdict, and what the code did in words."""
    assert baseline.outcome
    if not (outcome := run.outcome):
        return "hung", run.hang
    is_same = not outcome.failure and same(outcome.result, baseline.outcome.result)
    gave = f"gave {outcome.result!r}"
    if not (outcome.failure or is_same or accepts(outcome.result)):
        return "wrong", gave
    if haste := _haste(plan, run.seen, baseline.seen):
        return "impatient", haste
    if is_same:
        return "recovered", ""
    return "raised", outcome.failure or f"{gave}, which is accepted"


def same(one: object, other: object) -> bool:
    try:
        return bool(one == other)
    except Exception as error:
        raise SweepError(f"the code's results cannot be compared with `==`: {error}. Return plain data.") from error


def struck(plan: Plan, seen: Sequence[Seen]) -> Seen | None:
    """The request that the plan's strike has failed."""
    fail = plan.strike["fail"]
    wanted = fail.get("kind", "error"), fail.get("status", 500), fail.get("after"), fail.get("retry_after")
    for request in seen:
        fault = None if request.answer.miss else request.answer.fault
        if fault and (fault.kind, fault.failure.status, fault.after, fault.failure.retry_after) == wanted:
            return request
    return None


def _haste(plan: Plan, seen: Sequence[Seen], baseline: Sequence[Seen]) -> str:
    told = plan.strike["fail"].get("retry_after")
    # A fake CLI reports its waits and does not sleep them.
    if not told or not (refused := struck(plan, seen)) or FAKE_HEADER in refused.facts["header"]:
        return ""
    # The code may have been going to ask the same again anyway.
    retries = _repeats(refused, seen)[len(_repeats(plan.target, baseline)) :]
    if retries and (waited := retries[0].at - refused.at) < told * _SHARE_OF_THE_WAIT:
        return f"tried again after {waited:.1f} s, when it was told to wait {told} s"
    return ""


def _repeats(request: Seen, seen: Sequence[Seen]) -> list[Seen]:
    """Another model is a fallback, which need not wait."""

    def asked(request: Seen) -> object:
        return request.wire.name, request.facts["model"], request.facts.question

    return [later for later in seen if later.at > request.at and asked(later) == asked(request)]
