"""The schema of what the provider does itself within a reply, and of parts in a format's own words."""

from collections.abc import Mapping
from typing import Annotated, Any

from pydantic import BeforeValidator, Field, PlainValidator

from simulators.conversation import Json, JsonObject
from simulators.scenario.errors import Mistake, suggestion
from simulators.scenario.values import Section, Templated, data, kind_of, listed, short_for, unpacked

_FORMATS = {
    **{codec: codec for codec in ("anthropic", "chat", "responses", "google", "converse", "interactions", "ollama")},
    "openai-chat": "chat",
    "openai-responses": "responses",
    "google-interactions": "interactions",
    "bedrock-converse": "converse",
}


def _native(value: Json) -> dict[str, list[JsonObject]]:
    if not isinstance(value, Mapping) or not value:
        raise Mistake(f"expected a mapping with a format such as `anthropic` as its key, but found {kind_of(value)}")
    by_codec: dict[str, list[JsonObject]] = {}
    for name, parts in value.items():
        if name not in _FORMATS:
            raise Mistake(f"unknown format '{name}'. {suggestion(str(name), _FORMATS)}", name)
        for part in map(unpacked, listed(parts)):
            if not isinstance(written := data(part), dict) or not written:
                raise Mistake(f"expected a mapping or a list of them, but found {kind_of(part)}", name)
            by_codec.setdefault(_FORMATS[name], []).append(written)
    return by_codec


Native = Annotated[
    dict[str, list[JsonObject]],
    PlainValidator(_native, json_schema_input_type=dict[str, dict[str, Any] | list[dict[str, Any]]]),
]


class Source(Section):
    url: Templated = ""
    title: Templated = ""
    text: Templated = Field("", description="What the page says.")

    def check(self) -> None:
        if not self.url:
            raise Mistake("a source needs a `url`")


class Citation(Source):
    native: Native | None = Field(None, description="By format: a citation that is sent as it stands.")

    def check(self) -> None:
        if not self.native:
            super().check()
        elif beside := self.written("url", "title", "text"):
            raise Mistake("it cannot stand beside `native`", beside[0])


_Source = Annotated[Source, BeforeValidator(short_for("url"), json_schema_input_type=str | Source)]
_Citation = Annotated[Citation, BeforeValidator(short_for("url"), json_schema_input_type=str | Citation)]
Citations = Annotated[list[_Citation], BeforeValidator(listed, json_schema_input_type=_Citation | list[_Citation])]


class WebSearch(Section):
    query: Templated
    results: Annotated[list[_Source], BeforeValidator(listed, json_schema_input_type=_Source | list[_Source])] = Field(
        [], description="The pages that it finds."
    )


class Program(Section):
    source: Templated
    output: Templated = Field("", description="What it prints. Nothing is really run.")


Search = Annotated[WebSearch, BeforeValidator(short_for("query"), json_schema_input_type=str | WebSearch)]
Code = Annotated[Program, BeforeValidator(short_for("source"), json_schema_input_type=str | Program)]
