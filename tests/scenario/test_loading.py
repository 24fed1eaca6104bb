"""Scenario files as people write and save them."""

import json

import jsonschema
import pytest
import yaml

from simulators import ScenarioError, scenario
from simulators.scenario import library
from simulators.scenario.schema import json_schema
from simulators.testing import examples

from support.web import chat, said, tools


@pytest.fixture
def saved(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def save(content, name="s.yaml"):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return name

    return save


@pytest.mark.parametrize(
    ("text", "place", "words"),
    [
        ("sey: hi", "1:1", "unknown key 'sey'. Did you mean 'say'?"),
        ("rules:\n  - when: {usr: x}\n    say: y", "2:12", "Did you mean 'user'?"),
        ("rules:\n  - times: two\n    say: y", "2:5", "expected a whole number, but found 'two'"),
        ("rules:\n  - times: 0\n    say: y", "2:5", "greater than or equal to 1"),
        ("rules:\n  - when: {user: {regex: '(a'}}\n    say: y", "2:19", "bad regex"),
        ("rules:\n  - when: {user: {regex: '(?P<user>a)'}}\n    say: y", "2:19", "would hide"),
        ("rules:\n  - when: {wire: openai}\n    say: y", "2:12", "Did you mean 'openai-chat'?"),
        ("rules:\n  - when: {user: x}", "2:5", "there is no reply here"),
        ("rules: {say: x}", "1:1", "expected a list"),
        ("say: a\nsay: b", "2:1", "duplicate key 'say'"),
        ("say:", "1:1", "it has no value"),
        ("say: {a: b}", "1:1", "expected text"),
        ("say: {{ user }}", "1:6", "must be in quotes"),
        ("say: {{ user }} there", "1:17", "must be in quotes"),
        ("```yaml\nsay: a\n```", "1:1", "Markdown fence"),
        ("say:\xa0a\nseed: 1", "2:5", "no-break space"),
        ('{\n// why\n"say": "a"}', "3:6", "not with //"),
        ("say: a: b", "1:7", "must be in quotes"),
        ("steps:\n\t- say: a", "2:1", "does not allow a tab"),
        ("say: '{{ user'", "1:1", "bad template"),
        ("say:\n  - ok\n  - '{{ usr }}'", "3:5", "unknown variable 'usr'. Did you mean 'user'?"),
        ("say: '{{ user | uper }}'", "1:1", "Did you mean 'upper'?"),
        ("say: '{{ user | find(\"(\") }}'", "1:1", "bad regex in find()"),
        ("say: '{{ fake.nme() }}'", "1:1", "Did you mean 'name'?"),
        ("say: '{% include \"x\" %}'", "1:1", "cannot load"),
        ("call: {name: t, args: {a: [x, '{{ nope }}']}}", "1:31", "unknown variable 'nope'"),
        ("call: {args: {}}", "1:1", "needs exactly one of"),
        ("write: {path: a}", "1:1", "`content` is missing"),
        ("steps:\n  - say: a\n  - say: b", "3:5", "use `sequence`"),
        ("steps:\n  - fail: 500\n  - say: b", "3:5", "use `sequence`"),
        ("say: a\nsteps: [{say: b}]", "1:1", "cannot stand beside `steps`"),
        ("steps: []", "1:1", "the list is empty"),
        ("fail: disconect", "1:1", "Did you mean 'disconnect'?"),
        ("fail: 200", "1:1", "greater than or equal to 400"),
        ("fail: {kind: reset, for: 1s}", "1:21", "only with `kind: stall`"),
        ("fail: {times: 2}", "1:8", "no reply to deliver"),
        ("say: a\npace: {chunk: 20}", "2:8", "needs a unit: 20ms or 20s"),
        ("say: a\nquirks: [split-utf]", "2:1", "Did you mean 'split-utf8'?"),
        ("say: a\nversion: 2", "2:1", "reads version 1"),
        ("include: helo", "1:1", "Did you mean 'hello'?"),
        ("include: [s.yaml]", "1:11", "includes itself"),
        ("say: !!python/name:os.system", "1:6", "tags"),
        ("say: &a [*a]", "1:6", "an alias holds itself"),
        ("provider: {validate: {skip: [signatur]}}", "1:30", "Did you mean 'signature'?"),
        ("harness: {faults: [{hang: true, exit: 1}]}", "1:33", "exactly one of"),
        ("", "1:1", "it is empty"),
        ("- say: a", "1:1", "expected a mapping"),
    ],
)
def test_a_mistake_is_refused_with_its_place(saved, text, place, words):
    with pytest.raises(ScenarioError) as raised:
        scenario.load(saved(text))
    assert str(raised.value).startswith(f"s.yaml:{place}: ")
    assert words in str(raised.value)


@pytest.mark.parametrize(
    "command",
    [
        'echo "{{ user }}"',
        "echo 'a {{ user | upper }}'",
        "echo $'{{ user }}'",
        'echo "$(echo "{{ user }}")"',
        "echo `echo {{ user }}`",
        "echo $(( {{ user }} ))",
        "cat <<EOF\n{{ user }}\nEOF",
        "cat <<-'EOF' > f\nEOF2\n{{ user }}\nEOF",
        "ls # {{ user }}",
        'echo "${NAME:-"{{ user }}"}"',
        'echo "$(case a in a) echo "{{ user }}";; esac)"',
        "echo {{ " + "(" * 400 + "user" + ")" * 400 + " }}",
        "echo \\{{ user }}",
        "echo ${{ user }}",
        'echo "{% if step %}{{ user }}{% endif %}"',
        'echo {% if step %}"{% endif %} {{ user }}',
        'echo "{{ user | raw | upper }}"',
    ],
)
def test_an_expression_that_cannot_be_quoted_is_refused(command):
    with pytest.raises(ScenarioError, match="bad template"):
        scenario.load({"shell": command})


@pytest.mark.parametrize(
    "command",
    [
        "cat <<EOF\nit's\nEOF\necho {{ user }}",
        "cat <<< {{ user }}",
        'echo "${A:-"}"}" ${B} {{ user }}',
        "echo a#{{ user }} \\' \"'\" {{ user }}",
        "echo $((1<<2)) {{ user }}",
    ],
)
def test_an_expression_outside_all_quotes_is_taken(command):
    assert "word" in json.dumps(scenario.load({"shell": command})["rules"])


@pytest.mark.parametrize("word", ["no", "1.10", "2026-01-01", "null", "0x10", "1e3", "~"])
def test_yamls_traps_do_not_change_what_is_said(sim_provider, saved, word):
    sim_provider.load(saved(f"say: {word}"))
    assert said(chat(sim_provider.url)) == word


def test_arguments_follow_jsons_rules(sim_provider, saved):
    sim_provider.load(
        saved("call: {name: t, args: {zip: 01234, at: 12:30, land: NO, on: true, n: 1.5, q: '2', 1: null}}")
    )
    made = chat(sim_provider.url, tools=tools("t")).json["choices"][0]["message"]["tool_calls"][0]["function"][
        "arguments"
    ]
    assert json.loads(made) == {"zip": "01234", "at": "12:30", "land": "NO", "on": True, "n": 1.5, "q": "2", "1": None}


TEXT = "Déjà 🙂\u2028vu\nagain\n"
CLEAN = 'say: "Déjà 🙂\\u2028vu\\nagain\\n"\n# a comment\n'


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.replace("\n", "\r\n").encode(),
        CLEAN.encode("utf-16"),
        CLEAN.encode("utf-16-be"),
        f"---\n{CLEAN}...\n".encode(),
        json.dumps({"say": TEXT}, indent="\t").encode(),
        json.dumps({"say": TEXT}, ensure_ascii=False).encode("utf-8-sig"),
    ],
)
def test_a_file_reads_the_same_however_it_was_saved(saved, content):
    assert scenario.load(saved(content))["rules"] == scenario.load({"say": TEXT})["rules"]


