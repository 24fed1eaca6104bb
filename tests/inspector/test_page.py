"""The page in a real browser, against a real provider."""

import contextlib
import http.client
import json
import re
import subprocess
from pathlib import Path
from urllib.parse import quote

import anthropic
import pytest
from playwright.sync_api import expect

from simulators import Harness

from .looking import ECHO, cut_short, headline, outline, show
from support.fakes import ALLOWING, HOOKS, bare_environment
from support.web import ask, call, chat, follow_up, get, opened, post, smallest, tools, user

WEATHER = {
    "name": "weather",
    "when": {"user": "weather", "offers": "get_weather"},
    "steps": [{"call": {"name": "get_weather", "args": {"city": "Oslo"}}}, {"say": "It is {{ result }}."}],
}


def test_a_miss_names_the_nearest_rule_and_what_failed_without_a_click(page, provider):
    provider.load({"rules": [{"when": {"user": "ping", "model": "x", "turn": 3}, "say": "pong"}, WEATHER]})
    chat(provider.url, "weather?", tools=tools("lookup"))
    chat(provider.url, "weather, then", tools=tools("get_weather"))
    show(page, provider)
    expect(headline(page)).to_have_text("No rule applies")
    expect(page.get_by_role("heading", name="Nearest rule weather")).to_be_in_viewport()
    expect(page.locator(".conditions tbody tr > *")).to_have_text(["offers", '["get_weather"]', '["lookup"]'])


def test_a_failure_after_commit_shows_its_chunks_and_the_retries_around_it(page, provider):
    words = "one two three four"
    attempts = [{"fail": {"status": 529, "retry_after": 0.01}}, {"say": words, "fail": {"kind": "reset", "after": 2}}]
    show(page, provider, {"rules": [{"name": "flaky", "sequence": attempts}, {"name": "steady", "say": words}]})
    with anthropic.Anthropic(base_url=provider.url, api_key="dummy") as client, pytest.raises(Exception, match="reset"):
        list(client.messages.create(model="first", max_tokens=99, stream=True, messages=[user("hi")]))
    expect(headline(page)).to_have_text("Failed after commit")
    expect(page.locator(".verdict p")).to_have_text(
        "The client had status 200 and 2 chunks when the connection was reset. Rule “flaky” scripts this."
    )
    expect(page.locator(".unsent")).to_have_text("three four")
    chat(provider.url, "hi", model="second", stream=True)
    expect(headline(page)).to_have_text("Answered by rule “steady”")
    expect(page.locator(".pill")).to_have_text(["529", "commit 200", "reset", "commit 200", "done"])
    expect(page.locator(".backoff")).to_contain_text(["retried after", "fell back to second after"])
    assert [lane.locator(".tick").count() for lane in page.locator(".lane").all()] == [0, 2, 4]
    page.locator(".lane").first.click()
    expect(headline(page)).to_have_text("Failed before commit")


def test_what_was_never_sent_is_right_on_every_wire(page, provider):
    show(page, provider, {"think": "go go", "say": "go on and on", "fail": {"kind": "error", "after": 4}})
    for serial, endpoint in enumerate(["anthropic", "chat", "responses", "google", "converse", "invoke"], 1):
        ask(provider.url, endpoint, stream=True)
        expect(page.locator(".serial")).to_have_text(f"#{serial}")
        expect(page.locator(".unsent")).to_have_text("and on")


ENDINGS = [
    ({"say": "a b", "fail": 503}, False, "Failed before commit", "got status 503", ["503"]),
    ({"fail": "disconnect"}, True, "Failed before commit", "connection was closed", ["disconnect"]),
    ({"fail": "garbage"}, True, "Failed before commit", "does not parse", ["headers 200", "garbage"]),
    ({"say": "a b", "fail": "truncate"}, False, "Failed after commit", "part of the body", ["commit 200", "truncate"]),
    ({"fail": {"kind": "stall", "for": "1ms"}}, True, "Failed before commit", "fell silent", ["stall", "closed"]),
    ({"unexpected": "not today"}, False, "The scenario had no answer", "not today", []),
    ({"say": "a", "provider": {"api_key": "other"}}, False, "Refused with 401", "key", ["401"]),
]


