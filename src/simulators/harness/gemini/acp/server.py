"""Reads the client's messages and answers them. What can take long runs on a thread, so that reading never stops."""

import json
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from simulators.conversation import JsonObject
from simulators.harness import host, loose
from simulators.harness.cancel import Interrupted
from simulators.harness.gemini.acp import catalogue, commands, incoming, login, params
from simulators.harness.gemini.acp.opening import Opener
from simulators.harness.gemini.acp.rpc import INVALID_PARAMS, METHOD_NOT_FOUND, Client, RpcError, as_rpc_error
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
        self._announcing = threading.Lock()
        """Held from a new session's answer to its first update, so that nothing comes between them."""
        self._methods: dict[str, Callable[[JsonObject], None]] = {
            "initialize": self._initialize,
            "authenticate": self._authenticate,
            "session/new": self._new,
            "session/load": self._load,
            "session/prompt": self._prompt,
            "session/set_mode": self._set_mode,
            "session/set_model": self._set_model,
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
        with self._answering_errors(request):
            if not isinstance(method, str) or method not in self._methods:
                raise RpcError(METHOD_NOT_FOUND, f'"Method not found": {method}', {"method": method})
            params.checked(request)
            self._methods[method](request)

    def _initialize(self, request: JsonObject) -> None:
        self._opener.file_system = loose.mapping(request, "params", "clientCapabilities", "fs")
        self._reply(request, result=catalogue.agent(self._runtime.version))

    def _authenticate(self, request: JsonObject) -> None:
        login.authenticate(self._config, request["params"])
        self._reply(request, result={})

    def _set_mode(self, request: JsonObject) -> None:
        self._turns(request["params"]).session.set_mode(request["params"]["modeId"])
        self._reply(request, result={})

    def _set_model(self, request: JsonObject) -> None:
        self._turns(request["params"]).session.app.requested_model = request["params"]["modelId"]
        self._reply(request, result={})

    def _new(self, request: JsonObject) -> None:
        new_id = self._runtime.ids.uuid()
        self._start(request, lambda: self._add(request, self._opener.new(request["params"], new_id), sessionId=new_id))

    def _load(self, request: JsonObject) -> None:
        if replaced := self._sessions.get(request["params"]["sessionId"]):
            replaced.abandon()
        self._start(request, lambda: self._add(request, self._opener.load(request["params"])))

    def _add(self, request: JsonObject, session: AcpSession, **fields: str) -> None:
        with self._announcing:
            self._sessions[session.transcript.session_id] = Turns(session)
            self._reply(request, result=fields | catalogue.choices(session.app))
            session.updates.send("available_commands_update", availableCommands=commands.AVAILABLE)

    def _prompt(self, request: JsonObject) -> None:
        turns = self._turns(request["params"])
        number = turns.admit()

        def take_turn() -> None:
            # An error, too, is answered before the next turn begins.
            with turns.taking(number) as session, self._answering_errors(request):
                self._reply(request, result=session.take_turn(request["params"]["prompt"]))

        self._start(request, take_turn)

    def _turns(self, given: JsonObject) -> Turns:
        with self._announcing:
            if given["sessionId"] not in self._sessions:
                raise RpcError(INVALID_PARAMS, f"Session not found: {given['sessionId']}")
            return self._sessions[given["sessionId"]]

    @contextmanager
    def _answering_errors(self, request: JsonObject) -> Iterator[None]:
        """Whatever goes wrong, a client that is still there is not left waiting."""
        try:
            yield
        except host.HostGone:
            return
        except Exception as error:
            refusal = as_rpc_error(error)
            cause = loose.text(refusal.fields, "data", "details") or refusal
            self._log(f"Error handling request {request['method']}: {cause}")
            self._reply(request, error=refusal.fields)

    def _reply(self, request: JsonObject, **fields: JsonObject) -> None:
        event = "result" if request["method"] == "session/prompt" else "response"
        self._client.send(event, {"id": request["id"], **fields})

    def _start(self, request: JsonObject, job: Callable[[], None]) -> None:
        thread = threading.Thread(target=self._answering_errors(request)(job), daemon=True)
        self._threads = [*filter(threading.Thread.is_alive, self._threads), thread]
        thread.start()

    def _await_threads(self) -> None:
        deadline = time.monotonic() + _SECONDS_TO_FINISH
        for thread in self._threads:
            thread.join(deadline - time.monotonic())

    def _log(self, line: str) -> None:
        self._runtime.console.err(f"{line}\n")
