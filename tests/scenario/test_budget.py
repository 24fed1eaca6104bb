"""One request's matching and rendering end within a budget, and patterns mean what they do to `re`."""

import re
import subprocess
import sys
import time

import pytest

from simulators.engine import budget, patterns

from support.web import chat, said, tools

ENDLESS = "^(a|aa)+$"
TRAP = "a" * 80 + "!"
LOOP = "{% for _ in r %}"


@pytest.fixture
def play(sim_provider):
    def play(rule, prompt="hi", **fields):
        sim_provider.load({"rules": [{"name": "mine", **rule}]})
        return chat(sim_provider.url, prompt, **fields)

    return play


@pytest.fixture
def small_budget(monkeypatch):
    monkeypatch.setattr(budget.Budget, "left", 0.05)


def allowing_misses(test):
    return pytest.mark.scenario({"say": "x"}, allow_misses=True)(test)


@allowing_misses
def test_a_slow_pattern_is_a_miss_and_the_next_request_has_a_new_budget(sim_provider, play):
    message = play({"when": {"user": {"regex": ENDLESS}}, "say": "yes"}, TRAP).message
    assert "Rule 'mine'" in message
    assert f"budget of 2 s of CPU time ran out in the pattern /{ENDLESS}/" in message
    assert said(chat(sim_provider.url, "aaa")) == "yes"


@allowing_misses
@pytest.mark.parametrize(
    ("rule", "cause"),
    [
        ({"when": {"not": {"any": [{"text": {"regex": ENDLESS}}]}}, "say": "x"}, "the pattern"),
        ({"when": {"model": "other", "user": {"regex": ENDLESS}}, "say": "x"}, "the pattern"),
        ({"say": "{{ user | find('^(a|aa)+$') }}"}, "the pattern"),
        ({"say": "{% set r = range(9999) %}" + LOOP * 3 + "{% endfor %}" * 3}, "a template"),
        ({"say": "{% set r = range(99999) %}" + LOOP + "{% for _ in r if 0 %}" + "{% endfor %}" * 2}, "a template"),
        ({"say": "{% macro m(n) %}{{ m(n - 1) ~ m(n - 1) if n else '' }}{% endmacro %}{{ m(50) }}"}, "a template"),
        ({"say": "{{ fake.text(50000000) }}"}, "a template"),
        ({"say": "{{ fake.unique.words(50000000) }}"}, "a template"),
        ({"say": "{{ fake.json(num_rows=50000000) }}"}, "a template"),
    ],
)
def test_what_goes_on_too_long_is_a_miss(play, small_budget, rule, cause):
    message = play(rule, TRAP).message
    assert "Rule 'mine'" in message
    assert f"ran out in {cause}" in message


@allowing_misses
def test_rules_share_the_budget(sim_provider, small_budget):
    sim_provider.load({"rules": [{"when": {"user": {"regex": ENDLESS}}, "say": "x"}] * 500, "say": "none"})
    assert "ran out" in chat(sim_provider.url, "a" * 17 + "!").message


@allowing_misses
@pytest.mark.parametrize(
    "schema",
    [
        {"const": TRAP, "pattern": ENDLESS},
        {"const": {TRAP: 1}, "unevaluatedProperties": False, "patternProperties": {ENDLESS: True}},
    ],
)
def test_a_slow_pattern_in_a_schema_is_a_miss(play, small_budget, schema):
    wanted = {"type": "json_schema", "json_schema": {"name": "out", "schema": schema}}
    assert "ran out in the pattern" in play({"json": "auto"}, response_format=wanted).message


def doubled(first, step):
    return f"{{% set n = namespace(v={first}) %}}{{% for _ in range(60) %}}{{% set n.v = {step} %}}{{% endfor %}}"


