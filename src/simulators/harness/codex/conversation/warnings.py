"""What the real CLI warns of."""

from simulators.harness.codex.conversation.session import Session
from simulators.harness.codex.settings.config import Config

_HOOK_TRUST = "`--dangerously-bypass-hook-trust` is enabled. Enabled hooks may run without review for this invocation."


def about_settings(config: Config) -> list[str]:
    return [*config.warnings, *([_HOOK_TRUST] if config.trusts_all_hooks else [])]


def about_thread(session: Session) -> list[str]:
    return about_settings(session.config) + session.hooks.warnings


def about_resuming(session: Session) -> list[str]:
    name, before = session.config.model.name, session.thread.settings.get("model")
    if not before or before == name:
        return []
    return [
        f"This session was recorded with model `{before}` but is resuming with `{name}`. "
        f"Consider switching back to `{before}` as it may affect Codex performance."
    ]


def about_turn(config: Config) -> list[str]:
    if config.model.is_known:
        return []
    consequence = "Defaulting to fallback metadata; this can degrade performance and cause issues."
    return [f"Model metadata for `{config.model.name}` not found. {consequence}"]
