"""Loading a thread: a new one, a saved one, or a copy."""

from simulators.conversation import JsonObject
from simulators.harness.codex.conversation import prompts, warnings
from simulators.harness.codex.frontends.app_server import dynamic_tools, settings
from simulators.harness.codex.frontends.app_server.connection import Request
from simulators.harness.codex.frontends.app_server.loaded_thread import LoadedThread
from simulators.harness.codex.frontends.app_server.methods.table import (
    PAGING,
    THREAD_ID,
    deprecate_full_history,
    method,
    page,
)
from simulators.harness.codex.frontends.app_server.state import AppServer, checked_id
from simulators.harness.codex.frontends.app_server.views import history
from simulators.harness.codex.settings.config import Config
from simulators.harness.codex.settings.schema import REVIEWERS
from simulators.harness.codex.store.transcript import Entry, Thread
from simulators.harness.codex.tools.mcp_servers import RequiredServerFailed
from simulators.harness.formats.jsonrpc import INTERNAL_ERROR, RequestFailed

_NEW = {**settings.THREAD_SHAPE, "ephemeral": bool, "threadSource": str}
_START = {**_NEW, "dynamicTools": [dynamic_tools.spec_shape], "sessionStartSource": ("startup", "clear")}
_RESUME = {**THREAD_ID, **settings.THREAD_SHAPE, "excludeTurns": bool}
_FORK = {**THREAD_ID, **_NEW, "excludeTurns": bool, "lastTurnId": str, "beforeTurnId": str}


@method("thread/start", _START, experimental=["dynamicTools", "permissions"])
def start(server: AppServer, request: Request) -> None:
    params = request.params
    dynamic_tools.check_names(params.get("dynamicTools", []))
    # Whoever names a folder and lets the agent write there has thereby trusted it.
    trust = "cwd" in params and params.get("sandbox") in ("workspace-write", "danger-full-access")
    config = server.config(settings.directory(params.get("cwd", ""), server.runtime), settings.overrides(params), trust)
    settings.apply_permissions(config, params, server.runtime)
    thread = _new_thread(server, config, params, params.get("dynamicTools", []))
    thread.origin = params.get("sessionStartSource", "startup")
    live = _load(server, request, config, thread)
    request.reply(_opened(server, live))
    server.broadcast("thread/started", thread=server.describe(thread))
    _report_start(live)


@method("thread/resume", _RESUME, experimental=["permissions"])
def resume(server: AppServer, request: Request) -> None:
    params = request.params
    thread = server.read(server.rollout(checked_id(params["threadId"], "session")))
    with_turns = _wants_turns(request)
    was_loaded = thread.id in server.threads
    if was_loaded:
        live = server.threads[thread.id]
    else:
        live = _load(server, request, _carried_over(server, params, thread, resumed=True), thread)
        live.audience.set_status("idle")
    cursor = "0" if thread.history else None
    paging = {"initialTurnsPage": None, "turnsBackwardsCursor": cursor, "itemsBackwardsCursor": cursor}
    mode = {"collaborationMode": settings.collaboration_mode(live.config)}
    request.reply(_opened(server, live, with_turns) | mode | paging)
    live.audience.admit(request.connection)
    if with_turns or not (was_loaded or "forked_from_id" in thread.meta):
        _report_usage(request, thread)
    if goal := history.goal(thread):
        request.connection.notify("thread/goal/updated", {"threadId": thread.id, "turnId": None, "goal": goal})
    else:
        request.connection.notify("thread/goal/cleared", {"threadId": thread.id})
    if not was_loaded:
        _report_start(live)


@method("thread/fork", _FORK, experimental=["permissions"])
def fork(server: AppServer, request: Request) -> None:
    params = request.params
    source = server.read(server.rollout(checked_id(params["threadId"], "session")))
    with_turns = _wants_turns(request)
    entries = _entries_to_copy(source, params)
    config = _carried_over(server, params, source, resumed=False)
    thread = _new_thread(server, config, params, source.dynamic_tools)
    thread.inherit(source.id, entries)
    thread.flush()
    live = _load(server, request, config, thread)
    request.reply(_opened(server, live, with_turns))
    if with_turns:
        _report_usage(request, thread)
    server.broadcast("thread/started", thread=server.describe(thread))
    _report_start(live)


