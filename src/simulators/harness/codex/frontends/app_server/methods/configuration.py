"""Reading and writing settings, and listing hooks."""

import json
import os
import re
from hashlib import sha256

from simulators.conversation import JsonObject
from simulators.harness.codex.frontends.app_server import settings
from simulators.harness.codex.frontends.app_server.connection import Request
from simulators.harness.codex.frontends.app_server.methods.table import method
from simulators.harness.codex.frontends.app_server.state import AppServer
from simulators.harness.codex.frontends.app_server.views import hooks as hook_views
from simulators.harness.codex.hooks import sources as hook_sources
from simulators.harness.codex.settings import plugins, schema, validation
from simulators.harness.codex.settings.config import FLAGS_PATH
from simulators.harness.formats.jsonrpc import RequestFailed
from simulators.harness.system import files

_EDIT = {"keyPath!": str, "mergeStrategy!": ("replace", "upsert")}


@method("config/read", {"cwd": str, "includeLayers": bool})
def read(server: AppServer, request: Request) -> None:
    config = server.config(settings.directory(request.params.get("cwd", ""), server.runtime))
    result: JsonObject = {"config": config.table(), "origins": {}}
    if request.params.get("includeLayers"):
        result["layers"] = [_layer(path, values, config.home) for path, values in reversed(config.layers) if values]
    request.reply(json.loads(json.dumps(result, default=str)))  # TOML has dates, and JSON has not.


@method("configRequirements/read")
def read_requirements(server: AppServer, request: Request) -> None:
    request.reply({"supportsIndependentSpeedModes": True, "requirements": None})


@method("config/value/write", _EDIT)
def write_value(server: AppServer, request: Request) -> None:
    request.reply(_write(server, [request.params]))


@method("config/batchWrite", {"edits!": [_EDIT]})
def write_batch(server: AppServer, request: Request) -> None:
    request.reply(_write(server, request.params["edits"]))


@method("hooks/list", {"cwds": [str]})
def list_hooks(server: AppServer, request: Request) -> None:
    data = []
    for cwd in request.params.get("cwds") or [""]:
        config = server.config(settings.directory(cwd, server.runtime))
        handlers, warnings = hook_sources.find(server.runtime, config, plugins.enabled(config))
        hooks = [hook_views.listed(handler, config) for handler in handlers]
        data.append({"cwd": config.cwd, "hooks": hooks, "warnings": warnings, "errors": []})
    request.reply({"data": data})


def _layer(path: str, values: JsonObject, home: str) -> JsonObject:
    name: JsonObject = {"type": "project", "dotCodexFolder": os.path.dirname(path)}
    if path == FLAGS_PATH:
        name = {"type": "sessionFlags"}
    elif os.path.dirname(path) == home:
        name = {"type": "user", "file": path, "profile": None}
    version = sha256(json.dumps(values, default=str, sort_keys=True).encode()).hexdigest()
    return {"name": name, "version": f"sha256:{version}", "config": values}


def _write(server: AppServer, edits: list[JsonObject]) -> JsonObject:
    from simulators.harness.codex.settings import toml_edits

    def change(document: JsonObject) -> None:
        for edit in edits:
            _apply(document, edit)
        schema.check(document)

    path = os.path.join(server.home, "config.toml")
    try:
        toml_edits.update(path, change)
    except ValueError as error:
        where = f"\nin `{error.path}`\n" if isinstance(error, validation.Invalid) else ""
        raise RequestFailed(f"Invalid configuration: {error}{where}") from None
    version = sha256(files.read_text(path).encode(errors="replace")).hexdigest()
    return {"status": "ok", "version": f"sha256:{version}", "filePath": path, "overriddenMetadata": None}


def _apply(table: JsonObject, edit: JsonObject) -> None:
    keys = [quoted or bare for quoted, bare in re.findall(r'"([^"]*)"|([^."]+)', edit["keyPath"])]
    if not keys:
        raise RequestFailed("keyPath must not be empty")
    for key in keys[:-1]:
        if not isinstance(table.get(key), dict):
            table[key] = {}
        table = table[key]
    old, new = table.get(keys[-1]), edit.get("value")
    if new is None:
        table.pop(keys[-1], None)
    elif edit["mergeStrategy"] == "upsert" and isinstance(old, dict) and isinstance(new, dict):
        table[keys[-1]] = files.merged(old, new)
    else:
        table[keys[-1]] = new
