import pytest
from agents import Agent, OpenAIProvider, RunConfig, Runner, function_tool, set_default_openai_api, set_tracing_disabled
from pydantic import BaseModel

set_tracing_disabled(True)
EXPERT = Agent(name="expert", instructions="You are the expert.")


class City(BaseModel):
    name: str
    population: int


@function_tool
def get_weather(city: str) -> str:
    return {"Oslo": "sunny"}[city]


@pytest.fixture(autouse=True, params=["responses", "chat_completions"])
def api(request):
    set_default_openai_api(request.param)


async def answer(**options):
    return (await Runner.run(Agent(name="lead", **options), "Go.")).final_output


@pytest.mark.scenario("weather.yaml")
async def test_a_streamed_tool_loop(sim_provider):
    run = Runner.run_streamed(Agent(name="lead", tools=[get_weather]), "Go.")
    events = [event.data async for event in run.stream_events() if event.type == "raw_response_event"]
    text = "".join(event.delta for event in events if event.type == "response.output_text.delta")
    assert text == run.final_output == "It is sunny in Oslo."


@pytest.mark.scenario("weather.yaml")
async def test_a_tool_loop_over_a_websocket(sim_provider):
    provider = OpenAIProvider(use_responses=True, use_responses_websocket=True)
    run = await Runner.run(
        Agent(name="lead", tools=[get_weather]), "Go.", run_config=RunConfig(model_provider=provider)
    )
    await provider.aclose()
    assert (run.final_output, {request.method for request in sim_provider.requests}) == (
        "It is sunny in Oslo.",
        {"GET"},
    )


@pytest.mark.scenario("city.yaml")
async def test_structured_output(sim_provider):
    assert await answer(output_type=City, tools=[get_weather]) == City(name="Oslo", population=700000)


@pytest.mark.scenario("limited-once.yaml")
async def test_a_retry(sim_provider):
    assert (await answer(), [request.status for request in sim_provider.requests]) == ("OK", [429, 200])


@pytest.mark.scenario("delegation.yaml")
async def test_an_agent_as_a_tool(sim_provider):
    assert await answer(tools=[EXPERT.as_tool("ask_expert", "Asks the expert.")]) == "The tide is high at noon."


@pytest.mark.scenario("handover.yaml")
async def test_a_handoff(sim_provider):
    assert await answer(handoffs=[EXPERT]) == "The tide is high at noon."
