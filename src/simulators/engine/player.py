"""Plays one scenario for one scope."""

from __future__ import annotations

import time
from collections.abc import Sequence
from typing import TYPE_CHECKING

from simulators.conversation import Call, Failure, Reply, ReplyBlock, Request, Situation, Stop, Text, Usage
from simulators.engine import limits
from simulators.engine.answer import Answer, Client, Fault, Hold, Miss, Pace, Pending
from simulators.engine.blocks import BlockWriter
from simulators.engine.budget import Budget
from simulators.engine.caching import PromptCache
from simulators.engine.choice import Choice, Chooser, Undecided
from simulators.engine.facts import Facts
from simulators.engine.strikes import Strikes
from simulators.engine.templates import Renderer
from simulators.engine.warnings import StepWatch, contradictions
from simulators.seeded import EPOCH, digest

if TYPE_CHECKING:
    from simulators.engine.script import Failing, Script, ScriptedReply


_MOST_PLACES = 50_000
_PLACE_IN_RULE = {"reply": "", "steps": ", step {}", "sequence": ", reply {} of its sequence"}
_INPUT_FIGURES = frozenset({"input", "cache_read", "cache_write"})


class _Place:
    """Where an answer stands in the script. Its seed and id come from this, and never from the raw request."""

    def __init__(self, situation: Situation, rule: str, seed: str, id: str) -> None:
        self.situation = situation
        self.rule = rule
        self.seed = seed
        self.id = id


