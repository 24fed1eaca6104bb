"""`sim inspect`."""

import json
import subprocess

import pytest
from playwright.sync_api import expect

from simulators import Provider
from simulators.provider.inspector import saved

from .looking import outline
from support.fakes import ALLOWING, SIM, bare_environment
from support.web import call, chat, get, opened, post, smallest

RECORDS = [{"version": 1, "type": "stdin", "text": text} for text in ("één\u2028line", "two")]
LINES = "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in RECORDS)


@pytest.mark.slow
def test_a_providers_journal_opens_with_its_scopes_and_in_the_order_things_began(page, sim, tmp_path):
    url = sim("provider", "--port", 0, "--scenario", "echo", "--journal", "saved.jsonl").url
    chat(url, "before a reset")
    call("PUT", f"{url}/_sim/scopes/default", {"rules": [{"when": {"user": "hi"}, "say": "late", "hold": "g"}]})
    path, body = smallest("chat", stream=True)
    with opened("POST", url + path, body) as response:
        chat(url, "lost")
        post(f"{url}/_sim/scopes/default/gates/g")
        response.read()
    chat(call("PUT", f"{url}/_sim/scopes/other", {"say": "elsewhere"}).json["url"])
    page.goto(sim("inspect", tmp_path / "saved.jsonl").url)
    expect(page.locator("header")).to_contain_text("File saved.jsonl Saved")
    expect(page.locator(".heading b")).to_have_text(["before a reset", "hi", "lost"])
    expect(page.locator(".verdict h2")).to_have_text("No rule applies")
    page.get_by_label("Scope").select_option("other")
    expect(outline(page)).to_have_text(["hi", "elsewhere"])


def test_a_journal_of_fakes_alone_opens_even_with_a_torn_last_line(page, sim, fake):
    scenario = {"steps": [{"shell": "ls", "fail": {"status": 500, "times": 1}}, {"say": "done"}]}
    for cli in ALLOWING:
        assert fake.run(cli, *ALLOWING[cli], scenario=scenario).returncode == 0
    whole = len(fake.journal())
    with (fake.root / "journal.jsonl").open("ab") as file:
        file.write('{"version": 1, "type": "stdin", "text": "é'.encode()[:-1])
    page.set_viewport_size({"width": 1280, "height": 1400})
    page.goto(sim("inspect", "journal.jsonl").url)
    expect(page.locator("#notices")).to_have_text(f"Skipped 1 line with no whole record: line {whole + 1}.")
    expect(page.locator("#totals")).to_have_text(f"{whole} records")
    expect(page.locator(".heading span")).to_have_text(list(ALLOWING))
    expect(page.locator(".verdict h2")).to_have_text("Failed before commit")
    expect(page.locator(".pill")).to_contain_text(["Failed before commit", "ls"])
    page.get_by_role("tab", name="Response").click()
    expect(page.get_by_role("tabpanel")).to_contain_text("in its own process")


@pytest.mark.slow
def test_a_clis_side_request_joins_the_conversation_that_it_comes_before(page, sim, tmp_path):
    asked = {"version": 1, "type": "request", "cli": "gemini", "turn": 1, "step": 1, "status": 200, "rule": "r"}
    entries = [
        {**asked, "side": side, "user": prompt, "reply": [{"say": side or "answer"}]}
        for prompt in ("one", "two")
        for side in ("router", "")
    ]
    (tmp_path / "real.json").write_text(json.dumps(entries))
    page.goto(sim("inspect", "real.json").url)
    expect(outline(page)).to_have_text(["one", "router", "answer", "two", "router", "answer"])


def test_a_saved_journal_may_be_longer_than_a_live_one(page, sim, tmp_path):
    entries = [{"version": 1, "type": "stdin", "text": f"n{number}."} for number in range(12_000)]
    (tmp_path / "long.json").write_text(json.dumps({"entries": entries, "dropped": 7}))
    page.goto(sim("inspect", "long.json").url)
    expect(page.get_by_role("option", name="n11999.")).to_be_in_viewport()
    expect(page.locator("#totals")).to_have_text("12,000 records")
    expect(page.locator("#notices")).to_contain_text("dropped its oldest 7 records")
    assert page.locator(".row").count() < 50
    page.keyboard.press("Home")
    expect(page.get_by_role("option", name="n0.")).to_be_in_viewport()


def test_it_starts_the_browser_when_asked_and_refuses_other_sites(sim, tmp_path):
    (tmp_path / "empty.jsonl").touch()
    server = sim("inspect", "empty.jsonl", "--open", env={"BROWSER": "echo opened %s"})
    assert server.stdout.readline() == f"opened {server.url}\n"
    journal = f"{server.url}scopes/default/outline"
    assert get(journal).json["entries"] == []
    assert get(journal, {"origin": "http://elsewhere.example"}).status == 403
    server.terminate()
    assert server.wait() == 0


@pytest.mark.parametrize(
    "content",
    [
        LINES.encode(),
        LINES.encode("utf-8-sig"),
        LINES.replace("\n", "\r\n").encode("utf-16"),
        f"\n{LINES}\n\n".encode(),
        json.dumps(RECORDS, indent=2).encode(),
    ],
    ids=["plain", "bom", "utf-16", "blank-lines", "list"],
)
def test_a_file_reads_the_same_however_it_was_saved(content):
    numbered = [{**record, "serial": serial} for serial, record in enumerate(RECORDS, 1)]
    assert saved.read(content) == ({"default": numbered}, [], 0)


def test_a_torn_line_is_named_and_the_record_glued_to_it_is_kept(tmp_path):
    content = f'{{"version": 1, "ty{LINES}'.encode()
    assert saved.read(content) == (saved.read(LINES.encode()).scopes, [1], 0)
    (tmp_path / "file").write_bytes(content)
    options = {"cwd": tmp_path, "env": bare_environment(tmp_path), "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([SIM, "inspect", "file", "--port", "0"], **options) as server:
        try:
            assert server.stderr.readline() == "sim: left out what is no whole record on line 1\n"
        finally:
            server.kill()


def test_the_control_routes_document_is_a_saved_journal():
    with Provider() as provider:
        chat(provider.url)
        assert saved.read(get(f"{provider.control_url}/journal").content).scopes == {"default": provider.journal}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (None, "No such file"),
        ("say: hi", "no line of it is a record"),
        ('{"version": 2, "type": "x"}', "has version 2"),
    ],
)
def test_a_file_that_cannot_be_shown_gets_the_reason(tmp_path, content, cause):
    if content:
        (tmp_path / "file").write_text(content)
    options = {"cwd": tmp_path, "env": bare_environment(tmp_path), "capture_output": True, "text": True}
    done = subprocess.run([SIM, "inspect", "file"], **options)
    assert done.returncode != 0
    assert cause in done.stderr
    assert "Traceback" not in done.stderr
