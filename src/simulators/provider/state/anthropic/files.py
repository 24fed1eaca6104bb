"""Anthropic's files."""

from simulators.conversation import Failure, JsonObject, Refused
from simulators.provider.state.files import read_form
from simulators.provider.state.kinds import Kind, Row, timestamp
from simulators.provider.state.paging import Paging, whole_number
from simulators.provider.visit import Visit


def _create(visit: Visit) -> JsonObject:
    file, form = read_form(visit)
    name, lifetime = visit.scope.state.new_id("file_"), whole_number(form, "expires_in_seconds")
    document = {
        "id": name,
        "type": "file",
        "filename": file.filename,
        "mime_type": file.media_type,
        "size_bytes": len(file.content),
        "created_at": timestamp(visit),
        "downloadable": False,
        **({"expires_at": timestamp(visit, lifetime)} if lifetime else {}),
    }
    return FILES.put(visit, Row(name, document)).document


def _download(visit: Visit) -> JsonObject:
    """Only what a tool has made can be downloaded."""
    raise Refused(f"File '{FILES.addressed(visit).id}' is not downloadable.")


FILES: Kind[Row] = Kind(
    "anthropic",
    "files",
    Failure(404, "File not found: {}"),
    paging=Paging("anthropic", most=1000),
    filters={"ids": "id", "ids[]": "id", "scope_id": "scope"},
    create=_create,
    delete=lambda visit, row: {"id": row.id, "type": "file_deleted"},
    actions={("GET", "/content"): _download},
)
