"""What a real CLI knows, and how far its fake goes. Each CLI fills these in once, in its `settings/surface.py`."""

import json
from collections.abc import Iterator, Mapping

from simulators.conversation import Json

_ANY_KEY, _FAMILY = "*", "_*"


class Names:
    """All the names of one kind that the real CLI knows, in three lists that white space separates.

    A name with dots is a path through nested objects, in which `*` is any key. It also stands for all that is below
    it, unless a longer name says otherwise. `name=false` is not modelled except with that value, its default.
    `NAME_*` is a family: all the names that begin so and are not listed themselves.

    The lists stay text until somebody asks, because a fake has no time to build them at its start.
    """

    def __init__(self, noun: str, *, modelled: str = "", no_effect: str = "", not_modelled: str = "") -> None:
        self.noun = noun
        """As in "the fake does not model the setting x"."""
        self.lists = {"modelled": modelled, "no effect": no_effect, "not modelled": not_modelled}

    def standings(self) -> dict[str, str]:
        """The list that each name is in."""
        return {entry.partition("=")[0]: standing for standing, text in self.lists.items() for entry in text.split()}

    def knows(self, name: str) -> bool:
        """It is listed itself, or by a name above or below it."""
        return any(_overlap(name.split("."), listed.split(".")) for listed in self.standings())

    def lacking(self, given: Mapping[str, Json]) -> Iterator[str]:
        """Those of the given names that are not modelled. One that is null or empty asks for nothing."""
        for entry in self.lists["not modelled"].split():
            name, _, default = entry.partition("=")
            found = self._members(name, given) if name.endswith(_FAMILY) else _find(given, name.split("."))
            for path, value in found:
                if value not in (None, "", [], {}) and _spelled(value) != default:
                    yield from self._not_excepted(path, value)

    def _members(self, family: str, given: Mapping[str, Json]) -> Iterator[tuple[list[str], Json]]:
        for name in given:
            if name.startswith(family[:-1]) and name not in self.standings():
                yield [name], given[name]

    def _not_excepted(self, path: list[str], value: Json) -> Iterator[str]:
        others = (name.split(".") for name in f"{self.lists['modelled']} {self.lists['no effect']}".split())
        exceptions = [other for other in others if len(other) >= len(path) and _overlap(path, other)]
        if not exceptions:
            yield ".".join(path)
        elif isinstance(value, Mapping) and all(len(other) > len(path) for other in exceptions):
            for key, below in value.items():
                yield from self._not_excepted([*path, key], below)


def _find(tree: Json, pattern: list[str]) -> Iterator[tuple[list[str], Json]]:
    if not pattern:
        yield [], tree
    elif isinstance(tree, list):
        for item in tree:
            yield from _find(item, pattern)
    elif isinstance(tree, Mapping):
        for key in tree if pattern[0] == _ANY_KEY else filter(tree.__contains__, pattern[:1]):
            for path, value in _find(tree[key], pattern[1:]):
                yield [str(key), *path], value


def _overlap(one: list[str], other: list[str]) -> bool:
    return all(mine == theirs or _ANY_KEY in (mine, theirs) for mine, theirs in zip(one, other, strict=False))


def _spelled(value: Json) -> str:
    return value if isinstance(value, str) else json.dumps(value, default=str)
