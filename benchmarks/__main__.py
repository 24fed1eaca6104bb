"""Prints the tables of docs/performance.md. Arguments name the ones wanted; by default, all."""

import os
import platform
import resource
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

from benchmarks import fakes, fixtures, peers, servers, stages, workloads
from benchmarks.workloads import AGENT, SMALL, STREAM
from simulators.harness import NAMES
from simulators.verify.running.sealing import sealed


def _verdict(figure, target, unit=""):
    return f"{target}{unit}", "yes" if figure <= target else "no"


def peer(home):
    yield "Measure", "This provider", "aimock 1.44", "Bare aiohttp", "Of aimock", "Target", "Met"
    for name, unit, target, measure in (
        ("CPU, small chat request", "µs", 0.9, partial(peers.cpu_us, home, SMALL, 3000)),
        ("CPU, stream of 100 chunks", "µs", 0.45, partial(peers.cpu_us, home, STREAM, 1500)),
        ("CPU, 100 KB agent request", "µs", 0.75, partial(peers.cpu_us, home, AGENT, 400)),
        ("Memory after 50,000 requests", "MB", 0.55, partial(peers.memory_mb, home)),
        ("1,000 paced streams, p99 lateness", "ms", 0.25, partial(peers.lateness_ms, home)),
        ("Start to first answer", "ms", 2.0, partial(peers.start_ms, home)),
    ):
        figures = measure()
        ratio = figures[0] / figures[1]
        yield name, *(f"{figure:,.0f} {unit}" for figure in figures), f"{ratio:.2f}", *_verdict(ratio, target)


def stage(home):
    yield "Stage", "Small chat request", "Stream of 100 chunks", "100 KB agent request"
    columns = [stages.stages_us(workload) for workload in (SMALL, STREAM, AGENT)]
    for name in columns[0]:
        yield name, *(f"{column[name]:,.0f} µs" for column in columns)
    yield "All", *(f"{sum(column.values()):,.0f} µs" for column in columns)


def fake(home):
    yield "A whole run of `hello`", *NAMES, "Bare Python", "The slowest, in bare starts", "Target", "Met"
    bare, alone, served = fakes.one_shot_ms(home)
    for name, runs, target in (("In its own process", alone, 4), ("Through a provider", served, 6)):
        ratio = max(runs) / bare
        yield name, *(f"{run:.0f} ms" for run in (*runs, bare)), f"{ratio:.1f}", *_verdict(ratio, target)


def fixture(home):
    yield "Set-up and tear-down", "For one test", "Target", "Met"
    names = ("`sim_provider`", "`sim_provider`, with a scenario in the marker", "`sim_harness`")
    for name, figure in zip(names, fixtures.set_up_ms(), strict=True):
        yield name, f"{figure:.1f} ms", *_verdict(figure, 5, " ms")


def growth(home):
    def cpu_us(workload, rules=0):
        with servers.Running(partial(servers.ours, rules_before=rules), home) as server:
            return peers.medians(lambda server: server.cpu_us(workload, 100), [server])[0]

    yield "Ten times the", "Usual", "Tenfold", "Factor"
    for name, unit, usual, tenfold in (
        ("Request: 100 KB and 1 MB", "µs", cpu_us(AGENT), cpu_us(workloads.agent(510))),
        ("Rules: 100 and 1,000, of which the last applies", "µs", cpu_us(SMALL, 100), cpu_us(SMALL, 1000)),
        ("Turns in a request: 50 and 500", "µs", *(cpu_us(workloads.conversation(n)) for n in (50, 500))),
        ("Steps in a whole run of claude: 100 and 1,000", "ms", *(fakes.long_turn_ms(home, n) for n in (100, 1000))),
    ):
        yield name, f"{usual:,.0f} {unit}", f"{tenfold:,.0f} {unit}", f"{tenfold / usual:.1f}"


TABLES = {table.__name__: table for table in (peer, stage, fake, fixture, growth)}


def main(names):
    if unknown := set(names) - set(TABLES):
        sys.exit(f"There is no table {', '.join(unknown)}. There are: {', '.join(TABLES)}.")
    most_files = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (min(most_files, 8192), most_files))
    print(f"Python {platform.python_version()}, {os.cpu_count()} cores, load {os.getloadavg()[0]:.1f}")
    with tempfile.TemporaryDirectory() as home:
        for name in names or TABLES:
            print()
            for number, row in enumerate(TABLES[name](Path(home))):
                print(f"| {' | '.join(row)} |" + ("" if number else f"\n{'|---' * len(row)}|"), flush=True)


if __name__ == "__main__":
    # The peer is somebody else's program, so everything runs with loopback as its only network.
    if "--sealed" not in sys.argv:
        sys.exit(subprocess.call(sealed([sys.executable, "-m", "benchmarks", "--sealed", *sys.argv[1:]])))
    main(sys.argv[2:])
