"""What an SDK hears from a recording is what it heard from the upstream."""

import json
import signal
import subprocess
import sys

import pytest
import yaml
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st

from simulators import Provider
from simulators.cli import main
from simulators.recording.live import Relay

from support import sdks, web
from support.fakes import SIM, bare_environment

KEY = "sk-ant-api03-" + "a" * 30
TEMPLATE = "{{ user }} and {% if %}"


def weather(city):
    return {"name": sdks.TOOL, "args": {"city": city}}


def record(*words, **options):
    return CliRunner().invoke(main, ["record", *map(str, words)], catch_exceptions=False, **options)


@pytest.fixture
def round_trip(sim_provider, tmp_path):
    """Holds a conversation through the relay and again with its recording. Gives the recording, and what was heard."""

    def play(original, converse, journal=tmp_path / "journal.jsonl"):
        sim_provider.load(original)
        journal.unlink(missing_ok=True)
        with Relay(sim_provider.url, "", 0, str(journal)) as relay:
            heard = converse(relay.url)
        recorded = record(journal)
        assert (recorded.exit_code, recorded.stderr) == (0, "")
        (tmp_path / "recorded.yaml").write_bytes(recorded.stdout_bytes)
        sim_provider.load(tmp_path / "recorded.yaml")
        assert converse(sim_provider.url) == heard
        assert "execute" not in recorded.stdout
        return yaml.safe_load(recorded.stdout), heard

    return play


def outcome(driver, say, *words, **options):
    try:
        say(*words, **options)
        error = None
    except Exception as raised:
        error = type(raised).__name__, getattr(raised, "status_code", None) or getattr(raised, "code", None)
    # The last part of a call is its id.
    return driver.heard.text, driver.heard.thinking, [call[1:] for call in driver.heard.calls], driver.heard.stop, error


CONVERSATION = {
    "rules": [
        {
            "when": {"turn": 1},
            "steps": [
                {"think": "Two cities.", "say": "Looking.", "call": [weather("Oslo"), weather({"literal": TEMPLATE})]},
                {"call": weather("1e5")},
                {"say": {"literal": f"{TEMPLATE}\n  é 😀\r\n"}},
            ],
        },
        {"when": {"turn": 2}, "say": "no"},
        {"say": "Cut sh", "stop": "length"},
    ]
}


@pytest.mark.parametrize("stream", [True, pytest.param(False, marks=pytest.mark.slow)], ids=["streamed", "whole"])
@pytest.mark.parametrize("kind", sdks.DRIVERS, ids=lambda kind: kind.__name__)
def test_turns_tools_and_reasoning_on_every_wire(round_trip, kind, stream):
    def converse(url):
        driver, options = kind(url), {"stream": stream, "tools": True}
        return [
            outcome(driver, driver.ask, "Weather?", **options),
            outcome(driver, driver.answer, ["sunny", TEMPLATE], **options),
            outcome(driver, driver.answer, ["rain"], **options),
            outcome(driver, driver.ask, "Weather?", **options),
            outcome(driver, driver.ask, TEMPLATE, **options),
        ]

    scenario, heard = round_trip(CONVERSATION, converse)
    assert [error for *_, error in heard] == [None] * 5
    first, second, _ = scenario["rules"]
    assert [call["returns"] for call in first["steps"][0]["call"]] == ["sunny", {"literal": TEMPLATE}]
    assert first["steps"][1] == {"call": {**weather("1e5"), "returns": "rain"}}
    assert second == {"when": {"user": {"equals": "Weather?"}, "turn": 2}, "say": "no"}


FAILURES = [
    {"fail": {"status": 429, "message": "Slow down", "retry_after": "1.5s"}},
    {"fail": {"status": 502, "body": "<html>Bad gateway</html>"}},
    *(
        {"say": "one two three", "fail": {"kind": kind, "after": 2}}
        for kind in ("error", "truncate", "disconnect", "garbage")
    ),
    {"say": "never", "fail": {"status": 500, "after": 0}},
    {"say": "At last."},
]


