"""Going on from a conversation's last request gives just what reading the whole request gives."""

import json
import marshal

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from simulators import Provider, clients, scenario
from simulators.clients.bookmark import Bookmark
from simulators.conversation import Call, Image, Message, Refused, Request, Result, Text, Thought, Tool
from simulators.engine.player import Player
from simulators.history import NO_RECALL, Recall
from simulators.provider.http import bodies
from simulators.provider.scopes.conversations import Conversations
from simulators.wires import anthropic, chat, google, refusals, responses

from support.fuzzing import examples_of
from support.web import ask

SCRIPT = scenario.load({"say": "{{ turn }} {{ step }} {{ user }} {{ all_results | length }}"})
WRITERS = {"anthropic": anthropic.WIRE, "responses": responses.WIRE, "google": google.WIRE}
WIRES = {**WRITERS, "chat": chat.WIRE}
CLIENTS = [{}, {"user-agent": "claude-cli/1"}, {"user-agent": "GeminiCLI/1"}, {"x-codex-window-id": "1"}]
TOOLS = [[], [Tool("t", {"type": "object"})], [Tool("t", {"type": "object"}), Tool("a b", {"type": "object"})]]
MARK = {"type": "ephemeral"}
ODD_MESSAGES = [
    Message("user", [Text("Next.")]),
    Message("user", [Image("image/png", "AAAA")]),
    Message("user", [Text(Bookmark(3, 4, "earlier", "kept").write())]),
    Message("user", [Text("<system-reminder>deferred tools\nmcp__a__b\n</system-reminder>")]),
    Message("user", [Text(" ")]),
    Message("user", [Text("\ud800")]),
    Message("user", [Result("c0", "late", name="t")]),
    Message("system", [Text("<tools>\n- mcp__a")]),
    Message("assistant", [Text("Done.")]),
    Message("assistant", [Thought("Hm.", signature="forged")]),
    Message("assistant", [Call("c0", "t", "{}")]),
]
EDITS = st.lists(
    st.tuples(
        st.sampled_from(["round"] * 6 + ["add", "add", "rewind", "replace", "compact", "repeat", "argument", "tools"]),
        st.integers(0, 1000),
    ),
    min_size=5,
    max_size=12,
)


def a_round(name, arguments='{"a":1,"b":2}'):
    return [Message("assistant", [Call(name, "t", arguments)]), Message("user", [Result(name, "x" * 1500, name="t")])]


def requests_of(edits):
    messages = [Message("user", [Text("Go.")]), *(message for n in range(4) for message in a_round(f"c{n}"))]
    tools = TOOLS[1]
    for serial, (edit, number) in enumerate(edits):
        place, odd = number % len(messages), ODD_MESSAGES[number % len(ODD_MESSAGES)]
        match edit:
            case "round":
                messages = messages + a_round(f"d{serial}")
            case "add":
                messages = [*messages, odd]
            case "rewind":
                messages = messages[: max(1, len(messages) - number % 4)]
            case "replace":
                messages = [*messages[:place], odd, *messages[place + 1 :]]
            case "compact":
                messages = [ODD_MESSAGES[2], *messages[place:]]
            case "repeat":
                messages = messages + a_round("c1")
            case "argument":  # Python takes all of these for equal.
                alike = ['{"a":true,"b":2}', '{"b":2,"a":1}', '{"a":1.0,"b":2}'][number % 3]
                messages = messages[:-2] + a_round(f"d{serial - 1}", alike)
            case "tools":
                tools = TOOLS[number % len(TOOLS)]
        yield Request("m", messages, tools, max_tokens=100)


def as_chat(message):
    match block := message.blocks[0]:
        case Call():
            function = {"name": block.name, "arguments": block.arguments}
            return {"role": "assistant", "tool_calls": [{"id": block.id, "type": "function", "function": function}]}
        case Result():
            return {"role": "tool", "tool_call_id": block.call_id, "content": block.text}
    return {"role": message.role, "content": message.text or [{"type": "hologram"}]}


def body_of(codec, request, marks):
    if codec == "chat":
        return {"model": "m", "messages": [as_chat(message) for message in request.messages]}
    body = WIRES[codec].write_request(request)[1]
    for message in body["messages"][-marks:] if codec == "anthropic" and marks else ():
        message["content"][-1]["cache_control"] = MARK  # As clients do, who move them along.
    return body


def outcome(wire, player, body, recall, headers, validate):
    try:
        request = wire.read_request(body, recall)._replace(headers=headers)
        refusals.check(wire, request, **validate)
    except Refused as refused:
        return refused.failure
    answer = player.answer(request, clients.recognise(request))
    seen = answer.situation
    situation = seen._replace(request=None, results=list(seen.results), all_results=list(seen.all_results))
    return request._replace(recall=None), situation, answer.reply, answer.warnings, dict(player.cache.stats)


