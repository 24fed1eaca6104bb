"""The folder in which an agent with `memory` keeps notes from one session to the next."""

import os

from simulators.harness.claude.settings.config import Config
from simulators.harness.system import files

TOOLS = ("Read", "Write", "Edit")
_LINES_LOADED = 200


def folder(config: Config, agent: str, scope: str) -> str:
    """Empty when the agent has no memory."""
    bases = {
        "user": os.path.join(config.dir, "agent-memory"),
        "project": os.path.join(config.cwd, ".claude", "agent-memory"),
        "local": os.path.join(config.cwd, ".claude", "agent-memory-local"),
    }
    return os.path.join(bases[scope], agent.replace(":", "-")) if scope in bases else ""


def prompt(place: str) -> str:
    notes = (files.read_optional(os.path.join(place, "MEMORY.md")) or "").splitlines()
    return "\n".join([f"Keep what you want to remember in {place}. Its MEMORY.md says:", *notes[:_LINES_LOADED]])
