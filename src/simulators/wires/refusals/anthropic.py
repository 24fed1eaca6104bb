"""What Anthropic's Messages API refuses, also behind Bedrock, Vertex and Foundry."""

import json
import re
from collections import defaultdict
from collections.abc import Hashable, Iterator
from itertools import pairwise

import orjson

from simulators.conversation import Call, Json, JsonObject, Message, Refused, Request, Result
from simulators.wires import signatures
from simulators.wires.fields import Fields
from simulators.wires.refusals.schemas import is_json_schema
from simulators.wires.refusals.table import Table, repeated

_THINKING = ("thinking", "redacted_thinking")
_SMALLEST_BUDGET = 1024
_MOST_CACHE_MARKS = 4
_STRICT_VERSION = "2026-10-21"
_CALL_ID = re.compile("[a-zA-Z0-9_-]+")
_TOOL_NAME = re.compile("[a-zA-Z0-9_-]{1,128}")

Placed = tuple[int, int, JsonObject]
"""A block, after the index of its message and its index there."""


def _blocks(content: Json) -> list[JsonObject]:
    return [{"type": "text", "text": content}] if isinstance(content, str) and content else content or []


class _Indexed:
    """A request, with its blocks sorted in one pass. Messages and tools before the given ones are left out of that."""

    def __init__(self, request: Request, first_message: int = 0, first_tool: int = 0) -> None:
        self.body, self.headers = request.body, request.headers
        self.max_tokens, self.cache_marks = request.max_tokens, request.cache_marks
        self.messages = list(enumerate(self.body["messages"][first_message:], first_message))
        self.tools = list(enumerate((self.body.get("tools") or ())[first_tool:], first_tool))
        self.placed = defaultdict[str, list[Placed]](list)
        """By type."""
        self.turns: list[tuple[str, list[Placed]]] = []
        """Neighbours of one role count as one message, and system messages do not come between them."""
        for n, message in self.messages:
            role = message["role"]
            if role != "system" and not (self.turns and self.turns[-1][0] == role):
                self.turns.append((role, []))
            for m, block in enumerate(_blocks(message.get("content"))):
                self.placed[block["type"]].append(placed := (n, m, block))
                if role != "system":
                    self.turns[-1][1].append(placed)


class _Ids:
    def __init__(self) -> None:
        self.have_repeats = False
        self._seen: set[tuple[type, str]] = set()

    def take(self, message: Message) -> None:
        for block in message.blocks:
            if isinstance(block, Call | Result):
                key = type(block), block.id if isinstance(block, Call) else block.call_id
                self.have_repeats |= key in self._seen
                self._seen.add(key)


def _news(request: Request, checks: Hashable) -> _Indexed:
    """From the last reply that began among the unchanged messages. Only a repeated id links to anything before it."""
    recall, messages, passed = request.recall, request.body["messages"], (checks, _is_strict(request))
    have_repeats = recall.fold(_Ids, request.messages).have_repeats
    unchanged = recall.unchanged((passed, "messages"), [] if have_repeats else messages)
    replies = (
        n
        for n in reversed(range(1, unchanged))
        if messages[n]["role"] == "assistant" and messages[n]["content"] and messages[n - 1]["role"] == "user"
    )
    return _Indexed(request, next(replies, 0), recall.unchanged((passed, "tools"), request.body.get("tools") or []))


def _is_strict(request: Request | _Indexed) -> bool:
    return _STRICT_VERSION in (request.headers.get("anthropic-version"), request.body.get("anthropic_version"))


TABLE = Table(_Indexed, lambda tokens, window: Refused(f"prompt is too long: {tokens} tokens > {window} maximum"))
TABLE.view_of_news = _news


def _ids(blocks: list[Placed], kind: str, key: str) -> dict[str, int]:
    return {block[key]: n for n, _, block in blocks if block["type"] == kind}


def _runs_on(result: JsonObject) -> bool:
    """Later messages may bring more results for its call."""
    return result.get("status") == "running"


def _custom_tools(request: _Indexed) -> Iterator[tuple[int, JsonObject]]:
    return ((n, tool) for n, tool in request.tools if tool.get("type") in (None, "custom"))


def _thinking(request: _Indexed) -> Fields:
    return Fields(request.body).child("thinking")


@TABLE.always
def lone_surrogate(request: _Indexed) -> None:
    try:
        orjson.dumps({**request.body, "messages": request.messages, "tools": request.tools})
    except orjson.JSONEncodeError:
        if found := re.search("[\ud800-\udfff]", json.dumps(request.body, ensure_ascii=False)):
            problem = f"no low surrogate in string: line 1 column {found.end()}"
            raise Refused(f"The request body is not valid JSON: {problem}") from None


