"""The subcommands, which run no turn."""

import json
import os

from simulators.harness.claude.commands import mcp, plugins
from simulators.harness.claude.commands.subcommand import JSON, Context, Group, Subcommand, dispatch
from simulators.harness.claude.settings import flags
from simulators.harness.claude.settings.config import Config
from simulators.harness.formats.argv import Arguments, Flag
from simulators.harness.runtime import Runtime
from simulators.harness.system.errors import Exit


def run(runtime: Runtime, arguments: Arguments) -> int:
    if arguments.command not in _GROUPS:
        runtime.not_modelled(f"claude {arguments.command}")
        return 1
    config = Config(runtime, arguments)
    return dispatch(runtime, config, f"claude {arguments.command}", _GROUPS[arguments.command], arguments.rest)


def _auth_status(call: Context) -> None:
    config = call.config
    headers = config.credential
    has_key = "x-api-key" in headers or (not headers and not call.runtime.needs_credentials(config.base_url))
    method = "oauth_token" if "authorization" in headers else "api_key" if has_key else "none"
    source = config.key_source if has_key or config.key_helper else ""
    if config.cloud or source == "apiKeyHelper":
        method = "third_party" if config.cloud else "api_key_helper"
    if "--text" in call.arguments:
        lines = {
            "Auth token: ANTHROPIC_AUTH_TOKEN": method == "oauth_token",
            f"API key: {source}": bool(source),
            f"API provider: {config.cloud}": bool(config.cloud),
            f"Anthropic base URL: {config.base_url}": bool(config.base_url),
            "Not logged in. Run claude auth login to authenticate.": method == "none",
        }
        call.say(*(line for line, applies in lines.items() if applies))
    else:
        status = {
            "loggedIn": method != "none",
            "authMethod": method,
            "apiProvider": config.provider,
            "analyticsDisabled": True,
            "projectsDirectory": os.path.join(config.dir, "projects"),
            "configDirectory": config.dir,
            "loginExpiresAt": None,
            **({} if config.cloud else {"consoleProfileSignInOffered": True}),
        }
        call.say(json.dumps(status | ({"apiKeySource": source} if source else {}), indent=2))
    if method == "none":
        raise Exit(1)


_STATUS = Subcommand("Show whether there are credentials", _auth_status, flags=(JSON, Flag("--text", "Print lines")))
_GROUPS = {
    "auth": Group(flags.COMMANDS["auth"], {"status": _STATUS}),
    "mcp": mcp.GROUP,
    "plugin": plugins.GROUP,
    "plugins": plugins.GROUP,
}
