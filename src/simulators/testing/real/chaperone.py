"""Stands between a scenario and a real CLI: withholds what only a fake can play, and notes what became of calls."""

from collections.abc import Iterator
from dataclasses import dataclass

from simulators.clients.profile import Profile
from simulators.conversation import FAKE_HEADER, Call, Output, Request, Result
from simulators.engine.answer import Answer
from simulators.engine.script import Script
from simulators.provider.scopes.scope import Ask, Scope
from simulators.testing import obstacles

# Settings of a fake's, each with the value under which it behaves as the real CLI.
_AS_THE_REAL_ONE = {"version": "", "strict": True, "max_steps": 1000}


@dataclass
class SentCall:
    cli: str
    call: Call
    """Once its result has come, it has the id that it had on the wire."""
    is_whole: bool
    """Its reply had no fault."""
    output: Output | None = None


class Chaperone:
    def __init__(self, scope: Scope) -> None:
        self._scope = scope
        self._withheld = ""
        self.calls: list[SentCall] = []

    @property
    def obstacle(self) -> str:
        return self._withheld or _obstacle_in(self._scope.script)

    async def answer(self, ask: Ask, request: Request, client: Profile) -> Answer:
        if not client.cli:
            return await ask(request, client)
        if FAKE_HEADER in request.headers:
            return (await ask(request, client)).missed(f"the {client.cli} on PATH starts one of our fakes")
        self._note_results(request, client)
        # Only the answer to a fake shows all that a fake would pretend.
        answer = await ask(request._replace(headers={**request.headers, FAKE_HEADER: "1"}), client)
        pretence = obstacles.in_answer(answer)
        if reason := self.obstacle or (pretence and f"rule '{answer.rule}' {pretence}"):
            self._withheld = reason
            # A refusal, but no miss: the test is to be skipped, and no upstream is to answer.
            return answer.missed(reason)._replace(miss="", reply=answer.reply._replace(blocks=()), returns=())
        self.calls += [SentCall(client.cli, call, is_whole=not answer.fault) for call in answer.reply.calls]
        return answer

    def _note_results(self, request: Request, client: Profile) -> None:
        for sent in (sent for sent in self.calls if sent.output is None):
            # Each wire puts something before the id.
            if result := next((result for result in _results(request) if sent.call.id in result.call_id), None):
                sent.call, sent.output = sent.call._replace(id=result.call_id), client.output(result, sent.call)


def _results(request: Request) -> Iterator[Result]:
    return (block for message in reversed(request.messages) for block in message.blocks if isinstance(block, Result))


def _obstacle_in(script: Script) -> str:
    changed = [key for key, usual in _AS_THE_REAL_ONE.items() if script["harness"].get(key, usual) != usual]
    return obstacles.in_script(script) or (f"only a fake heeds `harness.{changed[0]}`" if changed else "")
