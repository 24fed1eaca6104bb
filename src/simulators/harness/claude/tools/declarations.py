"""The tools that are offered, and their declarations. `toolbox.py` says which class carries out each."""

import json

from simulators.conversation import Call, JsonObject, Tool
from simulators.harness.claude.policy import tool_names
from simulators.harness.claude.policy.permissions import Permissions
from simulators.harness.claude.policy.tool_names import OUTPUT_TOOL, PLAN_DOORS, SEARCHES, canonical, is_named
from simulators.harness.claude.settings import flags, models
from simulators.harness.claude.settings.config import Config
from simulators.harness.claude.settings.definitions import Definition
from simulators.harness.claude.tools.mcp_servers import McpServers
from simulators.harness.formats import lenient
from simulators.harness.system.errors import Exit


def _declare(name: str, description: str, required: JsonObject, /, **optional: str | JsonObject) -> Tool:
    return Tool(name, _object(required, optional) | {"additionalProperties": False}, description)


def _object(required: JsonObject, optional: JsonObject) -> JsonObject:
    """A property is given by its schema, or only by its type."""
    properties = {key: {"type": kind} if isinstance(kind, str) else kind for key, kind in (required | optional).items()}
    return {"type": "object", "properties": properties, "required": list(required)}


def _one_of(*values: str) -> JsonObject:
    return {"type": "string", "enum": list(values)}


_STATES = ("pending", "in_progress", "completed")
_TODO = _object({"content": "string", "status": _one_of(*_STATES), "activeForm": "string"}, {})

MODELLED = {
    tool.name: tool
    for tool in (
        _declare(
            "Agent",
            "Gives a task to a subagent.",
            {"description": "string", "prompt": "string"},
            subagent_type="string",
            model="string",
            effort="string",
            run_in_background="boolean",
            isolation="string",
        ),
        _declare(
            "Bash",
            "Runs a shell command.",
            {"command": "string"},
            timeout="number",
            description="string",
            run_in_background="boolean",
            dangerouslyDisableSandbox="boolean",
        ),
        _declare(
            "Edit",
            "Replaces text in a file.",
            {"file_path": "string", "old_string": "string", "new_string": "string"},
            replace_all="boolean",
        ),
        _declare("Glob", "Finds files by name.", {"pattern": "string"}, path="string"),
        _declare(
            "Grep",
            "Finds lines in files.",
            {"pattern": "string"},
            **dict.fromkeys(("path", "glob", "type"), "string"),
            output_mode=_one_of("content", "files_with_matches", "count"),
            **dict.fromkeys(("-i", "-n", "-o", "multiline"), "boolean"),
            **dict.fromkeys(("-A", "-B", "-C", "context", "head_limit", "offset"), "number"),
        ),
        _declare(
            "Read",
            "Reads a file.",
            {"file_path": "string"},
            offset="integer",
            limit="integer",
            pages="string",
            allow_large="boolean",
        ),
        _declare("Skill", "Loads a skill's instructions.", {"skill": "string"}, args="string"),
        _declare(
            "TaskCreate",
            "Adds a task to the list.",
            {"subject": "string", "description": "string"},
            activeForm="string",
            metadata="object",
        ),
        _declare("TaskGet", "Shows a task.", {"taskId": "string"}),
        _declare("TaskList", "Shows the list of tasks.", {}),
        _declare("TaskStop", "Ends a command in the background.", {}, task_id="string", shell_id="string"),
        _declare(
            "TaskUpdate",
            "Changes a task.",
            {"taskId": "string"},
            **dict.fromkeys(("subject", "description", "activeForm", "owner"), "string"),
            **{key: {"type": "array", "items": {"type": "string"}} for key in ("addBlocks", "addBlockedBy")},
            status=_one_of(*_STATES, "deleted"),
            metadata="object",
        ),
        _declare("TodoWrite", "Replaces the list of things to do.", {"todos": {"type": "array", "items": _TODO}}),
        _declare("ToolSearch", "Loads tools that are only named.", {"query": "string"}, max_results="number"),
        _declare("Write", "Writes a whole file.", {"file_path": "string", "content": "string"}),
    )
}
_DECLARED = ("ListAgents", "ReportFindings", "ScheduleWakeup", "Workflow")
_DEFERRED = (
    *("CronCreate", "CronDelete", "CronList", "EnterWorktree", "ExitWorktree", "Monitor", "NotebookEdit"),
    *("SendMessage", "TaskStop", "WebFetch", "WebSearch", *tool_names.TODO_TOOLS),
)
_BARE = ("Bash", "Edit", "Read")
BUILT_IN = tuple(dict.fromkeys((*MODELLED, *_DECLARED, *_DEFERRED)))


def title(mcp_tool: JsonObject) -> str:
    return lenient.text(mcp_tool, "title") or str(mcp_tool.get("name")).replace("_", " ").title()


def coerced(name: str, args: JsonObject) -> JsonObject:
    """A number or a boolean that the model has put in quotes counts as what it spells."""
    properties = MODELLED[name].schema["properties"] if name in MODELLED else {}

    def meant(key: str, value: str) -> object:
        kind = properties.get(key, {}).get("type")
        if kind == "boolean":
            return {"true": True, "false": False}.get(value, value)
        return int(value) if kind in ("integer", "number") and value.isdecimal() and len(value) < 16 else value

    return {key: meant(key, value) if isinstance(value, str) else value for key, value in args.items()}


