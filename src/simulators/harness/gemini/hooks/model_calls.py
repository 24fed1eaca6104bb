"""Requests and responses in the simpler form that the model hooks read and write."""

from collections.abc import Sequence

from simulators.conversation import Json, JsonObject, Message, Request, Text, text_of
from simulators.harness.formats import lenient
from simulators.harness.gemini.hooks.answers import Answer
from simulators.harness.gemini.settings.models import resolve

_SAMPLING = ("temperature", "maxOutputTokens", "topP", "topK")
_USAGE = (
    "promptTokenCount",
    "candidatesTokenCount",
    "totalTokenCount",
    "cachedContentTokenCount",
    "thoughtsTokenCount",
)


def request_fields(request: Request) -> JsonObject:
    messages = [
        {"role": "model" if message.role == "assistant" else "user", "content": text_of(message.blocks)}
        for message in request.messages
        if _is_shown(message)
    ]
    config = _only(request.body["generationConfig"], _SAMPLING)
    return {"llm_request": {"model": request.model, "messages": messages, "config": config}}


def response_fields(chunk: JsonObject) -> JsonObject:
    candidates, said = [], []
    for candidate in lenient.objects(chunk, "candidates"):
        parts = [part for part in lenient.objects(candidate, "content", "parts") if "text" in part]
        said += [part["text"] for part in parts if not part.get("thought")]
        content = {"role": "model", "parts": [part["text"] for part in parts]}
        candidates.append({"content": content, **_only(candidate, ("finishReason", "index"))})
    has_parts = any(
        lenient.objects(candidate, "content", "parts") for candidate in lenient.objects(chunk, "candidates")
    )
    text = {"text": "".join(said)} if has_parts else {}
    usage = {"usageMetadata": _only(chunk["usageMetadata"], _USAGE)} if lenient.mapping(chunk, "usageMetadata") else {}
    return {"llm_response": {**text, "candidates": candidates, **usage}}


def changed_request(request: Request, answer: Answer) -> Request:
    change = lenient.mapping(answer.specific, "llm_request")
    config = request.body["generationConfig"] | _only(lenient.mapping(change, "config"), _SAMPLING)
    return request._replace(
        model=resolve(lenient.text(change, "model")) or request.model,
        messages=_with_texts(request.messages, lenient.objects(change, "messages")),
        body={**request.body, "generationConfig": config},
    )


def with_tool_choice(request: Request, answer: Answer) -> Request:
    """The strictest mode wins, and the names add up."""
    choices = [choice for output in answer.outputs if (choice := lenient.mapping(output.specific, "toolConfig"))]
    if not choices:
        return request
    mode = next((mode for mode in ("NONE", "ANY") if any(choice.get("mode") == mode for choice in choices)), "AUTO")
    names = {name for choice in choices for name in lenient.entries(choice, "allowedFunctionNames") if mode != "NONE"}
    calling = {"functionCallingConfig": {"mode": mode, "allowedFunctionNames": sorted(names)}}
    return request._replace(body={**request.body, "toolConfig": calling})


def given_text(answer: Answer) -> str | None:
    """The text of a response that a hook has put in the model's place."""
    candidates = lenient.objects(answer.specific, "llm_response", "candidates")
    parts = lenient.entries(candidates[0], "content", "parts") if candidates else []
    return "".join(parts) if parts else None


def _with_texts(messages: Sequence[Message], texts: Sequence[JsonObject]) -> list[Message]:
    """A hook's messages replace the text of those that it was shown, in order; calls and results stay."""
    given = [
        Message("assistant" if text.get("role") == "model" else "user", [Text(str(text.get("content")))])
        for text in texts
    ]
    changed = []
    for message in messages:
        if given and _is_shown(message):
            new = given.pop(0)
            message = Message(
                new.role, [*new.blocks, *(block for block in message.blocks if not isinstance(block, Text))]
            )
        changed.append(message)
    return changed + given


def _is_shown(message: Message) -> bool:
    return message.role != "system" and bool(text_of(message.blocks))


def _only(document: Json, keys: Sequence[str]) -> JsonObject:
    return {key: document[key] for key in keys if key in document}
