"""The Anthropic Messages API."""

import json

from .replies import chunks, error_message


def side_answer(path, body):
    if path.partition("?")[0] != "/v1/messages":
        return 404, {}
    if body.get("max_tokens") == 1:  # set_model tries the new model this way.
        return 200, response({"text": "OK"}, body, 0)
    return None


def request(path, body):
    return body


def wants_stream(request):
    return request.get("stream")


def error(reply):
    return {"type": "error", "error": {"type": reply.get("type", "api_error"), "message": error_message(reply)}}


def response(reply, request, number):
    return {
        "id": f"msg_{number}",
        "type": "message",
        "role": "assistant",
        "model": request["model"],
        "content": list(_blocks(reply, number)),
        "stop_reason": reply.get("stop", "tool_use" if reply.get("tools") else "end_turn"),
        "stop_sequence": None,
        "usage": {"input_tokens": 100, "output_tokens": 20},
    }


def events(reply, request, number):
    message = response(reply, request, number)
    opening = {"content": [], "stop_reason": None, "usage": {"input_tokens": 100, "output_tokens": 1}}
    yield {"type": "message_start", "message": message | opening}
    for index, block in enumerate(message["content"]):
        emptied, deltas = _in_pieces(block, reply)
        yield {"type": "content_block_start", "index": index, "content_block": block | emptied}
        for delta in deltas:
            yield {"type": "content_block_delta", "index": index, "delta": delta}
        if "fail" in reply and block["type"] == "text":
            break
        yield {"type": "content_block_stop", "index": index}
    if "fail" not in reply:
        ending = {"stop_reason": message["stop_reason"], "stop_sequence": None}
        yield {"type": "message_delta", "delta": ending, "usage": {"output_tokens": 20}}
        yield {"type": "message_stop"}
    elif reply["fail"] == "error":
        yield error(reply)


def _blocks(reply, number):
    if "thinking" in reply:
        yield {"type": "thinking", "thinking": reply["thinking"], "signature": "c2ln"}
    if "text" in reply:
        yield {"type": "text", "text": "".join(chunks(reply))}
    for index, tool in enumerate(reply.get("tools", [])):
        yield {"type": "tool_use", "id": f"toolu_{number}_{index}", **tool}


def _in_pieces(block, reply):
    """The fields that are empty when the block starts, and the deltas that fill them."""
    match block["type"]:
        case "thinking":
            return {"thinking": "", "signature": ""}, [
                {"type": "thinking_delta", "thinking": block["thinking"]},
                {"type": "signature_delta", "signature": block["signature"]},
            ]
        case "text":
            return {"text": ""}, [{"type": "text_delta", "text": chunk} for chunk in chunks(reply)]
        case _:
            return {"input": {}}, [{"type": "input_json_delta", "partial_json": json.dumps(block["input"])}]
