"""The page shows what happened, and nothing else."""

import base64
import json
import re
import signal
import subprocess
from pathlib import Path

import pytest
from playwright.sync_api import expect
from websockets.sync.client import connect

from simulators import Harness
from simulators.provider.inspector.outline import KEPT_WHOLE

from .looking import ECHO, headline, outline, show
from support.fakes import ALLOWING, HOOKS
from support.web import ask, call, chat, get, post, tools, user

RELEASED = Path(__file__).parent.parent / "released" / "files"
CALLS = [{"call": {"name": "look", "args": {"city": city}}} for city in ("Oslo", "Lima")]
PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg=="


def said(page):
    return page.locator(".part .what")


def inspect(page, sim, tmp_path, records):
    (tmp_path / "saved.json").write_text(json.dumps(records))
    page.goto(sim("inspect", "saved.json").url)


def test_calls_that_were_cut_are_marked_from_where_they_were_cut(page, provider):
    show(page, provider)
    cases = [
        (2, True, ['look(city: "Oslo")', 'never sentlook(city: "Lima")']),
        (1, True, ['look({"city"never sent:"Oslo"})', 'never sentlook(city: "Lima")']),
        (1, False, ['never sent wholelook(city: "Oslo")', 'never sent wholelook(city: "Lima")']),
    ]
    for after, stream, calls in cases:
        provider.load({"blocks": CALLS, "fail": {"kind": "truncate", "after": after}})
        chat(provider.url, f"{after} {stream}", stream=stream, tools=tools("look"))
        expect(said(page)).to_have_text([f"{after} {stream}", *calls])


def test_only_the_same_conversation_is_a_retry_and_only_a_stream_has_chunks(page, provider):
    show(page, provider, {"sequence": [{"fail": 500}, {"say": "one two three"}, {"say": "four"}]})
    for model, system in [("first", "Translate."), ("second", "Summarise."), ("third", "Translate.")]:
        chat(provider.url, {"role": "system", "content": system}, "hi", model=model)
    expect(page.locator(".about")).to_have_text(list(map(re.compile, ["attempt 1", "attempt 2", "^step 1 · rule"])))
    page.get_by_role("option", name="one two three").click()
    expect(page.locator(".pill")).to_have_text(["commit 200", "done"])
    expect(page.locator(".backoff, .tick")).to_have_count(0)
    expect(page.locator(".timeline")).not_to_contain_text("chunk")


def test_fakes_that_run_at_once_keep_their_own_records(page, provider):
    steps = [{"shell": "echo {{ user }}"}, {"say": "{{ user }} is done"}]
    rules = [{"when": {"user": name}, "steps": [steps[0] | {"hold": name}, steps[1]]} for name in ("AAA", "BBB")]
    show(page, provider, {"rules": rules})
    with Harness(provider) as harness:
        runs = {}
        for name in ("AAA", "BBB"):
            argv = [harness.path("claude"), "-p", name, "--dangerously-skip-permissions"]
            runs[name] = subprocess.Popen(argv, env=harness.env, cwd=harness.workspace, stdin=subprocess.DEVNULL)
            provider.wait(name, timeout=90)
        for name, run in runs.items():
            provider.release(name)
            assert run.wait() == 0
    lines = []
    for name in runs:
        echo = re.compile(f"echo {name}")
        lines += [name, re.compile(f"-p {name}"), echo, "Bash allowed by mode", echo, f"{name} is done"]
        lines += ["claude exited with 0"]
    expect(outline(page)).to_have_text(lines)
    assert [record["run"] for record in provider.journal if record["type"] == "exit"] == ["claude-1", "claude-3"]


DENIALS = {
    "claude": {"hookSpecificOutput": {"hookEventName": "PreToolUse", "permissionDecision": "deny"}, "reason": "no"},
    "codex": {"decision": "block", "reason": "no"},
    "gemini": {"decision": "deny", "reason": "no"},
}


@pytest.mark.parametrize("cli", ["claude", *(pytest.param(cli, marks=pytest.mark.slow) for cli in ("codex", "gemini"))])
def test_a_hook_that_denies_by_json_is_a_problem(page, provider, cli):
    show(page, provider, {"steps": [{"shell": "ls"}, {"say": "done"}]})
    with Harness(provider) as harness:
        harness.add_hook(cli, HOOKS[cli][0], f"echo '{json.dumps(DENIALS[cli])}'")
        harness.run(cli, *ALLOWING[cli])
    page.get_by_role("button", name="Problems").click()
    page.get_by_role("option", name=re.compile("block$")).click()
    expect(headline(page)).to_have_text(f"{HOOKS[cli][0]} hook exited with 0, and said to block")
    expect(page.locator(".verdict.warn p")).to_have_text("no")


