"""One reply on its way in: an entry for each block, shown at once and kept when the reply is whole."""

from __future__ import annotations

import time

from simulators.conversation import Call, JsonObject, Reply, ReplyBlock, Text, Thought, Usage, count_tokens
from simulators.harness.claude.conversation.participant import Participant
from simulators.harness.claude.settings import models
from simulators.harness.claude.tools import declarations
from simulators.harness.formats import lenient
from simulators.harness.model.exchange import Event, Exchange
from simulators.wires.anthropic.reply import STOP_REASONS
from simulators.wires.anthropic.request import write_block

_SILENCE_SECONDS = 10
_THINKING = {"thinking_display": "updates"}
_NOT_IN_DELTA = ("service_tier", "cache_creation", "inference_geo", "speed")


class Incoming:
    def __init__(self, agent: Participant) -> None:
        self._agent = agent
        self._shared = agent.shared
        self._events = agent.shared.events
        self._asked = self._shared.runtime.clock.now()
        self._head: JsonObject = {}
        self._request: JsonObject = {}
        self._open_block: int | None = None
        self._thought_tokens = 0
        self._last_shown = time.monotonic()
        self._unkept: list[JsonObject] = []
        self.entries: list[JsonObject] = []
        self.uuids: dict[Call, str] = {}
        """Of each call's entry."""

    @property
    def id(self) -> str:
        return lenient.text(self._head, "id")

    @property
    def elapsed(self) -> int:
        return self._shared.runtime.clock.now() - self._asked

    def take(self, event: Event, exchange: Exchange) -> None:
        kind = event.data.get("type")
        if request_id := exchange.headers.get("request-id"):
            self._request = {"request_id": request_id}
        if kind == "message_start":
            self._head = event.data["message"]
            self._take_terms(self._head)
            self._agent.turn.message_ids.append(self.id)
        elif kind == "message":
            self._take_terms(event.data)
            self._head = {
                **event.data,
                "usage": models.api_usage(exchange.reply.usage, self._shared.record.recent.terms),
            }
        elif kind in ("content_block_start", "content_block_stop"):
            self._open_block = event.data.get("index") if kind == "content_block_start" else None
        for block, is_done in event.progress:
            if is_done and not (isinstance(block, Text) and not block.text):
                self._show(block)
            elif isinstance(block, Thought) and self._agent.is_main:
                self._count_thinking(count_tokens(len(block.text)))
        if self._agent.is_main and (signature := lenient.text(event.data, "delta", "signature")):
            # The signature is the whole thought in base64, and so may say that there was more than was shown.
            self._count_thinking(count_tokens(round(len(signature) * 3 / 4)) - self._thought_tokens)
        if self._events.is_partial and self._agent.is_main and exchange.request.stream:
            self._pass_on(event.data)

    def _take_terms(self, message: JsonObject) -> None:
        record = self._shared.record
        record.ledger.terms = record.recent.terms = lenient.mapping(message, "usage")

    def _count_thinking(self, more: int) -> None:
        if more > 0:
            self._thought_tokens += more
            counts = {"estimated_tokens": self._thought_tokens, "estimated_tokens_delta": more}
            self._events.emit({"type": "system", "subtype": "thinking_tokens", **counts})

    def _pass_on(self, event: JsonObject) -> None:
        """A ping is shown only to break a long silence."""
        if event.get("type") != "ping":
            self._events.partial(event, self.id, **self._remarks(event))
        elif time.monotonic() - self._last_shown >= _SILENCE_SECONDS:
            self._events.emit({"type": "stream_event", "event": event, "parent_tool_use_id": None})
        else:
            return
        self._last_shown = time.monotonic()

    def keep(self, reply: Reply) -> None:
        """The transcript has the final usage and stop reason, which the events could not know."""
        final = {
            "stop_reason": STOP_REASONS[reply.stop],
            "usage": models.api_usage(reply.usage, self._shared.record.recent.terms),
        }
        self._unkept = [{**entry, "message": entry["message"] | final} for entry in self.entries]
        self.keep_more()

    def keep_more(self) -> None:
        """A call with no id is refused at once, so its result comes before the rest of the reply."""
        while self._unkept:
            entry = self._agent.transcript.keep(self._unkept.pop(0))
            if entry["message"]["content"][0].get("id") == "":
                return

    def keep_aborted(self, exchange: Exchange) -> None:
        """Text that had arrived stays in the conversation. Calls do not, because they will never have results."""
        for block in exchange.reply.blocks[exchange.finished_blocks :]:
            if isinstance(block, Text) and block.text:
                self._show(block, aborted=True)
        for entry in self.entries:
            if entry["message"]["content"][0]["type"] == "text":
                self._agent.transcript.keep(entry)
        self.abandon(is_aborted=True)

    def keep_cut_off(self, text: str) -> None:
        content = [{"type": "text", "text": text, "citations": None}]
        message = {**self._head, "id": f"msg_cut_{self.id}", "content": content, "context_management": None}
        entry = self._agent.transcript.add("assistant", message=message, isApiErrorMessage=False)
        self._agent.show(entry, aborted=True)

    def abandon(self, is_aborted: bool = False) -> None:
        """Close a broken stream for those who are drawing it. Of an aborted one, the blocks that were shown stay."""
        if self.id and self._agent.is_main:
            if self._open_block is not None:
                self._events.partial({"type": "content_block_stop", "index": self._open_block}, self.id)
            if is_aborted:
                self._events.partial(_closing_delta(lenient.mapping(self._head, "usage")), self.id)
            dropped = {"api_message_id": self.id, "from_block_index": len(self.entries) if is_aborted else 0}
            self._events.partial({"type": "message_stop"}, self.id, abandoned_blocks=dropped)

    def _remarks(self, event: JsonObject) -> JsonObject:
        if event.get("type") == "message_start":
            return {"ttft_ms": self.elapsed, **_THINKING}
        kind = (lenient.mapping(event, "content_block") or lenient.mapping(event, "delta")).get("type")
        return _THINKING if kind in ("thinking", "thinking_delta") else {}

    def _mcp_names(self, name: str) -> JsonObject:
        server, tool = self._shared.servers.tools.get(name, (None, {}))
        if not server or server.source == "agent" or name not in self._shared.toolbox.declarations.offered():
            return {"display_name": name.split("__", 2)[-1].replace("_", " ").title()}
        return {
            "display_name": declarations.title(tool),
            "server_display_name": server.display_name,
            "tool_name": tool.get("name"),
        }

    def _show(self, block: ReplyBlock, **fields: object) -> None:
        content = write_block(block)
        if isinstance(block, Thought) and self._agent.is_main:
            fields |= {"thinking_duration_ms": self.elapsed, **_THINKING}
        elif isinstance(block, Call) and (unparsed := declarations.unparsed_input(block)):
            content["input"] = unparsed
        elif isinstance(block, Call) and block.name in ("Bash", "Edit") and block.args:
            defaults = {"replace_all": False} if block.name == "Edit" else {}
            content["input"] = defaults | declarations.coerced(block.name, block.args)
        elif isinstance(block, Call) and block.name.startswith("mcp__"):
            fields["tool_use_meta"] = [{"id": block.id, **self._mcp_names(block.name)}]
        message = {**self._head, "content": [content], "context_management": None}
        # Readers of usage count a reply's entries once, by the ids of its message and its request.
        request = {"requestId": self._request["request_id"]} if self._request else {}
        self.entries.append(entry := self._agent.transcript.draft("assistant", message=message, **request))
        if isinstance(block, Call):
            self.uuids[block] = entry["uuid"]
        self._agent.show_block(entry, block, self._request | fields)


def _closing_delta(usage: JsonObject) -> JsonObject:
    """The real CLI makes one up from the usage of `message_start`."""
    blank = models.api_usage(Usage())
    counts = {key: usage.get(key, zero) for key, zero in blank.items() if key not in _NOT_IN_DELTA}
    delta = dict.fromkeys(("container", "stop_details", "stop_reason", "stop_sequence"))
    return {"type": "message_delta", "context_management": None, "delta": delta, "usage": counts}
