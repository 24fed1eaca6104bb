"""Whether a `when` holds, and why not."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping
from typing import TYPE_CHECKING

from simulators.conversation import Json, compact_json
from simulators.engine.answer import Miss, Objection
from simulators.engine.budget import Spending
from simulators.engine.facts import Facts

if TYPE_CHECKING:
    from simulators.engine.script import When

Groups = dict[str, str]
_LONGEST_QUOTE = 200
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
    return all(_equal(_pick(document, path), value, groups) for path, value in wanted.items())


def _pick(value: Json, path: str) -> Json:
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
    **dict.fromkeys(("user", "system", "result", "text", "path"), _pattern),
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


def objections(when: When, facts: Facts) -> Iterator[Objection]:
    """Each condition that fails."""
    for key, wanted in when.items():
        if match({key: wanted}, facts) is not None:
            continue
        if key == "not":
            holding = ", ".join(f"{name} {_wish(name, value)}" for name, value in wanted.items())
            yield Objection(key, holding, "this to fail", f"not: wanted this to fail, but it holds: {holding}")
        elif key == "any":
            failing = " | ".join(str(next(objections(branch, facts))) for branch in wanted)
            yield Objection(key, failing, "one to hold", f"any: none holds ({failing})")
        elif key in ("body", "header"):
            for path, value in wanted.items():
                if not _paths(facts[key], {path: value}, {}):
                    yield Objection(f"{key}.{path}", _quote(_pick(facts[key], path)), _quote(value))
        else:
            yield Objection(key, "none" if facts[key] is None else _quote(facts[key]), _wish(key, wanted))


def _wish(key: str, wanted: Json) -> str:
    if _TESTS.get(key) is not _pattern:
        return _quote(wanted)
    words = {"contains": "text containing", "equals": "exactly", "regex": "a match for"}
    return " and ".join(
        f"{words[kind]} /{v}/" if kind == "regex" else f"{words[kind]} {_quote(v)}" for kind, v in wanted
    )


def _quote(value: Json) -> str:
    text = compact_json(value)
    if len(text) <= _LONGEST_QUOTE:
        return text
    # Cut between words: half of a secret would slip past redaction.
    return re.sub(r"[^\s,]*$", "", text[:_LONGEST_QUOTE]) + "..."
