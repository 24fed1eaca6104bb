"""The dialogs that come before a session, on the real screen: trust, bypassing permissions, and what to resume."""

from simulators.conversation import JsonObject
from simulators.harness.claude.settings import flags
from simulators.harness.claude.settings.config import Config
from simulators.harness.claude.store import messages, transcript
from simulators.harness.formats import lenient
from simulators.harness.formats.argv import Arguments
from simulators.harness.runtime import Runtime
from simulators.harness.services.terminal import Choice, Dialog, Screen
from simulators.harness.system import files
from simulators.harness.system.errors import Exit, Fatal

_BYPASS_ACCEPTED = "skipDangerousModePermissionPrompt"
_MOST_SESSIONS = 10


def ask_what_comes_first(runtime: Runtime, arguments: Arguments, screen: Screen) -> None:
    """The answers are saved where the session will read them. Raises `Exit` after a no."""
    config = Config(runtime, arguments)
    if not config.is_trusted:
        _confirm(screen, "trust", "Yes, I trust this folder")
        _save(config.state_path, {"projects": {config.cwd: {"hasTrustDialogAccepted": True}}})
    is_accepted = config.settings.document.get(_BYPASS_ACCEPTED) or config.state.get("bypassPermissionsModeAccepted")
    if config.mode == "bypassPermissions" and runtime.needs_trust(config.base_url) and not is_accepted:
        _confirm(screen, "bypass", "Yes, I accept")
        _save(config.settings_path("user"), {_BYPASS_ACCEPTED: True})
    if "--resume" in arguments and not arguments.last("--resume"):
        flags.give(arguments, "--resume", _pick_session(screen, config))


def _confirm(screen: Screen, kind: str, yes: str) -> None:
    _ask(screen, Dialog(kind, [Choice("no", "No, exit"), Choice("yes", yes)], is_numbered=False))


def _pick_session(screen: Screen, config: Config) -> str:
    saved = (Choice(found, _title(config, found)) for found in transcript.saved_ids(config)[:_MOST_SESSIONS])
    if not (choices := [choice for choice in saved if choice.label]):
        raise Exit(1, "No conversations found to resume")
    return _ask(screen, Dialog("resume", choices, is_numbered=False))


def _title(config: Config, session_id: str) -> str:
    entries = files.read_lines(transcript.path_of(config, session_id))
    said = (messages.message_of(entry) for entry in entries if entry.get("type") == "user" and not entry.get("isMeta"))
    first_prompt = next((message.text for message in said if message), "")
    return first_prompt and (lenient.text(transcript.last_of(entries, "custom-title"), "customTitle") or first_prompt)


def _ask(screen: Screen, dialog: Dialog) -> str:
    with screen.showing():
        answer = screen.ask(dialog).value
    if answer == dialog.refusal:
        raise Exit(1, "Claude Code didn't start because this folder isn't trusted." if dialog.kind == "trust" else "")
    return answer


def _save(path: str, changes: JsonObject) -> None:
    try:
        files.update_object(path, lambda saved: saved.update(files.merged(saved, changes)))
    except ValueError as error:
        raise Fatal(f"cannot save the answer to {path}: {error}") from None
