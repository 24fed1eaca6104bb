"""The calls of OpenAI's own tools that a client runs, each in its own form. `items.py` reads them."""

from collections.abc import Callable

from simulators.conversation import Call, JsonObject, Tool


def _shell(args: JsonObject) -> JsonObject:
    """A portable `shell` has one `command`."""
    commands = [args.pop("command")] if "command" in args else []
    return {"action": {"commands": commands, "timeout_ms": None, "max_output_length": None, **args}}


def _local_shell(args: JsonObject) -> JsonObject:
    command = args.get("command", [])
    words = ["bash", "-lc", command] if isinstance(command, str) else command
    return {"action": {"type": "exec", "env": {}, **args, "command": words}}


def _computer(args: JsonObject, batches: bool) -> JsonObject:
    """The arguments are one action, or the call's own fields."""
    if not args.keys() & {"action", "actions"}:
        action = args or {"type": "screenshot"}
        args = {"actions": [action]} if batches else {"action": action}
    return {"pending_safety_checks": [], **args}


# By the type of the tool: how an item's id begins, and its fields for a call's arguments.
_FORMS: dict[str, tuple[str, Callable[[JsonObject], JsonObject]]] = {
    "shell": ("sh", _shell),
    "local_shell": ("lsh", _local_shell),
    "apply_patch": ("apc", lambda args: {"operation": args}),
    "computer": ("cu", lambda args: _computer(args, batches=True)),
    "computer_use_preview": ("cu", lambda args: _computer(args, batches=False)),
    "tool_search": ("tsc", lambda args: {"arguments": args, "execution": "client"}),
    "video_read": ("vr", lambda args: args),
}


def item(tool: Tool, call: Call, suffix: str) -> JsonObject:
    prefix, fields = _FORMS[tool.built_in]
    envelope = {"id": f"{prefix}_{suffix}", "type": f"{tool.name}_call", "call_id": call.id, "status": "completed"}
    return fields(call.args) | envelope
