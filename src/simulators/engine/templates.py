"""Renders compiled templates. Plain text and plain variables, which is most of them, need no Jinja."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING

from simulators.conversation import Json, as_text
from simulators.engine.answer import Miss
from simulators.engine.budget import LARGEST_OUTPUT
from simulators.engine.facts import VARIABLES

if TYPE_CHECKING:
    from faker import Faker

    from simulators.engine.script import Template


class Renderer:
    """Renders the templates of one reply. What it puts in is data, and is never rendered again."""

    def __init__(
        self,
        facts: Mapping[str, Json],
        groups: Mapping[str, Json],
        seed: str,
        other_facts: Callable[[], Mapping[str, Json] | None] = lambda: None,
    ) -> None:
        """An expression that fails is tried again with the `other_facts`, if there are any."""
        self._facts = facts
        self._other_facts = other_facts
        self._groups = groups
        self._seed = seed
        self._faker: Faker | None = None
        self._room = LARGEST_OUTPUT

    @property
    def faker(self) -> Faker:
        if self._faker is None:
            from simulators.engine.fakery import seeded_faker

            self._faker = seeded_faker(self._seed)
        return self._faker

    def lookup(self, name: str) -> Json:
        """A variable's value; None when this request does not have it."""
        if name == "fake":
            from simulators.engine.fakery import Makers

            return Makers(self.faker)
        return self._facts[name] if name in VARIABLES else self._groups.get(name)

    def text(self, template: Template) -> str:
        return as_text(self.render(template))

    def render(self, template: Template) -> Json:
        match template:
            case ["constant", value]:
                return value
            case ["variable", name]:
                if (value := self.lookup(name)) is None:
                    raise Miss(f"a template failed: '{name}' is undefined")
                return self._counted(value)
            case ["join", parts]:
                return "".join([self.text(part) for part in parts])
            case ["texts", parts]:
                return [self.text(part) for part in parts]
            case ["word", part]:
                import shlex

                return shlex.quote(self.text(part))
            case ["object", members]:
                return {key: self.render(member) for key, member in members.items()}
            case ["array", items]:
                return [self.render(item) for item in items]
        from simulators.engine.sandbox import evaluate

        mode, source, names = template
        variables = {name: value for name in names if (value := self.lookup(name)) is not None}
        try:
            value = evaluate(mode, source, variables, self._seed)
        except Miss:
            if (facts := self._other_facts()) is None:
                raise
            value = Renderer(facts, self._groups, self._seed).render(template)
        return self._counted(value)

    def _counted(self, value: Json) -> Json:
        self._room -= len(value) if isinstance(value, str) else len(str(value))
        if self._room < 0:
            raise Miss(f"its templates make more than the limit of {LARGEST_OUTPUT} characters")
        return value