@TABLE.always
def missing_max_tokens(request: _Indexed) -> None:
    if request.max_tokens is None:
        raise Refused("max_tokens: Field required")


@TABLE.always
def empty_message(request: _Indexed) -> None:
    if not (messages := request.body["messages"]):
        raise Refused("messages: at least one message is required")
    for n, message in request.messages:
        may_be_empty = message["role"] == "system" or (message["role"] == "assistant" and n == len(messages) - 1)
        if not message.get("content") and not may_be_empty:
            rule = "all messages must have non-empty content except for the optional final assistant message"
            raise Refused(f"messages.{n}: {rule}")


@TABLE.always
def blank_text(request: _Indexed) -> None:
    system = [("system", block) for block in _blocks(request.body.get("system")) if block["type"] == "text"]
    for place, block in (*system, *(("messages", block) for _, _, block in request.placed["text"])):
        if not block["text"] or block["text"].isspace():
            demand = "contain non-whitespace text" if block["text"] else "be non-empty"
            raise Refused(f"{place}: text content blocks must {demand}")


@TABLE.always
def call_id(request: _Indexed) -> None:
    for n, m, block in request.placed["tool_use"]:
        if not _CALL_ID.fullmatch(block["id"]):
            raise Refused(f"messages.{n}.content.{m}.tool_use.id: String should match pattern '^[a-zA-Z0-9_-]+$'")


@TABLE.always
def repeated_call_id(request: _Indexed) -> None:
    seen = set()
    for n, m, block in request.placed["tool_use"]:
        if block["id"] in seen:
            raise Refused(f"messages.{n}.content.{m}: `tool_use` ids must be unique")
        seen.add(block["id"])


@TABLE.always
def orphan_result(request: _Indexed) -> None:
    running = {block["tool_use_id"] for _, _, block in request.placed["tool_result"] if _runs_on(block)}
    begun: set[str] = set()
    for (_, before), (_, blocks) in pairwise([("", []), *request.turns]):
        calls = _ids(before, "tool_use", "id")
        begun |= running & calls.keys()
        for n, m, block in blocks:
            if block["type"] == "tool_result" and (name := block["tool_use_id"]) not in calls and name not in begun:
                raise Refused(
                    f"messages.{n}.content.{m}: unexpected `tool_use_id` found in `tool_result` blocks: "
                    f"{block['tool_use_id']}. Each `tool_result` block must have a corresponding `tool_use` block "
                    "in the previous message."
                )


@TABLE.always
def repeated_result(request: _Indexed) -> None:
    seen = set()
    for n, m, block in request.placed["tool_result"]:
        if block["tool_use_id"] in seen:
            raise Refused(
                f"messages.{n}.content.{m}: each tool_use must have a single result. "
                f"Found multiple `tool_result` blocks with id: {block['tool_use_id']}"
            )
        if not _runs_on(block):
            seen.add(block["tool_use_id"])


def _demand_results(blocks: list[Placed], following: list[Placed]) -> None:
    if not (calls := _ids(blocks, "tool_use", "id")):
        return
    answered = _ids(following, "tool_result", "tool_use_id")
    if missing := [name for name in calls if name not in answered]:
        raise Refused(
            f"messages.{calls[missing[0]]}: `tool_use` ids were found without `tool_result` blocks immediately after: "
            f"{', '.join(missing)}. Each `tool_use` block must have a corresponding `tool_result` block in the next "
            "message."
        )


@TABLE.always
def unanswered_call(request: _Indexed) -> None:
    for (_, blocks), (_, following) in pairwise([*request.turns, ("", [])]):
        _demand_results(blocks, following)


@TABLE.on_request
def text_before_result(request: _Indexed) -> None:
    for (_, blocks), (_, following) in pairwise(request.turns):
        kinds = [block["type"] for _, _, block in following]
        _demand_results(blocks, following[: kinds.index("text")] if "text" in kinds else following)


@TABLE.always
def signature(request: _Indexed) -> None:
    latest = max((n for n, message in request.messages if message["role"] == "assistant"), default=0)
    for n, m, block in request.placed["thinking"]:
        if block.get("signature") is None:
            raise Refused(f"messages.{n}.content.{m}.thinking.signature: Field required")
        if block["signature"] == signatures.sign(block["thinking"]):
            continue
        if n == latest and signatures.is_ours(block["signature"]):
            raise Refused(
                f"messages.{n}.content.{m}: `thinking` or `redacted_thinking` blocks in the latest assistant message "
                "cannot be modified. These blocks must remain as they were in the original response."
            )
        raise Refused(f"messages.{n}.content.{m}: Invalid `signature` in `thinking` block")


