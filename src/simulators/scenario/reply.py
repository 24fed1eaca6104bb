"""The schema of a reply."""

import re
from collections.abc import Mapping
from typing import Annotated, Literal

from pydantic import BeforeValidator, Field, PlainValidator
from pydantic.json_schema import SkipJsonSchema

from simulators.conversation import Json
from simulators.engine.script import Failing
from simulators.playback.quirks import QUIRKS
from simulators.scenario.asides import Citations, Code, Native, Search
from simulators.scenario.errors import Mistake, Path
from simulators.scenario.templates import TemplateCompiler
from simulators.scenario.values import (
    Count,
    Data,
    Delay,
    Integer,
    Positive,
    Scalar,
    Seconds,
    Section,
    Templated,
    Text,
    data,
    kind_of,
    listed,
    short_for,
    unknown_value,
    unpacked,
)

PORTABLE = ("shell", "read", "write", "edit", "mcp")
CALLS = ("call", *PORTABLE)
CONTENT = ("think", "search", "code", "native", "say", "json", *CALLS)


class Returns(Section):
    output: Templated = Field("", description="What the tool gave.")
    error: Data = Field(False, description="true, or the error's text.")
    exit: Integer | None = Field(None, description="A command's exit status.")

    def check(self) -> None:
        if not isinstance(self.error, bool | str):
            raise Mistake("expected true, false or the error's text", "error")


_Returns = Annotated[Returns, BeforeValidator(short_for("output"), json_schema_input_type=Templated | Returns)]


class CallOptions(Section):
    returns: _Returns | None = Field(None, description="What a fake CLI reports that the tool gave.")
    execute: bool | None = Field(None, description="Really run commands and change files.")
    offered: bool | None = Field(None, description="false: call the tool even if the request does not offer it.")
    escalate: bool | None = Field(None, description="Make codex ask for approval.")


class Write(CallOptions):
    path: Templated
    content: Templated


class Edit(CallOptions):
    path: Templated
    old: Templated
    new: Templated


class Mcp(CallOptions):
    server: Templated
    tool: Templated
    args: Annotated[dict[str, Data], BeforeValidator(unpacked)] = Field({}, description="The arguments.")


class PortableCalls(CallOptions):
    shell: Templated | None = Field(None, description="A command for the CLI's shell tool.")
    read: Templated | None = Field(None, description="A file for the CLI to read.")
    write: Write | None = Field(None, description="A file for the CLI to write.")
    edit: Edit | None = Field(None, description="Text for the CLI to replace in a file.")
    mcp: Mcp | None = Field(None, description="A tool of an MCP server.")


class Call(PortableCalls):
    name: Templated | None = Field(None, description="The tool.")
    namespace: Text = Field("", description="The tool's namespace, on the Responses wire.")
    args: Data = Field({}, description="The arguments, or `auto` to make them from the tool's schema.")
    raw_args: Templated | None = Field(None, description="Any text, sent as the arguments.")

    def check(self) -> None:
        kinds = self.written("name", *PORTABLE)
        if len(kinds) != 1:
            raise Mistake(f"a call needs exactly one of: name, {', '.join(PORTABLE)}", *kinds[1:2])
        given = self.written("args", "raw_args")
        if len(given) > (kinds == ["name"]):
            raise Mistake("a call takes `args` or `raw_args`, and only beside `name`", given[-1])
        whole_expression = isinstance(self.args, str) and re.fullmatch(r"(?s)\{\{.*\}\}\s*", self.args)
        if not (isinstance(self.args, dict) or self.args == "auto" or whole_expression):
            raise Mistake("expected a mapping or `auto`. `raw_args` sends any text.", "args")


def _chunks(value: Json) -> Json:
    return {"chunks": listed(value), "by_word": not isinstance(value, list | tuple)}


class Speech(Section):
    chunks: list[Templated]
    by_word: bool


_Speech = Annotated[Speech, BeforeValidator(_chunks, json_schema_input_type=Templated | list[Templated])]


class Omitted(Section):
    omitted: Annotated[Literal[True], BeforeValidator(data)] = Field(description="Signed reasoning without its text.")


def _reasoning(value: Json) -> Speech | Omitted:
    is_omitted = isinstance(value, Mapping) and "omitted" in value
    return Omitted.model_validate(value) if is_omitted else Speech.model_validate(_chunks(value))


