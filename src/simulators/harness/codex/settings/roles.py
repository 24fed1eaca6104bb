"""The roles that a subagent can be given: files in an `agents` folder, and tables under `[agents]`."""

import copy
import glob
import os
from contextlib import suppress

from simulators.conversation import JsonObject
from simulators.harness.codex.settings import layers
from simulators.harness.codex.settings.config import Config
from simulators.harness.codex.settings.models import ModelInfo
from simulators.harness.runtime import Runtime

_BUILT_IN = ("default", "explorer", "worker")
_ABOUT_THE_ROLE = ("name", "description", "nickname_candidates")
_MODELLED = ("developer_instructions", "model", "model_reasoning_effort", "model_reasoning_summary", "model_verbosity")


def defined(config: Config) -> dict[str, JsonObject]:
    """Each role's settings, by its name. A file that cannot be read defines none."""
    roles: dict[str, JsonObject] = {name: {} for name in _BUILT_IN}
    for folder in config.folders:
        for path in sorted(glob.glob(os.path.join(glob.escape(folder), "agents", "**", "*.toml"), recursive=True)):
            with suppress(layers.BadConfig):
                if isinstance(name := (role := layers.of_file(path)).get("name"), str):
                    roles[name] = role
    for path, layer in config.layers:
        for name, table in layer.get("agents", {}).items():
            if isinstance(table, dict):
                file = table.get("config_file") and os.path.join(os.path.dirname(path), table["config_file"])
                with suppress(layers.BadConfig):
                    roles[name] = layers.of_file(file) if file else roles.get(name, {})
    return roles


def applied(runtime: Runtime, config: Config, role: JsonObject) -> Config:
    for name in role:
        if name not in _MODELLED + _ABOUT_THE_ROLE:
            runtime.not_modelled(f"the setting {name} in a subagent's role")
    if not (settings := {name: role[name] for name in _MODELLED if name in role}):
        return config
    changed = copy.copy(config)
    changed.layers = list(config.layers)
    changed.override(settings)
    changed.model = ModelInfo(settings.get("model") or config.model.name)
    return changed
