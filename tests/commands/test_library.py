"""The commands around scenario files, and what every command owes a terminal."""

import json
import os
import pty
import subprocess

import jsonschema
import pytest
import yaml

from simulators.cli import main

from support.fakes import SIM, bare_environment


def test_list_show_check_and_schema(sim, tmp_path):
    assert any(line.startswith("tool-loop ") and "for ever" in line for line in sim("list").stdout.splitlines())
    (tmp_path / "mine.yaml").write_text(text := sim("show", "tool-once").stdout)
    assert sim("check", "mine.yaml", "hello").stdout == "ok    mine.yaml (1 example)\nok    hello (1 example)\n"
    (tmp_path / "mine.yaml").write_text(text.replace("contains: sunny", "contains: rainy"))
    (tmp_path / "broken.yaml").write_text("sey: x")
    done = sim("check", "mine.yaml", "broken.yaml", "hello")
    assert (done.returncode, [line[:4] for line in done.stdout.splitlines()]) == (1, ["FAIL", "FAIL", "ok  "])
    assert 'does not contain "rainy"' in done.stderr
    assert "broken.yaml:1:1" in done.stderr
    assert "steps" in json.loads(sim("schema").stdout)["properties"]


def test_list_and_check_as_json(sim, tmp_path):
    assert {"name": "echo", "description": "Says back what the user said."} in json.loads(sim("list", "--json").stdout)
    (tmp_path / "broken.yaml").write_text("sey: x")
    done = sim("check", "--json", "hello", "broken.yaml")
    good, bad = json.loads(done.stdout)
    assert (done.returncode, good) == (1, {"scenario": "hello", "ok": True, "examples": 1, "problems": []})
    assert (bad["ok"], bad["problems"]) == (False, ["broken.yaml:1:1: sey: unknown key 'sey'. Did you mean 'say'?"])


def test_new_writes_a_scenario_that_works_and_fits_the_schema_that_it_names(sim, tmp_path):
    assert "sim check 'my tests/weather.yaml'" in sim("new", "my tests/weather").stdout
    text = (path := tmp_path / "my tests" / "weather.yaml").read_text()
    schema = path.parent / text.splitlines()[0].removeprefix("# yaml-language-server: $schema=")
    jsonschema.validate(yaml.safe_load(text), json.loads(schema.read_text()))
    assert sim("check", path).returncode == 0
    assert sim("run", "-s", path, "--", "claude", "-p", "try again").stdout == "It worked the second time.\n"
    assert sim("new", "my tests/other.yml").returncode == 0


@pytest.mark.parametrize("taken", ["mine.yaml", "scenario.schema.json"])
def test_new_overwrites_nothing_of_the_users(sim, tmp_path, taken):
    (tmp_path / taken).write_text("precious")
    done = sim("new", "mine")
    assert (done.returncode, f"{taken} is there already" in done.stderr) == (1, True)
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {taken: "precious"}


@pytest.mark.parametrize(
    ("line", "offered"), [("sim pro", "provider"), ("sim run --sce", "--scenario"), ("sim run -s tool-lo", "tool-loop")]
)
def test_bash_completes(tmp_path, line, offered):
    script = f'''eval "$(sim completion bash)"; COMP_WORDS=({line}); COMP_CWORD={len(line.split()) - 1}
        _sim_completion sim; echo "${{COMPREPLY[*]}}"'''
    env = bare_environment(tmp_path, os.path.dirname(SIM))
    assert subprocess.check_output(["bash", "-c", script], env=env, text=True) == f"{offered}\n"


def test_every_help_has_an_example(capsys):
    for command in ([], *([name] for name in main.list_commands(None))):
        main([*command, "--help"], "sim", standalone_mode=False, terminal_width=78)
        examples = "".join(capsys.readouterr().out.partition("Example")[1:]).partition("\n\n")[0]
        assert f"sim {''.join(command)}" in examples, command
        # One that is wrapped cannot be copied.
        assert all(line.strip().startswith("Example: ") for line in examples.splitlines()), examples


@pytest.mark.parametrize("args", [["list"], ["check", "hello"]])
def test_colour_is_for_a_terminal_without_no_color(sim, tmp_path, args):
    def on_a_terminal(**env):
        screen, device = pty.openpty()
        with subprocess.Popen([SIM, *args], stdout=device, env=bare_environment(tmp_path) | env) as process:
            first = os.read(screen, 1000)
            process.kill()
        os.close(screen)
        os.close(device)
        return first

    assert b"\x1b[" in on_a_terminal()
    assert b"\x1b[" not in on_a_terminal(NO_COLOR="1")
    assert "\x1b[" not in sim(*args).stdout
