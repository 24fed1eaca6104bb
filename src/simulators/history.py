"""Reading a conversation that grows: each request repeats the one before it, so only what is new is worked on.

Nothing here trusts its caller to say that a conversation has only grown. That is checked each time, at the speed of
a list's own comparison, so a compaction, a rewind or the wrong conversation costs time and never changes a result.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Sequence
from itertools import compress, count
from operator import is_not, ne
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from typing import Protocol, TypeVar

    class Taker(Protocol):
        def take(self, item: Any) -> None: ...

    T = TypeVar("T")
    R = TypeVar("R")
    TakerT = TypeVar("TakerT", bound=Taker)


class History:
    """A conversation's items as one reader has seen them. They are only appended, until it is reset."""

    def __init__(self) -> None:
        self._items: list[Any] = []

    def __len__(self) -> int:
        return len(self._items)

    def append(self, items: Iterable[Any]) -> None:
        self._items += items

    def since(self, cursor: int) -> list[Any]:
        return self._items[cursor:]

    def reset(self, cursor: int = 0) -> None:
        del self._items[cursor:]

    def follow(self, items: Sequence[Any], by_identity: bool = False) -> int:
        """Become `items`, and give the cursor up to which nothing has changed.

        JSON must go `by_identity`: to Python 1 equals true, and the order of keys does not count.
        """
        cursor = min(len(self), len(items))
        if by_identity or self._items != items[:cursor]:
            cursor = next(compress(count(), map(is_not if by_identity else ne, self._items, items)), cursor)
        self.reset(cursor)
        self.append(items[cursor:])
        return cursor


class Recall:
    """What has been worked out from one conversation so far. One thread uses it at a time, and no item is changed.

    A piece of work is taken out while it goes on, so one that raises begins afresh the next time.
    """

    def __init__(self) -> None:
        self._work: dict[Hashable, Any] = {}

    def each(self, function: Callable[[T], R], items: Sequence[T]) -> list[R]:
        """`function` of each item."""
        return self.extend(function, items, lambda cursor: map(function, items[cursor:]))

    def extend(
        self, name: Hashable, items: Sequence[Any], rest: Callable[[int], Iterable[R]], by_identity: bool = False
    ) -> list[R]:
        """A result for each item. `rest` gives those from a cursor on."""
        history, results = self._work.pop(name, None) or (History(), list[Any]())
        cursor = history.follow(items, by_identity)
        results[cursor:] = rest(cursor)
        self._work[name] = history, results
        return list(results)

    def fold(self, kind: Callable[..., TakerT], items: Sequence[Any], *arguments: object) -> TakerT:
        """A `kind(*arguments)` that has taken every item. It goes on at the next call, so copy what you keep of it."""
        taker: TakerT
        history, taker, made_with = self._work.pop(kind, None) or (History(), kind(*arguments), arguments)
        taken = len(history)
        if history.follow(items) < taken or made_with != arguments:
            taker, taken = kind(*arguments), 0
        for item in history.since(taken):
            taker.take(item)
        self._work[kind] = history, taker, arguments
        return taker

    def unchanged(self, name: Hashable, items: Sequence[Any]) -> int:
        """How many of the first items are the very ones that were last given under this name."""
        history: History = self._work.setdefault(name, History())
        return history.follow(items, by_identity=True)

    def own(self, kind: Callable[[], R]) -> R:
        """The one `kind()` of this conversation, which checks for itself what is unchanged."""
        made: R = self._work.get(kind) or self._work.setdefault(kind, kind())
        return made

    def forget(self) -> None:
        self._work.clear()


class _NoRecall(Recall):
    """The full reading."""

    def extend(
        self, name: Hashable, items: Sequence[Any], rest: Callable[[int], Iterable[R]], by_identity: bool = False
    ) -> list[R]:
        return list(rest(0))

    def fold(self, kind: Callable[..., TakerT], items: Sequence[Any], *arguments: object) -> TakerT:
        taker = kind(*arguments)
        for item in items:
            taker.take(item)
        return taker

    def unchanged(self, name: Hashable, items: Sequence[Any]) -> int:
        return 0

    def own(self, kind: Callable[[], R]) -> R:
        return kind()


NO_RECALL: Recall = _NoRecall()
