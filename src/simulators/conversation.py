"""The vocabulary that every other part shares. Plain data: no I/O, no wire, no scenario.

Records are named tuples because a fake CLI has no time to import dataclasses.
"""

import json
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Literal, NamedTuple

from simulators.history import NO_RECALL, Recall

Json = Any
JsonObject = dict[str, Any]
Role = Literal["system", "user", "assistant"]
ToolMode = Literal["auto", "none", "required"]
Stop = Literal["end", "tools", "length", "sequence", "refusal", "filter", "pause"]

CHARACTERS_PER_TOKEN = 4
# A process that a signal ended has this plus the signal's number as its exit status.
KILLED_BY = 128

# The fakes send this header, which promises that they honour DRY_MARK.
FAKE_HEADER = "x-sim-fake"
# With this one they name their process, as their records in the scope's journal do.
PROCESS_HEADER = "x-sim-process"
# Our provider sends this one, so that a fake knows that a scenario is answering, and what may run. See `permits`.
PROVIDER_HEADER = "x-sim"
# In the id of a call that must not really run.
DRY_MARK = "simdry"
_TOKEN_LENGTH = 16


compact_json: Callable[[Json], str] = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode


def as_text(value: Json) -> str:
    return value if isinstance(value, str) else compact_json(value)


