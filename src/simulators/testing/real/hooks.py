"""What the hooks that a test has added can tell of a real CLI's run."""

import json
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from simulators.testing.hook_log import HookLog
from simulators.testing.records import HookCall

# The type of a hook, as JSON, TOML and front matter spell it.
_A_HOOK = re.compile(r"""\btype["']?\s*[:=]\s*["']?(command|http|prompt|agent|mcp_tool)\b""")
_SETTINGS = ("settings*.json", "hooks.json", "config.toml", "skills/*/SKILL.md", "agents/*.md", "commands/*.md")
_OPTIONS_THAT_BRING_HOOKS = ("--settings", "--plugin-", "--extensions")


def read(log: HookLog) -> list[HookCall]:
    """One that has no status was killed, which a CLI does at its timeout."""
    return [
        HookCall(
            event=(payload := json.loads(call["payload"]))["hook_event_name"],
            command=call["command"],
            payload=payload,
            stdout=call.get("stdout", ""),
            stderr=call.get("stderr", ""),
            exit=int(call["exit"]) if call.get("exit") else None,
            timed_out=not call.get("exit"),
        )
        for call in log.calls()
    ]


def unlogged(log: HookLog, folders: Sequence[Path], argv: Sequence[str]) -> Iterator[str]:
    """The files and arguments that may give the CLI hooks which are not in the log."""
    yield from (word for word in argv if word.startswith(_OPTIONS_THAT_BRING_HOOKS) or _A_HOOK.search(word))
    for path in (path for folder in folders for pattern in _SETTINGS for path in folder.rglob(pattern)):
        text = path.read_text("utf-8", "replace") if path.is_file() else ""
        if len(_A_HOOK.findall(text)) > text.count(str(log.folder)) or "enabledPlugins" in text:
            yield str(path)
