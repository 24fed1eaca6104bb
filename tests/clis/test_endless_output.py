"""Whatever a fake captures takes bounded memory, and what it keeps is what the real CLI was seen to keep."""

import json
import resource
import socket
import subprocess
import threading
from contextlib import suppress

import pytest

from simulators.harness import NAMES, setup

from support.fakes import ALLOWING, HOOKS, STREAMING

every_cli = pytest.mark.parametrize("cli", NAMES)
MB = 2**20
MEMORY = 400 * MB
MORE_THAN_MEMORY = f"yes {'x' * 999} | head -c {MEMORY + MB}"
COUNTING = "seq 1 10000000"  # 78,888,897 bytes


def run(fake, cli, *argv, scenario="hello", env=None, stdin=subprocess.DEVNULL):
    done = subprocess.run(
        [fake.shims / cli, *(argv or ALLOWING[cli])],
        env=fake.environment(scenario, {"SIM_JOURNAL": None, "MALLOC_ARENA_MAX": 1, **(env or {})}),
        cwd=fake.work,
        stdin=stdin,
        capture_output=True,
        text=True,
        timeout=120,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (MEMORY, MEMORY)),
    )
    assert "Traceback" not in done.stderr
    return done


def running(command):
    return {"execute": True, "steps": [{"shell": command}, {"say": "{{ result }}"}]}


def bash(**args):
    steps = [{"call": {"name": "Bash", "args": args}}, {"say": "started"}, {"say": "heard"}]
    return {"execute": True, "sequence": steps}


@pytest.mark.slow
@every_cli
def test_a_command(fake, cli):
    done = run(fake, cli, scenario=running(f"{MORE_THAN_MEMORY} >&2"))
    assert (done.returncode, "xxx" in done.stdout, len(done.stdout) < 50_000) == (0, True, True)


def test_claude_saves_the_start(fake):
    said = run(fake, "claude", scenario=running(COUNTING)).stdout
    [saved] = fake.home.rglob("tool-results/*")
    assert f"Output exceeded the 64MB persist limit; only the first 64MB were saved to: {saved}\n" in said
    assert saved.stat().st_size == 64 * MB


def test_claude_cuts_the_middle_of_a_failure(fake):
    said = run(fake, "claude", scenario=running("seq 1 100000; exit 3")).stdout
    assert "\n1219\n\n\n... [20012 characters truncated] ...\n\n22\n5223\n" in said
    assert said.endswith("\n6221\n62\n")


@pytest.mark.slow
def test_codex_keeps_both_ends(fake):
    done = run(fake, "codex", *ALLOWING["codex"], "--json", scenario=running(COUNTING))
    events = map(json.loads, done.stdout.splitlines())
    command, _ = (event["item"] for event in events if event["type"] == "item.completed")
    assert len(command["aggregated_output"]) == 1_048_608
    assert "\n89232\n89\n... 77840321 bytes omitted ...\n934465\n" in command["aggregated_output"]


def test_codex_tells_the_model_what_it_omitted(sim_harness):
    sim_harness.load(running(COUNTING))
    sim_harness.start("codex", *ALLOWING["codex"]).wait()
    sent = json.dumps(sim_harness.provider.requests[-1].body, ensure_ascii=False)
    assert r"(original token count: 19722225)\n... 77840321 bytes omitted ...\n\n1\n2\n" in sent
    assert "…252152 tokens truncated…" in sent


def test_gemini_keeps_the_end(fake):
    said = run(fake, "gemini", scenario=running(COUNTING)).stdout
    assert "\n10000000\n\n[GEMINI_CLI_WARNING: Output truncated. The buffer is limited to 16MB.]" in said
    assert "... [16,737,362 characters omitted] ..." in said


@pytest.mark.slow
@pytest.mark.parametrize(
    ("in_background", "said"), [(False, "Exit code 137\\nCommand killed: output file exceeded 5GB"), (True, "stopped")]
)
def test_claude_kills_a_command_that_never_stops(fake, in_background, said):
    scenario = bash(command="yes", run_in_background=in_background)
    assert said in run(fake, "claude", *ALLOWING["claude"], *STREAMING["claude"], scenario=scenario).stdout


