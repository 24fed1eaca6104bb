"""The server: its threads, loaded or only saved, and the settings from which they start."""

import os
import re

from simulators.conversation import JsonObject
from simulators.harness.codex.frontends.app_server import settings
from simulators.harness.codex.frontends.app_server.connection import Connection
from simulators.harness.codex.frontends.app_server.hub import Hub
from simulators.harness.codex.frontends.app_server.loaded_thread import LoadedThread
from simulators.harness.codex.frontends.app_server.views import history
from simulators.harness.codex.settings.config import Client, Config
from simulators.harness.codex.settings.flags import Invocation
from simulators.harness.codex.settings.layers import BadConfig
from simulators.harness.codex.store import transcript
from simulators.harness.codex.store.transcript import Thread
from simulators.harness.formats.jsonrpc import RequestFailed
from simulators.harness.runtime import Runtime
from simulators.harness.system import files

ARCHIVE = "archived_sessions"
_NEVER_SET = (
    *("extra", "attachedToThreadId", "parentThreadId", "section", "sectionEnteredAt", "projectId"),
    *("agentNickname", "agentRole", "gitInfo", "daybreakEnabled"),
)


class AppServer(Hub):
    def __init__(self, runtime: Runtime, invocation: Invocation) -> None:
        """Raises `Exit` for settings that the real CLI refuses."""
        super().__init__(runtime)
        self._invocation = invocation
        self.home = Config(runtime, invocation).home
        self.names_path = os.path.join(self.home, "session_index.jsonl")
        self.client: Client | None = None
        """The first that connected, which is the originator of every thread."""
        self.threads: dict[str, LoadedThread] = {}
        self.skill_roots: list[str] = []
        """Shared with every thread's settings."""
        self.first_warnings: list[str] = []
        """Those about the settings that each client is told as it connects."""
        runtime.begin_run(self.home)

    def config(self, cwd: str = "", overrides: JsonObject | None = None, trust: bool = False) -> Config:
        """The files are read anew each time."""
        assert self.client
        try:
            config = Config(self.runtime, self._invocation, cwd, overrides, self.client, trust)
        except BadConfig as error:
            raise RequestFailed(f"failed to load configuration: {error.problem}" + "\n" * bool(error.setting)) from None
        config.extra_skill_folders = self.skill_roots
        return config

    def live(self, identifier: str) -> LoadedThread:
        if (live := self.threads.get(checked_id(identifier))) is None:
            raise RequestFailed(f"thread not found: {identifier}")
        return live

    def find(self, identifier: str) -> Thread:
        """Loaded, saved or archived."""
        if live := self.threads.get(checked_id(identifier)):
            return live.thread
        if path := transcript.find(self.home, identifier) or transcript.find(self.home, identifier, ARCHIVE):
            return self.read(path)
        raise RequestFailed(f"thread not loaded: {identifier}")

    def rollout(self, identifier: str) -> str:
        """The path of a thread that is saved and not archived."""
        if path := transcript.find(self.home, identifier):
            return path
        if transcript.find(self.home, identifier, ARCHIVE):
            advice = f"Run `codex unarchive {identifier}` to unarchive it first."
            raise RequestFailed(f"session {identifier} is archived. {advice}")
        raise RequestFailed(f"no rollout found for thread id {identifier}")

    def read(self, path: str) -> Thread:
        live = self.threads.get(transcript.id_of(path))
        return live.thread if live else Thread.resume(self.runtime, path, keep=True)

    def names(self) -> dict[str, str]:
        return {str(line.get("id")): str(line.get("thread_name")) for line in files.read_lines(self.names_path)}

    def describe(self, thread: Thread, with_turns: bool = False) -> JsonObject:
        meta, live = thread.meta, self.threads.get(thread.id)
        config = live.config if live else None
        created = created_ms(thread) // 1000
        updated = max([created, *(payload.get("completed_at") or 0 for _, payload in list(thread.entries))])
        return {
            "id": thread.id,
            "sessionId": thread.id,
            "forkedFromId": meta.get("forked_from_id"),
            "name": self.names().get(thread.id),
            "preview": history.preview(thread),
            "ephemeral": thread.path is None,
            "path": thread.path,
            "historyMode": "paginated",
            "createdAt": created,
            "updatedAt": updated,
            "recencyAt": updated,
            "cliVersion": meta.get("cli_version", ""),
            "originator": meta.get("originator"),
            "source": meta.get("source", "unknown"),
            "threadSource": meta.get("thread_source"),
            "status": live.audience.status if live else {"type": "notLoaded"},
            "modelProvider": config.provider_name if config else meta.get("model_provider", ""),
            "model": config.model.name if config else thread.settings.get("model"),
            "reasoningEffort": config.settings.get("model_reasoning_effort")
            if config
            else thread.settings.get("effort"),
            "cwd": config.cwd if config else thread.settings.get("cwd") or meta.get("cwd", ""),
            "environments": config and settings.environments(config),
            "canAcceptDirectInput": config and True,
            "daybreakProgramPropagationEnrolled": config and False,
            **dict.fromkeys(_NEVER_SET),
            "turns": self.turns(thread) if with_turns else [],
        }

    def turns(self, thread: Thread) -> list[JsonObject]:
        live = self.threads.get(thread.id)
        return history.turns(thread.entries, live.turn_id if live else "")

    def disconnect(self, connection: Connection) -> None:
        """Its threads go on without it."""
        connection.is_open = False
        with self.lock:
            for members in (self.connections, *(live.audience.members for live in self.threads.values())):
                if connection in members:
                    members.remove(connection)

    def shut_down(self) -> None:
        for connection in list(self.connections):
            self.disconnect(connection)
        with self.lock:
            while self.threads:
                self.threads.popitem()[1].close()


def checked_id(identifier: str, noun: str = "thread") -> str:
    if transcript.is_id(identifier):
        return identifier.lower()
    if stray := re.search(r"[^0-9a-fA-F-]", identifier):
        expected = "an optional prefix of `urn:uuid:` followed by [0-9a-fA-F-]"
        problem = f"invalid character: expected {expected}, found `{stray[0]}` at {stray.end()}"
    else:
        problem = f"invalid length: expected length 32 for simple format, found {len(identifier)}"
    raise RequestFailed(f"invalid {noun} id: {problem}")


def created_ms(thread: Thread) -> int:
    """A thread's id begins with its time."""
    return int(thread.id.replace("-", "")[:12], 16)
