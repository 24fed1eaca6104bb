"""The `statusLine` command, whose output stands above the footer."""

import time
from contextlib import suppress
from threading import Thread

from simulators.conversation import JsonObject
from simulators.harness.claude.conversation import requests
from simulators.harness.claude.conversation.session import Session
from simulators.harness.claude.frontends.terminal.display import Display
from simulators.harness.claude.settings import models
from simulators.harness.formats import lenient
from simulators.harness.services.hooks import Hook, run_hooks
from simulators.harness.system.cancel import Cancel, Interrupted

_SETTLING_SECONDS = 0.3
_TIMEOUT_SECONDS = 600
_LARGE_CONTEXT = 200_000
_PROMPT_COUNTS = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")


class StatusLine:
    """It runs at the start, after each reply, when the mode changes, and every `refreshInterval` seconds."""

    def __init__(self, session: Session, display: Display) -> None:
        self._session = session
        self._display = display
        self._setting = lenient.mapping(session.shared.config.settings.document, "statusLine")
        self._began = time.monotonic()
        self._over = Cancel()
        self.text = ""

    def start(self) -> None:
        is_command = self._setting.get("type") == "command" and lenient.text(self._setting, "command")
        if is_command and self._session.shared.config.settings.runs_hooks:
            Thread(target=self._follow, daemon=True).start()

    def stop(self) -> None:
        self._over.set()

    def _follow(self) -> None:
        shared, interval = self._session.shared, lenient.number(self._setting.get("refreshInterval"))
        shown_for: object = None
        with suppress(Interrupted):
            while True:
                period = interval > 0 and (time.monotonic() - self._began) // max(interval, 1)
                facts = (shared.record.id, shared.record.ledger.cost, shared.permissions.mode, period)
                if facts != shown_for:
                    shown_for, self.text = facts, self._run()
                self._over.wait(_SETTLING_SECONDS)

    def _run(self) -> str:
        runtime, workspace = self._session.runtime, self._session.shared.workspace
        hook = Hook(self._setting["command"], _TIMEOUT_SECONDS)
        [run] = run_hooks(
            runtime, "StatusLine", [hook], self._payload(), workspace.cwd, workspace.project_env(), self._over
        )
        rows = [row.strip() for row in run.stdout.splitlines() if run.exit == 0]
        return "\n".join(" " * int(lenient.number(self._setting.get("padding"))) + row for row in rows if row)

    def _payload(self) -> JsonObject:
        session, shared, model = self._session, self._session.shared, self._session.chosen_model
        config, record = shared.config, shared.record
        usage = self._last_usage()
        prompt_tokens = sum(usage.get(key, 0) for key in _PROMPT_COUNTS)
        used = min(round(100 * prompt_tokens / models.window(model)), 100)
        return {
            "session_id": record.id,
            "transcript_path": record.transcript.path,
            "cwd": shared.workspace.cwd,
            **({"prompt_id": record.prompt_id} if record.prompt_id else {}),
            **({"effort": {"level": requests.effort(config, model)}} if models.traits(model).efforts else {}),
            **({"session_name": self._display.title} if self._display.title else {}),
            "model": {"id": model, "display_name": models.title(model)},
            "workspace": {
                "current_dir": shared.workspace.cwd,
                "project_dir": config.cwd,
                "added_dirs": config.added_folders,
            },
            "version": session.runtime.version,
            "output_style": {"name": config.settings.output_style},
            "cost": {
                "total_cost_usd": record.ledger.cost,
                "total_duration_ms": round((time.monotonic() - self._began) * 1000),
                "total_api_duration_ms": self._display.api_ms,
                "total_lines_added": self._display.lines_added,
                "total_lines_removed": self._display.lines_removed,
            },
            "context_window": {
                "total_input_tokens": prompt_tokens,
                "total_output_tokens": usage.get("output_tokens", 0),
                "context_window_size": models.window(model),
                "current_usage": usage or None,
                "used_percentage": used if usage else None,
                "remaining_percentage": 100 - used if usage else None,
            },
            "exceeds_200k_tokens": sum(usage.values()) > _LARGE_CONTEXT,
            "fast_mode": False,
            "thinking": {"enabled": config.settings.thinks},
        }

    def _last_usage(self) -> dict[str, int]:
        entries = reversed(self._session.transcript.entries)
        usage = next(filter(None, (lenient.mapping(entry, "message", "usage") for entry in entries)), None)
        return {key: int(lenient.number(usage.get(key))) for key in (*_PROMPT_COUNTS, "output_tokens")} if usage else {}
