"""babysitter's real transport adapter and SDK, around the fake and the real claude.

They are a 300 MB install, so pytest does not collect this file. `make babysitter` runs it.
"""

import json

import pytest

from support import real
from support.consumers import run_script

MODULES = real.FOLDER / "babysitter" / "node_modules"
ADAPTER = MODULES / "@a5c-ai" / "transport-adapter" / "dist" / "index.js"
SDK = MODULES / ".bin" / "babysitter"

both_claudes = pytest.mark.parametrize("way", ["fake", "real"])

# As `adapters launch` does: start the proxy, and give the CLI only the proxy's address and token.
LAUNCH = """
import { spawn } from "node:child_process";
import { once } from "node:events";
const [entry, engine] = process.argv.slice(2);
const adapter = await import(entry);
const upstream = { apiBase: process.env.ANTHROPIC_BASE_URL, apiKey: "dummy", targetModel: "target" };
const proxy = await adapter.startTransportMuxRuntime({
  ...upstream,
  targetProvider: "anthropic",
  exposedTransport: "anthropic",
  completionEngine: adapter[`create${engine}CompletionEngine`]?.(upstream),
});
const env = proxy.applyHarnessEnv({ ...process.env });
await once(spawn("claude", ["-p", "go", "--allowedTools", "Bash"], { env, stdio: "inherit" }), "exit");
console.log(await (await fetch(`${proxy.url}/metrics`)).text());
process.exit();
"""
# The adapter's engines drop the headers and the system prompt by which claude is known, so this names its tool.
JOB = {
    "execute": True,
    "steps": [{"call": {"name": "Bash", "args": {"command": "echo $((40+2))"}}}, {"say": "Got {{ result[:2] }}"}],
}


@both_claudes
@pytest.mark.parametrize(
    ("engine", "wire"), [("Passthrough", "anthropic"), ("Anthropic", "anthropic"), ("OpenAI", "azure-foundry")]
)
def test_claude_completes_a_prompt_through_the_transport_adapter(fake, way, engine, wire):
    fake.write({"launch.mjs": LAUNCH, "job.json": JOB})
    done = run_script(
        fake, "claude", way, fake.root / "job.json", 'node ../launch.mjs "$0" "$1"', ADAPTER, engine, peer=ADAPTER
    )
    answer, metrics = done.stdout.splitlines()
    assert answer == "Got 42"
    assert [(request["wire"], request["step"]) for request in fake.journal("request")] == [(wire, 1), (wire, 2)]
    assert json.loads(metrics)["total_errors"] == 0


PROCESS = """
export async function process(inputs, ctx) {
  return ctx.task({ id: "greet", build: () => ({ kind: "agent", title: "Greet" }) }, {});
}
"""
CREATE = f"{SDK} run:create --process-id demo --entry process.mjs#process --harness claude-code --prompt greet --json"
RUN = "{{ all_results | map('fromjson') | map(attribute='runDir') | first }}"
ORCHESTRATION = {
    "execute": True,
    "rules": [
        {
            "when": {"user": "Continue orchestration"},
            "steps": [{"shell": f"{SDK} run:iterate {RUN} --json"}, {"say": "An effect is pending."}],
        },
        {
            "when": {"user": "Waiting on: agent"},
            "steps": [
                {
                    "shell": f"{SDK} task:post {RUN} {{{{ (all_results[-1] | fromjson).nextActions[0].effectId }}}} "
                    "--status ok --value-inline 1 --json"
                },
                {"shell": f"{SDK} run:iterate {RUN} --json"},
                {"say": "<promise>a guess</promise>"},
            ],
        },
        {
            "when": {"user": "Run completed"},
            "steps": [
                {"shell": f"{SDK} run:status {RUN} --json"},
                {"say": "<promise>{{ (result | fromjson).completionProof }}</promise>"},
            ],
        },
    ],
    "steps": [{"shell": CREATE}, {"say": "The run exists."}],
}


@both_claudes
def test_the_sdk_is_the_stop_hook(fake, way):
    hooks = {
        event: [{"hooks": [{"type": "command", "command": f"{SDK} hook:run --hook-type {kind} --harness claude-code"}]}]
        for event, kind in (("SessionStart", "session-start"), ("Stop", "stop"))
    }
    fake.write({"work/process.mjs": PROCESS, "work/.claude/settings.json": {"hooks": hooks}, "s.json": ORCHESTRATION})
    done = run_script(fake, "claude", way, fake.root / "s.json", "claude -p go --allowedTools Bash", peer=SDK)
    [run] = fake.work.glob(".a5c/runs/*")
    assert done.stdout == f"<promise>{json.loads((run / 'run.json').read_text())['completionProof']}</promise>\n"
    events = [json.loads(path.read_text()) for path in sorted(run.glob("journal/*.json"))]
    stops = [event["data"] for event in events if event["type"] == "STOP_HOOK_INVOKED"]
    assert [(stop["runState"], stop["decision"]) for stop in stops] == [
        ("created", "block"),
        ("waiting", "block"),
        ("completed", "block"),
        ("completed", "approve"),
    ]
    assert stops[-1]["reason"] == "completion_proof_matched"
