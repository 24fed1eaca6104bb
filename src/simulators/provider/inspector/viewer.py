"""Serves a saved journal to the page. It answers only what the page asks, and has no limit on records."""

from aiohttp import web
from aiohttp.typedefs import Handler

from simulators.conversation import Refused
from simulators.provider import inspector, origin
from simulators.provider.inspector.saved import Saved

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
        page = records[int(after) :][:_PAGE_SIZE]
        cursor = int(after) + len(page)
        document = {"entries": page, "cursor": cursor, "more": cursor < len(records), "dropped": saved.dropped}
        return web.json_response(document)

    app = web.Application(middlewares=[_guard])
    app.add_routes([web.get("/", home), *inspector.routes()])
    app.add_routes([web.get("/_sim/scopes", scopes), web.get("/_sim/scopes/{scope}/journal", journal)])
    return app


@web.middleware
async def _guard(request: web.Request, handler: Handler) -> web.StreamResponse:
    try:
        if request.path.startswith("/_sim/scopes"):
            origin.refuse_web_pages(request)
    except Refused as refused:
        return web.json_response({"error": {"message": str(refused)}}, status=refused.failure.status)
    return await handler(request)
