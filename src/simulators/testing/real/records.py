"""A real CLI's run in the shape of a fake's. A test that reads what cannot be told from outside is skipped."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import fields
from functools import cached_property
from typing import Any, NamedTuple, NoReturn

import pytest

from simulators.conversation import Json, JsonObject
from simulators.testing.records import Approval, HookCall, Run, ToolCall


class Observations(NamedTuple):
    argv: Sequence[str]
    hooks: Sequence[HookCall]
    tools: Callable[[], Iterable[JsonObject]]
    """The fields that are known of each call."""
    why_no_tools: str
    why_no_hooks: str


def skip(reason: str) -> NoReturn:
    __tracebackhide__ = True
    pytest.skip(f"--sim-real: {reason}")


class _PartlyKnown:
    """Comes before a record among the bases, and leaves some of its fields unset."""

    _NOUN: str

    def __init__(self, known: Mapping[str, Json]) -> None:
        vars(self).update(known)

    def __getattr__(self: Any, name: str) -> NoReturn:
        __tracebackhide__ = True
        if name in (field.name for field in fields(self)):
            skip(f"only a fake can tell the `{name}` of this {self._NOUN}")
        raise AttributeError(f"a {self._NOUN} has no attribute '{name}'")


class RealToolCall(_PartlyKnown, ToolCall):
    _NOUN = "tool call"

    def __repr__(self) -> str:
        return f"ToolCall({', '.join(f'{name}={value!r}' for name, value in vars(self).items())})"


class RealRun(_PartlyKnown, Run):
    _NOUN = "run"
    _seen: Observations

    @property
    def argv(self) -> list[str]:
        return list(self._seen.argv)

    @cached_property
    def tools(self) -> list[ToolCall]:
        __tracebackhide__ = True
        if self._seen.why_no_tools:
            skip(f"`run.tools` cannot be told: {self._seen.why_no_tools}")
        return [RealToolCall(known) for known in self._seen.tools()]

    @property
    def hooks(self) -> list[HookCall]:
        __tracebackhide__ = True
        if self._seen.why_no_hooks:
            skip(f"`run.hooks` cannot be told: {self._seen.why_no_hooks}")
        return list(self._seen.hooks)

    @property
    def approvals(self) -> list[Approval]:
        __tracebackhide__ = True
        skip("only a fake reports `run.approvals`")

    @property
    def stdin(self) -> str:
        __tracebackhide__ = True
        skip("only a fake reports `run.stdin`")

    @property
    def unsupported(self) -> list[str]:
        return []