def test_each_ending_is_told_as_the_client_met_it(page, provider):
    show(page, provider)
    for number, (scenario, stream, title, story, marks) in enumerate(ENDINGS, 1):
        provider.load(scenario)
        cut_short(chat, provider.url, f"case {number}", stream=stream)
        expect(page.locator(".serial")).to_have_text(f"#{number}")
        expect(headline(page)).to_have_text(title)
        expect(page.locator(".verdict p")).to_contain_text(story)
        expect(page.locator(".pill")).to_have_text(marks)


def test_interleaved_conversations_are_told_apart(page, provider):
    show(page, provider, {"rules": [WEATHER], **ECHO})
    offered = tools("get_weather")
    calls = {prompt: chat(provider.url, prompt, tools=offered) for prompt in ("weather A", "weather B")}
    get(f"{provider.url}/v1/models")
    for prompt, answer in calls.items():
        chat(provider.url, prompt, *follow_up(answer, f"dry in {prompt[-1]}"), tools=offered)
    chat(provider.url, "weather A", {"role": "assistant", "content": "It is dry."}, "thanks")
    asks = 'get_weather(city: "Oslo")'
    first, second = ["weather A", asks, "It is dry in A.", "thanks"], ["weather B", asks, "It is dry in B."]
    expect(outline(page)).to_have_text([*first, *second, "Other routes", "GET /v1/models"])


@pytest.mark.parametrize("cli", ALLOWING)
def test_a_fakes_hooks_and_tools_stand_between_its_requests(page, provider, cli):
    steps = [{"shell": "rm -rf build"}, {"write": {"path": "notes.txt", "content": "kept\n"}}, {"say": "done"}]
    show(page, provider, {"execute": True, "steps": steps})
    with Harness(provider) as harness:
        harness.add_hook(cli, HOOKS[cli][0], "if grep -q 'rm -rf'; then echo forbidden >&2; exit 2; fi")
        harness.run(cli, *ALLOWING[cli])
    expect(page.get_by_role("option", name=f"{cli} exited with 0")).to_be_visible()
    expect(page.locator(".heading")).to_have_text([f"go{cli}"])
    expect(page.locator(".row .badge")).to_contain_text(["200", "exit 2", "denied", "200", "exit 0", "ran", "200"])
    page.get_by_role("option", name=re.compile("exit 2$")).click()
    expect(page.locator("section", has_text="Its stderr").locator("pre")).to_have_text("forbidden")
    page.get_by_role("option", name=re.compile("ran$")).click()
    expect(page.locator("section", has_text="Files changed")).to_contain_text("notes.txt")


def test_the_button_releases_a_gate(page, provider):
    show(page, provider, {"say": "one two three", "hold": "half way"})
    path, body = smallest("chat", stream=True)
    with opened("POST", provider.url + path, body) as response:
        expect(headline(page)).to_have_text("Held at gate “half way”")
        expect(page.locator(".gate")).to_contain_text("holds 1 reply")
        expect(page.locator(".unsent")).to_have_text("two three")
        page.get_by_role("button", name="Release half way").press("Enter")
        assert response.read().endswith(b"data: [DONE]\n\n")
    expect(page.locator(".pill")).to_have_text(["commit 200", "half way", "done"])
    expect(page.locator(".gate")).to_have_text("Gate half way released")


def test_the_raw_request_and_response_are_shown_whole_and_redacted(page, provider):
    prompt = "long " * 12_000 + "END"
    answer = chat(provider.url, prompt, headers={"authorization": "Bearer a-very-secret-key"})
    show(page, provider)
    for name, sent in {"Request": {"model": "m", "messages": [user(prompt)]}, "Response": answer.json}.items():
        page.get_by_role("tab", name=name).click()
        page.get_by_role("button", name="more characters").click()
        assert json.loads(page.locator("section", has_text="Body").locator("pre").text_content()) == sent
    page.get_by_role("tab", name="Request").click()
    expect(page.locator("dt:text-is('authorization') + dd")).to_have_text("[redacted]")


