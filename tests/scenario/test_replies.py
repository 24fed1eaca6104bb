"""What a reply holds: its content, templates, made-up data and determinism."""

import json
import subprocess

import jsonschema
import pytest

from simulators import Provider

from support.web import ENDPOINTS, ask, chat, follow_up, said, tools


def arguments(answer):
    assert answer.status == 200, answer.content
    return answer.json["choices"][0]["message"]["tool_calls"][0]["function"]["arguments"]


def test_a_string_streams_by_word_and_blocks_keep_their_order(sim_provider):
    blocks = [{"say": " two  words\n"}, {"call": {"name": "t", "offered": False}}, {"think": ["a", "b"]}]
    sim_provider.load({"blocks": blocks})
    deltas = [
        event["delta"]
        for event in ask(sim_provider.url, "anthropic", True).events
        if "index" in event and "delta" in event
    ]
    assert [list(delta.values())[1] for delta in deltas[:-1]] == [" two", "  words", "\n", "{", "}", "a", "b"]


@pytest.mark.parametrize(
    ("template", "text"),
    [
        ("{{ city }}, {{ model }}, {{ tools }}\n", 'Oslo, m, ["look"]\n'),
        ("${#x} {# kept #} {{ step + 1 }}", "${#x} {# kept #} 3"),
        ("{{ (result | fromjson).items }} {{ (result | fromjson).ok }}", '[1,{"a":null}] true'),
        (
            "{{ result | find('[0-9]') }} {{ user | find('(\\\\w)o') }} {{ user | findall('[a-z]+') }}",
            '1 l ["in","slo"]',
        ),
        ("{{ user | find('x') | default('none') }}", "none"),
        ("{% for r in all_results %}<{{ r | length }}>{% endfor %}{{ body.messages[0].role }}", "<39>user"),
        ("a\r\n{{ step }}\r", "a\r\n2\r"),
        ({"literal": "{{ user }}"}, "{{ user }}"),
    ],
)
def test_templates(sim_provider, template, text):
    rule = {"when": {"user": {"regex": r"in (?P<city>\w+)"}}, "steps": [{"call": "look"}, {"say": template}]}
    sim_provider.load({"rules": [rule]})
    first = chat(sim_provider.url, "in Oslo", tools=tools("look"))
    result = '{"items": [1, {"a": null}], "ok": true}'
    assert said(chat(sim_provider.url, "in Oslo", *follow_up(first, result), tools=tools("look"))) == text


@pytest.mark.parametrize("template", ["{{ user }}", "{{ user | trim }}", "{{ [user] | random }}"])
def test_text_from_a_request_is_never_evaluated(sim_provider, template):
    sim_provider.load({"say": template})
    assert said(chat(sim_provider.url, "{{ 7 * 7 }} {% raw %}")) == "{{ 7 * 7 }} {% raw %}"


@pytest.mark.scenario({"say": "{{ user.__class__.__mro__ }}"}, allow_misses=True)
def test_templates_are_sandboxed(sim_provider):
    assert "unsafe" in chat(sim_provider.url).message


def test_a_whole_expression_keeps_its_type(sim_provider):
    args = {
        "n": "{{ step }}",
        "m": "{{ step * 1.5 }}",
        "s": "{{ step }}!",
        "deep": [{"t": "{{ tools }}"}],
        "l": {"literal": "{{"},
    }
    sim_provider.load({"call": {"name": "t", "args": args}})
    made = json.loads(arguments(chat(sim_provider.url, tools=tools("t"))))
    assert made == {"n": 1, "m": 1.5, "s": "1!", "deep": [{"t": ["t"]}], "l": "{{"}


@pytest.mark.scenario({"call": {"name": "t", "raw_args": '{"cut": "{{ user }}'}})
def test_raw_args_are_sent_as_they_are(sim_provider):
    assert arguments(chat(sim_provider.url, tools=tools("t"))) == '{"cut": "hi'


@pytest.mark.parametrize(
    "command",
    [
        "printf %s {{ user }}",
        "printf %s {{ user | string }}",
        'printf %s "$(printf %s {{ user }})"',
        ": 'a' \"b\" # c\nprintf %s {{ user }}",
    ],
)
def test_an_expression_in_a_command_is_one_word(sim_provider, tmp_path, command):
    hostile = 'a b\'; touch pwned; echo "$(touch pwned)" `touch pwned`\n*'
    sim_provider.load({"shell": command, "execute": True})
    made = json.loads(arguments(chat(sim_provider.url, hostile, tools=tools("shell"))))
    assert subprocess.check_output(["sh", "-c", made["command"]], cwd=tmp_path, text=True) == hostile
    assert not list(tmp_path.iterdir())


@pytest.mark.scenario({"shell": "echo '{{ user | raw }}'", "execute": True})
def test_raw_puts_an_expression_in_as_it_is(sim_provider):
    assert json.loads(arguments(chat(sim_provider.url, "a b", tools=tools("shell")))) == {"command": "echo 'a b'"}


