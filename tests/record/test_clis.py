"""A CLI's session, from its transcript or its traffic, replays on the fake with the same replies and results."""

import json
import re
import shlex
import subprocess

import pytest
import yaml
from click.testing import CliRunner

from simulators.cli import main
from simulators.harness import NAMES, setup

from support import real
from support.fakes import ALLOWING, HOOKS, SIM, bare_environment

RESUMING = {
    "claude": [*ALLOWING["claude"], "--continue"],
    "codex": ["exec", "--yolo", "resume", "--last", "go"],
    "gemini": [*ALLOWING["gemini"], "--resume", "latest"],
}
TRANSCRIPTS = {"claude": "projects/*/*", "codex": "sessions/*/*/*/*", "gemini": "tmp/*/chats/*"}
TEMPLATE = {"literal": "{{ x }}\n"}
USAGE = {"input": 4321, "output": 765, "cache_read": 2048}
SESSION = {
    "execute": True,
    "usage": USAGE,
    "rules": [
        {
            "when": {"turn": 1},
            "steps": [
                {"think": "Hmm.", "say": "Looking.", "call": [{"shell": "echo one"}, {"shell": "echo two; exit 3"}]},
                {"write": {"path": "a.txt", "content": TEMPLATE}},
                {"read": "a.txt"},
                {"say": "Done."},
            ],
        }
    ],
    "say": "Done already.",
}


