"""Plugins, and the marketplaces in local folders that they come from."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

from simulators.conversation import JsonObject
from simulators.harness.codex.settings import validation
from simulators.harness.codex.settings.config import Config
from simulators.harness.codex.settings.schema import MCP_SERVER
from simulators.harness.system import files
from simulators.harness.system.errors import Exit

if TYPE_CHECKING:
    from simulators.harness.codex.settings.records import McpServerSettings

_MARKETPLACE_FILES = (".agents/plugins/marketplace.json", ".claude-plugin/marketplace.json")
_MANIFEST_FILES = (".codex-plugin/plugin.json", ".claude-plugin/plugin.json")
_MARKETPLACE = {"name!": str, "plugins!": [{"name!": str, "source!": object, "policy": {"*": object}}]}
_MANIFEST = {"name": str, "version": str}


class Plugin:
    """One that is installed, or could be."""

    def __init__(self, config: Config, identifier: str) -> None:
        """Raises `Exit` for an id that would not do as the names of two folders."""
        self.id = identifier
        self.name, _, self.marketplace = identifier.rpartition("@")
        for kind, name in (("plugin", self.name), ("marketplace", self.marketplace)):
            _demand_plain(kind, name)
        self.cache = os.path.join(config.home, "plugins", "cache", self.marketplace, self.name)
        self.is_enabled: bool = identifier in config.table("plugins") and config.table("plugins", identifier).get(
            "enabled", True
        )
        self._data = os.path.join(config.home, "plugins", "data", f"{self.name}-{self.marketplace}")

    @property
    def version(self) -> str | None:
        """None when it is not installed."""
        return max(os.listdir(self.cache), default=None) if os.path.isdir(self.cache) else None

    @property
    def root(self) -> str:
        return os.path.join(self.cache, self.version or "")

    @property
    def env(self) -> dict[str, str]:
        own = {"PLUGIN_ROOT": self.root, "PLUGIN_DATA": self._data}
        return own | {f"CLAUDE_{name}": value for name, value in own.items()}

    @property
    def hooks(self) -> dict[str, JsonObject | None]:
        """By their names under `hooks.state`: those written in the manifest, and None for those in a file."""
        named = manifest(self.root).get("hooks") or "hooks/hooks.json"
        found: dict[str, JsonObject | None] = {}
        for index, entry in enumerate(named if isinstance(named, list) else [named]):
            if isinstance(entry, str):
                found[os.path.normpath(entry)] = None
            elif isinstance(entry, dict):
                found[f"plugin.json#hooks[{index}]"] = entry
        return found

    @property
    def skill_folders(self) -> list[str]:
        named = manifest(self.root).get("skills") or "skills"
        return [os.path.join(self.root, str(name)) for name in (named if isinstance(named, list) else [named])]

    @property
    def manifest_path(self) -> str:
        return _first_file(self.root, _MANIFEST_FILES)

    def servers(self) -> dict[str, McpServerSettings]:
        """Its MCP servers; none when they are described wrongly."""
        named = manifest(self.root).get("mcpServers")
        try:
            path = os.path.join(self.root, named if isinstance(named, str) else ".mcp.json")
            listed = named if isinstance(named, dict) else files.read_object(path)
            servers: JsonObject = listed.get("mcpServers", listed)
            validation.check(servers, {"*": MCP_SERVER})
        except (OSError, ValueError):
            return {}
        return {
            name: server | ({"cwd": os.path.join(self.root, server["cwd"])} if server.get("cwd") else {})
            for name, server in servers.items()
            if server
        }

    def install(self, source: str) -> None:
        import shutil

        if not (described := manifest(source)):
            raise Exit(1, "Error: missing or invalid plugin.json")
        version = described.get("version") or "local"
        _demand_plain("version", version)
        self.uninstall()
        shutil.copytree(source, os.path.join(self.cache, version), symlinks=True)

    def uninstall(self) -> None:
        import shutil

        shutil.rmtree(self.cache, ignore_errors=True)


class Marketplace:
    def __init__(self, root: str) -> None:
        """Raises `Exit`."""
        self.root = root
        self.path = _first_file(root, _MARKETPLACE_FILES)
        try:
            if not self.path:
                raise ValueError("marketplace root does not contain a supported manifest")
            listing = validation.parse(files.read_optional(self.path) or "", _MARKETPLACE)
        except ValueError as error:
            raise Exit(1, f"Error: invalid marketplace file `{self.path or root}`: {error}") from None
        self.name: str = listing["name"]
        _demand_plain("marketplace", self.name)
        self.entries: dict[str, JsonObject] = {entry["name"]: entry for entry in listing["plugins"]}

    def source(self, plugin: str) -> str | None:
        """The plugin's folder; None unless it is a local one inside the marketplace."""
        given = self.entries.get(plugin, {}).get("source")
        path = given.get("path") if isinstance(given, dict) and given.get("source") == "local" else given
        folder = os.path.normpath(os.path.join(self.root, path)) if isinstance(path, str) else None
        return folder if folder and files.is_inside(folder, self.root) else None


def enabled(config: Config) -> list[Plugin]:
    if not config.has_feature("plugins"):
        return []
    named = [name for name in config.table("plugins") if all(map(_is_plain, name.rpartition("@")[::2]))]
    return [plugin for plugin in (Plugin(config, name) for name in named) if plugin.is_enabled and plugin.version]


def marketplaces(config: Config) -> list[Marketplace]:
    """Those that were added, and those that the project has."""
    roots = [settings.get("source", "") for settings in config.table("marketplaces").values()]
    roots.append(config.git_root or config.cwd)
    return [Marketplace(root) for root in dict.fromkeys(roots) if root and _first_file(root, _MARKETPLACE_FILES)]


def manifest(root: str) -> JsonObject:
    """Empty when it is missing or broken."""
    try:
        described: JsonObject = validation.parse(
            files.read_optional(_first_file(root, _MANIFEST_FILES)) or "", _MANIFEST
        )
    except (OSError, ValueError):
        return {}
    return described


def _first_file(root: str, names: tuple[str, ...]) -> str:
    return next(filter(os.path.isfile, (os.path.join(root, name) for name in names)), "")


def _is_plain(name: str) -> bool:
    return bool(name.strip(".")) and name.isascii() and all(letter.isalnum() or letter in "._+-" for letter in name)


def _demand_plain(kind: str, name: str) -> None:
    if not _is_plain(name):
        raise Exit(1, f"Error: invalid {kind} name: only ASCII letters, digits, `.`, `_`, and `-` are allowed")
