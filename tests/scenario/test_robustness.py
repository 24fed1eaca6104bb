"""The loader and its cache, against input that is too large, damaged or made at random."""

import json
import os
import resource
import subprocess
import sys
from itertools import count
from pathlib import Path

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from simulators import ScenarioError, scenario
from simulators.scenario import cache, library
from simulators.scenario.schema import json_schema
from simulators.testing import examples

from support.fakes import SIM
from support.fuzzing import examples_of, json_values

BUNDLED = [Path(library.locate(name)).read_bytes() for name in library.names()]
SCHEMA = json_schema()
KEYS = sorted({key for part in (SCHEMA, *SCHEMA["$defs"].values()) for key in part.get("properties", ())})
WORDS = [
    "auto",
    "1s",
    "2MB",
    "stall",
    "*",
    "(",
    "{{ user }}",
    "{{ 1/0 }}",
    "{% for",
    "{{ fake }}",
    "hello",
    "",
    "\ud800",
]
SPLINTERS = [*(piece.encode() for piece in [*"&*!|>%@`[]{}:,#'\"?-\n\t\0", "&a ", "*a", "<<: ", "---\n"]), b"\xff"]


def aliases(leaf, levels):
    lines = [f"  a{level}: &a{level} [{', '.join([f'*a{level - 1}'] * 9)}]" for level in range(1, levels)]
    return "\n".join(["json:", f"  a0: &a0 {leaf}", *lines])


PAST_A_LIMIT = {
    "size": (lambda: "say: " + "x" * 33 * 2**20, "larger than the limit of 32 MB"),
    "values": (lambda: "say: [" + "a," * 3_000_000 + "]", "more than 500,000 keys and values"),
    "aliased values": (lambda: aliases("x", 30), "more than 500,000 keys and values"),
    "aliased text": (lambda: aliases("x" * 2**20, 6), "larger than the limit of 32 MB"),
    "depth": (lambda: "json: " + "[" * 200_000, "more than 100 levels deep"),
    "depth in JSON": (lambda: '{"json":' + "[" * 200_000 + "]" * 200_000 + "}", "more than 100 levels deep"),
    "merged into itself": (lambda: "json: &a {<<: [*a, *a]}", "an alias holds itself"),
}


def cap():
    resource.setrlimit(resource.RLIMIT_AS, (2**30, 2**30))
    resource.setrlimit(resource.RLIMIT_CPU, (30, 30))


@pytest.mark.parametrize(("make", "words"), PAST_A_LIMIT.values(), ids=PAST_A_LIMIT)
def test_past_a_limit_comes_a_refusal_within_a_cap_on_memory_and_time(tmp_path, make, words):
    (tmp_path / "s.yaml").write_text(make())
    done = subprocess.run([SIM, "check", "s.yaml"], cwd=tmp_path, capture_output=True, text=True, preexec_fn=cap)
    assert done.returncode == 1
    assert words in done.stderr


def test_includes_that_multiply_are_refused(tmp_path):
    for level in range(20):
        (tmp_path / f"{level}.yaml").write_text(f"include: [{level + 1}.yaml, {level + 1}.yaml]")
    (tmp_path / "20.yaml").write_text("say: x")
    with pytest.raises(ScenarioError, match="more than 1000 files"):
        scenario.load(tmp_path / "0.yaml")


def plays_or_is_refused(load):
    try:
        script = load()
    except ScenarioError as error:
        assert str(error)
        return
    assert json.loads(json.dumps(script))["rules"] == script["rules"], "the cache would change it"
    example = {"prompt": "hi", "model": "m", "tools": {"t": "x"}, "calls": [], "contains": [], "fails": ""}
    assert isinstance(examples.problems(script, example), list)


@settings(examples_of(300))
@given(content=st.sampled_from(BUNDLED), data=st.data())
def test_a_damaged_file_plays_or_is_refused(content, data):
    for _ in range(data.draw(st.integers(1, 3))):
        at = data.draw(st.integers(0, len(content)))
        content = content[:at] + data.draw(st.sampled_from(SPLINTERS)) + content[at + data.draw(st.integers(0, 8)) :]
    plays_or_is_refused(lambda: scenario.load_text(content, "damaged"))


@settings(examples_of(300))
@given(content=st.sampled_from(BUNDLED), value=json_values(KEYS, WORDS), data=st.data())
def test_any_value_under_any_key_plays_or_is_refused(content, value, data):
    document = place = yaml.safe_load(content)
    while (inner := [part for part in members(place) if isinstance(part, dict | list)]) and data.draw(st.booleans()):
        place = data.draw(st.sampled_from(inner))
    if isinstance(place, list):
        place.append(value)
    else:
        place[data.draw(st.sampled_from(list(place) or KEYS) | st.sampled_from(KEYS))] = value
    plays_or_is_refused(lambda: scenario.load(document))
    plays_or_is_refused(lambda: scenario.load_text(json.dumps(document).encode(), "changed"))


def members(container):
    return container.values() if isinstance(container, dict) else container


@pytest.mark.parametrize("damage", [b"", b"{", b"[]", b'{"compiler": 1}', b"\x80\x04cos\nsystem\n"])
def test_a_damaged_cache_entry_is_passed_over(tmp_path, damage):
    (path := tmp_path / "s.yaml").write_text("say: x")
    script = scenario.load(path)
    Path(cache._entry(str(path))).write_bytes(damage)
    assert scenario.load(path) == script


def test_a_scenario_is_not_taken_for_another_in_its_slot_that_includes_it(tmp_path):
    (base := tmp_path / "base.yaml").write_text("say: base")
    paths = (str(tmp_path / f"{number}.yaml") for number in count())
    other = Path(next(path for path in paths if cache._entry(path) == cache._entry(str(base))))
    other.write_text("include: ./base.yaml\nrules: [{say: other}]")
    assert [scenario.load(path)["name"] for path in (other, base, other)] == [other.stem, "base", other.stem]


def test_an_include_from_home_follows_home(tmp_path, monkeypatch):
    (path := tmp_path / "s.yaml").write_text("include: ~/mine.yaml")
    for name in ("first", "second"):
        (tmp_path / name).mkdir()
        (tmp_path / name / "mine.yaml").write_text(f"say: {name}")
        monkeypatch.setenv("HOME", str(tmp_path / name))
        assert name in json.dumps(scenario.load(path)["rules"])


def test_a_change_that_keeps_the_size_and_time_is_seen(tmp_path):
    (path := tmp_path / "s.yaml").write_text("say: one")
    before, _ = path.stat(), scenario.load(path)
    path.write_text("say: two")
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert "two" in json.dumps(scenario.load(path)["rules"])


# Root may write anywhere, so the refusal comes from an audit hook and not from a file's mode.
WITHOUT_WRITING = """
import os, sys
def refuse(event, args):
    if event in ("os.mkdir", "os.rename") or (event == "open" and args[2] & (os.O_WRONLY | os.O_RDWR)):
        raise OSError(30, "Read-only file system")
sys.addaudithook(refuse)
from simulators import scenario
print(scenario.load(sys.argv[1])["description"])
"""


def test_with_nowhere_to_write_it_loads_without_the_cache(tmp_path):
    (path := tmp_path / "s.yaml").write_text("say: x\ndescription: loaded")
    assert subprocess.check_output([sys.executable, "-c", WITHOUT_WRITING, path], text=True) == "loaded\n"
