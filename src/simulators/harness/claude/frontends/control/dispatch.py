"""What a line from the host is, and who deals with it."""

import json

from simulators.conversation import Json, JsonObject, Refused
from simulators.harness.claude.frontends.control.backlog import Prompt
from simulators.harness.claude.frontends.control.connection import Connection, Request
from simulators.harness.claude.frontends.control.methods import Methods
from simulators.harness.claude.store import messages
from simulators.harness.formats import lenient
from simulators.harness.system.errors import Exit


def receive(methods: Methods, connection: Connection, frame: JsonObject) -> None:
    """A line of any other type is passed over."""
    match frame.get("type"):
        case "user" if _is_prompt(lenient.mapping(frame, "message")):
            methods.submit(Prompt(frame))
        case "control_request":
            if not frame.get("request"):
                raise Exit(1, "Error: Missing request on control_request")
            methods.handle(Request(connection, frame))
        case "control_response":
            connection.take(frame)


def parsed(line: str) -> JsonObject:
    try:
        value: Json = json.loads(line.encode())
        problem = "TypeError" if value is None else ""
    except (ValueError, RecursionError):
        problem = "SyntaxError"
    if problem:
        raise Exit(1, f"Error parsing streaming input line (type=unknown, {len(line)} chars): {problem}")
    return lenient.mapping(value)


def _is_prompt(message: JsonObject) -> bool:
    if message.get("role") != "user":
        raise Exit(1, f"Error: Expected message role 'user', got '{message.get('role', 'undefined')}'")
    if not isinstance(message.get("content"), str | list):
        return False
    try:
        messages.blocks_of(message)
    except Refused as error:
        raise Exit(1, f"Error: Invalid user message: {error}") from None
    return True
