"""Approval modes and rules. Of the rules that match a call, the one with the highest priority decides."""

import os
import re
from collections.abc import Iterator, Sequence
from typing import cast

from simulators.conversation import JsonObject
from simulators.harness.formats import lenient
from simulators.harness.gemini.policy.rules import (
    ADMIN_TIER,
    ALLOW,
    ASK,
    DENY,
    EDITS,
    EXTENSION_TIER,
    MODES,
    SHELL,
    USER_TIER,
    Mode,
    Rule,
    ToolName,
    canonical,
    prefix_pattern,
)
from simulators.harness.gemini.settings import flags
from simulators.harness.gemini.settings.config import BAD_CONFIG, Config
from simulators.harness.system.errors import Exit

_WORKING_MODES = MODES[1:]
_GRANTED = 3.95
_READ_ONLY = ("glob", "grep_search", "list_directory", "read_file", "google_web_search", "update_topic")
_BUILD_FILES = (
    "BUILD WORKSPACE .bazelrc .blazerc Makefile makefile GNUmakefile CMakeLists.txt package.json package-lock.json "
    "pnpm-lock.yaml yarn.lock bun.lockb setup.py setup.cfg pyproject.toml go.mod go.sum Cargo.toml Cargo.lock "
    "pom.xml build.gradle build.gradle.kts settings.gradle settings.gradle.kts"
)
_BUILD_SUFFIXES = (".bzl", ".bazel", ".bzlmod", ".mk", ".cmake")


_NO_RULE = Rule(["*"], DENY, 0)
_NEEDS_A_PERSON = Rule(["*"], ASK, 0)
_HARMLESS = Rule([SHELL], ALLOW, 0)
_PROTECTED = Rule(EDITS, DENY, 0, message="Modifying build configuration files requires explicit user confirmation")
_BUILT_IN = (
    Rule(["*"], ALLOW, 1.998, ["yolo"], allows_redirection=True),
    Rule(["enter_plan_mode"], DENY, 1.07, ["plan"], message="You are already in Plan Mode."),
    Rule(["exit_plan_mode"], ALLOW, 1.07, ["plan"]),
    Rule(
        EDITS, ALLOW, 1.07, ["plan"], args_pattern=r'"file_path":"(\./|[^"]*/\.gemini/tmp/[^"]*)?(plans/)?[\w-]+\.md"'
    ),
    Rule(EDITS, DENY, 1.065, ["plan"], message="You are in Plan Mode and cannot modify source code."),
    Rule([*_READ_ONLY, "enter_plan_mode", "complete_task"], ALLOW, 1.05),
    Rule(["invoke_agent"], ALLOW, 1.05, _WORKING_MODES),
    Rule(["invoke_agent"], ALLOW, 1.05, ["plan"], args_pattern='"agent_name":"(codebase_investigator|cli_help)"'),
    Rule(["*"], DENY, 1.04, ["plan"], message="You are in Plan Mode with access to read-only tools."),
    Rule([*EDITS, "web_fetch"], ALLOW, 1.015, ["autoEdit"]),
)
_WHEN_ATTENDED = (
    Rule(["enter_plan_mode", "exit_plan_mode"], DENY, 1.999, ["yolo"]),
    Rule(["ask_user"], ASK, 1.999, ["yolo"]),
    Rule(["exit_plan_mode", "ask_user", "web_fetch", "activate_skill"], ASK, 1.071, ["plan"]),
    Rule(["enter_plan_mode"], ASK, 1.051),
    _NEEDS_A_PERSON,
)


class Permissions:
    def __init__(self, config: Config, extension_folders: Sequence[str]) -> None:
        self.mode = _mode(config)
        rules = [*_BUILT_IN, *_from_files(config, extension_folders), *_from_settings(config)]
        self._config = config
        self._rules: list[Rule] = []
        self._add([*rules, *(_WHEN_ATTENDED if config.is_attended else ())])

    def grant(self, tool: ToolName, args: JsonObject, whole_server: bool = False) -> None:
        """A person has allowed such calls for the rest of the session, in this mode and the freer ones."""
        modes = MODES[MODES.index(self.mode) :]
        rule = Rule(["*" if whole_server else tool.name], ALLOW, _GRANTED, modes, server=tool.server)
        if tool.name == SHELL:
            from simulators.harness.gemini.policy.shell_syntax import CommandLine

            line = CommandLine(args["command"])
            rule.command_pattern = prefix_pattern(line.programs or [args["command"]])
            rule.allows_redirection = line.redirects
        elif tool.name in EDITS:
            rule.args_pattern = re.escape(canonical({"file_path": args["file_path"]})[1:-1])
        self._add([rule])

    def offers(self, tool: ToolName) -> bool:
        """A tool that no call could get past the rules is not declared at all."""
        for rule in self._rules:
            if rule.covers(tool, self.mode, "") and not (rule.is_narrow and rule.decision == DENY):
                return rule.decision != DENY
        return False

    def judge(self, tool: ToolName, args: JsonObject, subagent: str = "") -> Rule:
        """The rule that decides. A command line is as suspect as the worst of its commands."""
        whole = self._first(tool, args, subagent)
        if tool.name in EDITS and whole.decision == ALLOW and is_build_file(args["file_path"]):
            return _NEEDS_A_PERSON if self._config.is_attended else _PROTECTED
        if tool.name != SHELL or whole.decision == DENY:
            return whole
        from simulators.harness.gemini.policy.shell_syntax import CommandLine

        line = CommandLine(lenient.text(args, "command"))
        rules = [whole, *(self._first(tool, {**args, "command": command}, subagent) for command in line.commands)]
        if whole.decision == ASK and not whole.is_narrow and line.only_reads(self._config.cwd):
            whole, rules = _HARMLESS, []
        if strictest := next((rule for kind in (DENY, ASK) for rule in rules if rule.decision == kind), None):
            return strictest
        if line.is_dangerous and not whole.is_narrow and self.mode != "yolo":
            return _NEEDS_A_PERSON
        if line.redirects and not whole.allows_redirection and (whole.is_narrow or self.mode in ("default", "plan")):
            return _NEEDS_A_PERSON
        if line.substitutes and not whole.allows_substitution and (whole.is_narrow or self.mode != "yolo"):
            return _NEEDS_A_PERSON
        return whole

    def _add(self, rules: Sequence[Rule]) -> None:
        self._rules = sorted([*self._rules, *rules], key=lambda rule: -rule.priority)

    def _first(self, tool: ToolName, args: JsonObject, subagent: str) -> Rule:
        return next((r for r in self._rules if r.covers(tool, self.mode, subagent) and r.accepts(args)), _NO_RULE)


