"""Serves a saved journal to the page. It answers only what the page asks, and has no limit on records."""

from aiohttp import web
from aiohttp.typedefs import Handler

from simulators.conversation import Refused
from simulators.provider import inspector
from simulators.provider.http import origin
from simulators.provider.inspector import outline
from simulators.provider.inspector.saved import Saved
from simulators.seeded import digest

_PAGE_SIZE = 2000


def build(saved: Saved, name: str) -> web.Application:
    async def home(request: web.Request) -> web.Response:
        raise web.HTTPFound("/_sim/")

    async def scopes(request: web.Request) -> web.Response:
        file = {"name": name, "skipped": saved.skipped}
        return web.json_response({"scopes": dict.fromkeys(saved.scopes, ""), "file": file})

    async def journal(request: web.Request) -> web.Response:
        records, after = saved.scopes.get(request.match_info["scope"]), request.query.get("after", "0")
        if records is None or not after.isdecimal():
            raise web.HTTPNotFound
        page = [outline.brief(record, outline.body_of(record)) for record in records[int(after) :][:_PAGE_SIZE]]
        cursor = int(after) + len(page)
        document = {"entries": page, "cursor": cursor, "more": cursor < len(records), "dropped": saved.dropped}
        # Lines that are added to a file leave the links to its earlier ones good.
        return web.json_response(document | {"journal": digest(name, records[:1], size=4)})

    async def record(request: web.Request) -> web.Response:
        records, serial = saved.scopes.get(request.match_info["scope"], []), int(request.match_info["serial"])
        if not 0 < serial <= len(records):
            raise web.HTTPNotFound
        return web.json_response(outline.whole(records[serial - 1], outline.body_of(records[serial - 1])))

    app = web.Application(middlewares=[_guard])
    app.add_routes([web.get("/", home), *inspector.routes()])
    app.add_routes([web.get("/_sim/scopes", scopes), web.get("/_sim/scopes/{scope}/outline", journal)])
    app.add_routes([web.get("/_sim/scopes/{scope}/outline/{serial:[0-9]{1,18}}", record)])
    return app


@web.middleware
async def _guard(request: web.Request, handler: Handler) -> web.StreamResponse:
    try:
        if request.path.startswith("/_sim/scopes"):
            origin.refuse_web_pages(request)
    except Refused as refused:
        return web.json_response({"error": {"message": str(refused)}}, status=refused.failure.status)
    return await handler(request)
