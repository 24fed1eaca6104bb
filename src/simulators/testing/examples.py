"""Tries a scenario's own `examples`, as a plain client would. No tool really runs."""

from collections.abc import Iterator

from simulators.clients.profile import Profile
from simulators.conversation import FAKE_HEADER, Call, JsonObject, Message, Request, Result, Returns, Text, Tool
from simulators.engine.answer import Answer
from simulators.engine.player import Player
from simulators.engine.script import Script
from simulators.testing.story import quote

_MOST_STEPS = 100
_MOST_ATTEMPTS = 10


def problems(script: Script, example: JsonObject) -> list[str]:
    """What went otherwise than the example says."""
    called: list[str] = []
    for answer in _answers(script, example):
        called += [call.name for call in answer.reply.calls]
    found = [answer.miss] if answer.miss else []
    if called[: len(example["calls"])] != example["calls"]:
        found.append(f"the first calls were {quote(called[:10])}, and not {quote(example['calls'])}")
    if not answer.miss and not _fails_as_wanted(answer, example["fails"]):
        got = f"it failed with {' '.join(sorted(_fault_names(answer)))}" if answer.fault else "it did not fail"
        found.append(got + (f", and should have failed with {example['fails']}" if example["fails"] else ""))
    elif answer.reply.calls and not answer.fault and (example["contains"] or not example["calls"]):
        found.append(f"it still calls tools after {_MOST_STEPS} steps")
    elif not answer.miss:
        missing = (text for text in example["contains"] if text not in answer.reply.text)
        found += [f"the answer {quote(answer.reply.text)} does not contain {quote(text)}" for text in missing]
    return found


def _fault_names(answer: Answer) -> set[str]:
    if answer.fault is None:
        return {""}
    return (
        {answer.fault.kind, str(answer.fault.failure.status)} if answer.fault.kind == "error" else {answer.fault.kind}
    )


def _fails_as_wanted(answer: Answer, wanted: str) -> bool:
    return wanted in _fault_names(answer)


def _answers(script: Script, example: JsonObject) -> Iterator[Answer]:
    """Each step's answer, after any retries."""
    player = Player(script)
    outputs: dict[str, str] = example["tools"] or dict.fromkeys(_called_tools(script), "")
    tools = [Tool(name, {"type": "object"}) for name in outputs]
    messages = [Message("user", [Text(example["prompt"])])]
    for _ in range(_MOST_STEPS):
        request = Request(example["model"], messages, tools, wire="anthropic", headers={FAKE_HEADER: "1"})
        for _ in range(_MOST_ATTEMPTS):
            answer = player.answer(request, Profile())
            if answer.miss or not answer.fault or _fails_as_wanted(answer, example["fails"]):
                break
        yield answer
        is_paused = answer.reply.stop == "pause"
        if answer.fault or not (answer.reply.calls or is_paused):
            return
        results = [
            _result(call, scripted, outputs) for call, scripted in zip(answer.reply.calls, answer.returns, strict=False)
        ]
        messages += [Message("assistant", answer.reply.blocks, is_paused and bool(answer.reply.asides))]
        messages += [Message("user", results)] if results else []


def _result(call: Call, scripted: JsonObject | None, outputs: dict[str, str]) -> Result:
    returns = Returns.of(scripted) if scripted and not outputs.get(call.name) else Returns(outputs.get(call.name, ""))
    return Result(call.id, returns.output, returns.is_error)


def _called_tools(script: Script) -> Iterator[str]:
    """Those that it names outright."""
    for block in (block for rule in script["rules"] for reply in rule["replies"] for block in reply["blocks"]):
        match block:
            case {"name": ["constant", str(name)]} | {"kind": "mcp", "args": [_, {"tool": ["constant", str(name)]}]}:
                yield name
            case {"kind": "shell" | "read" | "write" | "edit" as kind}:
                yield str(kind)
