"""Gemini's files."""

import re
from base64 import b64encode
from functools import partial
from hashlib import sha256

from aiohttp import web

from simulators.conversation import Failure, JsonObject, Refused
from simulators.provider.state.files import send
from simulators.provider.state.google.uploads import receive
from simulators.provider.state.kinds import Endpoint, Kind, Row, base_url, timestamp
from simulators.provider.state.paging import Paging
from simulators.provider.visit import Visit
from simulators.wires.fields import Fields

_LIFETIME = 48 * 3600


def add(visit: Visit, name: str, media_type: str, content: bytes, generated: bool = False) -> Row:
    uri = f"{base_url(visit)}/v1beta/files/{name}"
    document = {
        "name": f"files/{name}",
        "mimeType": media_type,
        "sizeBytes": str(len(content)),
        **dict.fromkeys(("createTime", "updateTime"), timestamp(visit)),
        "expirationTime": timestamp(visit, _LIFETIME),
        "sha256Hash": b64encode(sha256(content).hexdigest().encode()).decode(),
        "uri": uri,
        "state": "ACTIVE",
        **(
            {"source": "GENERATED", "downloadUri": f"{uri}:download?alt=media"} if generated else {"source": "UPLOADED"}
        ),
    }
    return FILES.put(visit, Row(name, document, content))


def named(visit: Visit, holder: Fields) -> Row:
    return FILES.get(visit, holder.need("fileName", str).removeprefix("files/"))


def _finish(visit: Visit, details: Fields, media_type: str, content: bytes) -> JsonObject:
    given = details.child("file")
    name, label = given.text("name").removeprefix("files/") or visit.scope.state.new_id(), given.text("displayName")
    if not re.fullmatch("(?!-)[a-z0-9-]{1,40}(?<!-)", name):
        raise given.refuse("name", "It may have up to 40 lowercase letters, digits and dashes, with no dash at an end")
    if FILES.rows(visit).get(name):
        raise Refused.because(Failure(409, f"File {name} already exists.", "ALREADY_EXISTS"))
    file = add(visit, name, given.text("mimeType") or media_type, content)
    file.document |= {"displayName": label} if label else {}
    return {"file": file.document}


async def _download(visit: Visit) -> web.StreamResponse:
    file = FILES.addressed(visit)
    if "downloadUri" not in file.document:
        raise Refused("Only GENERATED files can be downloaded.")
    return await send(visit, file.content)


FILES: Kind[Row] = Kind(
    "google",
    "files",
    Failure(403, "You do not have permission to access the File {} or it may not exist."),
    paging=Paging("google", usual=10, key="files"),
    delete=lambda visit, row: {},
    actions={("GET", ":download"): _download},
)
UPLOAD = Endpoint("POST", "/files", partial(receive, _finish))
