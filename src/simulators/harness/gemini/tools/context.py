"""All that a tool may use of the conversation that calls it."""

from collections.abc import Callable, Mapping

from simulators.conversation import JsonObject
from simulators.harness.gemini.hooks.answers import Answer, HookEvent
from simulators.harness.gemini.policy.permissions import Permissions
from simulators.harness.gemini.policy.rules import Mode
from simulators.harness.gemini.settings.config import Config
from simulators.harness.gemini.settings.definitions import AgentDefinition
from simulators.harness.gemini.settings.skills import Skill
from simulators.harness.gemini.store.stats import Stats
from simulators.harness.gemini.tools.events import ToolEvents
from simulators.harness.gemini.tools.workspace import Workspace


class SubagentReport:
    def __init__(self, reason: str, result: str, activity: list[JsonObject]) -> None:
        """`reason` says why it ended, in the words that the model gets."""
        self.reason = reason
        self.result = result
        self.activity = activity


class ToolContext:
    def __init__(
        self,
        config: Config,
        *,
        agents: Mapping[str, AgentDefinition],
        skills: Mapping[str, Skill],
        workspace: Workspace,
        permissions: Permissions,
        stats: Stats,
        events: ToolEvents,
        fire_hooks: Callable[[HookEvent, JsonObject], Answer],
        spawn: Callable[[AgentDefinition, str], SubagentReport],
        subagent: str,
    ) -> None:
        """`spawn` runs a subagent on a prompt, to its end. `subagent` is the caller's name, if it is one."""
        self.config = config
        self.agents = agents
        self.skills = skills
        self.workspace = workspace
        self.permissions = permissions
        self.stats = stats
        self.events = events
        self.fire_hooks = fire_hooks
        self.spawn = spawn
        self.subagent = subagent

    def switch_mode(self, mode: Mode) -> None:
        if mode != self.permissions.mode:
            self.permissions.mode = mode
            self.events.mode(mode)
