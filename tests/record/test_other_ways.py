"""What comes over Interactions and Ollama's wire is recorded, and plays again."""

import subprocess

import pytest

from simulators import journal

from support.fakes import SIM
from support.web import ask

REPLY = {"think": "Let me see.", "say": "One two.", "call": {"name": "f", "args": {"a": 1}}, "offered": False}
HOSTED = {"code": {"source": "print(1)", "output": "1"}, "cite": "https://example.com/t"}


@pytest.mark.slow
def test_a_recording_gives_the_same_replies(sim_provider, tmp_path):
    function = {"name": "f", "parameters": {"type": "object"}}
    ways = {"ollama": {"function": function}, "interactions": {"type": "function", **function}}

    def replies():
        for endpoint, tool in ways.items():
            for stream in (False, True):
                prompt = f"{endpoint} {stream}"
                asked = {"input": prompt, "messages": [{"role": "user", "content": prompt}], "tools": [tool]}
                content = ask(sim_provider.url, endpoint, stream, **asked).content
                own = [part for part in sim_provider.requests[-1].reply if part.keys() & {"think", "call"}]
                said = [part["say"] for part in sim_provider.requests[-1].reply if "say" in part]
                own = [part.get("think") or part["call"]["args"] for part in own]
                yield own, said, b"print(1)" in content, b"example.com/t" in content

    sim_provider.load({"rules": [{"when": {"wire": "ollama"}, **REPLY}], **REPLY, **HOSTED})
    first = list(replies())
    assert first == [(["Let me see.", {"a": 1}], ["One two."], hosted, hosted) for hosted in (False, False, True, True)]
    journal.append(str(tmp_path / "journal.jsonl"), *sim_provider.journal)
    subprocess.run([SIM, "record", "journal.jsonl", "-o", "recorded.yaml"], cwd=tmp_path, check=True)
    sim_provider.load(tmp_path / "recorded.yaml")
    assert list(replies()) == first
