"""The question about a folder's trust, which comes before a session on the real screen."""

import os

from simulators.conversation import KILLED_BY
from simulators.harness.gemini.settings.config import BAD_CONFIG, Config, rewrite_settings
from simulators.harness.services.terminal import Choice, Dialog, Screen
from simulators.harness.system.errors import Exit, Fatal

_SIGINT = 2
# With this status the real CLI asks the process that started it for a restart.
_RESTART = 199


def ask_about_trust(config: Config, screen: Screen) -> Config:
    """A yes is followed by a restart, which here only reads the configuration again."""
    choices = [
        Choice("TRUST_FOLDER", f"Trust folder ({os.path.basename(config.cwd)})"),
        Choice("TRUST_PARENT", f"Trust parent folder ({os.path.basename(os.path.dirname(config.cwd))})"),
        Choice("DO_NOT_TRUST", "Don't trust"),
    ]
    dialog = Dialog("trust", choices, data={"auth": config.auth_type})
    with screen.showing():
        level = screen.ask(dialog).value
    if level == dialog.refusal:
        raise Exit(KILLED_BY + _SIGINT, " A folder trust level must be selected to continue.")
    if config.runtime.home.is_off_limits(config.trust_file):
        raise Fatal(f"the answer is not saved, since {config.trust_file} is the account's own")
    try:
        rewrite_settings(config.trust_file, lambda levels: levels | {config.cwd: level})
    except OSError as error:
        raise Exit(BAD_CONFIG, f"Failed to save trust settings: {error}") from None
    if level == "DO_NOT_TRUST":
        return config
    config.runtime.console.out(" Gemini CLI is restarting to apply the trust changes...\n")
    if config.runtime.env.get("GEMINI_CLI_NO_RELAUNCH"):
        raise Exit(_RESTART)
    return Config(config.runtime, config.arguments)
