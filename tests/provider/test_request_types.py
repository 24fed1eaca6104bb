"""Every kind of block, item and tool in the SDKs' request types is read. One that an SDK adds fails here."""

import collections.abc
from types import NoneType, UnionType
from typing import Annotated, Literal, Union, get_args, get_origin

import botocore.session
import pytest
from anthropic.types import MessageParam
from anthropic.types.beta import BetaMessageParam, BetaToolUnionParam
from google.genai import types as gemini
from openai.types.beta import BetaResponseInputItemParam, BetaToolParam
from openai.types.chat import ChatCompletionMessageParam, ChatCompletionToolUnionParam
from openai.types.responses import ResponseInputItemParam, ToolParam
from typing_extensions import get_type_hints, is_typeddict

from simulators.conversation import Refused
from simulators.wires import anthropic, chat, converse, google, responses

from support.web import smallest, user

WIRES = {module.WIRE.codec: module.WIRE for module in (anthropic, chat, responses, google, converse)}
PLAIN = {str: "x", int: 1, float: 1.0, bool: True, object: {}}
# Where one union of blocks holds another.
NESTED = ("content", "output", "tools")


def samples(hint):
    """The smallest value of each member of a type, and one more for each member of the unions nested in it."""
    origin, members = get_origin(hint), get_args(hint)
    if origin is Literal:
        return list(members)
    if origin is Annotated:
        return samples(members[0])
    if origin in (Union, UnionType):
        return [value for member in members if member is not NoneType for value in samples(member)]
    if is_typeddict(hint):
        fields, marked = get_type_hints(hint), get_type_hints(hint, include_extras=True)
        needed = [key for key in fields if "Required" in str(get_origin(marked[key])) or key in ("type", "call_id")]
        base = {key: samples(fields[key])[0] for key in needed}
        varied = [key for key in ("type", "source", *NESTED) if key in fields]
        return [base | {key: value} for key in varied for value in samples(fields[key])] or [base]
    if origin is dict:
        return [{}]
    if origin in (list, collections.abc.Iterable, collections.abc.Sequence):
        return [[value] for value in samples(members[0])]
    # The rest are the SDKs' models of replies, which repeat the request's types, and kinds of files.
    return [PLAIN[hint]] if hint in PLAIN else [["x"]] if "SequenceNotStr" in str(hint) else []


def shape_samples(shape):
    """The same for botocore's model, in which a union is a structure with one member set."""
    if shape.type_name == "list":
        return [[value] for value in shape_samples(shape.member)]
    if shape.type_name != "structure":
        return [{"string": "x", "blob": "eA==", "boolean": True}.get(shape.type_name, 1)]
    members = {name: shape_samples(member) for name, member in shape.members.items()}
    base = {name: members[name][0] for name in shape.required_members}
    return [base | {name: value} for name, values in members.items() for value in values] or [{}]


def converse_bodies():
    request = botocore.session.get_session().get_service_model("bedrock-runtime").shape_for("ConverseRequest")
    blocks = request.members["messages"].member.members["content"]
    yield from ({"messages": [user(content)]} for content in shape_samples(blocks))
    yield from ({"system": system} for system in shape_samples(request.members["system"]))
    yield from ({"toolConfig": config} for config in shape_samples(request.members["toolConfig"]))


def google_bodies():
    for name, field in gemini.Part.model_fields.items():
        value = {"text": "x", "thought": True, "thought_signature": "eA=="}.get(name, {"name": "x"})
        yield from ({"contents": [{"parts": [{key: value}]}]} for key in (name, field.alias))


BODIES = {
    "anthropic": lambda: [
        *({"messages": [message]} for message in samples(MessageParam | BetaMessageParam) if "content" in message),
        *({"tools": [tool]} for tool in samples(BetaToolUnionParam)),
    ],
    "chat": lambda: [
        *({"messages": [message]} for message in samples(ChatCompletionMessageParam)),
        *({"tools": [tool]} for tool in samples(ChatCompletionToolUnionParam)),
    ],
    "responses": lambda: [
        *({"input": [item]} for item in samples(ResponseInputItemParam | BetaResponseInputItemParam)),
        *({"tools": [tool]} for tool in samples(ToolParam | BetaToolParam)),
    ],
    "google": lambda: list(google_bodies()),
    "converse": lambda: list(converse_bodies()),
}


@pytest.mark.parametrize("codec", BODIES)
def test_all_that_an_sdk_can_send_is_known(codec):
    bodies, problems = BODIES[codec](), set()
    assert len(bodies) > 15
    for fields in bodies:
        try:
            problems.update(WIRES[codec].read_request(smallest(codec, **fields)[1]).unknown)
        except Refused as refusal:
            problems.add(f"{refusal} in {fields}")
    assert not problems
