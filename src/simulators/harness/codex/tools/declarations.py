"""The tools that are declared to the model, and the frame around what a command printed."""

from simulators.conversation import CHARACTERS_PER_TOKEN, JsonObject, count_tokens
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
_DEFERRED_NAMESPACES = ("goals", "message_user", "multi_agent_v1")
_FEATURES = {"exec_command": "shell_tool", "write_stdin": "shell_tool", "view_image": "view_image"}
_JSON_TYPES: dict[object, str] = {str: "string", bool: "boolean", int: "integer"}
_DEFAULT_OUTPUT_TOKENS = 10_000


def declarations(config: Config, model: ModelInfo, has_servers: bool, dynamic: list[JsonObject]) -> list[JsonObject]:
    if not model.scripts_tools:
        offered = {n: t for n, t in _DIRECT.items() if is_enabled(n, config) and (has_servers or "_mcp_" not in n)}
        return [*_declared(offered), *map(_dynamic, dynamic)]
    scripting = {"exec": (f"{_SCRIPTED['functions']['exec'][0]}{_sections(dynamic)}", None)}
    return [
        {"type": "namespace", "name": name, "description": "", "tools": _declared(table)}
        for name, table in (_SCRIPTED | {"functions": _SCRIPTED["functions"] | scripting}).items()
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


def command_output(
    chunk: str, milliseconds: int, state: str, output: str, limit: int | None, size: int = 0, omission: str = ""
) -> str:
    """`state` says whether the process has exited or is running. With an `omission`, it printed `size` bytes."""
    tokens = count_tokens(size if omission else len(output))
    header = f"Chunk ID: {chunk}\nWall time: {milliseconds / 1000:.4f} seconds\nProcess {state}\n"
    return f"{header}Original token count: {tokens}\nOutput:\n{truncated(output, limit, tokens, omission)}"


def truncated(output: str, limit: int | None, original: int = 0, omission: str = "") -> str:
    """With its middle cut out, when it has more tokens than `limit`."""
    allowed = min(_DEFAULT_OUTPUT_TOKENS if limit is None else limit, _DEFAULT_OUTPUT_TOKENS)
    tokens = count_tokens(len(output))
    if tokens <= allowed:
        return output
    half = allowed * CHARACTERS_PER_TOKEN // 2
    warning = f"Warning: truncated output (original token count: {original or tokens})\n"
    kept = f"{output[:half]}…{tokens - allowed} tokens truncated…{output[len(output) - half :]}"
    extent = omission or f"Total output lines: {len(output.splitlines())}"
    return f"{warning}{extent}\n\n{kept}"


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
