"""The `/__qa` routes, through which LangBot's probes slow down, break and observe chat completions."""

import asyncio
from itertools import islice
from typing import Annotated, Literal
from weakref import WeakKeyDictionary

from aiohttp import web
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from simulators.conversation import Failure, JsonObject, Refused, Reply, ReplyBlock, Text
from simulators.engine.answer import Answer, Fault, Pace
from simulators.engine.limits import usage_of
from simulators.journal import Entry
from simulators.provider import routes
from simulators.provider.generation import generate
from simulators.provider.http import origin
from simulators.provider.routes import Route
from simulators.provider.scopes.scope import Scope
from simulators.provider.visit import Visit
from simulators.wires import chat
from simulators.wires.fields import Fields

_Count = Annotated[int, Field(ge=0, le=10**9)]
# Its name in LangBot's records, in the journal's, and among a scope's totals.
_NUMBER = "request_number"
_STATUSES = {"open": "running", "complete": "ok", "cut": "mid_stream_disconnect", "cancelled": "client_disconnect"}


class Config(BaseModel):
    """Until it is changed, it leaves the scenario's answers as they are."""

    model_config = ConfigDict(extra="forbid")

    response_text: str = ""
    dynamic_response: bool = True
    first_token_delay_ms: _Count = 0
    chunk_delay_ms: _Count = 0
    chunk_count: _Count = 0
    fault_status: Annotated[int, Field(ge=400, le=599)] = 500
    fail_first_n: _Count = 0
    fail_every_n: _Count = 0
    fail_models: list[str] = []
    fail_after_first_chunk: bool = False
    fail_after_first_chunk_models: list[str] = []
    fail_after_first_chunk_mode: Literal["disconnect", "error_event"] = "disconnect"
    fail_after_first_chunk_delay_ms: _Count = 0
    request_log_limit: _Count = 500

    def adjust(self, answer: Answer, number: int) -> Answer:
        if answer.miss:
            return answer
        fault, reply = self._fault(answer, number) or answer.fault, self._reply(answer)
        blocks = [self._split(block) for block in reply.blocks] if fault is None or fault.committed else []
        first, chunk = self.first_token_delay_ms / 1000, self.chunk_delay_ms / 1000
        pace = Pace(first + chunk, chunk) if first or chunk else answer.pace
        return answer._replace(reply=reply._replace(blocks=blocks), fault=fault, pace=pace)

    def _fault(self, answer: Answer, number: int) -> Fault | None:
        request = answer.situation.request
        its_turn = number <= self.fail_first_n or (self.fail_every_n and number % self.fail_every_n == 0)
        if its_turn or request.model in self.fail_models:
            return Fault("error", self._failure(f"with HTTP {self.fault_status}"))
        if request.stream and (self.fail_after_first_chunk or request.model in self.fail_after_first_chunk_models):
            kind = "error" if self.fail_after_first_chunk_mode == "error_event" else "disconnect"
            seconds = self.fail_after_first_chunk_delay_ms / 1000
            return Fault(kind, self._failure("after first chunk"), committed=True, after=1, seconds=seconds)
        return None

    def _failure(self, how: str) -> Failure:
        return Failure(self.fault_status, f"sim: failed {how}", type="fake_provider_fault", code="fake_provider_fault")

    def _reply(self, answer: Answer) -> Reply:
        is_last_resort = answer.rule.rpartition("/")[2] == "default"
        if not self.response_text or (self.dynamic_response and not is_last_resort):
            return answer.reply
        reply = answer.reply._replace(blocks=[Text(self.response_text)], stop="end")
        return reply._replace(usage=usage_of(reply.blocks, answer.situation.request, {}))

    def _split(self, block: ReplyBlock) -> ReplyBlock:
        if not (self.chunk_count and isinstance(block, Text) and block.text):
            return block
        size = -(-len(block.text) // self.chunk_count)
        return block._replace(chunks=[block.text[start : start + size] for start in range(0, len(block.text), size)])


_UNCHANGED = Config()
_configs = WeakKeyDictionary[Scope, Config]()


def install(app: web.Application) -> None:
    routes.prefer(
        app,
        [
            Route("POST", "(?:/v1)?/chat/completions", chat.WIRE, _complete, "request"),
            Route("GET", "/__qa/config", chat.WIRE, _show, "open"),
            Route("POST", "/__qa/config", chat.WIRE, _configure, "open"),
            Route("POST", "/__qa/reset", chat.WIRE, _reset, "open"),
        ],
    )


def _config(scope: Scope) -> Config:
    return _configs.get(scope, _UNCHANGED)


async def _complete(visit: Visit) -> web.StreamResponse:
    visit.scope.totals[_NUMBER] += 1
    number = visit.notes[_NUMBER] = visit.scope.totals[_NUMBER]
    return await generate(visit, lambda answer: _config(visit.scope).adjust(answer, number))


async def _configure(visit: Visit) -> web.StreamResponse:
    origin.guard(visit.request)
    body = Fields(visit.body())
    resets = body.optional("reset_request_count", bool) is not False
    changes = body.child("config").data if "config" in body.data else body.data
    changes.pop("reset_request_count", None)
    try:
        _configs[visit.scope] = Config.model_validate(_config(visit.scope).model_dump() | changes)
    except ValidationError as invalid:
        problems = (f"config.{'.'.join(map(str, error['loc']))}: {error['msg']}" for error in invalid.errors())
        raise Refused("; ".join(problems)) from None
    return await (_reset if resets else _show)(visit)


async def _reset(visit: Visit) -> web.StreamResponse:
    origin.guard(visit.request)
    visit.scope.reset()
    return await _show(visit)


async def _show(visit: Visit) -> web.StreamResponse:
    origin.guard(visit.request)
    scope, config = visit.scope, _config(visit.scope)
    state = {
        "ok": True,
        "model": next((model["name"] for model in scope.settings.get("models", ())), "sim-model"),
        "config": config.model_dump(),
        "request_count": scope.totals[_NUMBER],
    }
    recent = await asyncio.to_thread(_recent, scope.journal.changed_after(0), config.request_log_limit)
    return await visit.answer(state | {"recent_requests": recent})


def _recent(entries: list[Entry], limit: int) -> list[JsonObject]:
    newest_first = (entry.read(brief=True) for entry in sorted(entries, key=lambda entry: -entry.serial))
    return list(islice((_describe(record) for record in newest_first if _NUMBER in record), limit))[::-1]


def _describe(record: JsonObject) -> JsonObject:
    """A record of the journal, in the fields that the probes read."""
    began, events = record["timeline"]["began"], record["timeline"]["events"]
    first_chunk = next((event["at"] for event in events if event["event"] == "data"), None)
    first_content = next((event["at"] for event in events if event.get("chunks")), None)
    duration = next((event["at"] for event in events if event["event"] == "end"), None)
    moments = {"started": 0, "first_chunk": first_chunk, "first_content_chunk": first_content, "finished": duration}
    return {
        "id": f"chatcmpl-{record[_NUMBER]}",
        _NUMBER: record[_NUMBER],
        "path": record["path"],
        "model": record.get("model", ""),
        "stream": record.get("stream", False),
        "should_fail": bool(record.get("fault")),
        "status": _status(record),
        "http_status": record["status"],
        "expected_text": "".join(block.get("say", "") for block in record.get("reply", ())),
        "content_chunk_count": record["chunks"],
        "first_chunk_ms": first_chunk,
        "first_content_chunk_ms": first_content,
        "duration_ms": duration,
        **{f"{name}_epoch_ms": None if at is None else round(began + at) for name, at in moments.items()},
    }


def _status(record: JsonObject) -> str:
    if record["status"] not in (200, None):
        return "http_fault"
    if record["outcome"] == "complete" and record.get("fault"):
        return "mid_stream_error_event" if record["fault"]["kind"] == "error" else _STATUSES["cut"]
    return _STATUSES[record["outcome"]]
