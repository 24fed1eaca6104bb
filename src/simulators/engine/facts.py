"""What conditions and templates can see of a request. Each fact is worked out when it is first asked for."""

from collections.abc import Callable, Sequence

from simulators.conversation import Call, Image, Json, Output, Situation


def _everything(situation: Situation) -> str:
    return "\n".join(
        block.arguments if isinstance(block, Call) else block.text
        for message in situation.request.messages
        for block in message.blocks
        if not isinstance(block, Image)
    )


def _latest(read: Callable[[Output], Json]) -> Callable[[Situation], Json]:
    return lambda situation: read(situation.results[-1]) if situation.results else None


def _wrapped(outputs: Sequence[Output]) -> list[Output]:
    return [output._replace(text=output.raw) if output.was_wrapped else output for output in outputs]


VARIABLES: dict[str, Callable[[Situation], Json]] = {
    "user": lambda s: s.user,
    "system": lambda s: "\n".join(message.text for message in s.request.messages if message.role == "system"),
    "text": _everything,
    "result": _latest(lambda output: output.text),
    "raw_result": _latest(lambda output: output.raw),
    "exit": _latest(lambda output: int(output.failed) if output.exit is None else output.exit),
    "results": lambda s: [output.text for output in s.results],
    "all_results": lambda s: [output.text for output in s.all_results],
    "tools": lambda s: [tool.name for tool in s.tools],
    "model": lambda s: s.request.model,
    "turn": lambda s: s.turn,
    "step": lambda s: s.step,
    "body": lambda s: s.request.body,
}
_FACTS: dict[str, Callable[[Situation], Json]] = {
    **VARIABLES,
    "wrapped_result": _latest(lambda output: output.raw if output.was_wrapped else None),
    "offers": VARIABLES["tools"],
    "tool_error": lambda s: bool(s.results and s.results[-1].failed),
    "image": lambda s: s.image,
    "structured": lambda s: s.structured,
    "subagent": lambda s: s.subagent,
    "wire": lambda s: s.request.wire,
    "cli": lambda s: s.cli or None,
    "side": lambda s: s.side or None,
    "header": lambda s: s.request.headers,
}


class Facts(dict[str, Json]):
    """None stands for a fact that this request does not have, such as `result` before any call."""

    def __init__(self, situation: Situation) -> None:
        self.situation = situation

    @property
    def question(self) -> tuple[str, str, int, int]:
        """What a retry has in common with the request that failed, also when it goes to another model."""
        return self["system"], self["user"], self["turn"], self["step"]

    def with_wrappers(self) -> "Facts | None":
        """The same, but with the frameworks' wrappers left on the results. None if there are none."""
        situation = self.situation
        if not any(output.was_wrapped for output in situation.all_results):
            return None
        return Facts(
            situation._replace(results=_wrapped(situation.results), all_results=_wrapped(situation.all_results))
        )

    def __missing__(self, name: str) -> Json:
        self[name] = _FACTS[name](self.situation)
        return self[name]
