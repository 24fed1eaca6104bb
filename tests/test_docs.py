"""The manual says what the product does."""

import json
import re
from importlib import import_module
from pathlib import Path

import pytest

from simulators import scenario
from simulators.harness import NAMES
from simulators.playback.quirks import QUIRKS
from simulators.scenario import library
from simulators.testing import examples
from simulators.wires import refusals

from support.web import ENDPOINTS, ask, get, opened, post, smallest

CHECKOUT = Path(__file__).parent.parent
PAGES = {path.name: path.read_text() for path in (CHECKOUT / "README.md", *sorted(CHECKOUT.glob("docs/*.md")))}


def blocks(language):
    # A framework's recipe runs in that framework's environment.
    pages = [page for name, page in PAGES.items() if (name, language) != ("frameworks.md", "python")]
    return [block for page in pages for block in re.findall(rf"(?s)```{language}\n(.*?)```", page)]


def row(page, heading):
    [line] = [line for line in PAGES[page].splitlines() if line.startswith(f"| {heading} |")][:1]
    return [cell.strip() for cell in line.split("|")[2:-1]]


@pytest.mark.parametrize("text", blocks("yaml"), ids=range(len(blocks("yaml"))))
def test_a_scenario_in_the_manual_loads_and_passes_its_examples(text, tmp_path):
    (path := tmp_path / "manual.yaml").write_text(text.replace("api_key_env", "api_key"))
    script = scenario.load(path)
    assert [problem for example in script["examples"] for problem in examples.problems(script, example)] == []


def test_the_python_in_the_manual_passes(pytester):
    pytester.makepyfile(**{f"test_{number}": text for number, text in enumerate(blocks("python"))})
    pytester.runpytest_subprocess().assert_outcomes(passed="".join(blocks("python")).count("def test_"))


@pytest.mark.parametrize("cli", NAMES)
def test_a_clis_page_names_every_flag(cli):
    flags = import_module(f"simulators.harness.{cli}.settings.flags").FLAGS
    pages = "".join(path.read_text() for path in CHECKOUT.glob(f"docs/**/{cli}.md"))
    assert [flag.name for flag in flags if f"`{flag.name}`" not in pages] == []


def test_the_providers_page_names_every_quirk_and_check():
    assert [name for name in QUIRKS if f"`{name}`" not in PAGES["provider.md"]] == []
    for codec, table in refusals.TABLES.items():
        on, off = (re.findall("`(.*?)`", cell) for cell in row("provider.md", codec.title()))
        assert dict.fromkeys(on, True) | dict.fromkeys(off, False) == {
            name: check[1] for name, check in table.checks.items()
        }


def test_the_bundled_scenarios_that_the_manual_names_exist():
    tables = [part for page in PAGES.values() for part in page.split("\n\n") if "| Bundled scenario |" in part]
    named = {
        name for table in tables for line in table.splitlines() for name in re.findall("`(.*?)`", line.split("|")[-2])
    }
    assert len(named) > 20
    assert named <= set(library.names())


WIRES = {
    "anthropic": ["anthropic"],
    "openai-chat": ["chat"],
    "openai-responses": ["responses"],
    "google": ["google"],
    "bedrock-converse": ["converse", "invoke"],
    "azure-foundry": ["azure-chat", "azure-responses", "azure-anthropic"],
    "vertex-native": ["vertex-gemini", "vertex-claude"],
    "ollama": ["ollama"],
    "google-interactions": ["interactions"],
}
RICH = {
    "think": "THOUGHT",
    "search": "QUERY",
    "code": "PROGRAM",
    "native": {codec: {"type": "NATIVE"} for codec in refusals.TABLES},
    "say": "SPEECH",
    "cite": "https://example.com/CITED",
    "stop": "pause",
    "call": ["FIRST", "SECOND"],
    "offered": False,
    "provider": {"rate_limit": 99},
}
# How the path of a request to a model turns into that of a side route.
COUNTING = {
    "messages$": "messages/count_tokens",
    "responses$": "responses/input_tokens",
    "generateContent": "countTokens",
    "converse": "count-tokens",
}
EMBEDDING = {
    "chat/completions": "embeddings",
    "generateContent": "embedContent",
    "api/chat": "api/embed",
    "m/invoke": "amazon.titan-embed-text-v2/invoke",
}


