"""Plays one scenario for one scope."""

from __future__ import annotations

import time
from collections import Counter
from typing import TYPE_CHECKING

from simulators.conversation import Failure, Reply, Request, Situation, Text
from simulators.engine import limits
from simulators.engine.answer import Answer, Client, Fault, Hold, Miss, Pace
from simulators.engine.blocks import BlockWriter
from simulators.engine.caching import PromptCache
from simulators.engine.choice import Choice, Chooser
from simulators.engine.facts import Facts
from simulators.engine.templates import Renderer
from simulators.seeded import EPOCH, digest

if TYPE_CHECKING:
    from simulators.engine.script import Failing, Script


class Player:
    def __init__(self, script: Script, run: int = 0) -> None:
        """`run` keeps apart the ids of players that share a home, but not their counters."""
        self.script = script
        self.cache = PromptCache()
        self._run = run
        self._chooser = Chooser(script["rules"])
        self._occurrences = Counter[str]()

    def answer(self, request: Request, client: Client) -> Answer:
        situation = client.read(request)
        facts = Facts(situation)
        if choice := self._chooser.choose(facts):
            answer = self._blank(situation, self.script["rules"][choice.rule]["name"])
            try:
                return self._scripted(answer, choice, facts, client)
            except Miss as miss:
                return self._missed(
                    answer, f"Rule '{answer.rule}' of scenario '{self.script['name']}' cannot answer: {miss}"
                )
        if situation.side:
            answer = self._blank(situation, f"built-in {situation.side}")
            reply = answer.reply._replace(blocks=[Text(client.side_answer(situation))])
            return answer._replace(reply=reply._replace(usage=limits.usage_of(reply, request, {})))
        if nearest := self._chooser.nearest(facts):
            why = f"The nearest is rule '{nearest.rule}': {'; '.join(map(str, nearest.objections))}."
        else:
            why = "The scenario has no rules."
        answer = self._blank(situation, "")._replace(nearest=nearest)
        return self._missed(answer, f"No rule of scenario '{self.script['name']}' applies. {why}")

    def _blank(self, situation: Situation, rule: str) -> Answer:
        """An empty answer. Its seed and id come from its place in the script, never from the raw request."""
        seed = digest(self.script["seed"], rule, situation.user, situation.turn, situation.step)
        self._occurrences[seed] += 1
        scripted_time = EPOCH + 60 * (situation.turn - 1) + situation.step - 1
        created = int(time.time()) if self.script["clock"] == "real" else scripted_time
        reply = Reply(digest(seed, self._run, self._occurrences[seed]), situation.request.model, (), created=created)
        return Answer(situation, rule, reply, seed=seed)

    def _missed(self, answer: Answer, message: str) -> Answer:
        return answer._replace(
            miss=message, fault=Fault("error", Failure(400, f"sim: {message}", code="scenario_miss"))
        )

    def _scripted(self, answer: Answer, choice: Choice, facts: Facts, client: Client) -> Answer:
        scripted = self.script["rules"][choice.rule]["replies"][choice.reply]
        renderer = Renderer(facts, choice.groups, digest(answer.seed, choice.reply))
        if scripted["unexpected"]:
            raise Miss(f"the request is unexpected: {renderer.text(scripted['unexpected'])}")
        fail = scripted["fail"] if choice.failing else None
        fault = _fault(fail, renderer, has_content=bool(scripted["blocks"])) if fail else None
        writer = BlockWriter(answer.situation, client, renderer, answer.reply.id)
        for block in scripted["blocks"] if fault is None or fault.committed else ():
            writer.add(block)
        request = answer.situation.request
        reply = answer.reply._replace(blocks=writer.blocks)
        reply = limits.within_limits(
            reply._replace(stop=scripted["stop"] or ("tools" if reply.calls else "end")), request
        )
        self._chooser.remember(reply.calls)
        usage = limits.usage_of(reply, request, scripted["usage"])
        if (fault is None or fault.committed) and not scripted["usage"].keys() & {"input", "cache_read", "cache_write"}:
            usage = self.cache.charge(request, usage)
        return answer._replace(
            reply=reply._replace(usage=usage),
            fault=fault,
            pace=Pace(**scripted["pace"]),
            hold=Hold(**scripted["hold"]) if scripted["hold"] else None,
            returns=writer.returns,
            quirks=scripted["quirks"],
        )


def _fault(fail: Failing, renderer: Renderer, has_content: bool) -> Fault:
    failure = Failure(fail["status"], retry_after=fail["retry_after"], **renderer.render(fail["details"]))
    committed = fail["after"] is not None or (has_content and fail["times"] is None)
    return Fault(fail["kind"], failure, committed, fail["after"], fail["seconds"])
