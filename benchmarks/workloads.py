"""The requests, and the same replies in each server's own format."""

import json
from collections.abc import Callable
from itertools import count, repeat
from typing import NamedTuple

PACE_MS = 20
_CHUNK = "tok "
_SENTENCE, _CODE = "Look at a file first, and only then make a change to it.\n", '    total += price("item", 2)\n'
_ROUNDS_OF_A_CONVERSATION = 60
_conversations = count()


class Workload(NamedTuple):
    name: str
    """The model, and what the user says last, and so what picks the reply."""
    path: str
    body: dict
    chunks: int
    paced: bool = False
    conversation: Callable | None = None
    """Takes a number that no other has, and gives the messages of each request. Without it, all are alike."""

    @property
    def reply(self):
        return [_CHUNK] * self.chunks

    def requests(self):
        """Without end."""
        if not self.conversation:
            return repeat(self._request(self.body))
        each = (messages for number in _conversations for messages in self.conversation(number))
        return (self._request({**self.body, "messages": messages}) for messages in each)

    def _request(self, body):
        content = json.dumps(body).encode()
        head = [
            f"POST {self.path} HTTP/1.1",
            "host: 127.0.0.1",
            "authorization: Bearer test",
            "anthropic-version: 2023-06-01",
            "content-type: application/json",
            f"content-length: {len(content)}",
        ]
        return "\r\n".join([*head, "", ""]).encode() + content


def _chat(name, chunks, stream, paced=False):
    body = {"model": name, "stream": stream, "messages": [{"role": "user", "content": name}]}
    return Workload(name, "/v1/chat/completions", body, chunks, paced)


def _agent(conversation):
    """A coding agent's requests, with 45 KB of system prompt and tools."""
    arguments = {f"arg{n}": {"type": "string", "description": _SENTENCE} for n in range(5)}
    schema = {"type": "object", "properties": arguments, "required": ["arg0"]}
    body = {
        "model": "agent",
        "max_tokens": 4096,
        "stream": True,
        "system": [{"type": "text", "text": _SENTENCE * 200, "cache_control": {"type": "ephemeral"}}],
        "tools": [{"name": f"tool{n}", "description": _SENTENCE * 17, "input_schema": schema} for n in range(20)],
    }
    return Workload("agent", "/v1/messages", body, 20, conversation=conversation)


def _rounds(number, rounds):
    """A prompt, and so many calls with their results, of 1.9 KB each."""
    messages = [{"role": "user", "content": f"agent {number}"}]
    for n in range(rounds):
        call = {"type": "tool_use", "id": f"toolu_{number}_{n}", "name": "tool0", "input": {"arg0": f"src/{n}.py"}}
        result = {"type": "tool_result", "tool_use_id": call["id"], "content": f"{number} {_CODE * 50}"}
        messages += [
            {"role": "assistant", "content": [{"type": "text", "text": "One more file."}, call]},
            {"role": "user", "content": [result]},
        ]
    return messages


def agent(kilobytes):
    """Each request is from another conversation, so that nothing of it has been read before."""
    return _agent(lambda number: [_rounds(number, round((kilobytes - 45) / 1.9))])


def _growing(number):
    messages = _rounds(number, _ROUNDS_OF_A_CONVERSATION - 1)
    return (messages[:end] for end in range(1, len(messages) + 1, 2))


def conversation(turns):
    def messages(number):
        said = [{"role": role, "content": f"{number} {'A sentence or two. ' * 10}"} for role in ("user", "assistant")]
        return [said * (turns - 1) + SMALL.body["messages"]]

    return SMALL._replace(conversation=messages)


SMALL = _chat("small", 10, stream=False)
VARIED = SMALL._replace(conversation=lambda number: [[{"role": "user", "content": f"small {number}"}]])
STREAM = _chat("stream", 100, stream=True)
PACED = _chat("paced", 100, stream=True, paced=True)
AGENT = agent(100)
GROWING = _agent(_growing)
ALL = (SMALL, STREAM, AGENT, PACED)


def scenario(rules_before=0):
    """With so many rules in front that do not apply."""
    others = [{"when": {"user": f"other {n}"}, "say": "No."} for n in range(rules_before)]
    ours = [
        {"when": {"user": w.name}, "say": w.reply, **({"pace": {"chunk": f"{PACE_MS}ms"}} if w.paced else {})}
        for w in ALL
    ]
    return {"rules": others + ours}


def aimock_fixtures():
    return {
        "fixtures": [
            {
                "match": {"userMessage": w.name},
                "response": {"content": "".join(w.reply)},
                "chunkSize": len(_CHUNK),
                "latency": PACE_MS * w.paced,
            }
            for w in ALL
        ]
    }
