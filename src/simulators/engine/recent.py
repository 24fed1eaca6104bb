"""A mapping that cannot grow without end."""

from collections import OrderedDict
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
