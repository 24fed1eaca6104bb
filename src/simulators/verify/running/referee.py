"""Plays a scenario on equal terms to a real CLI and to a fake, and notices what a real one cannot be put through."""

import copy
from collections.abc import Iterator

from simulators.conversation import FAKE_HEADER, Request, Text
from simulators.engine.answer import Answer, Client
from simulators.engine.player import Player
from simulators.engine.script import Script, ScriptedReply
from simulators.testing import obstacles

# An estimate would count the vendor's prompts, which a fake does not have.
_INPUT_TOKENS = 1000
_FEWEST_RETRIES, _FEWEST_STEPS = 1, 10


def obstacle(script: Script) -> str:
    """Why no prompt of this scenario can be compared; empty when one may be."""
    if reason := obstacles.in_script(script):
        return reason
    if script["provider"].get("upstream"):
        return "`provider.upstream` would answer, and a comparison calls nothing but the scenario"
    return ""


def retries(script: Script) -> int:
    """Enough to get past every failure that ends. With their defaults the real CLIs back off for minutes."""
    return max([_FEWEST_RETRIES, *(reply["fail"]["times"] or 0 for reply in _replies(script) if reply["fail"])])


def has_usage_limit(script: Script) -> bool:
    return any(reply["fail"]["is_usage_limit"] for reply in _replies(script) if reply["fail"])


def mcp_server_names(script: Script) -> Iterator[str]:
    """The names under which the scenario calls its own `mcp_tools`."""
    for block in (block for reply in _replies(script) for block in reply["blocks"] if script["mcp_tools"]):
        match block:
            case {"kind": "mcp", "args": [_, {"server": ["constant", str(name)]}]}:
                yield name


class Referee(Player):
    def __init__(self, script: Script, moment: float) -> None:
        super().__init__(copy.deepcopy(script))
        self._moment = moment
        for reply in _replies(self.script):
            reply["usage"].setdefault("input", _INPUT_TOKENS)
            reply["hold"] = None
        self.answers: list[Answer] = []
        self.obstacle = ""
        """Why a real CLI could not have been given one of the answers."""
        self.stopped_after = 0
        """The number of steps after which it ended a turn that would not end."""
        self._most_steps = _FEWEST_STEPS + sum(1 for _ in _replies(script))

    def _wall_time(self) -> float:
        return self._moment

    @property
    def miss(self) -> str:
        return next((answer.miss for answer in self.answers if answer.miss), "")

    @property
    def had_parallel_calls(self) -> bool:
        return any(len(answer.reply.calls) > 1 for answer in self.answers)

    @property
    def met_a_fake(self) -> bool:
        return any(FAKE_HEADER in answer.situation.request.headers for answer in self.answers)

    def answer(self, request: Request, client: Client) -> Answer:
        answer = super().answer(request, client)
        if reason := _only_for_a_fake(answer):
            self.obstacle = self.obstacle or f"rule '{answer.rule}' {reason}"
            answer = answer.missed(self.obstacle)
        elif answer.situation.side:
            usage = answer.reply.usage._replace(input=_INPUT_TOKENS)
            answer = answer._replace(reply=answer.reply._replace(usage=usage))
        elif answer.reply.calls and answer.situation.step > self._most_steps:
            self.stopped_after = self._most_steps
            answer = answer._replace(reply=answer.reply._replace(blocks=[Text("Enough.")], stop="end"), returns=())
        self.answers.append(answer)
        return answer


def _only_for_a_fake(answer: Answer) -> str:
    if answer.fault and answer.fault.kind == "stall" and answer.fault.seconds is None:
        return "stalls for ever, so there is no end to compare (give the stall a `for`)"
    return obstacles.in_answer(answer)


def _replies(script: Script) -> Iterator[ScriptedReply]:
    return (reply for rule in script["rules"] for reply in rule["replies"])