def test_text_stays_text_and_nothing_is_loaded_from_outside(page, provider):
    markup = '<img src=x onerror="throw 1"><b id=injected>'
    provider.load({"rules": [{"name": markup, "say": "{{ user }}"}]})
    chat(provider.url, markup, model=markup, headers={"x-note": markup})
    post(f"{provider.control_url}/journal", {"type": markup, "onclick": markup})
    post(f"{provider.control_url}/journal", {"type": "tool", "name": {"id": "injected"}, "changed": 7})
    show(page, provider)
    expect(outline(page)).to_contain_text([markup, markup, markup])
    for row in page.locator(".row").all():
        row.click()
        for tab in page.get_by_role("tab").all():
            tab.click()
            expect(page.get_by_role("tabpanel")).to_contain_text("injected")
            assert page.locator("main img, #injected").count() == 0
    loaded = page.evaluate("performance.getEntriesByType('resource').map(({name}) => name)")
    assert {url.partition("/_sim/")[0] for url in loaded} == {provider.url}
    assert len(provider.journal) == 3
    attempt = "() => { try { document.createElement('p').innerHTML = '<i>' } catch (error) { return error.name } }"
    other = page.context.browser.new_page()
    other.goto(page.url)
    assert other.evaluate(attempt) == "TypeError"
    other.close()


def test_the_keyboard_reaches_everything(page, provider):
    provider.load({"rules": [{"when": {"user": "ok"}, **ECHO}]})
    for prompt in ("ok one", "lost", "ok two", "astray", "ok three"):
        chat(provider.url, prompt)
    show(page, provider)
    for key, serial in [("Home", 1), ("j", 2), ("ArrowDown", 3), ("n", 4), ("n", 2), ("p", 4), ("k", 3), ("End", 5)]:
        page.keyboard.press(key)
        expect(page.locator(".serial")).to_have_text(f"#{serial}")
    expect(page.get_by_role("listbox")).to_have_attribute("aria-activedescendant", "record-5")
    page.keyboard.press("ArrowRight")
    expect(page.get_by_role("tab", selected=True)).to_have_text("Request")
    page.keyboard.type("/TWO ok\n")
    expect(outline(page)).to_have_text(["ok two", "ok two"])
    expect(page.get_by_role("listbox")).to_be_focused()
    page.keyboard.press("Tab")
    page.keyboard.press("ArrowRight")
    expect(page.get_by_role("tab", name="Response")).to_be_focused()
    page.get_by_role("searchbox").clear()
    page.get_by_role("button", name="Problems 2").press("Space")
    expect(page.locator(".heading b")).to_have_text(["lost", "astray"])


@pytest.mark.slow
def test_a_chosen_record_stays_while_others_come_and_after_a_reload(page, provider):
    show(page, provider)
    chat(provider.url, "first")
    page.get_by_role("option", name="first").click()
    chat(provider.url, "second")
    for _ in range(2):
        expect(page.locator("#totals")).to_have_text("2 records")
        expect(page.locator(".serial")).to_have_text("#1")
        page.reload()
    page.get_by_role("button", name="Follow").click()
    expect(page.locator(".serial")).to_have_text("#2")


def test_the_command_on_the_empty_page_works_and_a_reset_brings_that_page_back(page, provider, tmp_path):
    call("PUT", f"{provider.url}/_sim/scopes/mine:1", {"say": "from my scope"})
    show(page, provider)
    page.get_by_role("link", name="mine:1").click()
    command = page.locator("pre", has_text="mine:1/v1").text_content()
    subprocess.run(command, shell=True, check=True, capture_output=True, env=bare_environment(tmp_path))
    expect(outline(page)).to_have_text(["Hello", "from my scope"])
    post(f"{provider.url}/_sim/scopes/mine:1/reset")
    expect(page.get_by_role("heading", name="Waiting for the first request")).to_be_visible()


@pytest.mark.slow
def test_a_removed_scope_keeps_its_records_on_show(page, provider):
    chat(call("PUT", f"{provider.url}/_sim/scopes/brief", ECHO).json["url"], "kept")
    show(page, provider)
    page.get_by_label("Scope").select_option("brief")
    expect(outline(page)).to_have_text(["kept", "kept"])
    call("DELETE", f"{provider.url}/_sim/scopes/brief")
    expect(page.locator("#notices")).to_contain_text("no scope “brief” now")
    expect(outline(page)).to_have_text(["kept", "kept"])


