"""Whether a call may run, must be approved first, or is refused."""

from __future__ import annotations

import os
from collections.abc import Hashable, Iterable
from typing import TYPE_CHECKING, Literal

from simulators.conversation import JsonObject
from simulators.harness.codex.policy.sandbox import Sandbox
from simulators.harness.codex.settings.config import Config
from simulators.harness.runtime import Runtime

if TYPE_CHECKING:
    from simulators.harness.codex.policy.rules import Rule
    from simulators.harness.codex.settings.records import McpServerSettings

_NO_ESCALATION = (
    "approval policy is Never; reject command — "
    "you cannot ask for escalated permissions if the approval policy is Never"
)


class Decision:
    def __init__(
        self, action: Literal["allow", "ask", "refuse"], by: Literal["rule", "mode", "sandbox"] = "mode", why: str = ""
    ) -> None:
        self.action = action
        self.by = by
        self.why = why


class Permissions:
    """The modes, the rules, and what the user has granted. A session shares it with its subagents."""

    def __init__(self, runtime: Runtime, config: Config) -> None:
        self.sandbox = Sandbox(config, runtime.env)
        self._config = config
        self._granted: set[Hashable] = set()
        self._rules: list[Rule] = []
        folders = [os.path.join(folder, "rules") for folder in config.folders if config.uses_rules]
        if folders := list(filter(os.path.isdir, folders)):
            from simulators.harness.codex.policy import rules

            self._rules = rules.load(runtime, folders)

    def for_command(self, script: str, shown: str, escalated: bool) -> Decision:
        """`shown` is the whole command line, for messages."""
        from simulators.harness.codex.policy import rules, shell_syntax

        if escalated and self._never_asks:
            return Decision("refuse", "mode", _NO_ESCALATION)
        rule = rules.deciding(self._rules, script)
        if rule and rule.decision == "forbidden":
            return Decision("refuse", "rule", f"`{shown}` rejected: {rule.reason}")
        if rule and rule.decision == "prompt" and self._never_asks:
            return Decision("refuse", "rule", "approval required by policy, but AskForApproval is set to Never")
        if rule and rule.decision == "prompt":
            because = f": {rule.justification}" if rule.justification else " by policy"
            return Decision("ask", "rule", f"`{shown}` requires approval{because}")
        if rule:
            return Decision("allow", "rule")
        if shell_syntax.forces_removal(script):
            return self._ask(
                "rule", f"`{shown}` rejected: rm -f style commands are not permitted. Use a safer approach"
            )
        return Decision("ask" if self._always_asks or (escalated and self._is_sandboxed) else "allow")

    def confines(self, decision: Decision, escalated: bool) -> bool:
        """Whether a command that has been allowed or approved stays in the sandbox."""
        is_vouched_for = (decision.action, decision.by) == ("allow", "rule")
        return self.sandbox.confines and not (escalated or is_vouched_for or self._always_asks)

    def is_granted(self, keys: set[Hashable]) -> bool:
        return keys <= self._granted

    def grant(self, keys: set[Hashable]) -> None:
        """For the rest of the session. Each tool says what its keys are."""
        self._granted |= keys

    def allow_from_now_on(self, prefix: list[str]) -> None:
        """As a rule in the user's file."""
        from simulators.harness.codex.policy import rules

        self._rules.append(rules.save(self._config.home, prefix))

    def for_patch(self, paths: Iterable[str]) -> Decision:
        if self._always_asks:
            return Decision("ask")
        if not self._is_sandboxed:
            return Decision("allow")
        if self._config.sandbox == "read-only":
            problem = "writing is blocked by read-only sandbox"
        elif all(map(self.sandbox.is_writable, paths)):
            return Decision("allow", "sandbox")
        else:
            problem = "writing outside of the project"
        return self._ask("sandbox", f"patch rejected: {problem}; rejected by user approval settings")

    def for_mcp(self, server: McpServerSettings, tool: JsonObject) -> Decision:
        """From the server's settings, and the tool as the server lists it."""
        own = server.get("tools", {}).get(tool["name"], {})
        mode = own.get("approval_mode") or server.get("default_tools_approval_mode", "auto")
        if mode == "approve":
            return Decision("allow", "rule")
        if (self._never_asks and not self._is_sandboxed) or _is_harmless(tool.get("annotations"), mode):
            return Decision("allow")
        return self._ask("mode", "MCP tool call requires approval, but approval policy is never")

    @property
    def _never_asks(self) -> bool:
        return self._config.approval == "never"

    @property
    def _always_asks(self) -> bool:
        return self._config.approval == "untrusted"

    @property
    def _is_sandboxed(self) -> bool:
        return self.sandbox.confines

    def _ask(self, by: Literal["rule", "mode", "sandbox"], otherwise: str) -> Decision:
        return Decision("refuse", by, otherwise) if self._never_asks else Decision("ask", by)


def _is_harmless(hints: object, mode: str) -> bool:
    if mode == "prompt" or not isinstance(hints, dict):
        return False
    is_contained = hints.get("destructiveHint") is False and hints.get("openWorldHint") is False
    return bool(hints.get("readOnlyHint")) or (mode == "auto" and is_contained)
