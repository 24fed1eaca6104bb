"""How a call is named to a person. Its arguments may be wrong, so they are read loosely."""

import os

from simulators.conversation import Json, JsonObject, compact_json
from simulators.harness.formats import lenient
from simulators.harness.gemini.policy.rules import SHELL
from simulators.harness.gemini.tools.declarations import Declaration

_LONGEST_PATH = 35
_LONGEST_SNIPPET = 30
_LONGEST_PROMPT = 100
_LONGEST_EXPLANATION = 500
_REMARKS = ("description", "explanation", "reason", "thought")


def title(tool: Declaration, args: JsonObject, cwd: str) -> str:
    def text(key: str) -> str:
        return lenient.text(args, key)

    def place(key: str) -> str:
        return _shortened(os.path.relpath(os.path.join(cwd, text(key)), cwd))

    if tool.server or tool.name == SHELL:
        listed = _listed(_working(args))
        return text("command") or (f"{tool.own_name}({listed})" if listed else tool.title)
    match tool.name:
        case "read_file":
            return place("file_path")
        case "write_file":
            return f"Writing to {place('file_path')}"
        case "replace":
            return _edit_title(place("file_path"), text("old_string"), text("new_string"))
        case "list_directory":
            return place("dir_path") if os.path.isabs(text("dir_path")) else _shortened(text("dir_path"))
        case "glob":
            return f"'{text('pattern')}'" + (text("dir_path") and f" within {place('dir_path')}")
        case "grep_search":
            among = text("include_pattern") and f" in {text('include_pattern')}"
            within = text("dir_path") and f" within {'./' if place('dir_path') == '.' else place('dir_path')}"
            return f"'{text('pattern')}'{among}{within}"
        case "update_topic" if text("title"):
            return f'Update topic to: "{text("title")}"'
        case "update_topic":
            return f'Update tactical intent: "{text("strategic_intent") or "..."}"'
        case "write_todos":
            count = len(lenient.objects(args, "todos"))
            return f"Set {count} todo(s)" if count else "Cleared todo list"
        case "web_fetch":
            prompt = text("prompt")
            prompt = f"{prompt[: _LONGEST_PROMPT - 3]}..." if prompt[_LONGEST_PROMPT:] else prompt
            return f'Processing URLs and instructions from prompt: "{prompt}"'
        case "google_web_search":
            return f'Searching the web for: "{text("query")}"'
        case "enter_plan_mode":
            return text("reason") or "Initiating Plan Mode"
        case "invoke_agent":
            return f"Delegating to agent '{text('agent_name')}'"
        case "complete_task":
            return "Completing task and submitting results."
    return compact_json(args)


def explanation(tool: Declaration, args: JsonObject) -> str:
    """What the title leaves out. Only commands and MCP tools have any."""
    if tool.name == SHELL:
        folder, purpose = lenient.text(args, "dir_path"), lenient.text(args, "description").replace("\n", " ")
        # Like the real CLI, this names the process's folder even when the session has another.
        where = f"[in {folder}]" if folder else f"[current working directory {os.getcwd()}]"
        return where + (purpose and f" ({purpose})") + (" [background]" if args.get("is_background") else "")
    if not tool.server:
        return ""
    others = _listed({key: value for key, value in _working(args).items() if key != "command"})
    parts = [f"[{others}]"] if others and lenient.text(args, "command") else []
    parts += filter(None, [lenient.text(args, key).strip() for key in args if key.lower() in _REMARKS])
    return _cut(" ".join(parts), _LONGEST_EXPLANATION)


def _edit_title(name: str, old: str, new: str) -> str:
    if not old:
        return f"Create {name}"
    return f"No file changes to {name}" if old == new else f"{name}: {_snippet(old)} => {_snippet(new)}"


def _snippet(text: str) -> str:
    return text.partition("\n")[0][:_LONGEST_SNIPPET] + ("..." if text[_LONGEST_SNIPPET:] else "")


def _cut(text: str, length: int) -> str:
    return f"{text[:length]}..." if text[length:] else text


def _shortened(path: str) -> str:
    """Folders go from the middle, and letters only when the name alone is too long."""
    first, *rest = path.split(os.sep)
    name = os.path.basename(path)
    forms = [path, *(os.path.join(first, "...", *rest[start:]) for start in range(1, len(rest))), f".../{name}", name]
    half = (_LONGEST_PATH - 3) // 2
    return next((form for form in forms if len(form) <= _LONGEST_PATH), f"{path[:half]}...{path[-half:]}")


def _working(args: JsonObject) -> JsonObject:
    return {key: value for key, value in args.items() if key.lower() not in _REMARKS}


def _listed(args: JsonObject) -> str:
    return ", ".join(f"{key}: {_shown(value)}" for key, value in args.items())


def _shown(value: Json) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(_shown, value))}]"
    if isinstance(value, dict):
        return f"({_listed(value)})"
    return value if isinstance(value, str) else compact_json(value)
