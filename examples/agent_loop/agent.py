"""A small agent: it runs tools until the model has an answer."""

import anthropic

TOOLS = [{"name": "get_weather", "input_schema": {"type": "object", "properties": {"city": {"type": "string"}}}}]


def ask(question, get_weather, max_rounds=5):
    client, messages = anthropic.Anthropic(), [{"role": "user", "content": question}]
    for _ in range(max_rounds):
        with client.messages.stream(model="any", max_tokens=1024, tools=TOOLS, messages=messages) as stream:
            reply = stream.get_final_message()
        calls = [block for block in reply.content if block.type == "tool_use"]
        if not calls:
            return reply.content[-1].text
        results = [{"type": "tool_result", "tool_use_id": c.id, "content": get_weather(**c.input)} for c in calls]
        messages += [{"role": "assistant", "content": reply.content}, {"role": "user", "content": results}]
    raise RuntimeError(f"no answer after {max_rounds} rounds")
