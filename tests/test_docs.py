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
DOCS = CHECKOUT / "docs"
FILES = [CHECKOUT / "README.md", *sorted(DOCS.rglob("*.md"))]
PAGES = {str(path.relative_to(DOCS if DOCS in path.parents else CHECKOUT)): path.read_text() for path in FILES}
GUIDES = [name for name in PAGES if name.startswith("guides/")]
FENCED = re.compile(r"(?ms)^```(\w*)\n(.*?)^```$")


def blocks(language):
    # A framework's recipe runs in that framework's environment, and a guide is followed step by step.
    elsewhere = ["frameworks.md", *GUIDES] if language == "python" else []
    pages = [page for name, page in PAGES.items() if name not in elsewhere]
    return [text for page in pages for kind, text in FENCED.findall(page) if kind == language]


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


def patched(text, diff):
    old, new = ("".join(line[1:] for line in diff.splitlines(True) if line[0] != other) for other in "+-")
    assert text.count(old) == 1
    return text.replace(old, new)


@pytest.mark.parametrize("guide", GUIDES)
def test_a_guide_can_be_followed(guide, pytester, monkeypatch):
    """A block is a run of pytest with some of its output, or else it is for the file that is named just before it."""
    # The other plugins that are installed here would take most of each run's time.
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    monkeypatch.setenv("PYTEST_PLUGINS", "simulators.testing.plugin")
    page, statuses = PAGES[guide], []
    for block in FENCED.finditer(page):
        language, text = block.groups()
        if language == "console":
            command, *shown = text.splitlines()
            run = pytester.runpytest_subprocess(*command.removeprefix("$ pytest").split())
            assert [line for line in shown if line not in run.stdout.str()] == []
            statuses.append(run.ret)
        else:
            path = pytester.path / re.search(r"`([^`]+)`:\s+\Z", page[: block.start()])[1]
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(patched(path.read_text(), text) if language == "diff" else text)
    assert statuses == [pytest.ExitCode.TESTS_FAILED, pytest.ExitCode.OK]


def prose(path):
    return FENCED.sub("", path.read_text())


def anchors(path):
    headings = re.findall(r"(?m)^#+ (.*)", prose(path))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links(path):
    """The file and the anchor of each relative link."""
    targets = re.findall(r"\]\((?!\w+:)([^)#]*)#?([^)]*)\)", re.sub("`[^`]*`", "", prose(path)))
    return [((path.parent / file).resolve() if file else path, anchor) for file, anchor in targets]


def test_every_link_leads_somewhere():
    assert [
        f"{path.name}: {target}#{anchor}"
        for path in (*FILES, *CHECKOUT.glob("*/README.md"))
        for target, anchor in links(path)
        if not target.exists() or (anchor and anchor not in anchors(target))
    ] == []


def test_the_readme_lists_every_page():
    listed = {target for target, _ in links(CHECKOUT / "README.md")}
    assert [path.name for path in FILES[1:] if path.parent.name != "surface" and path.resolve() not in listed] == []


@pytest.mark.parametrize("cli", NAMES)
def test_a_clis_page_names_every_flag(cli):
    flags = import_module(f"simulators.harness.{cli}.settings.flags").FLAGS
    pages = "".join(path.read_text() for path in CHECKOUT.glob(f"docs/**/{cli}.md"))
    assert [flag.name for flag in flags if f"`{flag.name}`" not in pages] == []


def test_the_manual_names_every_quirk_and_check():
    assert [name for name in QUIRKS if f"`{name}`" not in PAGES["failures.md"]] == []
    for codec, table in refusals.TABLES.items():
        on, off = (re.findall("`(.*?)`", cell) for cell in row("refusals.md", codec.title()))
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
    assert row("wires.md", "Feature") == list(WIRES)
    found = [any(FEATURES[feature](sim_provider, endpoint) for endpoint in endpoints) for endpoints in WIRES.values()]
    assert row("wires.md", feature) == ["yes" if has else "no" for has in found]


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
    assert row("wires.md", f"`{kind}`") == ["yes" if has else "no" for has in found]
