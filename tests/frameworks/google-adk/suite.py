import pytest
from google.adk import Agent
from google.adk.agents.run_config import RunConfig, StreamingMode
from google.adk.models import FallbackModel
from google.adk.runners import InMemoryRunner
from google.adk.tools.agent_tool import AgentTool
from pydantic import BaseModel

MODEL = "gemini-2.5-flash"


class City(BaseModel):
    name: str
    population: int


def get_weather(city: str) -> str:
    """Looks up the weather."""
    return {"Oslo": "sunny"}[city]


def expert(name):
    return Agent(name=name, model=MODEL, instruction="You are the expert.")


async def answer(model=MODEL, streaming=StreamingMode.NONE, **options):
    runner = InMemoryRunner(Agent(name="lead", model=model, **options))
    events = await runner.run_debug("Go.", run_config=RunConfig(streaming_mode=streaming), quiet=True)
    return events[-1].content.parts[0].text


@pytest.mark.scenario("weather.yaml")
async def test_a_streamed_tool_loop(sim_provider):
    assert await answer(streaming=StreamingMode.SSE, tools=[get_weather]) == "It is sunny in Oslo."
    assert [request.stream for request in sim_provider.requests] == [True, True]


@pytest.mark.parametrize("tools", [[], [get_weather]], ids=["alone", "beside a tool"])
@pytest.mark.scenario("city.yaml")
async def test_structured_output(sim_provider, tools):
    text = await answer(output_schema=City, tools=tools)
    assert City.model_validate_json(text) == City(name="Oslo", population=700000)


@pytest.mark.scenario("primary-down.yaml")
async def test_a_fallback(sim_provider):
    assert await answer(FallbackModel(models=[f"{MODEL}-primary", MODEL])) == "From the backup."
    assert [request.status for request in sim_provider.requests] == [503, 200]


@pytest.mark.scenario("delegation.yaml")
async def test_an_agent_as_a_tool(sim_provider):
    assert await answer(tools=[AgentTool(expert("ask_expert"))]) == "The tide is high at noon."


@pytest.mark.scenario("handover.yaml")
async def test_a_transfer(sim_provider):
    assert await answer(sub_agents=[expert("expert")]) == "The tide is high at noon."
