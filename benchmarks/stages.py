"""Where a request's time goes: each stage that needs no socket, alone in a tight loop."""

import json
import timeit

from benchmarks import workloads
from simulators import clients, journal, scenario
from simulators.engine.player import Player
from simulators.playback import Playback
from simulators.provider.bodies import dump, parse
from simulators.wires import anthropic, chat, refusals

_WIRES = {"/v1/chat/completions": chat.WIRE, "/v1/messages": anthropic.WIRE}
_CALLS = 5


def stages_us(workload):
    player, wire = Player(scenario.load(workloads.scenario())), _WIRES[workload.path]
    raw = json.dumps(workload.body).encode()
    body = parse(raw)
    request = wire.read_request(body)
    answer = player.answer(request, clients.recognise(request))
    stages = {
        "Parse the JSON": lambda: parse(raw),
        "Read and type-check the request": lambda: wire.read_request(body),
        "Check for refusals": lambda: refusals.check(wire, request),
        "Follow the conversation, choose, render and bill": lambda: player.answer(request, clients.recognise(request)),
        "Summarise for the journal": lambda: journal.summarise(answer),
        "Write the response": lambda: list(Playback(wire, answer, dump)),
    }
    return {name: 1e6 * min(timeit.repeat(run, number=_CALLS, repeat=200)) / _CALLS for name, run in stages.items()}