def _mode(config: Config) -> Mode:
    preferred = config.settings.approval_mode
    mode = "yolo" if "--yolo" in config.arguments else config.arguments.last("--approval-mode")
    mode = mode or (preferred if preferred in ("auto_edit", "plan") else "default")
    if mode == "plan" and not config.settings.offers_plan_mode:
        config.runtime.console.err('Approval mode "plan" is disabled in your settings. Falling back to "default".\n')
        return "default"
    if mode == "yolo":
        if config.settings.disables_yolo:
            raise Exit(BAD_CONFIG, 'YOLO mode is disabled by the "disableYolo" setting.')
        if not config.has_dialogs:
            config.runtime.console.err("YOLO mode is enabled. All tool calls will be automatically approved.\n")
    if mode != "default" and not config.trusted:
        config.runtime.console.err('Approval mode overridden to "default" because the current folder is not trusted.\n')
        return "default"
    return "autoEdit" if mode == "auto_edit" else cast(Mode, mode)


def _from_settings(config: Config) -> Iterator[Rule]:
    yield Rule(config.settings.excluded_tools, DENY, 4.4)
    yield Rule(config.settings.tools_to_confirm, ASK, 4.35)
    allowed = flags.listed(config.arguments, "--allowed-tools") or config.settings.allowed_tools
    yield from _allowing(allowed, 4.3, ())
    if any(entry.startswith((f"{SHELL}(", "ShellTool(")) for entry in allowed):
        # Naming some commands forbids the others, even in yolo mode.
        yield Rule([SHELL], DENY, 4.29)
    if config.settings.core_tools is not None:
        yield from _allowing(config.settings.core_tools, 4.25, _WORKING_MODES)
        yield Rule(["*"], DENY, 4.24, _WORKING_MODES)
    servers = config.settings.servers
    trusted = [name for name, server in servers.items() if lenient.typed(server, "trust", default=False)]
    named = flags.listed(config.arguments, "--allowed-mcp-server-names") or config.settings.allowed_servers
    allows_all = config.settings.allows_servers_unattended and not config.is_attended
    for server in (*trusted, *named, *(servers if allows_all else ())):
        # The real rule is made from the name as it is written, and so misses tools whose names had to be cleaned.
        if re.fullmatch(r"[\w.:*-]+", server, re.ASCII):
            yield Rule(["*"], ALLOW, 4.2 if server in trusted else 4.1, _WORKING_MODES, server=server)


def _allowing(entries: Sequence[str], priority: float, modes: Sequence[str]) -> Iterator[Rule]:
    """An entry is a tool's name, or `run_shell_command(PREFIX)`."""
    for entry in entries:
        name, _, prefix = entry.removesuffix(")").partition("(")
        name = SHELL if name == "ShellTool" else name
        pattern = prefix_pattern([prefix]) if prefix and name == SHELL else ""
        yield Rule([name], ALLOW, priority, modes, command_pattern=pattern)


def _from_files(config: Config, extension_folders: Sequence[str]) -> Iterator[Rule]:
    user = flags.listed(config.arguments, "--policy") or config.settings.policy_paths
    admin = flags.listed(config.arguments, "--admin-policy") or config.settings.admin_policy_paths
    tiers = {
        EXTENSION_TIER: [os.path.join(folder, "policies") for folder in extension_folders],
        USER_TIER: user or [os.path.join(config.folder, "policies")],
        ADMIN_TIER: admin,
    }
    for tier, places in tiers.items():
        for place in map(config.resolve, places):
            if not config.runtime.home.is_off_limits(place) and os.path.exists(place):
                from simulators.harness.gemini.policy import rule_files

                yield from rule_files.read(place, tier, config)


def is_build_file(path: str) -> bool:
    name = os.path.basename(path)
    is_image_recipe = name.partition(".")[0] in ("Dockerfile", "Containerfile")
    return is_image_recipe or name in _BUILD_FILES.split() or name.lower().endswith(_BUILD_SUFFIXES)
