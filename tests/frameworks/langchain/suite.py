import pytest
from langchain.agents import create_agent
from langchain.agents.middleware import ModelFallbackMiddleware
from langchain.agents.structured_output import ProviderStrategy, ToolStrategy
from langchain.chat_models import init_chat_model
from pydantic import BaseModel

MODELS = {
    "anthropic": ("anthropic:claude-sonnet-4-5", {}),
    "openai-chat": ("openai:gpt-5", {"use_responses_api": False}),
    "openai-responses": ("openai:gpt-5", {"use_responses_api": True}),
    "google": ("google_genai:gemini-2.5-flash", {}),
}
GO = {"messages": [{"role": "user", "content": "Go."}]}
pytestmark = pytest.mark.parametrize("wire", MODELS)


class City(BaseModel):
    name: str
    population: int


def get_weather(city: str) -> str:
    """Looks up the weather."""
    return {"Oslo": "sunny"}[city]


def model(wire, suffix=""):
    name, options = MODELS[wire]
    return init_chat_model(name + suffix, max_retries=0, **options)


def answer(agent):
    return agent.invoke(GO)["messages"][-1].text


@pytest.mark.scenario("weather.yaml")
def test_a_streamed_tool_loop(sim_provider, wire):
    chunks = create_agent(model(wire), [get_weather]).stream(GO, stream_mode="messages")
    assert (
        "".join(chunk.text for chunk, origin in chunks if origin["langgraph_node"] == "model") == "It is sunny in Oslo."
    )
    assert [(request.wire, request.stream) for request in sim_provider.requests] == [(wire, True)] * 2


@pytest.mark.parametrize("strategy", [ToolStrategy, ProviderStrategy])
@pytest.mark.scenario("city.yaml")
def test_structured_output(sim_provider, wire, strategy):
    state = create_agent(model(wire), [get_weather], response_format=strategy(City)).invoke(GO)
    assert state["structured_response"] == City(name="Oslo", population=700000)


@pytest.mark.scenario("primary-down.yaml")
def test_a_fallback(sim_provider, wire):
    agent = create_agent(model(wire, "-primary"), middleware=[ModelFallbackMiddleware(model(wire))])
    assert (answer(agent), sim_provider.requests[0].status) == ("From the backup.", 503)


@pytest.mark.scenario("delegation.yaml")
def test_two_agents(sim_provider, wire):
    def ask_expert() -> str:
        """Asks the expert."""
        return answer(create_agent(model(wire), system_prompt="You are the expert."))

    assert answer(create_agent(model(wire), [ask_expert])) == "The tide is high at noon."


def test_the_sweep_finds_the_half_answer(sim_provider, wire):
    chat = model(wire)
    report = sim_provider.sweep(lambda: "".join(chunk.text for chunk in chat.stream("Go.")), only="1:truncate:middle")
    assert [(case.verdict, case.result) for case in report.cases] == [("wrong", "Hello from")]
