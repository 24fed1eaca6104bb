import pytest
from pydantic import BaseModel
from strands import Agent, ModelRetryStrategy, tool


class City(BaseModel):
    name: str
    population: int


@tool
def get_weather(city: str) -> str:
    """Looks up the weather."""
    return {"Oslo": "sunny"}[city]


@pytest.mark.scenario("weather.yaml")
async def test_a_streamed_tool_loop(sim_provider):
    chunks = [event["data"] async for event in Agent(tools=[get_weather]).stream_async("Go.") if "data" in event]
    assert "".join(chunks) == "It is sunny in Oslo."
    assert [(request.wire, request.stream) for request in sim_provider.requests] == [("bedrock-converse", True)] * 2


@pytest.mark.scenario("city.yaml")
def test_structured_output(sim_provider):
    result = Agent(tools=[get_weather])("Go.", structured_output_model=City)
    assert result.structured_output == City(name="Oslo", population=700000)


@pytest.mark.scenario("limited-once.yaml")
def test_a_retry_by_boto(sim_provider):
    assert (str(Agent()("Go.")), [request.status for request in sim_provider.requests]) == ("OK\n", [429, 200])


@pytest.mark.scenario({"say": "OK", "fail": {"status": 429, "after": 0, "times": 1}})
def test_its_own_retry_when_a_stream_is_throttled(sim_provider):
    agent = Agent(retry_strategy=ModelRetryStrategy(initial_delay=0.01))
    assert (str(agent("Go.")), len(sim_provider.requests)) == ("OK\n", 2)


@pytest.mark.scenario("delegation.yaml")
def test_two_agents(sim_provider):
    @tool
    def ask_expert(question: str) -> str:
        """Asks the expert."""
        return str(Agent(system_prompt="You are the expert.")(question)).strip()

    assert str(Agent(tools=[ask_expert])("Go.")) == "The tide is high at noon.\n"