@pytest.mark.parametrize(
    "kind",
    [
        sdks.Messages,
        sdks.Chat,
        *(pytest.param(kind, marks=pytest.mark.slow) for kind in (sdks.Responses, sdks.Gemini, sdks.Converse)),
    ],
)
def test_each_kind_of_failure_fails_in_the_same_way(round_trip, kind):
    # The journal keeps no broken frame of Bedrock's binary stream.
    failures = [reply for reply in FAILURES if not (kind is sdks.Converse and "garbage" in str(reply))]

    def converse(url):
        return [outcome(driver := kind(url), driver.ask, "Hi") for _ in failures]

    scenario, heard = round_trip({"sequence": failures}, converse)
    assert all(error for *_, error in heard[:3])
    assert (heard[2][0], heard[-1][0]) == ("one two", "At last.")
    assert scenario["rules"][0]["sequence"][1]["fail"]["body"] == "<html>Bad gateway</html>"


def chat(url, *messages, model="m", **fields):
    body = {"model": model, "messages": [web.user(m) if isinstance(m, str) else m for m in messages], **fields}
    answer = web.post(f"{url}/v1/chat/completions", body)
    return answer.json["choices"][0]["message"] if answer.status == 200 else answer.status


def said(url, *messages, **fields):
    answer = chat(url, *messages, **fields)
    return answer if isinstance(answer, int) else answer["content"]


@pytest.mark.parametrize(
    ("replies", "models", "rules"),
    [
        ([{"say": "A"}] * 3, "mmm", [{"say": "A"}]),
        ([{"say": "A"}, {"say": "B"}], "mm", [{"sequence": [{"say": "A"}, {"say": "B"}]}]),
        ([{"say": "A"}, {"say": "B"}], "m*", [{"model": "m", "say": "A"}, {"model": "[*]", "say": "B"}]),
        ([{"fail": 503}, {"fail": 503}, {"say": "A"}], "mmm", [{"fail": 2, "say": "A"}]),
    ],
    ids=["the-same", "in-order", "by-model", "retried"],
)
def test_a_repeated_prompt_gets_the_plainest_rules(round_trip, replies, models, rules):
    scenario, _ = round_trip({"sequence": replies}, lambda url: [said(url, "Hi", model=model) for model in models])
    for rule in scenario["rules"]:
        rule |= rule.pop("when") | ({"fail": rule["fail"]["times"]} if "fail" in rule else {})
    assert scenario["rules"] == [{"user": {"equals": "Hi"}, **rule} for rule in rules]


def test_twin_conversations_that_interleave_stay_apart(round_trip):
    def converse(url):
        asking = [chat(url, "Hi"), chat(url, "Hi")]
        results = [
            {"role": "tool", "tool_call_id": m["tool_calls"][0]["id"], "content": f"r{n}"} for n, m in enumerate(asking)
        ]
        return [said(url, "Hi", asking[number], results[number]) for number in (0, 1)]

    twins = [{"times": 1, "steps": [{"call": weather("Oslo")}, {"say": text}]} for text in "AB"]
    scenario, heard = round_trip({"rules": twins, "offered": False}, converse)
    assert heard == ["A", "B"]
    assert [rule["steps"][0]["call"]["returns"] for rule in scenario["rules"] if "times" in rule] == ["r0", "r1"]


def test_twins_go_by_their_results_in_any_order(round_trip, sim_provider):
    def finish(url, result):
        asking = chat(url, "Hi")
        return said(
            url, "Hi", asking, {"role": "tool", "tool_call_id": asking["tool_calls"][0]["id"], "content": result}
        )

    original = {"offered": False, "steps": [{"call": weather("Oslo")}, {"say": "It is {{ result }}."}]}
    round_trip(original, lambda url: [finish(url, result) for result in ("sunny", "wet")])
    sim_provider.reset()
    assert [finish(sim_provider.url, result) for result in ("wet", "sunny")] == ["It is wet.", "It is sunny."]


def system(text):
    return {"role": "system", "content": text}


REPLY = {"role": "assistant", "content": "OK"}
PREAMBLE = "You work for the shop and are always polite. " * 9