def count_tokens(characters: int) -> int:
    """The estimate behind all usage figures and token limits."""
    return -(-characters // CHARACTERS_PER_TOKEN)


class Source(NamedTuple):
    """A page that a search has found, or that a text cites."""

    url: str
    title: str = ""
    text: str = ""


class Native(NamedTuple):
    """A part in one format's own words. No other format has it."""

    codec: str
    data: JsonObject


class Search(NamedTuple):
    """A search of the web that the provider ran."""

    query: str
    results: Sequence[Source] = ()


class Code(NamedTuple):
    """A program that the provider ran."""

    source: str
    output: str = ""


class Text(NamedTuple):
    text: str
    chunks: Sequence[str] = ()
    """How a reply streams the text. Empty means in one piece."""
    citations: Sequence[Source | Native] = ()


class Thought(NamedTuple):
    text: str
    """Empty when the provider keeps it back."""
    chunks: Sequence[str] = ()
    signature: str = ""


class Image(NamedTuple):
    media_type: str
    source: str
    """Base64 data, or a URL."""


class Attachment(NamedTuple):
    """A file that is not a picture: a document, audio or video."""

    media_type: str
    source: str
    """Base64 data, a URL, or the id of an upload. Empty when the request holds the document as text."""
    text: str = ""
    """What a document of plain text says."""
    name: str = ""


class Call(NamedTuple):
    id: str
    name: str
    arguments: str
    """JSON text, which a model may get wrong; any text at all for a free-form tool."""
    namespace: str = ""
    freeform: bool = False
    signature: str = ""

    @property
    def dry(self) -> bool:
        """Its id says that it must not really run."""
        return DRY_MARK in self.id

    @property
    def token(self) -> str:
        """The end of its id, which is ours. Wires and clients put their own text in front."""
        return self.id[-_TOKEN_LENGTH:]

    def for_choice(self, number: int) -> "Call":
        """The same call in another of a reply's choices, where it has an id of its own."""
        return self._replace(id=f"{number}x{self.id}") if number and self.id else self

    @property
    def args(self) -> JsonObject:
        """The arguments as an object; empty when they are not one."""
        try:
            value = json.loads(self.arguments)
        except (ValueError, RecursionError):
            return {}
        return value if isinstance(value, dict) else {}


class Result(NamedTuple):
    call_id: str
    text: str
    is_error: bool = False
    name: str = ""
    images: Sequence[Image] = ()
    attachments: Sequence[Attachment] = ()
    exit: int | None = None
    """A command's status, where the wire has a field for it."""
    unwrapped: str | None = None
    """The tool's own output, when `text` is the object that a framework has put around it."""


Block = Text | Thought | Image | Attachment | Call | Result
ReplyBlock = Text | Thought | Call
Aside = Search | Code | Native
"""What a reply holds besides the model's words and calls. It is no content chunk, and costs no tokens."""


def text_of(blocks: Sequence[Block], separator: str = "") -> str:
    return separator.join([block.text for block in blocks if isinstance(block, Text)])


class Message(NamedTuple):
    role: Role
    """Developer messages are `system`; tool results travel in `user` messages."""
    blocks: Sequence[Block]
    ends_reply: bool = False
    """A further message of the assistant is another reply, as after a pause."""

    @property
    def text(self) -> str:
        return text_of(self.blocks, "\n")


class Tool(NamedTuple):
    name: str
    schema: JsonObject
    description: str = ""
    namespace: str = ""
    freeform: bool = False
    built_in: str = ""
    """Its type, when the provider defines it and its calls have a form of their own."""
    is_async: bool = False


class ToolChoice(NamedTuple):
    """What a request demands of the reply's calls."""

    mode: ToolMode = "auto"
    among: Sequence[str] = ()
    """The only tools that may be called. Empty means any."""
    parallel: bool = True


class Request(NamedTuple):
    model: str
    messages: Sequence[Message]
    tools: Sequence[Tool] = ()
    stream: bool = True
    output_schema: JsonObject | None = None
    """Set when the answer must be JSON; empty when any JSON will do."""
    forced_tool: str = ""
    max_tokens: int | None = None
    stop_sequences: Sequence[str] = ()
    cache_marks: Sequence[tuple[int, int]] | None = None
    """Where the prompt may be cached up to: a message, and how many of its blocks. None: anywhere, unasked."""
    wire: str = ""
    body: JsonObject = {}  # noqa: RUF012 - nothing changes a request
    """As received. In a request that is yet to be written: further top-level fields."""
    headers: Mapping[str, str] = {}
    """With names in lower case."""
    tool_choice: ToolChoice = ToolChoice()
    bare_output: bool = False
    """A string that fits `output_schema` is wanted as it is, without JSON's quotes."""
    unknown: Sequence[str] = ()
    """What it holds that could not be read, such as "the block `hologram`"."""
    recall: Recall = NO_RECALL
    """What was worked out from the conversation's earlier requests. It saves time, and changes no result."""
    choices: int = 1
    logprobs: int | None = None
    """How many of the likeliest tokens are wanted beside each one. None: no probabilities at all."""
    omits_thoughts: bool = False


class Usage(NamedTuple):
    """`input` leaves out the cached tokens; `output` includes `reasoning`."""

    input: int = 0
    output: int = 0
    cache_read: int = 0
    cache_write: int = 0
    reasoning: int = 0

    @property
    def prompt(self) -> int:
        return self.input + self.cache_read + self.cache_write

    @property
    def total(self) -> int:
        return self.prompt + self.output

    def plus(self, other: "Usage") -> "Usage":
        return Usage(*(mine + theirs for mine, theirs in zip(self, other, strict=True)))


class Reply(NamedTuple):
    id: str
    model: str
    blocks: Sequence[ReplyBlock]
    stop: Stop = "end"
    usage: Usage = Usage()
    created: int = 0
    stop_sequence: str | None = None
    asides: Sequence[tuple[int, Aside]] = ()
    """Each with the number of blocks before it."""
    has_bare_ends: bool = False
    """A stream opens and closes with frames that hold no content, so that a fault or a gate can come between."""

    @property
    def parts(self) -> Sequence[ReplyBlock | Aside]:
        """The blocks and the asides, in their order."""
        parts: list[ReplyBlock | Aside] = [*self.blocks]
        for place, aside in reversed(self.asides):
            parts.insert(place, aside)
        return parts

    @property
    def text(self) -> str:
        return text_of(self.blocks)

    @property
    def calls(self) -> list[Call]:
        return [block for block in self.blocks if isinstance(block, Call)]


class Failure(NamedTuple):
    """An API error, before any wire has put it in an envelope. Empty fields get the wire's usual value."""

    status: int
    message: str = ""
    type: str = ""
    code: str = ""
    param: str = ""
    retry_after: float | None = None
    body: Json = None
    headers: Mapping[str, str] = {}
    resets_at: int | None = None
    """It is a subscription's usage limit, which ends at this second since 1970."""


class Refused(Exception):
    """A request that the provider does not accept."""

    def __init__(self, message: str, *, status: int = 400, param: str = "", code: str = "") -> None:
        super().__init__(message)
        self.failure = Failure(status, message, code=code, param=param)

    @classmethod
    def because(cls, failure: Failure) -> "Refused":
        refused = cls(failure.message)
        refused.failure = failure
        return refused


class ScriptedRefusal(Refused):
    """One that the scenario asked for, and that is therefore no warning."""


class Returns(NamedTuple):
    """What a scenario wants reported for a call. The default is an empty success."""

    output: str = ""
    is_error: bool = False
    exit: int = 0
    """Not zero when it is an error."""

    @classmethod
    def of(cls, scripted: JsonObject) -> "Returns":
        error = scripted["error"]
        status = int(bool(error)) if scripted["exit"] is None else scripted["exit"]
        output = "\n".join(filter(None, [scripted["output"], error if isinstance(error, str) else ""]))
        return cls(output, bool(error or status), status)


class Output(NamedTuple):
    """A tool result with the client's wrappers taken off."""

    text: str
    raw: str
    failed: bool = False
    exit: int | None = None
    was_wrapped: bool = False
    """By a framework. Scenarios that were written against its wrapper still see `raw` where they need it."""


class Situation(NamedTuple):
    """Where a request stands in its conversation, as a scenario sees it."""

    request: Request
    user: str
    turn: int
    step: int
    results: Sequence[Output]
    """This turn's, in call order."""
    all_results: Sequence[Output]
    calls: Sequence[Call]
    """This turn's."""
    tools: Sequence[Tool]
    image: bool
    structured: bool
    """The answer must be JSON, as text or as a tool's arguments."""
    cli: str
    subagent: bool
    side: str
