"""The schema of a whole scenario."""

from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from simulators.conversation import Json, JsonObject
from simulators.scenario.errors import Mistake
from simulators.scenario.harness import HarnessSettings
from simulators.scenario.mcp_tools import McpTool
from simulators.scenario.provider import ProviderSettings
from simulators.scenario.reply import FailOrShorthand, Reply
from simulators.scenario.routes import Route
from simulators.scenario.values import Integer, Positive, Section, Text, Texts, listed
from simulators.scenario.when import When

VERSION = 1


class Replies(Reply):
    """One reply, or `steps`, or a `sequence`."""

    steps: list[Reply] = Field([], min_length=1, description="The replies of one turn.")
    sequence: list[Reply] = Field([], min_length=1, description="One reply for each request.")

    def check(self) -> None:
        lists = self.written("steps", "sequence")
        if not lists:
            return super().check()
        if others := [*lists[1:], *self.answers(), *self.written("returns", "usage", "hold")]:
            raise Mistake(f"it cannot stand beside `{lists[0]}`. Put it in one of the replies there.", others[0])
        for number, step in enumerate(self.steps[:-1], 1):
            if step.ends_turn():
                raise Mistake(
                    f"this step can never be reached, because step {number} calls no tool and so ends the turn. "
                    "For one reply to each request, use `sequence`.",
                    *("steps", number),
                )
        return None


class Rule(Replies):
    name: Text = Field("", description="Shown in logs and misses.")
    when: When | None = None
    times: Positive | None = Field(None, description="Answer at most this many times.")
    every: Positive = Field(1, description="Answer only each Nth match.")


class Strike(Section):
    """A failure of one request, whatever rule answers it."""

    when: When | None = None
    request: Positive = Field(1, description="Which of the requests that match, from 1.")
    fail: FailOrShorthand = Field(description="It comes before commit, unless it has `after`.")

    def check(self) -> None:
        if self.fail.times:
            raise Mistake("a strike comes once. Add another for the next request.", "fail", "times")
        if self.when and self.when.names_side():
            raise Mistake("a side request cannot be struck. Give it a rule with `fail`.", "when")


def _results_by_tool(value: Json) -> Json:
    return value if isinstance(value, dict) else dict.fromkeys(map(str, listed(value)), "")


class Example(Section):
    """A prompt and what must come of it, which `sim check` tries."""

    prompt: Text
    contains: Texts = Field([], description="What the final answer must contain.")
    calls: Texts = Field([], description="The tools that must be called first, in order.")
    fails: Text = Field("", description="The status or kind of fault that must come, and is not retried.")
    model: Text = "example-model"
    tools: Annotated[
        dict[str, Text], BeforeValidator(_results_by_tool, json_schema_input_type=Texts | dict[str, Text])
    ] = Field({}, description="The tools to offer, and what each gives. By default, those that the scenario calls.")


class Scenario(Replies):
    """A scenario for agent-simulators."""

    schema_: Text = Field("", alias="$schema", description="For editors.")
    version: Integer = Field(VERSION, description="The format's version.")
    description: Text = Field("", description="One line for `sim list`.")
    seed: Integer = 0
    clock: Literal["scripted", "real"] = "scripted"
    include: Texts = Field([], description="Other scenarios, by name or relative path.")
    rules: list[Rule] = Field([], description="Tried in order; the first that applies answers.")
    strikes: list[Strike] = Field([], description="Failures of single requests, whatever rule answers them.")
    routes: list[Route] = Field([], description="Answers for any path, before the built-in ones.")
    examples: list[Example] = Field([], description="Tried by `sim check`.")
    provider: ProviderSettings = Field(default_factory=lambda: ProviderSettings.model_validate({}))
    harness: HarnessSettings = Field(default_factory=lambda: HarnessSettings.model_validate({}))
    mcp_tools: dict[str, McpTool] = Field({}, description="The tools that `sim mcp` serves, by name.")

    def has_last_rule(self) -> bool:
        return bool(self.answers() or self.written("steps", "sequence", "returns", "usage", "hold"))

    def check(self) -> None:
        if self.has_last_rule() or not self.written("rules", "routes", "include", "provider", "harness", "mcp_tools"):
            super().check()


def json_schema() -> JsonObject:
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **Scenario.model_json_schema()}
