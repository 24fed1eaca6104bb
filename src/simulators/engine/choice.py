"""Which rule answers, and with which of its replies. The counters of a scope live here."""

from __future__ import annotations

from collections import Counter
from typing import TYPE_CHECKING, TypeVar

from simulators.conversation import Call, Situation
from simulators.engine import conditions
from simulators.engine.answer import Miss, Nearest, Objection
from simulators.engine.facts import Facts
from simulators.engine.recent import Recent
from simulators.seeded import digest

if TYPE_CHECKING:
    from collections.abc import Callable

    from simulators.engine.script import Rule, When

    T = TypeVar("T")


class Choice:
    def __init__(
        self, rule: int, reply: int, groups: conditions.Groups, failing: bool, verdicts: dict[int, bool]
    ) -> None:
        self.rule = rule
        self.reply = reply
        self.groups = groups
        self.failing = failing
        """The reply's `fail` applies to this attempt."""
        self.verdicts = verdicts
        """Whether `times` and `every` let its turn in, by rule."""


class Undecided(Exception):
    """Whether a rule applies cannot be worked out."""

    def __init__(self, rule: Rule, cause: Miss) -> None:
        super().__init__(cause)
        self.rule = rule["name"]


class Chooser:
    def __init__(self, rules: list[Rule]) -> None:
        self._rules = rules
        self._matches = Counter[int]()
        self._answers = Counter[int]()
        self._failures = Counter[tuple[int, int]]()
        # Whether `times` and `every` let a turn in: by the calls made in it, and failing that by its prompt.
        self._verdicts_by_call = Recent[str, dict[int, bool]]()
        self._verdicts_by_prompt = Recent[str, dict[int, bool]]()
        self._verdicts: dict[int, bool] = {}
        self._owed: dict[tuple[int, object], Choice] = {}
        self.played: set[tuple[int, int]] = set()
        """By rule and reply."""
        self.outrun: list[int] = []
        """The rules that would have answered the latest request, had its turn not been past their last step."""

    def choose(self, facts: Facts) -> Choice | None:
        situation = facts.situation
        self._verdicts = self._verdicts_of_turn(situation)
        choice, self.outrun = None, []
        for number, rule in enumerate(self._rules):
            if situation.side and not rule["side"]:
                continue
            try:
                groups = conditions.match(rule["when"], facts)
            except Miss as cause:
                raise Undecided(rule, cause) from None
            if groups is not None and self._owed and (choice := self._owed.pop((number, facts.question), None)):
                break
            if groups is not None and (choice := self._try(number, situation.step, groups)):
                break
        if self._verdicts:
            self._verdicts_by_prompt.put(digest(situation.user, situation.turn), self._verdicts)
        return choice

    def owe(self, choice: Choice, facts: Facts) -> None:
        """A strike has spoilt this reply. A retry gets it again, and any other request goes on to the next."""
        self._owed[choice.rule, facts.question] = choice

    def remember(self, choice: Choice, calls: list[Call]) -> None:
        """Tie the calls of a reply to its turn, so that twin conversations stay apart."""
        for call in calls if choice.verdicts else ():
            self._verdicts_by_call.put(call.token, choice.verdicts)

    def _verdicts_of_turn(self, situation: Situation) -> dict[int, bool]:
        if situation.step == 1 or not self._verdicts_by_prompt:
            return {}
        by_call = self._verdicts_by_call.get(situation.calls[0].token) if situation.calls else None
        return by_call or self._verdicts_by_prompt.get(digest(situation.user, situation.turn), {})

    def _try(self, number: int, step: int, groups: conditions.Groups) -> Choice | None:
        rule = self._rules[number]
        position = self._position(number, step)
        if self._verdicts.get(number) is False:
            return None
        if position >= len(rule["replies"]):
            if rule["mode"] == "steps" and rule["when"] and self._admits(number):
                self.outrun.append(number)
            return None
        counted = number not in self._verdicts
        if counted and not self._admits(number):
            self._count(number, admitted=False)
            return None
        fail = rule["replies"][position]["fail"]
        if fail and fail["times"] is not None and self._failures[number, position] < fail["times"]:
            # An attempt that is meant to be retried uses nothing up.
            self._failures[number, position] += 1
            return Choice(number, position, groups, True, self._verdicts)
        if counted:
            self._count(number, admitted=True)
        self.played.add((number, position))
        return Choice(number, position, groups, bool(fail and fail["times"] is None), self._verdicts)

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

    def nearest(self, facts: Facts) -> Nearest | None:
        """Of rules that do not apply, the one that the request was most likely meant for."""
        from simulators.engine import nearness

        def asking(question: Callable[[When, Facts], T], rule: Rule) -> T:
            try:
                return question(rule["when"], facts)
            except Miss as cause:
                raise Undecided(rule, cause) from None

        if not self._rules:
            return None
        number, rule = min(enumerate(self._rules), key=lambda pair: asking(nearness.distance, pair[1]))
        objections = asking(nearness.objections, rule) or [self._why_passed_over(number, facts.situation.step)]
        return Nearest(rule["name"], objections)

    def _why_passed_over(self, number: int, step: int) -> Objection:
        rule = self._rules[number]
        length, times, every = len(rule["replies"]), rule["times"], rule["every"]
        use = f"use {self._answers[number] + 1}"
        if self._position(number, step) >= length:
            if rule["mode"] == "steps":
                return Objection("step", str(step), f"at most {length}")
            return Objection("sequence", use, f"at most {length}", f"its sequence of {length} is used up")
        if times is not None and self._answers[number] >= times:
            return Objection("times", use, f"at most {times}", f"`times: {times}` is used up")
        match = f"match {self._matches[number]}"
        return Objection("every", match, f"a multiple of {every}", f"`every: {every}` passes over this match")