@pytest.mark.slow
def test_it_says_when_the_server_has_gone_and_follows_the_next_one(page, sim):
    server = sim("provider", "--port", 0, "--scenario", "echo")
    chat(server.url, "before")
    show(page, server)
    server.terminate()
    server.wait()
    expect(page.locator("#notices")).to_contain_text("The server has gone")
    expect(page.locator(".heading b")).to_have_text(["before"])
    chat(sim("provider", "--port", server.url.rpartition(":")[2], "--scenario", "echo").url, "after")
    expect(page.locator(".heading b")).to_have_text(["after"])
    expect(page.locator("#notices")).to_be_empty()


def test_a_token_comes_from_the_form_or_from_the_link(page, sim):
    token = "s3cret+/%&="
    server = sim("provider", "--port", 0, "--scenario", "echo", env={"SIM_TOKEN": token})
    chat(server.url, "private")
    page.goto(f"{server.url}/_sim/")
    for typed, outcome in [(f" {token}\u200b", "private"), ("wrong", "does not accept that token")]:
        page.evaluate("sessionStorage.clear()")
        page.get_by_label("Token").fill(typed)
        page.keyboard.press("Enter")
        expect(page.get_by_text(outcome).first).to_be_visible()
    page.goto(f"{server.url}/_sim/#token={quote(token)}")
    expect(page).to_have_url(re.compile("/_sim/#?$"))
    page.reload()
    expect(outline(page)).to_have_text(["private", "private"])


@pytest.mark.slow
def test_a_full_journal_draws_only_what_is_in_view_and_says_what_it_dropped(page, provider):
    with contextlib.closing(http.client.HTTPConnection(provider.url.removeprefix("http://"))) as connection:
        for number in range(1, 10_003):
            body = {"model": "m", "messages": [user(f"n{number}.")]}
            connection.request("POST", "/v1/chat/completions", json.dumps(body))
            connection.getresponse().read()
    show(page, provider)
    expect(page.locator("#totals")).to_have_text("10,000 records")
    expect(page.get_by_role("option", name="n10002.")).to_be_in_viewport()
    assert page.locator(".row").count() < 30
    page.keyboard.press("Home")
    expect(page.get_by_role("option", name="n3.")).to_be_in_viewport()
    chat(provider.url)
    expect(page.locator("#notices p")).to_have_text(
        ["Record #3 is not in this journal.", "The journal was full, and dropped its oldest 3 records."]
    )
    expect(page.locator("#totals")).to_have_text("10,000 records")
    page.get_by_role("searchbox").fill("n5000.")
    expect(outline(page)).to_have_text(["n5000.", "n5000."])


@pytest.mark.parametrize(("theme", "width"), [("light", 1280), ("dark", 360)])
def test_text_is_legible_and_nothing_sticks_out(page, provider, theme, width):
    provider.load({"rules": [WEATHER, {"when": {"model": "cut"}, "say": "a b", "fail": {"after": 1}}]})
    chat(provider.url, "weather " + "x" * 500, tools=tools("get_weather"))
    chat(provider.url, "y" * 500)
    chat(provider.url, model="cut", stream=True)
    page.emulate_media(color_scheme=theme)
    page.set_viewport_size({"width": width, "height": 740})
    show(page, provider)
    for key in ("End", "k", "k", "ArrowRight"):
        page.keyboard.press(key)
        expect(headline(page)).to_be_in_viewport(ratio=1)
        found = page.evaluate(Path(__file__).with_name("legibility.js").read_text())
        assert found == {"isDark": theme == "dark", "faint": [], "tooWide": []}


def test_only_the_pages_own_files_are_served(provider):
    assert get(f"{provider.url}/_sim").headers["location"] == "_sim/"
    for name in ("nothing.js", "..%2Fsaved.py", "../saved.py"):
        assert get(f"{provider.url}/_sim/page/{name}").status == 404
