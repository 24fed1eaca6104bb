"""The headers in which a stateless request repeats parts of its body, for gateways to route by."""

import base64
import re
from collections.abc import Iterator, Mapping

from simulators.conversation import Json, JsonObject, as_text
from simulators.engine.script import Script
from simulators.mcp_server import protocol
from simulators.mcp_server.rpc import HEADER_MISMATCH, Message, Refusal

VERSION = "mcp-protocol-version"


def check(headers: Mapping[str, str], request: Message, script: Script) -> None:
    """Raises `Refusal` when they say something else than the body."""
    if problem := next(_mismatches(headers, request, script), ""):
        raise Refusal(HEADER_MISMATCH, problem)


def _mismatches(headers: Mapping[str, str], request: Message, script: Script) -> Iterator[str]:
    names = [name.lower() for name in headers]
    for name in (VERSION, "mcp-method", "mcp-name"):
        if names.count(name) > 1:
            yield f"{name} header appears more than once"
    if headers[VERSION] != protocol.envelope(request)[protocol.VERSION_KEY]:
        yield f"{VERSION} header does not match the request envelope's protocol version"
    if headers.get("mcp-method") != request.method:
        yield "mcp-method header does not match the request body's method"
    if request.method == "tools/call" and isinstance(called := request.params.get("name"), str):
        if _decoded(headers.get("mcp-name")) != called:
            yield "mcp-name header does not match the request body's 'name' parameter"
        if tool := script["mcp_tools"].get(called):
            yield from _argument_mismatches(headers, tool["schema"], request.params.get("arguments"), "")


def _argument_mismatches(headers: Mapping[str, str], schema: JsonObject, args: Json, above: str) -> Iterator[str]:
    """A schema marks with `x-mcp-header` the arguments that are repeated."""
    for name, part in schema.get("properties", {}).items():
        if not isinstance(part, dict):
            continue
        value = args.get(name) if isinstance(args, dict) else None
        yield from _argument_mismatches(headers, part, value, f"{above}{name}.")
        if "x-mcp-header" not in part or part.get("type") not in ("string", "integer", "boolean"):
            continue
        header, argument = f"Mcp-Param-{part['x-mcp-header']}", f"the request body's {above + name!r} argument"
        if value is None and header in headers:
            yield f"{header} header is present but {argument} is absent"
        elif isinstance(value, str | int | float) and header not in headers:
            yield f"{header} header is missing but {argument} is present"
        elif header in headers and _decoded(headers[header]) != as_text(value):
            yield f"{header} header does not match {argument}"


def _decoded(header: str | None) -> str | None:
    """Text that a header cannot hold travels as `=?base64?...?=`."""
    if not (wrapped := re.fullmatch(r"=\?base64\?(.*)\?=", header or "")):
        return header
    try:
        return base64.b64decode(wrapped[1], validate=True).decode()
    except ValueError:
        return None
