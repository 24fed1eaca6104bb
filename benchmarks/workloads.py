"""The requests, and the same replies in each server's own format."""

import json
from typing import NamedTuple

PACE_MS = 20
_CHUNK = "tok "


class Workload(NamedTuple):
    name: str
    """What the user says last, and so what picks the reply."""
    path: str
    body: dict
    chunks: int
    paced: bool = False

    @property
    def reply(self):
        return [_CHUNK] * self.chunks

    @property
    def request(self):
        content = json.dumps(self.body).encode()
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
    body = {"model": "m", "stream": stream, "messages": [{"role": "user", "content": name}]}
    return Workload(name, "/v1/chat/completions", body, chunks, paced)


def agent(rounds):
    """A coding agent's request: a long system prompt, 20 tools, and rounds of calls. 30 rounds make 100 KB."""
    sentence, code = "Look at a file first, and only then make a change to it.\n", '    total += price("item", 2)\n'
    arguments = {f"arg{n}": {"type": "string", "description": sentence} for n in range(5)}
    schema = {"type": "object", "properties": arguments, "required": ["arg0"]}
    messages = [{"role": "user", "content": "Make the tests pass."}]
    for n in range(rounds):
        call = {"type": "tool_use", "id": f"toolu_{n}", "name": "tool0", "input": {"arg0": f"src/file{n}.py"}}
        result = {"type": "tool_result", "tool_use_id": call["id"], "content": code * 50}
        messages += [
            {"role": "assistant", "content": [{"type": "text", "text": "One more file."}, call]},
            {"role": "user", "content": [result]},
        ]
    messages += [{"role": "assistant", "content": "They pass."}, {"role": "user", "content": "agent"}]
    body = {
        "model": "m",
        "max_tokens": 4096,
        "stream": True,
        "system": [{"type": "text", "text": sentence * 200, "cache_control": {"type": "ephemeral"}}],
        "tools": [{"name": f"tool{n}", "description": sentence * 17, "input_schema": schema} for n in range(20)],
        "messages": messages,
    }
    return Workload("agent", "/v1/messages", body, 20)


def conversation(turns):
    said = [{"role": role, "content": "A sentence or two. " * 10} for role in ("user", "assistant")]
    return SMALL._replace(body={**SMALL.body, "messages": said * (turns - 1) + SMALL.body["messages"]})


SMALL = _chat("small", 10, stream=False)
STREAM = _chat("stream", 100, stream=True)
PACED = _chat("paced", 100, stream=True, paced=True)
AGENT = agent(30)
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
