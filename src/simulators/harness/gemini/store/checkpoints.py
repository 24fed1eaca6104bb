"""The shadow repository in which the CLI keeps a project's checkpoints."""

import os
import shutil

from simulators.harness.gemini.settings.config import Config
from simulators.harness.system import files, process
from simulators.harness.system.errors import Exit

_GIT_SETTINGS = "[user]\n  name = Gemini CLI\n  email = gemini-cli@google.com\n[commit]\n  gpgsign = false\n"
_FIRST_STEPS = (("init", "--initial-branch", "main"), ("commit", "--allow-empty", "-m", "Initial commit"))


def prepare(config: Config, project: str) -> None:
    """`project` is the project's folder in the CLI's home. Only the real CLI's terminal goes on to fill it."""
    if config.is_attended and not config.speaks_acp:
        config.runtime.not_modelled("checkpoints before edits")
    search_path = config.env.get("PATH", os.defpath)
    if not (git := shutil.which("git", path=search_path)):
        raise Exit(1, "Checkpointing is enabled, but Git is not installed.")
    folder = os.path.join(config.folder, "history", os.path.basename(project))
    settings = os.path.join(folder, ".gitconfig")
    files.write_text(settings, _GIT_SETTINGS)
    files.write_text(
        os.path.join(folder, ".gitignore"), files.read_optional(os.path.join(config.cwd, ".gitignore")) or ""
    )
    env = {"PATH": search_path, "GIT_CONFIG_GLOBAL": settings, "GIT_CONFIG_NOSYSTEM": "1"}
    for step in () if os.path.isdir(os.path.join(folder, ".git")) else _FIRST_STEPS:
        if (finished := process.run([git, *step], folder, env, config.runtime.cancel, merge_stderr=True)).exit:
            raise Exit(1, f"Failed to initialize checkpointing: {finished.stdout.strip()}")
