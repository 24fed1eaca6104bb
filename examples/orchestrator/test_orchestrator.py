import pytest
from orchestrator import work_until


def check(folder):
    return "" if (folder / "answer.txt").read_text() == "42" else "it is not 42"


@pytest.mark.scenario("second-try.yaml")
def test_a_complaint_goes_back_to_the_same_session(sim_harness):
    assert work_until(check, "Write the answer.", sim_harness.workspace) == 2


@pytest.mark.scenario({"fail": {"status": 400, "message": "Your credit balance is too low"}})
def test_an_api_error_is_reported(sim_harness):
    with pytest.raises(RuntimeError, match=r"(?i)credit balance"):
        work_until(check, "Write the answer.", sim_harness.workspace)
