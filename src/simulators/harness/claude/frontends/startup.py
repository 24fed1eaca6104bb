"""What the front ends have in common: putting a process's parts together, and seeing a session to its end."""

from collections.abc import Callable

from simulators.conversation import KILLED_BY
from simulators.harness.claude.conversation.session import Session
from simulators.harness.claude.conversation.shared import Shared
from simulators.harness.claude.hooks.runner import Hooks
from simulators.harness.claude.policy.permissions import Permissions
from simulators.harness.claude.settings import memory
from simulators.harness.claude.settings.config import Config
from simulators.harness.claude.settings.definitions import Definitions
from simulators.harness.claude.store.events import Events
from simulators.harness.claude.store.workspace import SessionRecord, Workspace
from simulators.harness.claude.tools import mcp_servers
from simulators.harness.claude.tools.declarations import Declarations
from simulators.harness.claude.tools.mcp_servers import McpServers
from simulators.harness.claude.tools.tasks import Tasks
from simulators.harness.claude.tools.toolbox import Toolbox
from simulators.harness.formats.argv import Arguments
from simulators.harness.runtime import Runtime
from simulators.harness.system.cancel import Interrupted
from simulators.wires.anthropic import WIRE
from simulators.wires.base import Wire

Output = Callable[[Runtime, Config], Events]


def load(runtime: Runtime, arguments: Arguments, output: Output) -> Shared:
    config = Config(runtime, arguments)
    runtime.begin_run(config.dir)
    shared = assemble(runtime, config, output)
    enabled = shared.definitions.plugins
    if enabled or config.settings.document or config.own_variables:
        from simulators.harness.claude.settings import notices

        notices.of_configuration(runtime, config, enabled)
    for warning in config.warnings:
        runtime.console.err(f"{warning}\n")
    return shared


def assemble(runtime: Runtime, config: Config, output: Output) -> Shared:
    model = runtime.model(_wire(config), config.base_url)
    events = output(runtime, config)
    enabled = []
    if config.has_plugins:
        from simulators.harness.claude.settings import plugins

        enabled = plugins.enabled(config)
    definitions = Definitions(config, enabled)
    servers = McpServers(mcp_servers.configured(config, enabled))
    record = SessionRecord(runtime, config, events)
    workspace = Workspace(config, record)
    permissions = Permissions(workspace, events)
    return Shared(
        runtime=runtime,
        config=config,
        model=model,
        events=events,
        definitions=definitions,
        memory=memory.load(config),
        record=record,
        workspace=workspace,
        permissions=permissions,
        hooks=Hooks(runtime, workspace, events, enabled),
        servers=servers,
        tasks=Tasks(runtime, record, events),
        toolbox=Toolbox(Declarations(config, permissions, servers)),
    )


def _wire(config: Config) -> Wire:
    if not config.cloud:
        return WIRE
    from simulators.harness.claude.settings import clouds

    return clouds.wire(config.cloud, config.env)


def see_through(session: Session, converse: Callable[[], None]) -> int:
    """Hold a headless conversation and end its session, whatever happens. Returns the exit status."""
    shared, cancel = session.shared, session.runtime.cancel
    try:
        converse()
    except Interrupted:
        shared.events.is_muted = shared.events.is_terminated
    finally:
        signal, is_terminated = cancel.signal, shared.events.is_terminated
        shared.events.finish()
        # The last hooks run even after a signal, and their events are never printed.
        shared.events.is_muted = True
        cancel.clear()
        shared.hooks.end_session("other")
    return KILLED_BY + signal if is_terminated else int(session.has_failed and not signal)
