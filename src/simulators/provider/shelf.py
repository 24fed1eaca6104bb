"""A store that is bounded in size."""

from collections.abc import Iterator
from typing import Generic, TypeVar

T = TypeVar("T")

_CAPACITY = 16 * 2**20
# What an entry weighs beyond the request that made it.
_OVERHEAD = 4096


class Shelf(Generic[T]):
    """The oldest make way when it is full."""

    def __init__(self) -> None:
        self._entries: dict[str, tuple[T, int]] = {}
        self._size = 0

    def get(self, name: str) -> T | None:
        return self._entries[name][0] if name in self._entries else None

    def newest_first(self) -> Iterator[T]:
        return (value for value, _ in reversed(self._entries.values()))

    def put(self, name: str, value: T, size: int) -> None:
        self._entries[name] = (value, size + _OVERHEAD)
        self._size += size + _OVERHEAD
        while self._size > _CAPACITY and len(self._entries) > 1:
            self.remove(next(iter(self._entries)))

    def remove(self, name: str) -> None:
        self._size -= self._entries.pop(name)[1]
