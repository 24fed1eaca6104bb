"""Finds how a background response ended, which is in the answer to a later request."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from urllib.parse import urlsplit

from simulators.conversation import JsonObject, compact_json
from simulators.recording.session import Session
from simulators.wires import answers

_ENDED = ("completed", "incomplete", "requires_action", "failed")


def is_poll(record: JsonObject) -> bool:
    path = urlsplit(record["path"]).path
    return record.get("method") == "GET" and re.search("/(responses|interactions)/[^/]+$", path) is not None


class Endings:
    def __init__(self, records: Sequence[JsonObject], session: Session) -> None:
        self._left_out = session.left_out
        self._by_id: dict[str, JsonObject] = {}
        for record in records:
            with suppress(*answers.MALFORMED):
                ended = filter(_has_ended, _states(record) if is_poll(record) else ())
                self._by_id.update((state["id"], state) for state in ended)

    def complete(self, record: JsonObject) -> JsonObject:
        """The record, with the ending for its answer."""
        states = list(_states(record))
        if not states or states[-1].get("status") in _ENDED:
            return record
        if ending := self._by_id.get(states[-1]["id"]):
            return record | {"outcome": "complete", "response": {"headers": {}, "body": compact_json(ending)}}
        if record.get("reply"):  # The journal itself tells what a scenario has answered.
            return {key: value for key, value in record.items() if key != "response"}
        self._left_out["the end of a background response, which no later request shows"] += 1
        return record


def _states(record: JsonObject) -> Iterator[JsonObject]:
    """The response, each time that the answer shows it."""
    with suppress(*answers.MALFORMED):
        for event in filter(None, answers.events(record["response"])):
            if "id" in (state := event.get("response") or event.get("interaction") or event):
                yield state


def _has_ended(state: JsonObject) -> bool:
    """The last event of an interaction's stream lacks the steps."""
    return state["status"] in _ENDED and (state["status"] == "failed" or "output" in state or "steps" in state)
