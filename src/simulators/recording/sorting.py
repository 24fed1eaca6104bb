"""Puts requests back into the turns that they belong to, however they were interleaved or retried."""

from collections.abc import Sequence
from itertools import takewhile

from simulators.clients.profile import Profile
from simulators.conversation import Message, Request, Result, Situation
from simulators.engine.facts import Facts
from simulators.recording.session import Attempt, Turn


class Sorter:
    def __init__(self, turns: list[Turn]) -> None:
        """It adds to `turns`."""
        self._turns = turns
        self._open: list[Turn] = []
        """The turns that a later request may go on with."""
        self._compacted: dict[str, Turn | None] = {}
        """The CLIs that have compacted, each with the turn that it was in."""

    def take(self, client: Profile, situation: Situation, attempt: Attempt) -> None:
        """Side requests are left to the built-in answers."""
        request = situation.request
        turn = self._earlier_turn(situation, client) or self._interrupted_turn(situation, client)
        if situation.side == "compaction":
            # What is sent to be summarised may leave out the latest steps.
            own = (other for other in reversed(self._open) if (other.client, other.user) == (client, situation.user))
            self._compacted[client.cli] = turn or next(own, None)
            self._hand_over_results(turn, request.messages)
        elif not situation.side:
            self._hand_over_results(turn or self._caller(request), request.messages)
            attempt.step = turn.next_step if turn else situation.step
            self._add(turn or self._new_turn(situation, client), attempt, request.model)

    def _earlier_turn(self, situation: Situation, client: Profile) -> Turn | None:
        """The one that this request retries or goes on with. Of twins, the one whose calls it answers."""
        candidates = [
            turn
            for turn in self._open
            if (turn.client, turn.user, turn.next_step) == (client, situation.user, situation.step)
            and turn.number in (None, situation.turn)
            and (client.cli or situation.step > 1 or _has_same_context(turn, situation))
        ]

        def likeness(turn: Turn) -> tuple[int, int, bool]:
            own = [call for attempt in turn.attempts if not attempt.fail for call in attempt.reply.calls]
            pairs = list(zip(own, situation.calls, strict=False))
            same_ids = sum(ours.id == theirs.id for ours, theirs in pairs)
            same_calls = sum((ours.name, ours.args) == (theirs.name, theirs.args) for ours, theirs in pairs)
            return same_ids, same_calls, _has_same_context(turn, situation)

        return max(reversed(candidates), key=likeness) if len(candidates) > 1 else next(iter(candidates), None)

    def _interrupted_turn(self, situation: Situation, client: Profile) -> Turn | None:
        """A real summary loses the place in the turn. A replay keeps it, and so does the recording."""
        turn = self._compacted.get(client.cli)
        return turn if turn and turn in self._open and situation.user in ("", turn.user) else None

    def _caller(self, request: Request) -> Turn | None:
        """The turn whose results came together with a new prompt."""
        answered = {result.call_id for result in _last_results(request.messages)} - {""}
        return next((t for t in reversed(self._open) if answered & {c.id for c in t.attempts[-1].reply.calls}), None)

    def _hand_over_results(self, turn: Turn | None, messages: Sequence[Message]) -> None:
        if turn and not turn.attempts[-1].fail:
            turn.attempts[-1].take_results(_last_results(messages), turn.client)

    def _new_turn(self, situation: Situation, client: Profile) -> Turn:
        number: int | None = situation.turn
        if client.cli in self._compacted and not situation.subagent:
            number, self._compacted[client.cli] = None, None
        # A CLI chooses its model by its version, its settings and its router.
        turn = Turn(client, situation.user, number, None if client.cli else situation.request.model)
        self._turns.append(turn)
        return turn

    def _add(self, turn: Turn, attempt: Attempt, model: str) -> None:
        turn.attempts.append(attempt)
        turn.model = turn.model if turn.model == model else None
        goes_on = attempt.fail or attempt.reply.calls or attempt.reply.stop != "end" or not attempt.reply.text.strip()
        self._open = [*(other for other in self._open if other is not turn), *([turn] if goes_on else [])]


def _has_same_context(turn: Turn, situation: Situation) -> bool:
    """Whether the request begins with the system text and history of the turn's latest."""
    earlier = turn.attempts[-1].situation
    return earlier is not None and Facts(situation)["text"].startswith(Facts(earlier)["text"])


def _last_results(messages: Sequence[Message]) -> list[Result]:
    latest = [*takewhile(lambda message: message.role != "assistant", reversed(messages))][::-1]
    return [block for message in latest for block in message.blocks if isinstance(block, Result)]