class Player:
    def __init__(self, script: Script, run: int = 0) -> None:
        """`run` keeps apart the ids of players that share a home, but not their counters."""
        self.script = script
        self.cache = PromptCache()
        self._run = str(run)
        self._chooser = Chooser(script["rules"])
        self.played = self._chooser.played
        self._strikes = Strikes(script["strikes"])
        self._steps = StepWatch(script["rules"])
        self._occurrences: dict[str, int] = {}

    def answer(self, request: Request, client: Client) -> Answer:
        situation = client.read(request)
        try:
            with Budget():
                return self._answer(situation, client)
        except Undecided as error:
            message = f"Rule '{error.rule}' of scenario '{self.script['name']}' cannot be matched: {error}"
            return self._missed(self._place(situation, error.rule), message)

    def unused(self) -> list[str]:
        """The replies that have not been played, apart from those that are never meant to be."""
        return [
            f"rule '{rule['name']}'" + _PLACE_IN_RULE[rule["mode"]].format(position + 1)
            for number, rule in enumerate(self.script["rules"])
            for position, reply in enumerate(rule["replies"])
            if (number, position) not in self.played and not reply["unexpected"]
        ]

    def _answer(self, situation: Situation, client: Client) -> Answer:
        facts, name, request = Facts(situation), self.script["name"], situation.request
        choice = self._chooser.choose(facts)
        warnings = [
            self._about(number, warning)
            for number in (*self._chooser.outrun, *([choice.rule] if choice else []))
            for warning in self._steps.skipped(number, situation)
        ]
        if choice:
            doubts = *self._steps.restarted(choice, situation), *self._steps.repeated(choice, situation)
            warnings += [self._about(choice.rule, warning) for warning in doubts]
            return self._chosen(choice, facts, client, warnings)
        if situation.side:
            place, blocks = self._place(situation, f"built-in {situation.side}"), [Text(client.side_answer(situation))]
            reply = self._reply(place, blocks, limits.usage_of(blocks, request, {}))
            return Answer(situation, place.rule, reply, seed=place.seed)
        if nearest := self._chooser.nearest(facts):
            why = f"The nearest is rule '{nearest.rule}': {'; '.join(map(str, nearest.objections))}."
        else:
            why = "The scenario has no rules."
        answer = self._missed(self._place(situation, ""), f"No rule of scenario '{name}' applies. {why}")
        return answer._replace(nearest=nearest, warnings=warnings)

    def _about(self, rule: int, predicate: str) -> str:
        return f"Rule '{self.script['rules'][rule]['name']}' of scenario '{self.script['name']}' {predicate}"

    def _chosen(self, choice: Choice, facts: Facts, client: Client, warnings: list[str]) -> Answer:
        rule = self.script["rules"][choice.rule]
        place, scripted = self._place(facts.situation, rule["name"]), rule["replies"][choice.reply]
        if "function" not in scripted:
            return self._played(place, choice, facts, client, warnings, scripted)

        def missed(why: object) -> Answer:
            return self._missed(place, self._about(choice.rule, f"cannot answer: {why}"))._replace(warnings=warnings)

        def resume(returned: ScriptedReply | Miss) -> Answer:
            if isinstance(returned, Miss):
                return missed(returned)
            choice.failing = bool(returned["fail"])
            with Budget():
                return self._played(place, choice, facts, client, warnings, returned)

        return missed("only a provider can call its function")._replace(pending=Pending(scripted["function"], resume))

    def _played(
        self, place: _Place, choice: Choice, facts: Facts, client: Client, warnings: list[str], scripted: ScriptedReply
    ) -> Answer:
        try:
            answer = self._scripted(place, choice, facts, client, scripted)
        except Miss as miss:
            answer = self._missed(place, self._about(choice.rule, f"cannot answer: {miss}"))
        self._chooser.remember(choice, calls := answer.reply.calls)
        self._steps.note(choice, place.situation, calls)
        impossible = () if answer.fault else contradictions(place.situation, answer.reply)
        more = [self._about(choice.rule, f"{what}. A real provider would not.") for what in impossible]
        return answer._replace(warnings=[*warnings, *more])

    def _place(self, situation: Situation, rule: str) -> _Place:
        if len(self._occurrences) == _MOST_PLACES:
            # The counts begin again as if in another run, so that no id comes twice.
            self._run, self._occurrences = digest(self._run), {}
        seed = digest(self.script["seed"], rule, situation.user, situation.turn, situation.step)
        self._occurrences[seed] = occurrence = self._occurrences.get(seed, 0) + 1
        return _Place(situation, rule, seed, digest(seed, self._run, occurrence))

    def _reply(
        self, place: _Place, blocks: Sequence[ReplyBlock], usage: Usage, stop: Stop = "end", sequence: str | None = None
    ) -> Reply:
        situation = place.situation
        scripted_time = EPOCH + 60 * (situation.turn - 1) + situation.step - 1
        created = int(time.time()) if self.script["clock"] == "real" else scripted_time
        return Reply(place.id, situation.request.model, blocks, stop, usage, created, sequence)

    def _missed(self, place: _Place, message: str) -> Answer:
        return Answer(place.situation, place.rule, self._reply(place, (), Usage()), seed=place.seed).missed(message)

    def _scripted(self, place: _Place, choice: Choice, facts: Facts, client: Client, scripted: ScriptedReply) -> Answer:
        request = place.situation.request
        renderer = Renderer(facts, choice.groups, digest(place.seed, choice.reply), facts.with_wrappers)
        if scripted["unexpected"]:
            raise Miss(f"the request is unexpected: {renderer.text(scripted['unexpected'])}")
        fail = scripted["fail"] if choice.failing else self._strike(choice, facts)
        fault = fault_of(fail, renderer, has_content=bool(scripted["blocks"])) if fail else None
        if fail and fault and fail["is_usage_limit"]:
            resets_at = round(self._wall_time() + (fault.failure.retry_after or 0))
            fault = Fault(fault.kind, fault.failure._replace(resets_at=resets_at), False, None, None)
        if fault and not choice.failing:
            fault = fault._replace(is_strike=True)
        commits = fault is None or fault.committed
        writer = BlockWriter(place.situation, client, renderer, place.id)
        for block in scripted["blocks"] if commits else ():
            writer.add(block)
        blocks, cut_by, sequence = limits.within_limits(writer.blocks, request, scripted["usage"])
        calls = any(isinstance(block, Call) for block in blocks)
        usage = limits.usage_of(blocks, request, scripted["usage"])
        if commits and _INPUT_FIGURES.isdisjoint(scripted["usage"]):
            usage = self.cache.charge(request, usage)
        reply = self._reply(place, blocks, usage, cut_by or scripted["stop"] or ("tools" if calls else "end"), sequence)
        asides = tuple((before, aside) for before, aside in writer.asides if not cut_by or before < len(blocks))
        return Answer(
            place.situation,
            place.rule,
            reply._replace(asides=asides) if asides else reply,
            fault,
            pace=Pace(**scripted["pace"]),
            hold=Hold(**scripted["hold"]) if scripted["hold"] else None,
            returns=writer.returns,
            quirks=scripted["quirks"],
            seed=place.seed,
            needs=writer.needs,
        )

    def _wall_time(self) -> float:
        """A usage limit counts from it on either clock, because clients hold its end against their own."""
        return time.time()

    def _strike(self, choice: Choice, facts: Facts) -> Failing | None:
        if fail := self._strikes.due(facts):
            self._chooser.owe(choice, facts)
        return fail


def fault_of(fail: Failing, renderer: Renderer, has_content: bool) -> Fault:
    failure = Failure(fail["status"], retry_after=fail["retry_after"], **renderer.render(fail["details"]))
    committed = fail["after"] is not None or (has_content and fail["times"] is None)
    return Fault(fail["kind"], failure, committed, fail["after"], fail["seconds"])
