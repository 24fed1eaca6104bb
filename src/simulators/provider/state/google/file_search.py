"""File search stores, their documents, and the operations that add them."""

import re
from functools import partial

from simulators.conversation import Failure, JsonObject, Refused
from simulators.provider.state.google import files
from simulators.provider.state.google.uploads import receive
from simulators.provider.state.kinds import Endpoint, Kind, Row, timestamp
from simulators.provider.state.paging import Paging
from simulators.provider.visit import Visit
from simulators.wires.fields import Fields
from simulators.wires.google.request import ProtoFields

_TYPES = "type.googleapis.com/google.ai.generativelanguage.v1main"
_METADATA_KEYS = ("key", "stringValue", "stringListValue", "numericValue")
_NO_OPERATION = Failure(404, "Operation {} was not found.")


class _Store(Row):
    def show(self, visit: Visit) -> JsonObject:
        if not (documents := self.living(DOCUMENTS.path)):
            return self.document
        size = sum(int(row.document["sizeBytes"]) for row in documents)
        return self.document | {"activeDocumentsCount": str(len(documents)), "sizeBytes": str(size)}


def _times(visit: Visit) -> JsonObject:
    return dict.fromkeys(("createTime", "updateTime"), timestamp(visit))


def _blank(visit: Visit, name: str) -> Row:
    model = "models/gemini-embedding-001"
    return _Store(name, {"name": f"fileSearchStores/{name}", "embeddingModel": model, **_times(visit)})


def _create(visit: Visit) -> JsonObject:
    body = ProtoFields(visit.body() if visit.raw else {})
    stem = re.sub("[^a-z0-9]", "", body.text("displayName").lower())[:27]
    store = _blank(visit, f"{stem}-{visit.scope.state.new_id()[:12]}".lstrip("-"))
    store.document |= {key: text for key in ("displayName", "embeddingModel") if (text := body.text(key))}
    return STORES.put(visit, store).document


def _add(
    operations: Kind[Row], action: str, visit: Visit, details: Fields, media_type: str, content: bytes
) -> JsonObject:
    """Gives the operation, which is not `done` until it is asked for again."""
    parent, name = STORES.use(visit, visit.params["id"]).document["name"], visit.scope.state.new_id()
    facts = {"mimeType": details.text("mimeType") or media_type, "sizeBytes": str(len(content))}
    metadata = [
        {key: entry.raw(key) for key in _METADATA_KEYS if entry.raw(key) is not None}
        for entry in details.children("customMetadata")
    ]
    document = {
        "name": f"{parent}/documents/{name}",
        "displayName": details.text("displayName") or name,
        "state": "STATE_ACTIVE",
        **({"customMetadata": metadata} if metadata else {}),
        **facts,
        **_times(visit),
    }
    DOCUMENTS.put(visit, Row(name, document))
    response = {"@type": f"{_TYPES}.{action}Response", "parent": parent, "documentName": document["name"], **facts}
    operation = {"name": f"{parent}/{operations.path}/{name}", "response": response}
    operations.put(visit, Row(name, operation | {"done": True}))
    return operation


def _import(visit: Visit) -> JsonObject:
    body = ProtoFields(visit.body())
    file = files.named(visit, body)
    return _add(IMPORTS, "ImportFile", visit, body, file.document["mimeType"], file.content)


def _delete(noun: str, visit: Visit, row: Row) -> JsonObject:
    has_content = row.living(DOCUMENTS.path) if isinstance(row, _Store) else row.document["sizeBytes"] != "0"
    if has_content and visit.query.get("force", "").lower() != "true":
        raise Refused.because(Failure(400, f"Cannot delete non-empty {noun}", "FAILED_PRECONDITION"))
    return {}


STORES: Kind[Row] = Kind(
    "google",
    "fileSearchStores",
    Failure(403, "You do not have permission to access the file search store {} or it may not exist."),
    paging=Paging("google", usual=10, most=20, key="fileSearchStores", newest_first=False),
    create=_create,
    delete=partial(_delete, "FileSearchStore"),
    blank=_blank,
    actions={("POST", ":importFile"): _import},
)
DOCUMENTS: Kind[Row] = Kind(
    "google",
    "documents",
    Failure(404, "Document {} was not found."),
    parent=STORES,
    paging=Paging("google", usual=10, most=20, key="documents", newest_first=False),
    delete=partial(_delete, "Document"),
)
IMPORTS: Kind[Row] = Kind("google", "operations", _NO_OPERATION, parent=STORES)
UPLOADS: Kind[Row] = Kind("google", "upload/operations", _NO_OPERATION, parent=STORES)
UPLOAD = Endpoint(
    "POST",
    "/fileSearchStores/(?P<id>[^/:]+):uploadToFileSearchStore",
    partial(receive, partial(_add, UPLOADS, "UploadToFileSearchStore")),
)
