"""The tools that are declared to the model."""

from simulators.conversation import JsonObject
from simulators.harness.codex.settings.config import Config
from simulators.harness.codex.settings.models import ModelInfo

EXEC_COMMAND = {
    "cmd!": str,
    **dict.fromkeys(("workdir", "shell", "justification"), str),
    **dict.fromkeys(("login", "tty"), bool),
    **dict.fromkeys(("yield_time_ms", "max_output_tokens"), int),
    "sandbox_permissions": ("use_default", "require_escalated", "with_additional_permissions"),
    "prefix_rule": [str],
}
WRITE_STDIN = {"session_id!": int, "chars": str, "yield_time_ms": int, "max_output_tokens": int}
UPDATE_PLAN = {"explanation": str, "plan!": [{"step!": str, "status!": ("pending", "in_progress", "completed")}]}
_QUESTION = {"id!": str, "header!": str, "question!": str, "options": [{"label!": str, "description!": str}]}
REQUEST_USER_INPUT = {"questions!": [_QUESTION]}
VIEW_IMAGE = {"path!": str}

# Each tool's description and arguments. One without a shape takes free text.
_Table = dict[str, tuple[str, object]]
_NO_ARGUMENTS: JsonObject = {}
_DIRECT: _Table = {
    "exec_command": ("Run a shell command.", EXEC_COMMAND),
    "write_stdin": ("Write to a running command, or collect its output.", WRITE_STDIN),
    "list_mcp_resources": ("List MCP resources.", {"cursor": str, "server": str}),
    "list_mcp_resource_templates": ("List MCP resource templates.", {"cursor": str, "server": str}),
    "read_mcp_resource": ("Read an MCP resource.", {"server!": str, "uri!": str}),
    "update_plan": ("Replace the plan.", UPDATE_PLAN),
    "apply_patch": ("Add, change or delete files with a patch.", None),
    "view_image": ("Look at a picture on disk.", VIEW_IMAGE),
    "list_agent_models": ("List the models for subagents.", _NO_ARGUMENTS),
}
_SCRIPTED: dict[str, _Table] = {
    "functions": {
        "exec": ("Run JavaScript that calls the other tools.", None),
        "wait": ("Wait for such a script.", {"cell_id!": str, "yield_time_ms": int}),
        "request_user_input_async": ("Ask the user questions.", {"questions!": [_NO_ARGUMENTS]}),
        "send_message_to_user_async": ("Tell the user something.", {"message!": str}),
        "list_agent_models": _DIRECT["list_agent_models"],
    },
    "clock": {"sleep": ("Wait a while.", {"duration_ms!": int})},
    "collaboration": {
        "followup_task": ("Give a subagent more to do.", {"target!": str, "message!": str}),
        "interrupt_agent": ("Interrupt a subagent.", {"target!": str}),
        "list_agents": ("List the subagents.", {"path_prefix": str}),
        "send_message": ("Write to a subagent.", {"target!": str, "message!": str}),
        "spawn_agent": ("Start a subagent.", {"task_name!": str, "message!": str}),
        "wait_agent": ("Wait for a subagent.", {"timeout_ms": int}),
    },
}
_IN_PLAN_MODE: _Table = {"request_user_input": ("Ask the user, and wait for the answers.", REQUEST_USER_INPUT)}
_DEFERRED_NAMESPACES = ("goals", "message_user", "multi_agent_v1")
_FEATURES = {"exec_command": "shell_tool", "write_stdin": "shell_tool", "view_image": "view_image"}
_JSON_TYPES: dict[object, str] = {str: "string", bool: "boolean", int: "integer"}


def offered(config: Config, model: ModelInfo, has_servers: bool, dynamic: list[JsonObject]) -> list[JsonObject]:
    asking = _IN_PLAN_MODE if config.is_planning else {}
    if not model.scripts_tools:
        direct = {n: t for n, t in _DIRECT.items() if is_enabled(n, config) and (has_servers or "_mcp_" not in n)}
        return [*_declared(direct | asking), *map(_dynamic, dynamic)]
    scripting = {"exec": (f"{_SCRIPTED['functions']['exec'][0]}{_sections(dynamic)}", None)}
    return [
        {"type": "namespace", "name": name, "description": "", "tools": _declared(table)}
        for name, table in (_SCRIPTED | {"functions": _SCRIPTED["functions"] | scripting | asking}).items()
    ]


def is_enabled(name: str, config: Config) -> bool:
    if name == "update_plan":
        return bool(config.get("tools", "update_plan", "enabled"))
    if name == "apply_patch":
        return config.model.is_known
    return name not in _FEATURES or config.has_feature(_FEATURES[name])


def is_real(name: str, namespace: str, config: Config) -> bool:
    """Whether the real CLI would know this tool."""
    if namespace in _DEFERRED_NAMESPACES:
        return True
    if config.model.scripts_tools and name in _SCRIPTED.get(namespace or "functions", ()):
        return True
    return not namespace and name in _DIRECT and is_enabled(name, config)


def _declared(table: _Table) -> list[JsonObject]:
    return [
        {"type": "custom", "name": name, "description": about}
        if shape is None
        else {"type": "function", "name": name, "description": about, "strict": False, "parameters": json_schema(shape)}
        for name, (about, shape) in table.items()
    ]


def _dynamic(spec: JsonObject) -> JsonObject:
    named = {"name": spec["name"], "description": spec["description"]}
    if "tools" in spec:
        return {"type": "namespace", **named, "tools": [_dynamic(tool) for tool in spec["tools"]]}
    return {"type": "function", **named, "strict": False, "parameters": spec["inputSchema"]}


def _sections(specs: list[JsonObject], prefix: str = "") -> str:
    """A model that scripts its tools learns of the client's only from the description of `exec`."""
    return "".join(
        f"\n\n## {spec['name']}\n{spec['description']}{_sections(spec['tools'], spec['name'] + '__')}"
        if "tools" in spec
        else f"\n\n### `{prefix}{spec['name']}`\n{spec['description']}"
        for spec in specs
    )


def json_schema(shape: object) -> JsonObject:
    if isinstance(shape, dict):
        return {
            "type": "object",
            "properties": {name.rstrip("!"): json_schema(inner) for name, inner in shape.items()},
            "required": [name[:-1] for name in shape if name.endswith("!")],
            "additionalProperties": False,
        }
    if isinstance(shape, list):
        return {"type": "array", "items": json_schema(shape[0])}
    return {"type": "string", "enum": list(shape)} if isinstance(shape, tuple) else {"type": _JSON_TYPES[shape]}
