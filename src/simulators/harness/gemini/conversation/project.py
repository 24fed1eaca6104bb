"""What a session shares with its tools and its subagents."""

from __future__ import annotations

import os
import re
from typing import TYPE_CHECKING

from simulators.conversation import Reply, Request, Usage
from simulators.harness.formats import lenient
from simulators.harness.gemini.conversation import failures
from simulators.harness.gemini.hooks.runner import Hooks
from simulators.harness.gemini.policy.permissions import Policy
from simulators.harness.gemini.settings import auth, flags, models, plugins
from simulators.harness.gemini.settings.config import Config
from simulators.harness.gemini.store.stats import Stats
from simulators.harness.gemini.store.transcript import Transcript
from simulators.harness.gemini.tools.declarations import BUILT_IN, Declaration
from simulators.harness.gemini.tools.workspace import Disk
from simulators.harness.model.errors import ModelError
from simulators.harness.model.exchange import Exchange
from simulators.harness.model.source import Model
from simulators.harness.system import files
from simulators.wires.google import WIRE

if TYPE_CHECKING:
    from simulators.harness.gemini.tools.mcp import Server

_BLOCKED_NAME = r"(?i)\.git|node_modules|gha-creds-.*\.json|\.env(?!\.(?:example|sample|template|dist)$)(?:\..*)?"


class App:
    def __init__(self, config: Config, project: str, transcript: Transcript, stats: Stats, model: Model) -> None:
        self.config = config
        self.runtime = config.runtime
        self.project = project
        """The project's folder in the CLI's home, which tools may also use."""
        self.stats = stats
        self.model = model
        self.disk = Disk()
        self.requested_model = models.requested(config)
        self.extensions = plugins.active(config)
        self.policy = Policy(config, [extension.path for extension in self.extensions])
        more = [*config.strings("context.includeDirectories"), *flags.listed(config.arguments, "--include-directories")]
        self.workspace = [config.cwd, *map(config.resolve, more)]
        self.known_tools = {tool.name: tool for tool in BUILT_IN}
        self.servers: dict[str, Server] = {}
        self.switch_to(transcript)

    def switch_to(self, transcript: Transcript) -> None:
        """Set up all that belongs to one session."""
        config = self.config
        self.transcript = transcript
        tables = [lenient.mapping(config.settings, "hooks"), *(extension.hooks for extension in self.extensions)]
        common = {"session_id": transcript.session_id, "transcript_path": transcript.path, "cwd": config.cwd}
        self.hooks = Hooks(config, tables, common, os.path.join(self.project, transcript.session_id, "plans"))
        self._explored = set(files.ancestors(config.cwd))

    def offered_tools(self) -> dict[str, Declaration]:
        hidden = {name for extension in self.extensions for name in extension.excluded_tools}
        if not self.requested_model.startswith("gemini-2"):
            hidden.add("write_todos")
        hidden.add("enter_plan_mode" if self.policy.mode == "plan" else "exit_plan_mode")
        return {
            name: tool for name, tool in self.known_tools.items() if name not in hidden and self.policy.offers(tool)
        }

    def why_out_of_reach(self, path: str) -> str:
        """Empty for a path that tools may use."""
        inside = files.is_inside(path, self.project) or any(_is_open_in(folder, path) for folder in self.workspace)
        if inside and not self.runtime.home.is_off_limits(path):
            return ""
        return (
            f'Path not in workspace: Attempted path "{path}" resolves outside the allowed workspace directories: '
            f"{', '.join(self.workspace)} or the project temp directory: {self.project}"
        )

    def newly_explored(self, path: str) -> list[str]:
        """The workspace's folders on the way to a path that no tool has been to before, outermost first."""
        fresh = [place for place in reversed(files.ancestors(path)) if place not in self._explored]
        self._explored.update(fresh)
        return [place for place in fresh if any(files.is_inside(place, folder) for folder in self.workspace)]

    def ask_aside(self, role: str, request: Request) -> Reply | None:
        """A request outside the conversation. The run goes on without an answer if it fails."""
        started = self.runtime.clock.now()
        reply, problem = None, ""
        try:
            reply = ask_once(self.config, self.model, request)
        except ModelError as error:
            problem = failures.type_of(error)
        usage = reply.usage if reply else Usage()
        self.stats.add_request(request.model, role, self.runtime.clock.now() - started, usage, problem)
        return reply

    def start_servers(self) -> None:
        has_any = lenient.mapping(self.config.settings, "mcpServers") or any(each.servers for each in self.extensions)
        if has_any and self.config.trusted:
            from simulators.harness.gemini.tools import mcp as servers

            self.servers = servers.start_all(self.config, self.extensions)
            self.known_tools |= {tool.name: tool for server in self.servers.values() for tool in server.tools()}


def _is_open_in(folder: str, path: str) -> bool:
    """Some names count as outside the workspace wherever they are."""
    names = os.path.relpath(os.path.realpath(path), os.path.realpath(folder)).split(os.sep)
    return names[0] != os.pardir and not any(re.fullmatch(_BLOCKED_NAME, name) for name in names)


def connect(config: Config) -> Model:
    return config.runtime.model(WIRE, config.base_url)


def ask_once(config: Config, model: Model, request: Request) -> Reply:
    """Without streaming or retries. Raises `ModelError`."""
    request = request._replace(stream=False, headers=auth.headers(config, request.model))
    return Exchange(model, request).complete(config.runtime.cancel)
