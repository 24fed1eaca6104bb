"""Seeded property tests of the wires."""

import copy
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from simulators.clients import recognise
from simulators.conversation import Call, Message, Reply, Request, Text, Thought, Usage, compact_json
from simulators.engine.answer import Answer
from simulators.playback import Data, Playback
from simulators.provider.http.bodies import dump
from simulators.wires import anthropic, azure, bedrock, chat, converse, google, json_array, responses, vertex
from simulators.wires.base import frames_of

from support import sdks
from support.fuzzing import examples_of
from support.web import post

WIRES = [
    *(module.WIRE for module in (anthropic, chat, responses, google, converse)),
    *(azure.CHAT, azure.RESPONSES, azure.MESSAGES, vertex.GEMINI, vertex.CLAUDE, bedrock.INVOKE),
    json_array.as_array(google.WIRE),
]

texts = st.text(min_size=1, max_size=8) | st.sampled_from(["\n\n", "\r\n", "data: x", "[DONE]", "\u2028", "🙂"])
values = st.recursive(
    st.none() | st.booleans() | st.integers(-(2**53), 2**53) | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.text(max_size=4), inner, max_size=2),
    max_leaves=4,
)


def spoken(kind):
    return st.lists(texts, min_size=1, max_size=3).map(lambda chunks: kind("".join(chunks), chunks))


@st.composite
def replies(draw):
    blocks = [*draw(st.lists(spoken(Thought), max_size=1)), *draw(st.lists(spoken(Text), max_size=1))]
    for number, args in enumerate(draw(st.lists(st.dictionaries(texts, values, max_size=2), max_size=3))):
        blocks.append(Call(f"{number}f", draw(st.sampled_from(["a", "b_c"])), compact_json(args)))
    usual = "tools" if isinstance((blocks or [None])[-1], Call) else "end"
    usage = Usage(*draw(st.tuples(*[st.integers(0, 999)] * 3)))
    return Reply("0a", "m", blocks, draw(st.sampled_from([usual, "length"])), usage)


def essence(reply):
    blocks = [
        (b.id.rpartition("_")[2], b.name, b.args) if isinstance(b, Call) else (type(b), b.text) for b in reply.blocks
    ]
    return blocks, reply.stop, reply.usage


@pytest.mark.parametrize("wire", WIRES, ids=lambda wire: f"{wire.name}-{wire.codec}")
@examples_of(60)
@given(reply=replies(), stream=st.booleans(), sizes=st.lists(st.integers(1, 60), min_size=1, max_size=8))
def test_any_reply_cut_into_any_network_chunks_decodes_to_itself(wire, reply, stream, sizes):
    request = Request(
        "m", [Message("user", [Text("hi")])], stream=stream, body={"stream_options": {"include_usage": True}}
    )
    answer = Answer(recognise(request).read(request), "rule", reply)
    data = b"".join(step.data for step in Playback(wire, answer) if isinstance(step, Data))
    chunks, start = [], 0
    while start < len(data):
        chunks.append(data[start : (start := start + sizes[len(chunks) % len(sizes)])])
    reader = wire.reader()
    for document in [text for _, text in wire.framing.decode(chunks) if text != "[DONE]"] if stream else [data]:
        list(reader.feed(json.loads(document)))
    assert reader.finished
    assert essence(reader.reply()) == essence(reply)


@pytest.mark.parametrize("wire", WIRES, ids=lambda wire: f"{wire.name}-{wire.codec}")
@pytest.mark.parametrize("odd", ["", "\0", "\\", "\\u0000", '","', "\ud800", "é\x7f\n"])
def test_chunks_that_are_written_together_have_the_bytes_of_those_written_apart(wire, odd):
    chunks, request = ["a", odd, "b", odd], Request("m", [Message("user", [Text("hi")])], stream=True)
    answer = Answer(recognise(request).read(request), "rule", Reply("1", "m", [Text("".join(chunks), chunks)]))
    frames = frames_of(wire.write_stream(request, answer.reply))
    apart = [wire.framing.encode(f.event, f.data.encode() if isinstance(f.data, str) else dump(f.data)) for f in frames]
    assert b"".join(step.data for step in Playback(wire, answer, dump) if isinstance(step, Data)) == b"".join(apart)


def places(value, path=()):
    yield path
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield from places(value[key], (*path, key))


def replaced(document, path, value):
    holder = document = copy.deepcopy(document)
    for key in path[:-1]:
        holder = holder[key]
    holder[path[-1]] = value
    return document


@pytest.mark.parametrize("kind", [sdks.Messages, sdks.Chat, sdks.Responses, sdks.Gemini, sdks.Converse])
@pytest.mark.scenario({"think": "Hm.", "say": "x", "call": {"name": sdks.TOOL, "args": "auto"}}, allow_misses=True)
def test_no_wrong_value_anywhere_in_a_real_request_gives_a_500(sim_provider, kind):
    driver = kind(sim_provider.url)
    driver.ask("hi", tools=True, image=True)
    driver.answer(["r"], tools=True, schema=sdks.SCHEMA)
    real = sim_provider.requests[-1]
    for path in list(places(real.body))[1:]:
        for wrong in (None, 7, "", "\ud800", [], [7], {}, {"type": []}):
            answer = post(sim_provider.url + real.path, replaced(real.body, path, wrong))
            assert answer.status in (200, 400, 404), (path, wrong, answer.content)
    assert len(sim_provider.journal) > 100