@allowing_misses
@pytest.mark.parametrize(
    "template",
    [
        doubled("'x'", "n.v ~ n.v"),
        doubled("[1]", "n.v + n.v"),
        doubled("3", "n.v * n.v"),
        "{% set big = 'x' * 9999999 %}{% set all %}{% for _ in range(9999) %}{{ big }}{% endfor %}{% endset %}",
        "{{ 9 ** (9 ** 9) }}",
        "{{ ['x' * 999999] * 999999 }}",
        "{{ ('x' * 999999).replace('x', 'y' * 999999) }}",
        "{{ ('x' * 999999) | replace('', 'y' * 999999) }}",
        "{{ range(99999) | join('y' * 999999) }}",
        "{{ ('y' * 999999).join(range(99999) | map('string')) }}",
        "{{ range(99999) | map('string') | map('center', 999999) | list }}",
        "{{ '%9999999999d' % 1 }}",
        "{{ '%*d' | format(9999999999, 1) }}",
        "{{ '{:>9999999999}'.format(1) }}",
        "{{ '{:{}}'.format(1, 9999999999) }}",
        "{{ ('a\\n' * 99999) | indent(999999) }}",
        "{{ 5 | round(-999999999) }}",
        "{{ fake.text(1000000000) }}",
        "{{ fake.random_number(digits=9999999) }}",
    ],
)
def test_what_grows_too_large_is_a_miss(play, template):
    assert "and the limit is" in play({"say": template}).message


@pytest.mark.parametrize(
    ("template", "text"),
    [
        ("{% for n in range(5) if n % 2 %}{{ n ~ '/' ~ loop.length }} {% endfor %}", "1/2 3/2 "),
        ("{% for n in [[1], 2] recursive %}{{ loop(n) if n is iterable else n }}{% endfor %}", "12"),
        ("{% for n in [1] %}{{ '{:03} {}'.format(n, 10 ** 9) }}{% endfor %}", "001 1000000000"),
        ("{{ '%5.2f %d' % (1, 10 ** 9) }}", " 1.00 1000000000"),
        ("{{ '-'.join([1, 2] | map('string')) | replace('-', '+') }} {{ [1] | tojson(2) }}", "1+2 [\n  1\n]"),
        ("{{ fake.random_int(10 ** 12, 10 ** 12) }} {{ 'a b' | wordwrap(1) | indent(1) }}", "1000000000000 a\n b"),
    ],
)
def test_ordinary_templates_are_left_alone(play, template, text):
    assert said(play({"say": template})) == text


@pytest.mark.parametrize("pattern", [".*refund.*", r"(?i).*\brefund\b.*", "(?=.*refund)(?=.*late)"])
def test_common_patterns_get_their_answer_on_a_long_request(sim_provider, pattern):
    sim_provider.load({"rules": [{"when": {"user": {"regex": pattern}}, "say": "yes"}], "say": "no"})
    prompt = "my order is late. " * 12_000
    assert [said(chat(sim_provider.url, text)) for text in (prompt, prompt + "refund")] == ["no", "yes"]


def test_a_long_glob_matches_as_a_short_one_does(play):
    name = "t" * 60
    assert said(play({"when": {"offers": "*" * 600 + "t?"}, "say": "yes"}, tools=tools(name))) == "yes"


def test_waiting_and_work_between_steps_cost_nothing(small_budget):
    with budget.Budget():
        with budget.Spending("waiting"):
            time.sleep(0.06)
        end = time.thread_time() + 0.06
        while time.thread_time() < end:
            pass
        assert patterns.search("a", "a")


@pytest.mark.filterwarnings("ignore::FutureWarning")
@pytest.mark.parametrize(
    "pattern",
    [
        *("a{e}", "a{i<=1}", "[[:alpha:]]", "[a&&b]", r"\w+", r"[^\W\d]+", r"\s", r"e\b", r"(?a)\w+\b", "(?i)ss"),
        *(
            "(?x) a  # b",
            r"(?P<n>a)(?P=n)",
            r"(a)?(?(1)a|b)",
            "(?m)^b$",
            "(?-s:a.)",
            "a{,2}?b",
            r"(?=.*b)a",
            r"(?=.*(b))\1",
        ),
    ],
)
def test_a_pattern_means_what_it_does_to_re(pattern):
    for text in ("a{e}", "aab", "a\nb\n", "x:]", "&", "x²", "e\u0301", "\x1c", "ß", "é1", "ba b"):
        ours, theirs = patterns.search(pattern, text), re.search(pattern, text, re.DOTALL)
        assert (ours and (ours.span(), ours.groupdict())) == (theirs and (theirs.span(), theirs.groupdict())), text


def test_the_engine_does_not_import_regex_until_a_pattern_needs_it():
    code = "import sys, simulators.engine.player, simulators.engine.sandbox; print('regex' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False\n"
