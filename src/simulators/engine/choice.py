"""Which rule answers, and with which of its replies. The counters of a scope live here."""

from __future__ import annotations

from collections import Counter
from typing import TYPE_CHECKING, NamedTuple

from simulators.conversation import Call, Situation
from simulators.engine import conditions
from simulators.engine.facts import Facts
from simulators.seeded import digest

if TYPE_CHECKING:
    from simulators.engine.script import Rule

# The end of a call's id is ours; wires and clients put their own text in front.
_ID_TAIL = 16


class Choice(NamedTuple):
    rule: int
    reply: int
    groups: conditions.Groups
    failing: bool
    """The reply's `fail` applies to this attempt."""


class Chooser:
    def __init__(self, rules: list[Rule]) -> None:
        self._rules = rules
        self._matches = Counter[int]()
        self._answers = Counter[int]()
        self._failures = Counter[tuple[int, int]]()
        # Whether `times` and `every` let a turn in: by the calls made in it, and failing that by its prompt.
        self._verdicts_by_call: dict[str, dict[int, bool]] = {}
        self._verdicts_by_prompt: dict[str, dict[int, bool]] = {}
        self._verdicts: dict[int, bool] = {}

    def choose(self, facts: Facts) -> Choice | None:
        situation = facts.situation
        self._verdicts = self._verdicts_of_turn(situation)
        choice = None
        for number, rule in enumerate(self._rules):
            if situation.side and not rule["side"]:
                continue
            groups = conditions.match(rule["when"], facts)
            if groups is not None and (choice := self._try(number, situation.step, groups)):
                break
        if self._verdicts:
            self._verdicts_by_prompt[digest(situation.user, situation.turn)] = self._verdicts
        return choice

    def remember(self, calls: list[Call]) -> None:
        """Tie the calls of the reply just chosen to its turn, so that twin conversations stay apart."""
        if self._verdicts:
            self._verdicts_by_call.update({call.id[-_ID_TAIL:]: self._verdicts for call in calls})

    def _verdicts_of_turn(self, situation: Situation) -> dict[int, bool]:
        if situation.step == 1 or not self._verdicts_by_prompt:
            return {}
        by_call = self._verdicts_by_call.get(situation.calls[0].id[-_ID_TAIL:]) if situation.calls else None
        return by_call or self._verdicts_by_prompt.get(digest(situation.user, situation.turn), {})

    def _try(self, number: int, step: int, groups: conditions.Groups) -> Choice | None:
        rule = self._rules[number]
        position = self._position(number, step)
        if position >= len(rule["replies"]) or self._verdicts.get(number) is False:
            return None
        counted = number not in self._verdicts
        if counted and not self._admits(number):
            self._count(number, admitted=False)
            return None
        fail = rule["replies"][position]["fail"]
        if fail and fail["times"] is not None and self._failures[number, position] < fail["times"]:
            # An attempt that is meant to be retried uses nothing up.
            self._failures[number, position] += 1
            return Choice(number, position, groups, failing=True)
        if counted:
            self._count(number, admitted=True)
        return Choice(number, position, groups, failing=bool(fail and fail["times"] is None))

    def _position(self, number: int, step: int) -> int:
        return {"reply": 0, "steps": step - 1, "sequence": self._answers[number]}[self._rules[number]["mode"]]

    def _admits(self, number: int) -> bool:
        rule = self._rules[number]
        used_up = rule["times"] is not None and self._answers[number] >= rule["times"]
        return not used_up and (self._matches[number] + 1) % rule["every"] == 0

    def _count(self, number: int, admitted: bool) -> None:
        rule = self._rules[number]
        self._matches[number] += 1
        self._answers[number] += admitted
        if rule["mode"] == "steps" and (rule["times"] is not None or rule["every"] > 1):
            self._verdicts[number] = admitted

    def explain(self, facts: Facts) -> str:
        """Why no rule applies: what is wrong with the one that comes nearest."""
        nearest = None
        for number, rule in enumerate(self._rules):
            reasons = list(conditions.objections(rule["when"], facts))
            distance = (len(reasons), -len(rule["when"]))
            if nearest is None or distance < nearest[0]:
                nearest = distance, rule["name"], reasons or [self._why_passed_over(number, facts.situation.step)]
        if nearest is None:
            return "The scenario has no rules."
        return f"The nearest is rule '{nearest[1]}': {'; '.join(nearest[2])}."

    def _why_passed_over(self, number: int, step: int) -> str:
        rule = self._rules[number]
        length = len(rule["replies"])
        if self._position(number, step) >= length:
            return (
                f"step: got {step}, wanted at most {length}"
                if rule["mode"] == "steps"
                else f"its sequence of {length} is used up"
            )
        if rule["times"] is not None and self._answers[number] >= rule["times"]:
            return f"`times: {rule['times']}` is used up"
        return f"`every: {rule['every']}` passes over this match"
