"""One server under load: many scopes at once, a full journal, and a soak."""

import asyncio
import gc
import os
import sys
from collections import Counter
from contextlib import closing, suppress

import aiohttp
import pytest

from simulators import journal, scenario
from simulators.engine import player, recent
from simulators.provider.scopes import repeats, store
from simulators.provider.server import Server

from support.web import smallest, user


async def test_two_hundred_scopes_at_once_do_not_hear_each_other(sim_provider):
    scopes = sim_provider.control_url.rpartition("/")[0]
    all_held = asyncio.Barrier(200)

    async def fetch(method, url, body=None):
        async with client.request(method, url, json=body, raise_for_status=True) as response:
            return await response.json()

    async def play(name):
        replies = [{"say": f"{name} first", "hold": "g"}, {"say": name + " then {{ user }}"}]
        url = (await fetch("PUT", f"{scopes}/{name}", {"sequence": replies}))["url"] + "/v1/chat/completions"
        body = {"model": "m", "messages": [user(name)]}
        first = asyncio.ensure_future(fetch("POST", url, body))
        await fetch("GET", f"{scopes}/{name}/gates/g?wait=200")
        await all_held.wait()
        assert await fetch("GET", f"{scopes}/{name}/gates/g") == {"reached": True, "released": False}
        second = await fetch("POST", url, body)
        await fetch("POST", f"{scopes}/{name}/gates/g")
        said = [answer["choices"][0]["message"]["content"] for answer in (await first, second)]
        assert said == [f"{name} first", f"{name} then {name}"]
        entries = (await fetch("GET", f"{scopes}/{name}/journal"))["entries"]
        assert [(entry["user"], entry["reply"]) for entry in entries] == [(name, [{"say": text}]) for text in said]
        await fetch("DELETE", f"{scopes}/{name}")

    async with aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=0)) as client:
        await asyncio.gather(*(play(f"scope-{number}") for number in range(200)))


SOAKED = {
    "rules": [
        {"when": {"model": "held"}, "say": "a b", "hold": "g"},
        {"when": {"model": "stalled"}, "say": "a b", "fail": {"kind": "stall", "after": 1}},
        {"when": {"model": "paced"}, "say": "a b", "pace": {"chunk": "3600s"}},
        {"when": {"model": "cut"}, "say": "a b", "fail": {"kind": "disconnect", "after": 1}},
        {"when": {"model": "reset"}, "fail": "reset"},
        {"when": {"model": "busy"}, "fail": 529},
        {"when": {"model": "counted"}, "times": 10**9, "steps": [{"call": {"name": "t", "offered": False}}]},
        {"when": {"model": "echo"}, "say": "{{ user }}"},
    ]
}
NEVER_ENDING = ("held", "stalled", "paced")
MODELS = (*NEVER_ENDING, "cut", "reset", "busy", "missed", *["counted", "echo"] * 6)


async def soak(url, numbers):
    """Each request has a prompt of its own, so that nothing is remembered for free. Gives the statuses."""
    statuses = Counter()

    async def work():
        for number in numbers:
            model, prompt = MODELS[number % len(MODELS)], f"prompt {number}"
            endpoint = ("anthropic", "chat", "responses")[number % 3]
            path, body = smallest(endpoint, stream=True, model=model, messages=[user(prompt)], input=prompt)
            with suppress(aiohttp.ClientError):
                async with client.post(url + path, json=body) as response:
                    statuses[response.status] += 1
                    await (response.content.readany() if model in NEVER_ENDING else response.read())

    async with aiohttp.ClientSession() as client:
        await asyncio.gather(*(work() for _ in range(50)))
    return statuses


async def held_at_rest(server):
    """Once the server has no task left: the descriptors and the blocks of memory that this process holds."""

    async def tasks():
        return len(asyncio.all_tasks()) - 1

    async with asyncio.timeout(60):
        while server.run(tasks()):
            await asyncio.sleep(0.01)
    gc.collect()
    return len(os.listdir("/dev/fd")), sys.getallocatedblocks()


@pytest.mark.parametrize("count", [2000, pytest.param(200_000, marks=[pytest.mark.slow, pytest.mark.timeout(3600)])])
async def test_a_soak_leaks_no_memory_task_or_descriptor(monkeypatch, caplog, count):
    """The stores are made small, so that the first half fills them all and the second must add nothing."""
    for module, limit in ((journal, "_MOST_RECORDS"), (player, "_MOST_PLACES"), (recent, "_MOST_ENTRIES")):
        monkeypatch.setattr(module, limit, 50)
    monkeypatch.setattr(store, "_ROOM_FOR_REPLIES", 100_000)
    monkeypatch.setattr(repeats, "_MOST", 1)
    with closing(Server(scenario.load(SOAKED))) as server:
        await soak(server.url, iter(range(count // 2)))
        descriptors, blocks = await held_at_rest(server)
        statuses = await soak(server.url, iter(range(count // 2, count)))
        descriptors_after, blocks_after = await held_at_rest(server)
        scope = server.scopes.get("default")
    assert statuses.keys() == {200, 400, 529}
    assert scope.journal.dropped == count - journal._MOST_RECORDS
    assert descriptors_after == descriptors
    assert blocks_after - blocks < 500
    assert caplog.records == []