def sim_run(folder, scenario, line, is_real=False):
    """What the model was asked and what it said, side requests apart."""
    (folder / "work").mkdir(parents=True)
    subprocess.run(["git", "init", "-q", folder / "work"], check=True)
    options = ["--scenario", scenario, "--journal", folder / "journal.jsonl", *["--real"] * is_real]
    command = [SIM, "run", *options, "--", "sh", "-ec", line]
    done = subprocess.run(
        real.sealed(command) if is_real else command,
        env=bare_environment(folder, *[real.BIN] * is_real),
        cwd=folder / "work",
        input="",
        capture_output=True,
        text=True,
        timeout=200,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    records = map(json.loads, (folder / "journal.jsonl").read_bytes().splitlines())
    asked = [record for record in records if record["type"] == "request" and not record["side"]]
    return [{key: record[key] for key in ("user", "turn", "step", "result", "status", "reply")} for record in asked]


def recorded(source):
    result = CliRunner().invoke(main, ["record", str(source), "-o", f"{source}.yaml"], catch_exceptions=False)
    assert (result.exit_code, result.stderr.startswith("Wrote")) == (0, True), result.stderr
    return source.with_name(f"{source.name}.yaml")


def keeping_transcript(cli, line):
    return f'{line}; cp "$(dirname "$CODEX_HOME")"/.{cli}/{TRANSCRIPTS[cli]}.jsonl ../transcript'


def skip_without(cli):
    if reason := real.obstacle(real.BIN / cli):
        pytest.skip(reason)


@pytest.mark.parametrize("cli", [pytest.param(cli, marks=[pytest.mark.slow] * (cli != "codex")) for cli in NAMES])
def test_a_real_clis_session_replays_on_the_fake(tmp_path, cli):
    skip_without(cli)
    (tmp_path / "original.json").write_text(json.dumps(SESSION))
    line = f"{cli} {shlex.join(ALLOWING[cli])}; {cli} {shlex.join(RESUMING[cli])}"
    original = sim_run(tmp_path / "real", tmp_path / "original.json", keeping_transcript(cli, line), is_real=True)
    assert [request["result"] for request in original][1::2] == ["two", TEMPLATE["literal"]]

    from_transcript, from_journal = (recorded(tmp_path / "real" / name) for name in ("transcript", "journal.jsonl"))
    assert CliRunner().invoke(main, ["redact", "--check", str(tmp_path / "real" / "transcript")]).output == ""
    assert re.sub(r" *usage: .*\n", "", from_transcript.read_text()) == re.sub(
        r" *usage: .*\n", "", from_journal.read_text()
    )
    last = yaml.safe_load(from_transcript.read_text())["rules"][1]
    assert last["usage"] == USAGE
    assert yaml.safe_load(from_transcript.read_text())["rules"][0]["steps"][0]["call"] == [
        {"shell": "echo one", "returns": "one"},
        {"shell": "echo two; exit 3", "returns": {"output": "two", "exit": 3}},
    ]
    assert sim_run(tmp_path / "fake", from_transcript, line) == original
    assert not (tmp_path / "fake" / "work" / "a.txt").exists()


@pytest.mark.slow
@pytest.mark.parametrize("cli", ["claude", "codex"])
def test_a_turn_that_a_real_cli_compacted_is_recorded_whole(tmp_path, cli):
    """The summary is the upstream's own, so the requests after it have lost their place."""
    skip_without(cli)
    overflow = {"fail": {"status": 400, "message": "prompt is too long: 1200000 tokens > 1000000 maximum"}}
    calls = [{"shell": f"seq {size}"} for size in (3000, 2, 3)]
    filling = [calls[1], overflow] if cli == "claude" else [{**calls[1], "usage": {"input": 900_000}}]
    summary = {"when": {"side": "compaction"}, "say": "<summary>So far.</summary>"}
    scenario = {"execute": True, "rules": [summary], "sequence": [calls[0], *filling, calls[2], {"say": "Done."}]}
    (tmp_path / "original.json").write_text(json.dumps(scenario))
    line = f"{cli} {shlex.join(ALLOWING[cli])}"
    sim_run(tmp_path / "real", tmp_path / "original.json", keeping_transcript(cli, line), is_real=True)
    assert b'"side": "compaction"' in (tmp_path / "real" / "journal.jsonl").read_bytes()
    for name in ("transcript", "journal.jsonl"):
        replay = sim_run(tmp_path / name, recorded(tmp_path / "real" / name), line)
        answered = [(request["user"], request["step"]) for request in replay if request["status"] == 200]
        assert answered == [("go", step) for step in (1, 2, 3, 4)]
        assert (replay[-1]["result"], replay[-1]["reply"]) == ("1\n2\n3", [{"say": "Done."}])


@pytest.mark.slow
@pytest.mark.parametrize(
    ("cli", "kept"),
    [
        ("claude", {"status": 400, "message": "No, not so.", "type": "invalid_request_error"}),
        ("codex", {"status": 400, "message": "No, not so.", "type": "invalid_request_error"}),
        ("codex", {"status": 403, "message": "No, not so."}),
        ("codex", {"status": 500}),
    ],
)
def test_a_real_transcript_gives_the_failure_that_ended_its_turn(tmp_path, cli, kept):
    skip_without(cli)
    (tmp_path / "original.json").write_text(json.dumps({"fail": {"status": kept["status"], "message": "No, not so."}}))
    once = [f"-cmodel_providers.sim.{kind}_max_retries=0" for kind in ("request", "stream") if cli == "codex"]
    line = keeping_transcript(cli, f"! {cli} {shlex.join([*ALLOWING[cli], *once])}")
    sim_run(tmp_path / "real", tmp_path / "original.json", line, is_real=True)
    [rule] = yaml.safe_load(recorded(tmp_path / "real" / "transcript").read_text())["rules"]
    assert rule["fail"] == kept


@pytest.mark.slow
def test_the_messages_that_a_real_gemini_copies_when_it_compacts_are_no_new_turns(tmp_path):
    skip_without("gemini")
    replies = [
        {"say": [" ".join(map(str, range(3000)))]},
        {"say": "two", "usage": {"input": 900_000}},
        {"say": "three"},
    ]
    summary = {"when": {"side": "compaction"}, "say": "<state_snapshot>So far.</state_snapshot>"}
    (tmp_path / "original.json").write_text(json.dumps({"rules": [summary], "sequence": replies}))
    hook = {"type": "command", "command": "echo >> count; grep -c '' count | grep -q 3 || { echo go >&2; exit 2; }"}
    settings = shlex.quote(json.dumps({"hooks": {"AfterAgent": [{"hooks": [hook]}]}}))
    line = keeping_transcript("gemini", f"mkdir .gemini; echo {settings} > .gemini/settings.json; gemini -p go")
    sim_run(tmp_path / "real", tmp_path / "original.json", line, is_real=True)
    assert b"So far." in (tmp_path / "real" / "transcript").read_bytes()
    rules = yaml.safe_load(recorded(tmp_path / "real" / "transcript").read_text())["rules"]
    assert [(rule["when"]["turn"], rule["say"][:5]) for rule in rules] == [(1, "0 1 2"), (2, "two"), (3, "three")]


@pytest.mark.slow
@pytest.mark.parametrize("cli", NAMES)
def test_a_real_cli_is_recorded_live(tmp_path, cli):
    skip_without(cli)
    (tmp_path / "upstream.json").write_text(json.dumps(SESSION))
    line = f'{SIM} record --upstream "$ANTHROPIC_BASE_URL" -o ../live.yaml -- {cli} {shlex.join(ALLOWING[cli])}'
    original = sim_run(tmp_path / "real", tmp_path / "upstream.json", line, is_real=True)
    assert len(original) == 4
    assert sim_run(tmp_path / "fake", tmp_path / "real" / "live.yaml", f"{cli} {shlex.join(ALLOWING[cli])}") == original


@pytest.mark.parametrize("cli", NAMES)
def test_a_fakes_own_journal_with_a_retry_and_a_stop_hook(fake, cli):
    steps = [{"fail": {"status": 503, "times": 1}, "shell": "ls", "returns": "a"}, {"say": "Done."}]
    scenario = {"rules": [{"when": {"user": "Check it."}, "say": "Checked."}], "steps": steps}
    hook = "grep -q 'stop_hook_active\":true' || { echo 'Check it.' >&2; exit 2; }"
    setup.of(cli).add_hook(str(fake.home), HOOKS[cli][2], hook, None, None)
    assert fake.run(cli, *ALLOWING[cli], scenario=scenario).returncode == 0
    assert yaml.safe_load(recorded(fake.root / "journal.jsonl").read_text())["rules"] == [
        {"when": {"user": {"equals": "go"}}, "steps": steps},
        {"when": {"user": {"equals": "Check it."}}, "say": "Checked."},
    ]


def test_a_session_that_ends_on_a_refused_call_is_recorded_with_a_warning():
    call = {"type": "tool_use", "id": "toolu_1", "name": "Bash", "input": {"command": "touch x"}}
    refusal = {"type": "tool_result", "tool_use_id": "toolu_1", "is_error": True, "content": "No."}
    messages = [("user", "go"), ("assistant", [call]), ("user", [refusal])]
    lines = [{"type": role, "parentUuid": None, "message": {"role": role, "content": said}} for role, said in messages]
    result = CliRunner().invoke(main, ["record", "-"], input="\n".join(map(json.dumps, lines)))
    assert result.stderr.startswith("sim: 1 of the turns ended on a call")
    assert yaml.safe_load(result.stdout)["rules"][0]["steps"][0]["returns"] == {"output": "No.", "error": True}


@pytest.mark.parametrize(
    ("thoughts", "thought"), [([], {}), ([{"subject": "", "description": "Hm."}], {"think": "Hm."})]
)
def test_a_reply_in_geminis_transcript_has_reasoning_only_if_it_had_thoughts(thoughts, thought):
    lines = [
        {"projectHash": "0"},
        {"id": "1", "type": "user", "content": "go"},
        {"id": "2", "type": "gemini", "model": "m", "content": "Done.", "thoughts": thoughts},
    ]
    result = CliRunner().invoke(main, ["record", "-"], input="\n".join(map(json.dumps, lines)))
    assert yaml.safe_load(result.stdout)["rules"] == [{"when": {"user": {"equals": "go"}}, "say": "Done.", **thought}]
