"""Checks what a reply's function has returned."""

from collections.abc import Mapping

from simulators.engine.answer import Miss
from simulators.scenario.checking import checked
from simulators.scenario.document import Document
from simulators.scenario.errors import Mistake, ScenarioError
from simulators.scenario.reply import Reply
from simulators.scenario.values import is_model, kind_of


class _Returned(Reply):
    def check(self) -> None:
        super().check()
        if self.reply:
            raise Mistake("it cannot be a function again", "reply")
        if self.fail and self.fail.times:
            raise Mistake("the function is asked at each attempt, so it has to count them itself", "fail", "times")


def as_reply(returned: object) -> Reply:
    if isinstance(returned, str):
        returned = {"say": returned}
    elif is_model(returned):
        returned = {"json": returned}
    if not isinstance(returned, Mapping):
        raise Miss(f'its function returned {kind_of(returned)}, and not text or a reply such as {{"say": "OK"}}')
    try:
        return checked(_Returned, Document("what its function returned", dict(returned)))
    except ScenarioError as error:
        raise Miss(str(error)) from None
