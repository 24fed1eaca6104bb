import careful
import pytest
import trusting


def test_the_trusting_client_takes_half_an_answer_for_a_whole_one(sim_provider):
    report = sim_provider.sweep(lambda: trusting.ask("Hi"), faults=["truncate"])
    assert [case.result for case in report.unsafe] == ["", "Hello from"], report


@pytest.mark.scenario("tool-once")
def test_the_careful_agent_survives_a_bad_provider(sim_provider):
    report = sim_provider.sweep(lambda: careful.ask("What is the weather?", lambda city: "sunny", timeout=2))
    assert not report.unsafe, report
