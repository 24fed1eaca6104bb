"""Plugins: which are switched on, and what each brings."""

import os

from simulators.conversation import Json, JsonObject, compact_json
from simulators.harness.claude.settings.config import Config
from simulators.harness.formats import lenient
from simulators.harness.system import files


class Plugin:
    def __init__(self, config: Config, root: str, name: str = "", market: str = "inline") -> None:
        self.root = root
        self.manifest = lenient.document(os.path.join(root, ".claude-plugin", "plugin.json"))
        self.name = name or lenient.text(self.manifest, "name") or os.path.basename(root)
        self.version = lenient.text(self.manifest, "version")
        self.id = f"{self.name}@{market}"
        self.is_installed = market != "inline"
        data = os.path.join(config.dir, "plugins", "data", f"{self.name}-{market}")
        self.env = {"CLAUDE_PLUGIN_ROOT": root, "CLAUDE_PLUGIN_DATA": data}
        # A project cannot set a plugin's options.
        given = {
            key: value
            for scope in ("user", "flag")
            for key, value in lenient.mapping(config.layers, scope, "pluginConfigs", self.id, "options").items()
        }
        declared = lenient.mapping(self.manifest, "userConfig")
        options = {key: lenient.mapping(declared, key).get("default") for key in declared} | given
        self.options = {f"user_config.{key}": _spelled(value) for key, value in options.items() if value is not None}
        """By the names that its files use for them."""
        self.option_variables = {f"CLAUDE_PLUGIN_OPTION_{key.upper()}": _spelled(given[key]) for key in given}
        """Its hooks get only what the user has set, and no defaults."""

    def with_options(self, text: str) -> str:
        for name, value in self.options.items():
            text = text.replace(f"${{{name}}}", value)
        return text

    def describe(self) -> JsonObject:
        version = {"version": self.version} if self.version else {}
        return {"name": self.name, "path": self.root, "source": self.id, **version}

    def paths(self, kind: str, usual: str) -> list[str]:
        """The usual place of a kind of part, and those that the manifest names. Named commands replace the usual."""
        named = lenient.file_names(self.manifest, kind)
        named = named if named and kind == "commands" else [usual, *named]
        return list(dict.fromkeys(os.path.normpath(os.path.join(self.root, path)) for path in named))

    def warnings(self) -> list[JsonObject]:
        usual = os.path.join(self.root, "commands")
        if not os.path.isdir(usual) or any(files.is_inside(path, usual) for path in self.paths("commands", "commands")):
            return []
        message = 'Default commands/ folder is ignored because the manifest sets "commands"'
        plugin = self.id if self.is_installed else f"{os.path.basename(self.root)}@inline"
        return [{"plugin": plugin, "type": "folder-shadowed-by-manifest", "message": message}]

    def tables(self, kind: str, usual: str) -> list[JsonObject]:
        """Its `hooks` or `mcpServers`, from files and from the manifest itself."""
        documents = [*map(lenient.document, self.paths(kind, usual)), lenient.mapping(self.manifest, kind)]
        return [lenient.mapping(document.get(kind, document)) for document in documents]


def _spelled(option: Json) -> str:
    return option if isinstance(option, str) else compact_json(option)


def installed_path(config: Config) -> str:
    return os.path.join(config.dir, "plugins", "installed_plugins.json")


def markets_path(config: Config) -> str:
    return os.path.join(config.dir, "plugins", "known_marketplaces.json")


def markets(config: Config) -> dict[str, str]:
    """The folder of each marketplace."""
    known = lenient.document(markets_path(config))
    return {name: "".join(lenient.file_names(market, "installLocation")) for name, market in known.items()}


def catalogue(folder: str) -> JsonObject:
    return lenient.document(os.path.join(folder, ".claude-plugin", "marketplace.json"))


def listing(config: Config, plugin_id: str) -> JsonObject:
    """What a plugin's marketplace says about it."""
    name, _, market = plugin_id.partition("@")
    offered: Json = catalogue(folder).get("plugins") if (folder := markets(config).get(market)) else []
    return next((entry for entry in lenient.objects(offered) if entry.get("name") == name), {})


def origin(config: Config, market: str) -> JsonObject:
    return lenient.mapping(lenient.document(markets_path(config)), market, "source")


def is_cloned(config: Config, plugin_id: str) -> bool:
    is_external = isinstance(listing(config, plugin_id).get("source"), dict)
    return is_external or origin(config, plugin_id.partition("@")[2]).get("source") == "git"


def source_folder(config: Config, plugin_id: str) -> str:
    """Empty unless the plugin is inside its marketplace."""
    source = "".join(lenient.file_names(listing(config, plugin_id).get("source")))
    return source and os.path.normpath(os.path.join(markets(config)[plugin_id.partition("@")[2]], source))


def find(config: Config, plugin_id: str) -> Plugin | None:
    """A plugin of a marketplace in a folder runs from its source, and one that was cloned runs from its copy."""
    name, _, market = plugin_id.partition("@")
    if is_cloned(config, plugin_id):
        installs = lenient.objects(lenient.document(installed_path(config)), "plugins", plugin_id)
        root = "".join(lenient.file_names(installs[-1], "installPath")) if installs else ""
    else:
        root = source_folder(config, plugin_id)
    return Plugin(config, root, name, market) if root and config.may_use(root) and os.path.isdir(root) else None


def problems(config: Config, plugins: list[Plugin]) -> JsonObject:
    """The fields of `init` that say what did not load."""
    errors = [
        {"plugin": f"inline[{index}]", "type": "path-not-found", "message": f"Path not found: {path}", "path": path}
        for index, path in enumerate(map(config.absolute, config.arguments.all("--plugin-dir")))
        if config.may_use(path) and not os.path.exists(path)
    ]
    warnings = [warning for plugin in plugins for warning in plugin.warnings()]
    return {key: found for key, found in (("plugin_errors", errors), ("plugin_warnings", warnings)) if found}


def enabled(config: Config) -> list[Plugin]:
    folders = [config.absolute(folder) for folder in config.arguments.all("--plugin-dir")]
    inline = [Plugin(config, folder) for folder in folders if config.may_use(folder) and os.path.isdir(folder)]
    found = [] if config.bare else [find(config, plugin_id) for plugin_id in config.settings.enabled_plugins]
    return inline + [plugin for plugin in found if plugin and all(plugin.name != other.name for other in inline)]
