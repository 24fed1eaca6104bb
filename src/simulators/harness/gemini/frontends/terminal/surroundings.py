"""What the real screen's banner and footer say about the project. It is read once, at the start."""

from contextlib import suppress

from simulators.conversation import JsonObject
from simulators.harness.gemini.conversation.project import Project
from simulators.harness.gemini.settings import memory
from simulators.harness.system import files, process

_NAME_THE_BRANCH = ("git", "rev-parse", "--abbrev-ref", "HEAD")


def of(project: Project) -> JsonObject:
    config = project.config
    servers = {*config.settings.servers, *(name for extension in project.extensions for name in extension.servers)}
    memory_name = next(iter(config.settings.memory_file_names), "GEMINI.md")
    return {
        "auth": config.auth_type,
        "is_trusted": config.trusted,
        "branch": _branch(project),
        "title": config.env.get("CLI_TITLE", ""),
        "has_true_colour": config.env.get("COLORTERM") in ("truecolor", "24bit") or "TMUX" in config.env,
        "began_at": config.runtime.clock.now(),
        "loaded": {
            f"{memory_name} file": len(memory.starting_files(config, project.extensions)),
            "MCP server": len(servers),
            "skill": len(project.skills),
        },
    }


def _branch(project: Project) -> str:
    """There is none before the first commit."""
    config = project.config
    if files.git_root(config.cwd):
        with suppress(OSError):
            git = process.run(_NAME_THE_BRANCH, config.cwd, config.env, config.runtime.cancel)
            return git.stdout.strip() if git.exit == 0 else ""
    return ""
