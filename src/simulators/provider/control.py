"""The routes under /_sim, through which a suite in any language makes and inspects its scopes."""

import asyncio
import json
import re
from collections.abc import Awaitable, Callable, Sequence

from aiohttp import web

from simulators import journal, scenario
from simulators.conversation import Json, JsonObject, Refused
from simulators.provider.http import departures, origin
from simulators.provider.http.bodies import dump, parse, read_body
from simulators.provider.inspector import outline
from simulators.provider.scopes.registry import DEFAULT, SCOPES
from simulators.provider.scopes.scope import Gate, Scope
from simulators.wires.fields import Fields

_LONGEST_WAIT = 3600
_PAGE = 500
_Control = Callable[[web.Request], Awaitable[tuple[int, Json]]]


def _scope(request: web.Request) -> Scope:
    return request.config_dict[SCOPES].get(request.match_info["scope"])


def _gate(request: web.Request) -> Gate:
    try:
        return _scope(request).gate(request.match_info["gate"])
    except LookupError as error:
        raise Refused(str(error), status=404) from None


def _state(gate: Gate) -> Json:
    return {"reached": gate.reached.is_set(), "released": gate.released.is_set()}


async def _list(request: web.Request) -> tuple[int, Json]:
    return 200, {"scopes": {scope.name: scope.script["name"] for scope in request.config_dict[SCOPES]}}


async def _put(request: web.Request) -> tuple[int, Json]:
    name = request.match_info["scope"]
    if not re.fullmatch(r"[A-Za-z0-9_][A-Za-z0-9_.:-]{0,127}", name):
        raise Refused("a scope's id is up to 128 letters, digits and . : _ -")
    content = await read_body(request)
    if bare_name := re.fullmatch(rb'\s*"?([a-z0-9-]+)"?\s*', content):
        content = json.dumps({"include": bare_name[1].decode()}).encode()
    try:
        script = await asyncio.to_thread(scenario.load_text, content, name)
    except scenario.ScenarioError as error:
        raise Refused(str(error)) from None
    request.config_dict[SCOPES].put(name, script)
    base = request.path.partition("/_sim/")[0] + ("" if name == DEFAULT else f"/scopes/{name}")
    return 200, {"id": name, "url": f"{request.scheme}://{request.host}{base}"}


async def _delete(request: web.Request) -> tuple[int, Json]:
    if _scope(request).name == DEFAULT:
        raise Refused("the default scope can be reset or replaced, but not deleted")
    request.config_dict[SCOPES].remove(request.match_info["scope"])
    return 200, {"ok": True}


async def _reset(request: web.Request) -> tuple[int, Json]:
    _scope(request).reset()
    return 200, {"ok": True}


async def _journal(request: web.Request) -> tuple[int, Json]:
    scope = _scope(request)
    await departures.notice(scope.in_flight)
    document: JsonObject = {"version": journal.VERSION, "dropped": scope.journal.dropped}
    document |= {"misses": list(scope.misses), "warnings": list(scope.warnings)}
    if "after" in request.query:
        return 200, document | await _changes(scope.journal, request.query["after"], lambda entry: entry.read())
    # Redaction is slow, and streams should not have to wait for it.
    return 200, document | {"entries": await asyncio.to_thread(scope.journal.read)}


async def _outline(request: web.Request) -> tuple[int, Json]:
    """The inspector's view of the journal. Most of the time that a record takes goes into redacting its bodies."""
    scope = _scope(request)
    await departures.notice(scope.in_flight)
    log = scope.journal

    def read(entry: journal.Entry) -> JsonObject:
        is_brief = entry.serial <= log.added - outline.KEPT_WHOLE
        return (outline.brief if is_brief else outline.whole)(entry.read(is_brief), entry.request_body())

    changes = await _changes(log, request.query.get("after", "0"), read)
    return 200, {"journal": log.name, "dropped": log.dropped, **changes}


async def _record(request: web.Request) -> tuple[int, Json]:
    log, serial = _scope(request).journal, request.match_info["serial"]
    entry = log.find(int(serial)) if re.fullmatch("[0-9]{1,18}", serial) else None
    if entry is None or request.query.get("journal") != log.name:
        raise Refused("the server no longer has this record", status=404)
    return 200, await asyncio.to_thread(lambda: outline.whole(entry.read(), entry.request_body()))


async def _changes(log: journal.Journal, after: str, read: Callable[[journal.Entry], JsonObject]) -> JsonObject:
    if not re.fullmatch("[0-9]{1,18}", after):
        raise Refused("`after` is 0, or the `cursor` of an earlier answer")
    restarted = not log.knows(int(after))
    revision = 0 if restarted else int(after)
    changed = log.changed_after(revision)
    page = changed[: sum(entry.revision <= revision for entry in changed) + _PAGE]
    more = len(page) < len(changed)
    place = {"cursor": page[-1].revision if more else log.revision, "more": more, "restarted": restarted}
    return place | {"entries": await asyncio.to_thread(lambda: list(map(read, page)))}


