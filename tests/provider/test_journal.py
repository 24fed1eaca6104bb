"""What a record tells of the response, and following a journal as it changes."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from simulators import Provider

from support.web import ENDPOINTS, ask, chat, get, opened, post, smallest, tools

SECRET = "sk-ant-api03-" + "Zq7" * 10
IN_PIECES = [SECRET[at : at + 6] for at in range(0, len(SECRET), 6)]


def events(entry):
    return [{key: value for key, value in event.items() if key != "at"} for event in entry["timeline"]["events"]]


@pytest.mark.parametrize("stream", [True, False])
@pytest.mark.parametrize("endpoint", ["anthropic", "chat", "responses", "google"])
def test_a_record_has_the_response_as_it_was_sent(sim_provider, endpoint, stream):
    answer = ask(sim_provider.url, endpoint, stream)
    response = sim_provider.journal[0]["response"]
    assert (response["body"], response["truncated"]) == (answer.content.decode(), False)
    assert response["headers"]["content-type"] == answer.headers["content-type"]


@pytest.mark.parametrize("endpoint", ENDPOINTS)
def test_a_secret_that_a_stream_cuts_into_pieces_is_not_in_a_relayed_response(sim_provider, endpoint):
    with Provider({"say": ["Use ", *IN_PIECES, " now"]}) as upstream:
        sim_provider.load({"provider": {"upstream": upstream.url}})
        ask(f"{sim_provider.url}/passthrough", endpoint, stream=True)
    body = sim_provider.journal[0]["response"]["body"]
    assert "Use [redacted] now" in body
    assert "Zq7" not in body


@pytest.mark.scenario({"call": {"name": "log_in", "args": {"user": SECRET}}})
def test_nor_is_one_in_the_halves_of_a_calls_arguments(sim_provider):
    assert b"Zq7" in chat(sim_provider.url, stream=True, tools=tools("log_in")).content
    assert "Zq7" not in json.dumps(sim_provider.journal)


@pytest.mark.scenario({"say": "{{ 'x' * 5000000 }}"})
def test_a_huge_response_is_kept_only_in_part(sim_provider):
    assert len(chat(sim_provider.url).content) > 5_000_000
    response = sim_provider.journal[0]["response"]
    assert (len(response["body"]), response["truncated"]) == (4 * 2**20, True)


@pytest.mark.scenario(
    {"say": "a b c", "pace": {"chunk": "5ms"}, "hold": "g", "fail": {"kind": "disconnect", "after": 2}}
)
def test_the_timeline_has_the_commit_the_chunks_the_waits_and_the_fault(sim_provider):
    sim_provider.release("g")
    with pytest.raises(Exception, match="IncompleteRead"):
        ask(sim_provider.url, "chat", stream=True)
    [entry] = sim_provider.journal
    assert [{k: v for k, v in event.items() if k != "bytes"} for event in events(entry)] == [
        {"event": "commit", "status": 200},
        {"event": "data", "chunks": 1},
        {"event": "gate", "name": "g"},
        {"event": "pause", "seconds": 0.005},
        {"event": "data", "chunks": 1},
        {"event": "fault", "kind": "disconnect"},
        {"event": "end", "outcome": "cut"},
    ]
    times = [event["at"] for event in entry["timeline"]["events"]]
    assert times == sorted(times)


@pytest.mark.scenario({"say": "a b", "fail": {"status": 529, "after": 1}})
def test_only_the_timeline_differs_between_two_runs(sim_provider):
    def play():
        sim_provider.reset()
        ask(sim_provider.url, "anthropic", stream=True)
        [entry] = sim_provider.journal
        return entry | {"timeline": events(entry)}

    assert (first := play()) == play()
    assert first["timeline"][-2:] == [{"event": "fault", "kind": "error"}, {"event": "end", "outcome": "complete"}]


@pytest.mark.scenario(
    {"rules": [{"name": "greet", "when": {"user": "hello", "model": "m"}, "say": "x"}]}, allow_misses=True
)
def test_a_miss_names_the_nearest_rule_and_its_failed_condition_in_fields(sim_provider):
    chat(sim_provider.url, "bye")
    failed = [{"field": "user", "got": '"bye"', "wanted": 'text containing "hello"'}]
    assert sim_provider.journal[0]["nearest"] == {"rule": "greet", "failed": failed}


@pytest.mark.scenario({"rules": [{"when": {"user": "wait"}, "say": "a b", "hold": "g"}, {"say": "c"}]})
def test_a_reader_follows_new_records_changes_and_a_reset(sim_provider):
    cursor = 0

    def follow():
        nonlocal cursor
        page = get(f"{sim_provider.control_url}/journal?after={cursor}").json
        cursor = page["cursor"]
        return page["restarted"], [(entry["serial"], entry["outcome"]) for entry in page["entries"]]

    assert follow() == (True, [])
    with ThreadPoolExecutor() as pool:
        pool.submit(chat, sim_provider.url, "wait")
        sim_provider.wait("g")
        chat(sim_provider.url)
        assert follow() == (False, [(1, "open"), (2, "complete")])
        assert follow() == (False, [(1, "open")])
        assert get(f"{sim_provider.control_url}/gates").json == {"gates": {"g": {"reached": True, "released": False}}}
        sim_provider.release("g")
    assert [follow(), follow()] == [(False, [(1, "complete")]), (False, [])]
    sim_provider.reset()
    chat(sim_provider.url)
    assert follow() == (True, [(1, "complete")])
    assert get(f"{sim_provider.control_url}/journal?after=x").status == 400


def test_many_changes_come_in_pages(sim_provider):
    path, body = smallest("chat")
    for _ in range(501):
        post(sim_provider.url + path, body)
    first = get(f"{sim_provider.control_url}/journal?after=0").json
    second = get(f"{sim_provider.control_url}/journal?after={first['cursor']}").json
    assert (first["more"], second["more"]) == (True, False)
    assert [entry["serial"] for page in (first, second) for entry in page["entries"]] == list(range(1, 502))


@pytest.mark.parametrize("over_http", [False, True])
def test_a_client_that_has_just_left_is_never_shown_as_open(sim_provider, over_http):
    sim_provider.load({"say": "a b", "hold": {"gate": "never", "after": 1}})
    body = {"model": "m", "stream": True, "messages": [{"role": "user", "content": "hi"}]}
    for _ in range(30):
        with opened("POST", f"{sim_provider.url}/v1/chat/completions", body) as response:
            response.read(1)
        entries = get(f"{sim_provider.control_url}/journal").json["entries"] if over_http else sim_provider.journal
        assert entries[-1]["outcome"] == "cancelled"
