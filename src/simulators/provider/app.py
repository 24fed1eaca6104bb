"""The aiohttp application."""

import re
from collections.abc import AsyncIterator, Callable, Iterable
from functools import partial
from importlib import import_module

from aiohttp import web

from simulators import scenario
from simulators.conversation import Refused
from simulators.engine.script import Script
from simulators.provider import admission, control, inspector, passthrough, routes
from simulators.provider.http.bodies import LARGEST_BODY, read_body
from simulators.provider.scopes.registry import DEFAULT, SCOPES, Scopes, address
from simulators.provider.scopes.scope import Listener
from simulators.provider.scripted import serving
from simulators.provider.visit import Visit
from simulators.provider.ways import responses_socket

_CROWD = 32
# What clients ask by themselves and do without: is anybody there, is the connection warm, is there an icon.
_PROBE = re.compile(r"(HEAD|OPTIONS) .*|GET .*/(api/hello|tcp_warming|favicon\.ico)")


def create_app(source: scenario.Source = "hello") -> web.Application:
    """The provider as an application, for pytest-aiohttp's `aiohttp_client` or a server of your own."""
    return build(scenario.load(source))


def build(script: Script, listener: Listener | None = None, compat: Iterable[str] = ()) -> web.Application:
    """`listener` is given each journal record, of any scope, once it is complete."""
    app = web.Application(client_max_size=LARGEST_BODY + 1)
    app[SCOPES] = Scopes(listener)
    app[SCOPES].put(DEFAULT, script)
    app[routes.TABLE] = list(routes.ROUTES)
    for name in compat:
        import_module(f"simulators.provider.compat.{name}").install(app)
    serve = partial(_serve, app[SCOPES], routes.finder(app[routes.TABLE]))
    app.add_routes([*inspector.routes(), *control.routes(), web.route("*", "/{path:(?s:.*)}", serve)])
    app.cleanup_ctx.append(_upstream_session)
    app.on_shutdown.append(_close_scopes)
    return app


async def _upstream_session(app: web.Application) -> AsyncIterator[None]:
    async with passthrough.new_session() as app[passthrough.SESSION]:
        yield


async def _close_scopes(app: web.Application) -> None:
    for scope in app[SCOPES]:
        scope.close()


async def _serve(scopes: Scopes, find: Callable[[str, str], routes.Found], request: web.Request) -> web.StreamResponse:
    name, path = address(request)
    route, params = find(request.method, path)
    wire = route.wire or routes.guess_wire(request)
    # A socket may be opened between tests, since each of its messages finds its scope by itself.
    is_early = route.handle is responses_socket.connect and scopes.succession.has_no_heir(name)
    try:
        visit = Visit(request, scopes.get(DEFAULT) if is_early else scopes.addressed(request), path, wire, params)
    except Refused as refused:
        answer = web.json_response(wire.write_error(refused.failure, ""), status=refused.failure.status)
        answer.force_close()
        return answer
    transport = request.transport
    visit.scope.in_flight.add(transport)
    try:
        return await _answer(visit, route)
    finally:
        visit.scope.in_flight.discard(transport)
        visit.finish()


async def _answer(visit: Visit, route: routes.Route) -> web.StreamResponse:
    try:
        try:
            visit.raw = await read_body(visit.request)
            if route.kind != "open":
                admission.check_key(visit)
            if routed := serving.claim(visit):
                route = route._replace(handle=partial(serving.send, routed=routed), kind="service")
        finally:
            if route.kind != "open":
                visit.record(route.kind)
        if len(visit.scope.in_flight) > _CROWD:
            await visit.queue()
        return await route.handle(visit)
    except (Refused, RecursionError) as error:
        is_probe = bool(_PROBE.fullmatch(f"{visit.request.method} {visit.path}"))
        return await visit.turn_down(error, quietly=is_probe or route.kind == "open")
