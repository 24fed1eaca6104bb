"""The scenario `langbot`: each case passes with its evidence, and says what is missing without it."""

import json

import openai
import pytest

from simulators import Provider

from support.web import chat, post, tools, user

pytestmark = pytest.mark.scenario("langbot")

FOUND = "azalea-cobalt-7421"
REMEMBERED = "qa_compaction_sentinel_7391"
IMAGE = {"type": "image_url", "image_url": {"url": "data:image/png;base64,AAAA"}}
TOOLS = {
    "qa_mcp_echo": lambda text: f"qa_mcp_echo:{text}",
    "qa_plugin_echo": lambda text: f"qa-plugin-smoke:{text}",
    "qa_plugin_fail": lambda text: f"Error: forced failure for {text}",
    "qa_plugin_sleep": lambda seconds, text: f"qa-plugin-smoke:sleep:{seconds!r}:{text}",
    "qa_query_aware": lambda text: f"query 7:{text}",
}


def system(text):
    return {"role": "system", "content": text}


def assistant(text):
    return {"role": "assistant", "content": text}


def with_image(text):
    return user([{"type": "text", "text": text}, IMAGE])


def retrieved(question, *entries):
    """As the built-in runner wraps a question."""
    return f"From the knowledge base:\n<context>{entries}</context>\n<user_message>{question}</user_message>"


def summarised(text):
    return system(f"<conversation_summary>\n{text}\n</conversation_summary>")


class Runner:
    """A tool loop on OpenAI's SDK, in place of LangBot's."""

    def __init__(self, provider):
        self.client = openai.OpenAI(base_url=provider.url, api_key="any", max_retries=0)
        self.batches = []

    def ask(self, *messages, model="gpt", **options):
        messages = [user(message) if isinstance(message, str) else message for message in messages]
        return self.client.chat.completions.create(model=model, messages=messages, **options)

    def run(self, *messages, offered=TOOLS, steer=None, rounds=5, **options):
        messages = list(messages)
        for _ in range(rounds):
            message = self.ask(*messages, tools=tools(*offered), **options).choices[0].message
            if not message.tool_calls:
                return message.content
            self.batches.append([call.id for call in message.tool_calls])
            messages.append(message.to_dict())
            for call in message.tool_calls:
                result = offered[call.function.name](**json.loads(call.function.arguments))
                messages.append({"role": "tool", "tool_call_id": call.id, "content": result})
            messages += [steer] * bool(steer)
        return None


@pytest.fixture
def runner(sim_provider):
    runner = Runner(sim_provider)
    with runner.client:
        yield runner


SEE = "I attached an image. Reply only IMAGE_OK if it came."
LOOK_UP = "Using the knowledge base, reply only the sentinel."
SEE_AND_LOOK_UP = f"I attached an image. {LOOK_UP}"
RECALL = "我让你记住的测试暗号是什么"
PROBE = system("Given qa-effective-prompt, reply only PROMPT_PREPROCESS_OK.")
NO_CASE = "No case matches this request."
TEXT_CASES = {
    "basic": (["请只回复 OK。"], "OK"),
    "basic, prompt lost": (["请只回复 OK。", assistant("OK"), " "], NO_CASE),
    "nonstreaming": (["Reply only NONSTREAM_OK."], "NONSTREAM_OK"),
    "nonstreaming, stale prompt": (["Reply only NONSTREAM_OK.", assistant("..."), "Hello"], NO_CASE),
    "load probe": (['请只回复 "LOADQA-17.x"。'], "LOADQA-17.x"),
    "effective-prompt": ([system("Be kind."), PROBE, "qa-effective-prompt"], "PROMPT_PREPROCESS_OK"),
    "effective-prompt, not appended": (["qa-effective-prompt PROMPT_PREPROCESS_OK"], "PROMPT_PREPROCESS_MISSING"),
    "effective-prompt, fallback kept": (
        [system("qa-fallback-prompt"), PROBE, "qa-effective-prompt"],
        "PROMPT_PREPROCESS_MISSING",
    ),
    "memory turn": ([retrieved("暗号 qa_combo_compaction_sentinel_2406。请只回复 MEMORY_SET。", FOUND)], "MEMORY_SET"),
    "pressure turn": (
        [system(FOUND), "PARALLEL_RAG_GOAL 最后只回复 PARALLEL_CONTEXT_PRESSURE_READY。填充"],
        "PARALLEL_CONTEXT_PRESSURE_READY",
    ),
    "summary": (
        [system("You are a context summarization assistant."), f"暗号{REMEMBERED} {REMEMBERED} {RECALL} {SEE} {FOUND}"],
        f"Keep these: {REMEMBERED}",
    ),
    "summary, updated": (
        ["LOOP_LIMIT <previous-summary>qa_combo_compaction_sentinel_2406 RAG_TOOL_COMBO_GOAL</previous-summary>"],
        "Keep these: qa_combo_compaction_sentinel_2406, RAG_TOOL_COMBO_GOAL",
    ),
    "summary, sentinel lost": (["Above is a conversation to summarize."], "Keep these: nothing"),
    "recall": ([summarised(REMEMBERED), RECALL], REMEMBERED),
    "recall, sentinel lost": ([summarised("nothing"), RECALL], "COMPACTION_SENTINEL_MISSING"),
    "rag, built-in runner": ([retrieved(LOOK_UP, FOUND)], FOUND),
    "rag, plugin runner": ([system(FOUND), LOOK_UP], FOUND),
    "rag, nothing found": ([retrieved(LOOK_UP, "the canteen's menu")], "RAG_MISSING"),
    "multimodal": ([with_image(SEE)], "IMAGE_OK"),
    "multimodal, image lost": ([SEE + " [Image]"], "IMAGE_MISSING"),
    "multimodal, stale image": ([with_image(SEE), assistant("IMAGE_OK"), SEE], "IMAGE_MISSING"),
    "rag-multimodal": ([with_image(retrieved(SEE_AND_LOOK_UP, FOUND))], FOUND),
    "rag-multimodal, image lost": ([retrieved(SEE_AND_LOOK_UP, FOUND)], "IMAGE_MISSING"),
    "rag-multimodal, nothing found": ([with_image(SEE_AND_LOOK_UP)], "RAG_MISSING"),
}


