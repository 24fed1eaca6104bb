"""`sim provider --compat langbot`, driven as LangBot's set-up script and probes drive their own fake."""

import http.client
import time

import pytest

from support.consumers import serving
from support.web import call, chat, get, post, said, user


@pytest.fixture(scope="module")
def server():
    with serving("provider", "--scenario", "langbot", "--compat", "langbot", "--quiet") as url:
        yield url


@pytest.fixture
def url(server, request):
    return call("PUT", f"{server}/_sim/scopes/{request.node.originalname}", "langbot").json["url"]


def configure(url, **config):
    answer = post(f"{url}/__qa/config", {"config": config, "reset_request_count": True})
    assert (answer.status, answer.json["ok"], answer.json["request_count"]) == (200, True, 0)
    assert answer.json["config"].items() >= config.items()


def recorded(url, *fields):
    return [tuple(record[field] for field in fields) for record in get(f"{url}/__qa/config").json["recent_requests"]]


def chunks(answer):
    return [
        text
        for event in answer.events
        for choice in event.get("choices", ())
        if (text := choice["delta"].get("content"))
    ]


def test_the_set_up_script_would_adopt_it(server):
    assert get(f"{server}/healthz").json["ok"] is True
    state = get(f"{server}/__qa/config").json
    assert (state["ok"], state["request_count"], state["recent_requests"]) == (True, 0, [])
    for prefix in ("", "/v1"):
        assert get(f"{server}{prefix}/models").json["data"][0]["id"] == state["model"]
        assert said(post(f"{server}{prefix}/chat/completions", {"model": "m", "messages": [user("只回复 OK")]})) == "OK"
    assert recorded(server, "request_number", "path") == [(1, "/chat/completions"), (2, "/v1/chat/completions")]


def test_without_the_option_there_are_no_such_routes(sim_provider):
    assert get(f"{sim_provider.url}/__qa/config").status == 404


def test_faults_by_count_and_by_model(url):
    configure(url, fail_first_n=2, fail_every_n=4, fault_status=503, fail_models=["primary"])
    answers = [chat(url, "Reply only OK", model=model) for model in (*["m"] * 5, "primary")]
    assert [answer.status for answer in answers] == [503, 503, 200, 503, 200, 503]
    assert answers[0].json["error"]["code"] == "fake_provider_fault"
    assert recorded(url, "status", "http_status", "should_fail", "expected_text")[1:3] == [
        ("http_fault", 503, True, ""),
        ("ok", 200, False, "OK"),
    ]


def test_a_failure_after_the_first_chunk(url):
    configure(url, fail_after_first_chunk=True, chunk_count=2)
    with pytest.raises(http.client.IncompleteRead) as cut:
        chat(url, "Reply only ABCD", stream=True)
    assert (b'"AB"' in cut.value.partial, b'"CD"' in cut.value.partial) == (True, False)
    assert said(chat(url, "Reply only ABCD")) == "ABCD"
    assert recorded(url, "status", "http_status") == [("mid_stream_disconnect", 200), ("ok", 200)]

    configure(
        url,
        fail_after_first_chunk=False,
        fail_after_first_chunk_models=["primary"],
        fail_after_first_chunk_mode="error_event",
        fail_after_first_chunk_delay_ms=30,
    )
    broken, whole = [chat(url, "Reply only ABCD", stream=True, model=model) for model in ("primary", "fallback")]
    assert (chunks(broken), chunks(whole)) == (["AB"], ["AB", "CD"])
    assert "failed after first chunk" in broken.events[-1]["error"]["message"]
    assert recorded(url, "model", "status") == [("primary", "mid_stream_error_event"), ("fallback", "ok")]
    assert pauses(url)[0] == [0.03]


def pauses(url):
    entries = get(url.replace("/scopes/", "/_sim/scopes/") + "/journal").json["entries"]
    return [[event["seconds"] for event in entry["timeline"]["events"] if "seconds" in event] for entry in entries]


def test_delays_and_the_real_times_of_a_record(url):
    configure(url, first_token_delay_ms=20, chunk_delay_ms=10, chunk_count=3)
    before = time.time() * 1000
    assert chunks(chat(url, "Reply only ABCDEF", stream=True)) == ["AB", "CD", "EF"]
    assert pauses(url) == [[0.03, 0.01, 0.01]]
    names = ("started", "first_chunk", "first_content_chunk", "finished")
    [moments] = recorded(url, *(f"{name}_epoch_ms" for name in names))
    assert sorted(moments := [before - 1, *moments, time.time() * 1000 + 1]) == moments
    [(duration, count)] = recorded(url, "duration_ms", "content_chunk_count")
    assert (duration, count) == (pytest.approx(moments[-2] - moments[1], abs=1), 3)


def test_the_response_text(url):
    configure(url, response_text="Fixed.")
    assert [said(chat(url, prompt)) for prompt in ("Hello", "Reply only THIS")] == ["Fixed.", "THIS"]
    configure(url, dynamic_response=False)
    assert said(chat(url, "Reply only THIS")) == "Fixed."


def test_counters_resets_and_the_length_of_the_log(url):
    configure(url, fail_first_n=1)
    assert [chat(url).status for _ in range(3)] == [500, 200, 200]
    kept = post(f"{url}/__qa/config", {"request_log_limit": 2, "reset_request_count": False}).json
    assert (kept["request_count"], recorded(url, "request_number")) == (3, [(2,), (3,)])
    assert post(f"{url}/__qa/reset").json["request_count"] == 0
    assert (chat(url).status, recorded(url, "request_number")) == (500, [(1,)])


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ({"config": {"fail_first_n": 1, "fault_status": 200}}, "config.fault_status: Input should be greater"),
        ({"config": {"fail_frist_n": 1}}, "config.fail_frist_n: Extra inputs are not permitted"),
        ({"config": []}, "config: Input should be a valid dictionary"),
        ("{", "not valid JSON"),
    ],
)
def test_a_bad_config_is_refused_whole(url, body, message):
    answer = post(f"{url}/__qa/config", body)
    assert (answer.status, message in answer.message, chat(url).status) == (400, True, 200)


def test_a_web_page_cannot_use_the_routes(url):
    for method, path in (("GET", "config"), ("POST", "config"), ("POST", "reset")):
        assert call(method, f"{url}/__qa/{path}", {}, {"origin": "http://localhost:1"}).status == 403
