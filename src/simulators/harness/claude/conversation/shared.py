"""What all the conversations of one process share."""

from __future__ import annotations

import os
from collections.abc import Callable
from typing import TYPE_CHECKING

from simulators.conversation import JsonObject, Usage
from simulators.harness.claude.conversation import prompts, requests
from simulators.harness.claude.events import Events
from simulators.harness.claude.hooks.firing import Hooks
from simulators.harness.claude.settings import memory, plugins
from simulators.harness.claude.settings.config import Config
from simulators.harness.claude.settings.definitions import Definitions
from simulators.harness.claude.settings.models import Ledger
from simulators.harness.claude.store import transcript
from simulators.harness.claude.store.transcript import Transcript
from simulators.harness.claude.tools import declarations as tools
from simulators.harness.claude.tools import mcp_servers as servers
from simulators.harness.runtime import Runtime
from simulators.wires.anthropic import WIRE

if TYPE_CHECKING:
    from simulators.harness.claude.store.checkpoints import Checkpoints
    from simulators.harness.claude.tools.approvals import Approver
    from simulators.harness.claude.tools.tasks import Task

_SIGINT = 2


class App:
    def __init__(self, runtime: Runtime, config: Config, output: Callable[[Runtime, Config], Events] = Events) -> None:
        self.runtime = runtime
        self.config = config
        self.model = runtime.model(WIRE, config.base_url)
        self.events = output(runtime, config)
        self.plugins = plugins.enabled(config)
        self.definitions = Definitions(config, self.plugins)
        self.servers = servers.configured(config, self.plugins)
        self.hooks = Hooks(self)
        self.memory = memory.load(config)
        self.mode = config.mode
        self.mode_before_plan = "default"
        self.rules = config.rules()
        self.approver: Approver | None = None
        """A host or a person who can be asked about a call."""
        self.output_schema = tools.output_schema(config)
        self.mcp_tools: dict[str, tuple[servers.Server, JsonObject]] = {}
        self.cwd = config.cwd
        """Where the shell stands."""
        self.granted: list[str] = []
        """Allow rules that last until the turn ends."""
        self.denials: list[JsonObject] = []
        self.seen_files: set[str] = set()
        self.checkpoints: Checkpoints | None = None
        self.tasks: list[Task] = []
        """Those in the background that the model has yet to hear the end of."""
        self.begin_session(config.arguments.last("--session-id") or runtime.ids.uuid())

    def begin_session(self, session_id: str) -> None:
        self.session_id = self.events.session_id = session_id
        self.transcript = Transcript(self.runtime, self.config, session_id)
        self.prompt_id = ""
        self.ledger = Ledger()
        self.recent = Ledger()
        """Since the last result."""

    def connect(self) -> None:
        for server in self.servers:
            if not server.is_hosted:
                server.connect(self.runtime, self.project_env())
        self.list_mcp_tools()

    def list_mcp_tools(self) -> None:
        self.mcp_tools = {name: (server, tool) for server in self.servers for name, tool in server.tools().items()}

    def set_mode(self, mode: str) -> None:
        if mode != self.mode:
            self.mode_before_plan, self.mode = self.mode, mode
            self.events.mode_changed(mode)

    def rename(self, title: str, **fields: bool) -> None:
        self.transcript.remark("custom-title", customTitle=title)
        self.events.system("session_title_changed", title=title, **fields)

    @property
    def has_key(self) -> bool:
        return "x-api-key" in prompts.credential(self.config) or not self.runtime.needs_credentials(
            self.config.base_url
        )

    @property
    def is_terminated(self) -> bool:
        """A signal other than SIGINT has come, after which nothing more is printed."""
        return self.runtime.cancel.signal not in (0, _SIGINT)

    def charge(self, model: str, usage: Usage) -> None:
        self.ledger.add(model, usage)
        self.recent.add(model, usage)

    def effort(self, model: str) -> str:
        return requests.effort(self.config, model)

    def child_env(self) -> dict[str, str]:
        return self.config.env | {
            "CLAUDECODE": "1",
            "CLAUDE_CODE_ENTRYPOINT": prompts.entrypoint(self.config),
            "CLAUDE_CODE_SESSION_ID": self.session_id,
        }

    def project_env(self) -> dict[str, str]:
        """For hooks and MCP servers."""
        return self.child_env() | {"CLAUDE_PROJECT_DIR": self.config.cwd}

    def task_output_path(self, task_id: str) -> str:
        """Not in /tmp unless asked, where runs in different homes would share ids."""
        root = self.config.env.get("CLAUDE_CODE_TMPDIR") or os.path.join(self.config.dir, "tmp")
        project = transcript.slug(self.config.cwd)
        return os.path.join(root, f"claude-{os.getuid()}", project, self.session_id, "tasks", f"{task_id}.output")
