"""What the fake claude says of a session, where the real one's own prompts and times keep it out of a recording."""

import json

import pytest

STREAM = ("--output-format", "stream-json", "--verbose")


def converse(fake, scenario, *contents):
    """The events of a two-way session in which slash commands keep the messages apart."""
    frames = ({"type": "user", "message": {"role": "user", "content": c}, "priority": "later"} for c in contents)
    argv = ("-p", "--input-format", "stream-json", "--permission-mode", "acceptEdits", *STREAM)
    run = fake.run("claude", *argv, scenario=scenario, stdin="".join(f"{json.dumps(frame)}\n" for frame in frames))
    assert run.stderr == ""
    return [json.loads(line) for line in run.stdout.splitlines()]


def test_usage_and_context_are_answered_without_the_model(fake):
    fake.write({"work/CLAUDE.md": "Be kind."})
    usage = {"input": 1500, "output": 20}
    steps = [{"write": {"path": "a.txt", "content": "a\nb"}, "usage": usage}, {"say": "Done.", "usage": usage}]
    events = converse(fake, {"execute": True, "steps": steps}, "go", "/cost", "/context")
    _, cost, context = (event for event in events if event["type"] == "result")
    assert (cost["local_command"], cost["num_turns"], len(fake.journal("request"))) == ("usage", 0, 2)
    assert cost["result"].splitlines()[3:] == [
        "Total code changes:    2 lines added, 0 lines removed",
        "Usage by model:",
        "     claude-opus-5-6:  3k input, 40 output, 0 cache read, 0 cache write ($0.0128)",
    ]
    assert f"| Project | {fake.work}/CLAUDE.md | 2 |" in context["result"]
    assert sum(row["tokens"] for row in events[-2]["context_usage"]["categories"]) == 1_000_000


@pytest.mark.parametrize(("kind", "media_type"), [("document", "application/pdf"), ("image", "image/png")])
def test_a_message_with_only_a_file_begins_a_turn(fake, kind, media_type):
    file = {"type": kind, "source": {"type": "base64", "media_type": media_type, "data": "AAAA"}}
    events = converse(fake, {"rules": [{"say": "Turn {{ turn }}, step {{ step }}"}]}, "hi", "/usage", [file])
    assert events[-1]["result"] == "Turn 2, step 1"


def test_the_entries_of_one_reply_share_a_request_id(fake):
    converse(fake, {"steps": [{"think": "hm", "say": "Hi."}]}, "hi")
    (path,) = fake.home.glob(".claude/projects/*/*.jsonl")
    first, second = (e for e in map(json.loads, path.read_text().splitlines()) if e["type"] == "assistant")
    assert first["requestId"] == second["requestId"] != ""


def test_mcp_serve_lists_the_tools_and_passes_over_a_broken_line(fake):
    run = fake.run("claude", "mcp", "serve", stdin='{"id":\n{"jsonrpc": "2.0", "id": 1, "method": "tools/list"}\n')
    tools = {tool["name"]: tool["inputSchema"] for tool in json.loads(run.stdout)["result"]["tools"]}
    assert tools["Read"]["required"] == ["file_path"]


def test_a_host_is_told_what_each_model_can_do(fake):
    """The official ACP adapter leaves the auto mode when the model is not said to have it."""
    asking = json.dumps({"type": "control_request", "request_id": "1", "request": {"subtype": "list_models"}})
    run = fake.run("claude", "--input-format", "stream-json", *STREAM, "--model", "claude-opus-4-5", stdin=asking)
    listed = {model.pop("value"): model for model in json.loads(run.stdout)["response"]["response"]["models"]}
    assert listed["fable"]["resolvedModel"] == "claude-fable-5-2"
    assert [name for name in listed if not listed[name].get("supportsAutoMode")] == ["claude-opus-4-5"]
    assert [name for name in listed if listed[name]["supportsThinkingOff"]] == ["claude-opus-4-5"]
    assert listed["claude-opus-4-5"]["supportedEffortLevels"] == ["low", "medium", "high"]
