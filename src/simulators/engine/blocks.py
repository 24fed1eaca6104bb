"""Turns a scripted reply's blocks into text, thoughts, the client's own calls, and asides."""

from __future__ import annotations

import re
from itertools import islice
from typing import TYPE_CHECKING

from simulators.conversation import (
    DRY_MARK,
    FAKE_HEADER,
    Aside,
    Call,
    Code,
    Json,
    JsonObject,
    Native,
    ReplyBlock,
    Search,
    Situation,
    Source,
    Text,
    Thought,
    Tool,
    compact_json,
)
from simulators.engine import output_tools
from simulators.engine.answer import Client, Miss
from simulators.engine.conditions import glob_matches
from simulators.engine.templates import Renderer
from simulators.seeded import digest

if TYPE_CHECKING:
    from simulators.engine.script import Block, Calling, Hosted, Speech, Structured, Verbatim

_EFFECTFUL_KINDS = ("shell", "write", "edit")
# The rest of a longer text comes in one: chunks take many times the memory of their text.
_MOST_CHUNKS = 100_000
# Each word with the space before it, as models stream them.
_WORD = re.compile(r"\s*\S+|\s+")
_JSON_CHUNK = re.compile(r".{1,16}", re.DOTALL)


def _chunks(text: str, chunk: re.Pattern[str]) -> list[str]:
    chunks = [found[0] for found in islice(chunk.finditer(text), _MOST_CHUNKS)]
    rest = text[sum(map(len, chunks)) :]
    return [*chunks, rest] if rest else chunks


class BlockWriter:
    def __init__(self, situation: Situation, client: Client, renderer: Renderer, reply_id: str) -> None:
        self._situation = situation
        self._client = client
        self._renderer = renderer
        self._reply_id = reply_id
        self._to_fake = FAKE_HEADER in situation.request.headers
        self.blocks: list[ReplyBlock] = []
        self.asides: list[tuple[int, Aside]] = []
        self.returns: list[JsonObject | None] = []
        self.needs: list[str] = []
        """The provider's own tools that the request has to offer."""

    def add(self, block: Block) -> None:
        if block["kind"] == "say" or block["kind"] == "think":
            self._speak(block)
        elif block["kind"] == "json":
            self._structure(block)
        elif block["kind"] == "omitted":
            self.blocks.append(Thought(""))
        elif block["kind"] == "search" or block["kind"] == "code":
            self._host(block)
        elif block["kind"] == "native":
            self._pass_on(block)
        else:
            self._call(block)

    def _speak(self, block: Speech) -> None:
        chunks: list[str] = self._renderer.render(block["chunks"])
        if text := "".join(chunks):
            chunks = _chunks(text, _WORD) if block["by_word"] else chunks
            cited = tuple(self._citation(self._renderer.render(citation)) for citation in block.get("cite", ()))
            self.blocks.append(Text(text, chunks, cited) if block["kind"] == "say" else Thought(text, chunks))

    def _citation(self, cited: JsonObject) -> Source | Native:
        """What the scenario leaves out comes from the search that found the page."""
        if "native" in cited:
            return Native(*cited["native"])
        found = (page for _, aside in self.asides if isinstance(aside, Search) for page in aside.results)
        page = next((page for page in found if page.url == cited["url"]), Source(cited["url"]))
        return Source(page.url, cited["title"] or page.title, cited["text"] or page.text)

    def _host(self, block: Hosted) -> None:
        details = self._renderer.render(block["details"])
        if block["kind"] == "search":
            self._set_aside(Search(details["query"], [Source(**page) for page in details["results"]]))
        else:
            self._set_aside(Code(**details))
        if block["offered"]:
            self.needs.append(block["kind"])

    def _pass_on(self, block: Verbatim) -> None:
        data = self._renderer.render(block["data"])
        call = data.get("functionCall")
        name = str((call if isinstance(call, dict) else data).get("name"))
        if name in self._client.effectful_tools and not block["execute"]:
            raise Miss(f"a native call of `{name}` would really run, and the scenario does not say `execute: true`")
        self._set_aside(Native(block["codec"], data))

    def _set_aside(self, aside: Aside) -> None:
        self.asides.append((len(self.blocks), aside))

    def _structure(self, block: Structured) -> None:
        request = self._situation.request
        tool = None if request.output_schema else self._tool(request.forced_tool or self._client.output_tool)
        candidates = [] if tool else self._tools_to_choose_from()
        if block["value"] is None:
            if not request.output_schema:
                tool = tool or output_tools.likeliest(candidates)
            if (schema := tool.schema if tool else request.output_schema) is None:
                raise Miss("`json: auto` needs a schema, and the request asks for no structured output")
            value = self._invent(schema)
        else:
            value = self._renderer.render(block["value"])
        if candidates and not tool:
            tool = output_tools.fitting(candidates, value)
        text = value if request.bare_output and isinstance(value, str) and not tool else compact_json(value)
        if tool:
            self._add_call(self._client.addressed(Call("", tool.name, text), tool))
        else:
            self.blocks.append(Text(text, _chunks(text, _JSON_CHUNK)))

    def _tools_to_choose_from(self) -> list[Tool]:
        """There are none unless the request demands a call."""
        request = self._situation.request
        return [
            tool
            for tool in (request.tools if request.tool_choice.mode == "required" else ())
            if tool.name in (request.tool_choice.among or [tool.name])
            and not (tool.freeform or tool.name in self._client.effectful_tools)
        ]

    def _call(self, block: Calling) -> None:
        call = self._named_call(block) if block["kind"] == "call" else self._portable_call(block)
        effectful = block["kind"] in _EFFECTFUL_KINDS or (
            block["kind"] == "call" and call.name in self._client.effectful_tools
        )
        if effectful and not block["execute"] and not self._to_fake:
            receiver = f"the real {self._situation.cli}" if self._situation.cli else "this client"
            raise Miss(f"{receiver} would really run `{call.name}`, and the scenario does not say `execute: true`")
        tool = self._tool(call.name)
        if tool is None and block["offered"]:
            offered = ", ".join(tool.name for tool in self._situation.tools) or "none"
            advice = self._client.why_not_offered(call.name) or "`offered: false` sends the call anyway."
            raise Miss(f"it calls `{call.name}`, which the request does not offer (offered: {offered}). {advice}")
        returns = self._renderer.render(block["returns"]) if block["returns"] and self._to_fake else None
        dry = self._to_fake and (not block["execute"] if effectful else returns is not None)
        self._add_call(self._client.addressed(call, tool), dry, returns)

    def _named_call(self, block: Calling) -> Call:
        name = self._renderer.text(block["name"])
        if block["args"] is None:
            tool = self._tool(name)
            arguments = compact_json(self._invent(tool.schema if tool else {}))
        else:
            value = self._renderer.render(block["args"])
            arguments = value if block["raw"] else compact_json(value)
        return Call("", name, arguments, block["namespace"])

    def _portable_call(self, block: Calling) -> Call:
        args = self._renderer.render(block["args"] or [])
        return self._client.portable(block["kind"], args, self._situation, block["execute"])

    def _add_call(self, call: Call, dry: bool = False, returns: JsonObject | None = None) -> None:
        token = digest(self._reply_id, len(self.returns))
        self.blocks.append(call._replace(id=DRY_MARK + token[len(DRY_MARK) :] if dry else token))
        self.returns.append(returns)

    def _tool(self, name: str) -> Tool | None:
        return next((tool for tool in self._situation.tools if name and glob_matches(name, tool.name)), None)

    def _invent(self, schema: JsonObject) -> Json:
        from simulators.engine.invention import invent

        return invent(schema, self._renderer.faker)