def test_the_nearest_rule_is_the_one_whose_text_matched_and_the_quote_shows_the_near_miss(page, provider):
    rules = [{"when": {"user": "ping"}}, {"name": "meant", "when": {"user": "weather", "model": "x", "turn": 2}}]
    show(page, provider, {"rules": [rule | ECHO for rule in [*rules, {"when": {"user": "deploy to staging"}}]]})
    chat(provider.url, "the weather?")
    expect(page.get_by_role("heading", name="Nearest rule meant")).to_be_visible()
    chat(provider.url, "Some context. " * 100 + "Now deploy to stage, please.")
    expect(page.locator("td.got")).to_contain_text(['Now deploy to stage, please."'])


def test_the_filter_moves_the_address_and_finds_only_what_sets_records_apart(page, provider):
    for prompt in ("apple", "pear"):
        chat(provider.url, prompt)
    show(page, provider)
    page.get_by_role("option", name="apple").click()
    page.get_by_role("searchbox").fill("pear")
    expect(page).to_have_url(re.compile("record=2&"))
    for common in ("request", "complete", "2026", "post", "openai", "end"):
        page.get_by_role("searchbox").fill(common)
        expect(page.locator("#totals")).to_have_text("0 of 2 records")
        expect(page.locator("#detail")).to_be_hidden()


def test_a_link_from_before_a_reset_says_so(page, provider):
    chat(provider.url, "before")
    show(page, provider)
    page.get_by_role("option", name="before").click()
    link, notice = page.url, "Record #1 is from before a reset or a restart, and is gone."
    post(f"{provider.control_url}/reset")
    chat(provider.url, "after")
    for _ in ("while it is open", "opened anew"):
        expect(page.locator("#notices")).to_have_text(notice)
        expect(page).not_to_have_url(re.compile("record="))
        page.goto("about:blank")
        page.goto(link)


def test_the_keys_work_after_a_scope_is_chosen(page, provider):
    url = call("PUT", f"{provider.url}/_sim/scopes/other", ECHO).json["url"]
    chat(url, "one")
    chat(url, "two")
    show(page, provider)
    page.get_by_label("Scope").focus()
    page.get_by_label("Scope").select_option("other")
    expect(page.locator(".serial")).to_have_text("#2")
    page.keyboard.press("k")
    expect(page.locator(".serial")).to_have_text("#1")


def test_a_frozen_server_is_not_live(page, sim):
    server = sim("provider", "--port", 0)
    show(page, server)
    server.send_signal(signal.SIGSTOP)
    try:
        expect(page.get_by_role("status")).to_have_text("Not answering")
    finally:
        server.send_signal(signal.SIGCONT)
    expect(page.get_by_role("status")).to_have_text("Live")


def test_images_and_files_are_shown_and_no_address_is_fetched(page, provider):
    elsewhere, notes = f"{provider.url}/picture.png", base64.b64encode(b"my notes").decode()
    content = [
        *({"type": "image_url", "image_url": {"url": url}} for url in (f"data:image/png;base64,{PIXEL}", elsewhere)),
        {"type": "file", "file": {"filename": "notes.txt", "file_data": f"data:text/plain;base64,{notes}"}},
    ]
    chat(provider.url, user([{"type": "text", "text": "look"}, *content]))
    show(page, provider)
    captions = ["image/png · 70 bytes", f"{elsewhere} · not fetched", "notes.txt · text/plain · 8 bytes"]
    expect(page.locator("figcaption")).to_have_text(captions)
    expect(page.locator(".file img")).to_have_js_property("naturalWidth", 1)
    expect(page.locator(".file pre")).to_have_text("my notes")
    assert len(provider.journal) == 1


def test_right_to_left_text_and_large_integers_are_as_they_were_sent(page, provider):
    large = 2**53 + 1
    provider.load({"say": "שלום, world!", "call": {"name": "find", "args": {"id": large}}})
    chat(provider.url, "مرحبا (API)؟", tools=tools("find"), seed=-(2**70 + 1))
    show(page, provider)
    expect(said(page).last).to_have_text(f"find(id: {large})")
    for text in (said(page).nth(0), said(page).nth(1), *outline(page).all()):
        expect(text).to_have_css("direction", "rtl")
    page.get_by_role("tab", name="Request").click()
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.locator("section", has_text="Body").get_by_role("button", name="Copy").click()
    expect(page.get_by_role("button", name="Copied")).to_be_visible()
    assert json.loads(page.evaluate("navigator.clipboard.readText()"))["seed"] == -(2**70 + 1)


