import pytest
from pydantic import BaseModel
from pydantic_ai import Agent, NativeOutput
from pydantic_ai.models.fallback import FallbackModel

MODELS = ["anthropic:claude-sonnet-4-5", "openai-chat:gpt-5", "openai-responses:gpt-5", "google:gemini-3.5-flash"]
on_every_wire = pytest.mark.parametrize("model", MODELS)


class City(BaseModel):
    name: str
    population: int


def get_weather(city: str) -> str:
    return {"Oslo": "sunny"}[city]


async def streamed(agent):
    async with agent.run_stream("Go.") as run:
        return await run.get_output()


@on_every_wire
@pytest.mark.scenario("weather.yaml")
async def test_a_streamed_tool_loop(sim_provider, model):
    assert await streamed(Agent(model, tools=[get_weather])) == "It is sunny in Oslo."
    assert [request.stream for request in sim_provider.requests] == [True, True]


@on_every_wire
@pytest.mark.parametrize("output", [City, NativeOutput(City)], ids=["tool", "native"])
@pytest.mark.scenario("city.yaml")
async def test_structured_output(sim_provider, model, output):
    run = await Agent(model, output_type=output, tools=[get_weather]).run("Go.")
    assert run.output == City(name="Oslo", population=700000)


@on_every_wire
@pytest.mark.scenario("primary-down.yaml")
async def test_a_fallback(sim_provider, model):
    run = await Agent(FallbackModel(f"{model}-primary", model)).run("Go.")
    assert (run.output, sim_provider.requests[0].status) == ("From the backup.", 503)


@on_every_wire
@pytest.mark.scenario("delegation.yaml")
async def test_two_agents(sim_provider, model):
    async def ask_expert(question: str) -> str:
        return (await Agent(model, instructions="You are the expert.").run(question)).output

    assert (await Agent(model, tools=[ask_expert]).run("Go.")).output == "The tide is high at noon."


@on_every_wire
async def test_the_sweep_finds_the_half_answer(sim_provider, model):
    agent = Agent(model)
    report = await sim_provider.sweep_async(lambda: streamed(agent), only="1:truncate:middle")
    assert [(case.verdict, case.result) for case in report.cases] == [("wrong", "Hello from")]
