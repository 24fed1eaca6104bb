"""Fits an answer to the wire that carries it, and says what is lost on the way."""

from collections.abc import Iterator

from simulators.conversation import FAKE_HEADER, Aside, Code, Native, Reply, Search, Source, Text, Thought
from simulators.engine.answer import Answer
from simulators.wires.base import Feature, Wire

_WRITTEN: dict[Feature, str] = {"search": "`search`", "code": "`code`", "cite": "`cite`", "pause": "`stop: pause`"}


def fit(wire: Wire, answer: Answer) -> Answer:
    reply, request = answer.reply, answer.situation.request
    if request.omits_thoughts:
        reply = reply._replace(blocks=[Thought("") if isinstance(block, Thought) else block for block in reply.blocks])
    if reply.asides or reply.stop == "pause" or any(isinstance(b, Text) and b.citations for b in reply.blocks):
        warnings = [f"Rule '{answer.rule}' {predicate}" for predicate in _doubts(wire, answer)]
        return answer._replace(reply=_carried(wire, reply), warnings=[*answer.warnings, *warnings])
    return answer if reply is answer.reply else answer._replace(reply=reply)


def _feature(part: Aside | Source) -> Feature:
    return "search" if isinstance(part, Search) else "code" if isinstance(part, Code) else "cite"


def _carried(wire: Wire, reply: Reply) -> Reply:
    def fits(part: Aside | Source) -> bool:
        return part.codec == wire.codec if isinstance(part, Native) else _feature(part) in wire.carries

    return reply._replace(
        blocks=[b._replace(citations=[*filter(fits, b.citations)]) if isinstance(b, Text) else b for b in reply.blocks],
        asides=[(place, aside) for place, aside in reply.asides if fits(aside)],
        stop="end" if reply.stop == "pause" and "pause" not in wire.carries else reply.stop,
    )


def _doubts(wire: Wire, answer: Answer) -> Iterator[str]:
    from simulators.wires.hosted_tools import is_offered

    reply, request = answer.reply, answer.situation.request
    parts: list[Aside | Source] = [aside for _, aside in reply.asides]
    parts += [citation for block in reply.blocks if isinstance(block, Text) for citation in block.citations]
    used = {_feature(part) for part in parts if not isinstance(part, Native)} | {reply.stop}
    for feature, written in _WRITTEN.items():
        if feature not in used:
            continue
        if feature not in wire.carries:
            yield f"has {written}, which was left out: it has no form in the {wire.codec} format."
        elif FAKE_HEADER in request.headers:
            yield f"has {written}, which a fake CLI does not model."
        elif feature in answer.needs and not is_offered(request, feature):
            yield (
                f"has {written}, but the request does not offer the provider's tool for it. "
                "A real provider would not. `offered: false` says that this is meant."
            )
    if FAKE_HEADER in request.headers and any(isinstance(p, Native) and p.codec == wire.codec for p in parts):
        yield "has `native`, which a fake CLI may not treat as the real one does."
