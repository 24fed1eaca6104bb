"""The file behind --journal and SIM_JOURNAL, when it is torn, full or shared."""

import json
import resource
import subprocess
import sys

from support.fakes import SIM, bare_environment

RUN = ("run", "--journal", "j.jsonl", "--", "claude", "-p")


def test_a_full_disk_fails_the_run_and_tears_no_line(sim, tmp_path):
    assert sim(*RUN, "one").returncode == 0
    room = (tmp_path / "j.jsonl").stat().st_size + 1000
    done = subprocess.run(
        [SIM, *RUN, "two"],
        cwd=tmp_path,
        env=bare_environment(tmp_path),
        input="",
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)),
    )
    assert (done.returncode, done.stderr) == (1, "Cannot write the journal j.jsonl: File too large\n")
    records = [json.loads(line) for line in (tmp_path / "j.jsonl").read_text().splitlines()]
    assert [record["type"] for record in records] == ["start", "request", "exit", "start", "exit"]


def test_a_record_after_a_torn_line_has_a_line_of_its_own(sim, tmp_path):
    (tmp_path / "j.jsonl").write_text('{"version": 1, "ty')
    sim(*RUN, "one")
    assert json.loads((tmp_path / "j.jsonl").read_text().splitlines()[1])["type"] == "start"


def test_writers_that_share_a_file_leave_only_whole_lines(tmp_path):
    code = "from simulators import journal\nfor _ in range(100): journal.append('j.jsonl', {'text': 'x' * 50_000})"
    writers = [subprocess.Popen([sys.executable, "-c", code], cwd=tmp_path) for _ in range(3)]
    assert [writer.wait() for writer in writers] == [0] * 3
    assert [len(json.loads(line)["text"]) for line in (tmp_path / "j.jsonl").open()] == [50_000] * 300