@pytest.mark.parametrize(
    "contexts",
    [
        [[system("Write.")], [system("Judge.")], []],
        [[system("Be brief.")], [system("Be brief. In French.")], [system("Be brief. In French. Rhyme.")]],
        [[system(f"{PREAMBLE}You serve {name} today. {PREAMBLE}")] for name in ("Ann", "Anna", "Bob")],
        [["I am Bob", REPLY], ["I am Bobby", REPLY], ["I am Bob", {**REPLY, "content": "No"}]],
        [[system(role), name, REPLY] for role in ("Write", "Write well") for name in ("Ann", "Anna")],
    ],
    ids=["system", "nested", "long", "history", "both"],
)
def test_one_prompt_is_told_apart_by_what_precedes_it_in_any_order(round_trip, sim_provider, contexts):
    replies = {"sequence": [{"say": f"Answer {number}"} for number in range(len(contexts))]}
    _, heard = round_trip(replies, lambda url: [said(url, *context, "Go") for context in contexts])
    assert [said(sim_provider.url, *context, "Go") for context in reversed(contexts)] == heard[::-1]


def test_the_time_in_a_system_prompt_tells_nothing_apart(round_trip, sim_provider):
    def converse(url, day="2030-01-01"):
        return [said(url, system(f"It is {day}T10:0{minute}:00."), "Go") for minute in (1, 2)]

    round_trip({"sequence": [{"say": "A"}, {"say": "B"}]}, converse)
    sim_provider.reset()
    assert converse(sim_provider.url, "2031-02-02") == ["A", "B"]


def test_another_agents_request_is_no_retry(round_trip, sim_provider):
    replies = {"sequence": [{"fail": 503}, {"say": "B"}, {"say": "A"}]}
    round_trip(replies, lambda url: [said(url, system(name), "Go") for name in "aba"])
    sim_provider.reset()
    assert [said(sim_provider.url, system(name), "Go") for name in "baa"] == ["B", 503, "A"]


@pytest.mark.parametrize("stream", [True, False], ids=["streamed", "whole"])
@pytest.mark.parametrize("endpoint", ["anthropic", "chat", "responses", "google", "converse"])
def test_usage_is_kept(sim_provider, endpoint, stream):
    usage = {"input": 4321, "output": 765, "cache_read": 2048}
    sim_provider.load({"say": "OK", "usage": usage})
    path, body = web.smallest(endpoint, stream=stream)
    web.post(
        sim_provider.url + path,
        body | ({"stream_options": {"include_usage": True}} if endpoint == "chat" and stream else {}),
    )
    assert yaml.safe_load(record("-", input=json.dumps(sim_provider.journal)).stdout)["rules"][0]["usage"] == usage


def test_a_conversation_that_the_server_keeps(round_trip):
    def converse(url):
        first = web.post(f"{url}/v1/responses", {"model": "m", "input": "Hi"}).json
        result = {"type": "function_call_output", "call_id": first["output"][0]["call_id"], "output": "sunny"}
        body = {"model": "m", "previous_response_id": first["id"], "input": [result]}
        return web.post(f"{url}/v1/responses", body).json["output"][0]["content"][0]["text"]

    scenario, _ = round_trip({"offered": False, "steps": [{"call": weather("Oslo")}, {"say": "Warm."}]}, converse)
    assert scenario["rules"][0]["steps"] == [{"call": {**weather("Oslo"), "returns": "sunny"}}, {"say": "Warm."}]


def test_the_limits_of_a_request_end_its_replay_in_the_same_way(round_trip):
    def converse(url):
        ways = [{"stop": "END"}, {"max_tokens": 3}]
        return [outcome(driver := sdks.Messages(url), driver.ask, str(way), **way) for way in ways]

    rules = [{"when": {"user": "stop"}, "say": "one END two"}]
    _, heard = round_trip({"rules": rules, "say": "Extraordinarily dense", "usage": {"output": 3}}, converse)
    assert [(text, stop) for text, _, _, stop, _ in heard] == [
        ("one ", "stop_sequence"),
        ("Extraordinarily dense", "end_turn"),
    ]


