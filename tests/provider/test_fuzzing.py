"""Seeded damage to every kind of request and stream. Nothing may give a traceback, a 500 or a hang."""

import copy
import json
import os
import random
import re
from contextlib import suppress
from pathlib import Path

import pytest

import simulators
from simulators import Provider
from simulators.conversation import Call, Refused, Text, Thought
from simulators.provider.records.transcription import transcribe
from simulators.wires import anthropic, bedrock, chat, converse, google, responses
from simulators.wires.base import StreamFailed

from support import sdks
from support.web import ask, get, post, smallest, user

ROUNDS = 150 * int(os.environ.get("FUZZ", "1"))
SOURCE = Path(simulators.__file__).parent
# The names and values that the decoders look for, so that damage reaches their rarer branches.
WORDS = sorted(
    {
        word
        for folder in ("wires", "clients", "provider")
        for file in (SOURCE / folder).rglob("*.py")
        for word in re.findall(r'"([a-zA-Z_$.]+)"', file.read_text())
    }
)
ODD = [None, True, False, 0, -1, 7, 2**70, 0.5, 1e308, "", " ", "\0", "\ud800", "{", "data:x", [], {}]
SCENARIO = {"think": "Hm.", "say": "{{ user }} {{ text }}.", "call": {"name": sdks.TOOL, "args": "auto"}}


def containers(value):
    if isinstance(value, dict | list):
        yield value
        for member in value.values() if isinstance(value, dict) else value:
            yield from containers(member)


def anything(dice, document, depth=2):
    match dice.randrange(5 if depth else 3):
        case 0:
            return copy.deepcopy(dice.choice(ODD))
        case 1:
            return dice.choice(WORDS)
        case 2:
            return copy.deepcopy(dice.choice(list(containers(document))))
        case 3:
            return [anything(dice, document, depth - 1)]
    return {dice.choice([*WORDS, *["type"] * 200]): anything(dice, document, depth - 1) for _ in range(2)}


def damaged(dice, document):
    document = copy.deepcopy(document)
    for _ in range(dice.randint(1, 3)):
        holder, value = dice.choice(list(containers(document))), anything(dice, document)
        keys, action = list(holder) if isinstance(holder, dict) else range(len(holder)), dice.randrange(4)
        if keys and action == 0:
            del holder[dice.choice(keys)]
        elif keys and action < 3:
            holder[dice.choice(keys)] = value
        elif isinstance(holder, dict):
            holder[dice.choice(WORDS)] = value
        else:
            holder.append(value)
    return document


def withstands(provider, path, body, headers=None):
    dice = random.Random(path)
    assert post(provider.url + path, body, headers).status == 200
    for number in range(ROUNDS):
        answer = post(provider.url + path, sent := damaged(dice, body), headers)
        assert answer.status in (200, 400, 404), (json.dumps(sent), answer.content)
        if number % 10 == 0:
            assert get(f"{provider.control_url}/journal").status == 200
        provider.reset()


@pytest.mark.parametrize(
    "agent",
    ["", pytest.param("claude-cli/", marks=pytest.mark.slow), pytest.param("GeminiCLI", marks=pytest.mark.slow)],
)
@pytest.mark.parametrize("kind", [sdks.Messages, sdks.Chat, sdks.Responses, sdks.Gemini, sdks.Converse])
def test_requests_to_a_model(kind, agent):
    with Provider(SCENARIO) as provider:
        driver = kind(provider.url)
        driver.ask("hi", tools=True, image=True)
        driver.answer(["r"], tools=True, schema=sdks.SCHEMA)
        real = provider.requests[-1]
        withstands(provider, real.path, real.body, {"user-agent": agent})


TEXT = {"parts": [{"text": "a"}]}
SERVICES = {
    "/v1/messages/count_tokens": smallest("anthropic")[1],
    "/v1/responses/input_tokens": {"model": "m", "input": [user("a")]},
    "/v1beta/models/m:countTokens": {"generateContentRequest": smallest("google")[1]},
    "/model/m/count-tokens": {"input": {"converse": smallest("converse")[1]}},
    "/v1/embeddings": {"model": "m", "input": ["a", [1]], "dimensions": 4, "encoding_format": "base64"},
    "/v1beta/models/m:batchEmbedContents": {"requests": [{"content": TEXT, "outputDimensionality": 4}]},
    "/v1/publishers/google/models/m:predict": {
        "instances": [{"content": "a"}],
        "parameters": {"outputDimensionality": 4},
    },
    "/model/amazon.titan-embed/invoke": {"inputText": "a", "dimensions": 4},
    "/v1/rerank": {"query": "a", "documents": ["a", {"text": "b"}], "top_n": 1, "return_documents": True},
    "/rerank": {
        "queries": [{"textQuery": {"text": "a"}}],
        "sources": [{"inlineDocumentSource": {"textDocument": {"text": "a"}}}],
    },
}


@pytest.mark.parametrize("path", SERVICES)
def test_requests_to_a_service(sim_provider, path):
    withstands(sim_provider, path, SERVICES[path])


STREAMS = {
    "anthropic": anthropic.WIRE,
    "chat": chat.WIRE,
    "responses": responses.WIRE,
    "google": google.WIRE,
    "converse": converse.WIRE,
    "invoke": bedrock.INVOKE,
}
STREAMED = {"think": "Hm hm.", "say": "a b", "call": {"name": "t", "args": {"k": 1}, "offered": False}}


@pytest.mark.parametrize("endpoint", STREAMS)
@pytest.mark.scenario(STREAMED)
def test_the_bytes_of_a_stream(sim_provider, endpoint):
    answer, dice = ask(sim_provider.url, endpoint, stream=True), random.Random(endpoint)
    for _ in range(ROUNDS):
        data = bytearray(answer.content)
        for _ in range(dice.randint(1, 3)):
            start = dice.randrange(len(data) + 1)
            data[start : start + dice.choice([0, 1, 9, 999])] = dice.choice(
                [b"", b"\n\n", b"\0" * 12, dice.randbytes(2)]
            )
        with suppress(ValueError):
            assert all(isinstance(payload, str) for _, payload in STREAMS[endpoint].framing.decode([bytes(data)]))
        assert isinstance(transcribe(bytes(data), answer.headers, []), str)


@pytest.mark.parametrize("endpoint", STREAMS)
@pytest.mark.scenario(STREAMED)
def test_the_events_of_a_stream(sim_provider, endpoint):
    """A reader either objects, in a way that its callers expect, or makes a reply that is sound."""
    wire, dice = STREAMS[endpoint], random.Random(endpoint)
    content = ask(sim_provider.url, endpoint, stream=True).content
    events = [json.loads(payload) for _, payload in wire.framing.decode([content]) if payload != "[DONE]"]
    for _ in range(3 * ROUNDS):
        reader, sent = wire.reader(), damaged(dice, events)
        with suppress(StreamFailed, Refused, ValueError, LookupError, TypeError, AttributeError):
            for event in sent:
                list(reader.feed(event))
        reply = reader.reply()
        texts = [text for block in reply.blocks for text in (block[:3] if isinstance(block, Call) else block[:1])]
        assert all(isinstance(block, Text | Thought | Call) for block in reply.blocks), sent
        assert all(isinstance(text, str) for text in (reply.id, reply.model, *texts)), sent
        assert all(isinstance(count, int) for count in reply.usage), sent
