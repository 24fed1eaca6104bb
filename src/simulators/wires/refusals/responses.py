"""What OpenAI's Responses API refuses, also behind Azure. `previous_response_id` has been expanded by now."""

from collections.abc import Iterator

from simulators.conversation import Json, JsonObject, Refused, Request
from simulators.wires import signatures
from simulators.wires.refusals.openai import demand_length, negative_limit, strict_schema, tool_name
from simulators.wires.refusals.table import Table, as_read
from simulators.wires.responses.items import type_of
from simulators.wires.responses.reply import reasoning_before
from simulators.wires.responses.request import input_items

TABLE = Table(
    as_read,
    overflow=lambda tokens, window: Refused(
        "Your input exceeds the context window of this model. Please adjust your input and try again.",
        param="input",
        code="context_length_exceeded",
    ),
)
TABLE.for_openai(tool_name)
TABLE.for_openai(strict_schema)
TABLE.for_openai(negative_limit)

_CALLS = ("function_call", "custom_tool_call")
_OUTPUTS = ("function_call_output", "custom_tool_call_output")


def _items(request: Request, *kinds: str) -> list[JsonObject]:
    return [item for item in input_items(request.body) if type_of(item) in kinds]


@TABLE.for_openai
def call_id(request: Request) -> None:
    for n, item in enumerate(input_items(request.body)):
        for key in ("id", "call_id"):
            demand_length(f"input[{n}].{key}", str(item.get(key)), 64)


@TABLE.always
def orphan_result(request: Request) -> None:
    # A function's output may also answer a built-in tool's call.
    calls = {str(item.get("call_id")) for item in input_items(request.body) if type_of(item).endswith("_call")}
    for item in _items(request, *_OUTPUTS):
        if item.get("call_id") is not None and item["call_id"] not in calls:
            raise Refused(f"No tool call found for function call output with call_id {item['call_id']}.", param="input")


def _async_tools(holder: Json) -> Iterator[str]:
    """The names of the tools whose calls may stay open, wherever a definition or a call says so."""
    if isinstance(holder, dict):
        if holder.get("async") is True:
            yield str(holder.get("name"))
        holder = [holder.get(key) for key in ("tools", "input", "add", "replace", "definition")]
    for member in holder if isinstance(holder, list) else ():
        yield from _async_tools(member)


@TABLE.always
def unanswered_call(request: Request) -> None:
    answered = {item.get("call_id") for item in _items(request, *_OUTPUTS)}
    unanswered = [item for item in _items(request, *_CALLS) if item["call_id"] not in answered]
    may_run_on = set(_async_tools(request.body)) if unanswered else ()
    for item in unanswered:
        if item["name"] not in may_run_on:
            raise Refused(f"No tool output found for function call {item['call_id']}.", param="input")


@TABLE.for_openai
def unstored_item(request: Request) -> None:
    for item in _items(request, "reasoning", "item_reference") if request.body.get("store") is False else ():
        if item.get("id") and not item.get("encrypted_content"):
            rule = "Items are not persisted when `store` is set to false."
            raise Refused(f"Item with id '{item['id']}' not found. {rule}", status=404, param="input")


@TABLE.for_openai
def signature(request: Request) -> None:
    for item in _items(request, "reasoning"):
        if item.get("encrypted_content") and not signatures.is_ours(item["encrypted_content"]):
            message = f"The encrypted content for item {item.get('id')} could not be verified."
            raise Refused(message, code="invalid_encrypted_content")


@TABLE.for_openai
def dangling_reasoning(request: Request) -> None:
    """The API pairs items through its store, so a request that stores nothing is not held to this or the next."""
    if request.body.get("previous_response_id") or request.body.get("conversation"):
        return  # A stored response may have run out of tokens while it reasoned.
    items: list[JsonObject] = input_items(request.body) if request.body.get("store") is not False else []
    for item, following in zip(items, [*items[1:], {}], strict=False):
        from_client = following.get("role") != "assistant" and type_of(following) in ("message", *_OUTPUTS)
        if item.get("type") == "reasoning" and item.get("id") and from_client:
            rule = "of type 'reasoning' was provided without its required following item."
            raise Refused(f"Item '{item['id']}' {rule}", param="input")


@TABLE.for_openai
def dropped_reasoning_item(request: Request) -> None:
    present = {str(item.get("id")) for item in _items(request, "reasoning")}
    for item in _items(request, "message", *_CALLS) if request.body.get("store") is not False else ():
        if (needed := reasoning_before(str(item.get("id")))) and needed not in present:
            rule = f"was provided without its required 'reasoning' item: '{needed}'."
            raise Refused(f"Item '{item['id']}' of type '{item.get('type') or 'message'}' {rule}", param="input")


@TABLE.for_openai
def assistant_input_text(request: Request) -> None:
    for n, item in enumerate(input_items(request.body)):
        parts = item.get("content") if item.get("role") == "assistant" else None
        for m, part in enumerate(parts if isinstance(parts, list) else ()):
            if isinstance(part, dict) and part.get("type") == "input_text":
                message = "Invalid value: 'input_text'. Supported values are: 'output_text' and 'refusal'."
                raise Refused(message, param=f"input[{n}].content[{m}]", code="invalid_value")
