"""The cases. Their prompts are those of the bundled scenario `conformance`."""

import json
import os
from collections.abc import Iterator
from pathlib import Path
from typing import ClassVar

import pytest

from simulators.testing.conformance.contract import ENDINGS, Adapter, Connector
from simulators.testing.conformance.driver import Driver
from simulators.testing.harness import Harness

_GATE = "busy"
_WORK = "Work until you are released."
_RECALL = "What have I asked you to remember?"
_SCHEMA = {
    "type": "object",
    "properties": {"city": {"type": "string"}, "population": {"type": "integer"}},
    "required": ["city", "population"],
    "additionalProperties": False,
}


def _only(word: str) -> str:
    return f"Reply with only this word: {word}"


@pytest.mark.scenario("conformance")
class Suite:
    """Subclass it under a name that starts with `Test`, and set `adapter`."""

    adapter: ClassVar[Adapter]

    @pytest.fixture
    def driver(self, sim_harness: Harness) -> Iterator[Driver]:
        if not isinstance(getattr(self, "adapter", None), Adapter):
            pytest.fail(f"{type(self).__name__} must set `adapter` to a conformance.Adapter", pytrace=False)
        driver = Driver(self.adapter, sim_harness)
        yield driver
        driver.finish()

    def _needs(self, capability: str) -> None:
        if not getattr(self.adapter.capabilities, capability):
            pytest.skip(f"{type(self).__name__} does not have the capability `{capability}`")

    def test_simple_reply(self, driver: Driver) -> None:
        assert driver.ask(driver.connect(), _only("OK")) == "OK"
        assert _asked_models(driver) == [self.adapter.primary_model]

    def test_event_order_and_ids(self, driver: Driver) -> None:
        connector = driver.connect()
        first = driver.send(connector, "Count to five.")
        answer, session_id = driver.answer(first), connector.session_id
        second = driver.send(connector, _only("OK"))
        driver.answer(second)
        assert session_id
        assert connector.session_id == session_id
        driver.close(connector)
        assert answer == "".join(event.text for event in driver.of(first, "text")) == "one two three four five"
        assert _outline(driver) == [
            (first, "started"),
            (first, "completed"),
            (second, "started"),
            (second, "completed"),
        ]
        running = None
        for event in driver.events:
            running = event.message_id if event.kind == "started" else running
            assert event.message_id == running, f"{event} is not between its message's start and its ending"
            running = None if event.kind in ENDINGS else running

    def test_many_turns(self, driver: Driver) -> None:
        connector = driver.connect()
        for word in ("teal", "otter", "cello"):
            driver.ask(connector, f"Remember this word: {word}")
        assert driver.ask(connector, _RECALL) == "teal otter cello"

    def test_connectors_share_nothing(self, driver: Driver) -> None:
        one, other = driver.connect(), driver.connect()
        driver.ask(one, "Remember this word: teal")
        assert driver.ask(other, _RECALL) == "nothing"
        assert one.session_id != other.session_id

    def test_queued_messages(self, driver: Driver) -> None:
        connector = driver.connect()
        running = _keep_busy(driver, connector)
        waiting = [driver.send(connector, _only(word)) for word in ("second", "third")]
        driver.harness.release(_GATE)
        sent = [running, *waiting]
        assert [driver.answer(message) for message in sent] == ["Working and released.", "second", "third"]
        assert _outline(driver) == [(message, kind) for message in sent for kind in ("started", "completed")]

    def test_replaced_message(self, driver: Driver) -> None:
        self._needs("replace")
        connector = driver.connect()
        running = _keep_busy(driver, connector)
        stale = driver.send(connector, _only("stale"))
        fresh = driver.send(connector, _only("fresh"), replace=True)
        driver.harness.release(_GATE)
        assert [driver.answer(running), driver.answer(fresh)] == ["Working and released.", "fresh"]
        driver.close(connector)
        assert [kind for message, kind in _outline(driver) if message == stale] == ["replaced"]
        assert not [asked for asked in driver.harness.provider.requests if _only("stale") in json.dumps(asked.body)]

    def test_interrupt(self, driver: Driver) -> None:
        self._needs("interrupt")
        connector = driver.connect()
        running = _keep_busy(driver, connector)
        driver.do("`interrupt`", connector.interrupt)
        assert driver.ending(running).kind == "interrupted"
        assert driver.ask(connector, _only("again")) == "again"

    def test_approval_allowed(self, driver: Driver) -> None:
        connector, target = self._writer(driver)
        existed_when_asked: list[bool] = []

        def allow(tool: str) -> bool:
            existed_when_asked.append(target.exists())
            return True

        connector.on_approval(allow)
        message = driver.send(connector, f"Write HELLO to {target}")
        assert driver.answer(message) == "written"
        assert existed_when_asked == [False]
        assert target.read_text() == "HELLO\n"
        assert _tool_errors(driver, message) == [False]

    def test_approval_denied(self, driver: Driver) -> None:
        connector, target = self._writer(driver)
        asked: list[str] = []

        def deny(tool: str) -> bool:
            asked.append(tool)
            return False

        connector.on_approval(deny)
        assert driver.ask(connector, f"Write HELLO to {target}") == "refused"
        driver.close(connector)
        assert len(asked) == 1
        assert not target.exists(), "the file was written after a denial"

    def test_approval_absent(self, driver: Driver) -> None:
        connector, target = self._writer(driver)
        connector.on_approval(lambda tool: True)
        connector.on_approval(None)
        driver.ending(driver.send(connector, f"Write HELLO to {target}"))
        driver.close(connector)
        assert any(asked.rule == "write" for asked in driver.harness.provider.requests)
        assert not target.exists(), "the file was written with nobody to approve it"

    def _writer(self, driver: Driver) -> tuple[Connector, Path]:
        self._needs("tools")
        return driver.connect(), driver.harness.workspace / f"note-{os.urandom(4).hex()}.txt"

    def test_failing_tool(self, driver: Driver) -> None:
        self._needs("tools")
        connector = driver.connect()
        connector.on_approval(lambda tool: True)
        message = driver.send(connector, "Read a file that is not there.")
        assert driver.answer(message) == "The tool failed."
        assert _tool_errors(driver, message) == [True]

    def test_structured_output(self, driver: Driver) -> None:
        self._needs("structured_output")
        answer = driver.ask(driver.connect(schema=_SCHEMA), "Describe a city.")
        assert json.loads(answer) == {"city": "Oslo", "population": 717710}
        assert '"population": {' in json.dumps(driver.harness.provider.requests[-1].body), "the schema was not sent"

    def test_resume(self, driver: Driver) -> None:
        self._needs("resume")
        session_id = _session_that_knows(driver, "teal")
        resumed = driver.connect(resume=session_id)
        assert driver.ask(resumed, _RECALL) == "teal"
        assert resumed.session_id == session_id

    def test_fork(self, driver: Driver) -> None:
        self._needs("fork")
        self._needs("resume")
        source_id = _session_that_knows(driver, "teal")
        child = driver.connect(resume=source_id, fork=True)
        driver.ask(child, "Remember this word: otter")
        child_id = child.session_id
        assert driver.ask(child, _RECALL) == "teal otter"
        assert child.session_id == child_id != source_id
        assert driver.ask(driver.connect(resume=source_id), _RECALL) == "teal"

    def test_model_switch(self, driver: Driver) -> None:
        connector = driver.connect()
        driver.ask(connector, "Remember this word: teal")
        driver.do("`set_model`", lambda: connector.set_model(self.adapter.secondary_model))
        assert driver.ask(connector, _RECALL) == "teal"
        assert _asked_models(driver) == [self.adapter.primary_model, self.adapter.secondary_model]

    def test_usage(self, driver: Driver) -> None:
        self._needs("usage")
        connector = driver.connect()
        for _ in range(2):
            message = driver.send(connector, "Use some tokens.")
            driver.answer(message)
            usage = driver.of(message, "usage")
            assert (sum(one.input_tokens for one in usage), sum(one.output_tokens for one in usage)) == (1234, 56)

    def test_failure_before_commit(self, driver: Driver) -> None:
        connector = driver.connect()
        message = driver.send(connector, "Fail before you answer.")
        ending = driver.ending(message)
        assert ending.kind == "failed"
        assert "scripted to fail" in ending.text
        assert driver.of(message, "text") == []
        assert driver.ask(connector, _only("again")) == "again"

    def test_failure_after_commit(self, driver: Driver) -> None:
        connector = driver.connect()
        ending = driver.ending(driver.send(connector, "Fail while you answer."))
        assert ending.kind == "failed", "half an answer was passed off as a whole one"
        assert ending.text
        assert driver.ask(connector, _only("again")) == "again"

    def test_missing_credentials(self, driver: Driver, monkeypatch: pytest.MonkeyPatch) -> None:
        for name in [name for name, value in os.environ.items() if value == driver.harness.provider.api_key]:
            monkeypatch.delenv(name)
        try:
            message = driver.send(driver.connect(has_key=False), _only("OK"))
        except Exception as refusal:
            cause = str(refusal)
        else:
            ending = driver.ending(message)
            assert ending.kind == "failed"
            cause = ending.text
        named = ("key", "auth", "login", "log in", "credential", "401", "403")
        assert any(word in cause.lower() for word in named), f"the failure does not name its cause: {cause!r}"


def _keep_busy(driver: Driver, connector: Connector) -> str:
    message = driver.send(connector, _WORK)
    driver.reach(_GATE)
    return message


def _session_that_knows(driver: Driver, word: str) -> str:
    connector = driver.connect()
    driver.ask(connector, f"Remember this word: {word}")
    session_id = connector.session_id
    driver.close(connector)
    return session_id


def _outline(driver: Driver) -> list[tuple[str, str]]:
    return [(event.message_id, event.kind) for event in driver.events if event.kind in ("started", *ENDINGS)]


def _asked_models(driver: Driver) -> list[str]:
    return [asked.model for asked in driver.harness.provider.requests if asked.rule and not asked.side]


def _tool_errors(driver: Driver, message_id: str) -> list[bool]:
    """Whether each call failed. A result must follow its call, under the same id."""
    events = driver.of(message_id, "tool_call", "tool_result")
    calls, results = events[::2], events[1::2]
    assert [event.kind for event in events] == ["tool_call", "tool_result"] * len(calls)
    assert all(call.call_id and call.call_id == result.call_id for call, result in zip(calls, results, strict=True))
    return [result.is_error for result in results]
