"""The ten official clients, unpatched, behind one small interface. Every event is also held to the SDK's own types."""

import json
from dataclasses import dataclass, field

import anthropic
import boto3
import botocore.config
import botocore.validate
import openai
import pydantic
from google import genai
from google.genai import types as google_types
from google.oauth2.credentials import Credentials
from openai.types.chat import ChatCompletion, ChatCompletionChunk
from openai.types.responses import Response, ResponseStreamEvent

KEY = "static-dummy-key"
SCHEMA = {
    "type": "object",
    "properties": {"city": {"type": "string"}},
    "required": ["city"],
    "additionalProperties": False,
}
# The real API sends these, and its SDK has no type for them.
UNTYPED_IN_RESPONSES = ("billing", "frequency_penalty", "presence_penalty", "store", "obfuscation")
TOOL = "get_weather"
PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="


@dataclass
class Heard:
    """A reply as a client's user gets it. It fills up while the stream runs, so it outlives an exception."""

    chunks: list = field(default_factory=list)
    thinking: str = ""
    calls: list = field(default_factory=list)
    stop: str | None = None
    usage: tuple | None = None

    @property
    def text(self):
        return "".join(self.chunks)


def strictly(kind, received, tolerated=()):
    """The SDKs build their objects without validating, so validate what arrived, and allow no unknown field."""
    data = received.model_dump(mode="json", by_alias=True, exclude_unset=True, warnings=False)
    checked = _adapter(kind).validate_json(json.dumps(data), strict=True)
    if type(received).__module__.startswith("openai.types.responses"):
        tolerated = (*tolerated, *UNTYPED_IN_RESPONSES)
    assert set(_unknown_fields(checked)) <= set(tolerated), data


_adapters = {}


def _adapter(kind):
    if id(kind) not in _adapters:
        _adapters[id(kind)] = pydantic.TypeAdapter(kind)
    return _adapters[id(kind)]


def _unknown_fields(value):
    if isinstance(value, pydantic.BaseModel):
        yield from value.model_extra or ()
        value = [getattr(value, name) for name in type(value).model_fields]
    for item in value if isinstance(value, list) else ():
        yield from _unknown_fields(item)


class Driver:
    """One conversation. `options`: tools, schema, max_tokens, stop."""

    model = "sim-model"

    def __init__(self, url, key=KEY, timeout=30, retries=0):
        self.client = self.connect(url, key, timeout, retries)
        self.history = []
        self.heard = Heard()

    def ask(self, prompt, *, stream=True, image=False, **options):
        self.history.append(self.user(prompt, image))
        return self.send(stream, options)

    def answer(self, results, *, stream=True, **options):
        self.history += self.results(list(zip(self.heard.calls, results, strict=True)))
        return self.send(stream, options)

    def send(self, stream, options):
        self.heard = Heard()
        self.exchange(stream, **options)
        return self.heard


class Messages(Driver):
    wire, family = "anthropic", "anthropic"

    def connect(self, url, key, timeout, retries):
        return anthropic.Anthropic(base_url=url, api_key=key, timeout=timeout, max_retries=retries)

    def user(self, prompt, image):
        picture = [{"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": PIXEL}}]
        return {"role": "user", "content": [*picture, {"type": "text", "text": prompt}] if image else prompt}

    def results(self, pairs):
        blocks = [{"type": "tool_result", "tool_use_id": call[0], "content": text} for call, text in pairs]
        return [{"role": "user", "content": blocks}]

    def exchange(self, stream, tools=False, schema=None, max_tokens=1024, stop=None):
        request = {"model": self.model, "max_tokens": max_tokens, "messages": self.history}
        request |= {"tools": [{"name": TOOL, "input_schema": SCHEMA}]} if tools else {}
        request |= {"output_config": {"format": {"type": "json_schema", "schema": schema}}} if schema else {}
        request |= {"stop_sequences": [stop]} if stop else {}
        message = self.streamed(request) if stream else self.client.messages.create(**request)
        if not stream:
            strictly(anthropic.types.Message, message)
            self.heard.chunks = [block.text for block in message.content if block.type == "text"]
        self.heard.thinking = "".join(block.thinking for block in message.content if block.type == "thinking")
        self.heard.calls = [(b.id, b.name, b.input) for b in message.content if b.type == "tool_use"]
        self.heard.stop, self.heard.usage = (
            message.stop_reason,
            (message.usage.input_tokens, message.usage.output_tokens),
        )
        self.history.append({"role": "assistant", "content": message.content})

    def streamed(self, request):
        with self.client.messages.stream(**request) as events:
            for event in events:
                if event.type in ("message_start", "content_block_start", "content_block_delta", "message_delta"):
                    strictly(anthropic.types.RawMessageStreamEvent, event)
                if event.type == "text":
                    self.heard.chunks.append(event.text)
            return events.get_final_message()