@method("thread/revert", {**THREAD_ID, "beforeTurnId!": str})
def revert(server: AppServer, request: Request) -> None:
    live = server.live(request.params["threadId"])
    live.stop()
    live.thread.revert(len(_entries_to_copy(live.thread, request.params)))
    live.audience.set_status("notLoaded")
    live.audience.tell("thread/settings/updated", threadSettings=settings.of_turn(live.config))
    live.audience.set_status("idle")
    cursors = dict.fromkeys(("turnsBackwardsCursor", "itemsBackwardsCursor"), "0" if live.thread.history else None)
    request.reply({"thread": server.describe(live.thread), **cursors})
    live.audience.tell("thread/reverted")


@method("thread/unsubscribe", THREAD_ID)
def unsubscribe(server: AppServer, request: Request) -> None:
    live = server.threads.get(checked_id(request.params["threadId"]))
    if live and request.connection in live.audience.members:
        live.audience.members.remove(request.connection)
        request.reply({"status": "unsubscribed"})
    else:
        request.reply({"status": "notSubscribed" if live else "notLoaded"})


@method("thread/loaded/list", PAGING)
def list_loaded(server: AppServer, request: Request) -> None:
    identifiers, cursor = page(sorted(server.threads), request.params)
    request.reply({"data": identifiers, "nextCursor": cursor})


def _wants_turns(request: Request) -> bool:
    if wanted := not request.params.get("excludeTurns"):
        deprecate_full_history(request)
    return wanted


def _new_thread(server: AppServer, config: Config, params: JsonObject, tools: list[JsonObject]) -> Thread:
    thread = Thread.start(server.runtime, config, not params.get("ephemeral"), params.get("threadSource"))
    if tools:
        thread.meta["dynamic_tools"] = tools
    return thread


def _carried_over(server: AppServer, params: JsonObject, source: Thread, resumed: bool) -> Config:
    """A thread keeps its folder and its approvals. A resumed one also keeps its model, unless one is named."""
    earlier, overrides = source.settings, settings.overrides(params)
    kept = (
        {"approvals_reviewer": earlier["approvals_reviewer"]} if earlier.get("approvals_reviewer") in REVIEWERS else {}
    )
    if resumed and overrides.keys().isdisjoint(("model", "model_provider", "model_reasoning_effort")):
        chosen = {"model": earlier.get("model"), "model_reasoning_effort": earlier.get("effort")}
        kept |= {name: value for name, value in chosen.items() if value}
    cwd = params.get("cwd") or earlier.get("cwd") or source.meta.get("cwd", "")
    config = server.config(settings.directory(cwd, server.runtime), kept | overrides)
    if live := server.threads.get(source.id):
        config.carry_over(
            {"approval_policy": live.config.approval, "sandbox_policy": {"type": live.config.sandbox}}, True
        )
    elif earlier:
        config.carry_over(earlier, resumed)
    settings.apply_permissions(config, params, server.runtime)
    return config


def _entries_to_copy(source: Thread, params: JsonObject) -> list[Entry]:
    starts = history.turn_starts(source)
    if (named := params.get("lastTurnId", params.get("beforeTurnId"))) is None:
        return list(source.entries)
    if named not in starts:
        raise RequestFailed(f"turn not found: {named}")
    later = (start for start in starts.values() if start > starts[named])
    return source.entries[: next(later, None) if "lastTurnId" in params else starts[named]]


def _load(server: AppServer, request: Request, config: Config, thread: Thread) -> LoadedThread:
    for warning in warnings.about_settings(config):
        if warning not in server.first_warnings:
            request.connection.notify("configWarning", {"summary": warning, "details": None})
    try:
        server.threads[thread.id] = live = LoadedThread(server, config, thread)
    except RequiredServerFailed as failure:
        raise RequestFailed(failure.reason, INTERNAL_ERROR) from None
    live.audience.admit(request.connection)
    return live


def _opened(server: AppServer, live: LoadedThread, with_turns: bool = False) -> JsonObject:
    sources = {"instructionSources": prompts.instruction_files(server.runtime, live.config)}
    return {"thread": server.describe(live.thread, with_turns), **settings.of_thread(live.config), **sources}


def _report_start(live: LoadedThread) -> None:
    warnings.tell_of_thread(live.session)
    for warning in warnings.about_resuming(live.session) if live.thread.origin == "resume" else ():
        live.session.listener.warning(warning)
    live.session.reporter.report_servers()


def _report_usage(request: Request, thread: Thread) -> None:
    if usage := history.usage(thread):
        where = {"threadId": thread.id, "turnId": next(reversed(history.turn_starts(thread)), "")}
        request.connection.notify("thread/tokenUsage/updated", where | {"tokenUsage": usage})