@pytest.mark.parametrize("codec", WIRES)
@examples_of(40)
@given(
    edits=EDITS,
    headers=st.sampled_from(CLIENTS),
    marks=st.integers(0, 2),
    validate=st.sampled_from([{}, {}, {"also": refusals.NAMES}, {"skip": refusals.NAMES}]),
)
@example(edits=[("round", 0), ("round", 0), ("repeat", 0), ("round", 0)], headers={}, marks=1, validate={})
def test_the_provider_answers_and_refuses_alike(codec, edits, headers, marks, validate):
    wire, conversations, players = WIRES[codec], Conversations(), (Player(SCRIPT), Player(SCRIPT))
    for request in requests_of(edits):
        sent = json.dumps(body_of(codec, request, marks))
        body = conversations.parse(codec, raw := sent.encode())
        recalled = outcome(wire, players[0], body, conversations.recall(codec, body, raw), headers, validate)
        assert json.dumps(body) == sent
        assert recalled == outcome(wire, players[1], json.loads(sent), NO_RECALL, headers, validate)


@pytest.mark.parametrize("codec", WRITERS)
@examples_of(25)
@given(edits=EDITS, headers=st.sampled_from(CLIENTS))
def test_a_fake_writes_and_plays_alike(codec, edits, headers):
    wire, recall, players = WIRES[codec], Recall(), (Player(SCRIPT), Player(SCRIPT))
    unchecked, earlier = {"skip": refusals.NAMES}, []
    for request in requests_of(edits):
        body, whole = wire.write_request(request._replace(recall=recall))[1], wire.write_request(request)[1]
        earlier.append((body, json.dumps(whole)))
        assert all(json.dumps(written) == text for written, text in earlier)
        recalled = outcome(wire, players[0], body, recall, headers, unchecked)
        assert recalled == outcome(wire, players[1], whole, NO_RECALL, headers, unchecked)


@pytest.mark.parametrize("codec", WIRES)
def test_what_is_repeated_is_not_read_again(codec):
    conversations, read = Conversations(), []
    for request in requests_of([("round", 0)] * 3):
        body = body_of(codec, request, marks=0)
        read.append(WIRES[codec].read_request(body, conversations.recall(codec, body)).messages)
    assert all(before is after for before, after in zip(read[1], read[2][:-2], strict=True))


OPENING = b'{"system": ["%b"], "messages": [0, 1, 2, 3, 4, 5, 6, "7]"], "tools": [[]]}' % (b"x" * 5000)
ADDITIONS = [b"", b",8", b' , {"a": [1]}, 9', b"0", b",", b",8],[9", b',8],"messages":[9', b",8]]", b'", "', b",NaN"]
ADDITIONS += [b",%d" % 2**70, b',"\\ud800"', b",1e999", *(b",%b%b" % (b"[" * n, b"]" * n) for n in (1022, 1023))]


def parsed_by(parse, *arguments):
    try:
        return parse(*arguments)
    except Refused as refused:
        return refused.failure


@pytest.mark.parametrize("bracket", [b'], "messages"', b']"]', b'], "tools"', b"]]}", b"]}"])
def test_a_body_that_has_grown_at_any_bracket_is_parsed_alike(bracket):
    head, tail = OPENING.split(bracket)
    for addition in ADDITIONS:
        conversations = Conversations()
        for added in (b"", b"", b" ", b"", b",8", b",8,8"):
            raw = head + added + bracket + tail
            if isinstance(body := parsed_by(conversations.parse, "chat", raw), dict):
                conversations.recall("chat", body, raw)
        raw = head + b",8,8" + addition + bracket + tail
        grown, whole = parsed_by(conversations.parse, "chat", raw), parsed_by(bodies.parse, raw)
        assert marshal.dumps(grown, 2) == marshal.dumps(whole, 2) if isinstance(whole, dict) else grown == whole


def test_a_body_that_only_adds_items_is_not_parsed_again():
    conversations, systems = Conversations(), []
    for items in range(5):
        raw = OPENING.replace(b'], "tools"', b",8" * items + b'], "tools"')
        conversations.recall("chat", body := conversations.parse("chat", raw), raw)
        systems.append(body["system"])
    assert systems[2] is systems[3] is systems[4]


def test_a_function_that_changes_the_body_spoils_no_later_request():
    def reply(request):
        was, request.body["messages"][0]["content"] = request.body["messages"][0]["content"], "Changed."
        return was

    messages = [as_chat(message) for message in next(requests_of([("round", 0)])).messages]
    with Provider(reply) as provider:
        more = [{"role": "user", "content": "More."}]
        answers = [ask(provider.url, "chat", messages=messages + more * n).json for n in (0, 0, 0, 1, 2, 3)]
    assert [answer["choices"][0]["message"]["content"] for answer in answers] == ["Go."] * 6
