"""The schema of `mcp_tools`: what `sim mcp` serves."""

from typing import Annotated

from pydantic import BeforeValidator, Field

from simulators.conversation import Json
from simulators.engine.script import ServedTool
from simulators.scenario.document import Bare
from simulators.scenario.errors import Mistake, Path
from simulators.scenario.templates import TemplateCompiler
from simulators.scenario.values import Data, Delay, Integer, Section, Templated, Text, short_for


class Error(Section):
    message: Templated
    code: Integer | None = Field(None, description="Makes it a JSON-RPC error, and not a result with `isError`.")


_Error = Annotated[Error, BeforeValidator(short_for("message"), json_schema_input_type=Templated | Error)]


def _as_written(value: Json) -> Json:
    """`returns: 1.10` is that text, as `say: 1.10` is."""
    return "".join(value) if isinstance(value, Bare) else value


class McpTool(Section):
    description: Text = ""
    schema_: dict[str, Data] = Field({}, alias="schema", description="The JSON Schema of the arguments.")
    returns: Annotated[Data, BeforeValidator(_as_written)] = Field("", description="Text, or data to give as JSON.")
    error: _Error | None = Field(None, description="What the call fails with.")
    delay: Delay = Field(0, description="The wait before the answer.")

    def check(self) -> None:
        if self.error and self.written("returns"):
            raise Mistake("a tool gives `returns` or `error`, and not both", "error")
        if self.schema_:
            self._check_schema()

    def _check_schema(self) -> None:
        from jsonschema import SchemaError, validators

        if self.schema_.get("type", "object") != "object":
            raise Mistake("a tool's arguments are an object", "schema", "type")
        try:
            validators.validator_for(self.schema_).check_schema(self.schema_)
        except SchemaError as error:
            raise Mistake(f"bad JSON Schema: {error.message}", "schema", *error.path) from None

    def compiled(self, path: Path) -> ServedTool:
        templates = TemplateCompiler(self.schema_.get("properties", ()), variables=["args"])
        return {
            "description": self.description,
            "schema": {"type": "object", **self.schema_},
            "answer": templates.text(self.error.message, (*path, "error"))
            if self.error
            else templates.value(self.returns, (*path, "returns")),
            "fails": self.error is not None,
            "code": self.error.code if self.error else None,
            "delay": self.delay,
        }
