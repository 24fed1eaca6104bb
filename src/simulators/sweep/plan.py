"""Which cases a run's requests call for, and the strike that makes each."""

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Literal, NamedTuple

from simulators.conversation import Call, JsonObject, ReplyBlock, Request
from simulators.scenario.errors import suggestion
from simulators.sweep.errors import SweepError
from simulators.sweep.options import KINDS, Fault, Options
from simulators.sweep.stage import Seen
from simulators.wires.base import frames_of

Place = Literal["before", "start", "middle", "arguments", "end"]
PLACES: tuple[Place, ...] = ("before", "start", "middle", "arguments", "end")

# The shortest wait that `retry-after` can state.
RETRY_AFTER = 1
_BEFORE_COMMIT = ("disconnect", "reset", "stall")


class Plan(NamedTuple):
    """One case, before it has run."""

    request: int
    fault: Fault
    place: Place
    strike: JsonObject
    target: Seen

    @property
    def name(self) -> str:
        return f"{self.request}:{self.fault}:{self.place}"


def targets(seen: Sequence[Seen]) -> list[Seen]:
    """A request that the scenario fails by itself cannot be struck."""
    return [request for request in seen if not request.answer.fault]


def cases(first: Sequence[Seen], second: Sequence[Seen], options: Options) -> list[list[Plan]]:
    """For each request. It takes the targets of two runs, to learn what stays the same in them."""
    planned = [
        list(_cases(number, target, _address(target, first, second), options)) for number, target in enumerate(first, 1)
    ]
    names = [plan.name for plan in chain(*planned)]
    if not names:
        raise SweepError("none of these faults can strike a request that does not stream")
    for name in options.only:
        if name not in names:
            advice = suggestion(name, names, f"A name is REQUEST:FAULT:PLACE, such as '{names[-1]}'.")
            raise SweepError(f"there is no case '{name}'. {advice}")
    return [[plan for plan in plans if plan.name in options.only or not options.only] for plans in planned]


def within(most: int, planned: Sequence[Sequence[Plan]]) -> list[Plan]:
    """Each request gets its share, and takes up the faults where the one before it left off."""
    share = max(1, most // len(planned))
    rank = {
        plan.name: (index - number * share) % len(plans)
        for number, plans in enumerate(planned)
        for index, plan in enumerate(plans)
    }
    kept = set(sorted(rank, key=rank.__getitem__)[:most])
    return [plan for plan in chain(*planned) if plan.name in kept]


def _cases(number: int, target: Seen, address: JsonObject, options: Options) -> Iterator[Plan]:
    overloaded = 529 if target.wire.host == "anthropic" else 503
    after_commit = _places(target)
    for fault in options.faults or (400, 429, 500, overloaded, *KINDS):
        if isinstance(fault, int):
            fail = {"status": fault} | ({"retry_after": RETRY_AFTER} if fault == 429 else {})
            yield Plan(number, fault, "before", address | {"fail": fail}, target)
            continue
        if fault in _BEFORE_COMMIT:
            yield Plan(number, fault, "before", address | {"fail": {"kind": fault}}, target)
        for place in _places_for(fault, list(after_commit), target.answer.situation.request):
            yield Plan(number, fault, place, address | {"fail": {"kind": fault, "after": after_commit[place]}}, target)


def _places_for(kind: str, places: list[Place], request: Request) -> list[Place]:
    if kind == "stall":
        # Each costs the client's whole timeout, and one shows whether it has any.
        return places[1:2] or places
    if kind == "error" and not request.stream:
        # It would be the HTTP error again, unless the response is accepted first and fails in the background.
        return places[:1] if request.body.get("background") is True else []
    return places


def _places(target: Seen) -> dict[Place, int]:
    """How many chunks come before each place after commit. Of places that fall together, the most telling stays."""
    if not target.answer.situation.request.stream:
        return {"start": 0, "middle": 1}
    blocks = target.answer.reply.blocks
    total = _chunks(target, blocks)
    by_chunks: dict[int, Place] = {total // 2: "middle"}
    for index in [index for index, block in enumerate(blocks) if isinstance(block, Call)][-1:]:
        if (through := _chunks(target, blocks[: index + 1])) > _chunks(target, blocks[:index]) + 1:
            by_chunks[through - 1] = "arguments"
    by_chunks |= {total: "end", 0: "start"}
    chunks = {place: count for count, place in by_chunks.items()}
    return {place: chunks[place] for place in PLACES if place in chunks}


def _chunks(target: Seen, blocks: Sequence[ReplyBlock]) -> int:
    stream = target.wire.write_stream(target.answer.situation.request, target.answer.reply._replace(blocks=blocks))
    return sum(frame.content for frame in frames_of(stream))


def _address(target: Seen, first: Sequence[Seen], second: Sequence[Seen]) -> JsonObject:
    """The `when` and `request` of a strike. Conditions come first, since parallel requests arrive in any order."""
    when: JsonObject = {}
    for fact in ("turn", "step", "model", "user", "system"):
        value = target.facts[fact]
        alike, alike_again = ([seen for seen in run if seen.facts[fact] == value] for run in (first, second))
        # A prompt that holds the time, say, will not come again.
        if len(alike) < len(first) and len(alike) == len(alike_again):
            when[fact] = {"equals": value} if fact in ("user", "system") else value
            first, second = alike, alike_again
    number = next(number for number, seen in enumerate(first, 1) if seen is target)
    return ({"when": when} if when else {}) | ({"request": number} if number > 1 or not when else {})