async def _add_to_journal(request: web.Request) -> tuple[int, Json]:
    """The fakes report their hooks and tools here, and with each the `secrets` to mask in their requests."""
    raw = await read_body(request)
    fields = Fields(parse(raw))
    fields.text("run")
    scope, secrets = _scope(request), fields.data.pop("secrets", [])
    if not isinstance(secrets, list) or not all(isinstance(secret, str) for secret in secrets):
        raise Refused("`secrets` is a list of strings")
    scope.keep_secret(secrets)
    record = journal.record(fields.need("type", str), fields.data, [*scope.secrets])
    if record["type"] == "start":
        record = journal.named(record, scope.journal.added + 1)
    entry = journal.Written(record)
    for warning in _warnings_in(fields):
        scope.note_warning(warning, [])
    scope.journal.add(entry)
    scope.journal.close(entry, len(raw))
    scope.announce(entry)
    return 200, {"ok": True, "process": record.get("process", "")}


def _warnings_in(record: Fields) -> Sequence[str]:
    if record.raw("type") == "unsupported":
        return [f"The fake {record.raw('cli')} does not model {record.raw('what')}"]
    return record.strings("warnings")


async def _settings(request: web.Request) -> tuple[int, Json]:
    """What a fake needs of the scenario before its first request."""
    script = _scope(request).script
    return 200, {"seed": script["seed"], "clock": script["clock"], "harness": script["harness"]}


async def _permits(request: web.Request) -> tuple[int, Json]:
    """Which of a fake's calls may really run."""
    asked = Fields(parse(await read_body(request))).text("calls")
    return 200, {"may_run": _scope(request).ledger.vouch(asked.split())}


async def _gates(request: web.Request) -> tuple[int, Json]:
    scope = _scope(request)
    return 200, {"gates": {name: _state(scope.gates[name]) for name in scope.gate_names}}


async def _await_gate(request: web.Request) -> tuple[int, Json]:
    gate, wait = _gate(request), request.query.get("wait", "0")
    if not re.fullmatch(r"[0-9]+(\.[0-9]+)?", wait) or float(wait) > _LONGEST_WAIT:
        raise Refused(f"`wait` is a number of seconds up to {_LONGEST_WAIT}")
    try:
        if float(wait):
            await asyncio.wait_for(gate.reached.wait(), float(wait))
    except TimeoutError:
        return 408, _state(gate)
    return 200, _state(gate)


async def _release_gate(request: web.Request) -> tuple[int, Json]:
    gate = _gate(request)
    gate.released.set()
    return 200, _state(gate)


async def _unknown(request: web.Request) -> tuple[int, Json]:
    known = ", ".join(f"{method} /_sim{path}" for method, path, _ in _ROUTES)
    raise Refused(f"there is no control route {request.method} {request.path}. There are: {known}", status=404)


_ROUTES: list[tuple[str, str, _Control]] = [
    ("GET", "/scopes", _list),
    ("PUT", "/scopes/{scope}", _put),
    ("DELETE", "/scopes/{scope}", _delete),
    ("POST", "/scopes/{scope}/reset", _reset),
    ("GET", "/scopes/{scope}/journal", _journal),
    ("POST", "/scopes/{scope}/journal", _add_to_journal),
    ("GET", "/scopes/{scope}/outline", _outline),
    ("GET", "/scopes/{scope}/outline/{serial}", _record),
    ("GET", "/scopes/{scope}/settings", _settings),
    ("POST", "/scopes/{scope}/permits", _permits),
    ("GET", "/scopes/{scope}/gates", _gates),
    ("GET", "/scopes/{scope}/gates/{gate}", _await_gate),
    ("POST", "/scopes/{scope}/gates/{gate}", _release_gate),
]


def routes() -> list[web.RouteDef]:
    return [
        web.route(method, f"/_sim{path}", _guarded(control))
        for method, path, control in (*_ROUTES, ("*", "/{rest:.*}", _unknown))
    ]


def _guarded(control: _Control) -> Callable[[web.Request], Awaitable[web.Response]]:
    async def handle(request: web.Request) -> web.Response:
        try:
            origin.guard(request)
            status, document = await control(request)
        except Refused as refused:
            status, document = refused.failure.status, {"error": {"message": str(refused)}}
        except RecursionError:
            status, document = 400, {"error": {"message": "the body is nested too deeply"}}
        headers = {"x-content-type-options": "nosniff"}
        return web.Response(status=status, body=dump(document), content_type="application/json", headers=headers)

    return handle
