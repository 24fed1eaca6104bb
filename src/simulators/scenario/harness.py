"""The schema of `harness`: the fake CLI's own process."""

from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from simulators.conversation import Json, JsonObject, compact_json
from simulators.scenario.errors import Mistake
from simulators.scenario.values import Data, Delay, Positive, Section, Size, Text, Texts, data, short_for

_Status = Annotated[int, Field(ge=0, le=255), BeforeValidator(data)]
_Switch = Annotated[Literal[True], BeforeValidator(data)]
_MOST_REPEATS = 1_000_000


class Fault(Section):
    """One fault, and when it strikes."""

    after: Text = Field("start", description="start, reply, tool, exit, or the type of an event on stdout.")
    repeat: Positive = Field(1, description="How many times to print `stdout` or `stderr`.")
    stdout: Text | None = Field(None, description="A line of noise.")
    stderr: Text | None = Field(None, description="A line of noise.")
    oversized_line: Size | None = Field(None, description="A line of JSON of this size on stdout.")
    drop: Texts | None = Field(None, description="The types of event to leave out.")
    rewrite: dict[str, dict[str, Data]] | None = Field(None, description="By type of event, the fields to overwrite.")
    stdout_blocks: Size | None = Field(None, description="Hold stdout back until a block of this size is full.")
    stdout_cut: Size | None = Field(None, description="Lose all of stdout past this size.")
    delay: Delay | None = Field(None, description="Do nothing for a while.")
    hang: _Switch | None = Field(None, description="Do nothing until a signal comes.")
    wait_for_stdin: _Switch | None = Field(None, description="Go on only when stdin has been closed.")
    ignore_sigterm: _Switch | None = None
    orphan: Delay | None = Field(None, description="Start a child that keeps stdout open for this long.")
    crash: Literal["SIGKILL", "SIGSEGV", "SIGABRT", "SIGBUS", "SIGTERM"] | None = Field(
        None, description="Die by this signal."
    )
    exit: _Status | None = Field(None, description="Exit at once with this status.")

    def kinds(self) -> list[str]:
        return [key for key in self._written if key not in ("after", "repeat")]

    def check(self) -> None:
        if len(kinds := self.kinds()) != 1:
            known = ", ".join(list(type(self).model_fields)[2:])
            raise Mistake(f"a fault needs exactly one of: {known}", *kinds[1:2])
        if self.written("repeat") and (kinds[0] not in ("stdout", "stderr") or self.repeat > _MOST_REPEATS):
            raise Mistake(f"`repeat` goes only with `stdout` or `stderr`, and up to {_MOST_REPEATS}", "repeat")

    def compiled(self) -> JsonObject:
        [kind] = self.kinds()
        value = getattr(self, kind)
        return {
            "kind": kind,
            "after": self.after,
            "value": f"{value}\n" * self.repeat if kind in ("stdout", "stderr") else value,
        }


def _line(value: Json) -> Json:
    return compact_json(data(value)) if isinstance(value, dict | list) else value


_Line = Annotated[Text, BeforeValidator(_line, json_schema_input_type=Json)]


class RawLine(Section):
    delay: Delay = Field(0, description="The wait before it.")
    stdout: _Line = Field("", description="Text, or data to print as JSON.")
    stderr: _Line = ""
    newline: bool = True
    exit: _Status = Field(0, description="Exit after it, with this status.")


class HarnessSettings(Section):
    version: Text = Field("", description="The version that the CLI reports.")
    strict: bool = Field(True, description="Refuse command lines that the real CLI refuses.")
    max_steps: Positive = Field(1000, description="End a turn with an error after this many replies.")
    screen: Literal["plain", "real"] = Field("plain", description="On a terminal: appended lines, or the CLI's layout.")
    trust: Literal["always", "ask"] = Field("always", description="With `ask`, a new folder is not trusted.")
    faults: list[Fault] = Field([], description="What goes wrong with the process.")
    raw: list[Annotated[RawLine, BeforeValidator(short_for("stdout"), json_schema_input_type=str | RawLine)]] = Field(
        [], description="Lines to replay in place of all that the CLI would do."
    )

    def compiled(self) -> JsonObject:
        faults = {"faults": [fault.compiled() for fault in self.faults]} if self.faults else {}
        return self.model_dump(exclude_unset=True, exclude={"faults"}) | faults
