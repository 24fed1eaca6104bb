"""From a server's settings to a client that has its tools."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from simulators.conversation import JsonObject
from simulators.harness.services.mcp.client import McpClient
from simulators.harness.services.mcp.errors import McpError
from simulators.harness.services.mcp.manners import Manners
from simulators.harness.services.mcp.stdio import ServerProcess, StdioClient
from simulators.harness.services.mcp.streamable import HttpClient

if TYPE_CHECKING:
    from simulators.harness.runtime import Runtime


def connect(
    runtime: Runtime,
    manners: Manners,
    config: JsonObject,
    cwd: str,
    env: Mapping[str, str],
    timeout: float,
    folders: Sequence[str] = (),
) -> McpClient:
    """`config` has `url` and `headers`, or `command`, `args` and `env`. `folders` are the roots. Raises `McpError`."""
    roots = [_root(folder, manners) for folder in folders]
    client: McpClient
    try:
        if "url" in config:
            runtime.check_url(config["url"])
            client = HttpClient(runtime, manners, roots, config["url"], config.get("headers") or {})
        else:
            argv = [config["command"], *map(str, config.get("args") or ())]
            variables = {name: str(value) for name, value in (config.get("env") or {}).items()}
            client = StdioClient(runtime, manners, roots, ServerProcess(argv, cwd, {**env, **variables}, manners))
    except (OSError, ValueError, LookupError, TypeError, AttributeError) as error:
        raise McpError(str(error)) from error
    probes = manners.probes and "url" not in config
    try:
        client.start(runtime.cancel, timeout, probes)
    except McpError as error:
        client.close()
        if not probes or error.code is not None or isinstance(error.__cause__, TimeoutError):
            raise
        # Some servers quit when the handshake is not first.
        return connect(runtime, manners._replace(probes=False), config, cwd, env, timeout, folders)
    return client


def _root(folder: str, manners: Manners) -> JsonObject:
    from urllib.parse import quote

    name = {"name": os.path.basename(folder)} if manners.names_roots else {}
    return {"uri": "file://" + quote(os.fsencode(folder), safe="/!$&'()*+,:;=@"), **name}
