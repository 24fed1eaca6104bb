"""Jinja, set up as the scenario language defines it."""

import json
import random
import shlex
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import lru_cache, wraps
from io import StringIO
from types import GeneratorType

from jinja2 import StrictUndefined, Undefined, nodes, pass_context
from jinja2.compiler import CodeGenerator, Frame
from jinja2.runtime import Context
from jinja2.sandbox import ImmutableSandboxedEnvironment

from simulators.conversation import Json, as_text
from simulators.engine import budget, sizes
from simulators.engine.answer import Miss

# No template can spell this name.
_DICE = "random numbers"


class _Raw(str):
    """Text that the author has asked not to be quoted."""


def _plain(value: Json) -> Json:
    """A value as JSON data. An undefined one raises, at any depth."""
    if isinstance(value, Undefined):
        return str(value)
    if value is None or isinstance(value, bool | int | float):
        return value
    if type(value) is str:
        return value
    budget.check()
    if isinstance(value, Mapping):
        return {str(key): _plain(member) for key, member in value.items()}
    if isinstance(value, Iterable) and not isinstance(value, str | bytes):
        return [_plain(item) for item in value]
    if callable(value):
        raise TypeError(f"{getattr(value, '__name__', 'it')} is a function: call it with ()")
    return str.__str__(str(value))


def _find_all(text: Json, regex: str) -> list[str]:
    from simulators.engine.patterns import find_all

    return find_all(regex, as_text(_plain(text)))


def _find(text: Json, regex: str) -> str | Undefined:
    found = _find_all(text, regex)
    return found[-1] if found else StrictUndefined(f"find({regex!r}) found nothing")


def _join(items: Json, d: str = "", attribute: str | None = None) -> str:
    """Jinja's own, whose arguments these are, writes objects as Python does."""
    sizes.foresee("|list", [items], {})
    parts = [_plain(item if attribute is None else TEXT.getattr(item, attribute)) for item in items]
    sizes.foresee(".join", [str(d), parts], {})
    return str(d).join(map(as_text, parts))


@pass_context
def _seeded_choice(context: Context, items: Iterable[Json]) -> Json:
    return context[_DICE].choice(list(items))


def _joined(parts: Iterable[str]) -> str:
    """It stops a loop as soon as that has made too much."""
    text = StringIO()
    for part in parts:
        text.write(part)
        budget.demand_room(text.tell())
    return text.getvalue()


def _within_budget(name: str, apply: Callable[..., Json]) -> Callable[..., Json]:
    # Jinja hands some filters its own state first.
    skipped = int(hasattr(apply, "jinja_pass_arg"))

    @wraps(apply)
    def checked(*args: Json, **named: Json) -> Json:
        sizes.foresee(f"|{name}", args[skipped:], named)
        made = apply(*args, **named)
        return sizes.bounded_items(made) if isinstance(made, GeneratorType) else sizes.bounded(made)

    return checked


class _Compiler(CodeGenerator):
    """Loops and `~` are the two things that the sandbox does not otherwise see."""

    def visit_For(self, node: nodes.For, frame: Frame) -> None:
        in_time = nodes.EnvironmentAttribute("in_time", lineno=node.lineno)
        if node.test:
            node.test = nodes.And(in_time, node.test, lineno=node.lineno)
        else:
            node.body.insert(0, nodes.ExprStmt(in_time, lineno=node.lineno))
        super().visit_For(node, frame)

    def visit_Concat(self, node: nodes.Concat, frame: Frame) -> None:
        self.write("environment.concatenated(")
        self.visit(nodes.List(node.nodes), frame)
        self.write(")")


class _Sandbox(ImmutableSandboxedEnvironment):
    intercepted_binops = frozenset({"+", "*", "**", "%"})
    code_generator_class = _Compiler
    concat = staticmethod(_joined)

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
            find=_find,
            findall=_find_all,
            fromjson=lambda text: json.loads(str(text)),
            join=_join,
            random=_seeded_choice,
            raw=lambda value: _Raw(as_text(_plain(value))),
        )
        self.filters.update({name: _within_budget(name, apply) for name, apply in self.filters.items()})

    @property
    def in_time(self) -> bool:
        return budget.check() > 0

    def concatenated(self, parts: list[Json]) -> str:
        budget.demand_room(sizes.weight(parts))
        return "".join(map(str, parts))

    def call_binop(self, context: Context, operator: str, left: Json, right: Json) -> Json:
        sizes.foresee(operator, (left, right), {})
        return sizes.bounded(super().call_binop(context, operator, left, right))

    def call(self, context: Context, function: Json, /, *args: Json, **named: Json) -> Json:
        # The sandbox wraps `str.format`.
        method: Json = getattr(function, "__wrapped__", function)
        if isinstance(owner := getattr(method, "__self__", None), str | bytes | int):
            args = tuple(list(arg) if isinstance(arg, Iterator) else arg for arg in args)
            written = {name: value for name, value in named.items() if name not in ("_loop_vars", "_block_vars")}
            sizes.foresee(f".{method.__name__}", (owner, *args), written)
        budget.check()
        return sizes.bounded(super().call(context, function, *args, **named))

    def getattr(self, obj: Json, attribute: str) -> Json:
        if isinstance(obj, Mapping) and attribute in obj:
            return obj[attribute]
        return super().getattr(obj, attribute)


TEXT = _Sandbox(lambda value: as_text(_plain(value)))
SHELL = _Sandbox(lambda value: value if isinstance(value, _Raw) else shlex.quote(as_text(_plain(value))))


@lru_cache(maxsize=4096)
def _compiled(mode: str, source: str) -> Callable[[dict[str, Json]], Json]:
    if mode == "expression":
        return TEXT.compile_expression(source, undefined_to_none=False)
    template = (SHELL if mode == "shell" else TEXT).from_string(source)
    return lambda variables: _joined(template.generate(variables))


def evaluate(mode: str, source: str, variables: dict[str, Json], seed: str) -> Json:
    """`mode` is `text`, `shell` (expressions are quoted) or `expression` (the value keeps its type)."""
    try:
        template = _compiled(mode, source)
        with budget.Spending("a template"):
            value = _plain(template({**variables, _DICE: random.Random(seed + source)}))
            budget.demand_room(sizes.weight(value))
            return value
    except Miss:
        raise
    except Exception as error:  # A template can raise anything, and each is the scenario's mistake.
        raise Miss(f"a template failed: {str(error) or type(error).__name__}") from error