@pytest.mark.parametrize("number", ["3", "'3'", "3.0"])
def test_a_whole_number_reads_the_same_however_it_was_saved(saved, number):
    assert scenario.load(saved(f"say: x\nseed: {number}"))["seed"] == 3


def test_a_file_in_a_legacy_encoding_is_refused_by_line(saved):
    with pytest.raises(ScenarioError, match=r"s\.yaml:2: this is not UTF-8 text"):
        scenario.load(saved("seed: 1\nsay: Déjà".encode("cp1252")))


def test_an_unknown_name_gets_the_nearest(saved):
    with pytest.raises(ScenarioError, match="Did you mean 'tool-loop'"):
        scenario.load("tool_loop")
    with pytest.raises(ScenarioError, match=r"Did you mean 'mine\.yaml'"):
        scenario.load(saved("say: x", "mine.yaml").removesuffix(".yaml"))


def test_a_change_to_a_file_or_its_include_is_never_hidden_by_the_cache(saved):
    saved("include: other.yaml")
    for word in ("one", "two"):
        saved(f"say: {word}", "other.yaml")
        assert scenario.load("s.yaml") == scenario.load("s.yaml")
        assert word in json.dumps(scenario.load("s.yaml")["rules"])


@pytest.mark.parametrize("name", library.names())
def test_a_bundled_scenario_passes_its_examples_and_fits_the_editors_schema(name):
    script = scenario.load(name)
    assert script["description"]
    assert [examples.problems(script, example) for example in script["examples"]] == [[]] * max(
        1, len(script["examples"])
    )
    with open(library.locate(name), encoding="utf-8") as file:
        EDITOR.validate(yaml.safe_load(file))


EDITOR = jsonschema.Draft202012Validator(json_schema())


@pytest.mark.parametrize(
    "wrong", [{"sey": "x"}, {"rules": [{"when": {"usr": "x"}}]}, {"fail": {"kind": "oops"}}, {"steps": {}}]
)
def test_the_editors_schema_refuses_mistakes(wrong):
    assert not EDITOR.is_valid(wrong)