@TABLE.on_request
def dropped_reasoning(request: _Indexed) -> None:
    replies = [blocks for role, blocks in request.turns if role == "assistant" and blocks]
    if _thinking(request).raw("type") == "enabled" and replies and _ids(replies[-1], "tool_use", "id"):
        n, _, first = replies[-1][0]
        if first["type"] not in _THINKING:
            expected = "Expected `thinking` or `redacted_thinking`"
            raise Refused(f"messages.{n}.content.0.type: {expected}, but found `{first['type']}`.")


@TABLE.always
def thinking_budget(request: _Indexed) -> None:
    if _thinking(request).raw("type") != "enabled":
        return
    budget = _thinking(request).need("budget_tokens", int)
    if budget < _SMALLEST_BUDGET:
        raise Refused(f"thinking.enabled.budget_tokens: Input should be greater than or equal to {_SMALLEST_BUDGET}")
    # Interleaved thinking spreads one budget over all the replies of a turn.
    betas = f"{request.headers.get('anthropic-beta')} {request.body.get('anthropic_beta')}"
    if request.max_tokens is not None and budget >= request.max_tokens and "interleaved-thinking" not in betas:
        raise Refused("`max_tokens` must be greater than `thinking.budget_tokens`.")


@TABLE.on_request
def thinking_with_forced_tool(request: _Indexed) -> None:
    forced = Fields(request.body).child("tool_choice").raw("type") in ("any", "tool")
    if forced and _thinking(request).raw("type") == "enabled":
        raise Refused("Thinking may not be enabled when tool_choice forces tool use.")


@TABLE.always
def tool_name(request: _Indexed) -> None:
    for n, tool in _custom_tools(request):
        if not _TOOL_NAME.fullmatch(tool.get("name") or ""):
            raise Refused(f"tools.{n}.custom.name: String should match pattern '^[a-zA-Z0-9_-]{{1,128}}$'")
    if repeated(tool["name"] for tool in request.body.get("tools") or () if tool.get("name")):
        raise Refused("tools: Tool names must be unique.")


@TABLE.always
def tool_schema(request: _Indexed) -> None:
    for n, tool in _custom_tools(request):
        place, schema = f"tools.{n}.custom.input_schema", tool.get("input_schema")
        if schema is None:
            raise Refused(f"{place}: Field required")
        if schema.keys() & {"oneOf", "allOf", "anyOf"}:
            raise Refused(f"{place}: input_schema does not support oneOf, allOf, or anyOf at the top level")
        if not is_json_schema(schema):
            raise Refused(f"{place}: JSON schema is invalid. It must match JSON Schema draft 2020-12")


@TABLE.always
def cache_marks(request: _Indexed) -> None:
    if len(request.cache_marks or ()) < 2:
        return
    body = request.body
    contents = [block for message in body["messages"] for block in _blocks(message.get("content"))]
    holders = [*(body.get("tools") or ()), *_blocks(body.get("system")), *contents, body]
    lifetimes = [
        Fields(holder).child("cache_control").raw("ttl") or "5m" for holder in holders if holder.get("cache_control")
    ]
    if len(lifetimes) > _MOST_CACHE_MARKS:
        limit = f"A maximum of {_MOST_CACHE_MARKS} blocks with cache_control may be provided."
        raise Refused(f"{limit} Found {len(lifetimes)}.")
    if ("5m", "1h") in pairwise(lifetimes):
        raise Refused(
            "cache_control.ttl: a ttl='1h' cache_control block must not come after a ttl='5m' cache_control block"
        )


@TABLE.always
def retired_field(request: _Indexed) -> None:
    if not _is_strict(request):
        return
    messages = request.body["messages"]
    places: list[str] = [key for key in ("temperature", "top_p", "top_k") if key in request.body]
    for n, m, _ in request.placed["document"]:
        places += [f"messages.{n}.content.{m}.document"] * (messages[n]["role"] == "assistant")
    for n, m, block in request.placed["text"]:
        places += [f"messages.{n}.content.{m}.citations"] * bool(
            messages[n]["role"] == "user" and block.get("citations")
        )
    if places:
        raise Refused(f"{places[0]}: Extra inputs are not permitted")


@TABLE.on_request
def prefill(request: _Indexed) -> None:
    if [role for role, _ in request.turns[-1:]] == ["assistant"]:
        raise Refused(
            "This model does not support assistant message prefill. The conversation must end with a user message."
        )


@TABLE.on_request
def misplaced_system(request: _Indexed) -> None:
    roles = ["", *(message["role"] for message in request.body["messages"]), "assistant"]
    for n, (before, role, after) in enumerate(zip(roles, roles[1:], roles[2:], strict=False)):
        if role == "system" and after == "user":
            raise Refused(f"messages.{n}: role 'system' must precede an 'assistant' message or end the array")
        if role == "system" and before not in ("user", "system"):
            raise Refused(f"messages.{n}: role 'system' must follow a 'user' message")
