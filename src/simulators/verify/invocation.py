"""How each CLI is started for a comparison: headless, printing events, with its tools allowed and few retries."""

import os
from collections.abc import Callable
from typing import NamedTuple

from simulators.harness import files


class Invocation(NamedTuple):
    arguments: list[str]
    variables: dict[str, str]
    transcripts: str
    """A glob below the home."""


def _claude(home: str, prompt: str, retries: int) -> Invocation:
    events = ["--output-format", "stream-json", "--verbose", "--include-partial-messages"]
    # It refuses to skip permissions as root, which is what a container without namespaces often has.
    tools = ["--permission-mode", "acceptEdits", "--allowedTools", "Bash"]
    variables = {"CLAUDE_CODE_MAX_RETRIES": str(retries), "CLAUDE_CODE_TMPDIR": f"{os.path.dirname(home)}/tmp"}
    return Invocation(["-p", *events, *tools, "--", prompt], variables, ".claude/projects/*/*.jsonl")


def _codex(home: str, prompt: str, retries: int) -> Invocation:
    limits = [f"--config=model_providers.sim.{kind}_max_retries={retries}" for kind in ("request", "stream")]
    arguments = ["exec", "--json", "--dangerously-bypass-approvals-and-sandbox", *limits, "--", prompt]
    return Invocation(arguments, {}, ".codex/sessions/*/*/*/rollout-*.jsonl")


def _gemini(home: str, prompt: str, retries: int) -> Invocation:
    path = os.path.join(home, ".gemini", "settings.json")
    files.update_object(path, lambda settings: settings["general"].update(maxAttempts=retries + 1))
    variables = {"TMPDIR": os.path.dirname(home)}  # It writes a report there for each API error.
    return Invocation(["-o", "stream-json", "--yolo", f"--prompt={prompt}"], variables, ".gemini/tmp/*/chats/*.jsonl")


INVOCATIONS: dict[str, Callable[[str, str, int], Invocation]] = {"claude": _claude, "codex": _codex, "gemini": _gemini}
