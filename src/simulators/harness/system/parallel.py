"""Runs jobs at the same time, and hands over their results in an order that does not depend on luck."""

from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

Item = TypeVar("Item")
Value = TypeVar("Value")


def each(
    job: Callable[[Item], Value], items: Sequence[Item], overtake_after: float | None = None
) -> Iterator[tuple[Item, Value]]:
    """In the items' order, except that others may overtake one that takes more than `overtake_after` seconds."""
    if len(items) <= 1:
        yield from ((item, job(item)) for item in items)
        return
    from concurrent.futures import FIRST_COMPLETED, ThreadPoolExecutor, wait

    with ThreadPoolExecutor(len(items)) as pool:
        pending = {pool.submit(job, item): item for item in items}
        while pending:
            if not wait([next(iter(pending))], overtake_after).done:
                wait(pending, return_when=FIRST_COMPLETED)
            future = next(future for future in pending if future.done())
            yield pending.pop(future), future.result()