def unparsed_input(call: Call) -> JsonObject:
    """What stands for arguments that are no JSON; empty when they are."""
    try:
        json.loads(call.arguments or "{}")
    except (ValueError, RecursionError):
        return {"__unparsedToolInput": {"raw": call.arguments, "len": len(call.arguments)}}
    return {}


def known_input(name: str, args: JsonObject) -> JsonObject:
    """Without the keys that the tool does not have."""
    return {
        key: value for key, value in args.items() if name not in MODELLED or key in MODELLED[name].schema["properties"]
    }


class Declarations:
    """The tools that this process has, built in or from MCP servers."""

    def __init__(self, config: Config, permissions: Permissions, servers: McpServers) -> None:
        self._config = config
        self._permissions = permissions
        self.servers = servers
        self.model = ""
        """The session's, on which the tools for a list of tasks depend."""
        self.read_output_schema()

    def read_output_schema(self) -> None:
        """Raises `Exit` when `--json-schema` gives a bad one."""
        self.output_schema = _output_schema(self._config)

    def offered(self) -> list[str]:
        arguments = self._config.arguments
        chosen = [canonical(name) for name in flags.listed(arguments.all("--tools"))]
        can_ask = self._config.prompt_tool == "stdio" or self._config.has_real_screen
        dialogs = ("AskUserQuestion", *PLAN_DOORS) if can_ask else ()
        asked_for = chosen + flags.listed(arguments.all("--allowedTools"))
        wanted = (*(name for name in SEARCHES if name in asked_for), *self._todo_tools(asked_for))
        names = [name for name in (*BUILT_IN, *dialogs) if name in wanted or name not in tool_names.OPTIONAL]
        names = [name for name in names if name in _BARE or not self._config.bare]
        if self._config.blocks_writes_outside:
            names = [name for name in names if not name.endswith("Worktree")]
        if self._config.cloud == "bedrock":
            names = [name for name in names if name != "WebSearch"]
        if "--tools" in arguments and "default" not in chosen:
            names = [name for name in names if name in chosen]
        names += [OUTPUT_TOOL] if self.output_schema is not None else []
        withheld = [*self._permissions.rules["deny"], arguments.last("--permission-prompt-tool")]
        return [
            name for name in [*sorted(names), *self.servers.tools] if not any(is_named(name, rule) for rule in withheld)
        ]

    def of(self, name: str) -> Tool:
        if name in self.servers.tools:
            tool = self.servers.tools[name][1]
            return Tool(name, lenient.mapping(tool, "inputSchema"), lenient.text(tool, "description"))
        if name == OUTPUT_TOOL:
            return Tool(name, self.output_schema or {}, "Gives the final answer as structured data.")
        if name == "Bash" and not self._config.has_background:
            schema = MODELLED[name].schema
            properties = {key: kind for key, kind in schema["properties"].items() if key != "run_in_background"}
            return MODELLED[name]._replace(schema=schema | {"properties": properties})
        return MODELLED.get(name) or Tool(name, {"type": "object"}, f"The {name} tool.")

    def is_known(self, name: str) -> bool:
        """Whether it is a built-in tool of this process, offered or not."""
        return name in BUILT_IN and (name not in tool_names.TASK_TOOLS or self._has_tasks)

    @property
    def _has_tasks(self) -> bool:
        return self._config.env.get("CLAUDE_CODE_ENABLE_TASKS") not in ("0", "false")

    def _todo_tools(self, asked_for: list[str]) -> tuple[str, ...]:
        """Newer models go without, unless a flag names any of these tools or a variable asks for them."""
        is_asked = self._config.is_on("CLAUDE_CODE_ENABLE_TODO_TOOLS") or set(asked_for) & set(tool_names.TODO_TOOLS)
        if not is_asked and models.traits(self.model).generation >= 4.8:
            return ()
        return tool_names.TASK_TOOLS if self._has_tasks else ("TodoWrite",)


def narrowed(names: list[str], agent: Definition) -> list[str]:
    """The tools that an agent's definition leaves it."""
    kept = [rule.partition("(")[0] for rule in flags.listed(agent.fields.get("tools", "*"))]
    dropped = flags.listed(agent.fields.get("disallowedTools"))
    return [
        name
        for name in names
        if any(is_named(name, rule) for rule in kept) and not any(is_named(name, rule) for rule in dropped)
    ]


def deferred(names: list[str]) -> list[str]:
    """Those that the model is only told the names of, until it searches for them."""
    return (
        [name for name in names if name in (*_DEFERRED, *PLAN_DOORS) or name.startswith("mcp__")]
        if "ToolSearch" in names
        else []
    )


def _output_schema(config: Config) -> JsonObject | None:
    if not (given := config.arguments.last("--json-schema")):
        return None
    from simulators.harness.claude.tools import schemas

    try:
        schema: JsonObject = json.loads(given)
    except (ValueError, RecursionError) as error:
        raise Exit(1, f"Error: --json-schema is not valid JSON: {error}") from None
    if flaw := schemas.flaw(schema):
        raise Exit(1, f"Error: --json-schema is not a valid JSON Schema: {flaw}")
    return schema
