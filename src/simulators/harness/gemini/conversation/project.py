"""The folder that a session works in, and what may be done there. It outlasts `/clear`."""

from simulators.harness.gemini.policy.permissions import Permissions
from simulators.harness.gemini.settings import plugins
from simulators.harness.gemini.settings.config import Config
from simulators.harness.gemini.tools.workspace import LocalFiles, Workspace


class Project:
    def __init__(self, config: Config, folder: str, file_system: LocalFiles | None = None) -> None:
        """`folder` is the project's own in the CLI's home."""
        self.config = config
        self.folder = folder
        self.extensions = plugins.active(config)
        self.permissions = Permissions(config, [extension.path for extension in self.extensions])
        self.workspace = Workspace(config, folder, file_system or LocalFiles())
