"""A request as users' Python sees it, which is the same on every wire."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, Self

from simulators import conversation
from simulators.clients.profile import Profile
from simulators.conversation import Attachment, Block, Call, Image, Json, JsonObject, Request, Result, Situation, Text

_CAPITAL_TYPES = ("STRING", "INTEGER", "NUMBER", "BOOLEAN", "NULL", "OBJECT", "ARRAY")


@dataclass(frozen=True)
class SeenCall:
    name: str
    args: JsonObject
    id: str = field(default="", compare=False)


class SeenResult(str):
    """A tool's output, without the client's wrappers. It compares as the text that it is."""

    name: str
    call_id: str
    is_error: bool

    @property
    def text(self) -> str:
        return str(self)


@dataclass(frozen=True)
class SeenMessage:
    role: Literal["user", "assistant"]
    text: str
    calls: list[SeenCall]
    results: list[SeenResult]
    attachments: list[Attachment]


@dataclass(frozen=True)
class View:
    system: str = ""
    messages: list[SeenMessage] = field(default_factory=list)
    results: list[SeenResult] = field(default_factory=list)
    """This turn's."""
    tool_schemas: dict[str, JsonObject] = field(default_factory=dict)

    @classmethod
    def of(cls, request: Request, client: Profile, **more: Json) -> Self:
        calls: dict[str, Call] = {}
        messages = [_seen(message, client, calls) for message in _joined(request.messages)]
        results = [result for message in messages for result in message.results]
        return cls(
            "\n".join(message.text for message in request.messages if message.role == "system"),
            messages,
            results[max(len(results) - len(client.read(request).results), 0) :],
            {tool.name: _with_plain_types(tool.schema) for tool in request.tools},
            **more,
        )


@dataclass(frozen=True, kw_only=True)
class Asked(View):
    """What a reply's function is given: the fields of a journal's record that are known before the reply."""

    wire: str
    model: str
    stream: bool
    cli: str
    side: str
    turn: int
    step: int
    user: str
    result: str | None
    tools: list[str]
    body: Json = field(repr=False)
    headers: Mapping[str, str] = field(repr=False)

    @classmethod
    def at(cls, situation: Situation, client: Profile) -> Self:
        request = situation.request
        return cls.of(
            request,
            client,
            **{name: getattr(request, name) for name in ("wire", "model", "stream", "body", "headers")},
            **{name: getattr(situation, name) for name in ("cli", "side", "turn", "step", "user")},
            result=situation.results[-1].text if situation.results else None,
            tools=[tool.name for tool in situation.tools],
        )


def _joined(messages: Sequence[conversation.Message]) -> list[conversation.Message]:
    """Some wires have an item for each part of a reply, and for each result, where the others have one message."""
    joined: list[tuple[conversation.Role, list[Block]]] = []
    for role, blocks in ((message.role, message.blocks) for message in messages if message.role != "system"):
        if joined and joined[-1][0] == role and (role == "assistant" or _ends_in_a_result(joined[-1][1])):
            joined[-1][1].extend(blocks)
        else:
            joined.append((role, list(blocks)))
    return [conversation.Message(*message) for message in joined]


def _ends_in_a_result(blocks: list[Block]) -> bool:
    return bool(blocks) and isinstance(blocks[-1], Result)


def _seen(message: conversation.Message, client: Profile, calls: dict[str, Call]) -> SeenMessage:
    made = [block for block in message.blocks if isinstance(block, Call)]
    calls |= {call.id: call for call in made if call.id}
    results = [block for block in message.blocks if isinstance(block, Result)]
    files = [*(file for result in results for file in (*result.images, *result.attachments)), *message.blocks]
    return SeenMessage(
        "assistant" if message.role == "assistant" else "user",
        "\n".join(block.text for block in message.blocks if isinstance(block, Text) and block.text),
        [SeenCall(call.name, call.args, call.id) for call in made],
        [_seen_result(result, calls.get(result.call_id, Call("", result.name, "")), client) for result in results],
        [Attachment(*file) for file in files if isinstance(file, Image | Attachment)],
    )


def _seen_result(result: Result, call: Call, client: Profile) -> SeenResult:
    output = client.output(result, call)
    seen = SeenResult(output.text)
    seen.name, seen.call_id, seen.is_error = call.name, result.call_id, output.failed
    return seen


def _with_plain_types(schema: Json) -> Json:
    """Google's SDKs write them in capitals."""
    if isinstance(schema, list):
        return list(map(_with_plain_types, schema))
    if not isinstance(schema, dict):
        return schema
    plain = {key: _with_plain_types(value) for key, value in schema.items()}
    return plain | {"type": schema["type"].lower()} if schema.get("type") in _CAPITAL_TYPES else plain
