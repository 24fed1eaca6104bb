"""What a sweep says of code with a planted mistake, and of code without."""

import asyncio
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import openai
import pytest
import yaml

from support.web import ENDPOINTS, ask, chat, get, said, tools, user

CALL = {"say": "Let me look that up", "call": {"name": "find", "args": {"what": "tides"}}}


@pytest.fixture
def client(sim_provider):
    with openai.OpenAI(base_url=sim_provider.url, api_key="any", max_retries=0) as client:
        yield client


def streamed(client, prompt="hi", model="m"):
    stream = client.chat.completions.create(model=model, messages=[user(prompt)], tools=tools("find"), stream=True)
    deltas = [choice.delta for chunk in stream for choice in chunk.choices]
    return "".join(
        (each.content or "") + "".join(c.function.arguments for c in each.tool_calls or ()) for each in deltas
    )


def verdicts(report):
    return {case.name: case.verdict for case in report.cases}


def otherwise(client, handle):
    def code():
        try:
            return streamed(client)
        except openai.APIError as error:
            return handle(error)

    return code


@pytest.mark.scenario(CALL)
def test_each_place_cuts_where_it_says_and_its_lines_reproduce_it(sim_provider, client, tmp_path):
    report = sim_provider.sweep(lambda: streamed(client), faults="truncate")
    assert [(case.place, case.verdict, case.result) for case in report.cases] == [
        ("start", "wrong", ""),
        ("middle", "wrong", "Let me look"),
        ("arguments", "wrong", 'Let me look that up{"what":'),
        ("end", "recovered", 'Let me look that up{"what":"tides"}'),
    ]
    for case in report.cases:
        (file := tmp_path / f"{case.place}.yaml").write_text(yaml.safe_dump(CALL) + case.scenario)
        sim_provider.load(file)
        assert (streamed(client), streamed(client)) == (case.result, report.result)


@pytest.mark.parametrize("stream", [True, False])
@pytest.mark.scenario({**CALL, "offered": False})
def test_on_every_wire_each_place_is_another_cut(sim_provider, stream):
    for endpoint in ENDPOINTS:

        def size(endpoint=endpoint):
            return len(ask(sim_provider.url, endpoint, stream).content) // 10

        report = sim_provider.sweep(size, faults="truncate")
        chunks = [request.chunks for request in sim_provider.requests[-len(report.cases) :]]
        assert (report.unsafe, report.notes) == (report.cases, [])
        assert chunks == sorted(set(chunks)) if stream else len(chunks) == 2


def test_a_reply_that_is_a_function_is_struck_too(sim_provider, client):
    sim_provider.load(lambda request: f"you said {request.user} there")
    report = sim_provider.sweep(lambda: streamed(client), faults="truncate")
    assert [case.result for case in report.cases] == ["", "you said", "you said hi there"]


def test_an_impatient_retry(sim_provider, client):
    def after_the_wait(error):
        time.sleep(float(error.response.headers["retry-after"]))
        return streamed(client)

    handlers = {
        "impatient": lambda error: streamed(client),
        "recovered": after_the_wait,
        "raised": lambda error: 1 / 0,
        "wrong": lambda error: "Sorry.",
    }
    for verdict, handle in handlers.items():
        assert verdicts(sim_provider.sweep(otherwise(client, handle), faults=429)) == {"1:429:before": verdict}


def test_a_fallback_need_not_wait(sim_provider, client):
    report = sim_provider.sweep(otherwise(client, lambda error: streamed(client, model="other")), faults=429)
    assert verdicts(report) == {"1:429:before": "recovered"}


def test_asking_the_same_again_as_planned_is_no_retry(sim_provider):
    report = sim_provider.sweep(lambda: min(chat(sim_provider.url).status for _ in range(2)), faults=429)
    assert verdicts(report) == {"1:429:before": "recovered", "2:429:before": "recovered"}


@pytest.mark.parametrize("accept", ["Sorry.", ["No.", "Sorry."], lambda result: "Sorry" in result])
def test_an_accepted_apology(sim_provider, client, accept):
    report = sim_provider.sweep(otherwise(client, lambda error: "Sorry."), faults=[500, "truncate"], accept=accept)
    assert [case.verdict for case in report.cases] == ["raised", "wrong", "wrong", "recovered"]


def test_a_hang_is_stopped_and_leaves_the_next_case_alone(sim_provider, client):
    stopped = threading.Event()

    def poll_for_ever(error):
        try:
            while error.status_code == 400:
                chat(sim_provider.url, "are you there?")
                time.sleep(0.02)
        finally:
            stopped.set()
        return streamed(client)

    report = sim_provider.sweep(otherwise(client, poll_for_ever), faults=[400, 500], timeout=3)
    assert verdicts(report) == {"1:400:before": "hung", "1:500:before": "recovered"}
    assert (report.unsafe[0].detail, stopped.is_set()) == ("did not end within 3 s", True)
    assert [request.user for request in sim_provider.requests[-2:]] == ["hi", "hi"]


def test_a_hang_that_cannot_be_stopped_ends_when_it_wakes(sim_provider, client):
    never, threads = threading.Event(), []

    def block(error):
        if error.status_code == 400:
            threads.append(threading.current_thread())
            never.wait()
        return streamed(client)

    report = sim_provider.sweep(otherwise(client, block), faults=[400, 500], timeout=3)
    assert verdicts(report) == {"1:400:before": "hung", "1:500:before": "recovered"}
    assert "could not be stopped" in report
    before = len(sim_provider.requests)
    never.set()
    threads[0].join()
    assert len(sim_provider.requests) == before


