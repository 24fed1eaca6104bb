"""Prompts that come as JSON lines on stdin, one turn each."""

import os
from collections.abc import Iterator

from simulators.conversation import Json, JsonObject, Refused
from simulators.harness import loose
from simulators.harness.claude import prompts
from simulators.harness.errors import Exit
from simulators.harness.hooks import json_object
from simulators.harness.runtime import Runtime


def streamed(runtime: Runtime) -> Iterator[Json]:
    """The content of each user message."""
    for line in filter(str.strip, _lines(runtime)):
        runtime.recorder.write("stdin", {"text": line})
        if (document := json_object(line)) is None:
            raise Exit(1, f"Error parsing streaming input line (type=unknown, {len(line)} chars): SyntaxError")
        if document.get("type") == "control_request":
            runtime.not_modelled("the control protocol")
            raise Exit(1)
        if document.get("type") == "user":
            yield _content(loose.mapping(document, "message"))


def _content(message: JsonObject) -> Json:
    if message.get("role") != "user":
        raise Exit(1, f"Error: Expected message role 'user', got '{message.get('role', 'undefined')}'")
    try:
        prompts.blocks_of(message)
    except Refused as error:
        raise Exit(1, f"Error: Invalid user message: {error}") from None
    return message.get("content") or ""


def _lines(runtime: Runtime) -> Iterator[str]:
    unread = b""
    while chunk := _read(runtime):
        *lines, unread = (unread + chunk).split(b"\n")
        yield from (line.decode(errors="replace") for line in lines)
    yield unread.decode(errors="replace")


def _read(runtime: Runtime) -> bytes:
    try:
        runtime.cancel.wait(None, read=[0])
        return os.read(0, 1 << 20)
    except OSError:
        return b""
