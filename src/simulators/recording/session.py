"""What was said, whatever it was read from."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from simulators.clients.profile import Profile
from simulators.conversation import Call, JsonObject, Output, Reply, Result, Situation

NOTHING = Reply("", "", ())


def has_content(reply: Reply) -> bool:
    return bool(reply.asides) or any(isinstance(block, Call) or block.text for block in reply.blocks)


@dataclass
class Attempt:
    """How one request was answered."""

    step: int
    reply: Reply
    fail: JsonObject | None = None
    """As a scenario writes it."""
    situation: Situation | None = None
    """A transcript does not keep the request."""
    outputs: dict[int, Output] = field(default_factory=dict)
    """By the position of the call."""

    def take_results(self, results: Sequence[Result], client: Profile) -> None:
        """By id; and in order where ids are missing or shared."""
        calls = self.reply.calls
        for result in results:
            waiting = [position for position in range(len(calls)) if position not in self.outputs]
            for position in ([p for p in waiting if calls[p].id == result.call_id] or waiting)[:1]:
                self.outputs[position] = client.output(result, calls[position])


@dataclass(eq=False)
class Turn:
    client: Profile
    user: str
    number: int | None
    """None when a replay might count otherwise."""
    model: str | None = None
    """None when a replay might ask for another."""
    attempts: list[Attempt] = field(default_factory=list)

    @property
    def next_step(self) -> int:
        return self.attempts[-1].step + (self.attempts[-1].fail is None) if self.attempts else 1


@dataclass
class Session:
    turns: list[Turn] = field(default_factory=list)
    left_out: Counter[str] = field(default_factory=Counter)
    """What could not be recorded, and how often."""
    secrets: list[str] = field(default_factory=list)
    """The keys that a source had in clear."""

    @property
    def unfinished(self) -> int:
        """How many turns of a CLI end on a call, as when the user refused it. A fake would ask the model again."""
        ends = [(turn.client, turn.attempts[-1]) for turn in self.turns if turn.client.cli]
        return sum(
            not last.fail and any(call.name != client.output_tool for call in last.reply.calls) for client, last in ends
        )
