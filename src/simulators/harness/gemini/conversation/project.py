"""The folder that a session works in, and what may be done there. It outlasts `/clear`."""

from __future__ import annotations

from typing import TYPE_CHECKING

from simulators.harness.gemini.policy.permissions import Permissions
from simulators.harness.gemini.settings import plugins
from simulators.harness.gemini.settings.config import Config
from simulators.harness.gemini.tools.workspace import LocalFiles, Workspace

if TYPE_CHECKING:
    from simulators.harness.gemini.settings.definitions import AgentDefinition
    from simulators.harness.gemini.settings.skills import Skill

# How the names in `surface.VARIABLES` that are not modelled begin.
VARIABLE_PREFIXES = ("CODE_ASSIST_", "GEMINI_", "GOOGLE_")


class Project:
    def __init__(self, config: Config, folder: str, file_system: LocalFiles | None = None) -> None:
        """`folder` is the project's own in the CLI's home. A feature that is not configured is not even imported."""
        self.config = config
        self.folder = folder
        self.extensions = plugins.active(config)
        self.permissions = Permissions(config, [extension.path for extension in self.extensions])
        self.workspace = Workspace(config, folder, file_system or LocalFiles())
        self.skills: dict[str, Skill] = {}
        self.agents: dict[str, AgentDefinition] = {}
        """Neither holds those that are built in."""
        if (
            self.extensions
            or config.settings.document
            or any(name.startswith(VARIABLE_PREFIXES) for name in config.env)
        ):
            from simulators.harness.gemini.settings import notices

            notices.of_configuration(config, self.extensions)
        if folders := plugins.skill_folders(config, self.extensions):
            from simulators.harness.gemini.settings import skills

            self.skills = {
                name: skill for name, skill in skills.found(config, folders).items() if skills.is_on(config, name)
            }
        if folders := plugins.agent_folders(config, self.extensions):
            from simulators.harness.gemini.settings import definitions

            self.agents = definitions.found(config, folders)
        if config.settings.keeps_checkpoints:
            from simulators.harness.gemini.store import checkpoints

            checkpoints.prepare(config, folder)
