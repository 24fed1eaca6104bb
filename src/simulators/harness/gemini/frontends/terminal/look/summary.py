"""The box with which a session ends."""

from collections.abc import Iterator

from simulators.conversation import JsonObject
from simulators.harness.gemini.frontends.terminal.look import parts
from simulators.harness.gemini.frontends.terminal.look.parts import ACCENT, BORDER, GREY
from simulators.harness.services.terminal.real.lines import BLANK, Line, Lines, boxed, line, rule, wrapped

_LABELS = 28
_FRAME = 6


def lines_of(stats: JsonObject, session_id: str, width: int) -> Lines:
    resume = f"To resume this session: gemini --resume {session_id}"
    inside = [
        BLANK,
        line(("Agent powering down. Goodbye!", f"bold {ACCENT}")),
        *_section("Interaction Summary", {"Session ID:": session_id, **_interaction(stats)}),
        *_section("Performance", _performance(stats)),
        BLANK,
        *_usage(stats["models"], width - _FRAME),
        *wrapped(resume, width - _FRAME, style=f"bold {ACCENT}"),
    ]
    return boxed([line(" ", row) for row in inside], width, BORDER)


def _section(title: str, rows: dict[str, str]) -> Lines:
    return [BLANK, line((title, "bold")), *(line((label.ljust(_LABELS), GREY), value) for label, value in rows.items())]


def _interaction(stats: JsonObject) -> dict[str, str]:
    tools, accepted = stats["tools"], stats["tools"]["totalDecisions"]["accept"]
    added, removed = stats["files"]["totalLinesAdded"], stats["files"]["totalLinesRemoved"]
    rows = {
        "Tool Calls:": f"{tools['totalCalls']} ( ✓ {tools['totalSuccess']} x {tools['totalFail']} )",
        "Success Rate:": _share(tools["totalSuccess"], tools["totalCalls"]),
    }
    if reviewed := accepted + stats["refusals"]:
        rows["User Agreement:"] = f"{_share(accepted, reviewed)} ({reviewed} reviewed)"
    return rows | ({"Code Changes:": f"+{added} -{removed}"} if added or removed else {})


def _performance(stats: JsonObject) -> dict[str, str]:
    api = sum(model["api"]["totalLatencyMs"] for model in stats["models"].values())
    tools = stats["tools"]["totalDurationMs"]
    return {
        "Wall Time:": parts.duration(stats["wall_ms"]),
        "Agent Active:": parts.duration(api + tools),
        "  » API Time:": f"{parts.duration(api)} ({_share(api, api + tools)})",
        "  » Tool Time:": f"{parts.duration(tools)} ({_share(tools, api + tools)})",
    }


def _usage(models: JsonObject, width: int) -> Iterator[Line]:
    if not models:
        return
    yield from (BLANK, line(("Model Usage", "bold")), BLANK)
    yield line((f"{'Model':28}{'Reqs':>8}{'Input Tokens':>14}{'Cache Reads':>14}{'Output Tokens':>14}", "bold"))
    yield rule("─", width, BORDER)
    for name, model in models.items():
        yield line(_row(name, model["api"]["totalRequests"], model["tokens"]))
        for role, used in model["roles"].items():
            yield line((_row(f"  ↳ {role}", used["totalRequests"], used["tokens"]), GREY))


def _row(name: str, requests: int, tokens: JsonObject) -> str:
    return f"{name:28}{requests:8,}" + "".join(f"{tokens[key]:14,}" for key in ("prompt", "cached", "candidates"))


def _share(part: int, whole: int) -> str:
    return f"{part / (whole or 1):.1%}"
