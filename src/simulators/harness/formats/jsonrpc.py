"""JSON-RPC's errors. How a message is framed, checked and refused differs with each CLI, and so is not here."""

from simulators.conversation import Json, JsonObject

INVALID_REQUEST = -32600
METHOD_NOT_FOUND = -32601
INVALID_PARAMS = -32602
INTERNAL_ERROR = -32603


class RequestFailed(Exception):
    def __init__(self, message: str, code: int = INVALID_REQUEST, data: Json = None) -> None:
        super().__init__(message)
        self.fields: JsonObject = {"code": code, "message": message, **({} if data is None else {"data": data})}
        """The `error` of the response."""
