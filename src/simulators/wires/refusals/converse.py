"""What Bedrock's Converse API refuses."""

import re
from collections.abc import Iterator
from itertools import pairwise

from simulators.conversation import JsonObject, Refused, Request, Thought
from simulators.wires import signatures
from simulators.wires.refusals.table import Table, as_read, repeated

TABLE = Table(as_read, overflow=lambda tokens, window: Refused("Input is too long for requested model."))


def _messages(request: Request) -> list[JsonObject]:
    return request.body.get("messages") or []


def _has_managed_prompt(request: Request) -> bool:
    """Such a prompt holds messages and tools of its own."""
    return ":prompt/" in request.model


def _contents(request: Request) -> list[list[JsonObject]]:
    return [message["content"] for message in _messages(request)]


def _placed(request: Request) -> Iterator[tuple[str, JsonObject]]:
    for n, content in enumerate(_contents(request)):
        yield from ((f"messages.{n}.content.{m}", block) for m, block in enumerate(content))


def _ids(content: list[JsonObject], kind: str) -> list[str]:
    """Of the calls or the results, without those of tools that the provider ran."""
    uses = [use for block in content if isinstance(use := block.get("toolUse"), dict)]
    hosted = {str(use.get("toolUseId")) for use in uses if use.get("type") == "server_tool_use"}
    ids = [str(block[kind].get("toolUseId")) for block in content if isinstance(block.get(kind), dict)]
    return [name for name in ids if name not in hosted]


@TABLE.always
def empty_message(request: Request) -> None:
    if not _contents(request) and not _has_managed_prompt(request):
        raise Refused("A conversation must start with a user message. Try again with a conversation that does.")
    for n, content in enumerate(_contents(request)):
        if not content:
            raise Refused(f"The content field in the Message object at messages.{n} is empty.")


@TABLE.always
def blank_text(request: Request) -> None:
    """White space may stand between other texts of a message."""
    for n, content in enumerate(_contents(request)):
        texts = {m: block["text"] for m, block in enumerate(content) if block.get("text") is not None}
        says_something = any(text.strip() for text in texts.values())
        for m, text in texts.items():
            if not (text and says_something):
                problem = f"The text field in the ContentBlock object at messages.{n}.content.{m} is blank."
                raise Refused(f"{problem} Add text to the text field, and try again.")


@TABLE.always
def missing_tool_config(request: Request) -> None:
    uses_tools = any(block.get("toolUse") or block.get("toolResult") for _, block in _placed(request))
    if uses_tools and not request.body.get("toolConfig") and not _has_managed_prompt(request):
        raise Refused("The toolConfig field must be defined when using toolUse and toolResult content blocks.")


@TABLE.always
def repeated_call_id(request: Request) -> None:
    for n, content in enumerate(_contents(request)):
        if twice := repeated(_ids(content, "toolUse")):
            raise Refused(f"The toolUse blocks at messages.{n}.content contain duplicate Ids: {', '.join(twice)}")


@TABLE.always
def orphan_result(request: Request) -> None:
    for n, (before, content) in enumerate(pairwise([[], *_contents(request)])):
        if len(_ids(content, "toolResult")) > len(_ids(before, "toolUse")):
            excess = "exceeds the number of toolUse blocks of previous turn."
            raise Refused(f"The number of toolResult blocks at messages.{n}.content {excess}")


@TABLE.always
def unanswered_call(request: Request) -> None:
    for n, (before, content) in enumerate(pairwise(_contents(request)), 1):
        answered = set(_ids(content, "toolResult"))
        if missing := [name for name in _ids(before, "toolUse") if name not in answered]:
            raise Refused(
                f"Expected toolResult blocks at messages.{n}.content for the following Ids: {', '.join(missing)}"
            )


@TABLE.always
def empty_error_result(request: Request) -> None:
    for place, block in _placed(request):
        if (
            isinstance(result := block.get("toolResult"), dict)
            and result.get("status") == "error"
            and not result.get("content")
        ):
            raise Refused(f"The content field at {place}.toolResult cannot be empty when status value is error.")


@TABLE.always
def signature(request: Request) -> None:
    if "." in request.model and "anthropic." not in request.model:
        return  # The id names another maker, and only Claude checks signatures.
    for n, message in enumerate(request.messages[-len(_contents(request)) :]):
        for m, block in enumerate(message.blocks):
            if isinstance(block, Thought) and block.signature != signatures.sign(block.text):
                problem = f"messages.{n}.content.{m}: Invalid `signature` in `thinking` block"
                raise Refused(f"The model returned the following errors: {problem}")


@TABLE.on_request
def assistant_first(request: Request) -> None:
    if any(message["role"] != "user" for message in _messages(request)[:1]):
        raise Refused("A conversation must start with a user message. Try again with a conversation that does.")


@TABLE.on_request
def name_pattern(request: Request) -> None:
    ids = [name for content in _contents(request) for name in _ids(content, "toolUse")]
    for values, pattern in (
        ([tool.name for tool in request.tools], "[a-zA-Z0-9_-]{1,64}"),
        (ids, "[a-zA-Z0-9_.:-]{1,64}"),
    ):
        for value in values:
            if not re.fullmatch(pattern, value):
                rule = f"Member must satisfy regular expression pattern: {pattern}"
                raise Refused(f"1 validation error detected: Value '{value}' failed to satisfy constraint: {rule}")
