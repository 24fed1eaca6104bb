"""Saved threads: listing, reading, naming, archiving and deleting them."""

import os

from simulators import seeded
from simulators.conversation import JsonObject
from simulators.harness.codex.frontends.app_server import settings
from simulators.harness.codex.frontends.app_server.connection import Request
from simulators.harness.codex.frontends.app_server.methods.table import (
    PAGING,
    THREAD_ID,
    deprecate_full_history,
    method,
    page,
)
from simulators.harness.codex.frontends.app_server.state import ARCHIVE, AppServer, checked_id
from simulators.harness.codex.frontends.app_server.views import history
from simulators.harness.codex.store import transcript
from simulators.harness.codex.store.transcript import Thread
from simulators.harness.formats.jsonrpc import RequestFailed
from simulators.harness.system import files

_PAGE = 25
_NOT_IN_LISTS = ("threadSource", "canAcceptDirectInput", "forkedFromId")
_DIRECTION = {"sortDirection": ("asc", "desc")}
_LIST = {
    **PAGING,
    **_DIRECTION,
    "sourceKinds": [str],
    "modelProviders": [str],
    "originators": [str],
    "sortKey": str,
    "searchTerm": str,
    "archived": bool,
    "cwd": lambda cwd: [str] if isinstance(cwd, list) else str,
}


@method("thread/list", _LIST)
def list_threads(server: AppServer, request: Request) -> None:
    params = {"modelProviders": [server.config().provider_name]} | request.params
    paths = transcript.rollouts(server.home, ARCHIVE if params.get("archived") else "sessions")
    threads = {thread.id: thread for thread in map(server.read, paths)}
    found = [shown for shown in map(server.describe, threads.values()) if _is_wanted(server, shown, params)]
    order = "createdAt" if params.get("sortKey", "created_at") == "created_at" else "updatedAt"
    found.sort(key=lambda shown: (shown[order], shown["id"]), reverse=params.get("sortDirection") != "asc")
    rows, cursor = page(found, params, _PAGE)
    request.reply(
        {
            "data": [shown | dict.fromkeys(_NOT_IN_LISTS) for shown in rows],
            "readStates": {shown["id"]: _read_state(threads[shown["id"]]) for shown in rows},
            "nextCursor": cursor,
            "backwardsCursor": "0" if rows else None,
        }
    )


@method("thread/read", {**THREAD_ID, "includeTurns": bool})
def read(server: AppServer, request: Request) -> None:
    thread = server.find(request.params["threadId"])
    if with_turns := bool(request.params.get("includeTurns")):
        if thread.path is None:
            raise RequestFailed("ephemeral threads do not support includeTurns")
        deprecate_full_history(request)
        if not thread.entries:
            thread.flush()
    request.reply({"thread": server.describe(thread, with_turns), "readState": _read_state(thread)})


@method("thread/turns/list", {**THREAD_ID, **PAGING, **_DIRECTION, "itemsView": ("notLoaded", "summary", "full")})
def list_turns(server: AppServer, request: Request) -> None:
    params = request.params
    turns = server.turns(server.find(params["threadId"]))
    rows, cursor = page(turns if params.get("sortDirection") == "asc" else turns[::-1], params, _PAGE)
    data = [_viewed(turn, params.get("itemsView", "summary")) for turn in rows]
    request.reply({"data": data, "nextCursor": cursor, "backwardsCursor": "0" if rows else None})


@method("thread/items/list", {**THREAD_ID, **PAGING, **_DIRECTION, "turnId": str})
def list_items(server: AppServer, request: Request) -> None:
    params = request.params
    entries = [
        {"turnId": turn["id"], "item": item, **{key: item[key] for key in ("startedAtMs", "completedAtMs")}}
        for turn in server.turns(server.find(params["threadId"]))
        for item in turn["items"]
        if params.get("turnId", turn["id"]) == turn["id"]
    ]
    rows, cursor = page(entries[::-1] if params.get("sortDirection") == "desc" else entries, params, _PAGE)
    request.reply({"data": rows, "nextCursor": cursor, "backwardsCursor": "0" if rows else None})


