"""The client's lines. They can hold credentials under any name, so the journal gets them masked."""

from collections.abc import Iterator

from simulators.conversation import compact_json
from simulators.harness import host, loose
from simulators.harness.hooks import json_object
from simulators.harness.recorder import Recorder
from simulators.harness.runtime import Runtime
from simulators.redaction import MASK


def lines(runtime: Runtime) -> Iterator[str]:
    """Raises `Interrupted`."""
    unrecorded = runtime.branch()
    unrecorded.recorder = Recorder(runtime.cli, {})
    for line in host.lines(unrecorded, runtime.cancel):
        if runtime.recorder.is_on:
            runtime.recorder.write("stdin", {"text": f"{_masked(line)}\n"})
        yield line


def _masked(line: str) -> str:
    message = json_object(line)
    headers = loose.mapping(message, "params", "_meta", "gateway", "headers")
    servers = loose.objects(message, "params", "mcpServers")
    pairs = [pair for server in servers for key in ("env", "headers") for pair in loose.objects(server, key)]
    headers.update(dict.fromkeys(headers, MASK))
    for pair in pairs:
        pair["value"] = MASK
    return compact_json(message) if headers or pairs else line