class MessagesOnBedrock(Messages):
    wire, model = "bedrock-converse", "us.anthropic.sim-model-v1:0"

    def connect(self, url, key, timeout, retries):
        keys = {"aws_access_key": key, "aws_secret_key": "dummy", "aws_region": "us-east-1"}
        return anthropic.AnthropicBedrock(base_url=url, timeout=timeout, max_retries=retries, **keys)


class MessagesOnVertex(Messages):
    wire = "vertex-native"

    def connect(self, url, key, timeout, retries):
        account = {"access_token": key, "project_id": "project", "region": "us-east5"}
        return anthropic.AnthropicVertex(base_url=f"{url}/v1", timeout=timeout, max_retries=retries, **account)


class MessagesOnFoundry(Messages):
    wire = "azure-foundry"

    def connect(self, url, key, timeout, retries):
        return anthropic.AnthropicFoundry(
            base_url=f"{url}/anthropic", api_key=key, timeout=timeout, max_retries=retries
        )


class Chat(Driver):
    wire, family = "openai-chat", "chat"

    def connect(self, url, key, timeout, retries):
        return openai.OpenAI(base_url=f"{url}/v1", api_key=key, timeout=timeout, max_retries=retries)

    def user(self, prompt, image):
        picture = {"type": "image_url", "image_url": {"url": f"data:image/png;base64,{PIXEL}"}}
        return {"role": "user", "content": [picture, {"type": "text", "text": prompt}] if image else prompt}

    def results(self, pairs):
        return [{"role": "tool", "tool_call_id": call[0], "content": text} for call, text in pairs]

    def exchange(self, stream, tools=False, schema=None, max_tokens=1024, stop=None):
        request = {"model": self.model, "messages": self.history, "max_completion_tokens": max_tokens, "stop": stop}
        request |= {"tools": [{"type": "function", "function": {"name": TOOL, "parameters": SCHEMA}}]} if tools else {}
        if schema:
            request["response_format"] = {"type": "json_schema", "json_schema": {"name": "out", "schema": schema}}
        completion = self.streamed(request) if stream else self.client.chat.completions.create(**request)
        message = completion.choices[0].message
        if not stream:
            strictly(ChatCompletion, completion, ["reasoning_content"])
            self.heard.chunks = [message.content or message.refusal or ""]
        self.heard.thinking = getattr(message, "reasoning_content", "")
        self.heard.stop = completion.choices[0].finish_reason
        self.heard.usage = completion.usage and (completion.usage.prompt_tokens, completion.usage.completion_tokens)
        self.heard.calls = [(c.id, c.function.name, json.loads(c.function.arguments)) for c in message.tool_calls or ()]
        self.history.append(message.model_dump(exclude_none=True, warnings=False))

    def streamed(self, request):
        with self.client.chat.completions.stream(**request, stream_options={"include_usage": True}) as events:
            for event in events:
                # Azure's own opening chunk has no id, and does not fit OpenAI's type.
                if event.type == "chunk" and (event.chunk.id or self.wire != "azure-foundry"):
                    strictly(ChatCompletionChunk, event.chunk, ["reasoning_content"])
                if event.type in ("content.delta", "refusal.delta") and event.delta:
                    self.heard.chunks.append(event.delta)
            return events.current_completion_snapshot


class ChatOnAzure(Chat):
    wire = "azure-foundry"

    def connect(self, url, key, timeout, retries):
        return openai.AzureOpenAI(
            azure_endpoint=url, api_key=key, api_version="2024-10-21", timeout=timeout, max_retries=retries
        )


