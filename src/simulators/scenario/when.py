"""The schema of `when`."""

import re
from typing import Annotated

from pydantic import BeforeValidator, Field

from simulators import wires
from simulators.clients import PROFILES
from simulators.conversation import Json
from simulators.engine.conditions import glob_matches
from simulators.engine.facts import VARIABLES
from simulators.scenario.errors import Mistake
from simulators.scenario.values import Data, Positive, Scalar, Section, Text, Texts, listed, short_for, unknown_value

_CLIS = tuple(PROFILES)
_SIDES = ("compaction", "title", "router", "probe", "review", "hook", "suggestion")


class Match(Section):
    regex: Text | None = Field(None, description="Searched for; named groups become template variables.")
    equals: Text | None = Field(None, description="The whole text.")
    contains: Text | None = Field(None, description="Part of the text, as a bare string is.")

    def check(self) -> None:
        if not self.model_fields_set:
            raise Mistake("a pattern needs `regex` or `equals`")
        for name in self.groups():
            if name in VARIABLES or name == "fake":
                raise Mistake(f"the group '{name}' would hide the template variable of that name", "regex")

    def groups(self) -> list[str]:
        try:
            return list(re.compile(self.regex or "").groupindex)
        except (re.error, OverflowError) as error:
            raise Mistake(f"bad regex: {error}", "regex") from None


def _glob_over(names: tuple[str, ...]) -> BeforeValidator:
    def check(glob: Json) -> Json:
        if not any(glob_matches(name, str(glob)) for name in names):
            raise unknown_value(glob, names)
        return glob

    return BeforeValidator(check)


_Part = Annotated[Match, BeforeValidator(short_for("contains"), json_schema_input_type=Scalar | Match)]
Pattern = Annotated[list[_Part], BeforeValidator(listed, json_schema_input_type=_Part | list[_Part])]


class When(Section):
    """Conditions that must all hold."""

    user: Pattern | None = Field(None, description="The message that began this turn.")
    system: Pattern | None = Field(None, description="The system and developer text.")
    result: Pattern | None = Field(None, description="This turn's latest tool result.")
    text: Pattern | None = Field(None, description="Everything in the conversation.")
    offers: Texts | None = Field(None, description="Globs of tools that the request must offer.")
    tool_error: bool | None = Field(None, description="This turn's latest result failed.")
    image: bool | None = Field(None, description="This turn holds an image.")
    structured: bool | None = Field(None, description="The request asks for JSON, or forces a tool.")
    subagent: bool | None = Field(None, description="A CLI's subagent is asking.")
    model: Text | None = Field(None, description="A glob of the model's name.")
    wire: Annotated[str, _glob_over(wires.NAMES)] | None = Field(None, description="A glob of the wire's name.")
    cli: Annotated[str, _glob_over(_CLIS)] | None = Field(None, description="A glob of the CLI's name.")
    side: Annotated[str, _glob_over(_SIDES)] | None = Field(None, description="Takes over a CLI's side request.")
    turn: Positive | None = Field(None, description="This turn's number in the conversation, from 1.")
    step: Positive | None = Field(None, description="This step's number in the turn, from 1.")
    body: dict[str, Data] | None = Field(None, description="Dotted paths into the request, and their values.")
    header: dict[str, Text] | None = Field(None, description="Headers, and their values.")
    not_: "When | None" = Field(None, alias="not", description="Conditions that must not all hold.")
    any: "list[When] | None" = Field(None, min_length=1, description="Alternatives, of which one must hold.")

    def patterns(self) -> dict[str, list[Match]]:
        return {key: getattr(self, key) for key in self.written("user", "system", "result", "text")}

    def groups(self) -> set[str]:
        """The template variables that these conditions can define."""
        own = {name for pattern in self.patterns().values() for part in pattern for name in part.groups()}
        return own.union(*(branch.groups() for branch in self.any or ()))

    def names_side(self) -> bool:
        return self.side is not None or any(branch.names_side() for branch in self.any or ())

    def compiled(self) -> dict[str, Json]:
        conditions = {key: getattr(self, "not_" if key == "not" else key) for key in self._written}
        for key, pattern in self.patterns().items():
            conditions[key] = [
                [kind, getattr(part, kind)] for part in pattern for kind in part.written(*Match.model_fields)
            ]
        if self.header:
            conditions["header"] = {name.lower(): value for name, value in self.header.items()}
        if self.not_:
            conditions["not"] = self.not_.compiled()
        if self.any:
            conditions["any"] = [branch.compiled() for branch in self.any]
        return conditions
