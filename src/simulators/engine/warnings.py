"""Signs that a reply is not what the scenario's author meant, or not one that a real provider could give."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import TYPE_CHECKING

from simulators.conversation import Call, Image, Json, Message, Reply, Result, Situation, Text, Thought
from simulators.engine.recent import Recent

if TYPE_CHECKING:
    from simulators.engine.choice import Choice
    from simulators.engine.script import Rule

_ADVICE = "For one reply to each request, use `sequence`."
# How frameworks word the message with which they send an answer back.
_RETRY = r"(?i)validation ?(error|feedback)|fix (the|your) (errors|mistakes)|correct your json|invalid json"
_RETRY_OPENING = 2000


def contradictions(situation: Situation, reply: Reply) -> Iterator[str]:
    """What the reply does although the request forbids it."""
    choice, called = situation.request.tool_choice, [call.name for call in reply.calls]
    if called and choice.mode == "none":
        yield f"calls {_listed(called)}, but the request's tool choice is `none`"
    elif choice.among and (others := [name for name in called if name not in choice.among]):
        yield f"calls {_listed(others)}, but the request's tool choice allows only {_listed(choice.among)}"
    only_speaks = all(isinstance(block, Text | Thought) for block in reply.parts)
    if choice.mode == "required" and only_speaks and reply.stop == "end":
        yield "calls no tool, but the request's tool choice demands a call"
    # codex turns them off for the models that make theirs through its scripting tool.
    if len(called) > 1 and not choice.parallel and situation.cli != "codex":
        yield f"makes {len(called)} calls at once, but the request turns parallel calls off"


def _listed(names: Sequence[str]) -> str:
    return ", ".join(f"`{name}`" for name in dict.fromkeys(names))


class StepWatch:
    """Notices when the steps of a turn, which the conversation counts, are not the steps of the rule that answers."""

    def __init__(self, rules: list[Rule]) -> None:
        self._rules = rules
        # The turns in which a rule has answered: by their prompt, and by its calls, since a prompt may be rewritten.
        self._entered = Recent[tuple[int, int | str], None]()
        self._latest: dict[int, tuple[int, int]] = {}
        """For each rule, the turn and the reply with which it last answered."""
        self._said_before = Recent[tuple[int, int, int], tuple[int, int]]()
        """For a rule that pauses, by turn and step: how many parts of replies, and messages, the request held."""

    def skipped(self, number: int, situation: Situation) -> Iterator[str]:
        """For a rule whose conditions hold, also if it has no step left to give."""
        if self._rules[number]["mode"] != "steps" or situation.step == 1:
            return
        marks = chain([_turn(situation)], (call.token for call in situation.calls))
        if not any((number, mark) in self._entered for mark in marks):
            yield (
                f"has `steps` that were entered at step {situation.step}, so those before it were skipped. "
                f"Steps count all replies since the user's message, also those of another agent. {_ADVICE}"
            )

    def restarted(self, choice: Choice, situation: Situation) -> Iterator[str]:
        rule, latest = self._rules[choice.rule], self._latest.get(choice.rule)
        counts_steps = rule["mode"] == "steps" or "step" in rule["when"]
        # A CLI's profile knows which of its messages are the user's.
        if counts_steps and latest and situation.step == 1 and situation.turn > 1 and not situation.cli:
            unfinished = latest[0] == situation.turn - 1 and latest[1] + 1 < len(rule["replies"])
            if cause := _why_a_new_turn(situation, unfinished):
                yield f"began again at step 1, because {cause} in a user message, which begins a new turn. {_ADVICE}"

    def repeated(self, choice: Choice, situation: Situation) -> Iterator[str]:
        """A retry sends the same again. A client that goes on from a pause sends more."""
        rule, place = self._rules[choice.rule], (choice.rule, _turn(situation), situation.step)
        if rule["mode"] == "steps" and any(reply["stop"] == "pause" for reply in rule["replies"][: choice.reply]):
            said = _parts_of_replies(situation.request.body.get("messages")), len(situation.request.messages)
            if self._said_before.get(place, said) < said:
                yield (
                    f"played step {situation.step} again, because the client sent it back as a part of the paused "
                    f"reply before it. {_ADVICE}"
                )
            self._said_before.put(place, said)

    def note(self, choice: Choice, situation: Situation, calls: Sequence[Call]) -> None:
        self._latest[choice.rule] = situation.turn, choice.reply
        if self._rules[choice.rule]["mode"] == "steps":
            self._entered.put((choice.rule, _turn(situation)), None)
            for call in calls:
                self._entered.put((choice.rule, call.token), None)


def _parts_of_replies(sent: Json) -> int:
    """In the body, since the provider's own parts are not read into a request's messages."""
    count = 0
    for message in sent if isinstance(sent, list) else ():
        match message:
            case {"role": "assistant", "content": list(parts)}:
                count += len(parts)
    return count


def _turn(situation: Situation) -> int:
    return hash((situation.user, situation.turn))


def _why_a_new_turn(situation: Situation, unfinished: bool) -> str:
    """Nothing when it looks like the user's own next message."""
    kinds = {type(block) for message in _since_the_last_reply(situation.request.messages) for block in message.blocks}
    if Result in kinds and kinds - {Result, Text}:
        return f"a tool returned {'an image' if Image in kinds else 'a file'}, and the client sent it"
    if re.search(_RETRY, situation.user[:_RETRY_OPENING]) or (unfinished and situation.structured):
        return "the client asked for a validation retry"
    return "the client followed a tool's result with text" if Result in kinds else ""


def _since_the_last_reply(messages: Sequence[Message]) -> Iterator[Message]:
    for message in reversed(messages):
        if message.role == "assistant":
            return
        yield message
