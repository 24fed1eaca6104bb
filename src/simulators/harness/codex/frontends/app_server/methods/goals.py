"""A thread's goal. It is kept in the rollout, and no turn works towards it."""

from simulators.conversation import JsonObject
from simulators.harness.codex.frontends.app_server.connection import Request
from simulators.harness.codex.frontends.app_server.methods.table import THREAD_ID, method
from simulators.harness.codex.frontends.app_server.state import AppServer
from simulators.harness.codex.frontends.app_server.views import history
from simulators.harness.formats.jsonrpc import RequestFailed

_STATUSES = ("active", "paused", "blocked", "usageLimited", "budgetLimited", "complete")
_GOAL = {"objective": str, "status": _STATUSES, "tokenBudget": int}


@method("thread/goal/get", THREAD_ID)
def get(server: AppServer, request: Request) -> None:
    request.reply({"goal": history.goal(server.find(request.params["threadId"]))})


@method("thread/goal/set", THREAD_ID | _GOAL)
def change(server: AppServer, request: Request) -> None:
    thread, now = server.find(request.params["threadId"]), server.runtime.clock.now() // 1000
    given = {key: request.params[key] for key in _GOAL if key in request.params}
    if not (earlier := history.goal(thread)) and "objective" not in given:
        raise RequestFailed(f"cannot update goal for thread {thread.id}: no goal exists")
    new: JsonObject = {"threadId": thread.id, "status": "active", "tokenBudget": None, "createdAt": now}
    goal = (earlier or new) | given | {"tokensUsed": 0, "timeUsedSeconds": 0, "updatedAt": now}
    if goal["status"] == "active":
        server.runtime.not_modelled("the turns that work towards an active goal")
    thread.note("sim_goal", goal=goal)
    request.reply({"goal": goal})
    server.broadcast("thread/goal/updated", threadId=thread.id, turnId=None, goal=goal)


@method("thread/goal/clear", THREAD_ID)
def clear(server: AppServer, request: Request) -> None:
    thread = server.find(request.params["threadId"])
    had_one = history.goal(thread) is not None
    request.reply({"cleared": had_one})
    if had_one:
        thread.note("sim_goal", goal=None)
        server.broadcast("thread/goal/cleared", threadId=thread.id)