@pytest.mark.parametrize("how", [{"run_in_background": True}, {"timeout": 1}], ids=["asked", "late"])
def test_the_file_of_a_background_command(fake, how):
    assert run(fake, "claude", scenario=bash(command=COUNTING, **how)).returncode == 0
    [saved] = (path.read_bytes() for path in fake.home.rglob("tasks/*"))
    assert saved[64 * MB - 8 :] == b"8527496\n\nsim: the fake claude does not save output past 64 MB\n"


@pytest.mark.slow
@every_cli
def test_a_hook(fake, cli):
    hook = f"{MORE_THAN_MEMORY} >&2; {MORE_THAN_MEMORY}"
    setup.of(cli).add_hook(str(fake.home), HOOKS[cli][2], hook, None, None)
    done = run(fake, cli)
    assert (done.returncode, "does not model a hook's output past 4 MB" in done.stderr) == (0, True)


def stop_hook(fake, **hook):
    fake.write({"home/.claude/settings.json": {"hooks": {"Stop": [{"hooks": [hook]}]}}})
    run(fake, "claude", env={"SIM_JOURNAL": fake.root / "journal.jsonl"})
    [record] = fake.journal("hook")
    return record


def test_a_hook_that_never_stops_times_out(fake):
    assert stop_hook(fake, type="command", command="yes", timeout=0.05)["timed_out"]


@pytest.mark.parametrize(
    ("start", "repeated", "problem"),
    [
        (b"HTTP/1.1 200 OK\r\n\r\n", b"y\n", "larger than the 4 MB"),
        (b"HTTP/1.1 200 OK\r\n", b"name: " + b"y" * 5000 + b"\r\n", "larger than the 4 MB"),
        (b"", b"HTTP/1.1 100 " + b"y" * 2000 + b"\r\n\r\n", "larger than the 4 MB"),
        (b"", b"y", "not HTTP"),
    ],
    ids=["body", "headers", "interim", "line"],
)
def test_an_http_hook(fake, start, repeated, problem):
    def flood():
        with suppress(OSError), server.accept()[0] as connection:
            connection.sendall(start)
            while True:
                connection.sendall(repeated * 1000)

    with socket.create_server(("127.0.0.1", 0)) as server:
        threading.Thread(target=flood, daemon=True).start()
        record = stop_hook(fake, type="http", url=f"http://127.0.0.1:{server.getsockname()[1]}")
    assert (record["exit"], problem in record["stderr"]) == (1, True)


@pytest.mark.parametrize(("command", "milliseconds"), [("yes", 100), ("yes >&2", 100), ("cat /dev/zero", 600_000)])
def test_an_mcp_server(fake, command, milliseconds):
    servers = json.dumps({"mcpServers": {"loud": {"command": "sh", "args": ["-c", command]}}})
    argv = [*ALLOWING["claude"], *STREAMING["claude"], "--mcp-config", servers]
    init = json.loads(run(fake, "claude", *argv, env={"MCP_TIMEOUT": milliseconds}).stdout.partition("\n")[0])
    assert [server["status"] for server in init["mcp_servers"]] == ["failed"]


def test_claudes_inline_command_times_out(fake):
    fake.write({"work/.claude/commands/loud.md": "!`yes`"})
    argv = ["-p", "/loud", "--dangerously-skip-permissions", *STREAMING["claude"]]
    assert "it timed out" in run(fake, "claude", *argv, env={"BASH_DEFAULT_TIMEOUT_MS": 50}).stdout


@pytest.mark.slow
def test_geminis_inline_command_keeps_the_end(fake):
    fake.write({"work/.gemini/commands/loud.toml": f'prompt = "!{{{MORE_THAN_MEMORY}}}"'})
    done = run(fake, "gemini", "-p", "/loud", "--yolo", scenario={"say": "{{ user[-30:] }}"})
    assert done.stdout.strip().endswith("limited to 16MB.]")


@pytest.mark.parametrize("argv", [["claude", "-p"], ["codex", "app-server"]], ids=["whole", "line"])
def test_stdin(fake, argv):
    with open("/dev/zero") as zeros:
        done = run(fake, *argv, stdin=zeros)
    assert (done.returncode, done.stderr.endswith("than 64 MB\n")) == (1, True)
