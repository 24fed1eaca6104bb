"""Relays a request to the scenario's upstream, and its answer back as it arrives."""

import re
import ssl
from functools import cache

import aiohttp
from aiohttp import web
from yarl import URL

from simulators.conversation import Refused
from simulators.playback import Cut, Data, Head
from simulators.provider.http import origin
from simulators.provider.http.credentials import KEY_HEADERS
from simulators.provider.visit import Visit

SESSION = web.AppKey("upstream_session", aiohttp.ClientSession)

_CONNECT_SECONDS = 10
_HOP_BY_HOP = frozenset(
    {
        "connection",
        "keep-alive",
        "proxy-authorization",
        "te",
        "trailer",
        "transfer-encoding",
        "upgrade",
        "content-length",
    }
)
_NOT_FORWARDED = _HOP_BY_HOP | {
    "host",
    "expect",
    "content-encoding",
    "cookie",
    "authorization",
    "x-amz-security-token",
    *KEY_HEADERS,
}
_HOPS = "x-sim-hops"
_MOST_HOPS = 5
_LAST_EVENT = re.compile(
    rb'\ndata: \[DONE\]|\n(?:event: |data: \{"type": ?")(?:message_stop|response\.(?:completed|incomplete|failed))'
    rb'|"finishReason": ?"'
)
_LONGEST_MARK = 64


def new_session() -> aiohttp.ClientSession:
    return aiohttp.ClientSession(
        connector=aiohttp.TCPConnector(limit=0, force_close=True),
        timeout=aiohttp.ClientTimeout(sock_connect=_CONNECT_SECONDS),
        cookie_jar=aiohttp.DummyCookieJar(),
        auto_decompress=False,
        skip_auto_headers=("accept-encoding", "content-type", "user-agent"),
    )


async def passthrough(visit: Visit) -> web.StreamResponse:
    return await relay(visit, visit.target.removeprefix("/passthrough"))


async def relay(visit: Visit, target: str) -> web.StreamResponse:
    if not (upstream := visit.scope.settings.get("upstream")):
        raise Refused("sim: there is nowhere to pass this on to. Set `provider.upstream` in the scenario.", status=501)
    origin.refuse_web_pages(visit.request)
    if not visit.scope.settings.get("api_key"):
        origin.demand_token(visit.request)
    key = upstream["api_key"] or visit.scope.real_key(upstream["api_key_env"])
    if upstream["api_key_env"] and not key:
        raise Refused(f"sim: {upstream['api_key_env']}, which is to hold the upstream's key, is not set.", status=502)
    key = key or visit.scope.upstream_keys.get(visit.wire.name, "")
    visit.scope.keep_secret([key])
    try:
        answer = await visit.request.config_dict[SESSION].request(
            visit.request.method,
            URL(_joined(upstream["url"], _without_key(target)), encoded=True),
            headers=_headers(visit, key),
            data=visit.raw or None,
            allow_redirects=False,
            ssl=_certificates() if upstream["url"].lower().startswith("https") else True,
        )
    except (aiohttp.ClientError, TimeoutError, ValueError) as error:
        status = 504 if isinstance(error, TimeoutError) else 502
        raise Refused(
            f"sim: the upstream {upstream['url']} did not answer: {error}", status=status, code="upstream_failed"
        ) from None
    visit.scope.ledger.note_relay()
    if "rule" not in visit.notes:
        visit.notes["route"] = "upstream"
    async with answer:
        return await _copy(visit, answer)


@cache
def _certificates() -> ssl.SSLContext:
    """Our own, because `sim provider` does not let aiohttp load any."""
    return ssl.create_default_context()


def _joined(base: str, target: str) -> str:
    """People write OpenAI's base URLs with the version, and clients send it too."""
    base = base.rstrip("/")
    return (base.removesuffix("/v1") if target.startswith("/v1/") else base) + target


def _without_key(target: str) -> str:
    path, _, query = target.partition("?")
    kept = "&".join(pair for pair in query.split("&") if not pair.startswith("key="))
    return f"{path}?{kept}" if kept else path


def _headers(visit: Visit, key: str) -> dict[str, str]:
    """The upstream's key goes wherever the caller put its own."""
    hops = len(visit.headers.get(_HOPS, "")) + 1
    if hops > _MOST_HOPS:
        raise Refused("sim: the upstream leads back to this provider.", status=508)
    headers = {name: value for name, value in visit.headers.items() if name not in _NOT_FORWARDED} | {_HOPS: "1" * hops}
    if codings := headers.get("accept-encoding"):
        # The journal could not read an answer in any other.
        readable = [coding for coding in map(str.strip, codings.split(",")) if coding.startswith(("gzip", "deflate"))]
        headers["accept-encoding"] = ", ".join(readable) or "identity"
    if key:
        places = [name for name in KEY_HEADERS if name in visit.headers]
        if "key" in visit.request.query:
            places.append("x-goog-api-key")
        headers |= dict.fromkeys(places, key)
        if "authorization" in visit.headers or not places:
            headers["authorization"] = f"Bearer {key}"
    return headers


async def _copy(visit: Visit, answer: aiohttp.ClientResponse) -> web.StreamResponse:
    delivery = visit.delivery(ours=False)
    headers = {name.lower(): value for name, value in answer.headers.items() if name.lower() not in _HOP_BY_HOP}
    tail, is_last_event = b"", False
    try:
        await delivery.send(Head(answer.status, headers, answer.content_length))
        async for data in answer.content.iter_any():
            await delivery.send(Data(data))
            # Clients hang up as soon as they have read the last event, which is no abort.
            tail = tail[-_LONGEST_MARK:] + data
            is_last_event = is_last_event or _LAST_EVENT.search(tail) is not None
            if is_last_event and tail.endswith((b"\n\n", b"\r\n\r\n")):
                visit.trace.end("complete")
    except aiohttp.ClientPayloadError:
        # Ending politely would pass half an answer off as a whole one.
        return await delivery.run([Cut("disconnect")])
    except (aiohttp.ClientError, ConnectionError):
        gone = visit.request.transport is None or visit.request.transport.is_closing()
        return await delivery.run([] if gone else [Cut("reset")])
    return await delivery.run([])
