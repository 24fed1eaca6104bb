"""The schema of `harness`: the fake CLI's own process."""

from pydantic import Field

from simulators.conversation import JsonObject
from simulators.scenario.values import Positive, Section, Text


class HarnessSettings(Section):
    version: Text = Field("", description="The version that the CLI reports.")
    strict: bool = Field(True, description="Refuse command lines that the real CLI refuses.")
    max_steps: Positive = Field(1000, description="End a turn with an error after this many replies.")

    def compiled(self) -> JsonObject:
        return self.model_dump(exclude_unset=True)
