"""An agent that no fault can mislead: it has a timeout, leaves retries to the SDK, and wants each reply whole."""

import json

import openai

CITY = {"type": "object", "properties": {"city": {"type": "string"}}, "required": ["city"]}
TOOLS = [{"type": "function", "function": {"name": "get_weather", "parameters": CITY}}]


def ask(question, get_weather, timeout=60, max_rounds=5):
    messages = [{"role": "user", "content": question}]
    with openai.OpenAI(timeout=timeout) as client:
        for _ in range(max_rounds):
            reply = whole_reply(client, messages)
            if not reply.tool_calls:
                return reply.content
            messages.append(reply)
            for call in reply.tool_calls:
                result = get_weather(**json.loads(call.function.arguments))
                messages.append({"role": "tool", "tool_call_id": call.id, "content": result})
    raise RuntimeError(f"no answer after {max_rounds} rounds")


def whole_reply(client, messages):
    with client.chat.completions.stream(model="any", messages=messages, tools=TOOLS) as stream:
        [choice] = stream.get_final_completion().choices
    if choice.finish_reason not in ("stop", "tool_calls"):
        raise RuntimeError("the reply ended early")
    return choice.message
