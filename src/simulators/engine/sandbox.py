"""Jinja, set up as the scenario language defines it."""

import json
import random
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import lru_cache, wraps
from io import StringIO

from jinja2 import StrictUndefined, Undefined, pass_context
from jinja2.runtime import Context
from jinja2.sandbox import ImmutableSandboxedEnvironment

from simulators.conversation import Json
from simulators.engine.answer import Miss
from simulators.engine.templates import LARGEST_OUTPUT, as_shell_word, as_text

# No template can spell this name.
_DICE = "random numbers"
_LONGEST_LIST = 1_000_000
_MOST_BITS = 2**16
_PADDING_METHODS = ("center", "ljust", "rjust", "zfill", "expandtabs")
_PADDING_FILTERS = ("center", "indent", "batch", "slice")


class _Raw(str):
    """Text that the author has asked not to be quoted."""


def _plain(value: Json) -> Json:
    """A value as JSON data. An undefined one raises, at any depth."""
    if isinstance(value, Undefined):
        return str(value)
    if value is None or isinstance(value, bool | int | float):
        return value
    if isinstance(value, Mapping):
        return {str(key): _plain(member) for key, member in value.items()}
    if isinstance(value, Iterable) and not isinstance(value, str | bytes):
        return [_plain(item) for item in value]
    if callable(value):
        raise TypeError(f"{getattr(value, '__name__', 'it')} is a function: call it with ()")
    return str.__str__(str(value))


def _find_all(text: Json, regex: str) -> list[str]:
    return [found[1 if found.re.groups else 0] for found in re.finditer(regex, as_text(_plain(text)), re.DOTALL)]


def _find(text: Json, regex: str) -> str | Undefined:
    found = _find_all(text, regex)
    return found[-1] if found else StrictUndefined(f"find({regex!r}) found nothing")


def _join(items: Json, d: str = "", attribute: str | None = None) -> str:
    """Jinja's own, whose arguments these are, writes objects as Python does."""
    return str(d).join(as_text(_plain(item if attribute is None else TEXT.getattr(item, attribute))) for item in items)


@pass_context
def _seeded_choice(context: Context, items: Iterable[Json]) -> Json:
    return context[_DICE].choice(list(items))


def _demand_room(size: int, most: int) -> None:
    if size > most:
        raise OverflowError(f"it makes a value whose size is {size}, and the limit is {most}")


def _demand_width(*arguments: Json) -> None:
    for argument in arguments:
        if isinstance(argument, int):
            _demand_room(argument, _LONGEST_LIST)


def _within_width(pad: Callable[..., Json]) -> Callable[..., Json]:
    @wraps(pad)
    def checked(*args: Json, **named: Json) -> Json:
        _demand_width(*args[1:], *named.values())
        return pad(*args, **named)

    return checked


class _Sandbox(ImmutableSandboxedEnvironment):
    intercepted_binops = frozenset({"*", "**"})

    def __init__(self, show: Callable[[Json], str]) -> None:
        super().__init__(
            undefined=StrictUndefined,
            keep_trailing_newline=True,
            finalize=show,
            # Jinja cannot switch comments off, but nobody writes these.
            comment_start_string="\0{#",
            comment_end_string="#}\0",
        )
        del self.globals["lipsum"]
        self.filters.update(
            {name: _within_width(self.filters[name]) for name in _PADDING_FILTERS},
            find=_find,
            findall=_find_all,
            fromjson=lambda text: json.loads(str(text)),
            join=_join,
            random=_seeded_choice,
            raw=lambda value: _Raw(as_text(_plain(value))),
        )

    def call_binop(self, context: Context, operator: str, left: Json, right: Json) -> Json:
        """These can fill the memory in one step, so the size is worked out first."""
        for repeated, times in ((left, right), (right, left)):
            if isinstance(repeated, Sequence) and isinstance(times, int):
                _demand_room(len(repeated) * times, LARGEST_OUTPUT if isinstance(repeated, str) else _LONGEST_LIST)
        if operator == "**" and isinstance(left, int) and isinstance(right, int):
            _demand_room((left.bit_length() - 1) * right, _MOST_BITS)
        return super().call_binop(context, operator, left, right)

    def call(self, context: Context, function: Json, /, *args: Json, **named: Json) -> Json:
        if getattr(function, "__name__", "") in _PADDING_METHODS:
            _demand_width(*args, *named.values())
        return super().call(context, function, *args, **named)

    def getattr(self, obj: Json, attribute: str) -> Json:
        if isinstance(obj, Mapping) and attribute in obj:
            return obj[attribute]
        return super().getattr(obj, attribute)


TEXT = _Sandbox(lambda value: as_text(_plain(value)))
SHELL = _Sandbox(lambda value: value if isinstance(value, _Raw) else as_shell_word(_plain(value)))


@lru_cache(maxsize=4096)
def _compiled(mode: str, source: str) -> Callable[[dict[str, Json]], Json]:
    if mode == "expression":
        return TEXT.compile_expression(source, undefined_to_none=False)
    template = (SHELL if mode == "shell" else TEXT).from_string(source)
    return lambda variables: _joined(template.generate(variables))


def _joined(parts: Iterable[str]) -> str:
    """It stops a loop as soon as that has made too much."""
    text = StringIO()
    for part in parts:
        text.write(part)
        _demand_room(text.tell(), LARGEST_OUTPUT)
    return text.getvalue()


def evaluate(mode: str, source: str, variables: dict[str, Json], seed: str) -> Json:
    """`mode` is `text`, `shell` (expressions are quoted) or `expression` (the value keeps its type)."""
    try:
        return _plain(_compiled(mode, source)({**variables, _DICE: random.Random(seed + source)}))
    except Exception as error:  # A template can raise anything, and each is the scenario's mistake.
        raise Miss(f"a template failed: {error}") from error