def serves(provider, endpoint, rewrites, **fields):
    path, body = smallest(endpoint)
    body = {"input": {"converse": body} if endpoint == "converse" else "x", **body, **fields}
    return any(
        post(provider.url + re.sub(old, new, path), body).status == 200
        for old, new in rewrites.items()
        if re.search(old, path)
    )


def holds(provider, endpoint, *words, **fields):
    content = ask(provider.url, endpoint, **fields).content
    return all(word.encode() in content for word in words)


def is_stored(provider, endpoint):
    return get(f"{provider.url}{ENDPOINTS[endpoint][0]}/{ask(provider.url, endpoint).json.get('id')}").status == 200


# Each is asked for in the words of every format at once.
TWO = {"n": 2, "generationConfig": {"candidateCount": 2}}
LOGPROBS = {
    "logprobs": True,
    "include": ["message.output_text.logprobs"],
    "generationConfig": {"responseLogprobs": True},
}
OMITTED = {"thinking": {"type": "adaptive", "display": "omitted"}}
NO_THOUGHTS = {
    "think": False,
    "generation_config": {"thinking_summaries": "none"},
    **OMITTED,
    "additionalModelRequestFields": OMITTED,
    "generationConfig": {"thinkingConfig": {"includeThoughts": False}},
}
FEATURES = {
    "Text": lambda p, e: holds(p, e, "SPEECH"),
    "Reasoning": lambda p, e: holds(p, e, "THOUGHT"),
    "Parallel calls": lambda p, e: holds(p, e, "FIRST", "SECOND"),
    "Signed reasoning": lambda p, e: holds(p, e, "ignature") or holds(p, e, "encrypted_content"),
    "`search`": lambda p, e: holds(p, e, "QUERY"),
    "`code`": lambda p, e: holds(p, e, "PROGRAM"),
    "`cite`": lambda p, e: holds(p, e, "CITED"),
    "`native`": lambda p, e: holds(p, e, "NATIVE"),
    "`stop: pause`": lambda p, e: holds(p, e, "pause_turn"),
    "Several choices": lambda p, e: (
        ask(p.url, e, **TWO).content.count(b"SPEECH") > ask(p.url, e).content.count(b"SPEECH")
    ),
    "Logprobs": lambda p, e: holds(p, e, '"token":"SPEECH"', **LOGPROBS),
    "Omitted thinking": lambda p, e: holds(p, e, "SPEECH", **NO_THOUGHTS) and not holds(p, e, "THOUGHT", **NO_THOUGHTS),
    "Token counting": lambda p, e: serves(p, e, COUNTING),
    "Embeddings": lambda p, e: serves(p, e, EMBEDDING, content={"parts": []}, inputText="x"),
    "Stored responses": is_stored,
    "Rate-limit headers": lambda p, e: "ratelimit" in json.dumps(ask(p.url, e).headers),
}


@pytest.mark.parametrize("feature", FEATURES)
@pytest.mark.scenario(RICH)
def test_the_table_of_wires_against_features(sim_provider, feature):
    assert row("provider.md", "Feature") == list(WIRES)
    found = [any(FEATURES[feature](sim_provider, endpoint) for endpoint in endpoints) for endpoints in WIRES.values()]
    assert row("provider.md", feature) == ["yes" if has else "no" for has in found]


@pytest.mark.parametrize("kind", ["error", "truncate", "disconnect", "reset", "stall", "garbage"])
def test_the_table_of_wires_against_faults(sim_provider, kind):
    def is_cut_after_one_chunk(endpoint):
        path, body = smallest(endpoint, stream=True)
        with opened("POST", sim_provider.url + path, body) as response:
            response.read1()
        request = sim_provider.requests[-1]
        return (response.status, request.fault["kind"], request.chunks) == (200, kind, 1)

    sim_provider.load({"say": "one two", "fail": {"kind": kind, "after": 1}})
    found = [all(map(is_cut_after_one_chunk, endpoints)) for endpoints in WIRES.values()]
    assert row("provider.md", f"`{kind}`") == ["yes" if has else "no" for has in found]
