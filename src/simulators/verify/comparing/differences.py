"""Says where two JSON values differ, and does not let one missing event drown in all that it shifts."""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from difflib import SequenceMatcher

from simulators.conversation import Json, JsonObject
from simulators.verify.comparing.values import get

Sides = tuple[str, str]
"""What the two values are called. A difference has a `path`, and what is there under the name of each that has it."""

_NAMING_KEYS = ("hook_event_name", "path", "method", "type", "subtype")
_MOST_SHOWN, _LONGEST_LINE = 20, 600


def between(left: JsonObject, right: JsonObject, sides: Sides) -> list[JsonObject]:
    """One more id renumbers all that follow, so the numbers are reported only when nothing else differs."""
    unnumbered = (json.loads(re.sub(r"<uuid:\d+>", "<uuid>", json.dumps(value))) for value in (left, right))
    for pair in (unnumbered, (left, right)):
        if found := list(_walk([], dict(zip(sides, pair, strict=True)))):
            return found
    return []


def as_lines(differences: Sequence[JsonObject], sides: Sides) -> Iterator[str]:
    """For a reader, so abridged."""
    width = max(map(len, sides))
    for difference in differences[:_MOST_SHOWN]:
        yield difference["path"]
        for side in sides:
            text = _text(difference[side]) if side in difference else "(nothing)"
            yield f"  {side:<{width}}  {text if len(text) <= _LONGEST_LINE else text[:_LONGEST_LINE] + '...'}"
    if len(differences) > _MOST_SHOWN:
        yield f"... and {len(differences) - _MOST_SHOWN} more"


def _walk(path: list[str], values: JsonObject) -> Iterator[JsonObject]:
    match list(values.values()):
        case [left, right] if _text(left) == _text(right):
            return
        case [dict(left), dict(right)]:
            for key in sorted(left | right):
                yield from _walk([*path, key], {side: value[key] for side, value in values.items() if key in value})
        case [list(left), list(right)]:
            for indexes in _aligned(left, right, range(len(left)), range(len(right)), (_text, _name)):
                found = {side: index for side, index in zip(values, indexes, strict=True) if index is not None}
                side, index = next(iter(found.items()))
                name = _name(values[side][index])
                step = f"{index}({name})" if name else str(index)
                yield from _walk([*path, step], {side: values[side][index] for side, index in found.items()})
        case _:
            yield {"path": ".".join(path), **values}


def _aligned(
    left: list[Json], right: list[Json], lefts: range, rights: range, likenesses: Sequence[Callable[[Json], str]]
) -> Iterator[tuple[int | None, int | None]]:
    """Pairs the indexes of items that are alike in the first way, and then what lies between them in the next."""
    if not likenesses:
        yield from ((index, None) for index in lefts)
        yield from ((None, index) for index in rights)
        return
    likeness, *weaker = likenesses
    keys = [likeness(left[index]) for index in lefts], [likeness(right[index]) for index in rights]
    for tag, left_start, left_end, right_start, right_end in SequenceMatcher(None, *keys, False).get_opcodes():
        stretch = lefts[left_start:left_end], rights[right_start:right_end]
        yield from zip(*stretch, strict=True) if tag == "equal" else _aligned(left, right, *stretch, weaker)


def _name(item: Json) -> str:
    return "/".join(name for key in _NAMING_KEYS if isinstance(name := get(item, key), str))


def _text(value: Json) -> str:
    """Values are compared as text, because Python takes 1, 1.0 and true for equal."""
    return json.dumps(value, sort_keys=True, ensure_ascii=False)
