"""What `sim hook` says that a CLI would do with an answer is what the fake then does, for every event."""

import json
import shlex
from typing import NamedTuple

import pytest

from simulators.harness import NAMES, setup
from simulators.testing import hook_firing, hook_payloads

from support.fakes import ALLOWING, HOOKS, Fakes, write_files

DONE = {"say": "first last"}
CHILD = {"when": {"subagent": True}, "say": "The child's answer."}


def turn(first, *rules, **more):
    """Whatever a hook says to the model, that has an answer."""
    return {"rules": [*rules, {"when": {"turn": 1, "step": 1}, **first}], **DONE, **more}


SCENARIOS = {
    "text": DONE,
    "call": turn({"shell": "touch made"}),
    "failing-call": turn({"shell": "false", "returns": {"exit": 1}}),
    "escalation": turn({"shell": "python3 -c pass", "escalate": True}),
    "cd": turn({"shell": "cd .claude"}, execute=True),
    "interrupt": turn({"shell": "kill -INT $PPID; sleep 60"}, execute=True),
    "refusal": {"fail": 403},
    "overflow": turn(
        {"shell": "true"}, {"when": {"step": 2}, "times": 1, "fail": {"status": 400, "message": "prompt is too long"}}
    ),
    "full": turn({"shell": "true", "usage": {"input": 900_000}}),
    "claude-agent": turn(
        {"call": {"name": "Agent", "args": {"description": "d", "prompt": "child", "run_in_background": False}}}, CHILD
    ),
    "tasks": {
        "execute": True,
        "steps": [
            {"call": {"name": "TaskCreate", "args": {"subject": "s", "description": "d"}}},
            {"call": {"name": "TaskUpdate", "args": {"taskId": "1", "status": "completed"}}},
            DONE,
        ],
    },
    "risky": turn({"shell": "python3 -c pass"}, {"when": {"side": "review"}, "json": {"outcome": "deny"}}),
    "codex-agent": turn(
        {
            "call": [
                {"name": "spawn_agent", "args": {"task_name": "t", "message": "child", "fork_turns": "none"}},
                "wait_agent",
            ]
        },
        CHILD,
    ),
}
TWO_WAY = ["--input-format", "stream-json", "--output-format", "stream-json", "--verbose"]
SWITCH_AND_ASK = "".join(
    json.dumps({"type": "user", "message": {"role": "user", "content": text}}) + "\n"
    for text in ("/model sonnet", "go")
)
# How to bring about the events that a plain turn with one call does not: a scenario, and a command line.
OCCASIONS = {
    "claude": {
        "Setup": ("call", [*ALLOWING["claude"], "--init"]),
        "UserPromptExpansion": ("text", ["-p", "/greet"]),
        "PermissionRequest": ("escalation", ["-p", "go"]),
        "PostToolUseFailure": ("failing-call", None),
        "CwdChanged": ("cd", None),
        "StopFailure": ("refusal", None),
        "PermissionDenied": ("risky", ["-p", "go", "--permission-mode", "auto"]),
        "Interrupt": ("escalation", ["-p", "go"]),
        "WorktreeCreate": ("text", ["-p", "go", "--worktree", "w"]),
        **dict.fromkeys(("TaskCreated", "TaskCompleted"), ("tasks", ["-p", "go", "--allowedTools", "TaskCreate"])),
        **dict.fromkeys(("PreModelSwitch", "PostModelSwitch"), ("text", TWO_WAY)),
        **dict.fromkeys(("SubagentStart", "SubagentStop"), ("claude-agent", None)),
        **dict.fromkeys(("PreCompact", "PostCompact"), ("overflow", None)),
    },
    "codex": {
        "PermissionRequest": ("escalation", ["exec", "go"]),
        "Interrupt": ("interrupt", None),
        **dict.fromkeys(("SubagentStart", "SubagentStop"), ("codex-agent", None)),
        **dict.fromkeys(("PreCompact", "PostCompact"), ("full", None)),
    },
    "gemini": {"AfterModel": ("text", None)},
}


def printing(answer):
    return f"echo {shlex.quote(json.dumps(answer))}"


def specific(**fields):
    return printing({"hookSpecificOutput": {"hookEventName": "EVENT", **fields}})


ANSWERS = {
    "exit-2": "echo REASON >&2; exit 2",
    "bare-exit-2": "exit 2",
    "exit-1": "echo REASON >&2; exit 1",
    "text": "echo CONTEXT",
    "broken": "echo '{\"decision\": '",
    "block": printing({"decision": "block", "reason": "REASON"}),
    "deny": printing({"decision": "deny", "reason": "REASON"}),
    "ask": printing({"decision": "ask"}),
    "halt": printing({"continue": False, "stopReason": "REASON"}),
    "block-and-halt": printing({"decision": "block", "reason": "REASON", "continue": False}),
    "context": specific(additionalContext="CONTEXT"),
    **{f"permission-{word}": specific(permissionDecision=word) for word in ("allow", "ask", "defer")},
    "permission-deny": specific(permissionDecision="deny", permissionDecisionReason="REASON"),
    "behavior-allow": specific(decision={"behavior": "allow"}),
    "behavior-deny": specific(decision={"behavior": "deny", "message": "REASON"}),
    "new-input": specific(permissionDecision="allow", updatedInput={"command": "CHANGED"}),
    "new-tool-input": specific(tool_input={"command": "CHANGED"}),
}