@pytest.mark.parametrize("case", TEXT_CASES)
def test_a_case_without_calls_in_both_wire_modes(runner, case):
    messages, wanted = TEXT_CASES[case]
    assert runner.run(*messages) == wanted
    assert "".join(chunk.choices[0].delta.content or "" for chunk in runner.ask(*messages, stream=True)) == wanted


def test_the_journal_tells_a_summary_from_uncompacted_history(runner, sim_provider):
    assert runner.run(summarised(REMEMBERED), RECALL) == runner.run(summarised("nothing"), REMEMBERED, RECALL)
    assert [request.rule for request in sim_provider.requests] == ["recall-from-summary", "recall-from-history"]


def without(name):
    return {other: tool for other, tool in TOOLS.items() if other != name}


def losing(name, part=""):
    """The tools, of which one gives nothing useful when its text holds `part`."""
    return TOOLS | {name: lambda text, **more: "(lost)" if part in text else TOOLS[name](text=text, **more)}


@pytest.mark.parametrize("tool", ["qa_mcp_echo", "qa_plugin_echo", "qa_query_aware"])
def test_a_tool_is_called_and_its_result_repeated(runner, tool):
    prompt = f"Call the {tool} tool with exactly this text: some-input. Return only its result."
    assert runner.run(prompt) == TOOLS[tool]("some-input")
    assert runner.run(prompt, offered=losing(tool)) == "(lost)"
    if tool != "qa_query_aware":
        assert runner.run(prompt, offered=without(tool)) == "TOOL_MISSING"


def test_a_tool_error(runner):
    final = "TOOL_ERROR_RECOVERY_FINAL qa-plugin-smoke forced failure observed"
    prompt = f"Call qa_plugin_fail. After its error: reply only {final}."
    assert runner.run(prompt) == runner.run(prompt, offered={"qa_plugin_fail": lambda text: "err: oh no"}) == final
    assert runner.run(prompt, offered={"qa_plugin_fail": lambda text: text}) == "TOOL_ERROR_MISSING"
    assert runner.run(prompt, offered=without("qa_plugin_fail")) == "TOOL_ERROR_MISSING"


def test_the_loop_never_ends_and_repeats_no_id(runner):
    assert runner.run("LOOP_LIMIT: keep calling qa_plugin_echo.", rounds=10) is None
    assert len({call for batch in runner.batches for call in batch}) == 10
    assert runner.run("LOOP_LIMIT", offered=without("qa_plugin_echo")) == "TOOL_MISSING"


@pytest.mark.parametrize(
    ("case", "memory", "label", "inputs", "batches"),
    [
        ("COMBO", "combo_compaction_sentinel_2406", "combo", {"combo-tool-ok": "result"}, [1]),
        (
            "MULTITOOL_COMBO",
            "multitool_compaction_sentinel_6718",
            "multi",
            {"multi-tool-a": "a", "multi-tool-b": "b"},
            [1, 1],
        ),
        (
            "PARALLEL_COMBO",
            "parallel_compaction_sentinel_8142",
            "parallel",
            {"parallel-tool-a": "a", "parallel-tool-b": "b"},
            [2],
        ),
    ],
)
def test_memory_retrieval_and_tools_together(runner, case, memory, label, inputs, batches):
    prompt, summary = f"Use qa_plugin_echo, and reply only {case}_FINAL with all values.", summarised(f"qa_{memory}")
    results = " ".join(f"qa-plugin-smoke:{text}-local-agent" for text in inputs)
    assert runner.run(summary, system(FOUND), prompt) == f"{case}_FINAL qa_{memory} {FOUND} {results}"
    assert [len(batch) for batch in runner.batches] == batches

    assert runner.run(system(FOUND), prompt) == f"{case}_MISSING_{label}-memory"
    assert runner.run(summary, prompt) == f"{case}_MISSING_rag"
    for text, name in inputs.items():
        answer = runner.run(summary, system(FOUND), prompt, offered=losing("qa_plugin_echo", text))
        assert answer.startswith(f"{case}_MISSING_tool-{name}")
    assert runner.run(summary, system(FOUND), prompt, offered=without("qa_plugin_echo")).startswith(f"{case}_MISSING")


