"""A compiled scenario: plain JSON data with every shorthand spelled out and every default filled in.

This is a cache format and not a stored one, so it may change freely. Import it only for type checking.
"""

from collections.abc import Callable
from typing import Literal, NotRequired, TypedDict

from simulators.conversation import Json, JsonObject, Stop

Template = list[Json]
"""A tag, then what `templates.render` needs for that tag."""
When = dict[str, Json]
"""Condition names and what they want. A pattern is a list of `[contains | equals | regex, text]`."""


class Speech(TypedDict):
    kind: Literal["say", "think"]
    chunks: Template
    """It gives a list of texts. A long reply is mostly a constant one, which needs no work."""
    by_word: bool
    cite: NotRequired[list[Template]]
    """Each gives a source, or `native` with a codec and a citation."""


class Omitted(TypedDict):
    kind: Literal["omitted"]


class Hosted(TypedDict):
    kind: Literal["search", "code"]
    details: Template
    offered: bool


class Verbatim(TypedDict):
    kind: Literal["native"]
    codec: str
    data: Template
    execute: bool


class Structured(TypedDict):
    kind: Literal["json"]
    value: Template | None
    """None: made from the request's schema."""


class Calling(TypedDict):
    kind: Literal["call", "shell", "read", "write", "edit", "mcp"]
    name: NotRequired[Template]
    namespace: NotRequired[str]
    args: Template | None
    """None: made from the tool's schema."""
    raw: bool
    returns: Template | None
    execute: bool
    offered: bool


Block = Speech | Omitted | Structured | Calling | Hosted | Verbatim


class Failing(TypedDict):
    kind: str
    status: int
    after: int | None
    times: int | None
    seconds: float | None
    retry_after: float | None
    is_usage_limit: bool
    """It resets after `retry_after`."""
    details: Template
    """Gives `message`, `type`, `code`, `body` and `headers`."""


class ScriptedReply(TypedDict):
    blocks: list[Block]
    stop: Stop | None
    usage: dict[str, int]
    pace: dict[str, float]
    quirks: dict[str, float]
    hold: JsonObject | None
    fail: Failing | None
    unexpected: Template | None
    function: NotRequired["ReplyFunction"]
    """It stands in for the rest. Only a scenario that is a dict can have one, and those are never cached."""


class ReplyFunction(TypedDict):
    call: Callable[[Json], object]
    compile: Callable[[object], ScriptedReply]
    """For what the call returns. Raises `Miss`."""


class Rule(TypedDict):
    name: str
    when: When
    side: bool
    """It names a side request, and so is tried for them."""
    times: int | None
    every: int
    mode: Literal["reply", "steps", "sequence"]
    replies: list[ScriptedReply]


class Strike(TypedDict):
    when: When
    request: int
    fail: Failing


BodyForm = Literal["json", "text", "base64", "none"]


class Route(TypedDict):
    name: str
    methods: list[str]
    """Empty means any."""
    when: When
    times: int | None
    answers: bool
    """False: it only fails."""
    status: int
    headers: Template
    form: BodyForm
    body: Template
    fail: Failing | None


class ServedTool(TypedDict):
    description: str
    schema: JsonObject
    answer: Template
    """Its result, or the message with which it fails."""
    fails: bool
    code: int | None
    """Of a JSON-RPC error."""
    delay: float


class Script(TypedDict):
    name: str
    description: str
    seed: int
    clock: Literal["scripted", "real"]
    rules: list[Rule]
    strikes: list[Strike]
    routes: list[Route]
    examples: list[JsonObject]
    provider: JsonObject
    harness: JsonObject
    mcp_tools: dict[str, ServedTool]