def test_the_providers_own_tools_and_warnings_are_shown(page, provider):
    found = {"url": "https://example.com/t", "title": "Tides"}
    blocks = [
        {"search": {"query": "tides", "results": [found]}},
        {"code": {"source": "print(6 * 7)", "output": "42"}},
        {"native": {"anthropic": {"type": "redacted_thinking", "data": "abc"}}},
        {"say": "At noon.", "cite": [found["url"]]},
    ]
    show(page, provider, {"blocks": blocks})
    offered = [{"type": "web_search_20250305", "name": "web_search"}]
    ask(provider.url, "anthropic", tools=[*offered, {"type": "code_execution_20250825", "name": "code_execution"}])
    expect(page.locator(".who")).to_have_text(["User", "Search", "Code", "Native", "Reply"])
    expect(said(page)).to_contain_text([f"Tides{found['url']}", "42", "redacted_thinking", "Cites Tides"])
    ask(provider.url, "ollama")
    expect(page.locator(".warning")).to_have_text(provider.journal[-1]["warnings"])
    expect(page.locator("#problem-count")).to_have_text("1")


def test_scripted_routes_and_websocket_requests_say_what_they_are(page, provider):
    show(page, provider, {"routes": [{"path": "/v1/videos/{id}", "status": 404, "json": {"gone": "{{ id }}"}}], **ECHO})
    get(f"{provider.url}/v1/videos/v7")
    expect(headline(page)).to_contain_text("Answered by route")
    expect(page.locator("#panel pre")).to_contain_text('"v7"')
    with connect(f"{provider.url.replace('http', 'ws', 1)}/v1/responses") as socket:
        socket.send(json.dumps({"type": "response.create", "model": "m", "input": "hi"}))
        expect(page.locator("dt:text-is('Route') + dd")).to_contain_text("WebSocket /v1/responses")
        expect(page.locator(".pill")).to_have_text(["commit", "done"])


def test_each_run_of_a_sweep_stands_under_its_case(page, provider):
    chat(provider.url, "earlier")
    report = provider.sweep(lambda: chat(provider.url).status, faults=500)
    [case] = report.cases
    show(page, provider)
    expect(page.locator(".heading b")).to_have_text(["earlier", "baseline", "baseline", case.name])
    page.get_by_role("option", name=re.compile(f"{case.verdict}$")).click()
    expect(headline(page)).to_have_text(f"Case {case.name}: {case.verdict}")
    expect(page.locator("#panel pre")).to_have_text(case.scenario)
    page.keyboard.press("k")
    expect(page.locator(".verdict p")).to_contain_text("A strike scripts this.")


def test_an_older_record_gets_its_bodies_when_it_is_chosen(page, provider):
    chat(provider.url, "oldest", temperature=0.25)
    for _ in range(KEPT_WHOLE):
        post(f"{provider.control_url}/journal", {"type": "stdin", "text": "filler"})
    assert "body" not in get(f"{provider.control_url}/outline").json["entries"][0]
    show(page, provider)
    page.keyboard.press("Home")
    page.get_by_role("tab", name="Request").click()
    expect(page.get_by_role("tabpanel")).to_contain_text('"temperature": 0.25')


@pytest.mark.slow
def test_a_released_journals_cut_stream_is_read_from_its_response(page, provider, sim, tmp_path):
    provider.load({"blocks": CALLS, "fail": {"kind": "error", "after": 2}})
    chat(provider.url, stream=True, tools=tools("look"))
    released = json.loads((RELEASED / "journal-provider.jsonl").read_text("utf-8"))
    inspect(page, sim, tmp_path, [{key: (released | provider.journal[0])[key] for key in released}])
    expect(page.locator(".unsent")).to_have_text('look(city: "Lima")')


def test_what_a_released_journal_does_not_say_is_not_guessed(page, sim, tmp_path):
    start, asked, *rest = map(json.loads, (RELEASED / "journal-claude.jsonl").read_text("utf-8").splitlines())
    cut = asked | {"fault": {"kind": "reset", "committed": True, "after": 1}}
    inspect(page, sim, tmp_path, [start, asked, *rest, start, start, cut, rest[-1], rest[-1]])
    expect(page.locator(".heading b")).to_have_text(["first-question", "2 runs that the journal does not tell apart"])
    expect(page.locator(".exchange .note")).to_contain_text("does not say how much of it was sent")