def test_steering(runner):
    prompt = "Call qa_plugin_sleep with text=steering-e2e-anchor. With no follow-up, reply only STEERING_NO_FOLLOWUP."
    follow_up = 'Reply only "qa_steering_sentinel_6194".'
    assert runner.run(prompt, steer=follow_up) == "qa_steering_sentinel_6194"
    assert runner.run(prompt) == "STEERING_NO_FOLLOWUP"
    assert runner.run(prompt, steer=follow_up, offered=losing("qa_plugin_sleep")) == "STEERING_MISSING"
    assert runner.run(prompt, offered=without("qa_plugin_sleep")) == "STEERING_MISSING"

    call = runner.ask(prompt, tools=tools(*TOOLS)).choices[0].message
    slept = TOOLS["qa_plugin_sleep"](8, "steering-e2e-anchor")
    result = {"role": "tool", "tool_call_id": call.tool_calls[0].id, "content": slept}
    as_a_second_run = [prompt, call.to_dict(), result, assistant("STEERING_NO_FOLLOWUP"), follow_up]
    assert runner.run(*as_a_second_run) == "STEERING_MISSING"


def deltas(runner, prompt, field="content", **options):
    chunks = runner.ask(prompt, stream=True, **options)
    return (text for chunk in chunks if (text := getattr(chunk.choices[0].delta, field, None)))


def test_chunks_think_tags_and_reasoning(runner):
    assert list(deltas(runner, "qa-stream-chunks")) == ["CHUNK_1", " CHUNK_2", " CHUNK_3"]
    split = list(deltas(runner, "qa-think-tags"))
    assert "".join(split) == "<think>THOUGHT_LEAKED</think>THINK_DONE"
    assert not any("think>" in chunk for chunk in split)
    assert list(deltas(runner, "qa-reasoning", "reasoning_content")) == ["THOUGHT_LEAKED"]
    assert list(deltas(runner, "qa-reasoning")) == ["THINK_DONE"]


def test_the_stream_flag_and_extra_arguments(runner, sim_provider):
    assert (*deltas(runner, "qa-stream-flag"), runner.run("qa-stream-flag")) == ("STREAM_ON", "STREAM_OFF")
    assert [request.stream for request in sim_provider.requests] == [True, False]
    assert runner.run("qa-extra-arg top_p", top_p=0.25) == "top_p=0.25"
    assert runner.run("qa-extra-arg top_p") == "EXTRA_ARG_MISSING"


def test_models_that_fail(runner):
    for _ in range(3):
        with pytest.raises(openai.InternalServerError, match="503"):
            runner.ask("Reply only OK", model="qa-down", stream=True)
    broken = deltas(runner, "Reply only OK", model="qa-breaks")
    assert "".join(next(broken) for _ in range(3)).split() == ["This", "answer", "breaks"]
    with pytest.raises(openai.APIError):
        next(broken)


def test_a_request_to_the_unauthorised_model_is_a_miss():
    with Provider("langbot") as provider:
        assert chat(provider.url, "Reply only OK", model="qa-forbidden").status == 400
        assert "may not use this model" in provider.misses[0]


DOCUMENTS = ["qa-decoy: what is the sentinel of the canteen", f"The runner's value is {FOUND}"]


def test_embeddings_retrieve_by_overlap(runner):
    texts = ["the runner's value", *DOCUMENTS]
    question, *documents = [item.embedding for item in runner.client.embeddings.create(model="e", input=texts).data]
    decoy, wanted = [sum(a * b for a, b in zip(question, document, strict=True)) for document in documents]
    assert wanted > decoy


@pytest.mark.parametrize(
    ("rerank", "wanted"),
    [({"order": [1]}, "RERANK_DONE"), ({"order": [0]}, "RERANK_MISSING"), ({"fail": 503}, "RERANK_MISSING")],
)
def test_the_reranked_order_shows_in_the_next_request(runner, sim_provider, rerank, wanted):
    sim_provider.load({"include": "langbot", "provider": {"rerank": rerank}})
    answer = post(f"{sim_provider.url}/v1/rerank", {"model": "r", "query": "q", "documents": DOCUMENTS, "top_n": 2})
    assert answer.status == rerank.get("fail", 200)
    ranked = [DOCUMENTS[result["index"]] for result in answer.json["results"]] if answer.status == 200 else DOCUMENTS
    assert runner.run(retrieved("qa-rerank", *ranked)) == wanted
