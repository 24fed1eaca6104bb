"""How large a template's values may grow. What can multiply a size in one step is refused before it runs."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence

from simulators.conversation import Json
from simulators.engine.budget import LARGEST_OUTPUT, LONGEST_LIST, check, demand_room

_MOST_BITS = 2**16
_MOST_DIGITS = _MOST_BITS // 4
_PERCENT_FIELD = re.compile(r"%(?:\([^()]*\))?[-#0 +]*(\*|\d*)(?:\.(\*|\d*))?")
_BRACE_FIELD = re.compile(r"\{[^{}:]*(?::[^{}\d]*(\d*)[^{}\d]*(\d*)(\{)?)?")


def weight(value: Json) -> int:
    """About how long it is as text. A part that it holds twice counts twice."""
    if isinstance(value, str | bytes):
        return len(value)
    if not isinstance(value, dict | list | tuple):
        return 1
    check()
    return 1 + sum(map(weight, value.items() if isinstance(value, dict) else value))


def bounded(value: Json) -> Json:
    """What a step has made, if there was time and room for it."""
    check()
    if isinstance(value, str | bytes):
        demand_room(len(value))
    elif isinstance(value, list | tuple):
        demand_room(len(value), LONGEST_LIST)
    elif isinstance(value, int):
        demand_room(value.bit_length(), 2 * _MOST_BITS)
    return value


def bounded_items(items: Iterator[Json]) -> Iterator[Json]:
    size = 0
    for item in items:
        size += len(item) if isinstance(item, str | list) else 1
        demand_room(size)
        check()
        yield item


def foresee(step: str, args: Sequence[Json], named: Mapping[str, Json]) -> None:
    """`step` is an operator, a filter or a method. The first of `args` is what it works on."""
    if rule := _RULES.get(step):
        rule(*args, *named.values())


def _product(left: Json, right: Json) -> None:
    for repeated, times in ((left, right), (right, left)):
        if isinstance(repeated, Sequence) and isinstance(times, int):
            demand_room(len(repeated) * times, LARGEST_OUTPUT if isinstance(repeated, str) else LONGEST_LIST)
            demand_room(weight(repeated) * times)


def _power(base: Json, exponent: Json) -> None:
    if isinstance(base, int) and isinstance(exponent, int):
        demand_room((base.bit_length() - 1) * exponent, _MOST_BITS)


def _largest(arguments: Sequence[Json]) -> int:
    return max((abs(argument) for argument in arguments if isinstance(argument, int)), default=0)


def _padding(_: Json, *arguments: Json) -> None:
    demand_room(_largest(arguments), LONGEST_LIST)


def _insertion(places: Callable[[Json], int]) -> Callable[..., None]:
    """For a step that puts a text, or so many spaces, in many places."""

    def rule(value: Json, *arguments: Json) -> None:
        _padding(value, *arguments)
        demand_room(places(value) * max([_largest(arguments), *map(weight, arguments)]))

    return rule


def _replacement(text: Json, old: Json = "", new: Json = "", count: Json = None, *_: Json) -> None:
    if not isinstance(text, bytes):
        text, old, new = str(text), str(old), str(new)
    places = min(text.count(old), count) if isinstance(count, int) and count >= 0 else text.count(old)
    demand_room(len(text) + places * (len(new) - len(old)))


def _formatting(field: re.Pattern[str]) -> Callable[..., None]:
    def rule(layout: Json, *arguments: Json) -> None:
        if not isinstance(layout, str):
            return
        values = [*arguments[0]] if len(arguments) == 1 and isinstance(arguments[0], tuple) else arguments
        demand_room(weight(arguments))
        size = 0
        for found in bounded_items(field.finditer(layout)):
            width = max(int(part) if part.isdigit() else _largest(values) if part else 0 for part in found.groups(""))
            demand_room(width, LONGEST_LIST)
            size += width
        demand_room(size)

    return rule


def _piecewise(value: Json, *_: Json) -> None:
    """These make an object of each piece, and cannot be stopped on the way."""
    if isinstance(value, str):
        demand_room(len(value), LONGEST_LIST)


def _wrapping(text: Json, *arguments: Json) -> None:
    _piecewise(text)
    width = max(_largest(arguments), 1) if any(type(argument) is int for argument in arguments) else 79
    demand_room(weight(text) // width * max(map(weight, arguments), default=1))
    # What is left of a long word is copied for each line.
    demand_room(max(map(len, str(text).split()), default=0) ** 2 // width // 100)


def _summing(items: Json, *arguments: Json) -> None:
    """Adding lists up copies all so far for each."""
    if isinstance(items, list) and any(isinstance(argument, list | tuple) for argument in arguments):
        demand_room(len(items) * weight(items) // 10)


_RULES: dict[str, Callable[..., None]] = {
    "*": _product,
    "**": _power,
    "%": _formatting(_PERCENT_FIELD),
    "|format": _formatting(_PERCENT_FIELD),
    **dict.fromkeys((".format", ".format_map"), _formatting(_BRACE_FIELD)),
    **dict.fromkeys(("|center", "|batch", "|slice", ".center", ".ljust", ".rjust", ".zfill", ".to_bytes"), _padding),
    **dict.fromkeys(("|replace", ".replace"), _replacement),
    **dict.fromkeys(("|list", "|sort", "|groupby", "|min", "|max", "|title", "|urlize", "|striptags"), _piecewise),
    **dict.fromkeys(("|string", "|pprint"), lambda value, *_: demand_room(weight(value))),
    "|tojson": _insertion(lambda value: weight(value) // 10),
    "|indent": _insertion(lambda text: str(text).count("\n")),
    ".expandtabs": _insertion(lambda text: str(text).count("\t")),
    ".join": lambda glue, items=(), *_: demand_room(weight(glue) * len(items) + weight(items)),
    "|round": lambda _, *arguments: demand_room(_largest(arguments), _MOST_DIGITS),
    "|wordwrap": _wrapping,
    "|sum": _summing,
}
