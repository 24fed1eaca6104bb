"""Vector stores, their files, and batches of files. A file is ready by the time that anybody asks."""

from simulators.conversation import Failure, JsonObject, Refused
from simulators.provider.state.kinds import Kind, Row, now
from simulators.provider.state.openai.files import FILES
from simulators.provider.state.openai.search import search
from simulators.provider.state.paging import Paging
from simulators.provider.visit import Visit
from simulators.wires.fields import Fields

_CHUNKING = {"type": "static", "static": {"max_chunk_size_tokens": 800, "chunk_overlap_tokens": 400}}
_BUSY = {"status": "in_progress"}


class _Store(Row):
    def show(self, visit: Visit) -> JsonObject:
        files = self.living(STORE_FILES.path)
        used = sum(len(file.content) for file in files)
        return self.document | {"file_counts": _counts(len(files)), "usage_bytes": used}


def _counts(total: int, status: str = "completed") -> JsonObject:
    return dict.fromkeys(("in_progress", "completed", "failed", "cancelled"), 0) | {status: total, "total": total}


def _blank(visit: Visit, name: str) -> Row:
    unset = dict.fromkeys(("description", "expires_after", "expires_at"))
    times = dict.fromkeys(("created_at", "last_active_at"), now(visit))
    document = {"id": name, "object": "vector_store", "name": "", "status": "completed", "metadata": {}}
    return _Store(name, document | unset | times)


def _create(visit: Visit) -> JsonObject:
    body, store = Fields(visit.body()), _blank(visit, visit.scope.state.new_id("vs_"))
    settings = {"description": str, **STORES.editable}
    store.document |= {key: body.need(key, kind) for key, kind in settings.items() if body.raw(key) is not None}
    files = _attach(visit, store, [(name, body) for name in body.strings("file_ids")])
    busy = _BUSY | {"file_counts": _counts(len(files), "in_progress")} if files else {}
    return store.show(visit) | busy


def _attach(visit: Visit, store: Row, wanted: list[tuple[str, Fields]]) -> list[Row]:
    """Each file's id comes with its options. If one is missing, none is attached."""
    files = [_store_file(visit, store, FILES.get(visit, name), options) for name, options in wanted]
    store.members[STORE_FILES.path] |= {file.id: file for file in files}
    STORES.put(visit, store)
    return files


def _store_file(visit: Visit, store: Row, file: Row, options: Fields) -> Row:
    chunking = options.child("chunking_strategy")
    document = {
        "id": file.id,
        "object": "vector_store.file",
        "vector_store_id": store.id,
        "created_at": now(visit),
        "status": "completed",
        "last_error": None,
        "usage_bytes": len(file.content),
        "attributes": options.child("attributes").data,
        "chunking_strategy": chunking.data if chunking.raw("type") == "static" else _CHUNKING,
    }
    row = Row(file.id, document, file.content)
    row.hidden = {"filename": file.document["filename"]}
    row.weigh()
    return row


def _add_file(visit: Visit) -> JsonObject:
    body = Fields(visit.body())
    [file] = _attach(visit, STORES.use(visit, visit.params["id"]), [(body.need("file_id", str), body)])
    return file.document | _BUSY | {"usage_bytes": 0}


def _add_batch(visit: Visit) -> JsonObject:
    body, store = Fields(visit.body()), STORES.use(visit, visit.params["id"])
    wanted = [(name, body) for name in body.strings("file_ids")]
    wanted += [(file.need("file_id", str), file) for file in body.children("files")]
    if not wanted:
        raise body.refuse("file_ids", "Field required")
    files, name = _attach(visit, store, wanted), visit.scope.state.new_id("vsfb_")
    document = {"id": name, "object": "vector_store.files_batch", "vector_store_id": store.id, "status": "completed"}
    batch = Row(name, document | {"created_at": now(visit), "file_counts": _counts(len(files))})
    batch.hidden = {"files": [file.id for file in files]}
    return FILE_BATCHES.put(visit, batch).document | _BUSY | {"file_counts": _counts(len(files), "in_progress")}


def _cancel_batch(visit: Visit) -> JsonObject:
    raise Refused(f"Cannot cancel the batch {FILE_BATCHES.addressed(visit).id}, which has completed.")


def _content(visit: Visit) -> JsonObject:
    data = [{"type": "text", "text": STORE_FILES.addressed(visit).content.decode(errors="replace")}]
    return {"object": "vector_store.file_content.page", "data": data, "has_more": False, "next_page": None}


def _search(visit: Visit) -> JsonObject:
    return search(Fields(visit.body()), STORES.use(visit, visit.params["id"]).living(STORE_FILES.path))


STORES: Kind[Row] = Kind(
    "openai",
    "vector_stores",
    Failure(404, "No vector store found with id '{}'.", code="not_found"),
    paging=Paging("openai"),
    editable={"name": str, "metadata": dict, "expires_after": dict},
    create=_create,
    delete=lambda visit, row: {"id": row.id, "object": "vector_store.deleted", "deleted": True},
    blank=_blank,
    actions={("POST", "/search"): _search},
)
STORE_FILES: Kind[Row] = Kind(
    "openai",
    "files",
    Failure(404, "No file found with id '{}' in the vector store.", code="not_found"),
    parent=STORES,
    paging=Paging("openai"),
    filters={"filter": "status"},
    editable={"attributes": dict},
    create=_add_file,
    delete=lambda visit, row: {"id": row.id, "object": "vector_store.file.deleted", "deleted": True},
    actions={("GET", "/content"): _content},
)
FILE_BATCHES: Kind[Row] = Kind(
    "openai",
    "file_batches",
    Failure(404, "No file batch found with id '{}' in the vector store.", code="not_found"),
    parent=STORES,
    create=_add_batch,
    actions={
        ("POST", "/cancel"): _cancel_batch,
        ("GET", "/files"): lambda visit: STORE_FILES.page(visit, FILE_BATCHES.addressed(visit).hidden["files"]),
    },
)
