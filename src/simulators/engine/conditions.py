"""Whether a `when` holds. `nearness` says why not."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING

from simulators.conversation import Json
from simulators.engine.answer import Miss
from simulators.engine.budget import Spending

if TYPE_CHECKING:
    from simulators.engine.script import When

Groups = dict[str, str]
ON_TEXT = ("user", "system", "result", "text", "path")
# Up to these lengths, one step takes too little time to need stopping.
_SHORT_TEXT = 20_000
_SHORT_GLOB = 500


def glob_matches(name: str, glob: str) -> bool:
    if not any(wildcard in glob for wildcard in "*?[") or name == glob:
        return name == glob
    from fnmatch import fnmatchcase, translate

    with Spending(f"the glob {glob}"):
        if len(glob) <= _SHORT_GLOB and len(name) <= _SHORT_TEXT:
            return fnmatchcase(name, glob)
        if len(glob) > _SHORT_TEXT:
            raise Miss(f"a glob is longer than the limit of {_SHORT_TEXT} characters")
        return _search(rf"\A{translate(glob)}", name) is not None


def _search(pattern: str, text: str) -> Groups | None:
    from simulators.engine.patterns import search

    if not (found := search(pattern, text)):
        return None
    return {name: group for name, group in found.groupdict().items() if group is not None}


def _contains(text: str, part: str) -> bool:
    if len(text) <= _SHORT_TEXT:
        return part in text
    with Spending("a search of the request's text"):
        return part in text


def _pattern(text: str | None, wanted: list[list[str]], groups: Groups) -> bool:
    if text is None:
        return False
    for kind, value in wanted:
        if kind == "regex":
            if (found := _search(value, text)) is None:
                return False
            groups.update(found)
        elif not (value == text if kind == "equals" else _contains(text, value)):
            return False
    return True


def _glob(name: str | None, wanted: str, groups: Groups) -> bool:
    return name is not None and glob_matches(name, wanted)


def _offers(names: list[str], wanted: list[str], groups: Groups) -> bool:
    # A client may name a whole family of tools, so a glob can stand on either side.
    return all(any(glob_matches(name, glob) or glob_matches(glob, name) for name in names) for glob in wanted)


def _equal(got: Json, wanted: Json, groups: Groups) -> bool:
    return bool(got == wanted) and isinstance(got, bool) == isinstance(wanted, bool)


def _paths(document: Json, wanted: dict[str, Json], groups: Groups) -> bool:
    return all(_equal(pick(document, path), value, groups) for path, value in wanted.items())


def pick(value: Json, path: str) -> Json:
    """What is absent reads as null."""
    if isinstance(value, Mapping) and path in value:
        return value[path]
    for key in path.split("."):
        if isinstance(value, list) and re.fullmatch(r"-?[0-9]+", key) and -len(value) <= int(key) < len(value):
            value = value[int(key)]
        else:
            value = value.get(key) if isinstance(value, Mapping) else None
    return value


_TESTS: dict[str, Callable[[Json, Json, Groups], bool]] = {
    **dict.fromkeys(ON_TEXT, _pattern),
    **dict.fromkeys(("model", "wire", "cli", "side"), _glob),
    **dict.fromkeys(("tool_error", "image", "structured", "subagent", "turn", "step"), _equal),
    **dict.fromkeys(("body", "header", "query"), _paths),
    "offers": _offers,
}


def match(when: When, facts: Mapping[str, Json]) -> Groups | None:
    """The named groups when all conditions hold, and otherwise None."""
    groups: Groups = {}
    for key, wanted in when.items():
        if key == "not":
            holds = match(wanted, facts) is None
        elif key == "any":
            first = next((found for branch in wanted if (found := match(branch, facts)) is not None), None)
            groups.update(first or {})
            holds = first is not None
        elif key == "result":
            holds = _pattern(facts[key], wanted, groups) or _pattern(facts["wrapped_result"], wanted, groups)
        else:
            holds = _TESTS[key](facts[key], wanted, groups)
        if not holds:
            return None
    return groups
