"""Makes sessions. Each has its own folder, settings and MCP servers."""

import os
import re
import threading

from simulators.conversation import JsonObject
from simulators.harness.formats import lenient
from simulators.harness.formats.jsonrpc import INVALID_PARAMS, RequestFailed
from simulators.harness.gemini.conversation.client import ModelClient, connect
from simulators.harness.gemini.conversation.events import Listener
from simulators.harness.gemini.conversation.project import Project
from simulators.harness.gemini.conversation.session import Session
from simulators.harness.gemini.frontends.acp import params, replay
from simulators.harness.gemini.frontends.acp.connection import AUTH_REQUIRED, Connection, internal_error
from simulators.harness.gemini.frontends.acp.editor_files import EditorFiles
from simulators.harness.gemini.frontends.acp.reporter import Reporter
from simulators.harness.gemini.frontends.acp.session import LiveSession
from simulators.harness.gemini.settings import auth
from simulators.harness.gemini.settings.config import Config
from simulators.harness.gemini.store import saved_sessions
from simulators.harness.gemini.store.stats import Stats
from simulators.harness.gemini.store.transcript import Transcript, project_folder
from simulators.harness.gemini.tools.toolbox import Toolbox
from simulators.harness.model.source import Model


class Opener:
    def __init__(self, config: Config, connection: Connection) -> None:
        self.file_system: JsonObject = {}
        """What the client has said that it can do with files."""
        self._config = config
        self._connection = connection
        self._lock = threading.Lock()
        self._models: dict[tuple[str, bool], Model] = {}

    def unseen(self) -> Session:
        """The process has a session that no client sees. It is the only one for which SessionEnd is fired."""
        config, folder = self._config, project_folder(self._config)
        transcript = Transcript.new(config, folder, config.runtime.ids.uuid())
        client = ModelClient(config, self._model(config), Stats())
        project = Project(config, folder)
        session = Session(project, Toolbox(config, project.extensions), client, transcript, Listener())
        session.open()
        return session

    def new(self, request: JsonObject, session_id: str) -> LiveSession:
        config = self._configure(request)
        folder = project_folder(config)
        return self._open(config, folder, Transcript.new(config, folder, session_id), None)

    def load(self, request: JsonObject) -> LiveSession:
        reference = request["sessionId"]
        if not re.fullmatch(r"[\w-]+", reference, re.ASCII):
            raise RequestFailed("Invalid session identifier format.", INVALID_PARAMS)
        config = self._configure(request)
        folder = project_folder(config)
        sessions = saved_sessions.all_in(folder, even_empty=reference != "latest" and not reference.isdecimal())
        found = (
            saved_sessions.latest(sessions)
            if reference == "latest" and sessions
            else saved_sessions.find(sessions, reference)
        )
        if found is None:
            raise internal_error(saved_sessions.not_found(folder, reference) if sessions else saved_sessions.NONE_FOUND)
        session = self._open(config, folder, Transcript(config, reference, found.path), found)
        replay.tell(session.reporter, found)
        return session

    def _model(self, config: Config) -> Model:
        """Sessions share one, so that a scenario's counters last for the process."""
        with self._lock:
            if (place := (config.base_url, config.uses_vertex)) not in self._models:
                self._models[place] = connect(config)
            return self._models[place]

    def _configure(self, request: JsonObject) -> Config:
        runtime = self._config.runtime.branch()
        if not os.path.isdir(request["cwd"]):
            raise internal_error(f"Directory does not exist: {request['cwd']}")
        runtime.cwd = os.path.abspath(request["cwd"])
        config = Config(runtime, self._config.arguments, self._config.login)
        if auth.lacks_key(config):
            raise RequestFailed("Gemini API key is missing or not configured.", AUTH_REQUIRED)
        given = {server["name"]: _as_setting(server) for server in request["mcpServers"]}
        config.settings.servers |= given
        return config

    def _open(
        self, config: Config, folder: str, transcript: Transcript, earlier: saved_sessions.SavedSession | None
    ) -> LiveSession:
        reporter = Reporter(config, self._connection, transcript.session_id)
        client = ModelClient(config, self._model(config), Stats())
        project = Project(config, folder, EditorFiles(config, reporter, self.file_system))
        toolbox = Toolbox(config, project.extensions)
        session = LiveSession(project, toolbox, client, transcript, reporter)
        toolbox.start_servers()
        session.open(earlier.history() if earlier else [])
        return session


def _as_setting(server: JsonObject) -> JsonObject:
    def pairs(key: str) -> dict[str, str]:
        return {lenient.text(pair, "name"): lenient.text(pair, "value") for pair in lenient.objects(server, key)}

    if params.is_remote(server):
        return {"type": server["type"], "url": server["url"], "headers": pairs("headers")}
    return {"command": server["command"], "args": server["args"], "env": pairs("env")}
