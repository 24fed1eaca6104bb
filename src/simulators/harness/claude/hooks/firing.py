"""Hooks: which of them an event selects, and what they are sent. `hook_answers.py` reads their answers."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

from simulators.conversation import JsonObject
from simulators.harness.claude.hooks.answers import Verdict
from simulators.harness.formats import lenient

if TYPE_CHECKING:
    from simulators.harness.claude.conversation.shared import App
    from simulators.harness.claude.settings.plugins import Plugin
    from simulators.harness.services.hooks import Hook

TIMEOUT = 600
_ALWAYS_SHOWN = ("SessionStart", "Setup")
# Their hooks can leave variables for later shell calls in CLAUDE_ENV_FILE.
_EXPORTING = ("Setup", "SessionStart", "CwdChanged")


class Hooks:
    def __init__(self, app: App) -> None:
        self._app = app
        config = app.config
        self.are_off = False
        self.call_back: Callable[[Verdict, JsonObject, str | None], None] | None = None
        """Runs the hooks that a host has registered."""
        self._tables: list[tuple[JsonObject, Plugin | None]] = []
        if config.settings.get("disableAllHooks") is not True and not config.bare:
            self._tables.append((config.settings.get("hooks", {}), None))
            self._tables += [(t, plugin) for plugin in app.plugins for t in plugin.tables("hooks", "hooks/hooks.json")]

    def fire(self, event: str, fields: JsonObject, subject: str | None = None) -> Verdict:
        """Run an event's hooks. Matchers are tried on `subject`, and ignored when there is none."""
        verdict = Verdict(event, f"{event}:{subject}" if subject else event)
        if self.are_off:
            return verdict
        if selected := list(self._select(event, fields, subject)):
            self._run(verdict, selected, fields)
        if self.call_back:
            self.call_back(verdict, self._payload(event, fields), subject)
        return verdict

    def env_files(self) -> list[str]:
        folder = self._env_folder()
        names = sorted(os.listdir(folder)) if os.path.isdir(folder) else []
        return [os.path.join(folder, name) for event in _EXPORTING for name in names if name.startswith(event.lower())]

    def _select(
        self, event: str, fields: JsonObject, subject: str | None
    ) -> Iterator[tuple[JsonObject, Plugin | None]]:
        seen = set()
        for table, plugin in self._tables:
            for group in lenient.objects(table, event):
                if not matches(lenient.text(group, "matcher"), subject):
                    continue
                for entry in lenient.objects(group, "hooks"):
                    identity = (plugin, str([entry.get(key) for key in ("command", "args", "url", "if")]))
                    if identity not in seen and self._applies(event, entry, fields):
                        seen.add(identity)
                        yield entry, plugin

    def _applies(self, event: str, entry: JsonObject, fields: JsonObject) -> bool:
        kind = entry.get("type")
        if kind in ("prompt", "agent", "mcp_tool"):
            self._app.runtime.not_modelled(f"hooks of type {kind}")
        if kind not in ("command", "http") or not lenient.text(entry.get("url" if kind == "http" else "command")):
            return False
        if kind == "http" and event in _ALWAYS_SHOWN:
            return False
        if not (condition := lenient.text(entry, "if")):
            return True
        from simulators.harness.claude.policy import rules

        return "tool_name" in fields and rules.touches(
            self._app, [condition], fields["tool_name"], fields["tool_input"]
        )

    def _run(self, verdict: Verdict, selected: list[tuple[JsonObject, Plugin | None]], fields: JsonObject) -> None:
        from simulators.harness.services.hooks import run_hooks

        app, event = self._app, verdict.event
        is_shown = app.events.is_streaming and (
            event in _ALWAYS_SHOWN or "--include-hook-events" in app.config.arguments
        )
        hooks = [self._hook(event, index, entry, plugin) for index, (entry, plugin) in enumerate(selected)]
        labels = [{"hook_id": app.runtime.ids.uuid(), "hook_name": verdict.name, "hook_event": event} for _ in hooks]
        for label in labels if is_shown else ():
            app.events.system("hook_started", **label)
        cwd = app.cwd if os.path.isdir(app.cwd) else app.config.cwd
        runs = run_hooks(
            app.runtime, event, hooks, self._payload(event, fields), cwd, app.project_env(), app.runtime.cancel
        )
        for run, label, (entry, plugin) in zip(runs, labels, selected, strict=True):
            # Nobody listens to a hook that runs in the background.
            response = (Verdict(event, verdict.name) if entry.get("async") else verdict).take(run, plugin)
            if is_shown:
                app.events.system("hook_response", **label, **response)

    def _payload(self, event: str, fields: JsonObject) -> JsonObject:
        app = self._app
        return {
            "session_id": app.session_id,
            "transcript_path": app.transcript.path,
            "cwd": app.cwd,
            **({"prompt_id": app.prompt_id} if app.prompt_id else {}),
            "hook_event_name": event,
            **fields,
        }

    def _hook(self, event: str, index: int, entry: JsonObject, plugin: Plugin | None) -> Hook:
        from simulators.harness.services.hooks import Hook

        timeout = lenient.number(entry.get("timeout")) or TIMEOUT
        if entry["type"] == "http":
            return Hook(entry["url"], timeout, http_headers=self._headers(entry))
        env = dict(plugin.env) if plugin else {}
        if plugin:
            os.makedirs(env["CLAUDE_PLUGIN_DATA"], exist_ok=True)
        if event in _EXPORTING:
            os.makedirs(self._env_folder(), exist_ok=True)
            env["CLAUDE_ENV_FILE"] = os.path.join(self._env_folder(), f"{event.lower()}-hook-{index}.sh")
        if not isinstance(entry.get("args"), list):
            return Hook(entry["command"], timeout, env)
        import shlex

        known = env | {"CLAUDE_PROJECT_DIR": self._app.config.cwd}
        words = [entry["command"], *lenient.strings(entry["args"])]
        return Hook(shlex.join(re.sub(r"\$\{(\w+)\}", lambda m: known.get(m[1], m[0]), w) for w in words), timeout, env)

    def _headers(self, entry: JsonObject) -> dict[str, str]:
        """A header can name only the variables that its hook lists."""
        allowed = {name: self._app.config.env.get(name, "") for name in lenient.strings(entry, "allowedEnvVars")}
        return {
            name: re.sub(
                r"\$\{(\w+)\}|\$(\w+)", lambda found: allowed.get(found[1] or found[2], ""), str(value)
            ).strip()
            for name, value in lenient.mapping(entry, "headers").items()
        }

    def _env_folder(self) -> str:
        return os.path.join(self._app.config.dir, "session-env", self._app.session_id)


def matches(matcher: str, subject: str | None) -> bool:
    if subject is None or matcher in ("", "*"):
        return True
    from simulators.harness.services.hooks import searches

    names = [subject, "Task"] if subject == "Agent" else [subject]
    if re.fullmatch(r"[\w|, -]+", matcher):
        return any(part.strip() in names for part in re.split("[|,]", matcher))
    return any(searches(matcher, name) for name in names)
