"""A mapping that cannot grow without end."""

from collections import OrderedDict, deque
from collections.abc import Sequence
from itertools import filterfalse
from typing import TypeVar

K = TypeVar("K")
V = TypeVar("V")

_MOST_ENTRIES = 50_000


class Recent(OrderedDict[K, V]):
    """Keeps the entries that were put last."""

    def put(self, key: K, value: V) -> None:
        self[key] = value
        self.move_to_end(key)
        if len(self) > _MOST_ENTRIES:
            self.popitem(last=False)

    def touch(self, keys: Sequence[K], value: V) -> None:
        """Make these the latest, and put `value` for those that are missing. Python's loops see only the latter."""
        self.update(dict.fromkeys(filterfalse(self.__contains__, keys), value))
        deque(map(self.move_to_end, keys), maxlen=0)
        while len(self) > _MOST_ENTRIES:
            self.popitem(last=False)
