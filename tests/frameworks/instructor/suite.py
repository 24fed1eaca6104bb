"""instructor runs no tools and has no agents. Its loop asks again, with the error as a tool's result."""

import instructor
import pytest
from pydantic import BaseModel, PositiveInt

GO = [{"role": "user", "content": "Go."}]
OSLO = {"name": "Oslo", "population": 700000}


class City(BaseModel):
    name: str
    population: PositiveInt


def client(mode=instructor.Mode.TOOLS):
    return instructor.from_provider("openai/gpt-5", mode=mode)


@pytest.mark.scenario("city.yaml")
def test_a_streamed_call(sim_provider):
    *earlier, last = client().create_partial(response_model=City, messages=GO)
    assert (last.model_dump(), earlier[0].population, sim_provider.requests[0].stream) == (OSLO, None, True)


@pytest.mark.parametrize("mode", ["TOOLS", "JSON", "JSON_SCHEMA", "RESPONSES_TOOLS"])
@pytest.mark.scenario("city.yaml")
def test_structured_output(sim_provider, mode):
    assert client(instructor.Mode[mode]).create(response_model=City, messages=GO).model_dump() == OSLO


@pytest.mark.scenario({"sequence": [{"json": {**OSLO, "population": -1}}, {"json": OSLO}]})
def test_asking_again(sim_provider):
    assert client().create(response_model=City, messages=GO, max_retries=2).model_dump() == OSLO
    assert "greater than 0" in sim_provider.requests[1].result


@pytest.mark.scenario({"json": OSLO, "fail": {"status": 429, "retry_after": 0.1, "times": 1}})
def test_a_retry(sim_provider):
    assert client().create(response_model=City, messages=GO).model_dump() == OSLO
    assert [request.status for request in sim_provider.requests] == [429, 200]
