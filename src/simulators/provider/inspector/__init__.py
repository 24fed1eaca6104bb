"""The page at /_sim/. It is the files in `page/` as they are, and reads the control routes like any other client."""

from pathlib import Path

from aiohttp import web

_PAGE = Path(__file__).with_name("page")
_CONTENT_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
_POLICY = (
    "default-src 'none'",
    *(f"{kind}-src 'self'" for kind in ("script", "style", "connect")),
    "img-src 'self' data:",
    *(f"{directive} 'none'" for directive in ("base-uri", "form-action", "frame-ancestors", "trusted-types")),
    # With no trusted types, the browser itself refuses to read any string as markup.
    "require-trusted-types-for 'script'",
)
_HEADERS = {
    "content-security-policy": "; ".join(_POLICY),
    "x-content-type-options": "nosniff",
    "cache-control": "no-cache",
}


def routes() -> list[web.RouteDef]:
    return [web.get("/_sim", _add_slash), web.get("/_sim/", _file), web.get(r"/_sim/page/{name:[a-z]+\.[a-z]+}", _file)]


async def _add_slash(request: web.Request) -> web.Response:
    raise web.HTTPFound("_sim/")


async def _file(request: web.Request) -> web.Response:
    path = _PAGE / request.match_info.get("name", "index.html")
    if path.suffix not in _CONTENT_TYPES or not path.is_file():
        raise web.HTTPNotFound
    content_type = _CONTENT_TYPES[path.suffix]
    return web.Response(body=path.read_bytes(), content_type=content_type, charset="utf-8", headers=_HEADERS)
