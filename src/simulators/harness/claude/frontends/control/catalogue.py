"""What the session has and holds, in the shapes in which a host asks for it."""

import os

from simulators.conversation import JsonObject
from simulators.harness.claude.conversation import reports, requests, turn
from simulators.harness.claude.conversation.intake import LOCAL_COMMANDS
from simulators.harness.claude.conversation.shared import Shared
from simulators.harness.claude.frontends.control.session import LiveSession
from simulators.harness.claude.settings import models
from simulators.harness.claude.settings.context_window import Window
from simulators.harness.claude.settings.definitions import Definition
from simulators.harness.formats import lenient

_REMOTE_CONTROL = ("auto_enable", "auto_connect_default", "available", "auto_on_by_default")


def overview(session: LiveSession) -> JsonObject:
    """The answer to `initialize`."""
    shared, config = session.shared, session.shared.config
    running = len(shared.tasks.running)
    built_in = [
        {"name": name, "description": description, "argumentHint": "", "builtin": True}
        for name, description in LOCAL_COMMANDS.items()
        if name in session.command_names() and name not in shared.definitions.commands
    ]
    return {
        "commands": commands(shared) + built_in,
        "agents": [_agent(name, agent) for name, agent in shared.definitions.agents.items()],
        "output_style": config.settings.output_style,
        "available_output_styles": ["default", *shared.definitions.output_styles()],
        "user_output_styles_dir": os.path.join(config.dir, "output-styles"),
        "models": model_list(session),
        "account": _account(shared),
        "pid": os.getpid(),
        "claude_code_version": shared.runtime.version,
        "current_permission_mode": shared.permissions.mode,
        "hook_on_failure_supported": True,
        "hooks_when_unanswered_kept": 0,
        "other_hook_ask_outranks_host": True,
        "feedback_mode": {"kind": "disabled"},
        "analytics_disabled": True,
        "sandbox_enabled": False,
        **{f"remote_control_{name}": False for name in _REMOTE_CONTROL},
        "ide_rc_auto_enable_gate": False,
        **turn.fast_mode(shared.config),
        "session_state": session.reporter.state,
        "capabilities": [],
        "work_in_flight": {
            "background_tasks": running,
            "session_crons": 0,
            "session_cron_list": [],
            "busy": bool(running) or session.reporter.state != "idle",
        },
        **({"host_worded_asks": True, "host_worded_ask_rules": True} if shared.toolbox.approver else {}),
    }


def commands(shared: Shared) -> list[JsonObject]:
    return [_command(name, command) for name, command in shared.definitions.commands.items() if command.is_for_users]


def model_list(session: LiveSession) -> list[JsonObject]:
    """The aliases, and then the session's model if it is none of theirs."""
    resolved = {alias: models.resolve(alias, session.shared.config.env) for alias in ("default", *models.ALIASES)}
    listed = [_model(alias, model, alias.title()) for alias, model in resolved.items()]
    own = session.chosen_model
    return listed if own in resolved.values() else [*listed, _model(own, own, models.title(own))]


def settings(session: LiveSession) -> JsonObject:
    shared, model = session.shared, session.chosen_model
    sources = [
        {"source": f"{scope}Settings", "settings": layer} for scope, layer in shared.config.layers.items() if layer
    ]
    return {
        "effective": shared.config.settings.document,
        "sources": sources,
        "applied": {"model": model, "effort": requests.effort(shared.config, model)},
    }


def context_usage(session: LiveSession) -> JsonObject:
    report, window = reports.context(session, session.chosen_model), Window(session.shared.config, session.chosen_model)
    return {
        "categories": [category | {"color": "inactive"} for category in report["categories"]],
        "totalTokens": report["total_tokens"],
        "maxTokens": window.size,
        "rawMaxTokens": window.size,
        "percentage": report["percentage"],
        "gridRows": [],
        "model": session.chosen_model,
        "memoryFiles": report["memory_files"],
        "mcpTools": [
            {"name": name, "serverName": server, "tokens": tokens, "isLoaded": name not in session.deferred}
            for name, server, tokens in (tool.values() for tool in report["mcp_tools"])
        ],
        "agents": [
            {"agentType": agent["agent_type"], "source": agent["source"], "tokens": agent["tokens"]}
            for agent in report["agents"]
        ],
        **({"autoCompactThreshold": window.threshold} if window.compacts else {}),
        "isAutoCompactEnabled": window.compacts,
        "apiUsage": None,
    }


def usage(shared: Shared) -> JsonObject:
    """As with an API key, which has no plan and no limits."""
    plan = {"subscription_type": None, "rate_limits_available": False, "rate_limits": None, "behaviors": None}
    return {"session": reports.usage(shared.record), **plan}


def _model(value: str, model: str, name: str) -> JsonObject:
    traits = models.traits(model)
    return {
        "value": value,
        "resolvedModel": model,
        "displayName": name,
        "description": models.title(model),
        **({"supportsEffort": True, "supportedEffortLevels": list(traits.efforts)} if traits.efforts else {}),
        **({"supportsAdaptiveThinking": True, "supportsAutoMode": True} if traits.thinking == "adaptive" else {}),
        **({"supportsFastMode": True} if value == "fable" else {}),
        "supportsThinkingOff": traits.without_thinking is not None,
    }


def _command(name: str, command: Definition) -> JsonObject:
    source = command.source.removesuffix("Settings")
    ending = "" if source == "plugin" else f" ({source})"
    return {
        "name": name,
        "description": " ".join(command.description.split()) + ending,
        "argumentHint": lenient.text(command.fields, "argument-hint"),
        "source": source,
        **({"descriptionEnding": ending} if ending else {}),
    }


def _agent(name: str, agent: Definition) -> JsonObject:
    model = lenient.text(agent.fields, "model")
    return {"name": name, "description": agent.description, **({"model": model} if model else {})}


def _account(shared: Shared) -> JsonObject:
    variables = ("ANTHROPIC_AUTH_TOKEN", "CLAUDE_CODE_OAUTH_TOKEN")
    has_token = not shared.config.key_helper and not shared.config.cloud and "authorization" in shared.config.credential
    return {
        "tokenSource": next((name for name in variables if has_token and shared.config.env.get(name)), "none"),
        **({"apiKeySource": shared.config.key_source} if shared.config.key_source else {}),
        "apiProvider": shared.config.provider,
    }
