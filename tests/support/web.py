"""Plain HTTP, for what the SDKs hide or will not send."""

import http.client
import json
from contextlib import closing, contextmanager
from dataclasses import dataclass
from urllib.parse import urlsplit


@dataclass
class Answer:
    status: int
    headers: dict
    content: bytes

    @property
    def json(self):
        return json.loads(self.content)

    @property
    def events(self):
        lines = [line[6:] for line in self.content.decode().split("\n") if line.startswith("data: ")]
        return [json.loads(line) for line in lines if line != "[DONE]"]

    @property
    def message(self):
        error = self.json.get("error", self.json)
        return error if isinstance(error, str) else error["message"]


@contextmanager
def opened(method, url, body=None, headers=None):
    parts = urlsplit(url)
    with closing(http.client.HTTPConnection(parts.netloc, timeout=30)) as connection:
        data = (
            body.encode()
            if isinstance(body, str)
            else body
            if isinstance(body, bytes | None)
            else json.dumps(body).encode()
        )
        connection.request(method, parts.path + (f"?{parts.query}" if parts.query else ""), data, headers or {})
        with connection.getresponse() as response:
            yield response


def call(method, url, body=None, headers=None):
    with opened(method, url, body, headers) as response:
        return Answer(response.status, {k.lower(): v for k, v in response.getheaders()}, response.read())


def post(url, body=None, headers=None):
    return call("POST", url, body, headers)


def get(url, headers=None):
    return call("GET", url, None, headers)


def user(text):
    return {"role": "user", "content": text}


def chat(url, *messages, headers=None, **fields):
    """A Chat Completions request; a string is a user's message."""
    messages = [user(message) if isinstance(message, str) else message for message in messages or ["hi"]]
    return post(f"{url}/v1/chat/completions", {"model": "m", "messages": messages, **fields}, headers)


def said(answer):
    assert answer.status == 200, answer.content
    return answer.json["choices"][0]["message"]["content"]


def tools(*names):
    return [{"type": "function", "function": {"name": name, "parameters": {"type": "object"}}} for name in names]


def follow_up(answer, *results):
    """The messages that carry a reply's calls and their results back."""
    message = answer.json["choices"][0]["message"]
    pairs = zip(message["tool_calls"], results, strict=True)
    return [message, *({"role": "tool", "tool_call_id": made["id"], "content": text} for made, text in pairs)]


# For each way to reach a model: its path, its path when streaming, and the smallest body.
_MESSAGES = {"model": "m", "max_tokens": 1000, "messages": [user("hi")]}
_CHAT = {"model": "m", "messages": [user("hi")]}
_RESPONSES = {"model": "m", "input": "hi"}
_CONTENTS = {"contents": [{"role": "user", "parts": [{"text": "hi"}]}]}
_VERTEX = "/v1/projects/p/locations/l/publishers"
ENDPOINTS = {
    "anthropic": ("/v1/messages", None, _MESSAGES),
    "chat": ("/v1/chat/completions", None, _CHAT),
    "responses": ("/v1/responses", None, _RESPONSES),
    "google": ("/v1beta/models/m:generateContent", "/v1beta/models/m:streamGenerateContent?alt=sse", _CONTENTS),
    "converse": ("/model/m/converse", "/model/m/converse-stream", {"messages": [user([{"text": "hi"}])]}),
    "invoke": ("/model/m/invoke", "/model/m/invoke-with-response-stream", _MESSAGES),
    "azure-chat": ("/openai/deployments/m/chat/completions?api-version=1", None, _CHAT),
    "azure-responses": ("/openai/v1/responses", None, _RESPONSES),
    "azure-anthropic": ("/anthropic/v1/messages", None, _MESSAGES),
    "vertex-gemini": (
        f"{_VERTEX}/google/models/m:generateContent",
        f"{_VERTEX}/google/models/m:streamGenerateContent?alt=sse",
        _CONTENTS,
    ),
    "vertex-claude": (f"{_VERTEX}/anthropic/models/m:rawPredict", None, _MESSAGES),
    "ollama": ("/api/chat", None, {**_CHAT, "stream": False}),
    "interactions": ("/v1beta/interactions", None, _RESPONSES),
}


def smallest(endpoint, stream=False, **fields):
    path, streaming_path, body = ENDPOINTS[endpoint]
    if stream and streaming_path:
        return streaming_path, {**body, **fields}
    return path, {**body, **({"stream": True} if stream else {}), **fields}


def ask(url, endpoint, stream=False, headers=None, **fields):
    path, body = smallest(endpoint, stream, **fields)
    return post(url + path, body, headers)
