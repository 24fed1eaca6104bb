"""Keeps web pages and strangers away from the routes that control the server or spend a real key."""

from hmac import compare_digest
from ipaddress import ip_address

from aiohttp import web

from simulators.conversation import Refused
from simulators.provider.http.credentials import keys_in

TOKEN = web.AppKey("token", str)


def guard(request: web.Request) -> None:
    refuse_web_pages(request)
    demand_token(request)


def demand_token(request: web.Request) -> None:
    """It comes as a key does, since an SDK has no other place for it."""
    if token := request.config_dict.get(TOKEN):
        given = keys_in(request.headers, request.query.get("key", ""))
        if not any(compare_digest(key.encode(errors="replace"), token.encode()) for key in given):
            raise Refused("sim: this route needs the server's token, as `Authorization: Bearer TOKEN`.", status=401)


def refuse_web_pages(request: web.Request) -> None:
    host = request.headers.get("host", "")
    from_elsewhere = request.headers.get("origin", f"http://{host}") != f"http://{host}"
    if from_elsewhere or request.headers.get("sec-fetch-site", "none") not in ("none", "same-origin"):
        raise Refused("sim: this route does not take requests from other sites' pages.", status=403)
    # A site can point its own name at 127.0.0.1, and its pages then count as ours.
    local_address = (request.get_extra_info("sockname") or [""])[0]
    name = host.rpartition(":")[0] if ":" in host.rpartition("]")[2] else host
    if is_loopback(local_address) and not _is_ours(name.strip("[]").lower()):
        raise Refused(f"sim: this route answers under localhost or an IP address, and not under '{name}'.", status=403)


def is_loopback(address: str) -> bool:
    return address.removeprefix("::ffff:").startswith("127.") or address == "::1"


def _is_ours(name: str) -> bool:
    try:
        ip_address(name)
    except ValueError:
        return name in ("", "localhost") or name.endswith(".localhost")
    return True