SCHEMAS = [
    {
        "type": "object",
        "properties": {"n": {"type": "integer", "exclusiveMinimum": 3, "exclusiveMaximum": 5}},
        "required": ["n"],
    },
    {"type": "array", "items": {"enum": ["a", "b", "c"]}, "minItems": 3, "uniqueItems": True},
    {
        "properties": {
            "x": {"type": "number", "maximum": -2},
            "y": {"type": "integer", "multipleOf": 7},
            "z": {"const": 1},
        }
    },
    {
        "properties": {
            "s": {"type": "string", "minLength": 40, "maxLength": 41},
            "d": {"type": "string", "format": "date"},
        }
    },
    {
        "$ref": "#/$defs/n",
        "$defs": {
            "n": {
                "type": "object",
                "properties": {"next": {"anyOf": [{"$ref": "#/$defs/n"}, {"type": "null"}]}},
                "required": ["next"],
            }
        },
    },
    {
        "allOf": [
            {"properties": {"a": {"type": "boolean"}}, "required": ["a"]},
            {"properties": {"b": {"type": ["null", "string"]}}, "required": ["b"]},
        ]
    },
    {
        "type": "object",
        "properties": {"code": {"type": "string", "pattern": "^[A-Z]{3}-\\d{2,4}(x|y)?$"}},
        "required": ["code"],
    },
]


@pytest.mark.parametrize("schema", SCHEMAS)
@pytest.mark.scenario({"json": "auto"})
def test_auto_fits_the_schema(sim_provider, schema):
    wanted = {"type": "json_schema", "json_schema": {"name": "out", "schema": schema}}
    for prompt in "abcdefgh":
        value = json.loads(said(chat(sim_provider.url, prompt, response_format=wanted)))
        jsonschema.validate(value, schema, format_checker=jsonschema.FormatChecker())
        assert value


@pytest.mark.scenario({"call": {"name": "t", "args": "auto"}})
def test_auto_reads_googles_spelling_of_a_schema(sim_provider):
    schema = {"type": "OBJECT", "properties": {"ns": {"type": "ARRAY", "min_items": 4, "items": {"type": "INTEGER"}}}}
    answer = ask(sim_provider.url, "google", tools=[{"function_declarations": [{"name": "t", "parameters": schema}]}])
    numbers = answer.json["candidates"][0]["content"]["parts"][0]["functionCall"]["args"]["ns"]
    assert [type(number) for number in numbers] == [int] * 4


@pytest.mark.scenario({"json": {"ok": True}})
def test_json_goes_into_a_forced_tool(sim_provider):
    forced = {"type": "function", "function": {"name": "b"}}
    assert arguments(chat(sim_provider.url, tools=tools("a", "b"), tool_choice=forced)) == '{"ok":true}'
    assert said(chat(sim_provider.url, tools=tools("a", "b"))) == '{"ok":true}'


@pytest.mark.scenario(
    {"say": "x", "usage": {"input": 10, "output": 20, "cache_read": 300, "cache_write": 4000, "reasoning": 5}}
)
def test_usage_is_counted_each_wires_own_way(sim_provider):
    usage = ask(sim_provider.url, "anthropic").json["usage"]
    assert [usage[key] for key in ("input_tokens", "cache_read_input_tokens", "cache_creation_input_tokens")] == [
        10,
        300,
        4000,
    ]
    usage = ask(sim_provider.url, "chat").json["usage"]
    assert (usage["prompt_tokens"], usage["prompt_tokens_details"], usage["total_tokens"]) == (
        4310,
        {"cached_tokens": 300, "audio_tokens": 0},
        4330,
    )
    usage = ask(sim_provider.url, "google").json["usageMetadata"]
    assert [usage[key] for key in ("candidatesTokenCount", "thoughtsTokenCount", "totalTokenCount")] == [15, 5, 4330]


LIVELY = {
    "think": "Hm.",
    "say": "{{ fake.name() }} {{ fake.iso8601() }} {{ range(1000) | random }}",
    "call": {"name": "t", "offered": False},
    "pace": {"chunk": "1ms", "jitter": 1},
}


def everything(**options):
    with Provider(LIVELY, **options) as provider:
        return [ask(provider.url, endpoint, stream) for endpoint in ENDPOINTS for stream in (False, True)]


def test_two_fresh_providers_give_the_same_bytes_and_headers_unless_the_seed_differs():
    first = everything()
    assert first == everything()
    assert all(one.content != other.content for one, other in zip(first, everything(seed=1), strict=True))


@pytest.mark.scenario({"say": "{{ fake.sentence() }}"})
def test_made_up_text_ignores_the_rest_of_the_request_but_ids_never_repeat(sim_provider):
    one, other = (chat(sim_provider.url, {"role": "system", "content": day}, "hi") for day in ("Monday", "Friday"))
    assert said(one) == said(other) != said(chat(sim_provider.url, "bye"))
    assert one.json["id"] != other.json["id"]


def test_the_clock_is_scripted_unless_it_is_real(sim_provider):
    assert chat(sim_provider.url).json["created"] == 1767225600
    sim_provider.load({"say": "x", "clock": "real"})
    assert chat(sim_provider.url).json["created"] > 1767225600
