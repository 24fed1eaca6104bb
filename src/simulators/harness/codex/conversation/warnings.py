"""What the real CLI warns of."""

from simulators.harness.codex.conversation.session import Session
from simulators.harness.codex.settings.config import Config

_HOOK_TRUST = "`--dangerously-bypass-hook-trust` is enabled. Enabled hooks may run without review for this invocation."


def about_settings(config: Config) -> list[str]:
    found = list(config.warnings)
    if config.settings:
        from simulators.harness.codex.settings import complaints

        found += complaints.at_start(config.layers[:-1], config.home)
    return found + ([_HOOK_TRUST] if config.trusts_all_hooks else [])


def tell_of_thread(session: Session) -> None:
    config, listener = session.config, session.listener
    unstable: list[str] = []
    if config.settings:
        from simulators.harness.codex.settings import complaints

        for summary, advice in complaints.deprecations(config.table()):
            listener.deprecated(summary, advice)
        unstable += complaints.about_unstable(config.table(), config.path)
    for warning in about_settings(config) + unstable + session.hooks.warnings:
        listener.warning(warning)


def tell_of_start(session: Session) -> None:
    """What is amiss with the settings is said once as `exec` starts, and once for the thread."""
    for warning in about_settings(session.config):
        session.listener.warning(warning)
    tell_of_thread(session)
    for warning in about_resuming(session) + about_turn(session.config):
        session.listener.warning(warning)


def about_trust(config: Config) -> list[str]:
    if not config.skips_project:
        return []
    lost, root = "config, hooks, and exec policies", config.git_root or config.cwd
    advice = f"To load project-local {lost}, add {root} as a trusted project in {config.path}."
    folders = "".join(f"    {n}. {folder}\n       {advice}\n" for n, folder in enumerate(config.project_configs, 1))
    until = "until the project is trusted, but skills still load."
    return [f"Project-local {lost} are disabled in the following folders {until}\n{folders}"]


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
