"""Each table's heading and rows. A row is a title, and a function that takes a scratch folder and gives the cells."""

from functools import partial
from typing import NamedTuple

from benchmarks import fixtures, peers, programs, workloads
from benchmarks.workloads import AGENT, GROWING, SMALL, STREAM, VARIED
from simulators.harness import NAMES


class Table(NamedTuple):
    heading: tuple
    rows: dict


def _beside_aimock(unit, measure, *arguments):
    def cells(home):
        figures = measure(home, *arguments)
        return *(f"{figure:,.0f} {unit}" for figure in figures), f"{figures[0] / figures[1]:.2f}"

    return cells


def _beside_python(measure, *arguments):
    def cells(home):
        run, bare = measure(home, *arguments)
        return f"{run:.0f} ms", f"{bare:.1f} ms", f"{run / bare:.1f}"

    return cells


def _tenfold(unit, measure, size):
    def cells(home):
        usual, tenfold = measure(home, size), measure(home, 10 * size)
        return f"{usual:,.0f} {unit}", f"{tenfold:,.0f} {unit}", f"{tenfold / usual:.1f}"

    return cells


def _set_up(test):
    return lambda home: [f"{fixtures.set_up_ms(test):.1f} ms"]


def _request_us(home, kilobytes):
    return peers.our_cpu_us(home, workloads.agent(kilobytes))


def _rules_us(home, rules):
    return peers.our_cpu_us(home, VARIED, rules)


def _turns_us(home, turns):
    return peers.our_cpu_us(home, workloads.conversation(turns))


_PEER = {
    "growing": ("CPU, agent conversations that grow", _beside_aimock("µs", peers.cpu_us, GROWING, 360, 1)),
    "unseen": ("CPU, 100 KB agent request that is all new", _beside_aimock("µs", peers.cpu_us, AGENT, 400)),
    "small": ("CPU, small chat request", _beside_aimock("µs", peers.cpu_us, SMALL, 3000)),
    "varied": ("CPU, small chat requests that all differ", _beside_aimock("µs", peers.cpu_us, VARIED, 3000)),
    "stream": ("CPU, stream of 100 chunks", _beside_aimock("µs", peers.cpu_us, STREAM, 1500)),
    "memory": ("Memory after 50,000 requests", _beside_aimock("MB", peers.memory_mb)),
    "lateness": ("1,000 paced streams, p99 lateness", _beside_aimock("ms", peers.lateness_ms)),
    "start": ("Start to first answer", _beside_aimock("ms", peers.start_ms)),
}
_PROGRAMS = {
    **{cli: (f"{cli}, in its own process", _beside_python(programs.alone_ms, cli)) for cli in NAMES},
    **{f"served-{cli}": (f"{cli}, through a provider", _beside_python(programs.served_ms, cli)) for cli in NAMES},
    "run": ("`sim run -- claude -p hi`", _beside_python(programs.sim_run_ms)),
    "mcp": ("`sim mcp`, to the end of its input", _beside_python(programs.sim_mcp_ms)),
}
_FIXTURES = {
    "provider": ("`sim_provider`", _set_up("test_provider")),
    "marker": ("`sim_provider`, with a scenario in the marker", _set_up("test_inline_scenario")),
    "harness": ("`sim_harness`", _set_up("test_harness")),
}
_GROWTH = {
    "size": ("Request: 100 KB and 1 MB", _tenfold("µs", _request_us, 100)),
    "rules": ("Rules: 100 and 1,000, of which the last applies", _tenfold("µs", _rules_us, 100)),
    "turns": ("Turns in a request: 50 and 500", _tenfold("µs", _turns_us, 50)),
    **{
        f"steps-{cli}": (
            f"Steps in a whole run of {cli}: 100 and 1,000",
            _tenfold("ms", partial(programs.long_turn_ms, cli=cli), 100),
        )
        for cli in NAMES
    },
}
TABLES = {
    "peer": Table(("Measure", "This provider", "aimock 1.44", "Bare aiohttp", "Of aimock"), _PEER),
    "fake": Table(("A whole run", "Takes", "Bare Python", "In bare starts"), _PROGRAMS),
    "fixture": Table(("Set-up and tear-down", "For one test"), _FIXTURES),
    "growth": Table(("Ten times the", "Usual", "Tenfold", "Factor"), _GROWTH),
}
