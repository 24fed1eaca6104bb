"""Whether a call may run, must be approved first, or is refused."""

from __future__ import annotations

import os
from collections.abc import Iterable
from typing import TYPE_CHECKING, Literal

from simulators.conversation import JsonObject
from simulators.harness.codex.settings.config import Config
from simulators.harness.runtime import Runtime
from simulators.harness.system import files

if TYPE_CHECKING:
    from simulators.harness.codex.policy.rules import Rule

_READ_ONLY_IN_ROOTS = (".git", ".codex", ".agents")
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


class Policy:
    def __init__(self, runtime: Runtime, config: Config) -> None:
        self._env = runtime.env
        self._config = config
        self.approved: set[object] = set()
        """What the user has approved for the rest of the session: each `ToolCall.approval_keys`."""
        self._rules: list[Rule] = []
        folders = [os.path.join(folder, "rules") for folder in config.folders if config.uses_rules]
        if folders := list(filter(os.path.isdir, folders)):
            from simulators.harness.codex.policy import rules

            self._rules = rules.load(runtime, folders)

    def for_command(self, script: str, shown: str, escalated: bool) -> Decision:
        """`shown` is the whole command line, for messages."""
        from simulators.harness.codex.policy import rules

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
        if rules.forces_removal(script):
            return self._ask(
                "rule", f"`{shown}` rejected: rm -f style commands are not permitted. Use a safer approach"
            )
        return Decision("ask" if self._always_asks or (escalated and self._is_sandboxed) else "allow")

    def allow_from_now_on(self, prefix: list[str]) -> None:
        from simulators.harness.codex.policy import rules

        self._rules.append(rules.save(self._config.home, prefix))

    def for_patch(self, paths: Iterable[str]) -> Decision:
        if self._always_asks:
            return Decision("ask")
        if not self._is_sandboxed:
            return Decision("allow")
        if self._config.sandbox == "read-only":
            problem = "writing is blocked by read-only sandbox"
        elif all(map(self._is_writable, paths)):
            return Decision("allow", "sandbox")
        else:
            problem = "writing outside of the project"
        return self._ask("sandbox", f"patch rejected: {problem}; rejected by user approval settings")

    def for_mcp(self, server: JsonObject, tool: JsonObject) -> Decision:
        """From the server's settings, and the tool as the server lists it."""
        own = server.get("tools", {}).get(tool["name"], {})
        mode = own.get("approval_mode") or server.get("default_tools_approval_mode", "auto")
        if mode == "approve":
            return Decision("allow", "rule")
        if (self._never_asks and not self._is_sandboxed) or _is_harmless(tool.get("annotations"), mode):
            return Decision("allow")
        return self._ask("mode", "MCP tool call requires approval, but approval policy is never")

    def as_recorded(self) -> JsonObject:
        """The sandbox, as a rollout has it."""
        if self._config.sandbox != "workspace-write":
            return {"type": self._config.sandbox}
        settings = self._config.table("sandbox_workspace_write")
        roots = self._further_roots()
        switches = {
            key: bool(settings.get(key)) for key in ("network_access", "exclude_tmpdir_env_var", "exclude_slash_tmp")
        }
        return {"type": "workspace-write", **({"writable_roots": roots} if roots else {}), **switches}

    def sandbox_summary(self) -> str:
        if self._config.sandbox != "workspace-write":
            return self._config.sandbox
        network = " (network access enabled)" if self._config.get("sandbox_workspace_write", "network_access") else ""
        return f"workspace-write [{', '.join(self._roots())}]{network}"

    @property
    def _never_asks(self) -> bool:
        return self._config.approval == "never"

    @property
    def _always_asks(self) -> bool:
        return self._config.approval == "untrusted"

    @property
    def _is_sandboxed(self) -> bool:
        return self._config.sandbox != "danger-full-access"

    def _ask(self, by: Literal["rule", "mode", "sandbox"], otherwise: str) -> Decision:
        return Decision("refuse", by, otherwise) if self._never_asks else Decision("ask", by)

    def _roots(self) -> dict[str, str]:
        """The writable folders, by the names that the banner gives them."""
        settings = self._config.table("sandbox_workspace_write")
        roots = {"workdir": self._config.cwd}
        if not settings.get("exclude_slash_tmp"):
            roots["/tmp"] = "/tmp"
        if not settings.get("exclude_tmpdir_env_var"):
            roots["$TMPDIR"] = self._env.get("TMPDIR", "")
        return roots | {path: path for path in self._further_roots()}

    def _further_roots(self) -> list[str]:
        return [*(self._config.get("sandbox_workspace_write", "writable_roots") or ()), *self._config.added_dirs]

    def _is_writable(self, path: str) -> bool:
        roots = [root for root in self._roots().values() if root and files.is_inside(path, root)]
        inner = (os.path.relpath(os.path.realpath(path), os.path.realpath(root)) for root in roots)
        return bool(roots) and not any(relative.partition("/")[0] in _READ_ONLY_IN_ROOTS for relative in inner)


def _is_harmless(hints: object, mode: str) -> bool:
    if mode == "prompt" or not isinstance(hints, dict):
        return False
    is_contained = hints.get("destructiveHint") is False and hints.get("openWorldHint") is False
    return bool(hints.get("readOnlyHint")) or (mode == "auto" and is_contained)