def test_only_a_timeout_gets_a_client_out_of_a_stall(sim_provider, client):
    report = sim_provider.sweep(lambda: streamed(client), only="1:stall:middle")
    assert [case.detail for case in report.unsafe] == ["still waited after 2 s of silence"]
    report = sim_provider.sweep(lambda: streamed(client.with_options(timeout=2.5)), only="1:stall:middle")
    assert verdicts(report) == {"1:stall:middle": "raised"}


@pytest.mark.scenario({"say": "{{ user }}"})
def test_parallel_requests_are_each_struck_whatever_their_order(sim_provider):
    def both():
        prompts.reverse()
        with ThreadPoolExecutor() as pool:
            return dict(zip(prompts, pool.map(lambda text: chat(sim_provider.url, text).status, prompts), strict=True))

    prompts = ["a", "b"]
    results = [case.result for case in sim_provider.sweep(both, faults=500).cases]
    assert sorted(results, key=lambda result: result["a"]) == [{"a": 200, "b": 500}, {"a": 500, "b": 200}]


def test_a_prompt_that_changes_with_each_run_is_struck_too(sim_provider):
    report = sim_provider.sweep(lambda: [chat(sim_provider.url, str(time.time())).status for _ in "ab"], faults=500)
    assert [case.result for case in report.cases] == [[500, 200], [200, 500]]


@pytest.mark.scenario({"sequence": [{"say": "one"}, {"say": "two"}]})
def test_a_sequence_keeps_its_place_with_a_retry_and_without(sim_provider, client):
    def retrying(prompt):
        answer = chat(sim_provider.url, prompt)
        return said(answer if answer.status == 200 else chat(sim_provider.url, prompt))

    assert not sim_provider.sweep(lambda: [retrying("a"), retrying("b")], faults=500).unsafe
    assert not sim_provider.sweep(lambda: [streamed(client, "a"), streamed(client, "b")], only="1:truncate:end").unsafe


async def test_a_coroutine_runs_on_the_callers_loop_and_is_cancelled_when_it_hangs(sim_provider):
    loops, tasks = set(), asyncio.all_tasks()

    async def code():
        loops.add(asyncio.get_running_loop())
        try:
            return (await client.chat.completions.create(model="m", messages=[user("hi")])).choices[0].message.content
        except openai.BadRequestError:
            await asyncio.Event().wait()

    async with openai.AsyncOpenAI(base_url=sim_provider.url, api_key="any", max_retries=0) as client:
        report = await sim_provider.sweep_async(code, faults=[400, 500], timeout=3)
    assert verdicts(report) == {"1:400:before": "hung", "1:500:before": "raised"}
    assert isinstance(report.cases[1].error, openai.InternalServerError)
    assert (loops, asyncio.all_tasks()) == ({asyncio.get_running_loop()}, tasks)


@pytest.mark.scenario({"say": "OK", "pace": {"first": "200ms"}})
async def test_requests_that_outlive_a_failed_run_do_not_reach_the_next(sim_provider):
    async def conversation(name, length):
        for number in range(length):
            await client.chat.completions.create(model="m", messages=[user(f"{name}{number}")])

    async with openai.AsyncOpenAI(base_url=sim_provider.url, api_key="any", max_retries=0) as client:
        report = await sim_provider.sweep_async(
            lambda: asyncio.gather(conversation("a", 1), conversation("b", 2)), faults=500
        )
    runs = " ".join(record.get("user", "|") for record in sim_provider.journal).split("|")
    [run] = [run for case, run in zip(report.cases, runs[2:], strict=False) if "a0" in case.scenario]
    assert sorted(run.split()) == ["a0", "b0", "b1"]


async def test_a_cancelled_sweep_stops_its_run_and_frees_the_provider(sim_provider):
    began, tasks = asyncio.Event(), asyncio.all_tasks()

    async def code():
        began.set()
        await asyncio.Event().wait()

    sweeping = asyncio.create_task(sim_provider.sweep_async(code))
    await began.wait()
    sweeping.cancel()
    with pytest.raises(asyncio.CancelledError):
        await sweeping
    assert (asyncio.all_tasks(), said(chat(sim_provider.url))) == (tasks, "Hello from the simulator.")


@pytest.mark.scenario({"say": "turn {{ turn }}"})
def test_each_run_finds_the_stored_state_as_it_was_before_the_sweep(sim_provider, client):
    file, conversation = client.files.create(file=b"notes", purpose="batch").id, client.conversations.create().id
    client.responses.create(model="m", input="hi", conversation=conversation)

    def code():
        notes = client.files.content(file).text
        client.files.delete(file)
        return notes, client.responses.create(model="m", input="again", conversation=conversation).output_text

    report = sim_provider.sweep(code, faults=[500], progress=False)
    assert (report.result, verdicts(report)) == (("notes", "turn 2"), {"1:500:before": "raised"})
    assert code() == report.result


def test_a_background_response_is_made_to_fail(sim_provider, client):
    def code():
        started = client.responses.create(model="m", input="hi", background=True)
        return client.responses.retrieve(started.id).output_text

    assert verdicts(sim_provider.sweep(code, faults=["error"], progress=False)) == {"1:error:start": "wrong"}


def test_what_was_played_before_a_sweep_or_in_it_is_not_unused(sim_provider, client):
    routes = [{"path": f"/{name}", "json": {}} for name in ("before", "within", "never")]
    sim_provider.load({"rules": [{"when": {"user": word}, "say": "OK"} for word in ("early", "hi")], "routes": routes})
    chat(sim_provider.url, user("early"))
    get(f"{sim_provider.url}/before")
    sim_provider.sweep(lambda: (get(f"{sim_provider.url}/within").status, streamed(client)), faults=[500])
    assert sim_provider.unused == ["route #3"]
