"""All that one scope keeps, bounded in size."""

import asyncio
from collections import OrderedDict, defaultdict
from collections.abc import Callable, Iterator, Mapping
from copy import deepcopy
from itertools import islice
from typing import Any

from simulators.seeded import digest

_ROOM_FOR_REPLIES = 16 * 2**20
_ROOM_FOR_RESOURCES = 128 * 2**20
# What an entry weighs beyond its data.
_OVERHEAD = 4096


class Store:
    """Values by collection and id. Those that were written longest ago make way when it is full."""

    def __init__(self, capacity: int) -> None:
        self._room = capacity
        self._collections = defaultdict[str, dict[str, Any]](dict)
        self._sizes = OrderedDict[tuple[str, str], int]()

    def __getitem__(self, collection: str) -> Mapping[str, Any]:
        """In the order of creation. What was deleted is None, since a list's cursor may still name it."""
        return self._collections[collection]

    def latest(self, collection: str, count: int) -> Iterator[Any]:
        """The newest first."""
        return islice(reversed(self._collections[collection].values()), count)

    def put(self, collection: str, name: str, value: object, size: int = 0) -> None:
        self._collections[collection][name] = value
        self._room += self._sizes.pop((collection, name), 0) - size - _OVERHEAD
        self._sizes[collection, name] = size + _OVERHEAD
        while self._room < 0 and len(self._sizes) > 1:
            (collection, name), size = self._sizes.popitem(last=False)
            del self._collections[collection][name]
            self._room += size

    def copy(self, of_value: Callable[[Any], Any] = lambda value: value) -> "Store":
        twin = Store(self._room)
        twin._sizes = self._sizes.copy()
        for collection, values in self._collections.items():
            twin._collections[collection] = {name: of_value(value) for name, value in values.items()}
        return twin


class State:
    def __init__(self) -> None:
        self.tasks: set[asyncio.Task[None]] = set()
        """Those of the jobs that are running."""
        self.clear()

    def clear(self) -> None:
        for task in self.tasks:
            task.cancel()
        self.replies = Store(_ROOM_FOR_REPLIES)
        """What is kept unasked. It is apart, so that a flood of requests costs nobody a file."""
        self.resources = Store(_ROOM_FOR_RESOURCES)
        self._serial = 0

    def checkpoint(self) -> Callable[[], None]:
        """Gives a function that brings it back to how it is now, and ends the jobs that have begun since."""
        tasks, serial = set(self.tasks), self._serial
        replies, resources = self.replies.copy(), self.resources.copy(deepcopy)

        def go_back() -> None:
            for task in self.tasks - tasks:
                task.cancel()
            self.replies, self.resources, self._serial = replies.copy(), resources.copy(deepcopy), serial

        return go_back

    def new_id(self, prefix: str = "") -> str:
        self._serial += 1
        return prefix + digest("resource", self._serial)
