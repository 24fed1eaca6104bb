"""A thread's settings: how a client gives them, and how it is shown them."""

import os

from simulators.conversation import Json, JsonObject
from simulators.harness.codex.conversation.prompts import MODE_INSTRUCTIONS
from simulators.harness.codex.settings import validation
from simulators.harness.codex.settings.config import PROFILES, Config
from simulators.harness.codex.settings.flags import SANDBOX_MODES
from simulators.harness.codex.settings.models import ModelInfo
from simulators.harness.codex.settings.records import SandboxMode
from simulators.harness.codex.settings.schema import REVIEWERS
from simulators.harness.formats.jsonrpc import RequestFailed
from simulators.harness.runtime import Runtime
from simulators.harness.system import files

# Each parameter that stands for a setting, with that setting's name.
_OF_BOTH = {
    "model": "model",
    "approvalsReviewer": "approvals_reviewer",
    "personality": "personality",
    "serviceTier": "service_tier",
}
_OF_THREAD = _OF_BOTH | {
    "modelProvider": "model_provider",
    "sandbox": "sandbox_mode",
    "baseInstructions": "instructions",
    "developerInstructions": "developer_instructions",
}
_OF_TURN = _OF_BOTH | {"effort": "model_reasoning_effort", "summary": "model_reasoning_summary"}
_OF_WORKSPACE = {
    "writableRoots": "writable_roots",
    "networkAccess": "network_access",
    "excludeTmpdirEnvVar": "exclude_tmpdir_env_var",
    "excludeSlashTmp": "exclude_slash_tmp",
}
_MODES: dict[str, SandboxMode] = {
    "dangerFullAccess": "danger-full-access",
    "readOnly": "read-only",
    "externalSandbox": "danger-full-access",
    "workspaceWrite": "workspace-write",
}
_POLICY_DEFAULTS: dict[str, JsonObject] = {
    "dangerFullAccess": {},
    "readOnly": {"networkAccess": False},
    "externalSandbox": {"networkAccess": "restricted"},
    "workspaceWrite": {**dict.fromkeys(_OF_WORKSPACE, False), "writableRoots": []},
}


def _approval_shape(policy: Json) -> validation.Shape:
    return {"granular!": {}} if isinstance(policy, dict) else ("untrusted", "on-request", "granular", "never")


_SHARED = {"cwd": str, "permissions": str, "approvalPolicy": _approval_shape, "approvalsReviewer": REVIEWERS}
THREAD_SHAPE = {**dict.fromkeys(_OF_THREAD, str), **_SHARED, "sandbox": SANDBOX_MODES, "config": {"*": object}}
TURN_SHAPE = {
    **dict.fromkeys(_OF_TURN, str),
    **_SHARED,
    "summary": ("auto", "concise", "detailed", "none"),
    "collaborationMode": {
        "mode!": tuple(MODE_INSTRUCTIONS),
        "settings!": {"model!": str, "reasoning_effort": str, "developer_instructions": str},
    },
    "sandboxPolicy": validation.tagged({kind: {"writableRoots": [str]} for kind in _MODES}),
}


def overrides(params: JsonObject) -> JsonObject:
    """Of a request that starts, resumes or forks a thread. `apply_permissions` deals with the rest."""
    given = {name: value for name, value in params.get("config", {}).items() if value is not None}
    return given | {name: params[key] for key, name in _OF_THREAD.items() if key in params}