_Reasoning = Annotated[
    Speech | Omitted, PlainValidator(_reasoning, json_schema_input_type=Templated | list[Templated] | Omitted)
]
_Call = Annotated[Call, BeforeValidator(short_for("name"), json_schema_input_type=str | Call)]


class Content(PortableCalls):
    say: _Speech | None = Field(None, description="Text: a string is streamed by word, a list gives the chunks.")
    cite: Citations = Field([], description="The sources of the `say` beside it.")
    think: _Reasoning | None = Field(None, description="Reasoning.")
    search: Search | None = Field(None, description="A search of the web that the provider runs.")
    code: Code | None = Field(None, description="A program that the provider runs.")
    native: Native | None = Field(None, description="By format: a block or item that is sent as it stands.")
    json_: Data = Field(None, alias="json", description="Structured output, or `auto` to fit the request's schema.")
    call: Annotated[list[_Call], BeforeValidator(listed, json_schema_input_type=_Call | list[_Call])] = Field(
        [], description="A tool call, or a list of parallel ones."
    )

    def check(self) -> None:
        if self.cite and not self.say:
            raise Mistake("`cite` needs a `say` beside it", "cite")


class Block(Content):
    def check(self) -> None:
        super().check()
        if len(kinds := self.written(*CONTENT)) != 1:
            raise Mistake(f"a block needs exactly one of: {', '.join(CONTENT)}", *kinds[1:2])


class Usage(Section):
    input: Count = Field(0, description="Without the cached tokens.")
    output: Count = Field(0, description="With the reasoning tokens.")
    cache_read: Count = 0
    cache_write: Count = 0
    reasoning: Count = 0

    def check(self) -> None:
        if self.written("output") and self.reasoning > self.output:
            raise Mistake("`output` includes the reasoning tokens, so it cannot be the smaller", "reasoning")


class Pace(Section):
    first: Delay = Field(0, description="The wait before the first chunk.")
    chunk: Delay = Field(0, description="The wait before each later chunk.")
    jitter: float = Field(0, ge=0, le=1, description="How far a wait may stray, as a share of it.")


class Hold(Section):
    gate: Text
    after: Count = Field(1, description="How many chunks come before the gate.")

    def check(self) -> None:
        if not re.fullmatch(r"\w[\w .:-]*", self.gate):
            raise Mistake("a gate's name goes into a URL: use letters, digits, spaces and . : _ -", "gate")


_KINDS_WITH = {
    **dict.fromkeys(("status", "type", "code", "retry_after", "body"), ("error",)),
    **dict.fromkeys(("message", "headers"), ("error", "usage-limit")),
    "for": ("stall",),
    "resets_in": ("usage-limit",),
}


class Fail(Section):
    kind: Literal["error", "truncate", "disconnect", "reset", "stall", "garbage", "usage-limit"] = "error"
    status: Annotated[int, Field(ge=400, le=599), BeforeValidator(data)] = 500
    after: Count | None = Field(None, description="How many content chunks reach the client first.")
    times: Positive | None = Field(None, description="Fail this many attempts, and then deliver the reply.")
    message: Templated = ""
    type: Templated = ""
    code: Templated = ""
    retry_after: Seconds | None = None
    body: Data = Field(None, description="Sent in place of the wire's envelope.")
    headers: dict[str, Templated] = Field({}, description="Added to the response.")
    for_: Seconds | None = Field(None, alias="for", description="How long a stall lasts.")
    resets_in: Seconds = Field(3600, description="How long a usage limit lasts.")

    def check(self) -> None:
        for key in self.written(*_KINDS_WITH):
            if self.kind not in (kinds := _KINDS_WITH[key]):
                raise Mistake(f"`{key}` goes only with `kind: {kinds[0]}`", key)
        if self.kind == "usage-limit" and self.after is not None:
            raise Mistake("a usage limit comes before any content", "after")
        check_headers(self.headers)

    def compiled(self, templates: TemplateCompiler, path: Path) -> Failing:
        details = {key: templates.text(getattr(self, key), (*path, key)) for key in ("message", "type", "code")}
        details["body"] = (templates.text if isinstance(self.body, str) else templates.value)(
            self.body, (*path, "body")
        )
        headers = {name: templates.text(value, (*path, "headers", name)) for name, value in self.headers.items()}
        is_limit = self.kind == "usage-limit"
        return {
            "kind": "error" if is_limit else self.kind,
            "status": 429 if is_limit else self.status,
            "after": self.after,
            "times": self.times,
            "seconds": self.for_,
            "retry_after": self.resets_in if is_limit else self.retry_after,
            "is_usage_limit": is_limit,
            "details": ["object", {**details, "headers": ["object", headers]}],
        }


