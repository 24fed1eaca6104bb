"""A streamed tool loop through LiteLLM on each of its routes to the provider. Prints the answers."""

import json
import os

import litellm

SCHEMA = {"type": "object", "properties": {"city": {"type": "string"}}, "required": ["city"]}
TOOLS = [{"type": "function", "function": {"name": "get_weather", "parameters": SCHEMA}}]
URL = os.environ["ANTHROPIC_BASE_URL"]
ROUTES = {
    "openai/gpt-4o": f"{URL}/v1",
    "anthropic/claude-sonnet-4-5": URL,
    "gemini/gemini-2.5-flash": f"{URL}/v1beta",
    "azure/gpt-4o": URL,
}

for model, base in ROUTES.items():
    history = [{"role": "user", "content": "Weather?"}]
    while True:
        chunks = list(litellm.completion(model, history, tools=TOOLS, stream=True, api_base=base))
        message = litellm.stream_chunk_builder(chunks).choices[0].message
        if not message.tool_calls:
            break
        history.append(message.model_dump(exclude_none=True))
        for call in message.tool_calls:
            weather = f"sun in {json.loads(call.function.arguments)['city']}"
            history.append({"role": "tool", "tool_call_id": call.id, "content": weather})
    print(message.content)
