"""Sends what a scripted route answers."""

from functools import cache
from pathlib import Path

from aiohttp import web

from simulators import journal, scenario
from simulators.conversation import Refused, ScriptedRefusal
from simulators.engine.answer import Miss
from simulators.engine.routes import Routed, Router
from simulators.engine.script import Script
from simulators.playback import Cut, Head, printable_headers, whole
from simulators.provider import passthrough
from simulators.provider.scripted.facts import Facts
from simulators.provider.visit import Visit

DEFAULT_PATHS = "moderations|audio/(?:transcriptions|translations|speech)|images/(?:generations|edits|variations)"
"""Those of OpenAI's that `defaults/routes.yaml` answers."""


def claim(visit: Visit) -> Routed | None:
    """The scenario's own answer to this request, if it has one."""
    try:
        return visit.scope.router.answer(Facts(visit)) if visit.scope.router.routes else None
    except Miss as miss:
        visit.miss(str(miss))
        raise ScriptedRefusal(f"sim: {miss}", code="scenario_miss") from None


async def send(visit: Visit, routed: Routed) -> web.StreamResponse:
    visit.notes["route"] = routed.name
    if fault := routed.fault:
        visit.notes["fault"] = journal.describe_fault(fault)
        if fault.kind == "error":
            raise ScriptedRefusal.because(fault.failure)
        if fault.kind in ("disconnect", "reset", "stall") and not fault.committed:
            return await visit.deliver([Cut(fault.kind, fault.seconds)])
    return await visit.deliver(whole(Head(routed.status, printable_headers(routed.headers)), routed.body, fault))


async def by_default(visit: Visit) -> web.StreamResponse:
    """Nobody has scripted what goes wrong here, so that is a refusal like any other."""
    if visit.scope.only_relays:
        return await passthrough.relay(visit, visit.target)
    try:
        routed = Router(_defaults()["routes"], visit.scope.script["seed"]).answer(Facts(visit))
    except Miss as miss:
        raise Refused(f"sim: the request is not of the form that this route takes. {miss}") from None
    if routed is None:
        raise Refused(f"sim: there is no default answer to such a request. {advice(visit)}")
    if routed.fault:
        raise Refused.because(routed.fault.failure)
    return await send(visit, routed._replace(name="default"))


def advice(visit: Visit) -> str:
    route = f'{{method: {visit.request.method}, path: "{visit.path}", json: {{}}}}'
    return f"To script it, add this to the scenario: routes: [{route}]"


@cache
def _defaults() -> Script:
    return scenario.load(Path(__file__).parent / "defaults" / "routes.yaml")
