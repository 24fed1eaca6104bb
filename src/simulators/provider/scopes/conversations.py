"""The conversations that a scope has lately heard, so that a request's repeated part is not read and checked again."""

import marshal
from itertools import repeat

from simulators.conversation import Json, JsonObject
from simulators.history import NO_RECALL, Recall
from simulators.provider.http import bodies
from simulators.provider.scopes.growth import Growth
from simulators.provider.scopes.store import Store

_ITEMS = {"anthropic": "messages", "chat": "messages", "responses": "input", "google": "contents"}
# So many items tell conversations apart, also after a CLI's preamble. A shorter one is as quickly read again.
_OPENING = 8
# A request's bytes are kept four times over: as they came, packed, parsed, and as what was read from them.
_COPIES = 4
# Among so many of the conversations that began last, a body looks for the one that it adds to.
_CANDIDATES = 16
_SHORTEST_GROWN = 4096
_ROOM = 16 * 2**20


class Conversations:
    def __init__(self) -> None:
        self._recalls = Store(_ROOM)

    def parse(self, codec: str, raw: bytes) -> Json:
        """The same as `bodies.parse`, but it may share values with an earlier body."""
        if len(raw) >= _SHORTEST_GROWN:
            for recall in self._recalls.latest(codec, _CANDIDATES):
                if body := recall.own(Growth).parse(raw):
                    return body
        return bodies.parse(raw)

    def recall(self, codec: str, body: JsonObject, raw: bytes = b"") -> Recall:
        """Items and tools that `body` repeats are replaced with the earlier ones, which readers know by identity.

        `raw` is given only if it is just what `body` was parsed from.
        """
        items = body.get(_ITEMS.get(codec, ""))
        if not isinstance(items, list) or len(items) < _OPENING:
            return NO_RECALL
        name = str(hash(tuple(_packed(items[:_OPENING]))))
        recall: Recall | None = self._recalls[codec].get(name)
        if recall is None:
            # Remembering costs time, which a conversation that never comes back would not repay.
            self._recalls.put(codec, name, Recall())
            return NO_RECALL
        size = _share(recall, "items", items)
        if isinstance(tools := body.get("tools"), list):
            size += _share(recall, "tools", tools)
        if raw:
            recall.own(Growth).follow(raw, body, _ITEMS[codec])
        self._recalls.put(codec, name, recall, _COPIES * max(size, len(raw)))
        return recall


def _packed(values: list[Json]) -> list[bytes]:
    """Version 2 gives equal bytes for just the same values: it tells 1 from true, and keeps keys in order."""
    return list(map(marshal.dumps, values, repeat(2)))


def _share(recall: Recall, name: str, values: list[Json]) -> int:
    """Gives their size. Those that are the earlier ones already are not packed again."""
    packed = recall.extend((name, _packed), values, lambda cursor: _packed(values[cursor:]), by_identity=True)
    values[:] = recall.extend(name, packed, lambda cursor: values[cursor:])
    # Once more, to know them as they are now and let go of their doubles.
    recall.extend((name, _packed), values, lambda cursor: packed[cursor:], by_identity=True)
    return sum(map(len, packed))
