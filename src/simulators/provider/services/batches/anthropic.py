"""Message batches."""

import re

from aiohttp import web

from simulators.conversation import Failure, JsonObject, Refused
from simulators.provider.generation import generate
from simulators.provider.services.batches.running import Batch, Line, Target, play, write_lines
from simulators.provider.state.files import send
from simulators.provider.state.kinds import Kind, base_url, timestamp
from simulators.provider.state.paging import Paging
from simulators.provider.visit import Visit
from simulators.wires import anthropic
from simulators.wires.fields import Fields
from simulators.wires.refusals.table import repeated

_TARGET = Target("/v1/messages", anthropic.WIRE, generate)
_CUSTOM_ID = "^[a-zA-Z0-9_-]{1,64}$"
_LIFETIME = 24 * 3600
_RESULTS = {"succeeded": "succeeded", "failed": "errored", "cancelled": "canceled"}


class _MessageBatch(Batch):
    def show(self, visit: Visit) -> JsonObject:
        """No request is counted as ended before all are."""
        if self.having("running"):
            return self.document
        counts = dict.fromkeys(self.document["request_counts"], 0)
        for line in self.lines:
            counts[_RESULTS[line.outcome]] += 1
        self.document["ended_at"] = self.document["ended_at"] or timestamp(visit)
        url = f"{base_url(visit)}{visit.path.partition('/batches')[0]}/batches/{self.id}/results"
        return self.document | {"processing_status": "ended", "request_counts": counts, "results_url": url}


async def _create(visit: Visit) -> JsonObject:
    body = Fields(visit.body())
    requests = [(_custom_id(one), one.need("params", dict)) for one in body.children("requests", required=True)]
    if not requests:
        raise body.refuse("requests", "List should have at least 1 item")
    if twice := repeated(label for label, _ in requests):
        raise body.refuse("requests", f"`custom_id`s must be unique within a batch. Duplicate found: {twice[0]}")
    name = visit.scope.state.new_id("msgbatch_")
    document = {
        "id": name,
        "type": "message_batch",
        "processing_status": "in_progress",
        "request_counts": {"processing": len(requests), **dict.fromkeys((*_RESULTS.values(), "expired"), 0)},
        "created_at": timestamp(visit),
        "expires_at": timestamp(visit, _LIFETIME),
        **dict.fromkeys(("ended_at", "archived_at", "cancel_initiated_at", "results_url")),
    }
    return BATCHES.put(visit, _MessageBatch(name, document, await play(visit, _TARGET, requests))).document


def _custom_id(request: Fields) -> str:
    if not re.fullmatch(_CUSTOM_ID, label := request.need("custom_id", str)):
        raise request.refuse("custom_id", f"String should match pattern '{_CUSTOM_ID}'")
    return label


def _cancel(visit: Visit) -> JsonObject:
    batch = BATCHES.addressed(visit)
    if not batch.having("running"):
        return batch.show(visit)
    batch.cancel()
    batch.document |= {"processing_status": "canceling", "cancel_initiated_at": timestamp(visit)}
    return batch.document


def _ended(batch: Batch) -> Batch:
    if batch.having("running"):
        raise Refused(f"Message Batch {batch.id} is still processing. Wait for it to end, or cancel it.")
    return batch


async def _results(visit: Visit) -> web.StreamResponse:
    return await send(visit, write_lines(map(_result, _ended(BATCHES.addressed(visit)).lines)))


def _result(line: Line) -> JsonObject:
    key = {"succeeded": "message", "failed": "error"}.get(line.outcome)
    return {
        "custom_id": line.label,
        "result": {"type": _RESULTS[line.outcome], **({key: line.document} if key else {})},
    }


BATCHES: Kind[Batch] = Kind(
    "anthropic",
    "messages/batches",
    Failure(404, "No Message Batch was found with the id {}."),
    paging=Paging("anthropic", most=1000),
    create=_create,
    delete=lambda visit, row: {"id": _ended(row).id, "message_batch_id": row.id, "type": "message_batch_deleted"},
    actions={("POST", "/cancel"): _cancel, ("GET", "/results"): _results},
)