def apply_to_turn(config: Config, params: JsonObject, runtime: Runtime) -> None:
    """They hold for later turns too."""
    apply_permissions(config, params, runtime)
    if mode := params.get("collaborationMode"):
        chosen, instructions = mode["settings"], mode["settings"].get("developer_instructions")
        usual = MODE_INSTRUCTIONS[mode["mode"]]
        config.collaboration = {"mode": mode["mode"], "instructions": usual if instructions is None else instructions}
        params = params | {"model": chosen["model"], "effort": chosen.get("reasoning_effort")}
    config.override({name: params[key] for key, name in _OF_TURN.items() if key in params})
    config.model = ModelInfo(params.get("model", config.model.name))
    config.reviewer = params.get("approvalsReviewer", config.reviewer)
    if "cwd" in params:
        config.cwd = directory(params["cwd"], runtime)
        config.git_root = files.git_root(config.cwd)
    if policy := params.get("sandboxPolicy"):
        defaults = _POLICY_DEFAULTS[policy["type"]]
        given = {key: usual if policy.get(key) is None else policy[key] for key, usual in defaults.items()}
        if "writableRoots" in given:
            given["writableRoots"] = [root for root in given["writableRoots"] if root != config.cwd]
        config.sandbox, config.permissions = _MODES[policy["type"]], ""
        config.sandbox_policy = {"type": policy["type"], **given}
        config.override({"sandbox_workspace_write": {name: given.get(key) for key, name in _OF_WORKSPACE.items()}})


def apply_permissions(config: Config, params: JsonObject, runtime: Runtime) -> None:
    if name := params.get("permissions"):
        modes = [mode for mode, profile in PROFILES.items() if profile == name]
        if not modes:
            runtime.not_modelled("permission profiles other than the built-in ones")
            raise RequestFailed(f"failed to load configuration: unknown permission profile `{name}`")
        config.sandbox, config.permissions, config.sandbox_policy = modes[0], name, {}
    if policy := params.get("approvalPolicy"):
        if is_granular := policy == "granular" or isinstance(policy, dict):
            runtime.not_modelled("a granular approval_policy")
        config.approval = "on-request" if is_granular else policy


def directory(path: str, runtime: Runtime) -> str:
    if "\0" in path:
        raise RequestFailed("invalid cwd: it holds a NUL byte")
    return os.path.normpath(os.path.join(runtime.cwd, path))


def of_thread(config: Config) -> JsonObject:
    """As in the answer that opens a thread."""
    return {
        **_common(config),
        "runtimeWorkspaceRoots": [config.cwd],
        "sandbox": sandbox(config),
        "reasoningEffort": config.settings.get("model_reasoning_effort"),
    }


def of_turn(config: Config) -> JsonObject:
    """As in `thread/settings/updated`."""
    return {
        **_common(config),
        "environments": environments(config),
        "sandboxPolicy": sandbox(config),
        "effort": config.settings.get("model_reasoning_effort"),
        "summary": config.settings.get("model_reasoning_summary"),
        "collaborationMode": collaboration_mode(config),
        "personality": config.settings.get("personality"),
    }


def environments(config: Config) -> list[JsonObject]:
    return [{"environmentId": "local", "cwd": config.cwd, "runtimeWorkspaceRoots": [config.cwd]}]


def collaboration_mode(config: Config) -> JsonObject:
    chosen = {"model": config.model.name, "reasoning_effort": config.settings.get("model_reasoning_effort")}
    chosen["developer_instructions"] = config.collaboration.get("instructions")
    return {"mode": config.collaboration.get("mode", "default"), "settings": chosen}


def sandbox(config: Config) -> JsonObject:
    kind = next(kind for kind, mode in _MODES.items() if mode == config.sandbox)
    settings = config.table("sandbox_workspace_write") if kind == "workspaceWrite" else {}
    fields = {key: settings.get(_OF_WORKSPACE[key]) or usual for key, usual in _POLICY_DEFAULTS[kind].items()}
    return config.sandbox_policy or {"type": kind, **fields}


def _common(config: Config) -> JsonObject:
    return {
        "model": config.model.name,
        "modelProvider": config.provider_name,
        "serviceTier": config.settings.get("service_tier"),
        "disabledPluginIds": [],
        "cwd": config.cwd,
        "approvalPolicy": config.approval,
        "approvalsReviewer": config.reviewer,
        "activePermissionProfile": {"id": config.permissions, "extends": None} if config.permissions else None,
        "multiAgentMode": "explicitRequestOnly",
    }
