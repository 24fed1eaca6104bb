"""A harness stops what it has started, and nothing of another's."""

from pathlib import Path

from simulators import Harness

HELD = {"say": "done", "hold": "gate"}


def test_closing_one_harness_spares_another_on_the_same_provider(sim_provider):
    sim_provider.load(HELD)
    with Harness(sim_provider) as staying:
        running = staying.start("claude", "-p", "hi")
        staying.wait("gate")
        with Harness(sim_provider) as leaving:
            leaving.run("claude", "--version")
        staying.release("gate")
        assert running.wait().stdout == "done\n"


def test_codex_saves_long_hook_output_where_no_other_home_does(sim_provider):
    with Harness(sim_provider) as one, Harness(sim_provider) as other:
        for harness, letter in ((one, "a"), (other, "b")):
            harness.add_hook("codex", "SessionStart", f"yes {letter} | head -c 100000")
            harness.run("codex", "exec", "hi", env={"TMPDIR": None})
        saved = [str(request.body).split("saved to: ")[1].split("'")[0] for request in sim_provider.requests]
        assert [Path(path).read_text()[0] for path in saved] == ["a", "b"]
