"""The tools as the model is told of them."""

from simulators.conversation import JsonObject, Tool
from simulators.harness.gemini.policy.rules import SHELL, ToolName

FORMER_NAMES = {"search_file_content": "grep_search"}


class Declaration(ToolName):
    def __init__(self, tool: Tool, title: str, server: str = "", own_name: str = "") -> None:
        """`title` is the name that people see."""
        super().__init__(tool.name, server, own_name)
        self.tool = tool
        self.title = title


def declare(name: str, title: str, description: str, required: str, optional: str = "") -> Declaration:
    """Parameters are words such as `path` and `count:integer`."""
    fields = [word.partition(":") for word in f"{required} {optional}".split()]
    properties: JsonObject = {
        key: {"type": kind or "string", **({"items": {"type": "string"}} if kind == "array" else {})}
        for key, _, kind in fields
    }
    schema = {"type": "object", "properties": properties, "required": list(properties)[: len(required.split())]}
    return Declaration(Tool(name, schema, description), title)


def _exactly(**fields: JsonObject) -> JsonObject:
    return {"type": "object", "properties": fields, "required": list(fields), "additionalProperties": False}


_TODO = _exactly(
    description={"type": "string"},
    status={"type": "string", "enum": ["pending", "in_progress", "completed", "cancelled", "blocked"]},
)
_TEXT = {"type": "string"}
_QUESTION = {
    "type": "object",
    "properties": {
        "question": _TEXT,
        "header": _TEXT,
        "type": {"type": "string", "enum": ["choice", "text", "yesno"]},
        "options": {"type": "array", "items": _exactly(label=_TEXT, description=_TEXT)},
        "multiSelect": {"type": "boolean"},
        "placeholder": _TEXT,
    },
    "required": ["question", "header", "type"],
}
_QUESTIONS = _exactly(questions={"type": "array", "items": _QUESTION})
BUILT_IN = (
    declare("update_topic", "Update Topic Context", "Say what the work is now.", "strategic_intent", "title summary"),
    declare("list_directory", "ReadFolder", "List a folder.", "dir_path", "ignore:array file_filtering_options:object"),
    declare("read_file", "ReadFile", "Read a file.", "file_path", "start_line:integer end_line:integer"),
    declare(
        "grep_search",
        "SearchText",
        "Search files for a regular expression.",
        "pattern",
        "dir_path include_pattern exclude_pattern names_only:boolean max_matches_per_file:integer "
        "total_max_matches:integer",
    ),
    declare(
        "glob",
        "FindFiles",
        "Find files by name.",
        "pattern",
        "dir_path case_sensitive:boolean respect_git_ignore:boolean respect_gemini_ignore:boolean",
    ),
    declare(
        "replace",
        "Edit",
        "Replace text in a file.",
        "file_path instruction old_string new_string",
        "allow_multiple:boolean",
    ),
    declare("write_file", "WriteFile", "Write a file.", "file_path content"),
    declare("web_fetch", "WebFetch", "Fetch the pages that a prompt names.", "prompt"),
    declare(SHELL, "Shell", "Run a command.", "command", "description dir_path is_background:boolean delay_ms:integer"),
    declare("list_background_processes", "List Background Processes", "List commands that are still running.", ""),
    declare(
        "read_background_output",
        "Read Background Output",
        "Read what one of them has printed.",
        "pid:integer",
        "lines:integer delay_ms:integer",
    ),
    declare("google_web_search", "GoogleSearch", "Search the web.", "query"),
    Declaration(
        Tool("write_todos", _exactly(todos={"type": "array", "items": _TODO}), "Keep a list of tasks."), "WriteTodos"
    ),
    Declaration(Tool("ask_user", _QUESTIONS, "Ask the user."), "Ask User"),
    declare("enter_plan_mode", "Enter Plan Mode", "Stop changing things, and plan.", "", "reason"),
    declare("exit_plan_mode", "Exit Plan Mode", "Present the plan.", "plan_filename"),
    declare("invoke_agent", "Invoke Subagent", "Hand a task to a subagent.", "agent_name prompt"),
    declare("activate_skill", "Activate Skill", "Load a skill.", "name"),
)
# Only a subagent is offered this one.
COMPLETE_TASK = declare("complete_task", "Complete Task", "Hand in the result. Nothing else ends the task.", "result")