class Responses(Chat):
    wire, family = "openai-responses", "responses"

    def user(self, prompt, image):
        picture = {"type": "input_image", "image_url": f"data:image/png;base64,{PIXEL}"}
        return {"role": "user", "content": [picture, {"type": "input_text", "text": prompt}] if image else prompt}

    def results(self, pairs):
        return [{"type": "function_call_output", "call_id": call[0], "output": text} for call, text in pairs]

    def exchange(self, stream, tools=False, schema=None, max_tokens=1024):
        request = {"model": self.model, "input": self.history, "max_output_tokens": max_tokens}
        request |= (
            {"tools": [{"type": "function", "name": TOOL, "parameters": SCHEMA, "strict": True}]} if tools else {}
        )
        request |= {"text": {"format": {"type": "json_schema", "name": "out", "schema": schema}}} if schema else {}
        if (response := self.streamed(request) if stream else self.client.responses.create(**request)) is None:
            return
        if not stream:
            strictly(Response, response)
            parts = [part for item in response.output if item.type == "message" for part in item.content]
            self.heard.chunks = [part.refusal if part.type == "refusal" else part.text for part in parts]
        self.heard.thinking = "".join(
            s.text for item in response.output if item.type == "reasoning" for s in item.summary
        )
        self.heard.calls = [
            (i.call_id, i.name, json.loads(i.arguments)) for i in response.output if i.type == "function_call"
        ]
        self.heard.stop = response.incomplete_details.reason if response.incomplete_details else response.status
        self.heard.usage = (response.usage.input_tokens, response.usage.output_tokens)
        self.history += response.output

    def streamed(self, request):
        response = None
        for number, event in enumerate(self.client.responses.create(**request, stream=True)):
            strictly(ResponseStreamEvent, event)
            assert event.sequence_number == number
            if event.type in ("response.output_text.delta", "response.refusal.delta"):
                self.heard.chunks.append(event.delta)
            if event.type in ("response.completed", "response.incomplete"):
                response = event.response
        return response


class Gemini(Driver):
    wire, family = "google", "google"

    def connect(self, url, key, timeout, retries):
        return genai.Client(api_key=key, vertexai=False, http_options={"base_url": url, "timeout": int(timeout * 1000)})

    def user(self, prompt, image):
        picture = [{"inline_data": {"mime_type": "image/png", "data": PIXEL}}] if image else []
        return {"role": "user", "parts": [*picture, {"text": prompt}]}

    def results(self, pairs):
        parts = [{"function_response": {"name": call[1], "response": {"output": text}}} for call, text in pairs]
        return [{"role": "user", "parts": parts}]

    def exchange(self, stream, tools=False, schema=None, max_tokens=1024, stop=None):
        config = {"max_output_tokens": max_tokens, "stop_sequences": [stop] if stop else None}
        config |= (
            {"tools": [{"function_declarations": [{"name": TOOL, "parameters_json_schema": SCHEMA}]}]} if tools else {}
        )
        config |= {"response_mime_type": "application/json", "response_json_schema": schema} if schema else {}
        models, request = self.client.models, {"model": self.model, "contents": list(self.history), "config": config}
        for chunk in models.generate_content_stream(**request) if stream else [models.generate_content(**request)]:
            self.take(chunk)

    def take(self, chunk):
        [candidate] = chunk.candidates
        for part in candidate.content.parts:
            if part.function_call:
                self.heard.calls.append((part.function_call.id, part.function_call.name, part.function_call.args))
            elif part.thought:
                self.heard.thinking += part.text
            elif part.text:
                self.heard.chunks.append(part.text)
        self.history.append(candidate.content)
        if candidate.finish_reason:
            assert candidate.finish_reason.name in google_types.FinishReason.__members__
            usage = chunk.usage_metadata
            self.heard.stop = candidate.finish_reason.value
            self.heard.usage = (
                usage.prompt_token_count,
                usage.candidates_token_count + (usage.thoughts_token_count or 0),
            )


class GeminiOnVertex(Gemini):
    wire = "vertex-native"

    def connect(self, url, key, timeout, retries):
        account = {"project": "project", "location": "us-central1", "credentials": Credentials(key)}
        return genai.Client(vertexai=True, http_options={"base_url": url, "timeout": int(timeout * 1000)}, **account)


