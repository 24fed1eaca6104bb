import anthropic
import pytest
from agent import ask


@pytest.mark.scenario("weather.yaml")
def test_the_tools_result_reaches_the_answer(sim_provider):
    assert ask("What is the weather in Oslo?", lambda city: "sunny") == "It is sunny in Oslo."


@pytest.mark.scenario("tool-loop")
def test_it_gives_up_on_an_endless_loop(sim_provider):
    with pytest.raises(RuntimeError, match="no answer"):
        ask("Go.", lambda **anything: "sunny", max_rounds=3)
    assert len(sim_provider.requests) == 3


@pytest.mark.scenario("fail-after-commit")
def test_half_an_answer_is_an_error_and_is_not_retried(sim_provider):
    with pytest.raises(anthropic.APIError):
        ask("Go.", None)
    assert len(sim_provider.requests) == 1
