"""Hooks as the app server shows them."""

import os

from simulators.conversation import JsonObject
from simulators.harness.codex.hooks import trust
from simulators.harness.codex.hooks.answers import Answer
from simulators.harness.codex.hooks.sources import Handler
from simulators.harness.codex.settings.config import FLAGS_PATH, Config

_KINDS_OF_REASON = {"Blocked": "feedback", "Stopped": "stop", "Failed": "error"}


def listed(handler: Handler, config: Config) -> JsonObject:
    plugin, vouched = handler.source.plugin, handler.trusted_hash
    return {
        **_common(handler, config),
        "key": handler.key,
        "command": handler.hook.command,
        "async": handler.is_async,
        "matcher": handler.matcher,
        "timeoutSec": trust.timeout_of(handler.event, handler.fields),
        "additionalContextLimit": None,
        "pluginId": plugin and plugin.id,
        "environmentId": None,
        "enabled": handler.is_enabled,
        "isManaged": False,
        "currentHash": handler.current_hash,
        "trustStatus": "trusted" if vouched == handler.current_hash else "modified" if vouched else "untrusted",
    }


def started(handler: Handler, config: Config, subject: str, began_ms: int) -> JsonObject:
    return {
        **_common(handler, config),
        "id": f"{handler.run_id}:{subject}" if subject else handler.run_id,
        "executionMode": "sync",
        "scope": "thread" if handler.event == "SessionStart" else "turn",
        "status": "running",
        "startedAt": began_ms // 1000,
        "completedAt": None,
        "durationMs": None,
        "entries": [],
    }


def outcome(answer: Answer, began_ms: int, ended_ms: int) -> JsonObject:
    said = {"warning": answer.notice, "context": answer.context, _KINDS_OF_REASON.get(answer.status): answer.reason}
    return {
        "status": answer.status.lower(),
        "completedAt": ended_ms // 1000,
        "durationMs": ended_ms - began_ms,
        "entries": [{"kind": kind, "text": text} for kind, text in said.items() if text],
    }


def _common(handler: Handler, config: Config) -> JsonObject:
    return {
        "eventName": handler.event[0].lower() + handler.event[1:],
        "handlerType": "command",
        "statusMessage": handler.fields.get("statusMessage"),
        "sourcePath": handler.source.path,
        "source": _source(handler, config),
        "displayOrder": handler.number,
    }


def _source(handler: Handler, config: Config) -> str:
    if handler.source.plugin:
        return "plugin"
    if handler.source.path == FLAGS_PATH:
        return "sessionFlags"
    return "user" if os.path.dirname(handler.source.path) == config.home else "project"
