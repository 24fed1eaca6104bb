"""Health, metrics and cache statistics. They need no key and are not journalled."""

import time

from simulators.conversation import JsonObject
from simulators.provider.visit import Visit


def health(visit: Visit) -> JsonObject:
    return {"ok": True, "scenario": visit.scope.script["name"]}


def cache_stats(visit: Visit) -> JsonObject:
    cache = visit.scope.player.cache
    return {"enabled": True, "entries": len(cache), **cache.stats}


def metrics(visit: Visit) -> JsonObject | str:
    scope = visit.scope
    requests = scope.requests_by_wire.total()
    totals = {name: scope.totals[name] for name in ("errors", "input_tokens", "output_tokens")}
    accept = visit.headers.get("accept", "")
    if "json" in accept or not ("text/plain" in accept or "openmetrics" in accept):
        return {
            "total_requests": requests,
            **{f"total_{name}": count for name, count in totals.items()},
            "avg_tokens_per_request": (totals["input_tokens"] + totals["output_tokens"]) / (requests or 1),
            "requests_by_wire": dict(sorted(scope.requests_by_wire.items())),
            "uptime_seconds": round(time.monotonic() - scope.started, 3),
        }
    lines = ["# TYPE sim_requests_total counter"]
    lines += [f'sim_requests_total{{wire="{wire}"}} {count}' for wire, count in sorted(scope.requests_by_wire.items())]
    for name, count in totals.items():
        lines += [f"# TYPE sim_{name}_total counter", f"sim_{name}_total {count}"]
    return "\n".join(lines) + "\n"
