"""Gemini's batches, whose requests and results are inline or in files."""

from simulators.conversation import Failure, JsonObject, Refused
from simulators.provider.admission import find_model
from simulators.provider.generation import generate
from simulators.provider.http.bodies import parse
from simulators.provider.services import embeddings
from simulators.provider.services.batches.running import Batch, Line, Target, play, read_lines, write_lines
from simulators.provider.state.google import files
from simulators.provider.state.kinds import Endpoint, Kind, timestamp
from simulators.provider.state.paging import Paging
from simulators.provider.visit import Visit
from simulators.wires.errors import read_error
from simulators.wires.fields import Fields
from simulators.wires.google.request import ProtoFields

_TYPES = "type.googleapis.com/google.ai.generativelanguage.v1main"
# A result's error has gRPC's code, and not HTTP's.
_RPC_CODES = {400: 3, 401: 16, 403: 7, 404: 5, 429: 8, 503: 14, 504: 4}
_INTERNAL, _CANCELLED = 13, 1


class _Operation(Batch):
    def show(self, visit: Visit) -> JsonObject:
        if self.having("running"):
            self.document["state"] = "BATCH_STATE_RUNNING"
        elif "endTime" not in self.document:
            self.document |= dict.fromkeys(("endTime", "updateTime"), timestamp(visit))
            self.document["state"] = "BATCH_STATE_CANCELLED" if self.was_cancelled else "BATCH_STATE_SUCCEEDED"
            self.document |= {} if self.was_cancelled else {"output": self._output(visit)}
        counts = {
            "requestCount": self.lines,
            "successfulRequestCount": self.having("succeeded"),
            "failedRequestCount": self.having("failed"),
            "pendingRequestCount": self.having("running"),
        }
        stats = {key: str(len(lines)) for key, lines in counts.items() if lines}
        operation = {"name": self.document["name"], "metadata": self.document | {"batchStats": stats}}
        if self.was_cancelled:
            return operation | {"done": True, "error": {"code": _CANCELLED, "message": "The batch was cancelled."}}
        if output := self.document.get("output"):
            return operation | {"done": True, "response": {"@type": f"{self.document['@type']}Output", **output}}
        return operation

    def _output(self, visit: Visit) -> JsonObject:
        results = list(map(_result, self.lines))
        if not self.hidden["from_file"]:
            return {"inlinedResponses": {"inlinedResponses": results}}
        file = files.add(visit, f"batch-{self.id}", "application/jsonl", write_lines(results), generated=True)
        return {"responsesFile": file.document["name"]}


def _result(line: Line) -> JsonObject:
    if line.outcome == "succeeded":
        return {**line.label, "response": line.document}
    message = read_error(line.status, line.document).message
    return {**line.label, "error": {"code": _RPC_CODES.get(line.status, _INTERNAL), "message": message}}


async def _create(visit: Visit) -> JsonObject:
    model, given = visit.params["model"], ProtoFields(visit.body()).child("batch")
    find_model(visit, model)
    embeds = visit.params["method"] == "asyncBatchEmbedContent"
    method = "embedContent" if embeds else "generateContent"
    target = Target(f"/v1beta/models/{model}:{method}", visit.wire, generate, params={"model": model, "method": method})
    if embeds:
        target = target._replace(handle=lambda errand: errand.answer(embeddings.google(errand)), kind="service")
    source, name = given.child("inputConfig"), visit.scope.state.new_id()
    document = {
        "@type": f"{_TYPES}.{'Embed' if embeds else 'Generate'}ContentBatch",
        "name": f"batches/{name}",
        "model": f"models/{model}",
        "displayName": given.text("displayName"),
        "state": "BATCH_STATE_PENDING",
        **dict.fromkeys(("createTime", "updateTime"), timestamp(visit)),
    }
    batch = _Operation(name, document, await play(visit, target, _requests(visit, source)))
    batch.hidden = {"from_file": bool(source.raw("fileName"))}
    BATCHES.put(visit, batch)
    stats = dict.fromkeys(("requestCount", "pendingRequestCount"), str(len(batch.lines)))
    return {"name": document["name"], "metadata": document | {"batchStats": stats}}


def _requests(visit: Visit, source: Fields) -> list[tuple[JsonObject, JsonObject]]:
    """Each with what its result repeats. A file's line may be a bare request."""
    entries = source.child("requests").children("requests")
    if source.raw("fileName"):
        entries = [_read_line(*line) for line in read_lines(files.named(visit, source).content)]
    if not entries:
        raise source.refuse("requests", "A batch needs at least one request")
    return [
        (
            {key: entry.raw(key) for key in ("key", "metadata") if entry.raw(key)},
            entry.child("request").data or entry.data,
        )
        for entry in entries
    ]


def _read_line(number: int, text: bytes) -> Fields:
    try:
        return ProtoFields(parse(text))
    except Refused as refused:
        raise Refused(f"Line {number} of the batch's file cannot be read: {refused}") from None


def _stop(visit: Visit, batch: Batch) -> JsonObject:
    batch.cancel()
    return {}


BATCHES: Kind[Batch] = Kind(
    "google",
    "batches",
    Failure(404, "Batch {} was not found."),
    paging=Paging("google", usual=50, key="operations"),
    delete=_stop,
    actions={("POST", ":cancel"): lambda visit: _stop(visit, BATCHES.addressed(visit))},
)
ENDPOINTS = [Endpoint("POST", "/models/(?P<model>.+):(?P<method>batchGenerateContent|asyncBatchEmbedContent)", _create)]
