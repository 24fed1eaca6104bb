"""Reads the client's messages and answers them. What can take long runs on a thread, so that reading never stops."""

import json
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from simulators.conversation import JsonObject
from simulators.harness import host, loose
from simulators.harness.cancel import Interrupted
from simulators.harness.errors import Exit, Fatal
from simulators.harness.gemini.acp import catalogue, commands, incoming, login, params
from simulators.harness.gemini.acp.opening import Opener
from simulators.harness.gemini.acp.rpc import INVALID_PARAMS, METHOD_NOT_FOUND, Client, RpcError, internal_error
from simulators.harness.gemini.acp.session import AcpSession
from simulators.harness.gemini.acp.turns import Turns
from simulators.harness.gemini.app import App
from simulators.harness.gemini.config import Config
from simulators.harness.gemini.events import Listener
from simulators.harness.gemini.session import Session
from simulators.harness.gemini.stats import Stats
from simulators.harness.gemini.transcript import Transcript, project_folder

# When stdin closes, the real CLI finishes its work however long that takes. The fake must not be left behind.
_SECONDS_TO_FINISH = 3


class Server:
    def __init__(self, config: Config) -> None:
        self._config = config
        self._runtime = config.runtime
        self._client = Client(config.runtime)
        self._opener = Opener(config, self._client)
        self._sessions: dict[str, Turns] = {}
        self._threads: list[threading.Thread] = []
        self._methods: dict[str, Callable[[JsonObject], None]] = {
            "initialize": partial(self._answer_now, self._initialize),
            "authenticate": partial(self._answer_now, partial(login.authenticate, config)),
            "session/set_mode": partial(self._answer_now, self._set_mode),
            "session/set_model": partial(self._answer_now, self._set_model),
            "session/new": self._open,
            "session/load": self._open,
            "session/prompt": self._prompt,
        }

    def serve(self) -> int:
        own = self._own_session()
        with suppress(Interrupted):
            for line in incoming.lines(self._runtime):
                self._take(line)
            self._client.questions.hang_up()
            self._await_threads()
        self._client.close()
        for turns in list(self._sessions.values()):
            turns.abandon()
        self._await_threads()
        own.end()
        if self._runtime.cancel.signal:
            raise Interrupted
        return 0

    def _own_session(self) -> Session:
        """The process has one that no client sees. It is the only one for which SessionEnd is fired."""
        config, project = self._config, project_folder(self._config)
        transcript = Transcript.new(config, project, self._runtime.ids.uuid())
        return Session(App(config, project, transcript, Stats(), self._opener.model(config)), Listener(), [])

    def _take(self, line: str) -> None:
        try:
            message = json.loads(line)
        except (ValueError, RecursionError) as error:
            self._log(f"Failed to parse JSON message: {error}")
            return
        match message:
            case {"method": _, "id": _}:
                self._take_request(message)
            case {"method": "session/cancel"}:
                try:
                    self._turns(params.checked(message)).cancel()
                except RpcError as error:
                    self._log(f"Error handling notification session/cancel: {error}")
            case {"method": method}:
                self._log(f"Error handling notification {method}: Method not found")
            case {"id": number}:
                if not (isinstance(number, int) and self._client.questions.answer(number, message)):
                    self._log(f"Got response to unknown request {number}")
            case _:
                self._log("Invalid message: it has neither a method nor an id")

    def _take_request(self, request: JsonObject) -> None:
        method = request["method"]
        try:
            if not isinstance(method, str) or method not in self._methods:
                raise RpcError(METHOD_NOT_FOUND, f'"Method not found": {method}', {"method": method})
            params.checked(request)
            self._methods[method](request)
        except RpcError as error:
            self._refuse(request, error)

    def _answer_now(self, handler: Callable[[JsonObject], JsonObject | None], request: JsonObject) -> None:
        self._answer(request, lambda: handler(request["params"]) or {})

    def _answer(self, request: JsonObject, work: Callable[[], JsonObject]) -> None:
        try:
            result = work()
        except host.HostGone:
            return
        except RpcError as error:
            self._refuse(request, error)
        except Exception as error:
            # Whatever has gone wrong, the client must not be left waiting.
            cause = (
                f"sim: {error}" if isinstance(error, Fatal) else str(error) if isinstance(error, Exit) else repr(error)
            )
            self._refuse(request, internal_error(cause))
        else:
            self._reply(request, result=result)

    def _refuse(self, request: JsonObject, error: RpcError) -> None:
        self._log(f"Error handling request {request['method']}: {loose.text(error.fields, 'data', 'details') or error}")
        self._reply(request, error=error.fields)

    def _reply(self, request: JsonObject, **fields: JsonObject) -> None:
        self._client.send(
            "result" if request["method"] == "session/prompt" else "response", {"id": request["id"], **fields}
        )

    def _initialize(self, given: JsonObject) -> JsonObject:
        self._opener.file_system = loose.mapping(given, "clientCapabilities", "fs")
        return catalogue.agent(self._runtime.version)

    def _set_mode(self, given: JsonObject) -> None:
        self._turns(given).session.set_mode(given["modeId"])

    def _set_model(self, given: JsonObject) -> None:
        self._turns(given).session.app.requested_model = given["modelId"]

    def _open(self, request: JsonObject) -> None:
        given, is_new = request["params"], request["method"] == "session/new"
        session_id = self._runtime.ids.uuid() if is_new else given["sessionId"]
        if replaced := self._sessions.get(session_id):
            replaced.abandon()
        opened: list[AcpSession] = []

        def work() -> JsonObject:
            opened.append(session := self._opener.new(given, session_id) if is_new else self._opener.load(given))
            self._sessions[session_id] = Turns(session)
            return ({"sessionId": session_id} if is_new else {}) | catalogue.choices(session.app)

        def job() -> None:
            self._answer(request, work)
            for session in opened:
                session.updates.send("available_commands_update", availableCommands=commands.AVAILABLE)

        self._start(job)

    def _prompt(self, request: JsonObject) -> None:
        given = request["params"]
        self._start(self._turns(given).add(given["prompt"], partial(self._answer, request)))

    def _turns(self, given: JsonObject) -> Turns:
        if given["sessionId"] not in self._sessions:
            raise RpcError(INVALID_PARAMS, f"Session not found: {given['sessionId']}")
        return self._sessions[given["sessionId"]]

    def _start(self, job: Callable[[], None]) -> None:
        thread = threading.Thread(target=job, daemon=True)
        self._threads = [*filter(threading.Thread.is_alive, self._threads), thread]
        thread.start()

    def _await_threads(self) -> None:
        deadline = time.monotonic() + _SECONDS_TO_FINISH
        for thread in self._threads:
            thread.join(deadline - time.monotonic())

    def _log(self, line: str) -> None:
        self._runtime.console.err(f"{line}\n")
