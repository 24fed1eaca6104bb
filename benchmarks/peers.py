"""The provider beside aimock and bare aiohttp. Each measure gives a figure for each of SERVERS."""

import statistics
from contextlib import ExitStack
from functools import partial

from benchmarks import load, servers
from benchmarks.servers import Running
from benchmarks.workloads import PACE_MS, PACED, SMALL

SERVERS = (servers.ours, servers.aimock, servers.bare)
_ROUNDS = 7


def medians(measure, subjects, rounds=_ROUNDS):
    """The subjects take turns, so that a slow moment of the machine falls on all alike. The first round warms up."""
    figures = [[measure(subject) for subject in subjects] for _ in range(1 + rounds)]
    return [statistics.median(column) for column in zip(*figures[1:], strict=True)]


def cpu_us(home, workload, count, connections=16):
    with ExitStack() as stack:
        running = [stack.enter_context(Running(server, home)) for server in SERVERS]
        return medians(lambda server: server.cpu_us(workload, count, connections), running)


def our_cpu_us(home, workload, rules_before=0):
    with Running(partial(servers.ours, rules_before=rules_before), home) as running:
        return medians(lambda server: server.cpu_us(workload, 100), [running])[0]


def memory_mb(home):
    def measure(server):
        # The first start compiles the scenario, and so is not the usual one.
        with Running(server, home):
            pass
        with Running(server, home) as running:
            load.send(running.port, SMALL, 50_000)
            return running.memory_mb()

    return list(map(measure, SERVERS))


def lateness_ms(home):
    def measure(server):
        with Running(server, home) as running:
            lifetimes = load.send(running.port, PACED, 1000, connections=1000)
        return 1000 * statistics.quantiles(lifetimes, n=100)[-1] - PACE_MS * (PACED.chunks - 1)

    return medians(measure, SERVERS, rounds=3)


def start_ms(home):
    def measure(server):
        with Running(server, home) as running:
            return running.start_ms

    return medians(measure, SERVERS)
