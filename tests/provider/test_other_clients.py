"""LiteLLM and the npm SDKs, each finding the provider through `sim run`."""

import json
import subprocess

import pytest

from support import real
from support.fakes import SIM, bare_environment

CALLS = [{"name": "get_weather", "args": {"city": city}} for city in ("Oslo", "Zürich")]
SCENARIO = {
    "steps": [{"think": "Two cities.", "say": "Looking.", "call": CALLS}, {"say": "{{ results | join(', ') }}"}]
}
LITELLM = real.FOLDER / "litellm" / "bin" / "python"


@pytest.mark.parametrize(
    ("installed", "command", "wires"),
    [
        (
            real.FOLDER / "node_modules" / "openai",
            ["node", "tool_loop.mjs"],
            ["anthropic", "openai-chat", "openai-responses"],
        ),
        (LITELLM, [LITELLM, "tool_loop.py"], ["openai-chat", "anthropic", "google", "azure-foundry"]),
    ],
    ids=["npm", "litellm"],
)
def test_a_streamed_tool_loop(fake, installed, command, wires):
    if reason := real.obstacle(installed):
        pytest.skip(reason)
    (fake.root / "s.json").write_text(json.dumps(SCENARIO))
    run = [SIM, "run", "--scenario", fake.root / "s.json", "--journal", fake.root / "journal.jsonl", "--", *command]
    env = {**bare_environment(fake.home), "LITELLM_LOCAL_MODEL_COST_MAP": "True", "LITELLM_TELEMETRY": "False"}
    done = subprocess.run(real.sealed(run), env=env, cwd=real.FOLDER, capture_output=True, text=True, timeout=300)
    assert done.stdout.splitlines() == ["sun in Oslo, sun in Zürich"] * len(wires), done.stderr
    assert [(entry["wire"], entry["status"]) for entry in fake.journal("request")] == [
        (w, 200) for w in wires for _ in range(2)
    ]