class Sequel(NamedTuple):
    """What a run did after its hook had first answered."""

    requests: list
    approvals: list
    tools: list
    told: str
    stdout: str


@pytest.fixture(scope="module")
def sequel_of(shim_folder, tmp_path_factory):
    scenarios = tmp_path_factory.mktemp("scenarios")
    write_files(scenarios, {f"{name}.json": scenario for name, scenario in SCENARIOS.items()})
    known = {}

    def play(cli, event, answer):
        fake = Fakes(shim_folder, tmp_path_factory.mktemp("run"))
        script = f"[ ! -e answered ] || exit 0; touch answered; {answer}"
        fake.write(
            {"hook.sh": f"cd {fake.root}; {script}", "work/CLAUDE.md": "Hi", "work/.claude/commands/greet.md": "Hi"}
        )
        setup.of(cli).add_hook(str(fake.home), event, f"sh {fake.root}/hook.sh", None, 60)
        if event == "Notification":
            setup.of(cli).add_hook(str(fake.home), "BeforeTool", ANSWERS["ask"], None, None)
        if (cli, event) == ("claude", "Interrupt"):
            denial = specific(decision={"behavior": "deny", "interrupt": True}).replace("EVENT", "PermissionRequest")
            setup.of(cli).add_hook(str(fake.home), "PermissionRequest", denial, None, None)
        scenario, argv = OCCASIONS[cli].get(event, ("call", None))
        stdin = SWITCH_AND_ASK if argv == TWO_WAY else ""
        done = fake.run(cli, *(argv or ALLOWING[cli]), scenario=scenarios / f"{scenario}.json", stdin=stdin)
        journal = fake.journal()
        later = journal[[entry.get("event") for entry in journal].index(event) :]

        def fields(kind, *names):
            return [tuple(entry[name] for name in names) for entry in later if entry["type"] == kind]

        return Sequel(
            fields("request", "rule", "side", "turn", "step"),
            fields("approval", "allowed", "by"),
            [(by, json.dumps(args)) for by, args in fields("tool", "denied_by", "args")],
            json.dumps(fields("request", "body")),
            done.stdout,
        )

    def remembered(*case):
        return known.get(case) or known.setdefault(case, play(*case))

    return remembered


# Each thing that a verdict can say, and how it shows in a run and in the same run with a silent hook.
CLAIMS = {
    "goes on": lambda run, usual: (run.requests, run.approvals) == (usual.requests, usual.approvals),
    "as if there were no hook": lambda run, usual: "REASON" not in run.told,
    "runs the tool without asking": lambda run, usual: run.approvals[0] == (True, "hook"),
    "asks for permission": lambda run, usual: run.approvals[0] == (False, "nobody"),
    "does not run the tool": lambda run, usual: run.tools[0][0] == "hook",
    "the tool has already run": lambda run, usual: run.tools[0][0] == "",
    "the reason in place of the result": lambda run, usual: run.told != usual.told,
    "does not stop": lambda run, usual: len(run.requests) > len(usual.requests),
    "does not compact": lambda run, usual: (
        "compaction" not in str(run.requests) and "compaction" in str(usual.requests)
    ),
    "does not switch the model": lambda run, usual: "claude-sonnet" in usual.told and "claude-sonnet" not in run.told,
    "does not keep the task": lambda run, usual: "created successfully" not in run.told,
    "leaves the task open": lambda run, usual: "TaskCompleted hook feedback" in run.told,
    "makes no worktree": lambda run, usual: not run.requests,
    "drops the rest of the reply": lambda run, usual: run.stdout.split() == ["first"],
    **dict.fromkeys(
        ("ends the turn", "does not call the model", "does not send the request"), lambda run, usual: not run.requests
    ),
}


def cases():
    for cli in NAMES:
        # claude notifies only a host or a person, and only after six seconds.
        for event in (event for event in setup.of(cli).HOOK_EVENTS if (cli, event) != ("claude", "Notification")):
            for answer in ANSWERS:
                is_typical = event in HOOKS[cli] and answer in ("exit-2", "halt", "context", "permission-deny")
                yield pytest.param(cli, event, answer, marks=() if is_typical else pytest.mark.slow)


@pytest.mark.parametrize(("cli", "event", "answer"), list(cases()))
def test_the_verdict_is_what_the_fake_does(sequel_of, tmp_path, cli, event, answer):
    command = ANSWERS[answer].replace("EVENT", event)
    payload = hook_payloads.recorded(cli, event, str(tmp_path))
    verdict = hook_firing.fire(cli, event, command, payload, str(tmp_path), {}, 60)
    run, usual = sequel_of(cli, event, command), sequel_of(cli, event, ":")
    if event.startswith("Subagent") and "ends the turn" in verdict.effect:
        # It is the subagent's turn that ends, and its parent goes on.
        run = run._replace(requests=run.requests[:-1])

    claims = {words: holds(run, usual) for words, holds in CLAIMS.items() if words in verdict.effect}
    assert claims, verdict
    assert all(claims.values()), (verdict, claims)
    assert ("CONTEXT" in run.told.replace("CONTEXT CHECKPOINT", "")) == ("CONTEXT" in str(verdict.context))
    assert ("CHANGED" in str(run.tools)) == ("CHANGED" in str(verdict.changes))
    if "the reason" in verdict.effect and "REASON" in verdict.reason and "ends the turn" not in verdict.effect:
        assert "REASON" in run.told
