"""The parts of a reply as steps: whole, and as a stream opens and fills them."""

from collections.abc import Iterator
from html import escape
from typing import NamedTuple

from simulators.conversation import Call, Code, JsonObject, Native, Reply, ReplyBlock, Search, Source, Text, Thought
from simulators.wires.base import pieces
from simulators.wires.signatures import sign


class Step(NamedTuple):
    whole: JsonObject
    opening: JsonObject
    chunks: list[JsonObject]
    """The deltas that are content."""
    closing: list[JsonObject]
    """The deltas that follow them."""


def steps_of(reply: Reply) -> Iterator[Step]:
    for number, part in enumerate(reply.parts):
        if isinstance(part, Native):
            yield Step(part.data, part.data, [], [])
        elif isinstance(part, Search):
            found = [{"search_suggestions": f"<div>{escape(part.query)}</div>"}]
            yield from _hosted("google_search", f"{reply.id}{number}", {"queries": [part.query]}, found)
        elif isinstance(part, Code):
            program = {"language": "python", "code": part.source}
            yield from _hosted("code_execution", f"{reply.id}{number}", program, part.output)
        else:
            yield _own(part)


def _hosted(tool: str, use_id: str, arguments: JsonObject, result: str | list[dict[str, str]]) -> Iterator[Step]:
    call, answer = {"type": f"{tool}_call", "arguments": arguments}, {"type": f"{tool}_result", "result": result}
    yield Step(call | {"id": use_id}, call | {"id": use_id, "arguments": {}}, [], [call])
    yield Step(answer | {"call_id": use_id}, answer | {"call_id": use_id, "result": result[:0]}, [], [answer])


def _own(block: ReplyBlock) -> Step:
    if isinstance(block, Call):
        call = {"type": "function_call", "id": block.id, "name": block.name, "arguments": block.args}
        halves = [{"type": "arguments_delta", "arguments": piece} for piece in pieces(block)]
        return Step(call, call | {"arguments": {}}, halves, [])
    if isinstance(block, Thought):
        signed = {"signature": sign(block.text)}
        thought = {"type": "thought", **signed} | ({"summary": [_text(block.text)]} if block.text else {})
        summary = [{"type": "thought_summary", "content": _text(piece)} for piece in pieces(block)]
        return Step(thought, {"type": "thought"}, summary, [{"type": "thought_signature", **signed}])
    cited = {"annotations": [_annotation(block, source) for source in block.citations]} if block.citations else {}
    output = {"type": "model_output", "content": [_text(block.text) | cited]}
    closing = [{"type": "text_annotation_delta", **cited}] if cited else []
    return Step(output, {"type": "model_output"}, list(map(_text, pieces(block))), closing)


def _text(text: str) -> JsonObject:
    return {"type": "text", "text": text}


def _annotation(block: Text, cited: Source | Native) -> JsonObject:
    if isinstance(cited, Native):
        return cited.data
    in_bytes = {"start_index": 0, "end_index": len(block.text.encode(errors="replace"))}
    return {"type": "url_citation", "url": cited.url, "title": cited.title or cited.url, **in_bytes}
