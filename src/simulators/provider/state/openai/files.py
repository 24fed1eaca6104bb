"""OpenAI's files."""

from aiohttp import web

from simulators.conversation import Failure, JsonObject, Refused
from simulators.provider.state.files import read_form, send
from simulators.provider.state.kinds import Kind, Row, now
from simulators.provider.state.paging import Paging, whole_number
from simulators.provider.visit import Visit
from simulators.wires.fields import Fields

_PURPOSES = {name: name for name in ("assistants", "batch", "fine-tune", "vision", "user_data", "evals")}
_NOT_FOR_DOWNLOAD = ("assistants", "user_data")


def add(visit: Visit, filename: str, purpose: str, content: bytes, lifetime: int | None = None) -> Row:
    name = visit.scope.state.new_id("file-")
    document = {
        "id": name,
        "object": "file",
        "bytes": len(content),
        "created_at": now(visit),
        "expires_at": lifetime and now(visit) + lifetime,
        "filename": filename,
        "purpose": purpose,
        "status": "processed",
        "status_details": None,
    }
    return FILES.put(visit, Row(name, document, content))


def _create(visit: Visit) -> JsonObject:
    file, form = read_form(visit)
    purpose, lifetime = Fields(form).choice("purpose", _PURPOSES), whole_number(form, "expires_after[seconds]")
    return add(visit, file.filename, purpose, file.content, lifetime).document


async def _download(visit: Visit) -> web.StreamResponse:
    file = FILES.addressed(visit)
    if (purpose := file.document["purpose"]) in _NOT_FOR_DOWNLOAD:
        raise Refused(f"Not allowed to download files of purpose: {purpose}")
    return await send(visit, file.content)


def _delete(visit: Visit, file: Row) -> JsonObject:
    """It leaves every vector store too."""
    for store in filter(None, visit.scope.state.resources["openai/vector_stores"].values()):
        if file.id in store.members["files"]:
            store.members["files"][file.id] = None
    return {"id": file.id, "object": "file", "deleted": True}


FILES: Kind[Row] = Kind(
    "openai",
    "files",
    Failure(404, "No such File object: {}", code="not_found", param="id"),
    paging=Paging("openai", usual=10_000, most=10_000),
    filters={"purpose": "purpose"},
    create=_create,
    delete=_delete,
    actions={("GET", "/content"): _download},
)
