"""What OpenAI's Responses API refuses, also behind Azure. `previous_response_id` has been expanded by now."""

from simulators.conversation import JsonObject, Refused, Request
from simulators.wires import signatures
from simulators.wires.refusals.openai import demand_length, strict_schema, tool_name
from simulators.wires.refusals.table import Table, as_read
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
TABLE.always(tool_name)
TABLE.always(strict_schema)

_CALLS = ("function_call", "custom_tool_call")
_OUTPUTS = ("function_call_output", "custom_tool_call_output")


def _items(request: Request, *kinds: str) -> list[JsonObject]:
    return [item for item in input_items(request.body) if (item.get("type") or "message") in kinds]


@TABLE.always
def call_id(request: Request) -> None:
    for n, item in enumerate(input_items(request.body)):
        for key in ("id", "call_id"):
            demand_length(f"input[{n}].{key}", str(item.get(key)), 64)


@TABLE.always
def orphan_result(request: Request) -> None:
    calls = {item["call_id"] for item in _items(request, *_CALLS)}
    for item in _items(request, *_OUTPUTS):
        if item["call_id"] not in calls:
            raise Refused(f"No tool call found for function call output with call_id {item['call_id']}.", param="input")


@TABLE.always
def unanswered_call(request: Request) -> None:
    answered = {item["call_id"] for item in _items(request, *_OUTPUTS)}
    for item in _items(request, *_CALLS):
        if item["call_id"] not in answered:
            raise Refused(f"No tool output found for function call {item['call_id']}.", param="input")


@TABLE.always
def unstored_item(request: Request) -> None:
    for item in _items(request, "reasoning", "item_reference") if request.body.get("store") is False else ():
        if item.get("id") and not item.get("encrypted_content"):
            rule = "Items are not persisted when `store` is set to false."
            raise Refused(f"Item with id '{item['id']}' not found. {rule}", status=404, param="input")


@TABLE.always
def signature(request: Request) -> None:
    for item in _items(request, "reasoning"):
        if item.get("encrypted_content") and not signatures.is_ours(item["encrypted_content"]):
            message = f"The encrypted content for item {item.get('id')} could not be verified."
            raise Refused(message, code="invalid_encrypted_content")


@TABLE.always
def dangling_reasoning(request: Request) -> None:
    """The API pairs items through its store, so a request that stores nothing is not held to this or the next."""
    items: list[JsonObject] = input_items(request.body) if request.body.get("store") is not False else []
    for item, following in zip(items, [*items[1:], {}], strict=False):
        from_model = following.get("role") == "assistant" or str(following.get("type")).endswith(("_call", "reasoning"))
        if item.get("type") == "reasoning" and item.get("id") and not from_model:
            rule = "of type 'reasoning' was provided without its required following item."
            raise Refused(f"Item '{item['id']}' {rule}", param="input")


@TABLE.always
def dropped_reasoning_item(request: Request) -> None:
    present = {str(item.get("id")) for item in _items(request, "reasoning")}
    for item in _items(request, "message", *_CALLS) if request.body.get("store") is not False else ():
        if (needed := reasoning_before(str(item.get("id")))) and needed not in present:
            rule = f"was provided without its required 'reasoning' item: '{needed}'."
            raise Refused(f"Item '{item['id']}' of type '{item.get('type') or 'message'}' {rule}", param="input")


@TABLE.always
def assistant_input_text(request: Request) -> None:
    for n, item in enumerate(input_items(request.body)):
        parts = item.get("content") if item.get("role") == "assistant" else None
        for m, part in enumerate(parts if isinstance(parts, list) else ()):
            if isinstance(part, dict) and part.get("type") == "input_text":
                message = "Invalid value: 'input_text'. Supported values are: 'output_text' and 'refusal'."
                raise Refused(message, param=f"input[{n}].content[{m}]", code="invalid_value")
