"""`sim hook`, `Harness.fire_hook` and the recorded payloads."""

import json
import shlex
import subprocess

import pytest
from click.testing import CliRunner
from recordings import hook_fixtures

from simulators.cli import main
from simulators.harness import NAMES, setup

from support.fakes import ALLOWING, HOOKS, SIM, bare_environment

GUARD = "#!/bin/sh\nif grep -q 'rm -rf'; then echo 'Not that.' >&2; exit 2; fi\n"


@pytest.fixture
def sim(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "my guard").write_text(GUARD)
    (tmp_path / "my guard").chmod(0o755)
    return lambda *words: CliRunner().invoke(main, ["hook", *words], catch_exceptions=False)


def test_the_fixtures_are_derived_from_the_recordings_and_cover_every_event():
    folder = hook_fixtures.FOLDER
    stored = {str(path.relative_to(folder)): path.read_text() for path in folder.rglob("*.json")}
    assert stored == hook_fixtures.derived(), "run `PYTHONPATH=tests python -m recordings.hook_fixtures`"
    assert [path for path, text in stored.items() if "${" in text or "<uuid" in text or "/var/" in text] == []
    for cli in NAMES:
        assert {path.stem for path in (folder / cli).glob("*.json")} == set(setup.of(cli).HOOK_EVENTS)


@pytest.mark.parametrize("name", ["approval", "denial", "timeout", "malformed"])
@pytest.mark.parametrize("cli", NAMES)
def test_the_verdict_agrees_with_what_the_real_cli_did(sim_harness, cli, name):
    case = json.loads((hook_fixtures.FOLDER / cli / "answers" / f"{name}.json").read_text())
    event = case["payload"]["hook_event_name"]
    command = "sleep 60" if case["timed_out"] else f"printf %s {shlex.quote(case['stdout'])}"
    verdict = sim_harness.fire_hook(
        cli, event, command, payload=case["payload"], timeout=0.1 if case["timed_out"] else None
    )
    approval = "allow" if cli == "gemini" else "approve"
    assert verdict.decision == {"approval": approval, "denial": "block"}.get(name, "ignore")
    assert (verdict.stdout, verdict.exit, verdict.timed_out) == (case["stdout"], case["exit"], case["timed_out"])
    # Nobody was there to ask, so a request for permission that the hook leaves open is refused.
    lets_through = ("approve",) if event == "PermissionRequest" else ("approve", "allow", "ignore")
    assert (verdict.decision in lets_through) == case["tool_ran"]


@pytest.mark.parametrize("cli", NAMES)
def test_a_hook_gets_the_folder_variables_and_fields_that_the_fake_gives(sim_harness, cli):
    command = "pwd; compgen -e | grep -v SIM_RUN"
    sim_harness.add_hook(cli, "SessionStart", command)
    [whole_run] = sim_harness.run(cli, *ALLOWING[cli]).hooks
    verdict = sim_harness.fire_hook(cli, "SessionStart", command)
    assert verdict.stdout.split() == whole_run.stdout.split()
    assert verdict.payload.keys() == whole_run.payload.keys()
    assert verdict.payload["cwd"] == whole_run.payload["cwd"]


@pytest.mark.parametrize("cli", NAMES)
def test_only_the_given_command_runs_and_it_can_open_its_transcript(sim_harness, cli):
    event = HOOKS[cli][2]
    sim_harness.add_hook(cli, event, "touch other")
    setup.of(cli).add_hook(str(sim_harness.workspace), event, "touch other", None, None)
    verdict = sim_harness.fire_hook(cli, event, """cat "$(grep -o '/[^"]*jsonl')" """, {"stop_hook_active": True})
    assert (verdict.decision, verdict.exit, verdict.payload["stop_hook_active"]) == ("allow", 0, True)
    assert not (sim_harness.workspace / "other").exists()


def test_codex_gives_a_closing_hook_a_second(sim_harness):
    assert sim_harness.fire_hook("codex", "SessionEnd", "sleep 30").timed_out


def test_a_payload_is_printed_with_its_changes(sim, tmp_path):
    changes = ["tool_input.command=42", "tool_input.timeout=42", "a.b=[1, 2]", "a.b.-1=x=y", "effort=null", "n=NaN"]
    payload = json.loads(sim("claude", "PreToolUse", *(f"--set={change}" for change in changes)).stdout)
    assert payload["tool_input"] == {"command": "42", "timeout": 42}
    assert (payload["a"], payload["effort"], payload["n"]) == ({"b": [1, "x=y"]}, None, "NaN")
    assert payload["cwd"] == str(tmp_path)
    assert sim("gemini").stdout.split() == list(setup.of("gemini").HOOK_EVENTS)


