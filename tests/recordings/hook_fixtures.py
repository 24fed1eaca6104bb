"""Derives `fixtures/hooks/` from the recordings: `python -m recordings.hook_fixtures` writes it anew."""

import json
import re
import shutil

from simulators.harness import NAMES
from simulators.testing.hook_payloads import HOME, WORKSPACE

from .cases import FIXTURES, Case

FOLDER = FIXTURES / "hooks"
ANSWERS = "hook-four-answers"
# An event's payload is the first in these cases. They are named, so that a new case changes no fixture.
_SOURCES = {
    "claude": """hook-lifecycle hook-context tool-bash-failure tool-parallel tool-subagent hook-compact
        hook-permission-request hook-expansion-block hook-other-events hook-instructions-loaded
        hook-notification fail-401 hook-model-switch hook-interrupt-denial tool-tasks
        perm-auto-unchecked cli-worktree""",
    "codex": "hook-events hook-permission hook-compact hook-model-request mix-subagent fail-signals",
    "gemini": "hook-events hook-ask",
}
# Plausible values for what a recording masks.
_FILLING = {
    r"\$\{ROOT\}/work": WORKSPACE,
    r"\$\{ROOT\}/home": HOME,
    r"\$\{ROOT_SLUG\}-work": WORKSPACE.replace("/", "-"),
    "rollout-<time>": "rollout-2026-01-01T00-00-00",
    "<time>": "2026-01-01T00:00:00.000Z",
    "<date>": "2026/01/01",
    "<minute>-<id>": "2026-01-01T00-00-00000000",
    "<agent>": "a0123456789abcdef",
    "<pid>": "4242",
    "<session_context/>": "<session_context></session_context>",
}


def derived():
    """The text of each file, by its path below the folder."""
    documents = {}
    for cli in NAMES:
        calls = [call for name in _SOURCES[cli].split() for call in Case(f"{cli}/{name}").read_recording()["hooks"]]
        # The first try of hook-model-request fails, and a success makes the better example.
        for call in sorted(calls, key=lambda call: call["payload"].get("status") == "failed"):
            documents.setdefault(f"{cli}/{call['payload']['hook_event_name']}.json", call["payload"])
        documents |= {f"{cli}/answers/{name}.json": answer for name, answer in _answers(Case(f"{cli}/{ANSWERS}"))}
    return {path: _filled(json.dumps(document, indent=2)) + "\n" for path, document in documents.items()}


def _answers(case):
    recording = case.read_recording()
    for call in recording["hooks"]:
        name = call["label"]
        answer = {"stdout": case.spec["files"][f"work/{name}.txt"], "exit": 0, "timed_out": False}
        if name == "timeout":
            answer = {"stdout": "", "exit": None, "timed_out": True}
        yield name, {"payload": call["payload"], **answer, "tool_ran": bool(recording["files"][f"work/{name}.ran"])}


def _filled(text):
    for placeholder, value in _FILLING.items():
        text = re.sub(placeholder, value, text)
    numbers = {}
    return re.sub(
        r"<uuid:\d+>",
        lambda found: f"00000000-0000-4000-8000-{numbers.setdefault(found[0], len(numbers) + 1):012}",
        text,
    )


if __name__ == "__main__":
    files = derived()
    for cli in NAMES:
        shutil.rmtree(FOLDER / cli, ignore_errors=True)
    for path, text in files.items():
        (FOLDER / path).parent.mkdir(parents=True, exist_ok=True)
        (FOLDER / path).write_text(text, "utf-8")
