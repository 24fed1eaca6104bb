"""What a message from a client is, and who deals with it."""

from simulators.conversation import Json, compact_json
from simulators.harness.codex.frontends.app_server.connection import Connection, Request
from simulators.harness.codex.frontends.app_server.methods import METHODS
from simulators.harness.codex.frontends.app_server.methods.table import Method
from simulators.harness.codex.frontends.app_server.state import AppServer
from simulators.harness.codex.settings import validation
from simulators.harness.codex.settings.surface import PARAMETERS
from simulators.harness.formats.jsonrpc import INTERNAL_ERROR, RequestFailed
from simulators.harness.system.errors import Exit, Fatal


def receive(server: AppServer, connection: Connection, text: str) -> None:
    try:
        message = validation.parse(text)
        compact_json(message).encode()  # The real CLI takes no half of a surrogate pair.
    except (validation.Invalid, UnicodeEncodeError) as error:
        _drop(server, str(error))
        return
    match message:
        case {"id": int(identifier) | str(identifier), "method": str(name)}:
            _answer(server, connection, identifier, name, message.get("params"))
        case {"method": str()}:
            pass  # The only notification is `initialized`, and nothing waits for it.
        case {"id": int() | str()} if "result" in message or "error" in message:
            server.questions.answer(message["id"], message)
        case _:
            _drop(server, "data did not match any variant of untagged enum JSONRPCMessage")


def _drop(server: AppServer, problem: str) -> None:
    server.log_error("codex_app_server_transport::transport", f"Failed to deserialize JSONRPCMessage: {problem}")


def _answer(server: AppServer, connection: Connection, identifier: int | str, name: str, params: Json) -> None:
    request = Request(connection, identifier, params if isinstance(params, dict) else {})
    try:
        method = _parse(server, name, params)
        _check_allowed(request, name, method)
        server.runtime.notice(PARAMETERS, {name: request.params})
        with server.lock:
            method.handle(server, request)
    except RequestFailed as failure:
        request.refuse(failure)
    except (Exit, Fatal, OSError) as error:
        request.refuse(RequestFailed(str(error), INTERNAL_ERROR))


def _parse(server: AppServer, name: str, params: Json) -> Method:
    if name not in METHODS:
        server.runtime.not_modelled(f"the method {name!a}")
    try:
        validation.check(name, tuple(METHODS))
        if (shape := METHODS[name].shape) is not None:
            validation.check({} if params is None else {"params": params}, {"params!": shape})
    except validation.Invalid as error:
        raise RequestFailed(f"Invalid request: {error}") from None
    return METHODS[name]


def _check_allowed(request: Request, name: str, method: Method) -> None:
    if not request.connection.client and name != "initialize":
        raise RequestFailed("Not initialized")
    used = (
        [name] if method.is_experimental else [f"{name}.{key}" for key in method.experimental if key in request.params]
    )
    if used and not request.connection.capabilities.get("experimentalApi"):
        raise RequestFailed(f"{used[0]} requires experimentalApi capability")
