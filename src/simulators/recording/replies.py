"""One answer, in the scenario language."""

import math
from itertools import permutations

from simulators.clients.profile import Profile
from simulators.conversation import Call, Json, JsonObject, Output, Reply, Request, Thought
from simulators.journal import describe
from simulators.recording.session import Attempt

_PORTABLE = {"shell": ("command",), "read": ("path",), "write": ("path", "content"), "edit": ("path", "old", "new")}
_MOST_PORTABLE_ARGUMENTS = 4
_USUAL_ORDER = ("think", "search", "code", "native", "say", "cite", "call")
_JOINED = ("think", "say", "call")
_DEEPEST_ARGUMENTS = 50


def reply_of(attempt: Attempt, client: Profile) -> JsonObject:
    blocks: list[JsonObject] = []
    outputs = (attempt.outputs.get(position) for position in range(len(attempt.reply.calls)))
    for part in attempt.reply.parts:
        block = {"call": [_call(part, next(outputs), client)]} if isinstance(part, Call) else describe(part)
        kind = next(iter(block))
        if blocks and kind in _JOINED and block.keys() == blocks[-1].keys() == {kind}:
            blocks[-1][kind] += block[kind]
        elif block[kind] or kind == "think":
            blocks.append(block)
    kinds = [kind for block in blocks for kind in block]
    blocks = list(map(_shortened, blocks))
    is_usual = kinds == [kind for kind in _USUAL_ORDER if kind in kinds]
    reply: JsonObject = dict(pair for block in blocks for pair in block.items()) if is_usual else {"blocks": blocks}
    if attempt.fail:
        return {**reply, "fail": attempt.fail}
    if attempt.reply.stop not in ("end", "tools", "sequence"):
        reply["stop"] = attempt.reply.stop
    return (reply or {"say": ""}) | ({"usage": usage} if (usage := _usage(attempt.reply)) else {})


def _usage(reply: Reply) -> dict[str, int]:
    """A figure that is left out is estimated, so a zero is written where the estimate would be more."""
    usage = reply.usage._replace(reasoning=min(reply.usage.reasoning, reply.usage.output))
    has_thought = any(isinstance(block, Thought) and block.text for block in reply.blocks)
    estimated = {"input": usage.prompt, "output": usage.total, "reasoning": usage.total and has_thought}
    return {name: count for name, count in usage._asdict().items() if count > 0 or (count == 0 and estimated.get(name))}


def as_literal(value: Json) -> Json:
    """So that no text in it is taken for a template."""
    if isinstance(value, dict):
        return {key: as_literal(member) for key, member in value.items()}
    if isinstance(value, list):
        return [as_literal(item) for item in value]
    return {"literal": value} if isinstance(value, str) and ("{{" in value or "{%" in value) else value


def _shortened(block: JsonObject) -> JsonObject:
    if block == {"think": ""}:
        return {"think": {"omitted": True}}
    if len(calls := block.get("call", ())) != 1:
        return block
    return {"call": calls[0]} if "name" in calls[0] else dict(calls[0])


def _call(call: Call, output: Output | None, client: Profile) -> JsonObject:
    named = {"name": call.name, **({"namespace": call.namespace} if call.namespace else {}), **_arguments(call)}
    return {**(_portable(call, client) or named), "returns": _returns(output or Output("", ""))}


def _arguments(call: Call) -> JsonObject:
    if call.args and not call.freeform and _can_be_written(call.args, _DEEPEST_ARGUMENTS):
        return {"args": call.args}
    return {} if call.arguments == "{}" else {"raw_args": call.arguments}


def _can_be_written(value: Json, room: int) -> bool:
    if isinstance(value, dict):
        return room > 0 and list(value) != ["literal"] and all(_can_be_written(v, room - 1) for v in value.values())
    if isinstance(value, list):
        return room > 0 and all(_can_be_written(item, room - 1) for item in value)
    return not isinstance(value, float) or math.isfinite(value)


def _portable(call: Call, client: Profile) -> JsonObject | None:
    """The portable call that gives this CLI exactly this call, if there is one."""
    texts = [value for value in call.args.values() if isinstance(value, str)]
    if not client.cli or call.namespace or len(texts) > _MOST_PORTABLE_ARGUMENTS:
        return None
    anywhere = client.read(Request("", []))
    for kind, names in _PORTABLE.items():
        for values in permutations(texts, len(names)):
            args = dict(zip(names, values, strict=True))
            made = client.portable(kind, {**args, "escalate": False}, anywhere, runs=False)
            if (made.name, made.args) == (call.name, call.args):
                return {kind: args if len(args) > 1 else values[0]}
    return None


def _returns(output: Output) -> Json:
    if output.exit:
        return {"output": output.text, "exit": output.exit}
    return {"output": output.text, "error": True} if output.failed else output.text
