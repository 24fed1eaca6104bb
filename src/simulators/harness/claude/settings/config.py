"""Settings: where they are found, how they merge, and what the flags make of them."""

import json
import os
from collections.abc import Mapping

from simulators.conversation import Json, JsonObject
from simulators.harness.claude.settings import flags
from simulators.harness.claude.settings.flags import Mode
from simulators.harness.formats import lenient
from simulators.harness.formats.argv import Arguments
from simulators.harness.runtime import Runtime
from simulators.harness.system import files
from simulators.harness.system.errors import Exit

SCOPES = ("user", "project", "local")
# A faulty hook of these events voids its whole file, because it may be what guards the permissions beside it.
GUARDS = ("PreToolUse", "PermissionRequest")
# How the names in `surface.VARIABLES` begin.
VARIABLE_PREFIXES = ("ANTHROPIC_", "API_", "BASH_", "CLAUDE_", "DISABLE_", "ENABLE_", "MAX_", "MCP_")
_HOOK_NEEDS = {"command": "command", "http": "url", "prompt": "prompt", "agent": "prompt", "mcp_tool": "tool"}
_TYPES = {"env": dict, "hooks": dict, "permissions": dict, "enabledPlugins": dict, "model": str, "agent": str}


class Settings:
    """The entries that the fake acts on, from the settings of all scopes."""

    def __init__(self, document: JsonObject) -> None:
        self.document = document
        """Whole, for a host that asks."""
        permissions = lenient.mapping(document, "permissions")
        variables = lenient.mapping(document, "env").items()
        self.env = {name: value if isinstance(value, str) else json.dumps(value) for name, value in variables}
        self.model = lenient.text(document, "model")
        self.agent = lenient.text(document, "agent")
        self.effort = lenient.text(document, "effortLevel")
        self.thinks = document.get("alwaysThinkingEnabled") is not False
        self.output_style = lenient.text(document, "outputStyle") or "default"
        self.compacts = document.get("autoCompactEnabled") is not False
        self.compaction_window = int(lenient.number(document.get("autoCompactWindow")))
        self.default_mode = lenient.text(permissions, "defaultMode")
        self.may_bypass = permissions.get("disableBypassPermissionsMode") != "disable"
        self.added_folders = lenient.file_names(permissions, "additionalDirectories")
        self.hooks = lenient.mapping(document, "hooks")
        self.runs_hooks = document.get("disableAllHooks") is not True
        self.enabled_plugins = [name for name, is_on in lenient.mapping(document, "enabledPlugins").items() if is_on]
        self.disabled_servers = lenient.strings(document, "disabledMcpjsonServers")
        self.fallback_models = lenient.strings(document, "fallbackModel")
        self.excluded_memories = lenient.strings(document, "claudeMdExcludes")


