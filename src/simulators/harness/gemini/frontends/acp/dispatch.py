"""What a line from the client is, and who deals with it."""

import json

from simulators.harness.formats.jsonrpc import METHOD_NOT_FOUND, RequestFailed
from simulators.harness.gemini.frontends.acp import params
from simulators.harness.gemini.frontends.acp.connection import Connection, Request
from simulators.harness.gemini.frontends.acp.methods import Methods


def receive(methods: Methods, connection: Connection, text: str) -> None:
    try:
        message = json.loads(text)
    except (ValueError, RecursionError) as error:
        connection.log(f"Failed to parse JSON message: {error}")
        return
    match message:
        case {"method": name, "id": _}:
            request = Request(connection, message)
            with request.refusing_errors():
                if not isinstance(name, str) or name not in methods.handlers:
                    raise RequestFailed(f'"Method not found": {name}', METHOD_NOT_FOUND, {"method": name})
                params.checked(message)
                methods.handlers[name](request)
        case {"method": "session/cancel"}:
            try:
                methods.cancel(params.checked(message))
            except RequestFailed as failure:
                connection.log(f"Error handling notification session/cancel: {failure}")
        case {"method": name}:
            connection.log(f"Error handling notification {name}: Method not found")
        case {"id": number}:
            if not (isinstance(number, int) and connection.questions.answer(number, message)):
                connection.log(f"Got response to unknown request {number}")
        case _:
            connection.log("Invalid message: it has neither a method nor an id")
