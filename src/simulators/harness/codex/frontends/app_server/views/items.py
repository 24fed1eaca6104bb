"""Items as the app server shows them."""

from collections.abc import Callable

from simulators.conversation import JsonObject
from simulators.harness.codex.policy import actions
from simulators.harness.codex.store.items import Item

_PART_DEFAULTS: dict[str, JsonObject] = {
    "text": {"text_elements": []},
    "image": {"detail": None},
    "localImage": {"detail": None},
}


def view(item: Item) -> JsonObject:
    times = {"startedAtMs": item.started_ms, "completedAtMs": item.completed_ms}
    kind = "collabAgentToolCall" if item.kind == "collab_tool_call" else camel_case(item.kind)
    return {"type": kind, "id": item.id, **_FIELDS[item.kind](item), **times}


def camel_case(name: str) -> str:
    first, *rest = name.split("_")
    return first + "".join(word.title() for word in rest)


def _user_message(item: Item) -> JsonObject:
    content = [part | _missing(part) for part in item.details["parts"]]
    return {"clientId": item.details["client_id"], "content": content}


def _missing(part: JsonObject) -> JsonObject:
    return {name: value for name, value in _PART_DEFAULTS.get(part["type"], {}).items() if part.get(name) is None}


def _agent_message(item: Item) -> JsonObject:
    absent = dict.fromkeys(("moderation", "memoryCitation", "delivery", "questions"))
    return {"text": item.fields["text"], "phase": item.details["phase"], **absent}


def _command(item: Item) -> JsonObject:
    fields, details = item.fields, item.details
    process = details["process"]
    is_under_review = details.get("reviewed") and not process
    return {
        "pluginId": None,
        "scriptPath": None,
        "command": fields["command"],
        "cwd": details["cwd"],
        "processId": process and str(process),
        "source": "unifiedExecStartup" if process else "agent",
        "status": _status(item),
        "commandActions": actions.of(fields["command"] if is_under_review else details["argv"][-1], details["cwd"]),
        "aggregatedOutput": fields["aggregated_output"] or None,
        "exitCode": fields["exit_code"],
        "durationMs": _duration(item) if process else None,
    }


def _file_change(item: Item) -> JsonObject:
    changes = []
    for change, edit in zip(item.fields["changes"], item.details["edits"], strict=True):
        kind = {"type": change["kind"]} | ({"move_path": edit["moved_to"]} if "moved_to" in edit else {})
        move = f"\n\nMoved to: {edit['moved_to']}" if edit.get("moved_to") else ""
        changes.append({"path": change["path"], "kind": kind, "diff": edit["diff"] + move})
    return {"changes": changes, "status": _status(item)}


def _mcp_call(item: Item) -> JsonObject:
    fields, result = item.fields, item.fields["result"]
    return {
        **{name: fields[name] for name in ("server", "tool", "arguments", "error")},
        **dict.fromkeys(("environmentId", "appContext", "mcpAppUi", "pluginId")),
        "status": camel_case(fields["status"]),
        "readOnlyHint": item.details["read_only"],
        "result": result
        and {
            "content": result["content"],
            "structuredContent": result["structured_content"],
            "_meta": result.get("_meta"),
        },
        "durationMs": _duration(item),
    }


def _collab_call(item: Item) -> JsonObject:
    fields = item.fields
    states = {
        agent: state | {"status": camel_case(state["status"])} for agent, state in fields["agents_states"].items()
    }
    return {
        "tool": camel_case(fields["tool"]),
        "status": _status(item),
        "senderThreadId": fields["sender_thread_id"],
        "receiverThreadIds": fields["receiver_thread_ids"],
        "prompt": fields["prompt"],
        "model": item.details["model"],
        "reasoningEffort": None,
        "agentsStates": states,
    }


def _dynamic_call(item: Item) -> JsonObject:
    return {**item.fields, "status": _status(item), "durationMs": _duration(item)}


def _status(item: Item) -> str:
    return "declined" if item.details.get("declined") else camel_case(item.fields["status"])


def _duration(item: Item) -> int | None:
    return None if item.completed_ms is None else item.duration_ms


_FIELDS: dict[str, Callable[[Item], JsonObject]] = {
    "user_message": _user_message,
    "agent_message": _agent_message,
    "reasoning": lambda item: {"summary": item.details["summary"], "content": []},
    "hook_prompt": lambda item: item.details,
    "image_view": lambda item: item.details,
    **dict.fromkeys(("plan", "entered_review_mode", "exited_review_mode"), lambda item: item.fields),
    "context_compaction": lambda item: {},
    "command_execution": _command,
    "file_change": _file_change,
    "mcp_tool_call": _mcp_call,
    "collab_tool_call": _collab_call,
    "dynamic_tool_call": _dynamic_call,
}
