"""The Gemini API."""

import json

from simulators.verify.comparing.values import get

from .replies import chunks, error_message

_DEFAULT_USAGE = {"promptTokenCount": 100, "candidatesTokenCount": 20, "totalTokenCount": 120}
_ROUTE = {"complexity_reasoning": "Short.", "complexity_score": 1, "reasoning": "Short.", "model_choice": "flash"}


def side_answer(path, body):
    if ":countTokens" in path:
        return 200, {"totalTokens": 100}
    if ":generateContent" in path:
        # The router asks for JSON. A session's title is plain text.
        wants_json = get(body, "generationConfig", "responseMimeType") == "application/json"
        return 200, response({"text": json.dumps(_ROUTE) if wants_json else "Side answer."}, body, 0)
    if ":streamGenerateContent" not in path:
        return 404, {}
    return None


def request(path, body):
    """Only the path names the model. With it, `watch` can find "models/NAME:"."""
    return body | {"path": path}


def wants_stream(request):
    return ":streamGenerateContent" in request["path"]


def error(reply):
    status = reply.get("type", "INTERNAL")
    return {"error": {"code": reply.get("status", 500), "message": error_message(reply), "status": status}}


def response(reply, request, number):
    return _finished(list(_parts(reply)), reply)


def events(reply, request, number):
    *earlier, last = list(_parts(reply)) or [{"text": ""}]
    for part in earlier:
        yield _unfinished([part])
    yield _unfinished([last]) if "fail" in reply else _finished([last], reply)
    if reply.get("fail") == "error":
        yield error(reply)


def _parts(reply):
    if "thinking" in reply:
        yield {"text": reply["thinking"], "thought": True}
    for chunk in chunks(reply):
        yield {"text": chunk}
    for tool in reply.get("tools", []):
        yield {"functionCall": {"name": tool["name"], "args": tool["input"]}}


def _candidate(parts):
    return {"content": {"role": "model", "parts": parts}, "index": 0}


def _unfinished(parts):
    return {"candidates": [_candidate(parts)]}


def _finished(parts, reply):
    return {
        "candidates": [_candidate(parts) | {"finishReason": reply.get("stop", "STOP")}],
        "usageMetadata": _DEFAULT_USAGE | reply.get("usage", {}),
    }
