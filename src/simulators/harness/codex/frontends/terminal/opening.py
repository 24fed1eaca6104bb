"""The dialogs that come before a session: trust in the folder and in the hooks, and what to resume."""

from collections.abc import Iterator
from itertools import islice

from simulators.conversation import JsonObject
from simulators.harness.codex.frontends.terminal.display import title_of
from simulators.harness.codex.settings.config import Config
from simulators.harness.codex.settings.flags import Invocation
from simulators.harness.codex.store import transcript
from simulators.harness.codex.store.transcript import Thread
from simulators.harness.runtime import Runtime
from simulators.harness.services.terminal import Choice, Dialog, Screen
from simulators.harness.system.errors import Exit

_MOST_THREADS = 25


def comes_to_trust(screen: Screen, runtime: Runtime, config: Config) -> bool:
    """Raises `Exit` after a no."""
    if config.is_trusted or any(config.get("projects", f, "trust_level") for f in config.project_folders):
        return False
    choices = [Choice("yes", "Trust and continue", needs_enter=True), Choice("back", "Back to Agent Command Center")]
    if (answer := _ask(screen, Dialog("trust", choices))) == "back":
        runtime.not_modelled("the Agent Command Center")
    if answer != "yes":
        raise Exit(0, "")
    return True


def comes_to_trust_hooks(screen: Screen, runtime: Runtime, config: Config) -> bool:
    """After a yes their hashes are in the user's settings."""
    if config.trusts_all_hooks or not (config.mentions_hooks or config.get("plugins")):
        return False
    from simulators.harness.codex.hooks import sources
    from simulators.harness.codex.settings import plugins, toml_edits

    handlers, _ = sources.find(runtime, config, plugins.enabled(config))
    if not (new := [handler for handler in handlers if handler.is_enabled and not handler.runs_under(config)]):
        return False
    choices = [
        Choice("review", "Review hooks"),
        Choice("yes", "Trust all and continue", needs_enter=True),
        Choice("no", "Continue without trusting (hooks won't run)"),
    ]

    def trust(settings: JsonObject) -> None:
        state = settings.setdefault("hooks", {}).setdefault("state", {})
        for handler in new:
            state.setdefault(handler.key, {})["trusted_hash"] = handler.current_hash

    if (answer := _ask(screen, Dialog("hooks", choices, data={"count": len(new)}))) == "review":
        runtime.not_modelled("reviewing hooks one by one, so they stay untrusted")
    elif answer == "yes":
        toml_edits.update(config.path, trust)
    return answer == "yes"


def saved_thread(screen: Screen, runtime: Runtime, config: Config, invocation: Invocation) -> Thread | None:
    """What `resume` or `fork` goes on with. None: a new one begins."""
    if not invocation.path or not (path := _rollout(screen, runtime, config, invocation)):
        return None
    saved = Thread.resume(runtime, path, keep=invocation.name == "resume")
    if saved.settings:
        config.carry_over(saved.settings, resumed=invocation.name == "resume")
    if invocation.name == "resume":
        return saved
    fork = Thread.start(runtime, config, keep=True, label="user")
    fork.inherit(saved.id, saved.entries)
    return fork


def _rollout(screen: Screen, runtime: Runtime, config: Config, invocation: Invocation) -> str | None:
    if reference := invocation.thread_and_prompt[0]:
        if not transcript.is_id(reference):
            runtime.not_modelled("finding a thread by its name")
        if path := transcript.find(config.home, reference):
            return path
        advice = f"Run `codex {invocation.name}` without an ID to choose from existing sessions."
        raise Exit(1, f"ERROR: No saved session found with ID {reference}. {advice}")
    choices = list(islice(_offered(runtime, config, invocation), 1 if "--last" in invocation else _MOST_THREADS))
    if "--last" in invocation or not choices:
        return choices[0].value if choices else None
    dialog = Dialog("resume", choices, name=invocation.name, subject=choices[0].label, refusal="", is_numbered=False)
    return _ask(screen, dialog)


def _offered(runtime: Runtime, config: Config, invocation: Invocation) -> Iterator[Choice]:
    for path in transcript.recent(config.home, None if "--all" in invocation else config.cwd):
        thread = Thread.resume(runtime, path, keep=False)
        if thread.meta.get("source") != "exec" or "--include-non-interactive" in invocation:
            yield Choice(path, title_of(thread))


def _ask(screen: Screen, dialog: Dialog) -> str:
    with screen.showing():
        return screen.ask(dialog).value
