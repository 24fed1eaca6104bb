"""Reads the answer in a journal's record: the reply as far as it came, and how it failed."""

import json
import re
from contextlib import suppress

from simulators.conversation import (
    Aside,
    Call,
    Code,
    Failure,
    JsonObject,
    Native,
    Reply,
    ReplyBlock,
    Search,
    Source,
    Text,
    Thought,
    Usage,
    compact_json,
)
from simulators.recording.session import NOTHING, has_content
from simulators.wires import answers
from simulators.wires.base import StreamFailed, Wire
from simulators.wires.errors import read_error

# An error inside a stream has no status, and a replay needs one to choose the envelope.
_STATUS_IN_STREAM = {"overloaded_error": 529, "rate_limit_error": 429, "rate_limit_exceeded": 429}
# Clients decide by these whether to try again, and what to raise.
_STEERING_HEADERS = ("x-should-retry", "x-amzn-errortype")


def answer_of(record: JsonObject, wire: Wire) -> tuple[Reply, JsonObject | None]:
    if "response" not in record:
        return _described(record)
    if (response := record["response"]) is None:
        return NOTHING, {"kind": _ending(record)}
    if record["status"] >= 400:
        return NOTHING, _http_error(record["status"], response)
    reader, fail = wire.reader(), None
    try:
        answers.feed(reader, response)
    except StreamFailed as failed:
        fail = _stream_error(failed.failure)
    except answers.MALFORMED:
        fail = {"kind": "garbage" if record["outcome"] == "complete" else _ending(record)}
    # Whether the client then waited for the end of the body makes no difference.
    if reader.finished:
        return reader.reply(), None
    reply = reader.reply()
    return reply, (fail or {"kind": _ending(record)}) | ({} if has_content(reply) else {"after": 0})


def _ending(record: JsonObject) -> str:
    """The kind of fault that ends an answer as this one ended."""
    if record["outcome"] == "complete":
        return "truncate"
    if record["outcome"] != "cut":
        return "stall"
    kinds = [event.get("kind") for event in record.get("timeline", {}).get("events", ())]
    return "reset" if "reset" in kinds else "disconnect"


def _http_error(status: int, response: JsonObject) -> JsonObject:
    fail: JsonObject = {"status": status, "body": response["body"]}
    with suppress(ValueError):
        failure = read_error(status, json.loads(response["body"]))
        # Google's details say how long to wait, and which quota ran out.
        is_plain = failure.message and '"details"' not in response["body"]
        fail = described_error(failure) if is_plain else {"status": status, "body": failure.body}
    headers = response["headers"]
    for name, seconds in (("retry-after", 1), ("retry-after-ms", 0.001)):
        if re.fullmatch(r"[0-9]{1,9}(\.[0-9]+)?", headers.get(name, "")):
            fail["retry_after"] = round(float(headers[name]) * seconds, 3)
    if steering := {name: headers[name] for name in _STEERING_HEADERS if name in headers}:
        fail["headers"] = steering
    return fail


def _stream_error(failure: Failure) -> JsonObject:
    is_status = re.fullmatch("[45][0-9][0-9]", failure.code)
    status = int(failure.code) if is_status else _STATUS_IN_STREAM.get(failure.code or failure.type, 500)
    return described_error(failure._replace(status=status))


def described_error(failure: Failure) -> JsonObject:
    code = "" if failure.code == str(failure.status) else failure.code
    details = {"message": failure.message, "type": failure.type, "code": code}
    return {"status": failure.status, **{key: value for key, value in details.items() if value}}


def _described(record: JsonObject) -> tuple[Reply, JsonObject | None]:
    """A scenario that a fake played in its own process leaves only the journal's summary."""
    blocks: list[ReplyBlock] = []
    asides: list[tuple[int, Aside]] = []
    for part in record["reply"]:
        if aside := _aside(part):
            asides.append((len(blocks), aside))
        else:
            blocks.append(_block(part))
    reply = Reply("", "", blocks, record["stop"] or "end", Usage(**record.get("usage") or {}), asides=asides)
    if not (fault := record["fault"]):
        return reply, None
    fail = {"status": record["status"]} if record["status"] >= 400 else {"kind": fault["kind"]}
    return reply, fail | ({} if fault["after"] is None else {"after": fault["after"]})


def _block(block: JsonObject) -> ReplyBlock:
    if call := block.get("call"):
        arguments = call["raw_args"] if "raw_args" in call else compact_json(call["args"])
        return Call("", call["name"], arguments, call.get("namespace", ""))
    if "think" in block:
        return Thought(block["think"])
    return Text(block["say"], citations=[_native(cited) or Source(**cited) for cited in block.get("cite", ())])


def _aside(part: JsonObject) -> Aside | None:
    if search := part.get("search"):
        return Search(search["query"], [Source(**page) for page in search["results"]])
    return Code(**part["code"]) if "code" in part else _native(part)


def _native(part: JsonObject) -> Native | None:
    return next((Native(codec, data) for codec, data in part.get("native", {}).items()), None)
