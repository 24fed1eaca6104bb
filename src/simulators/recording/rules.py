"""Turns, as the fewest rules that answer them in the same way. Rules without counters are preferred."""

import glob
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from itertools import groupby
from typing import NamedTuple

from simulators.conversation import Json, JsonObject
from simulators.recording import passages
from simulators.recording.passages import Context
from simulators.recording.replies import as_literal, reply_of
from simulators.recording.session import Turn
from simulators.redaction import MASK, redact
from simulators.scenario.schema import VERSION

_LONGEST_WHOLE_PROMPT = 200


class _Written(NamedTuple):
    """A turn in the scenario language."""

    marks: JsonObject
    """The conditions that might tell it from another with the same prompt."""
    replies: list[JsonObject]
    """One for each request."""
    steps: list[JsonObject] | None
    """The same as `steps`, if they can say it."""
    context: Callable[[passages.Side], Context]

    @property
    def fails(self) -> bool:
        return any("fail" in reply for reply in self.replies)


def scenario_of(turns: Sequence[Turn], secrets: Sequence[str]) -> JsonObject:
    by_prompt = defaultdict[str, list[_Written]](list)
    for turn in turns:
        by_prompt[redact(turn.user, secrets)].append(_written(turn, secrets))
    # What stands in for a secret matches any text, so those rules come last, the narrowest first.
    prompts = sorted(by_prompt, key=lambda prompt: (1, -len(prompt)) if MASK in prompt else (0, 0))
    rules = [rule for prompt in prompts for rule in _rules({"user": _pattern(prompt, prompts)}, by_prompt[prompt])]
    clis = sorted({turn.client.cli for turn in turns} - {""})
    has_calls = any(attempt.reply.calls for turn in turns for attempt in turn.attempts)
    return {
        "version": VERSION,
        "description": f"Recorded from {' and '.join(clis)}." if clis else "Recorded.",
        # A replay may lack a tool that the session had, such as an MCP server's.
        **({"offered": False} if has_calls else {}),
        "rules": rules,
    }


def _written(turn: Turn, secrets: Sequence[str]) -> _Written:
    replies = [as_literal(redact(reply_of(attempt, turn.client), secrets)) for attempt in turn.attempts]
    marks = {"model": turn.model and glob.escape(turn.model), "turn": turn.number}
    return _Written(marks, replies, _steps(turn, replies), cache(partial(passages.context, turn, secrets)))


def _steps(turn: Turn, replies: list[JsonObject]) -> list[JsonObject] | None:
    steps: list[JsonObject] = []
    for step, tries in groupby(zip(turn.attempts, replies, strict=True), key=lambda pair: pair[0].step):
        *failed, last = [reply for _, reply in tries]
        if step != len(steps) + 1 or (steps and not _goes_on(steps[-1])):
            return None
        if any(reply != last for reply in failed):
            # `times` can repeat one failure, and only one that has no content of its own.
            if "fail" in last or any(reply != {"fail": failed[0]["fail"]} for reply in failed):
                return None
            last = {"fail": {**failed[0]["fail"], "times": len(failed)}, **last}
        steps.append(last)
    return steps


def _goes_on(reply: JsonObject) -> bool:
    has_call = any("call" in block or "returns" in block for block in reply.get("blocks", [reply]))
    return has_call or reply.get("stop") in ("length", "refusal", "pause")


def _rules(when: JsonObject, turns: list[_Written]) -> Iterator[JsonObject]:
    first, *others = turns
    is_counting = any("times" in step.get("fail", ()) for step in first.steps or ())
    if first.steps and all(other.steps == first.steps and not is_counting for other in others):
        is_single = len(first.steps) == 1 and not _goes_on(first.steps[0])
        yield {"when": when, **(first.steps[0] if is_single else {"steps": first.steps})}
    elif mark := next((mark for mark in first.marks if _tells_apart(mark, turns)), None):
        for value in dict.fromkeys(turn.marks[mark] for turn in turns):
            yield from _rules({**when, mark: value}, [turn for turn in turns if turn.marks[mark] == value])
    elif groups := _split("system", turns) or _split("history", turns):
        for condition, group in groups:
            yield from _rules(_both(when, condition), group)
    elif all(turn.steps and not turn.fails for turn in turns) and any(len(turn.replies) > 1 for turn in turns):
        # Twins begin in the order of arrival. Their results, once they differ, say better which is which.
        if all(_first_calls(turn) == _first_calls(first) for turn in others):
            for condition, group in _split("results", turns):
                if len(group) == 1 and "not" not in condition:
                    yield {"when": _both(when, condition), "steps": group[0].steps}
        yield from ({"when": dict(when), "times": 1, "steps": turn.steps} for turn in turns)
    else:
        yield {"when": when, "sequence": [reply for turn in turns for reply in turn.replies]}


def _tells_apart(mark: str, turns: list[_Written]) -> bool:
    values = {turn.marks[mark] for turn in turns}
    return len(values) > 1 and all(values)


def _first_calls(turn: _Written) -> list[tuple[str, Json]]:
    calls = turn.replies[0].get("call", [])
    return [(call.get("name"), call.get("args")) for call in (calls if isinstance(calls, list) else [calls])]


def _split(side: passages.Side, turns: list[_Written]) -> list[tuple[JsonObject, list[_Written]]]:
    """Groups of the turns, in the order for their rules, each with its condition. Empty if this side cannot tell."""
    by_lines = defaultdict[tuple[str, ...], list[_Written]](list)
    for turn in turns:
        by_lines[turn.context(side).lines].append(turn)
    contexts = [Context(lines, "\n".join(t.context(side).seen for t in group)) for lines, group in by_lines.items()]
    found = passages.conditions("system" if side == "system" else "text", contexts) if len(contexts) > 1 else []
    return [(condition, by_lines[context.lines]) for context, condition in found]


def _both(when: JsonObject, condition: JsonObject) -> JsonObject:
    """A `when` has each key once, so a second use goes one level down."""
    if when.keys().isdisjoint(condition):
        return when | condition
    return when | {"any": [_both(when["any"][0], condition) if "any" in when else condition]}


def _pattern(prompt: str, prompts: Sequence[str]) -> Json:
    if len(prompt) > _LONGEST_WHOLE_PROMPT:
        excerpts = (found[0] for part in prompt.split(MASK) for found in re.finditer(passages.EXCERPT, part))
        for excerpt in excerpts:
            if not any(excerpt in other for other in prompts if other != prompt):
                return excerpt
    if MASK not in prompt:
        return {"equals": prompt}
    parts = [re.sub(r"[][\\.^$*+?{}()|]", r"\\\g<0>", part) for part in prompt.split(MASK)]
    return {"regex": rf"\A{'.+'.join(parts)}\Z"}
