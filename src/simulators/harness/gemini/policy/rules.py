"""A rule, and the tools and modes that it speaks of."""

import json
import re
from collections.abc import Sequence
from typing import Literal

from simulators.conversation import JsonObject
from simulators.harness.formats import lenient
from simulators.harness.services.hooks import searches

Decision = Literal["allow", "deny", "ask_user"]
Mode = Literal["plan", "default", "autoEdit", "yolo"]

ALLOW: Decision = "allow"
DENY: Decision = "deny"
ASK: Decision = "ask_user"
# From the strictest to the freest.
MODES: tuple[Mode, ...] = ("plan", "default", "autoEdit", "yolo")
# The whole part of a priority says where the rule comes from; built-in rules have 1.
EXTENSION_TIER, USER_TIER, ADMIN_TIER = 2, 4, 5

# The tools whose arguments the policy understands.
SHELL = "run_shell_command"
EDITS = ("write_file", "replace")


class ToolName:
    def __init__(self, name: str, server: str = "", own_name: str = "") -> None:
        """An MCP tool has a `server`, and its `own_name` there."""
        self.name = name
        self.server = server
        self.own_name = own_name
        self.annotations: JsonObject = {}
        """What its server says of it, such as `readOnlyHint`."""


class Rule:
    def __init__(
        self,
        tools: Sequence[str],
        decision: Decision,
        priority: float,
        modes: Sequence[str] = (),
        *,
        server: str = "",
        subagent: str = "",
        args_pattern: str = "",
        command_pattern: str = "",
        message: str = "",
        allows_redirection: bool = False,
        allows_substitution: bool = False,
        annotations: JsonObject | None = None,
    ) -> None:
        self.tools = tools
        self.decision = decision
        self.priority = priority
        self.modes = modes
        self.server = server
        self.subagent = subagent
        self.args_pattern = args_pattern
        self.command_pattern = command_pattern
        self.message = message
        self.allows_redirection = allows_redirection
        self.allows_substitution = allows_substitution
        self.annotations = annotations or {}

    @property
    def is_narrow(self) -> bool:
        """It covers only some calls of its tools."""
        return bool(self.args_pattern or self.command_pattern)

    @property
    def is_built_in(self) -> bool:
        return self.priority < EXTENSION_TIER

    def covers(self, tool: ToolName, mode: Mode, subagent: str) -> bool:
        if (self.modes and mode not in self.modes) or self.subagent not in ("", subagent):
            return False
        if self.server and not (tool.server and self.server in ("*", tool.server)):
            return False
        if self.annotations and not self.annotations.items() <= tool.annotations.items():
            return False
        names = {"*", tool.name, *(("mcp_*", f"mcp_{tool.server}_*") if tool.server else ())}
        return not names.isdisjoint(self.tools) or (bool(self.server) and tool.own_name in self.tools)

    def accepts(self, args: JsonObject) -> bool:
        if self.command_pattern:
            return searches(f"^(?:{self.command_pattern})", lenient.text(args, "command"))
        return not self.args_pattern or searches(self.args_pattern, canonical(args))


def prefix_pattern(prefixes: Sequence[str]) -> str:
    return "|".join(rf"{re.escape(prefix)}(?:\s|$)" for prefix in prefixes)


def canonical(args: JsonObject) -> str:
    return json.dumps(args, sort_keys=True, ensure_ascii=False, separators=(",", ":"))
