"""The hooks that hear of a change of model, and may refuse it. A fallback goes past them."""

from typing import Literal

from simulators.harness.claude.conversation.participant import Participant
from simulators.harness.claude.settings import models
from simulators.harness.system.cancel import Cancel


class Switch:
    def __init__(self, agent: Participant, current: str, name: str | None, source: Literal["command", "sdk"]) -> None:
        self._agent = agent
        self.wanted = models.resolve(name or "default", agent.shared.config.env)
        self._is_change = self.wanted != current
        self._fields = {
            "from_model": current,
            "to_model": self.wanted,
            "requested_model": name,
            "source": source,
            "context_tokens": agent.context_tokens,
            "prompt_cache_warm": bool(agent.context_tokens),
            "cache_ttl": "5m",
            "estimated_cache_write_usd": 0,
            "pricing": "catalog" if models.family(self.wanted) else "default",
        }

    def objection(self, cancel: Cancel) -> str:
        """Empty when the switch may go ahead."""
        if not self._is_change:
            return ""
        verdict = self._agent.shared.hooks.fire("PreModelSwitch", self._fields, self.wanted, cancel)
        return "".join(verdict.blocks[:1])

    def announce(self, cancel: Cancel) -> None:
        if self._is_change:
            verdict = self._agent.shared.hooks.fire("PostModelSwitch", self._fields, self.wanted, cancel)
            self._agent.notes += verdict.notes
