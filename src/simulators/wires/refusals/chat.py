"""What OpenAI's Chat Completions API refuses, also behind Azure."""

from simulators.conversation import JsonObject, Refused, Request
from simulators.wires.refusals.openai import (
    demand_length,
    invalid,
    is_foreign,
    negative_limit,
    output_format,
    strict_schema,
    tool_name,
)
from simulators.wires.refusals.table import Table, as_read

TABLE = Table(
    as_read,
    overflow=lambda tokens, window: Refused(
        f"This model's maximum context length is {window} tokens. However, your messages resulted in {tokens} tokens.",
        param="messages",
        code="context_length_exceeded",
    ),
)
TABLE.for_openai(tool_name)
TABLE.for_openai(strict_schema)
TABLE.for_openai(negative_limit)

_MOST_TOOLS = 128


@TABLE.for_openai
def json_not_mentioned(request: Request) -> None:
    wants_any_json = request.output_schema is not None and output_format(request).raw("type") == "json_object"
    if wants_any_json and not any("json" in message.text.lower() for message in request.messages):
        rule = "'messages' must contain the word 'json' in some form, to use 'response_format' of type 'json_object'."
        raise Refused(rule, param="messages")


@TABLE.always
def empty_message(request: Request) -> None:
    empty = "empty array. Expected an array with minimum length 1, but got an empty array instead."
    if not request.body["messages"]:
        raise invalid("messages", empty, "empty_array")
    for n, message in enumerate(request.body["messages"]):
        if message.get("tool_calls") == [] and not is_foreign(request.model):
            raise invalid(f"messages[{n}].tool_calls", empty, "empty_array")


def _calls(message: JsonObject) -> list[str]:
    return [call["id"] for call in message.get("tool_calls") or ()] if message["role"] == "assistant" else []


@TABLE.for_openai
def call_id(request: Request) -> None:
    for n, message in enumerate(request.body["messages"]):
        for m, name in enumerate(_calls(message)):
            demand_length(f"messages[{n}].tool_calls[{m}].id", name, 40)


@TABLE.for_openai
def call_arguments(request: Request) -> None:
    for n, message in enumerate(request.body["messages"]):
        for m, call in enumerate(message["tool_calls"] if _calls(message) else ()):
            if isinstance(function := call.get("function"), dict) and isinstance(function.get("arguments"), dict):
                path = f"messages[{n}].tool_calls[{m}].function.arguments"
                problem = f"Invalid type for '{path}': expected a string, but got an object instead."
                raise Refused(problem, param=path, code="invalid_type")


@TABLE.always
def orphan_result(request: Request) -> None:
    calls: set[str] = set()
    for n, message in enumerate(request.body["messages"]):
        if message["role"] != "tool":
            calls = set(_calls(message))
        elif message["tool_call_id"] not in calls:
            rule = "messages with role 'tool' must be a response to a preceeding message with 'tool_calls'."
            raise Refused(f"Invalid parameter: {rule}", param=f"messages.[{n}].role")


@TABLE.always
def unanswered_call(request: Request) -> None:
    waiting: dict[str, None] = {}
    for message in (*request.body["messages"], {"role": "user"}):
        if message["role"] == "tool":
            waiting.pop(message["tool_call_id"], None)
        elif waiting:
            raise Refused(
                "An assistant message with 'tool_calls' must be followed by tool messages responding to each "
                f"'tool_call_id'. The following tool_call_ids did not have response messages: {', '.join(waiting)}",
                param="messages",
            )
        else:
            waiting = dict.fromkeys(_calls(message))


@TABLE.for_openai
def too_many_tools(request: Request) -> None:
    if (count := len(request.tools)) > _MOST_TOOLS:
        expected = f"Expected an array with maximum length {_MOST_TOOLS}, but got an array with length {count} instead."
        raise invalid("tools", f"array too long. {expected}", "array_above_max_length")


@TABLE.for_openai
def lone_option(request: Request) -> None:
    if request.body.get("stream_options") is not None and not request.stream:
        raise Refused(
            "The 'stream_options' parameter is only allowed when 'stream' is enabled.", param="stream_options"
        )
    if request.body.get("tool_choice") is not None and not request.body.get("tools"):
        rule = "'tool_choice' is only allowed when 'tools' are specified."
        raise Refused(f"Invalid value for 'tool_choice': {rule}", param="tool_choice")


@TABLE.on_request
def reasoning_model_option(request: Request) -> None:
    if request.body.get("max_tokens") is not None:
        advice = "'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead."
        raise Refused(f"Unsupported parameter: {advice}", param="max_tokens", code="unsupported_parameter")
    if (temperature := request.body.get("temperature")) not in (None, 1):
        problem = f"'temperature' does not support {temperature} with this model."
        raise Refused(f"Unsupported value: {problem}", param="temperature", code="unsupported_value")
