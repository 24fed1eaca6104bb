"""Typed access to a request's JSON, so that a malformed one is refused with the path of the mistake."""

from collections.abc import Iterator
from typing import TypeVar

from simulators.conversation import Json, JsonObject, Refused

T = TypeVar("T")

_TYPE_NAMES = {str: "string", int: "integer", bool: "boolean", list: "list", dict: "dictionary"}


class Fields:
    """A JSON object that knows where it is. A null counts as absent."""

    __slots__ = ("data", "path")

    def __init__(self, data: Json, path: str = "") -> None:
        if not isinstance(data, dict):
            raise Refused(f"{path or 'body'}: Input should be a valid dictionary", param=path)
        self.data: JsonObject = data
        self.path = path

    def raw(self, key: str) -> Json:
        return self.data.get(key)

    def at(self, key: str | int) -> str:
        return f"{self.path}.{key}" if self.path else str(key)

    def refuse(self, key: str, problem: str) -> Refused:
        return Refused(f"{self.at(key)}: {problem}", param=self.at(key))

    def optional(self, key: str, kind: type[T]) -> T | None:
        value = self.raw(key)
        if value is None or type(value) is kind:
            return value
        raise self.refuse(key, f"Input should be a valid {_TYPE_NAMES[kind]}")

    def need(self, key: str, kind: type[T]) -> T:
        value = self.optional(key, kind)
        if value is None:
            raise self.refuse(key, "Field required")
        return value

    def text(self, key: str) -> str:
        return self.optional(key, str) or ""

    def limit(self, key: str) -> int | None:
        value = self.optional(key, int)
        if value is not None and value < 0:
            raise self.refuse(key, "Input should be greater than or equal to 0")
        return value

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
        return type(self)({} if value is None else value, self.at(key))

    def children(self, key: str, *, required: bool = False) -> Iterator["Fields"]:
        items = self.need(key, list) if required else self.optional(key, list) or []
        path, kind = self.at(key), type(self)
        return (kind(item, f"{path}.{index}") for index, item in enumerate(items))

    def parts(self, key: str, text_type: str = "text") -> Iterator["Fields"]:
        """Content that may be a list of parts, or a string that is short for one text part."""
        value = self.raw(key)
        if isinstance(value, str):
            return iter([Fields({"type": text_type, "text": value}, self.at(key))])
        return self.children(key)
