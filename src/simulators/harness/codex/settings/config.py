"""Settings. Weakest first: config.toml, a profile, a trusted project's `.codex/`, `-c`, a dedicated flag."""

from __future__ import annotations

import json
import os
from collections.abc import Iterator
from typing import TYPE_CHECKING, cast

from simulators.conversation import Json, JsonObject
from simulators.harness.codex.settings import layers, models, schema, validation
from simulators.harness.codex.settings.layers import BadConfig
from simulators.harness.formats.argv import Arguments
from simulators.harness.runtime import Runtime
from simulators.harness.system import files

if TYPE_CHECKING:
    from simulators.harness.codex.settings.records import (
        ApprovalPolicy,
        ProviderSettings,
        Reviewer,
        SandboxMode,
        Settings,
    )

BUILT_IN_PROVIDER = "openai"
_OTHER_BUILT_IN = ("amazon-bedrock", "lmstudio", "ollama")
APPROVALS = ("untrusted", "on-request", "never")
PROFILES: dict[SandboxMode, str] = {
    "read-only": ":read-only",
    "workspace-write": ":workspace",
    "danger-full-access": ":danger-full-access",
}
HOOKS_FILE = "hooks.json"
FLAGS_PATH = "/<session-flags>/config.toml"
_NOT_FOR_PROJECTS = ("openai_base_url", "model_provider", "model_providers", "notify", "profile", "profiles", "otel")


class Client:
    """Who drives the conversation."""

    def __init__(self, name: str, source: str, version: str = "") -> None:
        """`source` is what a rollout calls this kind of client."""
        self.name = name
        self.source = source
        self.version = version


EXEC = Client("codex_exec", "exec")


