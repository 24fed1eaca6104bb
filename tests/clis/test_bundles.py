"""A fake starts from a bundle of compiled code, which must never stand in for a source that has changed."""

import shutil
import subprocess
import sys
from pathlib import Path

import simulators

PROGRAM = """
import sys
sys.path.insert(0, sys.argv.pop(1))
sys.addaudithook(lambda event, args: event == "open" and "claude/" in str(args[0]) and print(args[0], file=sys.stderr))
from simulators.harness.launch import launch
launch("claude")
"""


def version(root):
    """And whether claude's modules were read one by one."""
    command = [sys.executable, "-ISc", PROGRAM, root, "--version"]
    done = subprocess.run(command, env={"HOME": str(root)}, capture_output=True, text=True, check=True)
    return done.stdout.split()[0], bool(done.stderr)


def test_a_bundle_counts_only_while_it_is_whole_and_made_of_these_very_sources(tmp_path):
    package = shutil.copytree(Path(simulators.__file__).parent, tmp_path / "simulators")
    usual, _ = version(tmp_path)
    assert version(tmp_path) == (usual, False)

    main = package / "harness/claude/main.py"
    main.write_text(f"{main.read_text()}\nVERSION = '0.0.0'\n")
    assert [version(tmp_path), version(tmp_path)] == [("0.0.0", True), ("0.0.0", False)]

    bundle = package / f"__pycache__/claude.{sys.implementation.cache_tag}.bundle"
    bundle.write_bytes(bundle.read_bytes()[:1000])
    assert [version(tmp_path), version(tmp_path)] == [("0.0.0", True), ("0.0.0", False)]

    bundle.unlink()
    bundle.mkdir()  # It cannot be written, also not by root.
    assert [version(tmp_path), version(tmp_path)] == [("0.0.0", True)] * 2
    assert list(bundle.parent.glob(f"{bundle.name}.*")) == []
