"""What a turn has come to, and the events that frame it: `init` and `result`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Literal

from simulators.conversation import JsonObject, Usage
from simulators.harness.agent.endings import Ended, Ending
from simulators.harness.claude.conversation.endings import ClaudeEnded
from simulators.harness.claude.conversation.shared import Shared
from simulators.harness.claude.policy import tool_names
from simulators.harness.claude.settings import models
from simulators.harness.claude.settings.config import Config
from simulators.harness.claude.store import transcript

if TYPE_CHECKING:
    from simulators.harness.claude.conversation.failures import ApiFailure

_ERROR_SUBTYPES: dict[str, str] = {
    ClaudeEnded.MAX_TURNS: "error_max_turns",
    ClaudeEnded.BUDGET_EXHAUSTED: "error_max_budget_usd",
    ClaudeEnded.STRUCTURED_OUTPUT_RETRY_EXHAUSTED: "error_max_structured_output_retries",
    Ended.STEP_LIMIT: "error_during_execution",
    Ended.INTERRUPTED: "error_during_execution",
}
_LATENCIES = ("ttft_stream_ms", "time_to_request_ms")
_CONTENT_LATENCIES = ("ttft_ms", "first_content_frame_ms")


class Turn:
    def __init__(self, started: int) -> None:
        self.id = ""
        """As MessageDisplay hooks know it."""
        self.started = started
        self.first_reply = started
        self.has_content = False
        self.api_ms = 0
        self.user_messages = 1
        """The prompt, and every result or nudge since."""
        self.rounds = 0
        """How often the model has been sent back to work, which is what `--max-turns` limits."""
        self.usage = Usage()
        self.stop_reason: str | None = None
        self.text = ""
        """Empty unless the conversation ends with text from the model."""
        self.message_ids: list[str] = []
        self.calls: list[tuple[bool, bool]] = []
        """For each call, whether it was denied and whether it only reads."""
        self.failure: ApiFailure | None = None
        self.aborted = ClaudeEnded.ABORTED_STREAMING
        self.extra: JsonObject = {}
        """Further fields of the result."""
        self.first_request: JsonObject = {}
        """And those that only a successful one has."""
        self.is_announced = False
        self.was_interrupted = False
        self.refused_by: Literal["", "hook", "host"] = ""
        """Whose denial has interrupted it."""
        self.was_sent_back = False
        self.stop_blocks = 0
        """In a row."""
        self.cut_offs = 0
        self.bad_outputs = 0
        self._once: set[str] = set()

    def is_first(self, what: str) -> bool:
        """True once a turn for each `what`."""
        is_new = what not in self._once
        self._once.add(what)
        return is_new

    def result(self, shared: Shared, ending: Ending) -> JsonObject:
        return {
            "subtype": "success",
            "is_error": False,
            "num_turns": self.user_messages,
            "stop_reason": self.stop_reason,
            **self._outcome(ending),
            "duration_ms": shared.runtime.clock.now() - self.started,
            "duration_api_ms": self.api_ms,
            "total_cost_usd": shared.record.ledger.cost,
            "usage": models.api_usage(self.usage, shared.record.recent.terms),
            "modelUsage": shared.record.ledger.report(),
            "permission_denials": shared.permissions.denials,
            **({} if ending.reason in _ERROR_SUBTYPES else self._tally()),
            **_unchecked(shared.permissions.unchecked),
            **(
                {"begun_message_ids": self.message_ids}
                if shared.events.is_partial and ending.reason != ClaudeEnded.LOCAL
                else {}
            ),
            **fast_mode(shared.config),
            "subagent_stats": {},
            "safety_stops": 0,
            "queued_turn_count": 0,
            **self.extra,
        }

    def _outcome(self, ending: Ending) -> JsonObject:
        reason = ending.reason
        if reason == ClaudeEnded.LOCAL:
            return {"num_turns": 0, "result": ending.message}
        if reason == ClaudeEnded.TOOL_DEFERRED:
            return {"terminal_reason": reason, "result": ""}
        if self.failure:
            return self.failure.result_fields()
        if reason not in _ERROR_SUBTYPES:
            measured = _LATENCIES + (_CONTENT_LATENCIES if self.has_content else ())
            latencies = dict.fromkeys(measured, self.first_reply - self.started) | self.first_request
            return {"terminal_reason": reason, "api_error_status": None, "result": self.text, **latencies}
        diagnosis = f"[ede_diagnostic] result_type=user last_content_type=n/a stop_reason={self.stop_reason or 'null'}"
        return {
            "subtype": _ERROR_SUBTYPES[reason],
            "is_error": True,
            "terminal_reason": self.aborted if reason == Ended.INTERRUPTED else reason,
            "errors": [ending.message or diagnosis],
        }

    def _tally(self) -> JsonObject:
        def count(denied: bool) -> JsonObject:
            reading, changing = self.calls.count((denied, True)), self.calls.count((denied, False))
            return {"read_only": reading, "sent": 0, "may_change": changing}

        has_denial = any(denied for denied, _ in self.calls)
        return {"tool_calls": {"refused": count(True), "not_refused": count(False)}} if has_denial else {}


def init_fields(shared: Shared, model: str, tools: list[str], commands: list[str]) -> JsonObject:
    config, definitions = shared.config, shared.definitions
    return {
        "cwd": shared.workspace.cwd,
        "tools": [tool_names.public(name) for name in tools],
        "mcp_servers": [server.describe() for server in shared.servers.all],
        "model": model,
        "permissionMode": shared.permissions.mode,
        "slash_commands": commands,
        **({"terminal_slash_commands": []} if commands else {}),
        "apiKeySource": config.key_source or "none",
        "claude_code_version": shared.runtime.version,
        "output_style": config.settings.output_style,
        "agents": list(definitions.agents),
        "skills": [name for name, skill in definitions.skills.items() if skill.is_listed],
        "plugins": [plugin.describe() for plugin in definitions.plugins],
        **_plugin_problems(shared),
        "capabilities": [],
        "analytics_disabled": True,
        "product_feedback_disabled": True,
        "served_by_anthropic": False,
        "sandbox_enabled": False,
        **({} if config.bare else {"memory_paths": {"auto": transcript.memory_folder(config)}}),
        "original_cwd": config.cwd,
        "additional_directories": config.added_folders,
        **fast_mode(config),
        "per_turn_effort_active": bool(models.family(model)),
        "ultrathink_available": False,
        "ultrathink_typed_raises": False,
        "view_mode": "default",
    }


def _plugin_problems(shared: Shared) -> JsonObject:
    if not shared.config.has_plugins:
        return {}
    from simulators.harness.claude.settings import plugins

    return plugins.problems(shared.config, shared.definitions.plugins)


def fast_mode(config: Config) -> JsonObject:
    reason = "not_first_party" if config.cloud else "sdk_opt_in_required"
    return {"fast_mode_state": "off", "fast_mode_disabled_reason": reason}


def _unchecked(tools: list[str]) -> JsonObject:
    """Calls that the auto mode could not check make an error of the turn."""
    listed = ", ".join(f"{t} ({n} calls)" if (n := tools.count(t)) > 1 else t for t in dict.fromkeys(tools))
    error = (
        f"Auto mode could not check some actions Claude tried, so they did not run: {listed}. "
        "To run them, use another permission mode. [auto_mode_unchecked]"
    )
    return {"is_error": True, "errors": [error]} if tools else {}


def plain_text(result: JsonObject, budget: str) -> str:
    """A result in the text format."""
    match result.get("terminal_reason"):
        case ClaudeEnded.MAX_TURNS:
            return f"Error: Reached max turns ({result['num_turns'] - 1})"
        case ClaudeEnded.BUDGET_EXHAUSTED:
            return f"Error: Exceeded USD budget ({budget})"
        case Ended.STEP_LIMIT | ClaudeEnded.STRUCTURED_OUTPUT_RETRY_EXHAUSTED:
            return f"Error: {result['errors'][0]}"
    return str(result.get("result", "Execution error"))
