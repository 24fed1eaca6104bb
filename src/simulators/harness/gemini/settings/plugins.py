"""Installed extensions, and what each adds to a run."""

import os
from collections.abc import Sequence

from simulators.conversation import JsonObject
from simulators.harness.formats import lenient
from simulators.harness.gemini.settings import flags
from simulators.harness.gemini.settings.config import Config, expanded, read_dotenv
from simulators.harness.system import files

MANIFEST = "gemini-extension.json"
INSTALL_RECORD = ".gemini-extension-install.json"


class Extension:
    def __init__(self, config: Config, folder: str) -> None:
        """Raises `ValueError` for a folder that holds no sound extension."""
        self.folder = folder
        self.install = files.read_object(os.path.join(folder, INSTALL_RECORD))
        self.path = (
            lenient.typed(self.install, "source", default=folder) if self.install.get("type") == "link" else folder
        )
        """Where its files are: a linked extension keeps them at its source."""
        places = {"extensionPath": self.path, "workspacePath": config.cwd, "/": os.sep, "pathSeparator": os.sep}
        saved = read_dotenv(os.path.join(folder, ".env"))
        if config.project_path(""):
            saved |= read_dotenv(os.path.join(config.cwd, ".env"))
        self._variables = config.env | saved | places
        manifest = os.path.join(self.path, MANIFEST)
        if not os.path.isfile(manifest):
            raise ValueError(f"Configuration file not found at {manifest}")
        self.manifest = self._read(MANIFEST)
        self.name, self.version = lenient.text(self.manifest, "name"), lenient.text(self.manifest, "version")
        if not self.name or not self.version:
            raise ValueError(f'Invalid configuration in {manifest}: missing "{"version" if self.name else "name"}"')
        if not (self.name.isascii() and self.name.replace("-", "a").isalnum()):
            raise ValueError(f'Invalid extension name: "{self.name}". Only letters, numbers and dashes are allowed.')
        self.hooks = lenient.mapping(self._read("hooks/hooks.json"), "hooks")
        self.servers = lenient.mapping(self.manifest, "mcpServers")
        declared = [lenient.text(setting, "envVar") for setting in lenient.objects(self.manifest, "settings")]
        self._hand_out({name: saved[name] for name in declared if name in saved})
        self.excluded_tools = lenient.entries(self.manifest, "excludeTools")

    @property
    def context_files(self) -> list[str]:
        paths = [
            os.path.join(self.path, name) for name in lenient.entries(self.manifest, "contextFileName") or ["GEMINI.md"]
        ]
        return [path for path in paths if os.path.isfile(path)]

    def _hand_out(self, settings: dict[str, str]) -> None:
        """Its hooks and servers get its settings as variables."""
        groups = [group for event in self.hooks for group in lenient.objects(self.hooks, event)] if settings else []
        for hook in [hook for group in groups for hook in lenient.objects(group, "hooks")]:
            hook["env"] = lenient.mapping(hook, "env") | settings
        for server in self.servers.values() if settings else ():
            if lenient.text(server, "command"):
                server["env"] = settings | lenient.mapping(server, "env")

    def _read(self, name: str) -> JsonObject:
        path = os.path.join(self.path, name)
        try:
            document: JsonObject = expanded(files.read_object(path), self._variables)
        except (ValueError, OSError) as error:
            raise ValueError(f"Failed to load extension config from {path}: {error}") from None
        return document


def root(config: Config) -> str:
    return os.path.join(config.folder, "extensions")


def enablement_file(config: Config) -> str:
    return os.path.join(root(config), "extension-enablement.json")


def installed(config: Config) -> list[Extension]:
    extensions = []
    for name in sorted(os.listdir(root(config))) if os.path.isdir(root(config)) else ():
        if os.path.isdir(folder := os.path.join(root(config), name)):
            try:
                extensions.append(Extension(config, folder))
            except ValueError as error:
                config.runtime.console.err(f"Warning: Skipping extension in {folder}: {error}\n")
    return extensions


def active(config: Config) -> list[Extension]:
    extensions = installed(config)
    if not (chosen := [name.lower() for name in flags.listed(config.arguments, "--extensions")]):
        return [extension for extension in extensions if is_enabled(config, extension.name, config.cwd)]
    for name in sorted(set(chosen) - {"none", *(extension.name.lower() for extension in extensions)}):
        config.runtime.console.err(f"Extension not found: {name}\n")
    return [extension for extension in extensions if extension.name.lower() in chosen]


def skill_folders(config: Config, extensions: Sequence[Extension]) -> list[str]:
    return _folders(config, extensions, "skills", (".gemini", ".agents"))


def agent_folders(config: Config, extensions: Sequence[Extension]) -> list[str]:
    return _folders(config, extensions, "agents", (".gemini",))


def _folders(config: Config, extensions: Sequence[Extension], name: str, parents: Sequence[str]) -> list[str]:
    """Those of that name that exist: of the extensions, the user and the project. A later one wins."""
    found = [f"{extension.path}/{name}" for extension in extensions]
    found += [f"{config.home}/{parent}/{name}" for parent in parents]
    found += [config.project_path(name, parent) for parent in parents if os.path.isdir(f"{config.cwd}/{parent}/{name}")]
    return [folder for folder in found if os.path.isdir(folder) and not config.runtime.home.is_off_limits(folder)]


def is_enabled(config: Config, name: str, folder: str) -> bool:
    """The last override that covers the folder decides: `/path/*` enables, and `!/path/*` disables."""
    try:
        overrides = lenient.entries(files.read_object(enablement_file(config)), name, "overrides")
    except ValueError:
        overrides = []
    covering = [rule for rule in overrides if files.is_inside(folder, rule.removeprefix("!").removesuffix("*"))]
    return not covering or not covering[-1].startswith("!")
