"""Google's uploads: one request begins it, and later ones bring the bytes. A single request may also do both."""

from collections.abc import Callable
from urllib.parse import urlencode

from simulators.conversation import Failure, JsonObject, Refused
from simulators.provider.http.bodies import LARGEST_BODY, parse
from simulators.provider.state.files import read_parts
from simulators.provider.state.kinds import Kind, Row, base_url
from simulators.provider.state.paging import whole_number
from simulators.provider.visit import Visit
from simulators.wires.fields import Fields
from simulators.wires.google.request import ProtoFields

Finish = Callable[[Visit, Fields, str, bytes], JsonObject]
"""Takes what was said of the file, its media type and its content."""

_STATUS = "x-goog-upload-status"
_ANY_TYPE = "application/octet-stream"
_SESSIONS: Kind[Row] = Kind(
    "google",
    "uploads",
    Failure(404, "The upload {} has ended."),
    blank=lambda visit, name: Row(name, {"details": {}, "type": _ANY_TYPE}),
)


def receive(finish: Finish, visit: Visit) -> JsonObject:
    # The SDK waits and tries again after any answer without this, even a refusal.
    visit.extra_headers[_STATUS] = "final"
    if name := visit.query.get("upload_id"):
        return _go_on(visit, _SESSIONS.use(visit, name), finish)
    match visit.headers.get("x-goog-upload-protocol") or visit.query.get("uploadType"):
        case "multipart":
            if len(parts := read_parts(visit)) != 2:
                raise Refused("A multipart upload has two parts: the metadata, and the file.")
            return finish(visit, ProtoFields(parse(parts[0].content)), parts[1].media_type, parts[1].content)
        case "media" | "raw":
            return finish(visit, ProtoFields({}), visit.headers.get("content-type", _ANY_TYPE), visit.raw)
    return _begin(visit)


def _begin(visit: Visit) -> JsonObject:
    media_type = visit.headers.get("x-goog-upload-header-content-type", _ANY_TYPE)
    session = Row(visit.scope.state.new_id(), {"details": visit.body() if visit.raw else {}, "type": media_type})
    query = {"upload_id": _SESSIONS.put(visit, session).id, "upload_protocol": "resumable"}
    if key := visit.scope.settings.get("api_key"):
        query["key"] = key  # The SDK sends none with the bytes.
    visit.extra_headers |= {_STATUS: "active", "x-goog-upload-url": f"{base_url(visit)}{visit.path}?{urlencode(query)}"}
    return {}


def _go_on(visit: Visit, session: Row, finish: Finish) -> JsonObject:
    command = visit.headers.get("x-goog-upload-command", "upload, finalize")
    if whole_number(visit.headers, "x-goog-upload-offset") not in (None, len(session.content)):
        raise Refused(f"The offset is wrong: {len(session.content)} bytes have been received.")
    if len(session.content) + len(visit.raw) > LARGEST_BODY:
        raise Refused(f"The file is larger than {LARGEST_BODY >> 20} MB.", status=413)
    session.content += visit.raw
    if "finalize" not in command:
        _SESSIONS.put(visit, session)
        visit.extra_headers |= {_STATUS: "active", "x-goog-upload-size-received": str(len(session.content))}
        return {}
    _SESSIONS.remove(visit, session)
    return finish(visit, ProtoFields(session.document["details"]), session.document["type"], session.content)