def test_secrets_are_left_out_and_their_prompts_still_match(round_trip, tmp_path):
    long = "\n".join(["The same long preamble for all."] * 20)
    prompts = [f"Use {KEY} (now)", f"Use {KEY} (now) or (now)", f"{long}\nThe question about Oslo", f"{long}\nBergen?"]
    replies = {"sequence": [{"say": text} for text in "ABCD"]}
    scenario, heard = round_trip(replies, lambda url: [said(url, prompt) for prompt in prompts])
    assert heard == list("ABCD")
    assert scenario["rules"][0]["when"] == {"user": "The question about Oslo"}
    assert CliRunner().invoke(main, ["redact", "--check", str(tmp_path)]).exit_code == 0
    assert KEY not in str(scenario)


TEXTS = st.lists(
    st.sampled_from([*" \n\r\t:#-'\"\\{}%é\x85\u2028\ufeff\0😀", "{{", "null", "1e5", "<<", "literal", "auto"])
).map("".join)
ARGUMENTS = st.recursive(
    TEXTS | st.none() | st.booleans() | st.integers() | st.floats(),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(TEXTS, inner, max_size=2),
    max_leaves=4,
)


def test_any_text_and_arguments_come_back_exactly(sim_provider):
    @settings(max_examples=60, deadline=None, derandomize=True, database=None)
    @given(TEXTS, TEXTS.filter(bool), st.dictionaries(TEXTS, ARGUMENTS, max_size=3))
    def check(prompt, text, args):
        arguments = json.dumps(args, ensure_ascii=False, separators=(",", ":"))
        call = {"id": "1", "type": "function", "function": {"name": "f", "arguments": arguments}}
        answer = {"choices": [{"message": {"content": text, "tool_calls": [call]}, "finish_reason": "tool_calls"}]}
        entry = {"version": 1, "type": "service", "path": "/passthrough/any/prefix/chat/completions", "status": 200}
        entry |= {"body": {"model": "m", "messages": [web.user(prompt)]}, "outcome": "complete"}
        entry["response"] = {"headers": {}, "body": json.dumps(answer)}
        assert web.call("PUT", sim_provider.control_url, record("-", input=json.dumps(entry)).stdout_bytes).status < 300
        message = chat(sim_provider.url, prompt)
        assert (message["content"], message["tool_calls"][0]["function"]) == (text, call["function"])

    check()


@pytest.mark.parametrize("endpoint", ["anthropic", "chat", "responses", "google", "converse"])
def test_a_stream_that_the_client_left_is_complete_only_at_its_last_event(sim_provider, endpoint):
    sim_provider.load({"say": "one two"})
    web.ask(sim_provider.url, endpoint, stream=True)
    [entry] = [{**entry, "outcome": "cancelled"} for entry in sim_provider.journal]

    def rule_from(body):
        journal = json.dumps({**entry, "response": {**entry["response"], "body": body}})
        return {
            key: value
            for key, value in yaml.safe_load(record("-", input=journal).stdout)["rules"][0].items()
            if key != "when"
        }

    body = entry["response"]["body"]
    assert rule_from(body) == {"say": "one two"}
    assert rule_from(body[: body.index(" two")]) == {"say": "one", "fail": {"kind": "stall"}}


@pytest.mark.scenario({"say": "Hello.", "provider": {"api_key": "upstream-key-1"}})
def test_a_command_is_recorded_live(sim_provider, tmp_path):
    script = (
        'import os, urllib.request as u; body = b\'{"model": "m", "messages": [{"role": "user", "content": "Hi"}]}\';'
        "u.urlopen(os.environ['OPENAI_BASE_URL'] + '/chat/completions', body).read(); raise SystemExit(7)"
    )
    command = [
        SIM,
        "record",
        "--upstream",
        sim_provider.url,
        "--key-env",
        "K",
        "-o",
        "out.yaml",
        "--",
        sys.executable,
        "-c",
        script,
    ]
    (work := tmp_path / "work").mkdir()
    done = subprocess.run(
        command, cwd=work, env={**bare_environment(tmp_path), "K": "upstream-key-1"}, capture_output=True
    )
    assert (done.returncode, [path.name for path in work.iterdir()]) == (7, ["out.yaml"]), done.stderr
    assert yaml.safe_load((work / "out.yaml").read_text())["rules"] == [
        {"when": {"user": {"equals": "Hi"}}, "say": "Hello."}
    ]


