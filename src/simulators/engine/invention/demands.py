"""What one value has to meet."""

from collections.abc import Hashable
from typing import NamedTuple

from simulators.conversation import Json, JsonObject
from simulators.engine.invention import ecma
from simulators.engine.invention.dialects import TYPES

# Past this depth only what a schema requires is made, so that a recursive one ends.
_GENEROUS_DEPTH = 3
_HINTS = {
    "array": ("items", "prefixItems", "contains", "minItems"),
    "object": ("properties", "required", "additionalProperties", "patternProperties", "minProperties"),
    "number": ("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"),
}


class Place(NamedTuple):
    path: tuple[str | int, ...] = ()
    branches: tuple[Hashable, ...] = ()
    """Those that were taken on the way here."""

    @property
    def name(self) -> str:
        return next((step for step in reversed(self.path) if isinstance(step, str)), "")

    @property
    def deep(self) -> bool:
        return len(self.path) >= _GENEROUS_DEPTH

    def inside(self, step: str | int) -> "Place":
        return Place((*self.path, step), self.branches)


class Unfit(Exception):
    """No value was found for one place. The places around it may do without."""

    def __init__(self, place: Place, why: str) -> None:
        steps = "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in place.path[:10])
        super().__init__(f"at ${steps}, {why}")


class Demands:
    """Schemas that must all hold, with references followed and branches chosen."""

    def __init__(self, parts: list[JsonObject]) -> None:
        self._parts = parts

    def each(self, keyword: str) -> list[Json]:
        return [part[keyword] for part in self._parts if keyword in part]

    def names(self, keyword: str) -> list[str]:
        return list(dict.fromkeys(name for names in self.each(keyword) for name in names))

    def least(self, keyword: str) -> int:
        return int(max(self.each(keyword), default=0))

    def most(self, keyword: str) -> float:
        return float(min(self.each(keyword), default="inf"))

    def types(self) -> list[str]:
        """Those that every part allows, in the author's order."""
        allowed = [[*kinds, "integer"] if "number" in kinds else kinds for kinds in self.each("type")]
        return [kind for kind in self.names("type") or TYPES if all(kind in kinds for kinds in allowed)]

    def hinted_type(self) -> str | None:
        return next((kind for kind, keywords in _HINTS.items() if any(map(self.each, keywords))), None)

    def of_property(self, name: str) -> list[Json]:
        schemas = []
        for part in self._parts:
            own = [schema for key, schema in part.get("patternProperties", {}).items() if ecma.matches(key, name)]
            if name in part.get("properties", ()):
                own.append(part["properties"][name])
            schemas += own or ([part["additionalProperties"]] if "additionalProperties" in part else [])
        return schemas or self.each("unevaluatedProperties")

    def of_item(self, index: int) -> list[Json]:
        schemas = []
        for part in self._parts:
            if index < len(part.get("prefixItems", ())):
                schemas.append(part["prefixItems"][index])
            elif "items" in part:
                schemas.append(part["items"])
        return schemas or self.each("unevaluatedItems")
