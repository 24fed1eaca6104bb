"""What a run has used, in the shapes of the json and stream-json formats."""

from typing import Literal

from simulators.conversation import JsonObject, Usage
from simulators.harness.formats import lenient

Role = Literal["main", "subagent", "utility_router", "utility_compressor"]

_DECISIONS = ("accept", "reject", "modify", "auto_accept")
_STREAM_NAMES = {
    "total_tokens": "total",
    "input_tokens": "prompt",
    "output_tokens": "candidates",
    "cached": "cached",
    "input": "input",
}


class Stats:
    def __init__(self) -> None:
        self._models: JsonObject = {}
        self._files = {"totalLinesAdded": 0, "totalLinesRemoved": 0}
        self._tools: JsonObject = {
            **dict.fromkeys(("totalCalls", "totalSuccess", "totalFail", "totalDurationMs"), 0),
            "totalDecisions": dict.fromkeys(_DECISIONS, 0),
            "byName": {},
        }

    def add_request(
        self, model: str, role: Role, latency: int, usage: Usage, error: str = "", counted: JsonObject | None = None
    ) -> None:
        counts = {"totalRequests": 1, "totalErrors": int(bool(error)), "totalLatencyMs": latency}
        tokens = {"input": usage.input, "prompt": usage.prompt, "candidates": usage.output - usage.reasoning}
        total, tool = own_counts(usage, counted or {})
        tokens |= {"total": total, "cached": usage.cache_read, "thoughts": usage.reasoning, "tool": tool}
        api = {**counts, "errorsByType": {error: 1} if error else {}}
        _add(self._models, {model: {"api": api, "tokens": tokens, "roles": {role: {**counts, "tokens": tokens}}}})

    def add_invalid_reply(self, model: str, problem: str) -> None:
        _add(self._models, {model: {"api": {"totalErrors": 1, "errorsByType": {problem: 1}}}})

    def add_call(self, name: str, succeeded: bool, allowed: bool, duration: int) -> None:
        decisions = {**dict.fromkeys(_DECISIONS, 0), "accept": int(allowed)}
        success, fail = int(succeeded), int(not succeeded)
        own = {"count": 1, "success": success, "fail": fail, "durationMs": duration, "decisions": decisions}
        totals = {"totalCalls": 1, "totalSuccess": success, "totalFail": fail, "totalDurationMs": duration}
        _add(self._tools, {**totals, "totalDecisions": decisions, "byName": {name: own}})

    def add_lines(self, added: int, removed: int) -> None:
        _add(self._files, {"totalLinesAdded": added, "totalLinesRemoved": removed})

    def in_full(self) -> JsonObject:
        return {"models": self._models, "tools": self._tools, "files": self._files}

    def in_brief(self, duration: int) -> JsonObject:
        models = {
            model: {name: entry["tokens"][key] for name, key in _STREAM_NAMES.items()}
            for model, entry in self._models.items()
        }
        totals = {name: sum(tokens[name] for tokens in models.values()) for name in _STREAM_NAMES}
        return {**totals, "duration_ms": duration, "tool_calls": self._tools["totalCalls"], "models": models}


def own_counts(usage: Usage, counted: JsonObject) -> tuple[int, int]:
    """From `usageMetadata`: the total, which need not be the sum of the others, and the tokens of tool prompts."""
    total = lenient.typed(counted, "totalTokenCount", default=0) or usage.total
    return total, lenient.typed(counted, "toolUsePromptTokenCount", default=0)


def _add(totals: JsonObject, more: JsonObject) -> None:
    for key, value in more.items():
        if isinstance(value, dict):
            _add(totals.setdefault(key, {}), value)
        else:
            totals[key] = totals.get(key, 0) + value
