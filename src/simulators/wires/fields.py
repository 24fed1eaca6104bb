"""Typed access to a request's JSON, so that a malformed one is refused with the path of the mistake."""

from collections.abc import Callable
from typing import TypeVar

from simulators.conversation import Json, JsonObject, Refused
from simulators.history import NO_RECALL, Recall

T = TypeVar("T")
Place = tuple[str | int, ...]

_TYPE_NAMES = {str: "string", int: "integer", bool: "boolean", list: "list", dict: "dictionary"}


def _path(place: Place) -> str:
    return ".".join(map(str, place))


class Fields:
    """A JSON object that knows where it is. A null counts as absent."""

    __slots__ = ("_place", "data", "raw", "unknown")

    def __init__(self, data: Json, place: Place = (), unknown: list[str] | None = None) -> None:
        if not isinstance(data, dict):
            raise Refused(f"{_path(place) or 'body'}: Input should be a valid dictionary", param=_path(place))
        self.data: JsonObject = data
        self.raw: Callable[[str], Json] = data.get
        self._place = place
        self.unknown = [] if unknown is None else unknown
        """Shared by all the objects of one document."""

    def at(self, key: str) -> str:
        return _path((*self._place, key))

    def refuse(self, key: str, problem: str) -> Refused:
        return Refused(f"{self.at(key)}: {problem}", param=self.at(key))

    def note_unknown(self, what: str, kind: str) -> None:
        """For what may be newer than this code, and so can be neither refused nor passed over in silence."""
        self.unknown.append(f"the {what} `{kind}`")

    def optional(self, key: str, kind: type[T]) -> T | None:
        value = self.raw(key)
        if value is None or type(value) is kind:
            return value
        raise self.refuse(key, f"Input should be a valid {_TYPE_NAMES[kind]}")

    def need(self, key: str, kind: type[T]) -> T:
        value = self.raw(key)
        if type(value) is kind:
            return value
        self.optional(key, kind)
        raise self.refuse(key, "Field required")

    def text(self, key: str) -> str:
        return "" if self.raw(key) is None else self.need(key, str)

    def first(self, *keys: str) -> str:
        """The text of the first of these keys that has any."""
        return next(filter(None, map(self.text, keys)), "")

    def limit(self, key: str) -> int | None:
        value = self.optional(key, int)
        if value is not None and value < 0:
            raise self.refuse(key, "Input should be greater than or equal to 0")
        return value

    def cap(self, key: str) -> int | None:
        """A limit that is lifted by a negative number, as on llama.cpp's server."""
        value = self.optional(key, int)
        return None if value is None or value < 0 else value

    def within(self, key: str, least: int, most: int) -> int:
        """It is the least when it is absent."""
        value = self.limit(key)
        if value is not None and not least <= value <= most:
            raise self.refuse(key, f"Input should be from {least} to {most}")
        return value or least

    def choice(self, key: str, meanings: dict[str, T]) -> T:
        value = self.need(key, str)
        if value not in meanings:
            raise self.refuse(key, f"Input should be {' or '.join(map(repr, meanings))}")
        return meanings[value]

    def strings(self, key: str) -> list[str]:
        """A list of strings, or a single one."""
        value = self.raw(key)
        values = [value] if isinstance(value, str) else self.optional(key, list) or []
        if not all(isinstance(item, str) for item in values):
            raise self.refuse(key, "Input should be a list of strings")
        return values

    def child(self, key: str) -> "Fields":
        value = self.raw(key)
        return type(self)({} if value is None else value, (*self._place, key), self.unknown)

    def children(self, key: str, *, required: bool = False) -> list["Fields"]:
        if not required and self.raw(key) is None:
            return []
        place, kind, unknown = self._place, type(self), self.unknown
        return [kind(item, (*place, key, index), unknown) for index, item in enumerate(self.need(key, list))]

    def item(self, key: str, index: int) -> "Fields":
        return type(self)(self.raw(key)[index], (*self._place, key, index), self.unknown)

    def each(self, key: str, read: Callable[["Fields"], T], recall: Recall, *, required: bool = False) -> list[T]:
        """What `read` makes of each child. One that the conversation's last request also had is not read again."""
        if recall is NO_RECALL or type(items := self.raw(key)) is not list:
            return [read(child) for child in self.children(key, required=required)]
        noted = len(self.unknown)
        results = recall.extend(
            read, items, lambda cursor: [read(self.item(key, n)) for n in range(cursor, len(items))], by_identity=True
        )
        if len(self.unknown) > noted:
            recall.forget()  # So that the next request notes it too.
        return results

    def parts(self, key: str, text_type: str = "text") -> list["Fields"]:
        """Content that may be a list of parts, or a string that is short for one text part."""
        value = self.raw(key)
        if isinstance(value, str):
            return [Fields({"type": text_type, "text": value}, (*self._place, key))]
        return self.children(key)
