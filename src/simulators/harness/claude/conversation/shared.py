"""The parts that all the conversations of one process work with. `frontends/startup.py` puts them together."""

from simulators.harness.claude.hooks.runner import Hooks
from simulators.harness.claude.policy.permissions import Permissions
from simulators.harness.claude.settings.config import Config
from simulators.harness.claude.settings.definitions import Definitions
from simulators.harness.claude.settings.memory import Memory
from simulators.harness.claude.store.events import Events
from simulators.harness.claude.store.workspace import SessionRecord, Workspace
from simulators.harness.claude.tools.mcp_servers import McpServers
from simulators.harness.claude.tools.tasks import Tasks
from simulators.harness.claude.tools.toolbox import Toolbox
from simulators.harness.model.source import Model
from simulators.harness.runtime import Runtime


class Shared:
    def __init__(
        self,
        *,
        runtime: Runtime,
        config: Config,
        model: Model,
        events: Events,
        definitions: Definitions,
        memory: list[Memory],
        record: SessionRecord,
        workspace: Workspace,
        permissions: Permissions,
        hooks: Hooks,
        servers: McpServers,
        tasks: Tasks,
        toolbox: Toolbox,
    ) -> None:
        self.runtime = runtime
        self.config = config
        self.model = model
        self.events = events
        self.definitions = definitions
        self.memory = memory
        self.record = record
        self.workspace = workspace
        self.permissions = permissions
        self.hooks = hooks
        self.servers = servers
        self.tasks = tasks
        self.toolbox = toolbox