class Config:
    def __init__(self, runtime: Runtime, arguments: Arguments) -> None:
        self._runtime = runtime
        self.arguments = arguments
        self.start = self.cwd = runtime.cwd
        """The project's folder, which is no longer where the process started when the session has a worktree."""
        named = runtime.env.get("CLAUDE_CONFIG_DIR", "")
        self.dir = runtime.home.config_dir(".claude", named)
        is_named = bool(named) and self.dir == os.path.abspath(named)
        self.state_path = os.path.join(self.dir if is_named else runtime.home.path(), ".claude.json")
        self.state = lenient.document(self.state_path)
        self.is_interactive = flags.is_interactive(arguments)
        self.has_real_screen = self.is_interactive and runtime.has_real_screen
        self.bare = "--bare" in arguments
        self.warnings: list[str] = []
        self.scopes = self._scopes()
        self.layers = {scope: self._read(self.settings_path(scope)) for scope in self.scopes}
        self.layers["flag"] = self._flag_settings()
        self.settings = self._merged()
        self.env = runtime.env | self.settings.env
        self.cloud = cloud_of(self.env)
        self.provider = self.cloud or "firstParty"
        self.base_url_variable = f"ANTHROPIC_{self.cloud.upper()}_BASE_URL" if self.cloud else "ANTHROPIC_BASE_URL"
        self.base_url = self.env.get(self.base_url_variable, "")
        self.key_helper = lenient.text(self.layers["flag"] if self.bare else self.settings.document, "apiKeyHelper")
        self.helped_key: str | None = None
        """What `key_helper` has printed, until the provider refuses it."""

    def change_flag_settings(self, changes: JsonObject) -> None:
        kept = {key: value for key, value in (self.layers["flag"] | changes).items() if value is not None}
        self.layers["flag"] = self._checked(kept, "--settings")
        self.settings = self._merged()

    def read_project_settings(self) -> None:
        """Again, now that `cwd` is another folder."""
        if "project" in self.layers:
            self.layers["project"] = self._read(self.settings_path("project"))
        self.settings = self._merged()
        self.env = self._runtime.env | self.settings.env

    def settings_path(self, scope: str) -> str:
        folder = self.dir if scope == "user" else os.path.join(self.cwd, ".claude")
        return os.path.join(folder, "settings.local.json" if scope == "local" else "settings.json")

    def may_use(self, path: str) -> bool:
        return not self._runtime.home.is_off_limits(path)

    def folders(self) -> dict[str, str]:
        """Where commands, skills and agents are kept, by scope, the weakest first."""
        known = {} if self.bare else {"user": self.dir, "project": os.path.join(self.cwd, ".claude")}
        return {scope: folder for scope, folder in known.items() if scope in self.scopes and self.may_use(folder)}

    @property
    def is_trusted(self) -> bool:
        return not self._runtime.needs_trust(self.base_url) or any(
            lenient.mapping(self.state, "projects", folder).get("hasTrustDialogAccepted")
            for folder in files.ancestors(self.cwd)
        )

    @property
    def mode(self) -> Mode:
        wanted = [
            "bypassPermissions" if "--dangerously-skip-permissions" in self.arguments else "",
            self.arguments.last("--permission-mode"),
            self.settings.default_mode,
        ]
        barred = "" if self.settings.may_bypass else "bypassPermissions"
        mode = next((mode for mode in wanted if mode not in ("", barred)), "")
        return flags.mode_named(mode) or "default"

    @property
    def prompt_tool(self) -> str:
        """What answers permission prompts: an MCP tool, `stdio` for the host, or nothing."""
        is_off = self.arguments.last("--permission-prompts") == "none"
        return "" if is_off else self.arguments.last("--permission-prompt-tool")

    @property
    def entrypoint(self) -> str:
        given = self.env.get("CLAUDE_CODE_ENTRYPOINT", "cli")
        return "sdk-cli" if given == "cli" and not self.is_interactive else given

    @property
    def credential(self) -> dict[str, str]:
        """The headers that authenticate; none when there is nothing to authenticate with."""
        if self.cloud:
            from simulators.harness.claude.settings import clouds

            return clouds.credential(self.cloud, self.env)
        if self.key_helper and self.helped_key is None:
            from simulators.harness.claude.settings import key_helper

            self.helped_key = key_helper.run(self._runtime, self.key_helper, self.env)
        key = self.env.get("ANTHROPIC_API_KEY") or self.helped_key
        login = "" if key or self.bare else self.env.get("CLAUDE_CODE_OAUTH_TOKEN")
        token = self.env.get("ANTHROPIC_AUTH_TOKEN") or self.helped_key or login
        return ({"x-api-key": key} if key else {}) | ({"authorization": f"Bearer {token}"} if token else {})

    @property
    def key_source(self) -> str:
        """Empty when there is no key. A scenario that is played in this process counts as having one."""
        if self.cloud:
            return ""
        if self.key_helper and not self.env.get("ANTHROPIC_API_KEY"):
            return "apiKeyHelper"
        has_key = self.env.get("ANTHROPIC_API_KEY") or not self._runtime.needs_credentials(self.base_url)
        return "ANTHROPIC_API_KEY" if has_key else ""

    @property
    def blocks_writes_outside(self) -> bool:
        """No scope can take back what another has said."""
        rules = (lenient.mapping(layer, "permissions") for layer in self.layers.values())
        return any(rule.get("blockWritesOutsideWorkingDirectories") is True for rule in rules)

    @property
    def has_plugins(self) -> bool:
        return "--plugin-dir" in self.arguments or bool(self.settings.enabled_plugins)

    @property
    def has_background(self) -> bool:
        return not self.is_on("CLAUDE_CODE_DISABLE_BACKGROUND_TASKS")

    @property
    def added_folders(self) -> list[str]:
        given = self.arguments.all("--add-dir") + self.settings.added_folders
        return [folder for folder in map(self.absolute, given) if os.path.isdir(folder)]

    def rules(self) -> dict[str, list[str]]:
        """By `allow`, `ask` and `deny`. A project cannot allow itself anything until it is trusted."""
        rules = {
            kind: [rule for scope in self.layers for rule in self._rules_of(scope, kind)]
            for kind in ("allow", "ask", "deny")
        }
        own = self._rules_of("project", "allow")
        if own and not self.is_trusted:
            for rule in own:
                rules["allow"].remove(rule)
            self.warnings.append(
                f"Ignoring {len(own)} permissions.allow {'entry' if len(own) == 1 else 'entries'} from "
                ".claude/settings.json: this workspace has not been trusted."
            )
        rules["allow"] += flags.listed(self.arguments.all("--allowedTools"))
        rules["deny"] += flags.listed(self.arguments.all("--disallowedTools"))
        return rules

    def source_of(self, rule: str, kind: str) -> str:
        found = (f"{scope}Settings" for scope in self.layers if rule in self._rules_of(scope, kind))
        return next(found, "cliArg")

    def _rules_of(self, scope: str, kind: str) -> list[str]:
        """In the user's settings, a path that begins with one slash begins at the config folder."""
        rules = lenient.strings(self.layers, scope, "permissions", kind)
        return [
            rule.replace("(/", f"(/{self.dir}/", 1)
            if scope == "user" and rule.startswith(("Edit(/", "Read(/")) and "(//" not in rule
            else rule
            for rule in rules
        ]

    def absolute(self, path: str, base: str = "") -> str:
        if path == "~" or path.startswith("~/"):
            path = self._runtime.home.path() + path[1:]
        return os.path.normpath(os.path.join(base or self.cwd, path))

    @property
    def own_variables(self) -> list[str]:
        return [name for name in self.env if name.startswith(VARIABLE_PREFIXES)]

    def is_on(self, variable: str) -> bool:
        return self.env.get(variable, "") not in ("", "0", "false")

    def number(self, variable: str, default: int) -> int:
        return int(lenient.number(self.env.get(variable), default))

    def prompt(self, flag: str) -> str:
        """The text of a system prompt flag, or of its `-file` form."""
        if not (given := self.arguments.last(f"{flag}-file")):
            return self.arguments.last(flag)
        if (text := files.read_optional(path := self.absolute(given))) is None:
            raise Exit(1, f"Error: {flag[2:].replace('-', ' ').capitalize()} file not found: {path}")
        return text

    def _merged(self) -> Settings:
        settings: JsonObject = {}
        for layer in self.layers.values():
            settings = files.merged(settings, layer, add_lists=True)
        return Settings(settings)

    def _scopes(self) -> list[str]:
        chosen = flags.listed(self.arguments.last("--setting-sources", ",".join(SCOPES)))
        for scope in chosen:
            if scope not in SCOPES and self._runtime.strict:
                problem = f"Invalid setting source: {scope}. Valid options are: {', '.join(SCOPES)}"
                raise Exit(1, f"Error processing --setting-sources: {problem}")
        return [scope for scope in SCOPES if scope in chosen]

    def _flag_settings(self) -> JsonObject:
        given = self.arguments.last("--settings").strip()
        if given.startswith("{") and given.endswith("}"):
            try:
                return self._checked(json.loads(given), "--settings")
            except (ValueError, RecursionError):
                raise Exit(1, "Error: Invalid JSON provided to --settings") from None
        path = self.absolute(given)
        if given and self.may_use(path) and not os.path.exists(path):
            raise Exit(1, f"Error: Settings file not found: {path}")
        return self._read(path) if given else {}

    def _read(self, path: str) -> JsonObject:
        try:
            return self._checked(files.read_object(path), path) if self.may_use(path) else {}
        except (OSError, ValueError, RecursionError):
            self.warnings.append(f"These settings did not load:\n  {path}: Invalid or malformed JSON")
            return {}

    def _checked(self, settings: JsonObject, source: str) -> JsonObject:
        for event in GUARDS:
            if not is_loadable(lenient.mapping(settings, "hooks").get(event, [])):
                self.warnings.append(f"These settings did not load:\n  {source} (hooks.{event}): a hook is malformed")
                return {}
        for key, kind in _TYPES.items():
            if not isinstance(settings.get(key, kind()), kind):
                del settings[key]
                wanted = "an object" if kind is dict else "a string"
                self.warnings.append(
                    f'These settings entries were skipped:\n  {source} ({key}): "{key}" must be {wanted}'
                )
        rules = settings.get("permissions", {})
        for key in [key for key in ("allow", "ask", "deny") if not isinstance(rules.get(key, []), list)]:
            del rules[key]
            self.warnings.append(f"These settings entries were skipped:\n  {source} (permissions.{key}): not a list")
        return settings


def cloud_of(env: Mapping[str, str]) -> str:
    """Empty for the vendor's own API."""
    switches = {cloud: env.get(f"CLAUDE_CODE_USE_{cloud.upper()}", "") for cloud in ("bedrock", "foundry", "vertex")}
    return next((cloud for cloud, switch in switches.items() if switch not in ("", "0", "false")), "")


def is_loadable(groups: Json) -> bool:
    """Whether an event's hooks have the right shape."""

    def is_hook(hook: Json) -> bool:
        fields = lenient.mapping(hook)
        needed = _HOOK_NEEDS.get(lenient.text(fields, "type"), "")
        return bool(needed) and isinstance(fields.get(needed), str) and type(fields.get("timeout", 1)) in (int, float)

    def is_group(group: Json) -> bool:
        hooks = lenient.mapping(group).get("hooks")
        return isinstance(hooks, list) and all(map(is_hook, hooks)) and isinstance(group.get("matcher", ""), str)

    return isinstance(groups, list) and all(map(is_group, groups))
