"""What each request of the client does. What can take long runs on a thread, so that reading never stops."""

import threading
import time
from collections.abc import Callable

from simulators.conversation import JsonObject
from simulators.harness.formats import lenient
from simulators.harness.formats.jsonrpc import INVALID_PARAMS, RequestFailed
from simulators.harness.gemini.frontends.acp import catalogue, login, slash_commands
from simulators.harness.gemini.frontends.acp.connection import Request
from simulators.harness.gemini.frontends.acp.opening import Opener
from simulators.harness.gemini.frontends.acp.session import LiveSession
from simulators.harness.gemini.frontends.acp.turns import Turns
from simulators.harness.gemini.settings.config import Config


class Methods:
    def __init__(self, config: Config, opener: Opener) -> None:
        self._config = config
        self._opener = opener
        self._sessions: dict[str, Turns] = {}
        self._threads: list[threading.Thread] = []
        self._announcing = threading.Lock()
        """Held from a new session's answer to its first update, so that nothing comes between them."""
        self.handlers: dict[str, Callable[[Request], None]] = {
            "initialize": self._initialize,
            "authenticate": self._authenticate,
            "session/new": self._new,
            "session/load": self._load,
            "session/prompt": self._prompt,
            "session/set_mode": self._set_mode,
            "session/set_model": self._set_model,
        }

    def cancel(self, params: JsonObject) -> None:
        self._turns(params).cancel()

    def abandon_turns(self) -> None:
        for turns in list(self._sessions.values()):
            turns.abandon()

    def finish(self, seconds: float) -> None:
        """Wait at most this long for the requests that are under way."""
        deadline = time.monotonic() + seconds
        for thread in self._threads:
            thread.join(deadline - time.monotonic())

    def _initialize(self, request: Request) -> None:
        self._opener.file_system = lenient.mapping(request.params, "clientCapabilities", "fs")
        request.reply(catalogue.agent(self._config.runtime.version))

    def _authenticate(self, request: Request) -> None:
        login.authenticate(self._config, request.params)
        request.reply({})

    def _set_mode(self, request: Request) -> None:
        self._turns(request.params).session.set_mode(request.params["modeId"])
        request.reply({})

    def _set_model(self, request: Request) -> None:
        self._turns(request.params).session.client.requested = request.params["modelId"]
        request.reply({})

    def _new(self, request: Request) -> None:
        new_id = self._config.runtime.ids.uuid()
        self._start(request, lambda: self._add(request, self._opener.new(request.params, new_id), sessionId=new_id))

    def _load(self, request: Request) -> None:
        """A session that is open is replaced, once its turn has stopped writing to the transcript."""
        turns = self._sessions.get(request.params["sessionId"])
        if turns is None:
            self._start(request, lambda: self._add(request, self._opener.load(request.params)))
            return
        number = turns.admit()

        def replace() -> None:
            with turns.taking(number) as replaced:
                session = self._opener.load(request.params)
                replaced.toolbox.close_servers()
                self._add(request, session)

        self._start(request, replace)

    def _add(self, request: Request, session: LiveSession, **fields: str) -> None:
        with self._announcing:
            self._sessions[session.transcript.session_id] = Turns(session)
            request.reply(fields | catalogue.choices(session))
            session.reporter.send("available_commands_update", availableCommands=slash_commands.AVAILABLE)

    def _prompt(self, request: Request) -> None:
        turns = self._turns(request.params)
        number = turns.admit()

        def take_turn() -> None:
            # An error, too, is answered before the next turn begins.
            with turns.taking(number) as session, request.refusing_errors():
                request.reply(session.take_turn(request.params["prompt"]))

        self._start(request, take_turn)

    def _turns(self, params: JsonObject) -> Turns:
        with self._announcing:
            if params["sessionId"] not in self._sessions:
                raise RequestFailed(f"Session not found: {params['sessionId']}", INVALID_PARAMS)
            return self._sessions[params["sessionId"]]

    def _start(self, request: Request, job: Callable[[], None]) -> None:
        thread = threading.Thread(target=request.refusing_errors()(job), daemon=True)
        self._threads = [*filter(threading.Thread.is_alive, self._threads), thread]
        thread.start()