@method("thread/name/set", {**THREAD_ID, "name!": str})
def set_name(server: AppServer, request: Request) -> None:
    if not (name := request.params["name"].strip()):
        raise RequestFailed("thread name must not be empty")
    thread = server.find(request.params["threadId"])
    files.append_lines(
        server.names_path, {"id": thread.id, "thread_name": name, "updated_at": server.runtime.clock.iso()}
    )
    request.reply({})
    server.broadcast("thread/name/updated", threadId=thread.id, threadName=name)


@method("thread/archive", THREAD_ID)
def archive(server: AppServer, request: Request) -> None:
    identifier = checked_id(request.params["threadId"], "session")
    if not (path := transcript.find(server.home, identifier)):
        raise RequestFailed(f"no rollout found for thread id {identifier}")
    _unload(server, identifier)
    _move(path, os.path.join(server.home, ARCHIVE, os.path.basename(path)))
    request.reply({})
    server.broadcast("thread/archived", threadId=identifier)


@method("thread/unarchive", THREAD_ID)
def unarchive(server: AppServer, request: Request) -> None:
    identifier = checked_id(request.params["threadId"], "session")
    if not (path := transcript.find(server.home, identifier, ARCHIVE)):
        raise RequestFailed(f"no archived rollout found for thread id {identifier}")
    _move(path, restored := transcript.place(server.home, os.path.basename(path)))
    request.reply({"thread": server.describe(server.read(restored))})
    server.broadcast("thread/unarchived", threadId=identifier)


@method("thread/delete", THREAD_ID)
def delete(server: AppServer, request: Request) -> None:
    identifier = checked_id(request.params["threadId"], "session")
    was_loaded = _unload(server, identifier)
    if path := transcript.find(server.home, identifier) or transcript.find(server.home, identifier, ARCHIVE):
        os.remove(path)
    elif not was_loaded:
        raise RequestFailed(f"no rollout found for thread id {identifier}")
    request.reply({})
    server.broadcast("thread/deleted", threadId=identifier)


def _unload(server: AppServer, identifier: str) -> bool:
    """Whether it was loaded."""
    if live := server.threads.pop(identifier, None):
        live.close()
        live.audience.set_status("notLoaded")
    return live is not None


def _is_wanted(server: AppServer, shown: JsonObject, params: JsonObject) -> bool:
    folders = [params["cwd"]] if isinstance(params.get("cwd"), str) else params.get("cwd", [])
    allowed = {
        "source": params.get("sourceKinds") or ["cli", "vscode"],
        "modelProvider": params["modelProviders"],
        "originator": params.get("originators"),
        "cwd": [settings.directory(folder, server.runtime) for folder in folders],
    }
    return (
        bool(shown["preview"])
        and shown["threadSource"] != "subagent"
        and all(shown[field] in values for field, values in allowed.items() if values)
        and any(params.get("searchTerm", "") in text for text in (shown["name"] or "", shown["preview"]))
    )


def _read_state(thread: Thread) -> JsonObject | None:
    """Nothing marks a thread as read, so it is unread from its first turn on."""
    if not (turns := list(history.turn_starts(thread))):
        return None
    return {"firstUnread": {"type": "turn", "turnId": turns[0]}, "revision": seeded.uuid(thread.id, turns[-1])}


def _viewed(turn: JsonObject, view: str) -> JsonObject:
    prompt = [item for item in turn["items"] if item["type"] == "userMessage"][:1]
    shown = {"notLoaded": [], "summary": prompt + history.last_answer(turn), "full": turn["items"]}[view]
    return turn | {"items": shown, "itemsView": view, "metadata": {"data": [], "nextCursor": None}}


def _move(path: str, target: str) -> None:
    os.makedirs(os.path.dirname(target), exist_ok=True)
    os.replace(path, target)