def test_the_verdict_in_words_through_the_installed_command(tmp_path):
    command = [SIM, "hook", "codex", "PreToolUse", "--", r"printf 'no\033[2J\nnever' >&2; exit 2"]
    done = subprocess.run(command, env=bare_environment(tmp_path), cwd=tmp_path, capture_output=True, text=True)
    assert done.stdout.splitlines()[:3] == [
        "block: codex does not run the tool, and gives the model the reason.",
        r"  why: no\x1b[2J",
        "    never",
    ]
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    ("cli", "event", "command", "reason"),
    [
        ("claude", "PreToolUse", "./absent", "the shell could not run the command (exit status 127)"),
        ("claude", "PreToolUse", "echo no >&2; exit 1", "exit status 1 does not block PreToolUse"),
        ("claude", "PreToolUse", "echo deny", "what the hook printed is not a JSON object"),
        ("claude", "PreToolUse", """echo '{"decision": "deny"}'""", 'decision must be "approve" or "block"'),
        ("codex", "PreToolUse", "exit 2", "exit status 2, with nothing on stderr, does not block PreToolUse"),
        ("codex", "Stop", """echo '{"colour": 1}'""", "a key or a value that codex does not take"),
        ("gemini", "SessionStart", """echo '{"decision": "deny"}'""", "a SessionStart hook cannot block"),
    ],
)
def test_an_answer_that_is_ignored_has_its_reason(sim, cli, event, command, reason):
    verdict = json.loads(sim(cli, event, "--json", "--", command).stdout)
    assert verdict["decision"] == "ignore"
    assert reason in verdict["reason"]


def test_expect_fails_on_any_other_decision(sim):
    words = ["gemini", "BeforeTool", "--expect", "block"]
    assert sim(*words, "--set", "tool_input.command=rm -rf x", "--", "./my guard").exit_code == 0
    missed = sim(*words, "--", "./my guard")
    assert (missed.exit_code, missed.stderr) == (1, "Error: expected block, and got allow\n")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_captured_payloads_are_redacted_and_replayed(sim, tmp_path, encoding):
    commands = ["rm -rf x", "curl -H 'Authorization: Bearer abc123'"]
    lines = [sim("claude", "PreToolUse", "--set", f"tool_input.command={command}").stdout for command in commands]
    lines += [sim("claude", "Stop").stdout, json.dumps({"type": "hook", "payload": json.loads(lines[0])}) + "\n"]
    (tmp_path / "captured").write_text("".join(lines), encoding, newline="\r\n")
    assert CliRunner().invoke(main, ["redact", "captured"]).exit_code == 0
    replayed = sim("claude", "PreToolUse", "--payload", "captured", "--json", "--", "./my guard").stdout
    verdicts = [json.loads(line) for line in replayed.splitlines()]
    assert [verdict["decision"] for verdict in verdicts] == ["block", "allow", "block"]
    assert verdicts[1]["payload"]["tool_input"] == {"command": "curl -H 'Authorization: Bearer [redacted]'"}


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("claude BeforeTool", "'BeforeTool' is no hook event of claude"),
        ("claude Stop --set cwd", "'cwd' is not path=value"),
        ("claude Stop --set cwd.x=1", "what stands before `x` is no object or list"),
        ("claude Stop --set a..b=1", "is no dotted path"),
        ("claude Stop --set session_crons.0=1", "a list of 0 has no item 0"),
        ("claude Stop --set hook_event_name=Setup -- true", "`hook_event_name` must be Stop"),
        ("gemini BeforeTool --set tool_input=1 -- true", "`tool_input` must be an object"),
        ("claude Stop --timeout nan -- true", "seconds above 0"),
        ("claude Stop --expect block", "need a command"),
        ("claude Stop -- ' '", "command is empty"),
        ("claude Stop --payload 'my guard'", "my guard: line 1 is not JSON"),
        ("claude Stop --payload other", "it holds no Stop payload, only Setup."),
    ],
)
def test_bad_input_is_named(sim, tmp_path, words, message):
    (tmp_path / "other").write_text('{"hook_event_name": "Setup"}')
    result = sim(*shlex.split(words))
    assert result.exit_code == 2
    assert message in result.stderr
