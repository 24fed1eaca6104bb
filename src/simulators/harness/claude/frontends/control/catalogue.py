"""What the session has and holds, in the shapes in which a host asks for it."""

import os

from simulators.conversation import JsonObject, Message, compact_json, count_tokens
from simulators.harness.claude.conversation import prompts, turn
from simulators.harness.claude.conversation.session import LOCAL_COMMANDS
from simulators.harness.claude.conversation.shared import App
from simulators.harness.claude.frontends.control.session import LiveSession
from simulators.harness.claude.settings import flags, models
from simulators.harness.claude.settings.definitions import Definition
from simulators.harness.formats import lenient
from simulators.wires.anthropic.request import write_block

_REMOTE_CONTROL = ("auto_enable", "auto_connect_default", "available", "auto_on_by_default")
_COMPACTION_BUFFER = 33_000


def overview(session: LiveSession) -> JsonObject:
    """The answer to `initialize`."""
    app, config = session.app, session.app.config
    running = sum(not task.status for task in app.tasks)
    built_in = [
        {"name": name, "description": description, "argumentHint": "", "builtin": True}
        for name, description in LOCAL_COMMANDS.items()
        if name in session.command_names()
    ]
    return {
        "commands": commands(app) + built_in,
        "agents": [_agent(name, agent) for name, agent in app.definitions.agents.items()],
        "output_style": lenient.text(config.settings, "outputStyle") or "default",
        "available_output_styles": ["default"],
        "user_output_styles_dir": os.path.join(config.dir, "output-styles"),
        "models": model_list(app),
        "account": _account(app),
        "pid": os.getpid(),
        "claude_code_version": app.runtime.version,
        "current_permission_mode": app.mode,
        "hook_on_failure_supported": True,
        "hooks_when_unanswered_kept": 0,
        "other_hook_ask_outranks_host": True,
        "feedback_mode": {"kind": "disabled"},
        "analytics_disabled": True,
        "sandbox_enabled": False,
        **{f"remote_control_{name}": False for name in _REMOTE_CONTROL},
        "ide_rc_auto_enable_gate": False,
        **turn.FAST_MODE,
        "session_state": session.reporter.state,
        "capabilities": [],
        "work_in_flight": {
            "background_tasks": running,
            "session_crons": 0,
            "session_cron_list": [],
            "busy": bool(running) or session.reporter.state != "idle",
        },
        **({"host_worded_asks": True, "host_worded_ask_rules": True} if app.approver else {}),
    }


def commands(app: App) -> list[JsonObject]:
    return [_command(name, command) for name, command in app.definitions.commands.items() if command.is_for_users]


def model_list(app: App) -> list[JsonObject]:
    resolved = {alias: models.resolve(alias, app.config.env) for alias in ("default", *models.ALIASES)}
    return [
        {
            "value": alias,
            "resolvedModel": model,
            "displayName": alias.title(),
            "description": models.title(model),
            "supportsEffort": True,
            "supportedEffortLevels": list(flags.EFFORTS),
            "supportsAdaptiveThinking": True,
        }
        for alias, model in resolved.items()
    ]


def settings(session: LiveSession) -> JsonObject:
    app, model = session.app, session.chosen_model
    sources = [{"source": f"{scope}Settings", "settings": layer} for scope, layer in app.config.layers.items() if layer]
    return {
        "effective": app.config.settings,
        "sources": sources,
        "applied": {"model": model, "effort": app.effort(model)},
    }


def context_usage(session: LiveSession) -> JsonObject:
    """Estimated from the length of what the next request would hold."""
    app, window = session.app, models.CONTEXT_WINDOW
    request = session.compose([])
    declared = sum(len(tool.description) + len(compact_json(tool.schema)) for tool in request.tools)
    files = [{"path": m.path, "type": m.scope.title(), "tokens": count_tokens(len(m.text))} for m in app.memory]
    used = {
        "system_prompt": _tokens(request.messages[0]),
        "system_tools": count_tokens(declared),
        "memory_files": sum(count_tokens(len(memory.text)) for memory in app.memory),
        "messages": sum(map(_tokens, session.transcript.history)),
    }
    total = sum(used.values())
    rows = [(name, tokens, "used") for name, tokens in used.items() if tokens]
    rows.append(("autocompact_buffer", _COMPACTION_BUFFER, "buffer"))
    rows.append(("free_space", max(window - total - _COMPACTION_BUFFER, 0), "free"))
    return {
        "categories": [
            {"id": name, "name": name.replace("_", " ").capitalize(), "tokens": n, "color": "inactive", "kind": kind}
            for name, n, kind in rows
        ],
        "totalTokens": total,
        "maxTokens": window,
        "rawMaxTokens": window,
        "percentage": round(100 * total / window),
        "gridRows": [],
        "model": session.chosen_model,
        "memoryFiles": files,
        "mcpTools": [
            {
                "name": name,
                "serverName": server.name,
                "tokens": count_tokens(len(compact_json(tool))),
                "isLoaded": name not in session.deferred,
            }
            for name, (server, tool) in app.mcp_tools.items()
        ],
        "agents": [
            {"agentType": name, "source": agent.source, "tokens": count_tokens(len(agent.description))}
            for name, agent in app.definitions.agents.items()
            if agent.source
        ],
        "autoCompactThreshold": window - _COMPACTION_BUFFER,
        "isAutoCompactEnabled": True,
        "apiUsage": None,
    }


def _tokens(message: Message) -> int:
    return count_tokens(sum(len(compact_json(write_block(block))) for block in message.blocks))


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


def _account(app: App) -> JsonObject:
    variables = ("ANTHROPIC_AUTH_TOKEN", "CLAUDE_CODE_OAUTH_TOKEN")
    has_token = "authorization" in prompts.credential(app.config)
    return {
        "tokenSource": next((name for name in variables if has_token and app.config.env.get(name)), "none"),
        **({"apiKeySource": "ANTHROPIC_API_KEY"} if app.has_key else {}),
        "apiProvider": "firstParty",
    }
