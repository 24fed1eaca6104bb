"""Reads VCR cassettes, as vcrpy, pytest-recording and pydantic-ai's serializer save them, into a journal's records."""

import gzip
import importlib
import io
import json
import zlib
from collections.abc import Callable
from contextlib import suppress
from types import ModuleType
from urllib.parse import parse_qs, urlsplit

import yaml

from simulators.conversation import Json, JsonObject
from simulators.provider.http.credentials import keys_in
from simulators.provider.records.transcription import transcribe
from simulators.recording import background, traffic
from simulators.recording.session import Session
from simulators.redaction import secrets_in
from simulators.textfile import Unreadable
from simulators.wires import eventstream

_KINDS: dict[type, str] = {dict: "mapping", str: "string", int: "number"}


class _Loader(yaml.SafeLoader):
    """Builds no Python object: one that a cassette names, such as a `BytesIO` body, reads as what it wraps."""

    def construct_wrapped(self, tag: str, node: yaml.Node) -> Json:
        if isinstance(node, yaml.ScalarNode):
            return node.value
        if isinstance(node, yaml.MappingNode):
            made = self.construct_mapping(node, deep=True)
            parts = made.get("args") or made.get("state")
        elif isinstance(node, yaml.SequenceNode):
            parts = self.construct_sequence(node, deep=True)
        return parts[0] if parts and isinstance(parts, list) and tag != "tuple" else parts


_Loader.add_multi_constructor("tag:yaml.org,2002:python/", _Loader.construct_wrapped)


def parse_yaml(text: str) -> Json:
    try:
        return yaml.load(text, _Loader)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise Unreadable(f"line {line} is not YAML: {error.problem}.") from None
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        raise Unreadable(f"it is not YAML: {str(error).splitlines()[0]}.") from None


def read(interactions: Json, session: Session) -> None:
    if not isinstance(interactions, list):
        raise Unreadable("the cassette's `interactions` is not a list.")
    records = []
    for number, interaction in enumerate(interactions, 1):
        try:
            records.append(_record(interaction, session))
        except Unreadable as error:
            raise Unreadable(f"interaction {number} of the cassette: {error}") from None
    traffic.read([record for record in records if record], session)


def _record(interaction: Json, session: Session) -> JsonObject | None:
    request, response = _need(interaction, "request", dict), _need(interaction, "response", dict)
    uri, headers = _need(request, "uri", str), _headers(request)
    record: JsonObject = {"type": "request", "method": _need(request, "method", str).upper(), "path": uri}
    try:
        key_in_query = parse_qs(urlsplit(uri).query).get("key", [""])[0]
    except ValueError as error:
        raise Unreadable(f"its `uri` is no URL: {error}.") from None
    session.secrets += [*keys_in(headers, key_in_query), *secrets_in(headers)]
    if background.is_poll(record):
        return record | {"type": "service", **_answer(response)}
    if not traffic.route_of(record):
        session.left_out["a request that is not for a model's reply"] += 1
        return None
    if not (sent := _body(request, headers)):
        session.left_out["a request whose body the cassette did not keep"] += 1
        return None
    try:
        body = json.loads(sent)
    except (ValueError, RecursionError) as error:
        raise Unreadable(f"the request's body is not JSON: {error}.") from None
    # Older releases of vcrpy gave httpx's responses a form of their own.
    is_old = "status_code" in response
    status = _need(response, "status_code", int) if is_old else _need(_need(response, "status", dict), "code", int)
    return record | {"headers": headers, "body": body, "status": status, "outcome": "complete", **_answer(response)}


def _answer(response: JsonObject) -> JsonObject:
    headers = _headers(response)
    if not response.keys() & {"body", "parsed_body", "content"}:
        raise Unreadable("the response has no `body`.")
    data, binary = _body(response, headers), eventstream.FRAMING.content_type
    is_binary = headers.get("content-type", "").startswith(binary)
    text = transcribe(data, {"content-type": binary}, ()) if is_binary else data.decode(errors="replace")
    return {"response": {"headers": headers, "body": text}}


def _need(holder: Json, key: str, kind: type) -> Json:
    if not isinstance(holder, dict) or holder.get(key) is None:
        raise Unreadable(f"it has no `{key}`.")
    if not isinstance(holder[key], kind):
        raise Unreadable(f"its `{key}` is not a {_KINDS[kind]}.")
    return holder[key]


def _headers(message: JsonObject) -> dict[str, str]:
    headers = _need(message, "headers", dict) if message.get("headers") else {}
    return {
        _bytes(name).decode("latin-1").lower(): _bytes(value, b", ").decode("latin-1")
        for name, value in headers.items()
    }


def _bytes(value: Json, glue: bytes = b"") -> bytes:
    if isinstance(value, list):
        return glue.join(map(_bytes, value))
    if isinstance(value, dict):
        return json.dumps(value, default=str).encode()
    return value if isinstance(value, bytes) else b"" if value is None else str(value).encode(errors="replace")


def _body(message: JsonObject, headers: dict[str, str]) -> bytes:
    if message.get("parsed_body") is not None:
        return json.dumps(message["parsed_body"], default=str).encode()
    body = message.get("body", message.get("content"))
    data = _bytes(body["string"] if isinstance(body, dict) and "string" in body else body or None)
    # People filter headers out, and some clients' bodies are saved unpacked under a header that says otherwise.
    coding = "gzip" if data.startswith(b"\x1f\x8b") else headers.get("content-encoding", "").lower()
    if coding not in _UNPACKERS or _is_text(data):
        return data
    try:
        return _UNPACKERS[coding](data)
    except Exception as error:  # Each library has errors of its own.
        raise Unreadable(f"a body cannot be unpacked as {coding}: {error}.") from None


def _is_text(data: bytes) -> bool:
    try:
        data.decode()
    except UnicodeDecodeError:
        return False
    return True


def _library(*names: str) -> ModuleType:
    """A client asks for a coding only when it has a library for it, so whoever made the cassette has one."""
    for name in names:
        with suppress(ImportError):
            return importlib.import_module(name)
    raise ImportError(f"run `pip install {names[0]}`")


_UNPACKERS: dict[str, Callable[[bytes], bytes]] = {
    "gzip": gzip.decompress,
    "deflate": zlib.decompress,
    "br": lambda data: _library("brotli", "brotlicffi").decompress(data),
    "zstd": lambda data: _library("zstandard", "compression.zstd", "backports.zstd").open(io.BytesIO(data)).read(),
}