def check_headers(headers: Mapping[str, str]) -> None:
    for name in headers:
        if not re.fullmatch(r"[A-Za-z0-9_.-]+", name) or name.lower() in ("content-length", "transfer-encoding"):
            raise Mistake("this header cannot be set", "headers", name)


def _fail(value: Json) -> Json:
    if isinstance(value, Mapping | list):
        return value
    return {"status": int(value)} if re.fullmatch("[0-9]{1,9}", str(value)) else {"kind": value}


FailOrShorthand = Annotated[Fail, BeforeValidator(_fail, json_schema_input_type=int | str | Fail)]


def _quirks(value: Json) -> Json:
    """Names, of which `pings` may be a mapping to its interval."""
    named: dict[str, Json] = {}
    for item in listed(value):
        named |= item if isinstance(item, Mapping) else {str(item): 0}
    for name, seconds in named.items():
        if name not in QUIRKS:
            raise unknown_value(name, QUIRKS)
        if seconds and name != "pings":
            raise Mistake("only `pings` takes a value", name)
    return named


_QuirkName = Annotated[str, Field(json_schema_extra={"enum": list(QUIRKS)})]
_Quirk = _QuirkName | dict[Literal["pings"], Delay]


def _function(value: Json) -> Json:
    if not callable(value):
        raise Mistake(f"expected a Python function, but found {kind_of(value)}. For text, use `say`.")
    return value


class Reply(Content):
    blocks: list[Block] = Field([], description="Content in an order of your own.")
    stop: Literal["end", "tools", "length", "refusal", "filter", "pause"] | None = None
    usage: Usage | None = Field(None, description="Token counts; those left out are estimated.")
    pace: Pace | None = None
    quirks: Annotated[dict[str, Delay], BeforeValidator(_quirks, json_schema_input_type=_Quirk | list[_Quirk])] = Field(
        {}, description="Awkward or broken framings."
    )
    hold: Annotated[Hold, BeforeValidator(short_for("gate"), json_schema_input_type=Scalar | Hold)] | None = Field(
        None, description="A gate at which the reply waits until the test releases it."
    )
    fail: FailOrShorthand | None = Field(None, description="A status, a kind of fault, or the details.")
    unexpected: Templated | None = Field(None, description="Makes the request a miss, with this message.")
    reply: SkipJsonSchema[Annotated[Json, PlainValidator(_function)]] = None

    def answers(self) -> list[str]:
        """The keys that make this a reply."""
        return self.written(*CONTENT, "blocks", "stop", "fail", "unexpected", "reply")

    def has_calls(self) -> bool:
        return any(content.written(*CALLS) for content in (self, *self.blocks))

    def check(self) -> None:
        super().check()
        if not self.answers():
            raise Mistake("there is no reply here: add `say`, `call`, `fail` or the like")
        if self.reply and (given := [key for key in self.answers() + self.written("usage", "hold") if key != "reply"]):
            raise Mistake("it cannot stand beside `reply`. Let the function return it.", given[0])
        if self.blocks and (beside := self.written(*CONTENT)):
            raise Mistake("with `blocks`, all content goes inside it", beside[0])
        if self.unexpected is not None and len(self.answers()) > 1:
            raise Mistake("`unexpected` is a miss, so it cannot stand beside a reply", "unexpected")
        if self.returns and not self.has_calls():
            raise Mistake("`returns` needs a call beside it", "returns")
        if self.fail and self.fail.times and self.answers() == ["fail"]:
            raise Mistake(
                "after these failures there is no reply to deliver. Add one, or move `times` to the rule.",
                "fail",
                "times",
            )

    def ends_turn(self) -> bool:
        """No client comes back for a further step. JSON or a native part may be a call; a cut reply is continued."""
        if self.fail and not self.fail.times:
            return not self.has_calls()
        may_call = any(content.written("json", "native") for content in (self, *self.blocks))
        return not (self.reply or self.has_calls() or may_call or self.stop in ("length", "refusal", "pause"))
