"""`gemini extensions validate`: what is wrong with a manifest that could be read."""

import os
import re
from collections.abc import Iterator

from simulators.harness.formats import lenient
from simulators.harness.gemini.settings.plugins import MANIFEST, Extension

_SEMVER = r"v?(0|[1-9]\d*)(\.(0|[1-9]\d*)){2}(-[\w.-]+)?(\+[\w.-]+)?"
_URL = r"(?i)\s*(?!https?:/*\s*$)[a-z][a-z0-9+.-]*:"


def warnings(extension: Extension) -> Iterator[str]:
    if not re.fullmatch(_SEMVER, extension.version.strip()):
        yield f"Warning: Version '{extension.version}' does not appear to be standard semver (e.g., 1.0.0)."
    for name, server in extension.servers.items():
        if lenient.text(server, "httpUrl").strip():
            yield f'MCP server "{name}" uses deprecated "httpUrl". Consider using "url" with "type": "http" instead.'


def errors(extension: Extension) -> Iterator[str]:
    yield from _of_context_files(extension)
    if not isinstance(extension.manifest.get("mcpServers") or {}, dict):
        yield 'The "mcpServers" field must be an object.'
    for name, server in extension.servers.items():
        if not isinstance(server, dict):
            yield f'MCP server configuration for "{name}" must be an object.'
        elif not any(lenient.text(server, key).strip() for key in ("command", "url", "httpUrl")) and not server.get(
            "tcp"
        ):
            yield f'MCP server "{name}" must specify a transport (e.g., "command", "url", or "httpUrl").'
        for key, label in (("url", "URL"), ("httpUrl", "httpUrl")):
            if (url := lenient.text(server, key)).strip() and "$" not in url and not re.match(_URL, url):
                yield f'MCP server "{name}" specifies an invalid {label}: "{url}".'


def _of_context_files(extension: Extension) -> Iterator[str]:
    given, missing = extension.manifest.get("contextFileName") or [], []
    for name in given if isinstance(given, list) else [given]:
        invalid = f'Invalid context file path: "{name}".'
        if not isinstance(name, str) or not name.strip():
            yield f"{invalid} expected a non-empty string."
        elif os.path.isabs(name):
            yield f"{invalid} Absolute paths are not allowed."
        elif ".." in name:
            yield f'{invalid} Relative parent directory references ("..") are not allowed.'
        elif not os.path.exists(os.path.join(extension.path, name)):
            missing.append(name)
    if missing:
        yield f"The following context files referenced in {MANIFEST} are missing: {','.join(missing)}"
