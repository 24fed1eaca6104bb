"""Finds the hooks in any layer of the settings or in a plugin, and says which of them are trusted."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from simulators.conversation import JsonObject
from simulators.harness.codex.hooks import trust
from simulators.harness.codex.settings import validation
from simulators.harness.codex.settings.config import HOOKS_FILE, Config
from simulators.harness.codex.settings.known_names import HOOK_KEYS, HOOK_TYPES
from simulators.harness.runtime import Runtime
from simulators.harness.system import files

if TYPE_CHECKING:
    from simulators.harness.codex.settings.plugins import Plugin
    from simulators.harness.services.hooks import Hook

_HANDLER = {"type!": str, "command": str, "timeout": int, "async": bool, "statusMessage": str}
_GROUPS = [{"matcher": str, "hooks": [_HANDLER]}]
_EVENTS = dict.fromkeys(trust.EVENTS, _GROUPS)


class Source:
    def __init__(self, path: str, events: JsonObject, plugin: Plugin | None = None, name: str = "") -> None:
        self.path = path
        self.events = events
        self.plugin = plugin
        self.name = f"{plugin.id}:{name}" if plugin else path
        """What its hooks are called under `hooks.state`."""


class Handler:
    def __init__(
        self,
        event: trust.Event,
        matcher: str | None,
        fields: JsonObject,
        source: Source,
        number: int,
        key: str,
        state: JsonObject,
    ) -> None:
        """`state` is what the user's settings hold under its `key`."""
        self.event = event
        self.matcher = matcher
        self.fields = fields
        self.source = source
        self.number = number
        self.key = key
        self.is_enabled = state.get("enabled") is not False
        self.trusted_hash: str | None = state.get("trusted_hash")
        self.is_async = bool(fields.get("async"))
        self.run_id = f"{trust.snake_case(event).replace('_', '-')}:{number}:{source.path}"

    @property
    def current_hash(self) -> str:
        return trust.fingerprint(self.event, self.matcher, self.fields)

    @property
    def hook(self) -> Hook:
        from simulators.harness.services.hooks import Hook

        command, env = self.fields["command"], self.source.plugin.env if self.source.plugin else {}
        for name, value in env.items():
            command = command.replace(f"${{{name}}}", value)
        return Hook(command, trust.timeout_of(self.event, self.fields), env)

    def runs_under(self, config: Config) -> bool:
        return self.is_enabled and (config.trusts_all_hooks or self.trusted_hash == self.current_hash)

    def matches(self, names: Sequence[str]) -> bool:
        matcher = self.matcher
        if not matcher or matcher == "*" or not names:
            return True
        if re.fullmatch(r"[\w|]+", matcher, re.ASCII):
            return any(name in matcher.split("|") for name in names)
        return any(re.search(matcher, name) for name in names)


def find(runtime: Runtime, config: Config, plugins: Sequence[Plugin]) -> tuple[list[Handler], list[str]]:
    """The hooks, trusted or not, and warnings about those that cannot be used."""
    finder = _Finder(runtime, config)
    if config.has_feature("hooks"):
        for source in finder.sources(plugins):
            for name in source.events:
                if name not in (*trust.EVENTS, "state"):
                    runtime.not_modelled(f"the hook event {name}, which the real CLI never fires either")
            for event in trust.EVENTS:
                for position, group in enumerate(source.events.get(event) or ()):
                    finder.take(source, event, position, group)
    return finder.handlers, finder.warnings


class _Finder:
    def __init__(self, runtime: Runtime, config: Config) -> None:
        self._runtime = runtime
        self.handlers: list[Handler] = []
        self.warnings: list[str] = []
        self._config = config
        self._state: JsonObject = {}
        # A project cannot vouch for its own hooks.
        for path, layer in config.layers:
            if os.path.dirname(path) == config.home or layer is config.layers[-1][1]:
                self._state = files.merged(self._state, layer.get("hooks", {}).get("state", {}))

    def sources(self, plugins: Sequence[Plugin]) -> Iterator[Source]:
        unread = self._config.folders
        for path, layer in self._config.layers:
            beside = None
            if (folder := os.path.dirname(path)) in unread:
                unread.remove(folder)
                beside = self._read(os.path.join(folder, HOOKS_FILE))
            inline = self._checked(path, layer)
            if beside and inline:
                both = f"{beside.path} and {path}"
                self.warnings.append(f"loading hooks from both {both}; prefer a single representation for this layer")
            yield from filter(None, (beside, inline))
        for plugin in plugins:
            for name, written in plugin.hooks.items():
                if written is None:
                    source = self._read(os.path.join(plugin.root, name))
                else:
                    source = self._checked(plugin.manifest_path, written)
                if source:
                    yield Source(source.path, source.events, plugin, name)

    def take(self, source: Source, event: trust.Event, position: int, group: JsonObject) -> None:
        matcher = None if event in trust.WITHOUT_MATCHER else group.get("matcher")
        try:
            if matcher and matcher != "*":
                re.compile(matcher)
        except re.error as error:
            self.warnings.append(f'invalid matcher "{matcher}" in {source.path}: regex parse error: {error}')
            return
        for index, fields in enumerate(group.get("hooks") or ()):
            if self._is_usable(source, event, fields):
                key = trust.key(source.name, event, position, index)
                state = self._state.get(key, {})
                self.handlers.append(Handler(event, matcher, fields, source, len(self.handlers), key, state))

    def _is_usable(self, source: Source, event: trust.Event, fields: JsonObject) -> bool:
        self._runtime.notice(HOOK_TYPES, {fields["type"]: True})
        self._runtime.notice(HOOK_KEYS, fields)
        if (kind := fields["type"]) != "command":
            self.warnings.append(f"skipping {kind} hook in {source.path}: {kind} hooks are not supported yet")
            return False
        if not fields["command"].strip():
            self.warnings.append(f"skipping empty hook command in {source.path}")
            return False
        if (fields.get("timeout") or 0) > (timeout := trust.timeout_of(event, fields)):
            self.warnings.append(f"clamping {event} hook timeout to {timeout}s in {source.path}")
        return True

    def _read(self, path: str) -> Source | None:
        try:
            if (content := files.read_bytes(path)) is None:
                return None
            document = validation.parse(content.decode(), {"hooks": _EVENTS})
            if unknown := [key for key in document if key not in ("description", "hooks")]:
                raise validation.Invalid(f"unknown field `{unknown[0]}`, expected `description` or `hooks`")
            return _source(path, document.get("hooks") or {})
        except UnicodeDecodeError:
            self.warnings.append(f"failed to read hooks config {path}: stream did not contain valid UTF-8")
        except (OSError, validation.Invalid) as error:
            self.warnings.append(f"failed to parse hooks config {path}: {error}")
        return None

    def _checked(self, path: str, layer: JsonObject) -> Source | None:
        try:
            validation.check(layer.get("hooks", {}), _EVENTS)
            return _source(path, layer.get("hooks", {}))
        except validation.Invalid as error:
            self.warnings.append(f"failed to parse TOML hooks in {path}: {error}")
            return None


def _source(path: str, events: JsonObject) -> Source | None:
    handlers = [fields for event in trust.EVENTS for g in events.get(event) or () for fields in g.get("hooks") or ()]
    if any(fields["type"] == "command" and fields.get("command") is None for fields in handlers):
        raise validation.Invalid("missing field `command`")
    return Source(path, events) if handlers or events.keys() - {*trust.EVENTS, "state"} else None