_aws = boto3.Session(region_name="us-east-1", aws_access_key_id=KEY, aws_secret_access_key="dummy")


def aws_client(service, url, key=KEY, timeout=30, retries=0):
    config = botocore.config.Config(read_timeout=timeout, retries={"total_max_attempts": retries + 1})
    return _aws.client(service, endpoint_url=url, aws_access_key_id=key, aws_secret_access_key="dummy", config=config)


class Converse(Driver):
    wire, family = "bedrock-converse", "converse"
    model = "arn:aws:bedrock:us-east-1:123456789012:inference-profile/sim-model-v1:0"

    def connect(self, url, key, timeout, retries):
        return aws_client("bedrock-runtime", url, key, timeout, retries)

    def user(self, prompt, image):
        picture = [{"image": {"format": "png", "source": {"bytes": b"png"}}}] if image else []
        return {"role": "user", "content": [*picture, {"text": prompt}]}

    def results(self, pairs):
        blocks = [{"toolResult": {"toolUseId": call[0], "content": [{"text": text}]}} for call, text in pairs]
        return [{"role": "user", "content": blocks}]

    def exchange(self, stream, tools=False, schema=None, max_tokens=1024, stop=None):
        limits = {"maxTokens": max_tokens, "stopSequences": [stop] if stop else []}
        request = {"modelId": self.model, "messages": self.history, "inferenceConfig": limits}
        request |= (
            {"toolConfig": {"tools": [{"toolSpec": {"name": TOOL, "inputSchema": {"json": SCHEMA}}}]}} if tools else {}
        )
        if schema:
            structure = {"jsonSchema": {"schema": json.dumps(schema)}}
            request["outputConfig"] = {"textFormat": {"type": "json_schema", "structure": structure}}
        response = self.streamed(request) if stream else self.client.converse(**request)
        content = response["output"]["message"]["content"]
        if not stream:
            self.hold_to(
                "ConverseResponse", {key: value for key, value in response.items() if key != "ResponseMetadata"}
            )
            self.heard.chunks = [block["text"] for block in content if "text" in block]
        self.heard.thinking = "".join(
            b["reasoningContent"]["reasoningText"]["text"] for b in content if "reasoningContent" in b
        )
        self.heard.calls = [(use["toolUseId"], use["name"], use["input"]) for b in content if (use := b.get("toolUse"))]
        self.heard.stop = response.get("stopReason")
        self.heard.usage = "usage" in response and (response["usage"]["inputTokens"], response["usage"]["outputTokens"])
        self.history.append({"role": "assistant", "content": content})

    def hold_to(self, shape, value):
        botocore.validate.validate_parameters(value, self.client.meta.service_model.shape_for(shape))

    def streamed(self, request):
        response, blocks = {}, {}
        for event in self.client.converse_stream(**request)["stream"]:
            self.hold_to("ConverseStreamOutput", event)
            [(name, data)] = event.items()
            if name == "contentBlockStart":
                blocks[data["contentBlockIndex"]] = {"toolUse": {**data["start"]["toolUse"], "input": ""}}
            elif name == "contentBlockDelta":
                self.extend(blocks.setdefault(data["contentBlockIndex"], {}), data["delta"])
            elif name == "contentBlockStop" and (use := blocks[data["contentBlockIndex"]].get("toolUse")):
                use["input"] = json.loads(use["input"])
            else:
                response |= data
        return {**response, "output": {"message": {"content": list(blocks.values())}}}

    def extend(self, block, delta):
        if "text" in delta:
            self.heard.chunks.append(delta["text"])
            block["text"] = block.get("text", "") + delta["text"]
        elif "toolUse" in delta:
            block["toolUse"]["input"] += delta["toolUse"]["input"]
        else:
            reasoning = block.setdefault("reasoningContent", {"reasoningText": {"text": "", "signature": ""}})
            for key, piece in delta["reasoningContent"].items():
                reasoning["reasoningText"][key] += piece


DRIVERS = [
    Messages,
    MessagesOnBedrock,
    MessagesOnVertex,
    MessagesOnFoundry,
    Chat,
    Responses,
    ChatOnAzure,
    Gemini,
    GeminiOnVertex,
    Converse,
]
