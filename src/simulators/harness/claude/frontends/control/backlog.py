"""The host's messages that no turn has taken yet. Its callers hold the reporter's lock."""

from __future__ import annotations

from itertools import takewhile

from simulators.conversation import Json, JsonObject
from simulators.harness.formats import lenient

_PRIORITIES = ("now", "next", "later")


class Prompt:
    def __init__(self, frame: JsonObject) -> None:
        self.content: Json = frame["message"]["content"]
        self.uuid = lenient.text(frame, "uuid")
        self.priority = frame["priority"] if frame.get("priority") in _PRIORITIES else "next"
        self.origin = lenient.mapping(frame, "origin")
        self.wants_answer = frame.get("shouldQuery") is not False
        self.is_verbatim = frame.get("client_composed") is True
        self.is_from_host = "type" in frame

    @property
    def is_command(self) -> bool:
        return isinstance(self.content, str) and self.content.startswith("/") and not self.is_verbatim

    def goes_with(self, other: Prompt) -> bool:
        def manner(prompt: Prompt) -> Json:
            return [prompt.priority, prompt.origin, prompt.wants_answer, prompt.is_verbatim]

        return manner(self) == manner(other) and not self.is_command and not other.is_command


class Backlog:
    def __init__(self) -> None:
        self.prompts: list[Prompt] = []
        """The most urgent first."""

    def add(self, prompt: Prompt) -> None:
        self.prompts.append(prompt)
        self.prompts.sort(key=lambda waiting: _PRIORITIES.index(waiting.priority))

    @property
    def is_urgent(self) -> bool:
        return any(prompt.priority == "now" for prompt in self.prompts)

    def take_turn(self) -> list[Prompt]:
        """Neighbours of one kind share a turn."""
        first, *rest = self.prompts
        return self.take([first, *takewhile(first.goes_with, rest)])

    def take_steering(self) -> list[Prompt]:
        return self.take([prompt for prompt in self.prompts if prompt.priority == "next" and not prompt.is_command])

    def take(self, taken: list[Prompt]) -> list[Prompt]:
        self.prompts = [prompt for prompt in self.prompts if prompt not in taken]
        return taken


def uuids(prompts: list[Prompt]) -> list[str]:
    return [prompt.uuid for prompt in prompts if prompt.uuid]


def merged(prompts: list[Prompt]) -> Json:
    contents = [prompt.content for prompt in prompts]
    if all(isinstance(content, str) for content in contents):
        return "\n".join(contents)
    as_blocks = ([{"type": "text", "text": content}] if isinstance(content, str) else content for content in contents)
    return [block for blocks in as_blocks for block in blocks]
