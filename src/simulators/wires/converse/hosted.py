"""The tools that Bedrock runs itself, which are Nova's, and citations."""

import json
import re

from simulators.conversation import Aside, JsonObject, Native, Search, Source, Text, compact_json


def blocks(aside: Aside, use_id: str) -> list[JsonObject]:
    def ran(name: str, given: JsonObject, content: JsonObject) -> list[JsonObject]:
        return [
            {"toolUse": {"toolUseId": use_id, "name": name, "type": "server_tool_use", "input": given}},
            {"toolResult": {"toolUseId": use_id, "type": f"{name}_result", "status": "success", "content": [content]}},
        ]

    if isinstance(aside, Native):
        return [aside.data]
    if isinstance(aside, Search):
        return ran("nova_grounding", {"query": aside.query}, {"text": "[HIDDEN]"})
    result = {"stdOut": aside.output, "stdErr": "", "exitCode": 0, "isError": False}
    return ran("nova_code_interpreter", {"snippet": aside.source}, {"json": result})


def citations(text: Text) -> list[JsonObject]:
    return [cited.data if isinstance(cited, Native) else _citation(cited) for cited in text.citations]


def _citation(page: Source) -> JsonObject:
    domain = re.split("[/?#]", page.url.split("://", 1)[-1])[0]
    quoted = {"sourceContent": [{"text": page.text}]} if page.text else {}
    return {"title": page.title or page.url, **quoted, "location": {"web": {"url": page.url, "domain": domain}}}


def streamed(content: JsonObject) -> tuple[JsonObject, list[JsonObject]]:
    """A whole block as its start, if it has one, and its deltas."""
    match content:
        case {"toolUse": {"input": given, **head}}:
            return {"toolUse": head}, [{"toolUse": {"input": compact_json(given)}}]
        case {"toolResult": {"content": result, **head}}:
            return {"toolResult": head}, [{"toolResult": result}]
        case {"image": {"source": source, **head}}:
            return {"image": head}, [{"image": {"source": source}}]
        case {"reasoningContent": {"reasoningText": dict(reasoning)}}:
            return {}, [{"reasoningContent": {key: value}} for key, value in reasoning.items()]
        case {"citationsContent": {"content": list(texts), "citations": list(cited)}}:
            return {}, [*texts, *({"citation": citation} for citation in cited)]
    return {}, [content]


def joined(start: JsonObject, *deltas: JsonObject) -> JsonObject:
    """The whole block that a start and its deltas make."""
    [(kind, head)] = start.items()
    pieces = [delta[kind] for delta in deltas]
    if kind == "toolUse":
        return {kind: {**head, "input": json.loads("".join(piece["input"] for piece in pieces) or "{}")}}
    if kind == "toolResult":
        return {kind: {**head, "content": [part for piece in pieces for part in piece]}}
    return {kind: head | {key: value for piece in pieces for key, value in piece.items()}}
