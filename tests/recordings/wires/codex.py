"""The OpenAI Responses API."""

import json

from simulators.verify.comparing.values import without

from .replies import chunks, error_message

_DEFAULT_USAGE = {"input": 100, "cached": 0, "output": 20, "reasoning": 0}
_EMPTY_WHEN_ADDED = {"message": {"content": []}, "reasoning": {"summary": []}}


def side_answer(path, body):
    if path != "/v1/responses":
        return 404, {}
    if not body:  # A WebSocket handshake. 426 sends codex to plain HTTP at once.
        return 426, {}
    return None


def request(path, body):
    return body


def wants_stream(request):
    return request.get("stream")


def error(reply):
    kind = reply.get("type", "server_error")
    return {"error": {"message": error_message(reply), "type": kind, "param": None, "code": reply.get("code")}}


def response(reply, request, number):
    tokens = _DEFAULT_USAGE | reply.get("usage", {})
    return {
        "id": f"resp_{number}",
        "object": "response",
        "status": "completed",
        "model": request["model"],
        "output": list(_items(reply, number)),
        "usage": {
            "input_tokens": tokens["input"],
            "input_tokens_details": {"cached_tokens": tokens["cached"]},
            "output_tokens": tokens["output"],
            "output_tokens_details": {"reasoning_tokens": tokens["reasoning"]},
            "total_tokens": tokens["input"] + tokens["output"],
        },
    }


def events(reply, request, number):
    whole = response(reply, request, number)
    yield {"type": "response.created", "response": whole | {"status": "in_progress", "output": [], "usage": None}}
    for index, item in enumerate(whole["output"]):
        emptied = _EMPTY_WHEN_ADDED.get(item["type"], {})
        yield {"type": "response.output_item.added", "output_index": index, "item": item | emptied}
        yield from _deltas(item, index, reply)
        if "fail" in reply and item["type"] == "message":
            break
        yield {"type": "response.output_item.done", "output_index": index, "item": item}
    if "fail" not in reply:
        yield {"type": "response.completed", "response": whole}
    elif reply["fail"] == "error":
        failure = {"code": reply.get("code", "server_error"), "message": error_message(reply)}
        yield {"type": "response.failed", "response": whole | {"status": "failed", "output": [], "error": failure}}


def _items(reply, number):
    if "thinking" in reply:
        summary = [{"type": "summary_text", "text": reply["thinking"]}]
        yield {"type": "reasoning", "id": f"rs_{number}", "summary": summary}
    if "text" in reply:
        content = [{"type": "output_text", "text": "".join(chunks(reply)), "annotations": []}]
        yield {"type": "message", "id": f"msg_{number}", "role": "assistant", "status": "completed", "content": content}
    for index, tool in enumerate(reply.get("tools", [])):
        call = {"id": f"fc_{number}_{index}", "call_id": f"call_{number}_{index}", **without(tool, {"input"})}
        if isinstance(tool["input"], str):
            yield {"type": "custom_tool_call", **call, "input": tool["input"]}
        else:
            yield {"type": "function_call", **call, "arguments": json.dumps(tool["input"])}


def _deltas(item, index, reply):
    place = {"item_id": item["id"], "output_index": index}
    if item["type"] == "reasoning":
        place["summary_index"] = 0
        yield {"type": "response.reasoning_summary_part.added", **place, "part": {"type": "summary_text", "text": ""}}
        yield {"type": "response.reasoning_summary_text.delta", **place, "delta": reply["thinking"]}
        yield {"type": "response.reasoning_summary_text.done", **place, "text": reply["thinking"]}
    elif item["type"] == "message":
        for chunk in chunks(reply):
            yield {"type": "response.output_text.delta", **place, "content_index": 0, "delta": chunk}