class Config:
    def __init__(
        self,
        runtime: Runtime,
        arguments: Arguments,
        usual_cwd: str = "",
        overrides: JsonObject | None = None,
        client: Client = EXEC,
        trust: bool = False,
    ) -> None:
        """`overrides` are by dotted path, and beat the flags. Raises `BadConfig` for what the real CLI refuses."""
        self._runtime = runtime
        self.client = client
        self.originator = runtime.env.get("CODEX_INTERNAL_ORIGINATOR_OVERRIDE") or client.name
        self.home = _find_home(runtime)
        self.path = os.path.join(self.home, "config.toml")
        self.auth_path = os.path.join(self.home, "auth.json")
        self.cwd = _working_directory(arguments.last("--cd")) if "--cd" in arguments else usual_cwd or runtime.cwd
        self.git_root = files.git_root(self.cwd)
        overrides = overrides or {}
        self.trusts_all_hooks = "--dangerously-bypass-hook-trust" in arguments or bool(
            overrides.get("bypass_hook_trust")
        )
        self.uses_rules = "--ignore-rules" not in arguments
        self.added_dirs = [os.path.normpath(os.path.join(self.cwd, path)) for path in arguments.all("--add-dir")]
        self.warnings: list[str] = []
        self._values: JsonObject = {}
        self.layers = list(self._user_layers(arguments))
        """Each file's path and its settings, weakest first. A folder may have hooks or rules and no file."""
        given = files.merged(layers.of_flags(arguments, runtime.strict), layers.nested(overrides.items()))
        self.layers.append((FLAGS_PATH, given))
        self._merge()
        self.is_trusted = self._decide_trust("--trust" in arguments or trust)
        project = list(filter(self._is_project_folder, (os.path.join(f, ".codex") for f in self.project_folders)))
        self.project_configs = project
        """The project's `.codex` folders, trusted or not."""
        self.skips_project = bool(project) and not self.is_trusted
        if project and self.is_trusted:
            self.layers[-1:-1] = map(self._project_layer, project)
            self._merge()
        self.model = models.ModelInfo(self.settings.get("model") or models.DEFAULT)
        self.approval: ApprovalPolicy = "never" if self.settings.get("approval_policy") == "never" else "on-request"
        self.sandbox: SandboxMode = self.settings.get("sandbox_mode") or (
            "workspace-write" if self.is_trusted else "read-only"
        )
        self.reviewer: Reviewer = self.settings.get("approvals_reviewer") or "user"
        self.permissions = "" if self.settings.get("sandbox_mode") else PROFILES[self.sandbox]
        """The name of the sandbox's profile, unless the sandbox was chosen by its mode."""
        self.sandbox_policy: JsonObject = {}
        """As a client of the app server has given it, if one has."""
        self.collaboration: JsonObject = {}
        """The `mode` and its `instructions`, once such a client has chosen one."""
        self.extra_skill_folders: list[str] = []
        if "--strict-config" in arguments:
            from simulators.harness.codex.settings import complaints

            if problem := complaints.refusal(self.layers[:-1]):
                raise BadConfig(problem, "Error loading config.toml:\n")

    @property
    def settings(self) -> Settings:
        """All layers together."""
        return cast("Settings", self._values)

    def get(self, *path: str) -> Json:
        """For a setting under a name that the user chooses. None when it is not set."""
        value: Json = self._values
        for key in path:
            value = value.get(key) if isinstance(value, dict) else None
        return value

    def table(self, *path: str) -> JsonObject:
        return self.get(*path) or {}

    @property
    def is_reviewed(self) -> bool:
        """Whether a model, and not the user, answers the app server's requests for approval."""
        return self.reviewer != "user" and self.approval == "on-request"

    @property
    def is_planning(self) -> bool:
        return self.collaboration.get("mode") == "plan"

    def override(self, settings: JsonObject) -> None:
        """From now on. `model`, `approval` and the other attributes are not worked out again."""
        self.layers[-1] = FLAGS_PATH, files.merged(self.layers[-1][1], settings)
        self._values = files.merged(self._values, settings)

    def carry_over(self, earlier: JsonObject, resumed: bool) -> None:
        """A thread keeps its approval policy, and a resumed one its full access, unless the command line says else."""
        overrides = self.layers[-1][1]
        if "approval_policy" not in overrides:
            self.approval = policy if (policy := earlier.get("approval_policy")) in APPROVALS else "on-request"
        if resumed and "sandbox_mode" not in overrides and earlier["sandbox_policy"]["type"] == "danger-full-access":
            self.sandbox, self.permissions = "danger-full-access", ""

    def has_feature(self, name: str) -> bool:
        """For the features that are on by default."""
        chosen = self.table("features")
        return chosen.get(name, chosen.get("codex_hooks") if name == "hooks" else None) is not False

    @property
    def provider_name(self) -> str:
        return self.settings.get("model_provider") or BUILT_IN_PROVIDER

    @property
    def provider(self) -> ProviderSettings:
        return self.settings.get("model_providers", {}).get(self.provider_name) or {}

    @property
    def window(self) -> int:
        """How many tokens of the model's context may be used."""
        return self._whole_window * 95 // 100

    @property
    def compaction_threshold(self) -> int:
        most = self._whole_window * 9 // 10
        return min(self.settings.get("model_auto_compact_token_limit") or most, most)

    @property
    def _whole_window(self) -> int:
        return self.settings.get("model_context_window") or self.model.window

    @property
    def base_url(self) -> str:
        """Empty when none is configured."""
        if self.provider_name == BUILT_IN_PROVIDER:
            return self.settings.get("openai_base_url") or self._runtime.env.get("OPENAI_BASE_URL", "")
        return str(self.provider.get("base_url", ""))

    @property
    def folders(self) -> list[str]:
        """The folders that may hold `hooks.json` and `rules/`."""
        return list(dict.fromkeys(os.path.dirname(path) for path, _ in self.layers[:-1]))

    @property
    def skill_folders(self) -> list[str]:
        """Those that exist. A project's count even when it is not trusted."""
        home, given = self._runtime.home, self._runtime.env.get("HOME", "")
        places = [
            *self.project_configs,
            *(os.path.join(folder, ".agents") for folder in self.project_folders),
            self.home,
        ]
        if os.path.isdir(os.path.join(given, ".agents")):
            places.append(os.path.join(home.path(), ".agents"))
        folders = [*(os.path.join(place, "skills") for place in places), *self.extra_skill_folders]
        return [folder for folder in folders if os.path.isdir(folder) and not home.is_off_limits(folder)]

    @property
    def mentions_hooks(self) -> bool:
        return "hooks" in self._values or any(os.path.lexists(os.path.join(f, HOOKS_FILE)) for f in self.folders)

    @property
    def project_folders(self) -> list[str]:
        """From the project's root down to the working directory."""
        above = files.ancestors(self.cwd)
        return above[above.index(self.git_root or self.cwd) :: -1]

    def built_in_key(self) -> str:
        """The built-in provider's, which ignores OPENAI_API_KEY."""
        return self._runtime.env.get("CODEX_API_KEY") or self.saved_key()

    def saved_key(self) -> str:
        try:
            return str(files.read_object(self.auth_path).get("OPENAI_API_KEY") or "")
        except (OSError, ValueError):
            return ""

    def save_key(self, key: str) -> None:
        files.replace_text(self.auth_path, json.dumps({"auth_mode": "apikey", "OPENAI_API_KEY": key}, indent=2))
        os.chmod(self.auth_path, 0o600)

    def forget_key(self) -> bool:
        """Whether there was one."""
        if was_saved := os.path.exists(self.auth_path):
            os.remove(self.auth_path)
        return was_saved

    def save(self, section: str, name: str, value: Json) -> None:
        """Set an entry in the user's file; or, with None, remove it."""
        from simulators.harness.codex.settings import toml_edits

        try:
            toml_edits.set_entry(self.path, section, name, value)
        except (OSError, ValueError) as error:
            raise BadConfig(f"failed to write {self.path}: {error}") from None

    def _user_layers(self, arguments: Arguments) -> Iterator[tuple[str, JsonObject]]:
        yield self.path, (own := {} if "--ignore-user-config" in arguments else layers.of_file(self.path))
        if profile := arguments.last("--profile"):
            if isinstance(own.get("profiles"), dict) and profile in own["profiles"]:
                raise BadConfig(
                    f"--profile `{profile}` cannot be used while {self.path} contains legacy "
                    f'`profile = "{profile}"` or `[profiles.{profile}]` config; move those settings into '
                    f"{self.home}/{profile}.config.toml",
                    "Error loading config.toml: ",
                )
            path = os.path.join(self.home, f"{profile}.config.toml")
            yield path, layers.of_file(path)

    def _is_project_folder(self, folder: str) -> bool:
        return not self._runtime.home.is_off_limits(folder) and folder != self.home and os.path.isdir(folder)

    def _project_layer(self, folder: str) -> tuple[str, JsonObject]:
        path = os.path.join(folder, "config.toml")
        settings = layers.of_file(path)
        if ignored := [key for key in _NOT_FOR_PROJECTS if settings.pop(key, None) is not None]:
            self.warnings.append(
                f"Ignored unsupported project-local config keys in {path}: {', '.join(ignored)}. "
                "If you want these settings to apply, manually set them in your user-level config.toml."
            )
        return path, settings

    def _decide_trust(self, asked: bool) -> bool:
        root = self.git_root or self.cwd
        level = self.get("projects", self.cwd, "trust_level") or self.get("projects", root, "trust_level")
        if asked and not level:
            self.save("projects", root, {"trust_level": "trusted"})
            return True
        return level == "trusted" or not self._runtime.needs_trust(self.base_url)

    def _merge(self) -> None:
        self._values = {}
        for _, layer in self.layers:
            self._values = files.merged(self._values, layer)
        if isinstance(self.settings.get("approval_policy"), dict):
            self._runtime.not_modelled("a granular approval_policy")
            del self._values["approval_policy"]
        try:
            schema.check(self._values)
        except validation.Invalid as error:
            raise BadConfig(str(error), "Error loading config.toml: ", error.path) from None
        if self.settings.get("approval_policy") == "untrusted":
            raise BadConfig('approval_policy = "untrusted" is no longer supported; remove this setting')
        if name := self.settings.get("profile"):
            advice = f"use `--profile {name}` with `{name}.config.toml` instead"
            raise BadConfig(f'legacy `profile = "{name}"` config is no longer supported; {advice}')
        if self.provider_name not in (BUILT_IN_PROVIDER, *_OTHER_BUILT_IN, *self.table("model_providers")):
            raise BadConfig(f"Model provider `{self.provider_name}` not found")


def _find_home(runtime: Runtime) -> str:
    named = runtime.env.get("CODEX_HOME", "")
    if named and not runtime.home.is_off_limits(named) and not os.path.isdir(named):
        problem = "is not a directory" if os.path.exists(named) else "does not exist"
        raise BadConfig(f'CODEX_HOME points to "{named}", but that path {problem}', "Error finding codex home: ")
    folder = runtime.home.config_dir(".codex", named)
    return os.path.realpath(folder) if named else folder


def _working_directory(path: str) -> str:
    try:
        os.stat(os.path.join(path, "."))
    except OSError as error:
        raise BadConfig(validation.os_error(error)) from None
    return os.path.abspath(path)
