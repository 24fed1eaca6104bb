"""What is allowed now: the permission mode, the rules, and what has been granted for this turn."""

import re
from typing import Literal

from simulators.conversation import JsonObject
from simulators.harness.claude.settings.flags import Mode
from simulators.harness.claude.store.events import Events
from simulators.harness.claude.store.workspace import Workspace

_RUNNERS = "bash|bun|bunx|deno|env|eval|exec|node|npm run|npx|perl|php|python3?|ruby|sh|ssh|sudo|xargs|zsh"
_TOO_BROAD = rf"(?:Agent|Task)(?:\(.*\))?|Bash(?:\((?:(?:{_RUNNERS})[ :]?)?\*\))?"


class Permissions:
    def __init__(self, workspace: Workspace, events: Events) -> None:
        self.workspace = workspace
        self._events = events
        self.mode = workspace.config.mode
        self._mode_before_plan: Mode = "default"
        self.rules = workspace.config.rules()
        self.granted: list[str] = []
        """Allow rules that last until the turn ends."""
        self.memory_folders: list[str] = []
        """Agents read and write their own notes there without asking."""
        self.denials: list[JsonObject] = []
        """This turn's, as its result lists them."""
        self.unchecked: list[str] = []
        """The tools of this turn's calls that the auto mode could not check."""

    def begin_turn(self) -> None:
        self.granted, self.denials, self.unchecked = [], [], []

    def set_mode(self, mode: Mode) -> None:
        if mode != self.mode:
            self._mode_before_plan, self.mode = self.mode, mode
            self._events.mode_changed(mode)

    def leave_plan_mode(self) -> None:
        if self.mode == "plan":
            self.set_mode(self._mode_before_plan)

    @property
    def allow_rules(self) -> list[str]:
        """The auto mode sets aside those that would let any code run unchecked."""
        listed = self.rules["allow"] + self.granted
        return [rule for rule in listed if self.mode != "auto" or not re.fullmatch(_TOO_BROAD, rule)]

    @property
    def accepts_edits(self) -> bool:
        return self.mode in ("acceptEdits", "auto")

    def allows(self, tool: str, args: JsonObject) -> bool:
        return self._cover(self.allow_rules, tool, args)

    def asks(self, tool: str, args: JsonObject) -> bool:
        return self._cover(self.rules["ask"], tool, args)

    def denies(self, tool: str, args: JsonObject) -> bool:
        return self._cover(self.rules["deny"], tool, args)

    def denies_path(self, tool: str, path: str) -> bool:
        """Whether a deny rule names the path. One that only takes the tool away does not count."""
        return self._cover([rule for rule in self.rules["deny"] if "(" in rule], tool, {"file_path": path})

    def first_rule(self, kind: Literal["ask", "deny"], tool: str, args: JsonObject) -> str:
        """The first of this kind that covers the call; empty when none does."""
        return next((rule for rule in self.rules[kind] if self._cover([rule], tool, args)), "")

    def _cover(self, listed: list[str], tool: str, args: JsonObject) -> bool:
        from simulators.harness.claude.policy import rules

        return rules.touches(self.workspace.config, listed, tool, args)
