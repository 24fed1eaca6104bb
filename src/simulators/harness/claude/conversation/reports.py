"""What a session holds and what it has used: for `/context` and `/usage`, and for a host that asks."""

from collections.abc import Iterable

from simulators.conversation import JsonObject, Message, compact_json, count_tokens
from simulators.harness.claude.conversation.dialogue import Dialogue
from simulators.harness.claude.settings.context_window import Window
from simulators.harness.claude.settings.definitions import Definition
from simulators.harness.claude.store.workspace import SessionRecord
from simulators.wires.anthropic.request import write_block

_SOURCES = {"userSettings": "User", "projectSettings": "Project", "flagSettings": "Flag", "plugin": "Plugin"}
_SUMS = {
    "inputTokens": "input",
    "outputTokens": "output",
    "cacheReadInputTokens": "cache read",
    "cacheCreationInputTokens": "cache write",
}


def context(dialogue: Dialogue, model: str) -> JsonObject:
    """Estimated from the length of what the next request would hold."""
    shared, request, window = dialogue.shared, dialogue.compose([]), Window(dialogue.shared.config, model)
    declared = sum(len(tool.description) + len(compact_json(tool.schema)) for tool in request.tools)
    files = [{"path": m.path, "type": m.scope.title(), "tokens": count_tokens(len(m.text))} for m in shared.memory]
    agents, skills = _own(shared.definitions.agents, "agent_type"), _own(shared.definitions.skills, "name")
    used = {
        "system_prompt": _tokens(request.messages[0]),
        "system_tools": count_tokens(declared),
        "custom_agents": _total(agents),
        "memory_files": _total(files),
        "skills": _total(skills),
        "messages": sum(map(_tokens, dialogue.transcript.history)),
    }
    total, buffer = sum(used.values()), window.size - window.threshold if window.counts else 0
    rows = [(name, tokens, "used") for name, tokens in used.items() if tokens]
    rows += [("autocompact_buffer", buffer, "buffer")] if buffer else []
    rows.append(("free_space", max(window.size - total - buffer, 0), "free"))
    return {
        "model": model,
        "total_tokens": total,
        "raw_max_tokens": window.size,
        "percentage": round(100 * total / window.size),
        "categories": [
            {"id": name, "name": name.replace("_", " ").capitalize(), "tokens": tokens, "kind": kind}
            for name, tokens, kind in rows
        ],
        "mcp_tools": [
            {"name": name, "server_name": server.name, "tokens": count_tokens(len(compact_json(tool)))}
            for name, (server, tool) in shared.servers.tools.items()
        ],
        "memory_files": files,
        "agents": agents,
        "skills": skills,
    }


def context_text(report: JsonObject) -> str:
    size = report["raw_max_tokens"]
    tables = {
        "Estimated usage by category": [
            {"Category": row["name"], "Tokens": _short(row["tokens"]), "Percentage": f"{row['tokens'] / size:.1%}"}
            for row in report["categories"]
        ],
        "MCP Tools": _rows(report["mcp_tools"], "Tool", "Server"),
        "Custom Agents": _rows(report["agents"], "Agent Type", "Source"),
        "Memory Files": [
            {"Type": file["type"], "Path": file["path"], "Tokens": _short(file["tokens"])}
            for file in report["memory_files"]
        ],
        "Skills": _rows(report["skills"], "Skill", "Source"),
    }
    filled = f"{_short(report['total_tokens'])} / {_short(size)} ({report['percentage']}%)"
    heading = f"## Context Usage\n\n**Model:** {report['model']}  \n**Tokens:** {filled}"
    return "\n\n".join([heading, *(f"### {title}\n\n{_table(rows)}" for title, rows in tables.items() if rows)])


def usage(record: SessionRecord) -> JsonObject:
    return {
        "total_cost_usd": record.ledger.cost,
        "total_api_duration_ms": record.api_ms,
        "total_duration_ms": record.elapsed_ms,
        "total_lines_added": record.lines_added,
        "total_lines_removed": record.lines_removed,
        "model_usage": record.ledger.report(),
    }


def usage_text(report: JsonObject) -> str:
    added, removed = (_lines(report[f"total_lines_{change}"]) for change in ("added", "removed"))
    facts = {
        "Estimated cost:": _dollars(report["total_cost_usd"]),
        "Total duration (API):": f"{report['total_api_duration_ms'] // 1000}s",
        "Total duration (wall):": f"{report['total_duration_ms'] // 1000}s",
        "Total code changes:": f"{added} added, {removed} removed",
    }
    if by_model := report["model_usage"]:
        facts["Usage by model:"] = ""
        for model, counts in by_model.items():
            facts[f"{model:>20}:"] = f"{_sums(counts)} ({_dollars(counts['costUSD'])})"
    else:
        facts["Usage:"] = _sums({})
    return "\n".join(f"{label:22} {fact}".rstrip() for label, fact in facts.items())


def _own(definitions: dict[str, Definition], key: str) -> list[JsonObject]:
    return [
        {key: name, "source": one.source, "tokens": count_tokens(len(name) + len(one.description))}
        for name, one in definitions.items()
        if one.source
    ]


def _total(parts: Iterable[JsonObject]) -> int:
    return sum(part["tokens"] for part in parts)


def _tokens(message: Message) -> int:
    return count_tokens(sum(len(compact_json(write_block(block))) for block in message.blocks))


def _rows(parts: list[JsonObject], what: str, where: str) -> list[dict[str, str]]:
    """Each part has a name, a source and its tokens, in that order."""
    return [
        {what: name, where: _SOURCES.get(source) or source, "Tokens": _short(tokens)}
        for name, source, tokens in (part.values() for part in parts)
    ]


def _table(rows: list[dict[str, str]]) -> str:
    heading, *body = (f"| {' | '.join(cells)} |" for cells in (rows[0], *(row.values() for row in rows)))
    return "\n".join([heading, "|" + "".join(f"{'-' * (len(title) + 2)}|" for title in rows[0]), *body])


def _short(count: int) -> str:
    """As in 950, 19.9k and 1m."""
    size, unit = (1e6, "m") if count >= 1e6 else (1e3, "k") if count >= 1e3 else (1, "")
    return f"{round(count / size, 1):g}{unit}"


def _sums(counts: JsonObject) -> str:
    return ", ".join(f"{_short(counts.get(key, 0))} {name}" for key, name in _SUMS.items())


def _dollars(cost: float) -> str:
    return f"${cost:.2f}" if cost > 0.5 else f"${cost:.4f}"


def _lines(count: int) -> str:
    return f"{count} line{'' if count == 1 else 's'}"
