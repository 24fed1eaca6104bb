"""A whole response as the events that stream it."""

from collections.abc import Iterator, Sequence

from simulators.conversation import Aside, Call, Json, JsonObject, ReplyBlock, Text, Thought
from simulators.wires.base import Frame, pieces

# What the provider announces while it runs one of its own tools, between `in_progress` and `completed`.
_PHASES = {
    "web_search_call": ("searching",),
    "file_search_call": ("searching",),
    "code_interpreter_call": ("interpreting",),
    "image_generation_call": ("generating",),
    "mcp_call": (),
    "mcp_list_tools": (),
}
# By the type of an item: the field that is empty until its deltas have come.
_STREAMED = {"message": "content", "reasoning": "summary", "function_call": "arguments", "custom_tool_call": "input"}


def _event(name: str, is_content: bool = False, /, **fields: Json) -> Frame:
    kind = f"response.{name}"
    return Frame({"type": kind, **fields}, kind, is_content)


def events(response: JsonObject, parts: Sequence[ReplyBlock | Aside]) -> Iterator[Frame]:
    """Takes the part that each item of the output was written from."""
    unknown = dict.fromkeys(("incomplete_details", "completed_at", "usage"))
    opening: JsonObject = {**response, **unknown, "status": "in_progress", "output": []}
    del opening["billing"]
    yield _event("created", response=opening)
    yield _event("in_progress", response=opening)
    for index, item in enumerate(response["output"]):
        place = {"item_id": item.get("id", ""), "output_index": index}
        begun = item | ({"status": "in_progress"} if "status" in item else {})
        part = parts[index] if index < len(parts) else None
        if not isinstance(part, Text | Thought | Call):
            yield from _aside_events(begun, place)
        elif key := _STREAMED.get(item["type"]):
            yield _event("output_item.added", output_index=index, item={**begun, key: type(item[key])()})
            yield from _block_events(item, pieces(part), place)
        else:
            # The call of a built-in tool comes in one chunk.
            yield _event("output_item.added", isinstance(part, Call), output_index=index, item=begun)
        yield _event("output_item.done", output_index=index, item=item)
    yield _event(response["status"], response=response)


def _aside_events(item: JsonObject, place: JsonObject) -> Iterator[Frame]:
    kind = str(item.get("type"))
    code = item.get("code") if kind == "code_interpreter_call" else None
    blanks: JsonObject = {"code": "", "outputs": []} if code else {}
    yield _event("output_item.added", output_index=place["output_index"], item=item | blanks)
    if kind in _PHASES:
        yield _event(f"{kind}.in_progress", **place)
        if code:
            yield _event(f"{kind}_code.delta", **place, delta=code)
            yield _event(f"{kind}_code.done", **place, code=code)
        yield from (_event(f"{kind}.{phase}", **place) for phase in (*_PHASES[kind], "completed"))


def _block_events(item: JsonObject, chunks: Sequence[str], place: JsonObject) -> Iterator[Frame]:
    def streamed(name: str, key: str, whole: str, **fields: Json) -> Iterator[Frame]:
        for chunk in chunks:
            yield _event(f"{name}.delta", True, **place, **fields, delta=chunk)
        yield _event(f"{name}.done", **place, **fields, **{key: whole})

    if "arguments" in item:
        yield from streamed("function_call_arguments", "arguments", item["arguments"])
    if "input" in item:
        yield from streamed("custom_tool_call_input", "input", item["input"])
    for part in item.get("summary", ()):
        yield _event("reasoning_summary_part.added", **place, summary_index=0, part={**part, "text": ""})
        yield from streamed("reasoning_summary_text", "text", part["text"], summary_index=0)
        yield _event("reasoning_summary_part.done", **place, summary_index=0, part=part)
    for part in item.get("content", ()):
        blank = {key: value if key == "type" else type(value)() for key, value in part.items()}
        yield _event("content_part.added", **place, content_index=0, part=blank)
        if "refusal" in part:
            yield from streamed("refusal", "refusal", part["refusal"], content_index=0)
        else:
            yield from _text_events(part, chunks, {**place, "content_index": 0})
        yield _event("content_part.done", **place, content_index=0, part=part)


def _text_events(part: JsonObject, chunks: Sequence[str], place: JsonObject) -> Iterator[Frame]:
    tokens = [_without_bytes(token) for token in part["logprobs"]]
    for number, chunk in enumerate(chunks):
        yield _event("output_text.delta", True, **place, delta=chunk, logprobs=tokens[number : number + 1])
    for number, annotation in enumerate(part["annotations"]):
        yield _event("output_text.annotation.added", **place, annotation_index=number, annotation=annotation)
    yield _event("output_text.done", **place, text=part["text"], logprobs=tokens)


def _without_bytes(token: JsonObject) -> JsonObject:
    """Unlike an item, an event does not spell its tokens out."""
    rivals = {"top_logprobs": list(map(_without_bytes, token["top_logprobs"]))} if "top_logprobs" in token else {}
    return {"token": token["token"], "logprob": token["logprob"], **rivals}
