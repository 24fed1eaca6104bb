"""What a client can choose from: skills, modes, permission profiles, features and MCP servers."""

import os

from simulators.conversation import JsonObject
from simulators.harness.codex.frontends.app_server import settings
from simulators.harness.codex.frontends.app_server.connection import Request
from simulators.harness.codex.frontends.app_server.methods.table import PAGING, method, page
from simulators.harness.codex.frontends.app_server.state import AppServer
from simulators.harness.codex.frontends.app_server.views.items import camel_case
from simulators.harness.codex.settings import features, plugins
from simulators.harness.codex.settings.config import PROFILES, Config
from simulators.harness.codex.settings.skills import Skill, Skills
from simulators.harness.codex.tools import mcp_servers
from simulators.harness.codex.tools.context import ToolListener
from simulators.harness.formats.jsonrpc import INVALID_PARAMS, RequestFailed

_INTERFACE = (
    *("display_name", "short_description", "icon_small", "icon_large", "icon_small_url", "icon_large_url"),
    *("brand_color", "default_prompt"),
)
_STAGES = {"experimental": "beta", "under development": "underDevelopment"}
_SERVER_INFO = ("name", "title", "version", "description", "icons", "websiteUrl")


@method("skills/list", {"cwds": [str], "forceReload": bool})
def list_skills(server: AppServer, request: Request) -> None:
    data = []
    for cwd in request.params.get("cwds") or [""]:
        config = server.config(settings.directory(cwd, server.runtime))
        skills = Skills(server.runtime, config)
        errors = [{"path": path, "message": message} for path, message in skills.errors.items()]
        data.append({"cwd": config.cwd, "skills": list(map(_skill, skills.all)), "errors": errors})
    request.reply({"data": data})


@method("skills/extraRoots/set", {"extraRoots!": [str]})
def set_skill_roots(server: AppServer, request: Request) -> None:
    server.skill_roots[:] = [settings.directory(root, server.runtime) for root in request.params["extraRoots"]]
    server.broadcast("skills/changed")
    request.reply({})


@method("skills/config/write", {"enabled!": bool, "name": str, "path": str})
def switch_skill(server: AppServer, request: Request) -> None:
    config, enabled = server.config(), request.params["enabled"]
    which = {key: request.params[key] for key in ("name", "path") if key in request.params}
    if len(which) != 1:
        raise RequestFailed("skills/config/write requires exactly one of path or name", INVALID_PARAMS)
    saved = config.layers[0][1].get("skills", {}).get("config", [])
    rules = [rule for rule in saved if not which.items() <= rule.items()]
    config.save("skills", "config", (rules if enabled else [*rules, which | {"enabled": False}]) or None)
    request.reply({"effectiveEnabled": enabled})


@method("collaborationMode/list", {}, is_experimental=True)
def list_modes(server: AppServer, request: Request) -> None:
    efforts = {"plan": "medium", "default": None}
    modes = [{"name": mode.title(), "mode": mode, "model": None, "reasoning_effort": efforts[mode]} for mode in efforts]
    request.reply({"data": modes})


@method("permissionProfile/list", {**PAGING, "cwd": str})
def list_profiles(server: AppServer, request: Request) -> None:
    names, cursor = page(list(PROFILES.values()), request.params)
    request.reply(
        {"data": [{"id": name, "description": None, "allowed": True} for name in names], "nextCursor": cursor}
    )


@method("experimentalFeature/list", {**PAGING, "threadId": str})
def list_features(server: AppServer, request: Request) -> None:
    chosen = _config(server, request).table("features")
    rows, cursor = page(list(features.FEATURES.items()), request.params)
    wording = dict.fromkeys(("displayName", "description", "announcement"))
    data = [
        {"name": name, "stage": _STAGES.get(stage, stage), **wording}
        | {"enabled": bool(chosen.get(name, on)), "defaultEnabled": on}
        for name, (stage, on) in rows
    ]
    request.reply({"data": data, "nextCursor": cursor})


@method("mcpServerStatus/list", {**PAGING, "threadId": str, "serverName": str})
def list_servers(server: AppServer, request: Request) -> None:
    """As in the real CLI, each server is started anew to be asked."""
    config, params = _config(server, request), request.params
    configured = {name: given for plugin in plugins.enabled(config) for name, given in plugin.servers().items()}
    configured |= config.settings.get("mcp_servers", {})
    names, cursor = page([name for name in sorted(configured) if params.get("serverName", name) == name], params)
    asked, problems = {name: configured[name].copy() for name in names}, _Problems()
    for given in asked.values():
        given["required"] = False
    started = {one.name: one for one in mcp_servers.start(server.runtime, asked, config.cwd, problems).values()}
    data = []
    for name in names:
        problem = problems.by_server.get(name)
        state = "connected" if name in started else "failed" if problem else "disabled"
        data.append(_server(name, started.get(name), state if "threadId" in params else None, problem))
    for one in started.values():
        one.client.close()
    request.reply({"data": data, "nextCursor": cursor})


@method("config/mcpServer/reload")
def reload_servers(server: AppServer, request: Request) -> None:
    """A new thread reads the files anyway."""

    def in_files(config: Config) -> list[JsonObject]:
        return [layer["mcp_servers"] for _, layer in config.layers[:-1] if "mcp_servers" in layer]

    if any(in_files(live.config) != in_files(server.config(live.config.cwd)) for live in server.threads.values()):
        server.runtime.not_modelled("a change to the MCP servers of a loaded thread")
    request.reply({})


class _Problems(ToolListener):
    def __init__(self) -> None:
        self.by_server: dict[str, str] = {}

    def server_started(self, name: str, problem: str) -> None:
        self.by_server[name] = problem


def _config(server: AppServer, request: Request) -> Config:
    return server.live(request.params["threadId"]).config if "threadId" in request.params else server.config()


def _server(name: str, started: mcp_servers.McpServer | None, state: str | None, problem: str | None) -> JsonObject:
    info = started.client.info if started else {}
    return {
        "name": name,
        **dict.fromkeys(("environmentId", "pluginId", "httpOrigin", "httpUrl", "toolListMeta")),
        "runtimeStatus": state,
        "serverInfo": started and {key: (info.get("serverInfo") or {}).get(key) for key in _SERVER_INFO},
        "serverCapabilities": info.get("capabilities"),
        "tools": {tool["name"]: tool for tool in started.tools.values()} if started else {},
        "toolsError": f"MCP startup failed: {problem}" if problem else None,
        "resources": [],
        "resourceTemplates": [],
        "authStatus": "unsupported",
    }


def _skill(skill: Skill) -> JsonObject:
    interface = dict(skill.extras.get("interface") or {})
    for key in interface.keys() & {"icon_small", "icon_large"}:
        interface[key] = os.path.normpath(os.path.join(os.path.dirname(skill.path), interface[key] or ""))
    tools = (skill.extras.get("dependencies") or {}).get("tools")
    return {
        "name": skill.name,
        "description": skill.description,
        **({"shortDescription": skill.short_description} if skill.short_description else {}),
        **({"interface": {camel_case(key): interface.get(key) for key in _INTERFACE}} if interface else {}),
        **({"dependencies": {"tools": tools}} if tools else {}),
        "path": skill.path,
        "scope": skill.scope,
        "enabled": skill.is_enabled,
        "pluginId": skill.plugin and skill.plugin.id,
    }
