"""YAML text to nodes, within limits. An alias counts as all that it stands for, before anything is expanded."""

import contextlib

import yaml
from yaml.composer import Composer
from yaml.parser import Parser
from yaml.reader import Reader
from yaml.resolver import BaseResolver
from yaml.scanner import Scanner

from simulators.conversation import Json

UNTAGGED = "untagged"
DEEPEST = 100
TOO_DEEP = f"it is nested more than {DEEPEST} levels deep, or an alias holds itself"
LARGEST = 32 * 2**20
_MOST_VALUES = 500_000


class PastLimit(Exception):
    def __init__(self, mark: yaml.Mark, problem: str) -> None:
        super().__init__(problem)
        self.mark = mark


class _Counting(Composer, BaseResolver):
    def __init__(self, parser: Json) -> None:
        Composer.__init__(self)
        BaseResolver.__init__(self)
        self.check_event, self.peek_event, self.get_event = parser.check_event, parser.peek_event, parser.get_event
        self._depth = self._values = self._characters = 0
        self._weights: dict[str, tuple[int, int]] = {}

    def resolve(self, kind: Json, value: Json, implicit: Json) -> str:
        return UNTAGGED

    def compose_node(self, parent: yaml.Node | None, index: Json) -> yaml.Node:
        event, before = self.peek_event(), (self._values, self._characters)
        is_alias = isinstance(event, yaml.AliasEvent)
        values, characters = (
            self._weights.get(event.anchor, (0, 0)) if is_alias else (1, len(getattr(event, "value", "")))
        )
        self._values += values
        self._characters += characters
        self._check(event.start_mark)
        self._depth += 1
        node = super().compose_node(parent, index)
        self._depth -= 1
        if event.anchor and not is_alias:
            self._weights[event.anchor] = (self._values - before[0], self._characters - before[1])
        return node

    def _check(self, mark: yaml.Mark) -> None:
        if self._depth > DEEPEST:
            raise PastLimit(mark, TOO_DEEP)
        if self._values > _MOST_VALUES:
            raise PastLimit(mark, f"with any aliases expanded it has more than {_MOST_VALUES:,} keys and values")
        if self._characters > LARGEST:
            raise PastLimit(mark, f"with any aliases expanded it is larger than the limit of {LARGEST >> 20} MB")


class _PythonParser(Reader, Scanner, Parser):
    def __init__(self, text: str) -> None:
        Reader.__init__(self, text)
        Scanner.__init__(self)
        Parser.__init__(self)


def compose(text: str) -> yaml.Node | None:
    """Raises `PastLimit` or `yaml.YAMLError`."""
    # libyaml is many times faster. The Python parser words its errors better, and takes JSON's way with emoji.
    if yaml.__with_libyaml__:
        with contextlib.suppress(yaml.YAMLError, UnicodeError):
            return _Counting(yaml.CBaseLoader(text)).get_single_node()
    return _Counting(_PythonParser(text)).get_single_node()
