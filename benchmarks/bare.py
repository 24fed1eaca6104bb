"""The floor: aiohttp parses the request's JSON and sends bytes that are ready. It takes a port."""

import asyncio
import sys

import orjson
from aiohttp import web

from benchmarks.workloads import ALL, PACE_MS

FRAME = b"data: " + b"x" * 220 + b"\n\n"
WORKLOADS = {workload.name: workload for workload in ALL}


async def answer(request):
    workload = WORKLOADS[orjson.loads(await request.read())["model"]]
    if not workload.paced:
        return web.Response(body=FRAME * (workload.chunks if workload.body["stream"] else 2))
    response, loop = web.StreamResponse(), asyncio.get_running_loop()
    await response.prepare(request)
    began = loop.time()
    for chunk in range(workload.chunks):
        await asyncio.sleep(began + chunk * PACE_MS / 1000 - loop.time())
        await response.write(FRAME)
    return response


if __name__ == "__main__":
    app = web.Application()
    app.router.add_post("/{path:.*}", answer)
    web.run_app(app, host="127.0.0.1", port=int(sys.argv[1]), backlog=4096, access_log=None, print=None)
