"""The names of tools, as rules, flags and events spell them."""

OUTPUT_TOOL = "StructuredOutput"
SEARCHES = ("Glob", "Grep")
DIALOGS = ("AskUserQuestion", "ExitPlanMode")
PLAN_DOORS = ("EnterPlanMode", "ExitPlanMode")
TASK_TOOLS = ("TaskCreate", "TaskGet", "TaskList", "TaskUpdate")
TODO_TOOLS = (*TASK_TOOLS, "TodoWrite")
OPTIONAL = (*SEARCHES, *TODO_TOOLS)
_FORMER = {"Task": "Agent", "KillShell": "TaskStop", "KillBash": "TaskStop"}


def canonical(name: str) -> str:
    return _FORMER.get(name, name)


def public(name: str) -> str:
    """A tool's name in `init` and in the result."""
    return "Task" if name == "Agent" else name


def is_named(name: str, rule: str) -> bool:
    """Whether a rule without brackets covers a tool. An MCP server's name covers all of its tools."""
    if rule.endswith("*"):
        return name.startswith(rule[:-1])
    return name == canonical(rule) or (rule.startswith("mcp__") and name.startswith(f"{rule}__"))
