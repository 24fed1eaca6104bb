"""Runs a reply that is a Python function."""

import asyncio
import inspect
import threading
import traceback
from collections.abc import Awaitable
from concurrent.futures import Future

from simulators.clients.profile import Profile
from simulators.engine.answer import Answer, Miss, Pending
from simulators.engine.script import ReplyFunction, ScriptedReply
from simulators.provider.records.view import Asked


async def settle(answer: Answer, pending: Pending, client: Profile) -> Answer:
    """Each call has a thread of its own: a pool would fill up, and an async function may block too."""
    answer.situation.request.recall.forget()  # The function may change the body that it is shown.
    asked, outcome = Asked.at(answer.situation, client), Future[ScriptedReply | Miss]()
    outcome.set_running_or_notify_cancel()
    threading.Thread(
        target=lambda: outcome.set_result(_reply(pending.function, asked)), name="sim-reply", daemon=True
    ).start()
    return pending.resume(await asyncio.wrap_future(outcome))


def _reply(function: ReplyFunction, asked: Asked) -> ScriptedReply | Miss:
    try:
        returned = function["call"](asked)
        return function["compile"](asyncio.run(_awaited(returned)) if inspect.isawaitable(returned) else returned)
    except Miss as miss:
        return miss
    except BaseException as error:  # pytest.fail and sys.exit raise no `Exception`.
        frames = traceback.extract_tb(error.__traceback__)
        ours = max(number for number, frame in enumerate(frames) if frame.filename == __file__)
        what, where = traceback.format_exception_only(error), traceback.format_list(frames[ours + 1 :])
        return Miss("".join(["its function raised ", *what, *["Traceback:\n"] * bool(where), *where]).rstrip())


async def _awaited(returned: Awaitable[object]) -> object:
    return await returned
