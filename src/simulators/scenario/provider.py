"""The schema of `provider`: what the server does beside answering."""

import re
from collections.abc import Mapping
from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from simulators.conversation import Json, JsonObject
from simulators.scenario.errors import Mistake
from simulators.scenario.reply import Fail, FailOrShorthand
from simulators.scenario.values import (
    Count,
    Positive,
    Seconds,
    Section,
    Text,
    Texts,
    data,
    listed,
    short_for,
    unknown_value,
)
from simulators.wires import refusals


class Model(Section):
    name: Text = Field(description="Also a glob, for the limits.")
    context_window: Positive | None = Field(None, description="A longer prompt is refused.")
    max_output_tokens: Positive | None = Field(
        None, description="A higher `max_tokens` is refused, on Anthropic's wire."
    )


def _models(value: Json) -> Json:
    """Names, mappings with a name, or one mapping from names to limits."""
    if isinstance(value, Mapping) and not value.keys() & {"name", "id"}:
        return [{"name": name, **limits} if isinstance(limits, Mapping) else name for name, limits in value.items()]
    return listed(value)


def _model(value: Json) -> Json:
    if isinstance(value, Mapping):
        return {"name" if key == "id" else key: member for key, member in value.items()}
    return {"name": value}


class Validate(Section):
    skip: Texts = Field([], description="Checks to leave out.")
    also: Texts = Field([], description="Checks to add, of those that are off by default.")

    def check(self) -> None:
        for key in self.written("skip", "also"):
            for index, name in enumerate(getattr(self, key)):
                if name not in refusals.NAMES:
                    raise Mistake(str(unknown_value(name, refusals.NAMES)), key, index)


def _validate(value: Json) -> Json:
    return {True: {}, False: {"skip": refusals.NAMES}}[data(value)] if isinstance(data(value), bool) else value


class RateLimit(Section):
    requests: Positive | None = None
    tokens: Positive | None = Field(None, description="Input tokens.")
    per: Seconds = Field(60, description="The window, in real time from its first request.")

    def check(self) -> None:
        if not self.written("requests", "tokens"):
            raise Mistake("a rate limit needs `requests` or `tokens`")


class Upstream(Section):
    url: Text = Field(description="The root below which the caller's path is put.")
    api_key: Text = ""
    api_key_env: Text = Field("", description="A variable that holds the key, to keep it out of the file.")

    def check(self) -> None:
        if not re.fullmatch(r"https?://[^\s/?#@]+(/[^\s?#]*)?", self.url):
            raise Mistake("expected an http:// or https:// URL without a query or a password", "url")


class Service(Section):
    fail: FailOrShorthand | None = Field(None, description="An HTTP error in place of the answer.")

    def check(self) -> None:
        if isinstance(self.fail, Fail) and (self.fail.kind != "error" or self.fail.after is not None):
            raise Mistake("only an HTTP error can be scripted here", "fail")


class Embeddings(Service):
    dimensions: Positive | None = Field(None, description="When the request names none.")


class Rerank(Service):
    order: list[Count] = Field([], description="Indexes of documents, best first; the others follow by overlap.")


_Model = Annotated[Model, BeforeValidator(_model, json_schema_input_type=str | Model)]


class ProviderSettings(Section):
    api_key: Text = Field("", description="The only key that is accepted. By default any is, or none.")
    models: Annotated[list[_Model], BeforeValidator(_models, json_schema_input_type=list[_Model] | JsonObject)] = Field(
        [], description="The models that are listed, and their limits."
    )
    unknown_models: Literal["answer", "refuse"] = Field("answer", description="For a model that is not listed.")
    validate_: Annotated[Validate, BeforeValidator(_validate, json_schema_input_type=bool | Validate)] | None = Field(
        None, alias="validate", description="Refuse what the real provider refuses."
    )
    rate_limit: (
        Annotated[RateLimit, BeforeValidator(short_for("requests"), json_schema_input_type=int | RateLimit)] | None
    ) = None
    upstream: Annotated[Upstream, BeforeValidator(short_for("url"), json_schema_input_type=str | Upstream)] | None = (
        Field(None, description="Where /passthrough and every miss go.")
    )
    embeddings: Embeddings | None = None
    rerank: Rerank | None = None
    count_tokens: bool = Field(True, description="false: counting tokens gives 501.")

    def check(self) -> None:
        if self.unknown_models == "refuse" and not self.models:
            raise Mistake("this would refuse every model: list some in `models`", "unknown_models")

    def compiled(self) -> JsonObject:
        settings = self.model_dump(by_alias=True)
        return {key: settings[key] for key in self._written}
