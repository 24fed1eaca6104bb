"""A thread's session, which reports to the clients and has their tools."""

from simulators.harness.codex.conversation.steering import SteerableSession
from simulators.harness.codex.frontends.app_server import dynamic_tools
from simulators.harness.codex.frontends.app_server.audience import Audience
from simulators.harness.codex.frontends.app_server.reporter import Reporter
from simulators.harness.codex.settings.config import Config
from simulators.harness.codex.store.transcript import Thread


class LiveSession(SteerableSession):
    def __init__(self, config: Config, thread: Thread, audience: Audience) -> None:
        self.reporter = Reporter(self, audience)
        toolbox = dynamic_tools.ClientToolbox(audience)
        super().__init__(audience.hub.runtime.branch(), config, thread, toolbox, self.reporter)