def test_a_relay_records_until_it_is_stopped_and_keeps_what_it_leaves_out(sim_provider, tmp_path):
    command = [SIM, "record", "--upstream", sim_provider.url, "--port", "0", "-o", "out.yaml"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, cwd=tmp_path, env=bare_environment(tmp_path), **pipes) as relay:
        try:
            url = relay.stdout.readline().split()[-1]
            heard = said(url, "Hi")
            assert web.post(f"{url}/v1/messages", "not JSON").status == 400
        finally:
            relay.send_signal(signal.SIGINT)
        notes = relay.communicate(timeout=120)[1]
    assert relay.returncode == 0
    assert "left out a record that cannot be read" in notes
    assert (tmp_path / "out.yaml.journal.jsonl").exists()
    with Provider(tmp_path / "out.yaml") as replay:
        assert said(replay.url, "Hi") == heard


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_journal_reads_the_same_however_it_was_saved(sim_provider, encoding):
    said(sim_provider.url, "Grüß dich")
    served = web.get(f"{sim_provider.control_url}/journal").content
    lines = "".join(json.dumps(entry, ensure_ascii=False) + "\r\n" for entry in sim_provider.journal)
    assert "Grüß dich" in (clean := record("-", input=served).stdout)
    assert record("-", input=(lines + '{"version": 1, "ty').encode(encoding)).stdout == clean
    assert record("-", input=json.dumps(sim_provider.journal, indent=2).encode(encoding)).stdout == clean


@pytest.mark.parametrize(
    ("words", "content", "message"),
    [
        ("in", "", "there is no answer of a model to record"),
        ("in", '{"a": 1}', "in: it is neither a journal nor a transcript"),
        ("in", "{}\nnot JSON\n{}\n", "in: line 2 is not JSON"),
        ("in", '{"version": 2, "type": "request"}', "needs a newer release"),
        ("in", '{"version": 1, "type": "request", "path": "/v1/messages", "miss": "x"}', "left out a request that sim"),
        ("in", '{"type": "response_item", "payload": {"type": "function_call"}}', "an entry is malformed"),
        ("absent", "", "No such file"),
        ("in -o in", "", "in exists"),
        ("", "", "give a FILE"),
        ("--upstream http://127.0.0.1:1", "", "needs --output"),
        ("--upstream nowhere -o out", "", "expected an http:// or https:// URL"),
        ("--upstream http://127.0.0.1:1 -o out --key-env UNSET_NAME", "", "UNSET_NAME is not set"),
    ],
)
def test_bad_input_is_named_and_writes_nothing(tmp_path, monkeypatch, words, content, message):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "in").write_text(content)
    result = record(*words.split())
    assert result.exit_code in (1, 2)
    assert message in result.stderr
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"in": content}


@pytest.mark.parametrize("after", [b"\n", b""], ids=["own-line", "glued"])
def test_a_torn_line_loses_only_itself(sim_provider, after):
    sim_provider.load("echo")
    for prompt in ("one", "two"):
        web.chat(sim_provider.url, prompt)
    first, second = (json.dumps(entry).encode() + b"\n" for entry in sim_provider.journal)
    recorded = record("-", input=first + b'{"version": 1, "type": "request", "user": "\xc3' + after + second)
    assert [rule["say"] for rule in yaml.safe_load(recorded.stdout)["rules"]] == ["one", "two"]
    assert recorded.stderr == "sim: left out what is no whole record on line 2\n"


@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize("endpoint", ["anthropic", "chat", "responses", "google"])
def test_what_the_provider_did_itself_is_kept(round_trip, endpoint, stream):
    page = "https://example.com/tides"
    blocks = [{"think": {"omitted": True}}, {"search": "moon"}, {"code": {"source": {"literal": TEMPLATE}}}]

    def converse(url):
        heard = web.ask(url, endpoint, stream).content.decode()
        return [word in heard for word in (page, "moon", TEMPLATE, "Noon.")]

    _, heard = round_trip({"blocks": [*blocks, {"say": "Noon.", "cite": page}], "offered": False}, converse)
    assert heard == [True, endpoint != "chat", endpoint != "chat", True]
