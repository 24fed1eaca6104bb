"""OpenAI's batches, whose requests and results are files."""

from simulators.conversation import Failure, JsonObject, Refused
from simulators.provider.generation import generate
from simulators.provider.http.bodies import parse
from simulators.provider.services import embeddings
from simulators.provider.services.batches.running import Batch, Line, Outcome, Target, play, read_lines, write_lines
from simulators.provider.state.kinds import Kind, now
from simulators.provider.state.openai import files
from simulators.provider.state.paging import Paging
from simulators.provider.visit import Visit
from simulators.seeded import digest
from simulators.wires import chat, responses
from simulators.wires.fields import Fields

_TARGETS = {
    path: target
    for target in (
        Target("/v1/chat/completions", chat.WIRE, generate),
        Target("/v1/responses", responses.WIRE, generate),
        Target("/v1/embeddings", chat.WIRE, lambda visit: visit.answer(embeddings.openai(visit)), "service"),
    )
    for path in (target.path, target.path.removeprefix("/v1"))  # Azure's has no version.
}
_WINDOWS = {"24h": 24 * 3600}
_MOMENTS = ("in_progress", "finalizing", "completed", "failed", "expired", "cancelling", "cancelled")
_RESULT_FILES: dict[str, tuple[Outcome, ...]] = {"output": ("succeeded",), "error": ("failed", "cancelled")}


class _FileBatch(Batch):
    def show(self, visit: Visit) -> JsonObject:
        if self.document["status"] == "validating":
            self.enter(visit, "in_progress" if self.lines else "failed")
        if self.document["status"] in ("in_progress", "cancelling") and not self.having("running"):
            self._finish(visit)
        counts = {"completed": len(self.having("succeeded")), "failed": len(self.having("failed"))}
        return self.document | {"request_counts": {"total": len(self.lines), **counts}}

    def enter(self, visit: Visit, status: str) -> None:
        self.document |= {"status": status, f"{status}_at": now(visit)}

    def _finish(self, visit: Visit) -> None:
        for name, outcomes in _RESULT_FILES.items():
            if content := write_lines(self._result(line) for line in self.lines if line.outcome in outcomes):
                file = files.add(visit, f"{self.id}_{name}.jsonl", "batch_output", content)
                self.document[f"{name}_file_id"] = file.id
        for status in ("cancelled",) if self.was_cancelled else ("finalizing", "completed"):
            self.enter(visit, status)

    def _result(self, line: Line) -> JsonObject:
        token = digest(self.id, line.label)
        result = {"id": f"batch_req_{token}", "custom_id": line.label, "response": None, "error": None}
        if line.outcome == "cancelled":
            return result | {"error": {"code": "batch_cancelled", "message": "The batch was cancelled."}}
        return result | {"response": {"status_code": line.status, "request_id": f"req_{token}", "body": line.document}}


async def _create(visit: Visit) -> JsonObject:
    body = Fields(visit.body())
    if (target := _TARGETS.get(endpoint := body.need("endpoint", str))) is None:
        modelled = "Chat Completions, Responses and embeddings"
        raise Refused(f"sim: a batch for {endpoint} is not modelled. Those for {modelled} are.", param="endpoint")
    window = body.choice("completion_window", _WINDOWS)
    file = files.FILES.get(visit, body.need("input_file_id", str))
    if file.document["purpose"] != "batch":
        raise body.refuse("input_file_id", "The file must have been uploaded with the purpose 'batch'")
    name = visit.scope.state.new_id("batch_")
    document = {
        "id": name,
        "object": "batch",
        **{key: body.raw(key) for key in ("endpoint", "input_file_id", "completion_window")},
        "metadata": body.optional("metadata", dict),
        "status": "validating",
        "created_at": now(visit),
        "expires_at": now(visit) + window,
        "request_counts": {"total": 0, "completed": 0, "failed": 0},
        **dict.fromkeys(("errors", "output_file_id", "error_file_id", *(f"{moment}_at" for moment in _MOMENTS))),
    }
    requests, errors = _read_file(file.content, target)
    batch = _FileBatch(name, dict(document), [] if errors else await play(visit, target, list(requests.items())))
    if errors:
        visit.warn(f"a batch failed on line {errors[0]['line']} of its file: {errors[0]['message']}")
        batch.document["errors"] = {"object": "list", "data": errors}
    BATCHES.put(visit, batch)
    return document


def _read_file(content: bytes, target: Target) -> tuple[dict[str, JsonObject], list[JsonObject]]:
    """The bodies by their `custom_id`, and the mistakes. These fail the batch, and not the request that makes it."""
    requests: dict[str, JsonObject] = {}
    errors = []
    for number, text in read_lines(content):
        try:
            line = Fields(parse(text))
            line.choice("method", {"POST": None})
            if _TARGETS.get(line.need("url", str)) is not target:
                raise Refused("The URL does not match the batch's endpoint.", param="url", code="mismatched_endpoint")
            if (label := line.need("custom_id", str)) in requests:
                raise Refused("The custom_id is not unique.", param="custom_id", code="duplicate_custom_id")
            requests[label] = line.need("body", dict)
        except Refused as refused:
            failure = refused.failure
            code = failure.code or ("invalid_request" if failure.param else "invalid_json_line")
            errors.append({"code": code, "line": number, "message": failure.message, "param": failure.param or None})
    if not requests and not errors:
        errors.append({"code": "empty_file", "line": 1, "message": "The input file is empty.", "param": None})
    return requests, errors


def _cancel(visit: Visit) -> JsonObject:
    batch = BATCHES.addressed(visit)
    shown = batch.show(visit)
    if batch.was_cancelled:
        return shown
    if not batch.having("running"):
        raise Refused(f"Cannot cancel a batch with status '{shown['status']}'.", status=409)
    batch.cancel()
    batch.enter(visit, "cancelling")
    return batch.document | {"request_counts": shown["request_counts"]}


BATCHES: Kind[_FileBatch] = Kind(
    "openai",
    "batches",
    Failure(404, "No batch found with id '{}'.", code="not_found"),
    paging=Paging("openai"),
    create=_create,
    actions={("POST", "/cancel"): _cancel},
)
